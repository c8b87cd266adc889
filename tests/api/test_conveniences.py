"""Rounded boxes, outlines, `enabled`, `layer`, `teleport`, a hinge's first angle, and `between`."""

import math
import pickle
import random

import pytest
import shapely
from helpers import ELL, floor, run
from pytest import approx

import physics
from physics import Box, Capsule, Chain, Circle, Distance, Fluid, Hinge, LiteSolver, Polygon, SoftSolver, Vec2, World


def rounded(width, height, radius, x=0, y=0, angle=0):
    core = [Vec2(u * (width / 2 - radius), v * (height / 2 - radius)) for u in (-1, 1) for v in (-1, 1)]
    return shapely.MultiPoint([point.rotated(angle) + (x, y) for point in core]).convex_hull.buffer(radius, 256)


@pytest.mark.parametrize(("width", "height", "radius"), [(3, 1, 0.2), (2, 1, 0.5), (1, 3, 0.5), (2, 2, 1)])
def test_a_rounded_box_has_the_mass_of_its_outline(width, height, radius):
    body = World().add_body(Box(width, height, radius=radius, center=(1, 2), angle=0.3))
    plain = World().add_body(Polygon(rounded(width, height, radius).exterior.coords))
    assert body.mass == approx(width * height - (4 - math.pi) * radius**2)
    assert (body.inertia, *body.local_center) == approx((plain.inertia, 1, 2), rel=1e-4)
    with pytest.raises(ValueError, match="radius"):
        Box(width, height, radius=0.51 * min(width, height))


def test_rounded_boxes_meet_shapes_and_rays_where_shapely_says():
    chance = random.Random(1)
    for _ in range(300):
        sizes = [(chance.uniform(1, 3), chance.uniform(1, 3), chance.choice([0.1, 0.5])) for _ in "ab"]
        pose = chance.uniform(-3, 3), chance.uniform(-3, 3), chance.uniform(0, 7)
        a, b = (Box(width, height, radius=radius) for width, height, radius in sizes)
        one, other = rounded(*sizes[0]), rounded(*sizes[1], *pose)
        assert bool(physics.collide(a, b, pose_b=pose)) == one.intersects(other)
        world = World()
        world.add_body(b, pose[:2], angle=pose[2], kind="static")
        hit, inside = world.raycast((-9, 1), (9, 0)), other.intersection(shapely.LineString([(-9, 1), (9, 0)]))
        assert hit is None if inside.is_empty else hit.point.x == approx(inside.bounds[0], abs=1e-3)
        assert world.nearest((9, 9), 99).distance == approx(other.distance(shapely.Point(9, 9)), abs=1e-4)


@pytest.mark.parametrize("solver", [SoftSolver(), LiteSolver()])
def test_rounded_boxes_stack_and_float(solver):
    world = World(solver=solver)
    floor(world)
    stack = [world.add_body(Box(1, 1, radius=0.2), (0, i + 0.5)) for i in range(4)]
    world.add_body(Box(9, 9, radius=2), (20, 5), kind="static", sensor=True, field=Fluid(2, drag=3))
    raft = world.add_body(Box(3, 1, radius=0.3), (20, 10))
    run(world, 10)
    assert (*stack[-1].position, *raft.position) == approx((0, 3.5, 20, 9.5), abs=0.04)


@pytest.mark.parametrize(
    "geometry",
    [
        Box(2, 1),
        Box(2, 1, radius=0.3, angle=1),
        Circle(3, center=(1, 1)),
        Capsule((0, 0), (1, 2), 0.5),
        Polygon(ELL[::-1]),
    ],
)
def test_an_outline_lies_on_its_shape_and_has_its_area(geometry):
    world = World()
    body = world.add_body(geometry, (5, -2), angle=0.7)
    [ring] = body.shapes[0].outline()
    assert shapely.LinearRing(ring).is_ccw and shapely.Polygon(ring).area == approx(body.mass)
    assert max(world.nearest(point, 1).distance for point in ring) <= 0.005 * getattr(geometry, "radius", 1) + 1e-9
    world.remove(body)
    assert body.shapes[0].outline() == [ring]


def test_holes_wind_the_other_way_and_a_chain_gives_its_line():
    frame = Polygon([(0, 0), (9, 0), (0, 9)], holes=[[(1, 1), (2, 1), (1, 2)]])
    solid, chain = World().add_body([frame, Chain([(0, 0), (1, 3)])], (1, 1), kind="static").shapes
    assert [shapely.LinearRing(ring).is_ccw for ring in solid.outline()] == [True, False]
    assert chain.outline() == [[(1, 1), (2, 4)]]


