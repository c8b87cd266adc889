"""Materials of pairs of layers, floor and rolling friction, mass that is set by hand, and shapes that change."""

import math

import pytest
from helpers import DT, ELL, G, floor, future, run, step_until_hit
from pytest import approx

from physics import Box, Chain, Circle, Hinge, Polygon, Vec2, World


def test_a_lively_ball_on_a_duller_cushion(solver):
    world = World((0, 0), solver=solver)
    world.add_body(Box(1, 9), (3, 0), kind="static", layer="cushion")
    cue, ball = (world.add_body(Circle(0.5), (x, 0), restitution=0.95, layer="ball") for x in (-2, 0))
    world.mix("cushion", "ball", restitution=0.75)
    cue.velocity = 8, 0
    step_until_hit(world)
    assert ball.velocity.x == approx(8 * 1.95 / 2)
    step_until_hit(world)
    assert ball.velocity.x == approx(-0.75 * 8 * 1.95 / 2)


def test_a_mix_changes_a_sleeping_contact_and_can_be_undone(solver):
    world = World(Vec2(0, -G).rotated(0.3), solver=solver)
    floor(world, layer="ice")
    box = world.add_body(Box(1, 1), (0, 0.5))
    run(world, 1.5)
    assert not box.awake
    world.mix("default", "ice", friction=0.1)
    run(world, 1)
    speed = G * (math.sin(0.3) - 0.1 * math.cos(0.3))
    assert box.velocity.x == approx(speed, rel=0.01)
    world.mix("ice", "default")
    run(world, 0.5)
    assert box.velocity.x == approx(speed + 0.5 * G * (math.sin(0.3) - 0.6 * math.cos(0.3)), abs=0.03)


@pytest.mark.parametrize(("threshold", "hits"), [(None, 0), (0.5, 1), (0, 1), (0.7, 0)])
def test_the_hit_threshold(threshold, hits):
    world = World(hit_threshold=threshold)
    floor(world)
    world.add_body(Box(1, 1), (0, 0.5 + 0.6**2 / (2 * G)))
    found = [hit.speed for events in run(world, 0.3) for hit in events.hits if hit.speed > 0.05]
    assert found == approx([0.6] * hits, rel=0.05)


@pytest.mark.parametrize("meter", [1, 50])
def test_floor_friction_is_a_steady_deceleration(solver, meter):
    world = World((0, 0), solver=solver, units_per_meter=meter)
    puck = world.add_body(Circle(meter), velocity=(3 * meter, 4 * meter), angular_velocity=-6, floor_friction=4 * meter)
    speed = math.hypot(5, 6 / math.sqrt(2))  # sliding and turning at its radius of gyration, which slow as one
    left = 1 - 4 / speed
    run(world, 1)
    assert puck.velocity == approx((3 * left * meter, 4 * left * meter))
    assert puck.angular_velocity == approx(-6 * left)
    run(world, 1.5)
    assert puck.position.length() == approx(5 * speed / (2 * 4) * meter, rel=0.015)
    assert not puck.awake


@pytest.mark.parametrize(("push", "gained"), [(7.9, 0), (10, 1)])
def test_floor_friction_holds_a_row_of_crates_against_a_lesser_push(solver, push, gained):
    world = World((0, 0), solver=solver)
    # LiteSolver has a contact only while shapes overlap.
    crates = [world.add_body(Box(1, 1), (x, 0), floor_friction=4) for x in (0.001, 1)]
    for _ in range(60):
        crates[0].apply_force((push, 0))
        world.step()
    assert crates[1].velocity.x == approx(gained, abs=0.01)
    assert crates[1].position.x == approx(1 + gained / 2, abs=0.02)


