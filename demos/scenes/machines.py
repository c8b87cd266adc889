"""Scenes of joints."""

import math

from physics import (
    Body,
    Box,
    Capsule,
    Circle,
    Distance,
    Gear,
    Hinge,
    Motor,
    Polygon,
    Pulley,
    Slider,
    Spring,
    Vec2,
    Weld,
    Wheel,
    World,
)

from .stage import Cue, Script, floor, scene


@scene((0, 2), 13)
def car(world: World) -> Script:
    """A car on sprung wheels. It drives itself until you press the left or right arrow."""
    hills = [
        (x / 2, min(x / 60, 1) * (math.sin(x / 9) + 0.4 * math.sin(x / 4)) if x > 0 else 0) for x in range(-30, 400)
    ]
    ground = Polygon([(-25, -20), (-25, 6), (-15, 6), *hills, (200, 8), (210, 8), (210, -20)])
    world.add_body(ground, kind="static", friction=1)
    for i in range(6):
        world.add_body(Box(0.5, 0.5), (9 + 0.01 * i, 0.6 + 0.5 * i), density=0.3)
    body = Polygon([(-1.6, -0.3), (1.7, -0.3), (1.7, 0.1), (0.8, 0.3), (0.3, 0.85), (-1.0, 0.85), (-1.6, 0.2)])
    chassis = world.add_body(body, (0, 1.2), density=2)
    axles = []
    for x in (-1.0, 1.1):
        wheel = world.add_body(Circle(0.45), (x, 0.55), density=2, friction=1.5)
        axles.append(world.add_joint(Wheel(chassis, wheel, wheel.position, (0, 1), limits=(-0.25, 0.25))))
    steered = False

    def drive(cue: Cue) -> None:
        nonlocal steered
        steered = steered or cue.steer != 0
        throttle = cue.steer if steered else 1
        for axle in axles:
            axle.motor = Motor(-16 * throttle, 12 if throttle else 2)
        cue.follow = chassis

    return drive


def add_ragdoll(world: World, hips: Vec2) -> None:
    def limb(parent: Body, start: Vec2, span: tuple[float, float], radius: float, limits: tuple[float, float]) -> Body:
        part = world.add_body(Capsule((0, 0), span, radius), start, layer=layer)
        world.add_joint(Hinge(parent, part, start, limits=limits, motor=Motor(0, 0.03)))
        return part

    layer = f"doll at {hips}"
    world.ignore(layer, layer)
    torso = world.add_body(Capsule((0, 0.1), (0, 0.9), 0.3), hips, layer=layer)
    head = world.add_body(Circle(0.3), hips + Vec2(0, 1.5), layer=layer)
    world.add_joint(Hinge(torso, head, hips + Vec2(0, 1.2), limits=(-0.5, 0.5)))
    for side in (-1, 1):
        shoulder, hip = hips + Vec2(0.25 * side, 0.95), hips + Vec2(0.14 * side, 0)
        arm = limb(torso, shoulder, (0.6 * side, -0.1), 0.12, (-1.4, 1.4))
        limb(arm, shoulder + Vec2(0.6 * side, -0.1), (0.6 * side, 0), 0.1, (0, 2.2))
        thigh = limb(torso, hip, (0.1 * side, -0.8), 0.15, (-0.5, 1.5))
        limb(thigh, hip + Vec2(0.1 * side, -0.8), (0, -0.8), 0.12, (-2.2, 0))


@scene((0, 6), 17)
def ragdolls(world: World) -> None:
    """Ragdolls: hinges with limits and a little friction."""
    floor(world)
    for i in range(7):
        world.add_body(Box(1.3, 7 - i), (-7 + 1.3 * i, (7 - i) / 2), kind="static", friction=0.1)
    for i in range(5):
        add_ragdoll(world, Vec2(-5.6 + 1.7 * i, 9.5 + 2.2 * i))


@scene((0, 5.5), 16)
def joints(world: World) -> None:
    """Gears turn a crank and a piston. Beside them: a spring, a rope, and a welded beam that breaks."""
    floor(world)
    pinion, wheel = world.add_body(Circle(0.7), (-10.1, 2.5)), world.add_body(Circle(1.4), (-8, 2.5))
    world.add_joint(Hinge(pinion, None, pinion.position, motor=Motor(4, 2000)))
    world.add_joint(Hinge(wheel, None, wheel.position))
    world.add_joint(Gear(pinion, wheel, -0.5))
    rod, piston = world.add_body(Capsule((0, 0), (0, 3.6), 0.15), (-8, 1.5)), world.add_body(Box(2.4, 0.6), (-8, 5.1))
    world.add_joint(Hinge(wheel, rod, (-8, 1.5)))
    world.add_joint(Hinge(rod, piston, piston.position))
    world.add_joint(Slider(piston, None, piston.position, (0, 1)))
    world.add_body(Box(0.9, 0.9), (-8, 6))

    bob = world.add_body(Box(1.2, 1.2), (-3, 8))
    world.add_joint(Distance(bob, None, (-3, 8.6), (-3, 11), length=4, spring=Spring(0.7, 0.01)))
    ball = world.add_body(Circle(0.5), (3, 10))
    world.add_joint(Distance(ball, None, ball.position, (0.5, 11), limits=(0, 4)))

    last = world.add_body(Box(1, 6), (11, 3), kind="static")
    for i in range(5):
        part = world.add_body(Box(1.2, 0.35), (9.9 - 1.2 * i, 4))
        world.add_joint(Weld(last, part, (10.5 - 1.2 * i, 4), break_force=400))
        last = part
    world.add_body(Circle(0.6), (7, 45), density=5)


@scene((0, 6.5), 18)
def wrecking_ball(world: World) -> None:
    """A ball of a tonne, on a chain of 2 kg links, swings into a tower."""
    floor(world)
    top, way, last = Vec2(-1, 13), Vec2(-1, -0.25).normalized(), None
    for i in range(20):
        link = world.add_body(Capsule((0, 0), way * 0.5, 0.08), top + way * (0.5 * i), mass=2)
        world.add_joint(Hinge(link, last, link.position))
        last = link
    world.add_joint(Hinge(world.add_body(Circle(1), top + way * 11, mass=1000), last, top + way * 10))
    for storey in range(4):
        for x in (2, 4, 6):
            world.add_body(Box(0.4, 2), (x, 1 + 2.3 * storey), density=60)
        world.add_body(Box(4.8, 0.3), (4, 2.15 + 2.3 * storey), density=60)


@scene((0, 5.5), 16)
def pulley(world: World) -> None:
    """Pulleys. On the left a ball tips the balance. On the right, a ratio of 3 lets 1 kg lift 2.8 kg."""
    floor(world)
    tray = [Box(2.4, 0.2), *(Box(0.2, 0.8, center=(x, 0.5)) for x in (-1.1, 1.1))]
    high, low = (
        world.add_body(tray, (-8, 6), mass=2, fixed_rotation=True),
        world.add_body(Box(1.4, 1.4), (-3.5, 0.7), mass=3),
    )
    world.add_joint(Pulley(high, low, (-8, 6.1), (-3.5, 1.4), (-8, 11), (-3.5, 11)))
    world.add_body(Circle(0.45), (-7.5, 9), mass=1.5)
    light, heavy = world.add_body(Circle(0.5), (3, 9), mass=1), world.add_body(Box(1.5, 1.5), (7, 0.75), mass=2.8)
    world.add_joint(Pulley(light, heavy, (3, 9.5), (7, 1.5), (3, 11), (7, 11), ratio=3))