def hanging():
    world = World()
    ground = floor(world)
    post = world.add_body(Box(1, 3), (0, 1.5), mass=50)
    lamp = world.add_body(Circle(0.2), (1, 2), velocity=(0, 1))
    return world, ground, post, lamp, world.add_joint(Distance(post, lamp, (0, 3), (1, 2)))


def test_a_disabled_body_keeps_its_state_and_takes_no_part():
    world, ground, post, lamp, rope = hanging()
    run(world, 0.1)
    post.enabled = False
    state = world.state([post]).tolist()
    assert [contact.b for contact in world.step().ended.between(post)] == [ground]
    post.apply_force((1e4, 0))
    run(world, 2)
    assert world.state([post]).tolist() == state and lamp.position.y == approx(0.2, abs=0.01)
    assert (world.query((0, 1.5)), world.raycast((-1, 2), (1, 2)), post.contacts) == ([], None, ())
    assert (post in world.bodies, post.joints, lamp.joints, rope.alive) == (True, (rope,), (rope,), True)
    post.enabled = True
    run(world, 1)
    assert rope.anchor_a.distance_to(rope.anchor_b) == approx(math.sqrt(2), abs=0.01)
    ground.enabled = False
    run(world, 1)
    assert post.position.y < -2


@pytest.mark.parametrize("way", ["restore", "pickle", "file"])
def test_being_disabled_is_in_snapshots_copies_and_files(way, tmp_path):
    world, _, _, lamp, _ = hanging()
    lamp.enabled = False
    world.add_body(Box(1, 1), (5, 5), velocity=(1, 0), enabled=False)
    run(world, 0.2)
    world.save(tmp_path / "world.json")
    snapshot, twins = world.snapshot(), {"pickle": pickle.loads(pickle.dumps(world)), "restore": world}

    def future(world):
        run(world, 0.2)
        for body in world.bodies:
            body.enabled = True
        run(world, 0.5)
        return world.state().tolist()

    expected = future(world)
    world.restore(snapshot)
    assert future(twins.get(way) or physics.load(tmp_path / "world.json")) == expected


def test_a_bodys_layer_is_that_of_all_its_shapes():
    world = World()
    body = world.add_body(Box(1, 1), layer="a")
    assert (body.layer, world.add_body().layer) == ("a", None)
    body.add_shape(Circle(2), sensor=True)
    assert body.layer is None
    body.layer = "b"
    assert [shape.layer for shape in body.shapes] == ["b", "b"] and world.query((0, 0), layers="b") == [body]


def test_teleport_takes_what_is_joined_and_stops_it():
    world, ground, post, lamp, _ = hanging()
    world.gravity = (0, 0)
    tassel = world.add_body(Circle(0.1), (1, 1.7), angular_velocity=5)
    world.add_joint(Hinge(lamp, tassel, (1, 1.8)))
    run(world, 0.3)
    places = [post.to_local(body.position) for body in (lamp, tassel)]
    post.teleport((50, 20), 2)
    run(world, 0.3)
    assert [post.to_local(body.position) for body in (lamp, tassel)] == [approx(place, abs=1e-4) for place in places]
    assert (*post.position, post.angle, lamp.kinetic_energy, ground.position.x) == approx((50, 20, 2, 0, 0), abs=1e-4)


def test_a_hinge_may_start_at_an_angle(tmp_path):
    world = World()
    door = world.add_body(Box(2, 0.1), (1, 0), angular_damping=3)
    hinge = world.add_joint(Hinge(door, None, (0, 0), angle=0.5, limits=(0.2, 1)))
    assert hinge.angle == 0.5
    run(world, 2)
    world.save(tmp_path / "world.json")
    assert (door.angle, physics.load(tmp_path / "world.json").joints[0].angle) == approx((-0.3, 0.2), abs=1e-3)


def test_between_with_one_argument_gives_all_of_its_contacts():
    world = World()
    ground = floor(world)
    low, high = (world.add_body(Box(1, 1), (0, y), layer="crate") for y in (0.5, 1.5))
    began = world.step().began
    assert {(contact.a, contact.b) for contact in began.between(low)} == {(low, ground), (low, high)}
    assert [contact.a.layer for contact in began.between("crate")] == ["crate", "crate"]
    for arguments in ((None,), (low, None)):
        with pytest.raises(TypeError):
            began.between(*arguments)
