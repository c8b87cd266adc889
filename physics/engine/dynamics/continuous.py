"""ContinuousSolver: all that keeps fast bodies from tunnelling.

Before the solver, a pair that closes fast gets the points of its time of impact. The solver then lets it close that far
and no further. A pair that will pass by gets none, so it is not deflected.

After the solver, a body that did not go as predicted, such as a ricochet, is swept along its real move. If it would
sink into something that stands still, its move is cut short. If both move, the lighter is depenetrated back to the
other's face: cutting those short too would leave bodies hanging in the air. Velocities stay, and the next step's
contact does the rest.
"""

from __future__ import annotations

from typing import Any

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
from physics.engine.contacts.manager import ContactManager
from physics.engine.contacts.one_way import catches
from physics.engine.dynamics.joints.constraint import constraint_of
from physics.engine.native import XY, FloatArray, cclass, hot, kernel, more_floats, prefetching
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.contact import ContactPair
from physics.engine.state.prefetch import proxy_of_body
from physics.engine.state.shape import Proxy
from physics.engine.tuning import (
    BLOCKING_MASS,
    BOUNCE_GAP,
    HUGE,
    MOST_DEPENETRATION_TURN,
    SINK,
    SPECULATIVE,
    SWEEP_ROUNDS,
    TOUCH,
)
from physics.engine.vec import along, dot, left_of, minus, norm, rotate, rotation_of, scaled


@cclass
class Stop:
    """The first obstacle in a body's way."""

    body: BodyState
    obstacle: Proxy
    toi: float
    depenetrates: bool  # or else its move is cut short
    push: XY
    jammed: bool  # it was deep in the obstacle already
    obstacle_mass: float


def rank_of(given: Stop) -> Any:
    """Earliest first. Ties are settled by nothing that depends on the order in which they were found."""
    stop: Stop = given
    obstacle = stop.obstacle.body.id, stop.obstacle.shape.serial, stop.obstacle.index
    return stop.toi, stop.body.id, obstacle, not stop.depenetrates, stop.push, not stop.jammed


