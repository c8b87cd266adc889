"""Scenes of fluids and gravity."""

import math

from physics import Attractor, Box, Capsule, Character, Circle, Distance, Fluid, Geometry, Polygon, Vec2, World

from .stage import Cue, Script, scene


@scene((0, 0.5), 14)
def boats(world: World) -> Script:
    """Boats, cargo and a moored buoy, under a wind. The left and right arrows drive the big boat."""
    bed = [(-30, 1), (-10.5, 1), (-9, -4.5), (9, -4.5), (10.5, 1), (30, 1), (30, -20), (-30, -20)]
    world.add_body(Polygon(bed), kind="static")
    world.add_body(Box(21, 5), (0, -2.5), kind="static", sensor=True, field=Fluid(1000, drag=1.5))
    world.add_body(Box(21, 3), (0, 1.5), kind="static", sensor=True, field=Fluid(0, drag=0.05, flow=(3, 0)))

    # Water does not know that a hull keeps it out, so a boat is solid, and as light as its hull and the air within.
    hull = [(-2.4, 0.8), (-2, -0.5), (1.7, -0.5), (2.6, 0.8), (2.2, 0.8), (1.9, 0.4), (-2, 0.4), (-2.1, 0.8)]
    boat = world.add_body(Polygon(hull), (-4.5, 0.4), density=250, local_center=(0, -0.2))
    for x, y in ((-5.6, 1.3), (-4.7, 1.3), (-3.8, 1.3), (-5.1, 2.1)):
        world.add_body(Box(0.75, 0.75), (x, y), density=400)
    dinghy: list[Geometry] = [
        Polygon([(-1, 0.3), (-0.7, -0.3), (0.7, -0.3), (1.1, 0.3)]),
        Box(0.08, 1.6, center=(0, 1.1)),
    ]
    world.add_body(dinghy, (2, 2), angle=1.9, density=350, local_center=(0, -0.25))  # its keel rights it
    world.add_body(Capsule((-0.8, 0), (0.8, 0), 0.3), (5, 3), angle=1, density=600)
    world.add_body(Circle(0.45), (-0.5, 4.5), density=15)
    world.add_body(Box(0.7, 0.7), (0, 3), angle=0.4, density=2500)
    buoy = world.add_body(Circle(0.4), (7.5, -1.5), density=200)
    world.add_joint(Distance(buoy, None, buoy.position, (7, -4.5), limits=(None, 3.6)))

    def drive(cue: Cue) -> None:
        boat.apply_force(Vec2(7000 * cue.steer, 0).rotated(boat.angle))

    return drive


@scene((3, 0), 34)
def planets(world: World) -> Script:
    """Two planets, one with a sea, and a moon in orbit. The arrows walk and jump."""
    world.gravity = (0, 0)
    home = world.add_body(Circle(6), (-5, 0), kind="static", friction=1)
    home.add_shape(Circle(15), sensor=True, field=Attractor(10, radius=6))
    other = world.add_body(Circle(2.5), (19, 0), kind="static")
    other.add_shape(Circle(8.5), sensor=True, field=Attractor(6, radius=4.5))
    other.add_shape(Circle(4.5), sensor=True, field=Fluid(2, drag=2))

    for turn in (0.3, 2.4, 3.6, 5):
        for level in range(3):
            place = home.position + Vec2(6.7 + 1.1 * level, 0).rotated(turn)
            world.add_body(Box(1, 1.2 - 0.2 * level), place, angle=turn)
    for i in range(7):
        place = other.position + Vec2(6.5, 0).rotated(i * math.tau / 7)
        world.add_body(Box(1.4, 0.6), place, angle=i, density=3 if i % 3 == 2 else 0.8)
    # In a circular orbit v² / r is the pull, which is 10 × (6 / r)².
    world.add_body(Circle(0.7), home.position + (0, 12.5), velocity=(math.sqrt(10 * 6**2 / 12.5), 0))
    world.add_body(Circle(0.5), home.position + Vec2(6.5, 0).rotated(1), friction=1, rolling_resistance=0.05)
    walker = Character(world, home.position + (0, 6.8), (0.7, 1.5), mass=8, up=(0, 1))
    walker.body.gravity_scale = 2.5  # or a running jump would reach orbit
    walker.body.add_shape(Circle(0.45, center=(0, 0.55)), sensor=True)  # a helmet, to show which way up it is

    def walk(cue: Cue) -> None:
        place = walker.body.position
        planet = min(home.position, other.position, key=place.distance_to)
        walker.up = place - planet
        take_off = min(8, 50 / place.distance_to(planet))  # higher up the pull is weaker
        walker.control(4 * cue.steer, jump=take_off * cue.jump)

    return walk
