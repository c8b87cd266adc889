"""VirtualMasses: inertia that a body has only while a step is solved.

A body in a fluid has to accelerate some of the fluid too. And damping acts on what a force adds within a substep, as
well as on the speed that was there, which is the same as a little more mass. Either way the forces stay as they are. So
a body at rest presses down with its true weight, and one that falls reaches the true terminal speed.
"""

from __future__ import annotations

from physics.engine.core.native import cclass, hot, kernel
from physics.engine.core.vec import mul_elementwise
from physics.engine.state.body import BodyState


@cclass
class VirtualMasses:
    bodies: list[BodyState]  # that have some in this step

    def __init__(self) -> None:
        self.bodies = []

    @hot
    def scale(self, body: BodyState, linear: float, angular: float) -> None:
        """Multiply the body's mass and inertia, and divide its accelerations."""
        if body.own_mass == 0.0:
            body.own_mass = body.mass
            body.own_inertia = body.inertia
            self.bodies.append(body)
        body.set_masses(body.mass * linear, body.inertia * angular)
        body.acceleration = mul_elementwise(body.acceleration, (1.0 / linear, 1.0 / linear, 1.0 / angular))

    @hot
    def take_away(self) -> None:
        for body in self.bodies:
            body.set_masses(body.own_mass, body.own_inertia)
            body.own_mass = 0.0
        del self.bodies[:]


@kernel
def damping_inertia(x: float) -> float:
    """Give the factor by which damping of x in a substep adds to a mass: x / (1 - decay(x))."""
    return (1.0 + x + 0.5 * x * x) / (1.0 + 0.5 * x)
