"""Each joint against a closed-form answer, under both solvers."""

import math

import pytest
from helpers import DT, G, run
from pytest import approx

from physics import Box, Circle, Distance, Drag, Gear, Hinge, Motor, Slider, Spring, Weld, Wheel, World


@pytest.fixture
def world(solver):
    return World(solver=solver, allow_sleep=False)


@pytest.fixture
def space(solver):
    return World(gravity=(0, 0), solver=solver, allow_sleep=False)


def period(world, measure):
    """The time between the first two upward crossings of zero."""
    times, last = [], measure()
    while len(times) < 2:
        world.step()
        now = measure()
        if last < 0 <= now:
            times.append(world.time - DT * now / (now - last))
        last = now
        assert world.time < 10
    return times[1] - times[0]


@pytest.mark.parametrize("kind", ["hinge", "rod", "rope"])
def test_a_pendulum_has_the_right_period_and_pull(world, kind):
    bob = world.add_body(Circle(0.5), (2 * math.sin(0.05), -2 * math.cos(0.05)), mass=3)
    if kind == "hinge":
        joint, length = Hinge(bob, None, (0, 0)), 2 + 0.125 / 2
    else:
        joint, length = Distance(bob, None, bob.position, (0, 0), limits=(0, 2) if kind == "rope" else None), 2
    world.add_joint(joint)
    assert period(world, lambda: bob.position.x) == approx(math.tau * math.sqrt(length / G), rel=0.002)
    assert joint.reaction_force == approx((0, 3 * G), abs=0.15)


def test_a_hinge_motor_has_limited_torque_and_can_be_retuned(space):
    arm = space.add_body(Box(2, 0.2), (1, 0), mass=3)
    hinge = space.add_joint(Hinge(arm, None, (0, 0), motor=Motor(100, 2)))
    run(space, 0.5)
    assert arm.angular_velocity == approx(0.5 * 2 / (arm.inertia + 3), rel=0.002)
    assert hinge.reaction_torque == approx(2)
    hinge.motor = Motor(-1, None)
    run(space, 0.1)
    assert (arm.angular_velocity, hinge.angle) == approx((-1, arm.angle), rel=1e-3)


def test_a_hinge_limit_bears_the_weight(world):
    arm = world.add_body(Box(2, 0.2), (1, 0), mass=3)
    hinge = world.add_joint(Hinge(world.add_body(kind="static", angle=2), arm, (0, 0), limits=(-0.5, 1)))
    run(world, 2)
    assert (hinge.angle, hinge.reaction_torque) == approx((-0.5, 3 * G * math.cos(0.5)), rel=0.002)
    hinge.limits = 0, 0
    run(world, 1)
    assert hinge.angle == approx(0, abs=0.002)


@pytest.mark.parametrize("max_force", [50, 1e6, None])
def test_no_motor_forces_its_way_past_a_limit(world, max_force):
    flipper, piston = world.add_body(Box(2, 0.2), (1, 0)), world.add_body(Box(1, 1), (9, 0))
    hinge = world.add_joint(Hinge(flipper, None, (0, 0), limits=(-0.5, 0.5), motor=Motor(20, max_force)))
    slider = world.add_joint(Slider(piston, None, (9, 0), (0, 1), limits=(-1, 1), motor=Motor(-9, max_force)))
    run(world, 1)
    assert (hinge.angle, slider.translation) == approx((0.5, -1), abs=0.002)


SPRUNG = {
    "hinge": (lambda body, spring: Hinge(body, None, (-1, 0), spring=spring), "y"),
    "slider": (lambda body, spring: Slider(body, None, (0, 0.3), (0, 2), spring=spring), "y"),
    "wheel": (lambda body, spring: Wheel(body, None, (0, 0), (0, 1), spring=spring), "y"),
    "distance": (lambda body, spring: Distance(body, None, (0, 0), (0, 3), spring=spring), "y"),
    "weld": (lambda body, spring: Weld(body, None, (0, 0), spring=spring), "y"),
    "weld's angle": (lambda body, spring: Weld(body, None, (0, 0), spring=spring), "angle"),
}


