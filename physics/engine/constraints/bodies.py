"""SolverBodies: the awake bodies' numbers in flat arrays, which both solvers and all constraints work on."""

from __future__ import annotations

from physics.engine.constraints.virtual_mass import VirtualMasses
from physics.engine.constraints.work import Work
from physics.engine.core.native import XY, XYA, FloatArray, Floats, cclass, hot, kernel, more_floats, vectorized
from physics.engine.core.tuning import CHORD_ENERGY, HUGE, SLEEP_SPEED
from physics.engine.core.vec import (
    add_to_triple,
    clamp,
    dot3,
    mul_add3,
    mul_elementwise,
    rotation_of,
    set_triple,
    triple,
)
from physics.engine.state.body import DYNAMIC, BodyState

MAX_RIM_TRAVEL = 0.4  # m in a substep: MAX_TURN on a 1 m body; a smaller one in no mechanism may go as far

RISE_SPEED = 0.3  # m/s at which soft contacts may lift what has sunk into them: it would hop under 5 mm


@cclass
class SolverBodies:
    """The awake bodies, by slot. Most arrays have x, y and angle for each. Slot 0 stands for all that is not moving."""

    meter: float
    count: int  # of slots
    dt: float  # s, the length of the step
    time_left: float  # s, of all the steps that the program has asked for
    h: float  # s, the length of a substep
    rate: float  # 1 / h
    base_rate: float  # the `rate` of a standard step, which sets the stiffness; it is no higher than `rate`
    top_spin: float  # rad/s
    top_rim_speed: float
    work: Work  # of this step
    virtual_masses: VirtualMasses

    velocities: FloatArray
    moves: FloatArray  # so far in this step
    kicks: FloatArray  # what gravity and forces add to the velocity in a substep
    decays: FloatArray  # the share of the velocity that damping leaves
    top_speeds: FloatArray
    warm_start: FloatArray  # what the contacts' present impulses add to the velocity

    # The account that solver/energy_guard.py checks.
    masses: FloatArray  # 0 for terrain
    allowed: FloatArray  # twice the kinetic energy that it may have. Only the sum of the three has a meaning
    substep_free: FloatArray  # the velocity that it would have with no constraint in this substep
    step_free: FloatArray  # the velocity that it would have with no constraint in this step
    # These have one number for each slot.
    rotation_radii: FloatArray
    angles: FloatArray  # at the start of the step
    cosines: FloatArray  # of the angles at the end of the step
    sines: FloatArray

    def __init__(self) -> None:
        self.work = Work()
        self.virtual_masses = VirtualMasses()

    @hot
    def begin(self, dt: float, substeps: int, base_rate: float, max_turn: float, meter: float) -> None:
        self.meter = meter
        self.dt = dt
        h = dt / substeps
        self.work.clear()
        self.base_rate = min(base_rate, 1.0 / h)
        self.top_rim_speed = MAX_RIM_TRAVEL * meter / h
        self.h = h
        self.rate = 1.0 / h
        self.top_spin = max_turn / h

    @hot
    def make_room(self, bodies: int) -> None:
        size = 3 * (bodies + 1)
        self.velocities = more_floats(self.velocities, size)
        self.moves = more_floats(self.moves, size)
        self.kicks = more_floats(self.kicks, size)
        self.decays = more_floats(self.decays, size)
        self.top_speeds = more_floats(self.top_speeds, size)
        self.warm_start = more_floats(self.warm_start, size)
        self.masses = more_floats(self.masses, size)
        self.allowed = more_floats(self.allowed, size)
        self.substep_free = more_floats(self.substep_free, size)
        self.step_free = more_floats(self.step_free, size)
        self.rotation_radii = more_floats(self.rotation_radii, bodies + 1)
        self.angles = more_floats(self.angles, bodies + 1)
        self.cosines = more_floats(self.cosines, bodies + 1)
        self.sines = more_floats(self.sines, bodies + 1)
        self.count = bodies + 1
        self.start(0, (0.0, 0.0, 0.0))
        set_triple(self.kicks, 0, (0.0, 0.0, 0.0))
        set_triple(self.masses, 0, (0.0, 0.0, 0.0))
        set_triple(self.allowed, 0, (0.0, 0.0, 0.0))

    @kernel
    def load(self, body: BodyState) -> None:
        slot = body.slot
        h = self.h
        push = body.acceleration
        dynamic: bool = body.kind == DYNAMIC
        self.start(slot, (body.velocity[0], body.velocity[1], body.angular_velocity))
        set_triple(self.kicks, slot, (h * push[0], h * push[1], h * push[2]))
        linear = decay(h * (body.damping + body.drag)) if dynamic else 1.0
        angular = decay(h * (body.angular_damping + body.drag)) if dynamic else 1.0
        set_triple(self.decays, slot, (linear, linear, angular))
        top_spin = self.top_spin if dynamic and body.rotation_radius > 0.0 else HUGE
        if 0.0 < body.rotation_radius * top_spin < self.top_rim_speed:
            top_spin = self.top_rim_speed / body.rotation_radius  # a small body cannot reach far
        self.rotation_radii[slot] = body.rotation_radius
        self.angles[slot] = body.start[2]
        set_triple(self.top_speeds, slot, (HUGE, HUGE, top_spin))
        self.open_account(body)

    @kernel
    def open_account(self, body: BodyState) -> None:
        """Allow the body the kinetic energy that it has, and what is too little to see."""
        slot = body.slot
        velocity = self.velocity(slot)
        masses: XYA = (body.mass, body.mass, body.inertia)
        twice_energy = dot3(velocity, mul_elementwise(velocity, masses))
        lifting = 2.0 * (abs(body.acceleration[0]) + abs(body.acceleration[1])) * self.dt * RISE_SPEED * self.meter
        creep = SLEEP_SPEED * self.meter
        allowed = (1.0 + CHORD_ENERGY) * twice_energy + body.mass * (lifting + creep * creep)
        set_triple(self.masses, slot, masses)
        set_triple(self.allowed, slot, (allowed, 0.0, 0.0))
        set_triple(self.step_free, slot, velocity)

    @kernel
    def credit(self, slot: int, work: float) -> None:
        """Add the work of a motor, a spring or moving terrain to a body's account."""
        self.allowed[3 * slot] += 2.0 * work

    @kernel
    def credit_bounce(self, slot: int, before: XYA) -> None:
        """Take a body's change from that velocity into its account. An impact sees to its own energy."""
        after = self.velocity(slot)
        change = mul_add3(after, before, -1.0)
        work = 0.5 * dot3(mul_elementwise(change, triple(self.masses, slot)), mul_add3(after, before, 1.0))
        self.credit(slot, max(work, 0.0))
        add_to_triple(self.step_free, slot, change, 1.0)

    @kernel
    def excess_energy(self, slot: int) -> float:
        velocity = self.velocity(slot)
        x, y, angular = triple(self.allowed, slot)
        return 0.5 * (dot3(velocity, mul_elementwise(velocity, triple(self.masses, slot))) - (x + y + angular))

    @kernel
    def limit_spin(self, body: BodyState) -> None:
        """Limit the spin of a body in a mechanism, however small it is: its joints are linear in the turn."""
        if body.rotation_radius > 0.0:
            self.top_speeds[3 * body.slot + 2] = self.top_spin

    @kernel
    def start(self, slot: int, velocity: XYA) -> None:
        self.set_velocity(slot, velocity)
        set_triple(self.moves, slot, (0.0, 0.0, 0.0))
        set_triple(self.warm_start, slot, (0.0, 0.0, 0.0))

    @kernel
    def velocity(self, slot: int) -> XYA:
        return triple(self.velocities, slot)

    @kernel
    def set_velocity(self, slot: int, velocity: XYA) -> None:
        set_triple(self.velocities, slot, velocity)

    @kernel
    def move(self, slot: int) -> XYA:
        return triple(self.moves, slot)

    @kernel
    def next_force(self, force: float, impulse: float) -> float:
        """The warm start after a substep that ended with this impulse.

        In a very short substep the change is mostly impact, so it is divided by the standard substep's length.
        """
        return force + (impulse - force * self.h) * self.base_rate

    @kernel
    def nudge(self, slot: int, direction: XY, linear: float, angular: float) -> None:
        x, y, spin = self.velocity(slot)
        self.set_velocity(slot, (x + direction[0] * linear, y + direction[1] * linear, spin + angular))

    @kernel
    def integrate_velocities(self) -> None:
        """Apply damping, gravity and forces, and warm start the contacts.

        A contact's Jacobian is fixed through a step. So applying its impulses again only adds again all that they
        have done to each body, which takes no pass over the contacts.
        """
        accelerate_all(self)

    @kernel
    def track_warm_start(self, sign: float) -> None:
        """Called with -1 before a pass over the contacts and with 1 after it, this notes what the pass did."""
        add_to_all(3 * self.count, self.warm_start, self.velocities, sign)

    @kernel
    def integrate_positions(self) -> None:
        add_to_all(3 * self.count, self.moves, self.velocities, self.h)
        self.time_left -= self.h

    @kernel
    def find_rotations(self) -> None:
        rotate_all(self.count, self.cosines, self.sines, self.angles, self.moves)

    @kernel
    def largest(self) -> float:
        """A bound on every velocity and move. It is NaN if any of them is."""
        total = 0.0
        for slot in range(1, self.count):
            velocity = self.velocity(slot)
            move = self.move(slot)
            total += abs(velocity[0]) + abs(velocity[1]) + abs(velocity[2]) + abs(move[0]) + abs(move[1]) + abs(move[2])
        return total


