"""Tiles: what each of a map's tile numbers stands for, and where its collision shapes lie."""

from __future__ import annotations

import cmath
import math
from bisect import bisect_right
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from physics.tiled.figures import Figure, frame
from physics.tiled.properties import inherited, labels

FLIP_X = 1 << 31
FLIP_Y = 1 << 30
FLIP_DIAGONAL = 1 << 29
NUMBER = (1 << 28) - 1

Part: TypeAlias = tuple[Figure, dict[str, Any]]  # a collision shape, with its properties


class Thing(NamedTuple):
    """An object, in a layer or among a tile's collision shapes."""

    id: int
    kind: str
    name: str
    class_name: str
    position: complex
    size: complex
    angle: float
    figures: list[Figure]  # in its own frame, before it is turned
    tile: tuple[Tilesets, int] | None  # its number, and the tilesets that it is numbered by
    members: dict[str, Any]  # of its class
    properties: dict[str, Any]


class TileEntry(NamedTuple):
    """What a tileset says of one tile."""

    things: list[Thing]
    class_name: str
    members: dict[str, Any]  # of its class
    properties: dict[str, Any]
    image: Path | None  # if it has one of its own
    crop: complex  # the size of the part of that which it shows, or 0 for all
    saved_size: complex  # of that image, or 0 if the file does not say


PLAIN_TILE = TileEntry([], "", {}, {}, None, 0j, 0j)


class Tileset(NamedTuple):
    name: str
    size: complex
    saved_count: float  # 0 if the file does not say
    sheet: Path | None
    saved_sheet_size: complex
    margin: float
    spacing: float
    offset: complex
    alignment: str
    fills_cell: bool
    keeps_aspect: bool
    properties: dict[str, Any]
    tiles: dict[int, TileEntry]

    def count_on(self, sheet_size: complex) -> float:
        """Count the tiles on a sheet of that size."""
        spans = (sheet_size.real, self.size.real), (sheet_size.imag, self.size.imag)
        room = self.spacing - self.margin
        return math.prod(max(whole + room, 0) // max(side + self.spacing, 1) for whole, side in spans)

    def has(self, id: int) -> bool:
        """Whether there is such a tile. The sheet may have grown since the tileset was saved."""
        if id in self.tiles or id < (self.saved_count or self.count_on(self.saved_sheet_size) or math.inf):
            return True
        return self.sheet is not None and id < self.count_on(_size_of(self.sheet, self.saved_sheet_size))


class Tile(NamedTuple):
    """A tile with its flips. Its size and its parts are in the pixels of its own image, before those."""

    tileset: Tileset
    entry: TileEntry
    flips: int
    size: complex
    parts: list[Part]

    def in_cell(self, cell: complex) -> list[Part]:
        """Give its parts from the cell's top left. A tile of another size stands on the bottom left corner."""
        size = cell if self.tileset.fills_cell else self.size
        width, height = (size.imag, size.real) if self.flips & FLIP_DIAGONAL else (size.real, size.imag)
        return self._drawn(size, complex(width / 2, cell.imag - height / 2))

    def as_object(self, size: complex) -> tuple[complex, list[Part]]:
        """Give the way from an object's position to its middle, and its parts about that middle."""
        alignment = self.tileset.alignment
        x = 0.5 if "left" in alignment else -0.5 if "right" in alignment else 0.0
        y = 0.5 if "top" in alignment else -0.5 if "bottom" in alignment else 0.0
        size = complex(size.real or self.size.real, size.imag or self.size.imag)
        return complex(x * size.real, y * size.imag), self._drawn(size, 0j)

    def _drawn(self, size: complex, middle: complex) -> list[Part]:
        """Place its parts as Tiled draws it: stretched to that size first, and then flipped about its middle."""
        across, down = size.real / self.size.real, size.imag / self.size.imag
        if self.tileset.keeps_aspect:
            across = down = min(across, down)
        middle += complex(across * self.tileset.offset.real, down * self.tileset.offset.imag)

        def place(point: complex) -> complex:
            x, y = across * (point - self.size / 2).real, down * (point - self.size / 2).imag
            if self.flips & FLIP_DIAGONAL:
                x, y = y, x
            return middle + complex(-x if self.flips & FLIP_X else x, -y if self.flips & FLIP_Y else y)

        return [(figure.moved(place), properties) for figure, properties in self.parts]


class Tilesets:
    """Those of a map or a template, by their first numbers."""

    def __init__(self, by_first: dict[int, Tileset]) -> None:
        self.by_first = by_first
        self.firsts = sorted(by_first)
        self.found: dict[int, Tile] = {}

    def tile(self, gid: int) -> Tile:
        number = gid & NUMBER
        if number not in self.found:
            first = self._first_of(number)
            if first is None or not self.by_first[first].has(number - first):
                raise ValueError(f"tile {number} is in no tileset")
            tileset = self.by_first[first]
            entry = tileset.tiles.get(number - first, PLAIN_TILE)
            size = tileset.size if entry.image is None else entry.crop or _size_of(entry.image, entry.saved_size)
            if size.real <= 0 or size.imag <= 0:
                raise ValueError(f"tile {number}, in the tileset {tileset.name!r}, has no size")
            parts = [part for thing in entry.things for part in _parts_of(thing)]
            self.found[number] = Tile(tileset, entry, 0, size, parts or [(frame(size), {})])
        return self.found[number]._replace(flips=gid & ~NUMBER)

    def renumbered(self, gid: int, others: Tilesets) -> int:
        """Give the number that a tile has among the others, if its tileset is one of them."""
        own = self._first_of(gid & NUMBER) or 0
        firsts = (first for first, tileset in others.by_first.items() if tileset is self.by_first.get(own))
        return gid if others is self else gid - own + next(firsts, own)

    def _first_of(self, number: int) -> int | None:
        index = bisect_right(self.firsts, number)
        return self.firsts[index - 1] if index else None


def _parts_of(thing: Thing) -> list[Part]:
    properties = inherited(labels(thing.name, thing.class_name), thing.members, thing.properties)
    turn = cmath.rect(1, thing.angle)
    figures = (figure.moved(lambda point: thing.position + point * turn) for figure in thing.figures)
    return [(piece, properties) for figure in figures for piece in figure.untangled()]


def _size_of(image: Path, saved_size: complex = 0j) -> complex:
    """Measure an image, as Tiled does. The size that was saved stands in for one that cannot be read."""
    try:
        from PIL import Image

        if not image.is_file():
            raise ValueError("there is no such file")
        with Image.open(image) as picture:  # which reads only its head
            return complex(*picture.size)
    except Exception as error:  # each format has errors of its own
        if saved_size:
            return saved_size
        raise ValueError(f"the size of {image} is needed, and Pillow cannot read it: {error}") from None
