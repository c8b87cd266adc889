"""Restitution for SoftSolver: each impact is an event, taken at its own moment within the substep.

An impact is solved over all that carries it: the joints, and the touching contacts that are less bouncy than it is.
Those that are as bouncy get impacts of their own, one after another, which passes an impact along Newton's cradle.

It follows Poisson's law: find the impulses that stop the approach, then give the share of them that restitution says
again. None of it goes into the warm start.
"""

from __future__ import annotations

from physics.engine.collision.time_of_impact import NO_HIT
from physics.engine.constraints.active_set import ActiveSet
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.colouring import dynamic_slot
from physics.engine.constraints.contact_rows import load_contacts, store_contacts
from physics.engine.constraints.joint_rows import add_reactions, load_joints, measure
from physics.engine.constraints.rows import AT_LOW, FREE, LIMIT, MOTOR, SPRING, across_pin, along_row
from physics.engine.core.native import XY, XYA, FloatArray, IntArray, cclass, hot, kernel, more_floats, more_ints
from physics.engine.core.tuning import (
    BOUNCE_GAP,
    BOUNCE_ROUNDS,
    HUGE,
    IMPACT_SWEEPS,
    IMPACT_TOLERANCE,
    IMPACTS_PER_BODY,
    MOST_CLOSING_TURN,
    MOST_DIRECT_PAIRS,
    MOST_IMPACT_BODIES,
    SLOWEST_BOUNCE,
    TOUCH,
)
from physics.engine.core.vec import (
    add_to_triple,
    clamp,
    dot,
    first_of,
    minus,
    mul_add,
    mul_add3,
    plus,
    scaled,
    scaled3,
    second_of,
    triple,
)
from physics.engine.solver.contact_passes import MEASURE, ContactPasses
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.world import WorldState


