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
    advance,
    curvature_of,
    load_joints,
    measure,
    move_ranges,
    set_target,
    store_joints,
    update_curvature,
)
from physics.engine.constraints.rows import (
    AT_LOW,
    FREE,
    FRICTION,
    LIMIT,
    MOTOR,
    NORMAL,
    SPRING,
    at_arm,
    error_of,
    face_nearer_end,
    is_rigid,
    push,
)
from physics.engine.core.native import IntArray, cclass, hot, kernel, more_ints
from physics.engine.core.tuning import (
    CHORD_ENERGY,
    DIRECT_TOLERANCE,
    DRIFT_SPEED,
    HUGE,
    IMPACT_SPEED,
    JOINT_TOLERANCE,
    JOINT_TOLERANCE_SHARE,
    MOST_CLOSING_TURN,
    MOST_CORRECTIONS,
    OPEN_GAP,
    OVERLAP_SHARE,
    PUSH_SPEED,
    TOUCH,
)
from physics.engine.core.vec import (
    add_to_triple,
    clamp,
    dot,
    dot3,
    inverse,
    is_zero,
    minus,
    mul_add3,
    mul_elementwise,
    norm,
    plus,
    scaled,
    scaled3,
)


@cclass
class Block(ActiveSet):
    own_rows: int  # those of the joints and contacts; after them come this substep's dampers
    tolerance: float  # m by which a substep may miss closing a joint
    old_error: float  # m: what is left of the widest error that the step began with
    is_stuck: bool  # whether the last correction in this step left the error as it was
    parents: IntArray  # scratch

    @hot
    def set_up(self) -> bool:
        """Call this once the members, joints and pairs are listed. False if they form too dense a net."""
        if not self.analyse():
            return False
        self.parents = more_ints(self.parents, self.node_count)
        find_groups(self, self.parents)
        return True

    @hot
    def prepare(self, bodies: SolverBodies, pool: list[ContactBatch]) -> None:
        self.load_nodes(bodies)
        load_joints(self, True)
        load_contacts(self, pool, False)
        self.own_rows, self.old_error, self.is_stuck = self.row_count, self.widest_error, False
        self.tolerance = JOINT_TOLERANCE
        if len(self.joints) > 0:
            for body in self.members:
                if len(body.joints) > 0:
                    bodies.limit_spin(body)
                    self.tolerance = min(self.tolerance, JOINT_TOLERANCE_SHARE * (body.extent or HUGE) / bodies.meter)
            weigh_groups(self)
            measure_loads(self, bodies.h, False)
            update_curvature(self)
        for i in range(len(self.members) if len(self.pairs) == 0 else 0):
            node = self.nodes[i + 1]
            node.warm_start = scaled3(self.members[i].joint_acceleration, bodies.h)
            add_to_triple(bodies.warm_start, node.slot, node.warm_start, 1.0)

    @hot
    def begin_substep(self) -> None:
        """Set the targets, and start from the last impulses.

        Whatever else acts on the bodies has seen them with the last substep's changes of velocity, as a warm start. The
        same impulses along the new Jacobians would not do for that: a turn unbalances them, which on a light link under
        a heavy load makes a wild speed.
        """
        bodies, nodes = self.bodies, self.nodes
        if bodies.work.bounces > 0 and self.has_been_moved():
            measure(self, True, 0.0)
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
        """After an impact, its friction would be far too much for the loads that follow, and mislead the rounds."""
        is_over: bool = False
        for i in range(self.row_count if len(self.pairs) > 0 else 0):
            row = self.rows[i]
            is_over |= row.role == NORMAL and row.impulse > 0.0 and self.speed_of(row) > IMPACT_SPEED * row.unit
        for i in range(self.row_count if is_over else 0):
            row = self.rows[i]
            if row.role == FRICTION:
                self.set_impulse(row, 0.0)
                row.low, row.high, row.preload, row.state = 0.0, 0.0, 0.0, AT_LOW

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
            if row.role == SPRING:
                row.target = row.inertia_share * self.speed_of(row)
            if row.role == MOTOR or row.role == FRICTION or row.role == NORMAL:
                row.preload = row.impulse
            if row.state != FREE and row.low < row.high:
                # The nodes still have the last solve's velocities. Free a row that those would take past its target.
                speed = self.speed_of(row)
                if row.role == LIMIT and row.impulse == 0.0:
                    face_nearer_end(row, speed)
                if speed < row.target if row.state == AT_LOW else speed > row.target:
                    row.state = FREE

    @hot
    def iterate(self) -> None:
        """Solve for the joints' speeds alone, as one of many iterations."""
        self.begin_substep()
        self.begin_solve()
        self.solve_active_set()
        self.end_substep()
        for i in range(self.pin_count):
            self.pins[i].total = (0.0, 0.0)
        for i in range(self.row_count):
            self.rows[i].total = 0.0

    @hot
    def solve(self) -> None:
        """Call this last before positions are integrated."""
        self.begin_substep()
        self.begin_solve()
        if len(self.joints) > 0:
            add_dampers(self, False)
        self.solve_active_set()
        if len(self.joints) > 0:
            self.correct()
        self.row_count = self.own_rows
        self.end_substep()
        move_ranges(self)
        if len(self.joints) > 0:
            advance(self)
        else:
            measure(self, True, self.bodies.h)
        self.keep_closed(self.bodies.h)

    @hot
    def correct(self) -> None:
        """Solve again, by Newton's method, until the arcs that the anchors take end where they should."""
        last, error = HUGE, HUGE
        for left in range(MOST_CORRECTIONS, -1, -1):
            measure_loads(self, self.bodies.h, False)
            if left > 0 and lacks_dampers(self):
                self.row_count, self.is_stale = self.own_rows, True
                add_dampers(self, True)
            else:
                last, error = error, update_curvature(self)
                if error < self.tolerance or left == 0:
                    break
            self.solve_active_set()
        if error > max(0.5 * last, OPEN_GAP):
            self.drop_curvature()

    @hot
    def drop_curvature(self) -> None:
        """Fall back to linear targets when Newton's method diverges. That gains no energy; the gap is closed later."""
        for i in range(self.pin_count):
            pin = self.pins[i]
            pin.target, pin.curvature = plus(pin.target, pin.curvature), (0.0, 0.0)
        for i in range(self.row_count):
            row = self.rows[i]
            row.target, row.curvature = row.target + row.curvature, 0.0
        self.solve_active_set()
        update_curvature(self)

    @hot
    def follow_pushes(self) -> None:
        """Close the joints again after overlap has been undone."""
        if len(self.joints) > 0 and self.has_been_moved():
            measure(self, True, 0.0)
            self.keep_closed(0.0)

    @kernel
    def keep_closed(self, ahead: float) -> None:
        if self.widest_error > OPEN_GAP:
            before = self.widest_error
            self.close_errors(ahead)
            measure(self, True, ahead)
            self.is_stuck = abs(before - self.widest_error) < 0.1 * min(before, PUSH_SPEED * self.bodies.h)
        self.old_error = self.widest_error

    @hot
    def close_errors(self, ahead: float) -> None:
        """Move the bodies toward closing every error, by one linear solve that leaves velocities and impulses alone.

        It holds the rows that are in error, and those that are bearing a load. What the step itself has opened or sunk
        closes at once, and an older error at PUSH_SPEED.
        """
        bodies, rows = self.bodies, self.rows
        speed = PUSH_SPEED + max(self.widest_error - self.old_error, 0.0) * bodies.rate
        for i in range(self.pin_count):
            pin = self.pins[i]
            rate = min(bodies.rate, speed * bodies.meter / max(norm(pin.gap), 1e-100))
            pin.change = scaled(pin.gap, -rate * pin.penalty)
        for i in range(self.row_count):
            row = rows[i]
            error = error_of(row) if is_rigid(row) else 0.0
            if row.role == NORMAL:
                target = min(-OVERLAP_SHARE * (error + 0.2 * row.lowest) * bodies.base_rate, PUSH_SPEED * row.unit)
                target = max(target, (min(row.start_value, row.lowest) - row.value) * bodies.rate)
            else:
                target = clamp(-error * bodies.rate, -speed * row.unit, speed * row.unit)
            row.goal, row.change = float(row.state), (row.penalty * target if error != 0.0 else 0.0)
            row.state = FREE if error != 0.0 else AT_LOW if row.role == SPRING or row.role == MOTOR else row.state
        if len(self.joints) > 0:
            measure_loads(self, bodies.h, True)
            add_dampers(self, True)
            for i in range(self.own_rows, self.row_count):
                self.rows[i].change = 0.0
        self.begin_solve()
        self.solve_linear()
        self.row_count = self.own_rows
        for i in range(self.row_count):
            self.rows[i].state = int(self.rows[i].goal)

        pivots, turn = self.matrix.pivots, 0.0
        for i in range(1, len(self.members) + 1):
            turn = max(turn, abs(pivots[i].x[2]) * bodies.h)
        seconds = bodies.h * MOST_CLOSING_TURN / max(turn, MOST_CLOSING_TURN)
        braking = self.brake(seconds * bodies.rate) if ahead > 0.0 and self.is_stuck else 0.0
        for i in range(1, len(self.members) + 1):
            add_to_triple(bodies.moves, self.nodes[i].slot, pivots[i].x, seconds - braking * ahead)
        if len(self.joints) > 0:
            measure_loads(self, bodies.h, False)

    @hot
    def brake(self, most: float) -> float:
        """Take away the velocity that a correction only undoes, as between two rods that are too short.

        It adds up to that share of the correction to the velocities, as far as lowers their energy. Returns the share.
        """
        pivots, slope, curvature = self.matrix.pivots, 0.0, 0.0
        for i in range(1, len(self.members) + 1):
            momentum = mul_elementwise(pivots[i].x, self.nodes[i].mass)
            slope, curvature = slope + dot3(momentum, self.nodes[i].velocity), curvature + dot3(momentum, pivots[i].x)
        share = clamp(-slope * inverse(curvature), 0.0, most)
        for i in range(1, len(self.members) + 1):
            self.nodes[i].velocity = mul_add3(self.nodes[i].velocity, pivots[i].x, share)
        self.write_velocities()
        return share

    @hot
    def project(self) -> None:
        """At the end of the step, take out the speed along the rows as they now point, if it is enough to notice.

        A contact that closed in the last substep still has the speed that it closed at. An anchor's velocity is along
        the chord of its arc, which has impulse × curvature / 4 more energy than the tangent. Neither affects any later
        position. Rows that contradict each other have no tangent, and solving for one would make a speed from nothing.
        """
        has_landed: bool = False
        extra, energy = 0.0, 0.0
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
                    row.high, row.state = 0.0, AT_LOW  # it is still on its way in, and may yet bounce
            elif is_rigid(row):
                set_target(row, self.bodies.rate, 0.0, 0.0)
        self.read_velocities()
        self.begin_solve()
        self.solve_active_set()
        self.write_velocities()

    @hot
    def finish(self, pool: list[ContactBatch]) -> None:
        store_joints(self)
        store_contacts(self, pool, False)
        if len(self.joints) > 0:
            self.store_accelerations()

    @hot
    def store_accelerations(self) -> None:
        """What the joints did to each body in the last substep, for the next step's warm start."""
        nodes, bodies = self.nodes, self.bodies
        for i in range(1, len(self.members) + 1):
            nodes[i].velocity = nodes[i].warm_start
        for i in range(self.links[len(self.joints) - 1].end, self.row_count):
            self.apply(self.rows[i], -self.rows[i].impulse)
        for i in range(len(self.members)):
            old = self.members[i].joint_acceleration
            change = mul_add3(nodes[i + 1].velocity, old, -bodies.h)
            self.members[i].joint_acceleration = mul_add3(old, change, bodies.base_rate)
