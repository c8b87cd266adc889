"""World: the engine's public face. Each method checks its arguments and hands the work on, as `step` to step.py."""

from __future__ import annotations

from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.checks import flag, in_range, layer_name, not_negative, number, one_or_many, positive, vector, whole
from physics.engine.arrays import apply_state, state_array
from physics.engine.body import Body, checked_kind, checked_mass
from physics.engine.collision.broad import BroadPhase
from physics.engine.collision.queries import Queries, checked_layers, query_parts
from physics.engine.contacts.events import Events, all_pairs, contacts_from
from physics.engine.contacts.filters import ignore_bodies, ignore_layers
from physics.engine.contacts.pairs import Pairs
from physics.engine.contacts.sleep import rouse
from physics.engine.joints.joint import Joint, checked_body
from physics.engine.joints.links import Links
from physics.engine.mass import weigh
from physics.engine.native import XY, Lanes, cclass, cfunc, hot, kernel, vec2
from physics.engine.roster import attach_body, attach_joint, detach_body, detach_joint, detach_shape
from physics.engine.shape import Shape, new_shapes
from physics.engine.snapshot import Snapshot, Structure, restore_snapshot, take_snapshot
from physics.engine.solvers.colouring import Colouring
from physics.engine.solvers.motion import Motion
from physics.engine.step import STAGES, advance_by, step_once
from physics.engine.tape import Tape
from physics.engine.tuning import BOUNCE_THRESHOLD, GRAVITY, LARGEST, LONGEST_STEP, MOST_STEPS, SMALLEST, STATIC
from physics.engine.vec import pose_at
from physics.geometry import Geometry
from physics.settings import LiteSolver, SoftSolver
from physics.values import Contacts, Point, RayHit, Vec2

if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike
    from typing import TypeVar

    from numpy import float64
    from numpy.typing import ArrayLike, NDArray

    SomeJoint = TypeVar("SomeJoint", bound=Joint)

MEMBERS = (Body, Shape, Joint)


