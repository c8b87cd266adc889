"""`cut` and `carve` against shapely and the laws of conservation, and `explode` against its closed form."""

import copy
import math
import os
import pickle
import random

import pytest
import shapely
from helpers import run
from pytest import approx

import physics
from physics import (
    Box,
    Capsule,
    Chain,
    Circle,
    Hinge,
    Motor,
    Polygon,
    Slider,
    Vec2,
    World,
    carve,
    cut,
    explode,
)

SEEDS = int(os.environ.get("SEEDS", 60))
U = Polygon([(-3, 0), (3, 0), (3, 4), (1, 4), (1, 1), (-1, 1), (-1, 4), (-3, 4)])
FRAME = Polygon([(-2, -2), (2, -2), (2, 2), (-2, 2)], holes=[[(-1, -1), (1, -1), (1, 1), (-1, 1)]])


def area_of(*bodies):
    rings = (shape.outline() for body in bodies for shape in body.shapes if not shape.sensor)
    return solid(shapely.union_all([shapely.Polygon(outer, holes) for outer, *holes in rings], grid_size=1e-9))


def solid(area):
    """Without the lines that are left where two outlines lay along each other."""
    return shapely.MultiPolygon(islands(area))


def placed(geometry, position=(0, 0), angle=0):
    return area_of(World().add_body(geometry, position, angle=angle))


def islands(area):
    return [part for part in shapely.get_parts(area) if part.area > 0]


def momenta(bodies):
    linear = sum((body.velocity * body.mass for body in bodies), Vec2(0, 0))
    turning = sum(b.inertia * b.angular_velocity + b.mass * b.center_of_mass.cross(b.velocity) for b in bodies)
    return sum(body.mass for body in bodies), *linear, turning


def random_geometry(chance, on_grid):
    """Those on a grid touch each other exactly, at corners and along edges."""
    if on_grid:
        diamond = Polygon([(1, 0), (0, 1), (-1, 0), (0, -1)])
        return chance.choice([U, FRAME, diamond, Box(2, 2), Box(4, 2), Box(1, 6), Circle(1), Box(2, 4, radius=1)])
    count = chance.randint(4, 30)
    star = [Vec2(chance.uniform(1, 3), 0).rotated(math.tau * i / count) for i in range(count)]
    size = chance.uniform(0.3, 2)
    kinds = [Polygon(star), Polygon(star, holes=[[(0.3, 0), (0, 0.3), (-0.3, -0.2)]]), FRAME, U, Circle(size)]
    return chance.choice([*kinds, Capsule((-1, 0), (1, 1), size / 2), Box(3, 2 * size, radius=size / 4)])


def random_point(chance, on_grid, reach):
    return Vec2(*(chance.randint(-reach, reach) if on_grid else chance.uniform(-reach, reach) for _ in "xy"))


@pytest.mark.parametrize("on_grid", [False, True])
@pytest.mark.parametrize("kind", ["static", "dynamic"])
def test_carving_takes_out_what_shapely_does(kind, on_grid):
    for seed in range(SEEDS):
        chance, world = random.Random(seed), World()
        turn = 0 if on_grid and seed % 2 else chance.uniform(0, 7)
        body = world.add_body(
            [random_geometry(chance, on_grid) for _ in range(chance.randint(1, 2))], kind=kind, angle=turn
        )
        expected = area_of(body)
        for _ in range(4):
            tool, place = random_geometry(chance, on_grid), random_point(chance, on_grid, 3).rotated(turn)
            for piece in world.bodies:
                pieces = carve(piece, tool, place, turn)
                assert pieces[:1] in ([], [piece]) and (len(pieces) == 1 or kind == "dynamic"), seed
            expected = solid(expected.difference(placed(tool, place, turn), grid_size=1e-9))
            found = area_of(*world.bodies)
            assert found.difference(expected, grid_size=1e-9).area < 2e-5, seed
            crumbs = islands(expected.difference(found, grid_size=1e-9).buffer(-0.005))
            assert crumbs == [], seed
            assert all(2 * part.area / part.length > 0.002 for part in islands(found.buffer(1e-5))), seed


@pytest.mark.parametrize("on_grid", [False, True])
def test_a_cut_parts_what_shapely_does_and_conserves_mass_and_momenta(on_grid):
    parted = 0
    for seed in range(3 * SEEDS):
        chance, world = random.Random(seed), World()
        body = world.add_body(random_geometry(chance, on_grid), velocity=(3, -1), angular_velocity=2, density=3)
        start, end = random_point(chance, on_grid, 5), random_point(chance, on_grid, 5)
        whole, before = area_of(body), momenta([body])
        pieces = cut(body, start, end)
        slit = shapely.LineString([start, end]).buffer(1e-7, cap_style="square")
        expected = sorted((part.area for part in islands(whole.difference(slit))), reverse=True)
        if all(2 * part.area / part.length > 0.006 for part in islands(whole.difference(slit))):
            assert [area_of(piece).area for piece in pieces] == approx(expected, abs=1e-4), seed
        assert pieces[0] is body and list(world.bodies) == pieces
        assert momenta(pieces) == approx(before, rel=1e-4, abs=1e-4), seed
        assert area_of(*pieces).symmetric_difference(whole).area < 1e-5, seed
        parted += len(pieces) > 1
    assert parted > SEEDS / 2


