"""Islands: the awake bodies, and sleeping and waking by groups of dynamic bodies that touch or are joined.

Islands are found when needed and never stored. A sleeping body is in no list that a step goes through.
"""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.collision.tree import ALL_LAYERS, NO_OWNER
from physics.engine.contacts.manager import ContactManager
from physics.engine.core.native import (
    FloatArray,
    IntArray,
    cclass,
    cfunc,
    hot,
    kernel,
    more_floats,
    more_ints,
    prefetching,
)
from physics.engine.core.tuning import HUGE, SLEEP_SPEED
from physics.engine.core.union_find import find_root, unite
from physics.engine.core.vec import is_zero, mul_add3, norm
from physics.engine.islands.drives import Drives
from physics.engine.islands.mechanisms import Mechanisms
from physics.engine.islands.sums import IslandSums
from physics.engine.state.body import DYNAMIC, KINEMATIC, STATIC, BodyState
from physics.engine.state.contact import ContactPair
from physics.engine.state.shape import Proxy

SLEEP_RATE = 0.2  # 1/s; a small body must also be slower than this times its own radius
SLEEP_TIME = 0.5  # s that a whole island must stay that slow
REST_DRIFT = 0.001  # m that a body may get from where it began to rest, for each support that it has
REST_DRIFT_SHARE = 0.01  # of a small body's radius, which stands in for REST_DRIFT
DAMPED_DRIFT_TIME = 4.0  # s; times its damping, the further drifts that a body may have, since that will stop it soon
FREE_DRIFT = 1e-6  # m, for a body that nothing holds or slows: it must be still but for rounding
WEDGED = 3  # supports; a body with so many only creeps as its heap settles, or goes with one that has fewer
AWAKE_ISLAND = 0  # the island of all that must stay awake


