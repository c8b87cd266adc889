"""`collide` and the queries, against shapely."""

import itertools
import math
import random

import pytest
import shapely
from helpers import ELL
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from shapely import affinity

from physics import Box, Capsule, Chain, Circle, Polygon, Vec2, World, collide


def reals(low, high):
    return st.integers(round(low * 1000), round(high * 1000)).map(lambda n: n / 1000)


sizes, points = reals(0.2, 2), st.tuples(reals(-1.5, 1.5), reals(-1.5, 1.5))
poses = st.tuples(reals(-1.5, 1.5), reals(-1.5, 1.5), reals(-7, 7))


@st.composite
def convex_polygons(draw):
    turns = sorted(draw(st.sets(st.integers(0, 59), min_size=3, max_size=30)))
    width, height = draw(sizes), draw(sizes)
    return Polygon([(width * math.cos(turn * math.pi / 30), height * math.sin(turn * math.pi / 30)) for turn in turns])


@st.composite
def stars(draw):
    radii = draw(st.lists(sizes, min_size=5, max_size=20))
    return Polygon([Vec2(radius, 0).rotated(math.tau * i / len(radii)) for i, radius in enumerate(radii)])


CONVEX = {
    "box": st.builds(lambda w, h, c, a: Box(w, h, center=c, angle=a), sizes, sizes, points, reals(-2, 2)),
    "circle": st.builds(lambda r, c: Circle(r, center=c), sizes, points),
    "capsule": st.builds(Capsule, points, points, reals(0.1, 1)),
    "polygon": convex_polygons(),
}
KINDS = CONVEX | {"concave": stars(), "chain": st.lists(points, min_size=2, max_size=5, unique=True).map(Chain)}
anything = st.one_of(*KINDS.values())


def core(geometry, pose=(0, 0, 0)):
    """The geometry as a shapely figure and a radius about it."""
    if isinstance(geometry, Box):
        w, h = geometry.width / 2, geometry.height / 2
        figure = affinity.rotate(shapely.box(-w, -h, w, h), geometry.angle, (0, 0), use_radians=True)
        figure = affinity.translate(figure, *geometry.center)
    elif isinstance(geometry, Circle):
        figure = shapely.Point(geometry.center)
    elif isinstance(geometry, Capsule):
        figure = shapely.MultiPoint([geometry.a, geometry.b]).convex_hull
    else:
        figure = (shapely.LineString if isinstance(geometry, Chain) else shapely.Polygon)(geometry.points)
    figure = affinity.translate(affinity.rotate(figure, pose[2], (0, 0), use_radians=True), *pose[:2])
    return figure, getattr(geometry, "radius", 0)


def true_depth(a, b, pose_a, pose_b):
    """The distance from the origin out of the Minkowski difference."""
    (one, r1), (other, r2) = core(a, pose_a), core(b, pose_b)
    hull = shapely.MultiPoint(
        [p - q for p in shapely.get_coordinates(one) for q in shapely.get_coordinates(other)]
    ).convex_hull
    origin = shapely.Point(0, 0)
    inside = hull.area > 0 and hull.contains(origin)
    return r1 + r2 + (hull.exterior.distance(origin) if inside else -hull.distance(origin))


@pytest.mark.parametrize(("kind_a", "kind_b"), list(itertools.product(CONVEX, repeat=2)))
@given(data=st.data(), pose_a=poses, pose_b=poses)
def test_the_translation_is_the_shortest_that_parts_them(kind_a, kind_b, data, pose_a, pose_b):
    a, b = data.draw(CONVEX[kind_a]), data.draw(CONVEX[kind_b])
    depth, manifold = true_depth(a, b, pose_a, pose_b), collide(a, b, pose_a, pose_b)
    assume(abs(depth) > 1e-9)
    assert (manifold is not None) == (depth > 0)
    if manifold:
        assert manifold.depth == approx(depth, abs=1e-9)
        assert true_depth(a, b, pose_a, (*(manifold.mtv + pose_b[:2]), pose_b[2])) == approx(0, abs=1e-9)
        assert 1 <= len(manifold.points) <= 2
        for figure, radius in (core(a, pose_a), core(b, pose_b)):
            assert all(figure.distance(shapely.Point(p)) <= radius + depth / 2 + 1e-9 for p in manifold.points)


@pytest.mark.parametrize(("kind_a", "kind_b"), list(itertools.product(("concave", "chain"), KINDS)))
@given(data=st.data(), pose_a=poses, pose_b=poses)
def test_shapes_of_many_pieces_overlap_when_shapely_says_so(kind_a, kind_b, data, pose_a, pose_b):
    a, b = data.draw(KINDS[kind_a]), data.draw(KINDS[kind_b])
    (one, r1), (other, r2) = core(a, pose_a), core(b, pose_b)
    gap = one.distance(other) - r1 - r2
    if gap > 1e-9:
        assert collide(a, b, pose_a, pose_b) is None
    elif (
        gap < -1e-9 or one.buffer(-1e-6).intersects(other) or other.buffer(-1e-6).intersects(one) or one.crosses(other)
    ):
        assert collide(a, b, pose_a, pose_b) is not None or (kind_b == "chain" and one.touches(other.boundary))


