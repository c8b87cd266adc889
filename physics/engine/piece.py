"""Piece: a convex part of a shape, in a world. Pairs form between pieces."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.convex import Convex, area_moments
from physics.engine.native import XY, Bounds, cclass, cfunc, final, kernel

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.contacts.pair import Pair
    from physics.engine.shape import Shape


@final
@cclass
class Piece(Convex):
    body: Body
    swing: float  # how far a corner moves for each radian that the body turns
    core: float  # the radius of the largest circle inside it
    key: int  # its number in the broad phase
    reach: Bounds  # collision/broad.py explains the three
    box: Bounds
    fat: Bounds
    leaf: int  # in its tree, or 0
    still: bool  # which tree
    is_box: bool
    mark: int  # its place, from 1, among those that must look for new pairs
    seen: int  # a stamp, for marking pieces without having to unmark them
    pairs: list[Pair]
    shape: Shape
    index: int  # among the shape's pieces
    area: float
    centroid: XY
    second_moment: float

    @kernel
    def follow_body(self) -> None:
        self.place(self.body._pose)
        self.box = self.bounds()

    @kernel
    def precedes(self, other: Piece) -> bool:
        if self.body is not other.body:
            return self.body._id < other.body._id
        if self.shape is not other.shape:
            return self.shape._serial < other.shape._serial
        return self.index < other.index


@cfunc
def new_piece(shape: Shape, index: int, corners: Any, radius: float) -> Piece:
    piece: Piece = Piece.__new__(Piece)
    piece.body, piece.shape, piece.index, piece.pairs = shape._body, shape, index, []
    piece.outline(corners, radius)
    moments = area_moments(piece)
    piece.area, piece.centroid, piece.second_moment = moments.amount, moments.center, moments.second
    piece.core = piece.inner_radius(piece.centroid)
    piece.swing = piece.furthest_from(piece.body._local_center)
    return piece
