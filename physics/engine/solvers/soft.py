"""SoftSolver: several small substeps with one pass each, after Box2D 3's soft step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.events import has_news
from physics.engine.native import hot
from physics.engine.solvers.bounce import bounce_all
from physics.engine.solvers.motion import softness
from physics.engine.solvers.moves import check_motion
from physics.engine.solvers.results import keep_soft_results, prefetch_results
from physics.engine.tuning import (
    JOINT_DAMPING,
    JOINT_STIFFNESS,
    MEASURE,
    RELAX,
    SOLVE,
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
        prefetch_results(pairs, i)
        pair = pairs[i]
        if pair.is_solid():
            keep_soft_results(pair, motion.rate, meter)
        eventful |= has_news(pair)
    world._pairs.eventful = eventful
