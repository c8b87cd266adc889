"""Joint: what every joint has."""

from __future__ import annotations

from reprlib import repr as brief
from typing import Any

from physics.checks import flag, in_range, vector
from physics.engine.body import Body
from physics.engine.contacts.sleep import rouse
from physics.engine.joints.link import Link
from physics.engine.native import XY, cclass, cfunc, hot, vec2
from physics.engine.roster import rejoin
from physics.engine.solvers.motion import Motion
from physics.engine.tape import Tape
from physics.engine.tuning import HEAVIEST, HUGE
from physics.engine.vec import local_point, norm, world_point
from physics.values import Vec2


@cfunc
def checked_body(body: Any, name: str) -> Body:
    if not isinstance(body, Body):
        raise TypeError(f"{name} must be a body, not {brief(body)}")
    checked: Body = body
    return checked


@cfunc
def checked_force(force: Any, name: str) -> float:
    return HUGE if force is None else in_range(force, name, 0.0, HEAVIEST)


@cclass
class Joint:
    """The base of all joints. Make one of its kinds, and pass that to `World.add_joint`.

    A joint holds b against a: its angle, travel, motor and reaction are b's. When b is None it holds a against the
    world, and they are a's.
    """

    _link: Link
    _base: Body
    _held: Body
    _base_anchor: XY  # in each body's frame
    _held_anchor: XY
    _built_angle: float
    _axis: XY  # in the base's frame
    _break_force: float
    _collide: bool
    _alive: bool
    _serial: int  # orders the joints; 0 until it is added
    __weakref__: object

    def __init__(self) -> None:
        raise TypeError("Joint is the base of Hinge, Slider, Wheel, Distance, Weld, Gear and Drag: make one of those")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} between {self.a!r} and {self.b or 'the world'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.copying import reduce_joint

        return reduce_joint(self)

    @property
    def a(self) -> Body:
        """The first body."""
        return self._bodies()[0]

    @property
    def b(self) -> Body | None:
        """The second body, or None for the world."""
        return None if len(self._bodies()) == 1 else self._held

    @property
    def alive(self) -> bool:
        """True from when it is added until it is removed or breaks."""
        return self._alive

    @property
    def anchor_a(self) -> Vec2:
        """Where it is fixed to a, as a world point."""
        return self._anchor_on(self.a)

    @property
    def anchor_b(self) -> Vec2:
        """Where it is fixed to b or to the world, as a world point."""
        return self._anchor_on(self._other(self.a))

    @property
    def reaction_force(self) -> Vec2:
        """The force with which it held its body in the last step, in kg·units/s²."""
        return vec2((self._link.reaction[0], self._link.reaction[1]))

    @property
    def reaction_torque(self) -> float:
        """The torque with which it held its body in the last step, about the anchor, in kg·units²/s²."""
        return self._link.reaction[2]

    @property
    def collide(self) -> bool:
        """Whether its two bodies collide with each other."""
        return self._collide

    @collide.setter
    def collide(self, collide: bool) -> None:
        checked = flag(collide, "collide")
        self._require_editable()
        self._collide = checked
        if self._alive:
            rejoin(self)

    @property
    def break_force(self) -> float | None:
        """It breaks when its reaction force (for a Gear, torque) passes this, in kg·units/s². None never breaks."""
        return None if self._break_force == HUGE else self._break_force

    @break_force.setter
    def break_force(self, break_force: float | None) -> None:
        checked = checked_force(break_force, "break_force")
        self._require_editable()
        self._break_force = checked
        self._retune()

    @cfunc
    def _join(self, a: Any, b: Any, collide: Any, break_force: Any) -> None:
        if self._link is not None:
            raise TypeError("a joint can be set up only once")
        first = checked_body(a, "a")
        first._require_editable()
        if b is None:
            self._base, self._held = first._world._frame, first
        else:
            self._base, self._held = first, checked_body(b, "b")
            self._held._require_editable()
            if b is a:
                raise ValueError(f"b must be another body than a, but both are {a!r}")
            if self._held._world is not first._world:
                raise ValueError(f"b, {b!r}, is in another world than a")
        self._collide, self._break_force = flag(collide, "collide"), checked_force(break_force, "break_force")
        self._built_angle = self._held._angle - self._base._angle
        self._link = Link()
        self._link.joint, self._link.all_rows, self._link.rows, self._link.most_force = self, [], [], HUGE

    @cfunc
    def _anchor_at(self, anchor: Any) -> None:
        point = vector(anchor, "anchor")
        self._base_anchor, self._held_anchor = (
            local_point(self._base._pose, point),
            local_point(self._held._pose, point),
        )

    @cfunc
    def _anchor_on(self, body: Body) -> Vec2:
        return vec2(world_point(body._pose, self._held_anchor if body is self._held else self._base_anchor))

    @cfunc
    def _bodies(self) -> list[Body]:
        return [self._held] if self._base is self._held._world._frame else [self._base, self._held]

    @hot
    def _other(self, body: Body) -> Body:
        return self._held if body is self._base else self._base

    @cfunc
    def _require_editable(self) -> None:
        if self._serial != 0 and not self._alive:
            raise ValueError(f"{self!r} has been removed or has broken, so it cannot be changed")
        self._held._world._require_idle()

    @cfunc
    def _retune(self) -> None:
        self._tune()
        self._link.retuned()
        self._held._world._links.breakable |= self._break_force != HUGE
        if self._alive:
            rouse(self._base)
            rouse(self._held)

    @cfunc
    def _tune(self) -> None:
        """Pass the settings on to the link and its rows."""

    @cfunc
    def _aim(self, motion: Motion) -> None:
        """Point the rows, for where the bodies are now."""

    @cfunc
    def _load(self) -> float:
        """What `break_force` is compared with."""
        return norm((self._link.reaction[0], self._link.reaction[1]))

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        tape.make_room(16)  # with some for the kinds of joint
        self._base_anchor, self._built_angle = tape.xy(self._base_anchor), tape.real(self._built_angle)
        self._collide, self._break_force = tape.truth(self._collide), tape.real(self._break_force)
