"""EnergyGuard: no island leaves the solver with more kinetic energy than it was given.

Contacts and joints are passive. But their impulses are found from a warm start and in a bounded number of passes, so
an answer can be wrong by any amount. SolverBodies keeps an account of the energy that each body may have: what it began
the step with, and the work of gravity, forces, bounces, motors and springs. The work of moving
terrain and of soft contacts, which are springs too, is added here.

The constraints have changed an island's velocities from a free v by some Δv. With only a share s of that, the energy
beyond the account is a quadratic:

    excess(s) = excess(0) + s × Δvᵀ M v + s² × Δvᵀ M Δv / 2

If excess(1) is over 0, the island takes the largest share that is not, of its change and of all its impulses. Those
are equal and opposite as before, so momentum is kept. The next substep goes on from there.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.core.native import FloatArray, Floats, cclass, hot, kernel, more_floats, sqrt, vectorized
from physics.engine.core.tuning import HUGE, PUSH_SPEED
from physics.engine.core.vec import clamp, dot3, mul_add3, mul_elementwise, scaled3, set_triple, triple
from physics.engine.islands.partition import Partition
from physics.engine.islands.sums import IslandSums
from physics.engine.solver.contact_passes import ContactPasses
from physics.engine.solver.joint_passes import JointPasses
from physics.engine.solver.resistance import Resistance

# Before a substep's move, an island also has the speed that pushes overlap out, which relaxing then takes back.
PUSHING_SPEED = 0.5 * PUSH_SPEED  # m/s that it may have for that, in the mean over its mass
SCREEN_MARGIN = 1e-9  # of a body's energy: far more than the order of a sum of floats can change


@cclass
class EnergyGuard:
    bodies: SolverBodies
    partition: Partition
    contacts: ContactPasses
    joints: JointPasses
    resistance: Resistance
    sums: IslandSums
    # By slot. Once they are added up, the root of an island has the whole island's.
    excesses: FloatArray
    slopes: FloatArray
    curvatures: FloatArray
    rough_sums: FloatArray  # of the excesses, as floats
    shares: FloatArray

    def __init__(
        self, partition: Partition, contacts: ContactPasses, joints: JointPasses, resistance: Resistance
    ) -> None:
        self.partition = partition
        self.contacts = contacts
        self.joints = joints
        self.resistance = resistance
        self.bodies = self.partition.bodies
        self.sums = IslandSums()

    @hot
    def check_substep(self) -> None:
        """Limit what the substep's solve has done, before any body moves at the velocity that it gave."""
        speed = PUSHING_SPEED * self.bodies.meter
        if self.find_suspects(0.5 * speed * speed, is_solving=True):
            self.limit(self.bodies.substep_free, whole_step=False)

    @hot
    def check_step(self) -> None:
        """Limit what the whole step has done, its relaxing passes and projections included."""
        if self.find_suspects(0.0, is_solving=False):
            self.limit(self.bodies.step_free, whole_step=True)

    @hot
    def find_suspects(self, slack: float, is_solving: bool) -> bool:
        """Find each body's excess, with that much to spare for each kg. Returns whether any island may have one."""
        bodies = self.bodies
        excesses = self.excesses = more_floats(self.excesses, bodies.count)
        find_excesses(bodies, slack, excesses)
        if not any_positive(excesses, bodies.count):
            return False
        self.contacts.take_off_terrain_work(excesses, is_solving)
        if not self.has_suspect_island():
            return False
        self.contacts.take_off_spring_work(excesses, bodies.dt)  # only now, since it goes through every contact
        return self.has_suspect_island()

    @hot
    def has_suspect_island(self) -> bool:
        count = self.bodies.count
        excesses = self.excesses
        parents = self.partition.find_islands()
        sums = self.rough_sums = more_floats(self.rough_sums, count)
        # Neighbouring slots are mostly of one island, and adding those up apart spares a wait for memory at each.
        root: int = 0
        run = 0.0
        for slot in range(count):  # a root comes before the rest of its island
            sums[slot] = 0.0
            if parents[slot] != root:
                sums[root] += run
                root = parents[slot]
                run = 0.0
            run += excesses[slot] + SCREEN_MARGIN * abs(excesses[slot])
        sums[root] += run
        any_suspect: bool = False
        for slot in range(count):
            any_suspect |= is_suspect(sums[slot])
        return any_suspect

    @hot
    def limit(self, free: Floats, whole_step: bool) -> None:
        """Scale down the change from those free velocities, in each island that has an excess."""
        bodies = self.bodies
        shares = self.find_shares(free)
        bodies.work.guards += 1
        for slot in range(1, bodies.count):
            if shares[slot] < 1.0 and bodies.masses[3 * slot] > 0.0:
                change = mul_add3(bodies.velocity(slot), triple(free, slot), -1.0)
                bodies.set_velocity(slot, mul_add3(triple(free, slot), change, shares[slot]))
                set_triple(bodies.warm_start, slot, scaled3(triple(bodies.warm_start, slot), shares[slot]))
        self.contacts.scale_impulses(shares, whole_step)
        self.joints.scale_impulses(shares, whole_step)
        self.resistance.scale_forces(shares)
        for block in self.partition.blocks:
            share = shares[block.nodes[1].slot]
            if share < 1.0:
                block.scale_back(share, whole_step)

    @hot
    def find_shares(self, free: Floats) -> Floats:
        """Give each slot its island's share. Terrain has 1, so the least of its two bodies' is a constraint's."""
        bodies = self.bodies
        count = bodies.count
        parents = self.partition.find_islands()
        excesses = self.excesses
        slopes = self.slopes = more_floats(self.slopes, count)
        curvatures = self.curvatures = more_floats(self.curvatures, count)
        shares = self.shares = more_floats(self.shares, count)
        for slot in range(count):
            if is_suspect(self.rough_sums[parents[slot]]):
                change = mul_add3(bodies.velocity(slot), triple(free, slot), -1.0)
                momentum = mul_elementwise(change, triple(bodies.masses, slot))
                slopes[slot] = dot3(momentum, triple(free, slot))
                curvatures[slot] = dot3(momentum, change)
                excesses[slot] -= slopes[slot] + 0.5 * curvatures[slot]
            else:
                excesses[slot] = slopes[slot] = curvatures[slot] = 0.0
        self.sums.add_up(excesses, parents, count)
        self.sums.add_up(slopes, parents, count)
        self.sums.add_up(curvatures, parents, count)
        for slot in range(count):
            root = parents[slot]
            shares[slot] = (
                largest_share(excesses[slot], slopes[slot], curvatures[slot]) if root == slot else shares[root]
            )
        return shares


@vectorized
def find_excesses(bodies: SolverBodies, slack: float, excesses: Floats) -> None:
    for slot in range(bodies.count):
        excesses[slot] = bodies.excess_energy(slot) - slack * bodies.masses[3 * slot]


@kernel
def any_positive(numbers: Floats, count: int) -> bool:
    for i in range(count):
        if numbers[i] > 0.0:
            return True
    return False


@kernel
def is_suspect(excess: float) -> bool:
    """Whether an island has an excess that can be mended. One that has overflowed ends in SimulationError."""
    return 0.0 < excess < HUGE


@kernel
def largest_share(excess: float, slope: float, curvature: float) -> float:
    """Find the largest s up to 1 with excess + s × slope + s² × curvature / 2 ≤ 0, or else that of the least excess."""
    if excess + slope + 0.5 * curvature <= 0.0 or curvature <= 0.0:
        return 1.0
    return clamp((sqrt(max(slope * slope - 2.0 * curvature * excess, 0.0)) - slope) / curvature, 0.0, 1.0)
