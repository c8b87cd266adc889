"""Graph colouring: constraints of one colour have no dynamic body in common, so they can be solved side by side.

Each constraint takes the first colour that neither of its bodies has yet. That is quick enough to do afresh, so there
is no colouring to keep or save. Colours are solved in this order:

    0 .. COLOURS - 1    between dynamic bodies
    OVERFLOW            those left over by a body with too many constraints, solved one at a time
    up to 2 COLOURS     with terrain, which comes late so that nothing is pressed through the floor
"""

from __future__ import annotations

from physics.engine.core.native import IntArray, cclass, hot, kernel, more_ints
from physics.engine.core.tuning import COLOURS
from physics.engine.state.body import DYNAMIC, BodyState

OVERFLOW = COLOURS
ALL_COLOURS = (1 << COLOURS) - 1
BIT_MODULUS = 29  # the first 28 powers of two all leave different remainders


@cclass
class ConstraintGraph:
    taken: IntArray  # by slot: a bit for each colour that the body's constraints have
    colours: IntArray  # of each bit, by its remainder

    def __init__(self) -> None:
        self.colours = more_ints(self.colours, BIT_MODULUS)
        for colour in range(COLOURS):
            self.colours[(1 << colour) % BIT_MODULUS] = colour

    @hot
    def clear(self, slots: int) -> None:
        self.taken = more_ints(self.taken, slots)
        for slot in range(slots):
            self.taken[slot] = 0

    @kernel
    def take_colour(self, a: BodyState, b: BodyState) -> int:
        slot_a, slot_b = dynamic_slot(a), dynamic_slot(b)
        taken = self.taken[slot_a] | self.taken[slot_b]
        first: int = OVERFLOW + 1 if min(slot_a, slot_b) == 0 else 0
        free = ~taken >> first & ALL_COLOURS
        if free == 0:
            return OVERFLOW
        bit = free & -free  # the lowest
        self.taken[slot_a] |= bit << first
        self.taken[slot_b] |= bit << first
        self.taken[0] = 0
        return first + self.colours[bit % BIT_MODULUS]


@kernel
def dynamic_slot(body: BodyState) -> int:
    return body.slot if body.kind == DYNAMIC else 0
