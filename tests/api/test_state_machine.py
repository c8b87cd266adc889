"""Random public calls, valid and not. For a long run: EXAMPLES=5000 pytest --hypothesis-profile=long (this file)."""

import gc
import math
import os
import pickle
import random
import tempfile
import weakref
from pathlib import Path

import numpy as np
import pytest
from helpers import ELL, summary
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import physics
from physics import (
    Attractor,
    Box,
    Capsule,
    Chain,
    Circle,
    Fluid,
    Gravity,
    LiteSolver,
    Motor,
    Polygon,
    SoftSolver,
    Spring,
    World,
)

GEOMETRY = [
    Box(1, 1),
    Box(3, 0.1),
    Box(1, 2, radius=0.3),
    Circle(0.5),
    Capsule((0, 0), (1, 0), 0.3),
    Polygon(ELL),
    Polygon([(-1, -1), (1, -1), (1, 1), (-1, 1)], holes=[[(-0.6, -0.6), (0.6, -0.6), (0, 0.6)]]),
    Chain([(-3, 1), (0, 0), (3, 0)]),
]
FIELDS = [Fluid(2), Fluid(500, drag=3, flow=(1, 0)), Gravity((4, 1)), Attractor(20, radius=1)]
ODD = [None, math.nan, -1, 0, 1e-9, 1e11, "x", (1e11, 0), (math.inf, 0)]


def number(c):
    return c.choice([0.1, 0.5, 1, 2, 30])


def point(c):
    return c.randint(-6, 6) / 2, c.randint(0, 8) / 2


def velocity(c):
    return c.choice([(0, 0), (0, 0), (1, 0), (-3, 4), (0, -200), (90, -5)])


def truth(c):
    return c.random() < 0.3


def layer(c):
    return c.choice(["default", "a", "b"])


SHAPE = {
    "friction": number,
    "restitution": lambda c: c.choice([0, 0.5, 1]),
    "density": number,
    "sensor": truth,
    "layer": layer,
    "one_way": lambda c: c.choice([None, (0, 1)]),
    "surface_velocity": lambda c: c.choice([(0, 0), (1, 0)]),
    "rolling_resistance": lambda c: c.choice([0, 0.1]),
    "field": lambda c: c.choice([None, *FIELDS]),
    "geometry": lambda c: c.choice(GEOMETRY),
    "data": number,
}
BODY = {
    "position": point,
    "angle": number,
    "velocity": velocity,
    "angular_velocity": number,
    "kind": lambda c: c.choice(["static", "kinematic", "dynamic"]),
    "mass": number,
    "fixed_rotation": truth,
    "enabled": truth,
    "gravity_scale": lambda c: c.choice([0, 1, -1]),
    "damping": number,
    "floor_friction": number,
    "inertia": number,
    "local_center": lambda c: c.choice([None, (0.2, 0.1)]),
}
JOINT = {
    "limits": lambda c: c.choice([None, (0, 1), (None, 1)]),
    "rest": number,
    "motor": lambda c: c.choice([None, Motor(1, 5), Motor(0, None)]),
    "spring": lambda c: c.choice([None, Spring(3, 0.2), Spring(stiffness=40, damping=1)]),
    "collide": truth,
    "break_force": lambda c: c.choice([None, 20]),
    "break_torque": lambda c: c.choice([None, 5]),
    "motor_speed": number,
    "max_motor_force": number,
    "data": number,
    "stiffness": number,
    "ratio": number,
    "length": number,
    "target": point,
}
WORLD = {
    "gravity": lambda c: c.choice([(0, -10), (0, -10), (0, 0), (3, -20)]),
    "solver": lambda c: c.choice([SoftSolver(), SoftSolver(2), LiteSolver(3)]),
    "allow_sleep": lambda c: not truth(c),
    "hit_threshold": number,
    "dt": lambda c: c.choice([1 / 60, 1 / 25]),
}


def setting(c, table):
    name = c.choice(list(table))
    return name, c.choice(ODD) if c.random() < 0.08 and name != "data" else table[name](c)


