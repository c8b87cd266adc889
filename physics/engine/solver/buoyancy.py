"""Buoyancy: the lift and drag that fluids give one body for one step.

Lift is a spring, whose stiffness S = (ω dt)² is the greater the lighter and thinner the body. A mild one is taken part
of the way along the coming move, which keeps energy. A stiff one, such as a cork in mercury, is taken at the end of the
move that it causes (implicit Euler), which can only lose energy. That takes a search, of bounded length.

To accelerate, the body has to accelerate as much fluid as it displaces, as a cylinder does (its added mass). So no
float rises faster than a stone falls. What the body takes up on its way in shares its momentum, which is the splash.
"""

from __future__ import annotations

from physics.engine.collision.intersection import Intersection
from physics.engine.constraints.bodies import SolverBodies, decay
from physics.engine.constraints.virtual_mass import damping_inertia
from physics.engine.core.native import XY, XYA, Pose, cclass, hot, kernel
from physics.engine.core.tuning import TINY
from physics.engine.core.vec import (
    cross,
    dot,
    inverse,
    minus,
    mul_add,
    mul_add3,
    norm,
    opposite,
    plus,
    rotate,
    rotation_of,
    scaled,
    unit,
)
from physics.engine.state.body import BodyState
from physics.engine.state.contact import ContactPair, in_order

STIFF_LIFT = 0.25  # (ω dt)² of bobbing, from which lift is implicit; an explicit step would be unstable from about 1
LIFT_SAMPLES = 64  # the most places at which a stiff body's lift is tried in a step
LIFT_TOLERANCE = 0.001  # of gravity, the error in its acceleration at which that search stops
LIFT_TURN = 0.25  # rad, the most that it turns the body at a time: torque is periodic, and has many false roots
ARC_REACH = 1.01  # radii; the polygon that stands for a circle lies within this
LINE_TOLERANCE = 0.01  # the search along a line stops when the slope has fallen to this share


