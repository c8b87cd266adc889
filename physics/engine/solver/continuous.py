"""Continuous: all that keeps fast bodies from tunnelling.

Before the solver, a pair that closes fast gets the points of its time of impact. The solver then lets it close that far
and no further. A pair that will pass by gets none, so it is not deflected.

After the solver, a body that did not go as predicted, such as a ricochet, is swept along its real move. If it would
sink into something that stands still, its move is cut short. If both move, the lighter is depenetrated back to the
other's face: cutting those short too would leave bodies hanging in the air. It keeps its heading and its energy, and
the next step's contact does the rest. Parts of one mechanism are not swept against each other: that would move its
centre of mass.
"""

from __future__ import annotations

from physics.engine.collision.aabb import half_perimeter, overlaps
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.sat import separation_along
from physics.engine.collision.time_of_impact import (
    NO_HIT,
    find_manifold_at,
    relative_move,
    relative_travel,
    time_of_impact,
)
from physics.engine.collision.tree import Tree
from physics.engine.constraints.work import Work
from physics.engine.contacts.manager import ContactManager
from physics.engine.contacts.one_way import catches
from physics.engine.core.native import (
    XY,
    Array,
    FloatArray,
    Four,
    Small,
    cclass,
    hot,
    kernel,
    more_floats,
    more_structs,
    prefetching,
    sqrt,
    struct,
)
from physics.engine.core.tuning import BOUNCE_GAP, HUGE, SINK, SPECULATIVE, TOUCH
from physics.engine.core.vec import dot, inverse, is_zero, minus, norm, rotate, rotation_of, scaled, scaled3
from physics.engine.islands.mechanisms import mechanism_of
from physics.engine.state.body import DYNAMIC, BodyState, in_one_mechanism
from physics.engine.state.contact import ContactPair
from physics.engine.state.shape import Proxy

EXTRA_SINK = 0.25  # of the depth that SINK allows, by which a body that is deep in another already may go on
MAX_DEPENETRATION_TURN = 1.2  # rad; a face that turns further in a step is no guide to where the other body belongs
SWEEP_ROUNDS = 16  # in a step; stopping one body can put it in the way of the next
STOPS_PER_BODY = 6  # by other bodies, in a step; a bullet that rams four planks needs four
BLOCKING_MASS = 0.25  # an obstacle with this share of a body's mass changes its path
LEAST_SWEPT_SINK = 4 * TOUCH  # m that even the thinnest shape may sink, or resting contact would stop it
JAMMED_SHARE = 0.75  # of the depth allowed; a body that starts the step deeper than this is jammed
JAMMED_SPIN_SHARE = 0.5  # of its spin, which a jammed body keeps each time that it is cut short
STOPPED_MASS_SHARE = 0.999  # of its obstacle's mass, which a stopped body counts as having
LATE_STOP_SHARE = 0.01  # taken off that for a stop at the end of the step, so that the earlier of two ranks higher
MAX_SPEED_UP = 2.0  # of a body that a stop has lowered, so that a push does not set a slow one going
GROUNDED_MASS = 0.5 * HUGE  # a mechanism that is fixed to terrain gives way only to terrain


@struct
class Stop:
    """An obstacle in a body's way."""

    toi: float  # or NO_HIT
    order: Four  # what settles ties: the body's id, and the id of the obstacle's body, its serial and its index
    depenetrates: bool  # or else its move is cut short
    jammed: bool  # it was deep in the obstacle already
    push: XY
    obstacle_mass: float
    restitution: float


@struct
class SweptBody:
    """What is known of a body that may need a sweep."""

    is_far: bool  # whether it may have passed through more than terrain
    mass: float  # as in `mass_of`
    stops_left: Small  # by other bodies
    sweeps: Small
    solved_move: XY  # before any stop


