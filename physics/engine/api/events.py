"""Events, and the Contact objects that are read from a step's tapes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.api.results import Contact, ContactPoint, Contacts
from physics.engine.api.shape import Shape
from physics.engine.contacts.events import BEGAN_EVENT, ENDED_EVENT, HIT_EVENT, EventLog, end_of_run, write_contact
from physics.engine.core.native import XY, cclass, cfunc, final, guarded, tuple_of, vec2
from physics.engine.core.portable import portable
from physics.engine.core.record import Tape
from physics.engine.core.tuning import SLOP
from physics.engine.core.vec import dot, norm, opposite, plus, scaled, unit
from physics.engine.simulation import Simulation
from physics.engine.state.body import BodyState
from physics.engine.state.contact import ContactPair, in_order

if TYPE_CHECKING:
    from physics.engine.api.joints.joint import Joint

GROUND_SLOPE = 0.4999  # cosine of 60°; anything steeper is a wall


@final
@cclass
@guarded
class Events:
    """What happened in a `step` or an `advance`, each kind in the order in which it happened.

    It never changes, so the world may be edited while it is read.
    """

    _log: EventLog
    _read: list[Any]  # by kind of event

    def __init__(self) -> None:
        self._log = EventLog.__new__(EventLog)

    def __repr__(self) -> str:
        counts = f"{len(self.began)} began, {len(self.ended)} ended, {len(self.hits)} hits"
        return f"<Events: {counts}, {len(self.broken)} broken>"

    def __reduce__(self) -> tuple[Any, ...]:
        return events_from, (self.began, self.ended, self.hits, self.broken)

    @property
    def began(self) -> Contacts:
        """Shapes that began to touch, or to overlap a sensor."""
        return self._contacts(BEGAN_EVENT)

    @property
    def ended(self) -> Contacts:
        """Shapes that parted, or of which one was removed: exactly one for each that began."""
        return self._contacts(ENDED_EVENT)

    @property
    def hits(self) -> Contacts:
        """Impacts faster than the world's `hit_threshold`, also between shapes that were already touching."""
        return self._contacts(HIT_EVENT)

    @property
    def broken(self) -> tuple[Joint, ...]:
        """Joints whose reaction passed their `break_force` or `break_torque`. They have been removed."""
        return tuple(self._log.broken or ())

    @cfunc
    def _contacts(self, kind: int) -> Contacts:
        if self._read is None:
            self._read = [None, None, None]
        if self._read[kind] is None:
            tape = None if self._log.tapes is None else self._log.tapes[kind]
            self._read[kind] = tuple_of(Contacts, ()) if tape is None else read_contacts(tape)
        contacts: Contacts = self._read[kind]
        return contacts


@portable
def events_from(began: Contacts, ended: Contacts, hits: Contacts, broken: tuple[Joint, ...]) -> Events:
    events = Events()
    events._read = [began, ended, hits]
    events._log.broken = list(broken)
    return events


@cfunc
def read_contacts(written: Tape) -> Any:
    """The reverse of `write_contact`, in the order of the times that come before each."""
    tape = written.reader()
    contacts = []
    times = []
    while tape.at < tape.end:
        times.append(tape.real(0.0))
        contacts.append(read_contact(tape, None))
    if len(contacts) > 1:
        contacts = [contacts[i] for i in sorted(range(len(times)), key=times.__getitem__)]
    return tuple_of(Contacts, tuple(contacts))


@cfunc
def read_contact(tape: Tape, viewer: Any) -> Any:
    """Read one contact. If the body `viewer` is in it, that is its `a`."""
    nothing: XY = (0.0, 0.0)
    points = []
    total = nothing
    while tape.truth(value=False):
        position = tape.xy(nothing)
        gap, normal_impulse, tangent_impulse = tape.xya((0.0, 0.0, 0.0))
        points.append(tuple_of(ContactPoint, (vec2(position), gap, normal_impulse, tangent_impulse)))
        total = plus(total, position)
    point = tape.xy(nothing)
    if points:
        point = scaled(total, 1.0 / len(points))
    normal = tape.xy(nothing)
    speed, impulse = tape.xy(nothing)
    a: Shape = tape.reference(None)
    b: Shape = tape.reference(None)
    if b._body is viewer:
        a, b = b, a
        normal = opposite(normal)
    return tuple_of(Contact, (a._body, b._body, a, b, vec2(normal), tuple(points), vec2(point), speed, impulse))


@cfunc
def contacts_among(pairs: list[ContactPair], viewer: Any, simulation: Simulation) -> Any:
    """The Contacts of the pairs that touch. In those of the body `viewer`, it is `a`."""
    touching = in_order([pair for pair in pairs if pair.touching])
    tape: Tape = Tape()
    count: int = 0
    start: int = 0
    while start < len(touching):
        end = end_of_run(touching, start)
        write_contact(tape, touching, start, end, simulation.state.meter, simulation.handles)
        start = end
        count += 1
    tape = tape.reader()
    return tuple_of(Contacts, tuple([read_contact(tape, viewer) for _ in range(count)]))


@cfunc
def pairs_of(body: BodyState) -> list[ContactPair]:
    pairs: list[ContactPair] = []
    if body.alive:
        for proxy in body.proxies:
            pairs.extend(proxy.pairs)
    return pairs


@cfunc
def ground_of(body: BodyState, felt: XY, simulation: Simulation) -> Any:
    gravity = scaled(felt, body.gravity_scale or 1.0)
    if norm(gravity) == 0.0:
        return None
    best: list[ContactPair] = []
    best_slope = GROUND_SLOPE
    for pair in in_order(pairs_of(body)):
        # The gap at the end of the step, so that a body that has just jumped is already off the ground.
        if pair.touching and pair.is_solid() and pair.least_end_gap() <= SLOP * simulation.state.meter:
            slope = dot(pair.normal, unit(gravity)) * (1.0 if pair.body_a is body else -1.0)
            if slope > best_slope:
                best = [pair]
                best_slope = slope
    return contacts_among(best, simulation.handles[body], simulation)[0] if best else None