@cclass
class Buoyancy:
    bodies: SolverBodies
    intersection: Intersection
    wet: list[ContactPair]  # in order, of a solid proxy of the body and a fluid's
    solid: list[ContactPair]  # scratch

    body: BodyState
    gravity: float  # on the fluid
    down: XY

    # As last sampled.
    displaced: float  # kg
    moment: XY  # of that, about the centre of mass
    momentum: XY  # of that, as it flows
    drag: float  # times the area inside
    flow: XY  # times both

    # For the search, whose unknowns are the body's whole acceleration upward and its angular one.
    mass: float  # with what it bears
    others: XY  # what all but the lift adds to the two
    lookahead: float  # s² by which an acceleration moves it in the step
    samples: int

    def __init__(self, bodies: SolverBodies) -> None:
        self.bodies = bodies
        self.intersection = Intersection()
        self.wet = []
        self.solid = []

    @hot
    def apply(self, body: BodyState, gravity: XY, kick_time: float) -> None:
        """Add to the body's acceleration, and set its drag. `kick_time` is as in fields.py."""
        self.body = body
        self.gravity = norm(gravity)
        self.down = scaled(gravity, 1.0 / self.gravity) if self.gravity > TINY else unit(body.velocity)
        dt = self.bodies.dt
        density = 0.0
        area = 0.0
        for pair in self.wet:
            density = max(density, pair.proxy_opposite(body).shape.field_state.density)
        for proxy in body.proxies:
            area += 0.0 if proxy.shape.sensor else proxy.area
        inverse_mass = max(body.inverse_mass, body.inverse_inertia * body.extent * body.extent * (1.0 / 3.0))
        stiffness = density * area * self.gravity * inverse_mass * dt * dt * inverse(2.0 * body.inner_radius)
        if stiffness < STIFF_LIFT:
            # Looking a little further damps it by as much as crossing the surface within one step could excite it.
            lookahead = kick_time + (dt - kick_time) * stiffness * (1.0 / STIFF_LIFT)
            self.sample(scaled(body.velocity, lookahead), body.angular_velocity * lookahead)
            self.carry_fluid()
            lift: XY = (self.displaced * self.gravity, cross(gravity, self.moment))
        else:
            self.sample((0.0, 0.0), 0.0)
            self.carry_fluid()
            lift = self.search((dt - kick_time) * dt)
        body.drag = self.drag * inverse(area)
        body.is_in_fluid = self.displaced > 0.0 or self.drag > 0.0
        if body.drag > 0.0:
            self.add_drag_inertia()
        x, y = mul_add((body.acceleration[0], body.acceleration[1]), self.down, -lift[0] * body.inverse_mass)
        if self.flow[0] != 0.0 or self.flow[1] != 0.0:  # at the speed of the flow, this just makes up for the drag
            x, y = mul_add((x, y), self.flow, (1.0 - decay(self.bodies.h * body.drag)) * self.bodies.rate / self.drag)
        body.acceleration = (x, y, body.acceleration[2] + lift[1] * body.inverse_inertia)

    @hot
    def carry_fluid(self) -> None:
        """Give the body the added mass of the last sample."""
        body = self.body
        body.added_mass = self.displaced
        if self.displaced > 0.0:
            factor = 1.0 + self.displaced / (body.own_share() * body.mass)
            self.bodies.virtual_masses.scale(body, factor, factor if body.rotation_radius > 0.0 else 1.0)
            if self.displaced > body.last_added_mass >= 0.0:
                through_fluid = mul_add(body.velocity, self.momentum, -1.0 / self.displaced)
                share = (self.displaced - body.last_added_mass) * body.inverse_mass
                x, y = scaled(through_fluid, -share / self.bodies.dt)
                body.acceleration = mul_add3(body.acceleration, (x, y, 0.0), 1.0)

    @hot
    def add_drag_inertia(self) -> None:
        """Give the body the virtual mass of its drag, beyond what its damping has given it."""
        body = self.body
        h = self.bodies.h
        linear = damping_inertia(h * (body.damping + body.drag)) / damping_inertia(h * body.damping)
        angular = damping_inertia(h * (body.angular_damping + body.drag)) / damping_inertia(h * body.angular_damping)
        self.bodies.virtual_masses.scale(body, linear, angular)

    @hot
    def sample(self, shift: XY, turn: float) -> None:
        """Measure what is inside, with the body moved by that much."""
        body = self.body
        inside = self.intersection
        rotation = rotate((body.pose[2], body.pose[3]), rotation_of(turn))
        x, y = opposite(rotate(body.local_center, rotation))
        pose: Pose = (x, y, rotation[0], rotation[1])
        self.displaced = 0.0
        self.moment = (0.0, 0.0)
        self.momentum = (0.0, 0.0)
        self.drag = 0.0
        self.flow = (0.0, 0.0)
        for pair in self.wet:
            part = pair.proxy_on(body)
            region = pair.proxy_opposite(body)
            reach = part.rotation_radius + ARC_REACH * part.radius
            fluid = region.shape.field_state
            inside.measure(part, pose, reach, region, plus(body.center, shift), self.down)
            if inside.area > 0.0:
                self.displaced += fluid.density * inside.area
                self.moment = mul_add(self.moment, inside.moment, fluid.density)
                self.momentum = mul_add(self.momentum, fluid.flow, fluid.density * inside.area)
                self.drag += fluid.drag * inside.area
                self.flow = mul_add(self.flow, fluid.flow, fluid.drag * inside.area)

    @hot
    def search(self, lookahead: float) -> XY:
        """Find the lift and its torque by conjugate gradients. Each line is searched by false position (Illinois)."""
        body = self.body
        push = self.body.acceleration
        borne = max(self.load() * inverse(self.gravity), 0.0)
        borne = min(borne, max(body.added_mass - body.own_share() * body.mass, 0.0))
        # Should the load slip off, the lift must not throw the body further in a step than its own thickness.
        borne = min(borne, body.mass * 2.0 * body.inner_radius * inverse(lookahead * self.gravity))
        self.mass = body.mass + borne
        self.lookahead = lookahead
        self.samples = 0
        weight = body.mass * dot((push[0], push[1]), self.down) + borne * self.gravity
        self.others = (-weight / self.mass, push[2])

        found: XY = (0.0, 0.0)
        direction = error = self.residual(found)
        enough = LIFT_TOLERANCE * LIFT_TOLERANCE * self.mass * self.gravity * self.gravity
        while self.samples < LIFT_SAMPLES and self.product(error, error) > enough:
            start = self.product(direction, error)
            step = LIFT_TURN / max(abs(direction[1]) * lookahead, LIFT_TURN)
            low = 0.0
            high = step
            at_low = start
            left = self.residual(mul_add(found, direction, step))
            at_high = slope = self.product(direction, left)
            while at_high < 0.0 and abs(slope) > LINE_TOLERANCE * start and self.samples < LIFT_SAMPLES:
                step = low + (high - low) * at_low / (at_low - at_high)
                left = self.residual(mul_add(found, direction, step))
                was_low = slope > 0.0
                slope = self.product(direction, left)
                if slope > 0.0:
                    low = step
                    at_low = slope
                    at_high = at_high * (0.5 if was_low else 1.0)
                else:
                    high = step
                    at_high = slope
                    at_low = at_low * (1.0 if was_low else 0.5)
            found = mul_add(found, direction, step)
            direction = mul_add(
                left, direction, max(self.product(left, minus(left, error)) / self.product(error, error), 0.0)
            )
            direction = direction if self.product(direction, left) > 0.0 else left
            error = left  # Polak and Ribière's, with restarts
        upward, angular = minus(found, self.others)
        if self.displaced == 0.0 and self.product(error, error) <= enough:
            return 0.0, 0.0
        return max(self.mass * upward, 0.0), body.inertia * angular

    @hot
    def residual(self, acceleration: XY) -> XY:
        """The accelerations that the body would have where these take it, less these."""
        body = self.body
        dt = self.bodies.dt
        shift = mul_add(scaled(body.velocity, dt), self.down, -self.lookahead * acceleration[0])
        self.sample(shift, body.angular_velocity * dt + self.lookahead * acceleration[1])
        self.samples += 1
        lift: XY = (self.displaced / self.mass, cross(self.down, self.moment) * body.inverse_inertia)
        return minus(mul_add(self.others, lift, self.gravity), acceleration)

    @kernel
    def product(self, a: XY, b: XY) -> float:
        return self.mass * a[0] * b[0] + self.body.inertia * a[1] * b[1]

    @hot
    def load(self) -> float:
        """How hard contacts and joints pressed the body down in the last step. A raft moves with its cargo."""
        body = self.body
        total = 0.0
        for proxy in body.proxies:
            for pair in proxy.pairs:
                if pair.is_solid():
                    self.solid.append(pair)
        for pair in in_order(self.solid):
            force = pair.normal_force[0] + (pair.normal_force[1] if pair.count == 2 else 0.0)
            total += dot(pair.normal, self.down) * (force if pair.body_b is body else -force)
        del self.solid[:]
        for joint in body.joints:
            pull: XYA = joint.reaction
            total += dot((pull[0], pull[1]), self.down) * (1.0 if joint.held is body else -1.0)
        return total
