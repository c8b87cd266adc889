"""RowSystem, and the records that it keeps in flat arrays: nodes, links, pins and rows.

A row is one scalar constraint between two bodies, in the one form that joints, rigid contacts and impacts all take:

    impulse = clamp(preload - penalty × (J v - target), low, high)

J v is the speed along the row once the impulse has acted. The penalty is the inverse of a compliance: a huge one makes
the row rigid, and a small one makes it a damper. A preload is a spring's impulse; or it is the impulse so far, so that
solving again takes up what the compliance gave (the augmented Lagrangian method).
"""

from __future__ import annotations

from physics.engine.collision.aabb import EMPTY_AABB, half_perimeter, point_aabb, union
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.core.native import XY, XYA, Array, Small, cclass, hot, kernel, more_structs, struct
from physics.engine.core.tuning import HUGE, LARGEST_PENALTY
from physics.engine.core.vec import clamp, cross, dot3, left_of, minus, mul_add, mul_add3, mul_elementwise, scaled3
from physics.engine.state.body import DYNAMIC, KINEMATIC, BodyState
from physics.engine.state.contact import ContactPair
from physics.engine.state.joint import JointState

RIGID_PENALTY = 1e4  # the penalty of a rigid row, in masses of its whole block

# A row's role. From MOTOR on it has bounds, and from LIMIT on it acts one way only.
LOCK = 0
SPRING = 1
DAMPER = 2
MOTOR = 3
FRICTION = 4
LIMIT = 5
NORMAL = 6

# Its state.
FREE = 0
AT_LOW = 1
AT_HIGH = 2

REACH_IN_GYRATION = 4.0  # radii of gyration; a body's mass is taken to lie no further than this from its centre


@struct
class Node:
    """A body, as a set of constraints sees it."""

    slot: Small
    group: Small  # the first of the nodes whose angles are locked to its own
    velocity: XYA
    inverse_mass: XYA
    mass: XYA  # HUGE where it cannot move
    move: XYA  # so far in this step
    rotation: XY  # the cosine and sine of that move's angle
    warm_start: XYA  # what its block added to its velocity in the last substep
    arc: XY  # (cos θ - 1, sin θ - θ) / h, for its turn θ in a substep

    # For geometric_stiffness.py.
    group_inertia: float
    turning_load: float  # h² Σ F r on its group, an inertia
    swinging_load: float  # h² Σ F / L of its rods, a mass
    damped_ratio: float  # the load ratio for which its dampers were made


@struct
class Link:
    """A joint or a contact between two nodes."""

    a: Small
    b: Small
    coupling: Small  # its place in the matrix, as in ordering.py
    first: Small  # of its rows
    end: Small
    levers: XY  # from each centre of mass to where its force acts, for a joint with a length among its axes
    inverse_ropes: XY  # one over the length of the rod or rope at each end, or 0
    # For strength.py.
    load: float  # its impulse in this substep, over its strength
    last_load: float  # the same in the substep before
    overload: float  # the share of its strength that it takes in this step


@struct
class Pin:
    """Two rigid rows, along x and y, that hold two points together. Most joints are just this."""

    a: Small
    b: Small
    coupling: Small
    link: Small
    arm_a: XY  # from each centre of mass to its anchor
    arm_b: XY
    penalty: float
    target: XY
    impulse: XY
    change: XY  # to the impulse, which the solve in hand proposes
    total: XY
    gap: XY  # from a's anchor to b's
    curvature: XY  # by how much the gap outruns J v over a substep, as a velocity
    lengths: XY  # of the arms
    start_arm_a: XY  # at the start of the step
    start_arm_b: XY
    offset: XY  # between the centres, at the start of the step


@struct
class Row:
    a: Small
    b: Small
    coupling: Small
    role: Small
    state: Small
    saved_state: Small  # its state before a correction of positions, which sets its own
    is_stiff: bool  # whether it is a stiff spring
    source: Small  # its axis's place in its joint, or for friction the count of normal rows before it
    jacobian_a: XYA
    jacobian_b: XYA
    inverse_effective_mass: float  # J M⁻¹ Jᵀ: the speed for a unit of impulse, and one over the effective mass
    unit: float  # what counts as a metre in tolerances; for an angle, the turn that moves the rim that far

    penalty: float
    target: float
    preload: float
    low: float
    high: float
    impulse: float  # in this substep
    change: float  # to the impulse, which the solve in hand proposes
    total: float  # impulse over the step
    goal: float  # the impulse that the line search heads for

    value: float  # the distance or angle
    start_value: float
    lowest: float  # the range that it holds the value in; both ends are one for a lock or a spring
    highest: float
    setting: float  # a motor's speed, a spring's impulse for a unit of stretch, or the coefficient of friction
    rates: XY  # at which the range's ends move

    span: float  # for a limit: the target at its high end, less that at its low end
    curvature: float  # by how much the value outruns J v over a substep, as a speed
    torque_share: float  # the torque on b about its anchor, for a unit of impulse
    # For springs.py.
    rest: float  # the value that the spring pulls to
    inertia: float  # its impulse for a unit of `last_speed`
    memory: float  # the share of its last impulse that it keeps
    last_speed: float  # at which it stretched in the last substep
    holding_penalty: float  # the penalty at which it would be rigid


