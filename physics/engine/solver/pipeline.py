"""Pipeline: the parts of a step that soft.py and lite.py each do in their own way, and what the two share."""

from __future__ import annotations

from physics.engine.collision.manifold import ContactManifold
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.virtual_mass import damping_inertia
from physics.engine.contacts.manager import ContactManager, NarrowPhase
from physics.engine.contacts.paths import Paths
from physics.engine.core.native import XYA, cclass, cfunc, hot, kernel, prefetching
from physics.engine.core.tuning import HUGE, SPECULATIVE
from physics.engine.core.vec import dot, mul_add, scaled
from physics.engine.islands.mechanisms import Mechanisms
from physics.engine.islands.partition import choose_direct_joints
from physics.engine.islands.sleep import Islands
from physics.engine.solver.fields import ForceFields
from physics.engine.solver.joint_passes import JointPasses
from physics.engine.solver.resistance import Resistance
from physics.engine.state.body import DYNAMIC, BodyState, proxy_of_body
from physics.engine.state.contact import UNDECIDED, ContactPair
from physics.engine.state.world import WorldState
from physics.values.limits import LARGEST

SLOWEST_GROWTH = 0.1  # 1/s; kinetic energy that grows faster, as a toppling pole's does, keeps an island awake


class Runaway(Exception):
    """A body, the only argument, would pass the engine's limits. No body has been moved."""


