"""Tape: numbers and objects in a row, for snapshots and for events that nobody may ever read."""

from __future__ import annotations

from typing import Any

from physics.engine.native import XY, XYA, Floats, Store, cclass, final, floats_in, hot, kernel, new_store, resize


@final
@cclass
class Tape:
    """Each method writes its value and returns it or, on a `reader`, returns what was written there.

    So `self.x = tape.real(self.x)` both saves and restores, and the two cannot drift apart.
    """

    reading: bool
    at: int
    capacity: int
    numbers: Floats
    store: Store
    things: list[Any]
    things_read: int

    def __init__(self) -> None:
        self.store, self.things = new_store(0), []

    @hot
    def reader(self) -> Tape:
        reader: Tape = Tape.__new__(Tape)
        reader.reading, reader.capacity, reader.things = True, self.at, self.things
        reader.store, reader.numbers = self.store, self.numbers
        return reader

    @hot
    def make_room(self, count: int) -> None:
        """Call this before writing that many numbers."""
        if not self.reading and self.at + count > self.capacity:
            self.capacity = 2 * self.at + count
            resize(self.store, self.capacity)
            self.numbers = floats_in(self.store)

    @kernel
    def real(self, value: float) -> float:
        self.at += 1
        if not self.reading:
            self.numbers[self.at - 1] = value
        return self.numbers[self.at - 1]

    @kernel
    def integer(self, value: int) -> int:
        return int(self.real(float(value)))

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

    @hot
    def thing(self, value: Any) -> Any:
        if self.reading:
            self.things_read += 1
            return self.things[self.things_read - 1]
        self.things.append(value)
        return value
