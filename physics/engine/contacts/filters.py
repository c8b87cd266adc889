"""Filter: which proxies may pair, by kind, layer, `ignore` and joints."""

from __future__ import annotations

from typing import Any

from physics.engine.native import cclass, cfunc, hot
from physics.engine.state.body import DYNAMIC, STATIC
from physics.engine.state.shape import Proxy


@cclass
class Filter:
    layers: dict[str, set[str]]  # the pairs that are ignored, both ways round
    bodies: dict[int, set[int]]  # by id

    def __init__(self, layers: dict[str, set[str]], bodies: dict[int, set[int]]) -> None:
        self.layers = {layer: set(others) for layer, others in layers.items()}
        self.bodies = {id: set(others) for id, others in bodies.items()}

    @hot
    def allows(self, one: Proxy, other: Proxy) -> bool:
        a, b = one.body, other.body
        if a is b or (a.kind == STATIC and b.kind == STATIC):
            return False
        if a.kind != DYNAMIC and b.kind != DYNAMIC and not (one.shape.sensor or other.shape.sensor):
            return False
        if self.layers and other.shape.layer in self.layers.get(one.shape.layer, ()):
            return False
        if self.bodies and b.id in self.bodies.get(a.id, ()):
            return False
        for joint in a.joints if len(a.joints) < len(b.joints) else b.joints:
            if not joint.collide and (joint.base is a or joint.held is a) and (joint.base is b or joint.held is b):
                return False
        return True


@cfunc
def set_ignored(ignored: dict[Any, set[Any]], a: Any, b: Any, on: bool) -> bool:
    """Enter or strike out the pair, both ways round. True if that is a change."""
    if (b in ignored.get(a, ())) == on:
        return False
    for one, other in ((a, b), (b, a)):
        if on:
            ignored.setdefault(one, set()).add(other)
        elif one in ignored:
            ignored[one].discard(other)
            if not ignored[one]:
                del ignored[one]
    return True
