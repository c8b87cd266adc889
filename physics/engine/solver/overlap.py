"""Depenetration: undoes overlap that no load has caused, as when a body is put down inside another.

A contact's spring would turn such overlap into speed. So it is hidden from the solver, as the pair's `ignored_overlap`,
and after the substeps the bodies are moved apart with no change to their velocities (nonlinear Gauss-Seidel).

Joints may never let two bodies part. So two parts of one mechanism are not pushed, nor is a body that is pinned to the
terrain that it is in: they only go no deeper. Parts that are deep in each other, as two limbs on one pin are, pass
through each other until they are clear. Their contact would only fight the joints, with a force of any size.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.contact_batch import ContactBatch, most_sink
from physics.engine.contacts.recycling import travel_bound
from physics.engine.core.native import XY, FloatArray, cclass, hot, kernel, more_floats
from physics.engine.core.tuning import (
    HUGE,
    LONGEST_PUSH,
    MOST_CLOSING_TURN,
    OVERLAP_DECAY,
    OVERLAP_SWEEPS,
    PUSH_SPEED,
    SEAM_TOLERANCE,
    SEAM_TOLERANCE_SHARE,
    SINK,
    SPECULATIVE,
)
from physics.engine.core.vec import clamp, set_triple
from physics.engine.state.body import DYNAMIC, STATIC, BodyState, in_one_mechanism
from physics.engine.state.contact import ContactPair


@cclass
class Depenetration:
    bodies: SolverBodies
    candidates: list[ContactPair]  # whose new points may be deeper than their springs account for
    sinks: FloatArray  # by how much each one's spring was pressed in
    has_pushes: bool
    pairs: list[ContactPair]  # all those of the bodies that are pushed
    targets: FloatArray  # the least gap that each of them is to end with

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies, self.candidates, self.pairs = bodies, [], []

    @kernel
    def sink_of(self, pair: ContactPair) -> float:
        """The compression of its contact spring. Call this before the pair gets new points."""
        sink = max(-pair.least_end_gap() - pair.ignored_overlap, 0.0) if pair.count > 0 else 0.0
        return min(sink, most_sink(pair, self.bodies.meter)) if pair.was_direct else sink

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
        elif pair.restitution == 0.0 and len(a.joints) + len(b.joints) == 0:
            travel = min(travel, SPECULATIVE * self.bodies.meter)
        return depth > self.tolerance(pair) + travel

    @kernel
    def tolerance(self, pair: ContactPair) -> float:
        return min(SEAM_TOLERANCE * self.bodies.meter, SEAM_TOLERANCE_SHARE * pair.least_inner_radius())

    @hot
    def find_ignored_overlaps(self) -> None:
        """Once the mechanisms are known, and which pairs are solved directly: their blocks do the pushing for those."""
        self.has_pushes = False
        for i in range(len(self.candidates)):
            pair, a, b = self.candidates[i], self.candidates[i].body_a, self.candidates[i].body_b
            extra = -pair.gap[pair.deepest()] - self.sinks[i]
            if in_one_mechanism(a, b):
                if extra > pair.ignored_overlap + (0.0 if self.sinks[i] == 0.0 else self.tolerance(pair)):
                    is_through = extra > SINK * min(a.inner_radius, b.inner_radius)
                    pair.ignored_overlap = extra + a.extent + b.extent if is_through else extra
            elif is_pinned_to(a, b) or is_pinned_to(b, a):
                pair.ignored_overlap = (
                    extra
                    if self.exceeds_motion(pair, extra - pair.ignored_overlap)
                    else clamp(extra, 0.0, pair.ignored_overlap)
                )
            elif not pair.is_solid() or pair.is_direct or extra < 0.1 * self.tolerance(pair):
                pair.ignored_overlap = 0.0
            elif max(a.pushed_for, b.pushed_for) > LONGEST_PUSH:  # they are crushed, which is a load after all
                pair.ignored_overlap = 0.0
            else:
                pair.ignored_overlap = (
                    extra
                    if self.exceeds_motion(pair, extra - pair.ignored_overlap)
                    else min(pair.ignored_overlap, extra)
                )
                if pair.ignored_overlap > 0.0:
                    self.has_pushes = True
                    mark_pushed(pair)
            if pair.ignored_overlap > 0.0:
                pair.recycle_budget = 0.0
        del self.candidates[:]

    @hot
    def solve(self, active: list[ContactPair], pool: list[ContactBatch]) -> None:
        """After the substeps. A pair with no ignored overlap only keeps a body from being pushed into its neighbour."""
        self.targets = more_floats(self.targets, len(active))
        for pair in active:
            if pair.is_solid() and (pair.body_a.is_pushed or pair.body_b.is_pushed):
                if not in_one_mechanism(pair.body_a, pair.body_b):
                    gaps = self.gaps_of(pair, pool[pair.batch])
                    push = min(pair.ignored_overlap, self.most_push(pair)) if pair.terrain else pair.ignored_overlap
                    self.targets[len(self.pairs)] = min(gaps[0], gaps[1], 0.0) + push
                    self.pairs.append(pair)
        for sweep in range(2 * OVERLAP_SWEEPS):
            for i in range(len(self.pairs)):
                if self.pairs[i].terrain == sweep % 2:  # terrain comes last, so that nothing ends inside it
                    self.push_apart(self.pairs[i], pool[self.pairs[i].batch], self.targets[i])
        for pair in self.pairs:
            mark_pushed(pair)
        del self.pairs[:]

    @kernel
    def push_apart(self, pair: ContactPair, batch: ContactBatch, target: float) -> None:
        """Between bodies the push grows with the depth, as a spring's does, so that a crush finds its balance."""
        bodies, k, a, b = self.bodies, pair.lane, pair.body_a.slot, pair.body_b.slot
        gaps = self.gaps_of(pair, batch)
        depth = target - min(gaps[0], gaps[1])
        if depth > 0.0:
            most = (0.5 * self.most_push(pair) + OVERLAP_DECAY * depth) / OVERLAP_SWEEPS
            share = 1.0 if pair.terrain else min(most / depth, 0.5)
            pushes = batch.normal_impulses(k, (0.0, 0.0), (share * (gaps[0] - target), share * (gaps[1] - target)))
            set_triple(bodies.moves, a, batch.apply_normal_a(k, bodies.move(a), pushes))
            set_triple(bodies.moves, b, batch.apply_normal_b(k, bodies.move(b), pushes))

    @kernel
    def gaps_of(self, pair: ContactPair, batch: ContactBatch) -> XY:
        return batch.gaps_after(pair.lane, self.bodies.move(pair.body_a.slot), self.bodies.move(pair.body_b.slot))

    @kernel
    def most_push(self, pair: ContactPair) -> float:
        """The furthest push in a step. It is bounded because gaps are linear only for small turns."""
        size = min(pair.body_a.extent or HUGE, pair.body_b.extent or HUGE)
        return min(PUSH_SPEED * self.bodies.meter * self.bodies.dt, 2.0 * MOST_CLOSING_TURN * size)


@kernel
def mark_pushed(pair: ContactPair) -> None:
    pair.body_a.is_pushed, pair.body_b.is_pushed = pair.body_a.kind == DYNAMIC, pair.body_b.kind == DYNAMIC


@kernel
def is_pinned_to(body: BodyState, terrain: BodyState) -> bool:
    for i in range(len(body.joints) if terrain.kind == STATIC else 0):
        joint = body.joints[i]
        if joint.pin_is_rigid and STATIC in (joint.base.kind, joint.held.kind):
            return True
    return False
