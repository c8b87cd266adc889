"""One step of a world, and the two ways of asking for steps."""

from __future__ import annotations

from physics.engine.contacts.events import EventLog, record_events, report_end_events
from physics.engine.core.native import XYA, cclass, cfunc, check_signals, hot, kernel, perf_counter
from physics.engine.core.vec import clamp, is_zero, mul_add3
from physics.engine.simulation import Simulation
from physics.engine.state.body import id_of
from physics.engine.state.joint import JointState
from physics.engine.state.world import WorldState
from physics.values.limits import HEAVIEST


@hot
def take_step(simulation: Simulation, dt: float, force_share: float, log: EventLog) -> None:
    """The pipeline. The forces act for `force_share` of the step."""
    state, contacts, islands, clock = simulation.state, simulation.contacts, simulation.islands, simulation.clock
    solver = simulation.current_pipeline()
    simulation.measure_bodies()
    clock[0] = perf_counter()

    solver.predict(dt, force_share)
    contacts.find_new_pairs()
    clock[1] = perf_counter()

    solver.collide()
    clock[2] = perf_counter()

    changed_pairs = solver.solve()
    clock[3] = perf_counter()

    solver.fields.finish()
    solver.move()
    if contacts.has_sensors:
        contacts.find_new_pairs()
        contacts.update(simulation.sensors)
    clock[4] = perf_counter()

    report_end_events(simulation.end_events, log)
    record_events(contacts.active if contacts.has_sensors else changed_pairs, log, state.meter)
    any_rested = state.allow_sleep and islands.time_rest(dt, state.meter)
    if contacts.has_fields and state.allow_sleep:
        islands.follow_fields(contacts.active)
    if simulation.any_breakable:
        break_joints(simulation, log)
    if any_rested:
        solver.update_mechanisms()
        islands.sleep_rested(contacts.active)
    islands.wake_stirred()
    state.time += dt
    clock[5] = perf_counter()


@hot
def break_joints(simulation: Simulation, log: EventLog) -> None:
    """Only the most overloaded joint of each mechanism goes, since that may relieve the others."""
    broken = simulation.breaking
    for mechanism in simulation.islands.mechanisms.awake:
        worst: JointState | None = None
        for joint in mechanism.joints:
            if joint.overload() > (1.0 if worst is None else worst.overload()):
                worst = joint
        if worst is not None:
            broken.append(worst)
    broken.sort(key=id_of)
    for joint in broken:
        simulation.remove_joint(joint)
        log.note_broken(joint)
    del broken[:]


@hot
def begin_steps(simulation: Simulation, seconds: float) -> None:
    """Before the steps that follow with no edit between them, and cover that time."""
    simulation.current_pipeline().bodies.time_left = seconds
    simulation.islands.drives.update(seconds)


@hot
def step_once(simulation: Simulation, dt: float, log: EventLog) -> None:
    if dt > 0.0:
        begin_steps(simulation, dt)
        take_step(simulation, dt, 1.0, log)
        drop_spare_time(simulation)


@cclass
class Frame:
    """Elapsed time, as fixed steps.

    A force covers that time exactly: first the rest of a step that an earlier frame began, and last the start of one
    that a later frame will finish.
    """

    dt: float
    count: int  # of the steps that are due
    begun: float  # the share of the first that earlier frames have covered
    left: float  # s, after the last
    covered: float  # s of those, which this frame's forces cover

    @cfunc
    def measure(self, state: WorldState, elapsed: float, most_steps: int) -> None:
        dt, before = state.dt, state.unstepped_time
        # The epsilon keeps rounding from losing a step: 60 × (1 / 60) must count as 60.
        due = (before + elapsed) / dt + 1e-9
        self.dt, self.count, self.begun = dt, int(min(due, float(most_steps))), before / dt
        # Time beyond the last step allowed is dropped: a slow machine plays in slow motion, and does not fall behind.
        self.left = max(before + elapsed - self.count * dt, 0.0) if due < most_steps + 1.0 else 0.0
        self.covered = min(self.left, elapsed) if self.count > 0 else elapsed

    @cfunc
    def take(self, simulation: Simulation, index: int, log: EventLog) -> None:
        take_step(simulation, self.dt, clamp(index + 1.0 - self.begun, 0.0, 1.0), log)

    @cfunc
    def finish(self, simulation: Simulation) -> None:
        simulation.state.unstepped_time, simulation.state.lag = self.left, 1.0 - min(self.left / self.dt, 1.0)
        spend_forces(simulation, self.covered)


@cfunc
def advance_by(simulation: Simulation, frame: Frame, log: EventLog) -> None:
    if frame.count > 0:
        begin_steps(simulation, frame.count * frame.dt)
    for i in range(frame.count):
        if i > 0:
            try:
                check_signals()
            except BaseException:  # such as Ctrl-C
                drop_spare_time(simulation)
                raise
        frame.take(simulation, i, log)
    frame.finish(simulation)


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


@kernel
def bounded_load(load: XYA) -> XYA:
    return clamp(load[0], -HEAVIEST, HEAVIEST), clamp(load[1], -HEAVIEST, HEAVIEST), clamp(load[2], -HEAVIEST, HEAVIEST)
