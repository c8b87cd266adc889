"""Stopwatch: how long each stage of the last step took."""

from __future__ import annotations

from physics.engine.core.native import FloatArray, cclass, cfunc, hot, more_floats, perf_counter

STAGES = ("broad_phase", "narrow_phase", "solve", "move", "events")


@cclass
class Stopwatch:
    times: FloatArray  # when the step began, and when each stage ended
    laps: int  # the stages that have ended

    def __init__(self) -> None:
        self.times = more_floats(self.times, len(STAGES) + 1)

    @hot
    def start(self) -> None:
        self.laps = 0
        self.times[0] = perf_counter()

    @hot
    def lap(self) -> None:
        self.laps += 1
        self.times[self.laps] = perf_counter()

    @cfunc
    def seconds(self) -> dict[str, float]:
        """Give the time of each stage by its name. One that the step did not reach has 0."""
        return {STAGES[i]: self.times[i + 1] - self.times[i] if i < self.laps else 0.0 for i in range(len(STAGES))}
