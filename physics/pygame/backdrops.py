"""Large pictures. Only the part that is in view is zoomed and turned, and only the last result is kept."""

from __future__ import annotations

import cmath
import math
from typing import TypeAlias
from weakref import ref

import pygame

from physics.pygame.budget import Budget
from physics.pygame.turning import RIM_ERROR, require_drawable

Placed: TypeAlias = tuple[pygame.Surface, int, int]  # and its top left corner

_LAST: dict[object, tuple[object, pygame.Surface]] = {}  # by image: what it was made from, and the result
_BUDGET = Budget(48)


def part_in_view(
    image: pygame.Surface, x: float, y: float, angle: float, zoom: float, window: pygame.Rect | None
) -> Placed:
    """Scale and turn the part of a picture that is in the window, or all of it if there is none.

    Its middle is at that pixel plus a half, and it is turned anticlockwise.
    """
    middle = complex(x, y)
    half = complex(*image.get_size()) / 2
    part = image.get_rect()
    if abs(math.remainder(angle, math.tau)) * abs(half) * zoom < RIM_ERROR:
        angle = 0.0
        if abs(zoom - 1) <= 1e-9:
            return image, math.floor(x - half.real), math.floor(y - half.imag)
    turn = cmath.rect(zoom, -angle)
    if window is not None:
        corners = window.topleft, window.topright, window.bottomleft, window.bottomright
        seen = [half + (complex(*corner) - middle) / turn for corner in corners]
        left, right = _span([point.real for point in seen], part.width)
        top, bottom = _span([point.imag for point in seen], part.height)
        part = pygame.Rect(left, top, right - left, bottom - top)
    if not part:
        return pygame.Surface((0, 0)), 0, 0
    require_drawable(part.size, zoom)

    source = image.subsurface(part)
    is_whole = image.get_parent() is None and part == image.get_rect() and image.get_bytesize() > 1
    pixels = image.get_buffer().raw if is_whole else pygame.image.tobytes(source, "RGBA")
    made_from = part, zoom, angle, image.get_colorkey(), image.get_alpha(), pixels
    last = _LAST.get(ref(image))
    if last is None or last[0] != made_from:
        last = made_from, _shown(source, image, zoom, angle)
        if _BUDGET.spend(len(pixels) + 4 * math.prod(last[1].get_size()), _LAST):
            _LAST[ref(image)] = last
    corner = (
        middle + (complex(*part.topleft) + complex(*part.size) / 2 - half) * turn - complex(*last[1].get_size()) / 2
    )
    return last[1], math.floor(corner.real), math.floor(corner.imag)


def _span(seen: list[float], size: int) -> tuple[int, int]:
    """Give the range of pixels that is needed, with one to spare each way for smoothing."""
    return min(max(math.floor(min(seen)) - 1, 0), size), min(max(math.ceil(max(seen)) + 1, 0), size)


def _shown(source: pygame.Surface, image: pygame.Surface, zoom: float, angle: float) -> pygame.Surface:
    if image.get_bytesize() < 4 or image.get_colorkey() is not None or (angle and not image.get_masks()[3]):
        solid = source.copy()
        source = pygame.Surface(source.get_size(), pygame.SRCALPHA)
        solid.set_alpha(255)
        source.blit(solid, (0, 0))
    shown = pygame.transform.smoothscale(source, [max(round(side * zoom), 1) for side in source.get_size()])
    if angle:
        shown.set_alpha(255)
        shown = pygame.transform.rotozoom(shown, math.degrees(angle), 1)
    if (opacity := image.get_alpha()) is not None:
        shown.set_alpha(opacity)
    return shown
