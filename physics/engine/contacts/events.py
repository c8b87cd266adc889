"""What a step reports. It writes numbers on tapes, so that Contact objects are made only for those who read them.

Events are for pairs of shapes. Sorted, the pairs of proxies that make up one such pair stand in a run.
Each event has its time, in steps, by which they are sorted when they are read.
"""

from __future__ import annotations

from typing import Any

from physics.engine.core.native import XY, Saved, cclass, cfunc, hot, kernel, prefetching
from physics.engine.core.record import Record, Tape
from physics.engine.core.tuning import SLOWEST_BOUNCE, SPECULATIVE
from physics.engine.state.contact import APART, HIT, TOUCHING, ContactPair, in_order
from physics.engine.state.shape import ShapeState

BEGAN_EVENT = 0
ENDED_EVENT = 1
HIT_EVENT = 2


@cclass
class EventLog:
    tapes: list[Tape | None]  # by kind of event
    broken: list[Any]  # public joints
    steps: float  # that it has logged; each counts 2, so that no moment of one ties with the next

    @hot
    def note_broken(self, joint: Any) -> None:
        self.broken = self.broken or []
        self.broken.append(joint)

    @hot
    def entry(self, kind: int, moment: float) -> Tape:
        """The tape on which to write an event that came at that fraction of the step."""
        if self.tapes is None:
            self.tapes = [None, None, None]
        tape = self.tapes[kind]
        if tape is None:
            self.tapes[kind] = tape = Tape()
        tape.write(self.steps + moment)
        return tape


@cclass
class EndEvent(Record):
    """The end of a contact."""

    a: ShapeState
    b: ShapeState
    handle_a: Any  # which keep removed shapes readable
    handle_b: Any
    point: Saved[XY]
    normal: Saved[XY]

    @cfunc
    def filled(self, a: ShapeState, b: ShapeState, point: XY, normal: XY, handles: dict[Any, Any]) -> EndEvent:
        self.handle_a = handles[a]
        self.handle_b = handles[b]
        self.a = a
        self.b = b
        self.point = point
        self.normal = normal
        return self


@cfunc
def end_events_of(touching: list[ContactPair], handles: dict[Any, Any]) -> list[EndEvent]:
    end_events: list[EndEvent] = []
    for pair in in_order(touching):
        if not end_events or not pair.joins(end_events[-1].a, end_events[-1].b):
            end_events.append(EndEvent().filled(pair.a.shape, pair.b.shape, pair.point(0), pair.normal, handles))
    return end_events


@hot
def report_end_events(end_events: list[EndEvent], log: EventLog) -> None:
    """Empty the list into the log."""
    for end_event in end_events:
        tape = log.entry(ENDED_EVENT, 0.0)
        write_summary(tape, end_event.handle_a, end_event.handle_b, end_event.point, end_event.normal, (0.0, 0.0))
    del end_events[:]


@kernel
def is_hit(speed: float, threshold: float, meter: float) -> bool:
    return speed > max(threshold, SLOWEST_BOUNCE * meter)


@kernel
def outcome_of(pair: ContactPair) -> int:
    return pair.outcome if pair.count > 0 else APART


@kernel
def has_changed(pair: ContactPair) -> bool:
    return outcome_of(pair) != (TOUCHING if pair.touching else APART)


@kernel
def end_of_run(pairs: list[ContactPair], member: int) -> int:
    end = member + 1
    while (
        pairs[member].compound and end < len(pairs) and pairs[end].joins(pairs[member].a.shape, pairs[member].b.shape)
    ):
        end += 1
    return end


@hot
def record_events(pairs: list[ContactPair], log: EventLog, meter: float, handles: dict[Any, Any]) -> None:
    """Log what has changed among the active pairs, and bring their `touching` up to date."""
    end: int = 0
    i: int = -1
    for pair in prefetching(pairs):
        i += 1
        if i < end or not has_changed(pair):
            continue
        start: int = i
        while pair.compound and start > 0 and pairs[start - 1].joins(pair.a.shape, pair.b.shape):
            start -= 1
        end = end_of_run(pairs, i)
        touched: int = -1  # the first of the run that was touching
        outcome: int = APART
        began = 1.0
        hit = 1.0
        ended = 0.0
        for k in range(end - 1, start - 1, -1):
            touched = k if pairs[k].touching else touched
            outcome = max(outcome, outcome_of(pairs[k]))
            began = min(began, pairs[k].moment) if outcome_of(pairs[k]) != APART else began
            hit = min(hit, pairs[k].moment) if outcome_of(pairs[k]) == HIT else hit
            ended = max(ended, pairs[k].moment) if pairs[k].sensor and pairs[k].touching else ended
            pairs[k].touching = outcome_of(pairs[k]) != APART
        if touched >= 0 and outcome == APART:
            last = pairs[touched]
            tape = log.entry(ENDED_EVENT, ended)
            write_summary(tape, handles[last.a.shape], handles[last.b.shape], last.point(0), last.normal, (0.0, 0.0))
        if touched < 0 and outcome != APART:
            write_contact(log.entry(BEGAN_EVENT, began), pairs, start, end, meter, handles)
        if outcome == HIT:
            write_contact(log.entry(HIT_EVENT, hit), pairs, start, end, meter, handles)
    log.steps += 2.0


@hot
def write_contact(
    tape: Tape, pairs: list[ContactPair], start: int, end: int, meter: float, handles: dict[Any, Any]
) -> None:
    """Write one contact from the touching pairs of a run. Its normal is that of the one that pushed hardest."""
    strongest = pairs[start]
    speed = 0.0
    impulse = 0.0
    for k in range(start, end):
        pair = pairs[k]
        if not pair.touching:
            continue
        if not strongest.touching or (pair.count > 0 and strongest.count > 0 and pair.impulse() > strongest.impulse()):
            strongest = pair
        if pair.count > 0:
            speed = max(speed, pair.speed)
            impulse = impulse + pair.impulse()
            near = max(SPECULATIVE * meter, pair.gap[pair.deepest()])
            for i in range(pair.count):
                if pair.gap[i] <= near or pair.normal_impulse[i] > 0.0:
                    tape.make_room(6)
                    tape.truth(value=True)  # a point follows
                    tape.xy(pair.point(i))
                    tape.xya((pair.gap[i], pair.normal_impulse[i], pair.tangent_impulse[i]))

    write_summary(
        tape,
        handles[strongest.a.shape],
        handles[strongest.b.shape],
        strongest.point(0),
        strongest.normal,
        (speed, impulse),
    )


@hot
def write_summary(tape: Tape, a: Any, b: Any, point: XY, normal: XY, speed_and_impulse: XY) -> None:
    """Write the end of a contact's entry. `a` and `b` are the public shapes."""
    tape.make_room(7)
    tape.truth(value=False)  # no more points
    tape.xy(point)
    tape.xy(normal)
    tape.xy(speed_and_impulse)
    tape.objects.append(a)
    tape.objects.append(b)
