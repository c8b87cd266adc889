"""Side: the bridge between the bodies' rows and the lanes of a batch."""

from __future__ import annotations

from physics.engine.native import XYA, Floats, IntLanes, Lanes, cclass, final, kernel


@final
@cclass
class Side:
    """Three numbers of one body of each constraint, gathered into lanes."""

    x: Lanes
    y: Lanes
    angle: Lanes

    @kernel
    def gather(self, state: Floats, rows: IntLanes, column: int, first: int, end: int) -> None:
        for k in range(first, end):
            at = rows[k] + column
            self.x[k], self.y[k], self.angle[k] = state[at], state[at + 1], state[at + 2]

    @kernel
    def scatter(self, state: Floats, rows: IntLanes, first: int, end: int) -> None:
        for k in range(first, end):
            row = rows[k]
            state[row], state[row + 1], state[row + 2] = self.x[k], self.y[k], self.angle[k]

    @kernel
    def lane(self, k: int) -> XYA:
        return self.x[k], self.y[k], self.angle[k]

    @kernel
    def set_lane(self, k: int, value: XYA) -> None:
        self.x[k], self.y[k], self.angle[k] = value
