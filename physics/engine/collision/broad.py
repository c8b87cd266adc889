"""The broad phase: which pieces are near each other.

Each piece has three boxes, one inside the next:

    box     fits the piece where it is
    reach   adds its move in this step, and half the speculative distance
    fat     adds room to spare, and is what the tree holds; it changes only when the reach leaves it

Fat boxes depend on history, so they only say where to look. Pieces pair when their reaches overlap.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.nearby import Nearby
from physics.engine.collision.tree import Tree
from physics.engine.native import XY, XYA, Bounds, cclass, cfunc, final, hot, prefetch
from physics.engine.tuning import FAT_MARGIN, FAT_STEPS, PIECE_BYTES, SPECULATIVE, STATIC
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
    nearby: Nearby
    pieces: list[Piece]  # by key; None at a spare one
    spare_keys: list[int]
    has_compounds: bool  # whether any shape has had several pieces

    def __init__(self, meter: float) -> None:
        self.meter, self.nearby = meter, Nearby()
        self.pieces, self.spare_keys = [], []
        self.still, self.moving, self.moved = Tree(), Tree(), []

    @cfunc
    def add(self, piece: Piece) -> None:
        self.has_compounds |= piece.index > 0
        piece.still = piece.body._kind == STATIC
        piece.reach = padded(piece.box, 0.5 * SPECULATIVE * self.meter)
        piece.fat = piece.reach if piece.still else self.fattened(piece, (0.0, 0.0, 0.0))
        if len(self.spare_keys) == 0:
            self.spare_keys.append(len(self.pieces))
            self.pieces.append(piece)
        piece.key = self.spare_keys.pop()
        self.pieces[piece.key] = piece
        piece.leaf = self.tree_of(piece).insert(piece.key, piece.fat)
        self.nearby.make_room_for_key(piece.key)
        self.renew(piece)
        self.nearby.set_reach(piece.key, piece.reach)
        self.nearby.set_awake(piece.key, piece.body._row != 0)
        self.nearby.lapse(piece.key)

    @cfunc
    def remove(self, piece: Piece) -> None:
        self.nearby.lapse(piece.key)
        self.tree_of(piece).remove(piece.leaf)
        piece.leaf = 0
        self.pieces[piece.key] = None  # type: ignore[call-overload]
        self.spare_keys.append(piece.key)
        self.unmark(piece)

    @hot
    def tree_of(self, piece: Piece) -> Tree:
        return self.still if piece.still else self.moving

    @hot
    def renew(self, piece: Piece) -> None:
        """Have the piece meet all its neighbours afresh."""
        self.nearby.forget_meetings(piece.key)
        self.mark(piece)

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
        if body._lone is not None:
            self.cover_piece(body._lone, body._move)
        else:
            for piece in body._pieces:
                self.cover_piece(piece, body._move)

    @hot
    def cover_piece(self, piece: Piece, move: XYA) -> None:
        margin = 0.5 * SPECULATIVE * self.meter + min(abs(move[2]), 2.0) * piece.swing
        piece.reach = padded(stretched(piece.box, (move[0], move[1])), margin)
        self.nearby.set_reach(piece.key, piece.reach)
        # A bullet that has stopped must not keep its long box.
        too_fat = girth(piece.fat) > 4.0 * girth(piece.reach)
        if too_fat or not encloses(piece.fat, piece.reach):
            piece.fat = self.fattened(piece, move)
            self.tree_of(piece).move(piece.leaf, piece.fat)
            self.mark(piece)

    @hot
    def set_awake(self, body: Body, awake: bool) -> None:
        for piece in body._pieces:
            if piece.leaf != 0:
                self.nearby.set_awake(piece.key, awake)
                if awake:
                    self.renew(piece)  # its entries with other sleepers were dropped

    @hot
    def find_nearby(self) -> None:
        """Only pieces whose fat box has changed can have new neighbours. Of two such, the later finds the earlier."""
        nearby = self.nearby
        for i in range(len(self.moved)):
            prefetch(self.moved, i + 2, PIECE_BYTES)
            piece = self.moved[i]
            piece.mark = 0
            nearby.lapse(piece.key)
            for still in range(1 if piece.still else 2):
                tree = self.still if still == 1 else self.moving
                count = tree.search(piece.fat)
                nearby.make_room_for_entries(count)
                for k in range(count):
                    if tree.found[k] != piece.key:
                        nearby.add(piece.key, tree.found[k])
        self.moved.clear()

    @hot
    def fattened(self, piece: Piece, move: XYA) -> Bounds:
        size = girth(piece.box)
        ahead: XY = (clamp(FAT_STEPS * move[0], -size, size), clamp(FAT_STEPS * move[1], -size, size))
        return padded(stretched(piece.reach, ahead), min(FAT_MARGIN * self.meter, size / 16.0))

    @hot
    def near(self, box: Bounds) -> list[Piece]:
        """The pieces whose fat boxes overlap the box, in no set order."""
        pieces: list[Piece] = []
        for side in range(2):
            tree = self.still if side == 0 else self.moving
            for i in range(tree.search(box)):
                pieces.append(self.pieces[tree.found[i]])
        return pieces
