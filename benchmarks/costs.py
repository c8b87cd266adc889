"""What the engine's own features cost, against its own step."""

import gc
import subprocess
import sys
from statistics import median

import numpy

from physics import Box, World

from .timing import pyramids, race, warmed


def ratio(*jobs: object, calls: int = 200) -> float:
    first, second = (median(times) for times in race([job for job in jobs if callable(job)], calls))
    return first / second


def with_movers(world: World) -> World:
    """Ten boxes that a belt keeps awake."""
    world.add_body(Box(15, 1), (0, 100), kind="static", surface_velocity=(0.001, 0))
    for i in range(10):
        world.add_body(Box(1, 1), (1.2 * i - 6, 101))
    return warmed(world, 120)


def in_a_fresh_process(code: str) -> float:
    return float(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout)


def collections() -> int:
    return sum(int(generation["collections"]) for generation in gc.get_stats())


def import_time(name: str) -> float:
    return in_a_fresh_process(f"import time; t = time.perf_counter(); import {name}; print(time.perf_counter() - t)")


# Linux only: the second number of statm is the resident size, in pages.
MEMORY = """
import resource
from benchmarks.timing import pyramids, warmed
def size(): return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
before = size()
world = warmed(pyramids(100), 60)
print((size() - before) / len(world.bodies) / 1024)
"""


def costs() -> None:
    print("| what | cost |\n|---|--:|")
    large, medium = warmed(pyramids(100)), warmed(pyramids(40), 60)
    print(f"| `state()` of 5,051 bodies ÷ their step | {ratio(large.state, large.step, calls=60):.3f} |")
    both = ratio(lambda: medium.restore(medium.snapshot()), medium.step)
    print(f"| `snapshot` and `restore` of the 40-row pyramid ÷ its step | {both:.1f} |")
    print(f"| `copy()` of it ÷ its step | {ratio(medium.copy, medium.step, calls=40):.0f} |")
    starts, ends = [(i / 50 - 10, 50.0) for i in range(1000)], [(i / 40 - 12, -1.0) for i in range(1000)]
    arrays = numpy.array(starts), numpy.array(ends)
    rays = ratio(lambda: medium.raycasts(*arrays), lambda: list(map(medium.raycast, starts, ends)), calls=40)
    print(f"| `raycasts` of 1,000 rays at it ÷ a loop of `raycast` | {rays:.2f} |")
    crowd, alone = with_movers(pyramids(4, 1000, allow_sleep=True)), with_movers(World())
    assert sum(body.awake for body in crowd.bodies) == sum(body.awake for body in alone.bodies) == 10
    print(
        f"| a step with 10,000 asleep and 10 awake ÷ the 10 alone | {ratio(crowd.step, alone.step, calls=4000):.2f} |"
    )
    many, few = warmed(pyramids(10, 200)), warmed(pyramids(10, 20))
    print(f"| time for each body, 200 pyramids of 10 rows ÷ 20 | {ratio(many.step, few.step) / 10:.2f} |")
    if sys.platform == "linux":
        print(f"| memory for each body of the 100-row pyramid | {in_a_fresh_process(MEMORY):.1f} KiB |")
    imports = [(import_time("physics"), import_time("pymunk")) for _ in range(9)]
    print(f"| `import physics` ÷ `import pymunk` | {min(t for t, _ in imports) / min(t for _, t in imports):.2f} |")
    before = collections()
    warmed(medium, 1000)
    print(f"| garbage collections in 1,000 warm steps | {collections() - before} |\n")
