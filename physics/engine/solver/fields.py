"""ForceFields: the accelerations that fields give a body, which then hold for the whole step.

n substeps at a steady acceleration are the same as a drift of (n - 1) / 2n of the step, one kick, and a drift for the
rest. Taking a field at the place of that kick makes the step symplectic, so orbits neither grow nor shrink.
"""

from __future__ import annotations

from physics.engine.collision.aabb import overlaps
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.core.native import XY, cclass, hot
from physics.engine.core.vec import inverse, minus, mul_add, norm, origin_of, plus
from physics.engine.solver.buoyancy import Buoyancy
from physics.engine.state.body import BodyState
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.shape import ATTRACTOR, FLUID, Proxy, ShapeState, new_field_state
from physics.engine.state.world import WorldState

SLEEP_ACCELERATION = 0.05  # m/s², in a fluid: it then sleeps within half a percent of its true draught


@cclass
class ForceFields:
    world: WorldState
    bodies: SolverBodies
    buoyancy: Buoyancy
    pulling: list[ContactPair]  # of the body in hand, with a Gravity or an Attractor
    has_attractor: bool  # among those
    is_held: bool  # whether that body has a contact or a joint
    immersed: list[BodyState]  # in this step

    def __init__(self, world: WorldState, bodies: SolverBodies) -> None:
        self.world = world
        self.bodies = bodies
        self.buoyancy = Buoyancy(bodies)
        self.pulling = []
        self.immersed = []

    @hot
    def apply(self, body: BodyState) -> bool:
        """Change a dynamic body's acceleration and drag, and load it again. False if it is near no field."""
        bodies = self.bodies
        wet = self.buoyancy.wet
        self.find_fields(body, touching_only=False)
        if len(self.pulling) + len(wet) == 0:
            return False
        # In free flight the step is made symmetrical (leapfrog), or a circular orbit would start a little oval.
        is_in_orbit: bool = self.has_attractor and not self.is_held and len(wet) == 0
        kick_time = 0.5 * (bodies.dt if is_in_orbit else bodies.dt - bodies.h)
        gravity = self.gravity_on(body, kick_time)
        x, y, angular = body.acceleration
        x, y = mul_add((x, y), minus(gravity, self.world.gravity), body.gravity_scale * body.own_share())
        body.acceleration = (x, y, angular)
        if len(wet) > 0:
            self.buoyancy.apply(body, gravity, kick_time)
            if body.is_in_fluid:
                self.immersed.append(body)
        bodies.load(body)
        if is_in_orbit:
            bodies.moves[3 * body.slot] = -0.5 * bodies.dt * bodies.h * x
            bodies.moves[3 * body.slot + 1] = -0.5 * bodies.dt * bodies.h * y
        del wet[:]
        return True

    @hot
    def felt_gravity(self, body: BodyState) -> XY:
        """Find the gravity on a body between steps, before its `gravity_scale`."""
        self.find_fields(body, touching_only=True)
        del self.buoyancy.wet[:]
        return self.gravity_on(body, 0.0)

    @hot
    def find_fields(self, body: BodyState, touching_only: bool) -> None:
        self.has_attractor = False
        self.is_held = len(body.joints) > 0
        for proxy in body.proxies:
            for pair in proxy.pairs:
                other = pair.b if pair.a is proxy else pair.a
                if not pair.sensor:
                    self.is_held |= pair.count > 0
                elif other.shape.field is not None:
                    if pair.touching if touching_only else overlaps(proxy.swept_aabb, other.aabb):
                        self.note(pair, proxy, other.shape)
        in_order(self.pulling)
        in_order(self.buoyancy.wet)

    @hot
    def note(self, pair: ContactPair, proxy: Proxy, sensor: ShapeState) -> None:
        if sensor.field_state is None or sensor.field_state.source is not sensor.field:
            sensor.field_state = new_field_state(sensor.field, self.world.meter)
        if sensor.field_state.kind != FLUID:
            self.pulling.append(pair)
            self.has_attractor |= sensor.field_state.kind == ATTRACTOR
        elif not proxy.shape.sensor:
            self.buoyancy.wet.append(pair)

    @hot
    def gravity_on(self, body: BodyState, lookahead: float) -> XY:
        """Find the gravity where the body will be in that many seconds, and empty `pulling`."""
        gravity = self.world.gravity
        center = mul_add(body.center, body.velocity, lookahead)
        pull: XY = (0.0, 0.0)
        newest: Proxy | None = None
        for i in range(len(self.pulling)):
            self.pulling[i].proxy_opposite(body).shape.field_state.has_counted = False
        for i in range(len(self.pulling)):
            region = self.pulling[i].proxy_opposite(body)
            field = region.shape.field_state
            if norm(minus(region.closest_point(center), center)) > 0.0 or field.has_counted:
                continue
            field.has_counted = True
            if field.kind == ATTRACTOR:
                direction = minus(mul_add(origin_of(region.body.pose), region.body.velocity, lookahead), center)
                nearness = field.radius / norm(direction) if field.radius < norm(direction) else 1.0
                pull = mul_add(pull, direction, field.strength * nearness * nearness * inverse(norm(direction)))
            elif newest is None or newest.precedes(region):
                newest = region
                gravity = field.acceleration
        del self.pulling[:]
        return plus(gravity, pull)

    @hot
    def note_adrift(self) -> None:
        """Note which bodies a fluid is still moving. What bobs is slow for a while at each turn, but must not sleep."""
        bodies = self.bodies
        for body in self.immersed:
            x, y, spin = bodies.velocity(body.slot)
            change = norm(minus((x, y), body.velocity)) + abs(spin - body.angular_velocity) * body.extent
            body.is_adrift = change / bodies.dt + body.drag * norm((x, y)) > SLEEP_ACCELERATION * bodies.meter
        del self.immersed[:]