@cclass
class ContinuousSolver:
    contacts: ContactManager
    meter: float
    manifold: ContactManifold  # scratch
    impacts: list[ContactPair]  # predicted for this step
    stopped_at: FloatArray  # by slot: the time of the first of them that stops the body
    needs_ccd: dict[BodyState, bool]  # the bodies to sweep after this step, and whether against more than terrain
    stops: dict[BodyState, Stop]  # of one round of sweeps
    masses: dict[BodyState, float]  # of the bodies that have been stopped

    def __init__(self, contacts: ContactManager) -> None:
        self.contacts, self.manifold = contacts, ContactManifold()
        self.meter = self.contacts.meter
        self.impacts, self.needs_ccd, self.stops = [], {}, {}

    @hot
    def begin(self) -> None:
        del self.impacts[:]
        self.needs_ccd.clear()

    @hot
    def watch(self, body: BodyState) -> None:
        if body.awake and body.kind == DYNAMIC:
            self.needs_ccd[body] = True

    @hot
    def watch_stray(self, body: BodyState, strayed: float) -> None:
        """Terrain must not be sunk into far. Bodies part again by themselves, unless one passes the other's middle."""
        if strayed > body.inner_radius:
            self.watch(body)
        elif body.kind == DYNAMIC:
            self.needs_ccd.setdefault(body, False)

    @hot
    def predict_impact(self, pair: ContactPair, manifold: ContactManifold, travel: float) -> None:
        """Carry a fast pair's manifold on to its time of impact, or take away its points if there is none."""
        meter, a, b = self.meter, pair.body_a, pair.body_b
        if manifold.separation > TOUCH * meter and not (
            manifold.count > 0 and manifold.separation <= SPECULATIVE * meter and stays_open(pair, manifold, meter)
        ):
            toi = time_of_impact(manifold, pair.a, pair.b, 0.0, meter)
            if toi == NO_HIT:
                manifold.count = 0
            else:
                pair.toi = toi
        if manifold.count == 0:
            return
        # A contact takes its points to go straight on and its normal to stay. A fast turn makes that far off.
        turn = max(abs(a.move[2]) if pair.a.count > 1 else 0.0, abs(b.move[2]) if pair.b.count > 1 else 0.0)
        if 0.5 * turn * travel - min(manifold.separation, 0.0) > SINK * min(a.inner_radius, b.inner_radius):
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
                if (pair.toi - stopped_at[faster.slot]) * max(travel_a, travel_b) > faster.inner_radius:
                    pair.count = 0
                    self.watch(faster)

    @kernel
    def is_overrun(self, pair: ContactPair, start_gap: float) -> bool:
        """Whether the solver has failed to keep a fast pair apart."""
        end_gap = pair.least_end_gap()
        if end_gap >= min(start_gap, 0.0) - TOUCH * self.meter:
            return False
        allowed = SINK * min(pair.body_a.inner_radius, pair.body_b.inner_radius)
        return end_gap < -allowed and relative_travel(pair.a, pair.b) > allowed

    @hot
    def solve(self) -> None:
        """Sweep the watched bodies against terrain first and last, and against each other in between."""
        if len(self.needs_ccd) == 0:
            return
        self.masses = {}
        self.sweep_terrain(list(self.needs_ccd))
        bodies: list[BodyState] = [body for body, is_far in self.needs_ccd.items() if is_far or body in self.masses]
        for _ in range(SWEEP_ROUNDS):
            if len(bodies) > 0:
                bodies = self.sweep_round(bodies, False, False)
                self.sweep_terrain(bodies)

    @hot
    def sweep_terrain(self, bodies: list[BodyState]) -> None:
        """Depenetration may lead into other terrain, so it goes twice, and then a round of plain stops follows."""
        self.sweep_round(self.sweep_round(self.sweep_round(bodies, True, True), True, True), True, False)

    @hot
    def mass_of(self, body: BodyState) -> float:
        """Its own, or just under that of the obstacle that stopped it. That passes a push along a row in order.

        A sleeper is not moved: the next step's contact wakes it.
        """
        mass: float = self.masses.get(body, body.mass if body.kind == DYNAMIC and body.awake else HUGE)
        return mass

    @hot
    def sweep_round(self, bodies: list[BodyState], terrain: bool, unjam: bool) -> list[BodyState]:
        """Returns those that it stopped. It finds every stop before it makes any, so their order does not matter."""
        self.stops.clear()
        self.find_stops(bodies, terrain, unjam)
        if len(self.stops) == 0:
            return []
        stopped: dict[BodyState, bool] = {}
        stop: Stop
        for stop in sorted(self.stops.values(), key=rank_of):
            if stop.body not in stopped:
                # A free mechanism is pushed as a whole, or its joints would open.
                group: list[BodyState] = free_mechanism_of(stop.body) if unjam or not terrain else [stop.body]
                for member in group:
                    stopped[member] = True
                    self.masses[member] = max(self.mass_of(member), (0.999 - 0.01 * stop.toi) * stop.obstacle_mass)
                    self.make_stop(member, stop, stop.depenetrates or len(group) > 1)
        return list(stopped)

    @hot
    def find_stops(self, bodies: list[BodyState], terrain: bool, unjam: bool) -> None:
        contacts, broad_phase = self.contacts, self.contacts.broad_phase
        if terrain:
            self.sweep_in(broad_phase.static_tree, bodies, terrain, unjam)
        if contacts.has_kinematic or not terrain:
            self.sweep_in(broad_phase.moving_tree, bodies, terrain, unjam)

    @hot
    def sweep_in(self, tree: Tree, bodies: list[BodyState], terrain: bool, unjam: bool) -> None:
        contacts, searches = self.contacts, self.contacts.broad_phase.searches
        searches.begin(tree)
        for body in prefetching(bodies, proxy_of_body):
            for proxy in body.proxies:
                layers = contacts.filter.met[contacts.broad_phase.layers[proxy.key]]
                if searches.add(proxy.key, proxy.swept_aabb, body.id, layers):
                    self.sweep_found(terrain, unjam)
        self.sweep_found(terrain, unjam)

    @hot
    def sweep_found(self, terrain: bool, unjam: bool) -> None:
        contacts, searches = self.contacts, self.contacts.broad_phase.searches
        for i in range(searches.run()):
            proxy, other = contacts.proxies[searches.found[2 * i]], contacts.proxies[searches.found[2 * i + 1]]
            if overlaps(proxy.swept_aabb, other.swept_aabb) and (other.body.kind != DYNAMIC) == terrain:
                self.sweep_pair(proxy, other, unjam)

    @hot
    def sweep_pair(self, proxy: Proxy, other: Proxy, unjam: bool) -> None:
        manifold, meter = self.manifold, self.meter
        allowed = max(SINK * proxy.inner_radius, 4.0 * TOUCH * meter)
        slow = max(allowed, SPECULATIVE * meter) if other.body.kind == DYNAMIC else 0.5 * allowed
        if proxy.shape.sensor or other.shape.sensor or relative_travel(proxy, other) <= slow:
            return
        if not self.contacts.filter.allows(proxy, other):
            return
        find_manifold_at(manifold, proxy, other, 0.0, meter)
        start = manifold.separation
        if other.body.kind == DYNAMIC and start < -(proxy.inner_radius + other.inner_radius):
            return  # they are across each other already
        # What is deep already may come out, but go hardly any deeper, or it would creep through.
        toi = time_of_impact(manifold, proxy, other, min(-allowed, start - 2.0 * TOUCH * meter), meter)
        if toi == NO_HIT:
            return
        if proxy.shape.is_one_way() or other.shape.is_one_way():
            if start < -SPECULATIVE * meter or not catches(proxy, other, manifold.normal, meter):
                return

        # The face between them turns on with the larger.
        larger = proxy if half_perimeter(proxy.aabb) > half_perimeter(other.aabb) else other
        turn = (1.0 - toi) * larger.body.move[2]
        normal = rotate(manifold.normal, rotation_of(turn))
        depth = max(min(start, 0.0) + proxy.radius + other.radius - separation_along(proxy, other, normal), 0.0)
        jammed, move = start < -0.75 * allowed, other.body.move
        mine, theirs = self.mass_of(proxy.body), self.mass_of(other.body)
        if other.body.kind != DYNAMIC or not other.body.awake:
            moving = move[0] != 0.0 or move[1] != 0.0 or move[2] != 0.0
            self.add_stop(proxy.body, other, toi, moving or (jammed and unjam), scaled(normal, -depth), jammed)
        elif abs(turn) > MOST_DEPENETRATION_TURN:
            self.add_stop(proxy.body, other, toi, False, (0.0, 0.0), jammed)
            self.add_stop(other.body, proxy, toi, False, (0.0, 0.0), jammed)
        elif mine < theirs or (mine == theirs and proxy.precedes(other)):
            self.add_stop(proxy.body, other, toi, True, scaled(normal, -depth), jammed)
        else:
            self.add_stop(other.body, proxy, toi, True, scaled(normal, depth), jammed)

    @hot
    def add_stop(
        self, body: BodyState, obstacle: Proxy, toi: float, depenetrates: bool, push: XY, jammed: bool
    ) -> None:
        stop: Stop = Stop.__new__(Stop)
        stop.obstacle, stop.toi, stop.depenetrates, stop.push, stop.jammed = obstacle, toi, depenetrates, push, jammed
        stop.body, stop.obstacle_mass = body, self.mass_of(obstacle.body)
        first: Stop | None = self.stops.get(body)
        if first is None or rank_of(stop) < rank_of(first):
            self.stops[body] = stop

    @hot
    def make_stop(self, body: BodyState, stop: Stop, depenetrates: bool) -> None:
        move, toi = body.move, stop.toi
        if depenetrates:
            body.move = (move[0] + stop.push[0], move[1] + stop.push[1], move[2])
        else:
            body.move = (move[0] * toi, move[1] * toi, move[2] * toi)
            if stop.jammed:
                # Its spin is too fast for a contact to see where it leads, and could keep it here for ever.
                body.angular_velocity *= 0.5
        body.stop_recycling()  # the solver's gaps are for the move as it was
        body.place_proxies(body.pose_after(0.0))
        self.contacts.sweep_aabbs(body)
        body.finish_move(rotation_of(body.start[2] + body.move[2]))


