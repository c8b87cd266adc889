"""physics.batch gives the bits of the calls on one member, over members of several worlds."""

import copy
import math
import pickle

import numpy as np
import pytest
from helpers import floor, future, run
from pytest import approx

from physics import Box, Circle, Distance, Hinge, Motor, Slider, Weld, World, batch

FAN = np.array([(5 * math.sin(0.6 * i), -5 * math.cos(0.6 * i)) for i in range(11)])


def robot(seed):
    world = World()
    floor(world, layer="ground")
    world.add_body(Box(9, 1), (0, 2), kind="static", sensor=True, layer="zone")
    hull = world.add_body([Box(2, 0.5), Circle(0.3, center=(1, 0))], (0, 1.3), angle=0.1 * seed, layer="bot")
    legs = [world.add_body(Box(0.2, 1), (x, 0.55), layer="bot") for x in (-0.7, 0.7)]
    world.add_joint(Hinge(hull, legs[0], (-0.7, 1), motor=Motor(0, 9)))
    world.add_joint(Slider(hull, legs[1], (0.7, 1), (0, 1), motor=Motor(0, 9), limits=(-0.2, 0.2)))
    return world


def members(worlds):
    return [body for world in worlds for body in world.bodies[2:]], [j for world in worlds for j in world.joints]


def test_a_loop_of_batches_is_a_loop_of_single_calls():
    worlds, twins = ([robot(seed) for seed in range(3)] for _ in range(2))
    (bodies, joints), (twin_bodies, twin_joints) = members(worlds), members(twins)
    chance = np.random.default_rng(0)
    for step in range(25):
        speeds, forces, loads = chance.uniform(-2, 2, 6), chance.integers(0, 3, 6) * 9, chance.uniform(-1, 1, (9, 3))
        batch.set_motors(joints, speeds, forces if step % 2 else None)
        batch.apply_forces(bodies, loads)
        for joint, speed, force in zip(twin_joints, speeds, forces, strict=True):
            joint.motor = Motor(speed, force if step % 2 else joint.max_motor_force)
        for body, (x, y, torque) in zip(twin_bodies, loads, strict=True):
            body.apply_force((x, y))
            body.apply_torque(torque)
        for world in worlds + twins:
            world.step()

        assert batch.state(bodies).tolist() == [body.world.state([body])[0].tolist() for body in twin_bodies]
        places = [[j.angle if isinstance(j, Hinge) else j.translation, j.speed] for j in twin_joints]
        assert batch.joint_state(joints).tolist() == places
        for layers in (None, "zone", ["ground", "bot"]):
            rays = [
                b.world.raycasts(b.position, [b.to_world(end) for end in FAN], layers=layers, ignore=b).tolist()
                for b in twin_bodies
            ]
            assert batch.scan(bodies, FAN, layers=layers).tolist() == rays
            names = layers or ["ground", "bot"]
            touched = [any(contact.shape_b.layer in names for contact in b.contacts) for b in twin_bodies]
            assert batch.touching(bodies, layers=layers).tolist() == touched
    assert batch.touching(bodies, layers="ground").any() and batch.scan(bodies, FAN).min() < 0.5


def test_a_ropes_state_is_its_length_and_the_rate_of_that():
    world = World((0, 0))
    ball = world.add_body(Circle(0.1), (3, 4), velocity=(5, 0))
    rope = world.add_joint(Distance(ball, None, (3, 4), (0, 0), limits=(None, 9)))
    assert batch.joint_state([rope])[0] == approx([5, 3])


def test_no_members_give_no_rows():
    shapes = [
        found.shape for found in (batch.state([]), batch.joint_state([]), batch.touching([]), batch.scan([], FAN))
    ]
    assert shapes == [(0, 6), (0, 2), (0,), (0, 11)]
    batch.set_motors([], [])
    batch.apply_forces([], [])


BAD_CALLS = {
    r"speeds\[1\]": lambda bodies, joints: batch.set_motors(joints[:2], [1, math.nan]),
    r"max_forces\[1\]": lambda bodies, joints: batch.set_motors(joints[:2], [1, 1], [1, -1]),
    "shape": lambda bodies, joints: batch.set_motors(joints[:2], [1]),
    "no motor": lambda bodies, joints: batch.set_motors(joints, [1, 1, 1]),
    "limits": lambda bodies, joints: batch.joint_state(joints),
    "beyond the limit": lambda bodies, joints: batch.apply_forces(bodies[:1] * 2, [[1e30, 0, 0]] * 2),
    "a body": lambda bodies, joints: batch.state(joints),
    "ends": lambda bodies, joints: batch.scan(bodies, (1, 2)),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_call_changes_nothing(message):
    world = robot(1)
    world.add_joint(Weld(world.bodies[3], None, (0, 0)))
    twin = world.copy()
    with pytest.raises((TypeError, ValueError), match=message):
        BAD_CALLS[message](*members([world]))
    assert future(world, 3) == future(twin, 3)


@pytest.mark.parametrize("way", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_snapshot_travels_with_its_world(way):
    world = robot(1)
    run(world, 0.2)
    world.bodies[0].data = holder = {}
    holder["start"] = snapshot = world.snapshot()
    wanted = future(world.copy(), 5)
    world.bodies[0].shapes[0].geometry = Box(1, 1)
    world.remove(world.bodies[2])
    world.step()
    its_snapshot, twin = way((snapshot, world))
    twin.restore(its_snapshot)
    assert twin.bodies[0].data["start"] is its_snapshot
    assert future(twin, 5) == wanted


@pytest.mark.parametrize("name", ["position", "data", "friction", "layer"])
def test_restore_undoes_an_edit_of_the_scenery(name):
    world = robot(1)
    snapshot = world.snapshot()
    member = world.bodies[0] if name == "position" else world.bodies[0].shapes[0]
    before = getattr(member, name)
    for _ in range(2):
        setattr(member, name, {"position": (0, -9), "friction": 0}.get(name, "other"))
        world.restore(snapshot)
        assert getattr(member, name) == before
