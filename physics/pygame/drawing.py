"""`draw`: every shape and joint of a world, as it is."""

from __future__ import annotations

import cmath
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from weakref import WeakKeyDictionary

import pygame

from physics.engine import Body, Distance, Gear, Joint, Pulley, Shape, Slider, Weld, Wheel, World
from physics.geometry import Box, Capsule, Chain, Circle, Geometry, Polygon
from physics.pygame.painting import Color, dot, inward, large_polygon, line, mixed, polygon, sides_for, unit_circle
from physics.pygame.view import View, corners_of, default_view
from physics.values import Vec2

BACKGROUND = (24, 28, 40)
PALETTE = ((240, 138, 93), (246, 196, 101), (124, 198, 150), (94, 176, 214), (160, 142, 222), (232, 126, 160))
STATIC, KINEMATIC, SENSOR = (62, 72, 96), (92, 122, 168), (110, 226, 210)
JOINT, POINT, NORMAL = (226, 232, 244), (255, 84, 96), (255, 240, 150)
SMALL_DISC, SMALL_SHAPE = 32, 24  # pixels: a radius, and a width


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
    for shape in shapes:
        canvas.draw_shape(shape, color(shape) if color else None)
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


def _usual_color(shape: Shape, body: Body, kind: str) -> Color:
    if shape.sensor:
        return SENSOR
    return PALETTE[body.id % len(PALETTE)] if kind == "dynamic" else STATIC if kind == "static" else KINEMATIC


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


_OUTLINES: WeakKeyDictionary[Shape, tuple[float, Geometry, tuple[list[complex], list[complex], float]]] = (
    WeakKeyDictionary()
)


def _outlines(shape: Shape, scale: float) -> tuple[list[complex], list[complex], float]:
    """Its outline; that a pixel further in, if it is large enough for that to show; and its reach in pixels."""
    known = _OUTLINES.get(shape)
    if known is None or known[0] != scale or known[1] is not shape.geometry:
        outer = _outline(shape.geometry, scale)
        across = scale * max(abs(point - outer[0]) for point in outer)
        inner = [p + way / scale for p, way in zip(outer, inward(outer), strict=True)] if across > SMALL_SHAPE else []
        known = _OUTLINES[shape] = scale, shape.geometry, (outer, inner, scale * max(map(abs, outer)))
    return known[2]


class _Canvas:
    links: dict[Shape, list[int]]  # of each chain, those in view

    def __init__(self, surface: pygame.Surface, view: View) -> None:
        self.surface, self.scale, self.y_up = surface, view.scale, view.y_up
        self.center, self.middle = complex(*view.center), complex(*view.size) / 2
        self.left, self.top = view.to_screen((0, 0))
        self.down = -self.scale if self.y_up else self.scale
        self.far = 2.0 * max(surface.get_size())

    def flipped(self, vector: complex) -> complex:
        return vector.conjugate() if self.y_up else vector

    def pixel(self, point: Vec2) -> complex:
        return complex(self.left + self.scale * point.x, self.top + self.down * point.y)

    def shapes_in_view(self, world: World) -> tuple[list[Shape], dict[Shape, list[int]]]:
        a, b = (
            self.center + self.flipped(corner - self.middle) / self.scale
            for corner in (0j, complex(*self.surface.get_size()))
        )
        return world._shapes_near(a.real, min(a.imag, b.imag), b.real, max(a.imag, b.imag))

    def placed(self, origin: complex, turn: complex, local: list[complex]) -> list[complex]:
        return [origin + (turn * p).conjugate() for p in local] if self.y_up else [origin + turn * p for p in local]

    def draw_shape(self, shape: Shape, color: Color | None) -> None:
        body, geometry, surface = shape.body, shape.geometry, self.surface
        (x, y), kind = body.draw_position, body.kind
        origin = complex(self.left + self.scale * x, self.top + self.down * y)
        turn = cmath.rect(self.scale, body.draw_angle)
        color = (color[0], color[1], color[2]) if color else _usual_color(shape, body, kind)
        fill, edge = _shades(color, kind == "dynamic" and not body.awake)
        if isinstance(geometry, Circle) and geometry.radius * self.scale < SMALL_DISC and not shape.sensor:
            center, radius = complex(*geometry.center), geometry.radius
            center, rim = self.placed(origin, turn, [center, center + radius])
            dot(surface, center, radius * self.scale, fill, edge)
            self.spoke(center, rim, edge)
            return

        if isinstance(geometry, Chain):
            for link in sorted(self.links[shape]):
                ends = [complex(*geometry.points[i % len(geometry.points)]) for i in (link, link + 1)]
                start, end = self.placed(origin, turn, ends)
                line(surface, start, end, mixed(color, JOINT, 0.35), 3)
            return

        outer, inner, reach = _outlines(shape, self.scale)
        points = self.placed(origin, turn, outer)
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
                self.spoke((points[0] + points[len(points) // 2]) / 2, points[0], edge)

    def spoke(self, center: complex, rim: complex, color: Color) -> None:
        """It shows that a disc turns."""
        pygame.draw.aaline(
            self.surface, color, (center.real - 0.5, center.imag - 0.5), (rim.real - 0.5, rim.imag - 0.5)
        )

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
