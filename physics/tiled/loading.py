"""`load_map`: from a map's layers to bodies."""

from __future__ import annotations

import cmath
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from physics.engine import Body, World
from physics.tiled.figures import Rectangle, frame, merged
from physics.tiled.properties import inherited, labels, shape_keywords, split
from physics.tiled.reading import Chunk, Layer, Map, read_map
from physics.tiled.tilesets import NUMBER, Part, Thing
from physics.values.checks import one_or_many, positive
from physics.values.documents import Place
from physics.values.geometry import Geometry
from physics.values.grids import blocks_of

MAX_BODIES = 100_000
MAX_SHAPES = 500_000  # a long outline counts once for each 8 points, and properties once for each 1,000 characters


class _Plan(NamedTuple):
    """A body to be."""

    place: str
    position: complex
    parts: list[tuple[Geometry, dict[str, Any]]]  # each with the properties that are its alone
    properties: dict[str, Any]

    def add_to(self, world: World) -> Body:
        with Place(self.place):
            keywords, data = split(self.properties)
            position = self.position.real, self.position.imag
            upright = keywords | shape_keywords(keywords, 0.0)
            body = world.add_body((), position, data=deepcopy(data), **upright)
            shared = shape_keywords(keywords, body.angle)
            for geometry, properties in self.parts:
                own, shape_data = split(properties)
                body.add_shape(geometry, data=deepcopy(shape_data) or None, **shared | shape_keywords(own, body.angle))
            body.velocity = keywords.get("velocity", (0, 0))  # shapes have moved its centre
        return body


def load_map(
    world: World, path: str | PathLike[str], *, layers: str | Iterable[str] | None = None, scale: float = 1.0
) -> dict[str, list[Body]]:
    """Add the bodies of a .tmx or .tmj map to the world, and return them by the names of their map layers.

    `layers` names the layers or groups to load; None is all. Coordinates are the map's pixels, with y down, times
    `scale`. A fault in the map raises a ValueError that names the place, and adds nothing.
    """
    if not isinstance(world, World):
        raise TypeError(f"world must be a World, not {world!r}")
    if not isinstance(path, str | PathLike):
        raise TypeError(f"path must be text or a Path, not {path!r}")
    wanted = None if layers is None else one_or_many(layers, "layers", str, "a layer name")
    scale = positive(scale, "scale")
    tiled_map = read_map(Path(path))
    with Place(str(path)):
        known = {name: None for layer in tiled_map.layers for name in layer.names}
        for name in wanted or ():
            if name not in known:
                raise ValueError(f"it has no layer {name!r}; its layers are {', '.join(map(repr, known))}")

        plans: dict[str, list[_Plan]] = {}
        planner = _Planner(tiled_map, scale)
        try:
            for layer in tiled_map.layers:
                if (layer.chunks, layer.things) != (None, None) and (wanted is None or set(layer.names) & set(wanted)):
                    plans.setdefault(layer.names[-1], []).extend(planner.plans(layer))
            rehearsal = World()
            for planned in plans.values():
                for plan in planned:
                    plan.add_to(rehearsal)
        except RecursionError:
            raise ValueError("its properties are nested too deeply") from None
    return {name: [plan.add_to(world) for plan in planned] for name, planned in plans.items()}


class _Kind(NamedTuple):
    """Tiles that make the same shapes."""

    place: str  # of the first
    parts: list[Part]
    properties: dict[str, Any]
    is_separate: bool  # whether each is a body of its own
    blocks: list[list[int]]  # column, row, width and height


