"""Row: one scalar constraint between two bodies, in the one form that joints, stiff contacts and impacts all take.

    impulse = clamp(preload - weight × (J v - target), low, high)

J v is the speed along the row once the impulse has acted. A huge weight makes the row rigid, and a small one makes it a
damper. A preload is a spring's force; or it is the impulse so far, so that solving again takes up what the weight gave.
"""

from __future__ import annotations

from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, XYA, cclass, kernel
from physics.engine.state.body import BodyState
from physics.engine.vec import add_to_triple, clamp, dot, dot3, each_times

FREE = 0
AT_LOW = 1
AT_HIGH = 2


@cclass
class Row:
    body_a: BodyState
    body_b: BodyState
    slot_a: int
    slot_b: int
    inverse_mass_a: XYA
    inverse_mass_b: XYA
    jacobian_a: XYA
    jacobian_b: XYA
    response: float  # J M⁻¹ Jᵀ: the speed for a unit of impulse, and one over the effective mass
    turns: bool  # and does nothing else
    unit: float  # of its speed: a metre, or 1 for a row that turns

    weight: float
    target: float
    preload: float
    low: float
    high: float
    is_firm: bool  # its preload is its impulse so far
    friction: float  # for a row of friction: its bounds are this times the impulses of
    normals: int  # this many rows before it

    impulse: float
    bound: int  # FREE, or which one it is at

    # The direct solver's scratch.
    last_bound: int
    gain: float
    change: float
    speed_change: float
    excess: float
    prices: XY  # of the low bound and the high
    barriers: XY

    @kernel
    def read_bodies(self) -> None:
        """In each step, before the rest."""
        a, b = self.body_a, self.body_b
        self.slot_a, self.inverse_mass_a = a.slot, (a.inverse_mass, a.inverse_mass, a.inverse_inertia)
        self.slot_b, self.inverse_mass_b = b.slot, (b.inverse_mass, b.inverse_mass, b.inverse_inertia)

    @kernel
    def point(self, bodies: SolverBodies, direction: XY, lever_a: float, lever_b: float) -> None:
        """Its speed is direction · (b's velocity - a's) + lever_b × b's spin - lever_a × a's spin."""
        self.point_each(bodies, direction, direction, lever_a, lever_b)

    @kernel
    def point_each(self, bodies: SolverBodies, way_a: XY, way_b: XY, lever_a: float, lever_b: float) -> None:
        """The same with a direction for each body."""
        a, b, on_a, on_b = self.inverse_mass_a, self.inverse_mass_b, dot(way_a, way_a), dot(way_b, way_b)
        self.jacobian_a, self.jacobian_b = (-way_a[0], -way_a[1], -lever_a), (way_b[0], way_b[1], lever_b)
        self.turns = on_a + on_b == 0.0
        self.unit = 1.0 if self.turns else bodies.meter
        self.response = a[0] * on_a + b[0] * on_b + a[2] * lever_a * lever_a + b[2] * lever_b * lever_b

    @kernel
    def speed(self, bodies: SolverBodies) -> float:
        return dot3(self.jacobian_a, bodies.velocity(self.slot_a)) + dot3(self.jacobian_b, bodies.velocity(self.slot_b))

    @kernel
    def apply(self, bodies: SolverBodies, impulse: float) -> None:
        add_to_triple(bodies.velocities, self.slot_a, each_times(self.jacobian_a, self.inverse_mass_a), impulse)
        add_to_triple(bodies.velocities, self.slot_b, each_times(self.jacobian_b, self.inverse_mass_b), impulse)

    @kernel
    def add(self, bodies: SolverBodies, change: float) -> None:
        self.apply(bodies, change)
        self.impulse += change

    @kernel
    def solve_alone(self, bodies: SolverBodies) -> float:
        """One Gauss-Seidel step. Returns the change in its speed, in m/s or rad/s."""
        excess = self.speed(bodies) - self.response * self.impulse - self.target
        impulse = (self.preload - self.weight * excess) / (1.0 + self.weight * self.response)
        change = clamp(impulse, self.low, self.high) - self.impulse if self.response > 0.0 else 0.0
        self.add(bodies, change)
        return abs(change) * self.response / self.unit

    @kernel
    def guess_bound(self) -> None:
        self.bound = AT_LOW if self.impulse <= self.low else AT_HIGH if self.impulse >= self.high else FREE
