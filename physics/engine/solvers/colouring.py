"""Graph colouring: share the contacts out into batches whose lanes have no dynamic body in common.

Each contact takes the first colour that neither of its bodies has yet. That is quick enough to do afresh in every step,
so there is no colouring to keep or save. Colours are solved in this order:

    0 .. COLOURS - 1    between dynamic bodies
    COLOURS             those left over by a body with too many contacts, one to a batch
    the rest            with terrain: it has the last word, so that nothing is pressed through the floor
"""

from __future__ import annotations

from physics.engine.contacts.pair import Pair
from physics.engine.native import Ints, Store, cclass, final, hot, ints_in, kernel, new_store
from physics.engine.solvers.batch import Batch, Side
from physics.engine.solvers.motion import softness
from physics.engine.tuning import COLOURS, CONTACT_DAMPING, CONTACT_STIFFNESS, DYNAMIC, TERRAIN_STIFFNESS


@final
@cclass
class Colouring:
    batches: list[Batch]  # this step's, in the order of solving
    bouncy: list[Pair]
    pools: list[list[Batch]]  # by colour, kept from step to step
    seats: Ints  # taken, by colour
    store: Store
    side_a: Side
    side_b: Side

    def __init__(self) -> None:
        self.batches, self.bouncy, self.side_a, self.side_b = [], [], Side(), Side()
        self.pools = [[] for _ in range(2 * COLOURS + 1)]
        self.store = new_store(2 * COLOURS + 1)
        self.seats = ints_in(self.store)

    @hot
    def fill(self, pairs: list[Pair], h: float) -> None:
        for colour in range(2 * COLOURS + 1):
            self.seats[colour] = 0
        self.bouncy.clear()
        for pair in pairs:
            if pair.is_solid():
                self.seat(pair, h)
                if pair.restitution > 0.0:
                    self.bouncy.append(pair)

        self.batches.clear()
        between_bodies = softness(CONTACT_STIFFNESS / h, CONTACT_DAMPING, h, 1.0)
        with_terrain = softness(TERRAIN_STIFFNESS * CONTACT_STIFFNESS / h, CONTACT_DAMPING, h, 1.0)
        for colour in range(2 * COLOURS + 1):
            for i in range((self.seats[colour] + 7) // 8):
                batch: Batch = self.pools[colour][i]
                for k in range(1 if colour == COLOURS else self.seats[colour] - 8 * i, 8):
                    batch.leave_empty(k)
                batch.push_rate, batch.push_scale = with_terrain if colour > COLOURS else between_bodies
                self.batches.append(batch)

    @hot
    def seat(self, pair: Pair, h: float) -> None:
        colour = take_colour(pair)
        seat = self.seats[colour]
        self.seats[colour] += 8 if colour == COLOURS else 1
        pool: list[Batch] = self.pools[colour]
        if seat // 8 == len(pool):
            pool.append(Batch())
        pair.batch, pair.lane = pool[seat // 8], seat % 8
        pair.batch.seat(pair.lane, pair, h)


@kernel
def take_colour(pair: Pair) -> int:
    a, b = pair.body_a, pair.body_b
    taken: int = (a._colours if a._kind == DYNAMIC else 0) | (b._colours if b._kind == DYNAMIC else 0)
    first: int = COLOURS + 1 if pair.terrain else 0
    bit: int = 1
    bit <<= first
    for colour in range(first, first + COLOURS):
        if taken & bit == 0:
            a._colours |= bit
            b._colours |= bit
            return colour
        bit <<= 1
    return COLOURS
