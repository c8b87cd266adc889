"""RowSystem: the linear equations that say how a set of rows disturb each other.

If each row's impulse changes by `change - gain × J Δv`, the bodies' velocities change by the solution of

    (M + Jᵀ gain J) Δv = Jᵀ change

In this form the matrix has a block for each body, and rows that repeat each other do no harm.
"""

from __future__ import annotations

from physics.engine.dynamics.row import Row
from physics.engine.dynamics.sparse import SparseMatrix
from physics.engine.native import FloatArray, IntArray, cclass, hot, more_floats, more_ints
from physics.engine.state.body import BodyState
from physics.engine.tuning import HUGE
from physics.engine.vec import add_to_triple, dot3, triple

NO_BUDGET = 2**30
OUTSIDE = -1  # the node of a body that the rows cannot move


@cclass
class RowSystem:
    members: list[BodyState]
    rows: list[Row]
    matrix: SparseMatrix
    places: IntArray  # for each row: the positions of its two bodies in the matrix, and the block that joins them
    changes: FloatArray  # Δv

    @hot
    def analyse(self, members: list[BodyState], rows: list[Row], budget: int) -> bool:
        """False if the rows form so dense a net that one factoring takes over `budget` block products."""
        self.members, self.rows, self.matrix = members, rows, SparseMatrix()
        self.places = more_ints(self.places, 3 * len(rows))
        self.changes = more_floats(self.changes, 3 * len(members))
        nodes = {members[i]: i for i in range(len(members))}
        neighbours: list[set[int]] = [set() for _ in members]
        a: int
        b: int
        for i in range(len(rows)):
            a, b = nodes.get(rows[i].body_a, OUTSIDE), nodes.get(rows[i].body_b, OUTSIDE)
            self.places[3 * i], self.places[3 * i + 1] = a, b
            if a != OUTSIDE and b != OUTSIDE:
                neighbours[a].add(b)
                neighbours[b].add(a)
        if not self.matrix.analyse(neighbours, budget):
            return False
        for i in range(len(rows)):
            a, b = self.places[3 * i], self.places[3 * i + 1]
            a = OUTSIDE if a == OUTSIDE else self.matrix.positions[a]
            b = OUTSIDE if b == OUTSIDE else self.matrix.positions[b]
            self.places[3 * i], self.places[3 * i + 1] = a, b
            if a != OUTSIDE and b != OUTSIDE:
                self.places[3 * i + 2] = self.matrix.block_at(max(a, b), min(a, b))
        return True

    @hot
    def factor(self) -> None:
        matrix = self.matrix
        matrix.clear()
        for i in range(len(self.members)):
            body = self.members[i]
            matrix.set_diagonal(
                matrix.positions[i], (body.mass, body.mass, HUGE if body.fixed_rotation else body.inertia)
            )
        for i in range(len(self.rows)):
            row, a, b = self.rows[i], self.places[3 * i], self.places[3 * i + 1]
            if row.gain > 0.0:
                if a != OUTSIDE:
                    matrix.add_outer(matrix.starts[a], row.jacobian_a, row.gain, row.jacobian_a)
                if b != OUTSIDE:
                    matrix.add_outer(matrix.starts[b], row.jacobian_b, row.gain, row.jacobian_b)
                if a > b and b != OUTSIDE:
                    matrix.add_outer(self.places[3 * i + 2], row.jacobian_a, row.gain, row.jacobian_b)
                elif b > a and a != OUTSIDE:
                    matrix.add_outer(self.places[3 * i + 2], row.jacobian_b, row.gain, row.jacobian_a)
        matrix.factor()

    @hot
    def solve(self) -> None:
        """Finish each row's `change`, and set its `speed_change`. No velocity changes yet."""
        changes = self.changes
        for i in range(3 * len(self.members)):
            changes[i] = 0.0
        for i in range(len(self.rows)):
            row, a, b = self.rows[i], self.places[3 * i], self.places[3 * i + 1]
            if a != OUTSIDE:
                add_to_triple(changes, a, row.jacobian_a, row.change)
            if b != OUTSIDE:
                add_to_triple(changes, b, row.jacobian_b, row.change)
        self.matrix.solve(changes)
        for i in range(len(self.rows)):
            row, a, b = self.rows[i], self.places[3 * i], self.places[3 * i + 1]
            of_a = 0.0 if a == OUTSIDE else dot3(row.jacobian_a, triple(changes, a))
            row.speed_change = of_a + (0.0 if b == OUTSIDE else dot3(row.jacobian_b, triple(changes, b)))
            row.change -= row.gain * row.speed_change


@hot
def mass_of_all(members: list[BodyState]) -> float:
    total = 0.0
    for body in members:
        total += body.mass
    return total
