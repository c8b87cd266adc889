"""Motors and fluids, each against what it should be held to."""

from collections.abc import Callable
from statistics import median
from typing import Any

from physics import Box, Fluid, Hinge, Motor, World

from .timing import race, warmed


def features() -> None:
    print("| what | ratio |\n|---|--:|")
    print(f"| setting `motor_speed` ÷ pyb2d3's | {motor_speed():.2f} |")

    for name, density in (("wooden crates", 2), ("crates a thousandth as dense as the water", 1000)):
        floating, resting = race([crates(Fluid(density)).step, crates(None).step], 400)
        print(f"| a step of 200 floating {name} ÷ 200 on a floor | {median(floating) / median(resting):.2f} |")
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
