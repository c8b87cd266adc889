"""Copies, snapshots and determinism."""

import copy
import gc
import pickle
import random
import tracemalloc
import weakref

import numpy as np
import pytest
from helpers import PINNED_HASHES, busy_world, digest, floor, future, run, run_python, told
from pytest import approx

import physics
from physics import Box, Chain, Circle, Hinge, World


def through_a_file(world, folder):
    world.save(folder / "world.json")
    return physics.load(folder / "world.json")


WAYS = {
    "copy": lambda world, _: world.copy(),
    "deepcopy": lambda world, _: copy.deepcopy(world),
    "pickle": lambda world, _: pickle.loads(pickle.dumps(world)),
    "file": through_a_file,
}


def at_an_awkward_moment(solver, steps):
    """Between two calls of advance, with forces waiting, just after removals."""
    world = busy_world(solver)
    for _ in range(steps):
        world.step()
    world.bodies[7].apply_force((30, 5), at=(0, 0))
    world.advance(0.004)
    world.bodies[9].apply_torque(2)
    world.remove(world.bodies[6], world.bodies[1].shapes[0])
    return world


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "steps", [0, 45, pytest.param(110, marks=pytest.mark.slow), pytest.param(900, marks=pytest.mark.slow)]
)
def test_a_copy_goes_on_exactly_as_the_original(solver, way, steps, tmp_path):
    world = at_an_awkward_moment(solver, steps)
    twin = WAYS[way](world, tmp_path)
    assert [body.data for body in twin.bodies] == [body.data for body in world.bodies]
    assert future(twin) == future(world)
    assert twin.add_body().id == world.add_body().id


@pytest.mark.parametrize("edit", [False, True])
@pytest.mark.parametrize("steps", [45, pytest.param(900, marks=pytest.mark.slow)])
def test_a_snapshot_can_be_restored_again_and_again(solver, edit, steps):
    world = at_an_awkward_moment(solver, steps)
    bodies, joints, snapshot = world.bodies, world.joints, world.snapshot()
    expected = future(world)
    for _ in range(2):
        world.gravity, bodies[8].shapes[0].friction, joints[0].motor, bodies[0].position = (3, 3), 0, None, (1, 1)
        if edit:
            added = world.add_body(Box(9, 1), (-5, 1))
            joint = world.add_joint(Hinge(added, bodies[9], (0, 0)))
            shape = bodies[10].add_shape(Circle(1))
            bodies[11].kind = "static"
            world.ignore("default", "zone")
            world.remove(bodies[8], joints[1], bodies[12].shapes[0])
        run(world, 0.1)
        world.restore(snapshot)
        assert (world.bodies, world.joints) == (bodies, joints)
        assert all(member.alive for member in (*bodies, *joints))
        assert not edit or not (added.alive or joint.alive or shape.alive)
        assert future(world) == expected


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_a_copy_keeps_up_through_violence(seed):
    """A copy's trees and lists are in another order, which the sweeps and bounces must not notice."""
    world, chance = World(), random.Random(seed)
    world.add_body(Chain([(-3, -3), (0, -3), (3, -3), (3, 3), (-3, 3)], loop=True), kind="static")
    world.add_body(Box(3, 0.05), kind="kinematic", angular_velocity=9)
    for _ in range(40):
        place, velocity = ((chance.uniform(-top, top), chance.uniform(-top, top)) for top in (2, 60))
        geometry = chance.choice([Circle(0.05), Box(0.1, 0.1), Box(1, 0.05), [Box(0.5, 0.1), Box(0.1, 0.5)]])
        world.add_body(geometry, place, velocity=velocity, restitution=chance.choice([0, 0.8]))
    for _ in range(20):
        twin = world.copy()
        assert future(twin, 8) == future(world, 8)


@pytest.mark.parametrize("way", ["copy", "deepcopy", "pickle"])
def test_only_copy_shares_data(way):
    world = World()
    body = world.add_body(data=["mine"])
    assert (WAYS[way](world, None).body(body.id).data is body.data) == (way == "copy")


class Level(World):
    pass


