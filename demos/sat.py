"""A lesson on separating axes and clipping: drag and turn two convex shapes, and watch the method work."""

import math
from dataclasses import dataclass

import pygame

from physics import Manifold, Polygon, Vec2, collide

from .art import arrow, disc, polygon, stroke
from .loop import SIZE
from .text import ACCENT, FAINT, INK, NIGHT, font, shade, table, write

ORANGE, BLUE, GREEN, RED, VIOLET = (240, 138, 93), (94, 176, 214), (124, 220, 150), (255, 84, 96), (200, 170, 255)
RULER = 255  # pixels from the middle to where the axes are drawn
HELP = (("left drag", "move a shape"), ("right drag, wheel", "turn it"), ("1  2", "change a shape"))
OUTLINES = (
    [(-110, -70), (110, -70), (110, 70), (-110, 70)],
    [(-85, 55), (0, -90), (85, 55)],
    [Vec2(0, -95).rotated(math.tau * i / 5) for i in range(5)],
)


@dataclass
class Figure:
    """A convex shape, in pixels."""

    kind: int
    position: Vec2
    angle: float
    color: tuple[int, int, int]

    @property
    def corners(self) -> list[Vec2]:
        return [self.position + Vec2(*corner).rotated(self.angle) for corner in OUTLINES[self.kind]]

    def faces(self) -> list[tuple[Vec2, Vec2, Vec2]]:
        """Each edge's two ends and its outward normal."""
        corners = self.corners
        ends = zip(corners, corners[1:] + corners[:1], strict=True)
        return [(start, end, Vec2((end - start).y, -(end - start).x).normalized()) for start, end in ends]

    def shadow(self, axis: Vec2) -> tuple[float, float]:
        reaches = [corner.dot(axis) for corner in self.corners]
        return min(reaches), max(reaches)


