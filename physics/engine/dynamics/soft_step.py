"""SoftStep, the pipeline of SoftSolver: speculative contacts, and small substeps with one pass each (Catto 2024)."""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.contacts.events import has_news
from physics.engine.contacts.ghosts import on_seams, remove_ghosts
from physics.engine.contacts.one_way import filter_one_way
from physics.engine.contacts.recycling import recycle, travel_bound
from physics.engine.dynamics.contact_solver import RELAX, SOLVE, ContactSolver
from physics.engine.dynamics.continuous import ContinuousSolver
from physics.engine.dynamics.impacts import ImpactSolver
from physics.engine.dynamics.islands import Islands
from physics.engine.dynamics.joints.solver import JointSolver
from physics.engine.dynamics.softness import softness
from physics.engine.dynamics.solver import Solver
from physics.engine.native import cclass, cfunc, hot, prefetching
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.prefetch import corners_of_body, proxy_of_body
from physics.engine.state.settings import WorldState
from physics.engine.tuning import (
    HUGE,
    JOINT_DAMPING,
    JOINT_STIFFNESS,
    MOST_TURN,
    RECYCLE,
    RECYCLE_SHARE,
    SPECULATIVE,
    TOUCH,
)


@cclass
class SoftStep(Solver):
    substeps: int
    contact_solver: ContactSolver
    impacts: ImpactSolver
    continuous: ContinuousSolver
    terrain_pairs: list[ContactPair]  # that the narrow phase has given points

    def __init__(self, world: WorldState, islands: Islands, joints: JointSolver) -> None:
        self.set_up(world, islands, joints)
        self.substeps, self.terrain_pairs = self.world.solver.substeps, []
        self.contact_solver = ContactSolver(self.bodies, self.world.meter)
        self.impacts, self.continuous = ImpactSolver(world, self.contact_solver), ContinuousSolver(self.contacts)

    @cfunc
    def predict(self, dt: float, force_share: float) -> None:
        self.dt, self.force_share = dt, force_share
        self.joints.find_awake(self.islands)
        self.bodies.begin(dt / self.substeps, MOST_TURN)
        # Under n substeps a steady acceleration a adds a dt² (n + 1) / 2n to a move.
        self.load_bodies(dt * (self.substeps + 1) / (2.0 * self.substeps), dt)

    @cfunc
    def collide(self) -> None:
        del self.terrain_pairs[:]
        self.continuous.begin()
        self.update_contacts()
        movers = on_seams(self.terrain_pairs)
        for pair in in_order(self.one_way_pairs):
            filter_one_way(pair, self.world.meter, 0.0)
        for mover in movers:
            remove_ghosts(mover, self.world.meter)
        self.continuous.drop_blocked_impacts()

    @cfunc
    def solve(self) -> bool:
        bodies, contacts, joints = self.bodies, self.contact_solver, self.joints
        bouncy = contacts.prepare(self.contacts.active)
        joints.prepare(softness(JOINT_STIFFNESS / bodies.h, JOINT_DAMPING, bodies.h, 1.0), False)
        for substep in range(self.substeps):
            self.impacts.solve(bouncy)
            self.substep(len(contacts.batches) > 0 and substep + 1 < self.substeps)
        self.check_limits()
        joints.finish(self.dt)
        return self.store_results()

    @hot
    def substep(self, tracking: bool) -> None:
        """With `tracking`, the contacts' impulses are noted for the next substep's warm start."""
        bodies, contacts, joints = self.bodies, self.contact_solver, self.joints
        # Integrate velocities, and start from the last substep's impulses, which are nearly right already.
        bodies.integrate_velocities()
        joints.warm_start()

        # Solve, with a bias that pushes errors of position out.
        joints.solve()
        if tracking:
            bodies.track_warm_start(-1.0)
        contacts.run(SOLVE)

        bodies.integrate_positions()

        # Relax: solve again without the bias, so that undoing an error leaves no speed behind.
        if tracking and len(joints.awake) > 0:
            bodies.track_warm_start(1.0)
        joints.relax()
        if tracking and len(joints.awake) > 0:
            bodies.track_warm_start(-1.0)
        contacts.run(RELAX)
        if tracking:
            bodies.track_warm_start(1.0)

    @hot
    def store_results(self) -> bool:
        news = False
        for pair in prefetching(self.contacts.active):
            if pair.is_solid():
                batch, lane = self.contact_solver.pool[pair.batch], pair.lane
                batch.store_results(lane, pair, self.bodies.rate, self.world.meter)
                self.continuous.check_solved(pair, min(batch.start_gap1[lane], batch.start_gap2[lane]))
            news = news or has_news(pair)
        return news

    @cfunc
    def move(self) -> None:
        for body in prefetching(self.islands.awake, proxy_of_body, corners_of_body):
            self.continuous.check_moved(body, self.move_body(body))
        self.continuous.solve()

    @cfunc
    def find_points(self, pair: ContactPair) -> None:
        if not pair.sensor and (pair.count == 0 or not recycle(pair, self.world.meter)):
            if overlaps(pair.a.swept_aabb, pair.b.swept_aabb):
                self.find_speculative_points(pair, self.manifold, self.world.meter)
            else:
                pair.count = 0
        pair.landing = False
        if pair.terrain and pair.is_solid():
            self.terrain_pairs.append(pair)
        self.note_points(pair)

    @hot
    def find_speculative_points(self, pair: ContactPair, manifold: ContactManifold, meter: float) -> None:
        """The solver hears of a pair before it touches, and lets it close that far and no further."""
        a, b = pair.a, pair.b
        pair.toi = pair.recycle_budget = 0.0
        if travel_bound(pair.body_a.move, pair.body_b.move, a.rotation_radius, b.rotation_radius) > SPECULATIVE * meter:
            self.continuous.predict_impact(pair, manifold)
        else:
            find_manifold(manifold, a, b, SPECULATIVE * meter, TOUCH * meter)
            if a.radius + b.radius == 0.0:  # the point of a round shape moves as it rolls
                smaller = min(a.inner_radius or HUGE, b.inner_radius or HUGE)
                pair.recycle_budget = min(RECYCLE * meter, RECYCLE_SHARE * smaller)
        if manifold.count > 0:
            pair.adopt(manifold)
        else:
            pair.count = 0
