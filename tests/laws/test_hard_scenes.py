"""Fixed trials of the default solver, in scenes that those of test_laws.py do not cover."""

import math
import random

import numpy as np
import pytest
from helpers import G, floor, run
from pytest import approx

from demos.scenes.crowds import add_pyramid
from physics import Box, Capsule, Chain, Circle, Drag, Hinge, Motor, Polygon, SoftSolver, Vec2, World

pytestmark = pytest.mark.slow


def test_a_pyramid_holds_its_shape_and_falls_asleep():
    world = World()
    floor(world)
    add_pyramid(world, 40)
    run(world, 5)
    assert math.dist(world.bodies[-1].position, (0, 39.5)) < 0.12
    assert not any(body.awake for body in world.bodies)


def test_a_light_box_bears_one_a_hundred_times_its_weight():
    world = World()
    floor(world)
    world.add_body(Box(1, 1), (0, 0.5))
    heavy = world.add_body(Box(1, 1), (0, 1.5), density=100)
    assert min(world.step() and heavy.position.y for _ in range(300)) > 1.5 - 0.045


def test_one_body_under_hundreds():
    world = World()
    floor(world)
    tray = world.add_body(Box(300, 1), (0, 0.5))
    balls = [world.add_body(Box(0.5, 0.5), (i - 99.5, 1.25)) for i in range(200)]
    run(world, 0.4)
    assert len(tray.contacts) == 201
    assert [ball.position.y for ball in balls] == approx([1.25] * 200, abs=0.005)


BULLETS = [Circle(0.05), Circle(0.01), Box(0.1, 0.1), Box(0.6, 0.04), Capsule((-0.1, 0), (0.1, 0), 0.03)]


@pytest.mark.parametrize("bullet", BULLETS, ids=["ball", "pellet", "cube", "arrow", "capsule"])
@pytest.mark.parametrize("kind", ["static", "kinematic", "dynamic", "chain"])
def test_no_bullet_gets_through(bullet, kind):
    chance = random.Random(1)
    for _ in range(60):
        world = World(gravity=(0, 0))
        if kind == "chain":
            wall = world.add_body(Chain([(0, y) for y in range(-40, 41)]), kind="static")
        else:
            wall = world.add_body(
                Box(0.05, 80), kind=kind, velocity=(0 if kind == "static" else -chance.uniform(0, 50), 0)
            )
        velocity = Vec2(chance.uniform(20, 1000), 0).rotated(chance.uniform(-0.7, 0.7))
        keywords = {"angle": chance.uniform(0, 3), "angular_velocity": chance.uniform(-30, 30)}
        body = world.add_body(
            bullet, (-chance.uniform(1, 10), 0), velocity=velocity, restitution=chance.choice([0, 0.5]), **keywords
        )
        for _ in range(40):
            world.step()
            x, y = wall.to_local(body.position)
            if abs(y) > 39:
                break
            assert x < 0


