"""The engine's tolerances and defaults, each with its unit and reason.

Lengths are in metres: multiply by the world's units per metre. Many started from Box2D 3's values.
"""

HUGE = 1e100  # stands for "none" in a search for the least, and is safe to multiply
TAU = 6.283185307179586  # rad in a turn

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
FAT_STEPS = 8.0  # the broad phase also looks this many steps ahead,
FAT_SIZES = 1.5  # though no further than this many times the shape's width plus its height
RECYCLE = 0.005  # m; a pair of polygons keeps its points until it has moved this far,
RECYCLE_SHARE = 0.05  # or this share of the smaller inner radius
SLOW_SHARE = 0.16  # of the smaller inner radius; a pair that moves less turns its normal by under 10° on the way,
BOUNCY_SLOW_SHARE = 0.01  # or by about half a degree
SMALL_HULL = 12  # corners; up to here a plain scan beats walking round the outline
SWEEP_ITERATIONS = 50  # only thin shapes that spin fast need more than a few
SINK = 0.5  # how deep a swept shape may sink into another, as a share of its inner radius
MOST_DEPENETRATION_TURN = 1.2  # rad; a face that turns further in a step is no guide to where the other body belongs
SWEEP_ROUNDS = 16  # stopping one body can put it in the way of the next
BLOCKING_MASS = 0.25  # an obstacle with this share of a body's mass changes its path

# Seams and platforms.
FLUSH = 0.002  # m; terrain that sticks out less than this is part of one surface,
FLUSH_SHARE = 0.05  # or less than this share of a smaller mover's inner radius
RAY_FLUSH = 1e-6  # m; a ray has no size, so for it only rounding is forgiven
ROUNDING = 1e-4  # of either: what arithmetic alone can make of a flat seam
SAME_NORMAL = 1e-12  # 1 - cosine, below which two normals are one
SAME_FACE = 0.99999  # cosine of a quarter of a degree; a normal this near a face's is taken for that face's
DEEPEST_INSIDE = 2.0  # a mover is brought out of a solid from up to this many times its own size
ONE_WAY_SLOPE = 0.3  # cosine of 73°; a one-way shape holds what lands within this of its solid side
GROUND_SLOPE = 0.4999  # cosine of 60°; anything steeper is a wall

# SoftSolver. A stiffness is a frequency, as a share of the substeps in a second: more of them make it stiffer.
STANDARD_RATE = 60.0  # steps a second, for which the substeps are counted
MOST_STANDARD_STEPS = 4.0  # a step takes more substeps up to this length; a longer one gets softer instead
CONTACT_STIFFNESS = 0.17  # at 0.16 a 40-row pyramid sinks 11 cm; from 0.25 it trembles and never sleeps
CONTACT_DAMPING = 8.0  # damping ratio; high, so that overlap is undone without a bounce
TERRAIN_STIFFNESS = 0.25  # against what cannot give way
JOINT_STIFFNESS = 0.3  # from 0.4 a chain with a heavy end starts to jitter
JOINT_DAMPING = 2.0
PUSH_SPEED = 2.0  # m/s; overlap is undone no faster
MOST_TURN = 0.785  # rad in a substep, for all but round bodies: contacts are linear in the turn
MOST_RIM_TRAVEL = 0.4  # m in a substep: that turn on a 1 m body; a smaller one in no mechanism may turn as far
COLOURS = 24  # for moving pairs, and again for pairs with terrain; both sets fit the bits of one integer
WELL_POSED = 1e-4  # two points are solved together if their matrix's determinant is this share of its diagonal's
BOUNCE_ROUNDS = 16  # passes in a substep for an impact to travel along a row of bodies
IMPACT_SWEEPS = 4  # before a lone impact goes to the direct solver, which costs about ten
MOST_IMPACT_ROWS = 200  # a stack of 60 boxes; what lies beyond feels the blow through the ordinary contacts
BOUNCE_GAP = 2 * TOUCH  # m; what would end a substep this near bounces in it, or the solver would stop it dead
SLOWEST_BOUNCE = 0.001  # m/s; anything slower is the solver's own noise

EXPLICIT_SPRING = 0.25  # rad of swing in a substep, up to which a spring keeps its energy: 9.5 Hz by default

