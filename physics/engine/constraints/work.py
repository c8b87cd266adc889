"""Work: counts of the operations in a step, for which docs/tuning.md gives bounds."""

from __future__ import annotations

from physics.engine.core.native import cclass, hot


@cclass
class Work:
    factorings: int  # the most factorings that any one block or impact has taken
    solves: int  # the most linear solves that any one block or impact has taken
    impacts: int  # the most impacts that the direct solver has taken for any one body in a substep
    sweeps: int  # the most sweeps of any one body
    bounces: int  # in all
    guards: int  # the times that the energy guard has stepped in

    @hot
    def clear(self) -> None:
        self.factorings = self.solves = self.impacts = self.sweeps = self.bounces = self.guards = 0
