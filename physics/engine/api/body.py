"""Body: a rigid thing with a place, a velocity and shapes."""

from __future__ import annotations

from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.engine.api.events import contacts_among, ground_of, pairs_of
from physics.engine.api.queries import checked_geometry
from physics.engine.api.results import Contacts
from physics.engine.api.shape import entered, handle_of, new_shape, new_shapes, with_mass
from physics.engine.api.teleporting import teleport_joined
from physics.engine.collision.aabb import EMPTY_AABB, union
from physics.engine.core.force_fields import Attractor, Fluid, Gravity
from physics.engine.core.native import AABB, XY, XYA, Four, cclass, cfunc, edits, final, guarded, hot, vec2
from physics.engine.core.record import copy_fields, public_attributes
from physics.engine.core.tuning import DEFAULT_FRICTION
from physics.engine.core.vec import (
    clamp,
    cross,
    left_of,
    local_point,
    minus,
    mul_add,
    mul_add3,
    origin_of,
    plus,
    rotate,
    rotation_of,
    world_point,
)
from physics.engine.state.body import DYNAMIC, KINEMATIC, STATIC, BodyState, new_body_state
from physics.engine.state.owner import Owner, owner_of
from physics.values.checks import flag, in_range, layer_name, not_negative, number, vector, vector_within
from physics.values.geometry import Chain, Geometry
from physics.values.limits import HEAVIEST, LARGEST
from physics.values.vec2 import Point, Vec2

if TYPE_CHECKING:
    from physics.engine.api.joints.joint import Joint
    from physics.engine.api.results import Contact
    from physics.engine.api.shape import Shape
    from physics.engine.api.world import World


NO_ID = -1  # of a body that `add_body` is still making
KIND_NAMES = ("static", "kinematic", "dynamic")
KIND_NUMBERS = dict(zip(KIND_NAMES, (STATIC, KINEMATIC, DYNAMIC), strict=True))
FURTHEST_PIXEL = 1e9  # a pygame Rect holds no more


@cfunc
def checked_kind(kind: Any) -> int:
    if not isinstance(kind, str) or kind not in KIND_NUMBERS:
        error = ValueError if isinstance(kind, str) else TypeError
        raise error(f"kind must be 'dynamic', 'static' or 'kinematic', not {brief(kind)}")
    return KIND_NUMBERS[kind]