@cclass
class Islands:
    contacts: ContactManager
    awake: list[BodyState]  # by slot, less 1, in no set order
    mechanisms: Mechanisms
    drives: Drives
    woken_by_field: list[BodyState]  # that a moving field touches in this step
    gains: FloatArray  # by slot, and then by island: the kinetic energy that this step has added
    sums: IslandSums
    parents: IntArray  # by slot: a union-find forest

    def __init__(self, contacts: ContactManager) -> None:
        self.contacts = contacts
        self.awake = []
        self.mechanisms = Mechanisms()
        self.drives = Drives()
        self.woken_by_field = []
        self.sums = IslandSums()

    @hot
    def activate(self, body: BodyState) -> None:
        self.awake.append(body)
        body.awake = True
        body.slot = len(self.awake)
        self.contacts.note_awake(body)
        self.mechanisms.note_body(body)

    @hot
    def deactivate(self, body: BodyState) -> None:
        last: BodyState = self.awake.pop()
        if last is not body:
            self.awake[body.slot - 1] = last
            last.slot = body.slot
        body.awake = False
        body.slot = 0
        body.move = body.last_move = body.acceleration = (0.0, 0.0, 0.0)
        body.predicted_travel = body.pushed_for = 0.0
        self.contacts.note_awake(body)
        self.mechanisms.note_body(body)

    @hot
    def wake(self, body: BodyState) -> None:
        """Wake a sleeping body and its island."""
        if body.awake or body.kind == STATIC or not body.enabled:
            return
        done = len(self.awake)
        self.activate(body)
        while done < len(self.awake):
            self.awake[done].rest_time = 0.0
            for joint in self.awake[done].joints:
                self.wake_one(joint.other_than(self.awake[done]))
            for proxy in self.awake[done].proxies:
                for pair in proxy.pairs:
                    if pair.is_solid():
                        self.wake_one(pair.other_than(proxy.body))
            done += 1

    @hot
    def wake_one(self, body: BodyState) -> None:
        if not body.awake and body.kind == DYNAMIC:
            self.activate(body)

    @hot
    def wake_joined(self) -> None:
        """Wake every body that is joined to one that is awake."""
        for body in self.mechanisms.dirty:  # which grows as we go
            if body.kind == DYNAMIC and not body.awake:
                for joint in body.joints:
                    if joint.other_than(body).awake:
                        self.wake(body)

    @hot
    def disturb(self, body: BodyState) -> None:
        """Wake a body for which something has changed, and start its wait for sleep again."""
        body.rest_time = 0.0
        self.wake(body)

    @cfunc
    def disturb_touching(self, body: BodyState, proxies: list[Proxy]) -> None:
        """Disturb the body, and whatever these proxies of it touch."""
        self.disturb(body)
        for proxy in proxies:
            for pair in proxy.pairs:
                if not pair.is_blank():
                    self.disturb(pair.other_than(body))

    @cfunc
    def wake_around(self, body: BodyState, proxies: list[Proxy]) -> None:
        """Wake the bodies near a static body that has changed, since only awake bodies search for new pairs.

        So too near a field, whose touch wakes nothing.
        """
        broad_phase = self.contacts.broad_phase
        for proxy in proxies:
            if body.kind == STATIC or proxy.shape.field is not None:
                for i in range(broad_phase.search(proxy.swept_aabb, NO_OWNER, ALL_LAYERS, moving=True, static=False)):
                    other = self.contacts.proxies[broad_phase.found[i]]
                    if overlaps(proxy.swept_aabb, other.swept_aabb):
                        self.wake(other.body)

    @hot
    def follow_fields(self, pairs: list[ContactPair]) -> None:
        """Keep awake what is in a field that moves. A sleeper is only listed, and woken at the end of the step."""
        for i in range(len(pairs)):
            a, b = pairs[i].a, pairs[i].b
            if pairs[i].sensor and is_moving_field(a) and b.body.kind == DYNAMIC:
                self.woken_by_field.append(b.body)
            if pairs[i].sensor and is_moving_field(b) and a.body.kind == DYNAMIC:
                self.woken_by_field.append(a.body)
        for body in self.woken_by_field:
            body.rest_time = 0.0

    @hot
    def wake_those_in_moving_fields(self) -> None:
        while len(self.woken_by_field) > 0:
            self.wake(self.woken_by_field.pop())

    @hot
    def sleep(self, body: BodyState) -> None:
        self.deactivate(body)
        body.velocity = (0.0, 0.0)
        body.angular_velocity = 0.0
        body.rest_time = 0.0
        body.drop_forces()
        body.forget_last_move()
        self.contacts.sweep_aabbs(body)

    @cfunc
    def sleep_island(self, body: BodyState) -> None:
        waiting: list[BodyState] = [body]
        while waiting:
            sleeper = waiting.pop()
            if sleeper.awake:
                self.sleep(sleeper)
                if sleeper.kind == DYNAMIC:
                    waiting.extend([other for other in neighbours(sleeper) if other.kind == DYNAMIC])

    @hot
    def time_rest(self, dt: float, meter: float) -> bool:
        """Count how long each body has stayed in one place. Returns whether any has rested long enough to sleep."""
        any_rested = False
        fading = max(1.0 - dt / SLEEP_TIME, 0.0)
        for body in prefetching(self.awake):
            if body.kind == KINEMATIC:
                still = body.velocity[0] == 0.0 and body.velocity[1] == 0.0 and body.angular_velocity == 0.0
                body.rest_time = SLEEP_TIME if still else 0.0
            elif is_resting(body, dt, meter):
                kept = 1.0 if body.rest_time < SLEEP_TIME else fading  # only the last SLEEP_TIME counts
                body.rest_drift = mul_add3(body.move, body.rest_drift, kept if body.rest_time > 0.0 else 0.0)
                body.rest_time = 0.0 if has_drifted(body, meter) else body.rest_time + dt
            else:
                body.rest_time = 0.0
            any_rested = any_rested or body.rest_time >= SLEEP_TIME
        return any_rested

    @hot
    def sleep_rested(self, pairs: list[ContactPair]) -> None:
        """Put to sleep each island whose bodies have all rested long enough, unless it is gathering speed."""
        count = len(self.awake)
        self.parents = more_ints(self.parents, count + 1)
        self.parents[AWAKE_ISLAND] = AWAKE_ISLAND
        for body in self.awake:
            self.parents[body.slot] = body.slot if body.rest_time >= SLEEP_TIME else AWAKE_ISLAND
        for pair in pairs:
            if pair.is_solid():
                self.link(pair.body_a, pair.body_b, pair.belt)
        for mechanism in self.mechanisms.awake:
            for joint in mechanism.joints:
                if max(joint.base.rest_time, joint.held.rest_time) >= SLEEP_TIME:
                    self.link(joint.base, joint.held, joint.is_driven())
        if not self.has_rested_island():
            return

        self.gains = more_floats(self.gains, count + 1)
        self.gains[0] = 0.0
        for body in self.awake:
            self.gains[body.slot] = body.energy_gain
        self.sums.add_up(self.gains, self.parents, count + 1)
        # From the end, because the last of the list takes the place of each that leaves it.
        for slot in range(count, 0, -1):
            island = find_root(self.parents, slot)
            if island != AWAKE_ISLAND and self.gains[island] <= 0.0:
                self.sleep(self.awake[slot - 1])

    @kernel
    def has_rested_island(self) -> bool:
        for slot in range(1, len(self.awake) + 1):
            if self.parents[slot] == slot:
                return True
        return False

    @kernel
    def link(self, a: BodyState, b: BodyState, driven: bool) -> None:
        """Put two bodies in one island. Kinematic bodies join none, but keep awake what they move."""
        if a.kind == DYNAMIC and b.kind == DYNAMIC:
            unite(self.parents, a.slot, b.slot)
        if b.kind == DYNAMIC and (driven or (a.kind == KINEMATIC and a.awake and a.rest_time == 0.0)):
            unite(self.parents, AWAKE_ISLAND, b.slot)
        if a.kind == DYNAMIC and (driven or (b.kind == KINEMATIC and b.awake and b.rest_time == 0.0)):
            unite(self.parents, AWAKE_ISLAND, a.slot)


