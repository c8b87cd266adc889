"""Closing errors of position, such as an open joint or overlap, by moving the bodies alone.

No velocity or impulse is added, so however wide the error is, it launches nothing.
"""

from __future__ import annotations

from physics.engine.constraints.active_set import ActiveSet
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.geometric_stiffness import add_dampers, measure_loads
from physics.engine.constraints.rows import AT_LOW, FREE, MOTOR, NORMAL, Row, error_of, holds_value
from physics.engine.core.native import hot, kernel
from physics.engine.core.tuning import MAX_CLOSING_TURN, PUSH_SPEED, TINY
from physics.engine.core.vec import add_to_triple, clamp, dot3, inverse, mul_add3, mul_elementwise, norm, scaled

OVERLAP_SHARE = 0.2  # of the overlap, undone in a standard substep
CLOSING_RATE = 10.0  # 1/s, at which a wide error shrinks: one of a kilometre is closed within a second
KEPT_SINK_SHARE = 0.2  # a contact is pushed out to this share above its lowest, so that it does not rest on that bound


@hot
def close_errors(system: ActiveSet, speed: float, lookahead: float, may_brake: bool) -> None:
    """Move the bodies toward closing every error, at `speed` m/s or CLOSING_RATE, by one linear solve.

    It holds the rows that are in error, and those that are bearing a load. The bodies are yet to move for `lookahead`
    seconds at their velocities.
    """
    bodies = system.bodies
    own_rows = system.row_count
    aim_at_errors(system, speed)
    if system.has_joints():
        measure_loads(system, of_changes=True)
        add_dampers(system, is_jerk=True)
        for i in range(own_rows, system.row_count):
            system.rows[i].change = 0.0
    system.begin_solve()
    system.solve_linear()
    system.row_count = own_rows
    for i in range(own_rows):
        system.rows[i].state = system.rows[i].saved_state
        swap_penalties(system.rows[i])

    pivots = system.matrix.pivots
    turn = 0.0
    for i in range(1, len(system.members) + 1):
        turn = max(turn, abs(pivots[i].x[2]) * bodies.h)
    seconds = bodies.h * MAX_CLOSING_TURN / max(turn, MAX_CLOSING_TURN)
    braking = brake(system, seconds * bodies.rate) if may_brake else 0.0
    for i in range(1, len(system.members) + 1):
        add_to_triple(bodies.moves, system.nodes[i].slot, pivots[i].x, seconds - braking * lookahead)
    if system.has_joints():
        measure_loads(system, of_changes=False)


@hot
def aim_at_errors(system: ActiveSet, speed: float) -> None:
    """Set each pin's and row's `change` to the impulse that asks for its closing speed, and free the rows in error."""
    bodies = system.bodies
    for i in range(system.pin_count):
        pin = system.pins[i]
        rate = min(bodies.rate, max(speed * bodies.meter / max(norm(pin.gap), TINY), CLOSING_RATE))
        pin.change = scaled(pin.gap, -rate * pin.penalty)
    for i in range(system.row_count):
        row = system.rows[i]
        row.saved_state = row.state
        swap_penalties(row)
        error = error_of(row) if holds_value(row) else 0.0
        if error != 0.0:
            row.change = row.penalty * closing_speed(row, error, speed, bodies)
            row.state = FREE
        else:
            row.change = 0.0
            if row.role == MOTOR:
                row.state = AT_LOW  # which leaves it out of the matrix


@kernel
def swap_penalties(row: Row) -> None:
    """Make a stiff spring rigid for a correction, or a spring again after it."""
    if row.is_stiff:
        row.penalty, row.holding_penalty = row.holding_penalty, row.penalty


@kernel
def closing_speed(row: Row, error: float, speed: float, bodies: SolverBodies) -> float:
    if row.role != NORMAL:
        fastest = max(speed * row.unit, CLOSING_RATE * abs(error))
        return clamp(-error * bodies.rate, -fastest, fastest)
    # Old overlap is eased out, and what this step has sunk is undone at once.
    easing = min(-OVERLAP_SHARE * (error + KEPT_SINK_SHARE * row.lowest) * bodies.base_rate, PUSH_SPEED * row.unit)
    return max(easing, (min(row.start_value, row.lowest) - row.value) * bodies.rate)


@hot
def brake(system: ActiveSet, max_share: float) -> float:
    """Take away the velocity that a correction only undoes, as between two rods that are too short.

    It adds up to `max_share` of the correction to the velocities, as far as that lowers their energy, and returns the
    share. The test what_contradicts_itself_sleeps needs it.
    """
    pivots = system.matrix.pivots
    nodes = system.nodes
    slope = 0.0
    curvature = 0.0
    for i in range(1, len(system.members) + 1):
        momentum = mul_elementwise(pivots[i].x, nodes[i].mass)
        slope += dot3(momentum, nodes[i].velocity)
        curvature += dot3(momentum, pivots[i].x)
    share = clamp(-slope * inverse(curvature), 0.0, max_share)
    for i in range(1, len(system.members) + 1):
        nodes[i].velocity = mul_add3(nodes[i].velocity, pivots[i].x, share)
    system.write_velocities()
    return share
