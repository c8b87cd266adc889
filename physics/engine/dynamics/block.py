"""Block: bodies whose joints, and perhaps contacts, go through the substeps together in a DirectSolver.

A joint's substep is that of RATTLE (Andersen 1983), which keeps energy: find the impulses, along the Jacobians as they
are, that leave the joint closed at the end of the substep; move; and take out the speed along the new Jacobians.
An error that is there already, such as overlap, is undone by moving the bodies alone, and so launches nothing.
"""

from __future__ import annotations

from physics.engine.dynamics.contact_rows import ContactRows
from physics.engine.dynamics.contact_solver import most_sink
from physics.engine.dynamics.direct import DirectSolver, reach_of, rigid_weight
from physics.engine.dynamics.joints.axis import MOTOR, SPRING, JointRow
from physics.engine.dynamics.joints.constraint import JointConstraint
from physics.engine.dynamics.row import AT_LOW, FREE, Row
from physics.engine.dynamics.row_system import OUTSIDE, mass_of_all
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.dynamics.union_find import find_root, unite
from physics.engine.native import XY, FloatArray, IntArray, cclass, hot, kernel, more_floats, more_ints
from physics.engine.state.body import BodyState
from physics.engine.tuning import (
    DIRECT_TOLERANCE,
    DRIFT_SHARE,
    FIRM,
    HUGE,
    JOINT_CORRECTIONS,
    JOINT_TOLERANCE,
    MOST_CLOSING_TURN,
    OVERLAP_SHARE,
    PUSH_SPEED,
    SLACK,
    SLOP,
    STIFFEST,
    TOUCH,
)
from physics.engine.vec import add_to_triple, along, along3, clamp, inverse, norm, scaled3, set_triple, triple


