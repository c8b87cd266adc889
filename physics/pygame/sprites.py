"""Images on bodies."""

from __future__ import annotations

from math import floor, hypot
from typing import Any

import pygame
from pygame.image import frombytes

from physics.engine import Body
from physics.pygame.backdrops import part_in_view
from physics.pygame.turning import Turned, turned
from physics.pygame.view import PIXELS, View, default_view
from physics.pygame.zooming import copy_of
from physics.values.checks import flag, number, positive, require_length
from physics.values.limits import LARGEST, SMALLEST
from physics.values.vec2 import Point


def blit(
    surface: pygame.Surface,
    image: pygame.Surface,
    body: Body | Point,
    view: View | None = None,
    *,
    scale: float = 1.0,
    flip: bool = False,
) -> pygame.Rect:
    """Draw an image with its middle on a body's origin, or at a pose (x, y, angle). At angle 0 it is upright.

    A pixel of the image is `scale` units of the world. `flip` mirrors it from left to right before it is turned. The
    view is as for `draw`; with none, a pose is in pixels. Returns the area that changed.
    """
    if type(scale) is not float or not SMALLEST <= scale <= LARGEST:
        scale = positive(scale, "scale")
    if flip is not False and flag(flip, "flip"):
        scale = -scale
    width, height = size = surface.get_size()
    if isinstance(body, Body):
        view = view or default_view(size, body.world)
        x, y, angle, zoom = body._on_screen(view._mapping, scale)
    else:
        view = view or PIXELS
        x, y, angle, zoom = _pose_on_screen(body, view, scale)
    if not (0 < x < width and 0 < y < height):
        reach = hypot(*image.get_size()) * abs(zoom) / 2
        if not (-reach < x < width + reach and -reach < y < height + reach):
            return pygame.Rect(0, 0, 0, 0)
    if (found := turned(image, zoom, angle, view._smooth)) is None:
        part, left, top = part_in_view(image, complex(x, y), angle, zoom, surface.get_rect(), view._smooth)
        return surface.blit(part, (left, top))
    shown, _, _, middle_x, middle_y = found
    return surface.blit(shown or image, (floor(x - middle_x), floor(y - middle_y)))


def _pose_on_screen(pose: Point, view: View, scale: float) -> tuple[float, float, float, float]:
    """Give what `Body._on_screen` would."""
    try:
        require_length(pose, "pose", 3)
        x, y, angle = (number(pose[i], "pose") for i in range(3))
    except (TypeError, ValueError) as error:
        raise type(error)(f"body must be a body or a pose (x, y, angle), not {pose!r}") from None
    left, top, across, down = view._mapping
    return left + across * x + 0.5, top + down * y + 0.5, (angle if view.y_up else -angle), scale * across


class BodySprite(pygame.sprite.Sprite):
    """A sprite whose `update` puts its `image` and `rect` on a body, as `blit` would. It dies with the body.

    `picture` is the unturned image, and `flip` mirrors it. With no view it uses `draw`'s, for the display's size. Of a
    very large picture, `image` is only the part that its `view` shows.
    """

    image: pygame.Surface = None  # type: ignore[assignment]
    rect: pygame.Rect = None  # type: ignore[assignment]  # in pygame-ce these are properties, which are slower

    def __init__(
        self,
        body: Body,
        image: pygame.Surface,
        *groups: Any,
        view: View | None = None,
        scale: float = 1.0,
        flip: bool = False,
    ) -> None:
        if not isinstance(body, Body):
            raise TypeError(f"body must be a body, not {body!r}")
        self.body = body
        self.picture = image
        self.view = view
        self.scale = positive(scale, "scale")
        self._flip = flag(flip, "flip")
        self._own = image
        self._pixels = b""
        super().__init__(*groups)
        BodySprite.update(self)

    @property
    def flip(self) -> bool:
        """Whether the picture is mirrored from left to right before it is turned, from the next `update` on."""
        return self._flip

    @flip.setter
    def flip(self, flip: bool) -> None:
        self._flip = flag(flip, "flip")

    def update(self, *args: Any, **keywords: Any) -> None:
        """Follow the body, and leave all groups if it has been removed."""
        body = self.body
        if not body.alive:
            self.kill()
        view = self.view or (default_view(None, body.world) if body.world._falls_to_minus_y else PIXELS)
        x, y, angle, zoom = body._on_screen(view._mapping, -self.scale if self._flip else self.scale)
        found = turned(self.picture, zoom, angle, view._smooth) or self._large(x, y, angle, zoom)
        shown, pixels, area, middle_x, middle_y = found
        # The game may paint on the image, so each sprite has its own. If that is still as it should be, it stays.
        image = self._own
        if not pixels:
            image = copy_of(shown) if shown else self.picture
        elif (
            pixels is not self._pixels
            or image.get_buffer().raw != pixels
            or image.get_alpha() != 255
            or image.get_colorkey()
        ):
            image = self._own = frombytes(pixels, area.size, "BGRA")
            self._pixels = pixels
        self.image = image
        self.rect = area.move(floor(x - middle_x), floor(y - middle_y))

    def _large(self, x: float, y: float, angle: float, zoom: float) -> Turned:
        window = pygame.Rect((0, 0), self.view.size) if self.view else None
        smooth = self.view is None or self.view.smooth
        part, left, top = part_in_view(self.picture, complex(x, y), angle, zoom, window, smooth)
        return (None if part is self.picture else part), b"", part.get_rect(), x - left - 0.5, y - top - 0.5
