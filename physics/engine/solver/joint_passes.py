"""JointPasses: solves joints one after another, as LiteSolver does all of them.

SoftSolver leaves it only what no block takes: the joints of large nets.
"""

from __future__ import annotations

from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.colouring import OVERFLOW, ConstraintGraph, dynamic_slot
from physics.engine.constraints.joint_rows import (
    add_reaction,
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
from physics.engine.constraints.rows import LIMIT, MOTOR, SPRING, RowSystem, at_arm, face_nearer_end, hold_at
from physics.engine.constraints.springs import note_spring_speeds
from physics.engine.constraints.strength import release
from physics.engine.core.native import XY, XYA, Floats, cclass, hot, kernel, prefetching
from physics.engine.core.tuning import COLOURS, HUGE, LANES
from physics.engine.core.vec import dot3, inverse, mul_add3, scaled3
from physics.engine.islands.mechanisms import Mechanism
from physics.engine.state.body import KINEMATIC, terrain_velocity
from physics.engine.state.joint import JointState


@cclass
class JointPasses:
    bodies: SolverBodies
    bias: XY  # the rate at which an error is undone, and the scale of the impulse, as from `softness`
    is_lite: bool
    has_breakable: bool  # in this step
    pinned: list[JointState]
    powered: list[JointState]  # those of `pinned` that can do work: they are springy, or on a kinematic body
    system: RowSystem  # of the joints that have rows
    batches: list[PinBatch]

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        self.pinned = []
        self.powered = []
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
        del self.powered[:]
        for mechanism in mechanisms:
            if mechanism.has_iterated_joints():
                for i in range(len(mechanism.joints)):
                    joint = mechanism.joints[i]
                    if joint.has_pin and not joint.is_direct:
                        self.pinned.append(joint)
                        if not joint.pin_is_rigid or joint.base.kind == KINEMATIC or joint.held.kind == KINEMATIC:
                            self.powered.append(joint)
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

    @kernel
    def is_empty(self) -> bool:
        return len(self.batches) == 0 and len(self.system.joints) == 0

    @hot
    def run(self, kind: int) -> None:
        if len(self.batches) > 0:
            run_pin_pass(kind, self.batches, self.bodies.velocities, self.bodies.moves)

    @hot
    def prepare(self, bias: XY) -> None:
        self.bias = bias
        self.has_breakable = False
        for joint in self.system.joints:
            self.has_breakable |= joint.is_breakable()
        for joint in prefetching(self.pinned):
            self.has_breakable |= joint.is_breakable()
            self.batches[joint.batch].assign_lane(joint.lane, joint, self.bodies, bias, self.is_lite)
        self.run(PREPARE_PINS)
        self.system.load_nodes(self.bodies)
        load_iterated_joints(self.system)

    @hot
    def warm_start(self) -> None:
        if self.is_empty():
            return
        system = self.system
        system.read_velocities()
        for i in range(system.row_count):
            system.apply(system.rows[i], system.rows[i].impulse)
        system.write_velocities()
        self.run(WARM_START_PINS)

    @hot
    def solve(self) -> None:
        if self.is_empty():
            return
        self.sweep(self.bias[0], self.bias[1], with_springs=True)
        self.run(SOLVE_PINS)

    @hot
    def let_yield(self) -> None:
        """Take back this substep's impulses from each joint that they overload, as constraints/strength.py does."""
        if not self.has_breakable:
            return
        per_second = min(1.0 / self.bodies.dt, self.bodies.base_rate)
        for joint in self.pinned:
            pins = self.batches[joint.batch]
            k = joint.lane
            spent: XYA = (pins.total_x[k] + pins.impulse_x[k], pins.total_y[k] + pins.impulse_y[k], 0.0)
            if joint.overload(scaled3(spent, per_second)) > 1.0:
                joint.has_yielded = True
                pins.release(k, self.bodies.velocities)
        system = self.system
        system.read_velocities()
        for i in range(len(system.joints)):
            joint = system.joints[i]
            link = system.links[i]
            add_reaction(system, joint, link)
            joint.has_yielded |= joint.overload(scaled3(joint.impulse, per_second)) > 1.0
            if joint.has_yielded:
                for k in range(link.first, link.end):
                    system.set_impulse(system.rows[k], 0.0)
                    release(system.rows[k])
                    hold_at(system.rows[k], 0.0)
        system.write_velocities()

    @hot
    def credit_work(self) -> None:
        """Enter in the bodies' accounts the work that motors, springs and moving terrain do in this substep."""
        bodies = self.bodies
        for joint in self.powered:
            pins = self.batches[joint.batch]
            k = joint.lane
            impulse: XY = (pins.impulse_x[k], pins.impulse_y[k])
            on_a, on_b = (
                at_arm(impulse, (pins.arm_ax[k], pins.arm_ay[k])),
                at_arm(impulse, (pins.arm_bx[k], pins.arm_by[k])),
            )
            work = dot3(on_a, terrain_velocity(joint.base)) - dot3(on_b, terrain_velocity(joint.held))
            if not joint.pin_is_rigid:
                work += dot3(on_b, bodies.velocity(joint.held.slot)) - dot3(on_a, bodies.velocity(joint.base.slot))
            bodies.credit(max(dynamic_slot(joint.base), dynamic_slot(joint.held)), max(work, 0.0))
        system = self.system
        if system.is_powered:
            system.read_velocities()
            note_spring_speeds(system)
            for i in range(len(system.joints)):
                joint = system.joints[i]
                for k in range(system.links[i].first, system.links[i].end):
                    bodies.credit(
                        max(dynamic_slot(joint.base), dynamic_slot(joint.held)), system.work_of(system.rows[k])
                    )

    @hot
    def scale_impulses(self, shares: Floats, whole_step: bool) -> None:
        """Scale each joint's impulses by the lesser share of its two slots."""
        for pins in self.batches:
            for k in range(pins.count):
                share = min(shares[pins.slots_a[k]], shares[pins.slots_b[k]])
                pins.impulse_x[k] *= share
                pins.impulse_y[k] *= share
                if whole_step:
                    pins.total_x[k] *= share
                    pins.total_y[k] *= share
        for i in range(len(self.system.joints)):
            joint = self.system.joints[i]
            self.system.scale_link(i, min(shares[joint.base.slot], shares[joint.held.slot]), whole_step)

    @hot
    def relax(self) -> None:
        if self.is_empty():
            return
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
            if joint.pin_is_springy:
                joint.forget_pin_spring()  # in case it is solved directly again
            if not joint.has_rows:
                store_reaction(joint, self.bodies)
        store_joints(self.system)
