"""Sensors are tested at the end of a step, along the paths that were really taken."""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.collision.time_of_impact import (
    NO_HIT,
    find_manifold_at,
    relative_move,
    relative_travel,
    time_of_impact,
)
from physics.engine.contacts.manager import ContactManager, NarrowPhase
from physics.engine.contacts.paths import Paths
from physics.engine.core.native import XYA, cclass, hot, kernel
from physics.engine.core.tuning import TOUCH
from physics.engine.core.vec import dot, minus, mul_add3, scaled3
from physics.engine.state.body import BodyState
from physics.engine.state.contact import TOUCHING, ContactPair

CROSSING_DEPTH = 2.0 * TOUCH  # m; what has only just left a sensor does not count as crossing it


@cclass
class SensorPhase(NarrowPhase):
    """A sensor touches what overlaps it now, or crossed it on the way. Solid pairs keep their points."""

    contacts: ContactManager
    paths: Paths
    manifold: ContactManifold  # at the end of the step
    entry: ContactManifold  # when they met

    def __init__(self, contacts: ContactManager) -> None:
        self.contacts = contacts
        self.manifold = ContactManifold()
        self.entry = ContactManifold()

    @hot
    def sense_all(self, paths: Paths) -> None:
        self.paths = paths
        for body in paths.bent:
            at = paths.first_bend(body)
            while at != 0:
                self.contacts.stretch_aabbs(body, mul_add3(paths.bends[at].move, body.move, -1.0))
                at = paths.bends[at].next
        self.contacts.find_new_pairs()
        self.contacts.update(self)

    @hot
    def find_points(self, pair: ContactPair) -> None:
        if pair.sensor:
            pair.count = 0
            pair.moment = 0.0
            if overlaps(pair.a.swept_aabb, pair.b.swept_aabb):
                self.sense(pair, self.manifold)

    @hot
    def sense(self, pair: ContactPair, manifold: ContactManifold) -> None:
        a, b = pair.a, pair.b
        find_manifold(manifold, a, b, 0.0, 0.0)
        if pair.touching and manifold.count == 0:
            separating = dot(relative_move(a, b), manifold.normal)
            pair.moment = 1.0 - manifold.separation / separating if separating > manifold.separation else 0.0
        elif not pair.touching:
            moment = self.find_entry(pair)
            pair.moment = min(moment, 1.0)
            if manifold.count == 0 and moment != NO_HIT:
                manifold = self.entry
        if manifold.count == 0:
            return
        pair.adopt(manifold)
        pair.normal_impulse[0] = pair.normal_impulse[1] = pair.tangent_impulse[0] = pair.tangent_impulse[1] = 0.0
        pair.speed = max(0.0, dot(minus(pair.body_a.velocity, pair.body_b.velocity), pair.normal))
        pair.outcome = TOUCHING
        pair.recycle_budget = 0.0

    @hot
    def find_entry(self, pair: ContactPair) -> float:
        """Find the fraction of the step at which the two first overlapped, or NO_HIT. `entry` is then its manifold."""
        a, b = pair.body_a, pair.body_b
        if self.paths.first_bend(a) != 0:
            return self.enter_along_path(pair, a, b)
        if self.paths.first_bend(b) != 0:
            return self.enter_along_path(pair, b, a)
        toi = self.enter_straight(pair)
        return toi if toi == NO_HIT else toi * share_of_step(a, b)

    @hot
    def enter_straight(self, pair: ContactPair) -> float:
        meter = self.contacts.meter
        if relative_travel(pair.a, pair.b) <= TOUCH * meter:
            return NO_HIT
        find_manifold_at(self.entry, pair.a, pair.b, 0.0, meter)
        toi = time_of_impact(self.entry, pair.a, pair.b, -CROSSING_DEPTH * meter, meter)
        return toi if self.entry.separation <= 0.0 else NO_HIT

    @hot
    def enter_along_path(self, pair: ContactPair, bent: BodyState, other: BodyState) -> float:
        """Try each leg of one body's path in turn. The other is taken to move straight on."""
        start, move = bent.start, bent.move
        other_start, other_move = other.start, other.move
        entry = NO_HIT
        leg_start: XYA = (0.0, 0.0, 0.0)
        began = 0.0
        at = self.paths.first_bend(bent)
        while entry == NO_HIT:
            leg_end = self.paths.bends[at].move if at != 0 else move
            ended = self.paths.bends[at].moment if at != 0 else 1.0
            bent.start = mul_add3(start, leg_start, 1.0)
            bent.move = mul_add3(leg_end, leg_start, -1.0)
            other.start = mul_add3(other_start, other_move, began)
            other.move = scaled3(other_move, ended - began)
            toi = self.enter_straight(pair)
            if toi != NO_HIT:
                entry = began + toi * (ended - began)
            if at == 0:
                break
            leg_start = leg_end
            began = ended
            at = self.paths.bends[at].next
        bent.start, bent.move = start, move
        other.start, other.move = other_start, other_move
        return entry


@kernel
def share_of_step(a: BodyState, b: BodyState) -> float:
    """Give the part of the step in which two bodies made their moves. It is under 1 if one was stopped."""
    made = abs(a.move[0]) + abs(a.move[1]) + abs(b.move[0]) + abs(b.move[1])
    predicted = a.predicted_travel + b.predicted_travel
    return made / predicted if made < predicted else 1.0
