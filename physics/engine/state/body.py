"""BodyState: the record of a rigid body."""

from __future__ import annotations

from bisect import bisect_left, insort
from typing import TYPE_CHECKING, Any

from physics.engine.collision.mass_data import MassData, area_data
from physics.engine.collision.time_of_impact import Sweep
from physics.engine.core.native import (
    XY,
    XYA,
    Cached,
    Four,
    Pose,
    Saved,
    Scratch,
    Small,
    cclass,
    cfunc,
    hot,
    kernel,
    prefetch,
    untracked,
)
from physics.engine.core.tuning import BARE_RADIUS, CORNER_BYTES, HEAD_BYTES, HUGE
from physics.engine.core.vec import (
    clamp,
    dot,
    inverse,
    left_of,
    minus,
    mul_add,
    mul_add3,
    pose_at,
    rotate,
    rotation_of,
    world_point,
)
from physics.values.limits import HEAVIEST, LARGEST

if TYPE_CHECKING:
    from physics.engine.state.joint import JointState
    from physics.engine.state.shape import Proxy, ShapeState

BARE_MASS = 1.0  # kg, of a dynamic body with no solid shape


STATIC = 0
KINEMATIC = 1
DYNAMIC = 2

NOT_KNOWN = -1.0  # the added mass of a body that has just been put where it is

NO_JOINTS: list[Any] = []  # one list for all the bodies that have none


