"""Motion against closed-form answers."""

import math

import numpy as np
import pytest
from helpers import DT, G, busy_world, floor, run, step_until_hit
from pytest import approx

from physics import Box, Circle, Hinge, LiteSolver, SoftSolver, Vec2, World


def substep(solver):
    return DT / getattr(solver, "substeps", 1)


def test_a_projectile(solver):
    world = World(solver=solver)
    body = world.add_body(Circle(1), velocity=(3, 4), angular_velocity=7, gravity_scale=0.5)
    run(world, 2)
    # Semi-implicit Euler runs half a substep ahead.
    assert (*body.position, body.angle) == approx((6, 8 - 5 * 2 * (2 + substep(solver)) / 2, 14))
    assert (*body.velocity, world.time) == approx((3, -6, 2))


def test_forces_last_one_step_and_impulses_act_at_once(solver):
    world = World(gravity=(0, 0), solver=solver)
    body = world.add_body(Box(2, 1), (5, 5), mass=3)
    body.apply_force((0, 6), at=(6, 5))
    body.apply_torque(4)
    run(world, 1)
    assert (*body.velocity, body.angular_velocity) == approx((0, 2 * DT, 10 / 1.25 * DT))
    body.velocity, body.angular_velocity = (0, 0), 0
    body.apply_impulse((6, 0), at=body.center_of_mass + (0, 1))
    assert (*body.velocity, body.angular_velocity) == approx((2, 0, -6 / 1.25))


def test_damping_is_exponential(solver):
    world = World(gravity=(0, 0), solver=solver)
    body = world.add_body(Circle(1), velocity=(8, 0), angular_velocity=8, damping=1, angular_damping=2)
    run(world, 1)
    assert (body.velocity.x, body.angular_velocity) == approx((8 / math.e, 8 / math.e**2), rel=1e-3)


def test_a_body_turns_about_its_centre_of_mass(solver):
    world = World(gravity=(0, 0), solver=solver)
    body = world.add_body(Circle(1, center=(2, 0)), angular_velocity=math.pi)
    run(world, 1)
    assert (*body.center_of_mass, *body.position) == approx((2, 0, 4, 0), abs=1e-9)


def test_a_fast_wheel_keeps_its_spin():
    world = World(gravity=(0, 0))
    wheel = world.add_body(Circle(0.1), angular_velocity=1000)
    run(world, 0.1)
    assert wheel.angle == approx(100)


def test_a_box_slides_as_far_as_friction_allows(solver):
    world = World(solver=solver)
    floor(world, friction=1)
    box = world.add_body(Box(1, 0.5), (0, 0.25), friction=0.25, velocity=(5, 0))
    run(world, 1.5)
    assert box.position.x == approx(5**2 / (2 * 0.5 * G), abs=5 * substep(solver))


def on_slope(world, degrees, geometry):
    angle = math.radians(degrees)
    world.add_body(Box(100, 1), Vec2(0, -0.5).rotated(angle), angle=angle, kind="static")
    return world.add_body(geometry, Vec2(0, 0.5).rotated(angle), angle=angle)


@pytest.mark.parametrize(
    ("degrees", "geometry", "share"),
    [(28, Box(1, 1), 0), (40, Box(2, 1), 1 - 0.6 / math.tan(math.radians(40))), (20, Circle(0.5), 2 / 3)],
    ids=["sticks", "slides", "rolls"],
)
def test_acceleration_on_a_slope(solver, degrees, geometry, share):
    world = World(solver=solver, allow_sleep=False)
    body = on_slope(world, degrees, geometry)
    run(world, 1)
    before = body.velocity
    run(world, 1)
    assert (body.velocity - before).length() == approx(share * G * math.sin(math.radians(degrees)), rel=0.01, abs=1e-4)


def test_friction_changed_in_contact_acts_at_the_next_step(solver):
    world = World(solver=solver)
    floor(world, friction=1)
    box = world.add_body(Box(2, 0.5), (0, 0.25), friction=0, velocity=(5, 0))
    run(world, 0.5)
    box.shapes[0].friction = 0.25
    world.step()
    assert box.velocity.x == approx(5 - 0.5 * G * DT, abs=0.003)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize("mass", [1, 4])
