"""SparseMatrix: M + Jᵀ W J for some bodies and the rows between them, and its LDLᵀ factorisation.

It has a 3 × 3 pivot for each body, and a 3 × 3 coupling for each two that are linked. So which rows are at their bounds
does not change its structure, nor does a contact with terrain, and rows that repeat each other do no harm.
"""

from __future__ import annotations

from physics.engine.constraints.ordering import Ordering
from physics.engine.constraints.rows import Node, Pin, Row
from physics.engine.core.native import XYA, Array, cclass, hot, kernel, more_structs, struct
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import dot, dot3, mul_add3, mul_elementwise, scaled3


@struct
class Pivot:
    """A 3 × 3 part on the diagonal, with that node's part of the right-hand side."""

    diagonal: XYA  # once factored, 1 / D
    lower: XYA  # yx, ax and ay; once factored, those of L
    x: XYA  # an impulse; once solved, a change in velocity


@struct
class Coupling:
    """A 3 × 3 part B below the diagonal, row by row. Once factored it is B L⁻ᵀ."""

    top: XYA
    middle: XYA
    bottom: XYA


@cclass
class SparseMatrix(Ordering):
    pivots: Array[Pivot]  # by node. Those of fixed nodes take what is added, and give no change.
    couplings: Array[Coupling]
    node_count: int

    @hot
    def make_room(self, node_count: int) -> None:
        self.node_count = node_count
        self.pivots = more_structs(self.pivots, node_count, Pivot)
        self.couplings = more_structs(self.couplings, self.starts[self.size], Coupling)

    @kernel
    def reset(self, nodes: Array[Node], anew: bool) -> None:
        """Clear the right-hand side. If the matrix is to be made anew, set it to M."""
        pivots = self.pivots
        couplings = self.couplings
        for i in range(self.node_count):
            pivots[i].x = (0.0, 0.0, 0.0)
            if anew:
                pivots[i].diagonal = nodes[i].mass
                pivots[i].lower = (0.0, 0.0, 0.0)
        if anew:
            for i in range(self.starts[self.size]):
                couplings[i].top = couplings[i].middle = couplings[i].bottom = (0.0, 0.0, 0.0)

    @kernel
    def add_row(self, row: Row) -> None:
        a, b = row.jacobian_a, row.jacobian_b
        add_square(self.pivots[row.a], a, row.penalty)
        add_square(self.pivots[row.b], b, row.penalty)
        if row.coupling > 0:
            add_outer(self.couplings[row.coupling], b, scaled3(a, row.penalty))
        elif row.coupling < 0:
            add_outer(self.couplings[-row.coupling], a, scaled3(b, row.penalty))

    @kernel
    def add_pin(self, pin: Pin) -> None:
        """Add a pin's two rows, (1, 0, -arm.y) and (0, 1, arm.x), without multiplying by their zeros."""
        penalty = pin.penalty
        for side in range(2):
            pivot = self.pivots[pin.b if side else pin.a]
            arm = pin.arm_b if side else pin.arm_a
            pivot.diagonal = mul_add3(pivot.diagonal, (1.0, 1.0, dot(arm, arm)), penalty)
            pivot.lower = (pivot.lower[0], pivot.lower[1] - penalty * arm[1], pivot.lower[2] + penalty * arm[0])
        later = pin.arm_b if pin.coupling > 0 else pin.arm_a
        earlier = pin.arm_a if pin.coupling > 0 else pin.arm_b
        coupling = self.couplings[max(pin.coupling, -pin.coupling)]
        coupling.top = (coupling.top[0] - penalty, coupling.top[1], coupling.top[2] + penalty * earlier[1])
        coupling.middle = (coupling.middle[0], coupling.middle[1] - penalty, coupling.middle[2] - penalty * earlier[0])
        coupling.bottom = mul_add3(coupling.bottom, (-later[1], later[0], dot(later, earlier)), -penalty)

    @kernel
    def add_impulse(self, node: int, impulse: XYA, factor: float) -> None:
        self.pivots[node].x = mul_add3(self.pivots[node].x, impulse, factor)

    @kernel
    def factor_coupling(self, column: int, i: int, lower: XYA, scales: XYA, done: int) -> None:
        """Eliminate coupling i of that column, whose pivot is factored. `done` counts the targets before its own."""
        couplings = self.couplings
        coupling = couplings[i]
        later = self.pivots[self.neighbours[i]]
        x = forward(lower, coupling.top)
        y = forward(lower, coupling.middle)
        a = forward(lower, coupling.bottom)
        coupling.top = x
        coupling.middle = y
        coupling.bottom = a
        sx = mul_elementwise(x, scales)
        sy = mul_elementwise(y, scales)
        sa = mul_elementwise(a, scales)
        later.diagonal = mul_add3(later.diagonal, (dot3(sx, x), dot3(sy, y), dot3(sa, a)), -1.0)
        later.lower = mul_add3(later.lower, (dot3(sy, x), dot3(sa, x), dot3(sa, y)), -1.0)
        for j in range(i - self.starts[column]):
            target = couplings[self.targets[done + j]]
            other = couplings[self.starts[column] + j]
            target.top = mul_add3(target.top, times(other, sx), -1.0)
            target.middle = mul_add3(target.middle, times(other, sy), -1.0)
            target.bottom = mul_add3(target.bottom, times(other, sa), -1.0)

    @kernel
    def solve(self, nodes: Array[Node], anew: bool) -> None:
        """Turn the impulses into changes of velocity. A matrix that is new is factored on the way."""
        pivots = self.pivots
        couplings = self.couplings
        done: int = 0
        for column in range(self.size):
            pivot = pivots[self.order[column]]
            if anew:
                factor_pivot(pivot, nodes[self.order[column]].mass)
            lower = pivot.lower
            scales = pivot.diagonal
            pivot.x = forward(lower, pivot.x)
            y = mul_elementwise(pivot.x, scales)
            for i in range(self.starts[column], self.starts[column + 1]):
                if anew:
                    self.factor_coupling(column, i, lower, scales, done)
                    done += i - self.starts[column]
                self.add_impulse(self.neighbours[i], times(couplings[i], y), -1.0)
        for column in range(self.size - 1, -1, -1):
            pivot = pivots[self.order[column]]
            y = pivot.x
            for i in range(self.starts[column], self.starts[column + 1]):
                known = pivots[self.neighbours[i]].x
                coupling = couplings[i]
                y = mul_add3(
                    mul_add3(mul_add3(y, coupling.bottom, -known[2]), coupling.middle, -known[1]),
                    coupling.top,
                    -known[0],
                )
            pivot.x = backward(pivot.lower, mul_elementwise(y, pivot.diagonal))
        pivots[0].x = (0.0, 0.0, 0.0)
        for i in range(self.size + 1, self.node_count):
            pivots[i].x = (0.0, 0.0, 0.0)


