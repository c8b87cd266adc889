"""Owner, which breaks the cycles of records that the garbage collector does not see. See api/ownership.py."""

from __future__ import annotations

from physics.engine.core.native import cclass, cfunc, untracked
from physics.engine.state.body import BodyState
from physics.engine.state.shape import ShapeState


@cclass
@untracked
class Owner:
    """Only a handle refers to it, so it goes just when that does, whether by its count or by the collector."""

    body: BodyState
    shape: ShapeState | None  # None if it is the body's own

    @cfunc
    def release(self) -> None:
        if self.shape is None:
            self.body.empty()
        elif not self.body.has_shape(self.shape):
            self.shape.empty()

    def __dealloc__(self) -> None:
        """Compiled code runs this after every finalizer."""
        self.release()

    def _as_finalizer(self) -> None:
        """The interpreter runs this instead, among the program's finalizers, which may yet use a dropped world."""
        if not (self.body.alive if self.shape is None else self.shape.alive):
            self.release()


@cfunc
def owner_of(body: BodyState, shape: ShapeState | None) -> Owner:
    owner: Owner = Owner.__new__(Owner)
    owner.body = body
    owner.shape = shape
    return owner
