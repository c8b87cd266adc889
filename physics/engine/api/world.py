"""World: the engine's public face. Each method checks its arguments and hands the work on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from os import PathLike
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, TypeVar

from physics.engine.advance import ElapsedTime, advance_by, begin_steps, step_once
from physics.engine.api.arrays import apply_state, cast_rays, checked_array, state_array
from physics.engine.api.body import BODY_SETTINGS, Body, checked_body, checked_kind, new_body
from physics.engine.api.errors import SimulationError
from physics.engine.api.events import Events, contacts_among
from physics.engine.api.joints.joint import Joint, ends_of
from physics.engine.api.ownership import disown_removed
from physics.engine.api.persistence.checkpoint import restore_checkpoint, take_checkpoint
from physics.engine.api.queries import Queries, checked_layers, find_nearest, query_parts
from physics.engine.api.results import Contacts
from physics.engine.api.shape import SHAPE_SETTINGS, Shape, entered, new_shapes, with_mass
from physics.engine.api.snapshot import Snapshot
from physics.engine.api.steps import Steps
from physics.engine.collision.aabb import overlaps
from physics.engine.core.force_fields import Attractor, Fluid, Gravity
from physics.engine.core.native import cclass, cfunc, edits, guarded, hot, vec2
from physics.engine.core.portable import set_subclass_state, subclass_state
from physics.engine.core.settings import LiteSolver, SoftSolver
from physics.engine.core.tuning import DEFAULT_FRICTION, GRAVITY
from physics.engine.core.vec import rotation_of
from physics.engine.simulation import Simulation
from physics.engine.solver.pipeline import Runaway
from physics.engine.state.body import BodyState
from physics.engine.state.joint import JointState
from physics.values.checks import flag, in_range, layer_name, not_negative, number, one_or_many, positive, vector, whole
from physics.values.geometry import Circle, Geometry
from physics.values.limits import LARGEST, LONGEST_STEP, MAX_STEPS, SMALLEST
from physics.values.vec2 import Point, Vec2

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import ArrayLike, NDArray

    from physics.engine.api.results import Nearest, RayHit

    SomeJoint = TypeVar("SomeJoint", bound=Joint)

HIT_SPEED = 1.0  # m/s of approach, unless the world says otherwise; a resting load stays far below it


EVERY_STEP = -1


@cclass
@guarded
class World:
    """Bodies and joints, and the steps that move them.

    `gravity` is in units/s², and is 10 m/s² toward -y unless given. A game in pixels with y down passes, say,
    `gravity=(0, 900), units_per_meter=90`. The other keywords are attributes.
    """

    _simulation: Simulation
    _queries: Queries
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
        hit_threshold: float | None = None,
    ) -> None:
        if self._simulation is not None:
            raise TypeError("a world can be set up only once")
        meter = in_range(units_per_meter, "units_per_meter", 1e-6, 1e6)
        self._set_up(meter)
        self._simulation.state.dt = 1 / 60
        self.gravity = (0.0, -GRAVITY * meter) if gravity is None else gravity
        self.bounce_threshold = 0.0 if bounce_threshold is None else bounce_threshold
        self.hit_threshold = HIT_SPEED * meter if hit_threshold is None else hit_threshold
        self.solver = solver
        self.dt = dt
        self.allow_sleep = allow_sleep

    def __repr__(self) -> str:
        return f"<World with {len(self.bodies)} bodies and {len(self.joints)} joints at {self.time:g} s>"

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows. This is the one place where the engine calls on the pygame kit, if that can run."""
        from importlib import import_module, util

        if util.find_spec("pygame") is None:
            return None
        picture: bytes = import_module("physics.pygame.recording").png_of(self)
        return picture

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.engine.api.persistence.copying import reduce_world

        return reduce_world(self)

    def __copy__(self) -> Any:
        return World.__deepcopy__(self, None)

    def __deepcopy__(self, memo: Any) -> Any:
        from physics.engine.api.persistence.copying import copy_world

        return copy_world(self, memo)

    def __getstate__(self) -> Any:
        return subclass_state(self, World)

    def __setstate__(self, state: Any) -> None:
        set_subclass_state(self, state)

    @property
    def gravity(self) -> Vec2:
        """In units/s². Changing it wakes every body."""
        return vec2(self._simulation.state.gravity)

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        checked = vector(gravity, "gravity")
        self._idle()
        if checked != self._simulation.state.gravity:
            self._simulation.state.gravity = checked
            self._simulation.disturb_all()

    @property
    def solver(self) -> SoftSolver | LiteSolver:
        """The solver's settings. Assign others between any two steps."""
        solver: SoftSolver | LiteSolver = self._simulation.state.solver
        return solver

    @solver.setter
    def solver(self, solver: SoftSolver | LiteSolver) -> None:
        if not isinstance(solver, (SoftSolver, LiteSolver)):
            raise TypeError(f"solver must be a SoftSolver() or a LiteSolver(), not {brief(solver)}")
        self._idle()
        if solver != self._simulation.state.solver:
            self._simulation.change_solver(solver)

    @property
    def dt(self) -> float:
        """The length of a step, in seconds."""
        return self._simulation.state.dt

    @dt.setter
    def dt(self, dt: float) -> None:
        self._simulation.state.dt = in_range(dt, "dt", SMALLEST, LONGEST_STEP)

    @property
    def units_per_meter(self) -> float:
        """How many of the world's units of length make a metre. It scales every tolerance, and cannot be changed."""
        return self._simulation.state.meter

    @property
    def allow_sleep(self) -> bool:
        """Whether bodies at rest may sleep, and so cost no time."""
        return self._simulation.state.allow_sleep

    @allow_sleep.setter
    def allow_sleep(self, allow_sleep: bool) -> None:
        checked = flag(allow_sleep, "allow_sleep")
        self._idle()
        self._simulation.state.allow_sleep = checked
        if not checked:
            self._simulation.disturb_all()

    @property
    def bounce_threshold(self) -> float:
        """In units/s: slower impacts do not bounce. It is 0 unless given.

        Whatever it is, a bounce is dropped if the load on the pair would undo it within a thirtieth of a second.
        """
        return self._simulation.state.bounce_threshold

    @bounce_threshold.setter
    def bounce_threshold(self, bounce_threshold: float) -> None:
        self._simulation.state.bounce_threshold = not_negative(bounce_threshold, "bounce_threshold")

    @property
    def hit_threshold(self) -> float:
        """In units/s: slower impacts are not among the `hits`. It is 1 m/s unless given."""
        return self._simulation.state.hit_threshold

    @hit_threshold.setter
    def hit_threshold(self, hit_threshold: float) -> None:
        self._simulation.state.hit_threshold = not_negative(hit_threshold, "hit_threshold")

    @property
    def time(self) -> float:
        """The seconds that its steps add up to."""
        return self._simulation.state.time

    @property
    def profile(self) -> dict[str, float]:
        """The seconds that each stage of the last step took."""
        return self._simulation.stopwatch.seconds()

    def _work(self) -> dict[str, int]:
        """The counts of constraints/work.py for the last step, which the tests hold to their bounds."""
        work = self._simulation.current_pipeline().bodies.work
        return {
            "factorings": work.factorings,
            "solves": work.solves,
            "impacts": work.impacts,
            "bounces": work.bounces,
            "sweeps": work.sweeps,
            "guards": work.guards,
        }

    @property
    def bodies(self) -> tuple[Body, ...]:
        """Its bodies, oldest first. Bodies may be added and removed while going through them."""
        simulation = self._simulation
        if simulation.body_tuple is None:
            simulation.body_tuple = tuple([simulation.handles[record] for record in simulation.bodies.values()])
        bodies: tuple[Body, ...] = simulation.body_tuple
        return bodies

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Its joints, oldest first."""
        return tuple([self._simulation.handles[record] for record in self._simulation.joints.values()])

    @property
    def contacts(self) -> Contacts:
        """All that has begun to touch and not yet ended, sensors too, as the last step found it."""
        contacts: Contacts = contacts_among(self._idle().all_pairs(), None, self._simulation)
        return contacts

    def body(self, id: int) -> Body:
        """The body with this id."""
        found: BodyState | None = self._simulation.bodies.get(whole(id, "id", 0, 2**53))
        if found is None:
            raise ValueError(f"id {id} is that of no body in this world")
        body: Body = self._simulation.handles[found]
        return body

    def joint(self, id: int) -> Joint:
        """The joint with this id."""
        found: JointState | None = self._simulation.joints.get(whole(id, "id", 0, 2**53))
        if found is None:
            raise ValueError(f"id {id} is that of no joint in this world")
        joint: Joint = self._simulation.handles[found]
        return joint

    @edits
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
        inertia: float | None = None,
        local_center: Point | None = None,
        enabled: bool = True,
        fixed_rotation: bool = False,
        gravity_scale: float = 1.0,
        damping: float = 0.0,
        angular_damping: float = 0.0,
        floor_friction: float = 0.0,
        data: Any = None,
        density: float | None = None,
        friction: float = DEFAULT_FRICTION,
        restitution: float = 0.0,
        sensor: bool = False,
        layer: str = "default",
        one_way: Point | None = None,
        surface_velocity: Point = (0.0, 0.0),
        rolling_resistance: float = 0.0,
        field: Fluid | Gravity | Attractor | None = None,
    ) -> Body:
        """Add a body with one geometry, several or none.

        The keywords up to `data` are attributes of `Body`. The rest are attributes of `Shape`, and go to each of its
        shapes. Give a `mass` in kg or a `density` in kg/m², which is 1 unless given.
        """
        keywords = locals()
        geometries = one_or_many(geometry, "geometry", Geometry, "a Box, Circle, Capsule, Polygon or Chain,")
        if mass is not None and density is not None:
            raise ValueError(f"give mass or density, not both: mass is {brief(mass)} and density {brief(density)}")
        body = new_body(self, checked_kind(kind), vector(position, "position"), number(angle, "angle"))
        linear = vector(velocity, "velocity")
        angular = number(angular_velocity, "angular_velocity")
        body._require_movable(linear, angular)
        for name, value in given_settings(keywords, BODY_DEFAULTS).items():
            setattr(body, name, value)
        shapes = new_shapes(body, with_mass(body._record.kind, geometries), given_settings(keywords, SHAPE_DEFAULTS))
        self._idle().handles[body._record] = body
        self._simulation.add_body(body._record, entered(shapes))
        body._set_motion(linear, angular)  # last, because its shapes have moved its centre
        return body

    @edits
    def add_joint(self, joint: SomeJoint) -> SomeJoint:
        """Add a newly made joint, and return it."""
        if not isinstance(joint, Joint):
            raise TypeError(f"joint must be a joint, such as a Hinge, not {brief(joint)}")
        self._add_joint(joint)
        return joint

    @edits
    def remove(self, *members: Body | Shape | Joint) -> None:
        """Remove bodies, shapes or joints. A body takes its shapes and joints with it. Removing twice is harmless."""
        for member in members:
            if isinstance(member, Body):
                self._own(member, "what is removed")
            elif isinstance(member, (Shape, Joint)):
                self._own(member.a if isinstance(member, Joint) else member.body, "what is removed")
            else:
                raise TypeError(f"remove takes bodies, shapes and joints, each as an argument, not {brief(member)}")
        self._unweighed()
        for member in members:
            self._remove(member)
        disown_removed(self._simulation)

    def clear(self) -> None:
        """Remove every body and joint. The settings, what was said of layers, and the time stay."""
        self.remove(*self.bodies)

    @edits
    def ignore(self, a: Body | str, b: Body | str, ignored: bool = True) -> None:
        """Let two layers, or two bodies, pass through each other unreported. `ignored=False` undoes that."""
        checked = flag(ignored, "ignored")
        self._idle()
        if isinstance(a, str) and isinstance(b, str):
            self._simulation.ignore_layers(layer_name(a, "a"), layer_name(b, "b"), checked)
        elif isinstance(a, Body) and isinstance(b, Body):
            one, other = self._own(a, "a"), self._own(b, "b")
            one._editable()
            other._editable()
            if a is b:
                raise ValueError(f"b must be another body than a, but both are {a!r}")
            self._simulation.ignore_bodies(one._record, other._record, checked)
        else:
            raise TypeError(f"a and b must be two layer names or two bodies, not {brief(a)} and {brief(b)}")

    @edits
    def mix(
        self, layer_a: str, layer_b: str, *, friction: float | None = None, restitution: float | None = None
    ) -> None:
        """Set the friction and restitution between two layers, whatever their shapes have. None is the usual rule."""
        a, b = layer_name(layer_a, "layer_a"), layer_name(layer_b, "layer_b")
        grip: Any = None if friction is None else not_negative(friction, "friction")
        bounce: Any = None if restitution is None else not_negative(restitution, "restitution")
        self._idle().mix_layers(a, b, grip, bounce)

    @edits
    def step(self, dt: float | None = None) -> Events:
        """Take exactly one step, of `dt` seconds or the world's own. A step of 0 changes nothing."""
        seconds = self._simulation.state.dt if dt is None else in_range(dt, "dt", 0.0, LONGEST_STEP)
        if 0.0 < seconds < SMALLEST:
            positive(dt, "dt")
        return self._run(seconds, None, 0)

    @edits
    def advance(self, elapsed: float, *, max_steps: int | None = 5) -> Events:
        """Take as many fixed steps as `elapsed` seconds hold, and keep the rest for the next call: once a frame.

        A force applied before it acts for the elapsed time, even if no step falls due. Time beyond `max_steps` steps is
        dropped. `Body.draw_position` and `draw_angle` then lie between the last two steps.
        """
        time = ElapsedTime()
        time.divide(self._simulation.state, self._checked_elapsed(elapsed, max_steps), checked_max_steps(max_steps))
        return self._run(0.0, time, EVERY_STEP)

    def steps(self, elapsed: float, *, max_steps: int | None = 5) -> Iterator[Events]:
        """Take the steps of `advance` one at a time, in a loop: `for events in world.steps(elapsed):`.

        A force applied in the loop acts for the next step, even if that comes in a later frame. Leaving the loop early
        drops the rest of the time.
        """
        steps: Steps = Steps.__new__(Steps)
        steps._world = self
        steps._elapsed = self._checked_elapsed(elapsed, max_steps)
        steps._max_steps = checked_max_steps(max_steps)
        return steps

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
        hit: RayHit | None = self._set_ray(start, end, radius, layers, ignore).first_hit()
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
        """Cast a ray as `raycast` does, and give a hit for each shape that it meets, nearest first."""
        return self._set_ray(start, end, radius, layers, ignore).all_hits()

    def raycasts(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        layers: str | Iterable[str] | None = None,
        ignore: Body | Shape | Iterable[Body | Shape] = (),
    ) -> NDArray[float64]:
        """Cast many rays at once, and give for each the `fraction` that `raycast` would, or 1 for a miss.

        `starts` and `ends` have a row of x and y for each ray. Either may be one point, for all of them.
        """
        first = checked_array(starts, "starts")
        last = checked_array(ends, "ends")
        fractions: NDArray[float64] = cast_rays(self._ask(layers, ignore), first, last)
        return fractions

    def cast(
        self,
        geometry: Geometry,
        start: Point,
        end: Point,
        *,
        angle: float = 0.0,
        layers: str | Iterable[str] | None = None,
        ignore: Body | Shape | Iterable[Body | Shape] = (),
    ) -> RayHit | None:
        """Slide a geometry from `start` to `end` without turning, and give the first hit as `raycast` does.

        A shape that it starts on, as a body rests on the ground, is hit at once if it moves into it.
        """
        self._idle()
        parts = self._queries.parts_of(geometry)
        first = vector(start, "start")
        last = vector(end, "end")
        rotation = rotation_of(number(angle, "angle"))
        hit: RayHit | None = self._ask(layers, ignore).first_hit_of(parts, rotation, first, last)
        return hit

    def nearest(
        self,
        point: Point,
        within: float,
        *,
        layers: str | Iterable[str] | None = None,
        ignore: Body | Shape | Iterable[Body | Shape] = (),
    ) -> Nearest | None:
        """The nearest point of any shape that is `within` that distance, or None. Inside a shape the distance is 0.

        `layers` and `ignore` are as for `raycast`.
        """
        place = vector(point, "point")
        reach = not_negative(within, "within")
        found: Nearest | None = find_nearest(self._ask(layers, ignore), place, reach)
        return found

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
        parts = query_parts(point_or_geometry, position, angle)
        names = checked_layers(layers)
        self._idle()
        return self._queries.overlapping(parts, names)

    def state(self, bodies: Iterable[Body] | None = None) -> NDArray[float64]:
        """A new array with a row for each body: x, y, angle, velocity x, velocity y and angular velocity."""
        array: NDArray[float64] = state_array(self._own_all(bodies))
        return array

    @edits
    def set_state(self, array: ArrayLike, bodies: Iterable[Body] | None = None) -> None:
        """Set the bodies from an array such as `state` gives. A body whose row is unchanged is not woken."""
        apply_state(self._simulation, array, self._own_all(bodies))

    def copy(self) -> World:
        """A separate world that goes on exactly as this one would. It keeps the ids, and shares the `data`."""
        from copy import copy

        return copy(self)

    def snapshot(self) -> Snapshot:
        """Record its state now, for `restore`."""
        snapshot: Snapshot = Snapshot.__new__(Snapshot)
        snapshot._world = self
        snapshot._checkpoint = take_checkpoint(self._idle())
        return snapshot

    @edits
    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot, in place. What was removed since comes back, and what was added is removed."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"snapshot must come from world.snapshot(), not be {brief(snapshot)}")
        self._restore(snapshot)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON for `physics.load`. If that fails, a file that was there is left whole."""
        from physics.engine.api.persistence.saving import describe
        from physics.values.json_file import write

        write(describe(self, World().add_body(Circle(1.0))), path)

    @property
    def _falls_to_minus_y(self) -> bool:
        """For drawing: quicker than reading `gravity`."""
        return self._simulation.state.gravity[1] < 0.0

    def _shapes_near(
        self, left: float, bottom: float, right: float, top: float
    ) -> tuple[list[Shape], dict[Shape, list[int]]]:
        """List in order the shapes that may lie in a box in the last step, and which links of each chain."""
        self._idle()
        shapes, links = self._queries.shapes_near((left, bottom, right, top))
        return shapes, links

    def _joints_near(self, left: float, bottom: float, right: float, top: float) -> list[Joint]:
        """List in order the joints of which anything may lie in a box in the last step."""
        joints: list[JointState] = list(self._idle().joints.values())
        near = []
        for joint in joints:
            if not joint.is_idle and overlaps(joint.bounds(), (left, bottom, right, top)):
                near.append(self._simulation.handles[joint])
        return near

    @cfunc
    def _set_up(self, meter: float) -> None:
        self._simulation = Simulation(meter)
        self._queries = Queries(self._simulation)

    @cfunc
    def _ran_out_of_memory(self) -> None:
        self._simulation.is_corrupt = True

    @hot
    def _idle(self) -> Simulation:
        """Give the simulation, whole and up to date, for a call that is to read or change it."""
        if self._unweighed().unweighed is not None:
            self._simulation.weigh()
        return self._simulation

    @hot
    def _unweighed(self) -> Simulation:
        """Give the simulation to an edit of a shape, which needs no body's mass."""
        if self._simulation is None or self._simulation.is_stepping:
            raise RuntimeError("the world is in the middle of a step, or was never set up")
        if self._simulation.is_corrupt:
            raise RuntimeError("memory ran out while this world was being changed, so it cannot go on")
        return self._simulation

    @cfunc
    def _checked_elapsed(self, elapsed: Any, max_steps: Any) -> float:
        longest = MAX_STEPS * self._simulation.state.dt if max_steps is None else LARGEST
        return in_range(elapsed, "elapsed", 0.0, longest)

    @cfunc
    def _run(self, seconds: float, time: ElapsedTime | None, index: int) -> Events:
        """Take that step of the elapsed time, or every one. With no such time, take one step of `seconds`."""
        simulation = self._idle()
        events = Events()
        simulation.is_stepping = True
        try:
            if time is None:
                step_once(simulation, seconds, events._log)
            elif index == EVERY_STEP:
                advance_by(simulation, time, events._log)
            else:
                begin_steps(simulation, time.dt)
                time.take(simulation, index, events._log)
        except Runaway as runaway:
            simulation.abandon_step()
            raise blow_up(simulation.handles[runaway.args[0]], events) from None
        finally:
            simulation.jumps.end()
            simulation.is_stepping = False
        disown_removed(simulation)
        return events

    @cfunc
    def _own(self, given: Any, name: str) -> Body:
        body = checked_body(given, name)
        if body._world is not self:
            raise ValueError(f"{name} belongs to another world: {body!r}")
        return body

    @cfunc
    def _own_all(self, bodies: Any) -> list[Body]:
        self._simulation.weigh()
        if bodies is None:
            return list(self.bodies)
        return [self._own(body, "one of bodies") for body in one_or_many(bodies, "bodies", Body, "a body")]

    @cfunc
    def _add_joint(self, handle: Joint) -> None:
        joint = handle._record
        if joint is None:
            raise ValueError(f"joint, a {type(handle).__name__}, was never set up")
        for body in ends_of(handle):
            self._own(body, "joint")._editable()
        if joint.id != 0:
            raise ValueError(f"joint {handle!r} has been added before: make a new one")
        self._simulation.handles[joint] = handle
        self._simulation.add_joint(joint)

    @cfunc
    def _remove(self, member: Any) -> None:
        if isinstance(member, Body):
            body: Body = member
            if body._record.alive:
                self._simulation.weigh()
                self._simulation.remove_body(body._record)
        elif isinstance(member, Shape):
            shape: Shape = member
            if shape._record.alive:
                self._simulation.remove_shape(shape._record)
        else:
            joint: Joint = member
            if joint._record.alive:
                self._simulation.remove_joint(joint._record)

    @cfunc
    def _set_ray(self, start: Any, end: Any, radius: Any, layers: Any, ignore: Any) -> Queries:
        first = vector(start, "start")
        last = vector(end, "end")
        thickness = not_negative(radius, "radius")
        queries = self._ask(layers, ignore)
        queries.set_segment(first, last, thickness)
        return queries

    @cfunc
    def _ask(self, layers: Any, ignore: Any) -> Queries:
        names = checked_layers(layers)
        ignored = None
        if type(ignore) is not tuple or len(ignore) > 0:
            ignored = {
                record_of(member) for member in one_or_many(ignore, "ignore", (Body, Shape), "a body or a shape,")
            }
        self._idle()
        self._queries.set_filter(names, ignored)
        return self._queries

    @cfunc
    def _restore(self, snapshot: Snapshot) -> None:
        if snapshot._world is not self:
            raise ValueError(f"snapshot is of another world: {snapshot._world!r}")
        replaced = restore_checkpoint(self._idle(), snapshot._checkpoint)
        disown_removed(self._simulation)
        replaced.clear()