@cclass
class Pipeline(NarrowPhase):
    world: WorldState
    contacts: ContactManager
    islands: Islands
    joints: JointPasses
    resistance: Resistance
    fields: ForceFields
    paths: Paths
    mechanisms: Mechanisms
    is_lite: bool  # whether it solves only welds directly, and other joints oldest first
    bodies: SolverBodies
    manifold: ContactManifold  # scratch

    # Of this step.
    dt: float
    force_share: float  # of the step, for which the forces act
    furthest: float  # a bound on the bodies' coordinates and angles
    longest_arm: float  # a bound on the distance from a body's origin to its centre
    runaway: BodyState | None  # the oldest whose predicted move is beyond the limits
    sleepers: list[BodyState]  # that the narrow phase has found touched
    one_way_pairs: list[ContactPair]  # that the narrow phase has given points
    changed_pairs: list[ContactPair]  # that may have an event to report

    @cfunc
    def set_up(self, world: WorldState, islands: Islands) -> None:
        self.world = world
        self.contacts = islands.contacts
        self.islands = islands
        self.mechanisms = islands.mechanisms
        self.bodies = SolverBodies()
        self.manifold = ContactManifold()
        self.sleepers = []
        self.one_way_pairs = []
        self.joints = JointPasses(self.bodies)
        self.resistance = Resistance(self.bodies)
        self.fields = ForceFields(world, self.bodies)
        self.paths = Paths()
        self.changed_pairs = []
        for body in islands.awake:  # another solver may have shared out their joints
            self.mechanisms.note_body(body)

    @cfunc
    def predict(self, dt: float, force_share: float) -> None:
        """Load the awake bodies, and sweep their AABBs along the moves that the narrow phase should expect."""

    @cfunc
    def collide(self) -> None:
        """Give the pairs their points, and wake what they touch."""

    @cfunc
    def solve(self) -> None:
        """Find each body's velocity and move and each pair's outcome, and list the `changed_pairs`."""

    @cfunc
    def move(self) -> None:
        """Put the bodies where the solver found them to go."""

    @hot
    def load_bodies(self, mean_time: float, lookahead: float) -> None:
        """Load the awake bodies into the solver's arrays, and predict their moves.

        A predicted move is `lookahead` seconds at the velocity that the body will have in `mean_time` seconds.
        """
        self.bodies.make_room(len(self.islands.awake))
        self.furthest = self.longest_arm = 0.0
        del self.fields.immersed[:]
        del self.resistance.sliding[:]
        del self.resistance.rolling[:]
        for body in prefetching(self.islands.awake, proxy_of_body):
            x, y = body.center
            body.last_move = (x - body.start[0], y - body.start[1], body.angle - body.start[2])
            if body.pushed_for > 0.0:
                body.last_move = (0.0, 0.0, 0.0)  # undoing overlap does not count as motion
            body.start = (x, y, body.angle)
            self.load_body(body)
            self.predict_move(body, mean_time, lookahead)
            self.furthest = max(self.furthest, abs(x), abs(y), abs(body.angle))
            self.longest_arm = max(self.longest_arm, abs(body.local_center[0]) + abs(body.local_center[1]))
        if self.contacts.has_fields and self.runaway is None:
            self.apply_fields(mean_time, lookahead)
        if self.runaway is not None:
            self.abandon(self.runaway)

    @kernel
    def predict_move(self, body: BodyState, mean_time: float, lookahead: float) -> None:
        push = body.acceleration
        vx, vy = mul_add(body.velocity, (push[0], push[1]), mean_time)
        spin = body.angular_velocity + mean_time * push[2]
        if within_limits((vx, vy, spin)):
            body.move = (lookahead * vx, lookahead * vy, lookahead * spin)
            self.contacts.sweep_aabbs(body)
        elif self.runaway is None or body.id < self.runaway.id:
            self.runaway = body

    @hot
    def apply_fields(self, mean_time: float, lookahead: float) -> None:
        """Apply the fields to the bodies that are in one, or will come to one in this step."""
        if lookahead == 0.0:
            for body in self.islands.awake:
                self.predict_move(body, mean_time, self.dt)
        self.contacts.find_new_pairs()
        for body in self.islands.awake:
            if (body.kind == DYNAMIC and self.fields.apply(body)) or lookahead == 0.0:
                self.predict_move(body, mean_time, lookahead)

    @hot
    def load_body(self, body: BodyState) -> None:
        body.acceleration = self.acceleration_of(body)
        body.drag = 0.0
        body.is_in_fluid = False
        body.is_adrift = False
        body.last_added_mass = body.added_mass
        body.added_mass = 0.0
        if body.damping + body.angular_damping > 0.0 and body.kind == DYNAMIC:
            h = self.bodies.h
            self.bodies.virtual_masses.scale(
                body, damping_inertia(h * body.damping), damping_inertia(h * body.angular_damping)
            )
        self.bodies.load(body)
        if body.floor_friction > 0.0 and body.kind == DYNAMIC:
            self.resistance.sliding.append(body)

    @kernel
    def acceleration_of(self, body: BodyState) -> XYA:
        if body.kind != DYNAMIC:
            return 0.0, 0.0, 0.0
        x, y = scaled(self.world.gravity, body.gravity_scale)
        if not self.world.has_forces:
            return x, y, 0.0
        force = body.applied_force(self.force_share, self.dt)
        return x + body.inverse_mass * force[0], y + body.inverse_mass * force[1], body.inverse_inertia * force[2]

    @hot
    def update_contacts(self) -> None:
        """Give every awake pair its points. A touch wakes an island, which is predicted to stay still."""
        contacts = self.contacts
        awake = self.islands.awake
        loaded = len(awake)
        del self.one_way_pairs[:]
        contacts.update(self)
        while len(self.sleepers) > 0:
            done = len(contacts.near)
            while len(self.sleepers) > 0:
                self.islands.wake(self.sleepers.pop())
            contacts.find_new_pairs()
            contacts.update_from(done, self)
        self.islands.wake_joined()
        self.bodies.make_room(len(awake))
        for i in range(loaded, len(awake)):
            self.load_body(awake[i])
            if contacts.has_fields and awake[i].kind == DYNAMIC:
                self.fields.apply(awake[i])
            self.furthest = HUGE

    @hot
    def note_points(self, pair: ContactPair) -> None:
        """List a pair that has just got its points, if it touches a sleeper or has a one-way shape."""
        if pair.count == 0 or pair.sensor:
            pair.side = UNDECIDED
            return
        other = pair.body_b if pair.body_a.awake else pair.body_a
        if not other.awake and other.kind == DYNAMIC:
            self.sleepers.append(other)
        if pair.one_way:
            self.one_way_pairs.append(pair)

    @hot
    def update_mechanisms(self) -> None:
        """Bring the mechanisms up to date, and share their joints out between the direct solver and iteration."""
        first_new = self.mechanisms.rebuild()
        for i in range(first_new, len(self.mechanisms.awake)):
            mechanism = self.mechanisms.awake[i]
            choose_direct_joints(mechanism, welds_only=self.is_lite)
            self.mechanisms.has_changed |= mechanism.has_iterated_joints()
        if self.mechanisms.has_changed:
            self.joints.take(self.mechanisms.awake, self.is_lite)
            self.mechanisms.has_changed = False
        for mechanism in self.mechanisms.awake:
            if mechanism.has_drag:
                mechanism.weigh()

    @hot
    def forget_joints(self) -> None:
        for mechanism in self.mechanisms.awake:
            for joint in mechanism.joints:
                joint.forget_forces()
            for body in mechanism.members:
                body.joint_acceleration = (0.0, 0.0, 0.0)

    @hot
    def check_limits(self) -> None:
        """Abandon the step if it would take any body beyond the limits on speeds and coordinates."""
        bodies = self.bodies
        if bodies.largest() + self.furthest + self.longest_arm <= LARGEST:
            return
        runaway: BodyState | None = None
        for body in self.islands.awake:
            move = bodies.move(body.slot)
            arm = abs(body.local_center[0]) + abs(body.local_center[1])
            x, y = abs(body.center[0] + move[0]) + arm, abs(body.center[1] + move[1]) + arm
            if not (within_limits(bodies.velocity(body.slot)) and within_limits((x, y, body.angle + move[2]))):
                runaway = body if runaway is None or body.id < runaway.id else runaway
        if runaway is not None:
            self.forget_joints()
            self.abandon(runaway)

    @cfunc
    def abandon(self, runaway: BodyState) -> None:
        self.bodies.virtual_masses.take_away()
        for body in self.islands.awake:
            body.forget_last_move()
            body.floor_force = (0.0, 0.0, 0.0)
        for pair in self.resistance.rolling:
            pair.rolling_torque = 0.0
        raise Runaway(runaway)

    @hot
    def move_body(self, body: BodyState) -> float:
        """Take the solver's velocity and move. Returns how far the body strayed from its predicted move."""
        velocity = self.bodies.velocity(body.slot)
        move = self.bodies.move(body.slot)
        predicted = body.move
        body.predicted_travel = abs(predicted[0]) + abs(predicted[1])
        strayed = abs(move[0] - predicted[0]) + abs(move[1] - predicted[1])
        strayed += abs(move[2] - predicted[2]) * body.rotation_radius
        if self.world.allow_sleep:
            growth = 1.0 + SLOWEST_GROWTH * self.dt
            sliding = velocity[0] * velocity[0] + velocity[1] * velocity[1] - growth * dot(body.velocity, body.velocity)
            turning = velocity[2] * velocity[2] - growth * body.angular_velocity * body.angular_velocity
            body.energy_gain = body.mass * sliding + body.inertia * turning
        body.velocity = (velocity[0], velocity[1])
        body.angular_velocity = velocity[2]
        body.move = move
        if strayed > 0.5 * SPECULATIVE * self.world.meter:  # or else its swept AABBs have room for it
            self.contacts.sweep_aabbs(body)
        elif self.contacts.has_sensors:
            for proxy in body.proxies:
                if proxy.shape.sensor:
                    self.contacts.sweep_aabb(proxy, move)
        body.finish_move((self.bodies.cosines[body.slot], self.bodies.sines[body.slot]))
        if self.world.has_forces:
            body.pending_impulse = body.step_force = (0.0, 0.0, 0.0)
        return strayed


@kernel
def within_limits(numbers: XYA) -> bool:
    """Whether all three are within the limit on speeds and coordinates. NaN is not."""
    return abs(numbers[0]) <= LARGEST and abs(numbers[1]) <= LARGEST and abs(numbers[2]) <= LARGEST
