"""Strength: a joint bears no more than its break force, also in the step in which it breaks.

That force is a mean over a step, so a joint has an impulse to spend. A solve that would take it beyond that is done
again without the joint, which has then yielded. It bears nothing for the rest of the step, and is removed at its end.
"""

from __future__ import annotations

from physics.engine.constraints.active_set import ActiveSet
from physics.engine.constraints.rows import DAMPER, FREE, Row, RowSystem, hold_at, reaction_of
from physics.engine.core.native import XYA, hot, kernel
from physics.engine.core.tuning import HUGE, TINY
from physics.engine.core.vec import mul_add3, norm, scaled3

MAX_YIELD_ROUNDS = 3  # after one solve. The most overloaded goes first, and in the last round all that are go together
STEADY_SHARE = 0.1  # a load that changes by less than this from one substep to the next is taken to go on


@hot
def let_joints_yield(system: ActiveSet, substeps_left: int, rebound: float) -> bool:
    """Solve again without each joint that the last solve has overloaded. Returns whether there was any.

    In an impact, `rebound` is the share of the impulses that is yet to be given again.
    """
    any_yielded: bool = False
    for rounds_left in range(MAX_YIELD_ROUNDS - 1, -1, -1):
        worst = weigh_joints(system, substeps_left, rebound)
        if worst <= 1.0:
            break
        for i in range(len(system.joints)):
            overload = system.links[i].overload
            if overload == worst or (overload > 1.0 and rounds_left == 0):
                system.joints[i].has_yielded = True
        release_yielded(system)
        system.begin_solve()
        system.solve_active_set()
        any_yielded = True
    return any_yielded


@hot
def weigh_joints(system: RowSystem, substeps_left: int, rebound: float) -> float:
    """Find what share of its strength each joint has spent, or will if its load is steady. Returns the greatest."""
    bodies = system.bodies
    per_second = min(1.0 / bodies.dt, bodies.base_rate)
    worst = 0.0
    pin_index: int = 0
    for i in range(len(system.joints)):
        joint = system.joints[i]
        link = system.links[i]
        spent = joint.impulse
        latest: XYA = (0.0, 0.0, 0.0)
        if joint.pin_is_rigid:
            pin = system.pins[pin_index]
            pin_index += 1
            spent = mul_add3(spent, (pin.total[0], pin.total[1], 0.0), 1.0)
            latest = (pin.impulse[0], pin.impulse[1], 0.0)
        link.overload = 0.0
        if joint.is_breakable() and not joint.has_yielded:
            for k in range(link.first, link.end):
                row = system.rows[k]
                spent = mul_add3(spent, reaction_of(row), row.total)
                latest = mul_add3(latest, reaction_of(row), row.impulse)
            load = joint.overload(latest)
            is_steady = abs(load - link.last_load) < STEADY_SHARE * load
            spent = mul_add3(spent, latest, float(substeps_left) if is_steady and substeps_left > 0 else rebound)
            link.load = load
            link.overload = joint.overload(scaled3(spent, per_second))
            worst = max(worst, link.overload)
    return worst


@hot
def remember_loads(system: RowSystem) -> None:
    for i in range(len(system.joints)):
        system.links[i].last_load = system.links[i].load


@hot
def release_yielded(system: RowSystem) -> None:
    """Take the joints that have yielded out of the solve."""
    for i in range(system.pin_count):
        if system.joints[system.pins[i].link].has_yielded:
            system.pins[i].penalty = 0.0
    for i in range(len(system.joints)):
        if system.joints[i].has_yielded:
            for k in range(system.links[i].first, system.links[i].end):
                release(system.rows[k])


@kernel
def release(row: Row) -> None:
    """Make the row a damper that does nothing."""
    row.role = DAMPER
    row.state = FREE
    row.is_stiff = False
    row.penalty = row.preload = 0.0
    row.low, row.high = -HUGE, HUGE


@hot
def cap_drags(system: ActiveSet) -> None:
    """Solve again with each Drag that has pulled too hard held at its `max_force`."""
    any_capped: bool = False
    for i in range(len(system.joints)):
        joint = system.joints[i]
        if joint.max_force != HUGE and not joint.has_yielded:
            x, y = system.rows[system.links[i].first], system.rows[system.links[i].first + 1]
            share = system.bodies.h * joint.max_force / max(norm((x.impulse, y.impulse)), TINY)
            if share < 1.0:
                hold_at(x, share * x.impulse)
                hold_at(y, share * y.impulse)
                any_capped = True
    if any_capped:
        system.begin_solve()
        system.solve_active_set()
