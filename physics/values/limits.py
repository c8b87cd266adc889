"""The limits on input, in the world's units. Products of several such numbers still fit a double."""

LARGEST = 1e12  # coordinates, sizes, speeds and angles
SMALLEST = 1e-9  # sizes, densities and steps
HEAVIEST = 1e30  # masses, forces and impulses; the lightest mass is its inverse
LONGEST_STEP = 1e3  # s
MAX_PASSES = 1000  # substeps or iterations
MAX_STEPS = 1_000_000  # in one call of advance
MAX_POLYGON_POINTS = 10_000
MAX_CHAIN_POINTS = 1_000_000
LARGEST_ID = 2**52  # with room to count on, and still be exact as a double
