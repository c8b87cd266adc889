"""Jobs whose cost could grow as the square of their size."""

import gc
import math
import pickle
import time
from collections.abc import Callable

from physics import Body, Box, Circle, Hinge, Polygon, Vec2, World, cut

Job = Callable[[], object]


def floor(world: World) -> Body:
    return world.add_body(Box(2e5, 1), (0, -0.5), kind="static")


def run(world: World, seconds: float) -> object:
    return world.advance(seconds, max_steps=None)


def concave_body_lands(n: int) -> Job:
    world = World()
    floor(world)
    world.add_body(Polygon([Vec2(4 + i % 2, 0).rotated(i * math.tau / n) for i in range(n)]), (0, 5.1))
    return lambda: run(world, 0.5)


def shapes_are_added(n: int) -> Job:
    body = World().add_body()
    return lambda: [body.add_shape(Box(1, 1, center=(i % 100, i // 100))) for i in range(2 * n)]


def shapes_are_pickled(n: int) -> Job:
    body = World().add_body([Box(1, 1, center=(2 * i, 0)) for i in range(n)], kind="static")
    return lambda: pickle.dumps(body.shapes)


def static_bodies_share_a_spot(n: int) -> Job:
    world = World()
    return lambda: ([world.add_body(Box(1, 1), kind="static") for _ in range(4 * n)], world.step())


def ignoring_layers_share_a_spot(n: int) -> Job:
    world = World()
    floor(world)
    for a, b in (("a", "a"), ("a", "b"), ("b", "b")):
        world.ignore(a, b)
    return lambda: ([world.add_body(Circle(0.1), (0, 0.2), layer="ab"[i % 2]) for i in range(n)], run(world, 0.3))


def joints_leave_one_body(n: int) -> Job:
    world = World()
    ground = floor(world)
    for i in range(5 * n):
        world.add_joint(Hinge(ground, world.add_body(Circle(0.2), (i, 3)), (i, 4)))
    return lambda: world.remove(*world.bodies[::-1])


def plank_slides_on_tiles(n: int) -> Job:
    world = World()
    world.add_body([Box(1, 1, center=(i, -0.5)) for i in range(n + 9)], kind="static")
    world.add_body(Box(n, 1), (n / 2, 0.5), velocity=(5, 0), friction=0)
    return lambda: run(world, 0.3)


def comb_is_cut_into_teeth(n: int) -> Job:
    teeth = [point for i in range(n // 4) for point in ((i, 1), (i, 5), (i + 0.5, 5), (i + 0.5, 1))]
    comb = World().add_body(Polygon([*teeth, (n // 4, 0), (0, 0)]))
    return lambda: cut(comb, (-1, 3), (n, 3))


JOBS = (
    concave_body_lands,
    shapes_are_added,
    shapes_are_pickled,
    static_bodies_share_a_spot,
    ignoring_layers_share_a_spot,
    joints_leave_one_body,
    plank_slides_on_tiles,
    comb_is_cut_into_teeth,
)


def growth() -> None:
    def seconds(job: Job) -> float:
        gc.disable()  # its full collections come at sizes of their own
        start = time.process_time()
        job()
        taken = time.process_time() - start
        gc.enable()
        return taken

    print("| job | time for four times as much ÷ time |\n|---|--:|")
    for prepare in JOBS:
        small, large = (min(seconds(prepare(n)) for _ in range(3)) for n in (1500, 6000))
        print(f"| {prepare.__name__.replace('_', ' ')} | {large / small:.1f} |")
