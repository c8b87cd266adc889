"""A cache of images, zoomed and turned. Here a negative zoom also mirrors the image from left to right."""

from __future__ import annotations

import math
from math import floor
from typing import TypeAlias
from weakref import ref

import pygame
from pygame.image import frombuffer, tobytes
from pygame.transform import flip, rotate, rotozoom

from physics.pygame.budget import Budget
from physics.pygame.zooming import copy_of, crisp, smoothed, with_alpha

LARGEST_IMAGE = 16384  # pixels across, once zoomed
LARGE = 2**20  # pixels in an image, as it is or as it is shown
RIM_ERROR = 0.4  # pixels by which rounding the angle may move a corner

# A surface, or None for the image itself; its pixels as BGRA, if it is cached in that form; its area; and its middle.
Turned: TypeAlias = tuple[pygame.Surface | None, bytes, pygame.Rect, float, float]

_BY_IMAGE: dict[object, Turns] = {}  # by a weak reference, a zoom and a style; and by the first alone, for the newest
_SOURCES = Budget(32)
_TURNED = Budget(64, patience=4)
_TURNED_BIG = Budget(16, patience=4)
BIG = 2**18  # for those of so many bytes, which would crowd out the rest


def require_drawable(size: tuple[int, int], zoom: float) -> None:
    if zoom * max(size) > LARGEST_IMAGE:
        raise ValueError(f"scale and the view's zoom the image {zoom:g} times, to over {LARGEST_IMAGE} pixels wide")


def count_of_turns(reach: float) -> int:
    """Count the angles that something of that radius in pixels needs. They come in fours, so right angles are exact."""
    return 4 * math.ceil(math.pi * reach / RIM_ERROR / 4 + 1)


class Turns:
    """One image at one zoom, as it looked when it was last used."""

    def __init__(self, image: pygame.Surface, zoom: float, smooth: bool) -> None:
        require_drawable(image.get_size(), abs(zoom))
        self.zoom = zoom
        self.smooth = smooth
        self.is_plain = image.get_parent() is None and image.get_bytesize() > 1  # its bytes are its own, and colours
        self.pixels = image.get_buffer().raw if self.is_plain else tobytes(image, "RGBA")
        self.key = image.get_colorkey()
        self.alpha = image.get_alpha()
        self.count = count_of_turns(math.hypot(*image.get_size()) * abs(zoom) / 2)
        self.per_radian = self.count / math.tau
        self.zoomed: pygame.Surface | None = None
        self.made: dict[int, Turned] = {}

    def make(self, image: pygame.Surface, index: int) -> Turned:
        """Turn it anticlockwise on the screen, by that many of its `count` steps."""
        degrees = 360 * index / self.count
        is_square = 4 * index % self.count == 0
        left = top = 0.0
        if is_square and abs(abs(self.zoom) - 1) <= 1e-9:
            shown = flip(image, flip_x=True, flip_y=False) if self.zoom < 0 else image
            shown = rotate(shown, degrees) if index else shown
            if shown is not image and self.key is not None:  # plain pygame may overlook the key of a transformed image
                shown = with_alpha(shown)
        elif is_square or not self.smooth:
            shown = rotate(self.source(image), degrees)
        else:
            shown, left, top = self.turn_smoothly(image, degrees)
        area = shown.get_rect()
        size = 4 * area.width * area.height
        has_room = (_TURNED if size < BIG else _TURNED_BIG).spend(size, self.made)
        pixels = b""
        if has_room and not is_square:
            pixels = copy_of(shown).get_buffer().raw
            shown = frombuffer(pixels, area.size, "BGRA")
        made = (None if shown is image else shown), pixels, area, left + area.width / 2, top + area.height / 2
        if has_room:
            self.made[index] = made
        return made

    def source(self, image: pygame.Surface) -> pygame.Surface:
        if self.zoomed is None:
            shown = flip(image, flip_x=self.zoom < 0, flip_y=False)
            self.zoomed = (smoothed if self.smooth else crisp)(shown, abs(self.zoom))
            _SOURCES.spend(4 * math.prod(self.zoomed.get_size()), _BY_IMAGE)
        return self.zoomed

    def turn_smoothly(self, image: pygame.Surface, degrees: float) -> tuple[pygame.Surface, float, float]:
        """Give the turned image, and how far its middle is from that of its surface.

        rotozoom turns about a pixel's centre, and leaves more room than it needs.
        """
        cos = math.cos(math.radians(degrees))
        sin = math.sin(math.radians(degrees))
        zoom = abs(self.zoom)
        fade = max(2.5 * zoom - 0.5, 2.0)  # pixels that its soft edge adds to each side's length, which zooming spreads
        width = zoom * image.get_width() + fade
        height = zoom * image.get_height() + fade
        shown = rotozoom(self.source(image), degrees, 1)
        room = shown.get_rect()
        across = int((room.width - abs(width * cos) - abs(height * sin)) / 2)
        down = int((room.height - abs(width * sin) - abs(height * cos)) / 2)
        needed = room.inflate(-2 * max(across, 0), -2 * max(down, 0))
        return shown.subsurface(needed), (1 - cos - sin) / 2, (1 - cos + sin) / 2


def turned(image: pygame.Surface, zoom: float, angle: float, smooth: bool) -> Turned | None:
    """Anticlockwise on the screen. None for a large picture, which is for backdrops.py.

    pygame cannot say whether a surface has been painted on, but comparing it is far quicker than turning it.
    """
    turns = _BY_IMAGE.get(ref(image))
    if turns is not None and (turns.zoom != zoom or turns.smooth is not smooth):
        turns = _BY_IMAGE.get((ref(image), zoom, smooth))
    if (
        turns is None
        or turns.pixels != (image.get_buffer().raw if turns.is_plain else tobytes(image, "RGBA"))
        or turns.key != image.get_colorkey()
        or turns.alpha != image.get_alpha()
    ):
        if math.prod(image.get_size()) * max(abs(zoom), 1.0) ** 2 > LARGE:
            return None
        turns = Turns(image, zoom, smooth)
        _SOURCES.spend(len(turns.pixels), _BY_IMAGE)
        _BY_IMAGE[ref(image)] = _BY_IMAGE[ref(image), zoom, smooth] = turns
    index = floor(angle * turns.per_radian + 0.5) % turns.count
    return turns.made.get(index) or turns.make(image, index)
