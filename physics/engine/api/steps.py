"""Steps: the iterator behind `World.steps`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.advance import ElapsedTime, drop_spare_time
from physics.engine.core.native import cclass, cfunc, check_signals, edits, final, guarded
from physics.engine.core.vec import is_zero, mul_add3
from physics.engine.simulation import Simulation
from physics.engine.state.body import DYNAMIC, BodyState, bounded_load

if TYPE_CHECKING:
    from physics.engine.api.events import Events
    from physics.engine.api.world import World


@final
@cclass
@guarded
class Steps:
    """An iterator that takes one step at each turn.

    It keeps the frame's own forces to itself. So between two steps the world is as `step` leaves it, and a loop that
    is left early only drops the rest of the time.
    """

    _world: World
    _elapsed: float
    _max_steps: int
    _time: ElapsedTime  # from the first turn of the loop
    _taken: int
    _pushed: list[BodyState]
    _forces: list[Any]  # of each

    def __iter__(self) -> Steps:
        return self

    @edits
    def __next__(self) -> Events:
        simulation = self._world._idle()
        check_signals()  # a loop that is written in C, as `list` is, would not
        if self._time is None:
            self._time = ElapsedTime()
            self._time.divide(simulation.state, self._elapsed, self._max_steps)
            awake: list[BodyState] = simulation.islands.awake if simulation.state.has_forces else []
            self._pushed = [body for body in awake if not is_zero(body.force)]
            self._forces = [body.force for body in self._pushed]
        elif self._taken <= self._time.count:
            self._swap_forces(simulation)

        index = self._taken
        self._taken = self._time.count + 1  # in case the step raises
        if index == self._time.count:
            self._time.finish(simulation)
        if index >= self._time.count:
            raise StopIteration
        events = self._world._run(0.0, self._time, index)
        drop_spare_time(simulation)
        self._taken = index + 1
        return events

    @cfunc
    def _swap_forces(self, simulation: Simulation) -> None:
        """What the loop has applied is for the next step, whenever that comes. The frame's forces take its place."""
        if simulation.state.has_forces:
            for body in simulation.islands.awake:
                body.step_force = bounded_load(mul_add3(body.step_force, body.force, 1.0))
                body.force = (0.0, 0.0, 0.0)
        for i in range(len(self._pushed)):
            body = self._pushed[i]
            if body.alive and body.awake and body.kind == DYNAMIC:
                force = self._forces[i]
                body.force = (force[0], force[1], force[2])
                simulation.state.has_forces = True

    @cfunc
    def _ran_out_of_memory(self) -> None:
        self._world._ran_out_of_memory()
