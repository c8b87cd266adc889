"""`draw`: every shape and joint of a world, as it is."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise, product
from math import floor, tau
from typing import Any

import pygame

from physics.engine import Attractor, Body, Distance, Fluid, Gear, Joint, Pulley, Shape, Slider, Weld, Wheel, World
from physics.pygame.looks import Look, Shades, looks_at, placed
from physics.pygame.painting import Color, clipped, dot, flat, large_polygon, line, mixed
from physics.pygame.view import View, default_view
from physics.values.checks import flag
from physics.values.geometry import Chain, Polygon
from physics.values.vec2 import Vec2

BACKGROUND = (24, 28, 40)
PALETTE = ((240, 138, 93), (246, 196, 101), (124, 198, 150), (94, 176, 214), (160, 142, 222), (232, 126, 160))
STATIC = (62, 72, 96)
KINEMATIC = (92, 122, 168)
SENSOR = (110, 226, 210)
WATER = (64, 140, 220)
PULL = (170, 130, 230)
ARROW_SPACING = 60  # pixels
JOINT = (226, 232, 244)
POINT = (255, 84, 96)
NORMAL = (255, 240, 150)
FAR = 1e6  # pixels; beyond this nothing small can be seen


def draw(
    surface: pygame.Surface,
    world: World,
    view: View | None = None,
    *,
    joints: bool = True,
    contacts: bool = False,
    normals: bool = False,
    color: Callable[[Shape], Any] | None = None,
    edges: bool = True,
) -> None:
    """Draw the shapes that are in view, at their bodies' `draw_position`, over what is on the surface.

    Fields go under the rest: a fluid is blue, and arrows show a flow or a pull.

    The options add `joints`, the points of `contacts`, and their `normals`. `color` may give for a shape any colour
    that pygame takes, or None for the usual. `edges=False` makes each shape one flat colour, with no smoothing. With
    no view a unit is a pixel and y points down, unless gravity points toward -y: then y points up, and the surface
    shows 20 m from just under the origin.
    """
    if not isinstance(world, World):
        raise TypeError(f"world must be a World, not {world!r}")
    canvas = _Canvas(surface, view or default_view(surface.get_size(), world), flag(edges, "edges"))
    shapes, canvas.links = world._shapes_near(*canvas.in_view(0))
    canvas.draw_shapes(shapes, color)
    if joints:
        for joint in world._joints_near(*canvas.in_view(8)):
            canvas.draw_joint(joint)
    if not (contacts or normals):
        return
    for contact in world.contacts:
        for point in contact.points:
            pixel = canvas.pixel(point.position)
            if normals:
                line(surface, pixel, pixel + 16 * canvas.flipped(complex(*contact.normal)), NORMAL, 1)
            if contacts:
                dot(surface, pixel, 2.5, POINT)


@lru_cache(maxsize=1024)
def _shades(color: Color, is_asleep: bool, has_rim: bool, edges: bool) -> Shades:
    fill = mixed(color, BACKGROUND, 0.4) if is_asleep and edges else color
    return Shades(fill, None if not edges else mixed(fill, BACKGROUND, 0.45) if has_rim else fill)


PALETTE_SHADES = [
    _shades(color, is_asleep, has_rim=True, edges=True) for color in PALETTE for is_asleep in (True, False)
]


def _shades_of(shape: Shape, given: Any, edges: bool) -> Shades:
    """Terrain of several shapes has no rim, or its seams would show."""
    body = shape.body
    field = shape.field
    has_rim = body.kind == "dynamic" or shape._is_alone
    if given is not None and given is not False:
        red, green, blue, _ = pygame.Color(given)
        return _shades((red, green, blue), is_asleep=False, has_rim=has_rim, edges=edges)
    has_rim &= body.kind != "static"
    if shape.sensor:
        color = SENSOR if field is None else WATER if isinstance(field, Fluid) else PULL
    elif body.kind == "dynamic":
        color = PALETTE[body.id % len(PALETTE)]
    else:
        color = STATIC if body.kind == "static" else KINEMATIC
    return _shades(color, body.kind == "dynamic" and not body.awake, has_rim, edges)


class _Canvas:
    links: dict[Shape, list[int]]  # of each chain, those in view

    def __init__(self, surface: pygame.Surface, view: View, edges: bool) -> None:
        self.surface = surface
        self.edges = edges
        self.y_up = view.y_up
        self.left, self.top, self.scale, self.down = view._mapping
        self.far = 2.0 * max(surface.get_size())

    def flipped(self, vector: complex) -> complex:
        return vector.conjugate() if self.y_up else vector

    def pixel(self, point: Vec2) -> complex:
        return complex(self.left + self.scale * point.x, self.top + self.down * point.y)

    def in_view(self, margin: float) -> tuple[float, float, float, float]:
        """The lowest x and y and the highest x and y of the world, with a margin in pixels."""
        width, height = self.surface.get_size()
        low, high = sorted(((-margin - self.top) / self.down, (height + margin - self.top) / self.down))
        return (-margin - self.left) / self.scale, low, (width + margin - self.left) / self.scale, high

    def draw_shapes(self, shapes: list[Shape], color_of: Callable[[Shape], Any] | None) -> None:
        """Most of a crowd are stamps, so those are drawn here without another call."""
        surface = self.surface
        left = self.left
        top = self.top
        scale = self.scale
        down = self.down
        y_up = self.y_up
        is_usual = self.edges and not color_of
        shapes = [shape for shape in shapes if shape.field] + [shape for shape in shapes if not shape.field]
        for shape, look in zip(shapes, looks_at(scale).of(shapes), strict=True):
            x, y, angle, shade = shape._as_drawn()
            x, y = left + scale * x, top + down * y
            if shade >= 0 and is_usual:
                shades = PALETTE_SHADES[shade % len(PALETTE_SHADES)]
            else:
                shades = _shades_of(shape, color_of and color_of(shape), self.edges)
            is_stamp = look.is_crowd and shades.edge != shades.fill  # a stamp's rounded place would open seams
            if is_stamp and not shape.sensor and -FAR < x < FAR and -FAR < y < FAR:
                across = floor(2.0 * x + 0.5)
                along = floor(2.0 * y + 0.5)
                turns = look.turns
                key = floor(angle * turns / tau + 0.5) % turns, across & 1, along & 1, y_up, shades
                image, right, below = look.stamps.get(key) or look.new_stamp(key)
                surface.blit(image, (across // 2 + right, along // 2 + below))
            else:
                self.draw_shape(shape, look, complex(x, y), shades)

    def draw_shape(self, shape: Shape, look: Look, origin: complex, shades: Shades) -> None:
        geometry = look.geometry
        angle = shape.body.draw_angle
        turn = cmath.rect(self.scale, angle)
        seams = self.flipped(turn / self.scale) if isinstance(geometry, Polygon) and not shape._is_alone else 1
        if look.is_plain and not shape.sensor and abs(origin) + look.reach < self.far:
            look.paint(self.surface, origin.real, origin.imag, angle, self.y_up, shades, seams)
            return

        def on_screen(points: Iterable[Vec2]) -> list[complex]:
            return placed([complex(*point) for point in points], origin, turn, self.y_up)

        fill = shades.fill
        inside, rim = (None, fill) if shape.sensor else (fill, shades.edge or fill)
        if isinstance(shape.field, Fluid) and shape.field.density:
            inside = mixed(fill, BACKGROUND, 0.7) if self.edges else fill
        if isinstance(geometry, Chain):
            for link in sorted(self.links[shape]):
                self.draw_link(
                    *on_screen(geometry.points[i % len(geometry.points)] for i in (link, link + 1)), color=fill
                )
            return
        holes = geometry.holes if isinstance(geometry, Polygon) else ()
        rings = [placed(look.outer, origin, turn, self.y_up), *map(on_screen, holes)]
        if not self.edges:
            self.draw_flat(rings, inside, rim)
            return
        if holes and inside:
            flat(self.surface, rings, inside)
        for ring in rings[1:] if holes and inside == rim and not shape._is_alone else rings:
            large_polygon(self.surface, ring, None if holes else inside, rim, seams)
        if shape.field:
            self.draw_arrows(shape, origin, look.reach, mixed(fill, BACKGROUND, 0.3))

    def draw_link(self, *ends: complex, color: Color) -> None:
        start, end = ends
        if self.edges:
            line(self.surface, start, end, mixed(color, JOINT, 0.35) if color in (STATIC, KINEMATIC) else color, 3)
        else:
            aside = cmath.rect(1.5, cmath.phase(end - start)) * 1j
            flat(self.surface, [[start + aside, end + aside, end - aside, start - aside]], color)

    def draw_flat(self, rings: list[list[complex]], inside: Color | None, rim: Color) -> None:
        if inside:
            flat(self.surface, rings, inside)
            return
        for ring in rings:
            if len(points := clipped(ring, self.surface)) > 2:
                pygame.draw.polygon(self.surface, rim, [(point.real, point.imag) for point in points], 1)

    def draw_arrows(self, shape: Shape, origin: complex, reach: float, color: Color) -> None:
        """On a grid that moves with its body."""
        field = shape.field
        spans = []
        assert field is not None
        for middle, size in zip((origin.real, origin.imag), self.surface.get_size(), strict=True):
            low, high = max(-reach, -middle) / ARROW_SPACING, min(reach, size - middle) / ARROW_SPACING
            spans.append([middle + ARROW_SPACING * i for i in range(floor(low), floor(high) + 2)])
        for x, y in product(*spans):
            if isinstance(field, Attractor):
                way = (origin - complex(x, y)) * field.strength
            else:
                way = self.flipped(complex(*(field.flow if isinstance(field, Fluid) else field.acceleration)))
            if way and shape._contains((x - self.left) / self.scale, (y - self.top) / self.down):
                points = [complex(x, y) + 4 * way / abs(way) * corner for corner in (-0.5 + 1j, 0.5, -0.5 - 1j)]
                pygame.draw.aalines(self.surface, color, False, [(point.real, point.imag) for point in points])

    def carried(self, body: Body | None, point: Vec2) -> complex:
        """The pixel of a world point that moves with the body, as the body is drawn."""
        if body is None or not body.awake:
            return self.pixel(point)
        offset = (complex(*point) - complex(*body.position)) * cmath.rect(self.scale, body.draw_angle - body.angle)
        return self.pixel(body.draw_position) + self.flipped(offset)

    def draw_joint(self, joint: Joint) -> None:
        surface = self.surface
        a = self.carried(joint.a, joint.anchor_a)
        b = self.carried(joint.b, joint.anchor_b)
        faint = mixed(JOINT, BACKGROUND, 0.55)
        size = min(3.5, max(1.0, 0.08 * self.scale * joint.a.world.units_per_meter))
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