@cfunc
def defaults_of(names: list[str]) -> list[Any]:
    """Pair keywords of `add_body` with their defaults, which a new body has already."""
    defaults: Any = getattr(World.add_body, "__wrapped__", World.add_body).__kwdefaults__
    return [(name, defaults[name]) for name in names]


BODY_DEFAULTS = defaults_of(BODY_SETTINGS)
SHAPE_DEFAULTS = defaults_of(SHAPE_SETTINGS)


@cfunc
def given_settings(keywords: dict[str, Any], defaults: list[Any]) -> dict[str, Any]:
    """Pick out the keywords that were given. One that was left out is the very same object as its default."""
    return {name: keywords[name] for name, default in defaults if keywords[name] is not default}


@cfunc
def record_of(member: Any) -> Any:
    if isinstance(member, Body):
        body: Body = member
        return body._record
    if isinstance(member, Shape):
        shape: Shape = member
        return shape._record
    joint: Joint = member
    return joint._record


@cfunc
def checked_max_steps(max_steps: Any) -> int:
    return MAX_STEPS if max_steps is None else whole(max_steps, "max_steps", 1, MAX_STEPS)


@cfunc
def new_world(kind: Any, meter: float) -> World:
    """An empty world of that class, made without running any method of a subclass."""
    world: World = World.__new__(kind)
    world._set_up(meter)
    return world


@cfunc
def blow_up(body: Body, events: Events) -> Any:
    error = SimulationError(
        f"the simulation blew up: {body!r} would pass the limit of {LARGEST:g} on speeds and coordinates. "
        "Look for a huge force or velocity, a restitution over 1, or joints that fight each other"
    )
    error.body = body
    error.events = events
    return error
