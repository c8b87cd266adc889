"""Springs as rows.

In the direct solver, a spring at stretch x, with speed v in this substep and u in the last, has the force

    F = -k (x + a h v - b h u) - c v        a = (1 + p)² / 4        b = (1 - p)² / 4

and its impulse is (h F + p × the last one) / (1 + p). This is Newmark's method with Bossak's weight p. At p = 0 it is
the implicit midpoint rule, which keeps energy at any stiffness and between any masses. A greater p damps the swings
that are too fast for a substep to follow, and hardly touches slow ones.

Bodies are also moved with no impulse: to undo overlap, say. That would give a stiff spring any amount of energy from
nothing. So a stiff spring keeps its own account of where its impulses have brought it, in `lowest` and `highest`, and
pulls by that. What the bodies differ from it by is an error of position, and is closed as a rigid joint's is.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.rows import FREE, SPRING, Row, RowSystem
from physics.engine.constraints.softness import implicit_share
from physics.engine.core.native import hot, kernel, sqrt
from physics.engine.core.tuning import HUGE, LARGEST_PENALTY, TAU
from physics.engine.core.vec import clamp, inverse
from physics.engine.state.axis import AxisConstraint

# A spring is stiff if its own two bodies swing by this in a substep. Corrections of position can pump one from here on.
STIFF_TURN = 0.2  # rad
LIGHT_END_WEIGHT = 0.08  # it takes 15% a substep from a light end's trembling, and 3% a second from a swing of 14 Hz
KEPT_SWING_MARGIN = 1.05  # so that a spring of just half the rate of the steps is on the undamped side
SUBSTEPS_PER_KEPT_STEP = 4.0  # a step of more substeps than this keeps the swings that one of this many would


@hot
def load_spring(system: RowSystem, row: Row, axis: AxisConstraint, is_direct: bool) -> None:
    """Give the row its spring's impulse for a unit of stretch, of speed, and of the last substep's speed."""
    bodies = system.bodies
    h = bodies.h
    if axis.omega > 0.0:
        stiffness = axis.spring_mass * axis.omega * axis.omega
        damping = 2.0 * axis.spring_mass * axis.damping_ratio * axis.omega
    else:
        square_meter = bodies.meter * bodies.meter if axis.is_angle else 1.0
        stiffness = axis.stiffness * square_meter
        damping = axis.damping * square_meter
    if is_direct:
        # Its ends may be light, and the mass that swings on it as heavy as the whole block.
        slowest = sqrt(stiffness / (system.inertia if axis.is_angle else system.mass))
        weight = bossak_weight(slowest, sqrt(stiffness * row.inverse_effective_mass), bodies)
        after = 0.25 * (1.0 + weight) * (1.0 + weight)
        before = after - weight
    else:
        weight = 0.0
        after = implicit_share(h * sqrt(stiffness * inverse(axis.spring_mass)))
        before = 0.0
    penalty = h * (damping + after * h * stiffness)
    share = LARGEST_PENALTY / max(penalty * row.inverse_effective_mass, LARGEST_PENALTY)
    share /= 1.0 + weight
    row.memory = weight / (1.0 + weight)
    row.setting = -share * h * stiffness
    row.holding_penalty = row.penalty
    row.penalty = share * penalty
    row.inertia = share * before * h * h * stiffness
    row.rest = axis.rest
    system.has_springs = True
    row.last_speed = axis.last_speed
    row.is_stiff = is_direct and h * h * stiffness * row.inverse_effective_mass > STIFF_TURN * STIFF_TURN
    row.lowest = row.highest = axis.last_value if row.is_stiff and axis.has_last_value else axis.value


@kernel
def bossak_weight(slowest: float, fastest: float, bodies: SolverBodies) -> float:
    """Give p for a spring whose swings lie between those two, in rad/s.

    A swing that is faster than half the rate of the steps cannot be seen, and would only keep its bodies trembling.
    """
    kept = KEPT_SWING_MARGIN * 0.5 * TAU / min(bodies.dt, SUBSTEPS_PER_KEPT_STEP * bodies.h)
    return max(clamp(slowest / kept - 1.0, 0.0, 1.0), LIGHT_END_WEIGHT * clamp(fastest / kept - 1.0, 0.0, 1.0))


@kernel
def set_spring_target(row: Row) -> None:
    if not row.is_stiff:
        row.lowest = row.highest = row.value
    row.preload = row.setting * (row.lowest - row.rest) + row.inertia * row.last_speed + row.memory * row.impulse
    row.target = 0.0
    row.low, row.high = -HUGE, HUGE  # a Drag's may have been capped
    row.state = FREE


@kernel
def note_spring_speeds(system: RowSystem) -> None:
    """Note how fast each spring has stretched in this substep. A stiff one goes by its impulse."""
    if system.has_springs:
        for i in range(system.row_count):
            row = system.rows[i]
            if row.role == SPRING:
                if row.is_stiff and row.state == FREE:
                    row.last_speed = (row.preload - row.impulse) / row.penalty
                else:
                    row.last_speed = system.speed_of(row) + row.curvature


@kernel
def stretch_springs(system: RowSystem) -> None:
    """Take each spring's own account of its value through the substep."""
    if system.has_springs:
        for i in range(system.row_count):
            row = system.rows[i]
            if row.role == SPRING:
                row.lowest = row.highest = row.lowest + system.bodies.h * row.last_speed


@kernel
def store_spring(row: Row, axis: AxisConstraint) -> None:
    axis.last_speed = row.last_speed
    axis.last_value = row.lowest
    axis.has_last_value = row.is_stiff
