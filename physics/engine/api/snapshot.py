"""Snapshot: the public face of a checkpoint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.persistence.checkpoint import Checkpoint
from physics.engine.core.native import cclass, final


@final
@cclass
class Snapshot:
    """A world's state at one moment, from `World.snapshot`, for `World.restore`. It can be restored many times.

    A pickle or a deep copy of it belongs to the copy of its world that is made with it.
    """

    _world: Any
    _checkpoint: Checkpoint

    def __init__(self) -> None:
        raise TypeError("snapshots are made by world.snapshot()")

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.engine.api.persistence.copying import reduce_snapshot

        return reduce_snapshot(self)

    def __setstate__(self, data: tuple[list[Any], list[Any]]) -> None:
        self._checkpoint.registry.scenery_data, self._checkpoint.data = data

    def __copy__(self) -> Snapshot:
        return self

    def __deepcopy__(self, memo: Any) -> Any:
        from physics.engine.api.persistence.copying import copy_member

        return copy_member(self, memo)
