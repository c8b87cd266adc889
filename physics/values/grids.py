"""Geometry from a grid of tiles."""

from collections.abc import Iterable
from itertools import groupby
from numbers import Real
from reprlib import repr as brief
from typing import Any

from physics.values.checks import positive
from physics.values.geometry import Box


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

    boxes = []
    growing: dict[tuple[int, int], int] = {}  # the columns of a box that reaches the last row, and its first row
    for index, row in enumerate([*grid, ""]):
        runs = {run: growing.pop(run, index) for run in _runs(_cells(row, index, solid))}
        for (left, right), top in growing.items():
            center = (left + right) / 2 * size, (top + index) / 2 * size
            boxes.append(Box((right - left) * size, (index - top) * size, center=center))
        growing = runs
    return boxes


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


def _runs(cells: list[bool]) -> Iterable[tuple[int, int]]:
    left = 0
    for filled, run in groupby(cells):
        right = left + len(list(run))
        if filled:
            yield left, right
        left = right
