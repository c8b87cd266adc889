"""Bad input raises at the call, names the argument, and leaves the world as it was."""

import inspect
import math
from enum import StrEnum

import numpy as np
import pytest
from helpers import floor, future, run

import physics
from physics import (
    Box,
    Capsule,
    Chain,
    Circle,
    Distance,
    Drag,
    Gear,
    Hinge,
    LiteSolver,
    Motor,
    Polygon,
    Slider,
    SoftSolver,
    Spring,
    Weld,
    Wheel,
    World,
)

NOT_NUMBERS = [math.nan, math.inf, -math.inf, 1e300, 10**400, "1", [1], 1j, True]
NOT_VECTORS = [
    (1,),
    (1, 2, 3),
    (0, math.nan),
    (math.inf, 0),
    (None, 0),
    ("1", "2"),
    "12",
    1,
    {1, 2},
    {0: 1, 1: 2},
    np.ones((2, 2)),
    np.array(1),
]
BAD = {
    "number": [*NOT_NUMBERS, None],
    "number or None": NOT_NUMBERS,
    "not negative": [*NOT_NUMBERS, None, -1],
    "positive": [*NOT_NUMBERS, None, -1, 0],
    "positive or None": [*NOT_NUMBERS, -1, 0],
    "not negative or None": [*NOT_NUMBERS, -1],
    "count": [0, -1, 2.5, "2", 10**9, True],
    "vector": [*NOT_VECTORS, None],
    "vector or None": NOT_VECTORS,
    "limits": [vector for vector in NOT_VECTORS if not (isinstance(vector, tuple) and None in vector)],
    "flag": [None, "no", 2, 0.5],
    "other": [3.5, b"x", object()],
}
SHAPE = {
    "friction": "not negative",
    "restitution": "not negative",
    "sensor": "flag",
    "layer": "other",
    "one_way": "vector or None",
    "surface_velocity": "vector",
    "rolling_resistance": "not negative",
}
BODY = {
    "position": "vector",
    "kind": "other",
    "angle": "number",
    "velocity": "vector",
    "angular_velocity": "number",
    "mass": "positive or None",
    "inertia": "positive or None",
    "local_center": "vector or None",
    "floor_friction": "not negative",
    "fixed_rotation": "flag",
    "enabled": "flag",
    "gravity_scale": "number",
    "damping": "not negative",
    "angular_damping": "not negative",
}
WORLD = {
    "solver": "other",
    "dt": "positive",
    "allow_sleep": "flag",
    "gravity": "vector or None",
    "bounce_threshold": "not negative or None",
    "hit_threshold": "not negative or None",
}
JOINT = {"collide": "flag", "break_force": "not negative or None"}
DRIVEN = JOINT | {"limits": "limits", "motor": "other", "spring": "other", "rest": "number"}
HINGE = DRIVEN | {"stiffness": "positive or None", "damping": "not negative"}
ROPE = ("anchor_a", "anchor_b", "over_a", "over_b")
O, X = (0, 0), (1, 0)  # noqa: E741


@pytest.fixture
def world():
    world = World()
    floor(world)
    world.add_joint(Hinge(world.add_body(Box(1, 1), (0, 0.5)), world.add_body(Circle(0.5), (0.2, 1.5)), (0, 1)))
    run(world, 0.1)
    twin = world.copy()
    yield world
    assert future(world, 2) == future(twin, 2)


