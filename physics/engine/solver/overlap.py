"""Depenetration: undoes overlap that no load has caused, as when a body is put down inside another.

A contact's spring would turn such overlap into speed. So it is hidden from the solver, as the pair's `ignored_overlap`,
and after the substeps the bodies are moved apart with no change to their velocities (nonlinear Gauss-Seidel).

Joints may never let two bodies part. So two parts of one mechanism are not pushed: they only go no deeper. Parts that
are deep in each other, as two limbs on one pin are, pass through each other until they are clear. Their contact would
only fight the joints, with a force of any size.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.contact_batch import ContactBatch, max_sink
from physics.engine.contacts.recycling import travel_bound
from physics.engine.core.native import XY, FloatArray, cclass, hot, kernel, more_floats
from physics.engine.core.tuning import (
    HUGE,
    MAX_CLOSING_TURN,
    PUSH_SPEED,
    SEAM_TOLERANCE,
    SEAM_TOLERANCE_SHARE,
    SINK,
    SPECULATIVE,
)
from physics.engine.core.vec import set_triple
from physics.engine.state.body import DYNAMIC, BodyState, in_one_mechanism, is_in_mechanism
from physics.engine.state.contact import ContactPair

OVERLAP_SWEEPS = 8  # in a step
OVERLAP_DECAY = 0.5  # the share of a deep overlap that a step undoes, besides what PUSH_SPEED does
LONGEST_PUSH = 2.0  # s; forty boxes in one place have parted by then, so what has not is being crushed
NEGLIGIBLE_SHARE = 0.1  # of a pair's tolerance; less overlap than this gives its spring no speed that shows


@cclass
class Depenetration:
    bodies: SolverBodies
    candidates: list[ContactPair]  # whose new points may be deeper than their springs account for
    sinks: FloatArray  # by how much each one's spring was pressed in
    has_pushes: bool
    pairs: list[ContactPair]  # all those of the bodies that are pushed
    targets: FloatArray  # the least gap that each of them is to end with

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        self.candidates = []
        self.pairs = []

    @kernel
    def sink_of(self, pair: ContactPair) -> float:
        """The compression of its contact spring. Call this before the pair gets new points."""
        sink = max(-pair.least_end_gap() - pair.ignored_overlap, 0.0) if pair.count > 0 else 0.0
        return min(sink, max_sink(pair, self.bodies.meter)) if pair.was_direct else sink

    @hot
    def note(self, pair: ContactPair, sink: float) -> None:
        """Record a pair that has new points, if it may overlap by more than its spring accounts for."""
        if pair.count == 0 or -pair.separation <= sink:
            pair.ignored_overlap = 0.0
        elif (
            pair.ignored_overlap > 0.0
            or self.exceeds_motion(pair, -pair.separation - sink)
            or (len(pair.body_a.joints) > 0 and len(pair.body_b.joints) > 0)
        ):
            self.sinks = more_floats(self.sinks, len(self.candidates) + 1)
            self.sinks[len(self.candidates)] = sink
            self.candidates.append(pair)

    @kernel
    def exceeds_motion(self, pair: ContactPair, depth: float) -> bool:
        """Whether that much overlap is more than the last step's motion can have made.

        A struck body can run into one that it had no contact with, and springs would then throw a row of them ahead.
        So motion explains no more than the speculative distance. Jointed and bouncy bodies are exempt, for speed.
        """
        a, b = pair.body_a, pair.body_b
        travel = travel_bound(a.last_move, b.last_move, a.extent, b.extent)
        if pair.was_direct:  # it had no spring to press in
            travel = 0.0
        elif pair.restitution == 0.0 and not pair.has_jointed_body():
            travel = min(travel, SPECULATIVE * self.bodies.meter)
        return depth > self.tolerance(pair) + travel

    @kernel
    def tolerance(self, pair: ContactPair) -> float:
        return min(SEAM_TOLERANCE * self.bodies.meter, SEAM_TOLERANCE_SHARE * pair.least_inner_radius())

    @hot
    def find_ignored_overlaps(self) -> None:
        """Decide how much of each candidate's overlap to hide. The mechanisms and the direct pairs must be known."""
        self.has_pushes = False
        for i in range(len(self.candidates)):
            pair = self.candidates[i]
            extra = -pair.gap[pair.deepest()] - self.sinks[i]
            if in_one_mechanism(pair.body_a, pair.body_b):
                self.ignore_within_mechanism(pair, extra, self.sinks[i])
            elif self.is_left_to_solver(pair, extra):
                pair.ignored_overlap = 0.0
            elif max(pair.body_a.pushed_for, pair.body_b.pushed_for) > LONGEST_PUSH:
                pair.ignored_overlap = 0.0  # it is crushed, which is a load after all
                pair.is_jammed = True
            else:
                self.ignore_unexplained(pair, extra)
                if pair.ignored_overlap > 0.0:
                    self.has_pushes = True
                    mark_pushed(pair)
            if pair.ignored_overlap > 0.0:
                pair.recycle_budget = 0.0
        del self.candidates[:]

    @kernel
    def ignore_within_mechanism(self, pair: ContactPair, extra: float, sink: float) -> None:
        a, b = pair.body_a, pair.body_b
        if extra > pair.ignored_overlap + (0.0 if sink == 0.0 else self.tolerance(pair)):
            is_through = extra > SINK * min(a.inner_radius, b.inner_radius)
            pair.ignored_overlap = extra + a.extent + b.extent if is_through else extra

    @kernel
    def ignore_unexplained(self, pair: ContactPair, extra: float) -> None:
        """Hide all the extra overlap if motion cannot explain what is new of it. Otherwise hide no more than before."""
        is_dragged = is_pushed_mechanism(pair.body_a) or is_pushed_mechanism(pair.body_b)
        if self.exceeds_motion(pair, extra - pair.ignored_overlap) and not is_dragged:
            pair.ignored_overlap = extra
        else:
            pair.ignored_overlap = min(extra, pair.ignored_overlap)

    @kernel
    def is_left_to_solver(self, pair: ContactPair, extra: float) -> bool:
        """Whether a block pushes it out, or it is too little to matter."""
        return not pair.is_solid() or pair.is_direct or extra < NEGLIGIBLE_SHARE * self.tolerance(pair)

    @hot
    def solve(self, active: list[ContactPair], pool: list[ContactBatch]) -> None:
        """Move the pushed bodies apart. A pair with no ignored overlap only keeps one out of its neighbour."""
        self.targets = more_floats(self.targets, len(active))
        for pair in active:
            if pair.is_solid() and (pair.body_a.is_pushed or pair.body_b.is_pushed):
                if not in_one_mechanism(pair.body_a, pair.body_b):
                    gaps = self.gaps_of(pair, pool[pair.batch])
                    push = min(pair.ignored_overlap, self.max_push(pair)) if pair.terrain else pair.ignored_overlap
                    self.targets[len(self.pairs)] = min(gaps[0], gaps[1], 0.0) + push
                    self.pairs.append(pair)
        for _ in range(OVERLAP_SWEEPS):
            self.sweep(pool, terrain=False)
            self.sweep(pool, terrain=True)  # last, so that nothing ends inside it
        for pair in self.pairs:
            mark_pushed(pair)
        del self.pairs[:]

    @hot
    def sweep(self, pool: list[ContactBatch], terrain: bool) -> None:
        for i in range(len(self.pairs)):
            if self.pairs[i].terrain == terrain:
                self.push_apart(self.pairs[i], pool[self.pairs[i].batch], self.targets[i])

    @kernel
    def push_apart(self, pair: ContactPair, batch: ContactBatch, target: float) -> None:
        """Move a pair toward its target gap. The push grows with the depth, so that a crush finds its balance."""
        bodies = self.bodies
        k = pair.lane
        a = pair.body_a.slot
        b = pair.body_b.slot
        gaps = self.gaps_of(pair, batch)
        depth = target - min(gaps[0], gaps[1])
        if depth > 0.0:
            furthest = (0.5 * self.max_push(pair) + OVERLAP_DECAY * depth) / OVERLAP_SWEEPS
            share = 1.0 if pair.terrain else min(furthest / depth, 0.5)
            pushes = batch.normal_impulses(k, (0.0, 0.0), (share * (gaps[0] - target), share * (gaps[1] - target)))
            set_triple(bodies.moves, a, batch.apply_normal_a(k, bodies.move(a), pushes))
            set_triple(bodies.moves, b, batch.apply_normal_b(k, bodies.move(b), pushes))

    @kernel
    def gaps_of(self, pair: ContactPair, batch: ContactBatch) -> XY:
        return batch.gaps_after(pair.lane, self.bodies.move(pair.body_a.slot), self.bodies.move(pair.body_b.slot))

    @kernel
    def max_push(self, pair: ContactPair) -> float:
        """The furthest push in a step. It is bounded because gaps are linear only for small turns."""
        size = min(pair.body_a.extent or HUGE, pair.body_b.extent or HUGE)
        return min(PUSH_SPEED * self.bodies.meter * self.bodies.dt, 2.0 * MAX_CLOSING_TURN * size)


@kernel
def mark_pushed(pair: ContactPair) -> None:
    pair.body_a.is_pushed, pair.body_b.is_pushed = pair.body_a.kind == DYNAMIC, pair.body_b.kind == DYNAMIC


@kernel
def is_pushed_mechanism(body: BodyState) -> bool:
    """Whether its joints may have dragged it into something, in following a push. Hiding that would never end."""
    return body.pushed_for > 0.0 and is_in_mechanism(body)
