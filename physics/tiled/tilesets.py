"""Tiles: what each of a map's tile numbers stands for, and where its collision shapes lie."""

from __future__ import annotations

import cmath
from bisect import bisect_right
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from physics.tiled.figures import Figure, frame

FLIP_X = 1 << 31
FLIP_Y = 1 << 30
FLIP_DIAGONAL = 1 << 29
NUMBER = (1 << 28) - 1

Part: TypeAlias = tuple[Figure, dict[str, Any]]  # a collision shape, with its properties


class Thing(NamedTuple):
    """An object, in a layer or among a tile's collision shapes."""

    id: Any
    kind: str
    name: str
    class_name: str
    position: complex
    size: complex
    angle: float
    figures: list[Figure]  # in its own frame, before it is turned
    tile: tuple[Tilesets, int] | None  # its number, and the tilesets that it is numbered by
    properties: dict[str, Any]


class TileEntry(NamedTuple):
    """What a tileset says of one tile."""

    things: list[Thing]
    properties: dict[str, Any]
    class_name: str
    image: Path | None  # if it has one of its own
    size: complex  # of that, or 0 if the file does not say


class Tileset(NamedTuple):
    name: str
    size: complex
    count: float  # type: ignore[assignment]  # infinite if the file does not say
    offset: complex
    alignment: str
    fills_cell: bool
    keeps_aspect: bool
    properties: dict[str, Any]
    tiles: dict[int, TileEntry]


class Tile(NamedTuple):
    """A tile as it is flipped, in the pixels of its own image."""

    tileset: Tileset
    size: complex
    parts: list[Part]
    properties: dict[str, Any]
    class_name: str

    def stretched(self, size: complex, corner: complex) -> list[Part]:
        """Give its parts when it is drawn that large, with that top left corner."""
        x, y = size.real / self.size.real, size.imag / self.size.imag
        if self.tileset.keeps_aspect:
            x = y = min(x, y)
        corner += (size - complex(x * self.size.real, y * self.size.imag)) / 2
        shift = self.tileset.offset

        def place(point: complex) -> complex:
            return corner + complex(x * (point + shift).real, y * (point + shift).imag)

        return [(figure.moved(place), properties) for figure, properties in self.parts]

    def in_cell(self, cell: complex) -> list[Part]:
        """Give its parts from the cell's top left. A tile of another size stands on the bottom left corner."""
        size = cell if self.tileset.fills_cell else self.size
        return self.stretched(size, 1j * (cell - size).imag) or [(frame(cell), {})]

    def as_object(self, size: complex) -> tuple[complex, list[Part]]:
        """The way from an object's position to its middle, and its parts about that middle."""
        alignment = self.tileset.alignment
        x = 0.5 if "left" in alignment else -0.5 if "right" in alignment else 0.0
        y = 0.5 if "top" in alignment else -0.5 if "bottom" in alignment else 0.0
        size = complex(size.real or self.size.real, size.imag or self.size.imag)
        whole = self._replace(parts=self.parts or [(frame(self.size), {})])
        return complex(x * size.real, y * size.imag), whole.stretched(size, -size / 2)


class Tilesets:
    """Those of a map or a template, by their first numbers."""

    def __init__(self, by_first: dict[int, Tileset]) -> None:
        self.by_first = by_first
        self.firsts = sorted(by_first)
        self.found: dict[int, Tile] = {}

    def tile(self, gid: int) -> Tile:
        if gid not in self.found:
            index = bisect_right(self.firsts, gid & NUMBER) - 1
            number = gid & NUMBER
            tileset, id = (self.by_first[self.firsts[index]], number - self.firsts[index]) if index >= 0 else (None, 0)
            if tileset is None or (id not in tileset.tiles and id >= tileset.count):
                raise ValueError(f"tile {number} is in no tileset")
            self.found[gid] = _flipped(tileset, tileset.tiles.get(id, TileEntry([], {}, "", None, 0j)), gid)
        return self.found[gid]


def _flipped(tileset: Tileset, own: TileEntry, gid: int) -> Tile:
    size = tileset.size if own.image is None else own.size or _size_of(own.image)
    if size.real <= 0 or size.imag <= 0:
        raise ValueError(f"tile {gid & NUMBER}, in the tileset {tileset.name!r}, has no size")
    if gid & FLIP_DIAGONAL:
        size = complex(size.imag, size.real)

    def figures_in(thing: Thing) -> list[Figure]:
        def place(point: complex) -> complex:
            point = thing.position + point * cmath.rect(1, thing.angle)
            x, y = (point.imag, point.real) if gid & FLIP_DIAGONAL else (point.real, point.imag)
            return complex(size.real - x if gid & FLIP_X else x, size.imag - y if gid & FLIP_Y else y)

        return [figure.moved(place) for figure in thing.figures]

    parts = [(figure, thing.properties) for thing in own.things for figure in figures_in(thing)]
    return Tile(tileset, size, parts, tileset.properties | own.properties, own.class_name)


def _size_of(image: Path) -> complex:
    """Older tilesets leave it to the image."""
    try:
        from PIL import Image

        if not image.is_file():
            raise ValueError("there is no such file")
        with Image.open(image) as picture:  # which reads only its head
            return complex(*picture.size)
    except Exception as error:  # each format has errors of its own
        raise ValueError(f"the tileset does not give the size of {image}, and Pillow cannot read it: {error}") from None
