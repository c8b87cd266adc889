"""Images on bodies."""

from __future__ import annotations

from math import floor, hypot
from typing import Any

import pygame
from pygame.image import frombytes

from physics.engine import Body
from physics.pygame.backdrops import part_in_view
from physics.pygame.turning import Turned, copy_of, turned
from physics.pygame.view import PIXELS, View, default_view
from physics.values.checks import positive
from physics.values.limits import LARGEST, SMALLEST


def blit(
    surface: pygame.Surface, image: pygame.Surface, body: Body, view: View | None = None, *, scale: float = 1.0
) -> pygame.Rect:
    """Draw an image with its middle on the body's origin, turned with the body, and upright at angle 0.

    A pixel of the image is `scale` units of the world. The view is as for `draw`. Returns the area that changed.
    """
    if not isinstance(body, Body):
        raise TypeError(f"body must be a body, not {body!r}")
    if type(scale) is not float or not SMALLEST <= scale <= LARGEST:
        scale = positive(scale, "scale")
    width, height = size = surface.get_size()
    x, y, angle, zoom = body._on_screen((view or default_view(size, body.world))._mapping, scale)
    if not (0 < x < width and 0 < y < height):
        reach = hypot(*image.get_size()) * zoom / 2
        if not (-reach < x < width + reach and -reach < y < height + reach):
            return pygame.Rect(0, 0, 0, 0)
    if (found := turned(image, zoom, angle)) is None:
        part, left, top = part_in_view(image, x, y, angle, zoom, surface.get_rect())
        return surface.blit(part, (left, top))
    shown, _, middle_x, middle_y = found
    return surface.blit(shown or image, (floor(x - middle_x), floor(y - middle_y)))


class BodySprite(pygame.sprite.Sprite):
    """A sprite whose `update` puts its `image` and `rect` on a body, as `blit` would. It dies with the body.

    `picture` is the unturned image. With no view it uses `draw`'s, for the display's size. Of a very large
    picture, `image` is only the part that its `view` shows.
    """

    image: pygame.Surface = None  # type: ignore[assignment]
    rect: pygame.Rect = None  # type: ignore[assignment]  # in pygame-ce these are properties, which are slower

    def __init__(
        self, body: Body, image: pygame.Surface, *groups: Any, view: View | None = None, scale: float = 1.0
    ) -> None:
        if not isinstance(body, Body):
            raise TypeError(f"body must be a body, not {body!r}")
        self.body = body
        self.picture = image
        self.view = view
        self.scale = positive(scale, "scale")
        self._own = image
        self._pixels = b""
        super().__init__(*groups)
        BodySprite.update(self)

    def update(self, *args: Any, **keywords: Any) -> None:
        """Follow the body, and leave all groups if it has been removed."""
        body = self.body
        view = self.view
        if not body.alive:
            self.kill()
        if view is None and body.world._falls_to_minus_y:
            view = default_view(None, body.world)
        x, y, angle, zoom = body._on_screen((view or PIXELS)._mapping, self.scale)
        shown, pixels, middle_x, middle_y = turned(self.picture, zoom, angle) or self._large(x, y, angle, zoom)
        # The game may paint on the image, so each sprite has its own. If that is still as it should be, it stays.
        image = self._own
        if not pixels or shown is None:
            image = copy_of(shown) if shown else self.picture
        elif (
            pixels is not self._pixels
            or image.get_buffer().raw != pixels
            or image.get_alpha() != 255
            or image.get_colorkey()
        ):
            image = self._own = frombytes(pixels, shown.get_size(), "BGRA")
            self._pixels = pixels
        self.image = image
        self.rect = image.get_rect().move(floor(x - middle_x), floor(y - middle_y))

    def _large(self, x: float, y: float, angle: float, zoom: float) -> Turned:
        window = pygame.Rect((0, 0), self.view.size) if self.view else None
        part, left, top = part_in_view(self.picture, x, y, angle, zoom, window)
        return (None if part is self.picture else part), b"", x - left - 0.5, y - top - 0.5
