"""One step of a world, as five stages. Start reading here.

The stages have the names of the keys of `World.profile`. Each solver does the first four in its own way:
solver/lite.py is Box2D-Lite's step, and solver/soft.py is the default.
"""

from __future__ import annotations

from physics.engine.contacts.events import EventLog, record_events, report_end_events
from physics.engine.core.native import hot
from physics.engine.simulation import Simulation
from physics.engine.solver.pipeline import Pipeline
from physics.engine.state.body import id_of
from physics.engine.state.joint import JointState


@hot
def take_step(simulation: Simulation, dt: float, force_share: float, log: EventLog) -> None:
    """Advance the world by `dt` seconds. The forces that have been applied act for `force_share` of that time."""
    pipeline = simulation.current_pipeline()
    stopwatch = simulation.stopwatch
    stopwatch.start()
    broad_phase_stage(simulation, pipeline, dt, force_share)
    stopwatch.lap()
    narrow_phase_stage(pipeline)
    stopwatch.lap()
    solve_stage(pipeline)
    stopwatch.lap()
    move_stage(simulation, pipeline)
    stopwatch.lap()
    events_stage(simulation, pipeline, log)
    stopwatch.lap()
    simulation.state.time += dt


@hot
def broad_phase_stage(simulation: Simulation, pipeline: Pipeline, dt: float, force_share: float) -> None:
    """Predict where each awake body would go, and open a pair for any two proxies that may meet on the way."""
    pipeline.predict(dt, force_share)
    simulation.contacts.find_new_pairs()


@hot
def narrow_phase_stage(pipeline: Pipeline) -> None:
    """Give each pair its contact points, and wake what they touch."""
    pipeline.collide()


@hot
def solve_stage(pipeline: Pipeline) -> None:
    """Find the velocities and moves that contacts and joints allow. No body moves yet, so the step can be abandoned."""
    pipeline.solve()
    pipeline.fields.note_adrift()
    pipeline.bodies.virtual_masses.take_away()


@hot
def move_stage(simulation: Simulation, pipeline: Pipeline) -> None:
    """Put the bodies where the solver found them to go, and test the sensors along the moves that were made."""
    pipeline.move()
    if simulation.contacts.has_sensors:
        simulation.sensors.sense_all(pipeline.paths)


@hot
def events_stage(simulation: Simulation, pipeline: Pipeline, log: EventLog) -> None:
    """Log what began, ended and hit, break overloaded joints, and put islands that have rested to sleep."""
    state = simulation.state
    contacts = simulation.contacts
    islands = simulation.islands
    report_end_events(simulation.end_events, log)
    simulation.mentioned = None
    record_events(
        contacts.active if contacts.has_sensors else pipeline.changed_pairs, log, state.meter, simulation.handles
    )

    any_rested = state.allow_sleep and islands.time_rest(pipeline.dt, state.meter)
    if contacts.has_fields and state.allow_sleep:
        islands.follow_fields(contacts.active)
    if simulation.any_breakable:
        break_joints(simulation, log)
    if any_rested:
        pipeline.update_mechanisms()
        islands.sleep_rested(contacts.active)
    islands.wake_those_in_moving_fields()


@hot
def break_joints(simulation: Simulation, log: EventLog) -> None:
    """Break the joints that have yielded. In a mechanism with none, break the most overloaded, if any is.

    The others wait, since that may relieve them.
    """
    broken = simulation.breaking
    for mechanism in simulation.islands.mechanisms.awake:
        count = len(broken)
        worst: JointState | None = None
        most = 1.0
        for joint in mechanism.joints:
            if joint.has_yielded:
                broken.append(joint)
            elif joint.is_breakable() and joint.overload(joint.reaction) > most:
                worst = joint
                most = joint.overload(joint.reaction)
        if worst is not None and len(broken) == count:
            broken.append(worst)
    broken.sort(key=id_of)
    for joint in broken:
        joint.has_yielded = False
        simulation.remove_joint(joint)
        log.note_broken(simulation.handles[joint])
    del broken[:]
