"""Welds under LiteSolver. Box2D-Lite has none. Iteration cannot hold a row of them, so they are solved directly.

The rest of this folder does not depend on how.
"""

from __future__ import annotations

from physics.engine.batches.solver_bodies import SolverBodies
from physics.engine.core.native import cclass, hot
from physics.engine.direct.block import Block
from physics.engine.islands.mechanisms import Mechanism


@cclass
class Welds:
    blocks: list[Block]

    @hot
    def prepare(self, mechanisms: list[Mechanism], bodies: SolverBodies) -> None:
        self.blocks = [mechanism.block for mechanism in mechanisms if len(mechanism.block.joints) > 0]
        for block in self.blocks:
            block.prepare(bodies, [])

    @hot
    def iterate(self) -> None:
        for block in self.blocks:
            block.iterate()

    @hot
    def solve_positions(self) -> None:
        for block in self.blocks:
            block.solve()

    @hot
    def solve_velocities(self) -> None:
        for block in self.blocks:
            block.project()

    @hot
    def finish(self) -> None:
        for block in self.blocks:
            block.finish([])
