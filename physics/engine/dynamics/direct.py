"""DirectSolver: solves a set of rows together, however unequal the masses.

A sweep of Gauss-Seidel passes on only the lighter body's share of a push, so 1,000 : 1 would take thousands of sweeps.
But once it is known which rows are at their bounds, one linear solve gives the rest.

The bounds of the last solve are nearly always right, and a few rounds of changing the wrong ones mend most other cases
(block pivoting). That can go round in circles, as after a blow to a pile. Then they are found by an interior-point
method, which takes some twenty rounds whatever the case.
"""

from __future__ import annotations

from physics.engine.collision.aabb import EMPTY_AABB, half_perimeter, padded, union
from physics.engine.dynamics.interior_point import follow_central_path
from physics.engine.dynamics.row import AT_HIGH, AT_LOW, FREE, Row
from physics.engine.dynamics.row_system import RowSystem
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import cclass, hot, kernel, sqrt
from physics.engine.state.body import BodyState
from physics.engine.tuning import DIRECT_TOLERANCE, FRICTION_LAG, MOST_PIVOTS, RIGID, SLACK, SLACK_ROUNDS, STIFFEST
from physics.engine.vec import clamp, inverse


@cclass
class DirectSolver(RowSystem):
    stale: bool  # a Jacobian, a weight or a bound has changed since the matrix was factored

    @hot
    def settle(self, bodies: SolverBodies) -> None:
        """Bring the rows' impulses and the bodies' velocities to the solution."""
        if not self.pivot(bodies):
            follow_central_path(self, bodies)
            self.stale = True
            self.pivot(bodies)
        self.take_up_slack(bodies)

    @hot
    def refine(self, bodies: SolverBodies) -> bool:
        """The same after a small change, for which the solution that stands will do if pivoting finds no better."""
        if not self.try_pivot(bodies):
            return False
        self.take_up_slack(bodies)
        return True

    @hot
    def try_pivot(self, bodies: SolverBodies) -> bool:
        for row in self.rows:
            row.last_bound = row.bound
        if self.pivot(bodies):
            return True
        for row in self.rows:
            row.bound = row.last_bound
        return False

    @hot
    def take_up_slack(self, bodies: SolverBodies) -> None:
        """Solve again while firm rows have given way, or friction lags its load."""
        for _ in range(SLACK_ROUNDS):
            again: bool = self.bound_friction()
            for row in self.rows:
                if row.is_firm:
                    again |= abs(row.impulse - row.preload) > SLACK * DIRECT_TOLERANCE * row.unit * row.weight
                    row.preload = row.impulse
            if not again or not self.try_pivot(bodies):
                return
        self.bound_friction()

    @hot
    def bound_friction(self) -> bool:
        """Let friction's bounds follow the load. True if that changes an impulse by much."""
        changed: bool = False
        for i in range(len(self.rows)):
            row = self.rows[i]
            if row.normals > 0:
                limit = 0.0
                for k in range(i - row.normals, i):
                    limit += row.friction * self.rows[k].impulse
                change = abs(row.impulse) - limit if row.bound == FREE else abs(abs(row.impulse) - limit)
                changed |= change > FRICTION_LAG * limit + DIRECT_TOLERANCE * row.unit / row.response
                row.low, row.high = -limit, limit
        return changed

    @hot
    def pivot(self, bodies: SolverBodies) -> bool:
        """True if it found the solution. If not, it has changed no impulse."""
        for row in self.rows:
            row.excess = row.speed(bodies) - row.target
        for _ in range(MOST_PIVOTS):
            for row in self.rows:
                if row.bound == FREE:
                    row.gain, row.change = row.weight, row.preload - row.weight * row.excess - row.impulse
                else:
                    row.gain, row.change = 0.0, (row.low if row.bound == AT_LOW else row.high) - row.impulse
            if self.stale:
                self.factor()
            self.solve()
            self.stale = False
            for row in self.rows:
                self.stale |= correct_bound(row)
            if not self.stale:
                for row in self.rows:
                    row.add(bodies, clamp(row.impulse + row.change, row.low, row.high) - row.impulse)
                return True
        return False


@kernel
def correct_bound(row: Row) -> bool:
    """Clamp a row that has passed a bound, or free one that pulls away from it. True if that is a change."""
    if row.bound == FREE:
        trial = row.impulse + row.change
        if max(row.low - trial, trial - row.high) * row.response <= DIRECT_TOLERANCE * row.unit:
            return False
        row.bound = AT_LOW if trial < row.low else AT_HIGH
        return True
    wanted = row.preload - row.weight * (row.excess + row.speed_change)
    inward = wanted - row.low if row.bound == AT_LOW else row.high - wanted
    if row.low == row.high or inward <= DIRECT_TOLERANCE * row.unit * row.weight:
        return False
    row.bound = FREE
    return True


@hot
def rigid_weight(row: Row, mass: float, reach: float) -> float:
    """A weight that gives too little to notice under that mass, also at the end of a lever of length `reach`.

    It is finite so that rows which contradict each other, as in a chain drawn straight, have a solution.
    """
    return min(RIGID * mass * (reach * reach if row.turns else 1.0), STIFFEST * inverse(row.response))


@hot
def reach_of(members: list[BodyState]) -> float:
    """A bound on the distance across the bodies."""
    aabb = EMPTY_AABB
    for body in members:
        x, y = body.center
        aabb = union(aabb, padded((x, y, x, y), sqrt(body.inertia * body.inverse_mass)))
    return half_perimeter(aabb)