@kernel
def set_jacobian(row: Row, a: Node, b: Node, direction_a: XY, direction_b: XY, lever_a: float, lever_b: float) -> None:
    """Set the row's speed to be direction_b · b's velocity + lever_b × b's spin, less the same for a."""
    on_a: XYA = (-direction_a[0], -direction_a[1], -lever_a)
    on_b: XYA = (direction_b[0], direction_b[1], lever_b)
    row.jacobian_a, row.jacobian_b = on_a, on_b
    row.inverse_effective_mass = dot3(on_a, mul_elementwise(on_a, a.inverse_mass)) + dot3(
        on_b, mul_elementwise(on_b, b.inverse_mass)
    )


@kernel
def along_row(row: Row, a: XYA, b: XYA) -> float:
    """The speed along it for those velocities, or the change in its value for those moves."""
    return dot3(row.jacobian_a, a) + dot3(row.jacobian_b, b)


@kernel
def reaction_of(row: Row) -> XYA:
    """The force on b, and the torque about its anchor, for a unit of a joint row's impulse."""
    return row.jacobian_b[0], row.jacobian_b[1], row.torque_share


@kernel
def across_pin(pin: Pin, a: XYA, b: XYA) -> XY:
    """The velocity of b's anchor against a's."""
    return minus(mul_add((b[0], b[1]), left_of(pin.arm_b), b[2]), mul_add((a[0], a[1]), left_of(pin.arm_a), a[2]))


@kernel
def at_arm(impulse: XY, arm: XY) -> XYA:
    """An impulse at the end of an arm, as one on the centre."""
    return impulse[0], impulse[1], cross(arm, impulse)


@kernel
def push(node: Node, impulse: XYA, factor: float) -> None:
    node.velocity = mul_add3(node.velocity, mul_elementwise(impulse, node.inverse_mass), factor)


@kernel
def relaxed_impulse(row: Row, impulse: float, speed: float) -> float:
    """What one Gauss-Seidel step would make of that impulse, at which the row has that speed."""
    residual = row.preload - row.penalty * (speed - row.target) - impulse
    return clamp(impulse + residual / (1.0 + row.penalty * row.inverse_effective_mass), row.low, row.high)


@kernel
def face_nearer_end(limit: Row, speed: float) -> None:
    """Turn a limit that has no impulse toward the end that is nearer at this speed. One row serves both ends."""
    if limit.high > 0.0 and speed > limit.target + 0.5 * limit.span:
        limit.target = limit.target + limit.span
        limit.low = -HUGE
        limit.high = 0.0
        limit.state = AT_HIGH
    elif limit.low < 0.0 and speed < limit.target - 0.5 * limit.span:
        limit.target = limit.target - limit.span
        limit.low = 0.0
        limit.high = HUGE
        limit.state = AT_LOW


@kernel
def state_at(row: Row, impulse: float) -> int:
    return AT_LOW if impulse <= row.low else AT_HIGH if impulse >= row.high else FREE


@kernel
def hold_at(row: Row, impulse: float) -> None:
    """Close the row's bounds on that impulse, which leaves it out of the matrix."""
    row.low = row.high = impulse
    row.state = AT_LOW


@kernel
def is_rigid(row: Row) -> bool:
    return row.role == LOCK or row.role >= LIMIT


@kernel
def holds_value(row: Row) -> bool:
    """Whether a value outside its range is an error of position."""
    return is_rigid(row) or row.is_stiff


@kernel
def error_of(row: Row) -> float:
    """How far its value is outside its range."""
    return row.value - clamp(row.value, row.lowest, row.highest)


