"""Filling an outline that touches itself, as at a pinch or a keyhole, which a Polygon may not."""

from itertools import pairwise

MAX_POINTS = 2000  # the time can grow as the square of this
ROUNDING = 1e-6  # pixels


def trapezoids(points: tuple[complex, ...]) -> list[list[complex]] | None:
    """Convex pieces that fill it by the even-odd rule, as Tiled does. None if it crosses itself or is too long.

    Between two heights at which it has corners, its edges pair off from left to right.
    """
    if len(points) > MAX_POINTS:
        return None
    edges = [(a, b) if a.imag < b.imag else (b, a) for a, b in pairwise([*points, points[0]])]

    def at(edge: int, y: float) -> complex:
        a, b = edges[edge]
        return complex(a.real + (b - a).real * (y - a.imag) / (b - a).imag, y)

    spans: dict[tuple[int, int], list[list[float]]] = {}  # by left and right edge: each top and bottom
    for top, bottom in pairwise(sorted({point.imag for point in points})):
        if bottom - top > ROUNDING:
            crossing = (i for i, (a, b) in enumerate(edges) if a.imag <= top and bottom <= b.imag)
            ends = sorted(((at(i, top).real, at(i, bottom).real, i) for i in crossing), key=lambda end: end[0] + end[1])
            if any(max(a[0] - b[0], a[1] - b[1]) > ROUNDING for a, b in pairwise(ends)):
                return None
            for left, right in zip(ends[::2], ends[1::2], strict=True):
                if max(right[0] - left[0], right[1] - left[1]) > ROUNDING:
                    known = spans.setdefault((left[2], right[2]), [])
                    if not known or top - known[-1][1] > 2 * ROUNDING:
                        known.append([top, bottom])
                    known[-1][1] = bottom
    pieces = (
        [at(left, top), at(right, top), at(right, bottom), at(left, bottom)]
        for (left, right), known in spans.items()
        for top, bottom in known
    )
    return [[point for i, point in enumerate(piece) if abs(point - piece[i - 1]) > ROUNDING / 2] for piece in pieces]
