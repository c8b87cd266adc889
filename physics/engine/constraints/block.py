"""Block: bodies whose joints, and perhaps contacts, go through the substeps together in the direct solver.

A joint's substep is that of SHAKE (Ryckaert et al. 1977), which keeps energy and angular momentum: find the impulses,
along the Jacobians as they are, that leave the joint closed at the end of the substep, and then move.

An error that is there already, such as overlap, is undone by moving the bodies alone, and so launches nothing.
"""

from __future__ import annotations

from physics.engine.constraints.active_set import ActiveSet
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.contact_batch import ContactBatch
from physics.engine.constraints.contact_rows import load_contacts, store_contacts
from physics.engine.constraints.geometric_stiffness import (
    add_dampers,
    find_groups,
    lacks_dampers,
    measure_loads,
    weigh_groups,
)
from physics.engine.constraints.joint_rows import (
    curvature_of,
    follow_bodies,
    follow_substep,
    load_joints,
    move_ranges,
    set_target,
    store_joints,
    update_curvature,
)
from physics.engine.constraints.position_errors import close_errors
from physics.engine.constraints.rows import (
    AT_HIGH,
    AT_LOW,
    FREE,
    FRICTION,
    LIMIT,
    MOTOR,
    NORMAL,
    SPRING,
    at_arm,
    face_nearer_end,
    hold_at,
    is_rigid,
    push,
)
from physics.engine.constraints.springs import note_spring_speeds
from physics.engine.constraints.strength import cap_drags, let_joints_yield, release_yielded, remember_loads
from physics.engine.core.native import IntArray, cclass, hot, kernel, more_ints
from physics.engine.core.tuning import (
    CHORD_ENERGY,
    DIRECT_TOLERANCE,
    HUGE,
    IMPACT_SPEED,
    JOINT_TOLERANCE,
    PUSH_SPEED,
    TOUCH,
)
from physics.engine.core.vec import (
    add_to_triple,
    clamp,
    dot,
    dot3,
    is_zero,
    minus,
    mul_add,
    mul_add3,
    mul_elementwise,
    plus,
    scaled,
    scaled3,
)

MAX_CORRECTIONS = 3  # for the arcs of the anchors; each gains a digit or more
JOINT_TOLERANCE_SHARE = 1e-4  # of the smallest body's radius, which stands in for JOINT_TOLERANCE
OPEN_GAP = 2 * JOINT_TOLERANCE  # m; a wider error is closed by moving the bodies
DRIFT_SPEED = 0.004  # m/s, of the real push that closes a narrow error: too slow to keep anything awake
STUCK_SHARE = 0.1  # a correction that closes less than this share of what it aimed to is fighting other rows


