"""Senses: what a character finds around it at one moment.

Vectors here are two numbers in its own frame: along the level, toward +x, and up.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

from physics.engine import Body, Contact, Shape
from physics.values.geometry import Box
from physics.values.vec2 import Vec2

SKIN = 0.01  # m; a gap or an overlap this small is a touch
LAUNCH_SPEED = 1.0  # m/s; a smaller kick from the ground does not take it off the ground
LONGEST_PAUSE = 0.1  # s between two calls of `control` that it makes up for


class Hit:
    __slots__ = ("fraction", "normal_along", "normal_up", "point", "shape")

    def __init__(self, shape: Shape, point: Vec2, normal: tuple[float, float], fraction: float) -> None:
        self.shape = shape
        self.point = point
        self.fraction = fraction
        self.normal_along, self.normal_up = normal


def is_character(body: Body) -> bool:
    if body.kind != "dynamic" or not body.fixed_rotation:
        return False
    shapes = body.shapes
    return begins_with_a_character(shapes)


def begins_with_a_character(shapes: tuple[Shape, ...]) -> bool:
    return bool(shapes) and isinstance(shapes[0].data, dict) and "may_jump_until" in shapes[0].data


@lru_cache(maxsize=256)
def _box(width: float, height: float, center: Vec2) -> Box:
    return Box(width, height, center=center)


@lru_cache(maxsize=16)
def _frame(gravity: Vec2, scale: float) -> tuple[float, float, float, float, float]:
    """The size of its gravity, and the unit vectors up and along."""
    x, y = gravity.normalized() * (1 if scale < 0 else -1)
    return gravity.length() * abs(scale), x, y, *max((y, -x), (-y, x))


def own_shape(body: Body) -> Shape:
    """Give the box of a character's body, which also keeps its settings."""
    shapes = body.shapes
    if not begins_with_a_character(shapes):
        raise ValueError(f"{body!r} is no longer a character: its first shape has been removed, or has other data")
    return shapes[0]


