"""The search behind `World.nearest`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.api.results import Nearest
from physics.engine.collision.aabb import distance_to_aabb
from physics.engine.core.native import XY, hot, vec2
from physics.engine.core.vec import minus, norm
from physics.engine.state.shape import Proxy

if TYPE_CHECKING:
    from physics.engine.api.queries import Queries


@hot
def find_nearest(queries: Queries, point: XY, within: float) -> Any:
    """Walk the trees, nearer side first, and pass over every node that is further than the best so far."""
    contacts, least, place = queries.contacts, within, point
    best: Proxy | None = None
    for side in range(2):
        tree = contacts.broad_phase.static_tree if side == 0 else contacts.broad_phase.moving_tree
        waiting: list[int] = [tree.root] if tree.root != 0 else []
        while len(waiting) > 0:
            node: int = waiting.pop()
            left, right = tree.left(node), tree.right(node)
            if distance_to_aabb(tree.aabb(node), point) > least:
                continue
            if left != 0:
                left_first = distance_to_aabb(tree.aabb(left), point) < distance_to_aabb(tree.aabb(right), point)
                waiting += [right, left] if left_first else [left, right]
                continue
            proxy = contacts.proxies[tree.key(node)]
            if queries.wants(proxy.shape):
                found = proxy.closest_point(point)
                distance = norm(minus(found, point))
                if distance < least or (distance == least and (best is None or proxy.precedes(best))):
                    best, least, place = proxy, distance, found
    queries.forget()
    return None if best is None else Nearest(best.body.handle, best.shape.handle, vec2(place), least)
