"""Contacts as rows. Each has a lane in a batch, which gives its Jacobians and takes its results."""

from __future__ import annotations

from physics.engine.constraints.contact_batch import ContactBatch, max_sink
from physics.engine.constraints.joint_rows import start_within
from physics.engine.constraints.rows import FRICTION, NORMAL, Link, Row, RowSystem, set_jacobian
from physics.engine.core.native import XY, hot, kernel
from physics.engine.core.tuning import CONTACT_PENALTY, HUGE, TOUCH
from physics.engine.core.vec import right_of


@hot
def load_contacts(system: RowSystem, pool: list[ContactBatch], is_impact: bool) -> None:
    """Make a row for each point, and then one for friction. An impact has no warm start, so its rows are stiffer."""
    meter = system.bodies.meter
    warm_share = 0.0 if is_impact else 1.0
    mass = system.mass * (1.0 if is_impact else CONTACT_PENALTY)
    for i in range(len(system.pairs)):
        pair = system.pairs[i]
        link = system.links[len(system.joints) + i]
        batch = pool[pair.batch]
        k = pair.lane
        load = 0.0
        link.first = system.row_count
        normal: XY = (batch.nx[k], batch.ny[k])

        for point in range(pair.count):
            lever_a = batch.lever_a2[k] if point else batch.lever_a1[k]
            lever_b = batch.lever_b2[k] if point else batch.lever_b1[k]
            row = new_contact_row(system, link, NORMAL, mass, normal, lever_a, lever_b)
            row.value = row.start_value = batch.start_gap2[k] if point else batch.start_gap1[k]
            # Much of what a soft contact has sunk by may stay, so that a stack does not rise when it turns rigid.
            row.lowest, row.highest = -max(TOUCH * meter, 0.5 * max_sink(pair, meter)), HUGE
            start_within(row, 0.0, HUGE, warm_share * (batch.impulse2[k] if point else batch.impulse1[k]))
            load += row.impulse
        if pair.friction > 0.0:
            lever_a, lever_b = batch.friction_lever_a[k], batch.friction_lever_b[k]
            row = new_contact_row(system, link, FRICTION, mass, right_of(normal), lever_a, lever_b)
            row.source = pair.count
            row.setting = pair.friction
            row.target = -batch.surface_speed[k]
            system.is_powered |= pair.belt
            row.value = row.start_value = 0.0
            start_within(row, -pair.friction * load, pair.friction * load, warm_share * batch.friction_impulse[k])
        link.end = system.row_count


@hot
def new_contact_row(
    system: RowSystem, link: Link, role: int, mass: float, direction: XY, lever_a: float, lever_b: float
) -> Row:
    row = system.new_row(link.a, link.b, link.coupling, role)
    set_jacobian(row, system.nodes[link.a], system.nodes[link.b], direction, direction, lever_a, lever_b)
    row.penalty = system.rigid_penalty(mass, row.inverse_effective_mass)
    return row


@hot
def store_contacts(system: RowSystem, pool: list[ContactBatch], is_impact: bool) -> None:
    """Leave the results in the lanes, as if they had been solved there. An impact gives no warm start."""
    for i in range(len(system.pairs)):
        pair = system.pairs[i]
        link = system.links[len(system.joints) + i]
        for at in range(link.first, link.end):
            store_row(system.rows[at], pool[pair.batch], pair.lane, at > link.first, is_impact)


@kernel
def store_row(row: Row, batch: ContactBatch, k: int, is_second: bool, is_impact: bool) -> None:
    if row.role == FRICTION:
        batch.friction_total[k] += row.total
        if not is_impact:
            batch.friction_impulse[k] = row.impulse
    elif is_second:
        batch.total2[k] += row.total
        if not is_impact:
            batch.impulse2[k] = row.impulse
            batch.gap2[k] = row.value
    else:
        batch.total1[k] += row.total
        if not is_impact:
            batch.impulse1[k] = row.impulse
            batch.gap1[k] = row.value
    row.total = 0.0
