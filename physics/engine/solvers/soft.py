"""SoftSolver: several small substeps with one pass each, after Box2D 3's soft step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.sweep import travel_of
from physics.engine.contacts.pair import Pair
from physics.engine.native import hot, kernel, sqrt
from physics.engine.solvers.batch import (
    measure_batches,
    prepare_batches,
    relax_batches,
    solve_batches,
    warm_start_batches,
)
from physics.engine.solvers.bounce import bounce_all
from physics.engine.solvers.motion import softness
from physics.engine.solvers.moves import check_motion
from physics.engine.tuning import HIT_SPEED, JOINT_DAMPING, JOINT_STIFFNESS, MOST_TURN, PUSH_SPEED, SINK, SLOP, TOUCH

if TYPE_CHECKING:
    from physics.engine.world import World


@hot
def solve_soft(world: World, dt: float) -> None:
    motion, colouring, links, meter = world._motion, world._colouring, world._links, world._meter
    batches, a, b = colouring.batches, colouring.side_a, colouring.side_b
    h = dt / world._substeps
    motion.load(world._awake, h, MOST_TURN)
    motion.joint_rate, motion.joint_scale = softness(JOINT_STIFFNESS / h, JOINT_DAMPING, h, 1.0)
    colouring.fill(world._pairs.active, h)
    prepare_batches(batches, motion.state, a, b)
    for link in links:
        link.prepare(motion)

    for _ in range(world._substeps):
        if bounce_all(world, colouring.bouncy):
            measure_batches(batches, motion.state, a, b)
        motion.accelerate()

        # Start from the last substep's impulses, which are nearly right already.
        for link in links:
            link.warm_start(motion)
        warm_start_batches(batches, motion.state, a, b)

        for link in links:
            link.solve(motion, True)
        solve_batches(batches, motion.state, a, b, motion.rate, PUSH_SPEED * meter, TOUCH * meter)
        motion.integrate()

        # Relax: solve again without pushing, so that undoing an error leaves no speed behind.
        if len(links) > 0:
            motion.update_turns()
        for link in links:
            link.aim(motion)
            link.solve(motion, False)
            link.tally()
        relax_batches(batches, motion.state, a, b, motion.rate, TOUCH * meter)

    check_motion(world)
    for link in links:
        link.finish(motion, dt)
    for pair in world._pairs.active:
        if pair.is_solid():
            keep_soft_results(pair, motion.rate, meter)


@kernel
def keep_soft_results(pair: Pair, rate: float, meter: float) -> None:
    batch, k = pair.batch, pair.lane
    first, second = batch.total1[k], batch.total2[k]
    pair.normal_impulse[0], pair.normal_impulse[1] = first, second
    pair.normal_force[0], pair.normal_force[1] = batch.impulse1[k] * rate, batch.impulse2[k] * rate
    # The one friction constraint is shared out as the points bore the load.
    share = second / (first + second) if second > 0.0 and first >= 0.0 else 0.0
    friction_total, friction_force = batch.friction_total[k], batch.friction_impulse[k] * rate
    pair.tangent_impulse[0], pair.tangent_impulse[1] = friction_total * (1.0 - share), friction_total * share
    pair.tangent_force[0], pair.tangent_force[1] = friction_force * (1.0 - share), friction_force * share

    start_gap = min(batch.start_gap1[k], batch.start_gap2[k])
    pair.last_gap = min(batch.gap1[k], batch.gap2[k])
    pair.least_gap = min(start_gap, pair.last_gap)
    first_counts = first > 0.0 or batch.start_gap1[k] <= SLOP * meter
    second_counts = second > 0.0 or batch.start_gap2[k] <= SLOP * meter
    pair.speed = max(batch.approach1[k] if first_counts else 0.0, batch.approach2[k] if second_counts else 0.0, 0.0)
    if pair.speed > 0.5 * HIT_SPEED * meter and start_gap > 0.0:
        # It went on falling until it landed.
        gain = -batch.along_normal(k, pair.body_a._acceleration, pair.body_b._acceleration)[0]
        pair.speed = sqrt(max(pair.speed * pair.speed + 2.0 * gain * start_gap, 0.0))

    # Where the solver has lost against a fast pair, a sweep must step in.
    if pair.last_gap < -SLOP * meter:
        allowed = SINK * min(pair.body_a._core, pair.body_b._core)
        if pair.last_gap < -allowed and travel_of(pair.a, pair.b) > allowed:
            pair.body_a._suspect = pair.body_a._row != 0
            pair.body_b._suspect = pair.body_b._row != 0
