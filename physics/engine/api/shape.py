"""Shape: a geometry on a body, with its material and its layer."""

from __future__ import annotations

from reprlib import repr as brief
from typing import TYPE_CHECKING, Any
from weakref import ref

from physics.engine.api.queries import checked_geometry
from physics.engine.core.force_fields import Attractor, Fluid, Gravity
from physics.engine.core.native import XY, cclass, cfunc, final, guarded, vec2
from physics.engine.core.record import public_attributes
from physics.engine.core.tuning import DEFAULT_FRICTION, HUGE
from physics.engine.core.vec import minus, norm, world_point
from physics.engine.simulation import Simulation
from physics.engine.state.body import DYNAMIC
from physics.engine.state.owner import Owner, owner_of
from physics.engine.state.shape import Proxy, ShapeState, new_proxies, new_shape_state
from physics.values.checks import direction, flag, layer_name, not_negative, positive, vector
from physics.values.geometry import Chain, Circle, Geometry
from physics.values.limits import HEAVIEST
from physics.values.rings import rings_of
from physics.values.vec2 import Point, Vec2

if TYPE_CHECKING:
    from physics.engine.api.body import Body


@final
@cclass
@guarded
class Shape:
    """One geometry on a body, made by `World.add_body` or `Body.add_shape`. Changes take effect at the next step."""

    _record: ShapeState
    _body: Body
    _owner: Owner
    _data: Any
    __weakref__: object

    def __init__(self) -> None:
        raise TypeError("shapes are made by world.add_body and body.add_shape")

    def __repr__(self) -> str:
        return f"<Shape {type(self._record.geometry).__name__} of {self._body!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.engine.api.persistence.copying import reduce_shape

        return reduce_shape(self)

    def __deepcopy__(self, memo: Any) -> Any:
        from physics.engine.api.persistence.copying import copy_member

        return copy_member(self, memo)

    def __setstate__(self, data: list[Any]) -> None:
        """Give a removed shape its `data`."""
        [self.data] = data

    @property
    def body(self) -> Body:
        """The body that it is on."""
        return self._body

    @property
    def geometry(self) -> Geometry:
        """In the body's frame. Setting it changes the shape in place: what still touches it goes on touching."""
        geometry: Geometry = self._record.geometry
        return geometry

    @geometry.setter
    def geometry(self, geometry: Geometry) -> None:
        with_mass(self._record.body.kind, [checked_geometry(geometry, "geometry")])
        require_inside(geometry, self._record.field)
        proxies = new_proxies(self._record, geometry)
        self._require_mass_in_range(proxies, self._record.density)
        self._simulation().reshape(self._editable(), geometry, proxies)

    @property
    def data(self) -> Any:
        """Anything of yours. Copies and files treat it as they do a body's."""
        return self._data

    @data.setter
    def data(self, data: Any) -> None:
        self._data = data
        self._leave_with_body()
        self._simulation().note_edit(self._record.body)

    @property
    def alive(self) -> bool:
        """False once it or its body has been removed. It can then be read, and only its `data` can be changed."""
        return self._record.alive

    @property
    def density(self) -> float:
        """In kg/m². On a body that was given a mass, densities only say how that mass is spread."""
        return self._record.density

    @density.setter
    def density(self, density: float) -> None:
        checked = positive(density, "density")
        self._require_mass_in_range(self._record.proxies, checked)
        self._editable().density = checked
        if self._record.alive:
            self._simulation().update_mass(self._record.body)
            self._simulation().islands.disturb_touching(self._record.body, self._record.proxies)

    @property
    def friction(self) -> float:
        """The coefficient of friction. A pair of shapes uses the square root of their product."""
        return self._record.friction

    @friction.setter
    def friction(self, friction: float) -> None:
        checked = not_negative(friction, "friction")
        self._editable()
        if checked != self._record.friction:
            self._record.friction = checked
            self._resurfaced()

    @property
    def restitution(self) -> float:
        """The share of an impact's speed that comes back, from 0. A pair of shapes uses the greater."""
        return self._record.restitution

    @restitution.setter
    def restitution(self, restitution: float) -> None:
        self._editable().restitution = not_negative(restitution, "restitution")
        self._resurfaced()

    @property
    def rolling_resistance(self) -> float:
        """The lever by which a contact's load resists rolling, as a share of the radius of the circle or capsule.

        A pair of shapes uses the greater, so it can go on the ball or on the grass.
        """
        return self._record.rolling_resistance

    @rolling_resistance.setter
    def rolling_resistance(self, rolling_resistance: float) -> None:
        checked = not_negative(rolling_resistance, "rolling_resistance")
        if checked != self._editable().rolling_resistance:
            self._record.rolling_resistance = checked
            self._resurfaced()

    @property
    def surface_velocity(self) -> Vec2:
        """The velocity of its skin in the body's frame, in units/s. Friction drags what touches it along."""
        return vec2(self._record.surface_velocity)

    @surface_velocity.setter
    def surface_velocity(self, surface_velocity: Point) -> None:
        checked = vector(surface_velocity, "surface_velocity")
        self._editable()
        if checked != self._record.surface_velocity:
            self._record.surface_velocity = checked
            self._resurfaced()

    @property
    def one_way(self) -> Vec2 | None:
        """The direction, in the body's frame, that its one solid side faces. None is solid all round."""
        return vec2(self._record.one_way) if self._record.is_one_way() else None

    @one_way.setter
    def one_way(self, one_way: Point | None) -> None:
        checked: XY = (0.0, 0.0) if one_way is None else direction(one_way, "one_way")
        self._editable()
        if checked != self._record.one_way:
            self._simulation().set_one_way(self._record, checked)

    @property
    def sensor(self) -> bool:
        """A sensor reports what overlaps it, but pushes nothing and has no mass."""
        return self._record.sensor

    @sensor.setter
    def sensor(self, sensor: bool) -> None:
        checked = flag(sensor, "sensor")
        self._editable()
        if not checked and self._record.field is not None:
            raise ValueError("sensor cannot be False for a shape with a field: set its field to None first")
        if checked != self._record.sensor:
            self._simulation().set_sensor(self._record, checked)

    @property
    def field(self) -> Fluid | Gravity | Attractor | None:
        """What a sensor does to the dynamic bodies that it senses, or None. Changing it wakes them."""
        field: Fluid | Gravity | Attractor | None = self._record.field
        return field

    @field.setter
    def field(self, field: Fluid | Gravity | Attractor | None) -> None:
        if field is not None and not isinstance(field, (Fluid, Gravity, Attractor)):
            raise TypeError(f"field must be a Fluid, Gravity or Attractor, or None, not {brief(field)}")
        if field is not None and not self._record.sensor:
            raise ValueError("field is for a sensor: give the shape sensor=True, and put what is solid in another")
        require_inside(self._record.geometry, field)
        if field != self._editable().field:
            self._simulation().set_field(self._record, field)

    @property
    def layer(self) -> str:
        """The name by which `World.ignore`, queries and `between` know it."""
        return self._record.layer

    @layer.setter
    def layer(self, layer: str) -> None:
        checked = layer_name(layer, "layer")
        self._editable()
        if checked != self._record.layer:
            self._simulation().set_layer(self._record, checked)

    def outline(self) -> list[list[Vec2]]:
        """Its rings of world points: the outer one, wound from +x toward +y, and then any holes, wound the other way.

        A Chain gives its line. Curves are true to 0.5% of their radius.
        """
        pose = self._record.body.pose
        return [[vec2(world_point(pose, (x, y))) for x, y in ring] for ring in rings_of(self._record.geometry)]

    def _as_drawn(self) -> tuple[float, float, float, int]:
        """Give `draw`, in one call, its body's x, y and angle, and twice its id plus 1 if awake.

        The last is -1 unless it is solid and dynamic.
        """
        body = self._record.body
        x, y, angle = self._body._drawn()
        return x, y, angle, (2 * body.id + body.awake if body.kind == DYNAMIC and not self._record.sensor else -1)

    @property
    def _is_alone(self) -> bool:
        """Whether its body has no other shape. This is quick however many there are."""
        return len(self._record.body.proxies) == len(self._record.proxies)

    def _contains(self, x: float, y: float) -> bool:
        for proxy in self._record.proxies:
            if proxy.closest_point((x, y)) == (x, y):
                return True
        return False

    def _closest_point(self, x: float, y: float) -> Vec2:
        point: XY = (x, y)
        closest: XY = (HUGE, HUGE)
        for proxy in self._record.proxies:
            found = proxy.closest_point(point)
            if norm(minus(found, point)) < norm(minus(closest, point)):
                closest = found
        return vec2(closest)

    def can_touch(self, other: Shape) -> bool:
        """Whether the two would meet if they came together: by their bodies' kinds and joints, and `World.ignore`."""
        if not isinstance(other, Shape):
            raise TypeError(f"other must be a shape, not {brief(other)}")
        theirs: Shape = other
        if not (self._record.alive and theirs._record.alive and theirs._body._world is self._body._world):
            return False
        return self._body._world._idle().contacts.filter.allows(self._record.proxies[0], theirs._record.proxies[0])

    @cfunc
    def _ran_out_of_memory(self) -> None:
        self._body._ran_out_of_memory()

    @cfunc
    def _editable(self) -> ShapeState:
        if self._record.serial != 0 and not self._record.alive:
            raise ValueError(f"{self!r} has been removed, so it cannot be changed")
        self._body._world._unweighed().note_edit(self._record.body)
        return self._record

    @cfunc
    def _require_mass_in_range(self, proxies: list[Proxy], density: float) -> None:
        if self._record.body.kind == DYNAMIC and self._record.body.given_mass == 0.0:
            meter = self._simulation().state.meter
            mass = 0.0
            for proxy in proxies:
                mass += density * proxy.area / (meter * meter)
            if mass > HEAVIEST:
                raise ValueError(f"density {density:g} would give it {mass:g} kg, and the limit is {HEAVIEST:g}")

    @cfunc
    def _leave_with_body(self) -> None:
        """Let a removed body keep what makes this handle again. It cannot keep the handle, which keeps the body."""
        if not self._record.alive and self._record.body.has_shape(self._record):
            self._body._left = self._body._left or {}
            self._body._left[self._record] = ref(self), self._data

    @cfunc
    def _resurfaced(self) -> None:
        if self._record.alive:
            self._simulation().resurface(self._record)

    @cfunc
    def _simulation(self) -> Simulation:
        return self._body._world._simulation


