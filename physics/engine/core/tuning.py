"""The tolerances and defaults that several files share, each with its unit and reason. Others stand by their user.

Lengths are in metres: multiply by the world's units per metre. Many started from Box2D 3's values.
"""

HUGE = 1e100  # stands for "none" in a search for the least, and is safe to multiply
TINY = 1e-100  # a length or a force that counts as none, and is safe to divide by
TINY_SQUARED = 1e-200  # the same for a product of two such numbers
TAU = 6.283185307179586  # rad in a turn

# Defaults.
GRAVITY = 10.0  # m/s²
DEFAULT_FRICTION = 0.6
BARE_RADIUS = 0.1  # m; a dynamic body with no solid shape turns like a disc of this size

# Collision.
TOUCH = 0.00025  # m; a gap this small counts as contact, so that rounding never decides
SLOP = 0.005  # m; a contact ends only beyond this gap, so that events do not flicker
SPECULATIVE = 0.02  # m; the solver hears of a pair this far before it touches
SWEEP_ITERATIONS = 50  # only thin shapes that spin fast need more than a few
SINK = 0.5  # how deep a swept shape may sink into another, as a share of its inner radius

# Seams.
SEAM_TOLERANCE = 0.002  # m; terrain that sticks out less than this is part of one surface
SEAM_TOLERANCE_SHARE = 0.05  # of a small mover's inner radius, which stands in for SEAM_TOLERANCE
RAY_TOLERANCE = 1e-6  # m; a ray has no size, so for it only rounding is forgiven
ROUNDING = 1e-4  # of a tolerance: what arithmetic alone can make of a flat seam
SAME_NORMAL = 1e-12  # 1 - cosine, below which two normals are one
SAME_FACE = 0.99999  # cosine of a quarter of a degree; a normal this near a face's is taken for that face's

# SoftSolver. A stiffness is a frequency, as a share of the substeps in a second: more of them make it stiffer.
CONTACT_STIFFNESS = 0.17  # Hz for each substep in a second; from √2 / 2π, a light body under a heavy one oscillates
TERRAIN_STIFFNESS = 0.2  # against what cannot move, where a contact may be nearer to oscillating
PUSH_SPEED = 2.0  # m/s; overlap is undone no faster
COLOURS = 24  # for moving pairs, and again for pairs with terrain; both sets fit the bits of one integer
BOUNCE_GAP = 2 * TOUCH  # m; what would end a substep this near bounces in it, or the solver would stop it dead
SLOWEST_BOUNCE = 0.001  # m/s; anything slower is the solver's own noise

# What is solved directly.
IMPACT_SPEED = 0.3  # m/s: that of a fall of 5 mm, from which a rebound would not be seen
MAX_DIRECT_PAIRS = 32  # in an island: enough for a tower, a vehicle or a doll, whose rounds then cost microseconds

# The direct solver.
CONTACT_PENALTY = 0.01  # of a rigid row's, for contacts and motors: they are warm started, and softer rows pivot better
LARGEST_PENALTY = 1e10  # the most that a penalty is, in the row's effective masses, which leaves a double six digits
DIRECT_TOLERANCE = 1e-3  # m/s; a fiftieth of the speed at which a body may sleep
JOINT_TOLERANCE = 5e-5  # m by which a substep may miss closing a joint
MAX_CLOSING_TURN = 0.1  # rad in a substep; errors are linear in the turn only so far


# Joints.
STALLED_SHARE = 0.5  # a motor that turns at under this share of its speed has stalled
PULLEY_STOP = 0.05  # m of rope that a pulley or a winch cannot draw in: a shorter end would have no direction

# Sleep.
SLEEP_SPEED = 0.05  # m/s, at a body's furthest point

# The processor.
LANE_BITS = 5
LANES = 1 << LANE_BITS  # contacts, pins or searches in a batch; several vectors' worth hides their latency
VECTOR = 4  # lanes in one instruction
CACHE_LINE = 64  # bytes
RECORD_BYTES = 384  # the part of a body, a pair or a joint that a step goes through
HEAD_BYTES = 224  # the part of a body or a proxy that its pairs read
CORNER_BYTES = 64  # the numbers that a convex part has for each corner
AHEAD = 16  # items: how far ahead a loop asks for memory
CACHED_ITEMS = 64  # for `prefetching`: a shorter list of bodies or pairs is near at hand already
LONGEST_KEPT_LIST = 2000  # items; growing a longer one again takes no time beside going through it


CHORD_ENERGY = 0.003  # the share of a mechanism's kinetic energy that its velocities may be off by
