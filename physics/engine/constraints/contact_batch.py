"""Contacts solved many at a time. No two lanes of a batch share a dynamic body.

Each loop over the lanes is straight arithmetic, which the compiler turns into vector instructions.

A contact is three constraints: one along the normal at each point, and one for friction. Its Jacobian is a direction
and a lever on each body (arm × direction), all fixed for the step, so a gap is linear in the bodies' moves.
"""

from __future__ import annotations

from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.lanes import lane_of, set_lane
from physics.engine.constraints.rocking import MAX_ROCKING_TURN, contact_after, may_rock
from physics.engine.contacts.events import is_hit
from physics.engine.core.native import XY, XYA, Floats, IntLanes, Lanes, align_lanes, cclass, kernel, sqrt
from physics.engine.core.tuning import (
    CONTACT_STIFFNESS,
    HUGE,
    PUSH_SPEED,
    SLOP,
    TAU,
    TERRAIN_STIFFNESS,
    TINY_SQUARED,
    TOUCH,
    VECTOR,
)
from physics.engine.core.vec import (
    clamp,
    cross,
    dot,
    minmod,
    minus,
    mul_add,
    plus,
    right_of,
    rotate,
    rotation_of,
    scaled,
)
from physics.engine.state.contact import APART, HIT, TOUCHING, ContactPair
from physics.values.limits import SMALLEST

WELL_POSED = 1e-4  # two points are solved together if their matrix's determinant is this share of its diagonal's
MAX_SINK = 0.006  # m that a soft contact may sink under its load
MAX_SINK_SHARE = 0.012  # of a thin body's inner radius, which it may sink; a tower buckles at about twice that
SLOWEST_TURN = 0.005  # rad in a step; bodies that turn together more slowly creep under a micrometre a second for it
EASED_SLOPE = 0.125  # of the push-out speed near its limit; with no slope, a crush would have no equilibrium