@pytest.mark.parametrize("kind", SPRUNG)
def test_a_spring_swings_at_its_frequency_and_keeps_swinging(space, kind):
    make, what = SPRUNG[kind]
    body = space.add_body(Box(1, 1), mass=7, **({"velocity": (0, 0.1)} if what == "y" else {"angular_velocity": 0.1}))
    space.add_joint(make(body, Spring(1, 0)))

    def measure():
        return body.position.y if what == "y" else body.angle

    assert period(space, measure) == approx(1, rel=0.005)
    assert max(space.step() and measure() for _ in range(60)) > 0.75 * 0.1 / math.tau


@pytest.mark.parametrize("kind", ["slider", "wheel", "distance", "weld"])
def test_a_spring_sags_by_its_frequency_alone(world, kind):
    body = world.add_body(Box(1, 1), mass=7)
    world.add_joint(SPRUNG[kind][0](body, Spring(2)))
    run(world, 2)
    assert body.position.y == approx(-G / (2 * math.tau) ** 2, rel=1e-3)


def test_a_soft_pin_stretches_by_hookes_law(world):
    body = world.add_body(Circle(1), mass=2)
    world.add_joint(Hinge(body, None, (0, 0), stiffness=200, damping=40))
    run(world, 2)
    assert body.position.y == approx(-2 * G / 200, rel=1e-3)


def test_a_slider_on_an_incline_runs_to_its_limit_and_is_driven_back(world):
    body = world.add_body(Box(1, 1), mass=2)
    slider = world.add_joint(Slider(body, None, (0.4, 0.2), (4, 3), limits=(-2, 1)))
    run(world, 0.5)
    assert (*body.velocity, body.angle) == approx((-0.8 * 3, -0.6 * 3, 0), abs=1e-3)
    run(world, 1.5)
    assert (slider.translation, *slider.reaction_force) == approx((-2, 0, 2 * G), abs=0.005)
    slider.motor = Motor(100, 20)
    run(world, 0.5)
    assert body.velocity.length() == approx(0.5 * (20 / 2 - 6), rel=0.01)


def test_a_slider_between_free_bodies_conserves_momentum(space):
    a, b = space.add_body(Box(2, 1), angular_velocity=1), space.add_body(Box(1, 1), (1, 0.5), velocity=(0, 1))

    def momenta():
        linear = a.velocity * a.mass + b.velocity * b.mass
        return *linear, sum(p.inertia * p.angular_velocity + p.mass * p.position.cross(p.velocity) for p in (a, b))

    before = momenta()
    space.add_joint(Slider(a, b, (1, 0), (1, 0)))
    run(space, 1)
    assert momenta() == approx(before, abs=0.01)
    assert a.angle == approx(b.angle, abs=1e-3)


def test_a_car_drives_at_its_wheels_speed(world):
    world.add_body(Box(200, 1), (0, -1), kind="static", friction=1)
    chassis = world.add_body(Box(3, 0.4), (0, 0.6))
    for x in (-1, 1):
        wheel = world.add_body(Circle(0.5), (x, 0), friction=1)
        world.add_joint(Wheel(chassis, wheel, (x, 0), (0, 1), motor=Motor(-6, 3), limits=(-0.2, 0.2)))
    run(world, 3)
    assert chassis.velocity == approx((3, 0), abs=0.05)


def test_a_rope_is_slack_until_it_is_taut_and_a_rod_can_be_shortened(world):
    body = world.add_body(Circle(0.1), (0, -1))
    joint = world.add_joint(Distance(body, None, (0, -1), (0, 0), limits=(0, 3)))
    run(world, 0.5)
    assert (body.velocity.y, joint.reaction_force.y) == approx((-5, 0))
    run(world, 1)
    assert body.position.y == approx(-3, abs=0.002)
    joint.limits, joint.length = None, 2.5
    run(world, 1)
    assert body.position.y == approx(-2.5, abs=0.002)


