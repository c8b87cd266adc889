"""Keeping a force that a program works out from positions, such as its own spring, from feeding energy in.

Such a force is read at the start of a step, and is then held while the body moves on. Spread over n substeps, it moves
the body only (n + 1) / 2n as far as an impulse at the start would. So the next force is read at a place that lags, and
a swing grows. Adding the rest of that move makes the step symplectic, and changes no velocity.

A steady force has no lag, and acts as gravity does. So only what a force differs by from its slow mean counts.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.core.native import XYA, hot
from physics.engine.core.vec import (
    add_to_triple,
    clamp,
    dot3,
    inverse,
    is_zero,
    mul_add3,
    mul_elementwise,
    scaled3,
    triple,
)
from physics.engine.state.body import DYNAMIC, BodyState

STEADY_TIME = 10.0  # s over which that mean is taken; a swing of 1 rad/s is then made up for to within 1%


@hot
def make_up_for_lag(awake: list[BodyState], bodies: SolverBodies, time: float, force_share: float) -> None:
    """Add to the solved moves of the bodies that forces act on. `time` is that at which the step began."""
    for body in awake:
        force = body.applied_force(force_share, bodies.dt)
        if body.kind != DYNAMIC or is_zero(force):
            continue
        if body.forced_until != time or is_zero(body.steady_force):
            body.steady_force = force
        body.forced_until = time + bodies.dt
        varying = mul_add3(force, body.steady_force, -1.0)
        body.steady_force = mul_add3(body.steady_force, varying, min(bodies.dt / STEADY_TIME, 1.0))
        add_to_triple(bodies.moves, body.slot, change_due_to(varying, body, bodies), 0.5 * (bodies.dt - bodies.h))


@hot
def change_due_to(force: XYA, body: BodyState, bodies: SolverBodies) -> XYA:
    """Find the change of velocity that the force has made in the step, with what holds the body."""
    impulse = scaled3(force, bodies.dt)
    if not is_held(body):
        return mul_elementwise(impulse, (body.inverse_mass, body.inverse_mass, body.inverse_inertia))
    # It can move only as it has moved. So take the force's part of the change that there was, which at rest is none.
    change = mul_add3(bodies.velocity(body.slot), (body.velocity[0], body.velocity[1], body.angular_velocity), -1.0)
    squared = dot3(change, mul_elementwise(change, triple(bodies.masses, body.slot)))
    return scaled3(change, clamp(dot3(impulse, change) * inverse(squared), -1.0, 1.0))


@hot
def is_held(body: BodyState) -> bool:
    if len(body.joints) > 0 or body.floor_friction > 0.0:
        return True
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid():
                return True
    return False
