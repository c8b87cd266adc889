"""Seeded scenes for the laws: in metres or pixels, with y up or down, and with steps from 1/240 to 1/30 s."""

import math
import random

from helpers import ELL, G

from physics import Box, Capsule, Chain, Circle, Distance, Gear, Hinge, Polygon, Slider, Vec2, Weld, Wheel, World

SHAPES = ("box", "circle", "capsule", "polygon", "concave")
JOINTS = ("hinge", "limited hinge", "weld", "slider", "wheel", "rod", "rope", "gear")
LAWS = {}


def law(limit, may_miss=0.02):
    def register(function):
        LAWS[function.__name__] = function, limit, may_miss
        return function

    return register


class Scene(random.Random):
    """A world with a random scale. Its methods take and give metres, with y up. `size` is that of a typical body."""

    def __init__(self, seed, sizes=(0.05, 20), gravity=True, **options):
        super().__init__(seed)
        self.meter, self.up = self.choice([(1, 1), (50, -1)])
        self.size, self.g = self.spread(*sizes), G * gravity
        options = {"dt": 1 / self.choice([30, 60, 60, 120, 240])} | options
        self.world = World(self.vector(0, -self.g), units_per_meter=self.meter, **options)

    def __new__(cls, seed, *arguments, **options):
        return super().__new__(cls, seed)

    def spread(self, low, high):
        """Evenly over the orders of magnitude."""
        return low * (high / low) ** self.random()

    def vector(self, x, y):
        return Vec2(x * self.meter, y * self.meter * self.up)

    def metres(self, vector):
        return Vec2(vector[0] / self.meter, vector[1] / self.meter * self.up)

    def box(self, width, height):
        return Box(width * self.meter, height * self.meter)

    def circle(self, radius):
        return Circle(radius * self.meter)

    def chain(self, points, loop=False):
        return Chain([self.vector(*point) for point in points], loop=loop)

    def geometry(self, size, kinds=SHAPES):
        """Any shape that fits in a circle of that diameter."""
        kind, r = self.choice(kinds), size * self.meter / 2
        if kind == "box":
            return Box(*(2 * Vec2(r, 0).rotated(self.uniform(0.3, 0.78))))
        if kind == "capsule":
            return Capsule((-0.6 * r, 0), (0.6 * r, 0), 0.4 * r)
        if kind == "polygon":
            count = self.randint(3, 7)
            return Polygon([Vec2(r, 0).rotated(math.tau * (i + self.uniform(0, 0.4)) / count) for i in range(count)])
        return Circle(r) if kind == "circle" else Polygon([(Vec2(*p) - (1.5, 1.5)) * (r / 2.13) for p in ELL])

    def add(self, geometry, position=(0, 0), velocity=(0, 0), **keywords):
        return self.world.add_body(geometry, self.vector(*position), velocity=self.vector(*velocity), **keywords)

    def add_floor(self, **keywords):
        return self.add(self.box(400 * self.size + 400, 2), (0, -1), kind="static", **keywords)

    def add_room(self, radius, **keywords):
        """A convex room about the origin, which holds a circle of 0.7 of that radius."""
        count, turn = self.choice([4, 5, 8, 32, 128]), self.random()
        corners = [Vec2(radius, 0).rotated(turn + math.tau * i / count) for i in range(count)]
        if self.random() < 0.5:
            return self.add(self.chain(corners, loop=True), kind="static", **keywords)
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
            self.add(Polygon([self.vector(*p) for p in (a, b, b * 1.2, a * 1.2)]), kind="static", **keywords)

    def add_crowd(self, count, speed, material):
        """Bodies that are apart, within 3 sizes of the origin."""
        bodies = []
        for x, y in self.sample([(x, y) for x in (-1.5, 0, 1.5) for y in (-1.5, 0, 1.5)], count):
            velocity = Vec2(self.uniform(0, speed), 0).rotated(self.uniform(0, 7))
            keywords = {"angle": self.uniform(0, 7), "angular_velocity": self.uniform(-0.5, 0.5) * speed / self.size}
            place = (x * self.size, y * self.size)
            bodies.append(self.add(self.geometry(self.size), place, velocity, **keywords, **material()))
        return bodies

    def add_stack(self, count, ratio):
        """Boxes of one size, each of up to `ratio` kg."""
        shape = self.box(self.size, self.size)
        return [self.add(shape, (0, (i + 0.5) * self.size), mass=self.spread(1, ratio)) for i in range(count)]

    def add_mechanism(self, kinds, count, origin=(0, 0)):
        """A chain or a tree that hangs from the world, with masses of 1 to 1,000 kg. It collides with nothing."""
        self.world.ignore("mechanism", "mechanism")
        bodies, branching, heaviest = [], self.choice([0, 0.5]), self.spread(1, 1000)
        for i in range(count):
            parent = self.choice(bodies) if bodies and self.random() < branching else bodies[-1] if bodies else None
            start, way = parent.position if parent else self.vector(*origin), Vec2(1, 0).rotated(self.uniform(-2, 2))
            mass = heaviest if i == count - 1 else self.choice([1, self.spread(1, heaviest)])
            place = self.metres(start) + way * self.size
            body = self.add(self.geometry(self.size), place, mass=mass, layer="mechanism")
            self.join(self.choice(kinds), body, parent, start, body.position)
            bodies.append(body)
        return bodies

    def limb_genes(self):
        """Its parent, which end of that, its angle, length and width, and its range: each from 0 to 1."""
        return [self.random() for _ in range(6)]

    def add_creature(self, genes, is_round=False, motor=lambda: None, **keywords):
        """A tree of limbs just above y = 0. Those on one pin overlap, and collide as they do by default."""
        ends, bodies = [], []
        for parent, end, angle, length, _, _ in genes:
            start = ends[int(parent * len(ends))][end > 0.5] if ends else Vec2(0, 0)
            ends.append((start, start + Vec2((0.4 + 0.6 * length) * self.size, 0).rotated(math.tau * angle)))
        lift = Vec2(0, 0.15 * self.size - min(point.y for pair in ends for point in pair))
        for (p, q), (parent, _, _, _, width, most) in zip(ends, genes, strict=True):
            half, radius = p.distance_to(q) / 2 * self.meter, (0.04 + 0.09 * width) * self.size * self.meter
            shape = Capsule((-half, 0), (half, 0), radius) if is_round else Box(2 * half, 2 * radius)
            limb = self.add(shape, (p + q) / 2 + lift, angle=(q - p).angle() * self.up, **keywords)
            if bodies:
                limits = (-0.3 - 1.2 * most, 0.3 + 1.2 * most)
                other = bodies[int(parent * len(bodies))]
                self.world.add_joint(Hinge(other, limb, self.vector(*(p + lift)), limits=limits, motor=motor()))
            bodies.append(limb)
        return bodies

    def center_of_mass(self, bodies):
        total = sum(body.mass for body in bodies)
        return self.metres(sum((body.center_of_mass * (body.mass / total) for body in bodies), Vec2(0, 0)))

    def join(self, kind, body, parent, start, end):
        middle, axis, length = (start + end) / 2, Vec2(1, 0).rotated(self.uniform(0, 7)), self.size * self.meter
        near, far, travel = start + (end - start) * 0.2, start + (end - start) * 0.8, (-0.3 * length, 0.2 * length)
        if kind == "gear":
            self.world.add_joint(Gear(body, parent, self.uniform(-2, 2)))
        joint = {
            "limited hinge": lambda: Hinge(body, parent, middle, limits=(-self.random(), self.random())),
            "weld": lambda: Weld(body, parent, middle),
            "slider": lambda: Slider(body, parent, middle, axis, limits=travel),
            "wheel": lambda: Wheel(body, parent, middle, axis, limits=travel, spring=None),
            "rod": lambda: Distance(body, parent, far, near),
            "rope": lambda: Distance(body, parent, far, near, limits=(0, 0.7 * length)),
        }.get(kind, lambda: Hinge(body, parent, middle))()
        self.world.add_joint(joint)

    def watch(self, seconds, measure):
        return [(self.world.step(), measure())[1] for _ in range(round(seconds / self.world.dt))]

    def kinetic_energy(self, bodies):
        twice = sum(b.mass * b.velocity.length() ** 2 + b.inertia * b.angular_velocity**2 for b in bodies)
        return twice / 2 / self.meter**2

    def energy(self, bodies):
        """A velocity is that of the last substep, so the height that goes with it is half a substep back."""
        back = min(self.world.dt, 1 / 60) / 8
        heights = (b.mass * self.metres(b.center_of_mass - b.velocity * back).y for b in bodies)
        return self.kinetic_energy(bodies) + self.g * sum(heights)

    def gap(self, joint):
        """How far a joint is from what it holds, in metres."""
        offset = joint.anchor_b - joint.anchor_a
        if isinstance(joint, Gear):
            return 0
        if isinstance(joint, Distance):
            low, high = joint.limits or (joint.length, joint.length)
            return max(low - offset.length(), offset.length() - high, 0) / self.meter
        if isinstance(joint, Slider | Wheel):
            low, high = joint.limits
            return max(abs(offset.cross(joint.axis)), low - joint.translation, joint.translation - high) / self.meter
        return offset.length() / self.meter
