"""Sensors are tested at the end of a step, along the moves that were really made."""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.collision.time_of_impact import NO_HIT, find_manifold_at, relative_travel, time_of_impact
from physics.engine.contacts.manager import NarrowPhase
from physics.engine.native import cclass, cfunc, kernel
from physics.engine.state.contact import TOUCHING, ContactPair
from physics.engine.tuning import TOUCH
from physics.engine.vec import dot, minus


@cclass
class SensorPhase(NarrowPhase):
    """A sensor touches what overlaps it now, or crossed it on the way. Solid pairs keep their points."""

    meter: float
    manifold: ContactManifold

    def __init__(self, meter: float) -> None:
        self.meter, self.manifold = meter, ContactManifold()

    @cfunc
    def find_points(self, pair: ContactPair) -> None:
        if pair.sensor:
            pair.count = 0
            if overlaps(pair.a.swept_aabb, pair.b.swept_aabb):
                self.sense(pair, self.manifold, self.meter)

    @kernel
    def sense(self, pair: ContactPair, manifold: ContactManifold, meter: float) -> None:
        a, b = pair.a, pair.b
        find_manifold(manifold, a, b, 0.0, 0.0)
        if manifold.count == 0 and not pair.touching and relative_travel(a, b) > TOUCH * meter:
            find_manifold_at(manifold, a, b, 0.0, meter)
            # The target is a little inside, so that what has only just left does not count as crossing.
            if time_of_impact(manifold, a, b, -2.0 * TOUCH * meter, meter) == NO_HIT or manifold.separation > 0.0:
                return
        pair.adopt(manifold)
        pair.normal_impulse[0] = pair.normal_impulse[1] = pair.tangent_impulse[0] = pair.tangent_impulse[1] = 0.0
        pair.speed = max(0.0, dot(minus(pair.body_a.velocity, pair.body_b.velocity), pair.normal))
        pair.outcome, pair.recycle_budget = TOUCHING, 0.0