def edit(c):
    """A random change, as a function of the world, so that it can be made to a copy too."""
    i, j, what = c.randrange(99), c.randrange(99), c.randrange(20)

    def body(world, index=i):
        return world.bodies[index % len(world.bodies)]

    def shape(world):
        return body(world).shapes[j % len(body(world).shapes)]

    def joint(world):
        return world.joints[i % len(world.joints)]

    geometry, here, there, on = c.sample(GEOMETRY, c.choice([0, 1, 1, 1, 2])), point(c), point(c), truth(c)
    if what < 4:
        keywords = {"position": here} | dict(setting(c, BODY | SHAPE) for _ in range(c.randint(0, 3)))
        return lambda world: world.add_body(geometry, **keywords)
    if what < 6:
        places = {
            "Hinge": [here],
            "Weld": [here],
            "Slider": [here, there],
            "Wheel": [here, there],
            "Distance": [here, there],
            "Gear": [2],
            "Pulley": [here, there, (-2, 6), (2, 6)],
        }
        kind = c.choice(list(places))
        return lambda world: world.add_joint(
            getattr(physics, kind)(body(world), None if on else body(world, j), *places[kind])
        )
    if what < 11:
        find, table = [
            (body, BODY),
            (shape, SHAPE),
            (joint, JOINT),
            (lambda world: world, WORLD),
            (body, {"awake": truth}),
        ][what - 6]
        name, value = setting(c, table)
        return lambda world: setattr(find(world), name, value)
    if what == 11:
        find = c.choice([body, shape, joint])
        return lambda world: world.remove(find(world))
    layers, field = (layer(c), layer(c)), c.choice(FIELDS)
    return c.choice(
        [
            lambda world: body(world).add_shape(geometry[0]),
            lambda world: body(world).add_shape(Box(9, 4), sensor=True, field=field),
            lambda world: world.add_body(geometry, here, kind="static", sensor=True, field=field),
            lambda world: body(world).apply_force(there, here),
            lambda world: body(world).apply_impulse(there, here),
            lambda world: world.add_joint(physics.Drag(body(world), here, max_force=50)),
            lambda world: world.ignore(*layers, on),
            lambda world: world.ignore(body(world), body(world, j), not on),
            lambda world: world.mix(*layers, friction=None if on else 0.1, restitution=0.5 if i % 2 else None),
            lambda world: body(world).drop_through(),
            lambda world: body(world).teleport(here, 1 if on else None),
            lambda world: body(world).nudge((0.1, 0), 0.1),
            lambda world: physics.cut(body(world), body(world).position + there, body(world).position - there),
            lambda world: physics.carve(body(world), geometry[0], body(world).position + (0.4, 0.3)),
            lambda world: physics.explode(world, here, 4, 5),
            lambda world: setattr(shape(world), "geometry", geometry[0]),
            lambda world: world.cast(geometry[0], here, there),
            lambda world: world.nearest(here, 3),
            lambda world: world.raycast_all(here, there, radius=0.1 * on),
            lambda world: world.query(geometry[0], here),
        ]
    )


def attempt(action, world):
    try:
        action(world)
    except (ValueError, TypeError, AttributeError, IndexError, ZeroDivisionError) as error:
        # The last two come from choosing among none, above.
        assert not isinstance(error, IndexError | ZeroDivisionError) or "test_state" in last_file(error)
        return type(error)
    return None


def last_file(error):
    trace = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    return trace.tb_frame.f_code.co_filename


class Cycle:
    pass


