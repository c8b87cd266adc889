"""What the engine does only to be quick changes nothing that a program can see."""

import gc
import math
import random
import tracemalloc
import weakref

import pytest
from helpers import floor, future, run
from pytest import approx

import physics
from physics import Box, Circle, Distance, Hinge, Motor, Spring, Weld, World


def add_tree(world, x, seed, anchored):
    """Every seed gives the same outline, with other masses, speeds and settings."""
    chance = random.Random(seed)
    bodies = [world.add_body(Box(0.4, 0.2), (x, 0), kind="static" if anchored else "dynamic", layer="tree")]
    for i, parent in enumerate([0, 1, 2, 1, 4, 3]):
        start = bodies[parent].position
        end = start + (0.5, 0.3 * (i - parent))
        body = world.add_body(Box(0.4, 0.1), end, mass=chance.uniform(0.05, 3), layer="tree")
        body.angular_velocity = chance.uniform(-2, 2)
        options = [
            {},
            {"limits": (-chance.random(), chance.random())},
            {"motor": Motor(chance.uniform(-2, 2), chance.uniform(0.1, 2)), "limits": (-1, 0.5)},
            {"spring": Spring(chance.uniform(1, 4), 0.3)},
            {},
        ]
        middle = (start + end) / 2
        world.add_joint(
            Hinge(bodies[parent], body, middle, **options[i]) if i < 5 else Weld(body, bodies[parent], middle)
        )
        bodies.append(body)
    world.ignore("tree", "tree")
    return bodies


def motion_of(world, bodies, seconds):
    run(world, seconds)
    return world.state(bodies), [joint.reaction_force for joint in bodies[2].joints]


@pytest.mark.parametrize("anchored", [False, True])
def test_trees_that_share_the_solver_do_not_affect_each_other(anchored):
    crowd = World()
    trees = [add_tree(crowd, 10 * seed, seed, anchored) for seed in range(6)]
    trees[1][3].position += (0.2, 0)  # this one's joints are open,
    trees[2][4].fixed_rotation = True  # and this one has a body that cannot turn
    run(crowd, 0.7)
    for seed in (0, 3, 5):
        alone = World()
        state, forces = motion_of(alone, add_tree(alone, 10 * seed, seed, anchored), 0.7)
        assert (crowd.state(trees[seed]) == state).all()
        assert [joint.reaction_force for joint in trees[seed][2].joints] == forces


@pytest.mark.parametrize("anchored", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_slack_rope_does_not_change_how_a_tree_moves(anchored, seed):
    """It does nothing, but it closes a loop, and so changes the order of elimination."""
    places = []
    for looped in (False, True):
        world = World()
        bodies = add_tree(world, 0, seed, anchored)
        if looped:
            world.add_joint(Distance(bodies[1], bodies[6], bodies[1].position, bodies[6].position, limits=(None, 50)))
        places.append(motion_of(world, bodies, 0.4)[0][:, :2])
    assert places[0] == approx(places[1], abs=0.005)


@pytest.mark.parametrize("speed", [0.3, 1, 3])
def test_a_box_that_slides_off_a_table_tips_over_its_edge(speed):
    """While it slides only the table's top is tried. At the edge its own face must take over."""
    world = World()
    world.add_body(Box(10, 1), (-5, -0.5), kind="static", friction=0)
    box = world.add_body(Box(1, 0.2), (-0.8, 0.1), velocity=(speed, 0))
    for _ in range(300):
        world.step()
        for contact in box.contacts:
            if contact.impulse > 0 and box.angle < -0.1:
                assert contact.normal == approx((math.sin(box.angle), -math.cos(box.angle)), abs=0.08)
        assert box not in world.query((-0.005, -0.005))
    assert box.position.y < -1


def landed(geometry):
    world = World()
    floor(world)
    body = world.add_body(geometry, (0, 0.5), data="mine")
    run(world, 0.2)
    return world, body


both_kinds = pytest.mark.parametrize(
    "geometry", [Box(1, 1), [Box(1, 1), physics.Polygon([(0, 0), (2, 0), (1, 0.2), (2, 1)])]], ids=["plain", "compound"]
)


@both_kinds
def test_a_removed_body_is_freed(geometry):
    world, body = landed(geometry)
    world.remove(body)
    traces = weakref.ref(body), weakref.ref(body.shapes[-1])
    del body
    world.step()
    gc.collect()
    assert [trace() for trace in traces] == [None, None]


@pytest.mark.parametrize("geometry", [Box(0.8, 0.5), Circle(0.3)])
def test_a_sensor_on_a_body_changes_no_bit_of_its_motion(geometry):
    """A body with one shape has short cuts that one with two has not."""
    states = []
    for sensing in (False, True):
        world = World(gravity=(3, -10))
        world.add_body(physics.Chain([(x / 2 - 3, (x - 14) ** 2 / 90) for x in range(40)]), kind="static")
        bodies = [world.add_body(geometry, (x, 1.5), angle=x, friction=0.2) for x in range(4)]
        for body in bodies if sensing else ():
            body.add_shape(Circle(1), sensor=True)
        run(world, 2.5)
        states.append(world.state().tobytes())
    assert states[0] == states[1]


def test_what_cannot_meet_is_never_even_a_candidate():
    """Memory stands in for time here: a candidate for each two bodies would take hundreds of megabytes."""
    count, world = 3000 if physics.COMPILED else 400, World()
    world.ignore("spark", "spark")
    for _ in range(count):
        world.add_body(Circle(0.1), layer="spark")
    world.add_body([Box(1, 1)] * count, (9, 0))
    tracemalloc.start()
    try:
        world.step()
        assert tracemalloc.get_traced_memory()[1] < 2000 * count
    finally:
        tracemalloc.stop()


def test_shapes_added_one_at_a_time_give_the_same_body():
    parts = [Box(1, 0.5, center=(i, i % 3)) for i in range(9)]
    worlds = World(), World()
    for world in worlds:
        floor(world)
    worlds[0].add_body(parts, (0, 2))
    body = worlds[1].add_body(position=(0, 2))
    for part in parts:
        body.add_shape(part)
    assert future(worlds[0], 60) == future(worlds[1], 60)
