"""Senses: what a character finds around it at one moment.

Vectors here are two numbers in its own frame: along the level, the way that a positive speed walks, and up.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from physics.engine import Body, Contact, Shape
from physics.values.geometry import Box
from physics.values.vec2 import Vec2

PEBBLE = 0.1  # of its mass; a small loose thing that is lighter is no more than a bump on what it lies on
GRAVITY = 10.0  # m/s²
SKIN = 0.01  # m; a gap or an overlap this small is a touch
STILL_SHARE = 0.1  # of a threshold: a speed under that is as good as none
LAUNCH_SPEED = 1.0  # m/s; a smaller kick from the ground does not take it off the ground
LONGEST_PAUSE = 0.1  # s between two calls of `control` that it makes up for
EASING_SPEED = 3.0  # m/s; the engine may move it this fast with no velocity, to undo overlap


class Hit:
    __slots__ = ("fraction", "normal_along", "normal_up", "point", "shape")

    def __init__(self, shape: Shape, point: Vec2, normal: tuple[float, float], fraction: float) -> None:
        self.shape = shape
        self.point = point
        self.fraction = fraction
        self.normal_along, self.normal_up = normal

    def slope(self) -> float:
        return -self.normal_along / self.normal_up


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
def frame_of(gravity: Vec2, scale: float) -> tuple[float, float, float, float]:
    """Give the unit vectors up, which is against gravity, and along, which is toward +x."""
    x, y = gravity.normalized() * (1 if scale < 0 else -1)
    return x, y, *max((y, -x), (-y, x))


def size_of(body: Body) -> float:
    left, bottom, right, top = body.bounds
    return max(right - left, top - bottom)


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

        gravity = world.gravity
        scale = body.gravity_scale
        frame: Sequence[float] = memory.get("frame") or frame_of(gravity, scale)
        self.up_x, self.up_y, self.right_x, self.right_y = frame
        gravity_along, gravity_up = self.local(gravity)
        self.gravity = -scale * gravity_up
        self.gravity_along = scale * gravity_along
        self.meter = world.units_per_meter
        self.level = math.cos(memory["max_slope"]) - 1e-9
        self.skin: float = SKIN * self.meter if SKIN * self.meter < box.height / 10 else box.height / 10
        elapsed = world.time - memory["time"]
        self.elapsed: float = LONGEST_PAUSE if elapsed > LONGEST_PAUSE else elapsed if elapsed > 0.0 else 0.0
        self.along, self.rise = self.local(body.velocity)
        self.position = body.position
        self.shift_along = 0.0
        self.shift_up = 0.0
        self.slip = self._find_slip(elapsed)

        self.passed: list[Body | Shape] = [body]  # by casts: itself, and then any characters on its head
        self.solid: list[Contact] = []
        self.normals: list[tuple[float, float]] = []  # of those, out of it
        self.is_in_field = False
        for contact in body.contacts:
            if contact.shape_b.sensor or contact.shape_a.sensor:
                self.is_in_field |= contact.shape_b.field is not None
            else:
                self.solid.append(contact)
                self.normals.append(normal := self.local(contact.normal))
                if normal[1] > 0.9 and is_character(contact.b):
                    self.passed.append(contact.b)
        if box.height != memory["height"] or box.center != (0, 0) or memory.get("offset"):
            self._take_new_box(keep_feet)

    def _find_slip(self, elapsed: float) -> float:
        """Give how far it is along from where `control` sent it. If it has been put elsewhere, forget the ground."""
        memory = self.memory
        if "sent" not in memory:
            return 0.0
        x, y, velocity_x, velocity_y = memory["sent"]
        x = self.position[0] - x - velocity_x * elapsed
        y = self.position[1] - y - velocity_y * elapsed
        speeds = math.hypot(velocity_x, velocity_y) + math.hypot(self.along, self.rise) + EASING_SPEED * self.meter
        if math.hypot(x, y) > speeds * elapsed + self.box.height / 2:
            memory.update(grounded=False, carry=0.0, may_jump_until=-1.0, rise=0.0, push=0.0)
            return 0.0
        slip: float = x * self.right_x + y * self.right_y
        return slip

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

    def felt_gravity(self) -> float:
        """Give the size of its gravity, or of the Earth's where only a field pulls it."""
        return abs(self.gravity) or GRAVITY * self.meter

    def local(self, vector: Sequence[float]) -> tuple[float, float]:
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
        x, y = self.position
        passed = self.passed
        if start or self.shift_along or self.shift_up:
            start_along, start_up = start or (0.0, 0.0)
            dx, dy = self.vector(self.shift_along + start_along, self.shift_up + start_up)
            x += dx
            y += dy
        end = x + along * self.right_x + up * self.up_x, y + along * self.right_y + up * self.up_y
        while hit := self.world.cast(box, (x, y), end, angle=self.angle, ignore=passed):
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
        along, up = self.local(body.velocity_at(hit.point))
        if belt == (0, 0):
            return along, up
        belt_along, belt_up = self.local(belt.rotated(body.angle))
        speed = belt_along * hit.normal_up - belt_up * hit.normal_along  # only the part along the surface drags
        return along + speed * hit.normal_up, up - speed * hit.normal_along

    def step_over(self, along: float) -> float:
        """How far up it must go to make that move, or 0 if that is too far or leads to no floor."""
        lift: float = self.memory["step_height"] + self.skin / 2
        if ceiling := self.cast(0.0, lift):
            lift *= ceiling.fraction
        if wall := self.cast(along, 0.0, start=(0.0, lift)):
            along *= 0.99 * wall.fraction
        top = self.cast(0.0, -lift, start=(along, lift))
        if top is None or not self.is_floor(top):
            return 0.0
        height = lift * (1 - top.fraction)
        if height > self.skin / 10:
            return height
        return 0.0 if wall else 0.1 * self.skin  # the edge of the next plank, which is too low to measure

    def is_floor(self, hit: Hit) -> bool:
        """Whether it can stand there: on a gentle slope, or anywhere on top of a loose thing no higher than a step."""
        if hit.normal_up >= self.level:
            return True
        body = hit.shape.body
        return hit.normal_up > 0.0 and body.kind == "dynamic" and size_of(body) < 2 * self.memory["step_height"]

    def find_ground(self) -> Hit | None:
        """What it stands on. Once it does, it stays with the ground over a crest or down a step.

        This also finds the `gap` to it, the `footing` that it gives, and that one's velocity as `carry` and `lift`.
        """
        memory = self.memory
        skin = self.skin
        if not self.body.alive:
            return None
        walking = memory["grounded"]
        if not (walking or self.solid) and abs(self.rise) > LAUNCH_SPEED * self.meter:
            return None
        support = not walking and any(up <= -self.level for _, up in self.normals)
        # As far as a slope can have fallen away in a step, or a lift that has turned round.
        away = abs(self.along) * math.tan(memory["max_slope"]) + 2 * abs(memory["rise"])
        reach = 2 * skin + (memory["step_height"] + away * self.world.dt if walking else 0.0)
        ground = self.cast(0.0, -reach, trim=skin, solid_only=not (walking or support))
        self.gap = reach * ground.fraction - skin if ground else 0.0
        if ground and not self.is_floor(ground):
            ground = self._foot_of(ground)
            self.gap = 0.0
        if ground is None:
            return None
        footing: Hit | None = ground
        if (under := ground.shape.body).kind == "dynamic":
            if is_character(under) and all(contact.b is not under for contact in self.solid):
                return None  # which carries only what it touches
            footing = self.footing_on(ground)
        if footing is None:
            return None
        self.footing = footing
        self.carry, self.lift = self.velocity_of(footing)
        return None if self._is_leaving(ground, is_supported=support) else ground

    def _is_leaving(self, ground: Hit, *, is_supported: bool) -> bool:
        """Whether it moves off its footing faster than walking explains."""
        memory = self.memory
        footing = self.footing
        parting = (self.along - self.carry) * footing.normal_along + (self.rise - self.lift) * footing.normal_up
        if parting > STILL_SHARE * self.skin and self._is_pulled_up(ground):
            return True
        if not memory["grounded"]:
            return (parting if is_supported else abs(parting)) > STILL_SHARE * LAUNCH_SPEED * self.meter
        # A bump can turn up to half of its speed upward. More than that is a spring or a blow.
        thrown = min(parting, self.rise - memory["rise"])
        return bool(thrown > LAUNCH_SPEED * self.meter + abs(self.along - memory["carry"]) / 2)

    def is_pebble(self, body: Body) -> bool:
        is_light = body.kind == "dynamic" and body.mass <= PEBBLE * self.body.mass
        return is_light and not body.joints and size_of(body) < self.box.height and not is_character(body)

    def footing_on(self, ground: Hit) -> Hit | None:
        """Give what it would push off there. Through a pebble, that is whatever the pebble lies on, if anything."""
        footing = ground if ground.normal_up >= self.level else Hit(ground.shape, ground.point, (0.0, 1.0), 0.0)
        seen = [self.body]
        while self.is_pebble(body := footing.shape.body):
            seen.append(body)
            solid = [contact for contact in body.contacts if not contact.shape_b.sensor and contact.b not in seen]
            lowest = min(solid, key=lambda contact: self.local(contact.normal)[1], default=None)
            if lowest is None or self.local(lowest.normal)[1] >= 0.0:
                return None
            footing = Hit(lowest.shape_b, lowest.point, (0.0, 1.0), 0.0)
        return footing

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
        return bool(gain > (-0.01 * self.felt_gravity() * self.elapsed or 1e-3 * self.meter))
