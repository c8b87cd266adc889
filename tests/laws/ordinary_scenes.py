"""The laws that ordinary games lean on with default settings. test_laws.py runs them with the rest."""

import math
from itertools import pairwise

from random_scenes import JOINTS, Scene, law

from physics import Distance, Drag, Fluid, Hinge, Polygon, Slider, Spring, Vec2, Weld

CONVEX = ("box", "circle", "capsule", "polygon")


@law(0.05)
def a_joint_bears_no_more_than_its_strength(seed):
    """A heavy ball hits a plank whose joint can take a hundredth of the blow. The two go on with its momentum."""
    scene = Scene(seed, sizes=(0.1, 5), gravity=False)
    size = scene.size
    speed = scene.uniform(3, 30)
    plank = scene.add(scene.box(size / 5, 2 * size), (2 * size, 0), mass=scene.spread(0.1, 100))
    ball = scene.add(scene.circle(size / 2), velocity=(speed, 0), mass=plank.mass * scene.spread(2, 100))
    strength = 0.01 * ball.mass * speed * scene.meter / scene.world.dt
    ends = (plank, None, plank.position)
    kinds = [Weld(*ends, break_force=strength), Hinge(*ends, break_force=strength)]
    scene.world.add_joint(scene.choice([*kinds, Slider(*ends, (0, 1), break_force=strength)]))
    scene.watch(2 * size / speed + 0.3, list)
    momentum = scene.metres(ball.velocity * ball.mass + plank.velocity * plank.mass).x
    return abs(momentum / (ball.mass * speed) - 1)


@law(0.05)
def a_slow_or_glancing_blow_bounces(seed):
    scene = Scene(seed, sizes=(0.05, 2), gravity=False)
    scene.add_floor(friction=0)
    closing = scene.spread(0.02, 1)
    restitution = scene.uniform(0.3, 1)
    start = (0, scene.size / 2 + 0.2 * closing)
    shape = scene.choice([scene.circle(scene.size / 2), scene.box(scene.size, scene.size)])
    ball = scene.add(shape, start, (scene.uniform(0, 5), -closing), friction=0, restitution=restitution)
    scene.watch(0.5, list)
    return abs(scene.metres(ball.velocity).y / (closing * restitution) - 1)


@law(0)
def what_bounces_comes_to_rest(seed):
    scene = Scene(seed, sizes=(0.05, 2))
    scene.add_floor()
    material = {"restitution": scene.uniform(0.3, 0.8), "rolling_resistance": 0.1, "angular_damping": 0.5}
    body = scene.add(scene.geometry(scene.size), (0, scene.size + scene.random()), angle=scene.random(), **material)
    scene.watch(20, list)
    return body.awake


@law(0.05)
def only_what_is_at_rest_sleeps(seed):
    """A body drifts, or slides on ice, or swings on a slow spring: the share of its way that it does not go."""
    scene = Scene(seed, sizes=(0.2, 5), gravity=seed % 3 == 1)
    speed = scene.spread(0.01, 0.05)
    body = scene.add(scene.box(scene.size, scene.size), (0, scene.size / 2), (speed, 0), friction=0)
    if seed % 3 == 1:
        scene.add_floor(friction=0)
    if seed % 3 < 2:
        return abs(scene.watch(5, lambda: scene.metres(body.position).x)[-1] / (5 * speed) - 1)
    hertz = scene.uniform(0.05, 0.2)
    scene.world.add_joint(Slider(body, None, body.position, (1, 0), spring=Spring(hertz, 0)))
    furthest_back = min(scene.watch(1 / hertz, lambda: scene.metres(body.position).x))
    return abs(-furthest_back * math.tau * hertz / speed - 1)


@law(0.05)
def a_platform_that_is_placed_step_after_step_carries(seed):
    """How far its rider has slipped or sunk in the second second, as a share of the way."""
    scene = Scene(seed, sizes=(0.3, 3))
    velocity = scene.vector(scene.uniform(-1, 1), scene.uniform(-2, 2))
    lift = scene.add(scene.box(8 * scene.size, scene.size), (0, -scene.size / 2), kind="kinematic")
    rider = scene.add(scene.box(scene.size, scene.size), (0, scene.size / 2))

    def ride():
        lift.position += velocity * scene.world.dt
        return rider.position - lift.position

    before = scene.watch(1, ride)[-1]
    return scene.watch(1, ride)[-1].distance_to(before) / velocity.length()


@law(1)
def a_float_leaps_no_higher_than_it_was_deep(seed):
    scene = Scene(seed, sizes=(0.1, 2))
    depth = scene.uniform(2, 10) * scene.size
    scene.add(scene.box(200, 100), (0, -50), kind="static", sensor=True, field=Fluid(1000))
    cork = scene.add(scene.geometry(scene.size), (0, -depth), angle=scene.uniform(0, 7), density=scene.spread(1, 500))
    return max(scene.watch(6, lambda: scene.metres(cork.center_of_mass).y)) / depth


