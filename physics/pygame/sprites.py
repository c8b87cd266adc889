"""Images on bodies."""

from __future__ import annotations

import math
from typing import Any

import pygame

from physics.checks import positive
from physics.engine import Body
from physics.pygame.view import View, default_view
from physics.values import Vec2

LARGEST_IMAGE = 16384  # pixels across, once zoomed


def blit(
    surface: pygame.Surface, image: pygame.Surface, body: Body, view: View | None = None, *, scale: float = 1.0
) -> pygame.Rect:
    """Draw an image with its middle on the body's origin, turned with the body, and upright at angle 0.

    A pixel of the image is `scale` units of the world. The view is as for `draw`. Returns the area that changed.
    """
    if not isinstance(body, Body):
        raise TypeError(f"body must be a body, not {body!r}")
    view = view or default_view(surface.get_size(), body.world)
    reach = math.hypot(*image.get_size()) * positive(scale, "scale") * view.scale / 2
    x, y = view.to_screen(body.draw_position)
    if not (-reach < x < surface.get_width() + reach and -reach < y < surface.get_height() + reach):
        return pygame.Rect(0, 0, 0, 0)
    return surface.blit(*_posed(image, body, view, scale))


def _posed(image: pygame.Surface, body: Body, view: View, scale: float) -> tuple[pygame.Surface, pygame.Rect]:
    zoom = scale * view.scale
    degrees = math.degrees(body.draw_angle if view.y_up else -body.draw_angle) % 360
    if zoom * max(image.get_size()) > LARGEST_IMAGE:
        raise ValueError(f"scale {scale} and the view's {view.scale} make the image over {LARGEST_IMAGE} pixels wide")
    quarters, offset = round(degrees / 90), Vec2(0.0, 0.0)
    square = abs(degrees - 90 * quarters) < 1e-6
    if abs(zoom - 1) > 1e-9 or not square:
        # A clear border gives smooth edges, and turns a colour key into alpha, which rotozoom needs.
        framed = pygame.Surface((image.get_width() + 4, image.get_height() + 4), pygame.SRCALPHA)
        framed.blit(image, (2, 2))
        image = framed.premul_alpha()  # or smoothing would mix in the black of the clear pixels
        if abs(zoom - 1) > 1e-9:
            image = pygame.transform.smoothscale(image, [max(round(side * zoom), 1) for side in image.get_size()])
        if not square:
            offset = _rotozoom_offset(degrees)
            image = pygame.transform.rotozoom(image, degrees, 1)
        _unmultiply(image)
    if square and quarters % 4:
        image = pygame.transform.rotate(image, 90 * quarters)
    corner = view.to_screen(body.draw_position) - (image.get_width() / 2, image.get_height() / 2) - offset
    left, top = (round(min(max(side, -1e9), 1e9)) for side in corner)
    return image, image.get_rect(topleft=(left, top))


def _rotozoom_offset(degrees: float) -> Vec2:
    """How far rotozoom puts the image's middle from that of its result. It turns about a pixel's centre."""
    half = Vec2(0.5, 0.5)
    return half - half.rotated(-math.radians(degrees))


def _unmultiply(image: pygame.Surface) -> None:
    alpha, colors = pygame.surfarray.pixels_alpha(image), pygame.surfarray.pixels3d(image)
    edge = ((alpha > 0) & (alpha < 255)).nonzero()
    colors[edge] = (colors[edge] * (255 / alpha[edge])[:, None] + 0.5).clip(0, 255)


class BodySprite(pygame.sprite.Sprite):
    """A sprite whose `update` puts its `image` and `rect` on a body, as `blit` would. It dies with the body.

    `picture` is the unturned image. With no view it uses `draw`'s, for the display's size.
    """

    def __init__(
        self, body: Body, image: pygame.Surface, *groups: Any, view: View | None = None, scale: float = 1.0
    ) -> None:
        if not isinstance(body, Body):
            raise TypeError(f"body must be a body, not {body!r}")
        self.body, self.picture, self.view, self.scale = body, image, view, positive(scale, "scale")
        super().__init__(*groups)
        self._follow()

    def update(self, *args: Any, **keywords: Any) -> None:
        """Follow the body, or leave all groups if it has been removed."""
        if self.body.alive:
            self._follow()
        else:
            self.kill()

    def _follow(self) -> None:
        display = pygame.display.get_surface()
        view = self.view or default_view(display.get_size() if display else (800, 600), self.body.world)
        self.image, self.rect = _posed(self.picture, self.body, view, self.scale)
