"""The same world in each engine. Peers get a copy of our boxes, round shapes, chains and hinges, never asleep."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from physics import Body, Box, Capsule, Chain, Circle, Hinge, Shape, Vec2, World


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


def pins(world: World) -> list[tuple[Hinge, Body, Vec2, Vec2]]:
    hinges = [joint for joint in world.joints if isinstance(joint, Hinge)]
    return [(h, h.b, h.a.to_local(h.anchor), h.b.to_local(h.anchor)) for h in hinges if h.b]


def groups_of(world: World) -> dict[str, int]:
    """The scenes put what must not collide with its like in a layer of its own."""
    layers = {shape.layer for body in world.bodies for shape in body.shapes} - {"default"}
    return {"default": 0} | {layer: number for number, layer in enumerate(sorted(layers), 1)}


def pymunk(world: World) -> Runner:
    import pymunk as pm

    def parts_of(shape: Shape, twin: Any) -> list[Any]:
        geometry = shape.geometry
        if isinstance(geometry, Circle):
            return [pm.Circle(twin, geometry.radius)]
        if isinstance(geometry, Capsule):
            return [pm.Segment(twin, tuple(geometry.a), tuple(geometry.b), geometry.radius)]
        if isinstance(geometry, Chain):
            return [pm.Segment(twin, tuple(a), tuple(b), 0) for a, b in pairwise(geometry.points + geometry.points[:1])]
        return [pm.Poly(twin, corners(shape))]

    space, made, groups = pm.Space(), {}, groups_of(world)
    liveliest = max((shape.restitution for body in world.bodies for shape in body.shapes), default=0)
    space.gravity, space.collision_slop = tuple(world.gravity), 0.005  # its default is meant for pixels
    for body in world.bodies:
        twin = made[body] = pm.Body(body_type=getattr(pm.Body, body.kind.upper()))
        twin.position, twin.angle, twin.angular_velocity = tuple(body.position), body.angle, body.angular_velocity
        twin.velocity = tuple(body.velocity)
        space.add(twin)
        for shape in body.shapes:
            for part in parts_of(shape, twin):
                # It multiplies the two shapes' values. No terrain here has restitution, and ours takes the greater.
                part.friction = math.sqrt(shape.friction)
                part.elasticity = math.sqrt(shape.restitution if body.kind == "dynamic" else liveliest)
                part.filter = pm.ShapeFilter(group=groups[shape.layer])
                if body.kind == "dynamic":
                    part.density = body.mass / part.area
                space.add(part)
        if body.fixed_rotation:
            twin.moment = math.inf
    for hinge, b, on_a, on_b in pins(world):
        ends = made[hinge.a], made[b]
        space.add(pm.PivotJoint(*ends, tuple(on_a), tuple(on_b)))
        if hinge.limits:
            space.add(pm.RotaryLimitJoint(*ends, *hinge.limits))
        if hinge.motor:
            motor = pm.SimpleMotor(*ends, -hinge.motor.speed)
            motor.max_force = hinge.motor.max_force
            space.add(motor)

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
    import numpy
    import pyb2d3 as b2

    space, made, groups = b2.World(gravity=tuple(world.gravity)), {}, groups_of(world)
    space.sleeping_enabled = False
    for body in world.bodies:
        turn = b2.make_rot(0)
        turn.c, turn.s = math.cos(body.angle), math.sin(body.angle)
        twin = made[body] = getattr(space, f"create_{body.kind}_body")(position=tuple(body.position), rotation=turn)
        for shape in body.shapes:
            geometry = shape.geometry
            material = b2.surface_material(friction=shape.friction, restitution=shape.restitution)
            definition = b2.shape_def(material=material)
            definition.filter = b2.make_filter(group_index=-groups[shape.layer])
            if isinstance(geometry, Circle):
                twin.create_shape(definition, b2.circle(radius=geometry.radius))
            elif isinstance(geometry, Capsule):
                twin.create_shape(definition, b2.capsule(tuple(geometry.a), tuple(geometry.b), geometry.radius))
            elif isinstance(geometry, Chain):  # its chains are solid on their right
                points = numpy.array(geometry.points[::-1], dtype="float32")
                twin.create_chain(b2.chain_def(points=points, is_loop=True, materials=[material]))
            else:
                twin.create_shape(definition, b2.polygon(points=corners(shape)))
        twin.fixed_rotation = body.fixed_rotation
        twin.linear_velocity, twin.angular_velocity = tuple(body.velocity), body.angular_velocity
    for hinge, b, on_a, on_b in pins(world):
        options: dict[str, Any] = {"local_anchor_a": tuple(on_a), "local_anchor_b": tuple(on_b)}
        if hinge.limits:
            options |= {"enable_limit": True, "lower_angle": hinge.limits[0], "upper_angle": hinge.limits[1]}
        if hinge.motor:
            options |= {
                "enable_motor": True,
                "motor_speed": hinge.motor.speed,
                "max_motor_torque": hinge.motor.max_force,
            }
        space.create_revolute_joint(made[hinge.a], made[b], **options)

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
