"""Union-find: each item has a parent, and the root of a group is its least item."""

from __future__ import annotations

from physics.engine.native import Ints, kernel


@kernel
def find_root(parents: Ints, member: int) -> int:
    at = member
    while parents[at] != at:
        parents[at] = parents[parents[at]]
        at = parents[at]
    return at


@kernel
def unite(parents: Ints, one: int, other: int) -> None:
    first, second = find_root(parents, one), find_root(parents, other)
    parents[max(first, second)] = min(first, second)
