"""Sensors are tested at the end of a step, along the moves that were really made."""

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
from physics.engine.contacts.manager import NarrowPhase
from physics.engine.core.native import cclass, hot, kernel
from physics.engine.core.tuning import TOUCH
from physics.engine.core.vec import dot, minus
from physics.engine.state.body import BodyState
from physics.engine.state.contact import TOUCHING, ContactPair


@cclass
class SensorPhase(NarrowPhase):
    """A sensor touches what overlaps it now, or crossed it on the way. Solid pairs keep their points."""

    meter: float
    manifold: ContactManifold  # at the end of the step
    entry: ContactManifold  # when they met

    def __init__(self, meter: float) -> None:
        self.meter = meter
        self.manifold = ContactManifold()
        self.entry = ContactManifold()

    @hot
    def find_points(self, pair: ContactPair) -> None:
        if pair.sensor:
            pair.count = 0
            pair.moment = 0.0
            if overlaps(pair.a.swept_aabb, pair.b.swept_aabb):
                self.sense(pair, self.manifold, self.meter)

    @kernel
    def sense(self, pair: ContactPair, manifold: ContactManifold, meter: float) -> None:
        a, b = pair.a, pair.b
        find_manifold(manifold, a, b, 0.0, 0.0)
        if pair.touching and manifold.count == 0:
            separating = dot(relative_move(a, b), manifold.normal)
            pair.moment = 1.0 - manifold.separation / separating if separating > manifold.separation else 0.0
        elif not pair.touching and relative_travel(a, b) > TOUCH * meter:
            entry = self.entry
            find_manifold_at(entry, a, b, 0.0, meter)
            # The target is a little inside, so that what has only just left does not count as crossing.
            toi = time_of_impact(entry, a, b, -2.0 * TOUCH * meter, meter)
            pair.moment = min(toi, 1.0) * share_of_step(pair.body_a, pair.body_b)
            if manifold.count == 0:
                if toi == NO_HIT or entry.separation > 0.0:
                    return
                manifold = entry
        if manifold.count == 0:
            return
        pair.adopt(manifold)
        pair.normal_impulse[0] = pair.normal_impulse[1] = pair.tangent_impulse[0] = pair.tangent_impulse[1] = 0.0
        pair.speed = max(0.0, dot(minus(pair.body_a.velocity, pair.body_b.velocity), pair.normal))
        pair.outcome = TOUCHING
        pair.recycle_budget = 0.0


@kernel
def share_of_step(a: BodyState, b: BodyState) -> float:
    """Give the part of the step in which two bodies made their moves. It is under 1 if one was stopped."""
    made = abs(a.move[0]) + abs(a.move[1]) + abs(b.move[0]) + abs(b.move[1])
    predicted = a.predicted_travel + b.predicted_travel
    return made / predicted if made < predicted else 1.0
