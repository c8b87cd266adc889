"""What the tests share. Gravity is 10 m/s² and a step 1/60 s unless a test says otherwise."""

import hashlib
import os
import struct
import subprocess
import sys
from pathlib import Path

import physics
from physics import (
    Box,
    Capsule,
    Chain,
    Circle,
    Distance,
    Drag,
    Gear,
    Hinge,
    Motor,
    Polygon,
    Slider,
    Spring,
    Weld,
    Wheel,
    World,
)

ROOT = Path(__file__).parent.parent
G, DT = 10.0, 1 / 60
PINNED_HASHES = {physics.SoftSolver(): "815364893eec3043", physics.LiteSolver(): "4baa1f997043f63c"}
ELL = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)]


def run(world, seconds):
    """Step for that long, and return each step's events."""
    return [world.step() for _ in range(round(seconds / world.dt))]


def floor(world, **keywords):
    return world.add_body(Box(400, 1), (0, -0.5), kind="static", **keywords)


def busy_world(solver=None, meter=1.0):
    """Some of everything. None of its numbers comes from the maths library, so it is the same on every platform."""

    def m(*lengths):
        return tuple(length * meter for length in lengths)

    world = World(solver=solver or physics.SoftSolver(), units_per_meter=meter)
    add = world.add_body
    add(Chain([m(-12, 6), m(-10, 0), m(-4, -0.5), m(0, 0)]), kind="static")
    add(physics.tiles(["######", "#    #"], 2 * meter), m(0, -2), kind="static", data={"name": "tiles"})
    add(Box(*m(3, 1)), m(-5, 2), kind="static", sensor=True, layer="zone")
    add(Box(*m(3, 0.2)), m(-7, 3), kind="static", one_way=(0, 1), surface_velocity=m(1, 0))
    add(Box(*m(3, 0.3)), m(6, 2), kind="kinematic", angular_velocity=1)
    kinds = [Box(*m(0.8, 0.6)), Circle(0.4 * meter), Capsule(m(-0.3, 0), m(0.3, 0), 0.25 * meter)]
    kinds.append(Polygon([m(0.3 * x, 0.3 * y) for x, y in ELL]))
    pile = [
        add(kinds[i % 4], m(-9 + 1.3 * (i % 6), 1 + 1.7 * (i // 6)), angle=0.3 * i, restitution=0.4 * (i % 3 == 0))
        for i in range(14)
    ]
    add(Circle(0.1 * meter), m(-3, 8), velocity=m(-40, -120), layer="bullet")
    add(Box(*m(1, 1)), m(1, 2.5), mass=3, damping=0.1, fixed_rotation=True)
    parts = [add(Box(*m(0.8, 0.3)), m(3 + i, 6), data=i) for i in range(7)]
    for joint in (
        Hinge(parts[0], None, m(2.5, 6), limits=(-1, 1), motor=Motor(1, 2 * meter**2)),
        Weld(parts[0], parts[1], m(3.5, 6), spring=Spring(5)),
        Slider(parts[1], parts[2], m(4.5, 6), (1, 0), limits=m(-0.2, 0.2)),
        Wheel(parts[2], parts[3], m(6, 6), (0, 1)),
        Distance(parts[3], parts[4], m(6, 6), m(7, 6), limits=m(0, 1.2)),
        Gear(parts[4], parts[5], -2),
        Hinge(parts[5], None, m(8, 6.5), stiffness=500, damping=5, break_force=3.5 * meter),
        Drag(parts[6], m(9.2, 6), max_force=50 * meter),
    ):
        world.add_joint(joint)
    world.ignore("bullet", "bullet")
    world.ignore(pile[0], pile[1])
    return world


def newer_world(solver=None):
    """The busy world, with all that version 2 of the file format added."""
    world = busy_world(solver)
    world.hit_threshold = 0.25
    world.mix("bullet", "default", restitution=0.75)
    ring = Polygon([(-1, -1), (1, -1), (1, 1), (-1, 1)], holes=[[(-0.5, -0.5), (0.5, -0.5), (0, 0.5)]])
    a = world.add_body(ring, (14, 5), inertia=2, local_center=(0.25, 0), floor_friction=0.5)
    b = world.add_body(Circle(0.5), (10.5, 0.5), velocity=(-1, 0), rolling_resistance=0.125)
    b.shapes[0].data = ["wheel"]
    arm = world.add_body(Box(2, 0.25), (20, 5))
    world.add_joint(physics.Pulley(a, arm, (14, 6), (21, 5), (14, 9), (21, 9), ratio=2))
    world.add_joint(Hinge(arm, None, (19, 5), limits=(None, 0.5), spring=Spring(stiffness=30, damping=2), rest=-0.25))
    physics.Character(world, (1, 5), (0.5, 1))
    return world


def newest_world(solver=None):
    """With all that version 3 added too."""
    world = newer_world(solver)
    fields = {
        physics.Fluid(3, drag=2, flow=(0.5, 0)): (Box(9, 3), (-6, 0.5)),
        physics.Fluid(400): (Circle(2), (-7, 4)),
        physics.Gravity((1, -4)): (Polygon([(2 * x, 2 * y) for x, y in ELL]), (3, 3)),
        physics.Attractor(12, radius=2): (Capsule((-2, 0), (2, 0), 5), (-3, 6)),
    }
    for field, (geometry, position) in fields.items():
        world.add_body(geometry, position, kind="static", sensor=True, field=field)
    load = world.add_body(Circle(0.5), (30, 5))
    world.remove(world.add_joint(Hinge(load, None, (30, 5))))
    world.add_joint(Distance(load, None, (30, 5), (30, 9), motor=Motor(-0.5, 20), break_torque=7, data={"a": "winch"}))
    return world


def told(contacts):
    return [(c.a.id, c.b.id, c.shape_a.alive, c.shape_b.alive, *c[4:]) for c in contacts]


def summary(world, events):
    """Everything about a step that two exact copies must agree on."""
    joints = [(joint.reaction_force, joint.reaction_torque) for joint in (*world.joints, *events.broken)]
    bodies = [(body.id, body.awake, body.draw_position, body.ground is None) for body in world.bodies]
    contacts = [told(group) for group in (events.began, events.ended, events.hits, world.contacts)]
    rows = [(*body.position, body.angle, *body.velocity, body.angular_velocity) for body in world.bodies]
    return b"".join(struct.pack("<6d", *row) for row in rows), world.time, bodies, joints, contacts


def future(world, steps=30):
    return [summary(world, world.advance(0.0173)) for _ in range(steps)]


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def run_python(code, *arguments, interpreted=False):
    """Run code in another process, which can import these helpers, and return what it prints."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    if interpreted:
        environment["PHYSICS_INTERPRETED"] = "1"
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def step_until_hit(world, seconds=10):
    """Step until something is hit, and return those hits."""
    for _ in range(round(seconds / world.dt)):
        if hits := world.step().hits:
            return hits
    raise AssertionError(f"nothing was hit in {seconds} s")
