"""Records, and the tape on which their fields are kept for snapshots, copies and files.

A field is declared once, with a mark if it must outlast a step:

    damping: Saved[float]        defines the world. If a public property has its name, that is its key in a file.
    normal_force: Cached[Two]    the solver's memory. In a file it is in the cache, which may be discarded.
    mass: float                  follows from the others, or belongs to one step.
"""

from __future__ import annotations

from typing import Any

from physics.engine.native import XY, XYA, FloatArray, Floats, Pose, cclass, cfunc, hot, more_floats
from physics.engine.vec import clamp

WIDEST_INTEGER = 2.0**53


@cclass
class Tape:
    """Each method writes its value and returns it or, on a `reader`, returns what was written there.

    So `self.x = tape.real(self.x)` both saves and restores, and the two cannot drift apart.
    """

    reading: bool
    cache_only: bool  # it passes over the Saved fields
    at: int
    end: int  # of what there is to read, or of the room to write
    numbers: Floats
    own_numbers: FloatArray
    writer: Tape  # whose numbers a reader borrows
    things: list[Any]
    things_read: int

    def __init__(self) -> None:
        self.things = []

    @hot
    def reader(self) -> Tape:
        reader = Tape()
        reader.reading, reader.cache_only, reader.end = True, self.cache_only, (self.end if self.reading else self.at)
        reader.writer, reader.numbers, reader.things = self, self.numbers, self.things
        return reader

    @cfunc
    def extend(self) -> None:
        if self.reading:
            raise ValueError("there are too few numbers")
        self.numbers = self.own_numbers = more_floats(self.own_numbers, 2 * self.end + 32)
        self.end = 2 * self.end + 32

    @hot
    def real(self, value: float) -> float:
        if self.at == self.end:
            self.extend()
        self.at += 1
        if not self.reading:
            self.numbers[self.at - 1] = value
        return self.numbers[self.at - 1]

    @hot
    def integer(self, value: int) -> int:
        return int(clamp(self.real(float(value)), -WIDEST_INTEGER, WIDEST_INTEGER))

    @hot
    def truth(self, value: bool) -> bool:
        return self.real(1.0 if value else 0.0) != 0.0

    @hot
    def xy(self, value: XY) -> XY:
        x = self.real(value[0])
        return x, self.real(value[1])

    @hot
    def xya(self, value: XYA) -> XYA:
        x, y = self.xy((value[0], value[1]))
        return x, y, self.real(value[2])

    @hot
    def pose(self, value: Pose) -> Pose:
        x, y, cos = self.xya((value[0], value[1], value[2]))
        return x, y, cos, self.real(value[3])

    @hot
    def thing(self, value: Any) -> Any:
        if self.reading:
            self.things_read += 1
            return self.things[self.things_read - 1]
        self.things.append(value)
        return value

    @cfunc
    def written(self) -> list[float]:
        return [float(self.numbers[i]) for i in range(self.at)]


@cfunc
def tape_of(numbers: Any, things: list[Any], cache_only: bool) -> Tape:
    """A reader of what another tape had `written`."""
    tape = Tape()
    tape.things, tape.cache_only = things, cache_only
    for value in numbers:
        tape.real(value)
    return tape.reader()


@cclass
class Record:
    SAVED = tuple("".split())  # the names of the Saved fields that the class itself declares

    @cfunc
    def transfer(self, tape: Tape) -> None:
        """Write the marked fields to the tape, or read them from it. fields.py writes each subclass's."""