@pytest.mark.parametrize("way", ["deepcopy", "pickle"])
def test_a_game_that_holds_parts_of_a_world_comes_back_whole(way):
    world = Level()
    world.name = "one"
    ground, box, gone = (
        floor(world),
        world.add_body(Box(1, 1), (0, 0.5)),
        world.add_body(Circle(1), (5, 1), data="gone"),
    )
    broken, spare = world.add_joint(Hinge(box, gone, (2, 2))), box.add_shape(Circle(0.1))
    world.remove(gone, spare)
    game = {"box": box, "shape": box.shapes[0], "joint": world.add_joint(Hinge(ground, box, (0, 0))), "world": world}
    game |= {"gone": gone, "broken": broken, "spare": spare}
    box.data = game

    twin = WAYS[way](game, None)
    assert (type(twin["world"]), twin["world"].name) == (Level, "one")
    assert twin["box"] is twin["world"].bodies[1] is twin["joint"].b is twin["shape"].body is twin["spare"].body
    assert twin["box"].data is twin
    assert (twin["gone"].alive, twin["gone"].data, twin["gone"].position) == (False, "gone", (5, 1))
    assert (twin["broken"].alive, twin["broken"].b, twin["spare"].alive) == (False, twin["gone"], False)


def test_the_pinned_hash(solver):
    """The same compiled and interpreted, on every platform. It may change only with a deliberate change of results."""
    assert digest(future(busy_world(solver), 150)) == PINNED_HASHES[solver]


@pytest.mark.slow
@pytest.mark.parametrize("read", ["physics.load(path)", "pickle.loads(open(path + '.pickle', 'rb').read())"])
def test_an_interpreted_process_goes_on_with_the_same_bits(solver, read, tmp_path):
    world = at_an_awkward_moment(solver, 70)
    world.save(tmp_path / "world")
    (tmp_path / "world.pickle").write_bytes(pickle.dumps(world))
    code = f"""
import pickle, sys, helpers, physics
path = sys.argv[1]
print(physics.COMPILED, helpers.digest(helpers.future({read})))
"""
    assert run_python(code, tmp_path / "world", interpreted=True) == f"False {digest(future(world))}"


def test_looking_changes_nothing():
    watched, alone = busy_world(), busy_world()
    for _ in range(40):
        repr(watched.step())
        watched.raycast_all((-20, 5), (20, 0), radius=0.1)
        watched.query(Circle(5))
        watched.snapshot()
        watched.set_state(watched.state())
        assert all(body.ground is None or body.contacts for body in watched.bodies)
        alone.step()
    assert future(watched, 5) == future(alone, 5)


def test_state_and_set_state():
    world = World()
    floor(world)
    a, b = world.add_body(Circle(1), (1, 2), angle=3, velocity=(4, 5), angular_velocity=6), world.add_body(Circle(1))
    assert world.state().tolist() == [[0, -0.5, 0, 0, 0, 0], [1, 2, 3, 4, 5, 6], [0] * 6]
    world.set_state(np.arange(12).reshape(6, 2).T + 20, [b, a])
    assert world.state([b]).tolist() == [[20, 22, 24, 26, 28, 30]]
    assert world.query((21, 24)) == [a]
    assert World().state().shape == (0, 6)


def test_a_dropped_world_is_freed_but_a_body_keeps_its_own():
    world = busy_world()
    run(world, 0.5)
    body, reference = world.bodies[-1], weakref.ref(world)
    del world
    gc.collect()
    body.velocity = 1, 2
    assert body.world.step() is not None
    assert body.world.time == approx(31 / 60)
    del body
    gc.collect()
    assert reference() is None


@pytest.mark.slow
def test_freeing_a_very_long_chain_does_not_overflow_the_stack():
    code = """
import gc, threading, physics
world = physics.World()
links = [world.add_body(physics.Box(1, 1), (i, 0)) for i in range(30_000)]
for a, b in zip(links, links[1:]):
    world.add_joint(physics.Hinge(a, b, a.position, collide=True))
world.step()
del world, links, a, b
threading.stack_size(2**18)  # so that a shorter chain will do
threading.Thread(target=lambda: print(gc.collect() > 30_000)).start()
"""
    assert run_python(code) == "True"