@cclass
@untracked
class BodyState(Sweep):
    """A rigid body. Its pose and angle say where it is, and the centre follows from them.

    The order of the fields matters for speed. A loop over pairs prefetches only the first HEAD_BYTES of a body, and a
    loop over bodies the first RECORD_BYTES. So what a pair reads comes first, and what only an edit reads comes last.
    """

    # What a pair reads.
    slot: Small  # its place, from 1, among the awake bodies and in the solver's arrays; otherwise 0
    kind: Saved[Small]
    center: XY  # of mass, in the world
    inverse_mass: float
    inverse_inertia: float
    last_move: Scratch[XYA]  # in the step before this one
    rotation_radius: float  # the greatest of its solid proxies'
    inner_radius: float  # the mean of theirs, by area
    joints: list[JointState]
    velocity: Saved[XY]
    angular_velocity: Saved[float]
    may_be_on_curve: Scratch[bool]  # in this step: it is a ball that touches several pieces of terrain
    is_pushed: Scratch[bool]  # in this step, to undo overlap
    is_in_fluid: Scratch[bool]
    is_adrift: Scratch[bool]  # whether a fluid is still moving it
    fixed_rotation: Saved[bool]
    is_dirty: bool  # whether it waits for its mechanism to be found
    alive: bool
    enabled: Saved[bool]

    # What else every step reads.
    acceleration: Scratch[XYA]  # in this step, from gravity and forces
    only_proxy: Proxy | None  # if it moves and has just one: reading the list would be one more cache miss
    id: int
    node: Small  # its place in the last set of constraints that listed it
    swept_index: Scratch[Small]  # its place, from 1, among the bodies that this step sweeps; otherwise 0
    predicted_travel: Scratch[float]  # in this step, along x plus along y
    angle: Saved[float]
    mass: float
    inertia: float
    extent: float  # from its centre to its furthest solid point
    gravity_scale: Saved[float]
    damping: Saved[float]
    angular_damping: Saved[float]
    floor_friction: Saved[float]
    drag: Scratch[float]  # 1/s, of fluids in this step
    added_mass: Cached[float]  # of the fluid that it carries along, or NOT_KNOWN
    last_added_mass: Scratch[float]  # what that was in the step before
    pushed_for: Cached[float]  # s for which it has been pushed in every step
    rest_time: Saved[float]  # s for which it has been slow enough to sleep
    energy_gain: Scratch[float]  # twice the kinetic energy that the last step added, beyond a slow growth

    # What a step reads only of some bodies.
    joint_acceleration: Cached[XYA]  # the warm start of the joints that are solved directly
    rest_drift: Cached[XYA]  # its move in that time
    proxies: list[Proxy]  # of all its shapes, in order
    force: Saved[XYA]
    pending_impulse: Saved[XYA]  # from `advance` or a gradual push, waiting for a step
    step_force: Saved[XYA]  # from between two of `steps`, for the whole of the next
    steady_force: Cached[XYA]  # the slow mean of the forces that have been applied to it, as in solver/forces.py
    forced_until: Cached[float]  # the world's time at the end of the last step in which one was
    floor_force: Cached[XYA]  # its warm start, as accelerations
    own_mass: float  # while `mass` includes virtual mass, which is only within a step; otherwise 0
    own_inertia: float

    # For a kinematic body whose position is set, as in islands/jumps.py.
    jump: Cached[XYA]  # since the last step
    jump_rate: Cached[XYA]  # of the jump before the last step
    jump_velocity: Cached[XYA]  # the part of that which counted as motion
    jumped_until: Cached[float]  # the world's time at the end of the steps that took that jump

    # What only an edit reads.
    is_unmeasured: bool
    idle_joints: list[JointState]  # those that are not in `joints`, because this body or the other is disabled
    shapes_mass: Four  # the mass, centre and inertia of its solid shapes alone
    given_mass: Saved[float]  # or 0
    given_inertia: Saved[float]  # or 0
    given_center: Saved[Any]  # or None

    @kernel
    def put(self, pose: Pose, angle: float) -> None:
        self.pose = pose
        self.angle = angle
        self.center = world_point(pose, self.local_center)

    @kernel
    def velocity_at(self, point: XY) -> XY:
        return mul_add(self.velocity, left_of(minus(point, self.center)), self.angular_velocity)

    @kernel
    def kinetic_energy(self) -> float:
        spin = self.angular_velocity
        return 0.5 * (self.mass * dot(self.velocity, self.velocity) + self.inertia * spin * spin)

    @kernel
    def applied_force(self, force_share: float, dt: float) -> XYA:
        """Give the mean of what the program has applied, over a step in which `force` acts for that share."""
        x, y, torque = mul_add3(self.step_force, self.force, force_share)
        impulse = self.pending_impulse
        return x + impulse[0] / dt, y + impulse[1] / dt, torque + impulse[2] / dt

    @kernel
    def drop_forces(self) -> None:
        self.force = self.step_force = self.pending_impulse = self.floor_force = (0.0, 0.0, 0.0)
        self.jump = (0.0, 0.0, 0.0)

    @kernel
    def finish_move(self, rotation: XY) -> None:
        """Put the body at the end of its move, given the cosine and sine of the angle there."""
        self.put(self.pose_with(1.0, rotation), self.start[2] + self.move[2])
        self.place_proxies(self.pose)

    @kernel
    def place_proxies(self, pose: Pose) -> None:
        if self.only_proxy is not None:
            self.only_proxy.follow(pose)
        else:
            for proxy in self.proxies:
                proxy.follow(pose)

    @hot
    def forget_last_move(self) -> None:
        """Keep drawing and contact recycling from using the last move, as after a teleport."""
        self.start = (self.center[0], self.center[1], self.angle)
        self.stop_recycling()

    @kernel
    def stop_recycling(self) -> None:
        for proxy in self.proxies:
            for pair in proxy.pairs:
                pair.recycle_budget = 0.0

    @cfunc
    def shapes(self) -> list[ShapeState]:
        return [proxy.shape for proxy in self.proxies if proxy.index == 0]

    @cfunc
    def find_shape(self, serial: int) -> int:
        """Where that shape's proxies begin. A level may have tens of thousands of shapes on one body."""
        low: int = 0
        high: int = len(self.proxies)
        while low < high:
            middle = (low + high) // 2
            if self.proxies[middle].shape.serial < serial:
                low = middle + 1
            else:
                high = middle
        return low

    @cfunc
    def has_shape(self, shape: ShapeState) -> bool:
        at = self.find_shape(shape.serial)
        return at < len(self.proxies) and self.proxies[at].shape is shape

    @cfunc
    def empty(self) -> None:
        """Break its cycles. This can run as the interpreter exits, so it must use nothing of its module's."""
        for proxy in self.proxies:
            proxy.shape.empty()
        for joint in self.joints:
            joint.mechanism = None
        del self.proxies[:]
        del self.joints[:]
        del self.idle_joints[:]
        self.only_proxy = None

    @cfunc
    def replace_proxies(self, first: int, count: int, proxies: list[Proxy]) -> None:
        """Replace `count` proxies from that one on. To save memory, a body with one shape shares that shape's list."""
        if len(self.proxies) == 0:
            self.proxies = proxies
            return
        if self.proxies is self.proxies[0].shape.proxies:
            self.proxies = self.proxies[:]
        self.proxies[first : first + count] = proxies

    @cfunc
    def add_joint(self, joint: JointState) -> None:
        """List the joint, in the order of the ids."""
        joints: list[JointState] = self.idle_joints if joint.is_idle else self.joints
        if joints is NO_JOINTS:
            joints = []
        if len(joints) == 0 or id_of(joints[-1]) < joint.id:
            joints.append(joint)
        else:
            insort(joints, joint, key=id_of)
        if joint.is_idle:
            self.idle_joints = joints
        else:
            self.joints = joints

    @cfunc
    def remove_joint(self, joint: JointState) -> None:
        joints = self.idle_joints if joint.is_idle else self.joints
        del joints[bisect_left(joints, joint.id, key=id_of)]

    @cfunc
    def all_joints(self) -> list[JointState]:
        return sorted(self.joints + self.idle_joints, key=id_of) if self.idle_joints else self.joints[:]

    @cfunc
    def compute_mass(self, meter: float) -> None:
        """Work out its mass, centre, inertia and radii from its shapes."""
        self.shapes_mass = (0.0, 0.0, 0.0, 0.0)
        self.weigh_from(0, meter)
        self.measure_radii()

    @cfunc
    def weigh_from(self, first: int, meter: float) -> None:
        """Take the proxies from that one on into its mass, centre and inertia."""
        total: MassData = MassData.__new__(MassData)
        if self.kind == DYNAMIC:
            amount, x, y, second_moment = self.shapes_mass
            total.amount = amount
            total.center = (x, y)
            total.second_moment = second_moment
            for i in range(first, len(self.proxies)):
                proxy = self.proxies[i]
                if not proxy.shape.sensor:
                    density = proxy.shape.density / (meter * meter)
                    area = area_data(proxy)
                    total.add(density * area.amount, area.center, density * area.second_moment)
            self.shapes_mass = (total.amount, total.center[0], total.center[1], total.second_moment)
            if total.amount == 0.0:
                radius = BARE_RADIUS * meter
                total.add(BARE_MASS, (0.0, 0.0), 0.5 * BARE_MASS * radius * radius)
            if self.given_mass > 0.0:
                total.second_moment *= self.given_mass / total.amount
                total.amount = self.given_mass
            total.second_moment = self.given_inertia or total.second_moment
            if self.given_center is not None:
                total.center = (self.given_center[0], self.given_center[1])

        self.set_masses(total.amount, total.second_moment)
        self.local_center = total.center
        self.center = world_point(self.pose, self.local_center)
        self.only_proxy = self.proxies[0] if len(self.proxies) == 1 and self.kind != STATIC else None

    @kernel
    def set_masses(self, mass: float, inertia: float) -> None:
        self.mass = mass
        self.inertia = inertia
        self.inverse_mass = inverse(mass)
        self.inverse_inertia = 0.0 if self.fixed_rotation else inverse(inertia)

    @kernel
    def own_share(self) -> float:
        """The share of its mass that is not virtual."""
        return 1.0 if self.own_mass == 0.0 else self.own_mass * self.inverse_mass

    @cfunc
    def measure_radii(self) -> None:
        self.rotation_radius = self.extent = 0.0
        area = 0.0
        mean = 0.0
        for proxy in self.proxies:
            proxy.rotation_radius = proxy.furthest_from(self.local_center)
            if self.kind != STATIC and not proxy.shape.sensor:
                self.rotation_radius = max(self.rotation_radius, proxy.rotation_radius)
            if not proxy.shape.sensor and self.kind == DYNAMIC:
                self.extent = max(self.extent, proxy.rotation_radius + proxy.radius)
                part = 1.0 if len(self.proxies) == 1 else proxy.area
                area += part
                mean += (proxy.inner_radius - mean) * (part / area if part < area else 1.0)
        self.inner_radius = mean if area > 0.0 else HUGE

    @cfunc
    def update_mass(self, meter: float, lag: float) -> None:
        """Work out its mass and radii afresh, and keep the velocity of each of its points."""
        self.shapes_mass = (0.0, 0.0, 0.0, 0.0)
        self.add_mass(0, meter, lag)
        self.measure_radii()
        self.stop_recycling()

    @cfunc
    def add_mass(self, first: int, meter: float, lag: float) -> None:
        """Take the proxies from that one on into its mass. If its centre moves, every point keeps its velocity."""
        old_center = self.center
        old_inverse_mass = self.inverse_mass
        self.weigh_from(first, meter)
        if self.inverse_mass > old_inverse_mass:
            self.lighten_warm_start(old_inverse_mass)
        shift = minus(self.center, old_center)
        vx, vy = mul_add(self.velocity, left_of(shift), self.angular_velocity)
        self.velocity = (clamp(vx, -LARGEST, LARGEST), clamp(vy, -LARGEST, LARGEST))
        # Drawing goes from `start` to the centre. Move that too, so that the body is drawn where it was.
        if lag > 0.0:
            drawn_shift = rotate(shift, rotation_of(lag * (self.start[2] - self.angle)))
            shift = mul_add(shift, minus(drawn_shift, shift), 1.0 / lag)
        self.start = (self.start[0] + shift[0], self.start[1] + shift[1], self.start[2])

    @hot
    def lighten_warm_start(self, old_inverse_mass: float) -> None:
        """Scale down the last forces on a body that has become lighter, so that they accelerate it as they did."""
        for proxy in self.proxies:
            for pair in proxy.pairs:
                other = pair.other_than(self).inverse_mass
                pair.scale_forces((old_inverse_mass + other) / (self.inverse_mass + other))
        for joint in self.joints:
            other = joint.other_than(self).inverse_mass
            joint.scale_forces((old_inverse_mass + other) / (self.inverse_mass + other))


