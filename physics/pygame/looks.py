"""Look: a geometry at one scale, ready to draw. Small ones that many shapes share are painted once, as stamps."""

from __future__ import annotations

import cmath
import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import pygame

from physics.engine import Shape
from physics.pygame.budget import Budget
from physics.pygame.painting import Color, flat, inward, polygon, sides_for, stamp, unit_circle
from physics.pygame.turning import count_of_turns
from physics.pygame.zooming import copy_of
from physics.values.geometry import Box, Capsule, Chain, Circle, Geometry, Polygon
from physics.values.rings import rings_of

SMALL_DISC = 32
SMALL_SHAPE = 24  # pixels: a radius, and a width
CROWD = 32  # shapes that must look alike for their stamps to be used often enough

_STAMPS = Budget(32)


Stamp: TypeAlias = tuple[pygame.Surface, int, int]  # and its corner, from the body's origin


@dataclass(eq=False)  # so that it is quick to hash
class Shades:
    fill: Color
    edge: Color | None  # None is for a flat colour, with no smoothing


class Look:
    def __init__(self, geometry: Geometry, scale: float) -> None:
        self.geometry = geometry
        self.scale = scale
        self.is_crowd = False
        self.outer = outer = [] if isinstance(geometry, Chain) else _outline(geometry, scale)
        self.reach = scale * max(map(abs, outer), default=0)  # in pixels, as are `across` and `radius`
        across = scale * max((abs(point - outer[0]) for point in outer), default=0)
        # A pixel further in, if it is large enough for that to show.
        self.inner = (
            [p + way / scale for p, way in zip(outer, inward(outer), strict=True)] if across > SMALL_SHAPE else []
        )
        self.radius = geometry.radius * scale if isinstance(geometry, Circle) else 0.0
        self.is_plain = bool(outer) and not (isinstance(geometry, Polygon) and geometry.holes)
        self.half = math.ceil(self.reach) + 2  # of a stamp's side
        self.turns = count_of_turns(self.reach)
        self.stamps: dict[object, Stamp] = {}

    def paint(
        self, surface: pygame.Surface, x: float, y: float, angle: float, y_up: bool, shades: Shades, seams: complex = 1
    ) -> None:
        """Paint the shape with its body's origin on that pixel. It must be near the surface, and have no holes."""
        origin = complex(x, y)
        turn = cmath.rect(self.scale, angle)
        fill = shades.fill
        edge = shades.edge
        if edge is None:
            flat(surface, [placed(self.outer, origin, turn, y_up)], fill)
            return
        if not isinstance(self.geometry, Circle) or self.radius >= SMALL_DISC:
            inner = self.inner and placed(self.inner, origin, turn, y_up)
            polygon(surface, placed(self.outer, origin, turn, y_up), fill, edge, inner, seams)
        if isinstance(self.geometry, Circle):
            center, rim = placed([complex(*self.geometry.center), self.outer[0]], origin - (0.5 + 0.5j), turn, y_up)
            if self.radius < SMALL_DISC:
                stamp(surface, center.real + 0.5, center.imag + 0.5, self.radius, fill, edge)
            # A spoke shows that it turns.
            pygame.draw.aaline(surface, edge, (center.real, center.imag), (rim.real, rim.imag))

    def new_stamp(self, key: tuple[int, int, int, bool, Shades]) -> Stamp:
        """Make a stamp for one of its `turns`, at a whole or a half pixel each way."""
        index, x, y, y_up, shades = key
        surface = pygame.Surface((2 * self.half, 2 * self.half), pygame.SRCALPHA)
        surface.fill((*(shades.edge or shades.fill), 0))
        self.paint(surface, self.half + x / 2, self.half + y / 2, math.tau * index / self.turns, y_up, shades)
        used = surface.get_bounding_rect()
        _STAMPS.spend(4 * used.width * used.height, self.stamps)
        made = self.stamps[key] = copy_of(surface.subsurface(used)), used.left - self.half, used.top - self.half
        return made


def placed(local: list[complex], origin: complex, turn: complex, y_up: bool) -> list[complex]:
    return [origin + (turn * p).conjugate() for p in local] if y_up else [origin + turn * p for p in local]


class Looks:
    """Those at one scale."""

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self.by_id: dict[int, Look] = {}
        self.by_value: dict[object, Look] = {}
        self.kept: list[Geometry] = []  # so that no id is reused

    def add(self, geometry: Geometry) -> Look:
        key: object = id(geometry) if isinstance(geometry, Chain) else geometry  # a long chain is slow to hash
        if isinstance(geometry, Circle) and 1 < geometry.radius * self.scale < SMALL_DISC:
            key = geometry.center, round(4 * geometry.radius * self.scale)  # those within a quarter pixel look alike
        look = self.by_value.get(key) or self.by_value.setdefault(key, Look(geometry, self.scale))
        self.kept.append(geometry)
        self.by_id[id(geometry)] = look
        return look

    def of(self, shapes: list[Shape]) -> list[Look]:
        """Find or make the looks of all that is about to be drawn."""
        if len(self.kept) > 4 * len(shapes) + 1000:
            Looks.__init__(self, self.scale)
        known = self.by_id.get
        looks = [known(id(shape.geometry)) or self.add(shape.geometry) for shape in shapes]
        for look, count in Counter(looks).items():
            look.is_crowd = count >= CROWD and look.is_plain and look.reach < SMALL_DISC
        return looks


looks_at = lru_cache(maxsize=4)(Looks)


def _outline(geometry: Geometry, scale: float) -> list[complex]:
    if isinstance(geometry, Box):
        return [complex(*corner) for corner in rings_of(geometry)[0]]
    if isinstance(geometry, Circle):
        center = complex(*geometry.center)
        radius = geometry.radius
        return [center + radius * point for point in unit_circle(sides_for(radius * scale))]
    if isinstance(geometry, Capsule):
        a = complex(*geometry.a)
        b = complex(*geometry.b)
        circle = unit_circle(sides_for(geometry.radius * scale))
        side = 1j * cmath.rect(geometry.radius, cmath.phase(b - a))
        half_turn = circle[: len(circle) // 2 + 1]
        return [a + side * point for point in half_turn] + [b - side * point for point in half_turn]
    return [complex(*point) for point in geometry.points]
