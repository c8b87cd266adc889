"""Continuous: all that keeps fast bodies from tunnelling.

Before the solver, a pair that closes fast gets the points of its time of impact. The solver then lets it close that far
and no further. A pair that will pass by gets none, so it is not deflected.

After the solver, a body that did not go as predicted, such as a ricochet, is swept along its real move. If it would
sink into something that stands still, its move is cut short. If both move, the lighter is depenetrated back to the
other's face: cutting those short too would leave bodies hanging in the air. Velocities stay, and the next step's
contact does the rest. Parts of one mechanism are not swept against each other: that would move its centre of mass.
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
    XYA,
    Array,
    FloatArray,
    Small,
    cclass,
    hot,
    kernel,
    more_floats,
    more_structs,
    prefetching,
    struct,
)
from physics.engine.core.tuning import (
    BLOCKING_MASS,
    BOUNCE_GAP,
    EXTRA_SINK,
    HUGE,
    MOST_DEPENETRATION_TURN,
    SINK,
    SPECULATIVE,
    STOPS_PER_BODY,
    SWEEP_ROUNDS,
    TOUCH,
)
from physics.engine.core.vec import dot, is_zero, left_of, minus, mul_add, norm, rotate, rotation_of, scaled, scaled3
from physics.engine.islands.mechanisms import mechanism_of
from physics.engine.state.body import DYNAMIC, BodyState, in_one_mechanism
from physics.engine.state.contact import ContactPair
from physics.engine.state.shape import Proxy


@struct
class Stop:
    """An obstacle in a body's way."""

    toi: float  # or NO_HIT
    order: XYA  # the body's id, and the obstacle's serial and index, which settle ties
    depenetrates: bool  # or else its move is cut short
    jammed: bool  # it was deep in the obstacle already
    push: XY
    obstacle_mass: float


@struct
class Watch:
    """What is known of a body that may need a sweep."""

    is_far: bool  # whether it may have passed through more than terrain
    mass: float  # as in `mass_of`
    stops_left: Small  # by other bodies
    sweeps: Small


