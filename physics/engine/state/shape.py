"""The records of a shape: ShapeState, a Proxy for each of its convex parts, and the FieldState of a sensor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.collision.convex import convex_parts
from physics.engine.collision.mass_data import area_data
from physics.engine.collision.time_of_impact import ConvexPart
from physics.engine.core.force_fields import Attractor, Fluid
from physics.engine.core.native import AABB, XY, Pose, Saved, Small, cclass, cfunc, kernel, untracked
from physics.engine.core.record import Record
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import norm
from physics.engine.state.body import DYNAMIC
from physics.values.geometry import Box, Polygon

if TYPE_CHECKING:
    from physics.engine.state.body import BodyState
    from physics.engine.state.contact import ContactPair


NO_KEY = -1


@cclass
@untracked
class ShapeState(Record):
    body: BodyState
    geometry: Any
    proxies: list[Proxy]
    serial: int  # orders the shapes
    alive: bool
    density: Saved[float]
    friction: Saved[float]
    restitution: Saved[float]
    sensor: Saved[bool]
    layer: Saved[str]
    one_way: Saved[XY]  # the way that its solid side faces, or zero
    surface_velocity: Saved[XY]
    rolling_resistance: Saved[float]
    field: Saved[Any]  # a Fluid, Gravity or Attractor, or None
    field_state: FieldState  # made from that when a step needs it

    @cfunc
    def empty(self) -> None:
        for proxy in self.proxies:
            del proxy.pairs[:]
        del self.proxies[:]

    @kernel
    def is_one_way(self) -> bool:
        return self.one_way[0] != 0.0 or self.one_way[1] != 0.0


@cclass
@untracked
class Proxy(ConvexPart):
    """A convex part of a shape. Contacts form between proxies."""

    body: BodyState  # which is also its sweep
    key: Small  # in the broad phase, or NO_KEY
    is_box: bool
    is_part: bool  # its shape has others
    pairs: list[ContactPair]
    shape: ShapeState
    swept_aabb: AABB
    aabb: AABB
    index: int  # among the shape's proxies
    area: float

    @kernel
    def follow(self, pose: Pose) -> None:
        self.aabb = self.place(pose)

    @kernel
    def rolling_radius(self) -> float:
        """HUGE for what cannot roll."""
        return self.radius if self.radius > 0.0 and self.body.kind == DYNAMIC else HUGE

    @kernel
    def precedes(self, other: Proxy) -> bool:
        if self.body is not other.body:
            return self.body.id < other.body.id
        if self.shape is not other.shape:
            return self.shape.serial < other.shape.serial
        return self.index < other.index


@cfunc
def new_shape_state(body: BodyState, geometry: Any) -> ShapeState:
    """A shape with no material yet, which its body does not know of."""
    shape: ShapeState = ShapeState.__new__(ShapeState)
    shape.body = body
    shape.geometry = geometry
    shape.proxies = new_proxies(shape, geometry)
    return shape


@cfunc
def new_proxies(shape: ShapeState, geometry: Any) -> list[Proxy]:
    proxies: list[Proxy] = []
    body = shape.body
    parts = convex_parts(geometry)
    for corners, radius in parts:
        proxy: Proxy = Proxy.__new__(Proxy)
        proxy.body = body
        proxy.sweep = body
        proxy.shape = shape
        proxy.index = len(proxies)
        proxy.key = NO_KEY
        proxy.pairs = []
        proxy.is_box = isinstance(geometry, Box) and radius == 0.0
        proxy.is_part = len(parts) > 1
        proxy.set_outline(corners, radius)
        data = area_data(proxy)
        proxy.area = data.amount
        proxy.inner_radius = proxy.inner_radius_at(data.center)
        proxy.rotation_radius = proxy.furthest_from(body.local_center)
        proxies.append(proxy)
    if len(parts) > 1 and isinstance(geometry, Polygon):
        # A piece's inner radius is at least that of the whole polygon, however it was cut.
        # Area over perimeter is half the width of a strip.
        area = 0.0
        perimeter = 0.0  # summed here, since `sum` rounds differently from Python 3.12 on
        for proxy in proxies:
            area += proxy.area
        for ring in (geometry.points, *geometry.holes):
            for i in range(len(ring)):
                perimeter += norm((ring[i].x - ring[i - 1].x, ring[i].y - ring[i - 1].y))
        for proxy in proxies:
            proxy.inner_radius = max(proxy.inner_radius, area / perimeter)
    return proxies[:]  # a copy has no spare capacity


FLUID = 0
GRAVITY_ZONE = 1
ATTRACTOR = 2


@cclass
class FieldState:
    """A Fluid, Gravity or Attractor as plain numbers, which a step can read quickly."""

    source: Any  # the public value
    kind: int
    density: float  # kg/unit²
    drag: float
    flow: XY
    acceleration: XY
    strength: float
    radius: float  # or HUGE
    has_counted: bool  # for the body in hand, with which it has a pair for each of their proxies


@cfunc
def new_field_state(source: Any, meter: float) -> FieldState:
    field: FieldState = FieldState.__new__(FieldState)
    field.source = source
    if isinstance(source, Fluid):
        field.kind = FLUID
        field.density = source.density / (meter * meter)
        field.drag = source.drag
        field.flow = (source.flow[0], source.flow[1])
    elif isinstance(source, Attractor):
        field.kind = ATTRACTOR
        field.strength = source.strength
        field.radius = source.radius or HUGE
    else:
        field.kind = GRAVITY_ZONE
        field.acceleration = (source.acceleration[0], source.acceleration[1])
    return field
