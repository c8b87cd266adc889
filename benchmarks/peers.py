"""The same world in each engine. Peers get a copy of our convex shapes, chains, hinges and rods."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from physics import Body, Box, Capsule, Chain, Circle, Distance, Hinge, Polygon, Shape, Vec2, World


@dataclass
class Runner:
    """One engine's version of a world. The calls are the engine's own, behind one lambda each."""

    space: Any  # the engine's own world
    step: Callable[[], object]
    bodies: list[Any]  # each has a `position` and an `angle`
    motors: list[Any]
    add_box: Callable[[tuple[float, float]], Any]
    remove: Callable[[Any], object]
    set_velocity: Callable[[Any], object]
    ray: Callable[[tuple[float, float], tuple[float, float]], object]


def ours(world: World) -> Runner:
    twin = world.copy()

    def set_velocity(body: Body) -> None:
        body.velocity = 0.0, 0.0

    return Runner(
        twin,
        twin.step,
        list(twin.bodies),
        [joint for joint in twin.joints if isinstance(joint, Hinge) and joint.motor],
        lambda at: twin.add_body(Box(1, 1), at),
        lambda body: twin.remove(body),
        set_velocity,
        lambda a, b: twin.raycast(a, b),
    )


def corners(shape: Shape) -> list[tuple[float, float]]:
    box = shape.geometry
    if isinstance(box, Polygon):
        return [(x, y) for x, y in box.points]
    assert isinstance(box, Box)
    signs = ((1, -1), (1, 1), (-1, 1), (-1, -1))
    points = (box.center + Vec2(x * box.width / 2, y * box.height / 2).rotated(box.angle) for x, y in signs)
    return [(x, y) for x, y in points]


def joints_of(world: World) -> Iterator[tuple[Hinge | Distance, tuple[float, ...], tuple[float, ...]]]:
    """Each with its anchors in its bodies' frames."""
    for joint in world.joints:
        assert isinstance(joint, Hinge | Distance)
        on_a, on_b = (joint.anchor, joint.anchor) if isinstance(joint, Hinge) else (joint.anchor_a, joint.anchor_b)
        yield joint, tuple(joint.a.to_local(on_a)), tuple(joint.b.to_local(on_b) if joint.b else on_b)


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

    made: dict[Body | None, Any] = {}
    motors = []
    space, groups = pm.Space(), groups_of(world)
    liveliest = max((shape.restitution for body in world.bodies for shape in body.shapes), default=0)
    space.gravity, space.collision_slop = tuple(world.gravity), 0.005  # its default is meant for pixels
    if world.allow_sleep:
        space.sleep_time_threshold, space.idle_speed_threshold = 0.5, 0.05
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
    for joint, on_a, on_b in joints_of(world):
        ends = made[joint.a], made.get(joint.b, space.static_body)
        held = (pm.PivotJoint if isinstance(joint, Hinge) else pm.PinJoint)(*ends, on_a, on_b)
        held.collide_bodies = False
        space.add(held)
        if isinstance(joint, Hinge) and joint.limits:
            space.add(pm.RotaryLimitJoint(*ends, *(ends[1].angle - ends[0].angle + end for end in joint.limits)))
        if isinstance(joint, Hinge) and joint.motor:
            motor = pm.SimpleMotor(*ends, -joint.motor.speed)
            motor.max_force = joint.motor.max_force
            space.add(motor)
            motors.append(motor)

    def add_box(at: tuple[float, float]) -> Any:
        body = pm.Body()
        body.position = at
        box = pm.Poly.create_box(body, (1, 1))
        box.density = 1
        space.add(body, box)
        return body

    def set_velocity(body: Any) -> None:
        body.velocity = 0.0, 0.0

    everything = pm.ShapeFilter()
    return Runner(
        space,
        lambda: space.step(world.dt),
        list(made.values()),
        motors,
        add_box,
        lambda body: space.remove(body, *body.shapes),
        set_velocity,
        lambda a, b: space.segment_query_first(a, b, 0, everything),
    )


def pyb2d3(world: World) -> Runner:
    import numpy
    import pyb2d3 as b2

    made: dict[Body | None, Any] = {}
    motors = []
    space, groups = b2.World(gravity=tuple(world.gravity)), groups_of(world)
    space.sleeping_enabled = world.allow_sleep
    for body in world.bodies:
        turn = b2.make_rot(0)
        turn.c, turn.s = math.cos(body.angle), math.sin(body.angle)
        twin = made[body] = getattr(space, f"create_{body.kind}_body")(position=tuple(body.position), rotation=turn)
        for shape in body.shapes:
            geometry = shape.geometry
            material = b2.surface_material(friction=shape.friction, restitution=shape.restitution)
            definition = b2.shape_def(material=material, density=shape.density)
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
    ground = space.create_static_body()
    for joint, on_a, on_b in joints_of(world):
        ends = made[joint.a], made.get(joint.b, ground)
        options: dict[str, Any] = {"local_anchor_a": on_a, "local_anchor_b": on_b}
        if isinstance(joint, Distance):
            space.create_distance_joint(*ends, length=joint.length, **options)
            continue
        if joint.limits and joint.b:
            options |= {"enable_limit": True, "lower_angle": joint.limits[0], "upper_angle": joint.limits[1]}
            options |= {"reference_angle": math.remainder(joint.b.angle - joint.a.angle, math.tau)}
        if joint.motor:
            options |= {"enable_motor": True, "motor_speed": joint.motor.speed}
            options |= {"max_motor_torque": joint.motor.max_force}
        hinge = space.create_revolute_joint(*ends, **options)
        if joint.motor:
            motors.append(hinge)

    def add_box(at: tuple[float, float]) -> Any:
        body = space.create_dynamic_body(position=at)
        body.create_shape(plain, b2.box(0.5, 0.5))
        return body

    def set_velocity(body: Any) -> None:
        body.linear_velocity = 0.0, 0.0

    everything, plain = b2.query_filter(), b2.shape_def()
    return Runner(
        space,
        lambda: space.step(world.dt, 4),
        list(made.values()),
        motors,
        add_box,
        lambda body: body.destroy(),
        set_velocity,
        lambda a, b: space.cast_ray_closest(a, (b[0] - a[0], b[1] - a[1]), everything),
    )


ENGINES = {"physics": ours, "pymunk": pymunk, "pyb2d3": pyb2d3}


COLORS = {"physics": "#f08a5d", "pyb2d3": "#5eb0d6", "pymunk": "#a9b2c6"}  # in charts
