"""Motors, fluids and craters, each against what it should be held to."""

import math
import random
from collections.abc import Callable
from statistics import median
from typing import Any

from physics import Body, Box, Circle, Fluid, Hinge, Motor, Polygon, World, carve

from .timing import race, warmed


def features() -> None:
    print("| what | ratio |\n|---|--:|")
    print(f"| setting `motor_speed` ÷ pyb2d3's | {motor_speed():.2f} |")

    for name, density in (("wooden crates", 2), ("crates a thousandth as dense as the water", 1000)):
        floating, resting = race([crates(Fluid(density)).step, crates(None).step], 400)
        print(f"| a step of 200 floating {name} ÷ 200 on a floor | {median(floating) / median(resting):.2f} |")
    (building, large), (_, small) = crater(4000), crater(500)
    print(f"| a crater in a terrain of 4,000 points ÷ building that | {large / building:.3f} |")
    print(f"| the same ÷ a crater in a terrain of 500 | {large / small:.2f} |")
    print()


def motor_speed() -> float:
    import pyb2d3

    world, peer = World(), pyb2d3.World()
    ours = world.add_joint(Hinge(world.add_body(), None, (0, 0), motor=Motor(0, 50)))
    ends = peer.create_static_body(), peer.create_dynamic_body()
    theirs = peer.create_revolute_joint(body_a=ends[0], body_b=ends[1], enable_motor=True)
    speeds = [i / 100 for i in range(1000)]

    def setter(joint: Any) -> Callable[[], None]:
        def job() -> None:
            for speed in speeds:
                joint.motor_speed = speed

        return job

    mine, other = race([setter(ours), setter(theirs)], 40)
    return min(mine) / min(other)


def crates(field: Fluid | None) -> World:
    world = World(allow_sleep=False)
    world.add_body(Box(900, 20), (0, -10), kind="static", sensor=field is not None, field=field)
    for i in range(200):
        world.add_body(Box(1, 1), (2 * i - 200, 0.5))
    return warmed(world, 120)


def crater(points: int) -> tuple[float, float]:
    """Give the seconds that building hills of that many points takes, and those that a crater in them does."""
    hills = [(x / 20, math.sin(x / 70) + 0.3 * math.sin(x / 9)) for x in range(points)]
    outline = [*hills, (hills[-1][0], -12), (0, -12)]
    grounds: list[Body] = []
    [builds] = race([lambda: grounds.append(World().add_body(Polygon(outline), kind="static"))], 5, 5)
    chance = random.Random(1)
    [craters] = race([lambda: carve(chance.choice(grounds), Circle(1.5), chance.choice(hills))], 40, 40)
    return min(builds), median(craters)
