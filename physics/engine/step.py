"""One step of a world, and the calls that run steps."""

from __future__ import annotations

from time import perf_counter
from typing import TYPE_CHECKING

from physics.engine.contacts.events import Events, record_events
from physics.engine.contacts.filters import find_new_pairs
from physics.engine.contacts.sensors import update_sensors
from physics.engine.contacts.sleep import let_islands_sleep
from physics.engine.contacts.update import update_pairs
from physics.engine.native import cfunc, hot
from physics.engine.solvers.continuous import stop_tunnelling
from physics.engine.solvers.lite import solve_lite
from physics.engine.solvers.moves import foresee_moves, make_moves, spend_forces, start_woken
from physics.engine.solvers.soft import solve_soft
from physics.engine.vec import clamp
from physics.errors import SimulationError

if TYPE_CHECKING:
    from physics.engine.world import World

STAGES = ("broad_phase", "narrow_phase", "solve", "move", "events")


@hot
def take_step(world: World, dt: float, force_share: float, events: Events) -> None:
    """The pipeline. The forces act for `force_share` of the step."""
    world._clock[0] = perf_counter()
    world._links.relist(world)
    foresee_moves(world, dt, force_share)
    find_new_pairs(world)
    world._clock[1] = perf_counter()

    update_pairs(world, dt)
    world._links.relist(world)  # again, with whatever a touch has woken
    start_woken(world, dt, force_share)
    world._clock[2] = perf_counter()

    if world._lite:
        solve_lite(world, dt)
    else:
        solve_soft(world, dt)
    world._clock[3] = perf_counter()

    suspects = make_moves(world, dt)
    if len(suspects) > 0:
        stop_tunnelling(world, suspects)
    if world._has_sensors:
        update_sensors(world)
    world._clock[4] = perf_counter()

    if len(world._parted) > 0:
        events._parted, world._parted = (events._parted or []) + world._parted, []
    record_events(world, events)
    world._links.break_overloaded(events)
    if world._allow_sleep:
        let_islands_sleep(world)
    world._time += dt
    world._clock[5] = perf_counter()


@cfunc
def take_steps(world: World, count: int, dt: float, first_force_share: float) -> Events:
    events = Events()
    world._busy = True
    try:
        for i in range(count):
            take_step(world, dt, first_force_share if i == 0 else 1.0, events)
    except SimulationError as error:
        error.events = events
        raise
    finally:
        world._busy = False
    return events


@cfunc
def step_once(world: World, dt: float) -> Events:
    if dt == 0.0:
        return Events()
    events = take_steps(world, 1, dt, 1.0)
    spend_forces(world, 0.0)
    world._leftover = world._lag = 0.0
    return events


@cfunc
def advance_by(world: World, elapsed: float, most_steps: int) -> Events:
    """A force covers the elapsed time exactly: first the rest of a step that an earlier call began, and last the start
    of one that a later call will finish."""
    dt, before = world._dt, world._leftover
    # The nudge keeps sixty sixtieths from falling short of sixty steps.
    due = (before + elapsed) / dt + 1e-9
    count: int = int(min(due, float(most_steps)))
    events = take_steps(world, count, dt, clamp(1.0 - before / dt, 0.0, 1.0))
    # Time beyond the last step allowed is dropped: a slow machine plays in slow motion, and does not fall behind.
    world._leftover = max(before + elapsed - count * dt, 0.0) if due < most_steps + 1.0 else 0.0
    world._lag = 1.0 - min(world._leftover / dt, 1.0)
    spend_forces(world, world._leftover if count > 0 else elapsed)
    return events