class Senses:
    """What a character can tell of its surroundings. It holds the character's place, velocity and memory."""

    def __init__(self, body: Body, *, keep_feet: bool = False) -> None:
        world = body.world
        shape = own_shape(body)
        box = shape.geometry
        memory = shape.data.copy()
        if not isinstance(box, Box) or box.angle:
            raise ValueError(f"a character's shape must be an upright Box, but that of {body!r} is {box!r}")
        self.body = body
        self.world = world
        self.shape = shape
        self.box = box
        self.angle = body.angle
        self.memory: dict[str, Any] = memory

        self.gravity, self.up_x, self.up_y, self.right_x, self.right_y = _frame(world.gravity, body.gravity_scale)
        self.meter = world.units_per_meter
        self.level = math.cos(memory["max_slope"]) - 1e-9
        self.skin = SKIN * self.meter if SKIN * self.meter < box.height / 10 else box.height / 10
        elapsed = world.time - memory["time"]
        self.elapsed: float = LONGEST_PAUSE if elapsed > LONGEST_PAUSE else elapsed if elapsed > 0.0 else 0.0
        self.along, self.rise = self.local(body.velocity)
        self.position = body.position
        self.shift_along = 0.0
        self.shift_up = 0.0

        self.passed: list[Body | Shape] = [body]  # by casts: itself, and then any characters on its head
        self.solid: list[Contact] = []
        self.is_in_field = False
        for contact in body.contacts:
            if contact.shape_b.sensor or contact.shape_a.sensor:
                self.is_in_field |= contact.shape_b.field is not None
            else:
                self.solid.append(contact)
                if is_character(contact.b) and self.local(contact.normal)[1] > 0.9:
                    self.passed.append(contact.b)
        if box.height != memory["height"] or box.center != (0, 0) or memory.get("offset"):
            self._take_new_box(keep_feet)

    def _take_new_box(self, keep_feet: bool) -> None:
        """Keep its feet where they were, unless the game has put them on the ground itself."""
        memory = self.memory
        box = self.box
        offset = self.local(box.center.rotated(self.angle))[1]  # of the box's middle over the body's
        growth = (box.height - memory["height"]) / 2 - (offset - memory.get("offset", 0.0))
        if growth and self.body.alive:
            hit = self.cast(0.0, -2 * self.skin, trim=self.skin)
            if keep_feet or not (hit and hit.normal_up >= self.level and abs(growth) > 2 * self.skin):
                self.position = self.body.position = self.position + self.vector(0.0, growth)
        memory.update(width=box.width, height=box.height, offset=offset)
        self.shape.data = dict(memory)

    def local(self, vector: Vec2) -> tuple[float, float]:
        x, y = vector
        return x * self.right_x + y * self.right_y, x * self.up_x + y * self.up_y

    def vector(self, along: float, up: float) -> tuple[float, float]:
        return along * self.right_x + up * self.up_x, along * self.right_y + up * self.up_y

    def cast(
        self,
        along: float,
        up: float,
        *,
        start: tuple[float, float] | None = None,
        trim: float = 0.0,
        solid_only: bool = False,
        box: Box | None = None,
    ) -> Hit | None:
        """The first thing that would stop that move of its box, with `trim` taken off the top and the bottom."""
        box = box or (_box(self.box.width, self.box.height - 2 * trim, self.box.center) if trim else self.box)
        (x, y) = self.position
        passed = self.passed
        if start or self.shift_along or self.shift_up:
            x, y = self.position + self.vector(self.shift_along, self.shift_up) + self.vector(*start or (0.0, 0.0))
        dx, dy = self.vector(along, up)
        while hit := self.world.cast(box, (x, y), (x + dx, y + dy), angle=self.angle, ignore=passed):
            body, shape, point, normal, fraction = hit
            side = shape.one_way
            holds = side is None or (not solid_only and normal.dot(side.rotated(body.angle).normalized()) > 0.3)
            if holds and self.shape.can_touch(shape):
                return Hit(shape, point, self.local(normal), fraction)
            passed = [*passed, shape]
        return None

    def velocity_of(self, hit: Hit) -> tuple[float, float]:
        body = hit.shape.body
        belt = hit.shape.surface_velocity
        if belt == (0, 0) and body.kind == "static":
            return 0.0, 0.0
        velocity = body.velocity_at(hit.point)
        return self.local(velocity if belt == (0, 0) else velocity + belt.rotated(body.angle))

    def step_over(self, along: float) -> float:
        """How far up it must go to make that move, or 0 if that is too far or leads to no floor."""
        lift = self.memory["step_height"] + self.skin / 2
        if ceiling := self.cast(0.0, lift):
            lift *= ceiling.fraction
        if wall := self.cast(along, 0.0, start=(0.0, lift)):
            along *= 0.99 * wall.fraction
        top = self.cast(0.0, -lift, start=(along, lift))
        height = lift * (1 - top.fraction) if top and top.normal_up >= self.level else 0.0
        return height if height > self.skin / 10 else 0.0

    def find_ground(self) -> Hit | None:
        """What it stands on. Once it does, it stays with the ground over a crest or down a step.

        This also finds the `gap` to it, and its velocity as `carry` and `lift`.
        """
        memory = self.memory
        skin = self.skin
        if not self.body.alive:
            return None
        walking = memory["grounded"]
        support = not walking and any(self.local(contact.normal)[1] <= -self.level for contact in self.solid)
        # As far as a slope can have fallen away in a step, or a lift that has turned round.
        away = abs(self.along) * math.tan(memory["max_slope"]) + 2 * abs(memory["rise"])
        reach = 2 * skin + (memory["step_height"] + away * self.world.dt if walking else 0.0)
        ground = self.cast(0.0, -reach, trim=skin, solid_only=not (walking or support))
        self.gap = reach * ground.fraction - skin if ground else 0.0
        if ground and ground.normal_up < self.level:
            ground = self._foot_of(ground)
            self.gap = 0.0
        if ground is None:
            return None
        if is_character(ground.shape.body) and all(contact.b is not ground.shape.body for contact in self.solid):
            return None  # which carries only what it touches
        self.carry, self.lift = self.velocity_of(ground)
        parting = (self.along - self.carry) * ground.normal_along + (self.rise - self.lift) * ground.normal_up
        if parting > 0.1 * skin and self._is_pulled_up(ground):
            return None
        if not walking:
            return ground if (parting if support else abs(parting)) <= 0.1 * LAUNCH_SPEED * self.meter else None
        # A bump can turn up to half of its speed upward. More than that is a spring or a blow.
        thrown = min(parting, self.rise - memory["rise"])
        return ground if thrown <= LAUNCH_SPEED * self.meter + abs(self.along - memory["carry"]) / 2 else None

    def _foot_of(self, steep: Hit) -> Hit | None:
        """What stops it from sliding down that face: a floor, or a second face with which it makes a V."""
        side = math.copysign(2 * self.skin, steep.normal_along)
        foot = self.cast(side * steep.normal_up, -side * steep.normal_along)
        if foot is None or foot.normal_up >= self.level:
            return foot
        return Hit(foot.shape, foot.point, (0.0, 1.0), foot.fraction) if foot.normal_along * side < 0 else None

    def _is_pulled_up(self, ground: Hit) -> bool:
        """Whether forces, impulses and joints have outdone its weight since the last `control`."""
        memory = self.memory
        if not (self.elapsed or memory["grounded"]):
            return True  # as it was found to be, with no step since
        gain = self.rise - memory["rise"]
        gain += (
            math.fsum(c.impulse * self.local(c.normal)[1] for c in self.solid) / self.body.mass
        )  # less what contacts did
        if self.elapsed > 1.5 * self.world.dt:  # a bump in an earlier step has left no record
            turn = abs(ground.normal_along - memory.get("slope", 0.0))
            is_smooth = ground.shape.body.kind == "static" and turn < 0.01
            gain -= 0.0 if is_smooth else abs(self.along - memory["carry"]) / 2 + 0.1 * LAUNCH_SPEED * self.meter
        return bool(gain > (-0.01 * self.gravity * self.elapsed or 1e-3 * self.meter))