@kernel
def stops_short(pair: ContactPair, normal: XY) -> bool:
    """Whether the impact leaves a good part of a move unmade."""
    closing = -dot(relative_move(pair.a, pair.b), normal)
    return closing * (1.0 - pair.toi) > min(pair.body_a.inner_radius, pair.body_b.inner_radius)


@kernel
def stays_open(pair: ContactPair, manifold: ContactManifold, meter: float) -> bool:
    """Whether the predicted moves leave a gap at each point, which then only guards against a change of plan."""
    least = BOUNCE_GAP * meter if pair.restitution > 0.0 else 0.0
    for i in range(manifold.count):
        if manifold.gap[i] - least < closing_at(pair, manifold.point(i), manifold.normal):
            return False
    return True


@kernel
def closing_at(pair: ContactPair, point: XY, normal: XY) -> float:
    """How far the predicted moves close the gap at that point."""
    a, b = pair.body_a, pair.body_b
    move_a = along((a.move[0], a.move[1]), left_of(minus(point, a.center)), a.move[2])
    move_b = along((b.move[0], b.move[1]), left_of(minus(point, b.center)), b.move[2])
    return dot(minus(move_a, move_b), normal)


@hot
def free_mechanism_of(first: BodyState) -> list[BodyState]:
    """All that rigid joints join to the body; or the body alone, if that is fixed to terrain."""
    members: list[BodyState] = [first]
    seen = {first}
    for body in members:  # which grows as we go
        for joint in body.joints:
            other = joint.other_than(body)
            if constraint_of(joint).is_direct and other not in seen:
                if constraint_of(joint).is_grounded():
                    return [first]
                seen.add(other)
                members.append(other)
    return members