@cfunc
def new_shape(body: Body, geometry: Any) -> Shape:
    """A shape of the default material, which its body does not know of yet."""
    record = new_shape_state(body._record, geometry)
    record.density = 1.0
    record.friction = DEFAULT_FRICTION
    record.layer = "default"
    return new_handle(body, record)


@cfunc
def new_handle(body: Body, record: ShapeState) -> Shape:
    shape: Shape = Shape.__new__(Shape)
    shape._body = body
    shape._record = record
    shape._owner = owner_of(body._record, record)
    return shape


@cfunc
def handle_of(body: Body, record: ShapeState) -> Any:
    """Give the handle of one of a body's shapes. That of a removed body is made again if it has been dropped."""
    handle = body._world._simulation.handles.get(record) or body._left[record][0]()
    if handle is None:
        handle = new_handle(body, record)
        handle.data = body._left[record][1]
    return handle


@cfunc
def entered(shapes: list[Shape]) -> list[ShapeState]:
    """Let their world own new shapes, and give their records."""
    records: list[ShapeState] = []
    for shape in shapes:
        shape._simulation().handles[shape._record] = shape
        records.append(shape._record)
    return records


@cfunc
def with_mass(kind: int, geometries: list[Any]) -> list[Any]:
    """Check that a body of that kind can have the geometries, and return them."""
    for geometry in geometries:
        if kind == DYNAMIC and isinstance(geometry, Chain):
            raise ValueError("geometry: a Chain has no mass, so it needs a body with kind='static' or 'kinematic'")
    return geometries


@cfunc
def require_inside(geometry: Any, field: Any) -> None:
    if field is not None and isinstance(geometry, Chain):
        raise ValueError("a field needs a geometry with an inside, and a Chain has none: use a Polygon")


# Each is a keyword of `add_body` and `add_shape`, and a key in files.
SHAPE_SETTINGS = public_attributes(ShapeState, Shape)


@cfunc
def new_shapes(body: Body, geometries: list[Any], settings: dict[str, Any]) -> list[Shape]:
    """A shape for each geometry, with those of its settings that are given. Neither the body nor its world changes."""
    shapes: list[Shape] = []
    for geometry in geometries or [Circle(1.0)]:  # with none, the settings are still checked
        shape = new_shape(body, geometry)
        if settings:
            for name in SHAPE_SETTINGS:
                if name in settings and (settings[name] is not None or name != "density"):
                    setattr(shape, name, settings[name])
        shape._require_mass_in_range(shape._record.proxies, shape._record.density)
        shapes.append(shape)
    return shapes if geometries else []
