"""Seeded levels for a Character, of slopes, steps, ledges, belts, lifts, bridges and loose things, and random keys."""

import math
import random
from itertools import pairwise

from stage import DT, HEIGHT, WIDTH, Stage

from physics import Box, Circle, Hinge, Polygon, collide

BELT = 1.5  # m/s, at most
LIFT = 3
DEEPEST = 0.03  # m that it may be in terrain


class Level(Stage):
    """Each `add_` method builds on from (x, y), where the last left off. All can be walked, either way."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.gravity = chance.uniform(10, 30)
        super().__init__(chance.choice([1, 40]), self.gravity)
        self.x = self.y = 0
        self.lifts = []
        self.loose = []
        self.steepest = 0
        self.box(-3, -60, -2, 60)
        self.x = -2
        self.slab(4)
        kinds = [getattr(self, name) for name in dir(self) if name.startswith("add_") and name != "add_hero"]
        self.parts = []
        for _ in range(7):
            add = chance.choice(kinds)
            self.parts.append((round(self.x, 1), add.__name__))
            add()
        self.slab(4)
        self.box(self.x, -60, self.x + 1, 60)

    def slab(self, run, rise=0, **keywords):
        corners = (self.x, self.y), (self.x + run, self.y + rise), (self.x + run, -60), (self.x, -60)
        self.world.add_body(Polygon([self.of(*corner) for corner in corners]), kind="static", **keywords)
        self.x += run
        self.y += rise
        self.steepest = max(self.steepest, abs(rise / run))

    def add_slope(self):
        run = self.chance.uniform(0.5, 3)
        self.slab(run, run * self.chance.uniform(-1, 1))

    def add_steps(self):
        rise, run = self.chance.uniform(-0.2, 0.2) * HEIGHT, self.chance.uniform(0.3, 0.8)
        self.slab(WIDTH)
        for _ in range(self.chance.randint(1, 5)):
            self.y += rise
            self.slab(run)
        self.slab(WIDTH)

    def add_belt(self):
        speed = self.chance.uniform(-BELT, BELT)
        self.slab(3, self.chance.choice([0, self.chance.uniform(-1.5, 1.5)]), surface_velocity=self.of(speed, 0))

    def add_ledge(self):
        """It is one-way, and lies over nothing."""
        run = self.chance.uniform(1, 4)
        self.box(self.x, self.y - 0.2, self.x + run, self.y, one_way=self.of(0, 1))
        self.x += run

    def add_lift(self):
        """Both it and the ledge that it passes through are one-way."""
        self.slab(1)
        left = self.x
        self.box(left, self.y - 0.2, left + 3, self.y, one_way=self.of(0, 1))
        lift = self.box(left + 0.7, self.y - 1.2, left + 2.3, self.y - 1, "kinematic", one_way=self.of(0, 1))
        self.lifts.append((lift, self.y, self.chance.uniform(0.5, LIFT)))
        self.x += 3
        self.slab(1)

    def add_bridge(self):
        count, mass, sag = self.chance.randint(5, 12), self.chance.uniform(1, 20), self.chance.uniform(0, 0.04)
        self.slab(1)
        pins = [self.of(self.x + 0.02 + i / 2, self.y - 0.1 - 2 * sag * i * (1 - i / count)) for i in range(count + 1)]
        last = None
        for start, end in pairwise(pins):
            shape = Box(0.9 * start.distance_to(end), 0.2 * self.meter)
            plank = self.world.add_body(shape, (start + end) / 2, angle=(end - start).angle(), mass=mass)
            self.world.add_joint(Hinge(plank, last, start))
            last = plank
        self.world.add_joint(Hinge(last, None, pins[-1]))
        self.x += count / 2 + 0.04
        self.slab(1)

    def add_loose_things(self):
        for i in range(self.chance.randint(1, 4)):
            size = self.chance.uniform(0.1, 0.35)
            shape = self.chance.choice([Circle(size / 2 * self.meter), Box(1.5 * size * self.meter, size * self.meter)])
            mass = math.exp(self.chance.uniform(-3, 3))
            self.loose.append(self.world.add_body(shape, self.of(self.x + 0.8 * i + 0.8, self.y + size), mass=mass))
        self.steepest = 1.2  # of a crate that it has tipped up
        self.slab(4)

    def add_roof(self):
        self.box(self.x + 1, self.y + HEIGHT + self.chance.uniform(0.4, 0.6), self.x + 2, self.y + 20)
        self.slab(3)

    def step(self):
        for lift, level, speed in self.lifts:
            height = self.back(lift.position).y - level
            if abs(height) > 1:
                lift.velocity = self.of(0, -math.copysign(speed, height))
        self.world.step()

    def depth_in_terrain(self):
        body = self.hero.body
        box = body.shapes[0].geometry
        solid = [b for b in self.world.query(box, body.position) if b.kind == "static" and not b.shapes[0].one_way]
        found = (collide(box, b.shapes[0].geometry, (*body.position, 0), (*b.position, 0)) for b in solid)
        return max((manifold.depth for manifold in found if manifold), default=0) / self.meter


def play_a_level(seed):
    """Press random keys for 8 s, and then walk to the end. Returns what went wrong, or None."""
    level = Level(seed)
    chance, meter = level.chance, level.meter
    hero = level.add_hero(mass=70)
    pace, jump, every = chance.uniform(2.5, 8), math.sqrt(2 * level.gravity * 1.5), chance.choice([1, 1, 2, 3])
    # It may jump off a lift, or a slope that it runs up. What it hits may leave at twice its speed.
    fastest_along = pace + BELT + 1
    fastest_up = jump + max(LIFT, (pace + BELT) * max(level.steepest, 0.5)) + 1
    fastest = keys = furthest = waited = 0
    for step in range(0, 9000, every):
        is_random = step * DT < 8
        if not is_random:
            keys = 1
        elif chance.random() < 0.04 * every:
            keys = chance.choice([-1, 0, 1, 1, 1])
        hero.control(keys * pace * meter, jump=jump * meter * (is_random and chance.random() < 0.02 * every))
        if abs(level.back(hero.body.velocity).x) > fastest_along and hero.on_ground:
            return f"launched along at x = {level.feet.x:.2f} in step {step} of every {every}, among {level.parts}"
        for _ in range(every):
            level.step()
            x, velocity = level.feet.x, level.back(hero.body.velocity)
            where = f"at x = {x:.2f} in step {step} of every {every} at {pace:.1f} m/s, among {level.parts}"
            fastest = max(fastest, velocity.length())
            if velocity.y > fastest_up:
                return f"launched at {velocity} {where}"
            if level.depth_in_terrain() > DEEPEST or level.feet.y < -30:
                return f"inside {where}"
            for body in {contact.b for contact in hero.body.contacts}.intersection(level.loose):
                if body.velocity.length() > 2.5 * fastest * meter:
                    return f"shot something off at {body.velocity.length() / meter:.0f} m/s {where}"
        waited = 0 if is_random or x > furthest + 0.1 else waited + every * DT
        furthest = x if waited == 0 else furthest
        if x > level.x - 3:
            return None
        if waited > 2:
            return f"stuck {where}"
    return "too slow"
