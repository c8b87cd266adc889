"""ContactRows: a contact that has a lane in a batch, as rows for the direct solver."""

from __future__ import annotations

from physics.engine.dynamics.contact_batch import ContactBatch
from physics.engine.dynamics.row import Row
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, cclass, hot, kernel
from physics.engine.state.contact import ContactPair
from physics.engine.tuning import HUGE
from physics.engine.vec import right_of


@cclass
class ContactRows:
    pair: ContactPair
    batch: ContactBatch
    normals: list[Row]  # one for each point
    tangent: Row

    @hot
    def add_to(self, rows: list[Row]) -> None:
        rows.extend(self.normals)
        if self.pair.friction > 0.0:
            rows.append(self.tangent)

    @kernel
    def gap(self, bodies: SolverBodies, i: int) -> float:
        gaps = self.batch.gaps_after(self.pair.lane, bodies.move(self.tangent.slot_a), bodies.move(self.tangent.slot_b))
        return gaps[0] if i == 0 else gaps[1]

    @kernel
    def load(self) -> float:
        return self.normals[0].impulse + (self.normals[1].impulse if len(self.normals) == 2 else 0.0)

    @kernel
    def bound_friction(self) -> None:
        self.tangent.high = self.pair.friction * self.load()
        self.tangent.low = -self.tangent.high

    @kernel
    def accumulate(self) -> None:
        """Add the rows' impulses to the step's."""
        batch, k = self.batch, self.pair.lane
        batch.total1[k] += self.normals[0].impulse
        batch.total2[k] += self.load() - self.normals[0].impulse
        batch.friction_total[k] += self.tangent.impulse


@hot
def contact_rows(pair: ContactPair, batch: ContactBatch, bodies: SolverBodies) -> ContactRows:
    rows: ContactRows = ContactRows.__new__(ContactRows)
    k, normal = pair.lane, pair.normal
    rows.pair, rows.batch = pair, batch
    rows.normals = [row_of(pair, bodies, normal, batch.lever_a1[k], batch.lever_b1[k])]
    if pair.count == 2:
        rows.normals.append(row_of(pair, bodies, normal, batch.lever_a2[k], batch.lever_b2[k]))
    tangent = rows.tangent = row_of(
        pair, bodies, right_of(normal), batch.friction_lever_a[k], batch.friction_lever_b[k]
    )
    tangent.friction = pair.friction
    tangent.normals = pair.count
    tangent.target = -batch.surface_speed[k]
    tangent.high = 0.0
    return rows


@hot
def row_of(pair: ContactPair, bodies: SolverBodies, direction: XY, lever_a: float, lever_b: float) -> Row:
    row: Row = Row.__new__(Row)
    row.body_a, row.body_b = pair.body_a, pair.body_b
    row.read_bodies()
    row.point(bodies, direction, lever_a, lever_b)
    row.high, row.is_firm = HUGE, True
    return row
