"""The safety net against tunnelling.

Speculative contacts stop every impact that could be foreseen. A body that the solver then sent somewhere else, such as
a ricochet or a plank struck by a bullet, is swept along its real move. If it would sink into something that stands
still, its move is cut short. If both move, the weaker is shoved back to the other's face: cutting those short too would
leave bodies hanging in the air. Velocities stay, and the next step's contact does the rest.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.sat import separation_along
from physics.engine.collision.sweep import look_at, sweep, travel_of
from physics.engine.contacts.filters import may_pair
from physics.engine.contacts.one_way import catches
from physics.engine.native import XY, cclass, final, hot, kernel
from physics.engine.solvers.moves import make_move
from physics.engine.tuning import DYNAMIC, HUGE, MISS, MOST_SHOVED_TURN, SINK, SPECULATIVE, SWEEP_ROUNDS, TOUCH
from physics.engine.vec import girth, overlaps, rotate, scaled, turn_of

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece
    from physics.engine.world import World


@final
@cclass
class Stop:
    """The first obstacle in a body's way."""

    obstacle: Piece
    when: float
    shoved: bool  # or else its move is cut short
    shove: XY
    jammed: bool  # it was deep in the obstacle already
    strength: float  # the obstacle's


@final
@cclass
class Net:
    world: World
    sliding: bool  # whether a body that is deep in terrain is shoved out of it, not stopped
    stops: dict[Body, Stop]  # of this round
    strengths: dict[Body, float]  # of bodies that have been stopped

    @hot
    def strength_of(self, body: Body) -> float:
        """Its mass, or nearly the strength of what has stopped it, and the later the less.

        That passes a push along a row in the right order.
        """
        strength: float = self.strengths.get(body, body._mass if body._kind == DYNAMIC else HUGE)
        return strength

    @hot
    def sweep_round(self, bodies: list[Body], terrain: bool) -> list[Body]:
        """Returns those that it stopped. It finds every stop before it makes any, so their order does not matter."""
        self.stops = {}
        for body in bodies:
            for piece in body._pieces:
                for other in self.world._broad.near(piece.reach):
                    if (other.body._kind != DYNAMIC) == terrain and overlaps(piece.reach, other.reach):
                        self.try_pair(piece, other)
        stopped: list[Body] = list(self.stops)
        for body in stopped:
            stop: Stop = self.stops[body]
            self.strengths[body] = max(self.strength_of(body), (0.999 - 0.01 * stop.when) * stop.strength)
            make_stop(self.world, body, stop)
        return stopped

    @hot
    def meet_terrain(self, bodies: list[Body]) -> None:
        """A shove may lead into other terrain, so a round of plain stops follows."""
        self.sliding = True
        stopped = self.sweep_round(bodies, True)
        self.sliding = False
        self.sweep_round(stopped, True)

    @hot
    def try_pair(self, piece: Piece, other: Piece) -> None:
        world = self.world
        patch, meter = world._pairs.patch, world._meter
        allowed = max(SINK * piece.core, 4.0 * TOUCH * meter)
        slow = max(allowed, SPECULATIVE * meter) if other.body._kind == DYNAMIC else 0.5 * allowed
        if piece.shape._sensor or other.shape._sensor or travel_of(piece, other) <= slow:
            return
        if not may_pair(world, piece, other):
            return
        look_at(patch, piece, other, 0.0, meter)
        start = patch.separation
        if other.body._kind == DYNAMIC and start < -(piece.core + other.core):
            return  # they are across each other already
        # What is deep already may come out, but go hardly any deeper, or it would creep through.
        when = sweep(patch, piece, other, min(-allowed, start - 2.0 * TOUCH * meter), meter)
        if when == MISS:
            return
        if piece.shape._one_way or other.shape._one_way:
            if start < -SPECULATIVE * meter or not catches(piece, other, patch.normal):
                return

        # The face between them turns on with the larger.
        turn = (1.0 - when) * (piece if girth(piece.box) > girth(other.box) else other).body._move[2]
        normal = rotate(patch.normal, turn_of(turn))
        depth = max(min(start, 0.0) + piece.radius + other.radius - separation_along(piece, other, normal), 0.0)
        jammed, move = start < -0.75 * allowed, other.body._move
        mine, theirs = self.strength_of(piece.body), self.strength_of(other.body)
        if other.body._kind != DYNAMIC:
            moving = move[0] != 0.0 or move[1] != 0.0 or move[2] != 0.0
            self.note(piece.body, other, when, moving or (jammed and self.sliding), scaled(normal, -depth), jammed)
        elif abs(turn) > MOST_SHOVED_TURN:
            self.note(piece.body, other, when, False, (0.0, 0.0), jammed)
            self.note(other.body, piece, when, False, (0.0, 0.0), jammed)
        elif mine < theirs or (mine == theirs and piece.precedes(other)):
            self.note(piece.body, other, when, True, scaled(normal, -depth), jammed)
        else:
            self.note(other.body, piece, when, True, scaled(normal, depth), jammed)

    @hot
    def note(self, body: Body, obstacle: Piece, when: float, shoved: bool, shove: XY, jammed: bool) -> None:
        stop: Stop = Stop.__new__(Stop)
        stop.obstacle, stop.when, stop.shoved, stop.shove, stop.jammed = obstacle, when, shoved, shove, jammed
        stop.strength = self.strength_of(obstacle.body)
        if body not in self.stops or comes_first(stop, self.stops[body]):
            self.stops[body] = stop


@kernel
def comes_first(stop: Stop, other: Stop) -> bool:
    """Ties are settled by nothing that depends on the order in which they were found."""
    if stop.when != other.when:
        return stop.when < other.when
    if stop.obstacle is not other.obstacle:
        return stop.obstacle.precedes(other.obstacle)
    if stop.shoved != other.shoved:
        return stop.shoved
    if stop.shove[0] != other.shove[0] or stop.shove[1] != other.shove[1]:
        return stop.shove[0] < other.shove[0] or (stop.shove[0] == other.shove[0] and stop.shove[1] < other.shove[1])
    return stop.jammed


@hot
def stop_tunnelling(world: World, suspects: list[Body]) -> None:
    """Terrain has the first word and the last."""
    net = Net()
    net.world, net.strengths = world, {}
    net.meet_terrain(suspects)
    for _ in range(SWEEP_ROUNDS):
        if len(suspects) > 0:
            suspects = net.sweep_round(suspects, False)
            net.meet_terrain(suspects)


@hot
def make_stop(world: World, body: Body, stop: Stop) -> None:
    move, when = body._move, stop.when
    if stop.shoved:
        body._move = (move[0] + stop.shove[0], move[1] + stop.shove[1], move[2])
    else:
        body._move = (move[0] * when, move[1] * when, move[2] * when)
        if stop.jammed:
            # Its spin is too fast for a contact to see where it leads, and could keep it here for ever.
            body._spin *= 0.5

    start = body._pose_after(0.0)
    for piece in body._pieces:
        piece.place(start)
        piece.box = piece.bounds()
        for pair in piece.pairs:
            pair.life = 0.0  # the solver's gaps are for the move as it was
    world._broad.cover(body)
    make_move(body)
