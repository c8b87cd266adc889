"""`carve`. Terrain that it touches is split into small cells, so that the next crater remakes only a few of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from reprlib import repr as brief

from physics.destruction.parts import Part, checked_body, groups_of, is_thin, solid_parts, tolerance_for, touching
from physics.destruction.pieces import geometries_of, reshape, share_out
from physics.engine import Body, Shape
from physics.values.checks import number, vector
from physics.values.geometry import Chain, Geometry
from physics.values.regions import XY, Edge, Region, bounds_of, edges_of, overlay, regions_of
from physics.values.rings import rings_of
from physics.values.vec2 import Point, Vec2

CELL_SIZE = 6.0  # m: about as far from a crater as a sleeper is woken
CELL_POINTS = 32
MOST_CELLS = 256  # that one shape is split into for its size; each costs as much as a small body
SMALLEST_CELL = 0.02  # m


def carve(body: Body, geometry: Geometry, position: Point = (0, 0), angle: float = 0.0) -> list[Body]:
    """Take a geometry, placed in the world, out of a body. Returns what the body now is, as `cut` does.

    Terrain stays one body. A dynamic body that is carved apart becomes several, and one that is carved away is removed.
    """
    checked_body(body)
    if not isinstance(geometry, Geometry):
        raise TypeError(f"geometry must be a Box, Circle, Capsule or Polygon, not {brief(geometry)}")
    if isinstance(geometry, Chain):
        raise ValueError("geometry must have an inside to take out, and a Chain has none: use a Polygon")
    x, y = body.to_local(vector(position, "position"))
    cos, sin = Vec2(1.0, 0.0).rotated(number(angle, "angle") - body.angle)
    tool = [[(x + cos * u - sin * v, y + sin * u + cos * v) for u, v in ring] for ring in rings_of(geometry)]
    return _carve_dynamic(body, tool) if body.kind == "dynamic" else _carve_terrain(body, tool)


def _carve_dynamic(body: Body, tool: Region) -> list[Body]:
    wholes = solid_parts(body.shapes)
    meter = body.world.units_per_meter
    tolerance = tolerance_for(wholes, meter)
    edges = edges_of(tool)
    parts = [part for whole in wholes for part in _remains(whole, edges, tolerance)]
    if parts == wholes:
        return [body]
    groups = [[parts[i] for i in group] for group in groups_of(len(parts), touching(parts, tolerance))]
    groups = [group for group in groups if not _is_crumb(group, meter)]
    if not groups:
        body.world.remove(body)
        return []
    solids = groups_of(len(wholes), touching(wholes, tolerance))
    origins = {wholes[i].shape: origin for origin, solid in enumerate(solids) for i in solid}
    area = math.fsum(whole.area() for whole in wholes)
    return share_out(body, groups, [origins[group[0].shape] for group in groups], area, tolerance)


def _carve_terrain(body: Body, tool: Region) -> list[Body]:
    wholes = solid_parts(_shapes_near(body, tool[0]))
    meter = body.world.units_per_meter
    tolerance = tolerance_for(wholes, meter)
    edges = edges_of(tool)
    remains = {whole.shape: found for whole in wholes if (found := _remains(whole, edges, tolerance)) != [whole]}
    parts = [part for found in remains.values() for part in found]
    changed = list(remains)

    # A thin part may hang on to a shape that the tool has not touched.
    if thin := [point for part in parts if is_thin([part], meter) for point in part.region[0]]:
        parts += solid_parts(shape for shape in _shapes_near(body, thin) if shape not in remains)
        groups = [[parts[i] for i in group] for group in groups_of(len(parts), touching(parts, tolerance))]
        changed += [part.shape for group in groups if _is_crumb(group, meter) for part in group if part.is_whole]
        parts = [part for group in groups if not _is_crumb(group, meter) for part in group if not part.is_whole]

    least = max(CELL_SIZE * meter, 2 * max(_sides(tool)))
    cells = []
    for part in parts:
        size = max(least, 2 * math.sqrt(part.area() / MOST_CELLS), 2 * max(_sides(part.region)) / MOST_CELLS)
        cells += [Part(part.shape, cell) for cell in _cells(part.region, size, SMALLEST_CELL * meter, tolerance)]
    reshape(body, changed, geometries_of(cells, tolerance))
    return [body]


def _remains(whole: Part, tool: list[Edge], tolerance: float) -> list[Part]:
    """List what the tool leaves of a shape. If it only touches it, that is the same part."""
    outside, inside = overlay(whole.edges, tool, tolerance)
    return [Part(whole.shape, region) for region in regions_of(outside, tolerance)] if inside else [whole]


def _is_crumb(group: list[Part], meter: float) -> bool:
    return not all(part.is_whole for part in group) and is_thin(group, meter)


def _shapes_near(body: Body, points: Sequence[XY]) -> Sequence[Shape]:
    """List the body's shapes that may lie within the bounds of some points in its frame."""
    if not body.enabled:
        return body.shapes
    left, bottom, right, top = bounds_of(points)
    corners = [body.to_world((x, y)) for x in (left, right) for y in (bottom, top)]
    return [shape for shape in body.world._shapes_near(*bounds_of(corners))[0] if shape.body is body]


def _sides(region: Region) -> XY:
    left, bottom, right, top = bounds_of(region[0])
    return right - left, top - bottom


def _cells(region: Region, size: float, smallest: float, tolerance: float) -> Iterator[Region]:
    """Halve a region until each cell is small, and has few points."""
    left, bottom, right, top = bounds_of(region[0])
    side = max(right - left, top - bottom)
    if side <= size and (sum(map(len, region)) <= CELL_POINTS or side < smallest):
        yield region
        return
    right, top = ((left + right) / 2, top + side) if side == right - left else (right + side, (bottom + top) / 2)
    half = [(left - side, bottom - side), (right, bottom - side), (right, top), (left - side, top)]
    for edges in overlay(edges_of(region), edges_of([half]), tolerance):
        for each in regions_of(edges, tolerance):
            yield from _cells(each, size, smallest, tolerance)