# What is solved directly.
MOST_SINK = 0.006  # m that a soft contact may sink under its load,
MOST_SINK_SHARE = 0.012  # or this share of a thin body's inner radius; a tower buckles at about twice that
BLOW_SPEED = 0.3  # m/s: that of a fall of 5 mm, from which a rebound would not be seen
PASSING_ON = 0.3  # cosine; a contact that is more nearly square to a blow than this takes under a tenth of it
UNEQUAL_MASSES = 2.0  # up to this ratio, one pass settles most of a blow between free bodies
MOST_DIRECT_PAIRS = 256  # in an island; at this size a violent step takes as long as a frame
LOOP_COST = 4  # an island costs 1 for each contact, and this much more for each loop of them and each end of a limit
STRUCK_COST = 16.0  # what it may cost to stop a blow among like masses, which soft contacts do fairly well: a stack
COST_PER_RATIO = 8.0  # or this times the ratio of its masses,
COST_PER_LOAD = 16.0  # or this times the share by which a contact is overloaded,
MOST_COST = 800.0  # up to that of the largest pile
NET_BUDGET = 3000  # block products that factoring a mechanism may take: a net of about 10 × 10 bodies,
NET_BUDGET_PER_BODY = 8  # and this many more for each body, so that no chain, tree or ladder is too long

# The direct solver.
RIGID = 1e4  # the weight of a rigid row, in masses of its whole block
FIRM = 0.003  # of that, for contacts and motors: they start from their last impulses, and softer rows pivot better
STIFFEST = 1e10  # and at most in its own effective masses, which leaves a double six digits
DIRECT_TOLERANCE = 1e-6  # m/s
MOST_PIVOTS = 6  # rounds; what has not settled by then seldom does
MOST_TREE_PIVOTS = 24  # those of a hinge tree are cheap, and the rest change one joint each
MOST_CENTRAL_STEPS = 50  # it takes about twenty
CENTRAL_PATH_END = 1e-12  # of the first barrier, which leaves a millionth of the speeds
SLACK = 1e3  # tolerances; a firm row that gives by less than this is left to the next pass
SLACK_ROUNDS = 3  # each takes up all but a thirtieth
FRICTION_LAG = 0.05  # the share by which sliding friction may differ from its load's
JOINT_TOLERANCE = 1e-5  # m
JOINT_CORRECTIONS = 12  # most substeps need one or none, and the crack of a whip all of them
DRIFT_SHARE = 0.005  # of PUSH_SPEED; up to this speed, an error is undone by a real push
OVERLAP_SHARE = 0.2  # of the overlap, undone in a standard substep
MOST_CLOSING_TURN = 0.1  # rad in a substep; errors are linear in the turn only so far

# LiteSolver, as in Box2D-Lite.
LITE_BIAS = 0.2  # share of the error that a step corrects
LITE_SLOP = 0.01  # m of overlap left alone
LITE_RELATIVE = 0.95  # another axis must beat this share of the chosen one's separation,
LITE_ABSOLUTE = 0.01  # plus this share of its box's half extent

# Joints.
DRAG_HERTZ = 5.0
DRAG_DAMPING = 0.7
PULLEY_STOP = 0.05  # m of rope that cannot be drawn over a wheel: a shorter end would have no direction

# Events and sleep.
HIT_SPEED = 1.0  # m/s of approach, unless the world says otherwise; a resting load stays far below it
SLEEP_SPEED = 0.05  # m/s, at a body's furthest point
SLEEP_RATE = 0.2  # 1/s; a small body must also be slower than this times its own radius
SLEEP_TIME = 0.5  # s that a whole island must stay that slow

# The processor.
LANE_BITS = 5
LANES = 1 << LANE_BITS  # contacts, pins or searches in a batch; several vectors' worth hides their latency
VECTOR = 4  # lanes in one instruction, and hinge trees in a batch
CACHE_LINE = 64  # bytes
RECORD_BYTES = 384  # the part of a body, a pair or a joint that a step goes through,
HEAD_BYTES = 192  # and that of a body or a proxy that its pairs read
AHEAD = 16  # items: how far ahead a loop asks for memory
CACHED_ITEMS = 64  # for `prefetching`: a shorter list of bodies or pairs is near at hand already
LONGEST_KEPT_LIST = 2000  # items; growing a longer one again takes no time beside going through it
CACHED_BATCHES = 16  # about as many as stay in the processor's cache from one pass to the next
