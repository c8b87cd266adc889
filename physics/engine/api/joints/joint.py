"""Joint: what every joint has."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.api.body import checked_body
from physics.engine.core.native import cclass, cfunc, edits, guarded, vec2
from physics.engine.core.portable import set_subclass_state, subclass_state
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import local_point, world_point
from physics.engine.state.axis import AxisConstraint
from physics.engine.state.body import BodyState
from physics.engine.state.joint import JointState
from physics.values.checks import flag, in_range, number, vector
from physics.values.limits import HEAVIEST
from physics.values.vec2 import Vec2

if TYPE_CHECKING:
    from physics.engine.api.body import Body
    from physics.engine.api.world import World


@cfunc
def checked_force(force: Any, name: str) -> float:
    return HUGE if force is None else in_range(force, name, 0.0, HEAVIEST)


@cclass
@guarded
class Joint:
    """The base of all joints. Make one of its kinds, and pass that to `World.add_joint`.

    A joint holds b against a: its angle, travel, motor and reaction are b's. When b is None it holds a against the
    world, and they are a's.
    """

    _record: JointState
    _world: World
    _data: Any
    _a: Body
    _b: Body | None
    __weakref__: object

    def __init__(self) -> None:
        raise TypeError("Joint is the base of Hinge, Slider, Wheel, Distance, Weld, Gear, Pulley and Drag: make one")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} between {self.a!r} and {self.b or 'the world'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.engine.api.persistence.copying import reduce_joint

        return reduce_joint(self)

    def __deepcopy__(self, memo: Any) -> Any:
        from physics.engine.api.persistence.copying import copy_member

        return copy_member(self, memo)

    def __getstate__(self) -> Any:
        return subclass_state(self, Joint)

    def __setstate__(self, state: Any) -> None:
        set_subclass_state(self, state)

    @property
    def id(self) -> int:
        """A number that no other joint of its world has, and that copies and saved files keep. 0 until it is added."""
        return self._record.id

    @property
    def data(self) -> Any:
        """Anything of yours. Copies and files treat it as they do a body's."""
        return self._data

    @data.setter
    def data(self, data: Any) -> None:
        self._data = data

    @property
    def a(self) -> Body:
        """The first body."""
        return self._a

    @property
    def b(self) -> Body | None:
        """The second body, or None for the world."""
        return self._b

    @property
    def alive(self) -> bool:
        """True from when it is added until it is removed or breaks."""
        return self._record.alive

    @property
    def anchor_a(self) -> Vec2:
        """Where it is fixed to a, as a world point."""
        return self._anchor_on(self._record.bodies()[0])

    @property
    def anchor_b(self) -> Vec2:
        """Where it is fixed to b or to the world, as a world point."""
        return self._anchor_on(self._record.base if self._record.to_world else self._record.held)

    @property
    def reaction_force(self) -> Vec2:
        """The force with which it held its body in the last step, in kg·units/s²."""
        return vec2((self._record.reaction[0], self._record.reaction[1]))

    @property
    def reaction_torque(self) -> float:
        """The torque with which it held its body in the last step, about the anchor, in kg·units²/s²."""
        return self._record.reaction[2]

    @property
    def collide(self) -> bool:
        """Whether its two bodies collide with each other."""
        return self._record.collide

    @collide.setter
    def collide(self, collide: bool) -> None:
        self._editable().collide = flag(collide, "collide")
        if self._record.alive:
            self._world._simulation.rejoin(self._record)

    @property
    def break_force(self) -> float | None:
        """It breaks when its reaction force (for a Gear, torque) passes this, in kg·units/s². None never breaks."""
        return None if self._record.break_force == HUGE else self._record.break_force

    @break_force.setter
    def break_force(self, break_force: float | None) -> None:
        self._editable().break_force = checked_force(break_force, "break_force")
        self._retune()

    @property
    def break_torque(self) -> float | None:
        """It breaks when its reaction torque passes this, either way, in kg·units²/s². None never breaks."""
        return None if self._record.break_torque == HUGE else self._record.break_torque

    @break_torque.setter
    def break_torque(self, break_torque: float | None) -> None:
        self._editable().break_torque = checked_force(break_torque, "break_torque")
        self._retune()

    @property
    def motor_speed(self) -> float:
        """Its motor's speed. Setting this is quicker than making a new `Motor`. With no motor it is a ValueError."""
        return self._motor("motor_speed").motor_speed

    @motor_speed.setter
    def motor_speed(self, motor_speed: float) -> None:
        checked = number(motor_speed, "motor_speed")
        self._motor("motor_speed")
        self._editable()
        self._set_motor_speed(checked)

    @property
    def max_motor_force(self) -> float | None:
        """The same for its motor's `max_force`."""
        force = self._motor("max_motor_force").motor_force
        return None if force == HUGE else force

    @max_motor_force.setter
    def max_motor_force(self, max_motor_force: float | None) -> None:
        checked = checked_force(max_motor_force, "max_motor_force")
        self._motor("max_motor_force")
        self._editable()
        self._set_motor_force(checked)

    @property
    def motor_force(self) -> float:
        """The force or torque of its motor alone in the last step, without that of a limit or a spring."""
        return self._record.motor_reaction

    @edits
    def _move(self, old: Any, twin: Any) -> None:
        """Go over from a body to its twin, which has the same frame."""
        joint = self._editable()
        new: Body = twin

        base = new._record if self._a is old and not joint.to_world else joint.base
        held = joint.held if base is new._record else new._record
        self._world._simulation.reattach(joint, base, held)
        self._set_ends(new if self._a is old else self._a, new if self._b is old else self._b)

    @cfunc
    def _motor(self, name: str) -> AxisConstraint:
        if self._record.motor is None:
            raise ValueError(f"{self!r} has no motor, and so no {name}")
        return self._record.motor_axis

    @cfunc
    def _set_motor_speed(self, speed: float) -> None:
        if speed != self._record.motor_axis.motor_speed:
            self._world._simulation.set_motor_speed(self._record, speed)

    @cfunc
    def _set_motor_force(self, force: float) -> None:
        axis = self._record.motor_axis
        if force != axis.motor_force:
            is_switched: bool = force == 0.0 or axis.motor_force == 0.0
            axis.motor_force = force
            if is_switched:
                self._retune()
            else:
                self._world._simulation.set_motor_speed(self._record, axis.motor_speed)

    @cfunc
    def _join(self, a: Any, b: Any, collide: Any, break_force: Any, break_torque: Any, data: Any) -> None:
        if self._record is not None:
            raise TypeError("a joint can be set up only once")
        first = checked_body(a, "a")
        second: Body | None = None if b is None else checked_body(b, "b")
        first._editable()
        if second is not None:
            second._editable()
            if b is a:
                raise ValueError(f"b must be another body than a, but both are {a!r}")
            if second._world is not first._world:
                raise ValueError(f"b, {b!r}, is in another world than a")
        collides = flag(collide, "collide")
        strength = checked_force(break_force, "break_force")
        torque = checked_force(break_torque, "break_torque")
        self._adopt(first, second)
        self._record.break_torque = torque
        self._data = data
        self._record.collide = collides
        self._record.break_force = strength

    @cfunc
    def _adopt(self, a: Body, b: Body | None) -> None:
        self._world = a._world
        joint = self._record = self._new_record()
        joint.to_world = b is None
        self._set_ends(a, b)
        joint.reference_angle = joint.held.angle - joint.base.angle
        joint.forget_pin_spring()
        joint.max_force = HUGE

    @cfunc
    def _set_ends(self, a: Body, b: Body | None) -> None:
        self._a = a
        self._b = b
        self._record.base = a._world._simulation.world_body if b is None else a._record
        self._record.held = a._record if b is None else b._record

    @cfunc
    def _new_record(self) -> JointState:
        raise NotImplementedError

    @cfunc
    def _anchor_at(self, anchor: Any) -> None:
        self._anchor_each(anchor, anchor, "anchor")

    @cfunc
    def _anchor_each(self, anchor_a: Any, anchor_b: Any, name_a: str) -> None:
        joint = self._record
        on_a = vector(anchor_a, name_a)
        on_b = vector(anchor_b, "anchor_b")
        joint.base_anchor = local_point(joint.base.pose, on_b if joint.to_world else on_a)
        joint.held_anchor = local_point(joint.held.pose, on_a if joint.to_world else on_b)

    @cfunc
    def _anchor_on(self, body: BodyState) -> Vec2:
        joint = self._record
        return vec2(world_point(body.pose, joint.held_anchor if body is joint.held else joint.base_anchor))

    @cfunc
    def _ran_out_of_memory(self) -> None:
        self._world._ran_out_of_memory()

    @cfunc
    def _editable(self) -> JointState:
        if self._record.id != 0 and not self._record.alive:
            raise ValueError(f"{self!r} has been removed or has broken, so it cannot be changed")
        self._world._idle()
        return self._record

    @cfunc
    def _retune(self) -> None:
        joint = self._record
        simulation = self._world._simulation
        if joint.alive:
            simulation.retune(joint)
            simulation.disturb_joined(joint)


@cfunc
def joint_kinds() -> dict[str, Any]:
    """List by name the engine's classes of joint that can be made."""
    family: list[Any] = [Joint]
    for kind in family:  # which grows as we go
        family += [child for child in kind.__subclasses__() if child.__module__.startswith("physics.engine.")]
    return {kind.__name__: kind for kind in family[1:] if "__init__" in vars(kind)}


@cfunc
def kind_of_joint(joint: Any) -> Any:
    """Find the joint's class, or the engine's class that it extends."""
    for kind in type(joint).__mro__:
        if kind.__module__.startswith("physics.engine."):
            return kind


@cfunc
def ends_of(joint: Joint) -> list[Any]:
    return [joint._a] if joint._b is None else [joint._a, joint._b]
