"""Character: a player for platform games. It needs only the public interface, so copy it and make it your own.

It is a box with no friction that cannot turn. The engine makes it push, weigh and get pushed. Two ideas do the rest:

- It moves in the frame of its ground and its own `up`. senses.py finds that frame, and moves.py looks ahead in it with
  `World.cast`, and sets the velocity to follow the ground.
- Every push has its reaction. It gains speed only from its ground, which footing.py pushes back, or in clear air.

It keeps all that it knows in its shape's `data`, and replaces that rather than changing it. So it goes wherever its
world goes: into copies, snapshots and files. Saved worlds hold those keys, so one that is added needs a default.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, cast

from physics.character.moves import Moves
from physics.character.senses import LAUNCH_SPEED, Senses, begins_with_a_character, frame_of, own_shape
from physics.engine import Body, Shape, World
from physics.values.checks import direction, flag, in_range, not_negative, number, positive, vector
from physics.values.geometry import Box
from physics.values.vec2 import Point, Vec2

CRUSHING_DEPTH = 0.05  # of its size
CRUSHING_LOAD = 25.0  # of its own weights

_CHECKS: dict[str, Callable[[Any, str], float]] = {
    "step_height": not_negative,
    "max_slope": lambda value, name: in_range(value, name, 0, 1.5),
    "acceleration": positive,
    "air_control": lambda value, name: in_range(value, name, 0, 1),
    "early_jump": not_negative,
    "late_jump": not_negative,
}


class _Setting:
    """An attribute that is a number in its memory."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, character: Character | None, owner: type | None = None) -> float:
        found: Any = self if character is None else own_shape(character.body).data[self.name]
        return cast(float, found)

    def __set__(self, character: Character, value: float) -> None:
        shape = own_shape(character.body)
        shape.data = shape.data | {self.name: _CHECKS[self.name](value, self.name)}


def _checked_size(size: Point) -> tuple[float, float]:
    width, height = vector(size, "size")
    return positive(width, "size"), positive(height, "size")


def _checked_up(up: Point | None, world: World) -> Vec2 | None:
    if up is None and world.gravity == (0, 0):
        raise ValueError("up cannot be None in a world with no gravity. Seen from above, use a body's floor_friction")
    return None if up is None else Vec2(*direction(up, "up")).normalized()


