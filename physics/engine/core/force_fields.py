"""Fields: what a sensor does to the bodies that it senses. Their vectors are in the world's frame."""

from __future__ import annotations

from physics.engine.core.native import vec2
from physics.engine.core.portable import portable
from physics.values.checks import not_negative, number, positive, vector
from physics.values.frozen import Frozen
from physics.values.vec2 import Point, Vec2


@portable
class Fluid(Frozen):
    """Water or air, of `density` kg/m². It lifts each shape by the weight that it displaces.

    A body's speed relative to `flow` (units/s), and its spin, decay at `drag` (1/s) times the share of it that is
    inside. With a density of 0 it is a wind.
    """

    density: float
    drag: float
    flow: Vec2

    def __init__(self, density: float, *, drag: float = 1.0, flow: Point = (0.0, 0.0)) -> None:
        vars(self).update(
            density=not_negative(density, "density"), drag=not_negative(drag, "drag"), flow=vec2(vector(flow, "flow"))
        )


@portable
class Gravity(Frozen):
    """Replaces the world's gravity with `acceleration` (units/s²), for a body whose centre of mass is inside."""

    acceleration: Vec2

    def __init__(self, acceleration: Point) -> None:
        vars(self).update(acceleration=vec2(vector(acceleration, "acceleration")))


@portable
class Attractor(Frozen):
    """Adds a pull of `strength` (units/s²) toward its own body's position, for a body whose centre of mass is inside.

    Beyond `radius`, if it has one, the pull falls with the inverse square of the distance. A negative one pushes.
    """

    strength: float
    radius: float | None

    def __init__(self, strength: float, *, radius: float | None = None) -> None:
        vars(self).update(
            strength=number(strength, "strength"), radius=None if radius is None else positive(radius, "radius")
        )
