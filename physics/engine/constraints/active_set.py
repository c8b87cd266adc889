"""ActiveSet: solves a set of constraints together, however unequal the masses, in a fixed number of rounds.

A sweep of Gauss-Seidel passes on only the lighter body's share of a push, so 1,000 : 1 would take thousands of sweeps.
But once it is known which rows are at their bounds, one linear solve gives the rest:

    (M + Jᵀ W J) Δv = Jᵀ residual        Δimpulse = residual - W J Δv        W is 0 for a row at a bound

The states of the last solve are nearly always right. A round changes those that prove wrong and solves again (the
primal-dual active set method). If the rounds run out, `solve_safely` gives an answer that is soft but safe, and the
next substep goes on from there.
"""

from __future__ import annotations

from physics.engine.constraints.ldl import SparseMatrix
from physics.engine.constraints.rows import (
    AT_LOW,
    FREE,
    FRICTION,
    LIMIT,
    MOTOR,
    Row,
    RowSystem,
    across_pin,
    along_row,
    at_arm,
    face_nearer_end,
    relaxed_impulse,
    state_at,
)
from physics.engine.core.native import cclass, hot, kernel
from physics.engine.core.tuning import DIRECT_TOLERANCE
from physics.engine.core.vec import clamp, minus, mul_add, mul_add3, scaled

MAX_PIVOTS = 2  # rounds after the first, in a substep; what is left goes to the next
FRICTION_LAG = 0.05  # the share by which sliding friction may differ from its load's

# How near a proposal is to the solution.
SOLVED = 0
FEASIBLE = 1  # every impulse is within its bounds
INFEASIBLE = 2


