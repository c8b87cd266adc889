"""`outline`: geometry from an image."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import pygame

from physics.checks import flag, not_negative, positive, whole
from physics.geometry import Polygon

if TYPE_CHECKING:
    from numpy import bool_
    from numpy.typing import NDArray


def outline(
    image: pygame.Surface, *, tolerance: float = 1.0, scale: float = 1.0, y_up: bool = False, threshold: int = 127
) -> list[Polygon]:
    """A polygon for each island of an image's solid pixels, largest first, to pass to `add_body`.

    Solid pixels have an alpha over `threshold`, and are not the colour key. Holes are filled. The outline is within
    `tolerance` pixels of their edge. It lines up with `blit` when given the same `scale` (units to a pixel) and the
    view's `y_up`.
    """
    if not isinstance(image, pygame.Surface):
        raise TypeError(f"image must be a pygame.Surface, not {image!r}")
    tolerance, scale = not_negative(tolerance, "tolerance"), positive(scale, "scale")
    down = -scale if flag(y_up, "y_up") else scale
    mask = pygame.mask.from_surface(image, whole(threshold, "threshold", 0, 254))
    if image.get_colorkey() is not None and image.get_masks()[3]:  # pygame has gone by the key alone
        unkeyed = image.copy()
        unkeyed.set_colorkey(None)
        mask = mask.overlap_mask(pygame.mask.from_surface(unkeyed, threshold), (0, 0))
    if mask.count() == 0:
        raise ValueError(f"image {image!r} is empty: no pixel has an alpha over {threshold}")
    middle = complex(*image.get_size()) / 2 + (1 + 1j)  # _solid adds a border

    def polygon(ring: list[complex], tolerance: float) -> Polygon:
        """Where simplifying would crush a thin part or make the outline cross itself, simplify less."""
        while tolerance > 0.1:
            simple = _simplified(ring, tolerance)
            try:
                if _area(simple) > 0.6 * _area(ring):
                    return placed(simple)
            except ValueError:
                pass
            tolerance /= 2
        return placed(_simplified(ring, 0.0))

    def placed(ring: list[complex]) -> Polygon:
        return Polygon([((point - middle).real * scale, (point - middle).imag * down) for point in ring])

    return [polygon(ring, tolerance) for ring in sorted(_rings(_solid(mask)), key=_area, reverse=True)]


def _solid(mask: pygame.mask.Mask) -> NDArray[bool_]:
    """The pixels by x and y, in an empty border, with no holes and none that meet only at a corner."""
    framed = pygame.mask.Mask((mask.get_size()[0] + 2, mask.get_size()[1] + 2))
    framed.draw(mask, (1, 1))
    solid = pygame.surfarray.array_red(framed.to_surface()) > 0
    a, b, c, d = solid[:-1, :-1], solid[1:, :-1], solid[:-1, 1:], solid[1:, 1:]
    while True:
        falling, rising = a & d & ~b & ~c, b & c & ~a & ~d
        if not (falling.any() or rising.any()):
            break
        b |= falling
        a |= rising
    empty = pygame.Surface(solid.shape, pygame.SRCALPHA)
    pygame.surfarray.pixels_alpha(empty)[:] = 255 * ~solid
    outside = pygame.mask.from_surface(empty).connected_component((0, 0))
    filled: NDArray[bool_] = pygame.surfarray.array_red(outside.to_surface()) == 0
    return filled


def _rings(solid: NDArray[bool_]) -> list[list[complex]]:
    """Walk round each island along the edges of its pixels. `Mask.outline` would lose thin parts."""
    following: dict[complex, complex] = {}
    inner = solid[1:-1, 1:-1]
    sides = (solid[1:-1, :-2], solid[2:, 1:-1], solid[1:-1, 2:], solid[:-2, 1:-1])
    for neighbour, (start, end) in zip(sides, pairwise((0, 1, 1 + 1j, 1j, 0)), strict=True):
        for x, y in zip(*(inner & ~neighbour).nonzero(), strict=True):
            following[complex(x + 1, y + 1) + start] = complex(x + 1, y + 1) + end
    rings = []
    for point in list(following):
        ring = []
        while point in following:
            ring.append(point)
            point = following.pop(point)
        if ring:
            rings.append(ring)
    return rings


def _area(ring: list[complex]) -> float:
    return sum((a.conjugate() * b).imag for a, b in pairwise([*ring, ring[0]])) / 2


def _simplified(ring: list[complex], tolerance: float) -> list[complex]:
    """Ramer, Douglas and Peucker's method: keep the point that is furthest off, until none is too far."""
    first = max(range(len(ring)), key=lambda i: abs(ring[i] - ring[0]))
    path = ring[first:] + ring[: first + 1]
    kept, spans = {0}, [(0, len(ring))]
    while spans:
        start, end = spans.pop()
        off = ((_distance(path[i], path[start], path[end]), i) for i in range(start + 1, end))
        distance, furthest = max(off, default=(0.0, start))
        if distance > tolerance + 1e-9:
            kept.add(furthest)
            spans += [(start, furthest), (furthest, end)]
    return [path[i] for i in sorted(kept)]


def _distance(point: complex, start: complex, end: complex) -> float:
    share = min(max(((point - start) / (end - start)).real, 0.0), 1.0) if start != end else 0.0
    return abs(point - start - share * (end - start))
