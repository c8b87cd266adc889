"""One-way shapes, ground, belts, and the player recipe."""

import math

import pytest
from helpers import floor, run
from pytest import approx

from demos.player import SPEED, add_player, control
from physics import Box, Chain, Circle, Vec2, World

SHELVES = {"box": Box(4, 0.4, center=(0, -0.2)), "chain": Chain([(-2, 0), (0, 0), (2, 0)])}


@pytest.mark.parametrize("shelf", SHELVES)
@pytest.mark.parametrize(
    "jumper", [Box(1, 1), Circle(0.5), [Box(1, 0.5, center=(0, -0.25)), Circle(0.3, center=(0, 0.29))]]
)
@pytest.mark.parametrize(("speed", "lands_on"), [(6, 0), (7, 0), (8, 3), (12, 3)])
def test_a_jump_passes_up_and_lands_only_if_it_cleared(solver, shelf, jumper, speed, lands_on):
    world = World(solver=solver)
    floor(world)
    world.add_body(SHELVES[shelf], (0, 3), kind="static", one_way=(0, 1))
    body = world.add_body(jumper, (0, 0.5), velocity=(0, speed), fixed_rotation=True)
    run(world, 2.7)
    assert body.position.y == approx(lands_on + 0.5, abs=0.02)


@pytest.mark.parametrize("speed", [30, 300])
def test_a_fast_body_is_stopped_from_above_only(speed):
    world = World(gravity=(0, 0))
    world.add_body(Box(9, 0.1), kind="static", one_way=(0, 1))
    down, up = (
        world.add_body(Circle(0.1), (-1, 3), velocity=(0, -speed)),
        world.add_body(Circle(0.1), (1, -3), velocity=(0, speed)),
    )
    began = [contact.b for events in run(world, 0.5) for contact in events.began]
    assert (down.position.y, up.velocity.y) == approx((0.15, speed), abs=0.002)
    assert began == [down]


def test_sliding_along_a_row_of_one_way_shelves_and_dropping_through():
    world = World()
    for x in range(20):
        world.add_body(Box(1, 0.2), (x, -0.1), kind="static", one_way=(0, 1), layer="shelf")
    box = world.add_body(Box(1, 1), (0, 0.5), velocity=(4, 0), friction=0, fixed_rotation=True)
    run(world, 1.5)
    assert (box.velocity.x, box.position.y) == approx((4, 0.5), abs=0.002)
    world.ignore("shelf", "default")
    run(world, 0.15)
    world.ignore("shelf", "default", False)
    run(world, 0.6)
    assert box.position.y < -1


def test_ground_is_what_holds_a_body_up():
    world = World()
    ground, _ = floor(world), world.add_body(Box(1, 9), (1, 0), kind="static")
    world.add_body(Box(9, 9), kind="static", sensor=True)
    box = world.add_body(Box(1, 1), (0, 0.5), friction=0)
    assert box.ground is None
    run(world, 1)
    assert (box.ground.a, box.ground.b, box.ground.normal) == (box, ground, (0, -1))
    box.velocity = 0, 3
    world.step()
    assert box.ground is None
    assert box.contacts


@pytest.mark.parametrize(
    "motion", [{"kind": "static", "surface_velocity": (2, 0)}, {"kind": "kinematic", "velocity": (2, 0)}]
)
def test_belts_and_platforms_carry_their_riders(solver, motion):
    world = World(solver=solver)
    box = world.add_body(Box(1, 1), (0, 1))
    world.add_body(Box(50, 1), **motion)
    run(world, 1.5)
    assert box.velocity == approx((2, 0), abs=1e-3)


def play(player, direction, seconds):
    for _ in range(round(60 * seconds)):
        control(player, direction, False)
        player.world.advance(1 / 60)


@pytest.mark.parametrize("degrees", [0, 20, 45])
def test_the_player_climbs_a_slope_and_stands_still_on_it(degrees):
    world, angle = World(gravity=(0, -30), allow_sleep=False), math.radians(degrees)
    world.add_body(Chain([(-5, 0), (1, 0), Vec2(30, 0).rotated(angle) + (1, 0)]), kind="static")
    player = add_player(world, (0, 0.55))
    play(player, 1, 1.5)
    assert player.velocity.length() == approx(SPEED * math.cos(angle), rel=0.01)
    play(player, 0, 0.5)
    place = player.position
    play(player, 0, 1)
    assert player.position == approx(place, abs=1e-4)


def test_the_player_does_not_cling_to_a_wall():
    world = World()
    world.add_body(Box(1, 100), (0.85, 0), kind="static")
    player = add_player(world, (0, 0))
    play(player, 1, 1)
    assert player.velocity.y == approx(-10)


def test_the_player_rides_a_platform():
    world = World()
    lift = world.add_body(Box(4, 1), kind="kinematic", velocity=(2, -1))
    player = add_player(world, (0, 1.05))
    play(player, 0, 1.5)
    assert player.velocity == approx(lift.velocity, abs=1e-3)
    assert player.ground.b is lift


def test_a_belt_keeps_its_rider_awake_however_slow(solver):
    world = World(solver=solver)
    floor(world, surface_velocity=(0.02, 0))
    box = world.add_body(Box(1, 1), (0, 0.5))
    run(world, 3)
    assert box.position.x == approx(0.06, rel=0.02)


@pytest.mark.parametrize(("degrees", "is_ground"), [(59, True), (61, False)])
def test_ground_is_at_most_sixty_degrees_steep(solver, degrees, is_ground):
    world, angle = World(solver=solver), math.radians(degrees)
    world.add_body(Box(20, 1), kind="static", angle=angle)
    ball = world.add_body(Circle(0.5), Vec2(0, 1).rotated(angle))
    run(world, 0.2)
    assert ball.contacts
    assert (ball.ground is not None) == is_ground