@law(0.05)
def a_hand_made_force_feeds_no_energy_in(seed):
    """A spring or an orbit that a game works out before each step: the change in its reach after 20 turns."""
    scene = Scene(seed, sizes=(0.1, 5), gravity=False)
    rate = scene.uniform(2, 6)
    reach = scene.size * scene.meter
    velocity = (0, scene.size * rate * (seed % 2))
    body = scene.add(scene.circle(scene.size / 10), (scene.size, 0), velocity, mass=scene.spread(0.1, 100))

    def pull():
        distance = body.position.length()
        body.apply_force(body.position * -(body.mass * rate**2 * ((reach / distance) ** 3 if seed % 2 else 1)))
        return distance

    pull()
    turn = math.tau / rate
    first = scene.watch(2 * turn, pull)
    scene.watch(16 * turn, pull)
    return abs(max(scene.watch(2 * turn, pull)) / max(first) - 1)


@law(0)
def a_sensor_sees_what_rebounds_through_it(seed):
    scene = Scene(seed, sizes=(0.05, 1), gravity=False)
    speed = scene.uniform(10, 80)
    line = 3 + scene.random()
    scene.add(scene.box(1, 99), (line + 0.5 + scene.size * scene.uniform(0.3, 1), 0), kind="static")
    goal = scene.add(scene.box(0.02, 99), (line, 0), kind="static", sensor=True)
    velocity = Vec2(speed, 0).rotated(scene.uniform(-0.7, 0.7))
    ball = scene.add(scene.geometry(scene.size, CONVEX), velocity=velocity, restitution=scene.uniform(0.5, 1))
    return not any(scene.world.step().began.between(ball, goal) for _ in range(round(8 / speed / scene.world.dt) + 5))


@law(0.02)
def sliding_and_turning_on_a_floor_end_together(seed):
    scene = Scene(seed, gravity=False)
    speed = scene.uniform(1, 5)
    spin = scene.uniform(1, 5) / scene.size
    grip = scene.uniform(0.2, 1.5) * speed
    shape = scene.geometry(scene.size)
    body = scene.add(shape, velocity=(speed, 0), angular_velocity=spin, floor_friction=grip * scene.meter)
    left = 1 - grip * 0.5 / math.sqrt(2 * scene.kinetic_energy([body]) / body.mass)
    scene.watch(0.5, list)
    return max(abs(scene.metres(body.velocity).x / speed - left), abs(body.angular_velocity / spin - left))


@law(0.05)
def rolling_resistance_counts_a_landing(seed):
    scene = Scene(seed, sizes=(0.1, 2))
    scene.add_floor(friction=1)
    radius = scene.size / 2
    speed = scene.uniform(5, 8)
    resistance = scene.uniform(0.05, 0.15)
    keywords = {"angular_velocity": -speed / radius * scene.up, "friction": 1, "rolling_resistance": resistance}
    ball = scene.add(scene.circle(radius), (0, radius + scene.uniform(0.2, 3)), (speed, 0), **keywords)
    scene.watch(2, list)
    return abs(scene.metres(ball.velocity).x / (speed - resistance * scene.g * 2 / 1.5) - 1)


@law(0.01)
def damping_gives_the_terminal_speed(seed):
    scene = Scene(seed)
    damping = scene.spread(3, 100)
    body = scene.add(scene.geometry(scene.size), damping=damping)
    scene.watch(3, list)
    return abs(-scene.metres(body.velocity).y * damping / scene.g - 1)


@law(0.005)
def slanted_seams_are_not_felt(seed):
    scene = Scene(seed, sizes=(0.1, 2))
    size = scene.size
    speed = scene.uniform(1, 8)
    far = 8 * size + 2
    rim = [Vec2(-far, 0).rotated(angle) for angle in (0, scene.uniform(0.1, 1.2), 1.6, math.pi - scene.spread(0.1, 1))]
    corners = [scene.vector(*point) for point in [*rim, (far, 0)]]
    wedges = [Polygon([(0, 0), a, b]) for a, b in pairwise(corners)]
    scene.add(wedges, kind="static", friction=0)
    way = scene.choice([-1, 1])
    shape = scene.choice([scene.circle(size / 2), scene.box(size, size)])
    slider = scene.add(shape, (-2 * size * way, size / 2), (speed * way, 0))
    scene.watch(4 * size / speed, list)
    return abs(scene.metres(slider.velocity).x * way / speed - 1)


