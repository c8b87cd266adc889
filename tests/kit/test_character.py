"""Character. Each test runs in metres with y up, and in pixels with y down."""

import copy
import math
import pickle
import random
from itertools import pairwise

import pytest
from helpers import ROOT
from pytest import approx
from stage import DT, HEIGHT, WIDTH, G, Stage

import physics
from physics import Box, Character, Circle, Hinge


@pytest.fixture(params=[1, 40], ids=["metres", "pixels"])
def stage(request):
    return Stage(request.param)


def stairs(rise, run, count):
    up = [point for i in range(count) for point in ((2 + i * run, i * rise), (2 + i * run, (i + 1) * rise))]
    return [(-9, 0), *up, *((2 * (2 + count * run) - x, y) for x, y in up[::-1]), (60, 0)]


COURSES = {
    "peak": [(-9, 0), (2, 0), (5, 3), (8, 0), (60, 0)],
    "valley": [(-9, 0), (2, 0), (5, -3), (8, 0), (60, 0)],
    "waves": [(-9, 0), *((2 + i / 4, 0.6 * (1 - math.cos(math.tau * i / 20))) for i in range(41)), (60, 0)],
    "bump": [(-9, 0), (3, 0), (3, 0.025), (3.2, 0.025), (3.2, 0), (60, 0)],
    "stairs": stairs(0.3, 0.4, 8),
    "steep stairs": stairs(0.39, 0.25, 6),
}


@pytest.mark.slow
@pytest.mark.parametrize("made_of", ["chain", "slabs"])
@pytest.mark.parametrize("course", COURSES)
@pytest.mark.parametrize("speed", [2, 7, -11])
def test_it_stays_on_the_ground_at_the_speed_asked(stage, course, made_of, speed):
    stage.ground([(math.copysign(1, speed) * x, y) for x, y in COURSES[course]][:: 1 if speed > 0 else -1], made_of)
    stage.add_hero()
    stage.play(0.15, speed)
    start, seconds = stage.feet.x, round(13 / abs(speed) * 60) / 60
    assert all(stage.play(seconds, speed))
    assert (stage.feet.x - start, stage.feet.y) == approx((speed * seconds, 0), rel=0.005, abs=0.02)


@pytest.mark.parametrize("speed", [0.3, 6])
@pytest.mark.parametrize(("height", "climbs"), [(0.01, True), (0.4, True), (0.42, False)])
def test_it_climbs_a_step_no_higher_than_its_step_height(stage, speed, height, climbs):
    stage.box(-9, -1, 20, 0)
    stage.box(0.4, 0, 20, height)
    hero = stage.add_hero()
    assert all(stage.play(1, speed))
    assert stage.feet.y == approx(height if climbs else 0, abs=0.005)
    assert hero.wall == (0 if climbs else 1)


@pytest.mark.parametrize("degrees", [10, 45, -49])
def test_it_stands_still_on_a_slope(stage, degrees):
    slope = math.tan(math.radians(degrees))
    stage.ground([(-9, -9 * slope), (9, 9 * slope)])
    stage.add_hero(0, 0.5)
    stage.play(0.5)
    place = stage.feet
    assert all(stage.play(2))
    assert stage.feet == approx(place, abs=0.002)


@pytest.mark.parametrize("speed", [0, 6])
def test_it_slides_off_a_steeper_slope_and_cannot_climb_it(stage, speed):
    stage.ground([(-20, 0), (0, 0), (6, 6 * math.tan(1))])
    stage.add_hero(3, 3.3 * math.tan(1))
    grounded = stage.play(2, speed)
    assert grounded == sorted(grounded)
    assert grounded.index(True) * DT == approx(math.sqrt(2 * 3.3 * math.tan(1) / G) / math.sin(1), abs=0.04)
    assert stage.feet.y == approx(0, abs=0.01)


