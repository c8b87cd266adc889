"""The engine's tolerances and defaults, each with its unit and reason.

Lengths are in metres: multiply by the world's units per metre. Many started from Box2D 3's values.
"""

HUGE = 1e100  # stands for "none" in a search for the least, and is safe to multiply

# Defaults.
GRAVITY = 10.0  # m/s²
DEFAULT_FRICTION = 0.6
BOUNCE_THRESHOLD = 1.0  # m/s; slower impacts do not bounce, so that bodies come to rest
BARE_MASS = 1.0  # kg, of a dynamic body with no solid shape
BARE_RADIUS = 0.1  # m; such a body turns like a disc of this size

# Collision.
TOUCH = 0.00025  # m; a gap this small counts as contact, so that rounding never decides
SLOP = 0.005  # m; a contact ends only beyond this gap, so that events do not flicker
SPECULATIVE = 0.02  # m; the solver hears of a pair this far before it touches
FAT_MARGIN = 0.1  # m; the broad phase ignores movement within this, or within an eighth of a smaller shape
FAT_STEPS = 8.0  # the broad phase also looks this many steps ahead, though no further than twice the shape's size
RECYCLE = 0.005  # m; a pair of polygons keeps its points until it has moved this far,
RECYCLE_SHARE = 0.05  # or this share of the smaller inner radius
SMALL_HULL = 12  # corners; up to here a plain scan beats walking round the outline
SWEEP_ITERATIONS = 50  # only thin shapes that spin fast need more than a few
SINK = 0.5  # how deep a swept shape may sink into another, as a share of its inner radius
MOST_DEPENETRATION_TURN = 1.2  # rad; a face that turns further in a step is no guide to where the other body belongs
SWEEP_ROUNDS = 16  # stopping one body can put it in the way of the next
BLOCKING_MASS = 0.25  # an obstacle with this share of a body's mass changes its path

# Seams and platforms.
FLUSH = 0.002  # m; terrain that sticks out less than this is part of one surface
SAME_NORMAL = 1e-12  # 1 - cosine, below which two normals are one
NEAR_NORMAL = 0.966  # cosine of 15°; a seam's contact within this of the surface is turned, not dropped
LANDING_SPEED = 0.3  # m/s
LANDING_PASSES = 16  # for a body that lands on a seam that fast
ONE_WAY_SLOPE = 0.3  # cosine of 73°; a one-way shape holds what lands within this of its solid side
GROUND_SLOPE = 0.4999  # cosine of 60°; anything steeper is a wall

# SoftSolver. A spring's frequency is a share of the substep rate, so that more substeps make it stiffer.
CONTACT_STIFFNESS = 0.17  # at 0.16 a 40-row pyramid sinks 11 cm; from 0.25 it trembles and never sleeps
CONTACT_DAMPING = 8.0  # damping ratio; high, so that overlap is undone without a bounce
TERRAIN_STIFFNESS = 0.25  # against what cannot give way
JOINT_STIFFNESS = 0.3  # from 0.4 a chain with a heavy end starts to jitter
JOINT_DAMPING = 2.0
PUSH_SPEED = 2.0  # m/s; overlap is undone no faster
MOST_TURN = 0.785  # rad in a substep, for all but round bodies: contacts are linear in the turn
COLOURS = 24  # for moving pairs, and again for pairs with terrain; both sets fit the bits of one integer
WELL_POSED = 1e-4  # two points are solved together if their matrix's determinant is this share of its diagonal's
BOUNCE_ROUNDS = 16  # passes in a substep for an impact to travel along a row of bodies
BOUNCE_ITERATIONS = 8  # for a struck body to lean on its supports
BOUNCE_NEIGHBOURS = 16  # a body with more pairs than this takes an impact alone
SLOWEST_BOUNCE = 0.001  # m/s; anything slower is the solver's own noise

# LiteSolver, as in Box2D-Lite.
LITE_BIAS = 0.2  # share of the error that a step corrects
LITE_SLOP = 0.01  # m of overlap left alone
LITE_RELATIVE = 0.95  # another axis must beat this share of the chosen one's separation,
LITE_ABSOLUTE = 0.01  # plus this share of its box's half extent

# Joints.
DRAG_HERTZ = 5.0
DRAG_DAMPING = 0.7

# Events and sleep.
HIT_SPEED = 1.0  # m/s of approach; a resting load stays far below it
SLEEP_SPEED = 0.05  # m/s, at a body's furthest point
SLEEP_TIME = 0.5  # s that a whole island must stay that slow

# The processor.
LANES = 32  # constraints in a batch; several vectors' worth hides their latency
CACHE_LINE = 64  # bytes
AHEAD = 24  # items: how far ahead a loop asks for memory