@cclass
class Continuous:
    contacts: ContactManager
    work: Work
    meter: float
    manifold: ContactManifold  # scratch
    fast_pairs: list[ContactPair]  # that are predicted to meet in this step
    stopped_at: FloatArray  # by slot: the time of the first such meeting that stops the body
    swept: list[BodyState]  # that are to be swept after the solver
    swept_bodies: Array[SweptBody]  # by each body's `swept_index`
    stops: Array[Stop]  # by each body's `swept_index`: its first in this round of sweeps
    candidate: Array[Stop]  # of one item: the stop that is being worked out
    to_sweep: list[BodyState]  # in this round
    to_stop: list[BodyState]  # those that this round has found a stop for
    moved: list[BodyState]  # since the last round against other bodies

    def __init__(self, contacts: ContactManager, work: Work) -> None:
        self.contacts = contacts
        self.work = work
        self.manifold = ContactManifold()
        self.meter = self.contacts.meter
        self.candidate = more_structs(self.candidate, 1, Stop)
        self.fast_pairs = []
        self.swept = []
        self.to_sweep = []
        self.to_stop = []
        self.moved = []

    @hot
    def begin(self) -> None:
        del self.fast_pairs[:]

    @hot
    def forget_swept(self) -> None:
        for body in self.swept:
            body.swept_index = 0
        del self.swept[:]

    @hot
    def swept_body_of(self, body: BodyState) -> SweptBody:
        """Find or make the body's entry. The pointer is valid until the next is made."""
        if body.swept_index == 0:
            self.swept.append(body)
            body.swept_index = len(self.swept)
            self.swept_bodies = more_structs(self.swept_bodies, body.swept_index + 1, SweptBody)
            self.stops = more_structs(self.stops, body.swept_index + 1, Stop)
            self.stops[body.swept_index].toi = NO_HIT
            swept_body = self.swept_bodies[body.swept_index]
            swept_body.is_far = False
            swept_body.mass = body.mass
            swept_body.stops_left = STOPS_PER_BODY
            swept_body.sweeps = 0
            swept_body.solved_move = (body.move[0], body.move[1])
        return self.swept_bodies[body.swept_index]

    @hot
    def sweep_later(self, body: BodyState) -> None:
        """Have the body swept, after the solver, against terrain and other bodies."""
        if body.awake and body.kind == DYNAMIC:
            self.swept_body_of(body).is_far = True

    @hot
    def note_stray(self, body: BodyState, strayed: float) -> None:
        """Sweep it against terrain. Sweep it against other bodies too if it may have passed the middle of one."""
        if body.kind == DYNAMIC:
            swept_body = self.swept_body_of(body)
            swept_body.is_far = swept_body.is_far or strayed > body.inner_radius

    @hot
    def predict_meeting(self, pair: ContactPair, manifold: ContactManifold, travel: float) -> None:
        """Carry a fast pair's manifold on to its time of impact, or take away its points if there is none."""
        meter = self.meter
        a = pair.body_a
        b = pair.body_b
        is_near = manifold.count > 0 and manifold.separation <= SPECULATIVE * meter
        if manifold.separation > TOUCH * meter and not (is_near and stays_apart(pair, manifold, meter)):
            toi = time_of_impact(manifold, pair.a, pair.b, 0.0, meter)
            if toi == NO_HIT:
                manifold.count = 0
            else:
                pair.toi = toi
        if manifold.count == 0:
            return
        # A contact is linear in the bodies' moves. If a fast turn makes that a poor model, sweep them afterward.
        turn = max(abs(a.move[2]) if pair.a.count > 1 else 0.0, abs(b.move[2]) if pair.b.count > 1 else 0.0)
        possible_sink = 0.5 * turn * travel - min(manifold.separation + pair.ignored_overlap, 0.0)
        if possible_sink > SINK * min(a.inner_radius, b.inner_radius):
            self.sweep_later(a)
            self.sweep_later(b)
        if pair.toi > 0.0 or stops_short(pair, manifold.normal):
            self.fast_pairs.append(pair)

    @hot
    def drop_blocked_pairs(self, slots: int) -> None:
        """Take the points from pairs that a body will not reach: a bullet must not push what is behind a wall."""
        if len(self.fast_pairs) == 0:
            return
        stopped_at = self.stopped_at = more_floats(self.stopped_at, slots)
        for slot in range(slots):
            stopped_at[slot] = NO_HIT
        for pair in self.fast_pairs:
            a, b = pair.body_a, pair.body_b
            if pair.count > 0 and stops_short(pair, pair.normal):
                if BLOCKING_MASS * b.inverse_mass < a.inverse_mass:
                    stopped_at[a.slot] = min(stopped_at[a.slot], pair.toi)
                if BLOCKING_MASS * a.inverse_mass < b.inverse_mass:
                    stopped_at[b.slot] = min(stopped_at[b.slot], pair.toi)
        for pair in self.fast_pairs:
            if not pair.terrain:
                a, b = pair.body_a, pair.body_b
                travel_a, travel_b = norm((a.move[0], a.move[1])), norm((b.move[0], b.move[1]))
                faster = a if travel_a > travel_b else b
                beyond_stop = (pair.toi - stopped_at[faster.slot]) * max(travel_a, travel_b)
                if beyond_stop > max(faster.inner_radius, SPECULATIVE * self.meter):
                    pair.count = 0
                    self.sweep_later(faster)

    @kernel
    def has_penetrated(self, pair: ContactPair, start_gap: float) -> bool:
        """Whether the solver has failed to keep a fast pair apart."""
        end_gap = pair.least_end_gap() + pair.ignored_overlap
        if end_gap >= min(start_gap, 0.0) - TOUCH * self.meter:
            return False
        allowed = SINK * min(pair.body_a.inner_radius, pair.body_b.inner_radius)
        return end_gap < -allowed and relative_travel(pair.a, pair.b) > allowed

    @hot
    def solve(self) -> None:
        """Sweep the listed bodies against terrain first and last, and against each other in between."""
        for body in self.swept:
            self.swept_bodies[body.swept_index].solved_move = (body.move[0], body.move[1])
        self.to_sweep.extend(self.swept)
        self.sweep_terrain()
        for body in self.swept:
            if self.swept_bodies[body.swept_index].is_far:
                self.to_sweep.append(body)
        for _ in range(SWEEP_ROUNDS):
            self.sweep_bodies_once()
            if len(self.to_sweep) == 0:
                break
            self.moved.extend(self.to_sweep)
            self.sweep_terrain()
            self.to_sweep.extend(self.moved)
            del self.moved[:]
        del self.to_sweep[:]
        for body in self.swept:
            if self.has_been_stopped(body):
                self.keep_energy(body)
        self.forget_swept()

    @kernel
    def has_been_stopped(self, body: BodyState) -> bool:
        solved = self.swept_bodies[body.swept_index].solved_move
        return body.move[0] != solved[0] or body.move[1] != solved[1]

    @hot
    def keep_energy(self, stopped: BodyState) -> None:
        """Scale the speeds of a body, or of its mechanism, by the work of gravity and forces over what stops added."""
        group: list[BodyState] = mechanism_of(stopped).members if len(stopped.joints) > 0 else [stopped]
        work = 0.0
        energy = 0.0
        for body in group:
            energy += body.kinetic_energy()
            if body.swept_index != 0:
                swept_body = self.swept_bodies[body.swept_index]
                move: XY = (body.move[0], body.move[1])
                work += body.mass * dot(
                    (body.acceleration[0], body.acceleration[1]), minus(move, swept_body.solved_move)
                )
                swept_body.solved_move = move
        share = min(sqrt(max(1.0 + work * inverse(energy), 0.0)), MAX_SPEED_UP)
        for body in group:
            body.velocity = scaled(body.velocity, share)
            body.angular_velocity *= share

    @hot
    def sweep_terrain(self) -> None:
        """Keep `to_sweep` out of terrain. Depenetration may lead into other terrain, so plain stops come last."""
        self.sweep_terrain_once(may_depenetrate=True)
        self.sweep_terrain_once(may_depenetrate=True)
        self.sweep_terrain_once(may_depenetrate=False)
        del self.to_sweep[:]

    @kernel
    def mass_of(self, body: BodyState) -> float:
        """The mass that decides which of two bodies is moved. A stopped body takes just under its obstacle's, so
        that a push travels along a row in order.

        A sleeper is not moved: the next step's contact wakes it.
        """
        if body.kind != DYNAMIC or not body.awake:
            return HUGE
        if len(body.joints) > 0 and mechanism_of(body).is_grounded:
            return GROUNDED_MASS  # moving it would open its joints
        return body.mass if body.swept_index == 0 else self.swept_bodies[body.swept_index].mass

    @hot
    def sweep_terrain_once(self, may_depenetrate: bool) -> None:
        """Sweep `to_sweep` against terrain, and leave in it those that were stopped."""
        broad_phase = self.contacts.broad_phase
        self.count_sweeps()
        self.sweep_in(broad_phase.static_tree, terrain=True, may_depenetrate=may_depenetrate)
        if self.contacts.has_kinematic:
            self.sweep_in(broad_phase.moving_tree, terrain=True, may_depenetrate=may_depenetrate)
        self.make_stops(terrain=True, may_depenetrate=may_depenetrate)

    @hot
    def sweep_bodies_once(self) -> None:
        """Sweep `to_sweep` against dynamic bodies, and leave in it those that were stopped."""
        self.count_sweeps()
        self.sweep_in(self.contacts.broad_phase.moving_tree, terrain=False, may_depenetrate=True)
        self.make_stops(terrain=False, may_depenetrate=True)

    @hot
    def count_sweeps(self) -> None:
        for body in self.to_sweep:
            swept_body = self.swept_bodies[body.swept_index]
            swept_body.sweeps += 1
            self.work.sweeps = max(self.work.sweeps, swept_body.sweeps)

    @hot
    def make_stops(self, terrain: bool, may_depenetrate: bool) -> None:
        """Make the stops of one round. All were found before any is made, so their order does not matter."""
        del self.to_sweep[:]
        for leader in self.to_stop:
            index: int = leader.swept_index
            if may_depenetrate and is_free_mechanism(leader):
                for member in mechanism_of(leader).members:
                    self.make_stop(member, index, depenetrates=True, terrain=terrain)
            else:
                self.make_stop(leader, index, self.stops[index].depenetrates, terrain)
            self.stops[index].toi = NO_HIT
        del self.to_stop[:]

    @hot
    def sweep_in(self, tree: Tree, terrain: bool, may_depenetrate: bool) -> None:
        contacts = self.contacts
        searches = self.contacts.broad_phase.searches
        searches.begin(tree)
        for body in prefetching(self.to_sweep):
            for proxy in body.proxies:
                layers = contacts.filter.met[contacts.broad_phase.layers[proxy.key]]
                if searches.add(proxy.key, proxy.swept_aabb, body.id, layers):
                    self.sweep_found(terrain, may_depenetrate)
        self.sweep_found(terrain, may_depenetrate)

    @hot
    def sweep_found(self, terrain: bool, may_depenetrate: bool) -> None:
        contacts = self.contacts
        searches = self.contacts.broad_phase.searches
        for i in range(searches.run()):
            proxy = contacts.proxies[searches.found[2 * i]]
            other = contacts.proxies[searches.found[2 * i + 1]]
            if overlaps(proxy.swept_aabb, other.swept_aabb) and (other.body.kind != DYNAMIC) == terrain:
                self.sweep_pair(proxy, other, may_depenetrate)

    @hot
    def sweep_pair(self, proxy: Proxy, other: Proxy, may_depenetrate: bool) -> None:
        """Sweep two proxies along their real moves, and note a stop if one would sink too far into the other."""
        manifold = self.manifold
        meter = self.meter
        allowed = max(SINK * proxy.inner_radius, LEAST_SWEPT_SINK * meter)
        if not self.needs_sweep(proxy, other, allowed):
            return
        find_manifold_at(manifold, proxy, other, 0.0, meter)
        start = manifold.separation
        is_dynamic = other.body.kind == DYNAMIC
        if is_dynamic and start < -(proxy.inner_radius + other.inner_radius):
            return  # each is past the other's middle already
        if is_dynamic and start < 0.0 and len(proxy.body.joints) > 0 and len(other.body.joints) > 0:
            return  # their contact handles it; moving a whole mechanism would press it into something else

        # A pair that starts deep may separate, but may sink only a little more. Otherwise it would creep through.
        deeper = max(EXTRA_SINK * allowed if is_dynamic else 0.0, 2.0 * TOUCH * meter)
        toi = time_of_impact(manifold, proxy, other, min(-allowed, start - deeper), meter)
        if toi == NO_HIT:
            return
        if proxy.shape.is_one_way() or other.shape.is_one_way():
            if start < -SPECULATIVE * meter or not catches(proxy, other, manifold.normal, meter):
                return
        self.choose_stop(proxy, other, toi, start, start < -JAMMED_SHARE * allowed, may_depenetrate)

    @hot
    def needs_sweep(self, proxy: Proxy, other: Proxy, allowed: float) -> bool:
        """Whether the two can collide, and move far enough against each other to sink by more than is allowed."""
        slow = max(allowed, SPECULATIVE * self.meter) if other.body.kind == DYNAMIC else 0.5 * allowed
        if proxy.shape.sensor or other.shape.sensor or relative_travel(proxy, other) <= slow:
            return False
        return not in_one_mechanism(proxy.body, other.body) and self.contacts.filter.allows(proxy, other)

    @hot
    def choose_stop(
        self, proxy: Proxy, other: Proxy, toi: float, start_gap: float, is_jammed: bool, may_depenetrate: bool
    ) -> None:
        """Decide which of two proxies that meet gives way, and whether it is cut short or pushed back."""
        # For the rest of the step, the contact normal rotates with the larger shape.
        larger = proxy if half_perimeter(proxy.aabb) > half_perimeter(other.aabb) else other
        turn = (1.0 - toi) * larger.body.move[2]
        normal = rotate(self.manifold.normal, rotation_of(turn))
        depth = max(min(start_gap, 0.0) + proxy.radius + other.radius - separation_along(proxy, other, normal), 0.0)
        stop = self.candidate[0]
        stop.toi = toi
        stop.jammed = is_jammed
        stop.restitution = min(self.contacts.restitution_of(proxy.shape, other.shape), 1.0)
        stop.push = scaled(normal, -depth)
        stop.depenetrates = True
        mine = self.mass_of(proxy.body)
        theirs = self.mass_of(other.body)
        proxy_bounces_off = mine > theirs and is_ricochet_into(proxy.body, other.body)
        other_bounces_off = theirs > mine and is_ricochet_into(other.body, proxy.body)
        if other.body.kind != DYNAMIC or not other.body.awake:
            is_stuck_in_terrain = is_jammed and may_depenetrate and other.body.kind != DYNAMIC
            stop.depenetrates = is_stuck_in_terrain or not is_zero(other.body.move)
            self.offer_stop(stop, proxy.body, other, may_depenetrate)
        elif abs(turn) > MAX_DEPENETRATION_TURN or proxy_bounces_off or other_bounces_off:
            stop.push = (0.0, 0.0)
            stop.depenetrates = False
            if not other_bounces_off:
                self.offer_stop(stop, proxy.body, other, may_depenetrate)
            if not proxy_bounces_off:
                self.offer_stop(stop, other.body, proxy, may_depenetrate)
        elif mine < theirs or (mine == theirs and proxy.precedes(other)):
            self.offer_stop(stop, proxy.body, other, may_depenetrate)
        else:
            stop.push = scaled(normal, depth)
            self.offer_stop(stop, other.body, proxy, may_depenetrate)

    @hot
    def offer_stop(self, stop: Stop, body: BodyState, obstacle: Proxy, may_depenetrate: bool) -> None:
        """Keep the stop for the body if it is its first. A free mechanism is pushed whole, or its joints would open."""
        leader = mechanism_of(body).members[0] if may_depenetrate and is_free_mechanism(body) else body
        if self.swept_body_of(leader).stops_left == 0 and obstacle.body.kind == DYNAMIC:
            return
        kept = self.stops[leader.swept_index]
        stop.order = (float(body.id), float(obstacle.body.id), float(obstacle.shape.serial), float(obstacle.index))
        if kept.toi == NO_HIT:
            self.to_stop.append(leader)
        elif not comes_before(stop, kept):
            return
        kept.toi = stop.toi
        kept.order = stop.order
        kept.push = stop.push
        kept.jammed = stop.jammed
        kept.restitution = stop.restitution
        kept.depenetrates = stop.depenetrates
        kept.obstacle_mass = self.mass_of(obstacle.body)

    @hot
    def make_stop(self, body: BodyState, index: int, depenetrates: bool, terrain: bool) -> None:
        swept_body = self.swept_body_of(body)
        move = body.move
        stop = self.stops[index]
        swept_body.is_far = True
        swept_body.mass = max(swept_body.mass, (STOPPED_MASS_SHARE - LATE_STOP_SHARE * stop.toi) * stop.obstacle_mass)
        if not terrain:
            swept_body.stops_left -= 1
        self.to_sweep.append(body)
        if depenetrates:
            body.move = (move[0] + stop.push[0], move[1] + stop.push[1], move[2])
        else:
            body.move = scaled3(move, stop.toi)
            if stop.jammed:
                # It spins too fast for a linear contact to predict, and would be stopped here in every step.
                # So it is slowed, or if it is bouncy its spin rebounds.
                body.angular_velocity *= (
                    JAMMED_SPIN_SHARE if stop.restitution < JAMMED_SPIN_SHARE else -stop.restitution
                )

        body.stop_recycling()  # the solver's gaps are for the move as it was
        body.place_proxies(body.pose_after(0.0))
        self.contacts.sweep_aabbs(body)
        body.finish_move(rotation_of(body.start[2] + body.move[2]))


