"""Constraints: some bodies, and the joints and contacts among them, as flat arrays."""

from __future__ import annotations

from physics.engine.batches.solver_bodies import SolverBodies
from physics.engine.collision.aabb import EMPTY_AABB, half_perimeter, point_aabb, union
from physics.engine.core.native import Array, cclass, hot, kernel, more_structs
from physics.engine.core.tuning import HUGE, LARGEST_PENALTY, RIGID_PENALTY
from physics.engine.direct.row import FREE, Link, Node, Pin, Row, along_row, push, relaxed_impulse
from physics.engine.joints.constraint import JointConstraint
from physics.engine.state.body import DYNAMIC, KINEMATIC, BodyState
from physics.engine.state.contact import ContactPair


@cclass
class Constraints:
    """Node 0 is all that is static. Then come the members, which the constraints move, and last the drivers.

    The links are the joints and then the pairs. Nodes and links last until `clear`, and pins and rows for a step.
    """

    bodies: SolverBodies
    members: list[BodyState]
    drivers: list[BodyState]  # kinematic
    joints: list[JointConstraint]
    pairs: list[ContactPair]

    nodes: Array[Node]
    links: Array[Link]
    pins: Array[Pin]
    rows: Array[Row]
    node_count: int
    pin_count: int
    row_count: int
    has_moving_ranges: bool
    curved_count: int  # of the joints whose Jacobians must be worked out afresh as they move
    factorings: int  # in this step
    solves: int
    widest_error: float  # m, of any pin or rigid row as last measured

    mass: float  # of all the members
    inertia: float  # a bound on theirs about any of them

    def __init__(self) -> None:
        self.members, self.drivers, self.joints, self.pairs = [], [], [], []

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
        link.a, link.block = self.node_of(a), 0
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
        self.bodies, self.pin_count, self.row_count, self.curved_count = bodies, 0, 0, 0
        self.factorings, self.solves, self.has_moving_ranges = 0, 0, False
        size = len(self.members)
        aabb, mass, gyration = EMPTY_AABB, 0.0, 0.0
        for i in range(self.node_count):
            node = self.nodes[i]
            node.move, node.warm_start, node.rotation, node.arc = (
                (0.0, 0.0, 0.0),
                (0.0, 0.0, 0.0),
                (1.0, 0.0),
                (0.0, 0.0),
            )
            if 0 < i <= size:
                body = self.members[i - 1]
                node.slot, node.inverse_mass = body.slot, (body.inverse_mass, body.inverse_mass, body.inverse_inertia)
                node.mass = (body.mass, body.mass, HUGE if body.fixed_rotation else body.inertia)
                aabb, mass = union(aabb, point_aabb(body.center)), mass + body.mass
                gyration = max(gyration, body.inertia * body.inverse_mass)
            else:
                node.slot = self.drivers[i - size - 1].slot if i > 0 else 0
                node.inverse_mass, node.mass = (0.0, 0.0, 0.0), (HUGE, HUGE, HUGE)
            node.velocity = bodies.velocity(node.slot)
        self.mass, self.inertia = mass, mass * (half_perimeter(aabb) * half_perimeter(aabb) + 16.0 * gyration)

    @hot
    def new_row(self, a: int, b: int, block: int, role: int) -> Row:
        """Add an unbounded row with no impulse. The pointer is valid until the next row is added."""
        self.rows = more_structs(self.rows, self.row_count + 1, Row)
        row = self.rows[self.row_count]
        self.row_count += 1
        row.a, row.b, row.block, row.role, row.state = a, b, block, role, FREE
        row.low, row.high, row.unit = -HUGE, HUGE, self.bodies.meter
        row.target = row.preload = row.impulse = row.total = row.curvature = 0.0
        row.rates = (0.0, 0.0)
        return row

    @kernel
    def rigid_penalty(self, mass: float, inverse_effective_mass: float) -> float:
        """A penalty at which a row is rigid for practical purposes under that mass or inertia.

        It is finite so that rows which contradict each other, as in a chain drawn straight, have a solution.
        """
        return (
            LARGEST_PENALTY / inverse_effective_mass
            if RIGID_PENALTY * mass * inverse_effective_mass > LARGEST_PENALTY
            else RIGID_PENALTY * mass
        )

    @kernel
    def read_velocities(self) -> None:
        nodes, bodies = self.nodes, self.bodies
        for i in range(1, self.node_count):
            nodes[i].velocity = bodies.velocity(nodes[i].slot)

    @kernel
    def write_velocities(self) -> None:
        nodes, bodies = self.nodes, self.bodies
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
