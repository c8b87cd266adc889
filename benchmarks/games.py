"""Worlds like those of real games: joints, bounces and terrain, where the piles have only resting contacts."""

import math
import random

from demos.scenes.ragdoll import add_ragdoll
from physics import Box, Capsule, Chain, Circle, Geometry, Hinge, Vec2, World


def pen(width: float, friction: float = 0.6) -> World:
    world = World(allow_sleep=False)
    world.add_body(Box(width + 2, 1), (0, -0.5), kind="static", friction=friction)
    for side in (-1, 1):
        world.add_body(Box(1, 60), (side * (width + 1) / 2, 30), kind="static", friction=friction)
    return world


def ragdolls() -> World:
    """Sixty fall in a heap."""
    world, chance = pen(12), random.Random(2)
    for i in range(60):
        world.ignore(f"doll {i}", f"doll {i}")
        add_ragdoll(world, Vec2(i % 15 * 0.7 - 5, 0.5 + i // 15 * 2), (chance.uniform(-2, 2), 0), f"doll {i}")
    return world


def ropes() -> World:
    """Twenty of 30 links swing down from level."""
    world = World(allow_sleep=False)
    world.ignore("rope", "rope")
    for x in range(0, 600, 30):
        link = world.add_body((), (x, 0), kind="static")
        for i in range(30):
            last, link = link, world.add_body(Box(0.5, 0.1), (x + i / 2 + 0.25, 0), layer="rope")
            world.add_joint(Hinge(last, link, (x + i / 2, 0)))
    return world


def gas() -> World:
    """Lively balls fly about a pen."""
    world, chance = pen(60, 0), random.Random(2)
    for i in range(1000):
        velocity = chance.uniform(-10, 10), chance.uniform(-10, 10)
        world.add_body(
            Circle(0.3), (i % 40 * 1.4 - 28, 2 + i // 40 * 2), velocity=velocity, friction=0, restitution=0.95
        )
    return world


def bouncy_pile() -> World:
    """Balls with restitution 0.5 settle."""
    world, chance = pen(16), random.Random(2)
    for i in range(600):
        place = i % 20 * 0.75 - 7.3 + chance.uniform(-0.05, 0.05), 1 + i // 20 * 0.75
        world.add_body(Circle(chance.uniform(0.2, 0.33)), place, restitution=0.5)
    return world


def hills() -> World:
    """Balls, boxes and capsules roll down a chain of 800 links."""
    world, chance = World(allow_sleep=False), random.Random(2)
    ground = [(x / 4 - 100, 3 * math.sin(x / 25) + math.sin(x / 7)) for x in range(801)]
    world.add_body(Chain([*ground, (100, 60), (-100, 60)], loop=True), kind="static")
    kinds: list[Geometry] = [Circle(0.35), Box(0.7, 0.5), Capsule((-0.2, 0), (0.2, 0), 0.2)]
    for i in range(600):
        world.add_body(chance.choice(kinds), (i % 200 * 0.95 - 95, 6 + i // 200 * 1.5))
    return world


def tiled() -> World:
    """Three hundred boxes slide over 1,600 separate tiles. The peers catch on the seams, and then have less to do."""
    world = World(allow_sleep=False)
    for i in range(1600):
        world.add_body(Box(0.5, 0.5), (i / 2 - 400, -0.25), kind="static", friction=0.02)
    for i in range(300):
        world.add_body(Box(0.8, 1.2), (i * 2.4 - 360, 1), velocity=(5, 0), fixed_rotation=True, friction=0.02)
    return world


GAMES = {build.__name__: build for build in (ragdolls, ropes, gas, bouncy_pile, hills, tiled)}
