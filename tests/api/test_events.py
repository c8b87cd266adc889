"""Events, and sleep."""

import math

import pytest
from helpers import DT, ELL, G, floor, run
from pytest import approx

from physics import Box, Chain, Circle, Hinge, Motor, Polygon, World


def counts(steps):
    return tuple(sum(len(getattr(events, kind)) for events in steps) for kind in ("began", "ended", "hits"))


def test_a_landing_begins_and_hits_once_and_sleep_does_not_end_it(solver):
    world = World(solver=solver)
    ground, box = floor(world), world.add_body(Box(1, 1), (0, 1.75), mass=2)
    steps = run(world, 2)
    assert counts(steps) == (1, 0, 1)
    assert not box.awake
    [hit] = [hit for events in steps for hit in events.hits]
    assert (hit.a, hit.b, hit.normal) == (ground, box, (0, 1))
    assert (hit.speed, hit.impulse) == approx((5, 2 * 5), rel=0.2 if hasattr(solver, "iterations") else 0.04)
    [resting] = world.contacts
    assert resting.impulse == approx(2 * G * DT, rel=1e-3)
    assert sum(point.normal_impulse for point in resting.points) == approx(resting.impulse)


def test_a_heavy_resting_load_is_silent():
    world = World(allow_sleep=False)
    floor(world)
    for i in range(4):
        world.add_body(Box(1, 1), (0, i + 0.5), density=1000)
    assert counts(run(world, 1)) == (4, 0, 0)


def test_a_toppling_plank_hits_the_floor_that_it_already_touches():
    world = World()
    floor(world)
    world.add_body(Box(3, 0.1), (0, 1.5 * math.sin(0.8) + 0.05 * math.cos(0.8)), angle=0.8)
    steps = run(world, 1)
    assert (len(steps[0].began), len(steps[0].hits)) == (1, 0)
    assert any(events.hits and not events.began for events in steps)


@pytest.mark.parametrize("what", ["body", "shape", "clear"])
def test_removal_ends_each_contact_once(what):
    world = World()
    floor(world)
    box = world.add_body(Box(1, 1), (0, 0.5))
    run(world, 1)
    shape = box.shapes[0]
    world.clear() if what == "clear" else world.remove(box if what == "body" else shape, shape)
    assert not world.contacts
    assert not world.step(0).ended
    [ended] = world.step().ended
    assert (ended.b, ended.shape_b, ended.points, ended.normal) == (box, shape, (), (0, 1))
    assert counts(run(world, 0.2)) == (0, 0, 0)


def test_events_are_for_shapes_not_their_pieces():
    world = World()
    world.add_body(Chain([(x / 2, 0) for x in range(-4, 40)]), kind="static")
    body = world.add_body(Polygon(ELL), velocity=(5, 0), friction=0)
    assert counts(run(world, 1)) == (1, 0, 0)
    assert len(body.contacts) == 1


def test_between_turns_each_contact_and_old_events_keep():
    world = World()
    ground = floor(world, layer="ground")
    balls = [world.add_body(Circle(0.5), (2 * i, 0.5), layer="ball") for i in range(3)]
    events = world.step()
    run(world, 0.1)
    for contact in events.began.between("ball", ground):
        assert (contact.a.shapes[0].layer, contact.b, contact.normal) == ("ball", ground, (0, -1))
        world.remove(contact.a)
    assert world.bodies == (ground,)
    assert [contact.b for contact in events.began.between("ground", balls[1])] == [balls[1]]
    assert not events.began.between("ball", "ball")


@pytest.mark.parametrize("speed", [2, 50, 500])
@pytest.mark.parametrize("kind", ["dynamic", "kinematic"])
def test_crossing_a_thin_sensor(solver, speed, kind):
    world = World(gravity=(0, 0), solver=solver)
    world.add_body(Box(0.02, 2), (1, 0), kind="static", sensor=True)
    ball = world.add_body(Circle(0.05), velocity=(speed, 0), kind=kind)
    while not world.step().began:
        assert ball.position.x < 0.95
    assert counts(run(world, 0.5)) == (0, 1, 0)
    assert ball.velocity == (speed, 0)


def test_a_sensor_behind_a_wall_is_not_reported():
    world = World(gravity=(0, 0))
    world.add_body(Box(0.1, 2), (1, 0), kind="static")
    world.add_body(Box(0.1, 2), (1.5, 0), kind="static", sensor=True, layer="zone")
    world.add_body(Circle(0.05), velocity=(300, 0), layer="ball")
    assert not any(events.began.between("ball", "zone") for events in run(world, 0.2))


