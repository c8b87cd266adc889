"""Graph colouring: share the contacts out into batches whose lanes have no dynamic body in common.

Each contact takes the first colour that neither of its bodies has yet. That is quick enough to do afresh in every step,
so there is no colouring to keep or save. Colours are solved in this order:

    0 .. COLOURS - 1    between dynamic bodies
    COLOURS             those left over by a body with too many contacts, solved one at a time
    up to 2 COLOURS     with terrain, which comes late so that nothing is pressed through the floor
    the last            landings on seams, solved one at a time, several times over
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.pair import Pair
from physics.engine.native import (
    Ints,
    Store,
    cclass,
    final,
    hot,
    ints_in,
    kernel,
    new_store,
    prefetch,
    prefetch_object,
    prefetch_part,
)
from physics.engine.solvers.batch import Batch
from physics.engine.solvers.motion import Motion, softness
from physics.engine.solvers.passes import prepare_batch, run_pass
from physics.engine.tuning import (
    AHEAD,
    ALL_COLOURS,
    COLOURS,
    CONTACT_DAMPING,
    CONTACT_STIFFNESS,
    DYNAMIC,
    HEAD_BYTES,
    LANDING_PASSES,
    LANES,
    PAIR_BYTES,
    TERRAIN_STIFFNESS,
)

if TYPE_CHECKING:
    from physics.engine.body import Body


@final
@cclass
class Colouring:
    batches: list[Batch]  # this step's, in the order of solving
    bouncy: list[Pair]
    pools: list[list[Batch]]  # by colour, kept from step to step
    seats: Ints  # taken, by colour
    store: Store

    def __init__(self) -> None:
        self.batches, self.bouncy = [], []
        self.pools = [[] for _ in range(ALL_COLOURS)]
        self.store = new_store(ALL_COLOURS)
        self.seats = ints_in(self.store)

    @hot
    def fill(self, pairs: list[Pair], motion: Motion) -> None:
        for colour in range(ALL_COLOURS):
            self.seats[colour] = 0
        self.bouncy.clear()
        for i in range(len(pairs)):
            prefetch(pairs, i + AHEAD, PAIR_BYTES)
            if i + AHEAD // 2 < len(pairs):
                soon = pairs[i + AHEAD // 2]
                prefetch_object(soon.body_a, HEAD_BYTES)
                prefetch_object(soon.body_b, HEAD_BYTES)
            pair = pairs[i]
            if pair.is_solid():
                self.seat(pair, motion)

        self.batches.clear()
        for colour in range(ALL_COLOURS):
            taken = self.seats[colour]
            for i in range((taken + LANES - 1) // LANES):
                self.batches.append(self.pools[colour][i])
            if taken % LANES > 0:
                close_batch(self.pools[colour][taken // LANES], taken % LANES, colour, motion)

    @hot
    def seat(self, pair: Pair, motion: Motion) -> None:
        colour = take_colour(pair.body_a, pair.body_b, pair.terrain)
        if pair.landing:
            colour = ALL_COLOURS - 1
        index, lane = self.seats[colour] // LANES, self.seats[colour] % LANES
        self.seats[colour] += 1
        pool: list[Batch] = self.pools[colour]
        if index == len(pool):
            pool.append(Batch())
        batch = pool[index]
        if pair.batch is not batch:
            pair.batch = batch
        pair.lane = lane
        batch.seat(lane, pair, motion.h)
        prefetch_part(pool, index + 1, lane, 8 * 36)  # all of the next batch, by the time this one is full
        if lane == LANES - 1:
            close_batch(batch, LANES, colour, motion)
        if pair.restitution > 0.0:
            self.bouncy.append(pair)

    @kernel
    def run(self, kind: int, motion: Motion, meter: float) -> None:
        run_pass(kind, self.batches, motion.state, motion.rate, meter)


@kernel
def close_batch(batch: Batch, count: int, colour: int, motion: Motion) -> None:
    landings = colour == ALL_COLOURS - 1
    batch.count, batch.width = count, (1 if colour == COLOURS or landings else count)
    batch.passes = LANDING_PASSES if landings else 1
    stiffness = TERRAIN_STIFFNESS if colour > COLOURS else CONTACT_STIFFNESS
    batch.push_rate, batch.push_scale = softness(stiffness * motion.rate, CONTACT_DAMPING, motion.h, 1.0)
    # No load may press a body through terrain, so there the spring soon turns rigid.
    batch.hardening = 1.0 - batch.push_scale if colour > COLOURS else 0.0
    prepare_batch(batch, motion.state, motion.pushed)


@kernel
def take_colour(a: Body, b: Body, terrain: bool) -> int:
    taken: int = (a._colours if a._kind == DYNAMIC else 0) | (b._colours if b._kind == DYNAMIC else 0)
    first: int = COLOURS + 1 if terrain else 0
    bit: int = 1
    bit <<= first
    for colour in range(first, first + COLOURS):
        if taken & bit == 0:
            a._colours |= bit
            b._colours |= bit
            return colour
        bit <<= 1
    return COLOURS
