"""A step does a bounded amount of work, as docs/tuning.md states it, and what is left undone only makes it soft."""

import math
from random import Random

import pytest
from helpers import G, floor, run

from demos.scenes import SCENES
from demos.scenes.levels import level
from physics import Box, Circle, Hinge, Polygon, Vec2, World

pytestmark = pytest.mark.slow

SUBSTEPS = 4
BOUNDS = {"factorings": 9 * SUBSTEPS + 5, "solves": 11 * SUBSTEPS + 7, "impacts": 3, "sweeps": 28}


def most_work(world, steps):
    counts = [world.step() and world._work() for _ in range(steps)]
    return {name: max(each[name] for each in counts) for name in BOUNDS}


def over(most):
    return {name: count for name, count in most.items() if count > BOUNDS[name]}


def widest_gap(world):
    gaps = (math.dist(joint.anchor_a, joint.anchor_b) - getattr(joint, "length", 0) for joint in world.joints)
    return max(map(abs, gaps), default=0)


@pytest.mark.parametrize("seed", range(30))
def test_a_level_keeps_within_the_bounds_and_its_joints_stay_closed(seed):
    world = level(seed)
    for _ in range(36):
        assert over(most_work(world, 10)) == {}
        assert widest_gap(world) < 0.02


@pytest.mark.parametrize("seed", range(10))
def test_changing_the_motors_in_every_step_adds_at_most_a_substeps_work(seed):
    world, chance = level(seed), Random(seed)
    for _ in range(200):
        for joint in world.joints:
            if getattr(joint, "motor", None):
                joint.motor_speed = chance.uniform(-9, 9)
        most = most_work(world, 1)
        assert over(most | {"factorings": most["factorings"] - 9, "solves": most["solves"] - 11}) == {}


def test_the_bounds_do_not_grow_with_the_level():
    assert over(most_work(level(0, 10), 200)) == {}


@pytest.mark.parametrize("seed", range(10))
def test_a_brawl_uses_up_its_allowances_and_gains_no_energy(seed):
    """Bouncy chains and balls of very unequal masses are shot at each other in a small room."""
    world, chance, bodies = World(), Random(seed), []
    for side in (-1, 1):
        world.add_body([Box(9, 1, center=(0, 4 * side)), Box(1, 9, center=(4 * side, 0))], kind="static")
    for row in range(8):
        for column in range(8):
            place = Vec2(0.7 * column - 2.5, 0.7 * row - 2.5)
            keywords = {"mass": 1000 ** chance.random(), "restitution": chance.choice([0, 0.9])}
            velocity = Vec2(40, 0).rotated(chance.uniform(0, 7))
            bodies.append(
                world.add_body(Box(0.6, 0.1) if row % 2 else Circle(0.2), place, velocity=velocity, **keywords)
            )
            if row % 2 and column > 0:
                world.add_joint(Hinge(bodies[-1], bodies[-2], place - (0.35, 0)))

    def energy():
        return sum(body.kinetic_energy + body.mass * G * (body.position.y + 4) for body in bodies)

    start, seen = energy(), []
    for _ in range(120):
        seen.append(most_work(world, 1))
        assert energy() < start
    assert [over(most) for most in seen if over(most)] == []
    assert max(most["impacts"] for most in seen) == BOUNDS["impacts"]
    assert max(most["factorings"] for most in seen) > 4 * SUBSTEPS
    assert widest_gap(world) < 0.02


@pytest.mark.parametrize(("sides", "hole"), [(24, 0.3), (48, 0.42), (9, 0.2)])
def test_a_heap_of_rings_stays_apart(sides, hole):
    def ring(radius):
        return [Vec2(radius, 0).rotated(i * math.tau / sides) for i in range(sides)]

    world, washer = World(), Polygon(ring(0.5), holes=[ring(hole)])
    floor(world)
    rings = [world.add_body(washer, (i % 5 * 1.02 + i // 5 % 2 * 0.3, 0.6 + i // 5 * 1.02)) for i in range(30)]
    across = math.cos(math.pi / sides)
    for _ in range(20):
        run(world, 0.1)
        assert min(a.position.distance_to(b.position) for i, a in enumerate(rings) for b in rings[:i]) > across - 0.03
        assert min(body.position.y for body in rings) > across / 2 - 0.01


def test_a_net_costs_no_factoring():
    world, _ = SCENES["net"].build()
    assert most_work(world, 3)["factorings"] == 0


def test_the_energy_guard_leaves_a_world_that_behaves_alone():
    world, _ = SCENES["big_pyramid"].build()
    run(world, 0.5)
    assert sum(world.step() and world._work()["guards"] for _ in range(200)) == 0