@cclass
class Block:
    members: list[BodyState]
    joints: list[JointConstraint]
    contacts: list[ContactRows]
    joint_rows: list[JointRow]
    spin_dampers: list[Row]  # one for each member
    swing_dampers: list[Row]  # one for each joint; only a rod's is among the rows
    ends: IntArray  # for each joint, the places of its two bodies among the members
    groups: IntArray  # for each member, the first of those that it turns with
    inertias: FloatArray  # of each group
    solver: DirectSolver
    bodies: SolverBodies
    meter: float
    residual: float  # how far the last solve may have left a joint open, in m or rad
    saved: FloatArray  # scratch
    is_in_island: bool  # for a mechanism: whether a larger block has taken it in for this step

    @hot
    def set_up(
        self, members: list[BodyState], joints: list[JointConstraint], contacts: list[ContactRows], budget: int
    ) -> bool:
        """False if it is too dense a net to be worth solving directly."""
        self.members, self.joints, self.contacts = members, joints, contacts
        self.joint_rows, self.spin_dampers, self.swing_dampers, self.solver = [], [], [], DirectSolver()
        rows: list[Row] = []
        if len(joints) > 0:
            places = {members[i]: i for i in range(len(members))}
            self.ends = more_ints(self.ends, 2 * len(joints))
            for i in range(len(joints)):
                joint = joints[i]
                self.ends[2 * i] = places.get(joint.base, OUTSIDE)
                self.ends[2 * i + 1] = places.get(joint.held, OUTSIDE)
                is_rod: bool = joint.swing_length() != 0.0  # as last measured, which is NaN if that step blew up
                self.swing_dampers.append(new_damper(joint.base, joint.held, rows if is_rod else []))
                self.joint_rows.extend(joint.pin_rows)
                self.joint_rows.extend(joint.rows)
            self.find_groups()
            nowhere: BodyState = BodyState.__new__(BodyState)
            self.spin_dampers = [new_damper(nowhere, body, rows) for body in members]
            rows.extend(self.joint_rows)
        for contact in contacts:
            contact.add_to(rows)
        self.saved = more_floats(self.saved, 3 * len(members) + 2 * len(rows))
        return self.solver.analyse(members, rows, budget)

    @hot
    def find_groups(self) -> None:
        """Bodies whose angles are locked together turn as one."""
        self.groups = more_ints(self.groups, len(self.members))
        self.inertias = more_floats(self.inertias, len(self.members))
        for i in range(len(self.members)):
            self.groups[i] = i
        for i in range(len(self.joints)):
            if self.joints[i].locks_angle() and min(self.ends[2 * i], self.ends[2 * i + 1]) != OUTSIDE:
                unite(self.groups, self.ends[2 * i], self.ends[2 * i + 1])
        for i in range(len(self.members)):
            self.groups[i] = find_root(self.groups, i)

    @hot
    def prepare(self, bodies: SolverBodies, meter: float) -> None:
        self.bodies, self.meter, self.solver.stale, h = bodies, meter, True, bodies.h
        for joint in self.joints:
            joint.reaction = (0.0, 0.0, 0.0)
            if joint.spring is not None:
                joint.measure(bodies, 0.0)
                joint.decouple()
            if joint.pin_is_rigid:
                joint.pin_axes[0].holding_force, joint.pin_axes[1].holding_force = joint.pin_force
        self.point_joints()
        mass, reach = mass_of_all(self.members), reach_of(self.members)
        for row in self.joint_rows:
            row.load(h)
            row.weight = rigid_weight(row, FIRM * mass if row.role == MOTOR else mass, reach)
        for i in range(len(self.spin_dampers)):
            damper, body = self.spin_dampers[i], self.members[i]
            damper.read_bodies()
            damper.impulse = damper.weight = 0.0
            damper.point(bodies, (0.0, 0.0), 0.0, 1.0)
            if len(body.joints) > 0:
                bodies.limit_spin(body)
            self.inertias[i] = 0.0
            self.inertias[self.groups[i]] += HUGE if body.fixed_rotation else body.inertia
        for damper in self.swing_dampers:
            damper.read_bodies()
            damper.impulse = damper.weight = 0.0

        for contact in self.contacts:
            pair, tangent = contact.pair, contact.tangent
            for i in range(pair.count):
                normal = contact.normals[i]
                normal.impulse, normal.weight = h * pair.normal_force[i], rigid_weight(normal, FIRM * mass, reach)
                normal.guess_bound()
            contact.bound_friction()
            tangent.impulse = clamp(h * (pair.tangent_force[0] + pair.tangent_force[1]), tangent.low, tangent.high)
            tangent.weight = rigid_weight(tangent, FIRM * mass, reach)
            tangent.guess_bound()

    @hot
    def point_joints(self) -> None:
        for joint in self.joints:
            joint.measure(self.bodies, 0.0)
            joint.point_rows(self.bodies, joint.pin_rows)
            joint.point_rows(self.bodies, joint.rows)
            self.solver.stale = True

    @hot
    def warm_start(self) -> None:
        """The direct solver needs none, but whatever else acts on the bodies must see the forces."""
        for row in self.solver.rows:
            row.apply(self.bodies, row.impulse)

    @hot
    def hold(self) -> None:
        """Solve for the joints' speeds alone, as one of many iterations."""
        self.aim_joints(False)
        self.solver.settle(self.bodies)

    @hot
    def solve(self) -> None:
        bodies = self.bodies
        self.residual = 0.0
        is_open: bool = self.aim_joints(False)
        is_open = self.aim_contacts(False) or is_open
        if len(self.joints) > 0:
            self.stiffen(True, 1.0)
        self.solver.settle(bodies)
        if len(self.joints) > 0:
            error, caution = HUGE, 1.0
            for _ in range(JOINT_CORRECTIONS):
                if self.stiffen(False, caution):
                    error = HUGE
                else:
                    last, error = error, self.correct_curvature()
                    if error < JOINT_TOLERANCE:
                        break
                    if error > 0.5 * last:  # a body turns too far for the corrections to close in
                        caution *= 4.0
                if not self.solver.refine(bodies):
                    break
            self.residual = error if error < HUGE else SLOP
        if is_open:
            self.close_errors()

    @hot
    def aim_joints(self, closing: bool) -> bool:
        """Without `closing`, only the solver's own drift is undone. True if there is more to undo."""
        bodies = self.bodies
        is_open: bool = False
        for joint in self.joints:
            for side in range(2):
                for row in joint.rows if side == 0 else joint.pin_rows:
                    speed = joint.closing_speed(row, self.meter)
                    if closing:
                        row.aim(bodies, bodies.rate, max(speed, self.residual * row.unit * bodies.rate))
                    else:
                        row.aim(bodies, bodies.base_rate, DRIFT_SHARE * speed)
                    if row.role == SPRING:
                        weight = row.weight
                        row.wind_spring(bodies)
                        self.solver.stale |= row.weight != weight
                    elif row.role == MOTOR:
                        row.preload = row.impulse
                    else:
                        if not closing and not row.has_room() and abs(row.target) >= DRIFT_SHARE * speed:
                            is_open, row.target = True, 0.0
                        row.preload, row.target = 0.0, row.target + row.curvature
        return is_open

    @hot
    def aim_contacts(self, closing: bool) -> bool:
        """An open gap may just close in this substep. True if there is overlap to undo."""
        bodies = self.bodies
        overlapping: bool = False
        for contact in self.contacts:
            # Much of what a soft contact has sunk by may stay, so that a stack does not rise when it turns rigid.
            allowed = max(TOUCH * self.meter, 0.5 * most_sink(contact.pair, self.meter))
            for i in range(len(contact.normals)):
                row, gap = contact.normals[i], contact.gap(bodies, i)
                row.preload, row.target, row.high = row.impulse, -max(gap, 0.0) * bodies.rate, HUGE
                if gap < -allowed:
                    overlapping = True
                    if closing:
                        row.target = min(
                            OVERLAP_SHARE * (-gap - 0.8 * allowed) * bodies.base_rate, PUSH_SPEED * self.meter
                        )
            contact.tangent.preload = contact.tangent.impulse
        return overlapping

    @hot
    def stiffen(self, afresh: bool, caution: float) -> bool:
        """Geometric stiffness (Tournier et al. 2015). True if the last solve had far too little.

        A force F on an arm r turns with its body, which makes a spring of stiffness F r. Where that would swing the
        body faster than a substep can follow, h² F r > I, a damper takes the rest, as implicit Euler would. A rod of
        length L does the same across itself, with stiffness F / L.
        """
        bodies, wanted, h = self.bodies, self.saved, self.bodies.h
        for i in range(len(self.members)):
            wanted[i] = 0.0
        short: bool = False
        for i in range(len(self.joints)):
            joint = self.joints[i]
            force: XY = (0.0, 0.0)
            for side in range(2):
                for row in joint.rows if side == 0 else joint.pin_rows:
                    force = along(force, (row.jacobian_b[0], row.jacobian_b[1]), row.impulse)
            load, length = caution * h * norm(force), joint.swing_length()
            if self.ends[2 * i] != OUTSIDE:
                wanted[self.groups[self.ends[2 * i]]] += load * joint.lever_length()
            if self.ends[2 * i + 1] != OUTSIDE:
                wanted[self.groups[self.ends[2 * i + 1]]] += load * norm(joint.arm_b)
            if length > 0.0:
                damper = self.swing_dampers[i]
                if afresh:
                    damper.apply(bodies, -damper.impulse)
                    joint.point_across(damper, bodies)
                    damper.impulse = 0.0
                short |= self.set_damper(damper, load / length, inverse(damper.response), afresh)
        for i in range(len(self.members)):
            short |= self.set_damper(self.spin_dampers[i], wanted[i], self.inertias[i], afresh)
        return short

    @kernel
    def set_damper(self, damper: Row, needed: float, own: float, afresh: bool) -> bool:
        if not afresh and needed <= 2.0 * (own + damper.weight):
            return False
        weight = clamp(needed - own, 0.0, STIFFEST * own)
        changed: bool = weight != damper.weight
        damper.weight = weight
        damper.bound = FREE if weight > 0.0 else AT_LOW
        damper.high = HUGE if weight > 0.0 else 0.0
        damper.low = -damper.high
        self.solver.stale |= changed
        return changed

    @hot
    def correct_curvature(self) -> float:
        """Anchors move on arcs, not straight on. Allow for that, and return the largest change, in m or rad."""
        bodies, largest = self.bodies, 0.0
        for joint in self.joints:
            joint.measure(bodies, bodies.h)
        for row in self.joint_rows:
            if row.is_rigid():
                curvature = row.speed(bodies) - (row.axis.value - row.value) * bodies.rate
                if row.bound == FREE:
                    largest = max(largest, abs(curvature - row.curvature) * bodies.h / row.unit)
                row.target += curvature - row.curvature
                row.curvature = curvature
        return largest

    @hot
    def close_errors(self) -> None:
        """Solve again with a bias, keep the difference as a move, and put the velocities and impulses back."""
        bodies, saved, rows, count = self.bodies, self.saved, self.solver.rows, len(self.members)
        for i in range(count):
            set_triple(saved, i, bodies.velocity(self.members[i].slot))
        for i in range(len(rows)):
            saved[3 * count + 2 * i], saved[3 * count + 2 * i + 1] = rows[i].impulse, float(rows[i].bound)
        self.aim_joints(True)
        self.aim_contacts(True)
        self.solver.settle(bodies)
        self.aim_contacts(False)

        turn = 0.0
        for i in range(count):
            turn = max(turn, abs(bodies.velocity(self.members[i].slot)[2] - saved[3 * i + 2]) * bodies.h)
        seconds = bodies.h * MOST_CLOSING_TURN / max(turn, MOST_CLOSING_TURN)
        for i in range(count):
            slot = self.members[i].slot
            add_to_triple(bodies.moves, slot, along3(bodies.velocity(slot), triple(saved, i), -1.0), seconds)
            bodies.set_velocity(slot, triple(saved, i))
        for i in range(len(rows)):
            bound: int = int(saved[3 * count + 2 * i + 1])
            self.solver.stale |= bound != rows[i].bound
            rows[i].impulse, rows[i].bound = saved[3 * count + 2 * i], bound
        for contact in self.contacts:
            contact.bound_friction()

    @hot
    def relax(self) -> None:
        if len(self.joints) > 0 or self.has_landed():
            self.project()
        if self.residual > TOUCH:  # the crack of a whip can outrun the corrections
            self.residual *= len(self.joints)
            for _ in range(JOINT_CORRECTIONS):
                for row in self.joint_rows:
                    row.curvature = 0.0
                if not self.aim_joints(False):
                    break
                self.close_errors()
                self.project()
        for joint in self.joints:
            joint.accumulate(joint.pin_rows)
            joint.accumulate(joint.rows)
        for contact in self.contacts:
            contact.accumulate()

    @hot
    def has_landed(self) -> bool:
        """Whether a contact has closed its gap in this substep, and so still has speed to lose."""
        for contact in self.contacts:
            for row in contact.normals:
                if row.impulse > 0.0 and row.target < -SLACK * DIRECT_TOLERANCE * row.unit:
                    return True
        return False

    @hot
    def project(self) -> None:
        """Take out the speed along the rows, as they point now."""
        bodies = self.bodies
        self.point_joints()
        for row in self.joint_rows:
            if row.role != SPRING:
                row.aim(bodies, 0.0, 0.0)
                row.preload = row.impulse
        for contact in self.contacts:
            for i in range(len(contact.normals)):
                normal, gap = contact.normals[i], contact.gap(bodies, i)
                # A point still on its way in is left to the next substep, where it may bounce.
                waiting = (
                    (gap > TOUCH * self.meter or contact.pair.restitution > 0.0)
                    and normal.impulse == 0.0
                    and normal.bound != FREE
                )
                normal.preload = normal.impulse
                normal.target = -max(gap, 0.0) * bodies.rate
                normal.high = 0.0 if waiting else HUGE
            contact.tangent.preload = contact.tangent.impulse
        self.solver.refine(bodies)

    @hot
    def finish(self, dt: float) -> None:
        """Store the warm start. A contact's goes by way of its lane, as if it had been solved there."""
        for row in self.joint_rows:
            row.store(self.bodies)
        for joint in self.joints:
            joint.reaction = scaled3(joint.reaction, 1.0 / dt)
            if joint.pin_is_rigid:
                joint.pin_force = (joint.pin_axes[0].holding_force, joint.pin_axes[1].holding_force)
        for contact in self.contacts:
            batch, k = contact.batch, contact.pair.lane
            batch.impulse1[k] = contact.normals[0].impulse
            batch.impulse2[k] = contact.load() - contact.normals[0].impulse
            batch.friction_impulse[k] = contact.tangent.impulse
            batch.gap1[k], batch.gap2[k] = contact.gap(self.bodies, 0), contact.gap(self.bodies, 1)


@hot
def new_damper(a: BodyState, b: BodyState, rows: list[Row]) -> Row:
    damper: Row = Row.__new__(Row)
    damper.body_a, damper.body_b, damper.bound = a, b, AT_LOW
    rows.append(damper)
    return damper