def test_arguments(world):
    _, a, b = world.bodies
    ends = {"a": a, "b": b}
    rail = ends | {"anchor": O, "axis": X}, DRIVEN | {"anchor": "vector", "axis": "vector"}
    ray = (
        {"start": O, "end": X},
        {"start": "vector", "end": "vector", "radius": "not negative", "layers": "other", "ignore": "other"},
    )
    calls = [
        (World, {}, WORLD | {"units_per_meter": "positive"}),
        (SoftSolver, {}, {"substeps": "count"}),
        (LiteSolver, {}, {"iterations": "count", "warm_starting": "flag"}),
        (
            Box,
            {"width": 1, "height": 1},
            {
                "width": "positive",
                "height": "positive",
                "center": "vector",
                "angle": "number",
                "radius": "not negative",
            },
        ),
        (Circle, {"radius": 1}, {"radius": "positive", "center": "vector"}),
        (Capsule, {"a": O, "b": X, "radius": 1}, {"a": "vector", "b": "vector", "radius": "positive"}),
        (Chain, {"points": [O, X]}, {"points": "other", "loop": "flag"}),
        (physics.tiles, {"grid": ["#"], "size": 1}, {"grid": "other", "size": "positive", "solid": "other"}),
        (physics.collide, {"a": Box(1, 1), "b": Box(1, 1)}, {"a": "other", "b": "other", "pose_a": "other"}),
        (Motor, {"speed": 1, "max_force": 1}, {"speed": "number", "max_force": "not negative or None"}),
        (Spring, {"hertz": 1}, {"hertz": "positive", "damping_ratio": "not negative or None"}),
        (Spring, {"stiffness": 1, "damping": 1}, {"stiffness": "not negative", "damping": "not negative or None"}),
        (Polygon, {"points": [O, X, (0, 1)]}, {"holes": "other"}),
        (
            physics.Pulley,
            ends | dict.fromkeys(ROPE, X),
            dict.fromkeys(ROPE, "vector") | JOINT | {"ratio": "positive", "length": "not negative or None"},
        ),
        (Weld, ends | {"anchor": O}, {"anchor_b": "vector or None"}),
        (
            world.mix,
            {"layer_a": "a", "layer_b": "b"},
            {
                "layer_a": "other",
                "layer_b": "other",
                "friction": "not negative or None",
                "restitution": "not negative or None",
            },
        ),
        (world.steps, {"elapsed": 1}, {"elapsed": "not negative", "max_steps": "count"}),
        (
            world.nearest,
            {"point": O, "within": 1},
            {"point": "vector", "within": "not negative", "layers": "other", "ignore": "other"},
        ),
        (
            world.cast,
            ray[0] | {"geometry": Box(1, 1)},
            {"geometry": "other", "start": "vector", "end": "vector", "angle": "number"},
        ),
        (world.raycasts, {"starts": O, "ends": X}, {"starts": "other", "ends": "other", "layers": "other"}),
        (a.velocity_at, {}, {"point": "vector"}),
        (a.shapes[0].can_touch, {}, {"other": "other"}),
        (
            physics.Character,
            {"world": world, "position": O, "size": (1, 2)},
            {
                "world": "other",
                "position": "vector",
                "size": "vector",
                "mass": "positive or None",
                "layer": "other",
                "step_height": "not negative or None",
                "max_slope": "not negative",
                "acceleration": "positive or None",
                "air_control": "not negative",
                "late_jump": "not negative",
                "up": "vector or None",
            },
        ),
        (world.add_body, {"geometry": Box(1, 1)}, BODY | SHAPE | {"geometry": "other", "density": "positive or None"}),
        (a.add_shape, {"geometry": Box(1, 1)}, SHAPE | {"geometry": "other", "density": "positive or None"}),
        (a.apply_force, {"force": X}, {"force": "vector", "at": "vector or None"}),
        (a.apply_impulse, {"impulse": X}, {"impulse": "vector", "at": "vector or None"}),
        (a.nudge, {"offset": X}, {"offset": "vector", "turn": "number"}),
        (a.teleport, {"position": X}, {"position": "vector", "angle": "number or None"}),
        (physics.cut, {"body": a, "start": O, "end": X}, {"body": "other", "start": "vector", "end": "vector"}),
        (
            physics.carve,
            {"body": a, "geometry": Circle(1)},
            {"body": "other", "geometry": "other", "position": "vector", "angle": "number"},
        ),
        (
            physics.explode,
            {"world": world, "center": O, "radius": 5, "speed": 1},
            {
                "world": "other",
                "center": "vector",
                "radius": "positive",
                "speed": "number",
                "max_impulse": "not negative or None",
                "layers": "other",
            },
        ),
        (Hinge, ends | {"anchor": O}, {"angle": "number"}),
        (a.apply_torque, {}, {"torque": "number"}),
        (a.to_world, {}, {"point": "vector"}),
        (Hinge, ends | {"anchor": O}, HINGE | {"a": "other", "b": "other", "anchor": "vector"}),
        (Slider, *rail),
        (Wheel, *rail),
        (
            Distance,
            ends | {"anchor_a": O, "anchor_b": X},
            JOINT | {"anchor_b": "vector", "length": "not negative or None"},
        ),
        (Weld, ends | {"anchor": O}, JOINT | {"spring": "other"}),
        (Gear, ends | {"ratio": 1}, JOINT | {"ratio": "number"}),
        (Drag, {"body": a, "anchor": O}, JOINT | {"body": "other", "max_force": "not negative or None"}),
        (world.add_joint, {}, {"joint": "other"}),
        (world.step, {}, {"dt": "not negative or None"}),
        (world.advance, {"elapsed": 1}, {"elapsed": "not negative", "max_steps": "count"}),
        (world.raycast, *ray),
        (world.raycast_all, *ray),
        (
            world.query,
            {"point_or_geometry": O},
            {"point_or_geometry": "vector", "position": "vector", "angle": "number"},
        ),
        (world.ignore, ends, {"a": "other", "ignored": "flag"}),
        (world.state, {}, {"bodies": "other"}),
        (world.set_state, {}, {"array": "vector"}),
        (world.restore, {}, {"snapshot": "other"}),
        (world.save, {}, {"path": "other"}),
    ]
    for call, good, kinds in calls:
        for name, kind in kinds.items():
            assert name in inspect.signature(call).parameters
            for value in BAD[kind]:
                with pytest.raises((TypeError, ValueError), match=rf"\b{name}\b"):
                    call(**(good | {name: value}))


