"""Body: a rigid thing with a place, a velocity and shapes."""

from __future__ import annotations

from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.checks import flag, in_range, not_negative, number, vector, vector_within
from physics.engine.collision.queries import checked_geometry
from physics.engine.contacts.events import contacts_of, ground_of
from physics.engine.contacts.sleep import rouse, send_to_sleep
from physics.engine.mass import reweigh
from physics.engine.native import XY, XYA, Pose, cclass, cfunc, final, hot, kernel, vec2
from physics.engine.roster import attach_shapes, change_kind, teleport
from physics.engine.shape import Shape, new_shapes
from physics.engine.tape import Tape
from physics.engine.tuning import DYNAMIC, HEAVIEST, LARGEST, STATIC
from physics.engine.vec import along, cross, local_point, minus, origin_of, pose_at, rotate, turn_of, world_point
from physics.geometry import Chain, Geometry
from physics.values import Contact, Contacts, Point, Vec2

if TYPE_CHECKING:
    from physics.engine.joints.joint import Joint
    from physics.engine.piece import Piece
    from physics.engine.world import World

KIND_NAMES = ("static", "kinematic", "dynamic")


@cfunc
def checked_kind(kind: Any) -> int:
    if not isinstance(kind, str) or kind not in KIND_NAMES:
        error = ValueError if isinstance(kind, str) else TypeError
        raise error(f"kind must be 'dynamic', 'static' or 'kinematic', not {brief(kind)}")
    return KIND_NAMES.index(kind)


@cfunc
def checked_mass(mass: Any) -> float:
    return 0.0 if mass is None else in_range(mass, "mass", 1.0 / HEAVIEST, HEAVIEST)


