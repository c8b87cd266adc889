"""Timing things against each other."""

from collections.abc import Callable, Sequence
from time import perf_counter

from demos.scenes.crowds import add_pyramid
from demos.scenes.stage import floor
from physics import World


def race(jobs: Sequence[Callable[[], object]], calls: int, turns: int = 20) -> list[list[float]]:
    """The seconds of each call of each job. They take turns, so that a change in the machine's pace hits all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(turns):
        for job, record in zip(jobs, times, strict=True):
            for _ in range(max(calls // turns, 1)):
                start = perf_counter()
                job()
                record.append(perf_counter() - start)
    return times


def warmed(world: World, steps: int = 10) -> World:
    for _ in range(steps):
        world.step()
    return world


def pyramids(rows: int, count: int = 1, allow_sleep: bool = False) -> World:
    world = World(allow_sleep=allow_sleep)
    floor(world, 400 + 2 * count * (rows + 2))
    for i in range(count):
        add_pyramid(world, rows, i * (rows + 2))
    return world