@cclass
class Continuous:
    contacts: ContactManager
    work: Work
    meter: float
    manifold: ContactManifold  # scratch
    impacts: list[ContactPair]  # predicted for this step
    stopped_at: FloatArray  # by slot: the time of the first of them that stops the body

    watched: list[BodyState]
    watches: Array[Watch]  # by each body's `watch`
    stops: Array[Stop]  # the same: the first in this round of sweeps. Item 0 is scratch
    to_sweep: list[BodyState]  # in this round
    to_stop: list[BodyState]  # those that it has found a stop for
    moved: list[BodyState]  # since the last round against other bodies

    def __init__(self, contacts: ContactManager, work: Work) -> None:
        self.contacts, self.work, self.manifold = contacts, work, ContactManifold()
        self.meter = self.contacts.meter
        self.impacts, self.watched, self.to_sweep, self.to_stop, self.moved = [], [], [], [], []

    @hot
    def begin(self) -> None:
        del self.impacts[:]
        self.forget_watches()  # in case the last step was abandoned

    @hot
    def forget_watches(self) -> None:
        for body in self.watched:
            body.watch = 0
        del self.watched[:]

    @hot
    def watch_of(self, body: BodyState) -> Watch:
        """Its watch, which is made if need be. The pointer is valid until the next is made."""
        if body.watch == 0:
            self.watched.append(body)
            body.watch = len(self.watched)
            self.watches = more_structs(self.watches, body.watch + 1, Watch)
            self.stops = more_structs(self.stops, body.watch + 1, Stop)
            watch, self.stops[body.watch].toi = self.watches[body.watch], NO_HIT
            watch.is_far, watch.mass, watch.stops_left, watch.sweeps = False, body.mass, STOPS_PER_BODY, 0
        return self.watches[body.watch]

    @hot
    def watch(self, body: BodyState) -> None:
        if body.awake and body.kind == DYNAMIC:
            self.watch_of(body).is_far = True

    @hot
    def watch_stray(self, body: BodyState, strayed: float) -> None:
        """Sweep it against terrain. Sweep it against other bodies too if it may have passed the middle of one."""
        if body.kind == DYNAMIC:
            watch = self.watch_of(body)
            watch.is_far = watch.is_far or strayed > body.inner_radius

    @hot
    def predict_impact(self, pair: ContactPair, manifold: ContactManifold, travel: float) -> None:
        """Carry a fast pair's manifold on to its time of impact, or take away its points if there is none."""
        meter, a, b = self.meter, pair.body_a, pair.body_b
        if manifold.separation > TOUCH * meter and not (
            manifold.count > 0 and manifold.separation <= SPECULATIVE * meter and stays_apart(pair, manifold, meter)
        ):
            toi = time_of_impact(manifold, pair.a, pair.b, 0.0, meter)
            if toi == NO_HIT:
                manifold.count = 0
            else:
                pair.toi = toi
        if manifold.count == 0:
            return
        # A contact is linear in the bodies' moves. If a fast turn makes that a poor model, sweep them afterward.
        turn = max(abs(a.move[2]) if pair.a.count > 1 else 0.0, abs(b.move[2]) if pair.b.count > 1 else 0.0)
        if 0.5 * turn * travel - min(manifold.separation + pair.ignored_overlap, 0.0) > SINK * min(
            a.inner_radius, b.inner_radius
        ):
            self.watch(a)
            self.watch(b)
        if pair.toi > 0.0 or stops_short(pair, manifold.normal):
            self.impacts.append(pair)

    @hot
    def drop_blocked_impacts(self, slots: int) -> None:
        """A bullet must not push what stands behind the wall that stops it."""
        if len(self.impacts) == 0:
            return
        stopped_at = self.stopped_at = more_floats(self.stopped_at, slots)
        for slot in range(slots):
            stopped_at[slot] = NO_HIT
        for pair in self.impacts:
            a, b = pair.body_a, pair.body_b
            if pair.count > 0 and stops_short(pair, pair.normal):
                if BLOCKING_MASS * b.inverse_mass < a.inverse_mass:
                    stopped_at[a.slot] = min(stopped_at[a.slot], pair.toi)
                if BLOCKING_MASS * a.inverse_mass < b.inverse_mass:
                    stopped_at[b.slot] = min(stopped_at[b.slot], pair.toi)
        for pair in self.impacts:
            if not pair.terrain:
                a, b = pair.body_a, pair.body_b
                travel_a, travel_b = norm((a.move[0], a.move[1])), norm((b.move[0], b.move[1]))
                faster = a if travel_a > travel_b else b
                if (pair.toi - stopped_at[faster.slot]) * max(travel_a, travel_b) > max(
                    faster.inner_radius, SPECULATIVE * self.meter
                ):
                    pair.count = 0
                    self.watch(faster)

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
        """Sweep the watched bodies against terrain first and last, and against each other in between."""
        self.to_sweep.extend(self.watched)
        self.sweep_terrain()
        for body in self.watched:
            if self.watches[body.watch].is_far:
                self.to_sweep.append(body)
        for _ in range(SWEEP_ROUNDS):
            self.sweep_round(False, True)
            if len(self.to_sweep) == 0:
                break
            self.moved.extend(self.to_sweep)
            self.sweep_terrain()
            self.to_sweep.extend(self.moved)
            del self.moved[:]
        del self.to_sweep[:]
        self.forget_watches()

    @hot
    def sweep_terrain(self) -> None:
        """Depenetration may lead into other terrain, so it goes twice, and then a round of plain stops follows."""
        for round in range(3):
            self.sweep_round(True, round < 2)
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
            return 0.5 * HUGE  # moving it would open its joints
        return body.mass if body.watch == 0 else self.watches[body.watch].mass

    @hot
    def sweep_round(self, terrain: bool, may_depenetrate: bool) -> None:
        """Sweep `to_sweep`, and leave in it those that were stopped.

        It finds every stop before it makes any, so their order does not matter.
        """
        broad_phase = self.contacts.broad_phase
        for body in self.to_sweep:
            self.watches[body.watch].sweeps += 1
            self.work.sweeps = max(self.work.sweeps, self.watches[body.watch].sweeps)
        if terrain:
            self.sweep_in(broad_phase.static_tree, terrain, may_depenetrate)
        if self.contacts.has_kinematic or not terrain:
            self.sweep_in(broad_phase.moving_tree, terrain, may_depenetrate)
        del self.to_sweep[:]
        for leader in self.to_stop:
            if may_depenetrate and is_free_mechanism(leader):
                for member in mechanism_of(leader).members:
                    self.make_stop(member, leader.watch, True, terrain)
            else:
                self.make_stop(leader, leader.watch, self.stops[leader.watch].depenetrates, terrain)
            self.stops[leader.watch].toi = NO_HIT
        del self.to_stop[:]

    @hot
    def sweep_in(self, tree: Tree, terrain: bool, may_depenetrate: bool) -> None:
        contacts, searches = self.contacts, self.contacts.broad_phase.searches
        searches.begin(tree)
        for body in prefetching(self.to_sweep):
            for proxy in body.proxies:
                layers = contacts.filter.met[contacts.broad_phase.layers[proxy.key]]
                if searches.add(proxy.key, proxy.swept_aabb, body.id, layers):
                    self.sweep_found(terrain, may_depenetrate)
        self.sweep_found(terrain, may_depenetrate)

    @hot
    def sweep_found(self, terrain: bool, may_depenetrate: bool) -> None:
        contacts, searches = self.contacts, self.contacts.broad_phase.searches
        for i in range(searches.run()):
            proxy, other = contacts.proxies[searches.found[2 * i]], contacts.proxies[searches.found[2 * i + 1]]
            if overlaps(proxy.swept_aabb, other.swept_aabb) and (other.body.kind != DYNAMIC) == terrain:
                self.sweep_pair(proxy, other, may_depenetrate)

    @hot
    def sweep_pair(self, proxy: Proxy, other: Proxy, may_depenetrate: bool) -> None:
        manifold, meter = self.manifold, self.meter
        allowed = max(SINK * proxy.inner_radius, 4.0 * TOUCH * meter)
        slow = max(allowed, SPECULATIVE * meter) if other.body.kind == DYNAMIC else 0.5 * allowed
        if proxy.shape.sensor or other.shape.sensor or relative_travel(proxy, other) <= slow:
            return
        if in_one_mechanism(proxy.body, other.body) or not self.contacts.filter.allows(proxy, other):
            return
        find_manifold_at(manifold, proxy, other, 0.0, meter)
        start = manifold.separation
        if other.body.kind == DYNAMIC and start < -(proxy.inner_radius + other.inner_radius):
            return  # each is past the other's middle already
        if other.body.kind == DYNAMIC and start < 0.0 and len(proxy.body.joints) * len(other.body.joints) > 0:
            return  # their contact handles it; moving a whole mechanism would press it into something else
        # A pair that starts deep may separate, but may sink only a little more. Otherwise it would creep through.
        deeper = max(EXTRA_SINK * allowed if other.body.kind == DYNAMIC else 0.0, 2.0 * TOUCH * meter)
        toi = time_of_impact(manifold, proxy, other, min(-allowed, start - deeper), meter)
        if toi == NO_HIT:
            return
        if proxy.shape.is_one_way() or other.shape.is_one_way():
            if start < -SPECULATIVE * meter or not catches(proxy, other, manifold.normal, meter):
                return

        # For the rest of the step, the contact normal rotates with the larger shape.
        larger = proxy if half_perimeter(proxy.aabb) > half_perimeter(other.aabb) else other
        turn = (1.0 - toi) * larger.body.move[2]
        normal = rotate(manifold.normal, rotation_of(turn))
        depth = max(min(start, 0.0) + proxy.radius + other.radius - separation_along(proxy, other, normal), 0.0)
        stop, move = self.stops[0], other.body.move
        stop.toi, stop.jammed, stop.push = toi, start < -0.75 * allowed, scaled(normal, -depth)
        mine, theirs = self.mass_of(proxy.body), self.mass_of(other.body)
        if other.body.kind != DYNAMIC or not other.body.awake:
            self.add_stop(
                proxy.body,
                other,
                not is_zero(move) or (stop.jammed and may_depenetrate and other.body.kind != DYNAMIC),
                may_depenetrate,
            )
        elif abs(turn) > MOST_DEPENETRATION_TURN:
            stop.push = (0.0, 0.0)
            self.add_stop(proxy.body, other, False, may_depenetrate)
            self.add_stop(other.body, proxy, False, may_depenetrate)
        elif mine < theirs or (mine == theirs and proxy.precedes(other)):
            self.add_stop(proxy.body, other, True, may_depenetrate)
        else:
            stop.push = scaled(normal, depth)
            self.add_stop(other.body, proxy, True, may_depenetrate)

    @hot
    def add_stop(self, body: BodyState, obstacle: Proxy, depenetrates: bool, may_depenetrate: bool) -> None:
        """Keep stop 0 for the body if it is the first. A free mechanism is pushed whole, or its joints would open."""
        leader = mechanism_of(body).members[0] if may_depenetrate and is_free_mechanism(body) else body
        if self.watch_of(leader).stops_left == 0 and obstacle.body.kind == DYNAMIC:
            return
        new, kept = self.stops[0], self.stops[leader.watch]
        new.order = (float(body.id), float(obstacle.shape.serial), float(obstacle.index))
        if kept.toi == NO_HIT:
            self.to_stop.append(leader)
        elif not comes_before(new, kept):
            return
        kept.toi, kept.order, kept.push, kept.jammed = new.toi, new.order, new.push, new.jammed
        kept.depenetrates, kept.obstacle_mass = depenetrates, self.mass_of(obstacle.body)

    @hot
    def make_stop(self, body: BodyState, index: int, depenetrates: bool, terrain: bool) -> None:
        watch = self.watch_of(body)
        move, stop = body.move, self.stops[index]
        watch.is_far, watch.mass = True, max(watch.mass, (0.999 - 0.01 * stop.toi) * stop.obstacle_mass)
        watch.stops_left -= not terrain
        self.to_sweep.append(body)
        if depenetrates:
            body.move = (move[0] + stop.push[0], move[1] + stop.push[1], move[2])
        else:
            body.move = scaled3(move, stop.toi)
            if stop.jammed:
                # It spins too fast for a linear contact to predict, and would be stopped here in every step.
                body.angular_velocity *= 0.5
        body.stop_recycling()  # the solver's gaps are for the move as it was
        body.place_proxies(body.pose_after(0.0))
        self.contacts.sweep_aabbs(body)
        body.finish_move(rotation_of(body.start[2] + body.move[2]))