@final
@cclass
class Body:
    """A rigid body, made by `World.add_body`. Lengths are in the world's units, and angles in radians."""

    _row: int  # where its numbers begin in the solver's arrays; 0 unless it is awake
    _kind: int
    _colours: int  # a bit for each colour that its contacts have taken in this step
    _center: XY  # of mass, in the world
    _inverse_mass: float
    _inverse_inertia: float
    _move: XYA  # of its centre in this step: first as foreseen, then as solved
    _moved: XYA  # in the step before
    _swing: float  # the greatest of its pieces'
    _id: int
    _velocity: XY
    _spin: float
    _pose: Pose  # of its origin. With the angle, this is where it is; the centre follows from it
    _angle: float
    _local_center: XY
    _last: XYA  # its centre and angle at the start of this step, or of the last
    _force: XYA
    _banked: XYA  # impulse from `advance` that is waiting for a step
    _acceleration: XYA  # in this step, from gravity and forces
    _gravity_scale: float
    _damping: float
    _angular_damping: float
    _rest: float  # s that it has been slow enough to sleep
    _extent: float  # from its centre to its furthest solid point
    _core: float  # the least of its solid pieces'
    _stop: float  # the fraction of this step at which something stops it
    _suspect: bool  # this step did not go as foreseen, so it must be swept
    _alive: bool
    _fixed_rotation: bool
    _lone: Piece | None  # its piece, if it moves and has just one: a short cut past the list
    _pieces: list[Piece]  # of all its shapes, in order
    _joints: list[Joint]
    _mass: float
    _inertia: float
    _given_mass: float  # or 0
    _world: World
    _data: Any
    __weakref__: object

    def __init__(self) -> None:
        raise TypeError("bodies are made by world.add_body")

    def __repr__(self) -> str:
        x, y = origin_of(self._pose)
        return f"<Body {self._id}, {KIND_NAMES[self._kind] if self._alive else 'removed'}, at ({x:g}, {y:g})>"

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.copying import reduce_body

        return reduce_body(self)

    @property
    def id(self) -> int:
        """A number that no other body of its world has, and that copies and saved files keep."""
        return self._id

    @property
    def world(self) -> World:
        """The world that made it. A body keeps its world alive."""
        return self._world

    @property
    def alive(self) -> bool:
        """False once it has been removed. It can then be read, and only its `data` can be changed."""
        return self._alive

    @property
    def data(self) -> Any:
        """Anything of yours, such as a sprite."""
        return self._data

    @data.setter
    def data(self, data: Any) -> None:
        self._data = data

    @property
    def kind(self) -> str:
        """One of "dynamic" (moved by forces), "kinematic" (by its velocity alone) and "static" (not at all)."""
        return KIND_NAMES[self._kind]

    @kind.setter
    def kind(self, kind: str) -> None:
        checked = checked_kind(kind)
        self._require_editable()
        for piece in self._pieces:
            if checked == DYNAMIC and isinstance(piece.shape._geometry, Chain):
                raise ValueError(f"kind cannot be 'dynamic' for {self!r}: it has a Chain, which has no mass")
        if checked != self._kind:
            change_kind(self, checked)

    @property
    def position(self) -> Vec2:
        """Where its origin is. Setting it moves the body at once, through anything in between."""
        return vec2(origin_of(self._pose))

    @position.setter
    def position(self, position: Point) -> None:
        checked = vector(position, "position")
        self._require_editable()
        teleport(self, checked, self._angle)

    @property
    def angle(self) -> float:
        """In radians from +x toward +y, never wrapped. Setting it turns the body about its origin."""
        return self._angle

    @angle.setter
    def angle(self, angle: float) -> None:
        checked = number(angle, "angle")
        self._require_editable()
        teleport(self, origin_of(self._pose), checked)

    @property
    def draw_position(self) -> Vec2:
        """Its position for drawing: between the last two steps, as far as `World.advance` has got."""
        if self._lag() == 0.0:
            return self.position
        center = along(self._center, minus((self._last[0], self._last[1]), self._center), self._lag())
        return vec2(minus(center, rotate(self._local_center, turn_of(self.draw_angle))))

    @property
    def draw_angle(self) -> float:
        """Its angle for drawing, in radians, to go with `draw_position`."""
        return self._angle + (self._last[2] - self._angle) * self._lag()

    @property
    def velocity(self) -> Vec2:
        """Of its centre of mass, in units/s."""
        return vec2(self._velocity)

    @velocity.setter
    def velocity(self, velocity: Point) -> None:
        checked = vector(velocity, "velocity")
        self._require_editable()
        self._set_motion(checked, self._spin)

    @property
    def angular_velocity(self) -> float:
        """In rad/s. It stays 0 while `fixed_rotation` is on."""
        return self._spin

    @angular_velocity.setter
    def angular_velocity(self, angular_velocity: float) -> None:
        checked = number(angular_velocity, "angular_velocity")
        self._require_editable()
        self._set_motion(self._velocity, checked)

    @property
    def mass(self) -> float:
        """In kg; 0 unless it is dynamic. Setting it overrides the shapes' densities, and None goes back to them."""
        return self._mass

    @mass.setter
    def mass(self, mass: float | None) -> None:
        checked = checked_mass(mass)
        self._require_editable()
        self._given_mass = checked
        self._reweighed()

    @property
    def inertia(self) -> float:
        """Its moment of inertia about the centre of mass, in kg·units²; 0 unless it is dynamic."""
        return self._inertia

    @property
    def center_of_mass(self) -> Vec2:
        """As a world point. For a static or kinematic body it is the origin."""
        return vec2(self._center)

    @property
    def fixed_rotation(self) -> bool:
        """True keeps its angle as it is."""
        return self._fixed_rotation

    @fixed_rotation.setter
    def fixed_rotation(self, fixed_rotation: bool) -> None:
        checked = flag(fixed_rotation, "fixed_rotation")
        self._require_editable()
        self._fixed_rotation = checked
        self._set_motion(self._velocity, self._spin)
        self._reweighed()

    @property
    def gravity_scale(self) -> float:
        """The multiple of the world's gravity that acts on it."""
        return self._gravity_scale

    @gravity_scale.setter
    def gravity_scale(self, gravity_scale: float) -> None:
        checked = number(gravity_scale, "gravity_scale")
        self._require_editable()
        if checked != self._gravity_scale:
            self._gravity_scale = checked
            rouse(self)

    @property
    def damping(self) -> float:
        """In 1/s: left alone, its velocity falls as exp(-damping × time)."""
        return self._damping

    @damping.setter
    def damping(self, damping: float) -> None:
        checked = not_negative(damping, "damping")
        self._require_editable()
        self._damping = checked

    @property
    def angular_damping(self) -> float:
        """In 1/s: as `damping`, for its angular velocity."""
        return self._angular_damping

    @angular_damping.setter
    def angular_damping(self, angular_damping: float) -> None:
        checked = not_negative(angular_damping, "angular_damping")
        self._require_editable()
        self._angular_damping = checked

    @property
    def awake(self) -> bool:
        """False while it sleeps, and for a static body. Setting it also sets all that it touches or is joined to."""
        return self._row != 0

    @awake.setter
    def awake(self, awake: bool) -> None:
        checked = flag(awake, "awake")
        self._require_editable()
        if checked:
            rouse(self)
        elif not self._world._allow_sleep:
            raise ValueError("awake cannot be False in a world with allow_sleep=False")
        else:
            send_to_sleep(self)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """Its shapes, oldest first."""
        return tuple([piece.shape for piece in self._pieces if piece.index == 0])

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Its joints, oldest first."""
        return tuple(self._joints)

    @property
    def contacts(self) -> Contacts:
        """What touched it in the last step, sensors too. In each contact, `a` is this body."""
        return contacts_of(self)

    @property
    def ground(self) -> Contact | None:
        """The contact that holds it up, or None: the most level one within 60° of level. `b` is the ground."""
        return ground_of(self)

    def add_shape(
        self,
        geometry: Geometry,
        *,
        density: float | None = None,
        friction: float = 0.6,
        restitution: float = 0.0,
        sensor: bool = False,
        layer: str = "default",
        one_way: Point | None = None,
        surface_velocity: Point = (0.0, 0.0),
    ) -> Shape:
        """Add one geometry, given in the body's frame. The keywords are the attributes of `Shape`."""
        self._require_editable()
        geometries = [checked_geometry(geometry, "geometry")]
        shapes = new_shapes(self, geometries, density, friction, restitution, sensor, layer, one_way, surface_velocity)
        self._require_editable()
        attach_shapes(self, shapes)
        return shapes[0]

    def apply_force(self, force: Point, at: Point | None = None) -> None:
        """Push, in kg·units/s², at a world point or the centre of mass, for the next `step` or `advance`."""
        push = vector_within(force, "force", HEAVIEST)
        self._add_force(push, self._moment(push, at), "force", force)

    def apply_torque(self, torque: float) -> None:
        """Twist, in kg·units²/s², for the next `step` or `advance`."""
        self._add_force((0.0, 0.0), in_range(torque, "torque", -HEAVIEST, HEAVIEST), "torque", torque)

    def apply_impulse(self, impulse: Point, at: Point | None = None) -> None:
        """Strike, in kg·units/s, at a world point or the centre of mass. The velocity changes at once."""
        push = vector_within(impulse, "impulse", HEAVIEST)
        moment = self._moment(push, at)
        self._require_editable()
        velocity, spin = along(self._velocity, push, self._inverse_mass), self._spin + moment * self._inverse_inertia
        if max(abs(velocity[0]), abs(velocity[1]), abs(spin)) > LARGEST:
            raise ValueError(f"impulse {brief(impulse)} would take {self!r} beyond the speed limit of {LARGEST:g}")
        self._set_motion(velocity, spin)

    def to_world(self, point: Point) -> Vec2:
        """The world point that lies at `point` in the body's frame."""
        return vec2(world_point(self._pose, vector(point, "point")))

    def to_local(self, point: Point) -> Vec2:
        """A world point, in the body's frame."""
        return vec2(local_point(self._pose, vector(point, "point")))

    @hot
    def _require_editable(self) -> None:
        if not self._alive:
            raise ValueError(f"{self!r} has been removed, so it cannot be changed or joined")
        self._world._require_idle()

    @cfunc
    def _lag(self) -> float:
        return self._world._lag if self._row != 0 else 0.0

    @cfunc
    def _moment(self, push: XY, at: Any) -> float:
        return 0.0 if at is None else cross(minus(vector(at, "at"), self._center), push)

    @cfunc
    def _add_force(self, push: XY, torque: float, name: str, given: Any) -> None:
        self._require_editable()
        total: XYA = (self._force[0] + push[0], self._force[1] + push[1], self._force[2] + torque)
        if max(abs(total[0]), abs(total[1]), abs(total[2])) > HEAVIEST:
            raise ValueError(f"{name} {brief(given)} would take the load on {self!r} beyond the limit of {HEAVIEST:g}")
        if self._kind == DYNAMIC and (push[0] != 0.0 or push[1] != 0.0 or torque != 0.0):
            self._force, self._world._has_forces = total, True
            rouse(self)

    @hot
    def _require_movable(self, velocity: XY, spin: float) -> None:
        if self._kind == STATIC and (velocity[0] != 0.0 or velocity[1] != 0.0 or spin != 0.0):
            raise ValueError(
                f"a static body cannot have velocity {velocity} and angular_velocity {spin}: use kind='kinematic'"
            )

    @hot
    def _set_motion(self, velocity: XY, spin: float) -> None:
        self._require_movable(velocity, spin)
        if self._fixed_rotation:
            spin = 0.0
        if velocity[0] != self._velocity[0] or velocity[1] != self._velocity[1] or spin != self._spin:
            self._velocity, self._spin = velocity, spin
            rouse(self)

    @cfunc
    def _reweighed(self) -> None:
        self._world._restructured()
        if self._kind == DYNAMIC:
            reweigh(self)
            rouse(self)

    @kernel
    def _put(self, pose: Pose, angle: float) -> None:
        self._pose, self._angle = pose, angle
        self._center = world_point(pose, self._local_center)

    @hot
    def _forget_last_move(self) -> None:
        """After a change that no step made: neither drawing nor recycled contacts may go by the last one."""
        self._last = (self._center[0], self._center[1], self._angle)
        for piece in self._pieces:
            for pair in piece.pairs:
                pair.life = 0.0

    @kernel
    def _pose_after(self, fraction: float) -> Pose:
        """Its pose part of the way through its move."""
        turn = turn_of(self._last[2] + self._move[2] * fraction)
        center = along((self._last[0], self._last[1]), (self._move[0], self._move[1]), fraction)
        origin = minus(center, rotate(self._local_center, turn))
        return origin[0], origin[1], turn[0], turn[1]

    @hot
    def _exchange(self, tape: Tape) -> None:
        tape.make_room(22)
        origin, angle = tape.xy(origin_of(self._pose)), tape.real(self._angle)
        if tape.reading:
            self._put(pose_at(origin, angle), angle)
        self._velocity, self._spin = tape.xy(self._velocity), tape.real(self._spin)
        self._last, self._force, self._banked = tape.xya(self._last), tape.xya(self._force), tape.xya(self._banked)
        self._gravity_scale, self._rest = tape.real(self._gravity_scale), tape.real(self._rest)
        self._damping, self._angular_damping = tape.real(self._damping), tape.real(self._angular_damping)
        self._kind, self._given_mass = tape.integer(self._kind), tape.real(self._given_mass)
        self._fixed_rotation = tape.truth(self._fixed_rotation)
        self._data = tape.thing(self._data)
