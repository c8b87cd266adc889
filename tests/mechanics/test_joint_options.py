"""A joint's options: springs, servos, limits, motors, strength, ids and data. Also the pulley."""

import copy
import math
import pickle
from itertools import pairwise

import pytest
from helpers import G, floor, run
from pytest import approx

import physics
from physics import (
    Box,
    Circle,
    Distance,
    Hinge,
    LiteSolver,
    Motor,
    Pulley,
    Slider,
    SoftSolver,
    Spring,
    Vec2,
    Weld,
    Wheel,
    World,
)

ONE = Circle(0.2)


@pytest.mark.parametrize("meter", [1, 50])
@pytest.mark.parametrize("mass", [0.01, 3, 20])
@pytest.mark.parametrize("kind", [Distance, Slider, Wheel, Weld])
def test_a_spring_stretches_by_hookes_law(solver, meter, mass, kind):
    world, spring = World(solver=solver, units_per_meter=meter, allow_sleep=False), Spring(stiffness=400, damping=80)
    body = world.add_body(Circle(0.2 * meter), mass=mass)
    places = {Distance: [(0, 0), (0, meter)], Weld: [(0, 0)]}.get(kind, [(0, 0), (0, 1)])
    world.add_joint(kind(body, None, *places, spring=spring))
    run(world, 3)
    assert body.position.y / meter == approx(-mass * G / 400, rel=0.01)


@pytest.mark.parametrize("meter", [1, 50])
def test_a_torsion_spring_swings_and_dies_down_as_it_should(meter):
    world = World((0, 0), units_per_meter=meter)
    body = world.add_body(Circle(meter), inertia=2 * meter**2, angular_velocity=1)
    world.add_joint(Hinge(body, None, (0, 0), spring=Spring(stiffness=18, damping=1.2)))
    run(world, 1.5)
    omega = math.sqrt(9 - 0.3**2)
    assert body.angle == approx(math.exp(-0.3 * 1.5) * math.sin(omega * 1.5) / omega, rel=0.01)


def test_a_spring_is_given_one_way_or_the_other():
    assert (Spring(4).damping_ratio, Spring(4).stiffness, Spring(stiffness=3).damping) == (1, None, 0)
    with pytest.raises(ValueError, match="hertz"):
        Spring(4, stiffness=3)


@pytest.mark.parametrize("kind", [Hinge, Slider, Wheel])
def test_a_servo_goes_to_its_rest_and_tells_its_speed(solver, kind):
    world = World((0, 0), solver=solver)
    body = world.add_body(Box(1, 1))
    joint = world.add_joint(kind(body, None, *[(0, 0), (1, 1)][: 1 if kind is Hinge else 2], spring=Spring(1)))
    run(world, 1)
    joint.rest = -0.8
    run(world, 0.5)
    assert joint.speed == approx(-0.8 * math.tau**2 * 0.5 * math.exp(-math.pi), rel=0.1)
    run(world, 2)
    assert (joint.angle if kind is Hinge else joint.translation) == approx(-0.8, abs=0.005)


@pytest.mark.parametrize(
    ("limits", "speed", "angle"), [((None, 1), 2, 1), ((None, 1), -2, -4), ((-1, None), -2, -1), ((-1, None), 2, 4)]
)
def test_a_limit_may_be_open_at_one_end(solver, limits, speed, angle):
    world = World((0, 0), solver=solver)
    hinge = world.add_joint(Hinge(world.add_body(ONE), None, (0, 0), limits=limits, motor=Motor(speed, 50)))
    run(world, 2)
    assert (hinge.angle, hinge.limits) == (approx(angle, abs=0.01), limits)


@pytest.mark.parametrize("kind", [Hinge, Weld])
def test_a_joint_that_starts_apart_closes_gently(kind):
    world = World((0, 0))
    a, b = world.add_body(ONE, mass=3), world.add_body(ONE, (4, 0), mass=1)
    joint = world.add_joint(kind(a, b, (1, 0), anchor_b=(3, 0)))
    assert (joint.anchor_a, joint.anchor_b) == ((1, 0), (3, 0))
    run(world, 2)
    assert (*a.position, *b.position, a.kinetic_energy + b.kinetic_energy) == approx((0.5, 0, 2.5, 0, 0), abs=0.002)


