"""Ordering: in which order to eliminate the nodes of a sparse matrix, and which couplings it then has.

Eliminating a node joins all its neighbours to each other, so those with the fewest go first (minimum degree). A tree
then gains no couplings at all, and costs time in proportion to its size (Baraff 1996).
"""

from __future__ import annotations

from physics.engine.constraints.rows import Link
from physics.engine.core.native import Array, IntArray, Small, cclass, hot, kernel, more_ints, more_structs, struct
from physics.engine.core.vec import first_of, pack_two, second_of

PRODUCTS_PER_LINK = 16  # of two couplings in a factoring: a tree takes 1, a ring 3 and a 10 × 10 net about 13

UNPLACED = -1


@struct
class Vertex:
    degree: Small  # the count of its neighbours that are still there
    head: Small  # the first of its half edges, or 0
    position: Small  # in the order, or UNPLACED
    is_queued: bool


@cclass
class Ordering:
    """Nodes are numbered from 1. Only the lower triangle is kept, column after column.

    Its couplings are numbered from 1 too. A link's `coupling` has b's row and a's column, or if negative the reverse.
    Coupling 0 takes what is added for a link with a fixed end, and is never read.
    """

    size: int
    order: IntArray  # the node of each column
    starts: IntArray  # the first coupling of each column
    neighbours: IntArray  # the node of each coupling's row
    targets: IntArray  # in order, the coupling that each product of two couplings in one column is taken from
    products: int  # of two couplings, in one factoring
    is_affordable: bool

    edges: IntArray  # the graph that all this is for: two nodes in each, packed
    edge_count: int

    # Scratch.
    vertices: Array[Vertex]
    half_edges: IntArray  # the node that each leads to and the next from the same node, packed
    half_count: int
    queue: IntArray

    @hot
    def update(self, size: int, links: Array[Link], count: int) -> bool:
        """Give the links their couplings. False if they form so dense a net that it is not worth factoring.

        The result follows from the graph alone, so it is kept until that changes.
        """
        self.edges = more_ints(self.edges, count)
        is_same: bool = size == self.size
        found: int = 0
        for i in range(count):
            link = links[i]
            if 0 < link.a <= size and 0 < link.b <= size:
                is_same = is_same and found < self.edge_count and self.edges[found] == pack_two(link.a, link.b)
                self.edges[found] = pack_two(link.a, link.b)
                found += 1
        if not is_same or found != self.edge_count:
            self.size = size
            self.edge_count = found
            self.is_affordable = self.eliminate(PRODUCTS_PER_LINK * found)
            if self.is_affordable:
                self.lay_out()
        if self.is_affordable:
            for i in range(count):
                link = links[i]
                if 0 < link.a <= size and 0 < link.b <= size:
                    is_ordered = self.vertices[link.a].position < self.vertices[link.b].position
                    link.coupling = (
                        self.coupling_at(link.b, link.a) if is_ordered else -self.coupling_at(link.a, link.b)
                    )
        return self.is_affordable

    @hot
    def eliminate(self, budget: int) -> bool:
        """Find the order and each column's neighbours. False once factoring would take over `budget` products."""
        size = self.size
        vertices = self.vertices = more_structs(self.vertices, size + 1, Vertex)
        self.order = more_ints(self.order, size)
        self.starts = more_ints(self.starts, size + 1)
        for node in range(size + 1):
            vertex = vertices[node]
            vertex.degree = 0
            vertex.head = 0
            vertex.position = UNPLACED
            vertex.is_queued = False
        self.half_count = 1
        self.products = 0
        self.starts[0] = 1
        for i in range(self.edge_count):
            self.connect(first_of(self.edges[i]), second_of(self.edges[i]))

        # First in, first out takes a chain from both ends in turn, so that the processor can overlap their divisions.
        placed: int = 0
        max_degree: int = 0
        while placed < size:
            max_degree += 1
            queued: int = 0
            taken: int = 0
            for node in range(1, size + 1):
                queued = self.enqueue(node, max_degree, queued)
            while taken < queued:
                node = self.queue[taken]
                taken = taken + 1
                vertices[node].is_queued = False
                degree = vertices[node].degree
                if degree <= max_degree:
                    self.products += degree * (degree + 1) // 2
                    if self.products > budget:
                        return False
                    self.place(node, placed)
                    for coupling in range(self.starts[placed], self.starts[placed + 1]):
                        queued = self.enqueue(self.neighbours[coupling], max_degree, queued)
                    placed += 1
        return True

    @hot
    def enqueue(self, node: int, max_degree: int, queued: int) -> int:
        """Queue the node if its degree is low enough, and return the queue's new length."""
        vertex = self.vertices[node]
        if vertex.position != UNPLACED or vertex.is_queued or vertex.degree > max_degree:
            return queued
        self.queue = more_ints(self.queue, queued + 1)
        self.queue[queued] = node
        vertex.is_queued = True
        return queued + 1

    @hot
    def place(self, node: int, position: int) -> None:
        vertex = self.vertices[node]
        first = self.starts[position]
        vertex.position = position
        self.order[position] = node
        self.neighbours = more_ints(self.neighbours, first + vertex.degree)
        end: int = first
        half: int = vertex.head
        while half != 0:
            other = first_of(self.half_edges[half])
            half = second_of(self.half_edges[half])
            if self.vertices[other].position == UNPLACED:
                self.vertices[other].degree -= 1
                for earlier in range(first, end):
                    self.connect(other, self.neighbours[earlier])
                self.neighbours[end] = other
                end += 1
        self.starts[position + 1] = end

    @hot
    def connect(self, a: int, b: int) -> None:
        """Add an edge, unless it exists. The search starts from the node with fewer edges."""
        start = a if self.vertices[a].degree < self.vertices[b].degree else b
        half: int = self.vertices[start].head
        while half != 0:
            if first_of(self.half_edges[half]) == a + b - start:
                return
            half = second_of(self.half_edges[half])
        self.half_edges = more_ints(self.half_edges, self.half_count + 2)
        for side in range(2):
            vertex = self.vertices[a if side == 0 else b]
            self.half_edges[self.half_count] = pack_two(b if side == 0 else a, vertex.head)
            vertex.head = self.half_count
            vertex.degree = vertex.degree + 1
            self.half_count = self.half_count + 1

    @hot
    def lay_out(self) -> None:
        """Sort each column's couplings into the order of elimination, and list the targets."""
        neighbours = self.neighbours
        vertices = self.vertices
        self.targets = more_ints(self.targets, self.products)
        done: int = 0
        for column in range(self.size):
            first, end = self.starts[column], self.starts[column + 1]
            for i in range(first + 1, end):
                at: int = i
                while at > first and vertices[neighbours[at - 1]].position > vertices[neighbours[at]].position:
                    neighbours[at - 1], neighbours[at] = neighbours[at], neighbours[at - 1]
                    at -= 1
        for column in range(self.size):
            first, end = self.starts[column], self.starts[column + 1]
            for i in range(first, end):
                for j in range(first, i):
                    self.targets[done] = self.coupling_at(neighbours[i], neighbours[j])
                    done += 1

    @kernel
    def coupling_at(self, row: int, column: int) -> int:
        """Find the coupling whose row and column are those two nodes."""
        coupling = self.starts[self.vertices[column].position]
        while self.neighbours[coupling] != row:
            coupling += 1
        return coupling
