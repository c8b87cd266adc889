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
def look_at(patch: Patch, a: Piece, b: Piece, when: float, meter: float) -> None:
    """Find the patch part of the way through the step."""
    for side in range(2):
        piece = a if side == 0 else b
        if piece.body._row != 0:
            piece.place(piece.body._pose_after(when))
    find_patch(patch, a, b, SPECULATIVE * meter + travel_of(a, b) * (1.0 - when), TOUCH * meter)
    for side in range(2):
        piece = a if side == 0 else b
        if piece.body._row != 0:
            piece.place(piece.body._pose)


@kernel
def sweep(patch: Patch, a: Piece, b: Piece, target: float, meter: float) -> float:
    """The fraction of the step at which the separation falls to `target`, or MISS.

    The patch must be that of the step's start, and is left as that of the impact.
    """
    relative, swing = relative_move(a, b), swing_of(a, b)
    when = 0.0
    for _ in range(SWEEP_ITERATIONS):
        room = patch.separation - target
        if room <= TOUCH * meter:
            break
        closing = swing - dot(relative, patch.normal)
        if closing * (1.0 - when) <= room:
            when = MISS
            break
        when += room / closing
        look_at(patch, a, b, when, meter)
    return when