@cclass
class ContactBatch:
    """A name that ends in 1 or 2 belongs to that point. A contact with one point has a HUGE second gap."""

    slots_a: IntLanes
    slots_b: IntLanes
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    nx: Lanes
    ny: Lanes
    lever_a1: Lanes
    lever_b1: Lanes
    lever_a2: Lanes
    lever_b2: Lanes
    friction_lever_a: Lanes
    friction_lever_b: Lanes
    impulse1: Lanes  # in this substep
    impulse2: Lanes
    friction_impulse: Lanes
    friction: Lanes
    surface_speed: Lanes

    effective_mass1: Lanes  # 1 / (J M⁻¹ Jᵀ): the impulse for a unit of speed, at that point alone
    effective_mass2: Lanes
    effective_friction_mass: Lanes
    off_diagonal: Lanes  # speed at one point for a unit of impulse at the other
    inverse11: Lanes  # the first row of the two points' inverse matrix
    inverse12: Lanes

    gap1: Lanes  # now
    gap2: Lanes
    start_gap1: Lanes
    start_gap2: Lanes
    total1: Lanes  # impulse over the step
    total2: Lanes
    friction_total: Lanes
    approach1: Lanes  # speed at the start of the step
    approach2: Lanes

    count: int
    colour: int
    has_seconds: bool  # whether any lane has a second point; leaving those out saves 5% in a jar of fruit
    vectors: int  # that its lanes take up; blank ones fill the last
    push_rate: float  # 1/s, at which the soft spring undoes overlap
    push_scale: float  # the share of the rigid impulse that the spring gives

    @kernel
    def assign_lane(self, k: int, pair: ContactPair, bodies: SolverBodies) -> None:
        """Load the pair into lane k: its masses, its Jacobians, its gaps and its warm start."""
        a = pair.body_a
        b = pair.body_b
        normal = pair.normal
        toi = pair.toi
        h = bodies.h
        self.slots_a[k] = a.slot
        self.inverse_mass_a[k] = a.inverse_mass
        self.inverse_inertia_a[k] = a.inverse_inertia
        self.slots_b[k] = b.slot
        self.inverse_mass_b[k] = b.inverse_mass
        self.inverse_inertia_b[k] = b.inverse_inertia
        self.friction[k] = pair.friction
        self.surface_speed[k] = dot(pair.surface_velocity(), right_of(normal)) if pair.belt else 0.0
        self.impulse1[k] = h * pair.normal_force[0]
        self.impulse2[k] = h * pair.normal_force[1]
        self.friction_impulse[k] = h * (pair.tangent_force[0] + pair.tangent_force[1])

        center_a = a.center
        center_b = b.center
        first = pair.point(0)
        second = pair.point(pair.count - 1)
        is_rocking: bool = may_rock(pair)
        if toi > 0.0:
            center_a = mul_add(center_a, (a.move[0], a.move[1]), toi)
            center_b = mul_add(center_b, (b.move[0], b.move[1]), toi)
        elif is_rocking:
            lookahead = 0.5 * (bodies.dt - h)
            x, y, nx, ny = contact_after(pair, lookahead, bodies.meter)
            first = (x, y)
            second = (x, y)
            normal = (nx, ny)
            center_a, center_b = mul_add(center_a, a.velocity, lookahead), mul_add(center_b, b.velocity, lookahead)
        self.nx[k], self.ny[k] = normal
        self.lever_a1[k] = cross(minus(first, center_a), normal)
        self.lever_b1[k] = cross(minus(first, center_b), normal)
        self.lever_a2[k] = cross(minus(second, center_a), normal)
        self.lever_b2[k] = cross(minus(second, center_b), normal)
        self.start_gap1[k] = pair.gap[0] + pair.gap_offset(0)
        self.start_gap2[k] = pair.gap[1] + pair.gap_offset(1) if pair.count == 2 else HUGE
        if toi > 0.0:
            # These are the gaps at the impact: go back from there along the foreseen moves.
            opening = self.along_normal(k, a.move, b.move)
            self.start_gap1[k] -= toi * opening[0]
            self.start_gap2[k] -= toi * opening[1]

        # Both points lie on one tangent, so one constraint serves for their friction. It acts on each surface.
        deepest = pair.deepest()
        point = second if deepest else first
        half_gap = 0.5 * max(pair.gap[deepest], 0.0)
        self.friction_lever_a[k] = dot(minus(center_a, point), normal) + half_gap
        self.friction_lever_b[k] = dot(minus(center_b, point), normal) - half_gap
        if a.angular_velocity * b.angular_velocity > 0.0 and toi == 0.0 and not is_rocking:
            self.turn_lane(k, pair, bodies.dt)

    @kernel
    def turn_lane(self, k: int, pair: ContactPair, dt: float) -> None:
        """Fit a contact to the chords along which its bodies go if they turn together, as in a spinning room."""
        turn = minmod(pair.body_a.angular_velocity, pair.body_b.angular_velocity) * dt
        is_loose: bool = (
            len(pair.body_a.joints) == 0 or len(pair.body_b.joints) == 0
        )  # or else its joints keep its place
        if SLOWEST_TURN < abs(turn) < MAX_ROCKING_TURN and pair.impulse() > 0.0 and is_loose:
            self.nx[k], self.ny[k] = rotate((self.nx[k], self.ny[k]), rotation_of(0.5 * turn))
            chord = 1.0 - turn * turn * (1.0 / 24.0)  # its length, over that of the arc
            self.lever_a1[k] *= chord
            self.lever_b1[k] *= chord
            self.lever_a2[k] *= chord
            self.lever_b2[k] *= chord
            self.friction_lever_a[k] *= chord
            self.friction_lever_b[k] *= chord

    @kernel
    def blank_lane(self, k: int) -> None:
        """Pad the batch with a contact that does nothing."""
        self.slots_a[k] = self.slots_b[k] = 0
        self.inverse_mass_a[k] = 1.0
        self.start_gap1[k] = HUGE
        self.start_gap2[k] = HUGE
        self.inverse_mass_b[k] = self.inverse_inertia_a[k] = self.inverse_inertia_b[k] = self.nx[k] = self.ny[k] = 0.0
        self.lever_a1[k] = self.lever_b1[k] = self.lever_a2[k] = self.lever_b2[k] = 0.0
        self.friction_lever_a[k] = self.friction_lever_b[k] = self.friction[k] = self.surface_speed[k] = 0.0
        self.impulse1[k] = self.impulse2[k] = self.friction_impulse[k] = 0.0

    @kernel
    def along_normal(self, k: int, a: XYA, b: XYA) -> XY:
        """How far the given moves open each gap, or how fast the given velocities do."""
        straight = (b[0] - a[0]) * self.nx[k] + (b[1] - a[1]) * self.ny[k]
        return (
            straight + (b[2] * self.lever_b1[k] - a[2] * self.lever_a1[k]),
            straight + (b[2] * self.lever_b2[k] - a[2] * self.lever_a2[k]),
        )

    @kernel
    def gaps_after(self, k: int, a: XYA, b: XYA) -> XY:
        return plus((self.start_gap1[k], self.start_gap2[k]), self.along_normal(k, a, b))

    @kernel
    def slip(self, k: int, a: XYA, b: XYA) -> float:
        straight = (b[0] - a[0]) * self.ny[k] - (b[1] - a[1]) * self.nx[k] + self.surface_speed[k]
        return straight + (b[2] * self.friction_lever_b[k] - a[2] * self.friction_lever_a[k])

    @kernel
    def pushed(self, k: int, velocity: XYA, linear: float, angular: float) -> XYA:
        return velocity[0] + linear * self.nx[k], velocity[1] + linear * self.ny[k], velocity[2] + angular

    @kernel
    def apply_normal_a(self, k: int, a: XYA, impulses: XY) -> XYA:
        linear = (impulses[0] + impulses[1]) * self.inverse_mass_a[k]
        angular = (impulses[0] * self.lever_a1[k] + impulses[1] * self.lever_a2[k]) * self.inverse_inertia_a[k]
        return self.pushed(k, a, -linear, -angular)

    @kernel
    def apply_normal_b(self, k: int, b: XYA, impulses: XY) -> XYA:
        linear = (impulses[0] + impulses[1]) * self.inverse_mass_b[k]
        angular = (impulses[0] * self.lever_b1[k] + impulses[1] * self.lever_b2[k]) * self.inverse_inertia_b[k]
        return self.pushed(k, b, linear, angular)

    @kernel
    def apply_friction_a(self, k: int, a: XYA, impulse: float) -> XYA:
        linear = impulse * self.inverse_mass_a[k]
        angular = impulse * (self.friction_lever_a[k] * self.inverse_inertia_a[k])
        return a[0] - linear * self.ny[k], a[1] + linear * self.nx[k], a[2] - angular

    @kernel
    def apply_friction_b(self, k: int, b: XYA, impulse: float) -> XYA:
        linear = impulse * self.inverse_mass_b[k]
        angular = impulse * (self.friction_lever_b[k] * self.inverse_inertia_b[k])
        return b[0] + linear * self.ny[k], b[1] - linear * self.nx[k], b[2] + angular

    @kernel
    def normal_impulses(self, k: int, old: XY, excess: XY) -> XY:
        """The two impulses, neither negative, that take away the given excess of parting speed where they can.

        Solving both at once is what keeps a stack upright, and a flat landing free of spin. Start from the first
        impulse of the unclamped solution; one pass over the two points then gives the exact clamped one.
        """
        first = max(old[0] - (self.inverse11[k] * excess[0] + self.inverse12[k] * excess[1]), 0.0)
        second = max(old[1] - self.effective_mass2[k] * (excess[1] + self.off_diagonal[k] * (first - old[0])), 0.0)
        return max(
            old[0] - self.effective_mass1[k] * (excess[0] + self.off_diagonal[k] * (second - old[1])), 0.0
        ), second

    @kernel
    def inverse_effective_mass(self, k: int, lever_a: float, lever_b: float, other_a: float, other_b: float) -> float:
        """J M⁻¹ Jᵀ: the speed along one constraint for a unit of impulse along another in the same direction."""
        turning = self.inverse_inertia_a[k] * lever_a * other_a + self.inverse_inertia_b[k] * lever_b * other_b
        return self.inverse_mass_a[k] + self.inverse_mass_b[k] + turning

    @kernel
    def prepare(self, a: Floats, b: Floats, first: int, end: int) -> None:
        """Find the lanes' effective masses, and their speeds of approach."""
        for k in range(first, end):
            a1 = self.lever_a1[k]
            b1 = self.lever_b1[k]
            a2 = self.lever_a2[k]
            b2 = self.lever_b2[k]
            friction_a, friction_b = self.friction_lever_a[k], self.friction_lever_b[k]
            k11 = self.inverse_effective_mass(k, a1, b1, a1, b1)
            k22 = self.inverse_effective_mass(k, a2, b2, a2, b2)
            k12 = self.inverse_effective_mass(k, a1, b1, a2, b2)
            self.effective_mass1[k] = 1.0 / k11
            self.effective_mass2[k] = 1.0 / k22
            self.off_diagonal[k] = k12
            self.effective_friction_mass[k] = 1.0 / self.inverse_effective_mass(
                k, friction_a, friction_b, friction_a, friction_b
            )
            determinant = k11 * k22 - k12 * k12
            least = WELL_POSED * k11 * k22
            share = 1.0 / max(determinant, least)
            self.inverse11[k] = k22 * share if determinant > least else self.effective_mass1[k]
            self.inverse12[k] = -k12 * share if determinant > least else 0.0

            self.gap1[k] = self.start_gap1[k]
            self.gap2[k] = self.start_gap2[k]
            self.total1[k] = self.total2[k] = self.friction_total[k] = 0.0
            opening = self.along_normal(k, lane_of(a, k), lane_of(b, k))
            self.approach1[k] = -opening[0]
            self.approach2[k] = -opening[1]

    @kernel
    def warm_start(self, a: Floats, b: Floats, first: int, end: int) -> None:
        """Add what the last step's impulses would do to the velocities."""
        for k in range(first, end):
            friction = self.friction_impulse[k]
            impulses: XY = (self.impulse1[k], self.impulse2[k])
            set_lane(a, k, self.apply_friction_a(k, self.apply_normal_a(k, lane_of(a, k), impulses), friction))
            set_lane(b, k, self.apply_friction_b(k, self.apply_normal_b(k, lane_of(b, k), impulses), friction))

    @kernel
    def measure_gaps(self, a: Floats, b: Floats, first: int, end: int, has_seconds: bool) -> None:
        for k in range(first, end):
            gaps = self.gaps_after(k, lane_of(a, k), lane_of(b, k))
            self.gap1[k] = gaps[0]
            if has_seconds:
                self.gap2[k] = gaps[1]

    @kernel
    def solve_normal(self, k: int, a: Floats, b: Floats, bias: XY, scale: float, has_seconds: bool) -> None:
        """Let each point of lane k close at no more than its bias. A scale under 1 makes that soft."""
        va = lane_of(a, k)
        vb = lane_of(b, k)
        excess = plus(self.along_normal(k, va, vb), bias)
        if has_seconds:
            old: XY = (self.impulse1[k], self.impulse2[k])
            new = scaled(self.normal_impulses(k, old, excess), scale)
            self.impulse1[k], self.impulse2[k] = new
            set_lane(a, k, self.apply_normal_a(k, va, minus(new, old)))
            set_lane(b, k, self.apply_normal_b(k, vb, minus(new, old)))
        else:
            impulse = max(self.impulse1[k] - self.effective_mass1[k] * excess[0], 0.0) * scale
            change = impulse - self.impulse1[k]
            self.impulse1[k] = impulse
            set_lane(
                a,
                k,
                self.pushed(
                    k, va, -change * self.inverse_mass_a[k], -change * self.lever_a1[k] * self.inverse_inertia_a[k]
                ),
            )
            set_lane(
                b,
                k,
                self.pushed(
                    k, vb, change * self.inverse_mass_b[k], change * self.lever_b1[k] * self.inverse_inertia_b[k]
                ),
            )

    @kernel
    def friction_change(self, k: int, a: XYA, b: XYA, old: float, load: float) -> float:
        """What the friction impulse must change by to stop the slip, as far as the load allows."""
        limit = self.friction[k] * load
        return clamp(old - self.effective_friction_mass[k] * self.slip(k, a, b), -limit, limit) - old

    @kernel
    def solve_friction(self, a: Floats, b: Floats, first: int, end: int) -> None:
        """Stop the lanes' slip, in a loop of its own: the processor overlaps the turns of a short one better."""
        for k in range(first, end):
            va = lane_of(a, k)
            vb = lane_of(b, k)
            change = self.friction_change(k, va, vb, self.friction_impulse[k], self.impulse1[k] + self.impulse2[k])
            self.friction_impulse[k] += change
            set_lane(a, k, self.apply_friction_a(k, va, change))
            set_lane(b, k, self.apply_friction_b(k, vb, change))

    @kernel
    def solve(self, a: Floats, b: Floats, first: int, end: int, rate: float, meter: float, has_seconds: bool) -> None:
        """Solve the normals. An open gap may just close in this substep, and a stiff, damped spring undoes overlap."""
        push_rate = self.push_rate
        push_scale = self.push_scale
        push_speed = PUSH_SPEED * meter
        for k in range(first, end):
            gap1 = self.gap1[k]
            gap2 = self.gap2[k] if has_seconds else HUGE
            # Tall stacks buckle by tilting. So when both points overlap, their difference counts three times.
            tilt = gap1 - gap2 if has_seconds & (max(gap1, gap2) < 0.0) else 0.0
            bias1 = limited_bias((gap1 + tilt) * (rate if gap1 > 0.0 else push_rate), push_speed)
            bias2 = limited_bias((gap2 - tilt) * (rate if gap2 > 0.0 else push_rate), push_speed)
            self.solve_normal(
                k, a, b, (bias1, bias2), 1.0 if min(gap1, gap2) > TOUCH * meter else push_scale, has_seconds
            )

    @kernel
    def relax(self, a: Floats, b: Floats, first: int, end: int, rate: float, touch: float, has_seconds: bool) -> None:
        """Remove the speed that the bias added. A point that has not touched yet is left to the next substep."""
        for k in range(first, end):
            gap1 = self.gap1[k]
            gap2 = self.gap2[k] if has_seconds else HUGE
            # Both points share a bias. Otherwise one that is just open would be allowed to keep its closing speed.
            bias = max(min(gap1, gap2), 0.0) * rate
            bias1 = bias + (HUGE if (gap1 > touch) & (self.impulse1[k] == 0.0) else 0.0)
            bias2 = bias + (HUGE if (gap2 > touch) & (self.impulse2[k] == 0.0) else 0.0)
            self.solve_normal(k, a, b, (bias1, bias2), 1.0, has_seconds)

    @kernel
    def accumulate(self) -> None:
        for k in range(VECTOR * self.vectors):
            self.total1[k] += self.impulse1[k]
            self.total2[k] += self.impulse2[k]
            self.friction_total[k] += self.friction_impulse[k]

    @kernel
    def store_results(self, k: int, pair: ContactPair, bodies: SolverBodies, hit_threshold: float) -> None:
        """Leave in the pair where the next step starts from, and what this one reports."""
        first = self.total1[k]
        second = self.total2[k]
        meter = bodies.meter
        pair.normal_impulse[0], pair.normal_impulse[1] = first, second
        pair.normal_force[0] = max(bodies.next_force(pair.normal_force[0], self.impulse1[k]), 0.0)
        pair.normal_force[1] = max(bodies.next_force(pair.normal_force[1], self.impulse2[k]), 0.0)
        # The one friction constraint is shared out as the points bore the load.
        share = clamp(second / max(first + second, TINY_SQUARED), 0.0, 1.0)
        friction_total = self.friction_total[k]
        friction_force = bodies.next_force(pair.tangent_force[0] + pair.tangent_force[1], self.friction_impulse[k])
        pair.tangent_impulse[0], pair.tangent_impulse[1] = friction_total * (1.0 - share), friction_total * share
        pair.tangent_force[0], pair.tangent_force[1] = friction_force * (1.0 - share), friction_force * share

        start_gap = min(self.start_gap1[k], self.start_gap2[k])
        pair.end_gap[0], pair.end_gap[1] = self.gap1[k] - pair.gap_offset(0), self.gap2[k] - pair.gap_offset(1)
        pushed = first + second > 0.0
        # Whether a pair touches is hard to predict, so from here on arithmetic stands in for branches.
        reach = (TOUCH + pair.touching * (SLOP - TOUCH)) * meter
        if not (pushed | (min(start_gap, pair.least_end_gap()) <= reach)):
            pair.outcome = APART
            pair.speed = 0.0
            return
        first_counts: int = (first > 0.0) | (self.start_gap1[k] <= SLOP * meter)
        second_counts: int = (second > 0.0) | (self.start_gap2[k] <= SLOP * meter)
        approach = pair.speed = max(self.approach1[k] * first_counts, self.approach2[k] * second_counts, 0.0) + 0.0
        if (start_gap > TOUCH * meter) & ((approach > 0.0) | pushed):
            # It went on falling until it landed: v² = u² + 2 a s.
            acceleration = -self.along_normal(k, pair.body_a.acceleration, pair.body_b.acceleration)[0]
            pair.speed = sqrt(max(approach * approach + 2.0 * acceleration * start_gap, 0.0))
        pair.outcome = HIT if pushed & is_hit(pair.speed, hit_threshold, meter) else TOUCHING
        if pair.moment == NO_HIT:  # or else it has bounced
            travel = 0.5 * (approach + pair.speed) * bodies.dt
            gap = max(start_gap, 0.0)
            pair.moment = gap / max(travel, gap, TINY_SQUARED)


align_lanes(ContactBatch)


@kernel
def limited_bias(bias: float, top_speed: float) -> float:
    """Limit the push-out speed. Past half of the limit it grows more slowly."""
    eased = EASED_SLOPE * bias - 0.5 * (1.0 - EASED_SLOPE) * top_speed
    return max(max(bias, eased), -top_speed)


@kernel
def max_sink(pair: ContactPair, meter: float) -> float:
    return min(MAX_SINK * meter, MAX_SINK_SHARE * min(pair.body_a.inner_radius, pair.body_b.inner_radius))


@kernel
def load_and_limit(pair: ContactPair, base_rate: float, meter: float) -> XY:
    """Give the pair's load, and the load that sinks a soft contact by `max_sink`. Both are accelerations."""
    omega = TAU * (TERRAIN_STIFFNESS if pair.terrain else CONTACT_STIFFNESS) * base_rate
    a, b = pair.body_a, pair.body_b
    load = (pair.normal_force[0] + pair.normal_force[1]) * (a.inverse_mass + b.inverse_mass)
    return load, max(max_sink(pair, meter) * omega * omega, SMALLEST)
