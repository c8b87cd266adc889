"""Pairs: opening and closing pairs, and the ordered list of those that a step must look at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.patch import Patch
from physics.engine.contacts.pair import Pair, in_order, merged
from physics.engine.native import cclass, final, hot

if TYPE_CHECKING:
    from physics.engine.piece import Piece


@final
@cclass
class Pairs:
    active: list[Pair]  # in order: those with an awake body, and any that the next step will weed out
    fresh: list[Pair]  # waiting to join them
    patch: Patch  # scratch

    # Those that need a second look in this step.
    gated: list[Pair]  # with a one-way shape
    impacts: list[Pair]  # closing fast
    crowded: list[Piece]  # near more than one piece of terrain

    def __init__(self) -> None:
        self.active, self.fresh, self.patch = [], [], Patch()
        self.gated, self.impacts, self.crowded = [], [], []

    @hot
    def open(self, one: Piece, other: Piece) -> Pair:
        pair: Pair = Pair.__new__(Pair)
        a = one if one.body._id < other.body._id else other
        b = other if a is one else one
        pair.a, pair.body_a, pair.id_a, pair.slot_a = a, a.body, a.body._id, len(a.pairs)
        pair.b, pair.body_b, pair.id_b, pair.slot_b = b, b.body, b.body._id, len(b.pairs)
        pair.mix()
        a.pairs.append(pair)
        b.pairs.append(pair)
        self.enlist(pair)
        return pair

    @hot
    def find_or_open(self, a: Piece, b: Piece) -> Pair:
        for pair in a.pairs if len(a.pairs) < len(b.pairs) else b.pairs:
            if (pair.a is a and pair.b is b) or (pair.a is b and pair.b is a):
                return pair
        return self.open(a, b)

    @hot
    def close(self, pair: Pair) -> None:
        pair.closed = True
        vacate(pair.a, pair.slot_a)
        vacate(pair.b, pair.slot_b)

    @hot
    def enlist(self, pair: Pair) -> None:
        if not pair.listed:
            pair.listed = True
            self.fresh.append(pair)

    @hot
    def take_fresh(self) -> list[Pair]:
        fresh, self.fresh = self.fresh, []
        return in_order(fresh)

    @hot
    def admit(self, ordered: list[Pair]) -> None:
        self.active = merged(self.active, ordered)


@hot
def vacate(piece: Piece, slot: int) -> None:
    last = piece.pairs.pop()
    if slot < len(piece.pairs):
        piece.pairs[slot] = last
        if last.a is piece:
            last.slot_a = slot
        else:
            last.slot_b = slot