@law(0.015)
def a_drag_holds_a_mechanism_as_it_holds_one_body(seed):
    """How far under the pointer it hangs, in m. One body hangs 1 cm under it."""
    scene = Scene(seed, sizes=(0.1, 1))
    bodies = scene.add_mechanism(JOINTS[:-1], scene.randint(2, 12))
    scene.world.remove(scene.world.joints[0])
    for body in bodies:
        body.damping = body.angular_damping = 2
    held = scene.choice(bodies)
    hand = scene.world.add_joint(Drag(held, held.position))
    scene.watch(6, list)
    return hand.anchor.distance_to(hand.target) / scene.meter


@law(0.05)
def a_queue_on_a_belt_keeps_still(seed):
    """The highest speed in it, in m/s."""
    scene = Scene(seed, sizes=(0.3, 1.5))
    size = scene.size
    speed = scene.uniform(0.5, 3)
    friction = scene.uniform(0.3, 0.8)
    belt = {"kind": "static", "friction": friction, "surface_velocity": scene.vector(speed, 0)}
    scene.add(scene.box(200, 1), (0, -0.5), **belt)
    scene.add(scene.box(1, 8), (0.5, 4), kind="static", friction=friction)
    places = [(-size * (0.7 + 1.3 * i), size / 2) for i in range(scene.randint(2, 20))]
    crates = [scene.add(scene.box(size, size), place, friction=friction) for place in places]
    scene.watch(4 + len(crates) * size * 0.3 / speed, list)
    return max(scene.watch(1, lambda: max(scene.metres(crate.velocity).length() for crate in crates)))


@law(0.03)
def a_crate_keeps_its_place_in_a_spinning_room(seed):
    """How far it creeps in 10 s, as a share of its size."""
    scene = Scene(seed, sizes=(0.3, 1), gravity=False)
    radius = scene.uniform(2, 8)
    spin = math.sqrt(scene.uniform(3, 20) / radius) * scene.choice([-1, 1])
    corners = [(-radius, -radius), (radius, -radius), (radius, -radius - 1), (-radius, -radius - 1)]
    room = scene.add(Polygon([scene.vector(*corner) for corner in corners]), kind="kinematic", angular_velocity=spin)
    middle = (0, scene.size / 2 - radius)
    velocity = scene.metres(room.velocity_at(scene.vector(*middle)))
    crate = scene.add(scene.box(scene.size, scene.size), middle, velocity, angular_velocity=spin)
    scene.watch(10, list)
    return scene.metres(room.to_local(crate.position)).distance_to(middle) / scene.size


@law(0.3)
def a_blade_gathers_slabs(seed):
    """The share by which one outruns it, or the share of a slab's height by which it sinks into one."""
    scene = Scene(seed, sizes=(0.4, 2), dt=1 / 60)
    size = scene.size
    speed = scene.uniform(1, 4)
    gap = scene.uniform(0.02, 0.3)
    height = size * scene.uniform(0.2, 0.5)
    scene.add_floor()
    blade = scene.add(scene.box(size, 6 * size), (-size, 3.01 * size), velocity=(speed, 0), kind="kinematic")
    places = [((i * (1 + gap) + 0.5) * size, height / 2) for i in range(scene.randint(5, 22))]
    slabs = [scene.add(scene.box(size, height), place) for place in places]

    def error():
        fastest = max(scene.metres(slab.velocity).length() for slab in slabs)
        return max(fastest / speed - 1, (blade.bounds[2] - slabs[0].bounds[0]) / scene.meter / height)

    return max(scene.watch(1 + len(slabs) * gap * size / speed, error))


@law(0)
def bricks_at_rest_snap_no_strong_joint(seed):
    scene = Scene(seed, sizes=(0.2, 2))
    size = scene.size
    columns = scene.randint(1, 5)
    width = (columns * 1.1 + 0.5) * size
    tray = scene.add(scene.box(width, size / 5), (0, -size / 10), mass=scene.spread(0.5, 20))
    rows = range(scene.randint(1, 6))
    places = [((i - (columns - 1) / 2) * 1.1 * size, (j + 0.5) * size / 2) for i in range(columns) for j in rows]
    bricks = [scene.add(scene.box(size, size / 2), place, mass=2) for place in places]
    strength = sum(body.mass for body in [tray, *bricks]) * scene.g * scene.meter  # twice what each of the two bears
    for x in (-width / 2, width / 2):
        ends = (tray, None, scene.vector(x, 0), scene.vector(x, 5 * size))
        scene.world.add_joint(Distance(*ends, break_force=strength))
    scene.watch(1, list)
    return 2 - len(scene.world.joints)


@law(0)
def a_fallen_mechanism_sleeps(seed):
    scene = Scene(seed, sizes=(0.2, 2))
    scene.add_floor(rolling_resistance=0.1)
    bodies = scene.add_mechanism(JOINTS[:-1], scene.randint(2, 8), origin=(0, 8 * scene.size))
    scene.world.remove(scene.world.joints[0])
    for body in bodies:
        body.damping = body.angular_damping = 1
    scene.watch(15, list)
    return sum(body.awake for body in bodies)
