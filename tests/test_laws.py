"""The laws that the default solver keeps, each over random scenes. SEEDS=2000 runs that many of each;
docs/tuning.md says how many of those are known to miss.

A law is a function of a seed that returns an error, where 0 is exact, and it states its limit.
"""

import math
import os
from itertools import pairwise

import pytest
from helpers import G
from random_scenes import JOINTS, Scene

from physics import Box, Circle, Distance, Hinge, Motor, Polygon, Slider, Spring, Vec2, Weld, Wheel, tiles

LAWS = {}


def law(limit):
    def register(function):
        LAWS[function.__name__] = function, limit
        return function

    return register


def energy_gained(scene, bodies, seconds):
    """The most that it ever has over what it began with, as a share of the most kinetic energy or one size of fall."""
    start = scene.energy(bodies)
    seen = scene.watch(seconds, lambda: (scene.energy(bodies), scene.kinetic_energy(bodies)))
    in_play = max(*(kinetic for _, kinetic in seen), sum(body.mass for body in bodies) * scene.g * scene.size)
    return (max(energy for energy, _ in seen) - start) / in_play


# 1. Nothing gains energy.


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


# 2. What should keep its energy does.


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


@law(0.05)
def an_undamped_spring_keeps_its_swing(seed):
    scene = Scene(seed, gravity=False, allow_sleep=False)
    spring, length, origin = Spring(scene.uniform(0.5, 8), 0), scene.size * scene.meter, Vec2(0, 0)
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


# 3. Dull things do not bounce, and bouncy ones do.


def rebound(scene, body, seconds):
    """How far it rises after its lowest point."""
    lowest, rise = math.inf, 0
    for height in scene.watch(seconds, lambda: scene.metres(body.position).y):
        lowest = min(lowest, height)
        rise = max(rise, height - lowest)
    return rise


@law(0.03)
def dull_things_do_not_bounce(seed):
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


# 4. Rigid joints do not give.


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


# 5. What comes to rest sleeps, and only that.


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


# 6. How terrain is cut does not matter.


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


@law(0.01)
def seams_are_not_felt(seed):
    """The share of its speed that a frictionless body loses along the floor, or gains upward."""
    scene = Scene(seed)
    speed, drop = scene.spread(0.5, 20), scene.choice([0, scene.spread(0.01, 2)])
    add_cut_floor(scene, speed + 2 * scene.size, one_way=scene.choice([None, (0, scene.up)]))
    shape = scene.choice([scene.box(scene.size, scene.size), scene.circle(scene.size / 2)])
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


# 7. Bystanders change nothing.


@law(0)
def bystanders_change_nothing(seed):
    def outcome(with_bystanders):
        scene = Scene(seed)
        scene.add_room(5 * scene.size)
        bodies = scene.add_crowd(6, 5, lambda: {"mass": scene.spread(1, 30), "restitution": scene.choice([0, 0.8])})
        bodies += scene.add_mechanism(JOINTS, 2, (0, 0))
        if with_bystanders:
            far = 1000 * scene.size
            scene.add(scene.box(far / 2, 1), (far, -0.5), kind="static")
            for i in range(40):
                scene.add(
                    scene.geometry(scene.size), (far + i % 8 * scene.size, (1 + i // 8) * scene.size), restitution=i % 2
                )
            scene.add_mechanism(JOINTS, 5, (-far, 0))
            for _ in range(20):
                scene.choice(bodies).add_shape(scene.geometry(3 * scene.size), sensor=True)
                scene.add(
                    scene.geometry(3 * scene.size), (scene.uniform(-3, 3) * scene.size, 0), kind="static", sensor=True
                )
        return scene.watch(2, lambda: scene.world.state(bodies).tobytes())

    return outcome(True) != outcome(False)


# 8. The length of a step does not disturb what is at rest.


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


# 9. Small is as right as large.


@law(0.05)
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
    function, limit = LAWS[name]
    errors = {seed: function(seed) for seed in range(int(os.environ.get("SEEDS", "12")))}
    assert {seed: error for seed, error in errors.items() if not error <= limit} == {}