def test_a_box_inside_another_leaves_by_the_nearest_side():
    manifold = collide(Box(10, 10), Box(1, 1), pose_b=(3, 0, 0))
    assert (manifold.normal, manifold.depth, manifold.mtv) == ((1, 0), 2.5, (2.5, 0))


@pytest.mark.parametrize("a", [Box(1, 1), Circle(0.5), Capsule((0, -1), (0, 1), 0.5)])
@pytest.mark.parametrize("b", [Box(1, 1), Circle(0.5), Capsule((0, -1), (0, 1), 0.5)])
def test_exact_touching_has_depth_zero(a, b):
    assert collide(a, b, pose_b=(1, 0, 0))[:2] == ((1, 0), 0)
    assert collide(a, b, pose_b=(1 + 1e-12, 0, 0)) is None


@given(geometry=anything, pose=poses, start=points, angle=reals(0, 6.28), radius=st.sampled_from([0, 0, 0.3]))
def test_a_ray_stops_where_it_first_meets_the_shape(geometry, pose, start, angle, radius):
    world = World()
    world.add_body(geometry, pose[:2], angle=pose[2], kind="static")
    start = Vec2(*start) * 2
    end = start + Vec2(6, 0).rotated(angle + 1e-4)
    figure, rounding = core(geometry, pose)
    reach, hit = rounding + radius, world.raycast(start, end, radius=radius)
    clearance = figure.distance(shapely.Point(start)) - reach
    if clearance < -1e-6 or figure.buffer(-1e-6).contains(shapely.Point(start)):
        assert hit is None
    elif clearance > 1e-6 and hit is None:
        assert not figure.buffer(reach - 1e-6).intersects(shapely.LineString([start, end]))
    elif clearance > 1e-6:
        stop = start + (end - start) * hit.fraction
        assert figure.distance(shapely.Point(stop)) == approx(reach, abs=1e-7)
        assert figure.distance(shapely.LineString([start, stop - (end - start) * 1e-7])) > reach - 1e-9
        assert figure.distance(shapely.Point(hit.point)) == approx(rounding, abs=1e-7)
        assert hit.normal.dot(end - start) <= 1e-9


def test_queries_and_contacts_agree_with_brute_force_as_bodies_come_go_and_move():
    chance, world = random.Random(1), World(gravity=(0, 0))

    def somewhere():
        return chance.uniform(-10, 10), chance.uniform(-10, 10)

    for _ in range(25):
        for _ in range(8):
            kind = chance.choice(["static", "dynamic"])
            world.add_body(Circle(chance.choice([0.05, 0.5, 3])), somewhere(), kind=kind, sensor=True)
        world.remove(*chance.sample(world.bodies, 4))
        chance.choice(world.bodies).position = somewhere()
        for body in chance.sample(world.bodies, 4):
            body.velocity = somewhere() if body.kind == "dynamic" else (0, 0)

        def gap(body, point, radius):
            return math.dist(body.position, point) - body.shapes[0].geometry.radius - radius

        for _ in range(2):
            point = somewhere()
            assert world.query(Circle(2), point, layers="default") == [b for b in world.bodies if gap(b, point, 2) <= 0]
            world.step()
        overlapping = {
            (a, b)
            for a, b in itertools.combinations(world.bodies, 2)
            if "dynamic" in (a.kind, b.kind) and gap(a, b.position, b.shapes[0].geometry.radius) <= 0
        }
        assert overlapping <= {(c.a, c.b) for c in world.contacts}
        assert all(gap(c.a, c.b.position, c.shape_b.geometry.radius) < 0.5 for c in world.contacts)


def test_rays_by_layer_order_and_exclusion():
    world = World()
    far, near = (world.add_body(Box(1, 1), (x, 0), layer=layer) for x, layer in ((5, "far"), (3, "near")))
    sensor = world.add_body(Circle(0.5), (1, 0), sensor=True, layer="zone")
    ray = (0, 0), (10, 0)
    assert [(hit.body, hit.fraction) for hit in world.raycast_all(*ray)] == [(near, 0.25), (far, 0.45)]
    assert world.raycast(*ray)[2:4] == ((2.5, 0), (-1, 0))
    assert world.raycast(*ray, ignore=near).body is world.raycast(*ray, layers="far").body is far
    assert world.raycast(*ray, layers=["zone", "far"]).body is sensor
    assert world.query((1, 0)) == []
    assert world.raycast((3, 0), (3, 0)) is None


def test_a_ray_hits_a_concave_shape_once_and_not_from_inside():
    world = World()
    world.add_body(Polygon(ELL))
    assert len(world.raycast_all((4, -1), (-1, 4))) == 1
    assert world.raycast((2.5, 0.5), (0.5, 2.5)) is None


def test_impulses_carry_over_when_equal_boxes_shift_by_a_millimetre():
    """Under a hundredfold load, losing the warm start for one step would show as a lurch."""
    world = World(allow_sleep=False)
    world.add_body(Box(1, 1), kind="static")
    middle = world.add_body(Box(1, 1), (0.0005, 1))
    top = world.add_body(Box(1, 1), (0, 2), density=100)
    for _ in range(240):
        world.step()
    for shift in (-0.001, 0.001, -0.001):
        middle.position += shift, 0
        world.step()
        assert abs(top.velocity.y) < 1e-3