@hot
def is_ricochet_into(body: BodyState, other: BodyState) -> bool:
    """Whether a body is lighter and faster than what it meets. Even if a wall has stopped it, it cannot push that."""
    is_faster = norm((body.move[0], body.move[1])) > norm((other.move[0], other.move[1]))
    return is_faster and body.mass < BLOCKING_MASS * other.mass and len(body.joints) == 0


@kernel
def comes_before(one: Stop, other: Stop) -> bool:
    """Order two stops by time of impact. Ties are broken by ids, never by the order of finding."""
    if one.toi != other.toi:
        return one.toi < other.toi
    if one.order[0] != other.order[0]:
        return one.order[0] < other.order[0]
    if one.order[1] != other.order[1]:
        return one.order[1] < other.order[1]
    if one.order[2] != other.order[2]:
        return one.order[2] < other.order[2]
    if one.order[3] != other.order[3]:
        return one.order[3] < other.order[3]
    if one.push[0] != other.push[0]:
        return one.push[0] < other.push[0]
    if one.push[1] != other.push[1]:
        return one.push[1] < other.push[1]
    if one.depenetrates != other.depenetrates:
        return other.depenetrates
    return one.jammed and not other.jammed


@kernel
def stops_short(pair: ContactPair, normal: XY) -> bool:
    """Whether the impact cuts the relative move short by more than the smaller inner radius."""
    closing = -dot(relative_move(pair.a, pair.b), normal)
    return closing * (1.0 - pair.toi) > min(pair.body_a.inner_radius, pair.body_b.inner_radius)


@kernel
def stays_apart(pair: ContactPair, manifold: ContactManifold, meter: float) -> bool:
    """Whether the predicted moves leave a gap at every point, so that no time of impact is needed."""
    least = BOUNCE_GAP * meter if pair.restitution > 0.0 else 0.0
    for i in range(manifold.count):
        if manifold.gap[i] - least < pair.closing_at(manifold.point(i), manifold.normal):
            return False
    return True


@hot
def is_free_mechanism(body: BodyState) -> bool:
    """Whether rigid joints join it to others, and none of them to terrain."""
    return len(body.joints) > 0 and len(mechanism_of(body).block.joints) > 0 and not mechanism_of(body).is_grounded
