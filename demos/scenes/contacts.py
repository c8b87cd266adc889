"""Scenes of shapes, impacts, terrain, sensors and queries."""

import math
import random

from physics import Box, Capsule, Chain, Circle, Distance, Geometry, Polygon, Vec2, World, tiles

from .stage import Cue, Script, floor, scene


def star(radius: float) -> Polygon:
    return Polygon([Vec2(0, radius * (1 if i % 2 == 0 else 0.45)).rotated(math.pi * i / 5) for i in range(10)])


@scene((0, 6), 18)
def shapes(world: World) -> None:
    """Every kind of shape, concave ones too, in a bowl made of a chain."""
    world.add_body(Chain([(x / 2, (x / 8) ** 2 - 0.4 * math.cos(x / 2)) for x in range(-24, 25)]), kind="static")
    kinds: list[Geometry] = [
        Box(1.2, 0.8),
        Circle(0.55),
        star(0.95),
        Capsule((-0.5, 0), (0.5, 0), 0.35),
        Polygon([(-0.7, -0.7), (0.8, -0.7), (0.8, -0.2), (-0.2, -0.2), (-0.2, 0.8), (-0.7, 0.8)]),
        Polygon([(-0.7, -0.4), (0.7, -0.4), (0, 0.8)]),
        Polygon([Vec2(0.65, 0).rotated(math.pi * i / 3) for i in range(6)]),
    ]
    for i in range(56):
        world.add_body(kinds[i % 7], (-7 + 2 * (i % 8), 6 + 2 * (i // 8)), angle=i)


@scene((0, 4), 10)
def cradle(world: World) -> None:
    """Newton's cradle: the blow passes from ball to ball."""
    world.bounce_threshold = 0.05
    world.add_body(Box(7, 0.2), (0, 7.1), kind="static")
    for i in range(5):
        top = Vec2(1.001 * (i - 2), 7)
        ball = world.add_body(Circle(0.5), top + Vec2(0, -5).rotated(-0.9 if i == 0 else 0), friction=0, restitution=1)
        world.add_joint(Distance(ball, None, ball.position, top))


@scene((0, 5), 16)
def bullets(world: World) -> Script:
    """Bullets at 250 m/s, against thin planks and a thin wall. None gets through, and there is no flag to set."""
    floor(world)
    world.add_body(Box(0.1, 12), (10, 6), kind="static")
    for x in (0, 2.5, 5):
        for level in range(3):
            for side in (-0.8, 0.8):
                world.add_body(Box(0.12, 2), (x + side, 1 + 2.12 * level), density=20)
            world.add_body(Box(2.2, 0.12), (x, 2.06 + 2.12 * level), density=20)
    chance, fired = random.Random(1), [world.add_body(Circle(0.1), (-11, 0.1))]
    due = 1.0

    def fire(cue: Cue) -> None:
        nonlocal due
        if world.time >= due:
            due = world.time + 0.4
            fired.append(world.add_body(Circle(0.1), (-11, chance.uniform(0.5, 6)), velocity=(250, 0), mass=0.05))
            if len(fired) > 30:
                world.remove(fired.pop(0))
        if fired[-1].velocity.length() > 30:
            cue.lines.append((fired[-1].position, fired[-1].position - fired[-1].velocity / 120))

    return fire


@scene((0, 5), 16)
def seams(world: World) -> None:
    """Sliding without a snag over separate boxes, tiles and a chain. LiteSolver (S) shows the snags."""
    for x in range(-11, 11):
        world.add_body(Box(1, 1), (x + 0.5, 7.5), kind="static", friction=0)
    world.add_body(tiles(["## ### ## #### ## ## #", "#" * 22], 1), (-11, 2), kind="static", friction=0)
    world.add_body(Chain([(x, -1) for x in range(-11, 12)]), kind="static", friction=0)
    for side in (-11.25, 11.25):
        world.add_body(Box(0.5, 12), (side, 5), kind="static", friction=0, restitution=1)
    for y in (8, 4, -1):
        riders: list[Geometry] = [Box(1, 1), Circle(0.5), Capsule((-0.4, 0), (0.4, 0), 0.5)]
        for i, geometry in enumerate(riders):
            world.add_body(geometry, (-8 + 5 * i, y + 0.52), velocity=(6, 0), friction=0, layer="rider")
    world.ignore("rider", "rider")


@scene((0, 5.5), 16)
def platforms(world: World) -> Script:
    """Belts and a moving platform carry their riders. The balls pass up through a one-way shelf and land on it."""
    floor(world)
    world.add_body(Box(8, 0.4), (-7, 9), kind="static", surface_velocity=(2, 0))
    world.add_body(Box(7, 0.4), (-4, 5.5), kind="static", surface_velocity=(-2, 0))
    ferry = world.add_body(Box(3.5, 0.4), (3, 2), kind="kinematic")
    world.add_body(Box(1, 1), (3, 2.7))
    world.add_body(Box(5, 0.25), (8, 6), kind="static", one_way=(0, 1))
    crates = [world.add_body(Box(0.9, 0.9), (-10.4 + 1.5 * i, 9.7)) for i in range(5)]
    balls = [world.add_body(Circle(0.4), (7 + i, 0.4), velocity=(0, 12 + i)) for i in range(3)]

    def run(cue: Cue) -> None:
        ferry.velocity = -2 * math.sin(world.time), 0
        for crate in crates:
            if crate.position.y < 1:
                crate.position, crate.velocity = (-10.4, 11), (0, 0)
        for ball in balls:
            if not ball.awake:
                ball.position, ball.velocity = (ball.position.x, 0.4), (0, 13)

    return run


@scene((0, 6), 17)
def sensors(world: World) -> Script:
    """Events: a sensor sends each ball back to the top, and pegs that are hit hard fall off."""
    for row in range(6):
        for column in range(11 - row % 2):
            world.add_body(
                Circle(0.25), (-7.5 + 1.5 * column + 0.75 * (row % 2), 2.5 + 1.4 * row), kind="static", layer="peg"
            )
    world.add_body(Box(40, 1), (0, -0.5), kind="static", sensor=True, layer="drain")
    chance = random.Random(2)
    for i in range(30):
        world.add_body(Circle(0.3), (chance.uniform(-7, 7), 11 + 0.7 * i), restitution=0.4, layer="ball")

    def react(cue: Cue) -> None:
        for hit in cue.events.hits.between("peg", "ball"):
            if hit.speed > 14 and hit.a.alive:
                hit.a.kind = "dynamic"
        for contact in cue.events.began.between("ball", "drain"):
            contact.a.position, contact.a.velocity = (chance.uniform(-7, 7), 14), (0, 0)
        world.remove(*(contact.a for contact in cue.events.began.between("peg", "drain")))

    return react


@scene((0, 0), 20)
def rays(world: World) -> Script:
    """Rays from a turning lamp."""
    world.gravity = 0, 0
    world.add_body(Chain([Vec2(9, 0).rotated(math.tau * i / 12) for i in range(12)], loop=True), kind="static")
    kinds: list[Geometry] = [Box(1.6, 1), Circle(0.8), star(1.2), Capsule((-0.6, 0), (0.6, 0), 0.4)]
    for i in range(8):
        place = Vec2(4 + 2 * (i % 2), 0).rotated(math.tau * i / 8)
        world.add_body(kinds[i % 4], place, velocity=place.rotated(2) / 4, angular_velocity=0.5, restitution=1)

    def shine(cue: Cue) -> None:
        for i in range(90):
            if hit := world.raycast((0, 0), Vec2(20, 0).rotated(0.1 * world.time + math.tau * i / 90)):
                cue.lines.append((Vec2(0, 0), hit.point))

    return shine


@scene((0, 0), 1.9)
def pool(world: World) -> Script:
    """A pool table at its true size. The cloth is floor_friction, and the cushions are duller than the balls."""
    world.gravity, world.bounce_threshold = (0, 0), 0.01
    world.mix("ball", "cushion", friction=0.2, restitution=0.75)
    for side in (-1, 1):
        cushions = [
            Polygon([(x, side * 0.635), (x + 1.1, side * 0.635), (x + 1.13, side * 0.72), (x - 0.03, side * 0.72)])
            for x in (-1.18, 0.08)
        ]
        cushions.append(
            Polygon([(side * 1.27, -0.545), (side * 1.27, 0.545), (side * 1.355, 0.6), (side * 1.355, -0.6)])
        )
        world.add_body(cushions, kind="static", layer="cushion")
        for x, y in ((-1.31, 0.68), (0, 0.72), (1.31, 0.68)):
            world.add_body(Circle(0.06), (x, side * y), kind="static", sensor=True, layer="pocket")
    rack = [(0.6 + 0.0498 * row, 0.0575 * (i - row / 2)) for row in range(5) for i in range(row + 1)]
    cue_ball, *balls = (
        world.add_body(
            Circle(0.0286), place, mass=0.17, friction=0.05, restitution=0.95, floor_friction=0.35, layer="ball"
        )
        for place in [(-0.6, 0.05), *rack]
    )

    def play(cue: Cue) -> None:
        for contact in cue.events.began.between("ball", "pocket"):
            if contact.a is cue_ball:
                cue_ball.position, cue_ball.velocity = (-0.6, 0), (0, 0)
            else:
                world.remove(contact.a)
        left = [ball for ball in balls if ball.alive]
        if left and world.time > 0.7 and all(ball.velocity.length() < 0.01 for ball in (cue_ball, *left)):
            target = min((ball.position for ball in left), key=cue_ball.position.distance_to)
            cue_ball.velocity = (target - cue_ball.position).normalized() * (8 if world.time < 1 else 3)

    return play
