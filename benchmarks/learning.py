"""A learning loop in each engine: many walkers, each in a world of its own, that act, step and observe."""

import math
import random
from collections.abc import Callable
from statistics import median

import numpy

from physics import Box, Chain, Hinge, Motor, World, batch

from .peers import ENGINES, Runner
from .timing import race

WALKERS = 64
HULL = 1  # its place among the bodies
REACH = 5.0  # m
RAYS = [(REACH * math.sin(i / 7), -REACH * math.cos(i / 7)) for i in range(10)]  # in the hull's frame


def walker(seed: int) -> World:
    world = World(allow_sleep=False)
    chance = random.Random(seed)
    ground = [(x / 2 - 30, chance.uniform(-0.15, 0)) for x in range(121)]
    world.add_body(Chain([*ground, (30, 20), (-30, 20)], loop=True), kind="static", friction=1.5)
    world.ignore("walker", "walker")
    hull = world.add_body(Box(1.6, 0.5), (0, 2.1), density=5, layer="walker")
    for x in (-0.4, 0.4):
        above = hull
        for y, limits in ((2.0, (-1.0, 1.0)), (1.0, (-1.5, 0.0))):
            limb = world.add_body(Box(0.2, 1), (x, y - 0.5), layer="walker")
            world.add_joint(Hinge(above, limb, (x, y), limits=limits, motor=Motor(0, 60)))
            above = limb
    return world


def through_batch(runners: list[Runner]) -> Callable[[], object]:
    hulls = [runner.bodies[HULL] for runner in runners]
    motors = [motor for runner in runners for motor in runner.motors]
    rays = numpy.array(RAYS)
    chance = numpy.random.default_rng(0)

    def frame() -> object:
        batch.set_motors(motors, chance.uniform(-4, 4, len(motors)))
        for runner in runners:
            runner.step()
        return batch.state(hulls), batch.joint_state(motors), batch.scan(hulls, rays, layers="default")

    return frame


def through_calls(runners: list[Runner], speed_name: str) -> Callable[[], object]:
    """It reads less than `through_batch`: poses, but no velocities."""
    chance = numpy.random.default_rng(0)

    def frame() -> object:
        seen: list[object] = []
        for runner, speeds in zip(runners, chance.uniform(-4, 4, (len(runners), 4)).tolist(), strict=True):
            for motor, speed in zip(runner.motors, speeds, strict=True):
                setattr(motor, speed_name, speed)
            runner.step()
            x, y = runner.bodies[HULL].position
            angles = [body.angle for body in runner.bodies[HULL:]]
            cos, sin = math.cos(angles[0]), math.sin(angles[0])
            hits = [runner.ray((x, y), (x + cos * u - sin * v, y + sin * u + cos * v)) for u, v in RAYS]
            seen += x, y, angles, hits
        return seen

    return frame


def learning() -> None:
    def runners(engine: str) -> list[Runner]:
        return [ENGINES[engine](walker(seed)) for seed in range(WALKERS)]

    loops = {
        "physics, through `physics.batch`": through_batch(runners("physics")),
        "physics, a call for each": through_calls(runners("physics"), "motor_speed"),
        "pyb2d3": through_calls(runners("pyb2d3"), "motor_speed"),
        "pymunk": through_calls(runners("pymunk"), "rate"),
    }
    times = dict(zip(loops, map(median, race(list(loops.values()), 300)), strict=True))
    print("| engine | µs for a walker's frame | ÷ pyb2d3 |\n|---|--:|--:|")
    for name, seconds in times.items():
        print(f"| {name} | {1e6 * seconds / WALKERS:.1f} | {seconds / times['pyb2d3']:.2f} |")
    print()