def atwood(world, mass_a, mass_b, ratio=1, height=20):
    a, b = world.add_body(ONE, (-1, 0), mass=mass_a), world.add_body(ONE, (1, 0), mass=mass_b)
    return a, b, world.add_joint(Pulley(a, b, a.position, b.position, (-1, height), (1, height), ratio=ratio))


@pytest.mark.parametrize(("mass_a", "mass_b", "ratio"), [(1, 3, 1), (1, 2, 2), (5, 1, 0.5), (1, 1000, 1)])
def test_atwoods_machine(solver, mass_a, mass_b, ratio):
    world = World(solver=solver, allow_sleep=False)
    a, b, pulley = atwood(world, mass_a, mass_b, ratio)
    run(world, 1)
    sinking = G * (mass_b - ratio * mass_a) / (mass_b + ratio**2 * mass_a)
    assert (a.velocity.y, b.velocity.y) == approx((ratio * sinking, -sinking), abs=0.01)
    assert pulley.reaction_force == approx((0, mass_b * (G - sinking)), rel=0.01, abs=1e-6)


def test_a_pulley_goes_slack_and_can_be_wound_in():
    world = World()
    floor(world).position = 0, -0.7
    a, b, pulley = atwood(world, 1, 3)
    a.velocity = 0, 5
    run(world, 0.5)
    assert (a.position.y, b.position.y, *pulley.reaction_force) == approx((1.25, 0, 0, 0), abs=0.015)
    pulley.length -= 2
    run(world, 3)
    assert (a.position.y, b.position.y) == approx((2, 0), abs=0.01)


def test_a_pulley_to_the_world_is_a_rope():
    world = World()
    body = world.add_body(ONE)
    pulley = world.add_joint(Pulley(body, None, (0, 0), (5, 0), (0, 3), (5, 4), ratio=2, length=12))
    run(world, 1)
    assert (body.position.y, pulley.over_a, pulley.ratio) == (approx(-1, abs=0.002), (0, 3), 2)


@pytest.mark.slow
@pytest.mark.parametrize(("mass_a", "mass_b", "ratio"), [(1, 2, 1), (1, 50, 1), (50, 1, 1), (1, 9, 3), (9, 1, 0.5)])
@pytest.mark.parametrize("sideways", [0, 1.5])
def test_a_load_that_is_drawn_up_to_its_wheel_stops_there_and_gains_no_energy(mass_a, mass_b, ratio, sideways):
    world = World()
    a, b, pulley = atwood(world, mass_a, mass_b, ratio, height=2)
    a.velocity = sideways, 0
    start = a.kinetic_energy
    for _ in range(600):
        world.step()
        energy = sum(body.kinetic_energy + body.mass * G * body.position.y for body in (a, b))
        assert energy < start + 0.01 * (mass_a + mass_b) * G * 2
        assert a.position.distance_to((-1, 2)) + ratio * b.position.distance_to((1, 2)) < pulley.length + 0.03


@pytest.mark.parametrize("count", [7, 12, 16])
@pytest.mark.parametrize("radius", [0.1, 0.2, 0.5])
def test_a_ring_that_is_too_tight_has_no_speed_and_sleeps(count, radius):
    world = World()
    world.add_body(Circle(0.95 * radius), kind="static")
    places = [Vec2(radius, 0).rotated(math.tau * i / count) for i in range(count)]
    beads = [world.add_body(Circle(0.1 * radius), place) for place in places]
    for a, b in pairwise([*beads, beads[0]]):
        world.add_joint(Distance(a, b, a.position, b.position))
    for _ in range(20):
        world.step()
    assert max(bead.velocity.length() for bead in beads) < 0.001
    for _ in range(100):
        world.step()
    assert not any(bead.awake for bead in beads)


@pytest.fixture(params=[SoftSolver(), LiteSolver()], ids=["soft", "lite"])
def world(request):
    return World(solver=request.param)


