"""A cache of images, zoomed and turned with smooth edges."""

from __future__ import annotations

import math
from math import floor
from typing import TypeAlias
from weakref import ref

import numpy as np
import pygame
from pygame.image import frombuffer, tobytes
from pygame.transform import flip

from physics.pygame.budget import Budget

LARGEST_IMAGE = 16384  # pixels across, once zoomed
LARGE = 2**20  # pixels in an image, as it is or as it is shown
RIM_ERROR = 0.4  # pixels by which rounding the angle may move a corner

# A surface, or None for the image itself; its pixels as BGRA, unless it has the image's format; and its middle.
Turned: TypeAlias = tuple[pygame.Surface | None, bytes, float, float]

_BY_IMAGE: dict[object, Turns] = {}  # by a weak reference and a zoom; and by the reference alone, for the newest zoom
_SOURCES = Budget(32)
_TURNED = Budget(64, patience=4)
_TURNED_BIG = Budget(16, patience=4)
BIG = 2**18  # for those of so many bytes, which would crowd out the rest


def require_drawable(size: tuple[int, int], zoom: float) -> None:
    if zoom * max(size) > LARGEST_IMAGE:
        raise ValueError(f"scale and the view's zoom the image {zoom:g} times, to over {LARGEST_IMAGE} pixels wide")


class Turns:
    """One image at one zoom, as it looked when it was last used."""

    def __init__(self, image: pygame.Surface, zoom: float) -> None:
        require_drawable(image.get_size(), zoom)
        self.zoom = zoom
        self.is_zoomed = abs(zoom - 1) > 1e-9
        self.is_plain = image.get_parent() is None and image.get_bytesize() > 1  # its bytes are its own, and colours
        self.pixels = image.get_buffer().raw if self.is_plain else tobytes(image, "RGBA")
        self.key = image.get_colorkey()
        self.alpha = image.get_alpha()
        self.reach = math.hypot(*image.get_size()) * zoom / 2
        self.count = 4 * math.ceil(math.pi * self.reach / RIM_ERROR / 4 + 1)  # so that right angles are exact
        self.per_radian = self.count / math.tau
        self.smooth: pygame.Surface | None = None
        self.made: dict[int, Turned] = {}

    def make(self, image: pygame.Surface, index: int) -> Turned:
        """Turned anticlockwise on the screen, by that many of its `count` steps."""
        degrees = 360 * index / self.count
        offset = (0.0, 0.0)
        is_square = 4 * index % self.count == 0
        source = image
        pixels = b""
        if self.is_zoomed or not is_square:
            if self.smooth is None:
                self.smooth = _smoothed(image, self.zoom)
                _SOURCES.spend(4 * math.prod(self.smooth.get_size()), _BY_IMAGE)
            source = self.smooth
        if not is_square:
            # rotozoom turns about a pixel's centre, and leaves more room than it needs.
            radians = math.radians(degrees)
            (width, height) = image.get_size()
            cos, sin = math.cos(radians), math.sin(radians)
            offset = (1 - cos - sin) / 2, (1 - cos + sin) / 2
            spans = abs(width * cos) + abs(height * sin), abs(width * sin) + abs(height * cos)
            source = pygame.transform.rotozoom(source, degrees, 1)
            room = source.get_rect()
            needed = source.get_bounding_rect()
            across = min(needed.left, room.right - needed.right, int((room.width - spans[0] * self.zoom) / 2))
            down = min(needed.top, room.bottom - needed.bottom, int((room.height - spans[1] * self.zoom) / 2))
            source = source.subsurface(room.inflate(-2 * max(across, 0), -2 * max(down, 0)))
            pixels = tobytes(source, "BGRA")
            source = frombuffer(pixels, source.get_size(), "BGRA")
        elif index:
            source = pygame.transform.rotate(source, degrees)
        width, height = source.get_size()
        x, y = width / 2 + offset[0], height / 2 + offset[1]
        made = (None if source is image else source), pixels, x, y
        if (_TURNED if 4 * width * height < BIG else _TURNED_BIG).spend(4 * width * height, self.made):
            self.made[index] = made
        return made


def turned(image: pygame.Surface, zoom: float, angle: float) -> Turned | None:
    """Anticlockwise on the screen. None for a large picture, which is for backdrops.py.

    pygame cannot say whether a surface has been painted on, but comparing it is far quicker than turning it.
    """
    turns = _BY_IMAGE.get(ref(image))
    if turns is not None and turns.zoom != zoom:
        turns = _BY_IMAGE.get((ref(image), zoom))
    if (
        turns is None
        or turns.pixels != (image.get_buffer().raw if turns.is_plain else tobytes(image, "RGBA"))
        or turns.key != image.get_colorkey()
        or turns.alpha != image.get_alpha()
    ):
        if math.prod(image.get_size()) * max(zoom, 1.0) ** 2 > LARGE:
            return None
        turns = Turns(image, zoom)
        _SOURCES.spend(len(turns.pixels), _BY_IMAGE)
        _BY_IMAGE[ref(image)] = _BY_IMAGE[ref(image), zoom] = turns
    index = floor(angle * turns.per_radian + 0.5) % turns.count
    return turns.made.get(index) or turns.make(image, index)


def copy_of(surface: pygame.Surface) -> pygame.Surface:
    """Several times quicker than `Surface.copy`, for a small one."""
    return flip(surface, False, False)


def _smoothed(image: pygame.Surface, zoom: float) -> pygame.Surface:
    """Zoomed, in a clear border, and with any colour key as alpha.

    Each clear pixel takes the colour of those beside it, or turning would mix black into the edge.
    """
    framed = pygame.Surface((image.get_width() + 4, image.get_height() + 4), pygame.SRCALPHA)
    solid = copy_of(image)
    opacity = image.get_alpha()
    if opacity is not None and opacity < 255:  # blitting would apply it twice to an image with a palette
        solid.set_alpha(255)
    framed.blit(solid, (2, 2))
    framed.fill((255, 255, 255, 255 if opacity is None else opacity), special_flags=pygame.BLEND_RGBA_MULT)
    framed = framed.premul_alpha()
    if abs(zoom - 1) > 1e-9:
        framed = pygame.transform.smoothscale(framed, [max(round(side * zoom), 1) for side in framed.get_size()])
    alpha = pygame.surfarray.pixels_alpha(framed)
    colors = pygame.surfarray.pixels3d(framed)
    faint = alpha < 255
    around = np.pad(np.dstack([colors, alpha]).astype(np.uint16), ((1, 1), (1, 1), (0, 0)))
    around = around[:-2] + around[1:-1] + around[2:]
    around = (around[:, :-2] + around[:, 1:-1] + around[:, 2:])[faint]
    own = np.column_stack([colors[faint], alpha[faint]])
    mixed = np.where(own[:, 3:] > 0, own, around)
    colors[faint] = (mixed[:, :3] * (255 / np.maximum(mixed[:, 3:], 1)) + 0.5).clip(0, 255)
    return framed
