"""Random worlds like one level of a game: a few unlike mechanisms and some loose things, on uneven ground."""

import math
from collections.abc import Callable
from itertools import count
from random import Random
from typing import Any

from physics import Body, Box, Capsule, Chain, Circle, Distance, Geometry, Hinge, Motor, Polygon, Vec2, World

from .ragdoll import add_ragdoll

PLOT = 7.0  # m of ground for each thing, which is near enough for neighbours to meet
USUAL_PLOTS = 6


class Level:
    """Each `add_` method builds one thing above a point of the ground."""

    def __init__(self, seed: int) -> None:
        self.world, self.chance, self.numbers = World(), Random(seed), count()

    def own_layer(self) -> str:
        """For parts that pass through each other."""
        layer = f"group {next(self.numbers)}"
        self.world.ignore(layer, layer)
        return layer

    def density(self) -> float:
        return math.exp(self.chance.uniform(math.log(0.5), math.log(10)))

    def geometry(self, size: float) -> Geometry:
        """It fits in a circle of that diameter."""
        radius, slim, sides = size / 2, self.chance.uniform(0.2, 0.7), self.chance.randint(3, 7)
        kinds: list[Geometry] = [
            Circle(radius),
            Box(0.7 * size, slim * size),
            Capsule((-radius * (1 - slim), 0), (radius * (1 - slim), 0), radius * slim),
            Polygon([Vec2(radius, 0).rotated(math.tau * i / sides) for i in range(sides)]),
        ]
        return self.chance.choice(kinds)

    def bar(self, start: Vec2, end: Vec2, width: float, **keywords: Any) -> Body:
        shape = Box(start.distance_to(end), width)
        return self.world.add_body(shape, (start + end) / 2, angle=(end - start).angle(), **keywords)

    def add_loose_things(self, ground: Vec2) -> None:
        bounce = self.chance.choice([0, 0, 0.2, 0.6])
        for i in range(self.chance.randint(5, 20)):
            place = ground + (1.2 * (i % 4) - 1.8 + self.chance.uniform(-0.1, 0.1), 1 + 1.2 * (i // 4))
            shape = self.geometry(self.chance.uniform(0.2, 1))
            self.world.add_body(shape, place, density=self.density(), restitution=bounce * self.chance.random())

    def add_cart(self, ground: Vec2) -> None:
        """It carries a load, and drives into its neighbours."""
        length, radius, density = self.chance.uniform(1.5, 3), self.chance.uniform(0.25, 0.5), self.density()
        chassis = self.world.add_body(Box(length, 0.3), ground + (0, 0.4 + 2 * radius), density=density)
        motor = Motor(self.chance.choice([-1, 1]) * self.chance.uniform(3, 10), 10 * chassis.mass)
        for side in (-1, 1):
            axle = chassis.position + (0.35 * length * side, -radius)
            wheel = self.world.add_body(Circle(radius), axle, density=density, friction=0.9)
            self.world.add_joint(Hinge(chassis, wheel, axle, motor=motor))
        self.world.add_body(self.geometry(0.8), chassis.position + (0, 0.7), density=self.density())

    def add_rope(self, ground: Vec2) -> None:
        """It swings down with a weight on its end."""
        links, top, last = self.chance.randint(5, 20), ground + (0, 5), None
        link = Vec2(4 / links, 0).rotated(self.chance.uniform(-math.pi, 0))
        for i in range(links):
            body = self.bar(top + link * i, top + link * (i + 1), 0.08, density=4)
            self.world.add_joint(Hinge(body, last, top + link * i))
            last = body
        weight = self.world.add_body(Circle(0.3), top + link * (links + 0.075 * links), density=self.density())
        self.world.add_joint(Hinge(weight, last, top + link * links))

    def add_bridge(self, ground: Vec2) -> None:
        """Things fall on it."""
        planks, last = self.chance.randint(6, 16), None
        pins = [ground + (6 * i / planks - 3, 2.5 - 0.3 * math.sin(math.pi * i / planks)) for i in range(planks + 1)]
        for i in range(planks):
            body = self.bar(pins[i], pins[i + 1], 0.12, density=6)
            self.world.add_joint(Hinge(body, last, pins[i]))
            last = body
        self.world.add_joint(Hinge(body, None, pins[-1]))
        for x in range(self.chance.randint(1, 4)):
            self.world.add_body(self.geometry(0.8), ground + (x - 1.5, 3.5), density=self.density())

    def add_loop(self, ground: Vec2) -> None:
        """A ring of hinged links, or of discs on rods."""
        parts, radius = self.chance.randint(8, 20), self.chance.uniform(0.8, 1.5)
        points = [ground + (0, 2.5) + Vec2(radius, 0).rotated(math.tau * i / parts) for i in range(parts)]
        if self.chance.random() < 0.5:
            ring = [self.bar(points[i - 1], points[i], 0.1) for i in range(parts)]
            for i in range(parts):
                self.world.add_joint(Hinge(ring[i - 1], ring[i], points[i - 1]))
        else:
            ring = [self.world.add_body(Circle(2.5 * radius / parts), point) for point in points]
            for i in range(parts):
                self.world.add_joint(Distance(ring[i - 1], ring[i], points[i - 1], points[i]))

    def add_truss(self, ground: Vec2) -> None:
        """Triangles of rods."""
        points = [ground + (0.5 * i - 2.5, 1 + 0.9 * (i % 2)) for i in range(self.chance.randint(4, 11))]
        nodes = [self.world.add_body(Circle(0.15), point, density=self.density()) for point in points]
        for i in range(len(nodes)):
            for k in range(max(i - 2, 0), i):
                self.world.add_joint(Distance(nodes[k], nodes[i], points[k], points[i]))

    def add_ragdolls(self, ground: Vec2) -> None:
        for i in range(self.chance.randint(1, 2)):
            velocity = self.chance.uniform(-4, 4), self.chance.uniform(0, 3)
            add_ragdoll(self.world, ground + (i - 0.5, 0.5 + i), velocity, self.own_layer())

    def add_creature(self, ground: Vec2) -> None:
        """A tree of motorised limbs that collide with each other. Those on one pin overlap."""
        ends = [(self.world.add_body(Box(1, 0.5), ground + (0, 3)), ground + (0.5, 3))]
        for _ in range(self.chance.randint(3, 8)):
            parent, start = self.chance.choice(ends)
            end = start + Vec2(self.chance.uniform(0.4, 0.8), 0).rotated(self.chance.uniform(0, math.tau))
            limb = self.bar(start, end, 0.15)
            limits = self.chance.choice([None, (-1, 1)])
            self.world.add_joint(Hinge(parent, limb, start, limits=limits, motor=Motor(self.chance.uniform(-4, 4), 5)))
            ends.append((limb, end))


def level(seed: int, scale: int = 1) -> World:
    """About 70 bodies, times the scale."""
    made, plots = Level(seed), USUAL_PLOTS * scale
    width, bumps = plots * PLOT, made.chance.uniform(0, 0.3)
    ground = [(x - PLOT, bumps * math.sin(x)) for x in range(round(width + PLOT) + 1)]
    made.world.add_body(Chain([*ground, (width, 30), (-PLOT, 30)], loop=True), kind="static")
    things: list[Callable[[Vec2], None]] = [made.add_loose_things, made.add_loose_things, made.add_cart, made.add_rope]
    things += [made.add_bridge, made.add_loop, made.add_truss, made.add_ragdolls, made.add_creature]
    for plot in range(plots):
        made.chance.choice(things)(Vec2(plot * PLOT, 0))
    return made.world
