"""LiteSolver against the figures of Box2D-Lite. See data/README.md for where they come from."""

import json
from pathlib import Path

import pytest

from physics import Box, Hinge, LiteSolver, World

DATA = Path(__file__).parent.parent / "data"
MANIFOLDS = json.loads((DATA / "lite_manifolds.json").read_text())
SCENES = json.loads((DATA / "lite_scenes.json").read_text())


def add_box(world, box, **keywords):
    return world.add_body(Box(*box["size"]), box["position"], angle=box["angle"], **keywords)


def test_every_manifold():
    for case in MANIFOLDS:
        world = World(solver=LiteSolver(), allow_sleep=False)
        add_box(world, case["a"])
        add_box(world, case["b"])
        world.step()
        found = [(*p.position, *contact.normal, p.separation) for contact in world.contacts for p in contact.points]
        expected = [(*point["point"], *point["normal"], point["separation"]) for point in case["contacts"]]
        assert found == [pytest.approx(point, abs=1e-6) for point in expected], case


def runs():
    for name, scene in SCENES.items():
        for index, run in enumerate(scene["runs"]):
            quick = len(scene["bodies"]) <= 5
            yield pytest.param(scene, run, id=f"{name}-{index}", marks=() if quick else pytest.mark.slow)


@pytest.mark.parametrize(("scene", "run"), list(runs()))
def test_every_pose(scene, run):
    world = World(solver=LiteSolver(**{key: run[key] for key in run if key != "poses"}), allow_sleep=False)
    for box in scene["bodies"]:
        keywords = {key: box[key] for key in ("mass", "velocity", "angular_velocity", "friction")}
        add_box(world, box, kind="dynamic" if box["mass"] else "static", **keywords)
    for hinge in scene["hinges"]:
        a, b = world.bodies[hinge["a"]], world.bodies[hinge["b"]]
        give = {key: hinge[key] for key in ("stiffness", "damping") if key in hinge}
        world.add_joint(Hinge(a, b, hinge["anchor"], collide=True, **give))

    for step in range(1, max(map(int, run["poses"])) + 1):
        world.step()
        if str(step) in run["poses"]:
            poses = [(*body.position, body.angle) for body in world.bodies]
            assert poses == [pytest.approx(pose, abs=1e-6) for pose in run["poses"][str(step)]], step


def test_boxes_that_the_original_lets_overlap_get_a_contact():
    world = World(solver=LiteSolver())
    world.add_body(Box(1, 1), (50.6, 9.8), angle=0.8)
    world.add_body(Box(100, 20), kind="static")
    [contact] = world.step().began
    assert contact.normal.x < -0.5
    assert contact.impulse > 0
