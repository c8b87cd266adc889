"""The one error of the engine's own. Bad input raises ValueError or TypeError."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.core.portable import portable

if TYPE_CHECKING:
    from physics.engine.api.body import Body
    from physics.engine.api.events import Events


@portable
class SimulationError(ArithmeticError):
    """A step would have carried `body` beyond the engine's limits, so no body was moved.

    `events` holds those of any steps that the same call had already finished.
    """

    body: Body
    events: Events

    def __reduce__(self) -> tuple[Any, ...]:
        """A process pool must report this error even if the world's `data` cannot travel with it."""
        from pickle import dumps

        try:
            dumps(vars(self))
        except Exception:
            return type(self), self.args
        return type(self), self.args, vars(self)
