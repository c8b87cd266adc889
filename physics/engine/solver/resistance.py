"""Resistance: floor friction and rolling resistance. Few worlds have them, so they stay out of the contacts' batches.

Each is a constraint that holds a speed at zero with a bounded impulse, as friction does. So it stops a body dead, and
holds it against a lesser push.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.contact_batch import ContactBatch
from physics.engine.contacts.manager import ContactManager
from physics.engine.core.native import Array, Floats, cclass, hot, kernel, more_structs, sqrt, struct
from physics.engine.core.vec import add_to_triple, clamp, inverse, mul_add3, scaled3
from physics.engine.state.body import BodyState
from physics.engine.state.contact import ContactPair


@struct
class RollingLoad:
    force: float  # that presses the pair together, as of the last substep
    impulse_so_far: float  # in this step, that has been counted


@cclass
class Resistance:
    bodies: SolverBodies
    sliding: list[BodyState]  # those with floor friction, in no set order: none affects another
    rolling: list[ContactPair]
    loads: Array[RollingLoad]  # of each

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        self.sliding = []
        self.rolling = []

    @hot
    def prepare(self, contacts: ContactManager) -> None:
        if contacts.has_rolling:
            for pair in contacts.active:
                if pair.is_solid() and pair.rolling_lever > 0.0:
                    self.loads = more_structs(self.loads, len(self.rolling) + 1, RollingLoad)
                    load = self.loads[len(self.rolling)]
                    load.force = pair.normal_force[0] + pair.normal_force[1]
                    load.impulse_so_far = 0.0
                    self.rolling.append(pair)

    @hot
    def update_loads(self, pool: list[ContactBatch], is_first_substep: bool) -> None:
        """Count each normal impulse once, a substep after it acts. Those of landings and bounces count too."""
        for i in range(len(self.rolling)):
            pair = self.rolling[i]
            load = self.loads[i]
            total = pool[pair.batch].total1[pair.lane] + pool[pair.batch].total2[pair.lane]
            carried = load.force if is_first_substep else 0.0
            load.force = carried + max(total - load.impulse_so_far, 0.0) * self.bodies.rate
            load.impulse_so_far = total

    @hot
    def warm_start(self) -> None:
        for body in self.sliding:
            add_to_triple(self.bodies.velocities, body.slot, body.floor_force, self.bodies.h)
        for i in range(len(self.rolling)):
            pair = self.rolling[i]
            limit = pair.rolling_lever * self.loads[i].force
            pair.rolling_torque = clamp(pair.rolling_torque, -limit, limit)
            self.twist(pair, pair.rolling_torque)

    @hot
    def solve(self) -> None:
        bodies = self.bodies
        for body in self.sliding:
            self.rub_on_floor(body)
        for i in range(len(self.rolling)):
            pair = self.rolling[i]
            a, b = pair.body_a, pair.body_b
            limit = pair.rolling_lever * self.loads[i].force
            spin = bodies.velocity(b.slot)[2] - bodies.velocity(a.slot)[2]
            wanted = pair.rolling_torque - spin * bodies.rate * inverse(a.inverse_inertia + b.inverse_inertia)
            self.twist(pair, clamp(wanted, -limit, limit) - pair.rolling_torque)
            pair.rolling_torque = clamp(wanted, -limit, limit)

    @hot
    def rub_on_floor(self, body: BodyState) -> None:
        """Slow the body's sliding and turning, which share one elliptical limit (Goyal, Ruina and Papadopoulos)."""
        bodies = self.bodies
        old = body.floor_force
        limit = body.floor_friction * body.own_share()
        x, y, angular = mul_add3(old, bodies.velocity(body.slot), -bodies.rate)
        size = sqrt(x * x + y * y + angular * angular * body.inertia * body.inverse_mass)
        body.floor_force = scaled3((x, y, angular), limit / max(size, limit))
        add_to_triple(bodies.velocities, body.slot, mul_add3(body.floor_force, old, -1.0), bodies.h)

    @hot
    def scale_forces(self, shares: Floats) -> None:
        for body in self.sliding:
            body.floor_force = scaled3(body.floor_force, shares[body.slot])
        for pair in self.rolling:
            pair.rolling_torque *= min(shares[pair.body_a.slot], shares[pair.body_b.slot])

    @kernel
    def twist(self, pair: ContactPair, torque: float) -> None:
        bodies = self.bodies
        a, b = pair.body_a, pair.body_b
        bodies.nudge(a.slot, (0.0, 0.0), 0.0, -torque * bodies.h * a.inverse_inertia)
        bodies.nudge(b.slot, (0.0, 0.0), 0.0, torque * bodies.h * b.inverse_inertia)
