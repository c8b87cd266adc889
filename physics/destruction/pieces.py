"""Making bodies of what a cut or a carve has left."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from physics.destruction.nearest import NearestPiece, corners_of
from physics.destruction.parts import Part
from physics.engine import Body, Shape
from physics.values.geometry import Chain, Geometry
from physics.values.limits import HEAVIEST
from physics.values.regions import polygon_of


def share_out(
    body: Body, groups: list[list[Part]], origins: list[int], old_area: float, tolerance: float
) -> list[Body]:
    """Make the body of these groups of parts, and return what it now is, largest first.

    `origins` tells of each group which connected solid of the body it comes from. Where one has come apart, each of its
    groups is a piece. All else goes whole with the nearest piece.
    """
    counts = Counter(origins)
    pieces = [group for group, origin in zip(groups, origins, strict=True) if counts[origin] > 1]
    loose = [group for group, origin in zip(groups, origins, strict=True) if counts[origin] == 1]
    solids = {part.shape for group in groups for part in group}
    pieces = pieces or [loose.pop()]
    loose += [[Part(shape)] for shape in body.shapes if shape.sensor or isinstance(shape.geometry, Chain)]
    finder = NearestPiece(pieces)
    homes = [finder.find(corners_of(group)) for group in loose]
    for home, group in zip(homes, loose, strict=True):
        pieces[home] += group
    areas = [math.fsum(part.area() for part in piece if part.shape in solids) for piece in pieces]
    order = sorted(range(len(pieces)), key=lambda i: -areas[i])
    plans = [geometries_of(pieces[i], tolerance) for i in order]
    ends = [(joint, joint.anchor_a if joint.a is body else joint.anchor_b) for joint in body.joints]
    finder = NearestPiece([pieces[i] for i in order])
    moves = [(joint, finder.find([body.to_local(anchor)])) for joint, anchor in ends]

    # Nothing has changed so far, and nothing can fail from here on.
    mass = body._given_mass
    body.inertia = None
    body.local_center = None
    bodies = [body, *(body._twin() for _ in plans[1:])]
    for piece, plan in zip(bodies[1:], plans[1:], strict=True):
        for shape, geometry in plan:
            piece._add_like(shape, geometry)
    for joint, home in moves:
        if home:
            joint._move(body, bodies[home])
    reshape(body, body.shapes, plans[0])
    if mass:
        for piece, i in zip(bodies, order, strict=True):
            piece.mass = max(mass * areas[i] / old_area, 1 / HEAVIEST)
    return bodies


def geometries_of(parts: Sequence[Part], tolerance: float) -> list[tuple[Shape, Geometry]]:
    """List each part's shape and new geometry. Of one shape's, the largest comes first."""
    ordered = sorted(parts, key=lambda part: 0.0 if part.is_whole else -part.area())
    return [
        (part.shape, part.shape.geometry if part.is_whole else polygon_of(part.region, tolerance)) for part in ordered
    ]


def reshape(body: Body, old: Sequence[Shape], plan: list[tuple[Shape, Geometry]]) -> None:
    """Replace these shapes of the body. Each stays as the first geometry that is planned for it, if there is any."""
    kept = set()
    for shape, geometry in plan:
        if shape in kept:
            body._add_like(shape, geometry)
        elif geometry is not shape.geometry:
            shape.geometry = geometry
        kept.add(shape)
    body.world.remove(*(shape for shape in old if shape not in kept))
