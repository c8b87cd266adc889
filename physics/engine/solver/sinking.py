"""Lifting a soft contact that a steady load has pressed deep, as a heavy ball presses coins together.

A contact's spring is as stiff as its own two masses can bear, whatever stands behind them. No stiffer one would be
stable. But its rest length can change: the solver is told of an overlap that is deeper than the true one by the point's
`lift`, and so bears the same load with the bodies further apart.

    true gap        under -unseen    from there to 0    over 0
    the lift        grows slowly     stays              shrinks by the gap

Most of the time the lift stays, so it adds no swing of its own, and heaps still come to rest.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.contacts.recycling import travel_bound
from physics.engine.core.native import cfunc, kernel
from physics.engine.core.tuning import IMPACT_SPEED
from physics.engine.core.vec import clamp, norm
from physics.engine.islands.partition import LIGHT
from physics.engine.state.body import DYNAMIC
from physics.engine.state.contact import ContactPair

UNSEEN_SINK = 0.05  # of the smaller inner radius; a point that has sunk less is left as it is
KEPT_SINK = 0.2  # of the lift; the true overlap stays this deep, so that a load that sways does not open the gap
LIFT_RATE = 3.0  # 1/s, at which the sink beyond those is taken up: well under the rate at which a heap sways


@kernel
def update_lifts(pair: ContactPair, bodies: SolverBodies) -> None:
    """Bring the lifts up to date, for a pair whose load has just been classified."""
    if pair.load_class == LIGHT:
        pair.is_jammed = False
        if not pair.has_lift():
            return
    a, b = pair.body_a, pair.body_b
    radius = min(a.inner_radius, b.inner_radius)
    share = min(LIFT_RATE * bodies.dt, 1.0) if may_rise(pair, IMPACT_SPEED * bodies.meter * bodies.dt) else 0.0
    for i in range(pair.count):
        sink = -pair.gap[i] - pair.ignored_overlap
        growth = share * max(sink - max(UNSEEN_SINK * radius, KEPT_SINK * pair.lift[i]), 0.0)
        # What friction has wedged does not rise, and there more lift would only add to the stress.
        pair.lift[i] = clamp(pair.lift[i] + growth + min(sink, 0.0), 0.0, radius)


@kernel
def may_rise(pair: ContactPair, still_travel: float) -> bool:
    """Whether its load is a steady one that a lift can raise.

    A jam has nowhere to rise to, nor may what joints hold against terrain. There a lift would only add to the stress.
    A row that is being pushed along loses its load at any moment, and a lift would then throw it.
    """
    if pair.is_jammed or (pair.terrain and pair.has_jointed_body()):
        return False
    a, b = pair.body_a, pair.body_b
    travel = travel_bound(a.last_move, b.last_move, a.extent, b.extent)
    return max(travel, norm((a.last_move[0], a.last_move[1]))) < still_travel


@cfunc
def release_lifts(pairs: list[ContactPair]) -> None:
    """Take the lifts off these pairs, which an edit has unloaded, and off all the lifted ones that they press on.

    Each loses the share of its warm start that its lift bore. That would throw the light bodies under the load.
    """
    waiting: list[ContactPair] = [pair for pair in pairs if pair.has_lift()]
    if len(waiting) == 0:
        return
    seen = set()
    for pair in waiting:  # which grows as we go
        if pair.has_lift():
            sink = max(-pair.gap[pair.deepest()], 0.0)
            pair.scale_forces(sink / (sink + max(pair.lift[0], pair.lift[1])))
            pair.drop_lifts()
            for side in range(2):
                body = pair.body_b if side else pair.body_a
                if body.kind == DYNAMIC and body not in seen:
                    seen.add(body)
                    for proxy in body.proxies:
                        waiting.extend(proxy.pairs)
