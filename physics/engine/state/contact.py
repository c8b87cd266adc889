"""ContactPair: two proxies that are near each other, and what the solver remembers of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.manifold import ContactManifold
from physics.engine.core.native import XY, Cached, Scratch, Small, Two, cclass, hot, kernel, prefetch, sqrt, swap
from physics.engine.core.tuning import CORNER_BYTES, HEAD_BYTES, HUGE
from physics.engine.core.vec import dot, left_of, minus, mul_add, world_vector
from physics.engine.state.body import DYNAMIC

if TYPE_CHECKING:
    from physics.engine.state.body import BodyState
    from physics.engine.state.shape import Proxy, ShapeState


# Its state, which contacts/manager.py draws.
CLOSED = 0
ASLEEP = 1
NEAR = 2
ACTIVE = 3

# The outcome of a step, for a pair that has points.
APART = 0
TOUCHING = 1
HIT = 2

# Its decision about a one-way shape.
UNDECIDED = 0
HOLDING = 1
PASSING = 2  # until it is clear, or has come up to the solid side
DROPPING = 3  # until it is clear

INSERTION_SORT_LENGTH = 24  # pairs; up to here that is quicker than merging


@cclass
class ContactPair(ContactManifold):
    """Two proxies that are near each other. The proxy `a` is on the older body.

    With no points, the normal and the first point are the last that it had. A loop over pairs prefetches only the first
    RECORD_BYTES of each, so the fields that every step reads must stay within those.
    """

    a: Proxy
    b: Proxy
    body_a: BodyState
    body_b: BodyState
    state: Small
    outcome: Scratch[Small]
    load_class: Scratch[Small]  # in this step: how hard it is for iteration
    side: Cached[Small]  # of a one-way shape
    touching: Cached[bool]  # as the events have told it
    is_direct: Scratch[bool]  # whether this step is to solve it in a block
    was_direct: Cached[bool]  # whether the last step solved it in a block
    is_jammed: Cached[bool]  # whether its load comes from overlap that there was no room to undo

    # From the two shapes.
    sensor: bool
    one_way: bool
    belt: bool
    compound: bool  # either has several proxies
    terrain: bool  # one body is not dynamic
    friction: float
    restitution: float
    rolling_lever: float  # the torque that resists rolling, for a unit of load

    recycle_budget: Cached[float]  # how far it may yet move before its points are made afresh
    ignored_overlap: Cached[float]  # overlap that the solver is not told of, because no load has caused it
    lift: Cached[Two]  # overlap at each point that the solver is told of and is not there, as in solver/sinking.py
    toi: Scratch[float]  # the fraction of the step at which the points hold: 0 but for a fast pair's impact

    # The warm start. They are forces so that they suit a step of any length.
    normal_force: Cached[Two]
    tangent_force: Cached[Two]
    rolling_torque: Cached[float]

    # What the last step found.
    normal_impulse: Cached[Two]
    tangent_impulse: Cached[Two]
    end_gap: Cached[Two]
    speed: Cached[float]  # of approach
    moment: Scratch[float]  # the fraction of the step at which it struck, or for a sensor began or ended

    batch: Small  # where the soft step has put it
    lane: Small
    index_in_a: Small  # its place in a's list of pairs
    index_in_b: Small

    @hot
    def mix(self) -> None:
        a, b = self.a.shape, self.b.shape
        self.sensor = a.sensor or b.sensor
        self.one_way = a.is_one_way() or b.is_one_way()
        self.belt = dot(a.surface_velocity, a.surface_velocity) + dot(b.surface_velocity, b.surface_velocity) > 0.0
        self.compound = self.a.is_part or self.b.is_part
        self.terrain = self.body_a.kind != DYNAMIC or self.body_b.kind != DYNAMIC
        self.friction = sqrt(a.friction * b.friction)
        self.restitution = max(a.restitution, b.restitution)
        radius = min(self.a.rolling_radius(), self.b.rolling_radius())
        self.rolling_lever = 0.0 if radius == HUGE else radius * max(a.rolling_resistance, b.rolling_resistance)

    @kernel
    def clear(self) -> None:
        self.count = 0
        self.side = UNDECIDED
        self.touching = False
        self.is_direct = False
        self.recycle_budget = self.toi = 0.0
        self.forget_results()

    @kernel
    def is_solid(self) -> bool:
        return self.count > 0 and not self.sensor

    @kernel
    def has_jointed_body(self) -> bool:
        return len(self.body_a.joints) + len(self.body_b.joints) > 0

    @kernel
    def is_blank(self) -> bool:
        """Whether it has no state, so that forgetting it changes nothing."""
        return self.count == 0 and not self.touching and self.side == UNDECIDED

    @kernel
    def impulse(self) -> float:
        return self.normal_impulse[0] + self.normal_impulse[1]

    @kernel
    def least_end_gap(self) -> float:
        return min(self.end_gap[0], self.end_gap[self.count // 2])

    @kernel
    def least_inner_radius(self) -> float:
        """The smaller inner radius of its proxies, leaving out a link of a chain, which has none."""
        return min(self.a.inner_radius or HUGE, self.b.inner_radius or HUGE)

    @hot
    def other_than(self, body: BodyState) -> BodyState:
        return self.body_b if body is self.body_a else self.body_a

    @hot
    def proxy_on(self, body: BodyState) -> Proxy:
        return self.a if body is self.body_a else self.b

    @hot
    def proxy_opposite(self, body: BodyState) -> Proxy:
        return self.b if body is self.body_a else self.a

    @kernel
    def closing_at(self, point: XY, normal: XY) -> float:
        """How far the predicted moves close the gap at that point."""
        a, b = self.body_a, self.body_b
        move_a = mul_add((a.move[0], a.move[1]), left_of(minus(point, a.center)), a.move[2])
        move_b = mul_add((b.move[0], b.move[1]), left_of(minus(point, b.center)), b.move[2])
        return dot(minus(move_a, move_b), normal)

    @kernel
    def surface_velocity(self) -> XY:
        """The velocity of b's surface over a's, when their bodies are still."""
        of_a = world_vector(self.body_a.pose, self.a.shape.surface_velocity)
        return minus(world_vector(self.body_b.pose, self.b.shape.surface_velocity), of_a)

    @kernel
    def adopt(self, manifold: ContactManifold) -> None:
        """Take the points of a manifold that has some. One that has the name of an old point takes over its forces."""
        if not self.has_features_of(manifold):
            self.hand_on_forces(manifold)
        self.count = manifold.count
        self.separation = manifold.separation
        self.normal = manifold.normal
        for i in range(2):
            if i < manifold.count:
                self.x[i] = manifold.x[i]
                self.y[i] = manifold.y[i]
                self.gap[i] = manifold.gap[i]
                self.feature[i] = manifold.feature[i]

    @kernel
    def has_features_of(self, manifold: ContactManifold) -> bool:
        same_seconds: bool = (self.count == 1) | (self.feature[1] == manifold.feature[1])
        return (self.count == manifold.count) & (self.feature[0] == manifold.feature[0]) & same_seconds

    @kernel
    def hand_on_forces(self, manifold: ContactManifold) -> None:
        normal_forces: XY = (self.normal_force[0], self.normal_force[1])
        tangent_forces: XY = (self.tangent_force[0], self.tangent_force[1])
        lifts: XY = (self.lift[0], self.lift[1])
        for i in range(2):
            as_first = i < manifold.count and self.count > 0 and manifold.feature[i] == self.feature[0]
            as_second = i < manifold.count and self.count > 1 and manifold.feature[i] == self.feature[1]
            self.normal_force[i] = normal_forces[0] if as_first else normal_forces[1] if as_second else 0.0
            self.lift[i] = lifts[0] if as_first else lifts[1] if as_second else 0.0
            self.tangent_force[i] = tangent_forces[0] if as_first else tangent_forces[1] if as_second else 0.0
        if self.count == 0:
            self.forget_results()

    @kernel
    def forget_results(self) -> None:
        """Begin afresh. What is left is of an earlier contact, or of other shapes, and a copy would not have it."""
        self.drop_forces()
        self.speed = 0.0
        self.is_jammed = False
        for i in range(2):
            self.normal_impulse[i] = self.tangent_impulse[i] = self.end_gap[i] = 0.0

    @kernel
    def scale_forces(self, share: float) -> None:
        for i in range(2):
            self.normal_force[i] *= share
            self.tangent_force[i] *= share
        self.rolling_torque *= share

    @kernel
    def drop_forces(self) -> None:
        self.normal_force[0] = self.normal_force[1] = self.tangent_force[0] = self.tangent_force[1] = 0.0
        self.was_direct = False
        self.rolling_torque = 0.0
        self.ignored_overlap = 0.0
        self.drop_lifts()

    @kernel
    def has_lift(self) -> bool:
        return self.count > 0 and self.lift[0] + self.lift[1] > 0.0

    @kernel
    def drop_lifts(self) -> None:
        self.lift[0] = self.lift[1] = 0.0

    @kernel
    def gap_offset(self, i: int) -> float:
        """Give by how much the solver takes the gap at that point to be wider than it is."""
        return self.ignored_overlap - self.lift[i]

    @kernel
    def precedes(self, other: ContactPair) -> bool:
        """Pairs go by their bodies, then their shapes, then their proxies: an order that does not depend on history."""
        if self.body_a is not other.body_a:
            return self.body_a.id < other.body_a.id
        if self.body_b is not other.body_b:
            return self.body_b.id < other.body_b.id
        if self.a.shape is not other.a.shape:
            return self.a.shape.serial < other.a.shape.serial
        if self.b.shape is not other.b.shape:
            return self.b.shape.serial < other.b.shape.serial
        return self.a.index < other.a.index if self.a is not other.a else self.b.index < other.b.index

    @kernel
    def joins(self, a: ShapeState, b: ShapeState) -> bool:
        return self.a.shape is a and self.b.shape is b


@hot
def merge(pairs: list[ContactPair], more: list[ContactPair]) -> None:
    """Add the second sorted list to the first, from the end."""
    end = len(pairs)  # of those that have yet to move
    pairs.extend(more)
    for k in range(len(more) - 1, -1, -1):
        # Stride back and then halve the stride, so that a few new pairs need not look at all the old ones.
        pair = more[k]
        at = end
        stride: int = 1
        while at >= stride and pair.precedes(pairs[at - stride]):
            at -= stride
            stride *= 2
        while stride > 1:
            stride //= 2
            if at >= stride and pair.precedes(pairs[at - stride]):
                at -= stride
        for i in range(end - 1, at - 1, -1):
            swap(pairs, i, i + k + 1)
        pairs[at + k] = pair
        end = at


@hot
def in_order(pairs: list[ContactPair]) -> list[ContactPair]:
    """Sort the list in place, and return it. Python's sort would need a key object for each pair."""
    if len(pairs) > INSERTION_SORT_LENGTH:
        half = len(pairs) // 2
        later = in_order(pairs[half:])
        del pairs[half:]
        merge(in_order(pairs), later)
        return pairs
    for i in range(1, len(pairs)):
        at: int = i
        while at > 0 and pairs[at].precedes(pairs[at - 1]):
            swap(pairs, at, at - 1)
            at -= 1
    return pairs


@kernel
def bodies_of_pair(pair: ContactPair) -> None:
    """Prefetch the pair's bodies."""
    prefetch(pair.body_a, HEAD_BYTES)
    prefetch(pair.body_b, HEAD_BYTES)


@kernel
def parts_of_pair(pair: ContactPair) -> None:
    """Prefetch the pair's bodies, and its proxies if its points are to be made afresh."""
    bodies_of_pair(pair)
    if pair.recycle_budget <= 0.0:
        prefetch(pair.a, HEAD_BYTES)
        prefetch(pair.b, HEAD_BYTES)


@kernel
def outlines_of_pair(pair: ContactPair) -> None:
    """Prefetch the pair's corners, if its points are to be made afresh."""
    if pair.recycle_budget <= 0.0:
        prefetch(pair.a.numbers, CORNER_BYTES)
        prefetch(pair.b.numbers, CORNER_BYTES)
