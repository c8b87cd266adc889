"""The artillery game's pictures."""

import math

import pygame

from physics import Vec2
from physics.pygame import View

from .art import Brush, Color, disc, hills, picture, sky, stroke

COLORS = {"ground": (150, 108, 72), "crate": (222, 176, 108), "shell": (40, 40, 52), "tank": (52, 54, 66)}
HEALTH, POWER = (120, 220, 130), (255, 210, 90)
FLASH_TIME = 0.35  # s


def paint_tank(brush: Brush, color: Color) -> None:
    brush.circle(color, 23, 13, 10)
    brush.rect(color, 2, 8, 42, 14, 6)
    brush.rect(COLORS["tank"], 0, 18, 46, 13, 6.5)
    for x in range(7, 40, 8):
        brush.circle((150, 154, 170), x, 24.5, 3.2)


@picture(46, 38)
def green_tank(brush: Brush) -> None:
    paint_tank(brush, (86, 150, 92))


@picture(46, 38)
def red_tank(brush: Brush) -> None:
    paint_tank(brush, (200, 88, 76))


def backdrop(surface: pygame.Surface) -> None:
    height = surface.get_height()
    surface.blit(sky(surface.get_size(), (104, 160, 222), (240, 226, 200)), (0, 0))
    hills(surface, (176, 190, 208), 0.55 * height, 40, 300)
    hills(surface, (148, 168, 186), 0.66 * height, 26, 1100)


def sea(surface: pygame.Surface, level: float) -> None:
    surface.fill((58, 110, 168), (0, round(level), *surface.get_size()))


def barrel(surface: pygame.Surface, view: View, pivot: Vec2, muzzle: Vec2) -> None:
    stroke(surface, view.to_screen(pivot), view.to_screen(muzzle), COLORS["tank"], 5 * view.scale)


def gauge(surface: pygame.Surface, view: View, middle: Vec2, share: float, color: Color) -> None:
    corner = view.to_screen(middle - (22, 0))
    surface.fill((40, 36, 48), (*corner, 44 * view.scale, 6 * view.scale))
    surface.fill(color, (*corner, 44 * max(share, 0) * view.scale, 6 * view.scale))


def flash(surface: pygame.Surface, view: View, middle: Vec2, radius: float, age: float) -> None:
    """Draw a fireball that swells and dies away."""
    if age < FLASH_TIME:
        size = 1.2 * radius * view.scale * math.sin(math.pi * math.sqrt(age / FLASH_TIME))
        disc(surface, view.to_screen(middle), size, (255, 150, 60))
        disc(surface, view.to_screen(middle), 0.65 * size, (255, 236, 150))