@pytest.mark.parametrize(
    "walls",
    [
        [Box(0.05, 4.1, center=Vec2(2, 0).rotated(i * math.pi / 2), angle=i * math.pi / 2) for i in range(4)],
        Chain([(-2, -2), (2, -2), (2, 2), (-2, 2)], loop=True),
    ],
    ids=["boxes", "chain"],
)
@pytest.mark.parametrize("seed", range(5))
def test_ricochets_stay_in_a_room(walls, seed):
    world, chance = World(), random.Random(seed)
    world.add_body(walls, kind="static")
    for i in range(25):
        velocity = Vec2(chance.uniform(0, 400), 0).rotated(chance.uniform(0, 7))
        place = 0.7 * (i % 5 - 2), 0.7 * (i // 5 - 2)
        world.add_body(BULLETS[i % 5], place, velocity=velocity, restitution=0.95, density=chance.choice([1, 50]))
    for _ in range(300):
        world.step()
        assert np.abs(world.state()[:, :2]).max() < 2


@pytest.mark.parametrize("gap", [0, 0.01, 0.3, 2])
def test_a_struck_plank_is_not_driven_through_the_wall_behind_it(gap):
    for speed in range(50, 400, 17):
        world = World(gravity=(0, 0))
        world.add_body(Box(0.1, 10), (0.1 + gap, 0), kind="static")
        plank = world.add_body(Box(0.1, 2))
        ball = world.add_body(Circle(0.1), (-7, 0), velocity=(speed, 0), mass=20)
        for _ in range(40):
            world.step()
            assert ball.position.x < plank.position.x < 0.1 + gap


def test_a_fast_paddle_does_not_pass_a_resting_ball():
    for speed in range(20, 400, 23):
        world = World(gravity=(0, 0))
        ball = world.add_body(Circle(0.05))
        run(world, 1)
        paddle = world.add_body(Box(0.05, 2), (-7, 0), kind="kinematic", velocity=(speed, 0))
        run(world, 0.5)
        assert ball.position.x > paddle.position.x


def test_what_stands_behind_a_wall_is_not_shoved():
    for start in np.linspace(3, 8, 12):
        world = World(gravity=(0, 0))
        world.add_body(Box(0.1, 4), kind="static")
        crate = world.add_body(Box(0.2, 0.2), (0.3, 0))
        world.add_body(Circle(0.1), (-start, 0), velocity=(300, 0))
        run(world, 0.2)
        assert crate.position == (0.3, 0)


@pytest.mark.parametrize("mover", [Circle(0.1), Box(0.2, 0.2), Capsule((-0.2, 0), (0.2, 0), 0.1)])
@pytest.mark.parametrize("clearance", [0.002, 0.01, 0.05])
@pytest.mark.parametrize("tilt", [0, math.pi / 4])
def test_a_near_miss_is_not_deflected(mover, clearance, tilt):
    chance = random.Random(1)
    for _ in range(40):
        world, speed = World(gravity=(0, 0)), chance.uniform(3, 200)
        world.add_body(Box(1, 1), (0, -(math.cos(tilt) + math.sin(tilt)) / 2), angle=tilt, kind="static")
        body = world.add_body(mover, (-chance.uniform(1.5, 3), 0.1 + clearance), velocity=(speed, 0))
        assert not any(events.began for events in run(world, 1.5))
        assert (*body.velocity, body.angular_velocity) == (speed, 0, 0)


RIDERS = {
    "box": Box(1, 1),
    "circle": Circle(0.5),
    "lying": Capsule((-0.4, 0), (0.4, 0), 0.5),
    "upright": Capsule((0, -0.2), (0, 0.2), 0.3),
}


@pytest.mark.parametrize("rider", RIDERS)
def test_falling_down_a_wall_of_boxes_while_pressed_against_it(rider):
    world = World(gravity=(20, -10))
    for y in range(-30, 3):
        world.add_body(Box(1, 1), (0.5, y), kind="static")
    body = world.add_body(RIDERS[rider], (-1, 0), friction=0, fixed_rotation=True)
    run(world, 2)
    assert body.velocity.y == approx(-20, abs=0.01)


@pytest.mark.parametrize("rider", RIDERS)
@pytest.mark.parametrize(
    "ramp",
    [[Chain([(-9, 0), (0, 0), (40, 10)])], [Box(9, 1, center=(-4.5, -0.5)), Polygon([(0, 0), (40, 0), (40, 10)])]],
    ids=["chain", "wedge"],
)
def test_the_foot_of_a_ramp_does_not_snag(rider, ramp):
    for start in np.linspace(2, 3, 15):
        world = World()
        world.add_body(ramp, kind="static")
        body = world.add_body(RIDERS[rider], (-start, 0.5), velocity=(6, 0), friction=0, fixed_rotation=True)
        height = max(world.step() and body.position.y for _ in range(200)) - 0.5
        # The bend takes only the part of the velocity that is across the ramp.
        assert height == approx(6**2 * 16 / 17 / (2 * G), rel=0.02)


@pytest.mark.parametrize("kind", ["kinematic", "dynamic"])
def test_a_spinning_blade_does_not_cut_through_a_ball(kind):
    chance = random.Random(1)
    for _ in range(200):
        world, spin = World(gravity=(0, 0)), chance.uniform(3, 60)
        blade = world.add_body(Box(4, 0.05, center=(2, 0)), kind=kind, angular_velocity=spin, mass=100)
        world.add_joint(Hinge(blade, None, (0, 0), motor=Motor(spin, 1e6)))
        ball = world.add_body(Circle(0.05), Vec2(chance.uniform(1, 3.5), 0).rotated(chance.uniform(0.5, 2.5)))
        while ball.position.length() < 3.9:
            assert blade.to_local(ball.position).y > 0
            assert world.time < 10
            world.step()


def test_no_pull_drags_a_box_through_a_wall():
    world = World()
    world.add_body(Box(0.05, 90), (1, 0), kind="static")
    box = world.add_body(Box(0.2, 0.2))
    world.add_joint(Drag(box, (0, 0))).target = 30, 0
    run(world, 2)
    assert box.position.x == approx(0.875, abs=0.02)


@pytest.mark.parametrize("geometry", [Circle(0.3), Box(0.5, 0.5), Capsule((-0.3, 0), (0.3, 0), 0.1)])
def test_a_gas_of_elastic_bodies_keeps_its_energy(geometry):
    world, chance = World(gravity=(0, 0), bounce_threshold=0), random.Random(1)
    world.add_body(Chain([(-5, 0), (5, 0), (5, 10), (-5, 10)], loop=True), kind="static")
    for i in range(40):
        velocity = chance.uniform(-5, 5), chance.uniform(-5, 5)
        world.add_body(geometry, (i % 8 - 3.5, 1 + i // 8 * 1.5), velocity=velocity, restitution=1, friction=0)

    def energy():
        return sum(b.mass * b.velocity.length() ** 2 + b.inertia * b.angular_velocity**2 for b in world.bodies)

    before = energy()
    run(world, 20)
    assert energy() == approx(before, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_heap_of_planks_comes_to_rest(seed):
    world, chance = World(), random.Random(seed)
    floor(world)
    world.add_body([Box(1, 40, center=(x, 20)) for x in (-4, 4)], kind="static")
    for i in range(150):
        world.add_body(Box(1.5, 0.2), (chance.uniform(-2, 2), 1 + 0.25 * i), angle=chance.uniform(-0.05, 0.05))
    run(world, 20)
    assert not any(body.awake for body in world.bodies)


def test_a_heavy_bullet_drives_a_row_of_planks_ahead_of_it_and_momentum_is_kept():
    chance = random.Random(1)
    for _ in range(100):
        world, gap, speed = World(gravity=(0, 0)), chance.choice([0.05, 0.2, 1]), chance.uniform(20, 300)
        planks = [world.add_body(Box(0.05, 4), (i * gap, 0)) for i in range(4)]
        bullet = world.add_body(Circle(0.05), (-chance.uniform(3, 9), 0), velocity=(speed, 0), mass=20)
        run(world, 1)
        assert bullet.position.x < planks[0].position.x
        assert sum(body.mass * body.velocity.x for body in world.bodies) == approx(20 * speed)


@pytest.mark.parametrize("substeps", [6, 8, 11, 16])
def test_a_house_of_cards_stands(substeps):
    world, lean = World(solver=SoftSolver(substeps), allow_sleep=False), math.radians(25)
    floor(world, friction=0.7)
    for storey in range(5):
        for i in range(5 - storey):
            x, y = 0.175 * storey + 0.35 * i, 0.18 + 0.37 * storey
            roof = [((x + 0.25, y + 0.185), math.pi / 2)] if i < 4 - storey else []
            for place, angle in [*roof, ((x, y), -lean), ((x + 0.175, y), lean)]:
                world.add_body(Box(0.002, 0.4), place, angle=angle, friction=0.7)
    start = world.state()[:, :2]
    run(world, 10)
    assert np.abs(world.state()[:, :2] - start).max() < 0.05


def test_a_light_stack_does_not_leap_when_its_load_goes():
    world = World(allow_sleep=False)
    floor(world)
    _, upper, load = (world.add_body(Circle(0.5), (0, i + 0.5), density=d) for i, d in enumerate((1, 1, 1000)))
    run(world, 2)
    assert load.position.y == approx(2.5, abs=0.005)
    world.remove(load)
    assert max(world.step() and upper.position.y for _ in range(60)) < 1.501


@pytest.mark.parametrize("mass", [50, 1000])
def test_a_heavy_cart_lands_on_its_light_wheels_and_stays(mass):
    world = World()
    floor(world)
    chassis = world.add_body(Box(2, 0.5), (0, 2.25), mass=mass)
    for x in (-0.9, 0.9):
        world.add_joint(Hinge(chassis, world.add_body(Circle(0.1), (x, 1.85), mass=1), (x, 1.85)))
    run(world, 0.65)
    assert [world.step() and chassis.position.y for _ in range(120)] == approx([0.5] * 120, abs=0.005)
    assert not chassis.awake


@pytest.mark.parametrize("allow_sleep", [True, False])
def test_crammed_discs_stay_in_and_come_to_rest(allow_sleep):
    world = World(gravity=(0, 0), allow_sleep=allow_sleep)
    world.add_body(
        [Box(17, 1, center=Vec2(0, 8).rotated(i * math.pi / 2), angle=i * math.pi / 2) for i in range(4)], kind="static"
    )
    discs = [world.add_body(Circle(0.5), (0.8 * i, 0.8 * j)) for i in range(-8, 9) for j in range(-8, 9)]
    run(world, 10)
    assert np.abs(world.state(discs)[:, :2]).max() < 7.5
    assert all(disc.awake != allow_sleep and disc.velocity.length() < 0.002 for disc in discs)


@pytest.mark.parametrize("tile", [0.1, 0.5, 4])
def test_a_cross_does_not_hang_by_an_arm_on_one_way_tiles(tile):
    half = [(0.2, -0.9), (0.2, 0), (0.6, 0), (0.6, 0.3), (0.2, 0.3), (0.2, 0.9)]
    cross = Polygon(half + [(-x, y) for x, y in reversed(half)])
    for height in np.linspace(0.2, 0.8, 15):
        world = World()
        for i in range(round(4 / tile)):
            world.add_body(Box(tile, 0.2), ((i + 0.5) * tile, -0.1), kind="static", one_way=(0, 1))
        body = world.add_body(cross, (-0.9, height), velocity=(4, 0), fixed_rotation=True)
        run(world, 2)
        assert body.position.y < -3


@pytest.mark.parametrize("degrees", [10, 31, 45])
def test_a_box_rides_up_a_one_way_ramp_from_the_floor(degrees):
    angle = math.radians(degrees)
    for start in np.linspace(0, 0.1, 8):
        world = World()
        floor(world)
        world.add_body(Chain([(2, 0), Vec2(30, 0).rotated(angle) + (2, 0)]), kind="static", one_way=(0, 1))
        box = world.add_body(Box(0.7, 1), (start, 0.5), velocity=(6, 0), friction=0, fixed_rotation=True)
        height = max(world.step() and box.position.y for _ in range(240)) - 0.5
        assert height == approx((6 * math.cos(angle)) ** 2 / (2 * G), rel=0.03)


def test_a_double_pendulum_keeps_its_energy():
    world, way, last = World(), Vec2(1, 0).rotated(0.5), None
    for i in range(2):
        bar = world.add_body(Box(1, 0.1), way * (i + 0.5), angle=0.5, mass=1)
        world.add_joint(Hinge(bar, last, way * i))
        last = bar

    def energy():
        """Over that of hanging at rest."""
        twice = sum(b.velocity.length() ** 2 + b.inertia * b.angular_velocity**2 for b in world.bodies)
        return twice / 2 + G * (2 + sum(b.position.y for b in world.bodies))

    start = energy()
    assert [world.step() and energy() for _ in range(3600)] == approx([start] * 3600, rel=0.02)


def test_a_bridge_drawn_straight_bears_a_heavy_crate():
    world = World()
    planks = [world.add_body(Box(0.5, 0.1), (i / 2 + 0.25, 0), mass=1) for i in range(40)]
    for i, (a, b) in enumerate(zip([*planks, planks[-1]], [None, *planks[:-1], None], strict=True)):
        world.add_joint(Hinge(a, b, (i / 2, 0)))
    crate = world.add_body(Box(1, 1), (10, 1), mass=500)
    assert (
        max(world.step() and max(math.dist(j.anchor_a, j.anchor_b) for j in world.joints) for _ in range(300)) < 0.005
    )
    assert crate.position.y > -0.5


@pytest.mark.slow
@pytest.mark.parametrize("count", [40, 60])
def test_a_tall_tower_bears_a_heavy_top(count):
    """It has no loop, so it is rigid with more contacts than other islands may have."""
    world = World()
    floor(world)
    for i in range(count):
        top = world.add_body(Box(3, 0.5), (0, 0.5 * i + 0.25), mass=100 if i == count - 1 else 1)
    run(world, 3)
    assert top.position.y > 0.5 * count - 0.25 - 0.002 * count


@pytest.mark.parametrize("steepness", [0.1, 0.4, 1])
def test_a_ball_that_starts_under_the_bottom_of_a_valley_comes_out(steepness):
    world = World()
    bumps = [(6 - i, steepness * (i % 2)) for i in range(13)]
    ground = world.add_body(Polygon([(-6, -3), (6, -3), *bumps]), kind="static")
    balls = [world.add_body(Circle(0.1), (x, -0.1)) for x in (-4, -2, 0, 2, 4)]
    run(world, 3)
    assert not any(ground in world.query(ball.position) for ball in balls)


@pytest.mark.parametrize(
    ("radius", "ratio", "meter"), [(0.06, 250, 1), (0.03, 100, 100), (0.1, 300, 1), (0.2, 400, 32)]
)
def test_a_heavy_ball_does_not_press_coins_together(radius, ratio, meter):
    """The springs alone would leave them 30 to 40% of a radius deep in each other."""
    world, chance, unit = World(units_per_meter=meter), random.Random(ratio), radius * meter
    walls = [Box(2 * unit, 50 * unit, center=(x * unit, 25 * unit)) for x in (-14, 14)]
    world.add_body([Box(60 * unit, 10 * unit, center=(0, -5 * unit)), *walls], kind="static")
    for i in range(120):
        coin = world.add_body(
            Circle(unit), Vec2(2.1 * (i % 12) - 11.6 + 0.1 * chance.random(), 2 + 2.2 * (i // 12)) * unit
        )
    run(world, 3)
    world.add_body(Circle(5 * unit), (unit, 30 * unit), mass=ratio * coin.mass)
    run(world, 15)
    assert max(-point.separation for contact in world.contacts for point in contact.points) < 0.2 * unit
    assert not any(body.awake for body in world.bodies)


def test_coins_do_not_leap_when_their_load_is_taken_off():
    world = World(allow_sleep=False)
    world.add_body([Box(4, 1, center=(0, -0.5)), *(Box(0.1, 4, center=(x, 2)) for x in (-0.85, 0.85))], kind="static")
    coins = [
        world.add_body(Circle(0.06), (0.125 * (i % 12) - 0.7 + 0.03 * (i // 12 % 2), 0.1 + 0.13 * (i // 12)))
        for i in range(120)
    ]
    lid = world.add_body(Box(1.55, 0.2), (0, 1.6), mass=10)
    run(world, 5)
    world.remove(lid)
    for _ in range(60):
        world.step()
        assert max(coin.velocity.y for coin in coins) < 1  # m/s: a hop of 5 cm
