"""Geometry from a grid of tiles."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from numbers import Real
from reprlib import repr as brief
from typing import Any, NamedTuple

from physics.values.checks import positive
from physics.values.geometry import Box


class Block(NamedTuple):
    """A rectangle of cells that hold one value."""

    value: int
    column: int
    row: int
    width: int
    height: int


def tiles(grid: Iterable[Any], size: float, *, solid: str = "#") -> list[Box]:
    """Few boxes that together fill the solid cells of a grid, for one static body.

    `grid` is rows of text, in which any character of `solid` is a solid cell, or a 2-D array of truth values.
    Row r spans y from r × size to (r + 1) × size, so reverse the rows in a world whose y points up.
    """
    size = positive(size, "size")
    if not isinstance(solid, str):
        raise TypeError(f"solid must be text, not {brief(solid)}")
    if isinstance(grid, str):
        grid = grid.splitlines()
    if not isinstance(grid, Iterable):
        raise TypeError(f"grid must be rows of text or of truth values, not {brief(grid)}")

    return [
        Box(width * size, height * size, center=((column + width / 2) * size, (row + height / 2) * size))
        for _, column, row, width, height in blocks_of(_cells(row, index, solid) for index, row in enumerate(grid))
    ]


def blocks_of(rows: Iterable[Iterable[int]]) -> Iterator[Block]:
    """Cover the cells that do not hold 0. A run of like cells goes on with the block of an equal run just above it."""
    growing: dict[tuple[int, int, int], int] = {}  # the runs of the last row, and the first row of each one's block
    for index, row in enumerate(chain(rows, [()])):
        runs = {run: growing.pop(run, index) for run in _runs(row)}
        for (value, column, width), top in growing.items():
            yield Block(value, column, top, width, index - top)
        growing = runs


def _cells(row: Any, index: int, solid: str) -> list[bool]:
    if isinstance(row, str):
        return [cell in solid for cell in row]
    if hasattr(row, "tolist"):
        row = row.tolist()
    if isinstance(row, bytes) or not isinstance(row, Iterable):
        raise TypeError(f"grid[{index}] must be a row of text or of truth values, not {brief(row)}")
    cells = []
    for cell in row:
        if isinstance(cell, str):
            cells.append(cell != "" and cell in solid)
        elif (isinstance(cell, Real) or getattr(cell, "shape", None) == ()) and cell * 0 == 0:
            cells.append(bool(cell))
        else:
            raise ValueError(f"grid[{index}] must hold truth values, not {brief(cell)}")
    return cells


def _runs(cells: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """Give the value, the first column and the width of each run of like cells, but for those of 0."""
    column = 0
    for value, run in groupby(cells):
        width = len(list(run))
        if value:
            yield value, column, width
        column += width