@cclass
class Impacts:
    world: WorldState
    contacts: ContactPasses
    bodies: SolverBodies

    # By slot.
    struck_at: FloatArray  # the fraction of the step at which it last bounced
    check_until: IntArray  # the last round in which its pairs need a look: it is fast, or has just been struck
    supports: IntArray  # the least and the greatest slot that it rests on, with 0 for terrain
    contact_counts: IntArray
    impacts_left: IntArray  # how many more direct solves it may take part in, in this substep

    slots: IntArray  # two for each bouncy pair
    round: int

    # Of the impact in hand.
    direct: ActiveSet
    transmitting: list[ContactPair]  # scratch

    def __init__(self, world: WorldState, contacts: ContactPasses) -> None:
        self.world, self.contacts, self.direct, self.transmitting = world, contacts, ActiveSet(), []
        self.bodies = self.contacts.bodies

    @hot
    def solve(self, bouncy: list[ContactPair], substep: int) -> None:
        """Take the impacts that fall in the coming substep."""
        if len(bouncy) == 0:
            return
        if substep == 0:
            self.begin(bouncy)
        self.find_fast_bodies()
        check_until, slots = self.check_until, self.slots
        for round in range(BOUNCE_ROUNDS):
            quiet: bool = True
            self.round = round
            # Alternate the direction, because an impact may travel either way along the list.
            way: int = 1 - 2 * (round % 2)
            i: int = -1 if way > 0 else len(bouncy)
            for _ in range(len(bouncy)):
                i += way
                if max(check_until[slots[2 * i]], check_until[slots[2 * i + 1]]) >= round and self.is_closing(i):
                    toi = self.time_of_bounce(bouncy[i])
                    if toi != NO_HIT:
                        self.bounce(bouncy[i], toi)
                        self.record_impact_time(bouncy[i], (substep + toi) * self.bodies.h / self.bodies.dt)
                        quiet = False
            if quiet and round == 0:
                return
            if quiet:
                break
        self.contacts.run(MEASURE)

    @hot
    def begin(self, bouncy: list[ContactPair]) -> None:
        self.struck_at = more_floats(self.struck_at, self.bodies.count)
        self.check_until = more_ints(self.check_until, self.bodies.count)
        self.impacts_left = more_ints(self.impacts_left, self.bodies.count)
        self.slots = more_ints(self.slots, 2 * len(bouncy))
        self.supports = more_ints(self.supports, 2 * self.bodies.count)
        self.contact_counts = more_ints(self.contact_counts, self.bodies.count)
        for slot in range(self.bodies.count):
            self.struck_at[slot], self.contact_counts[slot] = 0.0, 0
            self.supports[2 * slot], self.supports[2 * slot + 1] = self.bodies.count, -1
        for i in range(self.contacts.used):
            batch = self.contacts.pool[i]
            for k in range(batch.count):
                a: int = batch.slots_a[k] if batch.inverse_mass_a[k] > 0.0 else 0
                b: int = batch.slots_b[k] if batch.inverse_mass_b[k] > 0.0 else 0
                is_idle: int = batch.impulse1[k] + batch.impulse2[k] <= 0.0
                self.note_contact(a, b, is_idle * self.bodies.count)
                self.note_contact(b, a, is_idle * self.bodies.count)
        for i in range(len(bouncy)):
            place = self.contacts.bouncy_lanes[i]
            batch, k = self.contacts.pool[first_of(place)], second_of(place)
            self.slots[2 * i], self.slots[2 * i + 1] = batch.slots_a[k], batch.slots_b[k]

    @kernel
    def note_contact(self, slot: int, other: int, discount: int) -> None:
        """`discount` is large for an unloaded contact, which skips it without a branch."""
        self.supports[2 * slot] = min(self.supports[2 * slot], other + discount)
        self.supports[2 * slot + 1] = max(self.supports[2 * slot + 1], other - discount)
        self.contact_counts[slot] += 1

    @kernel
    def free_acceleration(self, body: BodyState, struck: BodyState) -> XYA:
        """Its acceleration, or none if it rests on something else than what it strikes."""
        slot, other = dynamic_slot(body), dynamic_slot(struck)
        is_free = self.supports[2 * slot] >= other and self.supports[2 * slot + 1] <= other
        return body.acceleration if is_free else (0.0, 0.0, 0.0)

    @kernel
    def find_fast_bodies(self) -> None:
        """A pair can only pass the threshold if one of its bodies has half of that speed."""
        bodies = self.bodies
        self.check_until[0] = -1
        for slot in range(1, bodies.count):
            x, y, spin = bodies.velocity(slot)
            spare = 0.5 * self.world.bounce_threshold - abs(spin) * bodies.rotation_radii[slot]
            self.check_until[slot] = 0 - ((spare > 0.0) & (x * x + y * y < spare * spare))
            self.impacts_left[slot] = IMPACTS_PER_BODY

    @kernel
    def rewind(self, body: BodyState, before: XYA, toi: float) -> None:
        """The substep moves the body at its new velocity throughout. Subtract the part of that before the impact."""
        bodies = self.bodies
        add_to_triple(bodies.moves, body.slot, mul_add3(bodies.velocity(body.slot), before, -1.0), -toi * bodies.h)
        self.check_until[body.slot] = self.round + 1

    @kernel
    def record_impact_time(self, pair: ContactPair, fraction: float) -> None:
        """An impact that is transmitted is recorded as just later than the one that caused it."""
        a, b = dynamic_slot(pair.body_a), dynamic_slot(pair.body_b)
        moment = max(fraction, self.struck_at[a], self.struck_at[b]) + 1e-9
        pair.moment = min(pair.moment, moment)
        self.struck_at[a] = self.struck_at[b] = moment
        self.struck_at[0] = 0.0

    @kernel
    def is_closing(self, i: int) -> bool:
        """Whether that bouncy pair may meet in the substep, and fast enough. It reads only the flat arrays."""
        bodies, a, b = self.bodies, self.slots[2 * i], self.slots[2 * i + 1]
        place = self.contacts.bouncy_lanes[i]
        batch, k = self.contacts.pool[first_of(place)], second_of(place)
        opening = batch.along_normal(k, bodies.velocity(a), bodies.velocity(b))
        if -min(opening[0], opening[1]) <= self.world.bounce_threshold:
            return False
        gaps = mul_add(batch.gaps_after(k, bodies.move(a), bodies.move(b)), opening, bodies.h)
        gain_a, gain_b = triple(bodies.gains, a), triple(bodies.gains, b)
        fall = abs(gain_a[0]) + abs(gain_a[1]) + abs(gain_b[0]) + abs(gain_b[1])  # at most
        return min(gaps[0], gaps[1]) - fall * bodies.h <= BOUNCE_GAP * self.world.meter

    @hot
    def time_of_bounce(self, pair: ContactPair) -> float:
        """As a fraction of the substep, or NO_HIT."""
        gaps, opening = self.gaps_at(pair, 0.0, 0.0), self.opening_of(pair)
        gain = self.gain_of(pair)
        return min(self.time_to_close(gaps[0], -opening[0], gain), self.time_to_close(gaps[1], -opening[1], gain))

    @hot
    def gain_of(self, pair: ContactPair) -> float:
        """What gravity and forces add to the speed of approach in a substep."""
        a, b = self.free_acceleration(pair.body_a, pair.body_b), self.free_acceleration(pair.body_b, pair.body_a)
        return -self.bodies.h * self.contacts.pool[pair.batch].along_normal(pair.lane, a, b)[0]

    @kernel
    def time_to_close(self, gap: float, approach: float, gain: float) -> float:
        """A pair that ends the substep within BOUNCE_GAP bounces now. Otherwise its contact would absorb the speed."""
        h, meter = self.bodies.h, self.world.meter
        slowest = max(self.world.bounce_threshold, 2.0 * abs(gain), SLOWEST_BOUNCE * meter)
        if approach <= slowest or gap >= (approach + gain) * h + BOUNCE_GAP * meter:
            return NO_HIT
        return clamp(gap / ((approach + gain) * h), 0.0, 1.0)

    @hot
    def bounce(self, pair: ContactPair, toi: float) -> None:
        self.bodies.work.bounces += 1
        if self.can_join(pair.body_a) and self.can_join(pair.body_b):
            is_lone = self.is_alone(pair, pair.body_a, toi) and self.is_alone(pair, pair.body_b, toi)
            if (is_lone and self.bounce_alone(pair, toi, False)) or self.bounce_together(pair, toi):
                return
        self.bounce_alone(pair, toi, True)

    @kernel
    def can_join(self, body: BodyState) -> bool:
        """Whether the direct solver may take it in. If not, the impact reaches it through the ordinary contacts."""
        return body.kind != DYNAMIC or self.impacts_left[body.slot] > 0

    @kernel
    def is_alone(self, struck: ContactPair, body: BodyState, toi: float) -> bool:
        """Whether the body has no joint and no other contact that transmits the impact."""
        if body.kind != DYNAMIC:
            return True
        if not 1 < self.contact_counts[body.slot] <= MOST_DIRECT_PAIRS or len(body.joints) > 0:
            return len(body.joints) == 0
        for proxy in body.proxies:
            for pair in proxy.pairs:
                if pair is not struck and pair.is_solid() and self.transmits_impact(pair, struck, toi):
                    return False
        return True

    @hot
    def bounce_alone(self, pair: ContactPair, toi: float, must_finish: bool) -> bool:
        """Solve an impact of two bodies by a few sweeps. False, with nothing changed, if that does not converge."""
        bodies, batch, k = self.bodies, self.contacts.pool[pair.batch], pair.lane
        gain = self.gain_of(pair)
        gaps, target = self.gaps_at(pair, toi, gain), gain * (toi + 0.5)
        landed = max((BOUNCE_GAP + TOUCH) * self.world.meter, min(gaps[0], gaps[1]))
        bias: XY = (-target if gaps[0] <= landed else HUGE, -target if gaps[1] <= landed else HUGE)
        before_a, before_b = bodies.velocity(pair.body_a.slot), bodies.velocity(pair.body_b.slot)
        a, b, friction = before_a, before_b, 0.0
        impulses: XY = (0.0, 0.0)
        for _ in range(IMPACT_SWEEPS):
            new = batch.normal_impulses(k, impulses, plus(batch.along_normal(k, a, b), bias))
            a, b = batch.apply_normal_a(k, a, minus(new, impulses)), batch.apply_normal_b(k, b, minus(new, impulses))
            change = batch.friction_change(k, a, b, friction, new[0] + new[1])
            a, b = batch.apply_friction_a(k, a, change), batch.apply_friction_b(k, b, change)
            impulses, friction = new, friction + change
            if abs(change) < IMPACT_TOLERANCE * self.world.meter * batch.effective_friction_mass[k]:
                break
        else:
            if not must_finish:
                return False

        self.note_approach(pair, gaps)
        rebound = scaled(impulses, pair.restitution)
        a = batch.apply_normal_a(k, a, rebound)
        b = batch.apply_normal_b(k, b, rebound)
        impulses = plus(impulses, rebound)
        change = batch.friction_change(k, a, b, friction, impulses[0] + impulses[1])
        batch.total1[k] += impulses[0]
        batch.total2[k] += impulses[1]
        batch.friction_total[k] += friction + change
        if pair.body_a.kind == DYNAMIC:
            bodies.set_velocity(pair.body_a.slot, batch.apply_friction_a(k, a, change))
            self.rewind(pair.body_a, before_a, toi)
        if pair.body_b.kind == DYNAMIC:
            bodies.set_velocity(pair.body_b.slot, batch.apply_friction_b(k, b, change))
            self.rewind(pair.body_b, before_b, toi)
        return True

    @kernel
    def opening_of(self, pair: ContactPair) -> XY:
        a, b = self.bodies.velocity(pair.body_a.slot), self.bodies.velocity(pair.body_b.slot)
        return self.contacts.pool[pair.batch].along_normal(pair.lane, a, b)

    @kernel
    def gaps_at(self, pair: ContactPair, toi: float, gain: float) -> XY:
        """That far into the substep."""
        bodies, opening = self.bodies, self.opening_of(pair)
        gaps = self.contacts.pool[pair.batch].gaps_after(
            pair.lane, bodies.move(pair.body_a.slot), bodies.move(pair.body_b.slot)
        )
        return mul_add(gaps, (opening[0] - gain, opening[1] - gain), toi * bodies.h)

    @kernel
    def note_approach(self, pair: ContactPair, gaps: XY) -> None:
        """For the events."""
        batch, k, opening = self.contacts.pool[pair.batch], pair.lane, self.opening_of(pair)
        near = (BOUNCE_GAP + TOUCH) * self.world.meter
        batch.approach1[k] = max(batch.approach1[k], -opening[0] if gaps[0] <= near else 0.0)
        batch.approach2[k] = max(batch.approach2[k], -opening[1] if gaps[1] <= near else 0.0)

    @hot
    def bounce_together(self, pair: ContactPair, toi: float) -> bool:
        """False if what carries the impact is too dense a net."""
        bodies, direct = self.bodies, self.direct
        self.gather(pair, toi)
        if not direct.analyse():
            direct.clear()
            return False
        direct.load_nodes(bodies)
        load_joints(direct, True)
        load_contacts(direct, self.contacts.pool, True)
        measure(direct, True, 0.0)
        self.set_joint_targets()
        for i in range(len(direct.pairs)):
            self.set_contact_targets(i, toi, direct.pairs[i].restitution == pair.restitution)

        direct.begin_solve()
        direct.solve_active_set()
        for i in range(len(direct.pairs)):
            link = direct.links[len(direct.joints) + i]
            for k in range(link.first, link.first + direct.pairs[i].count):
                row = direct.rows[k]
                if direct.pairs[i].restitution == pair.restitution:
                    direct.set_impulse(row, (1.0 + pair.restitution) * row.impulse)
                    row.low, row.high, row.state = row.impulse, row.impulse, AT_LOW
        direct.begin_solve()
        direct.solve_active_set()
        self.remove_energy_gain()
        store_contacts(direct, self.contacts.pool, True)
        add_reactions(direct)

        # Going back along a straight line would open a joint that turns far. Then the bounce comes a little early.
        for i in range(len(direct.members) if len(direct.joints) > 0 else 0):
            turn = abs(direct.nodes[i + 1].velocity[2] - bodies.velocity(direct.members[i].slot)[2]) * bodies.h
            toi = min(toi, MOST_CLOSING_TURN / max(turn, MOST_CLOSING_TURN))
        for i in range(len(direct.members)):
            body = direct.members[i]
            before = bodies.velocity(body.slot)
            bodies.set_velocity(body.slot, direct.nodes[i + 1].velocity)
            self.rewind(body, before, toi)
        direct.clear()
        return True

    @hot
    def remove_energy_gain(self) -> None:
        """Scale the impulses down if they would add energy, as they can in a wedge or when the rounds have run out.

        A share s of them does the work s × slope + s² × curvature / 2.
        """
        direct, bodies, slope, curvature = self.direct, self.bodies, 0.0, 0.0
        for i in range(direct.row_count):
            row = direct.rows[i]
            before = along_row(
                row, bodies.velocity(direct.nodes[row.a].slot), bodies.velocity(direct.nodes[row.b].slot)
            )
            slope += row.total * (before - row.target)
            curvature += row.total * (direct.speed_of(row) - before)
        for i in range(direct.pin_count):
            pin = direct.pins[i]
            work = dot(
                pin.total,
                across_pin(pin, bodies.velocity(direct.nodes[pin.a].slot), bodies.velocity(direct.nodes[pin.b].slot)),
            )
            slope, curvature = slope + work, curvature - work
        if curvature > max(-2.0 * slope, 0.0):
            share = max(-2.0 * slope / curvature, 0.0)
            for i in range(direct.row_count):
                direct.rows[i].total *= share
            for i in range(direct.pin_count):
                direct.pins[i].total = scaled(direct.pins[i].total, share)
            for i in range(1, len(direct.members) + 1):
                node = direct.nodes[i]
                node.velocity = mul_add3(scaled3(node.velocity, share), bodies.velocity(node.slot), 1.0 - share)

    @hot
    def gather(self, struck: ContactPair, toi: float) -> None:
        """List the bodies, joints and contacts that transmit the impact, breadth first, up to the limits on size."""
        direct, work = self.direct, self.bodies.work
        direct.pairs.append(struck)
        direct.add_member(struck.body_a)
        direct.add_member(struck.body_b)
        for body in direct.members:  # which grows as we go
            self.impacts_left[body.slot] -= 1
            work.impacts = max(work.impacts, IMPACTS_PER_BODY - self.impacts_left[body.slot])
            for joint in body.joints:
                if self.reaches(body, joint.other_than(body)):
                    direct.joints.append(joint)
                    direct.add_member(joint.other_than(body))
            for proxy in body.proxies:
                for pair in proxy.pairs:
                    if pair is not struck and pair.is_solid() and self.transmits_impact(pair, struck, toi):
                        self.transmitting.append(pair)
            for pair in in_order(self.transmitting):
                if len(direct.pairs) < MOST_DIRECT_PAIRS and self.reaches(body, pair.other_than(body)):
                    direct.pairs.append(pair)
                    direct.add_member(pair.other_than(body))
            del self.transmitting[:]

    @kernel
    def reaches(self, body: BodyState, other: BodyState) -> bool:
        """Whether to add a link from a member to the other body. One to an earlier member has been added already."""
        if self.direct.has_member(other):
            return other.node > body.node
        return other.kind != DYNAMIC or (self.can_join(other) and len(self.direct.members) < MOST_IMPACT_BODIES)

    @kernel
    def transmits_impact(self, pair: ContactPair, struck: ContactPair, toi: float) -> bool:
        """Whether it touches at that time, and has less restitution or is part of the same impact."""
        bounces: bool = pair.restitution == struck.restitution
        if pair.restitution > struck.restitution or (bounces and not is_same_impact(pair, struck)):
            return False
        gaps = self.gaps_at(pair, toi, self.gain_of(pair) if bounces else 0.0)
        return min(gaps[0], gaps[1]) <= (BOUNCE_GAP + TOUCH) * self.world.meter

    @hot
    def set_contact_targets(self, i: int, toi: float, bounces: bool) -> None:
        """Only the points that touch at that time take part."""
        pair, link = self.direct.pairs[i], self.direct.links[len(self.direct.joints) + i]
        gain = self.gain_of(pair) if bounces else 0.0
        gaps = self.gaps_at(pair, toi, gain)
        landed = max((BOUNCE_GAP + TOUCH) * self.world.meter, min(gaps[0], gaps[1]))
        for k in range(link.end - link.first):
            row = self.direct.rows[link.first + k]
            row.state = FREE
            if k < pair.count:
                # A substep moves a body at the speed that it truly has half way through. Allowing for that on the way
                # in and on the way out gives the right height of bounce, wherever in the substep the impact falls.
                row.target = gain * (toi + 0.5)
                if (gaps[1] if k else gaps[0]) > landed:
                    row.high, row.state = 0.0, AT_LOW
        if bounces:
            self.note_approach(pair, gaps)

    @hot
    def set_joint_targets(self) -> None:
        """Only what is rigid takes an impact: a pin, a lock, a limit that has been reached, or an unlimited motor."""
        direct = self.direct
        for i in range(direct.pin_count):
            direct.pins[i].impulse = (0.0, 0.0)
        for i in range(direct.links[len(direct.joints)].first):
            row = direct.rows[i]
            row.impulse, row.state, row.target = 0.0, FREE, (row.rates[1] if row.low < 0.0 else row.rates[0])
            if row.role == MOTOR:
                row.target = direct.speed_of(row)
            row.span = 0.0 if row.highest - row.lowest <= BOUNCE_GAP * row.unit else HUGE
            room = min(row.value - row.lowest, row.highest - row.value)
            is_limited = row.role == MOTOR and row.high < HUGE * self.bodies.h
            if row.role == SPRING or is_limited or (row.role == LIMIT and room > BOUNCE_GAP * row.unit):
                row.low, row.high, row.state = 0.0, 0.0, AT_LOW


@kernel
def is_same_impact(pair: ContactPair, struck: ContactPair) -> bool:
    """Pieces of one body, or of terrain, bounce together. Taken in turn, a flat landing would end in a spin."""
    return (pair.terrain and struck.terrain) or (pair.body_a is struck.body_a and pair.body_b is struck.body_b)
