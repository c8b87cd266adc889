"""Restitution for SoftSolver: each impact is an event, taken at its own moment within the substep.

One impact after another is what carries a blow along a row of balls, as in Newton's cradle.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.pair import Pair, in_order
from physics.engine.native import XY, XYA, cclass, final, hot, kernel
from physics.engine.solvers.motion import Motion
from physics.engine.tuning import (
    BOUNCE_ITERATIONS,
    BOUNCE_NEIGHBOURS,
    BOUNCE_ROUNDS,
    DYNAMIC,
    HUGE,
    LANDING_PASSES,
    MISS,
    SLOP,
    SLOWEST_BOUNCE,
    TOUCH,
)
from physics.engine.vec import clamp, minus

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece
    from physics.engine.world import World


@final
@cclass
class Blow:
    """One contact's part in an impact."""

    pair: Pair
    wanted: XY  # the speeds at which its points should part
    impulses: XY
    friction: float

    @kernel
    def strike(self, motion: Motion) -> None:
        pair, batch, k = self.pair, self.pair.batch, self.pair.lane
        opening = opening_of(pair, motion)
        total = batch.normal_impulses(k, self.impulses, minus(opening, self.wanted))
        press(pair, motion, minus(total, self.impulses))
        self.impulses = total

        row_a, row_b, limit = pair.body_a._row, pair.body_b._row, pair.friction * (total[0] + total[1])
        va, vb = motion.velocity(row_a), motion.velocity(row_b)
        change = clamp(self.friction - batch.friction_mass[k] * batch.slip(k, va, vb), -limit, limit) - self.friction
        motion.set_velocity(row_a, batch.rubbed_a(k, va, change))
        motion.set_velocity(row_b, batch.rubbed_b(k, vb, change))
        batch.friction_total[k] += change
        self.friction += change


@hot
def bounce_all(world: World, bouncy: list[Pair]) -> bool:
    """Take the impacts that fall in the coming substep. True if there were any."""
    for turn in range(BOUNCE_ROUNDS):
        quiet = True
        for i in range(len(bouncy)):
            # To and fro, because a blow may run either way along the list.
            if bounce(world, bouncy[i if turn % 2 == 0 else len(bouncy) - 1 - i]):
                quiet = False
        if quiet:
            return turn > 0
    return True


@kernel
def opening_of(pair: Pair, motion: Motion) -> XY:
    return pair.batch.along_normal(pair.lane, motion.velocity(pair.body_a._row), motion.velocity(pair.body_b._row))


@kernel
def gaps_of(pair: Pair, motion: Motion) -> XY:
    opened = pair.batch.along_normal(pair.lane, motion.move(pair.body_a._row), motion.move(pair.body_b._row))
    return pair.batch.start_gap1[pair.lane] + opened[0], pair.batch.start_gap2[pair.lane] + opened[1]


@hot
def bounce(world: World, pair: Pair) -> bool:
    motion, a, b = world._motion, pair.body_a, pair.body_b
    opening = opening_of(pair, motion)
    if -min(opening[0], opening[1]) <= world._bounce_threshold:
        return False
    gain = gain_of(pair, motion)
    slowest = max(world._bounce_threshold, 2.0 * abs(gain), SLOWEST_BOUNCE * world._meter)
    gaps = gaps_of(pair, motion)
    when = min(
        time_to_close(gaps[0], -opening[0], gain, slowest, motion.h, world._meter),
        time_to_close(gaps[1], -opening[1], gain, slowest, motion.h, world._meter),
    )
    if when == MISS:
        return False

    blows: list[Blow] = [blow_on(world, pair, when)]
    if pair.landing:
        # Pieces of one floor must strike back together, or a flat landing would end in a spin.
        mover = pair.a if a._kind == DYNAMIC else pair.b
        for other in in_order(mover.pairs[:]):
            if other is not pair and other.is_solid() and other.terrain and other.restitution > 0.0:
                blows.append(blow_on(world, other, when))
    old_a, old_b = motion.velocity(a._row), motion.velocity(b._row)
    for _ in range(BOUNCE_ITERATIONS if len(blows) == 1 else LANDING_PASSES):
        for blow in blows:
            blow.strike(motion)
        lean(world, a)
        lean(world, b)
    backdate(motion, a._row, old_a, when)
    backdate(motion, b._row, old_b, when)
    return True


