"""Nearest points, shape casts and rays in bulk, against shapely."""

import math
import random

import numpy as np
import pytest
import shapely
from helpers import ELL, floor, run
from pytest import approx
from shapely import affinity

from physics import Box, Capsule, Chain, Circle, Polygon, Vec2, World, tiles

FRAME = Polygon([(-2, -2), (2, -2), (2, 2), (-2, 2)], holes=[[(-1, -1), (1, -1), (0, 1)]])
KINDS = [Box(2, 1), Circle(0.7), Capsule((-1, 0), (1, 0), 0.4), Polygon(ELL), Chain([(-2, 0), (0, 1), (2, 0)]), FRAME]


def core(geometry, position, angle):
    """Its outline for shapely, and the radius around that."""
    if isinstance(geometry, Box):
        shape = shapely.box(-geometry.width / 2, -geometry.height / 2, geometry.width / 2, geometry.height / 2)
    elif isinstance(geometry, Polygon):
        shape = shapely.Polygon(geometry.points, geometry.holes)
    elif isinstance(geometry, Circle):
        shape = shapely.Point(0, 0)
    else:
        shape = shapely.LineString(getattr(geometry, "points", None) or [geometry.a, geometry.b])
    turned = affinity.rotate(shape, angle, (0, 0), use_radians=True)
    return affinity.translate(turned, *position), getattr(geometry, "radius", 0)


def gap(one, other):
    return one[0].distance(other[0]) - one[1] - other[1]


