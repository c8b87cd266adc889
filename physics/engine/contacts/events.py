"""What a step reports. It writes numbers on a tape; Contact objects are made only for those who read them.

Events are for pairs of shapes. Sorted, the pairs of pieces that make up one such pair stand in a run.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.contacts.pair import Pair, in_order
from physics.engine.native import XY, cclass, cfunc, final, hot, kernel, prefetch, vec2
from physics.engine.tape import Tape
from physics.engine.tuning import AHEAD, BEGAN, ENDED, FLAGS_BYTES, GROUND_SLOPE, HIT, SLOP, SPECULATIVE
from physics.engine.vec import dot, norm, plus, scaled, unit
from physics.values import Contact, ContactPoint, Contacts

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.joints.joint import Joint
    from physics.engine.world import World


@final
@cclass
class Events:
    """What happened in a `step` or an `advance`. It never changes, so the world may be edited while it is read."""

    _tapes: list[Tape | None]  # by kind of event
    _read: list[Any]
    _parted: list[Any]  # contacts that edits ended before the step
    _broken: list[Any]

    def __repr__(self) -> str:
        counts = f"{len(self.began)} began, {len(self.ended)} ended, {len(self.hits)} hits"
        return f"<Events: {counts}, {len(self.broken)} broken>"

    @property
    def began(self) -> Contacts:
        """Shapes that began to touch, or to overlap a sensor."""
        return self._contacts(BEGAN)

    @property
    def ended(self) -> Contacts:
        """Shapes that parted, or of which one was removed: exactly one for each that began."""
        return self._contacts(ENDED)

    @property
    def hits(self) -> Contacts:
        """Impacts faster than 1 m/s, also between shapes that were already touching."""
        return self._contacts(HIT)

    @property
    def broken(self) -> tuple[Joint, ...]:
        """Joints whose reaction passed their `break_force`. They have been removed."""
        return tuple(self._broken or ())

    @cfunc
    def _contacts(self, kind: int) -> Contacts:
        if self._read is None:
            self._read = [None, None, None]
        if self._read[kind] is None:
            earlier = self._parted if kind == ENDED and self._parted is not None else []
            tape = None if self._tapes is None else self._tapes[kind]
            self._read[kind] = Contacts(earlier + ([] if tape is None else read_contacts(tape)))
        contacts: Contacts = self._read[kind]
        return contacts

    @hot
    def _tape(self, kind: int) -> Tape:
        if self._tapes is None:
            self._tapes = [None, None, None]
        tape = self._tapes[kind]
        if tape is None:
            self._tapes[kind] = tape = Tape()
        return tape


@kernel
def touches(pair: Pair) -> bool:
    return pair.count > 0 and pair.meets


@kernel
def is_hit(pair: Pair) -> bool:
    return pair.count > 0 and pair.hit


@kernel
def has_news(pair: Pair) -> bool:
    return touches(pair) != pair.touching or is_hit(pair)


@kernel
def end_of_run(pairs: list[Pair], member: int) -> int:
    end = member + 1
    while end < len(pairs) and pairs[end].joins(pairs[member].a.shape, pairs[member].b.shape):
        end += 1
    return end


@hot
def record_events(world: World, events: Events) -> None:
    if not (world._pairs.eventful or world._lite or world._has_sensors):
        return
    pairs = world._pairs.live
    end: int = 0
    for i in range(len(pairs)):
        prefetch(pairs, i + AHEAD, FLAGS_BYTES)
        pair = pairs[i]
        if i < end or not has_news(pair):
            continue
        start: int = i
        while start > 0 and pairs[start - 1].joins(pair.a.shape, pair.b.shape):
            start -= 1
        end = end_of_run(pairs, i)
        before, now, hit = False, False, False
        for k in range(start, end):
            before, now = before or pairs[k].touching, now or touches(pairs[k])
            hit = hit or is_hit(pairs[k])
        if before and not now:
            write_contact(events._tape(ENDED), pairs, start, end, False)
        for k in range(start, end):
            pairs[k].touching = touches(pairs[k])
        if now and not before:
            write_contact(events._tape(BEGAN), pairs, start, end, True)
        if hit:
            write_contact(events._tape(HIT), pairs, start, end, True)


@hot
def write_contact(tape: Tape, pairs: list[Pair], start: int, end: int, lasting: bool) -> None:
    """Write one contact from the touching pairs of a run. Its normal is that of the one that pushed hardest."""
    chief = pairs[start]
    speed, impulse = 0.0, 0.0
    tape.make_room(7 + 12 * (end - start))
    for k in range(start, end):
        pair = pairs[k]
        if not pair.touching:
            continue
        solved = lasting and pair.count > 0
        if not chief.touching or (solved and chief.count > 0 and pair.impulse() > chief.impulse()):
            chief = pair
        if solved:
            speed, impulse = max(speed, pair.speed), impulse + pair.impulse()
            near = max(SPECULATIVE * pair.body_a._world._meter, pair.gap[pair.deepest()])
            for i in range(pair.count):
                if pair.gap[i] <= near or pair.normal_impulse[i] > 0.0:
                    tape.truth(True)
                    tape.xya((pair.x[i], pair.y[i], pair.gap[i]))
                    tape.xy((pair.normal_impulse[i], pair.tangent_impulse[i]))
    tape.truth(False)
    tape.xy(chief.point(0))
    tape.xy(chief.normal)
    tape.xy((speed, impulse))
    tape.thing(chief.a.shape)
    tape.thing(chief.b.shape)


@cfunc
def read_contacts(written: Tape) -> list[Any]:
    tape = written.reader()
    nothing: XY = (0.0, 0.0)
    contacts = []
    while tape.at < tape.capacity:
        points = []
        total = nothing
        while tape.truth(False):
            position, gap = tape.xy(nothing), tape.real(0.0)
            points.append(tuple.__new__(ContactPoint, (vec2(position), gap, tape.real(0.0), tape.real(0.0))))
            total = plus(total, position)
        point, normal = tape.xy(nothing), tape.xy(nothing)
        if points:
            point = scaled(total, 1.0 / len(points))
        speed, impulse = tape.xy(nothing)
        a, b = tape.thing(None), tape.thing(None)
        fields = a.body, b.body, a, b, vec2(normal), tuple(points), vec2(point), speed, impulse
        contacts.append(tuple.__new__(Contact, fields))
    return contacts


@cfunc
def contacts_from(touching: list[Pair], lasting: bool) -> list[Any]:
    pairs, tape = in_order(touching), Tape()
    start: int = 0
    while start < len(pairs):
        end = end_of_run(pairs, start)
        write_contact(tape, pairs, start, end, lasting)
        start = end
    return read_contacts(tape)


@cfunc
def report_parting(world: World, touching: list[Pair]) -> None:
    """Have the next step report the end of these contacts."""
    world._parted.extend(contacts_from(touching, False))


@cfunc
def all_pairs(world: World) -> list[Pair]:
    pairs: list[Pair] = []
    body: Body
    for body in world._bodies.values():
        for piece in body._pieces:
            for pair in piece.pairs:
                if pair.a is piece:
                    pairs.append(pair)
    return pairs


@cfunc
def touching_pairs(body: Body) -> list[Pair]:
    pairs: list[Pair] = []
    if body._alive:
        for piece in body._pieces:
            for pair in piece.pairs:
                if pair.touching:
                    pairs.append(pair)
    return pairs


@cfunc
def contacts_of(body: Body) -> Contacts:
    found = contacts_from(touching_pairs(body), True)
    return Contacts([contact if contact.a is body else contact._flipped() for contact in found])


@cfunc
def ground_of(body: Body) -> Contact | None:
    world = body._world
    gravity = scaled(world._gravity, body._gravity_scale or 1.0)
    if norm(gravity) == 0.0:
        return None
    best: list[Pair] = []
    best_slope = GROUND_SLOPE
    for pair in in_order(touching_pairs(body)):
        slope = dot(pair.normal, unit(gravity)) * (1.0 if pair.body_a is body else -1.0)
        # The gap at the end of the step, so that a body that has just jumped is already off the ground.
        if pair.is_solid() and pair.least_end_gap() <= SLOP * world._meter and slope > best_slope:
            best, best_slope = [pair], slope
    if not best:
        return None
    contact: Contact = contacts_from(best, True)[0]
    return contact if contact.a is body else contact._flipped()
