"""Finding the piece that a joint or a loose shape goes with."""

import math
from collections.abc import Sequence
from functools import cached_property

from physics.destruction.parts import Part
from physics.engine import World
from physics.values.geometry import Box, Circle
from physics.values.limits import LARGEST, SMALLEST
from physics.values.regions import XY, bounds_of, distance_to_edge, is_inside

ROOM = 1 + 1e-6  # a search reaches this much further, so that rounding loses no piece that is just as near


def corners_of(parts: Sequence[Part]) -> list[XY]:
    return [point for part in parts for point in part.region[0]]


class NearestPiece:
    def __init__(self, pieces: list[list[Part]]) -> None:
        self.pieces = pieces

    @cached_property
    def boxes(self) -> World:
        """A world with a box round each piece, whose id is the piece's place. Its queries pass over the far ones."""
        world = World()
        for piece in self.pieces:
            left, bottom, right, top = bounds_of(corners_of(piece))
            width, height = (min(max(side, SMALLEST), LARGEST) for side in (right - left, top - bottom))
            world.add_body(Box(width, height), ((left + right) / 2, (bottom + top) / 2), kind="static")
        return world

    def find(self, points: Sequence[XY]) -> int:
        """Find the piece that is nearest to any of the points. Of several, it is the nearest to their middle."""
        guess = self.boxes.nearest(points[0], LARGEST) if len(self.pieces) > 1 else None
        if guess is None:
            return 0
        middle = math.fsum(x for x, _ in points) / len(points), math.fsum(y for _, y in points) / len(points)

        def rank(index: int) -> tuple[float, float, int]:
            return min(self.distance(point, index) for point in points), self.distance(middle, index), index

        best = rank(guess.body.id)
        reach = best[0] + max(math.dist(middle, point) for point in points)
        rivals = self.boxes.query(Circle(min(ROOM * reach + SMALLEST, LARGEST)), middle)
        return min([best, *(rank(rival.id) for rival in rivals if rival is not guess.body)])[2]

    def distance(self, point: XY, index: int) -> float:
        if any(is_inside(point, part.edges) for part in self.pieces[index]):
            return 0.0
        return min(distance_to_edge(point, edge) for part in self.pieces[index] for edge in part.edges)