@pytest.mark.parametrize(
    ("geometry", "start", "end", "areas"),
    [
        (U, (-4, 3), (4, 3), [14, 2, 2]),
        (U, (-4, 3), (2, 3), [16, 2]),  # it ends inside the second arm
        (U, (-4, 1), (4, 1), [6, 6, 6]),  # along the bottom of the notch
        (U, (-4, 4), (4, 4), [18]),
        (U, (-1, 1), (1, -1), [9.5, 8.5]),  # from a corner of the notch, with solid behind its start
        (FRAME, (-3, 0), (0, 0), [12]),  # a ring that is cut once is still one piece
        (FRAME, (-3, -3), (3, 3), [6, 6]),
        (Box(2, 2), (-2, 0.998), (2, 0.998), [4]),  # too thin
        (Box(2, 2), (-1, 0.5), (1, 0.5), [3, 1]),
        ([Box(1, 1, center=(x, 0)) for x in (0, 1, 2)], (1.5, -1), (1.5, 1), [2, 1]),  # along a seam
        ([Box(1, 1, center=(x, 0)) for x in (0, 1, 2)], (-1, 0.25), (1, 0.25), [3]),
        ([Box(1, 1, center=(x, 0)) for x in (0, 1, 2)], (-1, 0.25), (1.5, 0.25), [3]),  # it ends on a seam
    ],
)
def test_a_stroke_parts_only_what_it_goes_right_through(geometry, start, end, areas):
    world = World(gravity=(0, 0))
    body = world.add_body(geometry, mass=sum(areas) * 2)
    shapes, body.awake = [shape.geometry for shape in body.shapes], False
    assert [piece.mass for piece in cut(body, start, end)] == approx([2 * area for area in areas])
    if len(areas) == 1:
        assert ([shape.geometry for shape in body.shapes], body.awake) == (shapes, False)


def a_machine():
    world = World(gravity=(0, -100), units_per_meter=10)
    bar = world.add_body(Box(80, 10), (5, 5), angle=0.3, damping=0.1, friction=0.2, layer="bar", data="bar")
    bar.add_shape(Circle(3, center=(35, 20)), sensor=True, data="lamp")
    bar.add_shape(Circle(4, center=(-40, 0)), density=5)
    weight, ghost = world.add_body(Circle(5), bar.to_world((30, -30))), world.add_body(Box(200, 5), (0, 20))
    world.ignore(bar, ghost)
    world.add_joint(Hinge(bar, None, bar.to_world((-30, 0)), motor=Motor(1, 1e6)))
    world.add_joint(Slider(bar, weight, bar.to_world((30, -4)), (0, 1), limits=(-2, 2)))
    world.advance(0.31, max_steps=None)
    return world, bar


def test_pieces_keep_settings_shapes_and_joints_and_are_drawn_with_no_jump():
    world, bar = a_machine()
    (plank, _, knob), (hinge, slider), ghost = bar.shapes, world.joints, world.bodies[2]
    readings, drawn = (hinge.angle, slider.translation), (*bar.draw_position, bar.draw_angle)
    first, second = cut(bar, bar.to_world((10, -9)), bar.to_world((10, 9)))
    assert first is bar and bar.shapes == (plank, knob) and knob.geometry == Circle(4, center=(-40, 0))
    assert (second.damping, second.data, second.shapes[0].friction, second.shapes[0].layer) == (0.1, "bar", 0.2, "bar")
    assert [(shape.sensor, shape.data) for shape in second.shapes] == [(False, None), (True, "lamp")]
    assert (hinge.a, slider.a, second.joints) == (bar, second, (slider,))
    assert (hinge.angle, slider.translation) == approx(readings)
    assert [(*piece.draw_position, piece.draw_angle) for piece in (first, second)] == [approx(drawn, abs=1e-3)] * 2
    assert not second.shapes[0].can_touch(ghost.shapes[0])


@pytest.mark.parametrize("way", ["restore", "pickled snapshot", "copy", "pickle", "file"])
def test_what_is_cut_and_carved_goes_on_the_same_in_copies_and_is_undone_by_restore(way, tmp_path):
    def future(world):
        run(world, 0.5)
        return world.state().tolist(), [(joint.a.id, joint.b and joint.b.id) for joint in world.joints]

    world, bar = a_machine()
    ground = world.add_body(Box(900, 100), (0, -110), kind="static")
    snapshot, untouched = world.snapshot(), world.copy()
    cut(bar, bar.to_world((10, -9)), bar.to_world((10, 9)))
    carve(bar, Circle(7), bar.to_world((-15, 0)))
    carve(ground, Circle(20), (10, -60))
    if way == "pickled snapshot":
        world, snapshot = pickle.loads(pickle.dumps((world, snapshot)))
    if way.endswith(("restore", "snapshot")):
        world.restore(snapshot)
        assert future(world) == future(untouched)
    else:
        world.save(tmp_path / "world.json")
        twins = {"copy": copy.deepcopy(world), "pickle": pickle.loads(pickle.dumps(world))}
        assert future(twins.get(way) or physics.load(tmp_path / "world.json")) == future(world)


