"""One-way shapes, ground and belts."""

import math

import pytest
from helpers import floor, run
from pytest import approx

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


@pytest.mark.parametrize("overhang", [0, 0.5, -0.2])
@pytest.mark.parametrize("speed", [0.5, 8])
def test_a_box_slides_off_the_ledge_of_a_chain(overhang, speed):
    world = World()
    world.add_body(Chain([(-9, 0), (0, 0), (-overhang, -2)]), kind="static")
    box = world.add_body(Box(1, 1), (-0.5 - speed / 2, 0.5), velocity=(speed, 0), friction=0, fixed_rotation=True)
    run(world, 1)
    assert box.velocity.x == approx(speed)


@pytest.mark.parametrize("cover", [0.003, 0.01, 0.05])
@pytest.mark.parametrize("geometry", [Box(1, 1), Circle(0.5)])
def test_a_floor_under_a_thin_carpet_does_not_suck_things_in(cover, geometry):
    world = World()
    world.add_body(Box(20, 0.5), (0, -0.25), kind="static")
    world.add_body(Box(20, cover), (0, cover / 2), kind="static")
    body = world.add_body(geometry, (-9.3, 1), velocity=(3, -9), friction=0)
    run(world, 1)
    assert (*body.position, *body.velocity) == approx((-6.3, 0.5 + cover, 3, 0), abs=0.002)


@pytest.mark.parametrize("kind", ["static", "dynamic"])
@pytest.mark.parametrize("speed", [0.4, 3, 12])
def test_a_box_slides_over_cracks_and_rows_of_crates(kind, speed):
    world = World()
    floor(world)
    for i in range(16):
        world.add_body(Box(0.97, 1), (i, 0.5), kind=kind, density=5)
    box = world.add_body(Box(1, 1), (-0.1, 1.5), velocity=(speed, 0), friction=0, fixed_rotation=True)
    run(world, 1)
    assert box.velocity.x == approx(speed, rel=0.001)