def test_a_head_on_collision(solver, restitution, mass):
    world = World(gravity=(0, 0), solver=solver)
    a = world.add_body(Circle(0.5), velocity=(3, 0), mass=1, restitution=restitution)
    b = world.add_body(Circle(0.5), (1.49, 0), mass=mass)
    run(world, 0.5)
    assert a.velocity.x + mass * b.velocity.x == approx(3)
    assert b.velocity.x - a.velocity.x == approx(3 * restitution, abs=1e-6)


@pytest.mark.parametrize("height", [0.25, 0.26, 0.3, 0.77])
def test_a_box_that_lands_flat_bounces_flat(height):
    world = World(gravity=(0, 0))
    floor(world)
    box = world.add_body(Box(2, 0.5), (0, height), velocity=(0, -5), restitution=0.3)
    run(world, 0.3)
    assert (*box.velocity, box.angular_velocity) == approx((0, 1.5, 0), abs=1e-9)
    assert box.position.y == approx(0.25 + 1.5 * (0.3 - (height - 0.25) / 5), abs=1e-3)


@pytest.mark.parametrize("x", [0, 0.2, 0.5, 0.9])
def test_a_box_that_lands_flat_on_seams_bounces_flat(x):
    world = World(gravity=(0, 0))
    for column in range(-3, 4):
        world.add_body(Box(1, 1), (column, -0.5), kind="static")
    box = world.add_body(Box(2, 0.5), (x, 0.6), velocity=(0, -5), restitution=0.3)
    run(world, 0.3)
    assert (*box.velocity, box.angular_velocity) == approx((0, 1.5, 0), abs=0.005)


