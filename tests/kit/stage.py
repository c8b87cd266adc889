"""A world for a Character, which is built and read in metres with y up, whatever units it has."""

from itertools import pairwise

from physics import Box, Chain, Character, Polygon, Vec2, World

G, DT, WIDTH, HEIGHT = 25, 1 / 60, 0.6, 1.6


class Stage:
    """It takes and gives metres with y up, whatever its world has."""

    def __init__(self, meter, gravity=G):
        self.meter, self.sign = meter, 1 if meter == 1 else -1
        self.world = World(self.of(0, -gravity), units_per_meter=meter)

    def of(self, x, y):
        return Vec2(x * self.meter, y * self.meter * self.sign)

    def back(self, vector):
        return Vec2(vector.x / self.meter, vector.y / self.meter * self.sign)

    def box(self, left, bottom, right, top, kind="static", **keywords):
        size = (right - left) * self.meter, (top - bottom) * self.meter
        return self.world.add_body(Box(*size), self.of((left + right) / 2, (bottom + top) / 2), kind=kind, **keywords)

    def ground(self, points, made_of="chain"):
        if made_of == "chain":
            self.world.add_body(Chain([self.of(*point) for point in points]), kind="static")
        for (x, y), (u, v) in pairwise(points) if made_of == "slabs" else ():
            if u > x:
                corners = (x, y), (u, v), (u, -50), (x, -50)
                self.world.add_body(Polygon([self.of(*corner) for corner in corners]), kind="static")

    def add_hero(self, x=0, y=0, **keywords):
        size = WIDTH * self.meter, HEIGHT * self.meter
        self.hero = Character(self.world, self.of(x, y + HEIGHT / 2), size, **keywords)
        return self.hero

    @property
    def feet(self):
        return self.back(self.hero.body.position) - (0, HEIGHT / 2)

    def play(self, seconds, speed=0, jump=0, drop=False, every=1):
        """Returns whether it was on the ground after each step. It is controlled before one step in `every`."""
        grounded = []
        for step in range(round(seconds / DT)):
            if step % every == 0:
                self.hero.control(speed * self.meter, jump=jump * self.meter, drop=drop)
            self.world.step()
            grounded.append(self.hero.on_ground)
        return grounded