@pytest.fixture
def asleep():
    world = World()
    floor(world)
    for i in range(3):
        world.add_body(Box(1, 1), (0, i + 0.5), layer="box")
    world.add_body(Box(1, 1), (9, 0.5))
    world.add_joint(Hinge(world.bodies[2], world.bodies[3], (0, 2), collide=True))
    run(world, 1)
    assert not any(body.awake for body in world.bodies)
    return world


@pytest.mark.parametrize(
    "change",
    [
        lambda world, low: world.remove(low),
        lambda world, low: world.remove(world.bodies[0]),
        lambda world, low: setattr(world.bodies[0], "position", (0, -2)),
        lambda world, low: setattr(world.bodies[0].shapes[0], "sensor", True),
        lambda world, low: setattr(world.bodies[0].shapes[0], "surface_velocity", (1, 0)),
        lambda world, low: setattr(world, "gravity", (0, 10)),
        lambda world, low: setattr(world, "allow_sleep", False),
        lambda world, low: world.ignore("box", "default"),
        lambda world, low: world.remove(world.joints[0]),
        lambda world, low: setattr(world.joints[0], "motor", Motor(1, 1)),
        lambda world, low: low.apply_force((1, 0)),
        lambda world, low: low.apply_impulse((1, 0)),
        lambda world, low: setattr(low, "velocity", (1, 0)),
        lambda world, low: setattr(low, "position", (5, 5)),
        lambda world, low: world.add_body(Circle(0.5), (0.9, 1.5), kind="static"),
        lambda world, low: world.add_body(Circle(0.1), (3, 1.5), velocity=(-200, 0)),
        lambda world, low: world.add_body(Box(1, 0.5), (1, 0.5), kind="kinematic", velocity=(-0.01, 0)),
    ],
)
def test_an_island_wakes(asleep, change):
    top = asleep.bodies[3]
    change(asleep, asleep.bodies[1])
    asleep.step()
    assert top.awake


def test_other_islands_sleep_on_and_looking_wakes_nothing(asleep):
    asleep.bodies[4].apply_impulse((0, 3))
    asleep.set_state(asleep.state())
    asleep.query(Circle(9))
    asleep.bodies[1].apply_force((0, 0))
    run(asleep, 0.2)
    assert [body.awake for body in asleep.bodies] == [False, False, False, False, True]


def test_a_sensor_put_on_a_sleeper_reports_it(asleep):
    asleep.add_body(Circle(0.1), (9, 0.5), kind="static", sensor=True)
    assert len(asleep.step().began) == 1


def test_what_moves_slowly_for_a_reason_stays_awake():
    world = World(gravity=(0, -0.01))
    falling, wheel = world.add_body(Circle(0.1)), world.add_body(Circle(0.1), (5, 0))
    world.add_joint(Hinge(wheel, None, (5, 0), motor=Motor(0.01, None)))
    run(world, 2)
    assert (falling.velocity.y, wheel.angle) == approx((-0.02, 0.02), rel=0.01)


@pytest.mark.parametrize("meter", [1, 50])
@pytest.mark.parametrize(("speed", "hits"), [(0.95, 0), (1.05, 1)])
def test_a_hit_is_faster_than_a_metre_a_second(solver, meter, speed, hits):
    world = World(gravity=(0, 0), solver=solver, units_per_meter=meter)
    world.add_body(Box(meter, meter), kind="static")
    world.add_body(Circle(0.5 * meter), (0, 1.2 * meter), velocity=(0, -speed * meter))
    assert sum(len(events.hits) for events in run(world, 0.5)) == hits


@pytest.mark.parametrize("way", [1, -1])
def test_the_tangent_impulse_is_friction_on_b_along_the_normal_turned_toward_x(solver, way):
    world = World(solver=solver)
    floor(world, friction=0.3)
    world.add_body(Box(2, 0.5), (0, 0.25), velocity=(5 * way, 0), mass=2, friction=0.3)
    run(world, 0.5)
    [contact] = world.contacts
    assert contact.normal == approx((0, 1), abs=0.01)
    assert sum(point.tangent_impulse for point in contact.points) == approx(-way * 0.3 * 2 * G * DT, rel=0.02)
