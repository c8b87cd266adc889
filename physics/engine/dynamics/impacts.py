"""Restitution for SoftSolver: each impact is an event, taken at its own moment within the substep.

One impact after another is what carries a blow along a row of balls, as in Newton's cradle.
"""

from __future__ import annotations

from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.dynamics.contact_solver import MEASURE, ContactSolver
from physics.engine.dynamics.joints.constraint import constraint_of
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, XYA, cclass, hot, kernel
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.settings import WorldState
from physics.engine.state.shape import Proxy
from physics.engine.tuning import (
    BOUNCE_ITERATIONS,
    BOUNCE_NEIGHBOURS,
    BOUNCE_ROUNDS,
    HUGE,
    LANDING_PASSES,
    SLOP,
    SLOWEST_BOUNCE,
    TOUCH,
)
from physics.engine.vec import clamp, minus


@cclass
class Impact:
    """One contact's part in an impact."""

    pair: ContactPair
    wanted: XY  # the speeds at which its points should part
    impulses: XY
    friction: float

    @kernel
    def strike(self, solver: ContactSolver) -> None:
        bodies, pair, batch, k = solver.bodies, self.pair, solver.pool[self.pair.batch], self.pair.lane
        opening = opening_of(pair, solver)
        total = batch.normal_impulses(k, self.impulses, minus(opening, self.wanted))
        press(pair, solver, minus(total, self.impulses))
        self.impulses = total

        slot_a, slot_b, limit = pair.body_a.slot, pair.body_b.slot, pair.friction * (total[0] + total[1])
        va, vb = bodies.velocity(slot_a), bodies.velocity(slot_b)
        change = (
            clamp(self.friction - batch.effective_friction_mass[k] * batch.slip(k, va, vb), -limit, limit)
            - self.friction
        )
        bodies.set_velocity(slot_a, batch.apply_friction_a(k, va, change))
        bodies.set_velocity(slot_b, batch.apply_friction_b(k, vb, change))
        batch.friction_total[k] += change
        self.friction += change


@cclass
class ImpactSolver:
    world: WorldState
    solver: ContactSolver

    def __init__(self, world: WorldState, solver: ContactSolver) -> None:
        self.world, self.solver = world, solver

    @hot
    def solve(self, bouncy: list[ContactPair]) -> None:
        if bounce_all(self.world, self.solver, bouncy):
            self.solver.run(MEASURE)


@hot
def bounce_all(world: WorldState, solver: ContactSolver, bouncy: list[ContactPair]) -> bool:
    """Take the impacts that fall in the coming substep. True if there were any."""
    for turn in range(BOUNCE_ROUNDS):
        quiet = True
        for i in range(len(bouncy)):
            # To and fro, because a blow may run either way along the list.
            if bounce(world, solver, bouncy[i if turn % 2 == 0 else len(bouncy) - 1 - i]):
                quiet = False
        if quiet:
            return turn > 0
    return True


@kernel
def opening_of(pair: ContactPair, solver: ContactSolver) -> XY:
    bodies = solver.bodies
    return solver.pool[pair.batch].along_normal(
        pair.lane, bodies.velocity(pair.body_a.slot), bodies.velocity(pair.body_b.slot)
    )


@kernel
def gaps_of(pair: ContactPair, solver: ContactSolver) -> XY:
    bodies = solver.bodies
    opened = solver.pool[pair.batch].along_normal(
        pair.lane, bodies.move(pair.body_a.slot), bodies.move(pair.body_b.slot)
    )
    return solver.pool[pair.batch].start_gap1[pair.lane] + opened[0], solver.pool[pair.batch].start_gap2[
        pair.lane
    ] + opened[1]


@hot
def bounce(world: WorldState, solver: ContactSolver, pair: ContactPair) -> bool:
    bodies, a, b = solver.bodies, pair.body_a, pair.body_b
    opening = opening_of(pair, solver)
    if -min(opening[0], opening[1]) <= world.bounce_threshold:
        return False
    gain = gain_of(pair, solver)
    slowest = max(world.bounce_threshold, 2.0 * abs(gain), SLOWEST_BOUNCE * world.meter)
    gaps = gaps_of(pair, solver)
    toi = min(
        time_to_close(gaps[0], -opening[0], gain, slowest, bodies.h, world.meter),
        time_to_close(gaps[1], -opening[1], gain, slowest, bodies.h, world.meter),
    )
    if toi == NO_HIT:
        return False

    impacts: list[Impact] = [impact_on(world, solver, pair, toi)]
    if pair.landing:
        # Pieces of one floor must strike back together, or a flat landing would end in a spin.
        mover = pair.a if a.kind == DYNAMIC else pair.b
        for other in in_order(mover.pairs[:]):
            if other is not pair and other.is_solid() and other.terrain and other.restitution > 0.0:
                impacts.append(impact_on(world, solver, other, toi))
    old_a, old_b = bodies.velocity(a.slot), bodies.velocity(b.slot)
    for _ in range(BOUNCE_ITERATIONS if len(impacts) == 1 else LANDING_PASSES):
        for impact in impacts:
            impact.strike(solver)
        lean(world, solver, a)
        lean(world, solver, b)
    backdate(bodies, a.slot, old_a, toi)
    backdate(bodies, b.slot, old_b, toi)
    return True