@pytest.mark.parametrize(("threshold", "leaves"), [(0, 0.5), (None, 0.5), (1, 0)])
def test_the_bounce_threshold(solver, threshold, leaves):
    world = World(gravity=(0, 0), solver=solver, bounce_threshold=threshold)
    floor(world)
    ball = world.add_body(Circle(0.5), (0, 0.6), velocity=(5, -0.5), friction=0, restitution=1)
    run(world, 0.5)
    assert ball.velocity == approx((5, leaves), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("restitution", [0.5, 0.8, 1])
def test_every_bounce_reaches_the_right_height(restitution):
    for height in np.linspace(1, 6, 60):
        world = World()
        floor(world)
        ball = world.add_body(Circle(0.3), (0, height + 0.3), restitution=restitution)
        for _ in range(20 if restitution == 1 else 1):
            step_until_hit(world)
            height *= restitution**2
            assert ball.position.y - 0.3 + (ball.velocity.y - G * DT / 8) ** 2 / (2 * G) == approx(height, rel=0.003)


@pytest.mark.parametrize(("friction", "speed"), [(0.05, 3 - 0.05 * 1.8 * 5), (0.6, 2)])
def test_friction_acts_during_a_bounce(friction, speed):
    """It takes μ times the normal impulse or, if that is less, what makes a disc roll: a third of its speed."""
    world = World(gravity=(0, 0))
    floor(world, friction=friction)
    ball = world.add_body(Circle(0.25), (0, 1), velocity=(3, -5), friction=friction, restitution=0.8)
    run(world, 0.5)
    assert (*ball.velocity, ball.angular_velocity) == approx((speed, 4, -2 * (3 - speed) / 0.25), abs=1e-3)


@pytest.mark.parametrize("arm", [0.6, 1, 1.8])
def test_a_joint_takes_its_share_of_a_blow(arm):
    """Struck at that distance from its hinge, a bat acts as a mass of its inertia about the hinge over arm²."""
    world = World(gravity=(0, 0))
    bat = world.add_body(Box(2, 0.1), (1, 0), mass=3, friction=0)
    world.add_joint(Hinge(bat, None, (0, 0)))
    ball = world.add_body(Circle(0.1), (arm, 0.5), velocity=(0, -5), mass=1, restitution=1)
    step_until_hit(world)
    mass = (bat.inertia + bat.mass) / arm**2
    assert ball.velocity.y == approx(5 * (mass - 1) / (mass + 1), abs=0.05)


def test_a_ball_bounces_off_a_light_crate_as_off_the_floor_under_it():
    world = World()
    floor(world)
    world.add_body(Box(1, 1), (0, 0.5), mass=1)
    ball = world.add_body(Circle(0.3), (0, 2.55), mass=1, restitution=0.8)
    step_until_hit(world)
    assert ball.velocity.y == approx(0.8 * 5, abs=0.25)


@pytest.mark.parametrize("gap", [0, 0.001, 0.01, 0.05])
@pytest.mark.parametrize("way", [1, -1])
def test_a_blow_passes_along_a_row_of_balls(gap, way):
    world = World(gravity=(0, 0))
    balls = [world.add_body(Circle(0.5), (i * (1 + gap), 0), friction=0, restitution=1) for i in range(6)][::way]
    balls[0].position -= way * 0.53, 0
    balls[0].velocity = 7 * way, 0
    run(world, 0.5)
    assert [ball.velocity.x * way for ball in balls] == approx([0, 0, 0, 0, 0, 7], abs=0.05)


def test_kinematic_bodies_push_and_are_not_pushed(solver):
    world = World(gravity=(0, 0), solver=solver)
    pusher, box = world.add_body(Box(1, 1), kind="kinematic", velocity=(1, 0)), world.add_body(Box(1, 1), (1.2, 0))
    run(world, 1)
    assert (pusher.position.x, box.position.x) == approx((1, 2), abs=0.02)


def test_changing_kind(solver):
    world = World(solver=solver)
    shelf, box = world.add_body(Box(3, 1), kind="static"), world.add_body(Box(1, 1), (0, 1))
    run(world, 1)
    shelf.kind = "dynamic"
    run(world, 0.5)
    assert (shelf.velocity.y, box.velocity.y) == approx((-5, -5), abs=0.05)
    shelf.kind = "static"
    run(world, 1)
    assert (shelf.velocity, shelf.mass) == ((0, 0), 0)
    assert box.position.y - shelf.position.y == approx(1, abs=0.02)


@pytest.mark.parametrize("how", ["layers", "bodies", "joint"])
def test_ignoring_and_undoing_it(how):
    world = World()
    ground, box = floor(world, layer="ground"), world.add_body(Box(1, 1), (0, 0.5), layer="box")
    run(world, 1)
    pair = ("box", "ground") if how == "layers" else (box, ground)
    joint = world.add_joint(Hinge(ground, box, (-5, 0.5))) if how == "joint" else world.ignore(*pair)
    assert len(world.step().ended) == 1
    run(world, 0.2)
    assert box.position.y < 0.3
    world.remove(joint) if joint else world.ignore(*pair, False)
    assert len(world.step().began) == 1
    run(world, 1)
    assert box.position.y == approx(0.5, abs=0.005)


@pytest.mark.parametrize("fps", [30, 60, 144, 47.3])
def test_a_force_each_frame_gives_the_same_speed_at_any_frame_rate(fps):
    world = World(gravity=(0, 0))
    body = world.add_body(Circle(1), mass=2)
    for _ in range(round(2 * fps)):
        body.apply_force((10, 0))
        world.advance(1 / fps)
        assert body.velocity.x == approx(5 * world.time)
    assert world.time == approx(round(2 * fps) / fps, abs=DT)


def test_a_force_is_delivered_even_if_no_step_falls_due():
    world = World(gravity=(0, 0))
    body = world.add_body(Circle(1), mass=1)
    body.apply_force((1000, 0))
    world.advance(0.004)
    assert world.time == 0
    world.advance(DT)
    assert body.velocity.x == approx(4)


def test_drawing_is_one_step_behind_and_smooth():
    world = World(gravity=(0, 0))
    body = world.add_body(Circle(1), velocity=(6, 0), angular_velocity=3)
    world.advance(DT)
    for frame in range(1, 20):
        world.advance(0.007)
        assert (body.draw_position.x, body.draw_angle) == approx((6 * 0.007 * frame, 3 * 0.007 * frame))
    body.position = 50, 0
    assert body.draw_position == (50, 0)
    world.step()
    assert body.draw_position == body.position


def test_advance_drops_time_beyond_its_limit():
    world = World()
    world.advance(10, max_steps=3)
    world.advance(0)
    assert world.time == approx(3 * DT)


def test_changing_the_step_or_the_solver_does_not_jolt_a_stack():
    world = World(allow_sleep=False)
    floor(world)
    top = [world.add_body(Box(1, 1), (0, i + 0.5)) for i in range(3)][-1]
    run(world, 2)
    for world.solver, dt in ((SoftSolver(), DT / 3), (LiteSolver(), DT), (LiteSolver(), DT / 4), (SoftSolver(), DT)):
        world.step(dt)
        assert top.velocity.length() < G * DT / 4  # impulses carried over unscaled would give most of G * DT


def test_a_scene_in_pixels_goes_as_in_metres(solver):
    """With a power of two for the scale, any tolerance that was not scaled would show in the last bit."""
    metres, pixels = busy_world(solver), busy_world(solver, 64)
    for _ in range(90):
        assert len(metres.step().hits) == len(pixels.step().hits)
    assert np.array_equal(metres.state() * (64, 64, 1, 64, 64, 1), pixels.state())
    assert [body.mass for body in metres.bodies] == [body.mass for body in pixels.bodies]


def test_y_down_mirrors_y_up():
    bodies = []
    for scale, up in ((1, 1), (90, -1)):
        world = World(gravity=(0, -10 * scale * up), units_per_meter=scale)
        world.add_body(Box(40 * scale, scale), (0, -0.5 * scale * up), kind="static")
        bodies.append(world.add_body(Box(scale, scale), (0, 2 * scale * up), angle=0.3 * up, velocity=(2 * scale, 0)))
        run(world, 2)
        assert bodies[-1].ground
    a, b = bodies
    assert (*a.position, a.angle) == approx((b.position.x / 90, -b.position.y / 90, -b.angle), abs=1e-3)


@pytest.mark.parametrize("waiting", [0.09, 0.035, 0.004])
def test_a_force_acts_for_its_own_time_after_the_step_is_shortened(solver, waiting):
    world = World(gravity=(0, 0), dt=0.1, solver=solver)
    ball = world.add_body(Circle(1), mass=1)
    world.advance(waiting)
    world.dt = 0.01
    ball.apply_force((100, 0))
    world.advance(0.001, max_steps=None)
    world.advance(0.05)
    assert ball.velocity.x == approx(0.1)


def test_an_orbit_keeps_its_size_under_impulses():
    world = World(gravity=(0, 0))
    moon = world.add_body(Circle(0.1), (1, 0), velocity=(0, 1), mass=1)
    for _ in range(round(10 * math.tau / DT)):
        moon.apply_impulse(-moon.position / moon.position.length() ** 3 * DT)
        world.step()
    assert moon.position.length() == approx(1, abs=0.02)


def test_a_gradual_impulse_is_borne_by_friction_as_a_force_is():
    world = World()
    floor(world)
    held, free = world.add_body(Box(1, 1), (0, 0.5), mass=2), world.add_body(Box(1, 1), (9, 9), mass=2)
    run(world, 0.2)
    for body in (held, free):
        body.apply_impulse((0.15, 0), gradual=True)  # 9 N over a step, where friction holds 12
    assert free.velocity.x == 0
    run(world, 0.2)
    assert (held.position.x, free.velocity.x) == approx((0, 0.075), abs=2e-5)


def test_a_nudge_is_drawn_as_motion():
    world = World((0, 0))
    body = world.add_body(Box(1, 1), velocity=(6, 0))
    world.advance(1.25 / 60)
    body.nudge((0, 0.2), 0.4)
    assert (*body.position, body.angle) == approx((0.1, 0.2, 0.4))
    assert (*body.draw_position, body.draw_angle) == approx((0.025, 0.05, 0.1))
