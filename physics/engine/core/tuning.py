"""The engine's tolerances and defaults, each with its unit and reason.

Lengths are in metres: multiply by the world's units per metre. Many started from Box2D 3's values.
"""

HUGE = 1e100  # stands for "none" in a search for the least, and is safe to multiply
TINY = 1e-100  # a length or a force that counts as none, and is safe to divide by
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
EXTRA_SINK = 0.25  # of that depth, by which one that is deep in another body already may go on
MOST_DEPENETRATION_TURN = 1.2  # rad; a face that turns further in a step is no guide to where the other body belongs
SWEEP_ROUNDS = 16  # stopping one body can put it in the way of the next
STOPS_PER_BODY = 6  # by other bodies, in a step; a bullet that rams four planks needs four
BLOCKING_MASS = 0.25  # an obstacle with this share of a body's mass changes its path

# Seams and platforms.
SEAM_TOLERANCE = 0.002  # m; terrain that sticks out less than this is part of one surface,
SEAM_TOLERANCE_SHARE = 0.05  # or less than this share of a smaller mover's inner radius
RAY_TOLERANCE = 1e-6  # m; a ray has no size, so for it only rounding is forgiven
ROUNDING = 1e-4  # of either: what arithmetic alone can make of a flat seam
SAME_NORMAL = 1e-12  # 1 - cosine, below which two normals are one
SAME_FACE = 0.99999  # cosine of a quarter of a degree; a normal this near a face's is taken for that face's
DEEPEST_INSIDE = 2.0  # a mover is brought out of a solid from up to this many times its own size
ONE_WAY_SLOPE = 0.3  # cosine of 73°; a one-way shape holds what lands within this of its solid side
GROUND_SLOPE = 0.4999  # cosine of 60°; anything steeper is a wall

# SoftSolver. A stiffness is a frequency, as a share of the substeps in a second: more of them make it stiffer.
STANDARD_RATE = 60.0  # steps a second, for which the substeps are counted
MOST_STANDARD_STEPS = 4.0  # a step takes more substeps up to this length; a longer one gets softer instead
CONTACT_STIFFNESS = 0.17  # as stiff as is safely under √2 / 2π, from which a light body under a heavy one oscillates
CONTACT_DAMPING = 8.0  # damping ratio; high, so that overlap is undone without a bounce
TERRAIN_STIFFNESS = 0.2  # against what cannot move: nearer to that bound
JOINT_STIFFNESS = 0.3  # stiffer joints make a chain with a heavy end jitter
JOINT_DAMPING = 2.0
PUSH_SPEED = 2.0  # m/s; overlap is undone no faster
MOST_TURN = 0.785  # rad in a substep, for all but round bodies: contacts are linear in the turn
MOST_RIM_TRAVEL = 0.4  # m in a substep: that turn on a 1 m body; a smaller one in no mechanism may turn as far
COLOURS = 24  # for moving pairs, and again for pairs with terrain; both sets fit the bits of one integer
WELL_POSED = 1e-4  # two points are solved together if their matrix's determinant is this share of its diagonal's
BOUNCE_ROUNDS = 16  # passes in a substep for an impact to travel along a row of bodies
IMPACT_TOLERANCE = 1e-6  # m/s, at which a lone impact has settled
IMPACT_SWEEPS = 4  # before a lone impact goes to the direct solver, which costs about ten
MOST_IMPACT_BODIES = 32  # what lies beyond feels the impact through the ordinary contacts and joints
IMPACTS_PER_BODY = 3  # in a substep, of those that go to the direct solver
BOUNCE_GAP = 2 * TOUCH  # m; what would end a substep this near bounces in it, or the solver would stop it dead
SLOWEST_BOUNCE = 0.001  # m/s; anything slower is the solver's own noise

MOST_ROCKING_TURN = 0.2  # rad; a contact's normal is followed only as far as its turn is near enough linear
SMOOTH_TURN = 0.02  # rad; terrain that bends by no more at each corner is a curve, and by twice as much is not
EXPLICIT_SPRING = 0.25  # rad of swing in a substep, up to which a spring keeps its energy: 9.5 Hz by default

# Overlap that no load has caused.
OVERLAP_SWEEPS = 8  # in a step
OVERLAP_DECAY = 0.5  # the share of a deep one that a step undoes, besides what PUSH_SPEED does
LONGEST_PUSH = 2.0  # s; forty boxes in one place have parted by then, so what has not is being crushed

