"""The laws that the default solver keeps, each over random scenes. SEEDS=2000 runs that many of each.

A law is a function of a seed that returns an error, where 0 is exact. It states its limit, and the share of seeds that
may miss it. docs/tuning.md gives the counts.
"""

import math
import os
from itertools import pairwise
from statistics import fmean

import ordinary_scenes  # noqa: F401, for the laws that it registers
import pytest
from helpers import G
from random_scenes import JOINTS, LAWS, SHAPES, Scene, law
from violent_play import worst_gain

from physics import (
    Box,
    Capsule,
    Circle,
    Distance,
    Hinge,
    LiteSolver,
    Motor,
    Polygon,
    Pulley,
    Slider,
    SoftSolver,
    Spring,
    Vec2,
    Weld,
    Wheel,
    collide,
    tiles,
)


def energy_gained(scene, bodies, seconds):
    """The most that it ever has over what it began with, as a share of the most kinetic energy or one size of fall."""
    start = scene.energy(bodies)
    seen = scene.watch(seconds, lambda: (scene.energy(bodies), scene.kinetic_energy(bodies)))
    in_play = max(*(kinetic for _, kinetic in seen), sum(body.mass for body in bodies) * scene.g * scene.size)
    return (max(energy for energy, _ in seen) - start) / in_play


# 1. What has no power gains no energy, comes to rest and sleeps.


@law(0.01)
def mechanisms_gain_no_energy(seed):
    scene = Scene(seed)
    return energy_gained(scene, scene.add_mechanism(JOINTS, scene.randint(1, 10)), 5)


@law(0.01)
def impacts_gain_no_energy(seed):
    scene = Scene(seed, gravity=seed % 3 > 0)
    scene.add_room(5 * scene.size, restitution=scene.choice([0, 0, 1]))

    def material():
        return {"mass": scene.spread(1, ratio), "restitution": scene.choice([0, 0.5, 1]), "friction": scene.random()}

    ratio = scene.spread(1, 1000)
    return energy_gained(scene, scene.add_crowd(scene.randint(1, 6), 5, material), 5)


@law(3, may_miss=0)
def no_step_of_violent_play_gains_energy(seed):
    """The most that one adds beyond the work of motors and springs, as a speed of everything, in m/s."""
    return worst_gain(seed, seconds=2)


@law(0.02)
def springy_chains_gain_no_energy(seed):
    """Springs of 2 Hz to 10 kHz join masses of up to 1,000 to 1. The gain is a share of what their fall can give."""
    scene = Scene(seed, sizes=(0.1, 2))
    scene.world.ignore("default", "default")
    size = scene.size
    heaviest = scene.spread(1, 1000)
    hertz = scene.spread(2, 10_000)
    ratio = scene.choice([0, scene.spread(0.01, 2)])
    stiffness = heaviest * (math.tau * hertz) ** 2
    links = []
    for i in range(scene.randint(1, 10)):
        link = scene.add(scene.box(size, size / 5), ((i + 0.5) * size, 0), mass=scene.choice([1, 1, heaviest]))
        ends = (link, links[-1] if links else None, scene.vector(i * size, 0))
        hinge = Hinge(*ends, stiffness=stiffness, damping=2 * ratio * math.sqrt(stiffness))
        weld = Weld(*ends, spring=scene.choice([Spring(hertz, ratio), Spring(stiffness=stiffness)]))
        scene.world.add_joint([hinge, weld, scene.choice([hinge, weld])][seed % 3])
        links.append(link)
    return energy_gained(scene, links, 4)


@law(0.02)
def a_limp_creature_gains_no_energy(seed):
    scene = Scene(seed, sizes=(0.2, 5))
    scene.add_floor(friction=scene.uniform(0.2, 1))
    genes = [scene.limb_genes() for _ in range(scene.randint(2, 9))]
    return energy_gained(scene, scene.add_creature(genes, seed % 2), 5)


@law(0)
def a_limp_creature_sleeps(seed):
    """A limb may dangle, so the air damps it."""
    scene = Scene(seed, sizes=(0.2, 2))
    scene.add_floor(friction=scene.uniform(0.4, 1))
    genes = [scene.limb_genes() for _ in range(scene.randint(2, 9))]
    limbs = scene.add_creature(genes, seed % 2, damping=1, angular_damping=1)
    scene.watch(20, list)
    return sum(limb.awake for limb in limbs)


@law(0)
def what_contradicts_itself_sleeps(seed):
    """A body is pinned into the floor, or held by two rods that are too short, or a ring of rods is too tight."""
    scene = Scene(seed, sizes=(0.2, 2))
    size, keywords = scene.size, {"damping": 1, "angular_damping": 1}
    scene.add_floor()
    if seed % 3 == 0:
        body = scene.add(scene.geometry(size), (0, scene.uniform(0.05, 0.2) * size), **keywords)
        scene.world.add_joint(scene.choice([Hinge, Weld])(body, None, body.position))
    elif seed % 3 == 1:
        body = scene.add(scene.geometry(size), (0, 3 * size), **keywords)
        for side in (-1, 1):
            length = scene.uniform(1.5, 1.99) * size * scene.meter
            far = scene.vector(2 * side * size, 3 * size)
            scene.world.add_joint(Distance(body, None, body.position, far, length=length))
    else:
        count, radius = scene.randint(5, 12), size * scene.uniform(0.9, 0.99)
        scene.add(scene.circle(0.9 * size), (0, 2 * size), kind="static")
        places = [Vec2(radius, 0).rotated(math.tau * i / count) + (0, 2 * size) for i in range(count)]
        beads = [scene.add(scene.circle(0.1 * size), place, **keywords) for place in places]
        for a, b in zip(beads, beads[1:] + beads[:1], strict=True):
            scene.world.add_joint(Distance(a, b, a.position, b.position))
    scene.watch(20, list)
    return sum(body.awake for body in scene.world.bodies)


