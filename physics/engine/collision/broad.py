"""The broad phase: which pieces are near each other.

Each piece has three boxes, one inside the next:

    box     fits the piece where it is
    reach   adds its move in this step, and half the speculative distance
    fat     adds room to spare, and is what the tree holds; it changes only when the reach leaves it

Fat boxes depend on history, so they only say which pairs exist. Whether a pair has points goes by the reach.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.tree import Tree
from physics.engine.native import XY, XYA, Bounds, cclass, cfunc, final, hot
from physics.engine.tuning import FAT_MARGIN, FAT_STEPS, SPECULATIVE, STATIC
from physics.engine.vec import clamp, encloses, girth, padded, stretched

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece


@final
@cclass
class BroadPhase:
    meter: float
    still: Tree  # of static bodies, which never pair with each other
    moving: Tree
    moved: list[Piece]  # those that must look for new pairs
    has_compounds: bool  # whether any shape has had several pieces

    def __init__(self, meter: float) -> None:
        self.meter = meter
        self.still, self.moving, self.moved = Tree(), Tree(), []

    @cfunc
    def add(self, piece: Piece) -> None:
        self.has_compounds |= piece.index > 0
        piece.still = piece.body._kind == STATIC
        piece.reach = padded(piece.box, 0.5 * SPECULATIVE * self.meter)
        piece.fat = piece.reach if piece.still else self.fattened(piece, (0.0, 0.0, 0.0))
        piece.leaf = self.tree_of(piece).insert(piece, piece.fat)
        self.mark(piece)

    @cfunc
    def remove(self, piece: Piece) -> None:
        self.tree_of(piece).remove(piece.leaf)
        piece.leaf = 0
        self.unmark(piece)

    @hot
    def tree_of(self, piece: Piece) -> Tree:
        return self.still if piece.still else self.moving

    @hot
    def mark(self, piece: Piece) -> None:
        if piece.mark == 0:
            self.moved.append(piece)
            piece.mark = len(self.moved)

    @cfunc
    def unmark(self, piece: Piece) -> None:
        if piece.mark != 0:
            last = self.moved.pop()
            if last is not piece:
                self.moved[piece.mark - 1], last.mark = last, piece.mark
            piece.mark = 0

    @hot
    def cover(self, body: Body) -> None:
        """Fit the reach of the body's pieces to its move."""
        move = body._move
        for piece in body._pieces:
            margin = 0.5 * SPECULATIVE * self.meter + min(abs(move[2]), 2.0) * piece.swing
            piece.reach = padded(stretched(piece.box, (move[0], move[1])), margin)
            # A bullet that has stopped must not keep its long box.
            too_fat = girth(piece.fat) > 4.0 * girth(piece.reach)
            if too_fat or not encloses(piece.fat, piece.reach):
                piece.fat = self.fattened(piece, move)
                self.tree_of(piece).move(piece.leaf, piece.fat)
                self.mark(piece)

    @hot
    def fattened(self, piece: Piece, move: XYA) -> Bounds:
        size = 0.5 * girth(piece.box)
        ahead: XY = (clamp(FAT_STEPS * move[0], -size, size), clamp(FAT_STEPS * move[1], -size, size))
        return padded(stretched(piece.reach, ahead), min(FAT_MARGIN * self.meter, 0.125 * size))

    @hot
    def near(self, box: Bounds) -> list[Piece]:
        """The pieces whose fat boxes overlap the box, in no set order."""
        pieces: list[Piece] = []
        for side in range(2):
            tree = self.still if side == 0 else self.moving
            for i in range(tree.search(box)):
                piece = tree.pieces[tree.found[i]]
                if piece is not None:
                    pieces.append(piece)
        return pieces
