"""`draw`: every shape and joint of a world, as it is."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import pygame
from pygame.draw import aaline, aalines
from pygame.draw import polygon as fill_polygon

from physics.engine import Body, Distance, Gear, Joint, Pulley, Shape, Slider, Weld, Wheel, World
from physics.geometry import Box, Capsule, Chain, Circle, Geometry, Polygon
from physics.pygame.painting import (
    Color,
    dot,
    inward,
    large_polygon,
    line,
    mixed,
    polygon,
    sides_for,
    stamp,
    unit_circle,
)
from physics.pygame.view import View, corners_of, default_view
from physics.values import Vec2

BACKGROUND = (24, 28, 40)
PALETTE = ((240, 138, 93), (246, 196, 101), (124, 198, 150), (94, 176, 214), (160, 142, 222), (232, 126, 160))
STATIC, KINEMATIC, SENSOR = (62, 72, 96), (92, 122, 168), (110, 226, 210)
TERRAIN = {"static": STATIC, "kinematic": KINEMATIC}
JOINT, POINT, NORMAL = (226, 232, 244), (255, 84, 96), (255, 240, 150)
SMALL_DISC, SMALL_SHAPE = 32, 24  # pixels: a radius, and a width
FAR = 10_000  # pixels; what may reach further than this from the screen is clipped first


def draw(
    surface: pygame.Surface,
    world: World,
    view: View | None = None,
    *,
    joints: bool = True,
    contacts: bool = False,
    normals: bool = False,
    color: Callable[[Shape], Color | None] | None = None,
) -> None:
    """Draw the shapes that are in view, at their bodies' `draw_position`, over what is on the surface.

    The options add `joints`, the points of `contacts`, and their `normals`. `color` may give a shape's (red, green,
    blue), or None for the usual. With no view a unit is a pixel and y points down, unless gravity points
    toward -y: then y points up, and the surface shows 20 m from just under the origin.
    """
    if not isinstance(world, World):
        raise TypeError(f"world must be a World, not {world!r}")
    canvas = _Canvas(surface, view or default_view(surface.get_size(), world))
    shapes, canvas.links = canvas.shapes_in_view(world)
    canvas.draw_shapes(shapes, color)
    for joint in world.joints if joints else ():
        canvas.draw_joint(joint)
    for contact in world.contacts if contacts or normals else ():
        for point in contact.points:
            pixel = canvas.pixel(point.position)
            if normals:
                line(surface, pixel, pixel + 16 * canvas.flipped(complex(*contact.normal)), NORMAL, 1)
            if contacts:
                dot(surface, pixel, 2.5, POINT)


@lru_cache(maxsize=256)
def _shades(color: Color, asleep: bool) -> tuple[Color, Color]:
    fill = mixed(color, BACKGROUND, 0.4) if asleep else color
    return fill, mixed(fill, BACKGROUND, 0.45)


def _outline(geometry: Geometry, scale: float) -> list[complex]:
    if isinstance(geometry, Box):
        return [complex(*corner) for corner in corners_of(geometry)]
    if isinstance(geometry, Circle):
        center, radius = complex(*geometry.center), geometry.radius
        return [center + radius * point for point in unit_circle(sides_for(radius * scale))]
    if isinstance(geometry, Capsule):
        a, b, circle = complex(*geometry.a), complex(*geometry.b), unit_circle(sides_for(geometry.radius * scale))
        side = 1j * cmath.rect(geometry.radius, cmath.phase(b - a))
        half_turn = circle[: len(circle) // 2 + 1]
        return [a + side * point for point in half_turn] + [b - side * point for point in half_turn]
    return [complex(*point) for point in geometry.points]


class _Look(NamedTuple):
    """A geometry at one scale."""

    radius: float  # in pixels, of a small disc; otherwise 0
    corners: list[tuple[float, float]]  # of a small polygon; or a small disc's centre
    outer: list[complex]
    inner: list[complex]  # a pixel further in, if it is large enough for that to show
    reach: float  # in pixels
    geometry: Geometry  # which keeps its id from being reused


def _look_of(geometry: Geometry, scale: float) -> _Look:
    if isinstance(geometry, Chain):
        return _Look(0.0, [], [], [], 0.0, geometry)
    outer = _outline(geometry, scale)
    across, reach = scale * max(abs(point - outer[0]) for point in outer), scale * max(map(abs, outer))
    inner = [p + way / scale for p, way in zip(outer, inward(outer), strict=True)] if across > SMALL_SHAPE else []
    if isinstance(geometry, Circle):
        radius = geometry.radius * scale
        return (
            _Look(radius, [geometry.center], outer, inner, reach, geometry)
            if radius < SMALL_DISC and reach < FAR
            else _Look(0.0, [], outer, inner, reach, geometry)
        )
    is_small = not inner and reach < FAR and not (isinstance(geometry, Polygon) and geometry.holes)
    return _Look(0.0, [(point.real, point.imag) for point in outer] if is_small else [], outer, inner, reach, geometry)


@lru_cache(maxsize=4)
def _looks_at(scale: float) -> dict[int, _Look]:
    """By the id of the geometry."""
    return {}


class _Canvas:
    links: dict[Shape, list[int]]  # of each chain, those in view

    def __init__(self, surface: pygame.Surface, view: View) -> None:
        self.surface, self.y_up = surface, view.y_up
        self.left, self.top, self.scale, self.down = view._mapping
        self.far = 2.0 * max(surface.get_size())

    def flipped(self, vector: complex) -> complex:
        return vector.conjugate() if self.y_up else vector

    def pixel(self, point: Vec2) -> complex:
        return complex(self.left + self.scale * point.x, self.top + self.down * point.y)

    def shapes_in_view(self, world: World) -> tuple[list[Shape], dict[Shape, list[int]]]:
        width, height = self.surface.get_size()
        low, high = sorted((-self.top / self.down, (height - self.top) / self.down))
        return world._shapes_near(-self.left / self.scale, low, (width - self.left) / self.scale, high)

    def placed(self, origin: complex, turn: complex, local: list[complex]) -> list[complex]:
        return [origin + (turn * p).conjugate() for p in local] if self.y_up else [origin + turn * p for p in local]

    def draw_shapes(self, shapes: list[Shape], color_of: Callable[[Shape], Color | None] | None) -> None:
        """A crowd is of small discs and polygons, so those are drawn here without another call."""
        surface, left, top, scale, down = self.surface, self.left, self.top, self.scale, self.down
        looks, (width, height), flip = _looks_at(scale), surface.get_size(), down / scale
        if len(looks) > 4 * len(shapes) + 1000:
            looks.clear()
        for shape in shapes:
            body, geometry = shape.body, shape.geometry
            look = looks.get(id(geometry)) or looks.setdefault(id(geometry), _look_of(geometry, scale))
            (x, y), angle, kind, sensor = body.draw_position, body.draw_angle, body.kind, shape.sensor
            x, y, cos, sin = left + scale * x, top + down * y, scale * math.cos(angle), scale * math.sin(angle)
            if color_of and (given := color_of(shape)):
                color = given[0], given[1], given[2]
            else:
                color = SENSOR if sensor else PALETTE[body.id % len(PALETTE)] if kind == "dynamic" else TERRAIN[kind]
            fill, edge = _shades(color, kind == "dynamic" and not body.awake)
            radius, corners = look.radius, look.corners
            if not corners or sensor or not (-FAR < x < width + FAR and -FAR < y < height + FAR):
                self.draw_large(shape, look, complex(x, y), complex(cos, sin), color, (fill, edge))
            elif radius:
                [(u, v)] = corners
                x, y, share = x + cos * u - sin * v, y + flip * (sin * u + cos * v), radius / scale
                stamp(surface, x, y, radius, fill, edge)
                aaline(surface, edge, (x - 0.5, y - 0.5), (x - 0.5 + cos * share, y - 0.5 + flip * sin * share))
            else:
                points = [(x + cos * u - sin * v, y + flip * (sin * u + cos * v)) for u, v in corners]
                fill_polygon(surface, fill, points)
                aalines(surface, fill if color is STATIC else edge, True, [(u - 0.5, v - 0.5) for u, v in points])

    def draw_large(
        self, shape: Shape, look: _Look, origin: complex, turn: complex, color: Color, shades: tuple[Color, Color]
    ) -> None:
        geometry, surface, (fill, edge) = look.geometry, self.surface, shades
        if isinstance(geometry, Chain):
            for link in sorted(self.links[shape]):
                ends = [complex(*geometry.points[i % len(geometry.points)]) for i in (link, link + 1)]
                start, end = self.placed(origin, turn, ends)
                line(surface, start, end, mixed(color, JOINT, 0.35), 3)
            return

        points, inner, reach = self.placed(origin, turn, look.outer), look.inner, look.reach
        inside, rim_color = (None, fill) if shape.sensor else (fill, fill if color is STATIC else edge)
        if isinstance(geometry, Polygon) and geometry.holes:
            for piece in geometry._pieces if inside else ():
                large_polygon(surface, self.placed(origin, turn, [complex(*point) for point in piece]), fill, fill)
            for ring in (geometry.points, *geometry.holes):
                large_polygon(surface, self.placed(origin, turn, [complex(*point) for point in ring]), None, rim_color)
        elif abs(origin) + reach > self.far:
            large_polygon(surface, points, inside, rim_color)
        else:
            polygon(surface, points, inside, rim_color, inner and self.placed(origin, turn, inner))
            if isinstance(geometry, Circle) and not shape.sensor:
                center, rim = (points[0] + points[len(points) // 2]) / 2 - (0.5 + 0.5j), points[0] - (0.5 + 0.5j)
                aaline(surface, edge, (center.real, center.imag), (rim.real, rim.imag))  # it shows that a disc turns

    def carried(self, body: Body | None, point: Vec2) -> complex:
        """The pixel of a world point that moves with the body, as the body is drawn."""
        if body is None or not body.awake:
            return self.pixel(point)
        offset = (complex(*point) - complex(*body.position)) * cmath.rect(self.scale, body.draw_angle - body.angle)
        return self.pixel(body.draw_position) + self.flipped(offset)

    def draw_joint(self, joint: Joint) -> None:
        surface, a, b = self.surface, self.carried(joint.a, joint.anchor_a), self.carried(joint.b, joint.anchor_b)
        faint, size = (
            mixed(JOINT, BACKGROUND, 0.55),
            min(3.5, max(1.0, 0.08 * self.scale * joint.a.world.units_per_meter)),
        )
        if isinstance(joint, Gear):
            if joint.b is not None:
                line(surface, a, b, faint, 1)
            return
        if isinstance(joint, Pulley):
            path = [a, self.pixel(joint.over_a), self.pixel(joint.over_b), b]
            for start, end in pairwise(path):
                line(surface, start, end, JOINT, 1.5)
            for point in path:
                dot(surface, point, size, JOINT, BACKGROUND)
            return
        if isinstance(joint, Distance | Slider | Wheel) and joint.spring is not None and a != b:
            aside = 1.5j * size * (b - a) / abs(b - a)
            coil = [a, *(a + (b - a) * (i + 1.5) / 12 + aside * (-1) ** i for i in range(10)), b]
            for start, end in pairwise(coil):
                line(surface, start, end, JOINT, 1)
        elif abs(b - a) > size:
            line(surface, a, b, JOINT, 1.5)
            dot(surface, a, size, JOINT, BACKGROUND)
        elif not isinstance(joint, Distance | Weld):
            # A pin that lies clear of its body hangs it by an unseen arm: show that.
            for body in (joint.a, joint.b):
                if body is not None and body.kind == "dynamic" and size > 1.0:
                    line(surface, a, self.carried(body, body.center_of_mass), faint, 1)
        dot(
            surface,
            b,
            size,
            BACKGROUND if isinstance(joint, Weld) else JOINT,
            JOINT if isinstance(joint, Weld) else BACKGROUND,
        )