def test_a_welded_beam_reports_its_shear_and_moment(world):
    beam = world.add_body(Box(4, 0.2), (2, 0), mass=5)
    weld = world.add_joint(Weld(world.add_body(kind="static"), beam, (0, 0)))
    run(world, 1)
    assert (*weld.reaction_force, weld.reaction_torque) == approx((0, 50, 100), abs=0.01)
    assert (*beam.position, beam.angle) == approx((2, 0, 0), abs=1e-3)


def test_gears_share_a_torque(space):
    a, b = space.add_body(Circle(1), mass=2), space.add_body(Circle(1), (5, 0), mass=4, angle=1)
    gear = space.add_joint(Gear(a, b, -3))
    for _ in range(30):
        a.apply_torque(19)
        space.step()
    assert (a.angular_velocity, b.angular_velocity, gear.reaction_torque) == approx((0.5, -1.5, -6), rel=1e-3)
    assert b.angle - 1 == approx(-3 * a.angle, abs=1e-3)
    angle, gear.ratio = b.angle, 2
    space.step()
    assert b.angular_velocity == approx(2 * a.angular_velocity, rel=0.01)
    assert b.angle == approx(angle, abs=0.05)


def test_drag_reaches_its_target_with_limited_force(space):
    body = space.add_body(Circle(1), mass=2)
    drag = space.add_joint(Drag(body, (0, 0), max_force=10))
    drag.target = 30, 40
    run(space, 0.5)
    assert (*body.velocity, *drag.reaction_force) == approx((1.5, 2, 6, 8))
    drag.max_force = None
    run(space, 1.5)
    assert body.position == approx((30, 40), abs=1e-3)


@pytest.mark.parametrize(
    "make",
    [
        lambda body, **limit: Hinge(body, None, (0, 0), **limit),
        lambda body, **limit: Slider(body, None, (0, 0), (1, 0), **limit),
        lambda body, **limit: Wheel(body, None, (0, 0), (1, 0), **limit),
        lambda body, **limit: Distance(body, None, (0, 0), (0, 1), **limit),
        lambda body, **limit: Weld(body, None, (0, 0), **limit),
        lambda body, **limit: Drag(body, (0, 0), **limit),
    ],
)
def test_a_joint_breaks_above_its_force_and_not_below(world, make):
    body = world.add_body(Circle(1), mass=2)
    joint = world.add_joint(make(body, break_force=27))
    assert not any(events.broken for events in run(world, 1))
    joint.break_force = 19
    assert world.step().broken == (joint,)
    assert (joint.alive, world.joints, body.joints, world.step().broken) == (False, (), (), ())


def test_a_gear_breaks_by_torque(space):
    a, b = space.add_body(Circle(1)), space.add_body(Circle(1), (5, 0))
    gear = space.add_joint(Gear(a, b, 1, break_force=4))
    a.apply_torque(7)
    assert not space.step().broken
    a.apply_torque(10)
    assert space.step().broken == (gear,)


@pytest.mark.slow
def test_a_chain_with_a_heavy_end_holds_together():
    world = World()
    world.ignore("default", "default")
    links = [world.add_body(Box(1, 0.2), (i + 0.5, 0)) for i in range(20)] + [
        world.add_body(Box(1, 1), (20.5, 0), mass=20)
    ]
    hinges = [world.add_joint(Hinge(link, links[i - 1] if i else None, (i, 0))) for i, link in enumerate(links)]
    assert max(world.step() and max(math.dist(h.anchor_a, h.anchor_b) for h in hinges) for _ in range(600)) < 0.07


@pytest.mark.parametrize("count", [2, 4])
def test_planks_welded_to_a_wall_come_to_rest_level(world, count):
    last = None
    for i in range(count):
        plank = world.add_body(Box(1, 0.2), (i + 0.5, 0))
        world.add_joint(Weld(plank, last, (i, 0)))
        last = plank
    run(world, 10)
    assert (last.position.y, last.velocity.length()) == approx((0, 0), abs=0.005)
