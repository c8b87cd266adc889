"""`outline`: geometry from an image. Points are complex numbers here."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pygame

from physics.values.checks import flag, not_negative, positive, whole
from physics.values.geometry import Polygon

if TYPE_CHECKING:
    from numpy.typing import NDArray

Ring: TypeAlias = "NDArray[np.complex128]"

FINEST = 0.1  # pixels; a tolerance under this changes nothing


def outline(
    image: pygame.Surface,
    *,
    tolerance: float = 1.0,
    scale: float = 1.0,
    y_up: bool = False,
    threshold: int = 127,
    holes: bool = False,
) -> list[Polygon]:
    """A polygon for each island of an image's solid pixels, largest first, to pass to `add_body`.

    Solid pixels have an alpha over `threshold`, and are not the colour key. Holes are filled, unless `holes` is True.
    The outline is within `tolerance` pixels of their edge. It lines up with `blit` when given the same `scale` (units
    to a pixel) and the view's `y_up`.
    """
    if not isinstance(image, pygame.Surface):
        raise TypeError(f"image must be a pygame.Surface, not {image!r}")
    tolerance = not_negative(tolerance, "tolerance")
    scale = positive(scale, "scale")
    down = -scale if flag(y_up, "y_up") else scale
    hollow = flag(holes, "holes")
    solid = _solid(image, whole(threshold, "threshold", 0, 254))
    if not solid.any():
        raise ValueError(f"image {image!r} is empty: no pixel has an alpha over {threshold}")
    middle = complex(*image.get_size()) / 2 + (1 + 1j)  # _solid adds a border

    def polygon(rings: list[Ring], tolerance: float) -> Polygon:
        """Where simplifying would make the outlines cross, simplify less."""
        simple = [_simplified(ring, tolerance) - middle for ring in rings]
        outer, *inner = (np.column_stack([ring.real * scale, ring.imag * down]).tolist() for ring in simple)
        try:
            return Polygon(outer, holes=inner)
        except ValueError:
            if tolerance < FINEST:
                raise
        return polygon(rings, tolerance / 2)

    islands = [rings if hollow else rings[:1] for rings, nested in _islands(solid) if hollow or not nested]
    return [polygon(rings, tolerance) for rings in sorted(islands, key=lambda rings: -sum(map(_area, rings)))]


def _solid(image: pygame.Surface, threshold: int) -> NDArray[np.bool_]:
    """The pixels by y and x, in an empty border, with none that meet only at a corner."""
    solid = np.zeros((image.get_height() + 2, image.get_width() + 2), bool)
    inside = solid[1:-1, 1:-1]
    inside[:] = True
    if inside.size and image.get_masks()[3]:
        read = pygame.surfarray.pixels_alpha if image.get_bytesize() == 4 else pygame.surfarray.array_alpha
        inside &= threshold < read(image).T
    if inside.size and image.get_colorkey() is not None:
        inside &= pygame.surfarray.array_colorkey(image).T > 0
    a = solid[:-1, :-1]
    b = solid[:-1, 1:]
    c = solid[1:, :-1]
    d = solid[1:, 1:]
    while (crossed := (a == d) & (b == c) & (a != b)).any():
        a |= crossed
        b |= crossed
    return solid


def _islands(solid: NDArray[np.bool_]) -> list[tuple[list[Ring], bool]]:
    """List the islands: each one's outline and then its holes, and whether it is in another's hole.

    `Mask.outline` would lose thin parts. Edges of pixels run with the solid on their right. Corners are numbered as the
    pixel below and to the right of them.
    """
    width = solid.shape[1]
    flat = solid.ravel()
    upright = np.flatnonzero(flat[1:] != flat[:-1]) + 1
    level = np.flatnonzero(flat[width:] != flat[:-width]) + width
    rising = flat[upright]
    forward = flat[level]
    starts = np.concatenate([upright + width * rising, level + ~forward]).tolist()
    following = dict(zip(starts, np.concatenate([upright + width * ~rising, level + forward]).tolist(), strict=True))

    islands: list[tuple[list[Ring], bool]] = []
    owners: dict[int, tuple[int, bool]] = {}  # for a corner: its island, and whether it is on a hole
    rows = (upright // width).tolist()
    for i, is_outline in enumerate(rising.tolist()):
        corner = starts[i]
        corners = []
        while corner in following:
            corners.append(corner)
            corner = following.pop(corner)
        if corners:
            # This is the ring's first edge in reading order, so the one before tells what it is in (Suzuki and Abe).
            index, on_hole = owners[starts[i - 1]] if i > 0 and rows[i - 1] == rows[i] else (-1, False)
            if is_outline:
                islands.append(([], on_hole or (index >= 0 and islands[index][1])))
                index = len(islands) - 1
            y, x = np.divmod(corners, width)
            ring = x + 1j * y
            islands[index][0].append(ring[np.roll(ring, 1) + np.roll(ring, -1) != 2 * ring])
            owners.update(dict.fromkeys(corners, (index, not is_outline)))
    return islands


def _area(ring: Ring) -> float:
    """Negative for a hole."""
    return float((ring.conj() * np.roll(ring, -1)).imag.sum()) / 2


def _simplified(ring: Ring, tolerance: float) -> Ring:
    """Ramer, Douglas and Peucker's method: in each span keep the point that is furthest off, until none is too far.

    Where that would crush a thin part, simplify less.
    """
    if tolerance < FINEST:
        return ring
    path = np.roll(ring, -int(np.argmax(abs(ring - ring[0]))))
    kept = np.arange(len(path)) == 0
    while True:
        firsts = np.flatnonzero(kept)
        spans = np.cumsum(kept) - 1
        start = path[firsts][spans]
        way = (np.roll(path[firsts], -1) - path[firsts])[spans]
        share = ((path - start) * way.conj()).real / np.maximum(way.real**2 + way.imag**2, 0.5)
        off = abs(path - start - share.clip(0, 1) * way)
        furthest = np.flatnonzero((off == np.maximum.reduceat(off, firsts)[spans]) & (off > tolerance + 1e-9))
        if len(furthest) == 0:
            break
        kept[furthest[np.unique(spans[furthest], return_index=True)[1]]] = True
    return path[kept] if _area(path[kept]) / _area(ring) > 0.6 else _simplified(ring, tolerance / 2)