@cclass
class World:
    """Bodies and joints, and the steps that move them.

    `gravity` is in units/s², and is 10 m/s² toward -y unless given. A game in pixels with y down passes, say,
    `gravity=(0, 900), units_per_meter=90`. The other keywords are attributes.
    """

    _meter: float
    _gravity: XY
    _dt: float
    _bounce_threshold: float
    _allow_sleep: bool
    _solver: Any
    _lite: bool
    _substeps: int

    _time: float
    _leftover: float  # s that `advance` has been given and no step has used
    _lag: float  # how far drawing is behind the last step, as a share of it
    _next_id: int
    _serial: int
    _busy: bool
    _has_forces: bool  # these two only save work, so they may be true without cause
    _has_sensors: bool
    _clock: Lanes  # when each stage of the last step began

    _frame: Body  # what a joint to the world is fixed to
    _bodies: dict[int, Body]  # by id, oldest first
    _body_tuple: Any  # the same as a tuple, or None
    _joints: dict[int, Joint]
    _ignored_layers: dict[str, set[str]]
    _ignored_bodies: dict[int, set[int]]
    _structure: Structure | None
    _parted: list[Any]  # contacts that edits have ended, for the next step to report

    _awake: list[Body]  # in no set order
    _links: Links
    _broad: BroadPhase
    _pairs: Pairs
    _queries: Queries
    _motion: Motion
    _colouring: Colouring
    __weakref__: object

    def __init__(
        self,
        gravity: Point | None = None,
        *,
        solver: SoftSolver | LiteSolver = SoftSolver(),  # noqa: B008
        dt: float = 1 / 60,
        units_per_meter: float = 1.0,
        allow_sleep: bool = True,
        bounce_threshold: float | None = None,
    ) -> None:
        if self._frame is not None:
            raise TypeError("a world can be set up only once")
        self._meter = in_range(units_per_meter, "units_per_meter", 1e-6, 1e6)
        self._bodies, self._joints, self._ignored_layers, self._ignored_bodies = {}, {}, {}, {}
        self._parted, self._awake, self._links = [], [], Links()
        self._broad, self._pairs, self._motion, self._colouring = (
            BroadPhase(self._meter),
            Pairs(),
            Motion(),
            Colouring(),
        )
        self._queries = Queries(self._broad)
        self._solver, self._substeps, self._dt = SoftSolver(), 4, 1 / 60
        self._frame = self._new_body(STATIC, (0.0, 0.0), 0.0)
        self.gravity = (0.0, -GRAVITY * self._meter) if gravity is None else gravity
        self.bounce_threshold = BOUNCE_THRESHOLD * self._meter if bounce_threshold is None else bounce_threshold
        self.solver, self.dt, self.allow_sleep = solver, dt, allow_sleep

    def __repr__(self) -> str:
        return f"<World with {len(self._bodies)} bodies and {len(self._joints)} joints at {self._time:g} s>"

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.copying import reduce_world

        return reduce_world(self)

    def __setstate__(self, state: Any) -> None:
        from physics.copying import finish_world

        finish_world(self, state)

    @property
    def gravity(self) -> Vec2:
        """In units/s². Changing it wakes every body."""
        return vec2(self._gravity)

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        checked = vector(gravity, "gravity")
        self._require_idle()
        if checked != self._gravity:
            self._gravity = checked
            self._rouse_all()

    @property
    def solver(self) -> SoftSolver | LiteSolver:
        """The solver's settings. Assign others between any two steps."""
        solver: SoftSolver | LiteSolver = self._solver
        return solver

    @solver.setter
    def solver(self, solver: SoftSolver | LiteSolver) -> None:
        if not isinstance(solver, (SoftSolver, LiteSolver)):
            raise TypeError(f"solver must be a SoftSolver() or a LiteSolver(), not {brief(solver)}")
        self._require_idle()
        if solver != self._solver:
            self._use(solver)
            self._rouse_all()

    @property
    def dt(self) -> float:
        """The length of a step, in seconds."""
        return self._dt

    @dt.setter
    def dt(self, dt: float) -> None:
        self._dt = in_range(dt, "dt", SMALLEST, LONGEST_STEP)

    @property
    def units_per_meter(self) -> float:
        """How many of the world's units of length make a metre. It scales every tolerance, and cannot be changed."""
        return self._meter

    @property
    def allow_sleep(self) -> bool:
        """Whether bodies at rest may sleep, and so cost no time."""
        return self._allow_sleep

    @allow_sleep.setter
    def allow_sleep(self, allow_sleep: bool) -> None:
        checked = flag(allow_sleep, "allow_sleep")
        self._require_idle()
        self._allow_sleep = checked
        if not checked:
            self._rouse_all()

    @property
    def bounce_threshold(self) -> float:
        """In units/s: slower impacts do not bounce. It is 1 m/s unless given."""
        return self._bounce_threshold

    @bounce_threshold.setter
    def bounce_threshold(self, bounce_threshold: float) -> None:
        self._bounce_threshold = not_negative(bounce_threshold, "bounce_threshold")

    @property
    def time(self) -> float:
        """The seconds that its steps add up to."""
        return self._time

    @property
    def profile(self) -> dict[str, float]:
        """The seconds that each stage of the last step took."""
        return {STAGES[i]: max(self._clock[i + 1] - self._clock[i], 0.0) for i in range(len(STAGES))}

    @property
    def bodies(self) -> tuple[Body, ...]:
        """Its bodies, oldest first. Bodies may be added and removed while going through them."""
        if self._body_tuple is None:
            self._body_tuple = tuple(self._bodies.values())
        bodies: tuple[Body, ...] = self._body_tuple
        return bodies

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Its joints, oldest first."""
        return tuple(self._joints.values())

    @property
    def contacts(self) -> Contacts:
        """All that has begun to touch and not yet ended, sensors too, as the last step found it."""
        return Contacts(contacts_from([pair for pair in all_pairs(self) if pair.touching], True))

    def body(self, id: int) -> Body:
        """The body with this id."""
        found = self._bodies.get(whole(id, "id", 0, 2**53))
        if found is None:
            raise ValueError(f"id {id} is that of no body in this world")
        return found

    def add_body(
        self,
        geometry: Geometry | Iterable[Geometry] = (),
        position: Point = (0.0, 0.0),
        *,
        kind: str = "dynamic",
        angle: float = 0.0,
        velocity: Point = (0.0, 0.0),
        angular_velocity: float = 0.0,
        mass: float | None = None,
        fixed_rotation: bool = False,
        gravity_scale: float = 1.0,
        damping: float = 0.0,
        angular_damping: float = 0.0,
        data: Any = None,
        density: float | None = None,
        friction: float = 0.6,
        restitution: float = 0.0,
        sensor: bool = False,
        layer: str = "default",
        one_way: Point | None = None,
        surface_velocity: Point = (0.0, 0.0),
    ) -> Body:
        """Add a body with one geometry, several or none.

        The keywords up to `data` are attributes of `Body`. The rest are attributes of `Shape`, and go to each of its
        shapes. Give a `mass` in kg or a `density` in kg/m², which is 1 unless given.
        """
        geometries = one_or_many(geometry, "geometry", Geometry, "a Box, Circle, Capsule, Polygon or Chain,")
        if mass is not None and density is not None:
            raise ValueError(f"give mass or density, not both: mass is {brief(mass)} and density {brief(density)}")
        body = self._new_body(checked_kind(kind), vector(position, "position"), number(angle, "angle"))
        linear, angular = vector(velocity, "velocity"), number(angular_velocity, "angular_velocity")
        body._require_movable(linear, angular)
        body._given_mass, body._fixed_rotation = checked_mass(mass), flag(fixed_rotation, "fixed_rotation")
        body._gravity_scale, body._data = number(gravity_scale, "gravity_scale"), data
        body._damping = not_negative(damping, "damping")
        body._angular_damping = not_negative(angular_damping, "angular_damping")
        shapes = new_shapes(body, geometries, density, friction, restitution, sensor, layer, one_way, surface_velocity)
        self._require_idle()
        attach_body(body, shapes)
        body._set_motion(linear, angular)
        return body

    def add_joint(self, joint: SomeJoint) -> SomeJoint:
        """Add a newly made joint, and return it."""
        if not isinstance(joint, Joint):
            raise TypeError(f"joint must be a joint, such as a Hinge, not {brief(joint)}")
        self._add_joint(joint)
        return joint

    def remove(self, *members: Body | Shape | Joint) -> None:
        """Remove bodies, shapes or joints. A body takes its shapes and joints with it. Removing twice is harmless."""
        for member in members:
            if not isinstance(member, MEMBERS):
                raise TypeError(f"remove takes bodies, shapes and joints, each as an argument, not {brief(member)}")
            self._own(member.a if isinstance(member, Joint) else getattr(member, "body", member), "what is removed")
        self._require_idle()
        for member in members:
            if isinstance(member, Body) and member.alive:
                detach_body(member)
            elif isinstance(member, Shape) and member.alive:
                detach_shape(member)
            elif isinstance(member, Joint) and member.alive:
                detach_joint(member)

    def clear(self) -> None:
        """Remove every body and joint. The settings, the ignored layers and the time stay."""
        self.remove(*self.bodies)

    def ignore(self, a: Body | str, b: Body | str, ignored: bool = True) -> None:
        """Let two layers, or two bodies, pass through each other unreported. `ignored=False` undoes that."""
        checked = flag(ignored, "ignored")
        self._require_idle()
        if isinstance(a, str) and isinstance(b, str):
            ignore_layers(self, layer_name(a, "a"), layer_name(b, "b"), checked)
        elif isinstance(a, Body) and isinstance(b, Body):
            self._own(a, "a")._require_editable()
            self._own(b, "b")._require_editable()
            if a is b:
                raise ValueError(f"b must be another body than a, but both are {a!r}")
            ignore_bodies(a, b, checked)
        else:
            raise TypeError(f"a and b must be two layer names or two bodies, not {brief(a)} and {brief(b)}")

    def step(self, dt: float | None = None) -> Events:
        """Take exactly one step, of `dt` seconds or the world's own. A step of 0 changes nothing."""
        seconds = self._dt if dt is None else in_range(dt, "dt", 0.0, LONGEST_STEP)
        if 0.0 < seconds < SMALLEST:
            positive(dt, "dt")
        self._require_idle()
        return step_once(self, seconds)

    def advance(self, elapsed: float, *, max_steps: int | None = 5) -> Events:
        """Take as many fixed steps as `elapsed` seconds hold, and keep the rest for the next call: once a frame.

        A force applied before it acts for the elapsed time, even if no step falls due. Time beyond `max_steps` steps is
        dropped. `Body.draw_position` and `draw_angle` then lie between the last two steps.
        """
        seconds = in_range(elapsed, "elapsed", 0.0, MOST_STEPS * self._dt if max_steps is None else LARGEST)
        most = MOST_STEPS if max_steps is None else whole(max_steps, "max_steps", 1, MOST_STEPS)
        self._require_idle()
        return advance_by(self, seconds, most)

    def raycast(
        self,
        start: Point,
        end: Point,
        *,
        radius: float = 0.0,
        layers: str | Iterable[str] | None = None,
        ignore: Body | Shape | Iterable[Body | Shape] = (),
    ) -> RayHit | None:
        """The first shape that a ray meets, or None. With a `radius`, the ray is a disc that slides along it.

        It meets only the given `layers`; if none are given, all but sensors. It does not hit the bodies and shapes in
        `ignore`, or a shape that it starts inside.
        """
        hit: RayHit | None = self._aim_ray(start, end, radius, layers, ignore).first_hit()
        return hit

    def raycast_all(
        self,
        start: Point,
        end: Point,
        *,
        radius: float = 0.0,
        layers: str | Iterable[str] | None = None,
        ignore: Body | Shape | Iterable[Body | Shape] = (),
    ) -> list[RayHit]:
        """As `raycast`, but a hit for each shape that the ray meets, nearest first."""
        return self._aim_ray(start, end, radius, layers, ignore).all_hits()

    def query(
        self,
        point_or_geometry: Point | Geometry,
        position: Point = (0.0, 0.0),
        angle: float = 0.0,
        *,
        layers: str | Iterable[str] | None = None,
    ) -> list[Body]:
        """The bodies, oldest first, that overlap a point or a geometry put at `position` and `angle`.

        Only shapes in the given `layers` count; if none are given, all but sensors.
        """
        parts, names = query_parts(point_or_geometry, position, angle), checked_layers(layers)
        self._require_idle()
        return self._queries.overlapping(parts, names)

    def state(self, bodies: Iterable[Body] | None = None) -> NDArray[float64]:
        """A new array with a row for each body: x, y, angle, velocity x, velocity y and angular velocity."""
        array: NDArray[float64] = state_array(self._own_all(bodies))
        return array

    def set_state(self, array: ArrayLike, bodies: Iterable[Body] | None = None) -> None:
        """Set the bodies from an array such as `state` gives. A body whose row is unchanged is not woken."""
        apply_state(array, self._own_all(bodies))

    def copy(self) -> World:
        """A separate world that goes on exactly as this one would. Bodies keep their ids, and share their `data`."""
        from copy import copy

        return copy(self)

    def snapshot(self) -> Snapshot:
        """Its state now, for `restore`."""
        self._require_idle()
        return take_snapshot(self)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot, in place. What was removed since comes back, and what was added is removed."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"snapshot must come from world.snapshot(), not be {brief(snapshot)}")
        self._restore(snapshot)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON for `physics.load`. If that fails, a file that was there is left whole."""
        from physics.files import save

        save(self, path)

    def _shapes_near(self, left: float, bottom: float, right: float, top: float) -> list[Shape]:
        """For drawing: in order, the shapes that may lie in a box, now or at any time in the last step."""
        self._require_idle()
        return self._queries.shapes_near((left, bottom, right, top))

    @hot
    def _require_idle(self) -> None:
        if self._busy or self._frame is None:
            raise RuntimeError("the world is in the middle of a step, or was never set up")

    @kernel
    def _new_serial(self) -> int:
        """A number that is greater than all before it. Only their order may matter: a copy has others."""
        self._serial += 1
        return self._serial

    @hot
    def _restructured(self) -> None:
        self._structure = None

    @cfunc
    def _use(self, solver: Any) -> None:
        self._links.listed &= solver is self._solver
        self._solver, self._lite = solver, isinstance(solver, LiteSolver)
        self._substeps = 1 if self._lite else solver.substeps

    @cfunc
    def _rouse_all(self) -> None:
        for body in self._bodies.values():
            rouse(body)

    @cfunc
    def _new_body(self, kind: int, origin: XY, angle: float) -> Body:
        body: Body = Body.__new__(Body)
        body._world, body._kind, body._pieces, body._joints = self, kind, [], []
        body._put(pose_at(origin, angle), angle)
        body._last = (origin[0], origin[1], angle)
        weigh(body)
        return body

    @cfunc
    def _own(self, given: Any, name: str) -> Body:
        body = checked_body(given, name)
        if body._world is not self:
            raise ValueError(f"{name} belongs to another world: {body!r}")
        return body

    @cfunc
    def _own_all(self, bodies: Any) -> list[Body]:
        if bodies is None:
            return list(self.bodies)
        return [self._own(body, "one of bodies") for body in one_or_many(bodies, "bodies", Body, "a body")]

    @cfunc
    def _add_joint(self, joint: Joint) -> None:
        for body in joint._bodies():
            self._own(body, "joint")._require_editable()
        if joint._serial != 0:
            raise ValueError(f"joint {joint!r} has been added before: make a new one")
        if not joint._link.pinned and not joint._link.all_rows:
            raise ValueError(f"joint {joint!r} was never set up")
        attach_joint(joint)

    @cfunc
    def _aim_ray(self, start: Any, end: Any, radius: Any, layers: Any, ignore: Any) -> Queries:
        first, last, thickness = vector(start, "start"), vector(end, "end"), not_negative(radius, "radius")
        names, skipped = checked_layers(layers), None
        if type(ignore) is not tuple or len(ignore) > 0:
            skipped = set(one_or_many(ignore, "ignore", (Body, Shape), "a body or a shape,"))
        self._require_idle()
        queries = self._queries
        queries.layers, queries.skipped = names, skipped
        queries.ray.aim(first, last, thickness)
        if self._broad.has_compounds:
            queries.skip_enclosing_shapes()
        return queries

    @cfunc
    def _restore(self, snapshot: Snapshot) -> None:
        if snapshot._world is not self:
            raise ValueError(f"snapshot is of another world: {snapshot._world!r}")
        self._require_idle()
        self._busy = True  # letting go of a body's `data` can run any code
        try:
            restore_snapshot(self, snapshot)
        finally:
            self._busy = False

    @cfunc
    def _exchange(self, tape: Tape) -> None:
        tape.make_room(10)
        self._gravity, self._dt = tape.xy(self._gravity), tape.real(self._dt)
        self._bounce_threshold, self._allow_sleep = tape.real(self._bounce_threshold), tape.truth(self._allow_sleep)
        self._time, self._leftover, self._lag = tape.xya((self._time, self._leftover, self._lag))
        self._next_id, self._has_forces = tape.integer(self._next_id), tape.truth(self._has_forces)
        self._use(tape.thing(self._solver))
        self._parted = list(tape.thing(tuple(self._parted)))
