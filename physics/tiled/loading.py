"""`load_map`: from a map's layers to bodies."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from pytiled_parser import Layer, LayerGroup, ObjectLayer, TiledMap, TileLayer, tiled_object

from physics.checks import one_or_many, positive
from physics.engine import Body, World
from physics.engine.persistence.reading import Place
from physics.geometry import Geometry
from physics.tiled.figures import Figure, Rectangle, figures_of, frame, merged, rotation_of
from physics.tiled.properties import SHAPE_KEYWORDS, split
from physics.tiled.reading import read_map
from physics.tiled.tilesets import find_tile, gid_of


class _Plan(NamedTuple):
    """A body to be."""

    place: str
    position: complex
    parts: list[tuple[Geometry, dict[str, Any]]]  # each with the properties that are its alone
    properties: dict[str, Any]

    def add_to(self, world: World) -> Body:
        with Place(self.place):
            keywords, data = split(self.properties)
            own = [split(properties) for _, properties in self.parts]
            shared = {name: value for name, value in keywords.items() if name in SHAPE_KEYWORDS}
            body = world.add_body((), (self.position.real, self.position.imag), data=deepcopy(data), **keywords)
            for (geometry, _), (more, shape_data) in zip(self.parts, own, strict=True):
                more = {name: value for name, value in more.items() if name in SHAPE_KEYWORDS}
                body.add_shape(geometry, data=shape_data or None, **shared | more)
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
    with Place(str(path)):
        tiled_map = read_map(Path(path))
        if tiled_map.orientation != "orthogonal":
            raise ValueError(f"its orientation is {tiled_map.orientation}, and only orthogonal maps are supported")
        found = list(_flattened(tiled_map.layers, [], 0j, {}))
        known = {name: None for _, names, _, _ in found for name in names}
        for name in wanted or ():
            if name not in known:
                raise ValueError(f"it has no layer {name!r}; its layers are {', '.join(map(repr, known))}")

        plans: dict[str, list[_Plan]] = {}
        for layer, names, offset, inherited in found:
            if isinstance(layer, TileLayer | ObjectLayer) and (wanted is None or set(names) & set(wanted)):
                planner = _Planner(
                    tiled_map, layer.name, offset, {"kind": "static", "layer": layer.name} | inherited, scale
                )
                made = planner.tiles(layer) if isinstance(layer, TileLayer) else map(planner.thing, layer.tiled_objects)
                plans.setdefault(layer.name, []).extend(plan for plan in made if plan)
        rehearsal = World()
        for planned in plans.values():
            for plan in planned:
                plan.add_to(rehearsal)
    return {name: [plan.add_to(world) for plan in planned] for name, planned in plans.items()}


def _flattened(
    layers: list[Layer], names: list[str], offset: complex, properties: dict[str, Any]
) -> Iterator[tuple[Layer, list[str], complex, dict[str, Any]]]:
    """Each layer, with its name, offset and properties added to those of its groups."""
    for layer in layers:
        own = [*names, layer.name], offset + complex(*layer.offset), properties | (layer.properties or {})
        yield layer, *own
        if isinstance(layer, LayerGroup):
            yield from _flattened(layer.layers or [], *own)


class _Planner(NamedTuple):
    tiled_map: TiledMap
    name: str
    offset: complex
    properties: dict[str, Any]
    scale: float

    def plan(
        self, place: str, position: complex, parts: Iterable[tuple[Figure, dict[str, Any]]], properties: dict[str, Any]
    ) -> _Plan:
        place = f"layer {self.name!r}{place}"
        with Place(place):
            geometries = [(figure.geometry(self.scale), own) for figure, own in parts]
        return _Plan(place, (self.offset + position) * self.scale, geometries, self.properties | properties)

    def thing(self, thing: tiled_object.TiledObject) -> _Plan | None:
        if isinstance(thing, tiled_object.Text):
            return None
        place, properties, kind = f", object {thing.id}", dict(thing.properties), thing.class_
        parts: list[tuple[Figure, dict[str, Any]]]
        if isinstance(thing, tiled_object.Tile):
            with Place(f"layer {self.name!r}{place}"):
                tile = find_tile(self.tiled_map, gid_of(self.tiled_map, thing))
            middle, parts = tile.as_object(complex(*thing.size))
            properties, kind = tile.properties | properties, kind or tile.kind
        else:
            middle = 0j if isinstance(thing, tiled_object.Polygon | tiled_object.Polyline) else complex(*thing.size) / 2
            parts = [(figure.moved(lambda point: point - middle), {}) for figure in figures_of(thing)]
        labels = {key: value for key, value in (("name", thing.name), ("class", kind)) if value}
        position = complex(*thing.coordinates) + middle * rotation_of(thing)
        return self.plan(place, position, parts, {"angle": math.radians(thing.rotation), **labels, **properties})

    def tiles(self, layer: TileLayer) -> Iterator[_Plan]:
        """Tiles with the same properties share a body. But a sensor or a dynamic tile is a thing of its own."""
        cell = complex(*self.tiled_map.tile_size)
        crowds: dict[str, _Crowd] = {}
        for gid, runs in self.runs(layer).items():
            first = f", column {runs[0][0]}, row {runs[0][1]}"
            with Place(f"layer {self.name!r}{first}"):
                tile = find_tile(self.tiled_map, gid)
                keywords, _ = split(self.properties | tile.properties)
            parts, properties = tile.in_cell(cell), ({"class": tile.kind} if tile.kind else {}) | tile.properties
            if keywords.get("sensor") or keywords["kind"] == "dynamic":
                centred = [(figure.moved(lambda point: point - cell / 2), own) for figure, own in parts]
                for x, y in ((column + i, row) for column, row, count in runs for i in range(count)):
                    middle = complex(x * cell.real, y * cell.imag) + cell / 2
                    yield self.plan(f", column {x}, row {y}", middle, centred, properties)
            else:
                self.plan(first, 0j, parts, properties)  # so that a fault in its shapes is named by this cell
                crowds.setdefault(repr(properties), _Crowd(first, properties)).add(parts, runs, cell)
        for crowd in crowds.values():
            yield self.plan(crowd.place, 0j, crowd.parts(), crowd.properties)

    def runs(self, layer: TileLayer) -> dict[int, list[tuple[int, int, int]]]:
        """For each tile, the column, row and length of each of its runs."""
        grids = [(chunk.coordinates, chunk.size, chunk.data) for chunk in layer.chunks or ()]
        found = defaultdict(list)
        for (left, top), size, rows in grids or [((0, 0), layer.size, layer.data or [])]:  # type: ignore[list-item]
            if rows and (len(rows[-1]), len(rows)) != size:
                raise ValueError(
                    f"layer {self.name!r} does not hold the {size[0]} × {size[1]} cells that its size says"
                )
            for row, gids in enumerate(rows, int(top)):
                column = int(left)
                for gid, run in groupby(gids):
                    count = len(list(run))
                    if gid:
                        found[gid].append((column, row, count))
                    column += count
        return found


class _Crowd:
    """The shapes of the tiles that share a body."""

    def __init__(self, place: str, properties: dict[str, Any]) -> None:
        self.place, self.properties = place, properties
        self.others: list[tuple[Figure, dict[str, Any]]] = []
        self.boxes: dict[str, tuple[list[Rectangle], dict[str, Any]]] = {}

    def add(self, parts: list[tuple[Figure, dict[str, Any]]], runs: list[tuple[int, int, int]], cell: complex) -> None:
        for figure, own in parts:
            box = figure.upright()
            for column, row, count in runs:
                corners = [complex(x * cell.real, row * cell.imag) for x in range(column, column + count)]
                if box is None:
                    self.others += [(figure.moved(corner.__add__), own) for corner in corners]
                else:
                    left, top, right, bottom = box
                    self.boxes.setdefault(repr(own), ([], own))[0].extend(
                        (at.real + left, at.imag + top, at.real + right, at.imag + bottom) for at in corners
                    )

    def parts(self) -> Iterator[tuple[Figure, dict[str, Any]]]:
        for rectangles, own in self.boxes.values():
            for left, top, right, bottom in merged(rectangles):
                yield frame(complex(right - left, bottom - top)).moved(complex(left, top).__add__), own
        yield from self.others
