"""JointSolver: solves joints one after another, as LiteSolver does all of them.

SoftSolver leaves it only what no mechanism takes: large nets, and pins that are meant to give.
"""

from __future__ import annotations

from physics.engine.dynamics.constraint_graph import OVERFLOW, ConstraintGraph
from physics.engine.dynamics.joints.axis import SPRING
from physics.engine.dynamics.joints.constraint import JointConstraint
from physics.engine.dynamics.joints.point_batch import (
    MEASURE_PINS,
    PREPARE_PINS,
    RELAX_PINS,
    SOLVE_PINS,
    WARM_START_PINS,
    PointConstraintBatch,
    run_pin_pass,
)
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, cclass, hot, prefetching
from physics.engine.tuning import COLOURS, HUGE, LANES
from physics.engine.vec import along3, inverse, scaled3


@cclass
class JointSolver:
    bodies: SolverBodies
    meter: float
    bias: XY  # the rate at which an error is undone, and the scale of the impulse, as from `softness`
    pinned: list[JointConstraint]
    with_rows: list[JointConstraint]
    batches: list[PointConstraintBatch]

    def __init__(self, bodies: SolverBodies, meter: float) -> None:
        self.bodies, self.meter, self.pinned, self.with_rows, self.batches = bodies, meter, [], [], []

    @hot
    def take(self, joints: list[JointConstraint], in_turn: bool) -> None:
        """Share the pins out into batches by colour. With `in_turn` they are solved in the given order instead."""
        self.pinned = [joint for joint in joints if joint.pinned]
        self.with_rows = [joint for joint in joints if len(joint.rows) > 0]
        colours: list[list[JointConstraint]] = [[] for _ in range(2 * COLOURS + 1)]
        graph = ConstraintGraph()
        graph.clear(self.bodies.count)
        for joint in self.pinned:
            colours[OVERFLOW if in_turn else graph.take_colour(joint.base, joint.held)].append(joint)

        spare, self.batches = self.batches, []
        for colour in range(2 * COLOURS + 1):
            members: list[JointConstraint] = colours[colour]
            for first in range(0, len(members), LANES):
                pins: PointConstraintBatch = spare.pop() if spare else PointConstraintBatch()
                pins.count = min(len(members) - first, LANES)
                pins.width = 1 if colour == OVERFLOW else pins.count
                for lane in range(pins.count):
                    members[first + lane].pins, members[first + lane].lane = pins, lane
                self.batches.append(pins)

    @hot
    def run(self, kind: int) -> None:
        if len(self.batches) > 0:
            run_pin_pass(kind, self.batches, self.bodies.velocities, self.bodies.moves)

    @hot
    def prepare(self, bias: XY) -> None:
        self.bias = bias
        for joint in prefetching(self.pinned):
            joint.reaction = (0.0, 0.0, 0.0)
            joint.assign_lane(self.bodies, bias)
        self.run(PREPARE_PINS)
        for joint in self.with_rows:
            joint.reaction = (0.0, 0.0, 0.0)
            self.point_rows(joint)
            for row in joint.rows:
                row.load(self.bodies.h)

    @hot
    def point_rows(self, joint: JointConstraint) -> None:
        joint.measure(self.bodies, 0.0)
        joint.decouple()
        joint.point_rows(self.bodies, joint.rows)

    @hot
    def warm_start(self) -> None:
        for joint in self.with_rows:
            for row in joint.rows:
                row.apply(self.bodies, row.impulse)
        self.run(WARM_START_PINS)

    @hot
    def solve(self) -> None:
        rate, scale = self.bias
        for joint in self.with_rows:
            for row in joint.rows:
                row.aim(self.bodies, rate, HUGE)
                if row.role == SPRING:
                    row.wind_spring(self.bodies)
                else:
                    soft = scale < 1.0 and row.is_rigid() and not row.has_room()
                    row.preload, row.weight = 0.0, inverse(row.response) * (scale / (1.0 - scale) if soft else HUGE)
                row.solve_alone(self.bodies)
        self.run(SOLVE_PINS)

    @hot
    def relax(self) -> None:
        self.run(MEASURE_PINS)
        for joint in self.with_rows:
            self.point_rows(joint)
            for row in joint.rows:
                if row.role != SPRING:
                    row.aim(self.bodies, 0.0, 0.0)
                    row.weight = HUGE * inverse(row.response)
                    row.solve_alone(self.bodies)
            joint.accumulate(joint.rows)
        self.run(RELAX_PINS)

    @hot
    def accumulate(self) -> None:
        """For a solver that does not relax: the impulses as they stand are the step's."""
        for joint in self.pinned:
            pins, k = joint.pins, joint.lane
            pins.total_x[k], pins.total_y[k] = pins.impulse_x[k], pins.impulse_y[k]
        for joint in self.with_rows:
            joint.accumulate(joint.rows)

    @hot
    def finish(self, dt: float) -> None:
        """Store the warm start, and turn each reaction from an impulse into a force."""
        for joint in prefetching(self.pinned):
            pins, k = joint.pins, joint.lane
            joint.store_pin(self.bodies, (pins.impulse_x[k], pins.impulse_y[k]))
            joint.reaction = scaled3(along3(joint.reaction, (pins.total_x[k], pins.total_y[k], 0.0), 1.0), 1.0 / dt)
        for joint in self.with_rows:
            for row in joint.rows:
                row.store(self.bodies)
            if not joint.pinned:
                joint.reaction = scaled3(joint.reaction, 1.0 / dt)
