"""Curves: a ball that runs round a finely divided bend of static terrain.

An ordinary contact with a face ahead pushes along that face's normal, against the motion, and so brakes the ball. Here
all the faces of the bend make one constraint. As for a joint (SHAKE), it pushes along the normal where the ball is now,
by as much as keeps it off every face at the end of the substep. That keeps energy, which the test
a_ball_in_a_smooth_bowl_keeps_its_energy needs.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.contact_batch import ContactBatch
from physics.engine.core.native import XY, XYA, cclass, hot, kernel
from physics.engine.core.tuning import SAME_NORMAL, SLOP
from physics.engine.core.vec import cross, dot, mul_add3, opposite
from physics.engine.state.body import DYNAMIC, STATIC, BodyState
from physics.engine.state.contact import ContactPair, in_order

SMOOTH_TURN = 0.02  # rad; terrain that bends by no more at each corner is a curve, and by twice as much is not
BINS = 62  # of normals, each SMOOTH_TURN wide: the bits of one integer


@cclass
class Curves:
    bodies: SolverBodies
    balls: list[BodyState]  # that may be on a bend
    faces: list[ContactPair]  # ball after ball
    scratch: list[ContactPair]

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        self.balls = []
        self.faces = []
        self.scratch = []

    @hot
    def begin(self) -> None:
        for ball in self.balls:
            ball.may_be_on_curve = False
        del self.balls[:]
        del self.faces[:]

    @kernel
    def note(self, pair: ContactPair) -> None:
        """Record the ball of a pair with terrain that has points."""
        ball = ball_of(pair)
        if ball.rotation_radius == 0.0 and not ball.may_be_on_curve and len(ball.joints) == 0:
            if len(ball.proxies) == 1 and len(ball.proxies[0].pairs) > 2:
                ball.may_be_on_curve = True
                self.balls.append(ball)

    @hot
    def find_curves(self) -> None:
        """List the faces of each ball's bend, and mark them as solved directly to keep them from the contact passes."""
        for ball in self.balls:
            nearest: ContactPair | None = None
            for pair in ball.proxies[0].pairs:
                if pair.is_solid():
                    if pair.other_than(ball).kind != STATIC or pair.is_direct:
                        nearest = None
                        break
                    if pair.toi == 0.0 and (nearest is None or is_nearer(pair, nearest)):
                        nearest = pair
            if nearest is not None and abs(nearest.gap[0]) < SLOP * self.bodies.meter:
                self.add_curve(ball, toward_ball(nearest))

    @hot
    def add_curve(self, ball: BodyState, normal: XY) -> None:
        """List the faces of the ball's bend: those to which other faces' normals lead from this one with no gap."""
        filled: int = 0
        one: int = 1
        is_bent: bool = False
        for pair in ball.proxies[0].pairs:
            if pair.is_solid():
                filled |= one << bin_of(pair, normal)
                is_bent |= 1.0 - SMOOTH_TURN * SMOOTH_TURN < dot(normal, toward_ball(pair)) < 1.0 - SAME_NORMAL
        low: int = BINS // 2
        high: int = BINS // 2
        while low > 1 and (filled >> (low - 1)) & 1:
            low -= 1
        while high < BINS - 1 and (filled >> (high + 1)) & 1:
            high += 1
        for pair in ball.proxies[0].pairs:
            if is_bent and pair.is_solid() and low <= bin_of(pair, normal) <= high:
                pair.is_direct = True
                self.scratch.append(pair)
        self.faces.extend(in_order(self.scratch))
        del self.scratch[:]

    @hot
    def solve(self, pool: list[ContactBatch]) -> None:
        """Keep each ball on its bend for a substep. It must come last before positions are integrated."""
        first: int = 0
        for end in range(1, len(self.faces) + 1):
            if end == len(self.faces) or ball_of(self.faces[end]) is not ball_of(self.faces[first]):
                self.follow_curve(first, end, pool)
                first = end

    @hot
    def follow_curve(self, first: int, end: int, pool: list[ContactBatch]) -> None:
        bodies = self.bodies
        nearest = self.faces[first]
        ball = ball_of(self.faces[first])
        move = bodies.move(ball.slot)
        velocity = bodies.velocity(ball.slot)
        depth = 0.0
        impulse = 0.0
        for i in range(first, end):
            pair = self.faces[i]
            batch = pool[pair.batch]
            k = pair.lane
            batch.gap1[k] = gap_after(pair, batch, move)
            batch.impulse1[k] = 0.0
            batch.friction_impulse[k] = 0.0
            depth = max(depth, -batch.gap1[k])
            if batch.gap1[k] < pool[nearest.batch].gap1[nearest.lane]:
                nearest = pair
        normal = toward_ball(nearest)
        for i in range(first, end):
            pair = self.faces[i]
            sink = -gap_after(pair, pool[pair.batch], mul_add3(move, velocity, bodies.h)) - depth
            impulse = max(impulse, ball.mass * sink * bodies.rate / dot(normal, toward_ball(pair)))

        batch = pool[nearest.batch]
        k = nearest.lane
        a = nearest.body_a.slot
        b = nearest.body_b.slot
        of_a = batch.apply_normal_a(k, bodies.velocity(a), (impulse, 0.0))
        of_b = batch.apply_normal_b(k, bodies.velocity(b), (impulse, 0.0))
        friction = batch.friction_change(k, of_a, of_b, 0.0, impulse)
        bodies.set_velocity(a, batch.apply_friction_a(k, of_a, friction))
        bodies.set_velocity(b, batch.apply_friction_b(k, of_b, friction))
        batch.impulse1[k] = impulse
        batch.friction_impulse[k] = friction
        batch.total1[k] += impulse
        batch.friction_total[k] += friction


@hot
def ball_of(pair: ContactPair) -> BodyState:
    return pair.body_a if pair.body_a.kind == DYNAMIC else pair.body_b


@kernel
def toward_ball(pair: ContactPair) -> XY:
    return opposite(pair.normal) if pair.body_a.kind == DYNAMIC else pair.normal


@kernel
def is_nearer(pair: ContactPair, other: ContactPair) -> bool:
    return pair.gap[0] < other.gap[0] or (pair.gap[0] == other.gap[0] and pair.precedes(other))


@kernel
def bin_of(pair: ContactPair, normal: XY) -> int:
    """Sort the pair into a bin by the turn from that normal to its own. 0 is for all that are turned too far."""
    place = cross(normal, toward_ball(pair)) / SMOOTH_TURN + (BINS // 2 + 0.5)
    return int(place) if 0.0 < place < BINS and dot(normal, toward_ball(pair)) > 0.0 else 0


@kernel
def gap_after(pair: ContactPair, batch: ContactBatch, move: XYA) -> float:
    return batch.start_gap1[pair.lane] + dot(toward_ball(pair), (move[0], move[1]))