class Machine(RuleBasedStateMachine):
    """Does everything to a world and to a twin, which is now and then replaced by a new copy."""

    @initialize()
    def start(self):
        self.world = World()
        for x in (-6, -2, 2, 6):
            self.world.add_body(Box(4, 1), (x, -1), kind="static")
        self.twin, self.open, self.saved = self.world.copy(), set(), []

    @rule(c=st.randoms(use_true_random=True))
    def edits(self, c):
        for _ in range(c.randint(1, 6)):
            action = edit(c)
            assert attempt(action, self.world) == attempt(action, self.twin)

    @rule(
        elapsed=st.sampled_from([0, 0.004, 1 / 60, 0.05]), count=st.sampled_from([1, 2, 25 if physics.COMPILED else 5])
    )
    def advance(self, elapsed, count):
        for _ in range(count):
            events, twin_events = (self.advanced(world, elapsed) for world in (self.world, self.twin))
            assert summary(self.world, events) == summary(self.twin, twin_events)
            self.pair_up(events)

    @rule(index=st.integers(0, 99), elapsed=st.sampled_from([0.004, 0.03]))
    def push_between_steps(self, index, elapsed):
        try:
            for events, twin_events in zip(self.world.steps(elapsed), self.twin.steps(elapsed), strict=True):
                assert summary(self.world, events) == summary(self.twin, twin_events)
                self.pair_up(events)
                for world in (self.world, self.twin) if self.world.bodies else ():
                    world.bodies[index % len(world.bodies)].apply_force((3, 1), (0, 0))
        except physics.SimulationError:
            self.twin = self.world.copy()

    def advanced(self, world, elapsed):
        try:
            return world.advance(elapsed, max_steps=1)
        except physics.SimulationError as error:
            world.remove(error.body)
            return error.events

    def pair_up(self, events):
        ended, began = (
            [(contact.shape_a, contact.shape_b) for contact in group] for group in (events.ended, events.began)
        )
        for pair in ended:
            self.open.remove(pair)
        assert not self.open & set(began)
        assert len(set(began)) == len(began)
        self.open |= set(began)

    @rule()
    def step(self):
        try:
            events = self.world.step()
        except physics.SimulationError:
            self.twin = self.world.copy()
            return
        assert summary(self.world, events) == summary(self.twin, self.twin.step())
        self.pair_up(events)
        assert self.open == {(contact.shape_a, contact.shape_b) for contact in self.world.contacts}

    @rule(c=st.randoms(use_true_random=True))
    def shoot_at_sleepers(self, c):
        place, shot = point(c), (c.choice([-200, 90, 300]), c.choice([0, -40]))
        for world in (self.world, self.twin):
            for body in world.bodies if world.allow_sleep else ():
                body.awake = False
            world.add_body(Circle(0.1), place, velocity=shot, restitution=1, mass=1)

    @rule(index=st.integers(0, 99))
    def blow_up(self, index):
        """The step fails after the contacts have been found. A copy made then must agree on all that can be read."""
        rocket = self.world.add_body(Circle(1), (1e12, index), velocity=(1e12, 0))
        with pytest.raises(physics.SimulationError) as caught:
            self.world.step()
        assert summary(self.world.copy(), caught.value.events) == summary(self.world, caught.value.events)
        self.world.remove(rocket)
        self.twin = self.world.copy()

    @rule(index=st.integers(0, 99), allocations=st.integers(1, 30))
    def finalize(self, index, allocations):
        """The collector removes a body as soon as it can, while the world is being copied and read."""
        if self.world.bodies:
            body, thresholds = self.world.bodies[index % len(self.world.bodies)], gc.get_threshold()
            cycle = Cycle()
            cycle.me, finalizer = cycle, weakref.finalize(cycle, self.world.remove, body)
            del cycle
            gc.set_threshold(allocations)
            try:
                assert len(self.world.copy().bodies) - len(self.world.bodies) in (0, 1)
            finally:
                gc.set_threshold(*thresholds)
            finalizer()
            self.twin.remove(self.twin.body(body.id))

    @rule(way=st.sampled_from(["copy", "pickle", "file"]))
    def replace_twin(self, way):
        if way == "file":
            with tempfile.TemporaryDirectory() as folder:
                self.world.save(Path(folder, "world.json"))
                self.twin = physics.load(Path(folder, "world.json"))
        else:
            self.twin = self.world.copy() if way == "copy" else pickle.loads(pickle.dumps(self.world))

    @rule()
    def snapshot(self):
        self.saved.append((self.world.snapshot(), self.world.copy(), set(self.open)))

    @rule(index=st.integers(0, 9))
    def restore(self, index):
        if self.saved:
            snapshot, twin, contacts = self.saved[index % len(self.saved)]
            self.world.restore(snapshot)
            self.twin, self.open = twin.copy(), set(contacts)

    @invariant()
    def is_finite(self):
        assert np.isfinite(self.world.state()).all()


TestMachine = Machine.TestCase
TestMachine.settings = settings(stateful_step_count=60)


def mishap(c):
    """A change of the kinds that leave state behind: a sensor that changes, a refused step, or forced sleep."""
    i, what, solver = c.randrange(99), c.randrange(4), WORLD["solver"](c)

    def change(world):
        body = world.bodies[i % len(world.bodies)]
        if what == 0:
            body.shapes[0].sensor = not body.shapes[0].sensor
        elif what == 1:
            body.awake = False
        else:
            rocket = world.add_body(Circle(1), (9.99e11, 0), velocity=(9e11, 0) if what == 2 else (1e12, 1e12))
            rocket.apply_force((1e30 * (what - 2), 0))  # which is refused before the contacts are found
            with pytest.raises(physics.SimulationError):
                world.step(1 / 60)
            world.remove(rocket)
            world.solver = solver if i % 2 else world.solver

    return change


def play(world, actions):
    seen = []
    for action, steps in actions:
        seen.append(attempt(action, world))
        try:
            seen += [summary(world, world.step()) for _ in range(steps)]
        except physics.SimulationError as error:
            seen.append(error.body.id)
            world.remove(error.body)
    return seen


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 150 if physics.COMPILED else 2))))
def test_every_kind_of_copy_follows_a_random_program(seed, tmp_path):
    c, world = random.Random(seed), World()
    for x in (-6, -2, 2, 6):
        world.add_body(Box(4, 1), (x, -0.3), kind="static")
    for _ in range(6):
        world.add_body(c.choice(GEOMETRY[:-1]), point(c), kind=c.choice(["dynamic"] * 4 + ["kinematic"]))
    for _ in range(3):
        past, future = (
            [(c.choice([edit, edit, mishap])(c), c.choice([0, 0, 1, 1, 4])) for _ in range(10)] for _ in range(2)
        )
        play(world, past)
        world.save(tmp_path / "world.json")
        twins = [world.copy(), pickle.loads(pickle.dumps(world)), physics.load(tmp_path / "world.json")]
        snapshot = world.snapshot()
        wanted = play(world, future)
        travelled, its_snapshot = pickle.loads(pickle.dumps((world, snapshot)))
        travelled.restore(its_snapshot)
        world.restore(snapshot)
        assert [play(twin, future) == wanted for twin in [travelled, *twins, world]] == [True] * 5