@cclass
class ActiveSet(RowSystem):
    matrix: SparseMatrix
    is_stale: bool  # a Jacobian, a penalty or a state has changed since the matrix was factored
    is_frozen: bool  # the rows that have bounds are left out of the matrix, whatever their states
    pivots_left: int

    @hot
    def analyse(self) -> bool:
        """Lay out the matrix for the members, joints and pairs as listed. Returns False if they are too dense a net."""
        self.link_up()
        if self.matrix is None:
            self.matrix = SparseMatrix()
        if not self.matrix.update(len(self.members), self.links, len(self.joints) + len(self.pairs)):
            return False
        self.matrix.make_room(self.node_count)
        return True

    @kernel
    def begin_solve(self) -> None:
        """Note that the Jacobians have changed, and grant the rounds that the solves after this share."""
        self.is_stale = True
        self.is_frozen = False
        self.pivots_left = MAX_PIVOTS

    @hot
    def solve_active_set(self) -> None:
        """Bring the impulses and the nodes' velocities to the solution, or as near as the rounds allow."""
        if self.is_frozen:
            self.propose()
            self.accept(1.0)
            return
        while True:
            self.propose()
            outcome = self.update_states()
            if outcome == SOLVED or self.pivots_left == 0:
                break
            self.pivots_left -= 1
        if outcome == INFEASIBLE:
            self.solve_safely()
        else:
            self.accept(1.0)

    @kernel
    def is_in_matrix(self, row: Row) -> bool:
        return row.state == FREE and not (self.is_frozen and row.role >= MOTOR)

    @hot
    def propose(self) -> None:
        """Find the changes that solve the free rows, with the others at their bounds. If frozen, those stay."""
        nodes = self.nodes
        for i in range(self.pin_count):
            pin = self.pins[i]
            excess = minus(across_pin(pin, nodes[pin.a].velocity, nodes[pin.b].velocity), pin.target)
            pin.change = minus(scaled(excess, -pin.penalty), pin.impulse)
        for i in range(self.row_count):
            row = self.rows[i]
            if self.is_in_matrix(row):
                row.change = row.preload - row.penalty * (self.speed_of(row) - row.target) - row.impulse
            else:
                row.change = 0.0 if self.is_frozen else (row.low if row.state == AT_LOW else row.high) - row.impulse
        self.solve_linear()

    @hot
    def solve_linear(self) -> None:
        """Solve for the changes of the free rows, given those of the others. Nothing is applied yet."""
        matrix = self.matrix
        pins = self.pins
        rows = self.rows
        work = self.bodies.work
        anew: bool = self.is_stale
        matrix.reset(self.nodes, anew)
        for i in range(self.pin_count):
            pin = pins[i]
            matrix.add_impulse(pin.a, at_arm(pin.change, pin.arm_a), -1.0)
            matrix.add_impulse(pin.b, at_arm(pin.change, pin.arm_b), 1.0)
            if anew:
                matrix.add_pin(pin)
        for i in range(self.row_count):
            row = rows[i]
            if anew and self.is_in_matrix(row):
                matrix.add_row(row)
            if row.change != 0.0:
                matrix.add_impulse(row.a, row.jacobian_a, row.change)
                matrix.add_impulse(row.b, row.jacobian_b, row.change)
        matrix.solve(self.nodes, anew)
        for i in range(self.row_count):
            if self.is_in_matrix(rows[i]):
                rows[i].change -= rows[i].penalty * self.speed_change(rows[i])
        self.is_stale = False
        self.solves += 1
        if anew:
            self.factorings += 1
        work.factorings = max(work.factorings, self.factorings)
        work.solves = max(work.solves, self.solves)

    @kernel
    def speed_change(self, row: Row) -> float:
        return along_row(row, self.matrix.pivots[row.a].x, self.matrix.pivots[row.b].x)

    @hot
    def update_states(self) -> int:
        """Pin each free row that has passed a bound, and free each pinned one whose multiplier has the wrong sign."""
        outcome: int = SOLVED
        is_overdriven: bool = False  # a motor has passed its bound, so the loads that it made are no guide to friction
        for i in range(self.row_count):
            row = self.rows[i]
            if row.role < MOTOR or (is_overdriven and row.role == FRICTION):
                continue
            proposed = row.impulse + row.change
            tolerance = DIRECT_TOLERANCE * row.unit
            if row.role == FRICTION:
                self.bound_friction(i, 1.0)
                tolerance += FRICTION_LAG * row.high * row.inverse_effective_mass
            allowed = wanted = clamp(proposed, row.low, row.high)
            if row.state != FREE:
                speed = self.speed_of(row) + self.speed_change(row)
                if row.role == LIMIT and row.impulse == 0.0:
                    face_nearer_end(row, speed)
                pull = row.preload - row.penalty * (speed - row.target) - proposed
                if row.role != FRICTION and (pull <= 0.0) == (row.state == AT_LOW):
                    row.preload = 0.0 if row.role == LIMIT else allowed
                    continue
                wanted = relaxed_impulse(row, proposed, speed)
            if abs(allowed - proposed) * row.inverse_effective_mass > tolerance:
                outcome = INFEASIBLE
                is_overdriven = is_overdriven or row.role == MOTOR
            elif abs(wanted - proposed) * row.inverse_effective_mass > tolerance:
                outcome = max(outcome, FEASIBLE if proposed == 0.0 else INFEASIBLE)
            if row.role != LIMIT:
                if row.state == FREE and abs(allowed - row.preload) > tolerance * row.penalty:
                    outcome = max(outcome, FEASIBLE)  # the augmented Lagrangian has not converged
                row.preload = allowed
            state = state_at(row, wanted)
            self.is_stale |= (state == FREE) != (row.state == FREE)
            row.state = state
        return outcome

    @kernel
    def bound_friction(self, i: int, share: float) -> None:
        """Bound row i by μ times its normal impulses, with that share of their proposed changes."""
        row = self.rows[i]
        load = 0.0
        for k in range(i - row.source, i):
            load += max(self.rows[k].impulse + share * self.rows[k].change, 0.0)
        row.low, row.high = -row.setting * load, row.setting * load

    @hot
    def accept(self, share: float) -> None:
        """Make that share of the proposed changes."""
        nodes = self.nodes
        pivots = self.matrix.pivots
        for i in range(1, len(self.members) + 1):
            nodes[i].velocity = mul_add3(nodes[i].velocity, pivots[i].x, share)
        for i in range(self.pin_count):
            pin = self.pins[i]
            change = mul_add(pin.change, across_pin(pin, pivots[pin.a].x, pivots[pin.b].x), -pin.penalty)
            pin.impulse = mul_add(pin.impulse, change, share)
            pin.total = mul_add(pin.total, change, share)
        for i in range(self.row_count):
            row = self.rows[i]
            row.impulse = row.impulse + share * row.change
            row.total = row.total + share * row.change
            if not (self.is_frozen or row.low <= row.impulse <= row.high):
                self.set_impulse(row, clamp(row.impulse, row.low, row.high))

    @hot
    def solve_safely(self) -> None:
        """Solve the unbounded rows exactly, and improve the others without leaving their bounds.

        The solution has the least of a convex energy, and each step here lowers it: a sweep, a search toward the last
        proposal, and one toward no impulse at all. After the last, the bounded rows cannot have added energy.
        """
        rows = self.rows
        for i in range(self.row_count):
            rows[i].goal = clamp(rows[i].impulse + rows[i].change, rows[i].low, rows[i].high)
        for i in range(self.row_count):
            if rows[i].role >= MOTOR:
                if rows[i].role == FRICTION:
                    self.bound_friction(i, 0.0)
                self.solve_alone(rows[i])
        self.is_frozen = self.is_stale = True
        self.solve_active_set()
        self.search(1.0)
        self.search(0.0)
        for i in range(self.row_count):
            if rows[i].role == FRICTION:
                self.bound_friction(i, 0.0)

    @hot
    def search(self, share: float) -> None:
        """Take the bounded rows as far toward that share of their goals as lowers the energy (an exact line search)."""
        rows = self.rows
        slope = 0.0
        curvature = 0.0
        for i in range(self.row_count):
            rows[i].change = share * rows[i].goal - rows[i].impulse if rows[i].role >= MOTOR else 0.0
            slope += rows[i].change * (self.speed_of(rows[i]) - rows[i].target)
        if slope >= 0.0:
            return
        for i in range(self.pin_count):
            self.pins[i].change = (0.0, 0.0)
        self.solve_linear()
        for i in range(self.row_count):
            if rows[i].role >= MOTOR:
                curvature += rows[i].change * self.speed_change(rows[i])
        self.accept(-slope / max(curvature, -slope))