@vectorized
def accelerate_all(bodies: SolverBodies) -> None:
    velocities = bodies.velocities
    decays = bodies.decays
    kicks = bodies.kicks
    tops = bodies.top_speeds
    warm_start = bodies.warm_start
    masses = bodies.masses
    allowed = bodies.allowed
    substep_free = bodies.substep_free
    step_free = bodies.step_free
    for i in range(3, 3 * bodies.count):
        old = velocities[i]
        free = clamp(old * decays[i] + kicks[i], -tops[i], tops[i])
        velocities[i] = free + warm_start[i]
        substep_free[i] = free
        step_free[i] += free - old
        allowed[i] += masses[i] * (free - old) * (free + old)


@vectorized
def add_to_all(end: int, numbers: Floats, others: Floats, factor: float) -> None:
    for i in range(3, end):
        numbers[i] += factor * others[i]


@vectorized
def rotate_all(count: int, cosines: Floats, sines: Floats, angles: Floats, moves: Floats) -> None:
    for slot in range(1, count):
        cosines[slot], sines[slot] = rotation_of(angles[slot] + moves[3 * slot + 2])


@kernel
def decay(x: float) -> float:
    """Close to exp(-x), and between 0 and 1 however large x is."""
    return 1.0 if x == 0.0 else 1.0 / (1.0 + x + 0.5 * x * x)
