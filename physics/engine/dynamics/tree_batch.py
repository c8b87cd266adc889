"""TreeBatch: a quick way through Block's substep for hinge trees, several of one outline side by side.

One pass from the leaves to the root and one back solve a tree, with no matrix. That takes only the usual case: when a
joint is open or a substep does not settle, the tree goes on as a Block for the rest of the step.

A lane that has settled is solved again, unchanged, while the others settle. So no tree's result depends on another.
"""

from __future__ import annotations

from physics.engine.dynamics.hinge_tree import HingeTree
from physics.engine.dynamics.lanes import put_xy, put_xya, xy_at, xya_at
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.dynamics.tree_node import TreeNode
from physics.engine.native import Floats, Wide, cclass, each_lane, hot, kernel, vectorized
from physics.engine.tuning import (
    DRIFT_SHARE,
    HUGE,
    JOINT_CORRECTIONS,
    JOINT_TOLERANCE,
    MOST_PIVOTS,
    MOST_TREE_PIVOTS,
    PUSH_SPEED,
    VECTOR,
)
from physics.engine.vec import add_to_triple, minus, norm, plus


@cclass
class TreeBatch:
    trees: list[HingeTree]  # up to VECTOR of them
    riders: list[HingeTree]  # those that have a lane in this step
    blocks: list[HingeTree]  # and those that go through it, or the rest of it, as Blocks
    nodes: list[TreeNode]
    bodies: SolverBodies

    # By lane. A flag is 1 or 0.
    is_quick: Wide  # it has not become a Block
    is_pending: Wide  # its substep has yet to settle
    is_chosen: Wide  # for the pass in hand
    scales: Wide  # of its dampers: the substep, or more if it is slow to settle
    rates: Wide  # at which to correct its errors
    changes: Wide  # of state, that the last solve called for
    shortfalls: Wide
    widest: Wide  # gap or error
    last_widest: Wide

    def __init__(self, first: HingeTree) -> None:
        self.trees, self.riders, self.blocks, self.nodes = [first], [], [], []
        for flags in self.trees[0].outline:
            node = TreeNode()
            node.parent, node.is_fixed, node.is_welded, node.has_axis = flags
            self.nodes.append(node)

    @hot
    def prepare(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        del self.riders[:]
        del self.blocks[:]
        for tree in self.trees:
            if tree.is_in_island:
                continue
            if tree.can_turn():
                tree.bodies = bodies
                tree.read(self.nodes, len(self.riders))
                self.riders.append(tree)
            else:
                tree.prepare(bodies, bodies.meter)
                self.blocks.append(tree)
        for node in self.nodes:
            node.count = len(self.riders)
            for k in range(node.count, VECTOR):
                node.slots[k] = 0
        for k in range(VECTOR):
            self.is_quick[k], self.scales[k] = (1.0 if k < len(self.riders) else 0.0), bodies.h
        begin_trees(self)

    @hot
    def warm_start(self) -> None:
        for tree in self.blocks:
            tree.warm_start()
        if self.any_of(self.is_quick):
            warm_start_trees(self)
            for k in range(len(self.riders)):
                if self.is_quick[k] > 0.0:
                    self.apply(k, 1.0)

    @kernel
    def any_of(self, flags: Floats) -> bool:
        for k in range(len(self.riders)):
            if flags[k] > 0.0:
                return True
        return False

    @kernel
    def apply(self, k: int, sign: float) -> None:
        for node in self.nodes:
            add_to_triple(self.bodies.velocities, node.slots[k], xya_at(node.warm_start, k), sign)

    @hot
    def solve(self) -> None:
        if self.any_of(self.is_quick):
            self.solve_quickly()
        for tree in self.blocks:
            tree.solve()

    @hot
    def solve_quickly(self) -> None:
        bodies, count = self.bodies, len(self.riders)
        aim_trees(self)
        drift = DRIFT_SHARE * PUSH_SPEED * bodies.meter / bodies.base_rate  # the widest gap that is the solver's own
        for k in range(count):
            self.is_pending[k], self.scales[k], self.last_widest[k] = self.is_quick[k], bodies.h, HUGE
            if self.is_quick[k] > 0.0 and self.widest[k] >= drift:
                self.hand_over(k)
        for round in range(JOINT_CORRECTIONS):
            if not self.any_of(self.is_pending):
                break
            if round > 0:
                correct_trees(self)
            self.pivot()
            check_trees(self)
            for k in range(count):
                self.is_chosen[k] = self.rates[k] = 0.0
                if self.is_pending[k] > 0.0:
                    self.judge(k)
        for k in range(count):
            if self.is_pending[k] > 0.0:
                self.hand_over(k)
        accept_trees(self, self.is_quick, True)

    @hot
    def judge(self, k: int) -> None:
        """Decide what the lane needs, as `Block.solve` does."""
        if self.changes[k] != 0.0 or self.widest[k] == HUGE:
            self.hand_over(k)
        elif self.shortfalls[k] > 0.0:
            self.is_chosen[k], self.last_widest[k] = 1.0, HUGE
        elif self.widest[k] < JOINT_TOLERANCE * self.bodies.meter:
            self.is_pending[k] = 0.0
        else:
            self.scales[k] *= 4.0 if self.widest[k] > 0.5 * self.last_widest[k] else 1.0
            self.rates[k], self.last_widest[k] = self.bodies.rate, self.widest[k]

    @hot
    def hand_over(self, k: int) -> None:
        """Take back the lane's warm start, and have its Block start the substep again."""
        tree = self.riders[k]
        self.is_quick[k] = self.is_pending[k] = 0.0
        self.apply(k, -1.0)
        tree.store(self.nodes, k)
        tree.prepare(self.bodies, self.bodies.meter)
        tree.report(self.nodes, k, 1.0)
        tree.warm_start()
        self.blocks.append(tree)

    @hot
    def pivot(self) -> None:
        """Solve, and change the states that prove wrong. If that goes on too long, one at a time (Murty's rule)."""
        for round in range(MOST_TREE_PIVOTS):
            solve_trees(self, HUGE if round < MOST_PIVOTS else 0.5)
            for k in range(len(self.riders)):
                self.is_chosen[k] = self.is_pending[k] * self.changes[k]
            if not self.any_of(self.is_chosen):
                return

    @hot
    def relax(self, is_last: bool) -> None:
        """Taking out the speed along the joints changes no later position, so it waits for the end of the step."""
        for tree in self.blocks:
            tree.relax()
        if is_last and self.any_of(self.is_quick):
            for k in range(VECTOR):
                self.is_pending[k] = self.is_quick[k]
            still_trees(self)
            self.pivot()
            for k in range(VECTOR):
                self.is_chosen[k] = self.is_quick[k] if self.changes[k] == 0.0 else 0.0
            accept_trees(self, self.is_chosen, False)

    @hot
    def finish(self, dt: float) -> None:
        for tree in self.blocks:
            tree.finish(dt)
        for k in range(len(self.riders)):
            if self.is_quick[k] > 0.0:
                self.riders[k].store(self.nodes, k)
                self.riders[k].report(self.nodes, k, 1.0 / dt)


@vectorized
def begin_trees(batch: TreeBatch) -> None:
    nodes = batch.nodes
    for node in nodes:
        for k in each_lane(node.count):
            arm, parent_arm = xy_at(node.start_arm, k), xy_at(node.start_parent_arm, k)
            put_xy(node.arm, k, arm)
            put_xy(node.parent_arm, k, parent_arm)
            put_xy(node.arm_lengths, k, (norm(arm), norm(parent_arm)))
            put_xy(node.gap, k, plus(xy_at(node.offset, k), minus(arm, parent_arm)))
            put_xya(node.move, k, (0.0, 0.0, 0.0))
            put_xya(node.total, k, (0.0, 0.0, 0.0))
            put_xya(node.change, k, (0.0, 0.0, 0.0))
            node.damper[k] = node.damper_impulse[k] = 0.0
    weigh_dampers(batch)


@kernel
def weigh_dampers(batch: TreeBatch) -> None:
    nodes = batch.nodes
    clear(batch.shortfalls)
    for node in nodes:
        for k in each_lane(node.count):
            node.wanted[k] = -node.inertia[k]
    for i in range(len(nodes) - 1, 0, -1):
        nodes[i].weigh_damper(nodes[nodes[i].parent], batch.scales)
        nodes[i].note_shortfall(batch.shortfalls)
    nodes[0].note_shortfall(batch.shortfalls)


@kernel
def clear(numbers: Floats) -> None:
    for k in each_lane(VECTOR):
        numbers[k] = 0.0


@vectorized
def warm_start_trees(batch: TreeBatch) -> None:
    nodes, bodies = batch.nodes, batch.bodies
    for i in range(len(nodes)):
        node, parent = nodes[i], nodes[nodes[i].parent]
        if bodies.is_displaced:  # or else the last substep has measured where they are
            node.gather(bodies.velocities)
            node.move_on(bodies.moves, 0.0, True)
            if i > 0:
                node.measure(parent)
                node.take_arms()
        node.own_warm_start()
        if i > 0:
            node.push_parent(parent)


@vectorized
def aim_trees(batch: TreeBatch) -> None:
    """It leaves in `widest` how far each tree is open."""
    nodes, bodies = batch.nodes, batch.bodies
    clear(batch.widest)
    for i in range(len(nodes)):
        node, parent = nodes[i], nodes[nodes[i].parent]
        node.gather(bodies.velocities)
        node.stiffen(batch.is_quick)
        if i > 0:
            node.aim_pin(parent, bodies.h, bodies.base_rate, batch.widest)
        if node.has_axis:
            node.aim_turn(parent, bodies.rate, bodies.base_rate, batch.widest)
            node.wind_spring(parent)


@vectorized
def still_trees(batch: TreeBatch) -> None:
    """Aim for no speed along any joint."""
    nodes, bodies = batch.nodes, batch.bodies
    for node in nodes:
        node.gather(bodies.velocities)
        for k in each_lane(node.count):
            put_xy(node.opening, k, (0.0, 0.0))
        if node.has_axis:
            node.aim_turn(nodes[node.parent], bodies.rate, 0.0, batch.widest)


@vectorized
def solve_trees(batch: TreeBatch, most_changes: float) -> None:
    nodes, root = batch.nodes, batch.nodes[0]
    for node in nodes:
        if node.is_fixed:
            node.load_anchor()
        else:
            node.load()
    for i in range(len(nodes) - 1, 0, -1):
        node = nodes[i]
        if node.has_axis:
            node.fold(nodes[node.parent], True)
        else:
            node.fold(nodes[node.parent], False)
    if root.is_fixed:
        for k in each_lane(root.count):
            put_xya(root.velocity, k, xya_at(root.given_velocity, k))
    else:
        root.solve_root()
    clear(batch.changes)
    for i in range(1, len(nodes)):
        node, parent = nodes[i], nodes[nodes[i].parent]
        if node.has_axis:
            node.unfold(parent, True)
            node.change_states(parent, most_changes, batch.changes)
        else:
            node.unfold(parent, False)


@vectorized
def check_trees(batch: TreeBatch) -> None:
    """Measure the end of the substep. It leaves each tree's largest error in `widest`."""
    nodes = batch.nodes
    weigh_dampers(batch)
    clear(batch.widest)
    for i in range(len(nodes)):
        if nodes[i].is_fixed:
            check_node(batch, i, True)
        else:
            check_node(batch, i, False)


@kernel
def check_node(batch: TreeBatch, i: int, is_fixed: bool) -> None:
    node = batch.nodes[i]
    node.move_on(batch.bodies.moves, batch.bodies.h, is_fixed)
    if i > 0:
        node.measure(batch.nodes[node.parent])
        node.note_error(batch.bodies.h, is_fixed, batch.widest)


@vectorized
def correct_trees(batch: TreeBatch) -> None:
    for node in batch.nodes:
        node.stiffen(batch.is_chosen)
        node.correct_opening(batch.rates)


@vectorized
def accept_trees(batch: TreeBatch, chosen: Floats, adds_substep: bool) -> None:
    for node in batch.nodes:
        for k in range(0 if node.is_fixed else node.count):
            if chosen[k] > 0.0:
                batch.bodies.set_velocity(node.slots[k], node.center_velocity(k))
        if adds_substep:
            node.accept(chosen, True)
            node.take_arms()
        else:
            node.accept(chosen, False)