@pytest.mark.parametrize("velocity", [(0, 4), (5, 0), (-3, 8)])
def test_it_rides_a_lift_that_turns_round(stage, velocity):
    lift = stage.box(-1, -1, 1, 0, "kinematic")
    stage.add_hero()
    stage.play(0.1)
    for sign in (1, -1, 1, -1):
        lift.velocity = stage.of(*velocity) * sign
        assert all(stage.play(0.5))
        assert stage.feet == approx(stage.back(lift.position) + (0, 0.5), abs=0.01)


def test_a_jump_has_its_height_and_keeps_a_ferrys_speed(stage):
    ferry = stage.box(-1, -1, 1, 0, "kinematic", velocity=stage.of(4, 0))
    stage.add_hero()
    stage.play(0.3)
    offset = stage.feet.x - stage.back(ferry.position).x
    assert stage.play(DT, jump=10) == [False]
    assert not any(stage.play(0.4 - DT))
    assert stage.feet.y == approx(10**2 / (2 * G), rel=0.02)
    assert stage.play(0.5)[-1]
    assert stage.feet.x - stage.back(ferry.position).x == approx(offset, abs=0.001)


@pytest.mark.parametrize(("wait", "jumps"), [(0.05, True), (0.15, False)])
def test_it_forgives_a_jump_that_is_just_late_or_just_early(stage, wait, jumps):
    stage.box(-9, -1, 0, 0)
    stage.box(-9, -9, 30, -8)
    hero = stage.add_hero(-1)
    assert False in (stage.play(DT, 5)[0] for _ in range(60))
    stage.play(wait, 5)
    stage.play(DT, 5, jump=9)
    assert (stage.back(hero.body.velocity).y > 8) == jumps
    rise = stage.back(hero.body.velocity).y
    stage.play(DT, 5, jump=9)
    assert stage.back(hero.body.velocity).y == approx(rise - G * DT)  # there is no second jump in the air

    hero.body.position, hero.body.velocity = stage.of(5, -8 + HEIGHT / 2 + G * 0.5**2 / 2), (0, 0)
    stage.play(0.5 - wait)
    stage.play(DT, jump=9)
    stage.play(wait + 0.1)
    assert (stage.feet.y > -7.5) == jumps


def test_one_tap_drops_it_alone_through_one_shelf(stage):
    stage.box(-9, -5, 9, -4)
    for y in (0, -2):
        for x in range(-4, 4):
            stage.box(x, y - 0.2, x + 1, y, one_way=stage.of(0, 1))
    other = stage.add_hero(-3)
    stage.add_hero()
    stage.play(0.1)
    for lands_on in (-2, -4, -4):
        stage.play(DT, 1, drop=True)
        assert stage.play(0.7, 1)[-1]
        assert stage.feet.y == approx(lands_on, abs=0.005)
    assert stage.back(other.body.position).y == approx(HEIGHT / 2, abs=0.005)
    stage.play(DT, jump=11)
    assert not any(stage.play(0.45))
    assert stage.play(0.5)[-1]
    assert stage.feet.y == approx(-2, abs=0.005)


def test_it_passes_through_what_it_ignores(stage):
    stage.box(-9, -1, 20, 0)
    stage.box(1, 0, 2, 0.3, layer="grass")
    stage.box(3, 0, 4, 3, sensor=True)
    stage.world.ignore("grass", "hero")
    stage.add_hero(layer="hero")
    for _ in range(60):
        stage.play(DT, 5)
        assert (stage.feet.y, stage.hero.wall) == approx((0, 0), abs=0.005)


def test_it_pushes_a_crate_but_not_a_boulder(stage):
    stage.box(-9, -1, 30, 0)
    crate, boulder = stage.box(1, 0, 2, 1, "dynamic", mass=70), stage.box(-3, 0, -1, 2, "dynamic", mass=3000)
    hero = stage.add_hero(mass=70)
    stage.play(2, 3)
    assert stage.back(crate.position).x > 5
    stage.play(3, -3)
    assert (stage.back(boulder.position).x, hero.wall, hero.crushed) == (approx(-2, abs=0.01), -1, False)