@cclass
class Block(ActiveSet):
    own_rows: int  # those of the joints and contacts; after them come this substep's dampers
    tolerance: float  # m by which a substep may miss closing a joint
    old_error: float  # m: what is left of the widest error that the step began with
    is_stuck: bool  # whether the last correction in this step left the error as it was
    parents: IntArray  # scratch

    @hot
    def set_up(self) -> bool:
        """Prepare for the members, joints and pairs as listed. Returns False if they are too dense a net."""
        if not self.analyse():
            return False
        self.parents = more_ints(self.parents, self.node_count)
        find_groups(self, self.parents)
        return True

    @hot
    def prepare(self, bodies: SolverBodies, pool: list[ContactBatch]) -> None:
        """Load the bodies, joints and contacts for a step."""
        self.load_nodes(bodies)
        load_joints(self)
        load_contacts(self, pool, is_impact=False)
        self.own_rows = self.row_count
        self.old_error = self.widest_error
        self.is_stuck = False
        self.tolerance = JOINT_TOLERANCE
        if self.has_joints():
            for body in self.members:
                if len(body.joints) > 0:
                    bodies.limit_spin(body)
                    self.tolerance = min(self.tolerance, JOINT_TOLERANCE_SHARE * (body.extent or HUGE) / bodies.meter)
            weigh_groups(self)
            measure_loads(self, of_changes=False)
            update_curvature(self)
        if len(self.pairs) == 0:
            self.warm_start_from_last_step()

    @hot
    def warm_start_from_last_step(self) -> None:
        for i in range(len(self.members)):
            node = self.nodes[i + 1]
            node.warm_start = scaled3(self.members[i].joint_acceleration, self.bodies.h)
            add_to_triple(self.bodies.warm_start, node.slot, node.warm_start, 1.0)

    @hot
    def begin_substep(self) -> None:
        """Set the targets, and start from the last impulses.

        Whatever else acts on the bodies has seen them with the last substep's changes of velocity, as a warm start. The
        same impulses along the new Jacobians would not do for that: a turn unbalances them, which on a light link under
        a heavy load makes a wild speed.
        """
        bodies = self.bodies
        nodes = self.nodes
        if bodies.work.bounces > 0 and self.has_been_moved():
            follow_bodies(self, 0.0)
        if self.has_breakable:
            release_yielded(self)  # an impact may have made one yield
        self.set_targets()
        for i in range(1, self.node_count):
            nodes[i].velocity = mul_add3(bodies.velocity(nodes[i].slot), nodes[i].warm_start, -1.0)
        drift = DRIFT_SPEED * bodies.meter
        for i in range(self.pin_count):
            pin = self.pins[i]
            a, b = nodes[pin.a], nodes[pin.b]
            x, y = scaled(pin.gap, -bodies.base_rate)
            pin.curvature = curvature_of(pin, a, b)
            pin.target = minus((clamp(x, -drift, drift), clamp(y, -drift, drift)), pin.curvature)
            push(a, at_arm(pin.impulse, pin.arm_a), -1.0)
            push(b, at_arm(pin.impulse, pin.arm_b), 1.0)
            pin.total = plus(pin.total, pin.impulse)
        for i in range(self.row_count):
            if self.rows[i].impulse != 0.0:
                self.apply(self.rows[i], self.rows[i].impulse)
        self.restart_friction()

    @kernel
    def restart_friction(self) -> None:
        """Drop the friction of an impact that is over. It is far too much for the loads that follow, and misleads.

        The test what_is_pushed_does_not_outrun_its_pusher needs it.
        """
        if len(self.pairs) == 0:
            return
        is_over: bool = False
        for i in range(self.row_count):
            row = self.rows[i]
            is_over |= row.role == NORMAL and row.impulse > 0.0 and self.speed_of(row) > IMPACT_SPEED * row.unit
        if not is_over:
            return
        for i in range(self.row_count):
            row = self.rows[i]
            if row.role == FRICTION:
                self.set_impulse(row, 0.0)
                row.preload = 0.0
                hold_at(row, 0.0)

    @kernel
    def end_substep(self) -> None:
        bodies = self.bodies
        for i in range(1, len(self.members) + 1):
            node = self.nodes[i]
            change = mul_add3(node.velocity, bodies.velocity(node.slot), -1.0)
            node.warm_start = mul_add3(node.warm_start, change, 1.0)
            add_to_triple(bodies.warm_start, node.slot, change, 1.0)
            bodies.set_velocity(node.slot, node.velocity)

    @kernel
    def has_been_moved(self) -> bool:
        """Whether an impact or the undoing of overlap has moved a member since it was measured."""
        for i in range(1, len(self.members) + 1):
            if not is_zero(mul_add3(self.bodies.move(self.nodes[i].slot), self.nodes[i].move, -1.0)):
                return True
        return False

    @hot
    def set_targets(self) -> None:
        """Set the rows' target speeds. Only errors as small as the solver's own drift are corrected by velocity."""
        bodies = self.bodies
        for i in range(self.row_count):
            row = self.rows[i]
            if row.role == NORMAL:
                row.target = -max(row.value, 0.0) * bodies.rate
            elif row.role != FRICTION:
                set_target(row, bodies.rate, bodies.base_rate, DRIFT_SPEED * row.unit)
                row.target -= row.curvature

            if row.role == MOTOR or row.role == FRICTION or row.role == NORMAL:
                row.preload = row.impulse
            if row.state != FREE and row.low < row.high:
                # The nodes still have the last solve's velocities. Free a row that those would take past its target.
                speed = self.speed_of(row)
                if row.role == LIMIT and row.impulse == 0.0:
                    face_nearer_end(row, speed)
                if (row.state == AT_LOW and speed < row.target) or (row.state == AT_HIGH and speed > row.target):
                    row.state = FREE

    @hot
    def iterate(self) -> None:
        """Solve for the joints' speeds alone, as one of many iterations."""
        self.begin_substep()
        self.begin_solve()
        self.solve_active_set()
        if self.has_breakable:
            let_joints_yield(self, 0, 0.0)
        self.end_substep()
        for i in range(self.pin_count):
            self.pins[i].total = (0.0, 0.0)
        for i in range(self.row_count):
            self.rows[i].total = 0.0

    @hot
    def solve(self, substeps_left: int) -> None:
        """Find the velocities for a substep's move. It must come after all else that changes them."""
        self.begin_substep()
        self.begin_solve()
        if self.has_joints():
            add_dampers(self, is_jerk=False)
        self.solve_active_set()
        if self.has_joints():
            self.correct()
            self.bound_joints(substeps_left)
        self.row_count = self.own_rows
        self.end_substep()
        note_spring_speeds(self)
        self.credit_work()

    @hot
    def bound_joints(self, substeps_left: int) -> None:
        """Hold each Drag to its greatest force, and each joint to its strength."""
        if self.has_capped_drags:
            cap_drags(self)
            update_curvature(self)
        if self.has_breakable:
            if let_joints_yield(self, substeps_left, 0.0):
                update_curvature(self)
            remember_loads(self)

    @hot
    def scale_back(self, share: float, whole_step: bool) -> None:
        """Keep only that share of the impulses, once the energy guard has done so with the velocities."""
        for i in range(self.pin_count):
            pin = self.pins[i]
            pin.total = mul_add(pin.total, pin.total if whole_step else pin.impulse, share - 1.0)
            pin.impulse = scaled(pin.impulse, share)
        for i in range(len(self.joints) + len(self.pairs)):
            self.scale_link(i, share, whole_step)
        for i in range(1, self.node_count):
            self.nodes[i].warm_start = scaled3(self.nodes[i].warm_start, share)
        self.read_velocities()
        if self.has_joints() and not whole_step:
            update_curvature(self)

    @hot
    def follow_move(self) -> None:
        """Bring the rows to the end of the substep's move, and close what errors are left there."""
        move_ranges(self)
        if self.has_joints():
            follow_substep(self)
        else:
            follow_bodies(self, self.bodies.h)
        self.keep_closed(self.bodies.h)

    @hot
    def correct(self) -> None:
        """Solve again, by Newton's method, until the arcs that the anchors take end where they should."""
        for corrections_left in range(MAX_CORRECTIONS, -1, -1):
            measure_loads(self, of_changes=False)
            if corrections_left > 0 and lacks_dampers(self):  # as in the test of a straight bridge
                self.row_count = self.own_rows
                self.is_stale = True
                add_dampers(self, is_jerk=True)
            elif update_curvature(self) < self.tolerance or corrections_left == 0:
                return
            self.solve_active_set()

    @hot
    def follow_pushes(self) -> None:
        """Close the joints again after overlap has been undone. The test of a brawl needs it."""
        if self.has_joints() and self.has_been_moved():
            unpushed = self.old_error
            follow_bodies(self, 0.0)
            for _ in range(MAX_CORRECTIONS):
                if self.widest_error > unpushed:
                    self.old_error = unpushed
                    self.keep_closed(0.0)

    @kernel
    def keep_closed(self, lookahead: float) -> None:
        """Close errors that matter: what this step has opened at once, and an older one at PUSH_SPEED."""
        bodies = self.bodies
        before = self.widest_error
        if before > OPEN_GAP:
            speed = PUSH_SPEED + max(before - self.old_error, 0.0) * bodies.rate
            close_errors(self, speed, lookahead, may_brake=self.is_stuck and lookahead > 0.0)
            follow_bodies(self, lookahead)
            self.is_stuck = abs(before - self.widest_error) < STUCK_SHARE * min(before, PUSH_SPEED * bodies.h)
        self.old_error = self.widest_error

    @hot
    def project(self) -> None:
        """Take out the speed along the rows as they point at the end of the step, if it is enough to notice.

        A contact that closed in the last substep still has the speed that it closed at. An anchor's velocity is along
        the chord of its arc, which has impulse × curvature / 4 more energy than the tangent. Neither affects any later
        position. Rows that contradict each other have no tangent, and solving for one would make a speed from nothing.
        """
        has_landed: bool = False
        extra = 0.0
        energy = 0.0
        for i in range(self.pin_count):
            extra += abs(dot(self.pins[i].impulse, self.pins[i].curvature))
        for i in range(self.row_count):
            row = self.rows[i]
            extra += abs(row.impulse * row.curvature)
            has_landed |= row.role == NORMAL and row.impulse > 0.0 and row.target < -DIRECT_TOLERANCE * row.unit
        for i in range(1, len(self.members) + 1):
            velocity = self.nodes[i].velocity
            energy += dot3(velocity, mul_elementwise(velocity, self.nodes[i].mass))
        if not has_landed and (self.is_stuck or 0.25 * extra <= CHORD_ENERGY * 0.5 * energy):
            return
        for i in range(self.pin_count):
            self.pins[i].target = (0.0, 0.0)
        for i in range(self.row_count):
            row = self.rows[i]
            if row.role == NORMAL:
                row.target = -max(row.value, 0.0) * self.bodies.rate
                if row.value > TOUCH * row.unit and row.impulse == 0.0:
                    hold_at(row, 0.0)  # it is still on its way in, and may yet bounce
            elif is_rigid(row):
                set_target(row, self.bodies.rate, 0.0, 0.0)
            elif row.role == SPRING:
                row.preload = row.impulse
                row.target = self.speed_of(row)
        self.read_velocities()
        self.begin_solve()
        self.solve_active_set()
        if self.has_breakable:
            let_joints_yield(self, 0, 0.0)
        self.write_velocities()

    @hot
    def finish(self, pool: list[ContactBatch]) -> None:
        store_joints(self)
        store_contacts(self, pool, is_impact=False)
        if self.has_joints():
            self.store_accelerations()

    @hot
    def store_accelerations(self) -> None:
        """Keep what the joints did to each body in the last substep, for the next step's warm start."""
        nodes = self.nodes
        for i in range(self.links[len(self.joints) - 1].end, self.row_count):  # the contacts' part comes out
            row = self.rows[i]
            a, b = nodes[row.a], nodes[row.b]
            a.warm_start = mul_add3(a.warm_start, mul_elementwise(row.jacobian_a, a.inverse_mass), -row.impulse)
            b.warm_start = mul_add3(b.warm_start, mul_elementwise(row.jacobian_b, b.inverse_mass), -row.impulse)
        for i in range(len(self.members)):
            old = self.members[i].joint_acceleration
            change = mul_add3(nodes[i + 1].warm_start, old, -self.bodies.h)
            self.members[i].joint_acceleration = mul_add3(old, change, self.bodies.base_rate)
