"""LiteStep, the pipeline of LiteSolver: Box2D-Lite's sequential impulses, one point at a time."""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.contacts.one_way import filter_one_way
from physics.engine.core.native import cclass, cfunc, hot
from physics.engine.core.tuning import HUGE, LITE_BIAS, TOUCH
from physics.engine.islands.islands import Islands
from physics.engine.lite.boxes import find_lite_manifold
from physics.engine.lite.contact_point import LitePoint, new_lite_point
from physics.engine.lite.welds import Welds
from physics.engine.solver.solver import Solver
from physics.engine.state.contact import ContactPair
from physics.engine.state.settings import WorldState


@cclass
class LiteStep(Solver):
    def __init__(self, world: WorldState, islands: Islands) -> None:
        self.set_up(world, islands)
        self.is_lite = True

    @cfunc
    def predict(self, dt: float, force_share: float) -> None:
        self.dt, self.force_share = dt, force_share
        self.islands.wake_joined()
        self.bodies.begin(dt, 1, HUGE, HUGE, self.world.meter)
        self.load_bodies(dt, 0.0)  # it does not look ahead

    @cfunc
    def collide(self) -> None:
        self.update_contacts()
        filter_one_way(self.one_way_pairs, self.world.meter, self.dt)  # contacts are found one step after they begin

    @cfunc
    def solve(self) -> list[ContactPair]:
        settings, bodies, joints, dt = self.world.solver, self.bodies, self.joints, self.dt
        accumulate: bool = settings.accumulate_impulses
        iterations: int = settings.iterations
        bias_rate = LITE_BIAS / dt if settings.position_correction else 0.0
        points: list[LitePoint] = []
        for pair in self.contacts.active:
            if pair.is_solid():
                for i in range(pair.count):
                    points.append(new_lite_point(pair, i, bodies, self.world, bias_rate))

        self.update_mechanisms()
        if not settings.warm_starting:
            self.forget_joints()
        welds = Welds()
        welds.prepare(self.mechanisms.awake, bodies)

        # Integrate forces, and start from the last step's impulses.
        bodies.integrate_velocities()
        if settings.warm_starting and accumulate:
            for point in points:
                point.warm_start(bodies)
        joints.prepare((bias_rate, 1.0))
        joints.warm_start()
        self.resistance.prepare(self.contacts)
        self.resistance.warm_start()

        # Solve each constraint in turn, again and again.
        for _ in range(iterations):
            self.resistance.solve()
            for point in points:
                point.solve(bodies, accumulate)
            joints.solve()
            welds.iterate()

        # Integrate velocities, and keep the impulses.
        welds.solve_positions()
        bodies.integrate_positions()
        welds.solve_velocities()
        self.check_limits()
        joints.accumulate()
        joints.finish()
        welds.finish()
        for point in points:
            point.store_results(bodies, accumulate, self.world.hit_threshold)
        return self.contacts.active

    @cfunc
    def move(self) -> None:
        self.bodies.find_rotations()
        for body in self.islands.awake:
            self.move_body(body)
            body.pushed_for = 0.0

    @cfunc
    def find_points(self, pair: ContactPair) -> None:
        if not pair.sensor:
            self.find_overlap(pair)
        self.note_points(pair)

    @hot
    def find_overlap(self, pair: ContactPair) -> None:
        a, b, manifold = pair.a, pair.b, self.manifold
        pair.toi, pair.recycle_budget, pair.ignored_overlap, pair.was_direct = 0.0, 0.0, 0.0, False
        if not overlaps(a.swept_aabb, b.swept_aabb):
            manifold.count = 0
        elif a.is_box and b.is_box:
            find_lite_manifold(manifold, a, b)
        else:
            find_manifold(manifold, a, b, 0.0, TOUCH * self.world.meter)
        if manifold.count > 0:
            pair.adopt(manifold)
        else:
            pair.count = 0
