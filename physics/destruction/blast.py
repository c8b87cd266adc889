"""`explode`: a blast that terrain gives shelter from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from reprlib import repr as brief

from physics.engine import Body, RayHit, Shape, World
from physics.values.checks import in_range, layer_name, number, one_or_many, positive, vector
from physics.values.geometry import Chain
from physics.values.limits import HEAVIEST
from physics.values.vec2 import Point, Vec2

SURFACE = 0.02  # m; a centre that is no deeper in terrain is on its surface
WAYS_OUT = 32  # directions in which that surface is looked for
CLEARANCE = 1e-5  # m by which a blast is put off the surface, so that no ray starts in it
SUNK = 0.005  # m that a body may have sunk into what hides it


def explode(
    world: World,
    center: Point,
    radius: float,
    speed: float,
    *,
    max_impulse: float | None = None,
    layers: str | Iterable[str] | None = None,
) -> dict[Body, float]:
    """Throw the dynamic bodies within `radius` away from `center`, and return each one's share, oldest first.

    A share is 1 - (the distance to its nearest point) / radius, and it gains that share of `speed`, with no spin, by an
    impulse of at most `max_impulse`. A negative speed pulls. `layers` is as in queries. Solid terrain gives shelter.
    """
    if not isinstance(world, World):
        raise TypeError(f"world must be a World, not {brief(world)}")
    middle = Vec2(*vector(center, "center"))
    radius = positive(radius, "radius")
    speed = number(speed, "speed")
    most = math.inf if max_impulse is None else in_range(max_impulse, "max_impulse", 0.0, HEAVIEST)
    names = (
        None
        if layers is None
        else {layer_name(name, "layers") for name in one_or_many(layers, "layers", str, "a layer name")}
    )

    shapes, _ = world._shapes_near(middle.x - radius, middle.y - radius, middle.x + radius, middle.y + radius)
    in_reach: dict[Body, list[Shape]] = {}
    for shape in shapes:
        if shape.body.kind == "dynamic" and (not shape.sensor if names is None else shape.layer in names):
            in_reach.setdefault(shape.body, []).append(shape)
    sight = Sight(world, middle)
    shares = {}
    velocities = {}
    for body in sorted(in_reach, key=lambda body: body.id):
        nearest = min((shape._closest_point(*middle) for shape in in_reach[body]), key=middle.distance_to)
        share = 1 - middle.distance_to(nearest) / radius
        if share > 0 and sight.reaches(body, nearest):
            shares[body] = share
            away = body.center_of_mass - middle
            way = (away if away != (0, 0) else -world.gravity).normalized()
            gain = math.copysign(min(share * abs(speed), most / body.mass), speed)
            velocities[body] = vector(body.velocity + way * gain, f"the velocity that speed gives {body!r}")
    for body, velocity in velocities.items():
        body.velocity = velocity
    return shares


def shelters(shape: Shape) -> bool:
    return shape.body.kind != "dynamic" and not shape.sensor and shape.one_way is None


class Sight:
    """What can be seen from a blast's centre, past terrain."""

    def __init__(self, world: World, center: Vec2) -> None:
        self.world = world
        self.meter = world.units_per_meter
        self.eye = self._surface_near(center) if self._is_in_terrain(center) else center

    def _is_in_terrain(self, point: Vec2) -> bool:
        shapes, _ = self.world._shapes_near(*point, *point)
        return any(
            shelters(shape) and not isinstance(shape.geometry, Chain) and shape._contains(*point) for shape in shapes
        )

    def _surface_near(self, center: Vec2) -> Vec2 | None:
        """Find the nearest point just outside the terrain, or None if the centre is buried."""
        reach = Vec2(SURFACE * self.meter / math.cos(math.pi / WAYS_OUT) + CLEARANCE * self.meter, 0.0)
        exits = []
        for i in range(WAYS_OUT):
            offset = reach.rotated(math.tau * i / WAYS_OUT)
            if not self._is_in_terrain(center + offset):
                hits = self.world.raycast_all(center + offset, center - offset)
                exits += [hit.point + hit.normal * (CLEARANCE * self.meter) for hit in hits if shelters(hit.shape)][:1]
        return min(exits, key=center.distance_to, default=None)

    def reaches(self, body: Body, nearest: Vec2) -> bool:
        """Whether its nearest point, its centre of mass or either edge of its silhouette can be seen."""
        if self.eye is None:
            return False
        middle = body.center_of_mass
        for point in self._points_of(body, nearest, self.eye):
            inward = middle - point
            target = point + inward.normalized() * min(SUNK * self.meter, inward.length())
            if not any(self._hides(hit, self.eye) for hit in self.world.raycast_all(self.eye, target)):
                return True
        return False

    def _points_of(self, body: Body, nearest: Vec2, eye: Vec2) -> Iterator[Vec2]:
        yield nearest
        yield body.center_of_mass
        ahead = body.center_of_mass - eye
        points = [point for shape in body.shapes if not shape.sensor for point in shape.outline()[0]]
        points.sort(key=lambda point: math.atan2(ahead.cross(point - eye), ahead.dot(point - eye)))
        yield from points[:1] + points[-1:]

    def _hides(self, hit: RayHit, eye: Vec2) -> bool:
        """A chain has no inside, so one that the centre is on hides neither side."""
        is_chain = isinstance(hit.shape.geometry, Chain)
        return shelters(hit.shape) and not (is_chain and abs(hit.normal.dot(hit.point - eye)) <= SURFACE * self.meter)
