"""Snapshot: the public face of a checkpoint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.persistence.checkpoint import Checkpoint
from physics.engine.core.native import cclass, final


@final
@cclass
class Snapshot:
    """A world's state at one moment, from `World.snapshot`, for `World.restore`. It can be restored many times."""

    _world: Any
    _checkpoint: Checkpoint

    def __init__(self) -> None:
        raise TypeError("snapshots are made by world.snapshot()")

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a snapshot belongs to one world and cannot be pickled or copied: use the world itself")
