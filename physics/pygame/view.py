"""View: a camera between the world and the screen."""

from __future__ import annotations

from functools import lru_cache

import pygame

from physics.engine import Body, World
from physics.values.checks import flag, in_range, not_negative, number, positive, require_length, vector
from physics.values.vec2 import Point, Vec2

LEAST_SCALE = 1e-9
MAX_SCALE = 1e9
MARGIN = 20.0  # pixels


class View:
    """Shows the world point `center` in the middle of a screen of `size` pixels, at `scale` pixels to a unit.

    With `y_up` the world's y points up the screen. With no `center`, the world's origin is at the screen's top left
    corner, or with `y_up` its bottom left. Every keyword is also an attribute, and can be changed.
    """

    __slots__ = ("_bounds", "_center", "_mapping", "_scale", "_size", "_smooth", "_y_up")

    def __init__(
        self,
        size: Point,
        *,
        center: Point | None = None,
        scale: float = 1.0,
        y_up: bool = False,
        smooth: bool = True,
        bounds: Point | None = None,
    ) -> None:
        self._size = Vec2(1.0, 1.0)
        self._center = Vec2(0.0, 0.0)
        self._scale = 1.0
        self._y_up = False
        self.size = size
        self.scale = scale
        self.y_up = y_up
        self.smooth = smooth
        self.bounds = bounds
        self.center = self.size / (2 * self.scale) if center is None else center

    def __repr__(self) -> str:
        return f"View({tuple(self.size)}, center={tuple(self.center)}, scale={self.scale}, y_up={self.y_up})"

    @property
    def size(self) -> Vec2:
        """The screen's width and height, in pixels."""
        return self._size

    @size.setter
    def size(self, size: Point) -> None:
        width, height = vector(size, "size")
        self._size = Vec2(positive(width, "size"), positive(height, "size"))
        self._remap()

    @property
    def center(self) -> Vec2:
        """The world point in the middle of the screen."""
        return self._center

    @center.setter
    def center(self, center: Point) -> None:
        self._center = Vec2(*vector(center, "center"))
        self._remap()

    @property
    def scale(self) -> float:
        """Pixels to a unit of the world."""
        return self._scale

    @scale.setter
    def scale(self, scale: float) -> None:
        self._scale = in_range(scale, "scale", LEAST_SCALE, MAX_SCALE)
        self._remap()

    @property
    def y_up(self) -> bool:
        """Whether the world's y points up the screen."""
        return self._y_up

    @y_up.setter
    def y_up(self, y_up: bool) -> None:
        self._y_up = flag(y_up, "y_up")
        self._remap()

    @property
    def smooth(self) -> bool:
        """False is for pixel art: images are zoomed and turned with no colour that they do not have."""
        return self._smooth

    @smooth.setter
    def smooth(self, smooth: bool) -> None:
        self._smooth = flag(smooth, "smooth")

    @property
    def bounds(self) -> tuple[float, float, float, float] | None:
        """The lowest x and y and the highest x and y that `follow` may show, or None."""
        return self._bounds

    @bounds.setter
    def bounds(self, bounds: Point | None) -> None:
        self._bounds = None if bounds is None else _checked_bounds(bounds)

    def _remap(self) -> None:
        """Work out the pixel of the world's origin, and the pixels across and down to a unit, for fast loops."""
        down = -self._scale if self._y_up else self._scale
        self._mapping = (
            self._size.x / 2 - self._center.x * self._scale,
            self._size.y / 2 - self._center.y * down,
            self._scale,
            down,
        )

    def to_screen(self, point: Point) -> Vec2:
        """The pixel at which a world point appears."""
        x, y = (Vec2(*vector(point, "point")) - self._center) * self._scale
        return self._size / 2 + (x, -y if self._y_up else y)

    def to_world(self, pixel: Point) -> Vec2:
        """The world point that appears at a pixel, such as the mouse's."""
        x, y = (Vec2(*vector(pixel, "pixel")) - self._size / 2) / self._scale
        return self._center + Vec2(x, -y if self._y_up else y)

    def pan(self, pixels: Point) -> None:
        """Slide the picture across the screen, as by a drag of the mouse."""
        self.center = self.to_world(self._size / 2 - vector(pixels, "pixels"))

    def zoom(self, factor: float, at: Point | None = None) -> None:
        """Magnify by `factor`, keeping the pixel `at`, or the middle, where it is."""
        fixed = self._center if at is None else self.to_world(at)
        scale = min(max(self._scale * positive(factor, "factor"), LEAST_SCALE), MAX_SCALE)
        self.center = fixed + (self._center - fixed) * (self._scale / scale)
        self.scale = scale

    def fit(self, world: World, margin: float = MARGIN) -> None:
        """Show all the world's shapes, with `margin` pixels to spare."""
        margin = min(not_negative(margin, "margin"), min(self._size) / 4)
        self._show(bounds_in(world), margin)

    def _show(self, boxes: list[tuple[float, float, float, float]], margin: float) -> None:
        if boxes:
            lefts, bottoms, rights, tops = zip(*boxes, strict=True)
            low, high = Vec2(min(lefts), min(bottoms)), Vec2(max(rights), max(tops))
            units = max((high.x - low.x) / (self._size.x - 2 * margin), (high.y - low.y) / (self._size.y - 2 * margin))
            self.center = (low + high) / 2
            self.scale = max(1 / max(units, 1 / MAX_SCALE), LEAST_SCALE)

    def follow(self, body: Body | Point, slack: Point = (0, 0)) -> None:
        """Move just enough to keep a body or a world point within `slack` pixels of the middle: once a frame.

        It shows nothing beyond its `bounds`, and centres them if they are too small for that.
        """
        target = body.draw_position if isinstance(body, Body) else vector(body, "body, if it is not a body,")
        center = []
        for axis, pixels in enumerate(vector(slack, "slack")):
            room = abs(pixels) / self._scale
            middle = min(max(self._center[axis], target[axis] - room), target[axis] + room)
            if self._bounds is not None:
                low, high = self._bounds[axis::2]
                half = min(self._size[axis] / self._scale, high - low) / 2
                middle = min(max(middle, low + half), high - half)
            center.append(middle)
        self.center = center


def bounds_in(world: World) -> list[tuple[float, float, float, float]]:
    """List the bounds of each body that would be drawn."""
    return [body.bounds for body in world.bodies if body.enabled and body.shapes]


def _checked_bounds(bounds: Point) -> tuple[float, float, float, float]:
    require_length(bounds, "bounds", 4)
    low_x, low_y, high_x, high_y = (number(bounds[i], "bounds") for i in range(4))
    if isinstance(bounds, pygame.Rect):  # whose last two numbers are its size
        return low_x, low_y, low_x + high_x, low_y + high_y
    if low_x > high_x or low_y > high_y:
        raise ValueError(f"bounds must be (low x, low y, high x, high y), not {bounds!r}")
    return low_x, low_y, high_x, high_y


def default_view(size: tuple[int, int] | None, world: World) -> View:
    """A unit to a pixel, y down. Where gravity points toward -y, that would be upside down: show 20 m, y up.

    With no size it is for the display.
    """
    if not world._falls_to_minus_y:
        return PIXELS
    if size is None:
        display = pygame.display.get_surface()
        size = display.get_size() if display else (800, 600)
    return _twenty_meters(size, world.units_per_meter)


@lru_cache(maxsize=8)
def _twenty_meters(size: tuple[int, int], meter: float) -> View:
    return View(size, center=(0, 8 * meter), scale=size[1] / (20 * meter), y_up=True)


PIXELS = View((1, 1))  # only its mapping is used, which is the same at any size
