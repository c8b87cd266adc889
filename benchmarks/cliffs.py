"""Awkward worlds at two sizes. Where cost grows faster than the work, the ratio is well over 1."""

import gc
import random
from collections.abc import Callable
from statistics import fmean

from demos.scenes.stage import floor
from physics import Box, Circle, Vec2, World

from .timing import race, warmed

Job = Callable[[], object]


def static_tiles(count: int) -> Job:
    """Static tiles, each a body, under a sliding box for every 500"""
    world, tile = World(), Box(1, 1)
    for i in range(count):
        world.add_body(tile, (i // 5, -0.5 - i % 5), kind="static")
    for i in range(count // 500):
        world.add_body(tile, (100 * i, 0.5), velocity=(5, 0), friction=0)
    return warmed(world).step


def one_under_many(count: int) -> Job:
    """Boxes on one dynamic tray"""
    world = World(allow_sleep=False)
    floor(world, 2 * count)
    world.add_body(Box(count, 1), (0, 0.5))
    for i in range(count):
        world.add_body(Box(0.8, 0.8), (i + 0.5 - count / 2, 1.4))
    return warmed(world).step


def one_on_many(count: int) -> Job:
    """Tiles under one sliding plank"""
    world = World(allow_sleep=False)
    for i in range(count + 50):
        world.add_body(Box(1, 1), (i, -0.5), kind="static")
    world.add_body(Box(count, 1), (count / 2, 0.5), velocity=(5, 0), friction=0)
    return warmed(world).step


def tall_and_thin(count: int) -> Job:
    """Balls falling down a narrow shaft"""
    world = World(allow_sleep=False)
    floor(world)
    world.add_body([Box(1, count, center=(x, count / 2)) for x in (-1.2, 1.2)], kind="static")
    for i in range(count):
        world.add_body(Circle(0.3), (0.3 * (-1) ** i, 0.5 + 0.5 * i))
    return warmed(world).step


def mixed_sizes(count: int) -> Job:
    """Boxes from 5 cm to 20 m, dropped together"""
    world, chance = World(allow_sleep=False), random.Random(1)
    floor(world, 100_000)
    for i in range(count):
        size, x = (20, 0.0) if i % 100 == 0 else (0.05 * 10 ** chance.random(), 0.6 * (i % 33) - 9.6)
        world.add_body(Box(size, size), (30 * (i // 100) + x, 10 if size == 20 else 20.3 + 0.6 * (i % 100 // 33)))
    return warmed(world).step


def churn(count: int) -> Job:
    """Boxes added, and as many removed, in each step"""
    world, chance = World(), random.Random(1)
    floor(world, 10 * count)

    def step() -> None:
        world.remove(*world.bodies[1 : -4 * count])
        for _ in range(count):
            world.add_body(Box(0.5, 0.5), (chance.uniform(-3, 3) * count, 0.25))
        world.step()

    race([step], 10, 1)
    return step


def fast_bodies(count: int) -> Job:
    """Balls ricocheting at 100 m/s, a ball to 4 m²"""
    world, chance, side = World(gravity=(0, 0)), random.Random(1), 2 * count**0.5
    for i in range(4):
        world.add_body(Box(0.2, side + 1), Vec2(side / 2, 0).rotated(i * 1.5708), angle=i * 1.5708, kind="static")
    for _ in range(count):
        place = chance.uniform(-0.48, 0.48) * side, chance.uniform(-0.48, 0.48) * side
        world.add_body(
            Circle(0.1), place, velocity=Vec2(100, 0).rotated(chance.uniform(0, 7)), restitution=1, friction=0
        )
    return warmed(world).step


SIZES = {
    static_tiles: 50_000,
    one_under_many: 1000,
    one_on_many: 1000,
    tall_and_thin: 2000,
    mixed_sizes: 2000,
    churn: 500,
    fast_bodies: 1000,
}


def cliffs() -> None:
    print("| world | how many | step, ms | worst, ms | cost of each ÷ in a fifth as many |\n|---|--:|--:|--:|--:|")
    for build, count in SIZES.items():
        jobs = [build(count), build(count // 5)]
        gc.collect()  # the world of the row before
        large, small = race(jobs, 120)
        figures = f"{1e3 * fmean(large):.2f} | {1e3 * max(large):.1f} | {fmean(large) / fmean(small) / 5:.1f}"
        print(f"| {build.__doc__} | {count:,} | {figures} |", flush=True)
    print()
