"""When two moving pieces first meet, by conservative advancement.

Along the present separating axis they cannot close faster than a known speed, so it is safe to skip ahead by the gap
over that speed, and look again. A body's move is a straight line and a steady turn about its centre of mass.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.narrow import find_patch
from physics.engine.collision.patch import Patch
from physics.engine.native import XY, kernel
from physics.engine.tuning import MISS, SPECULATIVE, SWEEP_ITERATIONS, TOUCH
from physics.engine.vec import dot, norm

if TYPE_CHECKING:
    from physics.engine.piece import Piece


@kernel
def relative_move(a: Piece, b: Piece) -> XY:
    return b.body._move[0] - a.body._move[0], b.body._move[1] - a.body._move[1]


@kernel
def swing_of(a: Piece, b: Piece) -> float:
    """The most that turning can bring the pieces together in this step."""
    return abs(a.body._move[2]) * a.swing + abs(b.body._move[2]) * b.swing


@kernel
def travel_of(a: Piece, b: Piece) -> float:
    return norm(relative_move(a, b)) + swing_of(a, b)


@kernel
def place_at(piece: Piece, when: float) -> None:
    """Place the piece part of the way through its body's move. Put it back with `when` 0."""
    move = piece.body._move
    if move[0] != 0.0 or move[1] != 0.0 or move[2] != 0.0:
        piece.place(piece.body._pose if when == 0.0 else piece.body._pose_after(when))


@kernel
def sweep(patch: Patch, a: Piece, b: Piece, target: float, meter: float) -> float:
    """The fraction of the step at which the separation falls to `target`, or MISS.

    The patch must be that of the step's start, and is left as that of the impact.
    """
    relative, swing, travel = relative_move(a, b), swing_of(a, b), travel_of(a, b)
    when = 0.0
    shifted = False
    for _ in range(SWEEP_ITERATIONS):
        room = patch.separation - target
        if room <= TOUCH * meter:
            break
        closing = swing - dot(relative, patch.normal)
        if closing * (1.0 - when) <= room:
            when = MISS
            break
        when += room / closing
        place_at(a, when)
        place_at(b, when)
        shifted = True
        find_patch(patch, a, b, SPECULATIVE * meter + travel * (1.0 - when), TOUCH * meter)
    if shifted:
        place_at(a, 0.0)
        place_at(b, 0.0)
    return when