@law(0.25, may_miss=0.03)
def a_snug_track_runs(seed):
    """The share by which a tank's speed differs from that of its wheels' rims. The links start a little inside them."""
    scene = Scene(seed, sizes=(0.5, 2), dt=1 / 60)
    size, count, spin = scene.size, scene.randint(10, 16), scene.uniform(3, 8)
    r, span = scene.uniform(0.535, 0.55) * size, scene.uniform(2, 3) * size
    height, rubber = r + 0.09 * size, {"density": 20, "friction": 0.9}
    scene.add_floor(friction=0.9)
    scene.world.ignore("tank", "tank")
    scene.world.ignore("track", "track")
    hull = scene.add(scene.box(span, 0.3 * size), (0, height), layer="tank", **rubber)
    for x in (-span / 2, span / 2):
        wheel = scene.add(scene.circle(size / 2), (x, height), layer="tank", density=5, friction=0.9)
        motor = Motor(-spin * scene.up, 200 * size**3 * scene.meter**2)
        scene.world.add_joint(Hinge(hull, wheel, wheel.position, motor=motor))
    run = [(span + math.pi * r) * i / count for i in range(count)]
    half = [Vec2(min(s, span) - span / 2, 0) + Vec2(0, -r).rotated(max(s - span, 0) / r) for s in run]
    pins = [point * side + (0, height) for side in (1, -1) for point in half]
    links = []
    for a, b in pairwise([*pins, pins[0]]):
        shape, angle = scene.box(a.distance_to(b), 0.08 * size), (b - a).angle() * scene.up
        links.append(scene.add(shape, (a + b) / 2, angle=angle, layer="track", **rubber))
    for i, pin in enumerate(pins):
        scene.world.add_joint(Hinge(links[i - 1], links[i], scene.vector(*pin)))
    places = scene.watch(3, lambda: scene.metres(hull.position).x)
    return abs((places[-1] - places[-121]) / (2 * spin * r) - 1)


@law(0)
def what_comes_to_rest_sleeps(seed):
    """The count that are awake after 20 s, of a heap, a limp chain and an arm whose motor has stalled."""
    scene = Scene(seed, sizes=(0.05, 2))
    size, ratio = scene.size, scene.spread(1, 1000)
    scene.add(scene.chain(Vec2(*p) * size for p in [(-4, 12), (-4, -1), (0, -4), (4, -1), (4, 12)]), kind="static")
    scene.add_crowd(scene.randint(1, 9), 1, lambda: {"mass": scene.spread(1, ratio), "angular_damping": 1})
    links = [
        scene.add(scene.box(size, size / 4), ((i - 2) * size, 4 * size), mass=1, angular_damping=1) for i in range(5)
    ]
    for a, b in pairwise(links):
        scene.world.add_joint(Hinge(a, b, (a.position + b.position) / 2, limits=(-1, 1)))
    arm = scene.add(scene.box(size, size / 4), (0, 14 * size), mass=1)
    scene.world.add_joint(
        Hinge(arm, None, arm.position, limits=(0, 1), motor=Motor(1, scene.choice([None, arm.inertia])))
    )
    scene.watch(20, list)
    return sum(body.awake for body in scene.world.bodies)


@law(0)
def a_pole_just_off_balance_falls(seed):
    scene = Scene(seed)
    tilt = scene.spread(1e-4, 1e-2)
    pole = scene.add(
        scene.box(scene.size / 20, scene.size), Vec2(0, scene.size / 2).rotated(tilt), angle=tilt * scene.up
    )
    scene.world.add_joint(Hinge(pole, None, (0, 0)))
    return max(scene.watch(5 * math.sqrt(scene.size), lambda: abs(pole.angle))) < 1


# 2. Rocking, rolling and bouncing neither gain energy nor lose it without cause.