def test_attributes(world):
    body = world.bodies[1]
    things = [
        (world, WORLD),
        (body, BODY | {"awake": "flag"}),
        (body.shapes[0], SHAPE | {"density": "positive"}),
        (world.joints[0], HINGE),
    ]
    for thing, kinds in things:
        for name, kind in kinds.items():
            for value in BAD[kind]:
                with pytest.raises((TypeError, ValueError), match=name):
                    setattr(thing, name, value)
        with pytest.raises(AttributeError):
            thing.veloctiy = 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, a: w.add_body(Box(1, 1), mass=1, density=1), "mass or density"),
        (lambda w, a: w.add_body([Box(1, 1), None]), "geometry.*None"),
        (lambda w, a: w.add_body([Box(1, 1), Chain([O, X])]), "Chain"),
        (lambda w, a: w.add_body(kind="Static"), "'Static'"),
        (lambda w, a: w.add_body(kind="static", velocity=X), "kinematic"),
        (lambda w, a: w.add_body(Box(1, 1), one_way=O), "one_way"),
        (lambda w, a: Polygon([O, X, (2, 0)]), "one line"),
        (lambda w, a: Polygon([O, (0.1, 0.2), (0.3, 0.6), (0.2, 0.4)]), "one line"),
        (lambda w, a: Polygon([O, (1, 1), X, (0, 1)]), "cross"),
        (lambda w, a: Polygon([physics.Vec2(1, 0).rotated(i * 0.8 * math.pi) for i in range(5)]), "cross"),
        (lambda w, a: Polygon([O, X, (0, math.nan)]), r"points\[2\]"),
        (lambda w, a: Polygon([(i, i % 2) for i in range(20_000)]), "limit"),
        (lambda w, a: Chain([O, O]), "at least 2"),
        (lambda w, a: Hinge(a, a, O), "another body"),
        (lambda w, a: Hinge(a, World().add_body(), O), "another world"),
        (lambda w, a: Hinge(a, None, O, limits=(1, 0)), "limits"),
        (lambda w, a: Slider(a, None, O, O), "axis"),
        (lambda w, a: w.add_joint(Hinge(World().add_body(), None, O)), "another world"),
        (lambda w, a: w.add_joint(w.joints[0]), "added before"),
        (lambda w, a: w.remove(a, World().add_body()), "another world"),
        (lambda w, a: w.remove(a, "b"), "'b'"),
        (lambda w, a: w.restore(w.copy().snapshot()), "another world"),
        (lambda w, a: w.ignore(a, "layer"), "two layer names or two bodies"),
        (lambda w, a: w.body(99), "99"),
        (lambda w, a: w.set_state(np.ones((3, 6))), "static"),
        (lambda w, a: w.set_state([[1] * 6, [1, math.nan, 1, 1, 1, 1]], w.bodies[1:]), r"array\[1, 1\].*nan"),
        (lambda w, a: a.apply_impulse((1e29, 0)), "speed limit"),
        (lambda w, a: w.__init__(), "only once"),
        (lambda w, a: physics.Body(), "add_body"),
    ],
)
def test_mistakes(world, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(world, world.bodies[1])


def test_a_step_of_zero_changes_nothing(world):
    assert not world.step(0).began


def test_a_removed_body_can_be_read_but_not_changed():
    world = World()
    body = world.add_body(Box(1, 1), (1, 2))
    joint = Hinge(body, None, O)
    world.remove(body, body)
    world.remove(body)
    assert (body.alive, body.position, body.mass, body.contacts, body.ground) == (False, (1, 2), 1, (), None)
    for change in (
        lambda: setattr(body, "velocity", X),
        lambda: setattr(body.shapes[0], "friction", 1),
        lambda: body.apply_force(X),
        lambda: body.add_shape(Circle(1)),
        lambda: Hinge(body, None, O),
        lambda: world.add_joint(joint),
    ):
        with pytest.raises(ValueError, match="removed"):
            change()


def test_enums_and_numpy_values_are_ordinary():
    Layer = StrEnum("Layer", ["hero"])
    body = World().add_body(Circle(np.float32(1)), layer=Layer.hero, fixed_rotation=np.True_, mass=np.int64(2))
    assert (body.shapes[0].layer, body.fixed_rotation, body.mass) == ("hero", True, 2)


@pytest.mark.parametrize("cause", ["force", "bounce"])
def test_a_blow_up_names_the_body_and_moves_nothing(solver, cause):
    world = World(solver=solver)
    floor(world)
    calm, wild = (
        world.add_body(Circle(1), (9, 9)),
        world.add_body(Circle(1), (0, 1), restitution=1e12, velocity=(0, -9)),
    )
    if cause == "force":
        wild.apply_force((1e30, 0))
    before = world.state()
    with pytest.raises(physics.SimulationError, match="Body 2") as caught:
        world.step()
    assert caught.value.body is wild
    assert np.array_equal(world.state(), before)
    world.remove(wild)
    world.step()
    assert calm.velocity.y == pytest.approx(-1 / 6)
