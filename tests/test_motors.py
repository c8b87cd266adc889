"""A joint's id, data, break_torque and motor."""

import copy
import math
import pickle

import pytest
from helpers import G, run
from pytest import approx

import physics
from physics import Box, Circle, Distance, Hinge, LiteSolver, Motor, Slider, SoftSolver, Weld, Wheel, World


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
