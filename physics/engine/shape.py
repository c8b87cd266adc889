"""Shape: a geometry on a body, with its material and its layer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.checks import direction, flag, layer_name, not_negative, positive, vector
from physics.engine.contacts.filters import refilter
from physics.engine.contacts.sleep import disturb
from physics.engine.convex import convex_parts
from physics.engine.mass import reweigh
from physics.engine.native import XY, cclass, cfunc, final, hot, vec2
from physics.engine.piece import Piece, new_piece
from physics.engine.tape import Tape
from physics.engine.tuning import DYNAMIC, STATIC
from physics.geometry import Box, Chain, Geometry
from physics.values import Point, Vec2

if TYPE_CHECKING:
    from physics.engine.body import Body


@final
@cclass
class Shape:
    """One geometry on a body, made by `World.add_body` or `Body.add_shape`. Changes take effect at the next step."""

    _body: Body
    _geometry: Any
    _pieces: list[Piece]
    _serial: int  # orders a body's shapes
    _alive: bool
    _sensor: bool
    _density: float
    _friction: float
    _restitution: float
    _layer: str
    _one_way: bool
    _solid_side: XY
    _surface_velocity: XY
    __weakref__: object

    def __init__(self) -> None:
        raise TypeError("shapes are made by world.add_body and body.add_shape")

    def __repr__(self) -> str:
        return f"<Shape {type(self._geometry).__name__} of {self._body!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from physics.copying import reduce_shape

        return reduce_shape(self)

    @property
    def body(self) -> Body:
        """The body that it is on."""
        return self._body

    @property
    def geometry(self) -> Geometry:
        """Its geometry, in the body's frame."""
        geometry: Geometry = self._geometry
        return geometry

    @property
    def alive(self) -> bool:
        """False once it or its body has been removed. It can then be read, but not changed."""
        return self._alive

    @property
    def density(self) -> float:
        """In kg/m². On a body that was given a mass, densities only say how that mass is spread."""
        return self._density

    @density.setter
    def density(self, density: float) -> None:
        checked = positive(density, "density")
        self._require_editable()
        self._density = checked
        self._restructured()

    @property
    def friction(self) -> float:
        """The coefficient of friction. A pair of shapes uses the square root of their product."""
        return self._friction

    @friction.setter
    def friction(self, friction: float) -> None:
        checked = not_negative(friction, "friction")
        self._require_editable()
        if checked != self._friction:
            self._friction = checked
            self._resurfaced()

    @property
    def restitution(self) -> float:
        """The share of an impact's speed that comes back, from 0. A pair of shapes uses the greater."""
        return self._restitution

    @restitution.setter
    def restitution(self, restitution: float) -> None:
        checked = not_negative(restitution, "restitution")
        self._require_editable()
        self._restitution = checked
        self._resurfaced()

    @property
    def surface_velocity(self) -> Vec2:
        """The velocity of its skin in the body's frame, in units/s. Friction drags what touches it along."""
        return vec2(self._surface_velocity)

    @surface_velocity.setter
    def surface_velocity(self, surface_velocity: Point) -> None:
        checked = vector(surface_velocity, "surface_velocity")
        self._require_editable()
        if checked != self._surface_velocity:
            self._surface_velocity = checked
            self._resurfaced()

    @property
    def one_way(self) -> Vec2 | None:
        """The direction, in the body's frame, that its one solid side faces. None is solid all round."""
        return vec2(self._solid_side) if self._one_way else None

    @one_way.setter
    def one_way(self, one_way: Point | None) -> None:
        checked: XY = (0.0, 0.0) if one_way is None else direction(one_way, "one_way")
        self._require_editable()
        if checked != self._solid_side:
            self._one_way, self._solid_side = one_way is not None, checked
            for piece in self._pieces:
                for pair in piece.pairs:
                    pair.undecide()
            self._resurfaced()

    @property
    def sensor(self) -> bool:
        """A sensor reports what overlaps it, but pushes nothing and has no mass."""
        return self._sensor

    @sensor.setter
    def sensor(self, sensor: bool) -> None:
        checked = flag(sensor, "sensor")
        self._require_editable()
        if checked != self._sensor:
            disturb(self._body, self._pieces)
            self._sensor = checked
            self._body._world._has_sensors |= checked
            self._restructured()

    @property
    def layer(self) -> str:
        """The name by which `World.ignore`, queries and `between` know it."""
        return self._layer

    @layer.setter
    def layer(self, layer: str) -> None:
        checked = layer_name(layer, "layer")
        self._require_editable()
        if checked != self._layer:
            self._layer = checked
            refilter(self._body, self._pieces)

    @cfunc
    def _require_editable(self) -> None:
        if not self._alive:
            raise ValueError(f"{self!r} has been removed, so it cannot be changed")
        self._body._world._require_idle()

    @cfunc
    def _resurfaced(self) -> None:
        self._remix()
        disturb(self._body, self._pieces)

    @cfunc
    def _restructured(self) -> None:
        if self._body._kind != STATIC:
            reweigh(self._body)
        refilter(self._body, self._pieces)

    @hot
    def _remix(self) -> None:
        for piece in self._pieces:
            for pair in piece.pairs:
                pair.mix()

    @hot
    def _exchange(self, tape: Tape) -> None:
        tape.make_room(9)
        self._sensor, self._one_way = tape.truth(self._sensor), tape.truth(self._one_way)
        self._density, self._friction = tape.real(self._density), tape.real(self._friction)
        self._restitution = tape.real(self._restitution)
        self._solid_side, self._surface_velocity = tape.xy(self._solid_side), tape.xy(self._surface_velocity)
        self._layer = tape.thing(self._layer)


@cfunc
def new_shapes(
    body: Body,
    geometries: list[Any],
    density: Any,
    friction: Any,
    restitution: Any,
    sensor: Any,
    layer: Any,
    one_way: Any,
    surface_velocity: Any,
) -> list[Shape]:
    """Check the keywords and make a shape for each geometry, changing neither the body nor its world."""
    kg_per_m2 = 1.0 if density is None else positive(density, "density")
    grip, bounce = not_negative(friction, "friction"), not_negative(restitution, "restitution")
    senses, name = flag(sensor, "sensor"), layer_name(layer, "layer")
    side: XY = (0.0, 0.0) if one_way is None else direction(one_way, "one_way")
    skin = vector(surface_velocity, "surface_velocity")

    shapes: list[Shape] = []
    for geometry in geometries:
        if body._kind == DYNAMIC and isinstance(geometry, Chain):
            raise ValueError("geometry: a Chain has no mass, so it needs a body with kind='static' or 'kinematic'")
        shape: Shape = Shape.__new__(Shape)
        shape._body, shape._geometry, shape._pieces = body, geometry, []
        shape._density, shape._friction, shape._restitution = kg_per_m2, grip, bounce
        shape._sensor, shape._layer, shape._surface_velocity = senses, name, skin
        shape._one_way, shape._solid_side = one_way is not None, side
        for corners, radius in convex_parts(geometry):
            shape._pieces.append(new_piece(shape, len(shape._pieces), corners, radius))
        shape._pieces[0].is_box = isinstance(geometry, Box)
        shapes.append(shape)
    return shapes
