"""SoftSolver: several small substeps with one pass each, after Box2D 3's soft step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.sweep import travel_of
from physics.engine.contacts.events import has_news
from physics.engine.contacts.pair import Pair
from physics.engine.native import hot, kernel, prefetch, sqrt
from physics.engine.solvers.bounce import bounce_all
from physics.engine.solvers.motion import softness
from physics.engine.solvers.moves import check_motion
from physics.engine.tuning import (
    AHEAD,
    HIT_SPEED,
    JOINT_DAMPING,
    JOINT_STIFFNESS,
    MEASURE,
    RELAX,
    SINK,
    SLOP,
    SOLVE,
    TOUCH,
)

if TYPE_CHECKING:
    from physics.engine.world import World


@hot
def solve_soft(world: World, dt: float) -> None:
    motion, colouring, links, meter = world._motion, world._colouring, world._links, world._meter
    pairs = world._pairs.live
    h = motion.h
    motion.joint_rate, motion.joint_scale = softness(JOINT_STIFFNESS / h, JOINT_DAMPING, h, 1.0)
    colouring.fill(pairs, motion)
    links.prepare(motion)

    # Joints push between the contacts' passes, and must be left out of the tally of those.
    touching = len(colouring.batches) > 0
    mixed = touching and len(links.all) > 0
    for substep in range(world._substeps):
        if bounce_all(world, colouring.bouncy):
            colouring.run(MEASURE, motion, meter)
        # Start from the last substep's impulses, which are nearly right already.
        motion.accelerate()
        links.warm_start(motion)

        links.solve(motion)
        tallying = touching and substep + 1 < world._substeps
        if tallying:
            motion.tally(-1.0)
        colouring.run(SOLVE, motion, meter)
        motion.integrate()

        # Relax: solve again without pushing, so that undoing an error leaves no speed behind.
        if tallying and mixed:
            motion.tally(1.0)
        links.relax(motion)
        if tallying and mixed:
            motion.tally(-1.0)
        colouring.run(RELAX, motion, meter)
        if tallying:
            motion.tally(1.0)

    check_motion(world)
    links.finish(motion, dt)
    eventful = False
    for i in range(len(pairs)):
        prefetch(pairs, i + AHEAD, 320)
        pair = pairs[i]
        if pair.is_solid():
            keep_soft_results(pair, motion.rate, meter)
        eventful |= has_news(pair)
    world._pairs.eventful = eventful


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
    pair.end_gap[0], pair.end_gap[1] = batch.gap1[k], batch.gap2[k]
    end_gap = pair.least_end_gap()
    pair.meets = first + second > 0.0 or min(start_gap, end_gap) <= (SLOP if pair.touching else TOUCH) * meter
    first_counts = first > 0.0 or batch.start_gap1[k] <= SLOP * meter
    second_counts = second > 0.0 or batch.start_gap2[k] <= SLOP * meter
    pair.speed = max(batch.approach1[k] if first_counts else 0.0, batch.approach2[k] if second_counts else 0.0, 0.0)
    if pair.speed > 0.5 * HIT_SPEED * meter and start_gap > 0.0:
        # It went on falling until it landed.
        gain = -batch.along_normal(k, pair.body_a._acceleration, pair.body_b._acceleration)[0]
        pair.speed = sqrt(max(pair.speed * pair.speed + 2.0 * gain * start_gap, 0.0))
    pair.hit = pair.speed > HIT_SPEED * meter and first + second > 0.0

    # Where the solver has lost against a fast pair, a sweep must step in.
    if end_gap < min(start_gap, 0.0) - TOUCH * meter:
        allowed = SINK * min(pair.body_a._core, pair.body_b._core)
        if end_gap < -allowed and travel_of(pair.a, pair.b) > allowed:
            pair.body_a._suspect = pair.body_a._row != 0
            pair.body_b._suspect = pair.body_b._row != 0
