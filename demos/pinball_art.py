"""The pinball game's pictures."""

import math
import random
from functools import lru_cache
from itertools import pairwise

import pygame

from physics import Body, Capsule, Chain, Polygon, Vec2
from physics.pygame import View, blit

from .art import Brush, picture, sky
from .pinball_table import BALL, LAUNCH, MIDDLE, SIZE, Table, arc

RAIL, PINK, GOLD, MINT, DUSK = (110, 226, 232), (244, 98, 150), (255, 212, 96), (124, 232, 170), (36, 28, 76)
MARGIN = 10  # pixels of picture around the table


def view_for(size: tuple[int, int]) -> View:
    return View(size, center=SIZE / 2, scale=size[1] / (SIZE.y + 2 * MARGIN))


def rail(brush: Brush, points: list[Vec2], color: pygame.Color | tuple[int, int, int], radius: float) -> None:
    for start, end in pairwise(point + (MARGIN, MARGIN) for point in points):
        aside = (end - start).normalized().rotated(math.pi / 2) * radius
        brush.polygon(color, start + aside, end + aside, end - aside, start - aside)
        brush.circle(color, *start, radius)
        brush.circle(color, *end, radius)


@lru_cache(maxsize=1)
def playfield(table: Table, scale: float) -> pygame.Surface:
    """All that never changes."""
    brush, chance = Brush(round(SIZE.x) + 2 * MARGIN, round(SIZE.y) + 2 * MARGIN), random.Random(4)
    field = [Vec2(0, 700), *arc((210, 210), 210, 180, 360), Vec2(420, 700)]
    brush.polygon(DUSK, *(point + (MARGIN, MARGIN) for point in field))
    for radius in range(130, 10, -24):
        brush.circle(pygame.Color(DUSK).lerp(PINK, 0.3 - radius / 480), MIDDLE + MARGIN, 420, radius)
    for _ in range(70):
        brush.circle((150, 140, 210), chance.uniform(30, 380), chance.uniform(130, 660), chance.uniform(0.5, 1.2))
    rail(brush, arc((210, 210), 191, 175, 345), (48, 52, 112), 17)
    for shape in (body.shapes[0] for body in table.world.bodies if body.shapes[0].layer in ("wall", "sling")):
        geometry = shape.geometry
        if isinstance(geometry, Capsule):
            rail(brush, [shape.body.to_world(end) for end in (geometry.a, geometry.b)], GOLD, geometry.radius)
        elif isinstance(geometry, Polygon):
            brush.polygon((120, 52, 120), *(point + (MARGIN, MARGIN) for point in geometry.points))
            rail(brush, [*geometry.points, geometry.points[0]], PINK, 1.5)
        elif isinstance(geometry, Chain):
            color = GOLD if shape.one_way else RAIL
            rail(brush, list(geometry.points), pygame.Color(DUSK).lerp(color, 0.3), 3.5)
            rail(brush, list(geometry.points), color, 1.3)
    return pygame.transform.smoothscale(brush.surface, (SIZE + (2 * MARGIN, 2 * MARGIN)) * scale)


@lru_cache(maxsize=64)
def light(layer: str, glow: float) -> pygame.Surface:
    brush = Brush(52, 52)
    if layer == "bumper":
        brush.circle(pygame.Color(PINK).lerp("white", glow), 26, 26, 24)
        brush.circle((150, 48, 118), 26, 26, 20)
        brush.circle(pygame.Color(GOLD).lerp("white", glow), 26, 26, 13 + 4 * glow)
        brush.polygon(
            (226, 130, 60), *(Vec2(0, -4 - 6 * (1 - i % 2)).rotated(math.pi * i / 5) + (26, 26) for i in range(10))
        )
    else:
        color = MINT if layer == "gate" else GOLD
        brush.circle(pygame.Color(DUSK).lerp(color, 0.6), 26, 26, 8)
        brush.circle(pygame.Color(DUSK).lerp(color, 0.25 + 0.75 * glow), 26, 26, 6.5)
    return brush.finish()


@picture(128, 16)
def flipper(brush: Brush) -> None:
    brush.rect(PINK, 57, 1, 70, 14, 7)
    brush.rect((250, 240, 246), 59, 3, 66, 10, 5)
    brush.circle(DUSK, 64, 8, 2.5)


@picture(2 * BALL + 2, 2 * BALL + 2)
def ball(brush: Brush) -> None:
    brush.circle((130, 142, 176), BALL + 1, BALL + 1, BALL)
    brush.circle((212, 220, 238), BALL + 0.3, BALL + 0.3, BALL - 1.8)
    brush.circle((255, 255, 255), BALL - 2, BALL - 2, 2.6)


def draw_table(surface: pygame.Surface, view: View, table: Table, glows: dict[Body, float], pull: float) -> None:
    surface.blit(sky(surface.get_size(), (14, 14, 34), (44, 22, 62)), (0, 0))
    surface.blit(playfield(table, view.scale), view.to_screen((-MARGIN, -MARGIN)))
    plunger = view.to_screen(LAUNCH + (-8, BALL + 3 + 26 * pull)), Vec2(16, 50) * view.scale
    pygame.draw.rect(surface, pygame.Color(GOLD).lerp(PINK, pull), plunger, border_radius=4)
    for body in table.world.bodies:
        shape = body.shapes[0]
        if shape.layer in ("bumper", "lamp", "gate"):
            blit(surface, light(shape.layer, round(glows[body], 1)), body, view)
        elif isinstance(shape.geometry, Polygon) and glows[body] > 0.6:
            pygame.draw.polygon(surface, PINK, [view.to_screen(point) for point in shape.geometry.points])
        elif body.kind == "dynamic":
            blit(surface, ball() if shape.layer == "ball" else flipper(), body, view)