@hot
def neighbours(body: BodyState) -> list[BodyState]:
    found: list[BodyState] = [joint.other_than(body) for joint in body.joints]
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid():
                found.append(pair.other_than(body))
    return found


@kernel
def is_moving_field(proxy: Proxy) -> bool:
    body = proxy.body
    return proxy.shape.field is not None and body.awake and body.rest_time == 0.0 and not is_zero(body.move)


@kernel
def is_resting(body: BodyState, dt: float, meter: float) -> bool:
    """Whether its velocity and its actual move are both small, no force acts on it, and it is not in free fall."""
    if max(abs(body.velocity[0]), abs(body.velocity[1])) > SLEEP_SPEED * meter:
        return False  # as most are, and this takes no square root
    travel = norm((body.move[0], body.move[1])) + abs(body.move[2]) * body.extent
    speed = max(norm(body.velocity) + abs(body.angular_velocity) * body.extent, 0.5 * travel / dt)
    if speed > min(SLEEP_SPEED * meter, SLEEP_RATE * (body.extent or HUGE)) or not is_zero(body.force):
        return False
    if body.is_in_fluid:
        return not body.is_adrift
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid():
                return True
    return (
        len(body.joints) > 0
        or body.floor_friction > 0.0
        or (body.acceleration[0] == 0.0 and body.acceleration[1] == 0.0)
    )


@hot
def has_drifted(body: BodyState, meter: float) -> bool:
    """Whether a slow body has left the place where it began to rest, as a drifter does and a trembler does not."""
    x, y, turn = body.rest_drift
    drift = norm((x, y)) + abs(turn) * body.extent
    if drift <= FREE_DRIFT * meter:
        return False
    supports = count_supports(body)
    if supports >= WEDGED:
        return False
    if supports + len(body.joints) == 0 and body.damping + body.drag + body.floor_friction == 0.0:
        return True
    allowed = min(REST_DRIFT * meter, REST_DRIFT_SHARE * (body.extent or HUGE)) * max(supports, 1)
    damping = body.damping + body.drag + (body.angular_damping if len(body.joints) > 0 else 0.0)  # a swing turns it
    return drift > allowed * (1.0 + min(damping, 1.0 / SLEEP_TIME) * DAMPED_DRIFT_TIME)


@hot
def count_supports(body: BodyState) -> int:
    """Count its loaded contacts. A flat one with friction counts twice, since nothing rolls or glides on it."""
    count = 0
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid() and pair.impulse() > 0.0:
                count += pair.count if pair.friction > 0.0 else 1
    return count
