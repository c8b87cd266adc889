"""`World.steps`, and the order of events."""

import pytest
from helpers import DT, busy_world, run, told
from pytest import approx

from physics import Box, Circle, World


def test_steps_is_advance_one_step_at_a_time(solver):
    world, twin = busy_world(solver), busy_world(solver)
    for elapsed in [0.004, 0.05, 0.0173, 0, 0.3] * 3:
        for each in (world, twin):
            each.bodies[-1].apply_force((3, 1))
        began = [contact for events in world.steps(elapsed) for contact in events.began]
        assert told(began) == told(twin.advance(elapsed).began)
        assert [body.draw_position for body in world.bodies] == [body.draw_position for body in twin.bodies]


@pytest.mark.parametrize("fps", [13, 60, 144])
def test_a_force_in_the_loop_acts_for_the_next_step_at_any_frame_rate(fps):
    def pull(body):
        body.apply_force(-7.3 * body.position - body.velocity, body.to_world((0.1, 0)))

    world, twin = World(), World()
    body, expected = (each.add_body(Box(1, 1), (1, 2)) for each in (world, twin))
    for _ in range(fps):
        for _ in world.steps(1 / fps):
            twin.step()
            assert (body.position, body.angle) == (expected.position, expected.angle)
            pull(body)
            pull(expected)
    assert world.time == approx(1)


def test_leaving_the_loop_drops_the_rest_of_the_time():
    world = World((0, 0))
    body = world.add_body(mass=1)
    body.apply_force((6, 0))
    steps = world.steps(3.5 * DT)
    next(steps)
    world.advance(0.9 * DT)
    assert (world.time, body.velocity.x) == approx((DT, 6 * DT))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 1, 0, 2), (3, 2, 1, 0)])
def test_a_fast_sensor_reports_things_as_it_met_them_and_left_them(solver, order):
    world = World((0, 0), solver=solver)
    for i in order:
        world.add_body(Box(0.2, 3), (2 + 2 * i, 0), kind="static", data=i)
    bullet = world.add_body(Box(5, 0.1), (-3, 0), velocity=(600, 0), sensor=True)
    assert [contact.a.data for contact in world.step().began] == [0, 1, 2, 3]
    world.step()
    bullet.position, bullet.velocity = (6, 0), (0, 0)
    run(world, 2 * DT)
    bullet.velocity = -600, 0
    assert [contact.a.data for contact in world.step().ended] == [3, 2, 1]


def test_a_bullet_passes_a_sensor_before_it_strikes_the_wall():
    world = World((0, 0))
    world.add_body(Box(0.2, 3), (3, 0), kind="static", data="wall")
    world.add_body(Box(0.2, 3), (2, 0), kind="static", sensor=True, data="gate")
    world.add_body(Circle(0.1), velocity=(900, 0))
    assert [contact.a.data for contact in world.step().began] == ["gate", "wall"]


@pytest.mark.parametrize("restitution", [0, 0.8])
def test_hits_come_in_the_order_of_their_impacts(restitution):
    world = World((0, 0))
    world.add_body(Box(40, 1), (0, -0.5), kind="static")
    gaps = [0.3, 0.02, 0.45, 0.1, 0.11]
    for i, gap in enumerate(gaps):
        world.add_body(Circle(0.5), (2 * i, 0.5 + gap), velocity=(0, -30), restitution=restitution, data=gap)
    assert [hit.b.data for hit in world.step().hits] == sorted(gaps)


def test_a_blow_is_reported_as_it_passes_along_a_row():
    world = World((0, 0))
    balls = [world.add_body(Circle(0.5), (-i, 0), restitution=1) for i in range(4)]
    balls.append(world.add_body(Circle(0.5), (-4.03, 0), velocity=(10, 0), restitution=1))
    assert [hit.b for hit in world.step().hits] == balls[:0:-1]
