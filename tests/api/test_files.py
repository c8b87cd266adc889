"""Saved and hand-written worlds."""

import json
import math
import os

import pytest
from helpers import ROOT, busy_world, future, newer_world, newest_world, run, told
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import physics
from physics import Box, Circle, Hinge, Motor, World
from physics.values import json_file, outlines

VERSION_1 = ROOT / "tests/data/world_v1.json"
VERSION_2 = ROOT / "tests/data/world_v2.json"
VERSION_3 = ROOT / "tests/data/world_v3.json"
VERSION_4 = ROOT / "tests/data/world_v4.json"


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "world.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return physics.load(path)

    return load


def test_a_hand_written_file_is_the_python_interface(load):
    loaded = load(
        {
            "version": 1.0,  # as some tools write whole numbers
            "solver": {"type": "SoftSolver", "substeps": 6.0},
            "bodies": [
                {"kind": "static", "geometry": {"type": "tiles", "grid": ["####"], "size": 2}, "position": [-4, -2]},
                {"geometry": [{"type": "Box", "width": 2, "height": 1}], "position": [0, 2], "mass": 3, "layer": "a"},
                {"shapes": [{"geometry": {"type": "Circle", "radius": 0.5}, "friction": 0}], "restitution": 0.5},
            ],
            "joints": [{"type": "Hinge", "a": 1, "anchor": [1, 2], "motor": {"speed": 1, "max_force": 9}}],
            "ignore": [["a", "b"], [1, 2]],
        }
    )
    world = World(solver=physics.SoftSolver(6))
    world.add_body(physics.tiles(["####"], 2), (-4, -2), kind="static")
    box, ball = world.add_body(Box(2, 1), (0, 2), mass=3), world.add_body(Circle(0.5), friction=0, restitution=0.5)
    world.add_joint(Hinge(box, None, (1, 2), motor=Motor(1, 9)))
    world.ignore(box, ball)
    assert future(loaded) == future(world)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_editors_save_them(load, encoding, tmp_path):
    world = busy_world()
    world.bodies[0].data = 'Zoë said "猫"\n'
    run(world, 0.5)
    world.save(tmp_path / "saved.json")
    text = (tmp_path / "saved.json").read_text(encoding="utf-8")
    assert "Zoë" in text
    loaded = load(text.replace("\n", "\r\n").replace(", ", ",\t").encode(encoding))
    assert loaded.bodies[0].data == world.bodies[0].data
    assert future(loaded, 5) == future(world, 5)


@pytest.mark.parametrize("path", [VERSION_1, VERSION_2], ids=["1", "2"])
def test_each_version_opens_whole(path):
    document, world = json.loads(path.read_bytes()), physics.load(path)
    bodies = [entry for entry in document["bodies"] if entry.get("alive", True)]
    assert world.state().tolist() == [
        [*b["position"], b["angle"], *b["velocity"], b["angular_velocity"]] for b in bodies
    ]
    for body, entry in zip(world.bodies, bodies, strict=True):
        assert (body.id, body.data, body.kind) == (entry["id"], entry.get("data"), entry.get("kind", "dynamic"))
        assert body.awake == (entry.get("awake", True) and body.kind != "static")
        assert [type(s.geometry).__name__ for s in body.shapes] == [
            s["geometry"]["type"] for s in entry["shapes"] if s.get("alive", True)
        ]
    assert [type(joint).__name__ for joint in world.joints] == [entry["type"] for entry in document["joints"]]
    assert math.dist(world.joints[0].anchor_a, world.joints[0].anchor_b) < 0.005
    assert len(world.contacts) == sum(pair["touching"] for pair in document["pairs"]) > 10
    assert len(world.step().ended) >= len(document["ended"]) > 0


@pytest.mark.parametrize("steps", [50, pytest.param(900, marks=pytest.mark.slow)])
def test_without_its_cache_a_world_is_the_same_but_for_the_last_digits(load, steps, tmp_path):
    world = busy_world()
    run(world, steps / 60)
    world.save(tmp_path / "saved.json")
    document = json.loads((tmp_path / "saved.json").read_text())
    del document["cache"]
    loaded = load(document)
    assert [c[:2] for c in told(loaded.contacts)] == [c[:2] for c in told(world.contacts)]
    assert [body.awake for body in loaded.bodies] == [body.awake for body in world.bodies]
    assert [c[:2] for c in told(loaded.step().began)] == [c[:2] for c in told(world.step().began)]
    assert loaded.state()[:, :2] == approx(world.state()[:, :2], abs=0.01)


