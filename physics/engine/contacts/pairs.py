"""Pairs: opening and closing pairs, and the lists of those that a step must look at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.collision.patch import Patch
from physics.engine.contacts.pair import Pair, in_order, merged
from physics.engine.native import cclass, final, hot, prefetch
from physics.engine.tuning import AHEAD, FLAGS_BYTES, UNDECIDED

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece


@final
@cclass
class Pairs:
    listed: list[Pair]  # in no set order: those with an awake body, and any that the next step will weed out
    live: list[Pair]  # in order: those of them that have points, or had
    fresh: list[Pair]  # waiting to join the live ones
    eventful: bool  # one of them may have something to report in this step
    wilted: bool  # some of the live ones are so no longer
    spare: list[Pair]  # closed ones, reused so that a step gives the garbage collector no work
    patch: Patch  # scratch

    # Those that need a second look in this step.
    sleepers: list[Body]  # bodies that a touch must wake
    gated: list[Pair]  # with a one-way shape
    impacts: list[Pair]  # closing fast
    crowded: list[Piece]  # near more than one piece of terrain

    def __init__(self) -> None:
        self.listed, self.live, self.fresh, self.spare, self.patch = [], [], [], [], Patch()
        self.sleepers, self.gated, self.impacts, self.crowded = [], [], [], []

    @hot
    def open(self, one: Piece, other: Piece) -> Pair:
        pair: Pair = self.spare.pop() if len(self.spare) > 0 else Pair.__new__(Pair)
        pair.count, pair.side, pair.closed, pair.touching = 0, UNDECIDED, False, False
        a = one if one.body._id < other.body._id else other
        b = other if a is one else one
        pair.a, pair.body_a, pair.slot_a = a, a.body, len(a.pairs)
        pair.b, pair.body_b, pair.slot_b = b, b.body, len(b.pairs)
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
            self.listed.append(pair)

    @hot
    def enliven(self, pair: Pair) -> None:
        if not pair.live:
            pair.live = True
            self.fresh.append(pair)

    @hot
    def wilt(self, pair: Pair) -> None:
        """Have the next `weed` take the pair out of the live ones, if it is among them."""
        if pair.live:
            pair.live, self.wilted = False, True

    @hot
    def retire(self, pair: Pair) -> None:
        """Note that the pair has left the list of those to update."""
        if pair.live:
            self.wilt(pair)
        elif pair.closed:
            pair.a = pair.b = pair.body_a = pair.body_b = None  # type: ignore[assignment]
            self.spare.append(pair)
        pair.listed = False

    @hot
    def weed(self) -> None:
        if self.wilted:
            live, self.wilted = self.live, False
            kept: int = 0
            for i in range(len(live)):
                prefetch(live, i + AHEAD, FLAGS_BYTES)
                if live[i].live:
                    live[kept] = live[i]
                    kept += 1
            del live[kept:]

    @hot
    def admit_fresh(self) -> None:
        if len(self.fresh) > 0:
            fresh, self.fresh = self.fresh, []
            self.live = merged(self.live, in_order(fresh))


@hot
def vacate(piece: Piece, slot: int) -> None:
    last = piece.pairs.pop()
    if slot < len(piece.pairs):
        piece.pairs[slot] = last
        if last.a is piece:
            last.slot_a = slot
        else:
            last.slot_b = slot
