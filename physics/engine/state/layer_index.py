"""LayerIndex: the shapes of each layer, so that a rule for a layer costs no more than its own shapes."""

from __future__ import annotations

from typing import Any

from physics.engine.core.native import cclass, cfunc
from physics.engine.state.body import BodyState
from physics.engine.state.shape import ShapeState


@cclass
class LayerIndex:
    by_layer: dict[str, Any]  # each layer's shapes, by serial

    def __init__(self, bodies: Any) -> None:
        self.by_layer = {}
        body: BodyState
        for body in bodies:
            for shape in body.shapes():
                self.add(shape)

    @cfunc
    def add(self, shape: ShapeState) -> None:
        self.by_layer.setdefault(shape.layer, {})[shape.serial] = shape

    @cfunc
    def remove(self, shape: ShapeState) -> None:
        del self.by_layer[shape.layer][shape.serial]
        if not self.by_layer[shape.layer]:
            del self.by_layer[shape.layer]

    @cfunc
    def rarer(self, a: str, b: str) -> str:
        return a if len(self.by_layer.get(a, ())) <= len(self.by_layer.get(b, ())) else b

    @cfunc
    def shapes_in(self, layers: set[str]) -> list[ShapeState]:
        """List the shapes of those layers body by body, which is an order that a saved file keeps."""
        found = {}
        shape: ShapeState
        for layer in layers:
            for shape in self.by_layer.get(layer, {}).values():
                found[shape.body.id, shape.serial] = shape
        return [found[key] for key in sorted(found)]