def test_a_one_way_decision_outlives_the_cache(load, tmp_path):
    world = World()
    world.add_body(Box(4, 1), kind="static", one_way=(0, 1))
    body = world.add_body(Box(1, 1), (0, 0.5))
    world.step()
    body.position, body.velocity = (0, 0.99), (0, 0)  # it would be caught here, were it not already passing
    world.save(tmp_path / "saved.json")
    loaded = load(json.loads((tmp_path / "saved.json").read_text()) | {"cache": None})
    run(loaded, 0.5)
    assert loaded.bodies[1].position.y < 0


def test_an_edit_by_hand_wins_over_the_cache(load, tmp_path):
    world = World(allow_sleep=False)
    world.add_body(Box(4, 1), kind="static")
    world.add_body(Box(1, 1), (0, 1))
    run(world, 0.5)
    world.save(tmp_path / "saved.json")
    document = json.loads((tmp_path / "saved.json").read_text())
    document["bodies"][0]["shapes"][0]["geometry"]["height"] = 0.8
    document["bodies"].insert(2, {"position": [9, 9]})
    loaded = load(document)
    run(loaded, 0.5)
    assert (loaded.bodies[1].position.y, loaded.bodies[2].id) == approx((0.9, 2), abs=0.002)


BALL = {"geometry": {"type": "Circle", "radius": 1}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 5, "novelty": 1}, "version is 5.*upgrade"),
        ({"gravty": [0, 1]}, "unknown key 'gravty'; did you mean 'gravity'"),
        ({"bodies": [BALL, BALL | {"friction": "high"}]}, r"bodies\[1\]: friction must be a number, not 'high'"),
        (
            {"bodies": [{"geometry": {"type": "Box", "width": 1}}]},
            r"bodies\[0\]: geometry: the key 'height' is missing",
        ),
        ({"bodies": [{"geometry": {"type": "os.system"}}]}, r"bodies\[0\]: geometry: .*one of Box, Circle"),
        ({"bodies": [{"id": 3}, {"id": 3}]}, r"bodies\[1\]: id 3 is also"),
        ({"bodies": [{"awake": False, "velocity": [1, 0]}]}, r"bodies\[0\]: awake"),
        ({"bodies": {}}, "bodies must be a list"),
        (
            {"bodies": [BALL], "joints": [{"type": "Weld", "a": 0, "b": 1, "anchor": [0, 0]}]},
            r"joints\[0\]: b, an index",
        ),
        ({"bodies": [BALL], "joints": [{"type": "Weld", "a": -1, "anchor": [0, 0]}]}, r"joints\[0\]: a, an index"),
        ({"bodies": [BALL], "pairs": [{"a": [0, 0], "b": [0, 1]}]}, r"pairs\[0\]: b's shape"),
        ([], "expected an object"),
        (b'{"bodies": [{"position": [1, ', "line 1, column 30.*cut off"),
        (b"", "cut off"),
        (b'{"dt": 1, "dt": 2}', "'dt' comes twice"),
        (b'{"gravity": [0, NaN]}', "gravity must be"),
        (b'{"bodies": [{"data": 1e999}]}', r"bodies\[0\]: data is inf"),
        ('{"bodies": [{"data": "Zoë"}]}'.encode("latin-1"), "save the file as UTF-8"),
        pytest.param(b"[" * 1_000_000, "nested too deeply", id="deep"),
    ],
)
def test_a_fault_is_named(load, content, message):
    with pytest.raises(ValueError, match=r"world\.json: .*" + message):
        load(content)


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@given(st.randoms(use_true_random=False))
def test_no_damage_to_a_file_does_worse_than_raise(tmp_path_factory, chance):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    physics.load(chance.choice([VERSION_1, VERSION_2])).save(path)
    document = json.loads(path.read_bytes())
    part = document[chance.choice(["cache", "cache", "bodies", "joints", "pairs", "ended"])]
    for parent, key in chance.sample(list(places_in(part)), chance.randint(1, 2)):
        parent[key] = chance.choice([None, -1, 0, 1, 2, 7, 0.5, 1e11, -1e90, 10**400, True, "x", [], {}, [0, 0], [[1]]])
    document["cache"]["checksum"] = json_file._checksum(document)  # so that the cache is trusted
    path.write_text(json.dumps(document))
    try:
        world = physics.load(path)
    except ValueError as error:
        assert str(error).startswith(str(path))
        return
    try:
        future(world, 2)
    except physics.SimulationError as error:
        assert error.body in world.bodies
    assert math.isfinite(world.state().sum())


def circular():
    data = []
    data.append(data)
    return data


