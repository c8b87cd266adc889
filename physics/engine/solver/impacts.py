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
from physics.engine.constraints.contact_batch import ContactBatch
from physics.engine.constraints.contact_rows import load_contacts, store_contacts
from physics.engine.constraints.joint_rows import add_reactions, follow_bodies, load_joints
from physics.engine.constraints.rows import FREE, LIMIT, MOTOR, SPRING, across_pin, along_row, hold_at
from physics.engine.constraints.strength import let_joints_yield
from physics.engine.contacts.paths import Paths
from physics.engine.core.native import XY, XYA, FloatArray, IntArray, cclass, hot, kernel, more_floats, more_ints
from physics.engine.core.tuning import BOUNCE_GAP, HUGE, MAX_CLOSING_TURN, MAX_DIRECT_PAIRS, TOUCH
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
from physics.engine.solver.contact_passes import MEASURE_PASS, ContactPasses
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.world import WorldState, slowest_bounce

BOUNCE_ROUNDS = 16  # passes in a substep for an impact to travel along a row of bodies
IMPACT_TOLERANCE = 1e-6  # m/s, at which a lone impact has settled
IMPACT_SWEEPS = 4  # before a lone impact goes to the direct solver, which costs about ten
MAX_IMPACT_BODIES = 32  # what lies beyond feels the impact through the ordinary contacts and joints
IMPACTS_PER_BODY = 3  # in a substep, of those that go to the direct solver
LANDED_GAP = BOUNCE_GAP + TOUCH  # m; a point this near at the moment of an impact takes part in it
NEXT_MOMENT = 1e-9  # of a step: how much later an impact is recorded than the one that caused it