@pytest.mark.parametrize("on_the_ball", [True, False])
@pytest.mark.parametrize("radius", [0.1, 2])
def test_rolling_resistance(solver, on_the_ball, radius):
    """A torque of c R m g slows a disc by c g / (1 + I / m R²)."""
    world = World(solver=solver)
    floor(world, rolling_resistance=0 if on_the_ball else 0.1)
    ball = world.add_body(Circle(radius), (0, radius), velocity=(2, 0), angular_velocity=-2 / radius)
    ball.shapes[0].rolling_resistance = 0.1 if on_the_ball else 0
    run(world, 1.5)
    assert ball.velocity.x == approx(2 - 1.5 * 0.1 * G / 1.5, rel=0.03)
    run(world, 2.5)
    assert ball.position.x == approx(2**2 / (2 * 0.1 * G / 1.5), rel=0.03)
    assert not ball.awake


@pytest.mark.parametrize(("slope", "rolls"), [(0.09, False), (0.12, True)])
def test_rolling_resistance_holds_a_ball_on_a_gentle_slope(slope, rolls):
    world = World(Vec2(0, -G).rotated(slope), allow_sleep=False)
    floor(world)
    ball = world.add_body(Circle(0.5), (0, 0.5), rolling_resistance=0.1)
    run(world, 3)
    assert (ball.position.x > 0.02) == rolls


def test_inertia_and_centre_can_be_set_and_given_back():
    world = World((0, 0))
    body = world.add_body(Box(2, 1), (5, 0), angle=math.pi / 2)
    body.inertia, body.local_center = 4, (0.5, 0)
    assert body.center_of_mass == approx((5, 0.5))
    body.apply_impulse((2, 0), (5, 2.5))
    assert (*body.velocity, body.angular_velocity) == approx((1, 0, -1))
    assert body.velocity_at((5, 2.5)) == approx((3, 0))
    assert body.kinetic_energy == approx(2 / 2 + 4 / 2)
    assert body.bounds == approx((4.5, -1, 5.5, 1))
    body.mass = 7
    assert body.inertia == 4
    body.inertia = body.local_center = body.mass = None
    assert (body.inertia, *body.local_center) == approx((2 * 5 / 12, 0, 0))


def test_a_pendulum_swings_by_the_mass_that_it_was_given():
    world = World()
    body = world.add_body(Circle(0.1), angle=0.05, mass=2, inertia=3, local_center=(0, -1))
    world.add_joint(Hinge(body, None, (0, 0)))
    run(world, 1)
    assert body.angle == approx(0.05 * math.cos(math.sqrt(2 * G / (3 + 2))), rel=0.02)


def test_a_ball_grows_in_place_with_no_events(solver):
    world = World(solver=solver)
    floor(world)
    ball = world.add_body(Circle(0.5), (0, 0.5))
    run(world, 1)
    for i in range(1, 51):
        ball.shapes[0].geometry = Circle(0.5 + i / 100)
        events = world.step()
        assert not events.began and not events.ended
    run(world, 1)
    assert (ball.position.y, ball.mass) == approx((1, math.pi), abs=0.011)


def test_terrain_changes_under_a_sleeper_and_a_snapshot_brings_it_back():
    world = World()
    terrain = world.add_body(Chain([(-9, 0), (9, 0)]), kind="static").shapes[0]
    box = world.add_body(Box(1, 1), (3, 0.5))
    run(world, 1)
    snapshot, twin = world.snapshot(), world.copy()
    terrain.geometry = Polygon([(x - 9, -y) for x, y in [(0, 0), (2, 0), (3, 1), (4, 0), (18, 0), (18, 3), (0, 3)]])
    assert not any(events.began or events.ended for events in run(world, 0.3))
    terrain.geometry = Box(1, 1)
    assert [len(events.ended) for events in run(world, 2 * DT)] == [1, 0]
    with pytest.raises(ValueError, match="Chain"):
        box.shapes[0].geometry = Chain(ELL)
    world.restore(snapshot)
    assert isinstance(terrain.geometry, Chain)
    box.velocity = twin.bodies[1].velocity = 2, 0
    assert future(world) == future(twin)
