"""JointSolver: the joints that a step solves, and the passes over them that both solvers make."""

from __future__ import annotations

from physics.engine.dynamics.constraint_graph import OVERFLOW, ConstraintGraph
from physics.engine.dynamics.islands import Islands
from physics.engine.dynamics.joints.constraint import JointConstraint, constraint_of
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
from physics.engine.state.body import DYNAMIC
from physics.engine.state.joint import JointState
from physics.engine.tuning import COLOURS, LANES


@cclass
class JointSolver:
    bodies: SolverBodies
    awake: list[JointConstraint]  # those that have an awake dynamic body, oldest first
    with_axes: list[JointConstraint]
    batches: list[PointConstraintBatch]
    listed_at: int  # the islands' count of changes when the lists were made
    batched: bool
    in_turn: bool
    any_breakable: bool  # some joint has had a break force

    def __init__(self) -> None:
        self.bodies, self.awake, self.with_axes, self.batches = SolverBodies(), [], [], []

    @hot
    def find_awake(self, islands: Islands) -> None:
        if self.listed_at == islands.joint_changes:
            return
        found: dict[int, JointState] = {}
        for body in islands.awake:  # which grows as we go
            for joint in body.joints:
                other = joint.other_than(body)
                if other.kind == DYNAMIC:
                    islands.wake(other)
                if body.kind == DYNAMIC:
                    found[joint.serial] = joint
        self.awake = [constraint_of(found[serial]) for serial in sorted(found)]
        self.with_axes = [constraint for constraint in self.awake if len(constraint.axes) > 0]
        self.listed_at, self.batched = islands.joint_changes, False

    @hot
    def make_batches(self, in_turn: bool) -> None:
        colours: list[list[JointConstraint]] = [[] for _ in range(2 * COLOURS + 1)]
        graph = ConstraintGraph()
        graph.clear(self.bodies.count)
        for joint in self.awake:
            colours[OVERFLOW if in_turn else graph.take_colour(joint.base, joint.held)].append(joint)

        spare, self.batches = self.batches, []
        for colour in range(2 * COLOURS + 1):
            joints: list[JointConstraint] = colours[colour]
            for first in range(0, len(joints), LANES):
                pins: PointConstraintBatch = spare.pop() if spare else PointConstraintBatch()
                pins.count = min(len(joints) - first, LANES)
                pins.width = 1 if colour == OVERFLOW else pins.count
                for lane in range(pins.count):
                    joints[first + lane].pins, joints[first + lane].lane = pins, lane
                self.batches.append(pins)
        self.batched, self.in_turn = True, in_turn

    @hot
    def run(self, kind: int) -> None:
        run_pin_pass(kind, self.batches, self.bodies.velocities, self.bodies.moves)

    @hot
    def prepare(self, bias: XY, in_turn: bool) -> None:
        """`bias` is a rate and a scale, as from `softness`. With `in_turn` the joints are solved oldest first."""
        if not self.batched or in_turn != self.in_turn:
            self.make_batches(in_turn)
        for pins in self.batches:
            pins.bias_rate, pins.bias_scale = bias
        for joint in prefetching(self.awake):
            joint.assign_lane(self.bodies)
        self.run(PREPARE_PINS)
        for joint in self.with_axes:
            joint.update_axes(self.bodies)
            for axis in joint.axes:
                axis.rescale(self.bodies.h)

    @hot
    def warm_start(self) -> None:
        for joint in self.with_axes:
            for axis in joint.axes:
                axis.push(joint, self.bodies, axis.impulse())
        self.run(WARM_START_PINS)

    @hot
    def solve(self) -> None:
        for joint in self.with_axes:
            for axis in joint.axes:
                axis.solve(joint, self.bodies, True)
        self.run(SOLVE_PINS)

    @hot
    def relax(self) -> None:
        self.run(MEASURE_PINS)
        for joint in self.with_axes:
            joint.update_axes(self.bodies)
            for axis in joint.axes:
                axis.solve(joint, self.bodies, False)
            joint.accumulate_axes()
        self.run(RELAX_PINS)

    @hot
    def accumulate(self) -> None:
        """For a solver that does not relax: the impulses as they stand are the step's."""
        for joint in self.awake:
            pins, k = joint.pins, joint.lane
            pins.total_x[k], pins.total_y[k] = pins.impulse_x[k], pins.impulse_y[k]
            joint.accumulate_axes()

    @hot
    def finish(self, dt: float) -> None:
        for joint in prefetching(self.awake):
            joint.read_lane(self.bodies, 1.0 / dt)
        for joint in self.with_axes:
            for axis in joint.axes:
                axis.rescale(self.bodies.rate)

    @hot
    def forget(self) -> None:
        for joint in self.awake:
            joint.forget()

    @hot
    def overloaded(self) -> list[JointConstraint]:
        return [joint for joint in self.awake if joint.load() > joint.break_force]