@cclass
class Impacts:
    world: WorldState
    contacts: ContactPasses
    bodies: SolverBodies
    paths: Paths
    substep: int
    thresholds: FloatArray  # of each bouncy pair: the speed of approach up to which it does not bounce
    # By slot.
    least_thresholds: FloatArray  # among its bouncy pairs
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

    def __init__(self, world: WorldState, contacts: ContactPasses, paths: Paths) -> None:
        self.paths = paths
        self.world = world
        self.contacts = contacts
        self.direct = ActiveSet()
        self.transmitting = []
        self.bodies = self.contacts.bodies

    @hot
    def solve(self, bouncy: list[ContactPair], substep: int) -> None:
        """Take the impacts that fall in the coming substep."""
        if len(bouncy) == 0:
            return
        if substep == 0:
            self.begin(bouncy)
        self.substep = substep
        self.find_fast_bodies()
        check_until = self.check_until
        slots = self.slots
        for round in range(BOUNCE_ROUNDS):
            quiet: bool = True
            self.round = round
            # Alternate the direction, because an impact may travel either way along the list.
            stride: int = 1 if round % 2 == 0 else -1
            i: int = -1 if stride > 0 else len(bouncy)
            for _ in range(len(bouncy)):
                i += stride
                if max(check_until[slots[2 * i]], check_until[slots[2 * i + 1]]) >= round and self.is_closing(i):
                    toi = self.time_of_bounce(bouncy[i], self.thresholds[i])
                    if toi != NO_HIT:
                        self.bounce(bouncy[i], toi)
                        self.record_impact_time(bouncy[i], (substep + toi) * self.bodies.h / self.bodies.dt)
                        quiet = False
            if quiet and round == 0:
                return
            if quiet:
                break
        self.contacts.run_pass(MEASURE_PASS, feeds_warm_start=False)

    @hot
    def begin(self, bouncy: list[ContactPair]) -> None:
        self.struck_at = more_floats(self.struck_at, self.bodies.count)
        self.thresholds = more_floats(self.thresholds, len(bouncy))
        self.least_thresholds = more_floats(self.least_thresholds, self.bodies.count)
        self.check_until = more_ints(self.check_until, self.bodies.count)
        self.impacts_left = more_ints(self.impacts_left, self.bodies.count)
        self.slots = more_ints(self.slots, 2 * len(bouncy))
        self.supports = more_ints(self.supports, 2 * self.bodies.count)
        self.contact_counts = more_ints(self.contact_counts, self.bodies.count)
        for slot in range(self.bodies.count):
            self.struck_at[slot] = 0.0
            self.least_thresholds[slot] = HUGE
            self.contact_counts[slot] = 0
            self.supports[2 * slot], self.supports[2 * slot + 1] = self.bodies.count, -1
        for i in range(self.contacts.used):
            batch = self.contacts.pool[i]
            for k in range(batch.count):
                a: int = batch.slots_a[k] if batch.inverse_mass_a[k] > 0.0 else 0
                b: int = batch.slots_b[k] if batch.inverse_mass_b[k] > 0.0 else 0
                self.contact_counts[a] += 1
                self.contact_counts[b] += 1
                if batch.impulse1[k] + batch.impulse2[k] > 0.0:
                    self.note_support(a, b)
                    self.note_support(b, a)
        for i in range(len(bouncy)):
            place = self.contacts.bouncy_lanes[i]
            batch = self.contacts.pool[first_of(place)]
            k = second_of(place)
            a, b = batch.slots_a[k], batch.slots_b[k]
            self.slots[2 * i], self.slots[2 * i + 1] = a, b
            threshold = self.thresholds[i] = slowest_bounce(self.load_on(batch, k), bouncy[i].restitution, self.world)
            self.least_thresholds[a] = min(self.least_thresholds[a], threshold)
            self.least_thresholds[b] = min(self.least_thresholds[b], threshold)

    @kernel
    def load_on(self, batch: ContactBatch, k: int) -> float:
        """Give the acceleration with which a lane's bodies would be pressed together again after a bounce."""
        a, b = batch.slots_a[k], batch.slots_b[k]
        kick_a, kick_b = triple(self.bodies.kicks, a), triple(self.bodies.kicks, b)
        kick = max(
            -batch.along_normal(k, kick_a, kick_b)[0],
            (batch.impulse1[k] + batch.impulse2[k]) / batch.effective_mass1[k],
        )
        # What is wedged between others, as in a pile, is pressed back whichever way it bounces.
        if a != 0 and self.supports[2 * a] < self.supports[2 * a + 1]:
            kick = max(kick, abs(kick_a[0]) + abs(kick_a[1]))
        if b != 0 and self.supports[2 * b] < self.supports[2 * b + 1]:
            kick = max(kick, abs(kick_b[0]) + abs(kick_b[1]))
        return kick * self.bodies.rate

    @kernel
    def note_support(self, slot: int, other: int) -> None:
        self.supports[2 * slot] = min(self.supports[2 * slot], other)
        self.supports[2 * slot + 1] = max(self.supports[2 * slot + 1], other)

    @kernel
    def free_acceleration(self, body: BodyState, struck: BodyState) -> XYA:
        """Give the body's acceleration, or none if it rests on something other than what it strikes."""
        slot = dynamic_slot(body)
        other = dynamic_slot(struck)
        is_free = self.supports[2 * slot] >= other and self.supports[2 * slot + 1] <= other
        return body.acceleration if is_free else (0.0, 0.0, 0.0)

    @kernel
    def find_fast_bodies(self) -> None:
        """Mark the bodies whose pairs need a look. A pair that passes the threshold has one with half that speed."""
        bodies = self.bodies
        self.check_until[0] = -1
        for slot in range(1, bodies.count):
            x, y, spin = bodies.velocity(slot)
            spare = 0.5 * self.least_thresholds[slot] - abs(spin) * bodies.rotation_radii[slot]
            is_slow = spare > 0.0 and x * x + y * y < spare * spare
            self.check_until[slot] = -1 if is_slow else 0
            self.impacts_left[slot] = IMPACTS_PER_BODY

    @kernel
    def rewind(self, body: BodyState, before: XYA, toi: float) -> None:
        """Take back the move before the impact, since the substep will move the body at its new velocity throughout."""
        bodies = self.bodies
        moment = (self.substep + toi) * bodies.h / bodies.dt
        self.paths.add_bend(body, moment, mul_add3(bodies.move(body.slot), before, toi * bodies.h))
        add_to_triple(bodies.moves, body.slot, mul_add3(bodies.velocity(body.slot), before, -1.0), -toi * bodies.h)
        bodies.credit_bounce(body.slot, before)
        self.check_until[body.slot] = self.round + 1

    @kernel
    def record_impact_time(self, pair: ContactPair, fraction: float) -> None:
        """Note when the pair bounced. An impact that is handed on counts as just later than its cause."""
        a, b = dynamic_slot(pair.body_a), dynamic_slot(pair.body_b)
        moment = max(fraction, self.struck_at[a], self.struck_at[b]) + NEXT_MOMENT
        pair.moment = min(pair.moment, moment)
        self.struck_at[a] = self.struck_at[b] = moment
        self.struck_at[0] = 0.0

    @kernel
    def is_closing(self, i: int) -> bool:
        """Whether that bouncy pair may meet in the substep, and fast enough. It reads only the flat arrays."""
        bodies = self.bodies
        a = self.slots[2 * i]
        b = self.slots[2 * i + 1]
        place = self.contacts.bouncy_lanes[i]
        batch = self.contacts.pool[first_of(place)]
        k = second_of(place)
        opening = batch.along_normal(k, bodies.velocity(a), bodies.velocity(b))
        if -min(opening[0], opening[1]) <= self.thresholds[i]:
            return False
        gaps = mul_add(batch.gaps_after(k, bodies.move(a), bodies.move(b)), opening, bodies.h)
        kick_a, kick_b = triple(bodies.kicks, a), triple(bodies.kicks, b)
        fall = abs(kick_a[0]) + abs(kick_a[1]) + abs(kick_b[0]) + abs(kick_b[1])  # at most
        return min(gaps[0], gaps[1]) - fall * bodies.h <= BOUNCE_GAP * self.world.meter

    @hot
    def time_of_bounce(self, pair: ContactPair, threshold: float) -> float:
        """Find the fraction of the substep at which the pair bounces, or NO_HIT."""
        gaps = self.gaps_at(pair, 0.0, 0.0)
        opening = self.opening_of(pair)
        kick = self.closing_kick(pair)
        slowest = max(threshold, 2.0 * abs(kick))
        first = self.time_to_close(gaps[0], -opening[0], kick) if -opening[0] > slowest else NO_HIT
        return min(first, self.time_to_close(gaps[1], -opening[1], kick) if -opening[1] > slowest else NO_HIT)

    @hot
    def closing_kick(self, pair: ContactPair) -> float:
        """What gravity and forces add to the speed of approach in a substep."""
        a, b = self.free_acceleration(pair.body_a, pair.body_b), self.free_acceleration(pair.body_b, pair.body_a)
        return -self.bodies.h * self.contacts.pool[pair.batch].along_normal(pair.lane, a, b)[0]

    @kernel
    def time_to_close(self, gap: float, approach: float, kick: float) -> float:
        """Find when a point closes. Within BOUNCE_GAP counts as closed, or its contact would absorb the speed."""
        h = self.bodies.h
        if gap >= (approach + kick) * h + BOUNCE_GAP * self.world.meter:
            return NO_HIT
        return clamp(gap / ((approach + kick) * h), 0.0, 1.0)

    @hot
    def bounce(self, pair: ContactPair, toi: float) -> None:
        self.bodies.work.bounces += 1
        if self.can_join(pair.body_a) and self.can_join(pair.body_b):
            is_lone = self.is_alone(pair, pair.body_a, toi) and self.is_alone(pair, pair.body_b, toi)
            if (is_lone and self.bounce_alone(pair, toi, must_finish=False)) or self.bounce_together(pair, toi):
                return
        self.bounce_alone(pair, toi, must_finish=True)

    @kernel
    def can_join(self, body: BodyState) -> bool:
        """Whether the direct solver may take it in. If not, the impact reaches it through the ordinary contacts."""
        return body.kind != DYNAMIC or self.impacts_left[body.slot] > 0

    @kernel
    def is_alone(self, struck: ContactPair, body: BodyState, toi: float) -> bool:
        """Whether the body has no joint and no other contact that transmits the impact."""
        if body.kind != DYNAMIC:
            return True
        if not 1 < self.contact_counts[body.slot] <= MAX_DIRECT_PAIRS or len(body.joints) > 0:
            return len(body.joints) == 0
        for proxy in body.proxies:
            for pair in proxy.pairs:
                if pair is not struck and pair.is_solid() and self.transmits_impact(pair, struck, toi):
                    return False
        return True

    @hot
    def bounce_alone(self, pair: ContactPair, toi: float, must_finish: bool) -> bool:
        """Solve an impact of two bodies by a few sweeps. Returns False, with nothing changed, if they do not converge.

        Without this short cut, a step of a gas takes 13% longer.
        """
        bodies = self.bodies
        batch = self.contacts.pool[pair.batch]
        k = pair.lane
        kick = self.closing_kick(pair)
        gaps = self.gaps_at(pair, toi, kick)
        target = kick * (toi + 0.5)
        landed = max(LANDED_GAP * self.world.meter, min(gaps[0], gaps[1]))
        bias: XY = (-target if gaps[0] <= landed else HUGE, -target if gaps[1] <= landed else HUGE)
        before_a, before_b = bodies.velocity(pair.body_a.slot), bodies.velocity(pair.body_b.slot)
        a = before_a
        b = before_b
        friction = 0.0
        impulses: XY = (0.0, 0.0)
        for _ in range(IMPACT_SWEEPS):
            new = batch.normal_impulses(k, impulses, plus(batch.along_normal(k, a, b), bias))
            a, b = batch.apply_normal_a(k, a, minus(new, impulses)), batch.apply_normal_b(k, b, minus(new, impulses))
            change = batch.friction_change(k, a, b, friction, new[0] + new[1])
            a, b = batch.apply_friction_a(k, a, change), batch.apply_friction_b(k, b, change)
            impulses = new
            friction = friction + change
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
    def gaps_at(self, pair: ContactPair, toi: float, kick: float) -> XY:
        """Give the pair's two gaps at that fraction of the substep."""
        bodies = self.bodies
        opening = self.opening_of(pair)
        gaps = self.contacts.pool[pair.batch].gaps_after(
            pair.lane, bodies.move(pair.body_a.slot), bodies.move(pair.body_b.slot)
        )
        return mul_add(gaps, (opening[0] - kick, opening[1] - kick), toi * bodies.h)

    @kernel
    def note_approach(self, pair: ContactPair, gaps: XY) -> None:
        """Keep the pair's speed of approach, for the events."""
        batch = self.contacts.pool[pair.batch]
        k = pair.lane
        opening = self.opening_of(pair)
        near = LANDED_GAP * self.world.meter
        batch.approach1[k] = max(batch.approach1[k], -opening[0] if gaps[0] <= near else 0.0)
        batch.approach2[k] = max(batch.approach2[k], -opening[1] if gaps[1] <= near else 0.0)

    @hot
    def bounce_together(self, pair: ContactPair, toi: float) -> bool:
        """Solve an impact directly, over all that carries it. Returns False if that is too dense a net."""
        direct = self.direct
        self.gather(pair, toi)
        if not direct.analyse():
            direct.clear()
            return False
        self.stop_approach(pair.restitution, toi)
        if direct.has_breakable:
            let_joints_yield(direct, 0, pair.restitution)
        self.give_rebound(pair.restitution)
        self.remove_energy_gain()
        store_contacts(direct, self.contacts.pool, is_impact=True)
        add_reactions(direct)
        self.write_back(toi)
        direct.clear()
        return True

    @hot
    def stop_approach(self, restitution: float, toi: float) -> None:
        """Find the impulses of the compression, which bring the contacts to a standstill."""
        direct = self.direct
        direct.load_nodes(self.bodies)
        load_joints(direct)
        load_contacts(direct, self.contacts.pool, is_impact=True)
        follow_bodies(direct, 0.0)
        self.set_joint_targets()
        for i in range(len(direct.pairs)):
            self.set_contact_targets(i, toi, bounces=direct.pairs[i].restitution == restitution)
        direct.begin_solve()
        direct.solve_active_set()

    @hot
    def give_rebound(self, restitution: float) -> None:
        """Add that share of the compression's impulses at the contacts that bounce, and solve the others again."""
        direct = self.direct
        for i in range(len(direct.pairs)):
            if direct.pairs[i].restitution == restitution:
                link = direct.links[len(direct.joints) + i]
                for k in range(link.first, link.first + direct.pairs[i].count):
                    row = direct.rows[k]
                    direct.set_impulse(row, (1.0 + restitution) * row.impulse)
                    hold_at(row, row.impulse)
        direct.begin_solve()
        direct.solve_active_set()

    @hot
    def write_back(self, toi: float) -> None:
        """Give the bodies their new velocities, from that moment of the substep on."""
        bodies = self.bodies
        direct = self.direct
        if direct.has_joints():
            # Going back along a straight line would open a joint that turns far. Then the bounce comes a little early.
            for i in range(len(direct.members)):
                turn = abs(direct.nodes[i + 1].velocity[2] - bodies.velocity(direct.members[i].slot)[2]) * bodies.h
                toi = min(toi, MAX_CLOSING_TURN / max(turn, MAX_CLOSING_TURN))
        for i in range(len(direct.members)):
            body = direct.members[i]
            before = bodies.velocity(body.slot)
            bodies.set_velocity(body.slot, direct.nodes[i + 1].velocity)
            self.rewind(body, before, toi)

    @hot
    def remove_energy_gain(self) -> None:
        """Scale the impulses down if they would add energy, as they can in a wedge or when the rounds have run out.

        A share s of them does the work s × slope + s² × curvature / 2. The energy guard takes bounces on trust, and
        the test of a brawl needs this.
        """
        direct = self.direct
        bodies = self.bodies
        slope = 0.0
        curvature = 0.0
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
            slope = slope + work
            curvature = curvature - work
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
        direct = self.direct
        work = self.bodies.work
        direct.pairs.append(struck)
        direct.add_member(struck.body_a)
        direct.add_member(struck.body_b)
        for body in direct.members:  # which grows as we go
            self.impacts_left[body.slot] -= 1
            work.impacts = max(work.impacts, IMPACTS_PER_BODY - self.impacts_left[body.slot])
            for joint in body.joints:
                if not joint.has_yielded and self.reaches(body, joint.other_than(body)):
                    direct.joints.append(joint)
                    direct.add_member(joint.other_than(body))
            for proxy in body.proxies:
                for pair in proxy.pairs:
                    if pair is not struck and pair.is_solid() and self.transmits_impact(pair, struck, toi):
                        self.transmitting.append(pair)
            for pair in in_order(self.transmitting):
                if len(direct.pairs) < MAX_DIRECT_PAIRS and self.reaches(body, pair.other_than(body)):
                    direct.pairs.append(pair)
                    direct.add_member(pair.other_than(body))
            del self.transmitting[:]

    @kernel
    def reaches(self, body: BodyState, other: BodyState) -> bool:
        """Whether to add a link from a member to the other body. One to an earlier member has been added already."""
        if self.direct.has_member(other):
            return other.node > body.node
        return other.kind != DYNAMIC or (self.can_join(other) and len(self.direct.members) < MAX_IMPACT_BODIES)

    @kernel
    def transmits_impact(self, pair: ContactPair, struck: ContactPair, toi: float) -> bool:
        """Whether it touches at that time, and has less restitution or is part of the same impact."""
        bounces: bool = pair.restitution == struck.restitution
        if pair.restitution > struck.restitution or (bounces and not is_same_impact(pair, struck)):
            return False
        gaps = self.gaps_at(pair, toi, self.closing_kick(pair) if bounces else 0.0)
        return min(gaps[0], gaps[1]) <= LANDED_GAP * self.world.meter

    @hot
    def set_contact_targets(self, i: int, toi: float, bounces: bool) -> None:
        """Set the rows of pair i for an impact. Only the points that touch at that time take part."""
        pair = self.direct.pairs[i]
        link = self.direct.links[len(self.direct.joints) + i]
        kick = self.closing_kick(pair) if bounces else 0.0
        gaps = self.gaps_at(pair, toi, kick)
        landed = max(LANDED_GAP * self.world.meter, min(gaps[0], gaps[1]))
        for k in range(link.end - link.first):
            row = self.direct.rows[link.first + k]
            row.state = FREE
            if k < pair.count:
                # A substep moves a body at the speed that it truly has half way through. Allowing for that on the way
                # in and on the way out gives the right height of bounce, wherever in the substep the impact falls.
                row.target = kick * (toi + 0.5)
                if (gaps[1] if k else gaps[0]) > landed:
                    hold_at(row, 0.0)
        if bounces:
            self.note_approach(pair, gaps)

    @hot
    def set_joint_targets(self) -> None:
        """Set the joints' rows for an impact. Only a pin, a lock, a limit in reach or an unlimited motor takes one."""
        direct = self.direct
        for i in range(direct.pin_count):
            direct.pins[i].impulse = (0.0, 0.0)
        for i in range(direct.links[len(direct.joints)].first):
            row = direct.rows[i]
            row.impulse = 0.0
            row.state = FREE
            row.target = row.rates[1] if row.low < 0.0 else row.rates[0]
            if row.role == MOTOR:
                row.target = direct.speed_of(row)
            row.span = 0.0 if row.highest - row.lowest <= BOUNCE_GAP * row.unit else HUGE
            room = min(row.value - row.lowest, row.highest - row.value)
            is_limited = row.role == MOTOR and row.high < HUGE * self.bodies.h
            if row.role == SPRING or is_limited or (row.role == LIMIT and room > BOUNCE_GAP * row.unit):
                hold_at(row, 0.0)


@kernel
def is_same_impact(pair: ContactPair, struck: ContactPair) -> bool:
    """Whether two pairs are pieces of one body's landing. Taken in turn, a flat landing would end in a spin."""
    return (pair.terrain and struck.terrain) or (pair.body_a is struck.body_a and pair.body_b is struck.body_b)