@final
@cclass
@guarded
class Body:
    """A rigid body, made by `World.add_body`. Lengths are in the world's units, and angles in radians."""

    _record: BodyState
    _world: World
    _owner: Owner
    _data: Any
    _left: Any  # once it has been removed: for the record of each of its shapes, a weak reference and the `data`
    __weakref__: object

    def __init__(self) -> None:
        raise TypeError("bodies are made by world.add_body")

    def __repr__(self) -> str:
        x, y = origin_of(self._record.pose)
        layer = self._record.proxies[0].shape.layer if len(self._record.proxies) > 0 else "default"
        named = "" if layer == "default" else f" {layer!r}"
        return f"<Body {self.id}{named}, {self.kind if self.alive else 'removed'}, at ({x:g}, {y:g})>"

    def __deepcopy__(self, memo: Any) -> Any:
        from physics.engine.api.persistence.copying import copy_member

        return copy_member(self, memo)

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.engine.api.persistence.copying import reduce_body

        return reduce_body(self)

    def __setstate__(self, data: list[Any]) -> None:
        """Give a removed body its `data`, and then each of its shapes theirs."""
        handle: Any
        for handle, value in zip((self, *self.shapes), data, strict=True):
            handle.data = value

    @property
    def id(self) -> int:
        """A number that no other body of its world has, and that copies and saved files keep."""
        return self._record.id

    @property
    def world(self) -> World:
        """The world that made it. A body keeps its world alive."""
        return self._world

    @property
    def alive(self) -> bool:
        """False once it has been removed. It can then be read, and only its `data` can be changed."""
        return self._record.alive

    @property
    def data(self) -> Any:
        """Anything of yours, such as a sprite."""
        return self._data

    @data.setter
    def data(self, data: Any) -> None:
        self._data = data
        self._world._simulation.note_edit(self._record)

    @property
    def kind(self) -> str:
        """One of "dynamic" (moved by forces), "kinematic" (by its velocity alone) and "static" (not at all)."""
        return KIND_NAMES[self._record.kind]

    @kind.setter
    def kind(self, kind: str) -> None:
        checked = checked_kind(kind)
        self._editable()
        for proxy in self._record.proxies:
            if checked == DYNAMIC and isinstance(proxy.shape.geometry, Chain):
                raise ValueError(f"kind cannot be 'dynamic' for {self!r}: it has a Chain, which has no mass")
        if checked != self._record.kind:
            self._world._simulation.change_kind(self._record, checked)

    @property
    def enabled(self) -> bool:
        """While False it keeps its state and its joints, but they take no part in steps, queries or drawing."""
        return self._record.enabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        checked = flag(enabled, "enabled")
        if not self._editable().alive:
            self._record.enabled = checked
        elif checked != self._record.enabled:
            self._world._simulation.set_enabled(self._record, checked)

    @property
    def layer(self) -> str | None:
        """That of all its shapes, or None if they differ or it has none. Setting it sets them all."""
        layers = {shape.layer for shape in self._record.shapes()}
        return layers.pop() if len(layers) == 1 else None

    @layer.setter
    def layer(self, layer: str) -> None:
        checked = layer_name(layer, "layer")
        for shape in self._editable().shapes():
            if shape.layer != checked:
                self._world._simulation.set_layer(shape, checked)

    @property
    def position(self) -> Vec2:
        """Where its origin is. Setting it moves the body at once, through anything in between.

        A kinematic body that is set step after step is moving, and carries its riders.
        """
        return vec2(origin_of(self._record.pose))

    @position.setter
    def position(self, position: Point) -> None:
        checked = vector(position, "position")
        self._editable()
        self._world._simulation.teleport(self._record, checked, self._record.angle)

    @property
    def angle(self) -> float:
        """In radians from +x toward +y, never wrapped. Setting it turns the body about its origin."""
        return self._record.angle

    @angle.setter
    def angle(self, angle: float) -> None:
        checked = number(angle, "angle")
        self._editable()
        self._world._simulation.teleport(self._record, origin_of(self._record.pose), checked)

    @property
    def draw_position(self) -> Vec2:
        """Its position for drawing: between the last two steps, as far as `World.advance` has got."""
        x, y, _ = self._drawn()
        return vec2((x, y))

    @property
    def draw_angle(self) -> float:
        """Its angle for drawing, in radians, to go with `draw_position`."""
        return self._drawn()[2]

    def _on_screen(self, mapping: Any, scale: float) -> tuple[float, float, float, float]:
        """Give a sprite, in one call, its pixel plus a half, its turn anticlockwise, and the zoom of its image."""
        numbers: Four = mapping
        left, top, across, down = numbers
        x, y, angle = self._drawn()
        x = clamp(left + across * x + 0.5, -FURTHEST_PIXEL, FURTHEST_PIXEL)
        y = clamp(top + down * y + 0.5, -FURTHEST_PIXEL, FURTHEST_PIXEL)
        return x, y, (angle if down < 0.0 else -angle), scale * across

    @cfunc
    def _drawn(self) -> XYA:
        record = self._record
        lag = self._lag()
        if lag == 0.0:
            return record.pose[0], record.pose[1], record.angle
        now: XYA = (record.center[0], record.center[1], record.angle)
        x, y, angle = mul_add3(now, mul_add3(record.start, now, -1.0), lag)
        x, y = minus((x, y), rotate(record.local_center, rotation_of(angle)))
        return x, y, angle

    @property
    def velocity(self) -> Vec2:
        """Of its centre of mass, in units/s."""
        return vec2(self._weighed().velocity)

    @velocity.setter
    def velocity(self, velocity: Point) -> None:
        checked = vector(velocity, "velocity")
        self._editable()
        self._set_motion(checked, self._record.angular_velocity)

    @property
    def angular_velocity(self) -> float:
        """In rad/s. It stays 0 while `fixed_rotation` is on."""
        return self._record.angular_velocity

    @angular_velocity.setter
    def angular_velocity(self, angular_velocity: float) -> None:
        checked = number(angular_velocity, "angular_velocity")
        self._editable()
        self._set_motion(self._record.velocity, checked)

    @property
    def mass(self) -> float:
        """In kg; 0 unless it is dynamic. Setting it overrides the shapes' densities, and None goes back to them."""
        return self._weighed().mass

    @mass.setter
    def mass(self, mass: float | None) -> None:
        self._editable().given_mass = 0.0 if mass is None else in_range(mass, "mass", 1.0 / HEAVIEST, HEAVIEST)
        self._update_mass()

    @property
    def inertia(self) -> float:
        """About the centre of mass, in kg·units²; 0 unless it is dynamic. Setting None goes back to the shapes'."""
        return self._weighed().inertia

    @inertia.setter
    def inertia(self, inertia: float | None) -> None:
        self._editable().given_inertia = (
            0.0 if inertia is None else in_range(inertia, "inertia", 1.0 / HEAVIEST, HEAVIEST)
        )
        self._update_mass()

    @property
    def local_center(self) -> Vec2:
        """Its centre of mass in its own frame. Setting it keeps the inertia, and None goes back to the shapes'."""
        return vec2(self._weighed().local_center)

    @local_center.setter
    def local_center(self, local_center: Point | None) -> None:
        checked = None if local_center is None else vector(local_center, "local_center")
        self._editable().given_center = checked
        self._update_mass()

    @property
    def kinetic_energy(self) -> float:
        """Of its motion and its spin, in kg·units²/s²."""
        return self._weighed().kinetic_energy()

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The lowest x and y and the highest x and y of its shapes, or of its position if it has none."""
        x, y = origin_of(self._record.pose)
        bounds: AABB = (x, y, x, y) if len(self._record.proxies) == 0 else EMPTY_AABB
        for proxy in self._record.proxies:
            proxy.follow(self._record.pose)  # a removed body's may never have been placed
            bounds = union(bounds, proxy.aabb)
        return bounds

    @property
    def center_of_mass(self) -> Vec2:
        """As a world point. For a static or kinematic body it is the origin."""
        return vec2(self._weighed().center)

    @property
    def fixed_rotation(self) -> bool:
        """True keeps its angle as it is."""
        return self._record.fixed_rotation

    @fixed_rotation.setter
    def fixed_rotation(self, fixed_rotation: bool) -> None:
        self._editable().fixed_rotation = flag(fixed_rotation, "fixed_rotation")
        self._set_motion(self._record.velocity, self._record.angular_velocity)
        self._update_mass()

    @property
    def gravity_scale(self) -> float:
        """The multiple of gravity that acts on it: the world's, a `Gravity`'s and an `Attractor`'s."""
        return self._record.gravity_scale

    @gravity_scale.setter
    def gravity_scale(self, gravity_scale: float) -> None:
        checked = number(gravity_scale, "gravity_scale")
        if checked != self._editable().gravity_scale:
            self._record.gravity_scale = checked
            self._disturb()

    @property
    def damping(self) -> float:
        """In 1/s: left alone, its velocity falls as exp(-damping × time)."""
        return self._record.damping

    @damping.setter
    def damping(self, damping: float) -> None:
        self._editable().damping = not_negative(damping, "damping")

    @property
    def angular_damping(self) -> float:
        """In 1/s: as `damping`, for its angular velocity."""
        return self._record.angular_damping

    @angular_damping.setter
    def angular_damping(self, angular_damping: float) -> None:
        self._editable().angular_damping = not_negative(angular_damping, "angular_damping")

    @property
    def floor_friction(self) -> float:
        """For a game seen from above: the floor slows its sliding by this many units/s², and holds it against less.

        Its spin, as a speed at its radius of gyration, shares that limit, so sliding and turning end together.
        """
        return self._record.floor_friction

    @floor_friction.setter
    def floor_friction(self, floor_friction: float) -> None:
        checked = not_negative(floor_friction, "floor_friction")
        if checked != self._editable().floor_friction:
            self._record.floor_friction = checked
            self._record.floor_force = (0.0, 0.0, 0.0)
            self._disturb()

    @property
    def awake(self) -> bool:
        """False while it sleeps, and for a static body. Setting it also sets all that it touches or is joined to."""
        return bool(self._record.awake)

    @awake.setter
    def awake(self, awake: bool) -> None:
        checked = flag(awake, "awake")
        self._editable()
        if checked:
            self._world._simulation.islands.disturb(self._record)
        elif not self._world._simulation.state.allow_sleep:
            raise ValueError("awake cannot be False in a world with allow_sleep=False")
        else:
            self._world._simulation.islands.sleep_island(self._record)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """Its shapes, oldest first."""
        return tuple([handle_of(self, shape) for shape in self._record.shapes()])

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Its joints, oldest first."""
        return tuple([self._world._simulation.handles[joint] for joint in self._record.all_joints()])

    @property
    def contacts(self) -> Contacts:
        """What touched it in the last step, sensors too. In each contact, `a` is this body."""
        contacts: Contacts = contacts_among(pairs_of(self._record), self, self._world._idle())
        return contacts

    @property
    def ground(self) -> Contact | None:
        """The contact that holds it up, or None: the most level one within 60° of level. `b` is the ground."""
        simulation = self._world._idle()
        gravity = simulation.state.gravity
        if simulation.contacts.has_fields and self._record.alive:
            gravity = simulation.current_pipeline().fields.felt_gravity(self._record)
        ground: Contact | None = ground_of(self._record, gravity, simulation)
        return ground

    @edits
    def add_shape(
        self,
        geometry: Geometry,
        *,
        density: float | None = None,
        friction: float = DEFAULT_FRICTION,
        restitution: float = 0.0,
        sensor: bool = False,
        layer: str = "default",
        one_way: Point | None = None,
        surface_velocity: Point = (0.0, 0.0),
        rolling_resistance: float = 0.0,
        field: Fluid | Gravity | Attractor | None = None,
        data: Any = None,
    ) -> Shape:
        """Add one geometry, given in the body's frame. The keywords are the attributes of `Shape`."""
        keywords = locals()
        shapes = new_shapes(self, with_mass(self._editable().kind, [checked_geometry(geometry, "geometry")]), keywords)
        shapes[0]._data = data
        self._editable()
        self._world._simulation.add_shapes(self._record, entered(shapes))
        return shapes[0]

    @edits
    def apply_force(self, force: Point, at: Point | None = None) -> None:
        """Push, in kg·units/s², at a world point or the centre of mass, for the next `step` or `advance`."""
        push = vector_within(force, "force", HEAVIEST)
        self._add_force(push, self._moment(push, at), "force", force)

    @edits
    def apply_torque(self, torque: float) -> None:
        """Twist, in kg·units²/s², for the next `step` or `advance`."""
        self._add_force((0.0, 0.0), in_range(torque, "torque", -HEAVIEST, HEAVIEST), "torque", torque)

    @edits
    def apply_impulse(self, impulse: Point, at: Point | None = None, *, gradual: bool = False) -> None:
        """Strike, in kg·units/s, at a world point or the centre of mass. The velocity changes at once.

        A `gradual` one is spread over the next step instead, so that what holds the body can bear it as a load.
        """
        push = vector_within(impulse, "impulse", HEAVIEST)
        moment = self._moment(push, at)
        is_gradual = flag(gradual, "gradual")
        self._editable()
        velocity = mul_add(self._record.velocity, push, self._record.inverse_mass)
        spin = self._record.angular_velocity + moment * self._record.inverse_inertia
        if max(abs(velocity[0]), abs(velocity[1]), abs(spin)) > LARGEST:
            raise ValueError(f"impulse {brief(impulse)} would take {self!r} beyond the speed limit of {LARGEST:g}")
        if not is_gradual:
            self._set_motion(velocity, spin)
        elif self._record.kind == DYNAMIC and self._record.enabled:
            self._world._simulation.add_pending_impulse(self._record, (push[0], push[1], moment))

    @edits
    def teleport(self, position: Point, angle: float | None = None) -> None:
        """Move it and every dynamic body that is joined to it, as one piece, and stop and wake them."""
        origin = vector(position, "position")
        turned = self._record.angle if angle is None else number(angle, "angle")
        teleport_joined(self._world._simulation, self._editable(), origin, turned)

    @edits
    def nudge(self, offset: Point, turn: float = 0.0) -> None:
        """Add a little to its position and its angle. Unlike setting those, this is drawn as part of its motion."""
        record = self._record
        origin = vector(plus(origin_of(record.pose), vector(offset, "offset")), "its position plus offset")
        angle = number(record.angle + number(turn, "turn"), "its angle plus turn")
        start = self._editable().start
        self._world._simulation.teleport(record, origin, angle)
        if record.kind == DYNAMIC:
            record.start = start

    @edits
    def drop_through(self) -> None:
        """Let it fall through the one-way shapes that hold it now. They are solid to it again once it is clear."""
        self._world._simulation.drop_through(self._editable())

    def velocity_at(self, point: Point) -> Vec2:
        """The velocity of the part of it that is at a world point, in units/s.

        For a kinematic body this includes the motion that setting its position step after step has given it.
        """
        body = self._weighed()
        place = vector(point, "point")
        velocity = body.velocity_at(place)
        if body.kind == KINEMATIC and body.jumped_until == self._world._simulation.state.time:
            x, y, spin = body.jump_velocity
            velocity = plus(velocity, mul_add((x, y), left_of(minus(place, body.center)), spin))
        return vec2(velocity)

    def to_world(self, point: Point) -> Vec2:
        """The world point that lies at `point` in the body's frame."""
        return vec2(world_point(self._record.pose, vector(point, "point")))

    def to_local(self, point: Point) -> Vec2:
        """A world point, in the body's frame."""
        return vec2(local_point(self._record.pose, vector(point, "point")))

    @property
    def _given_mass(self) -> float:
        """Its mass if that was given, or else 0."""
        return self._record.given_mass

    @edits
    def _twin(self) -> Body:
        """Add a body with its frame, settings, `data`, `ignore`s and field of velocity, but no shapes or joints."""
        original = self._editable()
        simulation = self._world._simulation
        twin = new_body(self._world, original.kind, (0.0, 0.0), 0.0)
        record = twin._record
        copy_fields(original, record)
        record.local_center = original.local_center
        record.put(original.pose, original.angle)
        record.drop_forces()
        record.awake = False
        record.joint_acceleration = (0.0, 0.0, 0.0)
        twin._data = self._data
        simulation.handles[record] = twin
        simulation.add_body(record, [])
        for id in sorted(simulation.contacts.filter.bodies.get(original.id, ())):
            simulation.ignore_bodies(record, simulation.bodies[id], on=True)
        return twin

    @edits
    def _add_like(self, model: Any, geometry: Any) -> None:
        """Add a shape with the material, layer and `data` of another."""
        like: Shape = model
        shape = new_shape(self, geometry)
        copy_fields(like._record, shape._record)
        shape._data = like._data
        self._world._simulation.add_shapes(self._editable(), entered([shape]))

    @cfunc
    def _ran_out_of_memory(self) -> None:
        self._world._ran_out_of_memory()

    @hot
    def _editable(self) -> BodyState:
        if not self._record.alive and self._record.id != NO_ID:
            raise ValueError(f"{self!r} has been removed, so it cannot be changed or joined")
        self._world._idle().note_edit(self._record)
        return self._record

    @hot
    def _weighed(self) -> BodyState:
        if self._world._simulation.unweighed is self._record:
            self._world._simulation.weigh()
        return self._record

    @cfunc
    def _lag(self) -> float:
        return self._world._simulation.state.lag if self._record.awake else 0.0

    @cfunc
    def _moment(self, push: XY, at: Any) -> float:
        return 0.0 if at is None else cross(minus(vector(at, "at"), self._weighed().center), push)

    @cfunc
    def _add_force(self, push: XY, torque: float, name: str, given: Any) -> None:
        self._editable()
        total: XYA = (self._record.force[0] + push[0], self._record.force[1] + push[1], self._record.force[2] + torque)
        if max(abs(total[0]), abs(total[1]), abs(total[2])) > HEAVIEST:
            raise ValueError(f"{name} {brief(given)} would take the load on {self!r} beyond the limit of {HEAVIEST:g}")
        if (
            self._record.kind == DYNAMIC
            and self._record.enabled
            and (push[0] != 0.0 or push[1] != 0.0 or torque != 0.0)
        ):
            self._world._simulation.set_force(self._record, total)

    @hot
    def _require_movable(self, velocity: XY, spin: float) -> None:
        if self._record.kind == STATIC and (velocity[0] != 0.0 or velocity[1] != 0.0 or spin != 0.0):
            raise ValueError(
                f"a static body cannot have velocity {velocity} and angular_velocity {spin}: use kind='kinematic'"
            )

    @hot
    def _set_motion(self, velocity: XY, spin: float) -> None:
        self._require_movable(velocity, spin)
        self._world._simulation.set_motion(self._record, velocity, 0.0 if self._record.fixed_rotation else spin)

    @cfunc
    def _update_mass(self) -> None:
        if self._record.alive:
            self._world._simulation.update_given_mass(self._record)

    @cfunc
    def _disturb(self) -> None:
        if self._record.alive:
            self._world._simulation.islands.disturb(self._record)


# The keywords of `add_body` that go through the properties: all but those that place it and set it moving.
BODY_SETTINGS = [
    name for name in public_attributes(BodyState, Body) if name not in ("kind", "angle", "velocity", "angular_velocity")
]
BODY_SETTINGS.extend(["mass", "inertia", "local_center", "data"])


@cfunc
def new_body(world: World, kind: int, origin: XY, angle: float) -> Body:
    """A body that its world does not know of yet."""
    body: Body = Body.__new__(Body)
    body._world = world
    body._record = new_body_state(kind, origin, angle, world._simulation.state.meter)
    body._owner = owner_of(body._record, None)
    body._record.id = NO_ID
    return body


@cfunc
def checked_body(body: Any, name: str) -> Body:
    if not isinstance(body, Body):
        raise TypeError(f"{name} must be a body, not {brief(body)}")
    checked: Body = body
    return checked