def test_what_is_carved_away_goes_unless_it_is_terrain():
    world = World()
    crate, rock = world.add_body(Box(1, 1)), world.add_body(Box(1, 1), kind="static")
    assert (carve(crate, Circle(2)), crate.alive) == ([], False)
    assert (carve(rock, Circle(2)), rock.shapes) == ([rock], ())
    with pytest.raises(ValueError, match="removed"):
        carve(crate, Circle(2))
    with pytest.raises(ValueError, match="Chain"):
        carve(rock, Chain([(0, 0), (1, 1)]))


def hills(count):
    return [(x / 20, math.sin(x / 70) + 0.3 * math.sin(x / 9)) for x in range(count)] + [
        ((count - 1) / 20, -9),
        (0, -9),
    ]


@pytest.mark.slow
def test_hundreds_of_craters_leave_what_shapely_does_and_wake_nothing_far():
    world, chance = World(), random.Random(1)
    ground = world.add_body(Polygon(hills(1200)), kind="static")
    far, near = (world.add_body(Box(0.5, 0.5), (x, 2), friction=2) for x in (57, 20))
    expected = area_of(ground)
    for i in range(300):
        tool, place = Circle(chance.uniform(0.2, 1.2)), (chance.uniform(0, 45), chance.uniform(-8, 1.5))
        carve(ground, tool, place)
        expected = expected.difference(placed(tool, place))
        if i == 0:
            run(world, 8)
        assert not far.awake
    assert near.awake
    assert area_of(ground).symmetric_difference(expected).area < 0.01
    assert len(ground.shapes) < 600


@pytest.mark.parametrize("speed", [2, 9])
def test_carved_ground_has_no_snags(speed):
    world = World()
    ground = world.add_body(Box(60, 10), (0, -4), kind="static", friction=0)
    for x in range(-28, 30, 3):
        carve(ground, Box(3.5, 2), (x, 1))
    box = world.add_body(Box(1, 1), (-25, 0.5), velocity=(speed, 0))
    run(world, 45 / speed)
    assert len(ground.shapes) > 10 and box.velocity == approx((speed, 0), abs=0.01)


def test_a_blast_gives_each_body_its_share_through_its_centre_of_mass():
    world = World()
    light, heavy = world.add_body(Box(2, 2), (3, 0.5), mass=1), world.add_body(Circle(1), (0, -7), mass=100)
    middle, _ = world.add_body(Circle(0.5), layer="bomb"), world.add_body(Circle(1), (9.1, 0))
    world.add_body(Circle(1), (-2, 0), sensor=True, layer="dust")
    assert explode(world, (0, 0), 8, 12, max_impulse=50) == approx({light: 0.75, heavy: 0.25, middle: 1})
    assert light.velocity == approx(Vec2(3, 0.5).normalized() * 9) and light.angular_velocity == 0
    assert (heavy.velocity, middle.velocity) == ((0, -0.5), (0, 12))
    [dust] = explode(world, (0, 0), 2, -4, layers="dust")
    assert dust.velocity == approx((2, 0))


@pytest.mark.parametrize(
    ("wall", "keywords", "is_hidden"),
    [
        (Box(0.1, 6), {"kind": "static", "layer": "rock"}, True),
        (Chain([(0, -3), (0, 3)]), {"kind": "kinematic"}, True),
        (Box(0.1, 6, center=(0, -2.7)), {"kind": "static"}, False),  # the crate's top edge shows
        (Box(0.1, 6), {"kind": "static", "one_way": (-1, 0)}, False),
        (Box(0.1, 6), {"kind": "static", "sensor": True}, False),
        (Box(0.1, 6), {"layer": "rock"}, False),
    ],
)
def test_only_solid_terrain_gives_shelter(wall, keywords, is_hidden):
    world = World()
    world.add_body(wall, (2, 0), **keywords)
    crate = world.add_body(Box(1, 1), (2.55, 0), layer="crate")
    assert (crate not in explode(world, (0, 0), 9, 5, layers="crate")) == is_hidden


@pytest.mark.parametrize("meter", [1, 50])
@pytest.mark.parametrize(("depth", "reaches"), [(-0.1, True), (0, True), (0.019, True), (0.03, False)])
def test_a_blast_just_under_the_ground_is_on_it(meter, depth, reaches):
    world = World(units_per_meter=meter)
    world.add_body([Box(9 * meter, meter, center=(x * meter, -meter / 2)) for x in (-4.5, 4.5)], kind="static")
    above, _ = (world.add_body(Box(meter, meter), (3 * meter, y * meter)) for y in (0.4999, -1.6))
    assert list(explode(world, (0, -depth * meter), 9 * meter, 5)) == [above] * reaches
