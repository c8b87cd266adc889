"""The nine scenes of Erin Catto's Box2D-Lite, and its bomb."""

import math
import random

from physics import Body, Box, Hinge, World

from .stage import floor, scene

FRICTION = 0.2  # the original's default


def box(
    world: World,
    size: tuple[float, float],
    position: tuple[float, float],
    mass: float | None = None,
    angle: float = 0.0,
    friction: float = FRICTION,
) -> Body:
    kind = "static" if mass is None else "dynamic"
    return world.add_body(Box(*size), position, kind=kind, mass=mass, angle=angle, friction=friction)


def soft_hinge(a: Body, b: Body, anchor: tuple[float, float], mass: float, hertz: float) -> Hinge:
    """The original leaves the step out of its softness, so its hinges are 60 times those of their frequency."""
    omega = math.tau * hertz
    return Hinge(a, b, anchor, stiffness=60 * mass * omega**2, damping=60 * 2 * mass * 0.7 * omega, collide=True)


def launch_bomb(world: World, bomb: Body | None, chance: random.Random) -> Body:
    """Throw a heavy box at the origin. Pass the last bomb to use it again."""
    if bomb is None or not bomb.alive:
        bomb = world.add_body(Box(world.units_per_meter, world.units_per_meter), mass=50, friction=FRICTION)
    height = -15 if world.gravity.y > 0 else 15
    bomb.position = chance.uniform(-15, 15) * world.units_per_meter, height * world.units_per_meter
    bomb.velocity = -1.5 * bomb.position
    bomb.angle, bomb.angular_velocity = chance.uniform(-1.5, 1.5), chance.uniform(-20, 20)
    return bomb


@scene((0, 3), 10)
def single_box(world: World) -> None:
    """A single box."""
    floor(world, friction=FRICTION)
    box(world, (1, 1), (0, 4), 200)


@scene((0, 6), 18)
def pendulum(world: World) -> None:
    """A simple pendulum."""
    ground = floor(world, friction=FRICTION)
    world.add_joint(Hinge(ground, box(world, (1, 1), (9, 11), 100), (0, 11), collide=True))


@scene()
def friction(world: World) -> None:
    """Five boxes, with friction from 0.75 down to 0."""
    floor(world, friction=FRICTION)
    box(world, (13, 0.25), (-2, 11), angle=-0.25)
    box(world, (0.25, 1), (5.25, 9.5))
    box(world, (13, 0.25), (2, 7), angle=0.25)
    box(world, (0.25, 1), (-5.25, 5.5))
    box(world, (13, 0.25), (-2, 3), angle=-0.25)
    for i, grip in enumerate((0.75, 0.5, 0.35, 0.1, 0.0)):
        box(world, (0.5, 0.5), (-7.5 + 2 * i, 14), 25, friction=grip)


@scene((0, 5), 15)
def stack(world: World) -> None:
    """A crooked stack."""
    floor(world, friction=FRICTION)
    for i, x in enumerate((-0.0528, -0.0794, -0.0208, -0.069, -0.0867, -0.0197, 0.0836, 0.0601, 0.053, -0.0556)):
        box(world, (1, 1), (x, 0.51 + 1.05 * i), 1)


@scene()
def pyramid(world: World) -> None:
    """A pyramid. Try the bomb."""
    floor(world, friction=FRICTION)
    for row in range(12):
        for column in range(12 - row):
            box(world, (1, 1), (-6 + 0.5625 * row + 1.125 * column, 0.75 + 2 * row), 10)


@scene()
def teeter(world: World) -> None:
    """A teeter."""
    ground = floor(world, friction=FRICTION)
    plank = box(world, (12, 0.25), (0, 1), 100)
    box(world, (0.5, 0.5), (-5, 2), 25)
    box(world, (0.5, 0.5), (-5.51, 2.003), 25)
    box(world, (1, 1), (5.5, 15), 100)
    world.add_joint(Hinge(ground, plank, (0, 1), collide=True))


@scene((0, 5), 16)
def bridge(world: World) -> None:
    """A suspension bridge on soft hinges."""
    ground = floor(world, friction=FRICTION)
    parts = [ground, *(box(world, (1, 0.25), (-8.5 + 1.25 * i, 5), 50) for i in range(15)), ground]
    for i in range(16):
        world.add_joint(soft_hinge(parts[i], parts[i + 1], (-9.125 + 1.25 * i, 5), 50, 2))


@scene((0, 7.5), 21)
def dominoes(world: World) -> None:
    """Dominoes, and what they set off."""
    ground = floor(world, friction=FRICTION)
    box(world, (12, 0.5), (-1.5, 10))
    for i in range(10):
        box(world, (0.2, 2), (-6 + i, 11.125), 10, friction=0.1)
    box(world, (14, 0.5), (1, 6), angle=0.3)
    post = box(world, (0.5, 3), (-7, 4))
    plank = box(world, (12, 0.25), (-0.9, 1), 20)
    hammer = box(world, (0.5, 0.5), (-10, 15), 10)
    crate = box(world, (2, 2), (6, 2.5), 20, friction=0.1)
    lid = box(world, (2, 0.2), (6.003, 3.602), 10)
    for a, b, anchor in (
        (ground, plank, (-2, 1)),
        (post, hammer, (-7, 15)),
        (ground, crate, (6, 2.6)),
        (crate, lid, (7, 3.5)),
    ):
        world.add_joint(Hinge(a, b, anchor, collide=True))


@scene()
def multi_pendulum(world: World) -> None:
    """A chain of pendulums."""
    last = floor(world, friction=FRICTION)
    for i in range(15):
        link = box(world, (0.75, 0.25), (0.5 + i, 12), 10)
        world.add_joint(soft_hinge(last, link, (i, 12), 10, 4))
        last = link
