"""Fluid, Gravity and Attractor, against closed forms."""

import math
import random

import pytest
from helpers import DT, ELL, G, digest, floor, future, newest_world, run, run_python
from pytest import approx

from physics import (
    Attractor,
    Box,
    Capsule,
    Chain,
    Circle,
    Distance,
    Fluid,
    Gravity,
    Hinge,
    LiteSolver,
    Polygon,
    SoftSolver,
    Vec2,
    World,
    load,
)


@pytest.fixture(params=[SoftSolver(), LiteSolver()], ids=["soft", "lite"])
def world(request):
    return World(solver=request.param)


def zone(world, field, geometry=Box(200, 40), position=(0, -20), kind="static"):  # noqa: B008
    """By default, all that is under y = 0."""
    return world.add_body(geometry, position, kind=kind, sensor=True, field=field)


def segment(radius, depth):
    """The area of a circle that is under a chord."""
    return radius**2 * math.acos(1 - depth / radius) - (radius - depth) * math.sqrt(depth * (2 * radius - depth))


# For each shape, floating as it lies: its area, and the area under water when its origin is at a height.
FLOATS = {
    "plank": (Box(2, 0.4), 0.8, lambda y: 2 * (0.2 - y)),
    "ball": (Circle(0.5), math.pi / 4, lambda y: segment(0.5, 0.5 - y)),
    "log": (Capsule((-1, 0), (1, 0), 0.3), 1.2 + 0.09 * math.pi, lambda y: 2 * (0.3 - y) + segment(0.3, 0.3 - y)),
    "wedge": (Polygon([(0, -0.5), (2, 0), (-2, 0)]), 1.0, lambda y: 4 * (0.5 - y) ** 2),
    "catamaran": ([Box(1, 0.5, center=(x, 0)) for x in (-1, 1)], 1.0, lambda y: 2 * (0.25 - y)),
}


@pytest.mark.parametrize("share", [0.01, 0.3, 0.8])
@pytest.mark.parametrize("name", FLOATS)
def test_it_floats_at_the_depth_that_archimedes_gives_and_sleeps(world, name, share):
    geometry, area, under = FLOATS[name]
    zone(world, Fluid(1000, drag=4))
    body = world.add_body(geometry, (0, 0.6), density=1000 * share, fixed_rotation=name == "wedge")
    run(world, 20)
    assert not body.awake
    assert under(body.position.y) == approx(share * area, rel=0.015)


@pytest.mark.parametrize("shape", ["concave", "tiles", "round"])
def test_the_shape_of_the_water_makes_no_difference(world, shape):
    water = {
        "concave": Polygon([(-3, 0), (-3, -9), (0, -1), (4, -9), (3, 0), (0.3, 0)]),
        "tiles": [Box(0.5, 0.25, center=(x / 2, -0.125 - y / 4)) for x in range(-6, 7) for y in range(5)],
        "round": Capsule((-20, -9), (20, -9), 9),
    }[shape]
    zone(world, Fluid(2, drag=4), water, (0, 0))
    plank = world.add_body(Box(2, 0.5), (0.1, 0.3), angle=0.2, density=1.5)
    run(world, 10)
    assert (plank.position.y, plank.angle) == approx((-0.125, 0), abs=0.004)


@pytest.mark.parametrize(("width", "share", "angle"), [(3, 0.5, 0), (3, 0.005, 0), (1, 0.5, math.pi / 4), (1, 0.1, 0)])
def test_it_rights_itself(world, width, share, angle):
    """A square of half the water's density floats on a corner, and a light one flat."""
    zone(world, Fluid(1000, drag=2))
    body = world.add_body(Box(width, 1), (0, 1), angle=1.2 if width > 1 else 0.3, density=1000 * share)
    run(world, 30)
    assert math.sin((4 if width == 1 else 2) * (body.angle - angle) / 2) == approx(0, abs=0.03)