@pytest.mark.parametrize("data", [object(), {1: 2}, {"a": [{3}]}, math.nan, b"x", Box(1, 1), circular()])
def test_data_that_json_cannot_hold_is_refused_and_the_old_file_stays(data, tmp_path):
    world, path = World(), tmp_path / "world.json"
    world.add_body()
    path.write_text("old")
    world.add_body(data=data)
    with pytest.raises((TypeError, ValueError), match="the data of body 1"):
        world.save(path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["world.json"])


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "world.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*world\.json"):
        World().save(path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["world.json"])


def test_a_lone_surrogate_is_saved_as_valid_text(tmp_path):
    world = World()
    world.add_body(data="a\udc80b")
    world.save(tmp_path / "world.json")
    assert json.loads((tmp_path / "world.json").read_text("utf-8"))["bodies"][0]["data"] == "a\udc80b"
    assert physics.load(tmp_path / "world.json").bodies[0].data == "a\udc80b"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs named pipes")
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="is a pipe"):
        World().save(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


def test_a_saved_world_goes_on_exactly_where_polygons_would_be_cut_differently(tmp_path, monkeypatch):
    world = busy_world()
    run(world, 1)
    world.save(tmp_path / "world.json")
    ell, triangulate = world.bodies[8].shapes[0].geometry, outlines.triangulate
    monkeypatch.setattr(outlines, "triangulate", lambda *rings: triangulate(*rings)[::-1])
    assert physics.Polygon(ell.points)._pieces != ell._pieces
    assert future(physics.load(tmp_path / "world.json")) == future(world)


def test_what_version_2_added():
    world = physics.load(VERSION_2)
    (ring, wheel, arm, hero), (pulley, servo) = world.bodies[-4:], world.joints[-2:]
    assert (world.hit_threshold, ring.inertia, ring.local_center, ring.floor_friction) == (0.25, 2, (0.25, 0), 0.5)
    assert (ring.mass, wheel.shapes[0].rolling_resistance, wheel.shapes[0].data) == (3.5, 0.125, ["wheel"])
    assert (pulley.b, pulley.over_a, pulley.ratio, pulley.length) == (arm, (14, 9), 2, 11)
    assert (servo.limits, servo.rest, servo.spring) == ((None, 0.5), -0.25, physics.Spring(stiffness=30, damping=2))
    assert physics.Character.of(hero).body is hero


def test_what_version_3_added():
    world = physics.load(VERSION_3)
    assert [body.shapes[0].field for body in world.bodies[-5:-1]] == [
        physics.Fluid(3, drag=2, flow=(0.5, 0)),
        physics.Fluid(400),
        physics.Gravity((1, -4)),
        physics.Attractor(12, radius=2),
    ]
    winch = world.joint(12)
    assert (winch.motor, winch.break_torque, winch.data) == (physics.Motor(-0.5, 20), 7, {"a": "winch"})


def test_what_version_4_added():
    world = physics.load(VERSION_4)
    ground, door, ghost, hero = world.bodies[-4:]
    assert (door.shapes[0].geometry, ghost.enabled, ghost.velocity) == (Box(2, 1, radius=0.25), False, (1, 2))
    assert (door.joints[0].angle, physics.Character.of(hero).up) == (pytest.approx(0.5, abs=1e-3), (1, 0))
    assert (world.query((50, -0.9)), world.query((50, -1.1))) == ([], [ground])  # a crater of radius 1


def with_the_keys_of(old, new):
    """The new value, without the keys that the old one lacks."""
    if isinstance(old, dict):
        return {key: with_the_keys_of(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [with_the_keys_of(*both) for both in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("source", [VERSION_1, VERSION_2, VERSION_3, VERSION_4], ids=["1", "2", "3", "4"])
def test_an_old_file_is_saved_again_in_the_current_version_with_all_that_it_held(source, tmp_path):
    physics.load(source).save(tmp_path / "world.json")
    before, after = json.loads(source.read_bytes()), json.loads((tmp_path / "world.json").read_bytes())
    assert after["version"] == json_file.FORMAT_VERSION
    del before["version"], before["cache"]
    assert with_the_keys_of(before, after) == before


@pytest.mark.parametrize("make", [newer_world, newest_world])
def test_a_world_with_the_newer_keys_goes_on_exactly(solver, make, tmp_path):
    world = make(solver)
    for _ in world.steps(0.3, max_steps=None):
        world.bodies[-2].apply_force((1, 2), (0, 0))
    world.save(tmp_path / "world.json")
    assert future(physics.load(tmp_path / "world.json"), 10) == future(world, 10)
