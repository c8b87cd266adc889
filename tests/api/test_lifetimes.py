"""What is removed is freed by reference counting, stays readable while it is held, and comes back in a restore."""

import copy
import gc
import pickle
import random
import subprocess
import sys
import weakref

import pytest
from helpers import ELL, ROOT, floor, run
from test_state_machine import edit, mishap, play

from physics import Box, Circle, Hinge, Polygon, World


class Sprite:
    pass


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def landed():
    world = World()
    floor(world)
    hero = world.add_body(Box(1, 1), (0, 0.5))
    run(world, 0.1)
    return world, hero


def add_creature(world, hero):
    """Its body, its second shape and its joint, each with a sprite."""
    body = world.add_body(Polygon(ELL), (1, 0), data=Sprite())
    return body, body.add_shape(Circle(1), data=Sprite()), world.add_joint(Hinge(hero, body, (1, 1), data=Sprite()))


@pytest.mark.parametrize("way", ["body", "each", "restore", "clear"])
@pytest.mark.parametrize("steps", [0, 3])
def test_what_is_removed_needs_no_collector(no_collector, way, steps):
    world, hero = landed()
    snapshot = world.snapshot()
    members = add_creature(world, hero)
    watched = [weakref.ref(thing) for member in members for thing in (member, member.data)]
    run(world, steps / 60)
    if way == "restore":
        world.restore(snapshot)
    else:
        world.remove(*{"body": members[:1], "each": members[::-1], "clear": world.bodies}[way])
    del members
    world.step()  # which reports the contacts that have ended
    assert [found() for found in watched] == [None] * 6
    assert gc.collect() == 0


def test_what_is_removed_stays_readable_through_any_part_of_it():
    world, hero = landed()
    body, shape, joint = add_creature(world, hero)
    sprites = body.data, shape.data
    world.step()
    world.remove(body)
    del body, shape
    run(world, 0.1)
    shape = joint.b.shapes[1]
    assert shape is joint.b.shapes[1]
    del joint
    assert (shape.body.data, shape.data) == sprites
    assert [type(each.geometry) for each in shape.body.shapes] == [Polygon, Circle]


def test_an_event_keeps_what_it_mentions_readable():
    world, hero = landed()
    hero.data = hero.shapes[0].data = "hero"
    world.remove(hero)
    del hero
    [contact] = world.step().ended
    assert (contact.b.data, contact.shape_b.data, contact.b.shapes) == ("hero", "hero", (contact.shape_b,))


def test_restore_brings_back_the_same_objects_though_the_program_has_dropped_them():
    world, hero = landed()
    watched = [weakref.ref(member) for member in add_creature(world, hero)]
    snapshot = world.snapshot()
    world.clear()
    run(world, 0.1)
    world.restore(snapshot)
    assert [found() for found in watched] == [world.bodies[2], world.bodies[2].shapes[1], world.joints[0]]
    assert all(isinstance(found().data, Sprite) for found in watched)


def test_a_finalizer_that_a_removal_runs_finds_the_world_whole():
    world, hero = landed()
    body, _, joint = add_creature(world, hero)
    seen = []
    weakref.finalize(joint.data, lambda: seen.append((len(world.bodies), len(world.joints), world.step().broken)))
    del joint
    world.remove(body)
    assert seen == [(2, 0, ())]


@pytest.mark.slow
def test_the_collector_runs_in_a_loop_that_only_copies():
    world, hero = landed()
    for _ in range(20):
        add_creature(world, hero)
    alive = weakref.WeakSet()
    for _ in range(500):
        alive.add(world.copy())
    assert len(alive) < 150


@pytest.mark.parametrize("way", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
@pytest.mark.parametrize("index", range(3))
def test_a_copy_that_starts_at_something_removed_makes_one_of_it(way, index):
    world, hero = landed()
    hero.data = member = add_creature(world, hero)[index]
    member.data = None
    world.remove(member)
    twin = way(member)
    body = [twin, getattr(twin, "body", None), getattr(twin, "a", None)][index]
    assert body.world.bodies[1].data is twin


def blocks_kept_by(job):
    """How many blocks of memory each call leaves allocated. That counts what the collector cannot see."""
    counts = []
    for _ in range(2):
        for _ in range(40):
            job()
        gc.collect()
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        counts.append(sys.getallocatedblocks())
    return (counts[1] - counts[0]) / 40


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_dropped_world_leaves_no_memory_behind(seed):
    def job():
        chance = random.Random(seed)
        world, hero = landed()
        snapshot = world.snapshot()
        for _ in range(3):
            play(world, [(chance.choice([edit, edit, edit, mishap])(chance), chance.randrange(3)) for _ in range(12)])
            for member in add_creature(world, world.add_body(Circle(1))):
                member.data.member = member
            world.copy()
            pickle.loads(pickle.dumps((world, hero)))
        if hero.alive:
            hero.add_shape(Circle(1))
            world.remove(hero)
        if seed % 2:
            world.restore(snapshot)

    assert blocks_kept_by(job) < 1


def test_worlds_that_are_left_at_exit_go_quietly():
    program = "import os, physics; w = os.kept = physics.World(); w.add_body(physics.Circle(1))"
    done = subprocess.run([sys.executable, "-W", "ignore", "-c", program], cwd=ROOT, capture_output=True, check=True)
    assert done.stderr == b""