class SatLesson:
    def __init__(self) -> None:
        self.middle = Vec2(*SIZE) / 2 + (0, 10)
        self.a, self.b = Figure(0, Vec2(-45, 35), 0.15, ORANGE), Figure(1, Vec2(35, -62), 0.3, BLUE)
        self.chosen, self.mouse = self.b, Vec2(0, 0)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            self.mouse = event.pos - self.middle
            if event.type == pygame.MOUSEBUTTONDOWN or not any(event.buttons):
                self.chosen = min(self.a, self.b, key=lambda figure: (figure.position - self.mouse).length())
            elif event.buttons[0]:
                self.chosen.position += event.rel
            else:
                self.chosen.angle += event.rel[0] / 100
        elif event.type == pygame.MOUSEWHEEL:
            self.chosen.angle += event.y / 12
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_1, pygame.K_2):
            figure = self.a if event.key == pygame.K_1 else self.b
            figure.kind = (figure.kind + 1) % len(OUTLINES)

    def update(self, elapsed: float) -> None:
        """Nothing moves by itself."""

    def axes(self) -> dict[Vec2, float]:
        """Each face normal, once for parallel faces, with the gap between the shadows on it: negative in overlap."""
        gaps: dict[Vec2, float] = {}
        for _, _, axis in self.a.faces() + self.b.faces():
            if all(abs(axis.cross(other)) > 1e-9 for other in gaps):
                (a_low, a_high), (b_low, b_high) = self.a.shadow(axis), self.b.shadow(axis)
                gaps[axis] = max(b_low - a_high, a_low - b_high)
        return gaps

    def draw(self, surface: pygame.Surface) -> None:
        self.middle = Vec2(*surface.get_size()) / 2 + (0, 10)
        surface.fill(NIGHT)
        gaps = self.axes()
        best = max(gaps, key=lambda axis: gaps[axis])
        for axis, gap in gaps.items():
            self.draw_axis(surface, axis, gap, axis == best)
        for axis, (text, area) in self.labels(gaps).items():
            write(
                surface, text, 20, FAINT if axis != best else GREEN if gaps[axis] > 0 else ACCENT, topleft=area.topleft
            )
        for figure in (self.a, self.b):
            dim = pygame.Color(NIGHT).lerp(figure.color, 0.3)
            polygon(surface, [self.middle + corner for corner in figure.corners], dim)
        for figure in (self.a, self.b):
            for start, end, _ in figure.faces():
                stroke(surface, self.middle + start, self.middle + end, figure.color, 2)

        manifold = collide(Polygon(self.a.corners), Polygon(self.b.corners))
        if manifold:
            self.draw_contact(surface, manifold)
            verdict = f"The shadows overlap on every axis. The least overlap, {manifold.depth:.0f} px, is the way out."
        else:
            across = Vec2(-best.y, best.x)
            level = min(self.a.shadow(best)[1], self.b.shadow(best)[1]) + gaps[best] / 2
            stroke(
                surface, self.middle + best * level - across * 900, self.middle + best * level + across * 900, GREEN, 2
            )
            verdict = "One axis with a gap between the shadows is enough: a line fits between the shapes."
        shade(surface, pygame.Rect(0, 0, surface.get_width(), 40), 0)
        title = write(surface, "separating axes", 30, ACCENT, midleft=(14, 21))
        write(surface, verdict, midleft=(title.right + 14, 22))
        table(surface, HELP, bottomright=(surface.get_width() - 10, surface.get_height() - 10))

    def draw_axis(self, surface: pygame.Surface, axis: Vec2, gap: float, best: bool) -> None:
        across = Vec2(-axis.y, axis.x)
        origin = self.middle + across * RULER
        color = (GREEN if gap > 0 else ACCENT) if best else (84, 94, 120)
        stroke(surface, origin - axis * 200, origin + axis * 200, color, 1)
        for figure, offset in ((self.a, -5), (self.b, 5)):
            low, high = figure.shadow(axis)
            shade_color = pygame.Color(NIGHT).lerp(figure.color, 1 if best else 0.55)
            stroke(
                surface, origin + across * offset + axis * low, origin + across * offset + axis * high, shade_color, 6
            )
            for corner in figure.corners:
                if best and not low + 1e-6 < corner.dot(axis) < high - 1e-6:
                    stroke(surface, self.middle + corner, origin + axis * corner.dot(axis), (58, 66, 88), 1)

    def labels(self, gaps: dict[Vec2, float]) -> dict[Vec2, tuple[str, pygame.Rect]]:
        """Each stands outside its axis, and slides along that until it is clear of the other labels and axes."""
        found: dict[Vec2, tuple[str, pygame.Rect]] = {}
        middles = {axis: self.middle + Vec2(-axis.y, axis.x) * RULER for axis in gaps}
        rulers = [(middle - axis * 200, middle + axis * 200) for axis, middle in middles.items()]
        for axis, gap in gaps.items():
            text, across = f"gap {gap:.0f}" if gap > 0 else f"overlap {-gap:.0f}", Vec2(-axis.y, axis.x)
            area, place = pygame.Rect((0, 0), font(20).size(text)), across * (RULER + 30 + 30 * abs(across.x))
            for slide in sorted(range(-400, 400, 10), key=abs):
                area.center = self.middle + place + axis * slide
                room = area.inflate(16, 16)
                if room.collidelist([taken for _, taken in found.values()]) < 0 and not any(map(room.clipline, rulers)):
                    break
            found[axis] = text, area
        return found

    def draw_contact(self, surface: pygame.Surface, manifold: Manifold) -> None:
        """The reference face is the one that gave the normal. The incident edge faces it most squarely."""
        of_a = max(self.a.faces(), key=lambda face: face[2].dot(manifold.normal))
        of_b = min(self.b.faces(), key=lambda face: face[2].dot(manifold.normal))
        a_owns = of_a[2].dot(manifold.normal) >= -of_b[2].dot(manifold.normal)
        reference, incident = (of_a, of_b) if a_owns else (of_b, of_a)
        middle, normal = self.middle, reference[2]
        for end in reference[:2]:
            stroke(surface, middle + end - normal * 70, middle + end + normal * 70, FAINT, 1)
        stroke(surface, middle + reference[0], middle + reference[1], INK, 4)
        stroke(surface, middle + incident[0], middle + incident[1], VIOLET, 4)
        for point in manifold.points:
            # The engine puts a point half way between the surfaces: show it on the incident edge.
            disc(surface, middle + point + normal * (point - reference[0]).dot(normal), 6, RED)
        arrow(surface, middle + self.b.position, middle + self.b.position + manifold.mtv, ACCENT)
        legend = ("reference face", INK), ("its sides, which clip", FAINT), ("incident edge", VIOLET)
        for i, (name, color) in enumerate((*legend, ("clipped points", RED), ("translation vector", ACCENT))):
            disc(surface, (22, 66 + 22 * i), 5, color)
            write(surface, name, 22, color, midleft=(36, 67 + 22 * i))