@pytest.mark.slow
def test_memory_stays_flat_as_bodies_come_and_go():
    world = World()
    floor(world)

    def churn(steps):
        for i in range(steps):
            body = world.add_body(Box(0.5, 0.5), (i % 7 * 0.3, 1))
            world.add_joint(Hinge(body, None, (0, 0)))
            world.remove(*world.bodies[1:-10])
            world.step()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = churn(500), churn(3000)
    finally:
        tracemalloc.stop()
    assert after - before < 50_000


def test_a_copy_is_exact_after_a_step_that_overflowed():
    """A rod's last measurements are then NaN, and a copy has none."""
    world = World()
    heavy, light = world.add_body(Box(1, 1), (0, -2), mass=1e20), world.add_body(Box(0.2, 0.2), (0, -1))
    world.add_joint(physics.Distance(light, None, (0, -1), (0, 0)))
    world.add_joint(physics.Distance(light, heavy, (0.1, -1), (0, -2)))
    world.add_joint(physics.Gear(light, heavy, 1e6))
    heavy.velocity = 9e11, 0
    with pytest.raises(physics.SimulationError):
        world.step(1)
    heavy.velocity = 3, 0
    world.add_joint(physics.Distance(heavy, None, (0, -2), (5, -2), limits=(None, 9)))
    twin = world.copy()
    assert future(world, 5) == future(twin, 5)


@pytest.mark.slow
def test_a_ricochet_into_a_sleeper_leaves_copies_exact():
    chance = random.Random(1)
    for _ in range(100):
        world = World()
        floor(world)
        world.add_body(Box(1, 10), (2.5, 5), kind="static")
        crate = world.add_body(Box(0.5, 0.5), (chance.uniform(0, 1), 0.25))
        run(world, 1)
        world.add_body(Circle(0.1), (1.5, 0.25), velocity=(chance.uniform(60, 300), 0), restitution=1, mass=1)
        start = crate.position
        world.step()
        assert crate.awake or crate.position == start
        assert future(world.copy(), 4) == future(world, 4)


class Game(World):
    __slots__ = ("__dict__", "score")

    def __init__(self):
        super().__init__()
        self.score, self.log = 7, []

    def add_body(self, *arguments, damping=0.5, **keywords):
        self.log.append("added")
        return super().add_body(*arguments, damping=damping, **keywords)


class Door(Hinge):
    def __init__(self, body, name):
        super().__init__(body, None, body.position, break_force=1e6)
        self.name, self.handle = name, lambda: None

    def __getstate__(self):
        return {"name": self.name}


COPIERS = {"copy": copy.copy, "deepcopy": copy.deepcopy, "pickle": lambda thing: pickle.loads(pickle.dumps(thing))}


@pytest.mark.parametrize("way", COPIERS)
def test_subclasses_are_copied_whole_and_none_of_their_methods_runs(way):
    game = Game()
    game.add_joint(Door(game.add_body(Circle(1), damping=0), "front"))
    twin = COPIERS[way](game)
    assert (type(twin), twin.score, twin.log, twin.bodies[0].damping) == (Game, 7, ["added"], 0)
    assert (type(twin.joints[0]), vars(twin.joints[0])) == (Door, {"name": "front"})


@pytest.mark.parametrize("way", ["deepcopy", "pickle"])
def test_a_joint_that_is_copied_before_it_is_added_still_breaks(way):
    world = World()
    world, joint = COPIERS[way]((world, Hinge(world.add_body(Circle(1), mass=100), None, (0, 0), break_force=1)))
    world.add_joint(joint)
    assert world.step().broken == (joint,)


def test_events_are_pickled_with_their_world():
    world = World()
    floor(world)
    box = world.add_body(Box(1, 1), (0, 0.51), velocity=(0, -3))
    world.add_joint(Hinge(world.add_body(Circle(1), (9, 9)), None, (9, 9), break_force=1))
    events = world.step()
    twin, copied = COPIERS["pickle"]((world, events))
    assert (told(copied.began), told(copied.hits), copied.ended) == (told(events.began), told(events.hits), ())
    assert copied.hits[0].b is twin.body(box.id)
    assert copied.broken[0].a is twin.bodies[2]
