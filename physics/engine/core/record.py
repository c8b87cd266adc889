"""Records, and the tape on which their fields are kept for snapshots, copies and files.

A field is declared once, with a mark that says how long it lasts:

    damping: Saved[float]        defines the world. If a public property has its name, that is its key in a file.
    normal_force: Cached[Two]    the solver's memory. In a file it is in the cache, which may be discarded.
    is_pushed: Scratch[bool]     means nothing between steps. Clearing it there must change nothing.
    mass: float                  follows from the others.
"""

from __future__ import annotations

from typing import Any

from physics.engine.core.native import XY, XYA, FloatArray, Floats, Pose, cclass, cfunc, hot, kernel, more_floats
from physics.engine.core.vec import clamp

WIDEST_INTEGER = 2.0**53


@cclass
class Tape:
    """A sequence of numbers and objects, which is first written and then read.

    Each method writes its value and returns it or, on a `reader`, returns what was written there. So
    `self.x = tape.real(self.x)` both saves and restores, and the two cannot drift apart.
    """

    reading: bool
    cache_only: bool  # it passes over the Saved fields
    at: int
    end: int  # of what there is to read, or of the room to write
    numbers: Floats
    own_numbers: FloatArray
    writer: Tape  # whose numbers a reader borrows
    objects: list[Any]
    objects_read: int

    def __init__(self) -> None:
        self.objects = []

    @hot
    def reader(self) -> Tape:
        reader = Tape()
        reader.reading = True
        reader.cache_only = self.cache_only
        reader.end = self.end if self.reading else self.at
        reader.writer = self
        reader.numbers = self.numbers
        reader.objects = self.objects
        return reader

    @hot
    def make_room(self, count: int) -> None:
        """Make room for that many numbers. The methods below do not check."""
        if self.at + count > self.end and not self.reading:
            self.numbers = self.own_numbers = more_floats(self.own_numbers, 2 * self.end + count)
            self.end = 2 * self.end + count
        elif self.at + count > self.end and not self.cache_only:  # a cache's length has been checked
            raise ValueError("there are too few numbers: is this pickle from another release?")

    @hot
    def write(self, value: float) -> None:
        """One number, with the room for it."""
        self.make_room(1)
        self.real(value)

    @kernel
    def real(self, value: float) -> float:
        self.at += 1
        if not self.reading:
            self.numbers[self.at - 1] = value
        return self.numbers[self.at - 1]

    @kernel
    def integer(self, value: int) -> int:
        return int(clamp(self.real(float(value)), -WIDEST_INTEGER, WIDEST_INTEGER))

    @kernel
    def truth(self, value: bool) -> bool:
        return self.real(1.0 if value else 0.0) != 0.0

    @kernel
    def xy(self, value: XY) -> XY:
        x = self.real(value[0])
        return x, self.real(value[1])

    @kernel
    def xya(self, value: XYA) -> XYA:
        x, y = self.xy((value[0], value[1]))
        return x, y, self.real(value[2])

    @kernel
    def pose(self, value: Pose) -> Pose:
        x, y, cos = self.xya((value[0], value[1], value[2]))
        return x, y, cos, self.real(value[3])

    @hot
    def reference(self, value: Any) -> Any:
        if self.reading:
            self.objects_read += 1
            return self.objects[self.objects_read - 1]
        self.objects.append(value)
        return value

    @cfunc
    def written(self) -> list[float]:
        return [float(self.numbers[i]) for i in range(self.at)]


@cfunc
def tape_of(numbers: Any, objects: list[Any], cache_only: bool) -> Tape:
    """A reader of what another tape had `written`."""
    tape = Tape()
    tape.objects = objects
    tape.cache_only = cache_only
    for value in numbers:
        tape.write(value)
    return tape.reader()


@cclass
class Record:
    SAVED = tuple("".split())  # the names of the Saved fields that the class itself declares

    @cfunc
    def transfer(self, tape: Tape) -> None:
        """Write the marked fields to the tape, or read them from it. marks.py writes each subclass's."""

    @cfunc
    def clear_scratch(self) -> None:
        """Zero the Scratch fields. marks.py writes this too."""


@cfunc
def copy_fields(source: Record, target: Record) -> None:
    """Give one record the marked fields of another."""
    tape = Tape()
    source.transfer(tape)
    target.transfer(tape.reader())


@cfunc
def public_attributes(record: Any, interface: Any) -> list[str]:
    """The Saved fields that have a public property, whose name is their key."""
    return [name for name in record.SAVED if hasattr(interface, name)]
