"""One step of a world, and the two ways of asking for steps."""

from __future__ import annotations

from time import perf_counter

from physics.engine.contacts.events import ENDED_EVENT, EventLog, record_events, write_parting
from physics.engine.native import cfunc, check_signals, hot
from physics.engine.simulation import Simulation
from physics.engine.vec import clamp
from physics.limits import HEAVIEST


@hot
def take_step(simulation: Simulation, dt: float, force_share: float, log: EventLog) -> None:
    """The pipeline. The forces act for `force_share` of the step."""
    state, contacts, islands, clock = simulation.state, simulation.contacts, simulation.islands, simulation.clock
    solver = simulation.current_solver()
    simulation.measure_bodies()
    clock[0] = perf_counter()

    solver.predict(dt, force_share)
    contacts.find_new_pairs()
    clock[1] = perf_counter()

    solver.collide()
    clock[2] = perf_counter()

    news = solver.solve()
    clock[3] = perf_counter()

    solver.move()
    if contacts.has_sensors:
        contacts.find_new_pairs()
        contacts.update(simulation.sensors)
    clock[4] = perf_counter()

    for parting in simulation.partings:
        write_parting(log.tape(ENDED_EVENT), parting)
    del simulation.partings[:]
    record_events(contacts.active if contacts.has_sensors else news, log, state.meter)
    drowsy = state.allow_sleep and islands.time_rest(dt, state.meter)
    if simulation.any_breakable:
        for joint in islands.joints:
            if joint.load() > joint.break_force:
                simulation.remove_joint(joint)
                log.note_broken(joint)
    if drowsy:
        islands.sleep_rested(contacts.active)
    state.time += dt
    clock[5] = perf_counter()


@hot
def step_once(simulation: Simulation, dt: float, log: EventLog) -> None:
    if dt > 0.0:
        take_step(simulation, dt, 1.0, log)
        spend_forces(simulation, 0.0)
        simulation.state.unstepped_time = simulation.state.lag = 0.0


@cfunc
def advance_by(simulation: Simulation, elapsed: float, most_steps: int, log: EventLog) -> None:
    """A force covers the elapsed time exactly: first the rest of a step that an earlier call began, and last the start
    of one that a later call will finish."""
    state = simulation.state
    dt, before = state.dt, state.unstepped_time
    # The nudge keeps sixty sixtieths from falling short of sixty steps.
    due = (before + elapsed) / dt + 1e-9
    count: int = int(min(due, float(most_steps)))
    for i in range(count):
        if i > 0:
            try:
                check_signals()
            except BaseException:  # such as Ctrl-C: the rest of the time is dropped
                spend_forces(simulation, 0.0)
                state.unstepped_time = state.lag = 0.0
                raise
        take_step(simulation, dt, clamp(i + 1.0 - before / dt, 0.0, 1.0), log)
    # Time beyond the last step allowed is dropped: a slow machine plays in slow motion, and does not fall behind.
    state.unstepped_time = max(before + elapsed - count * dt, 0.0) if due < most_steps + 1.0 else 0.0
    state.lag = 1.0 - min(state.unstepped_time / dt, 1.0)
    spend_forces(simulation, min(state.unstepped_time, elapsed) if count > 0 else elapsed)


@hot
def spend_forces(simulation: Simulation, seconds: float) -> None:
    """Clear the forces. What they deliver in the given time, which no step has covered yet, waits for the next."""
    if simulation.state.has_forces:
        simulation.state.has_forces = False
        for body in simulation.islands.awake:
            x = clamp(body.pending_impulse[0] + body.force[0] * seconds, -HEAVIEST, HEAVIEST)
            y = clamp(body.pending_impulse[1] + body.force[1] * seconds, -HEAVIEST, HEAVIEST)
            angular = clamp(body.pending_impulse[2] + body.force[2] * seconds, -HEAVIEST, HEAVIEST)
            body.force, body.pending_impulse = (0.0, 0.0, 0.0), (x, y, angular)
            if x != 0.0 or y != 0.0 or angular != 0.0:
                simulation.state.has_forces = True