def test_ids_and_data_go_wherever_the_world_goes(tmp_path):
    world = World()
    joints = [world.add_joint(Hinge(world.add_body(), None, (0, 0), data=[i])) for i in range(4)]
    world.remove(joints.pop(), joints.pop(1))
    snapshot = world.snapshot()
    world.save(tmp_path / "world.json")
    twins = [
        world.copy(),
        copy.deepcopy(world),
        pickle.loads(pickle.dumps(world)),
        physics.load(tmp_path / "world.json"),
    ]
    joints[0].data = "changed"
    following = world.add_joint(Hinge(world.bodies[0], None, (0, 0))).id
    world.restore(snapshot)
    for twin in [*twins, world]:
        assert [twin.joint(joint.id).data for joint in joints] == [[0], [2]]
        assert twin.add_joint(Hinge(twin.bodies[0], None, (0, 0))).id == following
        with pytest.raises(ValueError, match="no joint"):
            twin.joint(joints[0].id + 1)


@pytest.mark.parametrize(("limit", "breaks"), [(1.05, False), (0.95, True)])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_beam_snaps_by_its_moment(world, limit, breaks, side):
    beam = world.add_body(Box(4, 0.2), (2 * side, 0), mass=5)
    weld = world.add_joint(Weld(beam, None, (0, 0), break_torque=limit * 5 * G * 2))
    run(world, 1)
    assert weld.alive != breaks


@pytest.mark.parametrize("kind", [Hinge, Slider, Wheel, Distance])
def test_the_motors_numbers_can_be_set_alone(world, kind):
    world.gravity = (0, 0)
    body = world.add_body(Circle(1), (0, 3))
    joint = world.add_joint(kind(body, None, (0, 3), *{Hinge: [], Distance: [(0, 0)]}.get(kind, [(0, 1)])))
    for name in ("motor_speed", "max_motor_force"):
        with pytest.raises(ValueError, match="no motor"):
            setattr(joint, name, 1)
    joint.motor = Motor(0, 0)
    run(world, 1)
    joint.motor_speed, joint.max_motor_force = 2, None
    run(world, 0.2)
    assert body.velocity.y + body.angular_velocity == approx(2, rel=0.01)
    assert joint.motor == world.copy().joints[0].motor == Motor(2, None)


@pytest.mark.parametrize(("speed", "most", "force"), [(-1, 100, -30), (1, 100, -30), (0, 100, -30), (-1, 20, -20)])
def test_a_winch_bears_its_load_or_slips(world, speed, most, force):
    load = world.add_body(Circle(0.2), (0, -5), mass=3)
    winch = world.add_joint(Distance(load, None, (0, -5), (0, 0), motor=Motor(speed, most)))
    run(world, 1)
    assert winch.motor_force == approx(force, rel=0.01)
    assert load.velocity.y == approx(-speed if most > 30 else 20 / 3 - G, abs=0.02)


@pytest.mark.parametrize(("speed", "most", "height"), [(3, 100, -6), (-3, 100, -2), (-3, 20, -6)])
def test_at_a_limit_the_motors_force_is_its_own(world, speed, most, height):
    load = world.add_body(Circle(0.2), (0, -5), mass=3)
    winch = world.add_joint(Distance(load, None, (0, -5), (0, 0), limits=(2, 6), motor=Motor(speed, most)))
    run(world, 2)
    assert (load.position.y, winch.reaction_force.y) == approx((height, 30), rel=0.01)
    assert winch.motor_force == approx(math.copysign(most, speed), rel=0.01)


def test_a_winch_with_no_limits_comes_to_rest_at_its_drum(world):
    load = world.add_body(Circle(0.2), (0, -2))
    world.add_joint(Distance(load, None, (0, -2), (0, 0), motor=Motor(-3, None)))
    run(world, 3)
    assert load.position.length() < 0.06 and not load.awake


def test_a_rope_can_hold_the_light_part_of_a_weld():
    world = World()
    heavy, eye = world.add_body(Box(1, 1), (0, -3), mass=900), world.add_body(Circle(0.01), (0, -2), mass=0.01)
    world.add_joint(Weld(heavy, eye, (0, -2.5)))
    rope = world.add_joint(Distance(eye, None, (0, -2), (0, 0)))
    run(world, 0.3)
    assert rope.reaction_force == approx((0, 900 * G), rel=0.01, abs=1)
