"""Large pictures. Only the part that is in view is zoomed and turned, and only the last result is kept."""

from __future__ import annotations

import cmath
import math
from typing import TypeAlias
from weakref import ref

import pygame
from pygame.transform import flip, rotate, rotozoom, scale, smoothscale

from physics.pygame.budget import Budget
from physics.pygame.turning import RIM_ERROR, require_drawable
from physics.pygame.zooming import with_alpha, zoomed_size

Placed: TypeAlias = tuple[pygame.Surface, int, int]  # and its top left corner

_LAST: dict[object, tuple[object, pygame.Surface]] = {}  # by image: what it was made from, and the result
_BUDGET = Budget(48)


def part_in_view(
    image: pygame.Surface, middle: complex, angle: float, zoom: float, window: pygame.Rect | None, smooth: bool
) -> Placed:
    """Scale and turn the part of a picture that is in the window, or all of it if there is none.

    Its middle is at that pixel plus a half, and it is turned anticlockwise. A negative zoom mirrors it.
    """
    half = complex(*image.get_size()) / 2
    part = image.get_rect()
    if abs(math.remainder(angle, math.tau)) * abs(half * zoom) < RIM_ERROR:
        angle = 0.0
        if abs(zoom - 1) <= 1e-9:
            return image, math.floor((middle - half).real), math.floor((middle - half).imag)
    turn = cmath.rect(zoom, -angle)

    def mirrored(offset: complex) -> complex:
        return offset.conjugate() if zoom < 0 else offset  # and a negative `turn` adds half a turn to that

    if window is not None:
        corners = window.topleft, window.topright, window.bottomleft, window.bottomright
        seen = [half + mirrored((complex(*corner) - middle) / turn) for corner in corners]
        left, right = _span([point.real for point in seen], part.width)
        top, bottom = _span([point.imag for point in seen], part.height)
        part = pygame.Rect(left, top, right - left, bottom - top)
    if not part:
        return pygame.Surface((0, 0)), 0, 0
    require_drawable(part.size, abs(zoom))
    source = image.subsurface(part)
    is_whole = image.get_parent() is None and part == image.get_rect() and image.get_bytesize() > 1
    pixels = image.get_buffer().raw if is_whole else pygame.image.tobytes(source, "RGBA")
    made_from = part, zoom, angle, smooth, image.get_colorkey(), image.get_alpha(), pixels
    last = _LAST.get(ref(image))
    if last is None or last[0] != made_from:
        last = made_from, _shown(source, image, zoom, angle, smooth)
        if _BUDGET.spend(len(pixels) + 4 * math.prod(last[1].get_size()), _LAST):
            _LAST[ref(image)] = last
    offset = mirrored(complex(*part.topleft) + complex(*part.size) / 2 - half)
    corner = middle + offset * turn - complex(*last[1].get_size()) / 2
    return last[1], math.floor(corner.real), math.floor(corner.imag)


def _span(seen: list[float], size: int) -> tuple[int, int]:
    """Give the range of pixels that is needed, with one to spare each way for smoothing."""
    return min(max(math.floor(min(seen)) - 1, 0), size), min(max(math.ceil(max(seen)) + 1, 0), size)


def _shown(source: pygame.Surface, image: pygame.Surface, zoom: float, angle: float, smooth: bool) -> pygame.Surface:
    source.set_alpha(None if image.get_alpha() is None else 255)
    if image.get_bytesize() < 4 or image.get_colorkey() is not None or (angle and not image.get_masks()[3]):
        source = with_alpha(source)
    if zoom < 0:
        source = flip(source, flip_x=True, flip_y=False)
    shown = (smoothscale if smooth else scale)(source, zoomed_size(source, abs(zoom)))
    if angle:
        shown = rotozoom(shown, math.degrees(angle), 1) if smooth else rotate(shown, math.degrees(angle))
    if (opacity := image.get_alpha()) is not None:
        shown.set_alpha(opacity)
    return shown
