"""A saved world that is edited by hand goes on as if it had been built so, and a failed save loses nothing."""

import functools
import json
import tracemalloc

import pytest
from helpers import run
from pytest import approx

import physics
from physics import Box, Circle, World
from physics.values.files import replacing

EDITS = {
    "floor lowered": lambda document: document["bodies"][0].update(position=[0, -50]),
    "floor moved aside": lambda document: document["bodies"][0].update(position=[99, -0.5]),
    "floor made a sensor": lambda document: document["bodies"][0]["shapes"][0].update(sensor=True),
    "floor ignored": lambda document: document["ignore"].append([0, 1]),
    "layer ignored": lambda document: document["ignore"].append(["default", "default"]),
}


def edited(path, edit, keep_cache=True):
    world = World()
    world.add_body(Box(9, 1), (0, -0.5), kind="static")
    world.add_body(Box(1, 1), (0, 0.5))
    run(world, 2)
    assert not world.bodies[1].awake
    world.save(path)
    document = json.loads(path.read_text())
    edit(document)
    path.write_text(json.dumps(document if keep_cache else document | {"cache": None}))
    return physics.load(path)


@pytest.mark.parametrize("keep_cache", [True, False])
@pytest.mark.parametrize("name", EDITS)
def test_a_sleeper_falls_when_an_edit_takes_its_floor_away(name, keep_cache, tmp_path):
    world = edited(tmp_path / "level.json", EDITS[name], keep_cache)
    assert len(world.advance(1, max_steps=None).ended) == 1
    assert world.bodies[1].velocity.y == approx(-10, rel=0.02)


@pytest.mark.parametrize("kind", ["static", "kinematic"])
def test_a_change_of_kind_ends_the_contact(kind, tmp_path):
    world = edited(tmp_path / "level.json", lambda document: document["bodies"][1].update(kind=kind))
    assert (len(world.step().ended), world.contacts) == (1, ())


def test_a_sleeper_obeys_an_edited_gravity_and_velocity(tmp_path):
    world = edited(tmp_path / "level.json", lambda document: document.update(gravity=[0, 5]))
    run(world, 1)
    assert world.bodies[1].velocity.y == approx(5, rel=0.02)
    world = edited(tmp_path / "level.json", lambda document: document["bodies"][1].update(velocity=[0, 20]))
    run(world, 1)
    assert world.bodies[1].velocity.y == approx(10, rel=0.02)


def test_what_save_writes_opens(tmp_path):
    class Plank(Box):
        @functools.cached_property
        def area(self):
            return self.width * self.height

    world = World()
    plank = Plank(2, 0.25)
    world.add_body(plank, mass=plank.area)
    world.add_body(Circle(1), angular_velocity=1e9).local_center = (1e4, 0)
    world.add_body(Circle(1), angular_velocity=1e9).add_shape(Circle(1, center=(1e5, 0)))
    world.save(tmp_path / "level.json")
    tracemalloc.start()
    opened = physics.load(tmp_path / "level.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (opened.state() == world.state()).all() and opened.bodies[0].shapes[0].geometry == Box(2, 0.25)
    assert peak < 8 * 2**20


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "level.png"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match=r"level\.png"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
