"""The pinball table, in pixels with y down. It does not use pygame."""

import math

from physics import Body, Box, Capsule, Chain, Circle, Geometry, Hinge, Polygon, Vec2, World

SIZE, BALL, MIDDLE = Vec2(420, 680), 9, 195  # the middle is that of the field, left of the plunger's lane
LAUNCH = Vec2(405, 640 - BALL)
FLIPPER = Capsule((0, 0), (56, 0), 7)
DROOP, LIFT = 0.5, 0.95  # rad: a flipper's slope at rest, and how far it turns


def arc(center: tuple[float, float], radius: float, start: float, end: float) -> list[Vec2]:
    """From one angle to another, in degrees clockwise from the right."""
    count = math.ceil(abs(end - start) / 4)
    return [center + Vec2(radius, 0).rotated(math.radians(start + (end - start) * i / count)) for i in range(count + 1)]


def mirrored(points: list[tuple[float, float]], side: int) -> list[Vec2]:
    return [Vec2(2 * MIDDLE - x if side else x, y) for x, y in points]


class Table:
    def __init__(self) -> None:
        self.world = world = World(gravity=(0, 750), units_per_meter=100)
        self.add(Chain([(0, 700), *arc((210, 210), 210, 180, 360), (420, 640), (390, 640), (390, 250)]))
        self.add(Chain([(390, 640), (390, 700)]))
        self.add(Chain([(390, 250), (420, 222)]), one_way=(-1, -1))  # out of the plunger's lane, but not back

        # The loop is the lane between these and the outer wall.
        self.add(Chain(arc((210, 210), 172, 170, 246)))
        self.add(Chain(arc((210, 210), 172, 294, 345)))
        self.gates = [self.add(Circle(8), place, "gate", sensor=True) for place in ((21, 180), (388, 140))]
        for x in (174, 210, 246):
            self.add(Circle(8), (x, 100), "lamp", sensor=True)
        for x in (156, 192, 228, 264):
            self.add(Capsule((0, -14), (0, 14), 3), (x, 100))
        for place in ((145, 200), (265, 190), (205, 275)):
            self.add(Circle(24), place, "bumper")
        self.add(Box(500, 20), (MIDDLE, 705), "drain", sensor=True)

        self.flippers = []
        for side, sign in enumerate((1, -1)):
            self.add(Chain(mirrored([*arc((90, 280), 90, 180, 128)], side)))  # it turns the ball in toward the flippers
            self.add(Chain(mirrored([*arc((130, 470), 130, 180, 120), (120, 612)], side)))
            self.add(Polygon(mirrored([(48, 455), (50, 510), (98, 556)], side)), layer="sling")
            [pivot] = mirrored([(120, 620)], side)
            blade = world.add_body(FLIPPER, pivot, angle=math.pi * side + sign * DROOP, mass=10, layer="flipper")
            self.flippers.append(world.add_joint(Hinge(blade, None, pivot, limits=sorted((0, -sign * LIFT)))))
        world.ignore("flipper", "wall")
        world.mix("ball", "flipper", friction=0.3, restitution=0.1)

    def add(
        self,
        geometry: Geometry,
        place: tuple[float, float] = (0, 0),
        layer: str = "wall",
        *,
        sensor: bool = False,
        one_way: tuple[float, float] | None = None,
    ) -> Body:
        return self.world.add_body(
            geometry, place, kind="static", friction=0.1, layer=layer, sensor=sensor, one_way=one_way
        )
