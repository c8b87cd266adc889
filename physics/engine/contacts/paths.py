"""Paths: where the moves of a step bend, as at a bounce. Sensors are tested along each straight leg."""

from __future__ import annotations

from physics.engine.core.native import XYA, Array, IntArray, Small, cclass, hot, kernel, more_ints, more_structs, struct
from physics.engine.state.body import DYNAMIC, BodyState

MAX_BENDS = 8  # of one body in a step; one that rattles more than this is in a gap that its first legs have covered


@struct
class Bend:
    moment: float  # the fraction of the step
    move: XYA  # the body's, until then
    next: Small  # the body's next bend, or 0


@cclass
class Paths:
    is_wanted: bool  # whether there is any sensor
    bent: list[BodyState]
    bends: Array[Bend]  # from 1
    bend_count: int
    firsts: IntArray  # by slot: the body's first bend, or 0

    def __init__(self) -> None:
        self.bent = []

    @hot
    def begin(self, slots: int, is_wanted: bool) -> None:
        self.is_wanted = is_wanted
        self.bend_count = 0
        del self.bent[:]
        if is_wanted:
            self.firsts = more_ints(self.firsts, slots)
            for slot in range(slots):
                self.firsts[slot] = 0

    @hot
    def add_bend(self, body: BodyState, moment: float, move: XYA) -> None:
        """Put a bend in a dynamic body's path, in the order of time."""
        if not self.is_wanted or body.kind != DYNAMIC:
            return
        earlier: int = 0
        later: int = self.firsts[body.slot]
        for _ in range(MAX_BENDS):
            if later == 0 or self.bends[later].moment > moment:
                break
            earlier = later
            later = self.bends[later].next
        else:
            return
        if self.firsts[body.slot] == 0:
            self.bent.append(body)
        self.bend_count += 1
        self.bends = more_structs(self.bends, self.bend_count + 1, Bend)
        bend = self.bends[self.bend_count]
        bend.moment = moment
        bend.move = move
        bend.next = later
        if earlier == 0:
            self.firsts[body.slot] = self.bend_count
        else:
            self.bends[earlier].next = self.bend_count

    @kernel
    def first_bend(self, body: BodyState) -> int:
        return self.firsts[body.slot] if self.bend_count > 0 else 0
