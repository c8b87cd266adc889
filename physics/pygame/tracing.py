"""`outline`: geometry from an image. Points are complex numbers here."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import pygame

from physics.values.checks import flag, not_negative, positive, whole
from physics.values.geometry import Polygon

Ring: TypeAlias = list[complex]

DEEPEST_FREE_SPLIT = 32  # of a span; deeper ones are split near their middle, or a comb would take quadratic time
LEAST_KEPT_AREA = 0.6  # of a ring's, once it is simplified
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
    if not solid:
        raise ValueError(f"image {image!r} is empty: no pixel has an alpha over {threshold}")
    middle = complex(*image.get_size()) / 2 + (1 + 1j)  # _solid adds a border

    def polygon(rings: list[Ring], tolerance: float) -> Polygon:
        """Where simplifying would make the outlines cross, simplify less."""
        simple = ([point - middle for point in _simplified(ring, tolerance)] for ring in rings)
        outer, *inner = ([(point.real * scale, point.imag * down) for point in ring] for ring in simple)
        try:
            return Polygon(outer, holes=inner)
        except ValueError:
            if tolerance < FINEST:
                raise
        return polygon(rings, tolerance / 2)

    found = _islands(solid, image.get_width() + 2)
    islands = [rings if hollow else rings[:1] for rings, is_nested in found if hollow or not is_nested]
    return [polygon(rings, tolerance) for rings in sorted(islands, key=lambda rings: -sum(map(_area, rings)))]


def _solid(image: pygame.Surface, threshold: int) -> int:
    """Give the pixels in an empty border, with none that meet only at a corner.

    They are the bytes of one long number, row by row, each 0 or 1. So a shift compares every pixel with its neighbour.
    """
    mask = pygame.mask.from_surface(image, threshold)
    if image.get_colorkey() is not None:  # then that has not looked at the alpha
        plain = image.copy()
        plain.set_colorkey(None)
        mask = mask.overlap_mask(pygame.mask.from_surface(plain, threshold), (0, 0))
    width = image.get_width() + 2
    framed = pygame.Surface((width, image.get_height() + 2), depth=8)
    mask.to_surface(framed, setcolor=1, unsetcolor=0, dest=(1, 1))
    solid = int.from_bytes(pygame.image.tobytes(framed, "P"), "little")
    while True:
        across = solid ^ (solid >> 8)
        crossed = across & (across >> 8 * width) & (solid ^ (solid >> 8 * width))
        if not crossed:
            return solid
        solid |= crossed | (crossed << 8)


def _changes(solid: int, step: int) -> list[tuple[int, bool]]:
    """List the pixels that differ from the one `step` before them, and whether each is solid."""
    differing = solid ^ (solid << 8 * step)
    length = differing.bit_length() // 8 + 1
    pixels = solid.to_bytes(length, "little")
    places = (found.start() for found in re.finditer(b"\1", differing.to_bytes(length, "little")))
    return [(place, pixels[place] == 1) for place in places]


def _islands(solid: int, width: int) -> list[tuple[list[Ring], bool]]:
    """List the islands: each one's outline and then its holes, and whether it is in another's hole.

    `Mask.outline` would lose thin parts. Edges of pixels run with the solid on their right. Corners are numbered as the
    pixel below and to the right of them.
    """
    upright = [(at + width, at) if is_solid else (at, at + width) for at, is_solid in _changes(solid, 1)]
    level = [(at, at + 1) if is_solid else (at + 1, at) for at, is_solid in _changes(solid, width)]
    following = dict(upright + level)

    islands: list[tuple[list[Ring], bool]] = []
    owners: dict[int, tuple[int, bool]] = {}  # for a corner: its island, and whether it is on a hole
    for before, (corner, end) in pairwise([(-1, -1), *upright]):
        if corner not in following:
            continue
        # This is a ring's first edge in reading order, so the one before tells what it is in (Suzuki and Abe).
        is_outline = corner > end
        is_first_in_row = min(before) // width != min(corner, end) // width
        index, on_hole = (-1, False) if is_first_in_row else owners[before[0]]
        if is_outline:
            islands.append(([], on_hole or (index >= 0 and islands[index][1])))
            index = len(islands) - 1
        corners = []
        while corner in following:
            corners.append(corner)
            corner = following.pop(corner)
        path = zip([corners[-1], *corners], corners, [*corners[1:], corners[0]], strict=False)
        islands[index][0].append([complex(at % width, at // width) for last, at, to in path if last + to != 2 * at])
        owners.update(dict.fromkeys(corners, (index, not is_outline)))
    return islands


def _area(ring: Ring) -> float:
    """Give its area, which is negative for a hole."""
    return sum((a.conjugate() * b).imag for a, b in pairwise([*ring, ring[0]])) / 2


def _simplified(ring: Ring, tolerance: float) -> Ring:
    """Ramer, Douglas and Peucker's method: in each span keep the point that is furthest off, until none is too far.

    Where that would crush a thin part, simplify less.
    """
    if tolerance < FINEST:
        return ring
    first = ring.index(max(ring, key=lambda point: abs(point - ring[0])))
    path = ring[first:] + ring[: first + 1]
    kept = []
    spans = [(0, len(ring), 0)]  # each with its depth
    while spans:
        start, end, depth = spans.pop()
        distances = _distances(path[start:end], path[start], path[end])
        if max(distances) <= tolerance + 1e-9:
            kept.append(path[start])
            continue
        margin = 1 if depth < DEEPEST_FREE_SPLIT else max(len(distances) // 4, 1)
        inner = distances[margin : len(distances) + 1 - margin]
        split = start + margin + inner.index(max(inner))
        spans += [(split, end, depth + 1), (start, split, depth + 1)]
    return kept if _area(kept) / _area(ring) > LEAST_KEPT_AREA else _simplified(ring, tolerance / 2)


def _distances(points: Sequence[complex], start: complex, end: complex) -> list[float]:
    """Give each point's distance from the line between two others."""
    length = abs(end - start)
    turn = length / (end - start) if length else 1
    places = [(point - start) * turn for point in points]
    return [abs(at) if at.real < 0 else abs(at - length) if at.real > length else abs(at.imag) for at in places]
