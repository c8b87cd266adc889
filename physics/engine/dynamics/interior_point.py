"""Finding which rows are at their bounds, by Mehrotra's predictor-corrector interior-point method.

Each bound repels its row's impulse with a price, which is a speed, such that price × room = barrier. Newton's method
follows the solution while the barrier shrinks to nothing. No impulse ever leaves its bounds on the way.
"""

from __future__ import annotations

from physics.engine.dynamics.row import AT_HIGH, AT_LOW, FREE, Row
from physics.engine.dynamics.row_system import RowSystem, mass_of_all
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, hot, kernel
from physics.engine.tuning import CENTRAL_PATH_END, DIRECT_TOLERANCE, MOST_CENTRAL_STEPS
from physics.engine.vec import along, clamp, dot, inverse
from physics.limits import HEAVIEST


@hot
def follow_central_path(system: RowSystem, bodies: SolverBodies) -> None:
    """It leaves the impulses close to the solution, and each row's `bound` as it seems to be there."""
    rows, speed = system.rows, DIRECT_TOLERANCE
    mass = mass_of_all(system.members) * bodies.meter * bodies.meter  # so that the start is the same in any units
    for row in rows:
        if row.low < row.high:
            excess = (row.speed(bodies) - row.target) / row.unit
            speed = max(
                speed,
                -excess if row.low == 0.0 else excess if row.high == 0.0 else 0.0,
                abs(row.impulse) * row.unit / mass,
            )
    for row in rows:
        start_inside(row, bodies, speed * mass / row.unit, speed * speed * mass)

    barrier = mean_barrier(rows)
    least = barrier * CENTRAL_PATH_END
    for _ in range(MOST_CENTRAL_STEPS):
        if not barrier > least:
            break
        # Predict: head straight for no barrier, to see how far that gets and how the path bends.
        for row in rows:
            row.barriers, row.excess = (0.0, 0.0), row.speed(bodies) - row.target
            aim_along_path(row)
        system.factor()
        system.solve()
        left = 1.0 - longest_step(rows)
        goal = barrier * max(left * left * left, 1e-3)
        for row in rows:
            low, high = price_changes(row)
            row.barriers = (goal - low * row.change * (1.0 - left), goal + high * row.change * (1.0 - left))
            aim_along_path(row)
        system.solve()
        share = longest_step(rows)
        for row in rows:
            row.prices = along(row.prices, price_changes(row), share)
            row.add(bodies, share * row.change)
        barrier = mean_barrier(rows)

    for row in rows:
        # A row is at a bound if it has less room there than the price would take from it.
        at_low = row.prices[0] > (row.impulse - row.low) * row.response or row.low == row.high
        row.bound = AT_LOW if at_low else AT_HIGH if row.prices[1] > (row.high - row.impulse) * row.response else FREE


@kernel
def start_inside(row: Row, bodies: SolverBodies, room: float, barrier: float) -> None:
    inset = min(room, 0.5 * (row.high - row.low))
    row.add(bodies, clamp(row.impulse, row.low + inset, row.high - inset) - row.impulse)
    below, above = row.impulse - row.low, row.high - row.impulse
    row.prices = (
        barrier * inverse(below) if below < HEAVIEST else 0.0,
        barrier * inverse(above) if above < HEAVIEST else 0.0,
    )


@kernel
def mean_barrier(rows: list[Row]) -> float:
    total, count = 0.0, 0.0
    for row in rows:
        total += row.prices[0] * (row.impulse - row.low) + row.prices[1] * (row.high - row.impulse)
        count += (1.0 if row.prices[0] > 0.0 else 0.0) + (1.0 if row.prices[1] > 0.0 else 0.0)
    return total * inverse(count)


@kernel
def nearness(row: Row) -> XY:
    """One over the room to each bound that has a price."""
    below = inverse(row.impulse - row.low) if row.prices[0] > 0.0 else 0.0
    return below, (inverse(row.high - row.impulse) if row.prices[1] > 0.0 else 0.0)


@kernel
def aim_along_path(row: Row) -> None:
    """Newton's step for: J v - target + (impulse - preload) / weight = low price - high price."""
    row.gain = row.change = 0.0
    if row.weight > 0.0 and row.low < row.impulse and row.impulse < row.high:
        near = nearness(row)
        row.gain = 1.0 / (1.0 / row.weight + dot(row.prices, near))
        repulsion = row.barriers[0] * near[0] - row.barriers[1] * near[1]
        row.change = row.gain * (repulsion - row.excess - (row.impulse - row.preload) / row.weight)


@kernel
def price_changes(row: Row) -> XY:
    if row.gain == 0.0:
        return 0.0, 0.0
    near = nearness(row)
    low, high = row.prices
    return (row.barriers[0] - low * row.change) * near[0] - low, (row.barriers[1] + high * row.change) * near[1] - high


@kernel
def longest_step(rows: list[Row]) -> float:
    """The share of Newton's step that leaves a hundredth of every room and price."""
    used = 0.99
    for row in rows:
        near = nearness(row)
        low, high = price_changes(row)
        used = max(used, -row.change * near[0], row.change * near[1])
        used = max(used, -low * inverse(row.prices[0]), -high * inverse(row.prices[1]))
    return 0.99 / used
