"""The same world in each engine. Peers get a translation of ours: boxes, circles and rigid hinges, never asleep."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from physics import Body, Box, Circle, Hinge, Shape, Vec2, World


@dataclass
class Runner:
    """One engine's version of a world. The calls are the engine's own, behind one lambda each."""

    step: Callable[[], object]
    bodies: list[Any]
    add_box: Callable[[tuple[float, float]], object]
    set_velocity: Callable[[Any], object]
    ray: Callable[[tuple[float, float], tuple[float, float]], object]


def ours(world: World) -> Runner:
    twin = world.copy()

    def set_velocity(body: Body) -> None:
        body.velocity = 0.0, 0.0

    return Runner(
        twin.step,
        list(twin.bodies),
        lambda at: twin.add_body(Box(1, 1), at),
        set_velocity,
        lambda a, b: twin.raycast(a, b),
    )


def corners(shape: Shape) -> list[tuple[float, float]]:
    box = shape.geometry
    assert isinstance(box, Box)
    signs = ((1, -1), (1, 1), (-1, 1), (-1, -1))
    points = (box.center + Vec2(x * box.width / 2, y * box.height / 2).rotated(box.angle) for x, y in signs)
    return [(x, y) for x, y in points]


def pins(world: World) -> list[tuple[Body, Body, Vec2, Vec2]]:
    hinges = [joint for joint in world.joints if isinstance(joint, Hinge)]
    return [(h.a, h.b, h.a.to_local(h.anchor), h.b.to_local(h.anchor)) for h in hinges if h.b]


def is_ghost(shape: Shape) -> bool:
    """The scenes put what must not collide with its like in a layer of its own."""
    return shape.layer != "default"


def pymunk(world: World) -> Runner:
    import pymunk as pm

    space, made = pm.Space(), {}
    space.gravity, space.collision_slop = tuple(world.gravity), 0.005  # its default is meant for pixels
    for body in world.bodies:
        twin = made[body] = pm.Body(body_type=getattr(pm.Body, body.kind.upper()))
        twin.position, twin.angle, twin.angular_velocity = tuple(body.position), body.angle, body.angular_velocity
        space.add(twin)
        for shape in body.shapes:
            geometry = shape.geometry
            part = pm.Circle(twin, geometry.radius) if isinstance(geometry, Circle) else pm.Poly(twin, corners(shape))
            part.friction = math.sqrt(shape.friction)  # it multiplies the two
            part.filter = pm.ShapeFilter(group=int(is_ghost(shape)))
            if body.kind == "dynamic":
                part.density = body.mass / part.area
            space.add(part)
    for a, b, on_a, on_b in pins(world):
        space.add(pm.PivotJoint(made[a], made[b], tuple(on_a), tuple(on_b)))

    def add_box(at: tuple[float, float]) -> None:
        body = pm.Body()
        body.position = at
        box = pm.Poly.create_box(body, (1, 1))
        box.density = 1
        space.add(body, box)

    def set_velocity(body: Any) -> None:
        body.velocity = 0.0, 0.0

    everything = pm.ShapeFilter()
    return Runner(
        lambda: space.step(world.dt),
        list(made.values()),
        add_box,
        set_velocity,
        lambda a, b: space.segment_query_first(a, b, 0, everything),
    )


def pyb2d3(world: World) -> Runner:
    import pyb2d3 as b2

    space, made = b2.World(gravity=tuple(world.gravity)), {}
    space.sleeping_enabled = False
    for body in world.bodies:
        turn = b2.make_rot(0)
        turn.c, turn.s = math.cos(body.angle), math.sin(body.angle)
        twin = made[body] = getattr(space, f"create_{body.kind}_body")(position=tuple(body.position), rotation=turn)
        for shape in body.shapes:
            geometry = shape.geometry
            definition = b2.shape_def(material=b2.surface_material(friction=shape.friction))
            if is_ghost(shape):
                definition.filter = b2.make_filter(group_index=-1)
            part = (
                b2.circle(radius=geometry.radius) if isinstance(geometry, Circle) else b2.polygon(points=corners(shape))
            )
            twin.create_shape(definition, part)
        twin.angular_velocity = body.angular_velocity
    for a, b, on_a, on_b in pins(world):
        space.create_revolute_joint(made[a], made[b], local_anchor_a=tuple(on_a), local_anchor_b=tuple(on_b))

    def set_velocity(body: Any) -> None:
        body.linear_velocity = 0.0, 0.0

    everything, plain = b2.query_filter(), b2.shape_def()
    return Runner(
        lambda: space.step(world.dt, 4),
        list(made.values()),
        lambda at: space.create_dynamic_body(position=at).create_shape(plain, b2.box(0.5, 0.5)),
        set_velocity,
        lambda a, b: space.cast_ray_closest(a, (b[0] - a[0], b[1] - a[1]), everything),
    )


ENGINES = {"physics": ours, "pymunk": pymunk, "pyb2d3": pyb2d3}
