"""JointPasses: solves joints one after another, as LiteSolver does all of them.

SoftSolver leaves it only what no block takes: large nets, and pins that are meant to give.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.colouring import OVERFLOW, ConstraintGraph
from physics.engine.constraints.joint_rows import (
    follow_iterated_joints,
    load_iterated_joints,
    move_ranges,
    set_target,
    store_joints,
    store_pin,
    store_reaction,
)
from physics.engine.constraints.pin_batch import (
    MEASURE_PINS,
    PREPARE_PINS,
    RELAX_PINS,
    SOLVE_PINS,
    WARM_START_PINS,
    PinBatch,
    run_pin_pass,
)
from physics.engine.constraints.rows import LIMIT, MOTOR, SPRING, RowSystem, face_nearer_end
from physics.engine.core.native import XY, cclass, hot, prefetching
from physics.engine.core.tuning import COLOURS, HUGE, LANES
from physics.engine.core.vec import inverse, mul_add3
from physics.engine.islands.mechanisms import Mechanism
from physics.engine.state.joint import JointState


@cclass
class JointPasses:
    bodies: SolverBodies
    bias: XY  # the rate at which an error is undone, and the scale of the impulse, as from `softness`
    is_lite: bool
    pinned: list[JointState]
    system: RowSystem  # of the joints that have rows
    batches: list[PinBatch]

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        self.pinned = []
        self.system = RowSystem()
        self.batches = []
        self.system.link_up()

    @hot
    def take(self, mechanisms: list[Mechanism], is_lite: bool) -> None:
        """Share the pins out into batches by colour. LiteSolver takes them oldest first instead."""
        system = self.system
        self.is_lite = is_lite
        system.clear()
        del self.pinned[:]
        for mechanism in mechanisms:
            if mechanism.has_iterated_joints():
                for i in range(len(mechanism.joints)):
                    joint = mechanism.joints[i]
                    if joint.has_pin and not joint.is_direct:
                        self.pinned.append(joint)
                    if joint.has_rows and not joint.is_direct:
                        system.joints.append(joint)
                        system.add_member(joint.base)
                        system.add_member(joint.held)
        system.link_up()

        colours: list[list[JointState]] = [[] for _ in range(2 * COLOURS + 1)]
        graph = ConstraintGraph()
        graph.clear(self.bodies.count)
        for joint in self.pinned:
            colours[OVERFLOW if is_lite else graph.take_colour(joint.base, joint.held)].append(joint)

        spare = self.batches
        self.batches = []
        for colour in range(2 * COLOURS + 1):
            members: list[JointState] = colours[colour]
            for first in range(0, len(members), LANES):
                pins: PinBatch = spare.pop() if spare else PinBatch()
                pins.count = min(len(members) - first, LANES)
                pins.width = 1 if colour == OVERFLOW else pins.count
                for lane in range(pins.count):
                    members[first + lane].batch = len(self.batches)
                    members[first + lane].lane = lane
                self.batches.append(pins)

    @hot
    def run(self, kind: int) -> None:
        if len(self.batches) > 0:
            run_pin_pass(kind, self.batches, self.bodies.velocities, self.bodies.moves)

    @hot
    def prepare(self, bias: XY) -> None:
        self.bias = bias
        for joint in prefetching(self.pinned):
            self.batches[joint.batch].assign_lane(joint.lane, joint, self.bodies, bias, self.is_lite)
        self.run(PREPARE_PINS)
        self.system.load_nodes(self.bodies)
        load_iterated_joints(self.system)

    @hot
    def warm_start(self) -> None:
        system = self.system
        system.read_velocities()
        for i in range(system.row_count):
            system.apply(system.rows[i], system.rows[i].impulse)
        system.write_velocities()
        self.run(WARM_START_PINS)

    @hot
    def solve(self) -> None:
        self.sweep(self.bias[0], self.bias[1], with_springs=True)
        self.run(SOLVE_PINS)

    @hot
    def relax(self) -> None:
        self.run(MEASURE_PINS)
        move_ranges(self.system)
        follow_iterated_joints(self.system)
        self.sweep(0.0, 1.0, with_springs=False)
        self.run(RELAX_PINS)

    @hot
    def sweep(self, bias_rate: float, scale: float, with_springs: bool) -> None:
        system = self.system
        system.read_velocities()
        for i in range(system.row_count):
            row = system.rows[i]
            if row.role != SPRING:
                has_room = row.role == LIMIT and row.lowest < row.value < row.highest
                is_soft = scale < 1.0 and row.role != MOTOR and not has_room
                row.penalty = inverse(row.inverse_effective_mass) * (scale / (1.0 - scale) if is_soft else HUGE)
            if row.role != SPRING or with_springs:
                set_target(row, self.bodies.rate, bias_rate, HUGE)
                if row.role == LIMIT and row.impulse == 0.0:
                    face_nearer_end(row, system.speed_of(row))
                system.solve_alone(row)
        system.write_velocities()

    @hot
    def accumulate(self) -> None:
        """Take the pins' impulses as they stand for the whole step's. LiteSolver has no relaxing pass to do so."""
        for joint in self.pinned:
            pins = self.batches[joint.batch]
            k = joint.lane
            pins.total_x[k], pins.total_y[k] = pins.impulse_x[k], pins.impulse_y[k]

    @hot
    def finish(self) -> None:
        """Store the warm start and the reactions."""
        for joint in prefetching(self.pinned):
            pins = self.batches[joint.batch]
            k = joint.lane
            store_pin(joint, self.bodies, (pins.impulse_x[k], pins.impulse_y[k]))
            joint.impulse = mul_add3(joint.impulse, (pins.total_x[k], pins.total_y[k], 0.0), 1.0)
            if not joint.has_rows:
                store_reaction(joint, self.bodies)
        store_joints(self.system)