@cclass
class RowSystem:
    """Some bodies, and the joints and contacts among them, as flat arrays.

    Node 0 is all that is static. Then come the members, which the constraints move, and last the drivers. The links are
    the joints and then the pairs. Nodes and links last until `clear`, and pins and rows for a step.
    """

    bodies: SolverBodies
    members: list[BodyState]
    drivers: list[BodyState]  # kinematic
    joints: list[JointState]
    pairs: list[ContactPair]

    nodes: Array[Node]
    links: Array[Link]
    pins: Array[Pin]
    rows: Array[Row]
    node_count: int
    pin_count: int
    row_count: int
    has_moving_ranges: bool
    has_springs: bool
    has_breakable: bool
    has_capped_drags: bool
    is_powered: bool  # whether it has a motor, a spring, a moving range or moving terrain
    curved_count: int  # of the joints whose Jacobians must be worked out afresh as they move
    factorings: int  # in this step
    solves: int
    widest_error: float  # m, of any pin or rigid row as last measured

    mass: float  # of all the members
    inertia: float  # a bound on theirs about any of them

    def __init__(self) -> None:
        self.members = []
        self.drivers = []
        self.joints = []
        self.pairs = []

    @hot
    def clear(self) -> None:
        del self.members[:]
        del self.drivers[:]
        del self.joints[:]
        del self.pairs[:]

    @hot
    def add_member(self, body: BodyState) -> None:
        """Add the body, unless it is a member already or is not dynamic."""
        if body.kind == DYNAMIC and not self.has_member(body):
            self.members.append(body)
            body.node = len(self.members)

    @kernel
    def has_member(self, body: BodyState) -> bool:
        return 0 < body.node <= len(self.members) and self.members[body.node - 1] is body

    @kernel
    def has_joints(self) -> bool:
        return len(self.joints) > 0

    @hot
    def link_up(self) -> None:
        """Make the links and nodes, once the members, joints and pairs are listed."""
        count = len(self.joints)
        self.links = more_structs(self.links, count + len(self.pairs), Link)
        for i in range(count):
            self.set_ends(self.links[i], self.joints[i].base, self.joints[i].held)
        for i in range(len(self.pairs)):
            self.set_ends(self.links[count + i], self.pairs[i].body_a, self.pairs[i].body_b)
        self.node_count = 1 + len(self.members) + len(self.drivers)
        self.nodes = more_structs(self.nodes, self.node_count, Node)

    @hot
    def set_ends(self, link: Link, a: BodyState, b: BodyState) -> None:
        link.a = self.node_of(a)
        link.coupling = 0
        link.b = self.node_of(b)

    @hot
    def node_of(self, body: BodyState) -> int:
        if body.kind == KINEMATIC:
            self.drivers.append(body)
            return len(self.members) + len(self.drivers)
        return body.node if body.kind == DYNAMIC else 0

    @hot
    def load_nodes(self, bodies: SolverBodies) -> None:
        """Start a step, with no pins or rows yet."""
        self.bodies = bodies
        self.pin_count = 0
        self.row_count = 0
        self.curved_count = 0
        self.factorings = 0
        self.solves = 0
        self.has_moving_ranges = False
        self.has_springs = self.has_breakable = self.has_capped_drags = False
        self.is_powered = len(self.drivers) > 0
        size = len(self.members)
        aabb = EMPTY_AABB
        mass = 0.0
        gyration = 0.0
        for i in range(self.node_count):
            node = self.nodes[i]
            node.move = (0.0, 0.0, 0.0)
            node.warm_start = (0.0, 0.0, 0.0)
            node.rotation = (1.0, 0.0)
            node.arc = (0.0, 0.0)
            if 0 < i <= size:
                body = self.members[i - 1]
                node.slot = body.slot
                node.inverse_mass = (body.inverse_mass, body.inverse_mass, body.inverse_inertia)
                node.mass = (body.mass, body.mass, HUGE if body.fixed_rotation else body.inertia)
                aabb = union(aabb, point_aabb(body.center))
                mass = mass + body.mass
                gyration = max(gyration, body.inertia * body.inverse_mass)
            else:
                node.slot = self.drivers[i - size - 1].slot if i > 0 else 0
                node.inverse_mass = (0.0, 0.0, 0.0)
                node.mass = (HUGE, HUGE, HUGE)
            node.velocity = bodies.velocity(node.slot)
        self.mass = mass
        self.inertia = mass * (
            half_perimeter(aabb) * half_perimeter(aabb) + REACH_IN_GYRATION * REACH_IN_GYRATION * gyration
        )

    @hot
    def new_row(self, a: int, b: int, coupling: int, role: int) -> Row:
        """Add an unbounded row with no impulse. The pointer is valid until the next row is added."""
        self.rows = more_structs(self.rows, self.row_count + 1, Row)
        row = self.rows[self.row_count]
        self.row_count += 1
        row.a = a
        row.b = b
        row.coupling = coupling
        row.role = role
        row.state = FREE
        row.low = -HUGE
        row.high = HUGE
        row.unit = self.bodies.meter
        row.target = row.preload = row.impulse = row.total = row.curvature = 0.0
        row.rates = (0.0, 0.0)
        row.is_stiff = False
        return row

    @kernel
    def rigid_penalty(self, mass: float, inverse_effective_mass: float) -> float:
        """A penalty at which a row is rigid for practical purposes under that mass or inertia.

        It is finite so that rows which contradict each other, as in a chain drawn straight, have a solution.
        """
        if RIGID_PENALTY * mass * inverse_effective_mass > LARGEST_PENALTY:
            return LARGEST_PENALTY / inverse_effective_mass
        return RIGID_PENALTY * mass

    @kernel
    def read_velocities(self) -> None:
        nodes = self.nodes
        bodies = self.bodies
        for i in range(1, self.node_count):
            nodes[i].velocity = bodies.velocity(nodes[i].slot)

    @kernel
    def write_velocities(self) -> None:
        nodes = self.nodes
        bodies = self.bodies
        for i in range(1, len(self.members) + 1):
            bodies.set_velocity(nodes[i].slot, nodes[i].velocity)

    @kernel
    def speed_of(self, row: Row) -> float:
        return along_row(row, self.nodes[row.a].velocity, self.nodes[row.b].velocity)

    @kernel
    def apply(self, row: Row, impulse: float) -> None:
        push(self.nodes[row.a], row.jacobian_a, impulse)
        push(self.nodes[row.b], row.jacobian_b, impulse)
        row.total += impulse

    @kernel
    def set_impulse(self, row: Row, impulse: float) -> None:
        self.apply(row, impulse - row.impulse)
        row.impulse = impulse

    @kernel
    def solve_alone(self, row: Row) -> None:
        """One Gauss-Seidel step."""
        if row.inverse_effective_mass > 0.0:
            self.set_impulse(row, relaxed_impulse(row, row.impulse, self.speed_of(row)))

    @hot
    def credit_work(self) -> None:
        """Enter in the account of a block's island what its motors, springs and moving terrain do in a substep."""
        if self.is_powered:
            work = 0.0
            for i in range(self.row_count):
                work += self.work_of(self.rows[i])
            if len(self.drivers) > 0:
                for i in range(self.pin_count):
                    pin = self.pins[i]
                    on_a, on_b = at_arm(pin.impulse, pin.arm_a), at_arm(pin.impulse, pin.arm_b)
                    work += max(self.driver_work(pin.b, on_b) - self.driver_work(pin.a, on_a), 0.0)
            self.bodies.credit(self.nodes[1].slot, work)

    @kernel
    def work_of(self, row: Row) -> float:
        """The work that a row may put in, in this substep. A spring's is negative while it takes energy up."""
        work = 0.0
        if len(self.drivers) > 0:
            work = row.impulse * (self.driver_work(row.a, row.jacobian_a) + self.driver_work(row.b, row.jacobian_b))
        if row.role == SPRING:
            return max(work, 0.0) + row.impulse * row.last_speed
        if row.role == MOTOR:
            work += min(row.impulse * self.speed_of(row), row.impulse * row.target)
        elif row.role == FRICTION:
            work += row.impulse * row.target
        elif self.has_moving_ranges:
            work += max(row.impulse * row.rates[0], row.impulse * row.rates[1])
        return max(work, 0.0)

    @kernel
    def driver_work(self, node: int, impulse: XYA) -> float:
        """The work that a kinematic node does against an impulse on it."""
        return -dot3(impulse, self.nodes[node].velocity) if node > len(self.members) else 0.0

    @hot
    def scale_link(self, i: int, share: float, whole_step: bool) -> None:
        """Scale the impulses of link i's rows: those of this substep, or of the whole step."""
        for k in range(self.links[i].first, self.links[i].end):
            row = self.rows[k]
            row.total -= (1.0 - share) * (row.total if whole_step else row.impulse)
            row.impulse *= share
            if row.role == SPRING:
                row.last_speed *= share
        if whole_step and i < len(self.joints):
            joint = self.joints[i]
            joint.impulse = scaled3(joint.impulse, share)
            joint.motor_impulse *= share