def test_it_bobs_at_its_natural_frequency(world):
    """Its draught is 0.5 m, and it moves as much fluid as it displaces, which doubles its mass."""
    zone(world, Fluid(2, drag=0))
    body = world.add_body(Box(4, 1), (0, 0.02))
    for _ in range(240):
        world.step()
        assert body.position.y == approx(0.02 * math.cos(math.sqrt(G / (2 * 0.5)) * world.time), abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_a_cork_in_mercury_gains_no_energy(world, seed):
    chance = random.Random(seed)
    size, ratio = 10 ** chance.uniform(-1.7, 0), 10 ** chance.uniform(0.3, 3.3)
    shapes = [Box(size, size * chance.uniform(0.2, 1)), Circle(size / 2), Capsule((0, 0), (size, 0), size / 4)]
    shapes.append(Polygon([(size * x / 3, size * y / 3) for x, y in ELL]))
    zone(world, Fluid(ratio, drag=0))
    cork = world.add_body(shapes[seed % 4], (0, size + chance.uniform(0, 3)), angle=chance.uniform(0, 6))
    start = cork.mass * G * cork.center_of_mass.y
    for _ in range(900):
        world.step()
        assert cork.kinetic_energy + cork.mass * G * cork.center_of_mass.y < 1.02 * start


@pytest.mark.parametrize("raft_density", [5, 50, 400])
def test_a_raft_sinks_by_its_cargo(raft_density):
    world = World()
    zone(world, Fluid(1000, drag=5))
    raft = world.add_body(Box(4, 0.3), (0, 0.15), density=raft_density)
    world.add_body(Box(1, 0.5), (0, 0.55), mass=200)
    run(world, 30)
    assert 0.15 - raft.position.y == approx((200 + raft.mass) / 4000, rel=0.02)
    assert not raft.awake


@pytest.mark.parametrize("density", [2, 500])
def test_a_tether_bears_the_spare_lift(world, density):
    zone(world, Fluid(1000))
    buoy = world.add_body(Circle(0.5), (0, -5), density=density)
    tether = world.add_joint(Distance(buoy, None, (0, -5), (0, -9)))
    run(world, 2)
    assert tether.reaction_force == approx((0, (density - 1000) * G * math.pi / 4), rel=0.002, abs=1e-6)


@pytest.mark.parametrize(("height", "share"), [(-5, 1), (0, 0.5)])
def test_speed_and_spin_decay_toward_the_flow(world, height, share):
    world.gravity = (0, 0)
    zone(world, Fluid(0, drag=2, flow=(3, 0)))
    ball = world.add_body(Circle(0.5), (0, height), angular_velocity=4)
    run(world, 1)
    left = math.exp(-2 * share)
    assert (*ball.velocity, ball.angular_velocity) == approx((3 * (1 - left), 0, 4 * left), abs=0.002)


def test_a_stone_sinks_at_its_terminal_speed(world):
    zone(world, Fluid(1, drag=2))
    stone = world.add_body(Circle(0.2), (0, -1), density=2.5)
    run(world, 5)
    assert stone.velocity.y == approx(-G * (2.5 - 1) / (2.5 + 1) / 2, rel=0.02)


def test_it_works_in_pixels_with_y_down():
    world = World((0, 900), units_per_meter=90)
    zone(world, Fluid(1000, drag=4), Box(900, 400), (0, 200))
    plank = world.add_body(Box(180, 40), (0, -30), density=250)
    run(world, 20)
    assert (plank.position.y, plank.awake) == (approx(-10, abs=0.1), False)


@pytest.mark.parametrize("change", ["field", "none", "position", "geometry", "remove", "ignore", "velocity", "new"])
def test_what_sleeps_in_a_field_wakes_when_it_changes_or_moves(world, change):
    water = zone(world, Fluid(2, drag=6), kind="kinematic")
    plank = world.add_body(Box(2, 0.5), (0, 0))
    run(world, 2)
    assert not plank.awake
    shape = water.shapes[0]
    {
        "field": lambda: setattr(shape, "field", Fluid(4)),
        "none": lambda: setattr(shape, "field", None),
        "position": lambda: setattr(water, "position", (0, -19)),
        "geometry": lambda: setattr(shape, "geometry", Box(200, 42)),
        "remove": lambda: world.remove(water),
        "ignore": lambda: world.ignore(water, plank),
        "velocity": lambda: setattr(water, "velocity", (0, 0.5)),
        "new": lambda: zone(world, Fluid(0, flow=(5, 0)), Circle(3), (0, 0), "kinematic"),
    }[change]()
    run(world, 0.5)
    assert plank.position.length() > 0.05


def test_the_newest_gravity_replaces_the_worlds(world):
    zone(world, Gravity((1, 0)))
    zone(world, Gravity((0, 3)), Box(10, 10), (0, -20))
    places = [(0, -20), (30, -20), (50, 0.1)]  # the last overlaps one, but its centre is outside
    bodies = [world.add_body(Circle(0.5), place, gravity_scale=2) for place in places]
    world.step()
    assert [n for body in bodies for n in body.velocity / DT] == approx([0, 6, 2, 0, 0, -2 * G])


@pytest.mark.parametrize(("distance", "pull"), [(1, 8), (2, 8), (6, 8 / 9), (11, 0)])
def test_an_attractor_adds_its_pull_once(world, distance, pull):
    zone(world, Attractor(8, radius=2), Polygon([(-10, -10), (10, -10), (10, 10), (0, 1), (-10, 10)]), (5, 5))
    body = world.add_body([Circle(0.5), Box(2, 2)], (5 + distance, 5))
    world.step()
    assert body.velocity / DT == approx((-pull, -G))


@pytest.mark.parametrize(("strength", "distance"), [(10, 12), (10, 5), (100, 3), (300, 4)])
def test_a_circular_orbit_keeps_its_radius(world, strength, distance):
    world.gravity = (0, 0)
    zone(world, Attractor(strength, radius=3), Circle(50), (0, 0))
    speed = math.sqrt(strength * 9 / distance)
    moon = world.add_body(Circle(0.1), (distance, 0), velocity=(0, speed))
    for _ in range(round(10 * math.tau * distance / speed / DT)):
        world.step()
        assert moon.position.length() == approx(distance, rel=0.01)


def test_crates_on_a_planet_stand_and_sleep_and_its_sea_is_round(world):
    world.gravity = (0, 0)
    planet = world.add_body(Circle(20), kind="static")
    planet.add_shape(Circle(60), sensor=True, field=Attractor(10))
    planet.add_shape(Circle(23), sensor=True, field=Fluid(2, drag=4))
    crates = [world.add_body(Box(1, 0.5), Vec2(0, 24).rotated(i), angle=i, density=1 + i % 2 * 4) for i in range(6)]
    run(world, 10)
    assert [crate.position.length() for crate in crates] == approx([23, 20.25] * 3, abs=0.015)
    assert [crate.ground and crate.ground.b for crate in crates] == [None, planet] * 3
    assert not any(crate.awake for crate in crates)


def test_a_field_needs_a_sensor_with_an_inside():
    world = World()
    solid, water = floor(world).shapes[0], zone(world, Fluid(1)).shapes[0]
    chain = Chain([(0, 0), (1, 0)])
    for fault in (
        lambda: setattr(solid, "field", Fluid(1)),
        lambda: world.add_body(Circle(1), field=Fluid(1)),
        lambda: zone(world, Fluid(1), chain),
        lambda: setattr(water, "sensor", False),
        lambda: setattr(water, "geometry", chain),
    ):
        with pytest.raises(ValueError, match="field"):
            fault()
    with pytest.raises(TypeError, match="field"):
        water.field = 1000
    assert (len(world.bodies), water.field, water.sensor, water.geometry) == (2, Fluid(1), True, Box(200, 40))


@pytest.mark.slow
def test_copies_go_on_exactly(world, tmp_path):
    world = newest_world(world.solver)
    for _ in range(12):
        world.save(tmp_path / "world.json")
        snapshot, twins = world.snapshot(), [world.copy(), load(tmp_path / "world.json")]
        expected = future(world, 25)
        world.restore(snapshot)
        assert [future(twin, 25) for twin in [*twins, world]] == [expected] * 3


@pytest.mark.slow
def test_the_interpreter_gives_the_same_bits():
    code = "from helpers import *; print(digest(future(newest_world(), 25)))"
    assert run_python(code, interpreted=True) == digest(future(newest_world(), 25))


def test_a_moving_field_wakes_sleeping_mechanisms():
    world = World()
    floor(world)
    for i in range(60):
        a, b = (world.add_body(Box(1, 1), (20 + 1.5 * side + 3 * i, 0.5)) for side in range(2))
        world.add_joint(Hinge(a, b, (20.75 + 3 * i, 0.5), stiffness=1e4, damping=100))
    lift = zone(world, Gravity((0, 5)), Box(400, 4), (0, 9), "kinematic")
    run(world, 1)
    assert not a.awake
    world.add_body(position=(0, -50), kind="kinematic")  # it is ready to sleep in the step in which they wake
    lift.velocity = (0, -30)
    for _ in range(17):
        world.step()
        world.bodies[-1].awake = True
    assert a.velocity.y > 0
