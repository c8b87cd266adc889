"""Resistance: floor friction and rolling resistance. Few worlds have them, so they stay out of the contacts' batches.

Each is a constraint that holds a speed at zero with a bounded impulse, as friction does. So it stops a body dead, and
holds it against a lesser push.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.contacts.manager import ContactManager
from physics.engine.core.native import Floats, cclass, hot, kernel, sqrt
from physics.engine.core.vec import add_to_triple, clamp, inverse, mul_add3, norm, scaled3
from physics.engine.state.body import BodyState
from physics.engine.state.contact import ContactPair


@cclass
class Resistance:
    bodies: SolverBodies
    sliding: list[BodyState]  # those with floor friction, in no set order: none affects another
    rolling: list[ContactPair]

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        self.sliding = []
        self.rolling = []

    @hot
    def prepare(self, contacts: ContactManager) -> None:
        if contacts.has_rolling:
            for pair in contacts.active:
                if pair.is_solid():
                    limit = max_rolling_torque(pair)
                    pair.rolling_torque = clamp(pair.rolling_torque, -limit, limit)
                    if limit > 0.0:
                        self.rolling.append(pair)

    @hot
    def warm_start(self) -> None:
        for body in self.sliding:
            add_to_triple(self.bodies.velocities, body.slot, body.floor_force, self.bodies.h)
        for pair in self.rolling:
            self.twist(pair, pair.rolling_torque)

    @hot
    def solve(self) -> None:
        bodies = self.bodies
        for body in self.sliding:
            old = body.floor_force
            limit = body.floor_friction
            x, y, angular = mul_add3(old, bodies.velocity(body.slot), -bodies.rate)
            share = limit / max(norm((x, y)), limit)
            angular_limit = limit * sqrt(body.mass * body.inverse_inertia)
            body.floor_force = (x * share, y * share, clamp(angular, -angular_limit, angular_limit))
            add_to_triple(bodies.velocities, body.slot, mul_add3(body.floor_force, old, -1.0), bodies.h)
        for pair in self.rolling:
            a = pair.body_a
            b = pair.body_b
            limit = max_rolling_torque(pair)
            spin = bodies.velocity(b.slot)[2] - bodies.velocity(a.slot)[2]
            wanted = pair.rolling_torque - spin * bodies.rate * inverse(a.inverse_inertia + b.inverse_inertia)
            self.twist(pair, clamp(wanted, -limit, limit) - pair.rolling_torque)
            pair.rolling_torque = clamp(wanted, -limit, limit)

    @hot
    def scale_forces(self, shares: Floats) -> None:
        for body in self.sliding:
            body.floor_force = scaled3(body.floor_force, shares[body.slot])
        for pair in self.rolling:
            pair.rolling_torque *= min(shares[pair.body_a.slot], shares[pair.body_b.slot])

    @kernel
    def twist(self, pair: ContactPair, torque: float) -> None:
        bodies = self.bodies
        a = pair.body_a
        b = pair.body_b
        bodies.nudge(a.slot, (0.0, 0.0), 0.0, -torque * bodies.h * a.inverse_inertia)
        bodies.nudge(b.slot, (0.0, 0.0), 0.0, torque * bodies.h * b.inverse_inertia)


@kernel
def max_rolling_torque(pair: ContactPair) -> float:
    """Bound the torque that resists rolling by the last step's load, which is known however the pair is solved."""
    return pair.rolling_lever * (pair.normal_force[0] + pair.normal_force[1])
