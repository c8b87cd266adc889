"""A Character moves in the frame of its ground and its own up, and every push of its has a reaction."""

import math
import os
import random
from itertools import pairwise

import pytest
from pytest import approx
from random_levels import play_a_level
from stage import DT, HEIGHT, WIDTH, G, Stage

import physics
from physics import Attractor, Box, Character, Circle, Hinge, Polygon, Vec2, World

SEEDS = int(os.environ.get("SEEDS", 30))


@pytest.fixture(params=[1, 40], ids=["metres", "pixels"])
def stage(request):
    return Stage(request.param)


def on_a_hill(stage, degrees, **material):
    slope = math.tan(math.radians(degrees))
    corners = (-90, -90 * slope), (90, 90 * slope), (0, -200)
    stage.world.add_body(Polygon([stage.of(*corner) for corner in corners]), kind="static", **material)
    stage.add_hero(0, WIDTH / 2 * abs(slope) + 0.01, mass=70)
    stage.play(0.5)
    return slope


@pytest.mark.slow
def test_it_is_never_stuck_launched_or_inside_terrain_in_random_levels():
    assert {seed: fault for seed in range(SEEDS) if (fault := play_a_level(seed))} == {}


@pytest.mark.parametrize(("degrees", "speed"), [(20, 2), (-35, 1), (10, -4)])
def test_a_sloped_belt_carries_it_as_fast_as_its_surface_goes(stage, degrees, speed):
    on_a_hill(stage, degrees, surface_velocity=stage.of(speed, 0))
    start = stage.feet.x
    assert all(stage.play(2))
    assert stage.feet.x - start == approx(2 * speed * math.cos(math.radians(degrees)) ** 2, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("every", [1, 2, 3])
@pytest.mark.parametrize("degrees", [15, -35, 48])
def test_neither_standing_nor_hopping_slides_it_down_a_slope(stage, degrees, every):
    on_a_hill(stage, degrees)
    start = stage.feet
    for _ in range(5):
        stage.play(DT, jump=7)
        assert stage.play(1.2, every=every)[-1]
    stage.play(DT)
    assert stage.feet.distance_to(start) < 0.03


@pytest.mark.parametrize(("degrees", "speed"), [(35, 8), (-45, -4), (10, 12)])
def test_a_jump_clears_a_slope_that_it_runs_up(stage, degrees, speed):
    slope = on_a_hill(stage, degrees)
    stage.play(0.5, speed)
    start = stage.feet
    stage.play(DT, speed, jump=8)
    path = [(stage.play(DT, speed), stage.feet - start)[1] for _ in range(40)]
    assert max(y - x * slope for x, y in path) == approx(8**2 / (2 * G), rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize("degrees", [52, 65, 80])
@pytest.mark.parametrize("before", [0.4, 1, 2])
def test_a_jump_gains_nothing_from_a_steep_face(stage, degrees, before, every):
    stage.ground([(-20, 0), (0, 0), (9 / math.tan(math.radians(degrees)), 9)])
    stage.add_hero(-before - 2)
    while stage.feet.x < -before:
        stage.play(DT, 9)
    stage.play(DT, 9, jump=9)
    assert max((stage.play(every * DT, 9, every=every), stage.feet.y)[1] for _ in range(40)) < 1.03 * 9**2 / (2 * G)


@pytest.mark.slow
@pytest.mark.parametrize("every", [2, 3])
def test_a_crest_does_not_throw_it_between_two_controls(every):
    for seed in range(60):
        chance, stage = random.Random(seed), Stage(1)
        run, speed = chance.uniform(1, 2), chance.uniform(3, 9)
        top = run * chance.uniform(0.1, 0.9)
        stage.ground([(-9, 0), (1, 0), (1 + run, top), (4, top), (4 + run, 0), (60, 0)])
        hero = stage.add_hero()
        for _ in range(120 // every):
            assert stage.play(every * DT, speed, every=every)[-1], seed
        assert hero.body.position.x == approx(2 * speed, rel=0.1), seed


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [10, 30, 45])
@pytest.mark.parametrize("speed", [1, 3, 5, 6, 7, 11])
def test_it_goes_from_a_ramp_onto_a_one_way_ledge(stage, degrees, speed):
    top = 2 * math.tan(math.radians(degrees))
    stage.ground([(-9, 0), (1, 0), (3, top)], "slabs")
    stage.box(3, top - 0.2, 30, top, one_way=stage.of(0, 1))
    stage.add_hero()
    assert all(stage.play(6 / speed, speed))
    assert stage.feet.y == approx(top, abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("mass", [0.3, 2])
@pytest.mark.parametrize("speed", [0.4, 1, 1.7, 3])
def test_it_crosses_a_taut_bridge_of_light_planks_at_its_pace(stage, mass, speed):
    stage.box(-9, -1, -0.02, 0)
    stage.box(4.82, -1, 30, 0)
    last = None
    for i in range(8):
        plank = stage.box(0.6 * i + 0.03, -0.2, 0.6 * i + 0.57, 0, "dynamic", mass=mass)
        stage.world.add_joint(Hinge(plank, last, stage.of(0.6 * i, -0.1)))
        last = plank
    stage.world.add_joint(Hinge(last, None, stage.of(4.8, -0.1)))
    stage.add_hero(-1, mass=70)
    stage.play(7 / speed, speed)
    assert stage.feet.x + 1 == approx(7, rel=0.1)


@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize("degrees", [2, 8, 40])
def test_a_low_roof_stops_it_and_does_not_crush_it(stage, degrees, every):
    slope = math.tan(math.radians(degrees))
    stage.box(-9, -1, 30, 0)
    corners = (2, HEIGHT + slope), (4, HEIGHT - slope), (4, 9), (2, 9)
    stage.world.add_body(Polygon([stage.of(*corner) for corner in corners]), kind="static")
    hero = stage.add_hero()
    assert not any((stage.play(every * DT, 6, every=every), hero.crushed)[1] for _ in range(60))
    assert stage.feet == approx((3 - WIDTH / 2, 0), abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize("jumps", [False, True])
@pytest.mark.parametrize("mass", [4, 15, 150])
def test_walking_against_the_wall_of_its_cart_does_not_drive_it(stage, mass, jumps, every):
    stage.box(-500, -2, 500, -1, friction=0)
    cart = stage.box(-1.2, -1, 1.2, 0, "dynamic", mass=mass, fixed_rotation=True)
    for x in (-1.25, 1.25):
        cart.add_shape(Box(0.1 * stage.meter, 9 * stage.meter, center=stage.of(x, 4)))
    hero = stage.add_hero(mass=70)
    stage.play(0.2)
    while hero.wall == 0:
        stage.play(every * DT, 3, every=every)
    stage.play(3, 3, jump=5 * jumps, every=every)
    assert stage.back(70 * hero.body.velocity + mass * cart.velocity).x == approx(0, abs=0.02 * 70)


@pytest.mark.slow
@pytest.mark.parametrize(("radius", "mass"), [(0.05, 0.01), (0.11, 0.4), (0.2, 3)])
@pytest.mark.parametrize("height", [0, 1])
def test_a_small_ball_leaves_at_about_twice_its_speed_at_most(stage, radius, mass, height):
    stage.box(-9, -1, 300, 0)
    hero = stage.add_hero(mass=70)
    for i in range(12):
        hero.body.position, hero.body.velocity = stage.of(0, HEIGHT / 2 + height), (0, 0)
        ball = stage.world.add_body(Circle(radius * stage.meter), stage.of(0.6 + 0.13 * i, radius), mass=mass)
        fastest = max((stage.play(DT, 6), ball.velocity.length())[1] for _ in range(45))
        assert fastest < 2.5 * math.sqrt(6**2 + 2 * G * height) * stage.meter
        stage.world.remove(ball)


def test_it_jumps_once_and_says_so(stage):
    stage.box(-9, -1, 9, 0)
    hero = stage.add_hero(0, 0.5)
    said = [(stage.play(DT, jump=6 * (step == 9)), hero.jumped)[1] for step in range(50)]
    assert said.count(True) == 1 and said.index(True) * DT == approx(math.sqrt(2 * 0.5 / G), abs=2 * DT)


@pytest.mark.slow
@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize(("radius", "speed"), [(12, 5), (5, -3)])
def test_it_walks_round_a_planet_and_jumps_anywhere(stage, radius, speed, every):
    world, meter = stage.world, stage.meter
    world.gravity = (0, 0)
    planet = world.add_body(Circle(radius * meter), kind="static")
    planet.add_shape(Circle(3 * radius * meter), sensor=True, field=Attractor(10 * meter))
    hero = stage.add_hero(0, radius + 0.01, up=stage.of(0, 1))

    def play(count, speed=0, jump=0):
        for _ in range(count // every):
            hero.up = hero.body.position
            yield stage.play(every * DT, speed, jump, every=every)[-1], stage.back(hero.body.position)

    list(play(30))
    path = list(play(round(60 * math.tau * (radius + HEIGHT / 2) * 0.7 / abs(speed)), speed))
    assert all(grounded for grounded, _ in path)
    turn = sum(math.atan2(b.cross(a), a.dot(b)) for (_, a), (_, b) in pairwise(path))
    assert turn == approx(math.copysign(0.7 * math.tau, speed), rel=0.03)
    assert hero.body.angle * stage.sign == approx(-turn, abs=0.05)
    list(play(30))
    highest = max(place.length() for _, place in [*play(every, jump=5), *play(60)])
    assert highest - radius - HEIGHT / 2 == approx(5**2 / 20, rel=0.05)


def test_on_a_ceiling_it_still_walks_toward_plus_x_and_climbs_steps(stage, tmp_path):
    stage.box(-9, -1, 30, 0)
    stage.box(-9, 4, 30, 5)
    stage.box(2, 3.7, 30, 4)
    hero = stage.add_hero()
    stage.box(-9, 0, 30, 4, sensor=True, field=physics.Gravity(stage.of(0, G)))
    hero.up = stage.of(0, -3)
    stage.play(1)
    stage.world.save(tmp_path / "world.json")
    stage.world = physics.load(tmp_path / "world.json")
    stage.hero = hero = Character.of(stage.world.body(hero.body.id))
    assert all(stage.play(2, 3)) and hero.up == (0, -stage.sign)
    assert stage.feet == approx((6, 3.7 - HEIGHT), abs=0.1)
    hero.up = None
    assert hero.up is None and math.remainder(hero.body.angle, math.tau) == approx(0)


def test_with_no_gravity_it_needs_an_up():
    world = World((0, 0))
    with pytest.raises(ValueError, match="up"):
        Character(world, (0, 0), (1, 2))
    hero = Character(world, (0, 0), (1, 2), up=(-2, 0))
    for bad in (None, (0, 0)):
        with pytest.raises(ValueError, match="up"):
            hero.up = bad
    assert (hero.up, len(world.bodies), hero.body.bounds) == (Vec2(-1, 0), 1, approx((-1, -0.5, 1, 0.5)))


def test_put_somewhere_else_it_forgets_its_ground(stage):
    stage.box(-1, -1, 1, 0, "kinematic", velocity=stage.of(4, 0))
    hero = stage.add_hero()
    stage.play(0.5)
    hero.body.position, hero.body.velocity = stage.of(-20, 5), (0, 0)
    stage.play(0.5, jump=8)
    assert stage.back(hero.body.position) == approx((-20, 5 - G * 0.5**2 / 2), abs=0.04)


@pytest.mark.parametrize("speed", [3, -3])
def test_on_stairs_it_is_drawn_moving_smoothly(stage, speed):
    stage.ground([(0.3 * (i + j), 0.18 * i) for i in range(-40, 40) for j in (0, 1)])
    hero = stage.add_hero(0.15, 0.2)
    stage.play(0.5, speed)
    drawn = []
    for _ in range(200):
        hero.control(speed * stage.meter)
        stage.world.advance(1 / 144)
        drawn.append(stage.back(hero.body.draw_position))
    moves = [b - a for a, b in pairwise(drawn[5:])]
    assert [move.x * 144 for move in moves] == approx([speed] * len(moves), rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("rider", ["character", "crate"])
@pytest.mark.parametrize("speed", [0.5, 3, 9])
@pytest.mark.parametrize("top", [2, 2.013, 2.031])
def test_what_rides_a_lift_down_through_a_ledge_is_left_on_it(stage, rider, speed, top):
    stage.box(-5, -0.2, 5, 0, one_way=stage.of(0, 1))
    stage.box(-1.5, top - 0.2, 1.5, top, "kinematic", velocity=stage.of(0, -speed))
    hero = stage.add_hero(0 if rider == "character" else 4, top)
    body = hero.body if rider == "character" else stage.box(-0.3, top, 0.3, top + HEIGHT, "dynamic")
    body.velocity = stage.of(0, -speed)
    stage.play(top / speed + 0.5)
    assert stage.back(body.position).y == approx(HEIGHT / 2, abs=0.005)