class _Planner:
    layer: Layer
    properties: dict[str, Any]

    def __init__(self, tiled_map: Map, scale: float) -> None:
        self.map = tiled_map
        self.scale = scale
        self.bodies = 0
        self.shapes = 0

    def plans(self, layer: Layer) -> Iterator[_Plan]:
        self.layer = layer
        self.properties = {"kind": "static", "layer": layer.names[-1]} | layer.properties
        yield from (self.thing(thing) for thing in layer.things or () if thing.kind != "text")
        yield from self.tiles()

    def named(self, place: str) -> str:
        return f"layer {self.layer.names[-1]!r}{place}"

    def spend(self, place: str, bodies: int, shapes: int) -> None:
        """Count them before they are made."""
        self.bodies = self.bodies + bodies
        self.shapes = self.shapes + shapes
        if self.bodies > MAX_BODIES or self.shapes > MAX_SHAPES:
            limit = f"{MAX_BODIES} bodies" if self.bodies > MAX_BODIES else f"{MAX_SHAPES} shapes"
            raise ValueError(f"{self.named(place)}: it takes the map past the limit of {limit}")

    def plan(self, place: str, position: complex, parts: Iterable[Part], properties: dict[str, Any]) -> _Plan:
        with Place(self.named(place)):
            geometries = [(figure.geometry(self.scale), own) for figure, own in parts]
        position = (self.layer.offset + position) * self.scale
        return _Plan(self.named(place), position, geometries, inherited(self.properties, properties))

    def thing(self, thing: Thing) -> _Plan:
        place = f", object {thing.id}"
        facts: dict[str, Any] = {"angle": thing.angle, "id": thing.id}
        with Place(self.named(place)):
            if thing.tile:
                tilesets, gid = thing.tile
                tile = tilesets.tile(gid)
                middle, parts = tile.as_object(thing.size)
                facts["gid"] = tilesets.renumbered(gid, self.map.tilesets)
                facts |= labels(thing.name, thing.class_name or tile.entry.class_name)
                members = thing.members if thing.class_name else tile.entry.members
                properties = inherited(facts, tile.tileset.properties, members, tile.entry.properties, thing.properties)
            else:
                middle = thing.size / 2
                pieces = (piece for figure in thing.figures for piece in figure.untangled())
                parts = [(piece.moved(lambda point: point - middle), {}) for piece in pieces]
                properties = inherited(facts, labels(thing.name, thing.class_name), thing.members, thing.properties)
        self.spend(place, 1, _cost(parts, self.properties | properties))
        return self.plan(place, thing.position + middle * cmath.rect(1, thing.angle), parts, properties)

    def tiles(self) -> Iterator[_Plan]:
        """Tiles with the same properties share a body. But a sensor or a dynamic tile is a thing of its own."""
        cell = self.map.cell
        crowds: dict[str, _Crowd] = {}
        for kind in self.kinds():
            if kind.is_separate:
                count = sum(width * height for _, _, width, height in kind.blocks)
                self.spend(kind.place, count, count * _cost(kind.parts, self.properties | kind.properties))
                centred = [(figure.moved(lambda point: point - cell / 2), own) for figure, own in kind.parts]
                cells = (product(range(y, y + height), range(x, x + width)) for x, y, width, height in kind.blocks)
                for y, x in sorted(each for block in cells for each in block):
                    middle = complex(x * cell.real, y * cell.imag) + cell / 2
                    yield self.plan(f", column {x}, row {y}", middle, centred, kind.properties)
            else:
                self.plan(kind.place, 0j, kind.parts, kind.properties)  # so that a fault in its shapes names a cell
                crowd = crowds.setdefault(repr(kind.properties), _Crowd(kind.place, kind.properties, [], {}))
                for part in kind.parts:
                    self.add_to_crowd(crowd, part, kind)
        for crowd in crowds.values():
            self.spend(crowd.place, 1, _cost([], self.properties | crowd.properties))
            yield self.plan(crowd.place, 0j, crowd.parts(), crowd.properties)

    def kinds(self) -> list[_Kind]:
        """List the kinds of tile in the order in which they first appear."""
        kinds: list[_Kind] = []
        by_shapes: dict[object, int] = {}
        by_gid: dict[int, int] = {}  # its kind, counted from 1, or 0 for an empty cell
        found = 0
        for chunk in self.layer.chunks or ():
            for gid, place in _first_places(chunk):
                if gid & NUMBER == 0:
                    by_gid[gid] = 0
                elif gid not in by_gid:
                    kind = self.kind_of(gid, place)
                    shapes = [(figure.upright() or figure, own) for figure, own in kind.parts]
                    likeness = gid if kind.is_separate else repr((shapes, kind.properties))
                    by_gid[gid] = by_shapes.setdefault(likeness, len(kinds) + 1)
                    if by_gid[gid] > len(kinds):
                        kinds.append(kind)
            rows = (chunk.cells[start : start + chunk.width] for start in range(0, len(chunk.cells), chunk.width))
            for number, column, row, width, height in blocks_of(map(by_gid.__getitem__, row) for row in rows):
                kinds[number - 1].blocks.append([chunk.column + column, chunk.row + row, width, height])
                found += 1
                if self.shapes + found > MAX_SHAPES:
                    self.spend("", 0, found)
        return kinds

    def kind_of(self, gid: int, place: str) -> _Kind:
        with Place(self.named(place)):
            tile = self.map.tilesets.tile(gid)
            entry = tile.entry
            properties = inherited(
                labels("", entry.class_name), tile.tileset.properties, entry.members, entry.properties
            )
            keywords, _ = split(inherited(self.properties, properties))
        parts = tile.in_cell(self.map.cell)
        self.spend(place, 0, _cost(parts, properties))
        return _Kind(place, parts, properties, bool(keywords.get("sensor")) or keywords.get("kind") == "dynamic", [])

    def add_to_crowd(self, crowd: _Crowd, part: Part, kind: _Kind) -> None:
        """A box that reaches right across its cell, or right down it, makes one box that way for a whole block."""
        (figure, own) = part
        cell = self.map.cell
        cost = _cost([part], {})
        box = figure.upright()
        joins_across = box is not None and box[2] - box[0] >= cell.real
        joins_down = box is not None and box[3] - box[1] >= cell.imag
        rectangles = crowd.boxes.setdefault(repr(own), ([], own))[0]
        for column, row, width, height in kind.blocks:
            across = 1 if joins_across else width
            down = 1 if joins_down else height
            self.spend(kind.place, 0, across * down * cost)
            for y, x in product(range(row, row + down), range(column, column + across)):
                at = complex(x * cell.real, y * cell.imag)
                if box is None:
                    crowd.others.append((figure.moved(at.__add__), own))
                else:
                    right, bottom = (x + width - across) * cell.real, (y + height - down) * cell.imag
                    rectangles.append((at.real + box[0], at.imag + box[1], right + box[2], bottom + box[3]))


def _first_places(chunk: Chunk) -> Iterator[tuple[int, str]]:
    """Give each tile of a chunk once, with the place at which it first appears."""
    at = 0
    for gid in dict.fromkeys(chunk.cells):
        at = chunk.cells.index(gid, at)
        row, column = divmod(at, chunk.width)
        yield gid, f", column {chunk.column + column}, row {chunk.row + row}"


def _cost(parts: list[Part], properties: dict[str, Any]) -> int:
    text = len(repr(properties)) + sum(len(repr(own)) for _, own in parts)
    return text // 1000 + sum(sum(map(len, (figure.points, *figure.holes))) // 8 or 1 for figure, _ in parts)


class _Crowd(NamedTuple):
    """The shapes of the tiles that share a body."""

    place: str
    properties: dict[str, Any]
    others: list[Part]
    boxes: dict[str, tuple[list[Rectangle], dict[str, Any]]]

    def parts(self) -> Iterator[Part]:
        for rectangles, own in self.boxes.values():
            for left, top, right, bottom in merged(rectangles):
                yield frame(complex(right - left, bottom - top)).moved(complex(left, top).__add__), own
        yield from self.others