def scattered(seed):
    chance, world = random.Random(seed), World()
    for i in range(12):
        world.add_body(KINDS[i % 6], (9 * (i % 4), 9 * (i // 4)), angle=chance.uniform(0, 7), kind="static")
    cores = {body: core(body.shapes[0].geometry, body.position, body.angle) for body in world.bodies}
    return chance, world, cores


@pytest.mark.parametrize("seed", range(3))
def test_the_nearest_point(seed):
    chance, world, cores = scattered(seed)
    for _ in range(60):
        point = Vec2(chance.uniform(-3, 30), chance.uniform(-3, 20))
        distances = {body: max(gap(shape, (shapely.Point(point), 0)), 0) for body, shape in cores.items()}
        found, least = world.nearest(point, 3), min(distances.values())
        assert (found is None) == (least > 3)
        if found:
            assert (found.distance, distances[found.body], found.point.distance_to(point)) == approx([least] * 3)
            assert gap(cores[found.body], (shapely.Point(found.point), 0)) < 1e-9
            assert world.nearest(point, 30, ignore=found.body).distance == approx(sorted(distances.values())[1])


@pytest.mark.parametrize("geometry", KINDS)
def test_a_cast_stops_at_the_first_touch(geometry):
    chance, world, cores = scattered(1)
    hits = 0
    for _ in range(12):
        start, end = Vec2(-8, chance.uniform(-9, 25)), Vec2(chance.uniform(-5, 30), chance.uniform(-9, 25))
        angle = chance.uniform(0, 7)
        hit = world.cast(geometry, start, end, angle=angle)
        for share in np.linspace(0, hit.fraction - 1e-5 if hit else 1, 40):
            moving = core(geometry, start + (end - start) * share, angle)
            assert min(gap(moving, shape) for shape in cores.values()) > 0
        if hit:
            hits += 1
            place, point = start + (end - start) * hit.fraction, (shapely.Point(hit.point), 0)
            assert (gap(core(geometry, place, angle), point), gap(cores[hit.body], point)) == approx((0, 0), abs=1e-5)
            assert gap(core(geometry, place + 1e-4 * hit.normal, angle), cores[hit.body]) == approx(1e-4, rel=0.01)
    assert hits > 4


@pytest.mark.parametrize("terrain", ["tiles", "chain"])
def test_a_resting_box_is_cast_along_the_ground_to_the_wall(terrain):
    world = World()
    if terrain == "chain":
        world.add_body(Chain([*((x, 0) for x in range(10)), (9, 3)]), kind="static")
    else:
        for x in range(9):
            world.add_body(Box(1, 1), (x + 0.5, -0.5), kind="static")
        world.add_body(tiles(["#"] * 4, 1), (9, -1), kind="static")
    box = world.add_body(Box(1, 1), (1, 0.5))
    run(world, 0.3)
    hit = world.cast(Box(1, 1), box.position, box.position + (10, 0), ignore=box)
    assert (hit.fraction, *hit.normal) == approx((0.75, -1, 0), abs=1e-4)
    assert world.cast(Box(1, 1), box.position, (1, -1), ignore=box).fraction == approx(0, abs=1e-5)
    assert world.cast(Box(1, 1), box.position, (1, 5), ignore=box) is None


def test_rays_in_bulk_are_the_single_rays():
    _, world, _ = scattered(2)
    world.bodies[1].shapes[0].sensor = True
    starts, ends = np.random.default_rng(1).uniform(-3, 30, (2, 150, 2))
    hits = [world.raycast(start, end, ignore=world.bodies[0]) for start, end in zip(starts, ends, strict=True)]
    assert world.raycasts(starts, ends, ignore=world.bodies[0]).tolist() == [hit.fraction if hit else 1 for hit in hits]


def test_rays_in_bulk_from_one_point_from_none_and_from_nonsense():
    world = World()
    floor(world)
    assert world.raycasts((0, 1), [(0, -1), (3, -3), (0, 2)]).tolist() == [0.5, 0.25, 1]
    assert world.raycasts([], np.empty((0, 2))).shape == (0,)
    for starts, message in (
        ([(0, 0)] * 3, "3 rows"),
        ([(0, 0), (math.nan, 0)], r"starts\[1, 0\]"),
        ([1, 2, 3], "shape"),
    ):
        with pytest.raises(ValueError, match=message):
            world.raycasts(starts, [(0, 0)] * 2)


@pytest.mark.parametrize("seed", range(8))
def test_a_polygon_with_holes_has_shapelys_area_and_inside(seed):
    chance = random.Random(seed)

    def blob(x, y, size):
        return [Vec2(size * chance.uniform(0.6, 1), 0).rotated(math.tau * i / 9) + (x, y) for i in range(9)][
            :: chance.choice([1, -1])
        ]

    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    holes = [
        blob(x, y, 1) if seed % 2 else [Vec2(x, y) + corner for corner in square]
        for x in (-3, 0, 3)
        for y in (-3, 0, 3)
    ]
    polygon, world = Polygon(blob(0, 0, 12), holes=holes), World()
    body, oracle = world.add_body(polygon), shapely.Polygon(polygon.points, holes)
    assert (body.mass, *body.center_of_mass) == approx((oracle.area, oracle.centroid.x, oracle.centroid.y))
    for point in ((chance.uniform(-5, 5), chance.uniform(-5, 5)) for _ in range(60)):
        assert bool(world.query(point)) == oracle.contains(shapely.Point(point))


@pytest.mark.parametrize(
    ("holes", "message"),
    [
        ([[(5, 5), (6, 5), (5, 6)]], r"holes\[0\] must be inside"),
        ([[(0, 0), (3, 0), (0, 1)]], "cross or touch"),
        ([FRAME.holes[0], [(0, 0), (0.1, 0), (0, 0.1)]], r"holes\[1\] must be inside"),
        ([[(0, 0), (1, 1)]], r"holes\[0\] must enclose"),
    ],
)
def test_a_bad_hole_is_named(holes, message):
    with pytest.raises(ValueError, match=message):
        Polygon(FRAME.points, holes=holes)


def test_a_vectors_angle_and_distance():
    assert (Vec2(-1, -1).angle(), Vec2(1, 2).distance_to((4, 6))) == approx((-0.75 * math.pi, 5))
