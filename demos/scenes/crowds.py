"""Scenes of many bodies. The benchmarks time these."""

import random

from physics import Box, Circle, Hinge, World

from .stage import floor, scene


def add_pyramid(world: World, rows: int, x: float = 0.0) -> None:
    box = Box(1, 1)
    for row in range(rows):
        for column in range(rows - row):
            world.add_body(box, (x + column + (row - rows + 1) / 2, row + 0.5))


@scene((0, 18), 48)
def big_pyramid(world: World) -> None:
    """820 boxes. They dim as they fall asleep, and then cost nothing."""
    floor(world, 400)
    add_pyramid(world, 40)


@scene((0, 10), 32)
def tumbler(world: World) -> None:
    """A thousand boxes in a turning drum."""
    walls = [Box(1, 21, center=(x, 0)) for x in (-10, 10)] + [Box(21, 1, center=(0, y)) for y in (-10, 10)]
    world.add_body(walls, (0, 10), kind="kinematic", angular_velocity=0.4)
    for i in range(1000):
        world.add_body(Box(0.35, 0.35), (-8.8 + 0.45 * (i % 40), 1.5 + 0.45 * (i // 40)))


@scene((0, 11), 28)
def ball_pit(world: World) -> None:
    """1,500 balls."""
    floor(world)
    for x in (-15.5, 15.5):
        world.add_body(Box(1, 40), (x, 20), kind="static")
    chance = random.Random(1)
    for i in range(1500):
        position = -14.3 + 0.65 * (i % 45) + chance.uniform(-0.05, 0.05), 1 + 0.65 * (i // 45)
        world.add_body(Circle(chance.uniform(0.2, 0.27)), position)


@scene((0, -19), 52)
def net(world: World) -> None:
    """A net of 900 discs and 1,736 hinges, hung by the middle of its top."""
    world.ignore("knot", "knot")
    knots = {}
    for row in range(30):
        for column in range(30):
            kind = "static" if row == 0 and 13 <= column <= 17 else "dynamic"
            knot = knots[row, column] = world.add_body(Circle(0.4), (column - 15, -row), kind=kind, layer="knot")
            for other in (knots.get((row - 1, column)), knots.get((row, column - 1))):
                if other and "dynamic" in (kind, other.kind):
                    world.add_joint(Hinge(other, knot, (other.position + knot.position) / 2))