@pytest.mark.parametrize("tilt", [0, 0.3])
@pytest.mark.parametrize("mass", [5, 200])
def test_a_seesaw_bears_its_weight(stage, tilt, mass):
    plank = stage.box(-3, -0.1, 3, 0.1, "dynamic", mass=mass, angle=tilt)
    pivot = stage.world.add_joint(Hinge(plank, None, (0, 0), limits=(0, 0)))
    stage.add_hero(2, 1, mass=70)
    stage.play(2)
    assert stage.back(pivot.reaction_force) == approx((0, (70 + mass) * G), abs=0.01 * 70 * G)
    assert abs(pivot.reaction_torque) / stage.meter**2 == approx(70 * G * 2, rel=0.17)  # anywhere under its feet


@pytest.mark.slow
@pytest.mark.parametrize("mass", [2, 20])
def test_it_crosses_a_rope_bridge(stage, mass):
    stage.box(-9, -1, 0, 0)
    stage.box(8, -1, 30, 0)
    points = [stage.of(i / 2, -0.08 - 0.5 * (1 - (i / 8 - 1) ** 2)) for i in range(17)]
    last = None
    for start, end in pairwise(points):
        shape = Box(start.distance_to(end), 0.15 * stage.meter)
        plank = stage.world.add_body(shape, (start + end) / 2, angle=(end - start).angle(), mass=mass)
        stage.world.add_joint(Hinge(plank, last, start))
        last = plank
    stage.world.add_joint(Hinge(last, None, points[-1]))
    stage.add_hero(-1, mass=70)
    assert all(stage.play(2.5, 5))
    assert stage.feet == approx((-1 + 2.5 * 5, 0), rel=0.1, abs=0.01)


def test_walking_in_a_cart_keeps_momentum(stage):
    stage.box(-50, -2, 50, -1, friction=0)
    cart = stage.box(-3, -1, 3, 0, "dynamic", mass=140)
    cart.add_shape(Box(stage.meter, 3 * stage.meter, center=stage.of(2.5, 1)))
    hero = stage.add_hero(mass=70)
    for _ in range(4):
        stage.play(0.25, 3)
        assert stage.back(70 * hero.body.velocity + 140 * cart.velocity).x == approx(0, abs=1)


def test_a_heavy_ball_knocks_it_and_a_spring_throws_it(stage):
    stage.box(-50, -1, 50, 0)
    hero = stage.add_hero(mass=70)
    ball = stage.world.add_body(
        Circle(stage.meter / 2), stage.of(-2, 1), velocity=stage.of(12, 0), mass=700, gravity_scale=0
    )
    stage.play(0.5)
    assert stage.feet.x > 2
    stage.world.remove(ball)
    stage.play(0.5)
    hero.body.velocity = stage.of(0, 5)
    assert not any(stage.play(0.2))
    assert stage.feet.y == approx(5**2 / (2 * G), rel=0.03)


@pytest.mark.parametrize("press", ["from above", "from the side", "boulder"])
def test_it_is_crushed_only_between_two_things(stage, press):
    stage.box(-9, -1, 9, 0)
    stage.box(WIDTH / 2, 0, 2, 3)
    if press == "boulder":
        stage.box(-0.7, HEIGHT + 0.6, 0.25, 4, "dynamic", mass=7000, fixed_rotation=True)
    else:
        place, way = ((-1, HEIGHT + 0.2, 0.25, 4), (0, -1)) if press == "from above" else ((-2, 0.1, -0.5, 3), (1, 0))
        stage.box(*place, "kinematic", velocity=stage.of(*way))
    hero, crushed = stage.add_hero(mass=70), []
    for _ in range(22):
        stage.play(DT, 2)
        crushed.append(hero.crushed)
    assert (any(crushed[:11]), crushed[-1]) == (False, True)


