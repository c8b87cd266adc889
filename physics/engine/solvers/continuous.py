"""The safety net against tunnelling.

Speculative contacts stop every impact that could be foreseen. A body that the solver then sent somewhere else, such as
a ricochet or a plank struck by a bullet, is swept along its real move and stopped before it sinks into anything.
It keeps its velocity, and the next step's contact does the rest.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.sweep import look_at, sweep, travel_of
from physics.engine.contacts.filters import may_pair
from physics.engine.contacts.one_way import catches
from physics.engine.native import XY, cclass, final, hot
from physics.engine.solvers.moves import make_move
from physics.engine.tuning import DYNAMIC, MISS, SINK, SPECULATIVE, SWEEP_ROUNDS, TOUCH
from physics.engine.vec import along, left_of, minus, norm, overlaps

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece
    from physics.engine.world import World


@final
@cclass
class Stop:
    """Where a body's move is cut short, and by what."""

    body: Body
    obstacle: Body
    when: float


@hot
def stop_tunnelling(world: World, suspects: list[Body]) -> None:
    """Terrain first. Cutting a move short keeps it on its line, so later rounds cannot undo that."""
    for turn in range(SWEEP_ROUNDS):
        # Every stop of a round is found before any is made, so the order of the bodies does not matter.
        stops: dict[Body, Stop] = {}
        for body in suspects:
            for piece in body._pieces:
                if not piece.shape._sensor:
                    find_stops(world, piece, turn == 0, stops)
        stop: Stop
        for stop in stops.values():
            cut_short(stop)
            redo_move(world, stop.body)
        if turn > 0:
            suspects = list(stops)


@hot
def find_stops(world: World, piece: Piece, terrain: bool, stops: dict[Body, Stop]) -> None:
    for other in world._broad.near(piece.reach):
        if (other.body._kind != DYNAMIC) != terrain or other.shape._sensor or not overlaps(piece.reach, other.reach):
            continue
        allowed = max(SINK * piece.core, 4.0 * TOUCH * world._meter)
        if travel_of(piece, other) > allowed and may_pair(world, piece, other):
            when = time_to_sink(world, piece, other, allowed)
            if when != MISS:
                note_stop(stops, piece.body, other.body, when)
                move = other.body._move
                if not terrain and norm((move[0], move[1])) + abs(move[2]) * other.swing > 0.5 * allowed:
                    note_stop(stops, other.body, piece.body, when)


@hot
def time_to_sink(world: World, piece: Piece, other: Piece, allowed: float) -> float:
    patch, meter = world._pairs.patch, world._meter
    look_at(patch, piece, other, 0.0, meter)
    start = patch.separation
    # What is deep already may go only a little deeper.
    when = sweep(patch, piece, other, min(-allowed, start - 0.5 * allowed), meter)
    if piece.shape._one_way or other.shape._one_way:
        if when == MISS or start < -SPECULATIVE * meter or not catches(piece, other, patch.normal):
            return MISS
    return when


@hot
def note_stop(stops: dict[Body, Stop], body: Body, obstacle: Body, when: float) -> None:
    stop: Stop | None = stops.get(body)
    if stop is None:
        stops[body] = stop = Stop.__new__(Stop)
    elif when > stop.when or (when == stop.when and obstacle._id > stop.obstacle._id):
        return
    stop.body, stop.obstacle, stop.when = body, obstacle, when


@hot
def cut_short(stop: Stop) -> None:
    body, obstacle, when = stop.body, stop.obstacle, stop.when
    move: XY = (body._move[0] * when, body._move[1] * when)
    if obstacle._kind != DYNAMIC:
        # A kinematic body goes on regardless, and takes this one with it.
        arm = minus((body._last[0], body._last[1]), (obstacle._last[0], obstacle._last[1]))
        move = along(move, along((obstacle._move[0], obstacle._move[1]), left_of(arm), obstacle._move[2]), 1.0 - when)
    body._move = (move[0], move[1], body._move[2] * when)


@hot
def redo_move(world: World, body: Body) -> None:
    start = body._pose_after(0.0)
    for piece in body._pieces:
        piece.place(start)
        piece.box = piece.bounds()
        for pair in piece.pairs:
            pair.life = 0.0  # the solver's gaps are for the whole move
    world._broad.cover(body)
    make_move(body)
