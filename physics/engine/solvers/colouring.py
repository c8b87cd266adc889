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
from physics.engine.solvers.batch import Batch, run_pass
from physics.engine.solvers.motion import Motion, softness
from physics.engine.tuning import (
    AHEAD,
    ALL_COLOURS,
    COLOURS,
    CONTACT_DAMPING,
    CONTACT_STIFFNESS,
    DYNAMIC,
    LANDING_PASSES,
    LANES,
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
    def fill(self, pairs: list[Pair], h: float) -> None:
        for colour in range(ALL_COLOURS):
            self.seats[colour] = 0
        self.bouncy.clear()
        for i in range(len(pairs)):
            prefetch(pairs, i + AHEAD, 384)
            if i + AHEAD // 2 < len(pairs):
                prefetch_object(pairs[i + AHEAD // 2].body_a, 128)
                prefetch_object(pairs[i + AHEAD // 2].body_b, 128)
            pair = pairs[i]
            if pair.is_solid():
                self.seat(pair, h)
                if pair.restitution > 0.0:
                    self.bouncy.append(pair)

        self.batches.clear()
        between_bodies = softness(CONTACT_STIFFNESS / h, CONTACT_DAMPING, h, 1.0)
        with_terrain = softness(TERRAIN_STIFFNESS / h, CONTACT_DAMPING, h, 1.0)
        for colour in range(ALL_COLOURS):
            for i in range((self.seats[colour] + LANES - 1) // LANES):
                batch: Batch = self.pools[colour][i]
                batch.count = min(self.seats[colour] - LANES * i, LANES)
                batch.width = 1 if colour == COLOURS or colour == ALL_COLOURS - 1 else batch.count
                batch.passes = LANDING_PASSES if colour == ALL_COLOURS - 1 else 1
                batch.push_rate, batch.push_scale = with_terrain if colour > COLOURS else between_bodies
                self.batches.append(batch)

    @hot
    def seat(self, pair: Pair, h: float) -> None:
        colour = take_colour(pair.body_a, pair.body_b, pair.terrain)
        if pair.landing:
            colour = ALL_COLOURS - 1
        seat = self.seats[colour]
        self.seats[colour] += 1
        pool: list[Batch] = self.pools[colour]
        if seat // LANES == len(pool):
            pool.append(Batch())
        batch = pool[seat // LANES]
        if pair.batch is not batch:
            pair.batch = batch
        pair.lane = seat % LANES
        prefetch_part(pool, seat // LANES + 1, pair.lane, 8 * 36)  # all of the next batch, by the time this is full
        batch.seat(pair.lane, pair, h)

    @kernel
    def run(self, kind: int, motion: Motion, meter: float) -> None:
        run_pass(kind, self.batches, motion.state, motion.rate, meter)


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