@kernel
def factor_pivot(pivot: Pivot, floor: XYA) -> None:
    """Factor a pivot by its minors (Bareiss), so that no division waits. Each of D is at least the floor."""
    xx, yy, aa = pivot.diagonal
    yx, ax, ay = pivot.lower
    xx = max(xx, floor[0])
    minor = max(xx * yy - yx * yx, xx * floor[1])
    mixed = xx * ay - ax * yx
    first, second = 1.0 / xx, 1.0 / minor
    third = xx * minor / max(minor * (xx * aa - ax * ax) - mixed * mixed, xx * minor * floor[2])
    pivot.lower = (yx * first, ax * first, mixed * second)
    pivot.diagonal = (first, xx * second, third if floor[2] < HUGE else 0.0)


@kernel
def forward(lower: XYA, v: XYA) -> XYA:
    """L⁻¹ v, for the unit triangle with those three numbers."""
    second = v[1] - lower[0] * v[0]
    return v[0], second, v[2] - lower[1] * v[0] - lower[2] * second


@kernel
def backward(lower: XYA, v: XYA) -> XYA:
    """L⁻ᵀ v."""
    second = v[1] - lower[2] * v[2]
    return v[0] - lower[1] * v[2] - lower[0] * second, second, v[2]


@kernel
def times(coupling: Coupling, v: XYA) -> XYA:
    return dot3(coupling.top, v), dot3(coupling.middle, v), dot3(coupling.bottom, v)


@kernel
def add_square(pivot: Pivot, v: XYA, penalty: float) -> None:
    """Add penalty × v vᵀ."""
    x, y, a = scaled3(v, penalty)
    pivot.diagonal = mul_add3(pivot.diagonal, (x * v[0], y * v[1], a * v[2]), 1.0)
    pivot.lower = mul_add3(pivot.lower, (y * v[0], a * v[0], a * v[1]), 1.0)


@kernel
def add_outer(coupling: Coupling, u: XYA, v: XYA) -> None:
    """Add u vᵀ."""
    coupling.top = mul_add3(coupling.top, v, u[0])
    coupling.middle = mul_add3(coupling.middle, v, u[1])
    coupling.bottom = mul_add3(coupling.bottom, v, u[2])
