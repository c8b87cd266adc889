"""A cache of images, zoomed and turned with smooth edges."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
import pygame

from physics.values import Vec2

LARGEST_IMAGE = 16384  # pixels across, once zoomed
RIM_ERROR = 0.25  # pixels by which rounding the angle may move a corner
MOST_BYTES = 64 * 2**20  # the cache starts afresh when it would pass this
OVERHEAD = 400  # bytes that a surface takes besides its pixels

Turned: TypeAlias = tuple[pygame.Surface | None, float, float]  # None for the image itself; and the place of its middle


class Turns:
    """One image at one zoom, as it looked when it was last used."""

    by_image: dict[tuple[int, float], Turns] = {}  # noqa: RUF012
    size = 0

    def __init__(self, image: pygame.Surface, zoom: float, look: object) -> None:
        if zoom * max(image.get_size()) > LARGEST_IMAGE:
            raise ValueError(f"scale and the view's zoom the image {zoom:g} times, to over {LARGEST_IMAGE} pixels wide")
        self.look, self.zoom, self.is_zoomed = look, zoom, abs(zoom - 1) > 1e-9
        self.reach = math.hypot(*image.get_size()) * zoom / 2
        self.count = 4 * math.ceil(math.pi * self.reach / RIM_ERROR / 4 + 1)  # so that right angles are exact
        self.per_radian = self.count / math.tau
        self.smooth: pygame.Surface | None = None
        self.made: dict[int, Turned] = {}

    def make(self, image: pygame.Surface, index: int) -> Turned:
        """Turned anticlockwise on the screen, by that many of its `count` steps."""
        degrees, offset, is_square = 360 * index / self.count, Vec2(0.0, 0.0), 4 * index % self.count == 0
        source = image
        if self.is_zoomed or not is_square:
            source = self.smooth = self.smooth or _counted(_smoothed(image, self.zoom))
        if not is_square:
            # rotozoom turns about a pixel's centre.
            offset = Vec2(0.5, 0.5) - Vec2(0.5, 0.5).rotated(-math.radians(degrees))
            source = _counted(pygame.transform.rotozoom(source, degrees, 1))
        elif index:
            source = _counted(pygame.transform.rotate(source, degrees))
        x, y = Vec2(*source.get_size()) / 2 + offset
        turned = self.made[index] = (None if source is image else source), x, y
        return turned


def turns_of(image: pygame.Surface, zoom: float) -> Turns:
    """pygame cannot say whether a surface has been painted on, but comparing it is far quicker than turning it."""
    is_plain = image.get_parent() is None and image.get_bytesize() > 1  # its bytes are its own, and are colours
    pixels = image.get_buffer().raw if is_plain else pygame.image.tobytes(image, "RGBA")
    look, key = (
        (pixels, image.get_size(), image.get_masks(), image.get_colorkey(), image.get_alpha()),
        (id(image), zoom),
    )
    turns = Turns.by_image.get(key)
    if turns is None or turns.look != look:
        turns = Turns.by_image[key] = Turns(image, zoom, look)
        _count(len(pixels))
    return turns


def _count(size: int) -> None:
    Turns.size += size + OVERHEAD
    if Turns.size > MOST_BYTES:
        Turns.by_image.clear()
        Turns.size = 0


def _counted(surface: pygame.Surface) -> pygame.Surface:
    _count(surface.get_pitch() * surface.get_height())
    return surface


def _smoothed(image: pygame.Surface, zoom: float) -> pygame.Surface:
    """Zoomed, in a clear border, and with any colour key as alpha.

    Each clear pixel takes the colour of those beside it, or turning would mix black into the edge.
    """
    framed = pygame.Surface((image.get_width() + 4, image.get_height() + 4), pygame.SRCALPHA)
    framed.blit(image, (2, 2))
    framed = framed.premul_alpha()
    if abs(zoom - 1) > 1e-9:
        framed = pygame.transform.smoothscale(framed, [max(round(side * zoom), 1) for side in framed.get_size()])
    alpha, colors = pygame.surfarray.pixels_alpha(framed), pygame.surfarray.pixels3d(framed)
    faint = alpha < 255
    around = np.pad(np.dstack([colors, alpha]).astype(np.uint16), ((1, 1), (1, 1), (0, 0)))
    around = around[:-2] + around[1:-1] + around[2:]
    around = (around[:, :-2] + around[:, 1:-1] + around[:, 2:])[faint]
    own = np.column_stack([colors[faint], alpha[faint]])
    mixed = np.where(own[:, 3:] > 0, own, around)
    colors[faint] = (mixed[:, :3] * (255 / np.maximum(mixed[:, 3:], 1)) + 0.5).clip(0, 255)
    return framed