class Character:
    """A player whose middle is at `position`, and whose `size` is (width, height). Call `control` before each step.

    The keywords from `step_height` on are attributes, and can be changed in play.
    """

    __slots__ = ("__weakref__", "_body")

    step_height = _Setting("The highest step that it climbs: a quarter of its height unless given.")
    max_slope = _Setting("The steepest slope that it walks on, in radians.")
    acceleration = _Setting("How fast it gains and loses speed, and so how hard it pushes: 50 heights/s² unless given.")
    air_control = _Setting("The share of its `acceleration` that it has in the air.")
    early_jump = _Setting("A jump counts up to this many seconds before it lands.")
    late_jump = _Setting("A jump counts up to this many seconds after it leaves the ground.")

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
        up: Point | None = None,
    ) -> None:
        if not isinstance(world, World):
            raise TypeError(f"world must be a World, not {world!r}")
        upright = _checked_up(up, world)
        width, height = _checked_size(size)
        given = {
            "step_height": height / 4 if step_height is None else in_range(step_height, "step_height", 0, height),
            "max_slope": max_slope,
            "acceleration": 50 * height if acceleration is None else acceleration,
            "air_control": air_control,
            "early_jump": early_jump,
            "late_jump": late_jump,
        }
        settings = {"width": width, "height": height} | {name: _CHECKS[name](given[name], name) for name in given}
        x, y = upright if upright and world.gravity == (0, 0) else world.gravity
        angle = math.atan(-x / y) if y else math.pi / 2
        self._body = world.add_body(
            Box(width, height), position, angle=angle, mass=mass, fixed_rotation=True, friction=0, layer=layer
        )
        # As `control` last left it: `rise` is its upward speed, and `carry` the ground's along the level.
        memory = {"time": world.time - world.dt, "grounded": False, "rise": 0.0, "carry": 0.0, "facing": 1}
        self._body.shapes[0].data = settings | memory | {"jump": 0.0, "jump_until": -1.0, "may_jump_until": -1.0}
        if upright:
            self._turn_up(upright, upright if world.gravity == (0, 0) else -world.gravity, right=None)

    def __repr__(self) -> str:
        return f"<Character of {self._body!r}>"

    def __getstate__(self) -> Any:
        return object.__getstate__(self)  # the oldest protocols of pickle ask a class with slots to say so

    @classmethod
    def of(cls, body: Body) -> Character:
        """The character whose body this is: in a world from `World.copy` or `load`, say."""
        if not isinstance(body, Body):
            raise TypeError(f"body must be a body, not {body!r}")
        if not begins_with_a_character(body.shapes):
            raise ValueError(f"body must be that of a Character, but {body!r} is not")
        character = cls.__new__(cls)
        character._body = body
        return character

    @property
    def body(self) -> Body:
        """Its body, whose `data` is yours. To move it or throw it, set the position or the velocity."""
        return self._body

    @property
    def up(self) -> Vec2 | None:
        """The way that its head points, or None for against gravity. Setting it turns the body, and pulls nothing.

        While it turns by up to a right angle at a time, a positive speed goes on round the same way. After a greater
        turn, that is toward +x again.
        """
        frame = own_shape(self.body).data.get("frame")
        return Vec2(frame[0], frame[1]) if frame else None

    @up.setter
    def up(self, up: Point | None) -> None:
        body = self._controllable()
        upright = _checked_up(up, body.world)
        old = own_shape(body).data.get("frame") or frame_of(body.world.gravity, body.gravity_scale)
        self._turn_up(upright, Vec2(*old[:2]), Vec2(*old[2:]))

    def _turn_up(self, up: Vec2 | None, old: Vec2, right: Vec2 | None) -> None:
        body = self.body
        frame = frame_of(-up, 1.0) if up else frame_of(body.world.gravity, body.gravity_scale)
        new = Vec2(*frame[:2])
        if right and new.dot(old) > -1e-9:
            hand = math.copysign(1, right.cross(old))
            frame = new.x, new.y, hand * new.y, -hand * new.x
        shape = own_shape(body)
        if turn := math.atan2(old.cross(new), old.dot(new)):
            body.nudge((0, 0), turn)
        shape.data = shape.data | {"frame": list(frame) if up else None}

    @property
    def jumped(self) -> bool:
        """Whether it took off in the last `control`: the time to play the sound."""
        return bool(own_shape(self.body).data.get("jumped"))

    @property
    def size(self) -> Vec2:
        """Its width and height. Setting it keeps its feet where they are; ask `fits` before it grows."""
        box = Senses(self.body).box
        return Vec2(box.width, box.height)

    @size.setter
    def size(self, size: Point) -> None:
        box = Box(*_checked_size(size))
        shape = own_shape(self.body)
        if shape.geometry != box:
            shape.geometry = box
            Senses(self.body, keep_feet=True)

    def fits(self, size: Point) -> bool:
        """Whether it could take that size here, as when standing up."""
        (width, height) = _checked_size(size)
        senses = Senses(self.body)
        box = senses.box
        slack = senses.skin / 4
        wider = (width - box.width) / 2 - slack
        taller = height - box.height - slack
        narrow = min(width, box.width)
        if taller > 0 and senses.cast(0.0, taller, box=Box(narrow, box.height, center=box.center)):
            return False
        slim = Box(narrow, height - min(2 * slack, height / 2), center=box.center)
        start = (0.0, (height - box.height) / 2)
        return wider <= 0 or not any(senses.cast(side * wider, 0.0, start=start, box=slim) for side in (-1, 1))

    @property
    def ground(self) -> Shape | None:
        """The shape that it stands or walks on, or None."""
        ground = Senses(self.body).find_ground()
        return ground.shape if ground else None

    @property
    def on_ground(self) -> bool:
        """Whether it stands or walks on something."""
        return self.ground is not None

    @property
    def wall(self) -> int:
        """The side on which it is against something that it cannot climb: -1, 1, or 0 for neither."""
        senses = Senses(self.body)
        for side in (senses.memory["facing"], -senses.memory["facing"]):
            hit = senses.cast(side * senses.skin, 0.0)
            if hit and hit.normal_up < senses.level:
                if not (senses.find_ground() and senses.step_over(side * senses.skin)):
                    return int(side)
        return 0

    @property
    def crushed(self) -> bool:
        """Whether it is squeezed from opposite sides: into what it touches, or steadily by 25 times its weight."""
        senses = Senses(self.body)
        solid = [contact for contact in senses.solid if contact.points]
        depth = max(CRUSHING_DEPTH * min(senses.box.width, senses.box.height), 3 * senses.skin)
        load = CRUSHING_LOAD * self.body.mass * senses.felt_gravity() * senses.world.dt
        return any(
            -min(p.separation for p in one.points) - min(p.separation for p in other.points) > depth
            or (min(one.impulse, other.impulse) > load and max(one.speed, other.speed) < LAUNCH_SPEED * senses.meter)
            for i, one in enumerate(solid)
            for other in solid[:i]
            if one.normal.dot(other.normal) < -0.5
        )

    def control(self, speed: float, *, jump: float = 0.0, drop: bool = False) -> None:
        """Walk at `speed` along the level, toward +x, relative to what it stands on.

        `jump` is a take-off speed, or 0. `drop` takes it down through the one-way shapes that it stands on.
        """
        speed = number(speed, "speed")
        jump = not_negative(jump, "jump")
        drop = flag(drop, "drop")
        Moves(self._controllable()).control(speed, jump, drop)

    def _controllable(self) -> Body:
        body = self._body
        if not body.alive or body.kind != "dynamic":
            raise ValueError(f"{body!r} cannot be controlled: a character's body must be dynamic, and in its world")
        return body