@hot
def blow_on(world: World, pair: Pair, when: float) -> Blow:
    """The points that have landed by then take part."""
    motion, batch, k = world._motion, pair.batch, pair.lane
    opening, gaps, gain = opening_of(pair, motion), gaps_of(pair, motion), gain_of(pair, motion)
    first_lands = gaps[0] + (opening[0] - gain) * when * motion.h <= SLOP * world._meter
    second_lands = gaps[1] + (opening[1] - gain) * when * motion.h <= SLOP * world._meter
    batch.approach1[k] = max(batch.approach1[k], -opening[0] if first_lands else 0.0)
    batch.approach2[k] = max(batch.approach2[k], -opening[1] if second_lands else 0.0)
    blow: Blow = Blow.__new__(Blow)
    blow.pair = pair
    blow.wanted = (
        parting_speed(-opening[0], gain, when, pair.restitution) if first_lands else -HUGE,
        parting_speed(-opening[1], gain, when, pair.restitution) if second_lands else -HUGE,
    )
    return blow


@kernel
def gain_of(pair: Pair, motion: Motion) -> float:
    """What gravity and forces add to the speed of approach in a substep."""
    return -motion.h * pair.batch.along_normal(pair.lane, pair.body_a._acceleration, pair.body_b._acceleration)[0]


@kernel
def time_to_close(gap: float, approach: float, gain: float, slowest: float, h: float, meter: float) -> float:
    """As a fraction of the substep, or MISS. What would end up touching counts, or the solver would stop it dead."""
    if approach <= slowest or gap >= (approach + gain) * h + 2.0 * TOUCH * meter:
        return MISS
    return clamp(gap / ((approach + gain) * h), 0.0, 1.0)


@kernel
def parting_speed(approach: float, gain: float, when: float, restitution: float) -> float:
    """The speed to leave with, as of the substep's start.

    A substep moves a body at the speed that it truly has half way through. Allowing for that on the way in and on the
    way out gives the right height of bounce, wherever in the substep the impact falls.
    """
    if approach <= 0.0:
        return 0.0
    ahead = gain * (when + 0.5)
    return restitution * (approach + ahead) + ahead


@kernel
def press(pair: Pair, motion: Motion, impulses: XY) -> None:
    batch, k, row_a, row_b = pair.batch, pair.lane, pair.body_a._row, pair.body_b._row
    motion.set_velocity(row_a, batch.pressed_a(k, motion.velocity(row_a), impulses))
    motion.set_velocity(row_b, batch.pressed_b(k, motion.velocity(row_b), impulses))
    batch.total1[k] += impulses[0]
    batch.total2[k] += impulses[1]


@hot
def lean(world: World, body: Body) -> None:
    """Let a struck body press on its joints and on what it rests on. Bouncy neighbours get impacts of their own."""
    if body._kind != DYNAMIC or len(body._pieces) + len(body._joints) > BOUNCE_NEIGHBOURS:
        return
    motion, reach = world._motion, SLOP * world._meter
    for joint in body._joints:
        joint._link.absorb(motion)
    for piece in body._pieces:
        pair = next_support(piece, None)
        for _ in range(BOUNCE_NEIGHBOURS):
            if pair is None:
                break
            gaps, opening = gaps_of(pair, motion), opening_of(pair, motion)
            excess: XY = (opening[0] if gaps[0] <= reach else HUGE, opening[1] if gaps[1] <= reach else HUGE)
            press(pair, motion, pair.batch.normal_impulses(pair.lane, (0.0, 0.0), excess))
            pair = next_support(piece, pair)


@hot
def next_support(piece: Piece, after: Pair | None) -> Pair | None:
    """The piece's dull contacts in the pairs' order, which its own list does not keep."""
    found: Pair | None = None
    for pair in piece.pairs:
        if pair.is_solid() and pair.restitution == 0.0 and (after is None or after.precedes(pair)):
            if found is None or pair.precedes(found):
                found = pair
    return found


@kernel
def backdate(motion: Motion, row: int, old: XYA, when: float) -> None:
    """The substep will move the body at its new velocity throughout: take off the part before the impact."""
    now, seconds = motion.velocity(row), when * motion.h
    motion.state[row + 3] -= (now[0] - old[0]) * seconds
    motion.state[row + 4] -= (now[1] - old[1]) * seconds
    motion.state[row + 5] -= (now[2] - old[2]) * seconds
