"""The two ways of asking for steps: one at a time, or as many as some elapsed time holds."""

from __future__ import annotations

from physics.engine.contacts.events import EventLog
from physics.engine.core.native import cclass, cfunc, check_signals, hot
from physics.engine.core.vec import clamp, is_zero, mul_add3
from physics.engine.simulation import Simulation
from physics.engine.state.body import bounded_load
from physics.engine.state.world import WorldState
from physics.engine.step import take_step

STEP_ROUNDING = 1e-9  # of a step, so that rounding loses none: 60 × (1 / 60) must count as 60


@hot
def begin_steps(simulation: Simulation, seconds: float) -> None:
    """Prepare for steps that follow with no edit between them, and cover that time."""
    simulation.current_pipeline().bodies.time_left = seconds
    simulation.measure_bodies()
    simulation.bring_along()
    simulation.islands.drives.update(seconds)
    simulation.jumps.begin(seconds)


@hot
def step_once(simulation: Simulation, dt: float, log: EventLog) -> None:
    if dt > 0.0:
        begin_steps(simulation, dt)
        take_step(simulation, dt, 1.0, log)
        drop_spare_time(simulation)


@cclass
class ElapsedTime:
    """The time given to `advance`, divided into fixed steps.

    A force covers that time exactly: first the rest of a step that an earlier frame began, and last the start of one
    that a later frame will finish.
    """

    dt: float
    count: int  # of the steps that are due
    begun: float  # the share of the first that earlier frames have covered
    left: float  # s, after the last
    covered: float  # s of those, which this frame's forces cover

    @cfunc
    def divide(self, state: WorldState, elapsed: float, max_steps: int) -> None:
        dt = state.dt
        before = state.unstepped_time
        due = (before + elapsed) / dt + STEP_ROUNDING
        self.dt = dt
        self.count = int(min(due, float(max_steps)))
        self.begun = before / dt
        # Time beyond the last step allowed is dropped: a slow machine plays in slow motion, and does not fall behind.
        self.left = max(before + elapsed - self.count * dt, 0.0) if due < max_steps + 1.0 else 0.0
        self.covered = min(self.left, elapsed) if self.count > 0 else elapsed

    @cfunc
    def take(self, simulation: Simulation, index: int, log: EventLog) -> None:
        take_step(simulation, self.dt, clamp(index + 1.0 - self.begun, 0.0, 1.0), log)

    @cfunc
    def finish(self, simulation: Simulation) -> None:
        simulation.state.unstepped_time = self.left
        simulation.state.lag = 1.0 - min(self.left / self.dt, 1.0)
        spend_forces(simulation, self.covered)


@cfunc
def advance_by(simulation: Simulation, elapsed: ElapsedTime, log: EventLog) -> None:
    if elapsed.count > 0:
        begin_steps(simulation, elapsed.count * elapsed.dt)
    for i in range(elapsed.count):
        if i > 0:
            try:
                check_signals()
            except BaseException:  # such as Ctrl-C
                drop_spare_time(simulation)
                raise
        elapsed.take(simulation, i, log)
    elapsed.finish(simulation)


@hot
def drop_spare_time(simulation: Simulation) -> None:
    spend_forces(simulation, 0.0)
    simulation.state.unstepped_time = simulation.state.lag = 0.0


@hot
def spend_forces(simulation: Simulation, seconds: float) -> None:
    """Clear the forces. What they deliver in the given time, which no step has covered yet, waits for the next."""
    if simulation.state.has_forces:
        simulation.state.has_forces = False
        for body in simulation.islands.awake:
            body.pending_impulse = bounded_load(mul_add3(body.pending_impulse, body.force, seconds))
            body.force = (0.0, 0.0, 0.0)
            if not (is_zero(body.pending_impulse) and is_zero(body.step_force)):
                simulation.state.has_forces = True
