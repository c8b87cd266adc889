"""A sparse LDLᵀ factorisation of a symmetric positive definite matrix of 3 × 3 blocks, one row of blocks a body.

Eliminating a node joins all its neighbours to each other, so nodes with the fewest go first. A tree then gains no
blocks at all, and costs time in proportion to its size (Baraff 1996).
"""

from __future__ import annotations

from physics.engine.native import XYA, FloatArray, Floats, IntArray, cclass, hot, kernel, more_floats, more_ints
from physics.engine.vec import add_to_triple, along3, dot3, each_times, set_triple, triple


@cclass
class SparseMatrix:
    """Only the lower triangle is kept, column after column. Row r of block k is triple 3 k + r of `blocks`."""

    size: int
    positions: IntArray  # of each node in the order of elimination, by which all else goes
    starts: IntArray  # the first block of each column, which is on the diagonal
    rows: IntArray  # of each block
    targets: IntArray  # in order, the block that each product of two blocks is taken from
    blocks: FloatArray
    floors: FloatArray  # what each pivot is known to be at least, whatever rounding makes of it

    @hot
    def analyse(self, neighbours: list[set[int]], budget: int) -> bool:
        """Lay the matrix out for a graph, which is used up. False if factoring takes over `budget` block products."""
        order = elimination_order(neighbours, budget)
        self.size = len(neighbours)
        if len(order) < self.size:
            return False
        self.positions = more_ints(self.positions, self.size)
        self.starts = more_ints(self.starts, self.size + 1)
        self.floors = more_floats(self.floors, 3 * self.size)
        for column in range(self.size):
            self.positions[order[column]] = column

        count: int = 0
        for column in range(self.size):
            later: set[int] = neighbours[order[column]]
            self.rows = more_ints(self.rows, count + 1 + len(later))
            self.starts[column], self.rows[count] = count, column
            count += 1
            node: int
            for node in later:
                at = count
                while self.rows[at - 1] > self.positions[node]:
                    self.rows[at] = self.rows[at - 1]
                    at -= 1
                self.rows[at] = self.positions[node]
                count += 1
        self.starts[self.size] = count
        self.blocks = more_floats(self.blocks, 9 * count)

        count = 0
        for column in range(self.size):
            for j in range(self.starts[column] + 1, self.starts[column + 1]):
                for i in range(j, self.starts[column + 1]):
                    self.targets = more_ints(self.targets, count + 1)
                    self.targets[count] = self.block_at(self.rows[i], self.rows[j])
                    count += 1
        return True

    @kernel
    def block_at(self, row: int, column: int) -> int:
        block = self.starts[column]
        while self.rows[block] != row:
            block += 1
        return block

    @kernel
    def clear(self) -> None:
        for i in range(9 * self.starts[self.size]):
            self.blocks[i] = 0.0

    @kernel
    def set_diagonal(self, column: int, diagonal: XYA) -> None:
        at = 9 * self.starts[column]
        self.blocks[at], self.blocks[at + 4], self.blocks[at + 8] = diagonal
        set_triple(self.floors, column, diagonal)

    @kernel
    def add_outer(self, block: int, u: XYA, weight: float, v: XYA) -> None:
        """Add weight × u vᵀ."""
        add_to_triple(self.blocks, 3 * block, v, weight * u[0])
        add_to_triple(self.blocks, 3 * block + 1, v, weight * u[1])
        add_to_triple(self.blocks, 3 * block + 2, v, weight * u[2])

    @kernel
    def factor(self) -> None:
        """A diagonal block becomes two triples: L's three numbers, and 1 / D. A block B below it becomes B L⁻ᵀ."""
        blocks = self.blocks
        done: int = 0
        for column in range(self.size):
            first, end, floor = self.starts[column], self.starts[column + 1], triple(self.floors, column)
            top = triple(blocks, 3 * first)
            middle = triple(blocks, 3 * first + 1)
            bottom = triple(blocks, 3 * first + 2)
            d0 = 1.0 / max(top[0], floor[0])
            l10, l20 = middle[0] * d0, bottom[0] * d0
            d1, w21 = 1.0 / max(middle[1] - l10 * middle[0], floor[1]), bottom[1] - l20 * middle[0]
            lower: XYA = (l10, l20, w21 * d1)
            pivots: XYA = (d0, d1, 1.0 / max(bottom[2] - l20 * bottom[0] - lower[2] * w21, floor[2]))
            set_triple(blocks, 3 * first, lower)
            set_triple(blocks, 3 * first + 1, pivots)
            for at in range(3 * first + 3, 3 * end):
                set_triple(blocks, at, forward(lower, triple(blocks, at)))
            for j in range(first + 1, end):
                for i in range(j, end):
                    for r in range(3):
                        taken = self.times(j, each_times(triple(blocks, 3 * i + r), pivots))
                        add_to_triple(blocks, 3 * self.targets[done] + r, taken, -1.0)
                    done += 1

    @kernel
    def times(self, block: int, v: XYA) -> XYA:
        blocks, at = self.blocks, 3 * block
        return dot3(triple(blocks, at), v), dot3(triple(blocks, at + 1), v), dot3(triple(blocks, at + 2), v)

    @kernel
    def solve(self, x: Floats) -> None:
        """Turn the right-hand side into the solution."""
        blocks = self.blocks
        for column in range(self.size):
            first = self.starts[column]
            y = forward(triple(blocks, 3 * first), triple(x, column))
            set_triple(x, column, y)
            y = each_times(y, triple(blocks, 3 * first + 1))
            for i in range(first + 1, self.starts[column + 1]):
                add_to_triple(x, self.rows[i], self.times(i, y), -1.0)
        for column in range(self.size - 1, -1, -1):
            first = self.starts[column]
            y = triple(x, column)
            for i in range(first + 1, self.starts[column + 1]):
                known = triple(x, self.rows[i])
                y = along3(along3(y, triple(blocks, 3 * i), -known[0]), triple(blocks, 3 * i + 1), -known[1])
                y = along3(y, triple(blocks, 3 * i + 2), -known[2])
            y, lower = each_times(y, triple(blocks, 3 * first + 1)), triple(blocks, 3 * first)
            second = y[1] - lower[2] * y[2]
            set_triple(x, column, (y[0] - lower[0] * second - lower[1] * y[2], second, y[2]))


@kernel
def forward(lower: XYA, v: XYA) -> XYA:
    """L⁻¹ v, for the unit triangle with those three numbers."""
    second = v[1] - lower[0] * v[0]
    return v[0], second, v[2] - lower[1] * v[0] - lower[2] * second


@hot
def elimination_order(neighbours: list[set[int]], budget: int) -> list[int]:
    """It leaves each node with the neighbours that it had when it went. It stops short if the budget runs out."""
    order: list[int] = []
    gone: list[bool] = [False] * len(neighbours)
    most: int = 0
    node: int
    other: int
    while len(order) < len(neighbours):
        most += 1
        waiting: list[int] = list(range(len(neighbours)))
        while len(waiting) > 0:
            node = waiting.pop()
            around: set[int] = neighbours[node]
            if not gone[node] and len(around) <= most:
                budget -= len(around) * (len(around) + 1) // 2
                if budget < 0:
                    return order
                gone[node] = True
                order.append(node)
                for other in sorted(around):
                    theirs: set[int] = neighbours[other]
                    theirs |= around
                    theirs.discard(node)
                    theirs.discard(other)
                    waiting.append(other)
    return order