@hot
def impact_on(world: WorldState, solver: ContactSolver, pair: ContactPair, toi: float) -> Impact:
    """The points that have landed by then take part."""
    bodies, batch, k = solver.bodies, solver.pool[pair.batch], pair.lane
    opening, gaps, gain = opening_of(pair, solver), gaps_of(pair, solver), gain_of(pair, solver)
    first_lands = gaps[0] + (opening[0] - gain) * toi * bodies.h <= SLOP * world.meter
    second_lands = gaps[1] + (opening[1] - gain) * toi * bodies.h <= SLOP * world.meter
    batch.approach1[k] = max(batch.approach1[k], -opening[0] if first_lands else 0.0)
    batch.approach2[k] = max(batch.approach2[k], -opening[1] if second_lands else 0.0)
    impact: Impact = Impact.__new__(Impact)
    impact.pair = pair
    impact.wanted = (
        parting_speed(-opening[0], gain, toi, pair.restitution) if first_lands else -HUGE,
        parting_speed(-opening[1], gain, toi, pair.restitution) if second_lands else -HUGE,
    )
    return impact


@kernel
def gain_of(pair: ContactPair, solver: ContactSolver) -> float:
    """What gravity and forces add to the speed of approach in a substep."""
    bodies = solver.bodies
    return (
        -bodies.h
        * solver.pool[pair.batch].along_normal(pair.lane, pair.body_a.acceleration, pair.body_b.acceleration)[0]
    )


@kernel
def time_to_close(gap: float, approach: float, gain: float, slowest: float, h: float, meter: float) -> float:
    """As a fraction of the substep, or NO_HIT. What would end up touching counts, or the solver would stop it dead."""
    if approach <= slowest or gap >= (approach + gain) * h + 2.0 * TOUCH * meter:
        return NO_HIT
    return clamp(gap / ((approach + gain) * h), 0.0, 1.0)


@kernel
def parting_speed(approach: float, gain: float, toi: float, restitution: float) -> float:
    """The speed to leave with, as of the substep's start.

    A substep moves a body at the speed that it truly has half way through. Allowing for that on the way in and on the
    way out gives the right height of bounce, wherever in the substep the impact falls.
    """
    if approach <= 0.0:
        return 0.0
    ahead = gain * (toi + 0.5)
    return restitution * (approach + ahead) + ahead


@kernel
def press(pair: ContactPair, solver: ContactSolver, impulses: XY) -> None:
    bodies = solver.bodies
    batch, k, slot_a, slot_b = solver.pool[pair.batch], pair.lane, pair.body_a.slot, pair.body_b.slot
    bodies.set_velocity(slot_a, batch.apply_normal_a(k, bodies.velocity(slot_a), impulses))
    bodies.set_velocity(slot_b, batch.apply_normal_b(k, bodies.velocity(slot_b), impulses))
    batch.total1[k] += impulses[0]
    batch.total2[k] += impulses[1]


@hot
def lean(world: WorldState, solver: ContactSolver, body: BodyState) -> None:
    """Let a struck body press on its joints and on what it rests on. Bouncy neighbours get impacts of their own."""
    if body.kind != DYNAMIC or len(body.proxies) + len(body.joints) > BOUNCE_NEIGHBOURS:
        return
    bodies, reach = solver.bodies, SLOP * world.meter
    for joint in body.joints:
        constraint_of(joint).absorb(bodies)
    for proxy in body.proxies:
        pair = next_support(proxy, None)
        for _ in range(BOUNCE_NEIGHBOURS):
            if pair is None:
                break
            gaps, opening = gaps_of(pair, solver), opening_of(pair, solver)
            excess: XY = (opening[0] if gaps[0] <= reach else HUGE, opening[1] if gaps[1] <= reach else HUGE)
            press(pair, solver, solver.pool[pair.batch].normal_impulses(pair.lane, (0.0, 0.0), excess))
            pair = next_support(proxy, pair)


@hot
def next_support(proxy: Proxy, after: ContactPair | None) -> ContactPair | None:
    """The piece's dull contacts in the pairs' order, which its own list does not keep."""
    found: ContactPair | None = None
    for pair in proxy.pairs:
        if pair.is_solid() and pair.restitution == 0.0 and (after is None or after.precedes(pair)):
            if found is None or pair.precedes(found):
                found = pair
    return found


@kernel
def backdate(bodies: SolverBodies, slot: int, old: XYA, toi: float) -> None:
    """The substep will move the body at its new velocity throughout: take off the part before the impact."""
    now, seconds = bodies.velocity(slot), toi * bodies.h
    bodies.moves[3 * slot] -= (now[0] - old[0]) * seconds
    bodies.moves[3 * slot + 1] -= (now[1] - old[1]) * seconds
    bodies.moves[3 * slot + 2] -= (now[2] - old[2]) * seconds