@kernel
def comes_before(one: Stop, other: Stop) -> bool:
    """Order two stops by time of impact. Ties are broken by ids, never by the order of finding."""
    if one.toi != other.toi:
        return one.toi < other.toi
    if one.order[0] != other.order[0] or one.order[1] != other.order[1]:
        return one.order[0] < other.order[0] if one.order[0] != other.order[0] else one.order[1] < other.order[1]
    if one.order[2] != other.order[2]:
        return one.order[2] < other.order[2]
    if one.push[0] != other.push[0] or one.push[1] != other.push[1]:
        return one.push[0] < other.push[0] if one.push[0] != other.push[0] else one.push[1] < other.push[1]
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
        if manifold.gap[i] - least < closing_at(pair, manifold.point(i), manifold.normal):
            return False
    return True


@kernel
def closing_at(pair: ContactPair, point: XY, normal: XY) -> float:
    """How far the predicted moves close the gap at that point."""
    a, b = pair.body_a, pair.body_b
    move_a = mul_add((a.move[0], a.move[1]), left_of(minus(point, a.center)), a.move[2])
    move_b = mul_add((b.move[0], b.move[1]), left_of(minus(point, b.center)), b.move[2])
    return dot(minus(move_a, move_b), normal)


@hot
def is_free_mechanism(body: BodyState) -> bool:
    """Whether rigid joints join it to others, and none of them to terrain."""
    return len(body.joints) > 0 and len(mechanism_of(body).block.joints) > 0 and not mechanism_of(body).is_grounded