# What is solved directly.
MOST_SINK = 0.006  # m that a soft contact may sink under its load,
MOST_SINK_SHARE = 0.012  # or this share of a thin body's inner radius; a tower buckles at about twice that
CRUSHING = 8.0  # times that, at which it has sunk by a tenth of the radius
HEAVY_MECHANISM = 10.0  # a ratio of masses; up to here the passes of one step stop both bodies
IMPACT_SPEED = 0.3  # m/s: that of a fall of 5 mm, from which a rebound would not be seen
TRANSMITTING_COSINE = (
    0.3  # cosine; a contact that is more nearly square to an impact than this takes under a tenth of it
)
MOST_DIRECT_PAIRS = 32  # in an island: enough for a tower, a vehicle or a doll, whose rounds then cost microseconds
MOST_SELF_LOAD = 10.0  # of its own weights, with which one part of a mechanism that is at rest may press on another
MOST_LOOPS = 4  # closed by those contacts; each makes rows that repeat others, whose states take many rounds to settle
PRODUCTS_PER_LINK = 16  # of two blocks in a factoring: a tree takes 1, a ring 3 and a net of 10 × 10 bodies about 13

# The direct solver.
RIGID_PENALTY = 1e4  # the penalty of a rigid row, in masses of its whole block
CONTACT_PENALTY = (
    0.01  # of that, for contacts and motors: they start from their last impulses, and softer rows pivot better
)
LARGEST_PENALTY = 1e10  # and at most in its own effective masses, which leaves a double six digits
DIRECT_TOLERANCE = 1e-3  # m/s; a fiftieth of the speed at which a body may sleep
MOST_PIVOTS = 2  # rounds after the first, in a substep; what is left goes to the next
MOST_CORRECTIONS = 3  # for the arcs of the anchors; each gains a digit or more
FRICTION_LAG = 0.05  # the share by which sliding friction may differ from its load's
JOINT_TOLERANCE = 5e-5  # m by which a substep may miss closing a joint,
JOINT_TOLERANCE_SHARE = 1e-4  # or this share of the radius of the smallest body
OPEN_GAP = 2 * JOINT_TOLERANCE  # m; a wider error is closed by moving the bodies,
DRIFT_SPEED = 0.004  # m/s; and a narrower one by a real push of up to this speed, too slow to keep anything awake
OVERLAP_SHARE = 0.2  # of the overlap, undone in a standard substep
MOST_CLOSING_TURN = 0.1  # rad in a substep; errors are linear in the turn only so far
CHORD_ENERGY = 0.003  # the share of a mechanism's kinetic energy that its velocities may be off by
JERK_RATIO = 2.0  # a load that has grown by this factor within a substep gets new dampers
BEND_DAMPING = 0.005  # a bend's damper grows by this share of its load ratio, since a long wave bends each joint little

# LiteSolver, as in Box2D-Lite.
LITE_BIAS = 0.2  # share of the error that a step corrects
LITE_SLOP = 0.01  # m of overlap left alone
LITE_RELATIVE = 0.95  # another axis must beat this share of the chosen one's separation,
LITE_ABSOLUTE = 0.01  # plus this share of its box's half extent

# Joints.
STALLED_SHARE = 0.5  # a motor that turns at under this share of its speed has stalled
DRAG_HERTZ = 5.0
DRAG_DAMPING = 0.7
PULLEY_STOP = 0.05  # m of rope that a pulley or a winch cannot draw in: a shorter end would have no direction

# Events and sleep.
HIT_SPEED = 1.0  # m/s of approach, unless the world says otherwise; a resting load stays far below it
SLEEP_SPEED = 0.05  # m/s, at a body's furthest point
SLEEP_RATE = 0.2  # 1/s; a small body must also be slower than this times its own radius
SLOWEST_GROWTH = 0.1  # 1/s; kinetic energy that grows faster, as a toppling pole's does, keeps an island awake
SLEEP_ACCELERATION = 0.05  # m/s², in a fluid: it then sleeps within half a percent of its true draught
SLEEP_TIME = 0.5  # s that a whole island must stay that slow

# The processor.
LANE_BITS = 5
LANES = 1 << LANE_BITS  # contacts, pins or searches in a batch; several vectors' worth hides their latency
VECTOR = 4  # lanes in one instruction
CACHE_LINE = 64  # bytes
RECORD_BYTES = 384  # the part of a body, a pair or a joint that a step goes through,
HEAD_BYTES = 192  # and that of a body or a proxy that its pairs read
AHEAD = 16  # items: how far ahead a loop asks for memory
CACHED_ITEMS = 64  # for `prefetching`: a shorter list of bodies or pairs is near at hand already
LONGEST_KEPT_LIST = 2000  # items; growing a longer one again takes no time beside going through it
CACHED_BATCHES = 16  # about as many as stay in the processor's cache from one pass to the next

# Fluids.
STIFF_LIFT = 0.25  # (ω dt)² of bobbing, from which lift is implicit; an explicit step would be unstable from about 1
LIFT_SAMPLES = 64  # the most places at which a stiff body's lift is tried in a step
LIFT_TOLERANCE = 0.001  # of gravity, the error in its acceleration at which that search stops
LIFT_TURN = 0.25  # rad, the most that it turns the body at a time: torque is periodic, and has many false roots
