"""Filter: which proxies may pair, by kind, layer, `ignore` and joints; and the materials of pairs of layers."""

from __future__ import annotations

from typing import Any

from physics.engine.collision.broad_phase import NO_LAYER, layer_bit
from physics.engine.collision.tree import ALL_LAYERS
from physics.engine.core.native import IntArray, cclass, cfunc, hot, more_ints
from physics.engine.state.body import DYNAMIC, STATIC
from physics.engine.state.shape import Proxy


@cclass
class Filter:
    layers: dict[str, set[str]]  # the pairs that are ignored, both ways round
    bodies: dict[int, set[int]]  # by id
    mixes: dict[tuple[str, str], Any]  # a friction and a restitution, either of which may be None; both ways round

    # For the broad phase, which need not even look at layers that are ignored. Only the first to be ignored get numbers
    # of their own, and all the others share 0.
    numbers: dict[str, int]
    met: IntArray  # by number: a bit for each number that it can meet

    def __init__(self, layers: dict[str, set[str]], bodies: dict[int, set[int]], mixes: Any) -> None:
        self.layers = {layer: set(others) for layer, others in layers.items()}
        self.bodies = {id: set(others) for id, others in bodies.items()}
        self.mixes = dict(mixes)

        self.numbers = {}
        self.met = more_ints(self.met, NO_LAYER + 1)
        self.met[NO_LAYER] = 0
        self.number_layers(self.layers)

    @cfunc
    def copy(self) -> Filter:
        return Filter(self.layers, self.bodies, self.mixes)

    @cfunc
    def set_mix(self, a: str, b: str, friction: Any, restitution: Any) -> bool:
        """Set the materials of a pair of layers, and return whether that is a change."""
        if self.mixes.get((a, b), (None, None)) == (friction, restitution):
            return False
        for key in {(a, b), (b, a)}:
            if friction is None and restitution is None:
                del self.mixes[key]
            else:
                self.mixes[key] = friction, restitution
        return True

    @cfunc
    def number_layers(self, layers: Any) -> None:
        """Give numbers to these layers if they are ignored, and find which each can meet. A number stays."""
        for layer in layers:
            if layer in self.layers and layer not in self.numbers and len(self.numbers) + 1 < NO_LAYER:
                self.numbers[layer] = len(self.numbers) + 1
        self.met[0] = ALL_LAYERS
        for layer in layers:
            number = self.number_of(layer)
            if number != 0:
                self.met[number] = ALL_LAYERS
                for other in self.numbers:
                    if other in self.layers.get(layer, ()):
                        self.met[number] &= ~layer_bit(self.number_of(other))

    @cfunc
    def give_number(self, layer: str) -> None:
        """Give a layer that is not ignored a number of its own."""
        self.numbers[layer] = len(self.numbers) + 1
        self.met[len(self.numbers)] = ALL_LAYERS

    @hot
    def number_of(self, layer: str) -> int:
        number: int = self.numbers.get(layer, 0) if self.numbers else 0
        return number

    @hot
    def number_for(self, proxy: Proxy) -> int:
        return self.number_of(proxy.shape.layer) if proxy.body.enabled else NO_LAYER

    @hot
    def allows(self, one: Proxy, other: Proxy) -> bool:
        a, b = one.body, other.body
        if a is b or (a.kind == STATIC and b.kind == STATIC):
            return False
        if a.kind != DYNAMIC and b.kind != DYNAMIC and not (one.shape.sensor or other.shape.sensor):
            return False
        if not (a.enabled and b.enabled):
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
