"""Pair: two pieces that are near each other, and what the solver remembers of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.patch import Patch
from physics.engine.native import XY, Two, cclass, final, hot, kernel, prefetch, sqrt
from physics.engine.tape import Tape
from physics.engine.tuning import AHEAD, DYNAMIC, FLAGS_BYTES, UNDECIDED
from physics.engine.vec import dot, minus, turned_out

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece
    from physics.engine.shape import Shape
    from physics.engine.solvers.batch import Batch


@final
@cclass
class Pair(Patch):
    """The piece `a` is on the older body. With no points, the normal and the first point are the last it had."""

    a: Piece
    b: Piece
    body_a: Body
    body_b: Body
    closed: bool
    listed: bool  # among the pairs that the next step updates
    live: bool  # among those that it solves and reports on
    touching: bool  # as the events have told it
    meets: bool  # as this step has found it
    hit: bool
    landing: bool  # on several pieces of terrain at once

    # From the two shapes.
    sensor: bool
    one_way: bool
    belt: bool
    terrain: bool  # one body is not dynamic
    friction: float
    restitution: float

    side: int  # of a one-way shape: UNDECIDED, HOLDING or PASSING
    life: float  # how far it may yet move before its points are made afresh
    when: float  # the fraction of the step at which the points hold: 0 but for a fast pair's impact

    # Where the solver starts from in the next step. They are forces so that they suit a step of any length.
    normal_force: Two
    tangent_force: Two

    # What the last step found.
    normal_impulse: Two
    tangent_impulse: Two
    end_gap: Two
    speed: float  # of approach

    batch: Batch  # where SoftSolver has put it
    lane: int
    slot_a: int  # its places in the two pieces' lists
    slot_b: int

    @hot
    def mix(self) -> None:
        a, b = self.a.shape, self.b.shape
        self.sensor, self.one_way = a._sensor or b._sensor, a._one_way or b._one_way
        self.belt = dot(a._surface_velocity, a._surface_velocity) + dot(b._surface_velocity, b._surface_velocity) > 0.0
        self.terrain = self.body_a._kind != DYNAMIC or self.body_b._kind != DYNAMIC
        self.friction, self.restitution = sqrt(a._friction * b._friction), max(a._restitution, b._restitution)

    @kernel
    def undecide(self) -> None:
        self.side = UNDECIDED

    @kernel
    def is_solid(self) -> bool:
        return self.count > 0 and not self.sensor

    @kernel
    def is_blank(self) -> bool:
        """Whether it is as good as a new pair, so that forgetting it changes nothing."""
        return self.count == 0 and not self.touching and self.side == UNDECIDED

    @kernel
    def impulse(self) -> float:
        return self.normal_impulse[0] + self.normal_impulse[1]

    @kernel
    def least_end_gap(self) -> float:
        return min(self.end_gap[0], self.end_gap[1]) if self.count == 2 else self.end_gap[0]

    @hot
    def other_than(self, body: Body) -> Body:
        return self.body_b if body is self.body_a else self.body_a

    @kernel
    def skin_velocity(self) -> XY:
        """Of b's surface over a's, when their bodies are still."""
        of_a = turned_out(self.body_a._pose, self.a.shape._surface_velocity)
        return minus(turned_out(self.body_b._pose, self.b.shape._surface_velocity), of_a)

    @kernel
    def adopt(self, patch: Patch) -> None:
        """Take the patch's points. One that has the name of an old point takes over its forces."""
        normal_forces: XY = (self.normal_force[0], self.normal_force[1])
        tangent_forces: XY = (self.tangent_force[0], self.tangent_force[1])
        for i in range(2):
            as_first = i < patch.count and self.count > 0 and patch.feature[i] == self.feature[0]
            as_second = i < patch.count and self.count > 1 and patch.feature[i] == self.feature[1]
            self.normal_force[i] = normal_forces[0] if as_first else normal_forces[1] if as_second else 0.0
            self.tangent_force[i] = tangent_forces[0] if as_first else tangent_forces[1] if as_second else 0.0
        self.count, self.separation = 0, patch.separation
        for i in range(patch.count):
            self.normal = patch.normal
            self.add_point(patch.point(i), patch.gap[i], patch.feature[i])

    @kernel
    def precedes(self, other: Pair) -> bool:
        """Pairs go by their bodies, then their shapes, then their pieces: an order that owes nothing to history."""
        if self.body_a is not other.body_a:
            return self.body_a._id < other.body_a._id
        if self.body_b is not other.body_b:
            return self.body_b._id < other.body_b._id
        if self.a.shape is not other.a.shape:
            return self.a.shape._serial < other.a.shape._serial
        if self.b.shape is not other.b.shape:
            return self.b.shape._serial < other.b.shape._serial
        return self.a.index < other.a.index if self.a is not other.a else self.b.index < other.b.index

    @kernel
    def joins(self, a: Shape, b: Shape) -> bool:
        return self.a.shape is a and self.b.shape is b

    @hot
    def exchange(self, tape: Tape) -> None:
        tape.make_room(25)
        self.count, self.side = tape.integer(self.count), tape.integer(self.side)
        self.touching, self.normal = tape.truth(self.touching), tape.xy(self.normal)
        self.speed, self.life = tape.real(self.speed), tape.real(self.life)
        for i in range(max(self.count, 1)):
            self.x[i], self.y[i] = tape.xy(self.point(i))
            self.end_gap[i] = tape.real(self.end_gap[i])
            self.gap[i], self.feature[i] = tape.real(self.gap[i]), tape.integer(self.feature[i])
            self.normal_force[i], self.tangent_force[i] = tape.xy((self.normal_force[i], self.tangent_force[i]))
            self.normal_impulse[i], self.tangent_impulse[i] = tape.xy((self.normal_impulse[i], self.tangent_impulse[i]))
        if self.count < 2:
            self.normal_impulse[1] = self.normal_force[1] = self.tangent_force[1] = 0.0


@hot
def merged(left: list[Pair], right: list[Pair]) -> list[Pair]:
    if len(left) == 0 or len(right) == 0 or left[len(left) - 1].precedes(right[0]):
        left.extend(right)
        return left
    both: list[Pair] = []
    i: int = 0
    for pair in right:
        while i < len(left) and left[i].precedes(pair):
            prefetch(left, i + AHEAD, FLAGS_BYTES)
            both.append(left[i])
            i += 1
        both.append(pair)
    both.extend(left[i:])
    return both


@hot
def in_order(pairs: list[Pair]) -> list[Pair]:
    """Sort, using up the given list. Python's sort would need a key object for each pair."""
    if len(pairs) > 12:
        half = len(pairs) // 2
        return merged(in_order(pairs[:half]), in_order(pairs[half:]))
    for i in range(1, len(pairs)):
        pair = pairs[i]
        at: int = i
        while at > 0 and pair.precedes(pairs[at - 1]):
            pairs[at] = pairs[at - 1]
            at -= 1
        pairs[at] = pair
    return pairs