def id_of(given: JointState) -> int:
    joint: JointState = given
    return joint.id


@cfunc
def new_body_state(kind: int, origin: XY, angle: float, meter: float) -> BodyState:
    body: BodyState = BodyState.__new__(BodyState)
    body.kind = kind
    body.gravity_scale = 1.0
    body.proxies = []
    body.joints = NO_JOINTS
    body.idle_joints = NO_JOINTS
    body.enabled = True
    body.start = (origin[0], origin[1], angle)
    body.put(pose_at(origin, angle), angle)
    body.added_mass = NOT_KNOWN
    body.compute_mass(meter)
    return body


@kernel
def is_in_mechanism(body: BodyState) -> bool:
    return body.kind == DYNAMIC and len(body.joints) > 0


@kernel
def in_one_mechanism(a: BodyState, b: BodyState) -> bool:
    if not is_in_mechanism(a) or not is_in_mechanism(b):
        return False
    return a.joints[0].mechanism is b.joints[0].mechanism and a.awake


@kernel
def proxy_of_body(body: BodyState) -> None:
    """Prefetch the body's proxy."""
    prefetch(body.only_proxy, HEAD_BYTES)


@kernel
def outline_of_body(body: BodyState) -> None:
    """Prefetch the corners of the body's proxy."""
    if body.only_proxy is not None:
        prefetch(body.only_proxy.numbers, CORNER_BYTES * min(body.only_proxy.count, 4))


@kernel
def terrain_velocity(body: BodyState) -> XYA:
    """Give a kinematic body's velocity and spin, and none for any other."""
    if body.kind != KINEMATIC:
        return 0.0, 0.0, 0.0
    return body.velocity[0], body.velocity[1], body.angular_velocity


@kernel
def bounded_load(load: XYA) -> XYA:
    return clamp(load[0], -HEAVIEST, HEAVIEST), clamp(load[1], -HEAVIEST, HEAVIEST), clamp(load[2], -HEAVIEST, HEAVIEST)
