"""Character: a player for platform games. It needs only the public interface, so copy it and make it your own.

It is a box with no friction that cannot turn. The engine makes it push, weigh and get pushed. This module looks one
step ahead with `World.cast`, and sets its velocity to follow the ground.

It keeps all that it knows in its shape's `data`, and replaces that rather than changing it. So it goes wherever its
world goes: into copies, snapshots and files.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from physics.checks import flag, in_range, not_negative, number, positive, vector
from physics.engine import Body, RayHit, Shape, World
from physics.geometry import Box
from physics.values import Point, Vec2

SKIN = 0.01  # m; a gap or an overlap this small is a touch
DROP = 0.04  # m; far enough into a one-way shape that the next one along does not catch it
LAUNCH_SPEED = 1.0  # m/s; a smaller kick does not take it off the ground
CRUSHING_DEPTH, CRUSHING_LOAD = 0.05, 25.0  # as a share of its size, and in its own weights
LONGEST_PAUSE = 0.1  # s between two calls of `control` that it makes up for


class _Ground(NamedTuple):
    shape: Shape
    point: Vec2
    normal: Vec2
    gap: float

    def velocity(self) -> Vec2:
        body = self.shape.body
        return body.velocity_at(self.point) + self.shape.surface_velocity.rotated(body.angle)


class Character:
    """A player whose middle is at `position`, and whose `size` is (width, height). Call `control` before each step.

    It climbs steps of `step_height`, a quarter of its height unless given, and slopes of `max_slope` radians. It gains
    and loses speed at `acceleration`, 50 of its heights/s² unless given, which also sets how hard it pushes; in the
    air, at the share `air_control` of that. A jump counts up to `early_jump` s before it lands and `late_jump` s after
    it leaves.
    """

    def __init__(
        self,
        world: World,
        position: Point,
        size: Point,
        *,
        mass: float | None = None,
        layer: str = "default",
        step_height: float | None = None,
        max_slope: float = 0.87,
        acceleration: float | None = None,
        air_control: float = 0.5,
        early_jump: float = 0.1,
        late_jump: float = 0.1,
    ) -> None:
        if not isinstance(world, World):
            raise TypeError(f"world must be a World, not {world!r}")
        if world.gravity == (0, 0):
            raise ValueError("world must have gravity for a Character. Seen from above, use a body's floor_friction")
        width, height = (positive(side, "size") for side in vector(size, "size"))
        settings = {
            "width": width,
            "height": height,
            "step_height": height / 4 if step_height is None else in_range(step_height, "step_height", 0, height),
            "max_slope": in_range(max_slope, "max_slope", 0, 1.5),
            "acceleration": 50 * height if acceleration is None else positive(acceleration, "acceleration"),
            "air_control": in_range(air_control, "air_control", 0, 1),
            "early_jump": not_negative(early_jump, "early_jump"),
            "late_jump": not_negative(late_jump, "late_jump"),
        }
        angle = math.atan(-world.gravity.x / world.gravity.y) if world.gravity.y else math.pi / 2
        self._body = world.add_body(
            Box(width, height), position, angle=angle, mass=mass, fixed_rotation=True, friction=0, layer=layer
        )
        # As `control` last left it: `rise` is its upward speed, and `carry` the ground's along the level.
        memory = {"time": world.time - world.dt, "grounded": False, "rise": 0.0, "carry": 0.0, "facing": 1}
        self._shape.data = settings | memory | {"jump": 0.0, "jump_until": -1.0, "may_jump_until": -1.0}

    @classmethod
    def of(cls, body: Body) -> Character:
        """The character whose body this is: in a world from `World.copy` or `load`, say."""
        if not isinstance(body, Body):
            raise TypeError(f"body must be a body, not {body!r}")
        if not (body.shapes and isinstance(body.shapes[0].data, dict) and "may_jump_until" in body.shapes[0].data):
            raise ValueError(f"body must be that of a Character, but {body!r} is not")
        character = cls.__new__(cls)
        character._body = body
        return character

    @property
    def body(self) -> Body:
        """Its body, whose `data` is yours. To move it or throw it, set the position or the velocity."""
        return self._body

    @property
    def on_ground(self) -> bool:
        """Whether it stands or walks on something."""
        return self._ground() is not None

    @property
    def wall(self) -> int:
        """The side on which it is against something that it cannot climb: -1, 1, or 0 for neither."""
        for side in (self._data["facing"], -self._data["facing"]):
            move = self._right * (side * self._skin)
            hit = self._cast(self.body.position, move)
            if hit and not self._is_floor(hit.normal) and not (self.on_ground and self._step_over(move)):
                return int(side)
        return 0

    @property
    def crushed(self) -> bool:
        """Whether it is squeezed from opposite sides: into what it touches, or steadily by 25 times its weight."""
        body, world = self.body, self.body.world
        solid = [c for c in body.contacts if c.points and not c.shape_a.sensor and not c.shape_b.sensor]
        depth = max(CRUSHING_DEPTH * min(self._data["width"], self._data["height"]), 3 * self._skin)
        load = CRUSHING_LOAD * body.mass * self._gravity.length() * world.dt
        return any(
            -min(p.separation for p in one.points) - min(p.separation for p in other.points) > depth
            or (min(one.impulse, other.impulse) > load and max(one.speed, other.speed) < self._launch_speed)
            for i, one in enumerate(solid)
            for other in solid[:i]
            if one.normal.dot(other.normal) < -0.5
        )

    def control(self, speed: float, *, jump: float = 0.0, drop: bool = False) -> None:
        """Walk at `speed` along the level, toward +x, relative to what it stands on.

        `jump` is a take-off speed, or 0. `drop` takes it down through the one-way shapes that it stands on.
        """
        speed, jump, drop = number(speed, "speed"), not_negative(jump, "jump"), flag(drop, "drop")
        body, now = self.body, self.body.world.time
        if not body.alive or body.kind != "dynamic":
            raise ValueError(f"{body!r} cannot be controlled: a character's body must be dynamic, and in its world")
        elapsed, ground = min(max(now - self._data["time"], 0.0), LONGEST_PAUSE), self._ground()
        if jump:
            self._remember(jump=jump, jump_until=now + self._data["early_jump"])
        if ground:
            self._remember(may_jump_until=now + self._data["late_jump"])
            self._walk(ground, speed, elapsed)
        else:
            self._steer(speed, elapsed)

        if ground and drop and ground.shape.one_way and self._drop():
            ground = None
            self._remember(may_jump_until=-1.0, jump_until=-1.0)
        elif now <= min(self._data["jump_until"], self._data["may_jump_until"]):
            self._jump(ground)
            ground = None
            self._remember(may_jump_until=-1.0, jump_until=-1.0)
        facing = math.copysign(1, speed) if speed else self._data["facing"]
        self._remember(time=now, grounded=ground is not None, rise=body.velocity.dot(self._up), facing=facing)

    def _walk(self, ground: _Ground, speed: float, elapsed: float) -> None:
        body, up, right, under = self.body, self._up, self._right, ground.shape.body
        dt, carry = elapsed or body.world.dt, ground.velocity().dot(right)
        if under.kind != "dynamic" and self._data["grounded"]:
            body.velocity += right * (carry - self._data["carry"])  # when a platform turns round, so does it
        self._remember(carry=carry)
        if ground.gap > self._skin:
            body.position -= up * ground.gap

        # Speed up along the slope, and lose any speed away from it.
        forward = right - up * (ground.normal.dot(right) / ground.normal.dot(up))
        relative, most = body.velocity - ground.velocity(), self._data["acceleration"] * elapsed
        walk = relative.dot(right) + min(max(speed - relative.dot(right), -most), most)
        if under.kind == "dynamic":
            self._push_off(ground, forward * (walk - relative.dot(right)))
            parting = (body.velocity - ground.velocity()).dot(ground.normal)
            body.velocity -= up * (max(parting, 0.0) / ground.normal.dot(up) * under.mass / (under.mass + body.mass))
        else:
            body.velocity = ground.velocity() + forward * walk

        # With no friction to hold it on a slope, this does, and the ground bears all of its weight.
        grip = forward * (-body.mass * self._gravity.dot(forward) / forward.dot(forward))
        body.apply_force(grip)
        under.apply_force(-grip, ground.point)
        self._look_ahead(forward * ((body.velocity - ground.velocity()).dot(right) * dt), dt)

    def _look_ahead(self, move: Vec2, dt: float) -> None:
        """Aim over a slope that the coming move would run into, get onto a step, or stop at a wall."""
        body, up = self.body, self._up
        hit, fall = self._cast(body.position, move), self._gravity.length() * dt * dt  # at most, in the step
        if hit is None:
            return
        if self._is_floor(hit.normal):
            body.velocity += up * (((hit.fraction - 1) * move.dot(hit.normal) / hit.normal.dot(up) + fall) / dt)
        elif height := self._step_over(move):
            body.position += up * (height + fall)
            body.velocity -= up * (move.dot(up) / dt)
        elif hit.body.kind != "dynamic" and hit.normal.dot(up) > 0.01:  # it would ride up a steep slope
            body.position += move * hit.fraction
            body.velocity -= move / dt

    def _step_over(self, move: Vec2) -> float:
        """How far up it must go to make that move, or 0 if that is too far or leads to no floor."""
        start, up = self.body.position, self._up
        level, lift = move - up * move.dot(up), self._data["step_height"] + self._skin / 2
        if ceiling := self._cast(start, up * lift):
            lift *= ceiling.fraction
        if wall := self._cast(start + up * lift, level):
            level *= 0.99 * wall.fraction
        top = self._cast(start + up * lift + level, -up * lift)
        height = lift * (1 - top.fraction) if top and self._is_floor(top.normal) else 0.0
        return height if height > self._skin / 10 else 0.0

    def _steer(self, speed: float, elapsed: float) -> None:
        body, right, most = self.body, self._right, self._data["air_control"] * self._data["acceleration"] * elapsed
        change = min(max(self._data["carry"] + speed - body.velocity.dot(right), -most), most)
        ahead = self._cast(body.position, right * math.copysign(self._skin, change))
        if ahead is None or ahead.normal.dot(self._up) < 0.01 or self._is_floor(ahead.normal):
            body.velocity += right * change  # but not into a steep slope, which it would climb or cling to

    def _jump(self, ground: _Ground | None) -> None:
        body, up = self.body, self._up
        gain = up * max(
            self._data["jump"] + (ground.velocity().dot(up) if ground else 0.0) - body.velocity.dot(up), 0.0
        )
        body.velocity += gain
        if ground:
            under = ground.shape.body
            under.apply_impulse(-gain * min(body.mass, self._mass_under(ground, gain)), ground.point)

    def _drop(self) -> bool:
        body, move = self.body, -self._up * (DROP * self.body.world.units_per_meter)
        if self._cast(body.position, move, solid_only=True):
            return False
        body.drop_through()
        body.position += move
        return True

    def _push_off(self, ground: _Ground, change: Vec2) -> None:
        """Change its velocity relative to a dynamic body, which recoils. A light one takes no more than half."""
        mine, theirs = self.body.mass, self._mass_under(ground, change)
        recoil = mine / (mine + max(theirs, mine))
        self.body.velocity += change * (1 - recoil)
        ground.shape.body.apply_impulse(-change * (recoil * theirs), ground.point)

    def _mass_under(self, ground: _Ground, direction: Vec2) -> float:
        """The effective mass of the ground, for a push at its feet. It is 0 for what cannot be pushed."""
        under = ground.shape.body
        if under.kind != "dynamic":
            return 0.0
        lever = 0.0 if under.fixed_rotation else (ground.point - under.center_of_mass).cross(direction.normalized())
        return 1 / (1 / under.mass + lever * lever / under.inertia)

    def _ground(self) -> _Ground | None:
        """What it stands on. Once it does, it stays with the ground over a crest or down a step."""
        body, up, contact = self.body, self._up, self.body.ground
        if not body.alive:
            return None
        walking, skin, dt = self._data["grounded"], self._skin, body.world.dt
        # As far as a slope can have fallen away in a step, or a lift that has turned round.
        away = abs(body.velocity.dot(self._right)) * math.tan(self._data["max_slope"]) + 2 * abs(self._data["rise"])
        reach = 2 * skin + (self._data["step_height"] + away * dt if walking else 0.0)
        hit = self._cast(body.position, -up * reach, trim=skin, solid_only=not (walking or contact))
        if hit and self._is_floor(hit.normal):
            ground = _Ground(hit.shape, hit.point, hit.normal, reach * hit.fraction - skin)
        elif hit and contact and self._is_floor(-contact.normal):  # at the foot of something steep
            ground = _Ground(contact.shape_b, contact.point, -contact.normal, 0.0)
        else:
            return None
        parting = (body.velocity - ground.velocity()).dot(ground.normal)
        if not walking:
            return ground if (parting if contact else abs(parting)) <= 0.1 * self._launch_speed else None
        # A bump can turn up to half of its speed upward. More than that is a spring or a blast.
        thrown = min(parting, body.velocity.dot(up) - self._data["rise"])
        return (
            ground
            if thrown <= self._launch_speed + abs(body.velocity.dot(self._right) - self._data["carry"]) / 2
            else None
        )

    def _cast(self, start: Vec2, move: Vec2, *, trim: float = 0.0, solid_only: bool = False) -> RayHit | None:
        """The first thing that would stop its box, with `trim` taken off the top and the bottom."""
        body, box = self.body, Box(self._data["width"], self._data["height"] - 2 * trim)
        passed: list[Body | Shape] = [body]
        while hit := body.world.cast(box, start, start + move, angle=body.angle, ignore=passed):
            side = hit.shape.one_way
            holds = side is None or (not solid_only and hit.normal.dot(side.rotated(hit.body.angle).normalized()) > 0.3)
            if holds and self._shape.can_touch(hit.shape):
                return hit
            passed.append(hit.shape)
        return None

    def _is_floor(self, normal: Vec2) -> bool:
        return normal.dot(self._up) >= math.cos(self._data["max_slope"]) - 1e-9

    def _remember(self, **changes: Any) -> None:
        self._shape.data = self._data | changes

    @property
    def _data(self) -> dict[str, float]:
        data: dict[str, float] = self._shape.data
        return data

    @property
    def _shape(self) -> Shape:
        return self.body.shapes[0]

    @property
    def _gravity(self) -> Vec2:
        return self.body.world.gravity * self.body.gravity_scale

    @property
    def _up(self) -> Vec2:
        return -(self._gravity if self.body.gravity_scale else self.body.world.gravity).normalized()

    @property
    def _right(self) -> Vec2:
        x, y = self._up
        return max(Vec2(y, -x), Vec2(-y, x))

    @property
    def _skin(self) -> float:
        return min(SKIN * self.body.world.units_per_meter, self._data["height"] / 10)

    @property
    def _launch_speed(self) -> float:
        return LAUNCH_SPEED * self.body.world.units_per_meter
