"""Union-find: each item has a parent, and the root of a group is its least item."""

from __future__ import annotations

from physics.engine.core.native import Ints, kernel


@kernel
def find_root(parents: Ints, member: int) -> int:
    at = member
    while parents[at] != at:
        parents[at] = parents[parents[at]]
        at = parents[at]
    return at


@kernel
def unite(parents: Ints, one: int, other: int) -> None:
    """Join two groups by Rem's algorithm: climb from the greater parent, and hang it under the other on the way."""
    a, b = one, other
    while parents[a] != parents[b]:
        higher = a if parents[a] > parents[b] else b
        b += a - higher
        a = parents[higher]
        parents[higher] = parents[b]
