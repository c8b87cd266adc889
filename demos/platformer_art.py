"""The platformer's pictures."""

import random
from functools import cache

import pygame

from .art import Brush, picture
from .level import TILE

EARTH, PEBBLE, GRASS, LEAF = (124, 88, 70), (104, 72, 60), (92, 170, 88), (134, 204, 104)


@cache
def hero(facing: int) -> pygame.Surface:
    brush = Brush(32, 50)
    brush.rect((176, 62, 84), 0.5, 0.5, 31, 49, 15.5)
    brush.rect((240, 104, 112), 2, 2, 28, 45, 14)
    brush.rect((255, 208, 190), 8 + 2 * facing, 29, 16, 15, 7.5)
    brush.eyes(16 + 3 * facing, 17, 5.5, 4.6, 1.3 * facing)
    return brush.finish()


@picture(26, 26)
def coin(brush: Brush) -> None:
    brush.circle((206, 140, 36), 13, 13, 12)
    brush.circle((255, 212, 76), 13, 13, 10)
    brush.rect((226, 164, 44), 11.5, 7, 3, 12, 1.5)


@picture(TILE - 2, TILE - 2)
def crate(brush: Brush) -> None:
    side = TILE - 2
    brush.rect((128, 84, 54), 0, 0, side, side, 3)
    brush.rect((214, 160, 98), 1.5, 1.5, side - 3, side - 3, 2)
    brush.rect((172, 118, 72), 7, 7, side - 14, side - 14)
    brush.polygon((214, 160, 98), (4, 9), (9, 4), (side - 4, side - 9), (side - 9, side - 4))


@picture(84, 2 * TILE)
def flag(brush: Brush) -> None:
    brush.polygon((240, 84, 96), (43, 8), (82, 23), (43, 38))
    brush.rect((84, 84, 108), 40, 4, 4, 2 * TILE - 4)
    brush.circle((255, 212, 76), 42, 5, 4.5)


@cache
def tile(mark: str, above: str, variety: int) -> pygame.Surface:
    brush, chance = Brush(TILE, TILE), random.Random(variety)
    if mark == "#":
        brush.rect(EARTH, 0, 0, TILE, TILE)
        for _ in range(3):
            brush.rect(PEBBLE, chance.uniform(2, TILE - 10), chance.uniform(18, TILE - 6), chance.uniform(4, 8), 4, 2)
    if mark != "#" or above != "#":
        # Turf lies under the surface. That of a slope reaches down into the tile below.
        left, right = {"/": (TILE, 0), "\\": (0, TILE)}.get(mark if mark != "#" else above, (0, 0))
        lift = TILE if mark == "#" and above in "/\\" else 0
        for color, depth in ((EARTH, 0 if mark == "#" else TILE), (GRASS, 13), (LEAF, 6)):
            top = (0, left - lift), (TILE, right - lift)
            brush.polygon(color, *top, (TILE, right - lift + depth), (0, left - lift + depth))
    return brush.finish()


def terrain(rows: list[str]) -> pygame.Surface:
    surface = pygame.Surface((TILE * max(len(row.rstrip()) for row in rows), TILE * len(rows)), pygame.SRCALPHA)
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if mark in "#/\\":
                above = (rows[y - 1][x : x + 1] or " ") if y else "#"
                surface.blit(tile(mark, above, (7 * x + 3 * y) % 5), (TILE * x, TILE * y))
    return surface
