"""Tiles: what each of a map's tile numbers stands for, and where its collision shapes lie."""

from bisect import bisect_right
from typing import Any, NamedTuple

from pytiled_parser import ObjectLayer, TiledMap, Tileset, tiled_object

from physics.tiled.figures import Figure, figures_of, frame, rotation_of

FLIP_X, FLIP_Y, FLIP_DIAGONAL, NUMBER = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1


class Tile(NamedTuple):
    """A tile as it is flipped, in the pixels of its own image."""

    tileset: Tileset
    size: complex
    parts: list[tuple[Figure, dict[str, Any]]]  # each collision shape, with its properties
    properties: dict[str, Any]
    kind: str  # its class, in Tiled

    def stretched(self, size: complex, corner: complex) -> list[tuple[Figure, dict[str, Any]]]:
        """Its parts when it is drawn that large, with that top left corner."""
        x, y = size.real / self.size.real, size.imag / self.size.imag
        if self.tileset.fill_mode == "preserve-aspect-fit":
            x = y = min(x, y)
        corner += (size - complex(x * self.size.real, y * self.size.imag)) / 2
        shift = complex(*(self.tileset.tile_offset or (0, 0)))

        def place(point: complex) -> complex:
            return corner + complex(x * (point + shift).real, y * (point + shift).imag)

        return [(figure.moved(place), properties) for figure, properties in self.parts]

    def in_cell(self, cell: complex) -> list[tuple[Figure, dict[str, Any]]]:
        """From the cell's top left. A tile of another size stands on the cell's bottom left corner."""
        size = cell if self.tileset.tile_render_size == "grid" else self.size
        return self.stretched(size, 1j * (cell - size).imag) or [(frame(cell), {})]

    def as_object(self, size: complex) -> tuple[complex, list[tuple[Figure, dict[str, Any]]]]:
        """The way from an object's position to its middle, and its parts about that middle."""
        alignment = (self.tileset.alignment or "unspecified").replace("unspecified", "bottomleft")
        x = 0.5 if "left" in alignment else -0.5 if "right" in alignment else 0.0
        y = 0.5 if "top" in alignment else -0.5 if "bottom" in alignment else 0.0
        size = size or self.size
        whole = self._replace(parts=self.parts or [(frame(self.size), {})])
        return complex(x * size.real, y * size.imag), whole.stretched(size, -size / 2)


def find_tile(tiled_map: TiledMap, gid: int) -> Tile:
    firsts, number = sorted(tiled_map.tilesets), gid & NUMBER
    if not firsts or number < firsts[0]:
        raise ValueError(f"tile {number} is in no tileset")
    first = firsts[bisect_right(firsts, number) - 1]
    tileset = tiled_map.tilesets[first]
    own = (tileset.tiles or {}).get(number - first)
    if own is None and number - first >= tileset.tile_count:
        raise ValueError(f"tile {number} is in no tileset")
    size = complex(tileset.tile_width, tileset.tile_height)
    if own and own.image:
        size = complex(own.width or own.image_width or 0, own.height or own.image_height or 0)
    if size.real <= 0 or size.imag <= 0:
        raise ValueError(f"tile {number}, in the tileset {tileset.name!r}, has no size")
    if gid & FLIP_DIAGONAL:
        size = complex(size.imag, size.real)

    def figures_in(thing: tiled_object.TiledObject) -> list[Figure]:
        def place(point: complex) -> complex:
            point = complex(*thing.coordinates) + point * rotation_of(thing)
            x, y = (point.imag, point.real) if gid & FLIP_DIAGONAL else (point.real, point.imag)
            return complex(size.real - x if gid & FLIP_X else x, size.imag - y if gid & FLIP_Y else y)

        return [figure.moved(place) for figure in figures_of(thing)]

    things = own.objects.tiled_objects if own and isinstance(own.objects, ObjectLayer) else []
    parts = [(figure, dict(thing.properties)) for thing in things for figure in figures_in(thing)]
    properties = {**(tileset.properties or {}), **((own and own.properties) or {})}
    return Tile(tileset, size, parts, properties, (own and own.class_) or "")


def gid_of(tiled_map: TiledMap, thing: tiled_object.Tile) -> int:
    """Inside a group, the parser leaves a template's tile numbered by the template's own tileset."""
    if thing.new_tileset is None:
        return thing.gid
    name = thing.new_tileset.get("name")
    for first, tileset in tiled_map.tilesets.items():
        if tileset.name == name:
            return thing.gid + first - 1
    raise ValueError(f"its template uses the tileset {name!r}, which the map does not have")