@pytest.mark.parametrize("way", ["deepcopy", "pickle", "copy", "file", "snapshot"])
def test_it_goes_wherever_its_world_goes(stage, way, tmp_path):
    stage.ground(COURSES["stairs"])
    hero, world = stage.add_hero(0, 0.05, step_height=0.35 * stage.meter), stage.world
    stage.play(DT, 5, jump=9)  # which it has yet to make

    def future():
        return [(stage.play(DT, 5), stage.feet) for _ in range(60)]

    snapshot, twin = world.snapshot(), world.copy()
    world.save(tmp_path / "world.json")
    copies = {
        "deepcopy": copy.deepcopy(hero),
        "pickle": pickle.loads(pickle.dumps(hero)),
        "copy": Character.of(twin.body(hero.body.id)),
        "file": Character.of(physics.load(tmp_path / "world.json").body(hero.body.id)),
        "snapshot": hero,
    }
    expected = future()
    assert expected[15][1].y > 1
    world.restore(snapshot)
    stage.hero, stage.world = copies[way], copies[way].body.world
    assert future() == expected


@pytest.mark.parametrize("fps", [30, 144])
def test_it_also_works_once_a_frame(stage, fps):
    stage.ground(COURSES["peak"])
    hero = stage.add_hero()
    for _ in range(2 * fps):
        hero.control(6 * stage.meter)
        stage.world.advance(1 / fps)
        assert hero.on_ground
    assert stage.feet == approx((12, 0), rel=0.04, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("fps", [30, 50])
def test_a_crest_does_not_throw_it_between_two_frames(fps):
    for seed in range(300):
        chance, stage = random.Random(seed), Stage(1)
        run, speed = chance.uniform(1, 2), chance.uniform(4, 9)
        top = run * chance.uniform(0.1, 0.5)
        stage.ground([(-9, 0), (1, 0), (1 + run, top), (60, top)])
        hero = stage.add_hero()
        for _ in range(fps):
            hero.control(speed)
            stage.world.advance(1 / fps)
            assert hero.on_ground, seed


@pytest.mark.parametrize("speed", [0, 4])
@pytest.mark.parametrize("weights", [1.05, 1.5, 6])
@pytest.mark.parametrize("fps", [30, 60, 144])
def test_a_force_over_its_weight_lifts_it(stage, speed, weights, fps):
    stage.box(-50, -1, 50, 0)
    hero = stage.add_hero(mass=70)
    stage.play(0.3, speed)
    for _ in range(fps):
        hero.body.apply_force(stage.of(0, weights * 70 * G))
        hero.control(speed * stage.meter)
        stage.world.advance(1 / fps)
    assert stage.feet.y == approx((weights - 1) * G / 2, rel=0.05)


@pytest.mark.parametrize("kick", [(0, 1), (6, 3), (-12, 6)])
def test_a_knockback_throws_it(stage, kick):
    stage.box(-50, -1, 50, 0)
    hero = stage.add_hero(mass=70)
    stage.play(0.3, 2)
    hero.body.apply_impulse(stage.of(*kick) * 70)
    assert max((stage.play(DT), stage.feet.y)[1] for _ in range(30)) == approx(kick[1] ** 2 / (2 * G), abs=0.015)


@pytest.mark.parametrize("speed", [0.05, 2])
def test_a_winch_hoists_it(stage, speed):
    stage.box(-50, -1, 50, 0)
    hero = stage.add_hero()
    stage.play(0.3)
    winch = physics.Motor(-speed * stage.meter, None)
    stage.world.add_joint(physics.Distance(hero.body, None, hero.body.position, stage.of(0, 9), motor=winch))
    assert not stage.play(1)[-1]
    assert stage.feet.y == approx(speed, abs=0.005)


def test_it_swings_freely_on_a_rope(stage):
    hero = stage.add_hero(-4, -3 - HEIGHT / 2)
    stage.world.add_joint(physics.Distance(hero.body, None, hero.body.position, (0, 0)))
    assert max((stage.play(DT), stage.feet.x)[1] for _ in range(120)) == approx(4, abs=0.03)


@pytest.mark.parametrize("made_of", ["chain", "slabs"])
@pytest.mark.parametrize(("left", "right"), [(55, 55), (75, 60), (89.9, 52)])
def test_it_jumps_out_of_a_v(stage, made_of, left, right):
    stage.ground([(-3 / math.tan(math.radians(left)), 3), (0, 0), (3 / math.tan(math.radians(right)), 3)], made_of)
    stage.add_hero(0.35, 2)
    stage.play(1.5)
    start = stage.feet.y
    stage.play(DT, jump=10)
    stage.play(0.4 - DT)
    assert stage.feet.y - start == approx(10**2 / (2 * G), rel=0.03)


@pytest.mark.parametrize("way", ["size", "box", "box and position", "box off centre"])
def test_it_crouches_through_a_tunnel(stage, way):
    stage.box(-9, -1, 30, 0)
    stage.box(2, 1, 6, 2)
    stage.box(4, 0, 30, 0.1)
    hero = stage.add_hero()
    stage.play(0.2)
    tall, low = hero.size, (WIDTH * stage.meter, HEIGHT / 2 * stage.meter)
    if way == "size":
        hero.size = low
    else:
        hero.body.shapes[0].geometry = Box(*low, center=stage.of(0, -HEIGHT / 4 if way == "box off centre" else 0))
        hero.body.position -= stage.of(0, HEIGHT / 4 if way == "box and position" else 0)
    assert all(stage.play(1.5, 3)) and hero.size == low
    assert (hero.fits(tall), hero.fits((3 * stage.meter, low[1]))) == (False, True)
    assert all(stage.play(1, 3)) and hero.fits(tall)
    hero.size = tall
    assert stage.feet == approx((7.5, 0.1), rel=0.01, abs=0.005)
    hero.body.shapes[0].geometry = Circle(1)
    with pytest.raises(ValueError, match="Box"):
        hero.control(0)


def test_ice_takes_one_line(stage):
    ice = stage.box(-9, -1, 30, 0).shapes[0]
    hero = stage.add_hero()
    stage.play(0.2, 6)
    start = stage.feet.x
    hero.acceleration = (3 if hero.ground is ice else 80) * stage.meter
    stage.play(2.5)
    assert stage.feet.x - start == approx(6**2 / (2 * 3), rel=0.02)
    with pytest.raises(AttributeError):
        hero.accelaration = 3
    with pytest.raises(ValueError, match="air_control"):
        hero.air_control = 2


@pytest.mark.parametrize("gravity", [3, 60])
def test_it_stands_still_on_a_slope_in_other_gravity(stage, gravity):
    stage.ground([(-9, -6), (9, 6)])
    stage.box(-9, -9, 9, 9, sensor=True, field=physics.Gravity(stage.of(0, -gravity)))
    stage.add_hero(0, 0.3)
    stage.play(1)
    place = stage.feet
    assert all(stage.play(2))
    assert stage.feet == approx(place, abs=0.005)


@pytest.mark.parametrize("course", ["peak", "stairs"])
def test_a_tower_of_characters_is_the_same_in_any_order(course):
    def play(order):
        stage = Stage(1)
        stage.ground(COURSES[course])
        heroes = [stage.add_hero(0, 0.05 + i * (HEIGHT + 0.05)) for i in range(3)]
        for step in range(200):
            speeds = [3 * (step > 30), 0, 0.2 * (60 < step < 90)]
            for i in order:
                heroes[i].control(speeds[i], jump=4 * (step == 170 and i == 2))
            stage.world.step()
        return [number for hero in heroes for number in hero.body.position]

    first = play([0, 1, 2])
    assert first[0] > 8 and first[2:5:2] == approx([first[0], first[0] + 0.1], abs=0.05)
    for order in ([2, 1, 0], [1, 2, 0]):
        assert play(order) == approx(first, abs=1e-6)


def test_one_from_a_file_of_version_2_goes_on_working():
    world = physics.load(ROOT / "tests/data/world_v2.json")
    hero = Character.of(world.bodies[-1])
    world.remove(*world.bodies[:-1])
    world.add_body(Box(40, 1), (0, -0.5), kind="static")
    hero.size = 0.5, 0.5
    for _ in range(120):
        hero.control(2)
        world.step()
    assert (hero.on_ground, hero.step_height) == (True, 0.25)
    assert (hero.body.position.y, hero.body.velocity.x) == approx((0.25, 2), abs=0.005)