@law(0.1)
def rocking_keeps_its_swing(seed):
    """A plank on a log, or a ball whose weight is low: the change in its swing over 20 s."""
    scene = Scene(seed, sizes=(0.3, 5), allow_sleep=False)
    size, tilt = scene.size, scene.uniform(0.03, 0.15)
    if seed % 2:
        thickness = scene.uniform(0.05, 0.3) * size
        scene.add(scene.circle(size), kind="static", friction=0.9)
        place = Vec2(tilt * size, size + thickness / 2).rotated(tilt)
        body = scene.add(scene.box(scene.uniform(1.5, 4) * size, thickness), place, angle=tilt * scene.up, friction=0.9)
    else:
        scene.add_floor(friction=0.9)
        low = scene.vector(0, -scene.uniform(0.05, 0.3) * size)
        body = scene.add(scene.circle(size / 2), (0, size / 2), angle=tilt, friction=0.9, local_center=low)
    angles = scene.watch(20, lambda: abs(body.angle))
    return abs(max(angles[len(angles) * 2 // 3 :]) / tilt - 1)


@law(0.1)
def a_ball_in_a_smooth_bowl_keeps_its_energy(seed):
    scene = Scene(seed, sizes=(1, 5), allow_sleep=False)
    count, radius = scene.randint(2000, 3000), scene.uniform(0.05, 0.3) * scene.size
    rim = [Vec2(scene.size, 0).rotated(math.tau * i / count) for i in range(count // 2, count + 1)]
    scene.add(scene.chain(rim), kind="static")
    bottom = Vec2(0, radius - scene.size)
    ball = scene.add(scene.circle(radius), bottom.rotated(scene.uniform(0.3, 1.2)), friction=seed % 2)
    start, least = scene.energy([ball]), ball.mass * scene.g * bottom.y
    return abs(scene.watch(5, lambda: scene.energy([ball]))[-1] - start) / (start - least)


@law(0.02)
def elastic_bodies_keep_their_energy(seed):
    scene = Scene(seed, gravity=seed % 3 == 0, bounce_threshold=0)
    scene.add_room(5 * scene.size)
    ratio = scene.spread(1, 1000)
    bodies = scene.add_crowd(
        scene.randint(1, 4), 5, lambda: {"mass": scene.spread(1, ratio), "restitution": 1, "friction": 0}
    )
    scene.world.allow_sleep = False
    start, depth = scene.energy(bodies), sum(body.mass for body in bodies) * scene.g * 5 * scene.size
    return max(scene.watch(10, lambda: abs(scene.energy(bodies) - start))) / (start + depth)


# 3. Steady turning is free. A motor's work ends up in the motion, and joints keep angular momentum.


@law(0.05)
def a_whirled_weight_keeps_its_speed(seed):
    scene = Scene(seed, sizes=(0.1, 2), gravity=False)
    scene.world.ignore("default", "default")
    count, spin, size, last = scene.randint(1, 8), scene.uniform(1, 8), scene.size, None

    def whirled(geometry, x, mass):
        return scene.add(geometry, (x, 0), (0, spin * x), angular_velocity=spin * scene.up, mass=mass)

    for i in range(count):
        link = whirled(scene.box(size, size / 8), (i + 0.5) * size, 1)
        scene.world.add_joint(Hinge(link, last, scene.vector(i * size, 0)))
        last = link
    rod = scene.choice([0, size])
    weight, end = (
        whirled(scene.circle(size / 2), count * size + rod, scene.spread(1, 1000)),
        scene.vector(count * size, 0),
    )
    scene.world.add_joint(Distance(weight, last, weight.position, end) if rod else Hinge(weight, last, end))
    start = weight.velocity.length()
    return abs(scene.watch(10, lambda: weight.velocity.length())[-1] / start - 1)


@law(0.002)
def a_pendulum_keeps_its_energy_whatever_its_bob(seed):
    scene = Scene(seed, sizes=(0.3, 10), allow_sleep=False)
    place = Vec2(0, -scene.size).rotated(scene.uniform(0.5, 2))
    bob = scene.add(scene.geometry(scene.size * scene.spread(0.01, 1)), place)
    scene.world.add_joint(Hinge(bob, None, (0, 0)))
    start = scene.energy([bob])
    return abs(scene.watch(10, lambda: scene.energy([bob]))[-1] - start) / (bob.mass * scene.g * scene.size)


@law(0.05)
def a_motors_work_is_in_the_motion(seed):
    scene = Scene(seed, sizes=(0.3, 5), gravity=False)
    arm = scene.add(scene.box(scene.size, scene.size / 30), (scene.size / 2, 0), mass=1)
    weight = scene.add(scene.circle(scene.size / 10), (scene.size, 0), mass=scene.spread(1, 300))
    torque = scene.uniform(0.5, 3) * weight.mass * scene.size**2
    scene.world.add_joint(Hinge(arm, None, (0, 0), motor=Motor(1000, torque * scene.meter**2)))
    scene.world.add_joint(scene.choice([Hinge, Weld])(weight, arm, weight.position))
    return abs(scene.watch(6, lambda: scene.kinetic_energy([arm, weight]))[-1] / (torque * arm.angle) - 1)


def add_free_mechanism(scene):
    """It is joined to nothing that is fixed. A gear would be: it needs a frame to take its torque."""
    bodies = scene.add_mechanism(JOINTS[:-1], scene.randint(2, 8))
    scene.world.remove(scene.world.joints[0])
    if scene.random() < 0.3:
        tail = scene.add(scene.geometry(scene.size), (0, 0), mass=bodies[0].mass, layer="mechanism")
        bodies.append(tail)
        scene.world.add_joint(Weld(tail, bodies[0], tail.position, spring=Spring(scene.uniform(3, 8), 0.7)))
    return bodies


@law(0.02)
def joints_keep_angular_momentum(seed):
    scene = Scene(seed, sizes=(0.1, 5), gravity=False)
    bodies, spin = add_free_mechanism(scene), scene.uniform(1, 6)
    center = scene.vector(*scene.center_of_mass(bodies))
    for body in bodies:
        body.angular_velocity, body.velocity = spin, (body.center_of_mass - center).rotated(math.pi / 2) * spin

    def momentum():
        return sum(b.mass * b.center_of_mass.cross(b.velocity) + b.inertia * b.angular_velocity for b in bodies)

    start = momentum()
    return max(scene.watch(5, lambda: abs(momentum() / start - 1)))


# 4. A spring swings the same from a light mount.


@law(0.05)
def an_undamped_spring_keeps_its_swing(seed):
    scene = Scene(seed, gravity=False, allow_sleep=False)
    hertz = scene.choice([scene.uniform(0.5, 8), scene.uniform(0.1, 0.45) / scene.world.dt])
    spring, length, origin = Spring(hertz, 0), scene.size * scene.meter, Vec2(0, 0)
    body = scene.add(scene.box(scene.size, scene.size), velocity=(0.1 * scene.size * spring.hertz, 0))
    other = scene.add(scene.circle(scene.size), mass=body.mass * scene.spread(1, 1000)) if seed % 2 else None
    make = scene.choice(
        [
            lambda: Distance(body, other, origin, (3 * length, 0), spring=spring),
            lambda: Slider(body, other, origin, (1, 0), spring=spring),
            lambda: Wheel(body, other, origin, (1, 0), spring=spring),
            lambda: Weld(body, other, origin, spring=spring),
        ]
    )
    scene.world.add_joint(make())
    stretches = scene.watch(12, lambda: (body.position.x - (other.position.x if other else 0)) ** 2)
    # The squares of a sine average to half that of its swing, if they are weighted smoothly.
    weights = [math.sin(math.pi * i / (len(stretches) // 3)) ** 2 for i in range(len(stretches) // 3)]
    first, last = (sum(map(float.__mul__, weights, part)) for part in (stretches, stretches[-len(weights) :]))
    return abs(math.sqrt(last / first) - 1)


@law(0.05)
def a_spring_swings_the_same_from_a_light_hook(seed):
    scene = Scene(seed, sizes=(0.05, 0.5), allow_sleep=False)
    omega, mass, swing, size = (
        math.tau * scene.uniform(1, 3),
        scene.spread(0.1, 100),
        scene.uniform(0.01, 0.05),
        scene.size,
    )
    hook = scene.add(scene.geometry(size, ["box", "circle"]), (0, -size / 2), mass=mass * scene.spread(0.005, 0.5))
    ball = scene.add(scene.circle(0.2), (0, -2 - swing), mass=mass)
    scene.world.add_joint(Hinge(hook, None, (0, 0)))
    length, spring = (2 - size / 2 - G / omega**2) * scene.meter, Spring(stiffness=mass * omega**2)
    scene.world.add_joint(Distance(ball, hook, ball.position, hook.position, length=length, spring=spring))
    swings = scene.watch(
        10, lambda: math.hypot(scene.metres(ball.position).y + 2, ball.velocity.y / scene.meter / omega)
    )
    return abs(fmean(swings[-len(swings) // 5 :]) / swing - 1)


# 5. Nothing that a mechanism does to itself moves its centre of mass.


def stray_of_center(scene, bodies, seconds):
    """From where its momentum should take it, in sizes."""
    start, total = scene.center_of_mass(bodies), sum(body.mass for body in bodies)
    velocity = scene.metres(sum((body.velocity * (body.mass / total) for body in bodies), Vec2(0, 0)))
    strays = scene.watch(seconds, lambda: math.dist(scene.center_of_mass(bodies), start + velocity * scene.world.time))
    return max(strays) / scene.size


@law(1e-3)
def a_mechanism_cannot_move_its_own_center_of_mass(seed):
    scene = Scene(seed, sizes=(0.2, 5), gravity=False, allow_sleep=False)
    genes = [scene.limb_genes() for _ in range(scene.randint(2, 10))]

    def motor():
        return scene.choice(
            [None, Motor(scene.uniform(-10, 10), scene.spread(0.1, 100) * scene.size**4 * scene.meter**2)]
        )

    limbs = scene.add_creature(genes, seed % 2, motor, restitution=scene.choice([0, 0.5]))
    for limb in scene.sample(limbs, 2):
        limb.velocity = scene.vector(scene.uniform(0, 30), 0).rotated(scene.uniform(0, 7))
    return stray_of_center(scene, limbs, 3)


# 6. Undoing overlap leaves no speed.


@law(0.1)
def bodies_that_start_in_each_other_part_with_no_speed(seed):
    scene = Scene(seed, sizes=(0.05, 5), gravity=False, allow_sleep=False)
    reach, ratio, bounce = scene.uniform(0, 1) * scene.size, scene.spread(1, 100), scene.choice([0, 0.8])
    for _ in range(scene.randint(2, 12)):
        place, shape = (scene.uniform(0, reach), scene.uniform(0, reach)), scene.geometry(scene.size, SHAPES[:-1])
        scene.add(shape, place, angle=scene.uniform(0, 7), mass=scene.spread(1, ratio), restitution=bounce)
    scene.watch(3, list)
    assert all(point.separation > -0.05 * scene.size * scene.meter for c in scene.world.contacts for point in c.points)
    return max(scene.metres(body.velocity).length() for body in scene.world.bodies)


@law(0.05)
def no_edit_launches_a_pile(seed):
    """How far, in m, any crate of a resting pyramid rises above where it would just touch those under it."""
    scene = Scene(seed, sizes=(0.2, 2))
    size = scene.size
    rows = scene.choice([2, 4, 9, 20])
    scene.add_floor()
    places = [((x + y / 2) * 1.01 * size, (y + 0.5) * size) for y in range(rows) for x in range(rows - y)]
    crates = [scene.add(scene.box(size, size), place, density=1000) for place in places]
    if seed % 5 == 0:
        crates[-1].shapes[0].density *= scene.spread(1, 30)
    elif seed % 5 == 1:
        scene.world.solver = scene.choice([SoftSolver(2), LiteSolver(30) if rows < 9 else SoftSolver(4)])
    scene.watch(1.5, list)
    start = [scene.metres(crate.position).y for crate in crates]

    edited = scene.choice([crates, crates[-3:], scene.sample(crates, len(crates) // 2)])
    for crate in edited:
        if seed % 5 in (0, 2):
            crate.shapes[0].density = scene.spread(1, 100)
        elif seed % 5 == 3:
            crate.mass /= 1000
        elif seed % 5 == 4:
            crate.shapes[0].geometry = scene.box(0.6 * size, size)
    if seed % 5 == 1:
        scene.world.solver = SoftSolver(scene.choice([4, 16, 40]))
    tops = [max(before, y) for before, (_, y) in zip(start, places, strict=True)]
    return max(scene.watch(0.5, lambda: max(scene.metres(c.position).y - y for c, y in zip(crates, tops, strict=True))))


# 7. What is driven is stopped, or pushes, from the first step.


@law(0.005)
def a_driven_foot_stops_at_the_floor_and_is_reported(seed):
    """How deep it goes, in m, or 1 if no contact is reported."""
    scene = Scene(seed, sizes=(0.3, 2), gravity=False)
    size, gap, speed = scene.size, scene.spread(0.0005, 0.05), scene.uniform(1, 6)
    scene.add_floor()
    tip, radius = Vec2(size, -scene.uniform(0.3, 0.7) * size), size / 20
    leg = scene.add(Capsule((0, 0), scene.vector(*tip), radius * scene.meter), (0, radius + gap - tip.y), mass=1)
    if seed % 2:
        joint = scene.world.add_joint(Hinge(leg, None, leg.position))
        motor = Motor(-speed / size * scene.up, scene.spread(30, 3000) * size * scene.meter**2)
    else:
        joint = scene.world.add_joint(Slider(leg, None, leg.position, scene.vector(0, -1)))
        motor = Motor(speed * scene.meter, scene.spread(30, 3000) * scene.meter)
    scene.world.step()
    joint.motor = motor
    seen = scene.watch(0.3, lambda: (radius - scene.metres(leg.to_world(scene.vector(*tip))).y, bool(leg.contacts)))
    return max(depth if depth < 0 or touches else 1 for depth, touches in seen)


@law(0.1)
def motors_do_not_drive_fingers_through_each_other(seed):
    """The deepest that they rest in each other, as a share of their thickness."""
    scene = Scene(seed, sizes=(0.2, 3), gravity=seed % 2)
    size = scene.size
    scene.add_floor()
    palm = scene.add(scene.box(1.2 * size, 0.2 * size), (0, 0.1 * size), mass=scene.spread(1, 100))
    if seed % 3 == 0:
        scene.world.add_joint(Weld(palm, None, palm.position))
    thickness = scene.uniform(0.08, 0.2) * size
    shape = scene.box(thickness, 1.5 * size)
    force = scene.spread(10, 10_000) * scene.meter
    speed = scene.uniform(1, 5)
    fingers = []
    for side in (-1, 1):
        fingers.append(scene.add(shape, (side * 0.5 * size, 0.95 * size), mass=scene.spread(0.1, 2)))
        ends = (palm, fingers[-1], scene.vector(side * 0.5 * size, 0.2 * size))
        if seed % 5:
            scene.world.add_joint(Hinge(*ends, motor=Motor(side * speed * scene.up, force * size * scene.meter)))
        else:
            scene.world.add_joint(Slider(*ends, (-side, 0), motor=Motor(speed * size * scene.meter, force)))
    scene.watch(1.5, list)
    angles = [abs(finger.angle - palm.angle) for finger in fingers]
    left, right = (palm.to_local(finger.position).x for finger in fingers)
    if sum(angles) > 2 or left > right + thickness * scene.meter:
        return 1  # they have passed each other
    manifold = collide(shape, shape, *[(*finger.position, finger.angle) for finger in fingers])
    return manifold.depth / scene.meter / thickness if manifold else 0


@law(0.55)
def what_is_pushed_does_not_outrun_its_pusher(seed):
    """Box2D 3.1 keeps within 0.51 in 98% of these scenes, and pymunk within 0.33."""
    scene = Scene(seed, sizes=(0.2, 2), dt=1 / 60)
    size, speed, gap = scene.size, scene.uniform(1, 6), scene.uniform(0.01, 0.3)
    scene.add_floor()
    blade = scene.add(scene.box(size, 6 * size), (-size, 3.01 * size), kind="kinematic")
    crates = [
        scene.add(scene.box(size, size), ((i * (1 + gap) + 0.5) * size, size / 2)) for i in range(scene.randint(1, 14))
    ]
    scene.watch(scene.choice([0.1, 1]), list)
    blade.velocity = scene.vector(speed, 0)
    return max(scene.watch(2, lambda: max(scene.metres(crate.velocity).length() for crate in crates))) / speed - 1


# 8. A length or a limit that is changed step after step is real motion. One change launches nothing.


def add_hoist(scene):
    """A hanging load, and a function that sets how far its joint has raised it, in m."""
    world, meter, top = scene.world, scene.meter, scene.vector(0, 20)
    load, kind = scene.add(scene.box(scene.size, scene.size), mass=scene.spread(0.1, 100)), scene.randrange(6)
    if kind < 2:
        joint = world.add_joint(Distance(load, None, (0, 0), top, limits=(0, 20 * meter) if kind else None))
    elif kind == 2:
        post = scene.add(scene.box(1, 1), (50, 0), kind="static")
        joint = world.add_joint(Pulley(load, post, (0, 0), post.position, top, scene.vector(50, 20)))
    elif kind == 3:
        joint = world.add_joint(Slider(load, None, (0, 0), top, limits=(0, None)))
    elif kind == 4:
        joint = world.add_joint(Wheel(load, None, (0, 0), top, limits=(0, None), spring=None))
    else:  # on so long an arm that it goes nearly straight up
        joint = world.add_joint(Hinge(load, None, scene.vector(-100 * scene.up, 0), limits=(0, None)))

    def raise_to(height):
        if kind in (0, 2):
            joint.length = (20 + 10 * kind - height) * meter
        else:
            joint.limits = (0, (20 - height) * meter) if kind == 1 else (height * (meter if kind < 5 else 0.01), None)

    return load, raise_to


@law(0.05)
def a_winch_gives_its_load_its_speed(seed):
    scene = Scene(seed, sizes=(0.2, 2))
    (load, raise_to), speed = add_hoist(scene), scene.spread(0.01, 10)
    while scene.world.time < 1:
        raise_to(speed * (scene.world.time + scene.world.dt))
        scene.world.step()
    height, velocity = scene.metres(load.position).y, scene.metres(load.velocity).y
    return max(abs(height / (speed * scene.world.time) - 1), abs(velocity / speed - 1))


@law(0.01)
def one_change_of_length_launches_nothing(seed):
    """The overshoot, in m."""
    scene = Scene(seed, sizes=(0.2, 2))
    (load, raise_to), height = add_hoist(scene), scene.spread(0.01, 2)
    scene.watch(scene.choice([0.1, 1]), list)
    raise_to(height)
    return abs(max(scene.watch(2, lambda: scene.metres(load.position).y)) - height)


# 9. A joint breaks on a true load, and the most overloaded goes first.


@law(0)
def only_the_most_overloaded_link_parts(seed):
    """What is above the break then bears less than its limit, and what is below bears nothing."""
    scene = Scene(seed, sizes=(0.1, 2))
    count, size, last, joints, ratios = scene.randint(2, 12), scene.size, None, [], []
    masses = [scene.uniform(0.5, 1) for _ in range(count - 1)] + [scene.spread(30, 300)]
    for i, mass in enumerate(masses):
        link = scene.add(scene.box(size / 5, size), (0, -(i + 0.5) * size), mass=mass)
        ratios.append(scene.uniform(1.1, 2))
        limit = sum(masses[i:]) * G * scene.meter / ratios[-1]
        joints.append(scene.world.add_joint(Hinge(link, last, scene.vector(0, -i * size), break_force=limit)))
        last = link
    scene.watch(1, list)
    return sum(joint.alive == (ratio == max(ratios)) for joint, ratio in zip(joints, ratios, strict=True))


@law(1)
def a_shelf_feels_no_more_than_a_load_that_is_let_go(seed):
    """That is twice its weight, on any spring."""
    scene = Scene(seed, sizes=(0.1, 2))
    size, columns, rows, mass = scene.size, scene.randint(1, 7), scene.randint(1, 6), scene.spread(1, 100)
    shelf = scene.add(scene.box(10 * size, size / 2), (0, -size / 4), mass=5)
    weld = scene.world.add_joint(Weld(shelf, None, shelf.position))
    for i in range(columns * rows):
        scene.add(scene.box(size, size), (1.2 * size * (i // rows - 3), (i % rows + 0.5) * size), mass=mass)
    weight = (5 + columns * rows * mass) * G * scene.meter
    return max(scene.watch(1, lambda: weld.reaction_force.length())) / weight - 1


# 10. Far bodies change nothing, to the bit.


@law(0, may_miss=0)
def bystanders_change_nothing(seed):
    def outcome(with_bystanders):
        scene = Scene(seed)
        scene.add_room(5 * scene.size)
        bodies = scene.add_crowd(6, 5, lambda: {"mass": scene.spread(1, 30), "restitution": scene.choice([0, 0.8])})
        bodies += scene.add_mechanism(JOINTS, 2, (0, 0))
        if with_bystanders:
            far = 1000 * scene.size
            scene.add(scene.box(far / 2, 1), (far, -0.5), kind="static")
            for i in range(round(scene.spread(1, 200))):
                scene.add(
                    scene.geometry(scene.size), (far + i % 8 * scene.size, (1 + i // 8) * scene.size), restitution=i % 2
                )
            scene.add_mechanism(JOINTS, 5, (-far, 0))
            for _ in range(20):
                scene.choice(bodies).add_shape(scene.geometry(3 * scene.size), sensor=True)
                scene.add(
                    scene.geometry(3 * scene.size), (scene.uniform(-3, 3) * scene.size, 0), kind="static", sensor=True
                )
        return scene.watch(1.5, lambda: scene.world.state(bodies).tobytes())

    return outcome(True) != outcome(False)


# Inelastic things do not bounce, and bouncy ones do.


def rebound(scene, body, seconds):
    """How far it rises after its lowest point."""
    lowest, rise = math.inf, 0
    for height in scene.watch(seconds, lambda: scene.metres(body.position).y):
        lowest = min(lowest, height)
        rise = max(rise, height - lowest)
    return rise


@law(0.03)
def inelastic_things_do_not_bounce(seed):
    scene = Scene(seed)
    scene.add_floor()
    count, drop, ratio = scene.randint(0, 12), scene.spread(0.1, 5), scene.spread(1, 1000)
    scene.add_stack(count, scene.choice([1, ratio]))
    scene.watch(scene.choice([0, 1]), list)
    shape = scene.choice([scene.box(scene.size, scene.size), scene.circle(scene.size / 2)])
    body = scene.add(shape, (0, (count + 0.5) * scene.size + drop), mass=scene.choice([1, ratio]))
    return rebound(scene, body, math.sqrt(2 * drop / G) + 0.6) / drop


@law(0.05)
def a_ball_rebounds_from_a_stack_as_from_the_floor(seed):
    scene = Scene(seed)
    scene.add_floor(restitution=scene.choice([0, 0.01]))
    count, drop, ratio = scene.randint(0, 8), scene.spread(0.5, 5), scene.spread(1, 1000)
    scene.add_stack(count, scene.choice([1, ratio]))
    restitution, place = scene.uniform(0.5, 1), (0, (count + 0.5) * scene.size + drop)
    ball = scene.add(scene.circle(scene.size / 2), place, mass=scene.choice([1, ratio]), restitution=restitution)
    fall = math.sqrt(2 * drop / G)
    heights = scene.watch(fall * (1 + 1.5 * restitution), lambda: scene.metres(ball.position).y - (place[1] - drop))
    return abs(max(heights[math.ceil(fall / scene.world.dt) :]) / drop - restitution**2)


# Rigid joints do not give.


@law(0.005)
def joints_do_not_give(seed):
    scene = Scene(seed)
    scene.add_mechanism(scene.choice([JOINTS, ["hinge"], ["rod"]]), scene.randint(1, 20))
    return max(scene.watch(4, lambda: max(map(scene.gap, scene.world.joints))))


@law(0.005)
def welded_bodies_act_as_one(seed):
    """They swing from a hinge as one body with the same shapes does. The error is the distance between their tips."""
    scene = Scene(seed, sizes=(0.05, 5))
    scene.world.ignore("default", "default")
    count, length = scene.randint(2, 8), scene.size * scene.meter
    whole, last = scene.add(()), None
    for i in range(count):
        plank, density = Box(length, length / 5, center=((i + 0.5) * length, 0)), scene.spread(1, 1000)
        whole.add_shape(plank, density=density)
        part = scene.add(plank, density=density)
        scene.world.add_joint(Weld(part, last, (i * length, 0)) if last else Hinge(part, None, (0, 0)))
        last = part
    scene.world.add_joint(Hinge(whole, None, (0, 0)))
    tip = (count * length, 0)
    return max(scene.watch(2, lambda: math.dist(whole.to_world(tip), last.to_world(tip)))) / scene.meter


@law(0.01)
def an_open_joint_closes_without_launching_anything(seed):
    """The greater of the gap at the end, in m, and the speed that it leaves, in m/s."""
    scene = Scene(seed, sizes=(0.05, 2), gravity=False, allow_sleep=False)
    bodies = scene.add_mechanism(["hinge", "weld", "rod", "slider"], scene.randint(1, 6))
    scene.choice(bodies).position += scene.vector(scene.uniform(-1, 1) * scene.size, scene.uniform(-1, 1) * scene.size)
    scene.watch(4, list)
    return max(*map(scene.gap, scene.world.joints), *(scene.metres(body.velocity).length() for body in bodies))


@law(1)
def a_joint_that_is_left_far_open_closes_in_a_second(seed):
    """The greater of the gap, in cm, and the speed, in m/s. One body is moved, past a wall, or is built far away."""
    scene = Scene(seed, sizes=(0.2, 2), gravity=False)
    far = scene.vector(scene.spread(5, 500) * scene.size, 0).rotated(scene.uniform(0, 7))
    bodies = scene.add_mechanism(JOINTS[:-1], scene.randint(2, 8))
    scene.world.remove(scene.world.joints[0])
    if seed % 3:
        scene.add(scene.box(scene.size, 50 * scene.size), scene.metres(far / 2), angle=far.angle(), kind="static")
        scene.world.ignore("default", "mechanism", far.length() < 25 * scene.size * scene.meter)
        scene.choice(bodies).position += far
    else:
        body = scene.choice(bodies)
        scene.world.add_joint(scene.choice([Hinge, Weld])(body, None, body.position, anchor_b=body.position + far))
    fastest = max(scene.watch(1, lambda: max(scene.metres(body.velocity).length() for body in bodies)))
    return max(100 * max(map(scene.gap, scene.world.joints)), fastest)


# How terrain is cut does not matter.


def add_cut_floor(scene, half_width, **keywords):
    """The same level floor, two sizes deep, cut up in one of four ways."""
    count, depth = scene.randint(8, 60), 2 * scene.size
    cell, way = 2 * half_width / count, scene.choice(["boxes", "tiles", "polygon", "chain"])
    xs = [i * cell - half_width for i in range(count + 1)]
    keywords |= {"kind": "static"}
    if way == "boxes":
        for x in xs[:-1]:
            scene.add(scene.box(cell, depth), (x + cell / 2, -depth / 2), **keywords)
    elif way == "tiles":
        deep = math.ceil(depth / cell)
        rows = ["#" * count] * deep + [("# " * count)[:count]]
        place = (-half_width, 0 if scene.up < 0 else -cell * len(rows))
        scene.add(tiles(rows[:: -scene.up], cell * scene.meter), place, **keywords)
    elif way == "polygon":
        underside = [(x, -depth * (1 + i % 2)) for i, x in enumerate(xs)]
        scene.add(Polygon([scene.vector(*p) for p in [*underside, (half_width, 0), (-half_width, 0)]]), **keywords)
    else:
        scene.add(scene.chain([(x, 0) for x in xs]), **keywords)
    return way, xs


@law(0.002, may_miss=0)
def seams_are_not_felt(seed):
    """The share of its speed that a frictionless body loses along the floor, or gains upward."""
    scene = Scene(seed)
    speed, drop = scene.spread(0.5, 20), scene.choice([0, scene.spread(0.01, 2)])
    add_cut_floor(scene, speed + 2 * scene.size, one_way=scene.choice([None, (0, scene.up)]))
    radius = scene.size * scene.meter / 2
    capsule = Capsule((-0.8 * radius, 0), (0.8 * radius, 0), radius)
    shape = scene.choice([scene.box(scene.size, scene.size), scene.circle(scene.size / 2), capsule])
    body = scene.add(
        shape, (-speed, scene.size / 2 + drop), (speed, 0), friction=0, fixed_rotation=scene.random() < 0.5
    )
    velocities = scene.watch(1.9, lambda: scene.metres(body.velocity))
    return max(max(abs(x - speed), y) for x, y in velocities) / max(speed, 1)


@law(1e-6)
def rays_meet_only_the_surface(seed):
    scene = Scene(seed)
    way, xs = add_cut_floor(scene, 10 * scene.size)
    worst = 0
    for x in xs[2:-2]:
        radius, slant = scene.choice([0, 0.1 * scene.size]), Vec2(scene.uniform(-0.5, 0.5), 1) * scene.size
        ends = (scene.vector(*(Vec2(x, radius) + side * slant)) for side in (1, -1))
        hit = scene.world.raycast(*ends, radius=radius * scene.meter)
        worst = max(worst, math.dist(hit.normal, (0, scene.up)), abs(hit.fraction - 0.5))
        if way != "chain":
            inside = scene.vector(x, -scene.size), scene.vector(scene.uniform(-9, 9) * scene.size, -0.3 * scene.size)
            worst = max(worst, scene.world.raycast(*inside) is not None)
    return worst


@law(0.02)
def a_body_that_starts_a_little_inside_comes_straight_out(seed):
    """How far it ends from over where it began, in sizes."""
    scene = Scene(seed, sizes=(0.05, 5))
    way, xs = add_cut_floor(scene, scene.spread(2, 10) * scene.size)
    x, depth = (
        scene.choice([xs[len(xs) // 2], scene.uniform(-1, 1) * scene.size]),
        scene.uniform(0, 0.4 if way == "chain" else 0.9),
    )
    body = scene.add(
        scene.choice([scene.box(scene.size, scene.size), scene.circle(scene.size / 2)]),
        (x, (0.5 - depth) * scene.size),
        fixed_rotation=True,
    )
    scene.watch(1 + scene.size, list)
    return math.dist(scene.metres(body.position), (x, scene.size / 2)) / scene.size


@law(0.2)
def a_ball_keeps_its_speed_round_a_curve(seed):
    scene = Scene(seed, sizes=(0.05, 1), gravity=False)
    radius, speed, count = (
        max(scene.size * scene.uniform(5, 20), 1.5),
        scene.uniform(2, 20),
        round(scene.spread(32, 512)),
    )
    bend = [Vec2(-radius, 0).rotated(math.pi * i / count) for i in range(count + 1)]
    scene.add(scene.chain([(-radius, 4), *bend, (radius, 400)]), kind="static")
    ball = scene.add(
        scene.circle(scene.size / 2), (scene.size / 2 - radius, 1 + scene.random()), (0, -speed), friction=0
    )
    return 1 - scene.watch((3 + 4 * radius) / speed, lambda: scene.metres(ball.velocity).y)[-1] / speed


# The length of a step does not disturb what is at rest.


@law(0.001)
def the_length_of_a_step_does_not_disturb_what_is_at_rest(seed):
    """The furthest that anything moves, in m, in a stack and in a weight that hangs by a chain."""
    scene = Scene(seed, allow_sleep=False)
    scene.add_floor()
    scene.add_stack(scene.randint(1, 10), scene.choice([1, scene.spread(1, 1000)]))
    last = None
    for i in range(5):
        mass = scene.spread(1, 1000) if i == 4 else 1
        link = scene.add(scene.box(scene.size / 5, scene.size), (5 * scene.size, (9.5 - i) * scene.size), mass=mass)
        scene.world.add_joint(Hinge(link, last, scene.vector(5 * scene.size, (10 - i) * scene.size)))
        last = link
    scene.watch(4, list)
    start, worst = scene.world.state()[:, :2], 0
    for _ in range(200):
        scene.world.step(scene.choice([1e-6, 1 / 30, scene.spread(1e-6, 1 / 30)]))
        worst = max(worst, abs(scene.world.state()[:, :2] - start).max())
    return worst / scene.meter


# Small is as right as large.


@law(0.05, may_miss=0)
def a_tower_of_any_size_stands(seed):
    """The furthest that a box drifts sideways, in sizes."""
    scene = Scene(seed, allow_sleep=False)
    scene.add_floor()
    shape, places = scene.box(scene.size, scene.size), [scene.uniform(-0.01, 0.01) for _ in range(scene.randint(2, 20))]
    boxes = [scene.add(shape, (x * scene.size, (i + 0.5) * scene.size)) for i, x in enumerate(places)]
    return max(scene.watch(8, lambda: abs(scene.world.state(boxes)[:, 0] / scene.meter / scene.size - places).max()))


@law(1)
def a_struck_ball_of_any_size_leaves_along_the_line_of_centres(seed):
    """In degrees."""
    scene = Scene(seed, gravity=False, bounce_threshold=0)
    speed, cut, ball = scene.spread(0.3, 10), scene.uniform(0, 1.1), Circle(scene.size * scene.meter / 2)
    start = -scene.size - speed * scene.uniform(0.1, 0.2)
    scene.add(ball, (start, 0), (speed, 0), friction=0, restitution=0.95)
    struck = scene.add(ball, (0, scene.size * math.sin(cut)), friction=0, restitution=0.95)
    x, y = scene.watch(0.25 + scene.size * (1 - math.cos(cut)) / speed, lambda: scene.metres(struck.velocity))[-1]
    return abs(math.degrees(math.atan2(y, x) - cut))


@pytest.mark.slow
@pytest.mark.parametrize("name", LAWS)
def test_a_law(name):
    (function, limit, may_miss), count = LAWS[name], int(os.environ.get("SEEDS", "100"))
    misses = {seed: error for seed in range(count) if not (error := function(seed)) <= limit}
    assert len(misses) <= may_miss * count, misses
