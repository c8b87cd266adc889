"""Seeded scenes of violent play, and an audit of the energy in each of their steps.

Machines of every joint, with limits, motors and springs, thrash about in light debris. Their controls reverse, and they
are edited as they go.
"""

import math

from random_scenes import Scene

from physics import Distance, Drag, Gear, Hinge, Motor, Pulley, Slider, SoftSolver, Spring, Vec2, Weld, Wheel


class Play(Scene):
    def __init__(self, seed):
        super().__init__(seed, sizes=(0.3, 2), gravity=seed % 8 > 0)
        self.mass = self.spread(10, 1000)
        self.add_floor(friction=self.uniform(0.3, 1))
        for side in (-1, 1):
            self.add(self.box(2, 60 * self.size), (side * (9 * self.size + 1), 29 * self.size), kind="static")
        for x in self.sample([-5, 0, 5], self.randint(1, 2)):
            self.choice([self.add_car, self.add_walker, self.add_contraption])(Vec2(x * self.size, 0))
        for _ in range(self.randint(3, 24)):
            self.add_debris()

    def add_debris(self):
        shape = self.geometry(self.size * self.uniform(0.15, 0.6))
        place = Vec2(self.uniform(-8, 8), self.uniform(0.4, 5)) * self.size
        if not self.world.query(shape, self.vector(*place)):
            bounce = self.choice([0, 0, 0, self.random()])
            self.add(shape, place, mass=self.mass * self.spread(0.001, 0.03), restitution=bounce)

    def motor(self, is_angle):
        """It can lift from a fraction of the heaviest body to several of them."""
        force = self.mass * 10 * self.spread(0.1, 3) * self.meter
        if is_angle:
            return Motor(self.uniform(-20, 20), force * self.size * self.meter)
        return Motor(self.uniform(-5, 5) * self.meter, force)

    def spring(self, is_angle):
        """It would swing the heaviest body at 1 to 100 Hz."""
        inertia = self.mass * (self.size**2 if is_angle else 1)
        omega = math.tau * self.spread(1, 100)
        return Spring(stiffness=inertia * omega**2, damping=inertia * omega * self.choice([0, self.uniform(0, 2)]))

    def options(self, is_angle, limits):
        return {
            "limits": self.choice([None, limits]) if is_angle else limits,
            "motor": self.choice([None, self.motor(is_angle)]),
            "spring": self.choice([None, None, self.spring(is_angle)]),
        }

    def add_car(self, origin):
        size = self.size
        radius = self.uniform(0.3, 0.6) * size
        car = self.add(self.box(3 * size, size / 2), origin + (0, radius + 0.6 * size), mass=self.mass)
        spring = Spring(stiffness=self.mass * self.uniform(30, 200), damping=self.mass * self.uniform(0, 6))
        limits = (-0.15 * size * self.meter, 0.2 * size * self.meter)
        for x in (-1.1 * size, 1.1 * size):
            wheel = self.add(self.circle(radius), origin + (x, radius), mass=self.mass * self.spread(0.005, 0.1))
            options = {"limits": limits, "spring": spring, "motor": self.motor(is_angle=True)}
            self.world.add_joint(Wheel(car, wheel, wheel.position, (0, self.up), **options))

    def add_walker(self, origin):
        size = self.size
        hull = self.add(self.box(2 * size, size / 2), origin + (0, 2 * size), mass=self.mass)
        for x in self.sample([-0.9, -0.3, 0.3, 0.9], self.randint(2, 4)):
            parent = hull
            for top in (2, 1.05):
                pin = origin + Vec2(x, top) * size
                limb = self.add(self.box(size / 5, size), pin - (0, size / 2), mass=self.mass * self.spread(0.01, 0.2))
                options = {"limits": self.choice([None, (-1, 1)]), "motor": self.motor(is_angle=True)}
                self.world.add_joint(Hinge(parent, limb, self.vector(*pin), **options))
                parent = limb

    def add_contraption(self, origin):
        """A tree of any joints, which may hang from the world."""
        size = self.size
        bodies = [self.add(self.geometry(size), origin + (0, 6 * size), mass=self.mass)]
        if self.random() < 0.4:
            self.add_any_joint(bodies[0], None, bodies[0].position + self.vector(0, size))
        for _ in range(self.randint(1, 7)):
            parent = self.choice(bodies)
            place = self.metres(parent.position) + Vec2(size, 0).rotated(self.uniform(0, 7))
            if abs(place.x) < 8 * size and place.y > size:
                bodies.append(self.add(self.geometry(0.9 * size), place, mass=self.mass * self.spread(0.001, 1)))
                self.add_any_joint(bodies[-1], parent, parent.position)

    def add_any_joint(self, body, parent, start):
        end = body.position
        middle = (start + end) / 2
        axis = Vec2(1, 0).rotated(self.uniform(0, 7))
        length = self.size * self.meter
        travel = (-0.3 * length, 0.3 * length)
        rise = self.vector(0, 4 * self.size)
        kind = self.choice(["hinge", "hinge", "pin", "weld", "slider", "wheel", "rod", "distance", "gear", "pulley"])
        if kind == "gear":
            self.world.add_joint(Gear(body, parent, self.uniform(-2, 2)))
        if kind in ("hinge", "gear"):
            joint = Hinge(body, parent, middle, **self.options(True, (-self.random(), self.random())))
        elif kind == "pin":
            spring = self.spring(is_angle=False)
            joint = Hinge(body, parent, middle, stiffness=spring.stiffness, damping=spring.damping)
        elif kind == "weld":
            joint = Weld(body, parent, middle, spring=self.choice([None, self.spring(is_angle=False)]))
        elif kind == "slider":
            joint = Slider(body, parent, middle, axis, **self.options(False, travel))
        elif kind == "wheel":
            joint = Wheel(body, parent, middle, axis, **self.options(False, travel) | {"motor": self.motor(True)})
        elif kind == "rod":
            joint = Distance(body, parent, end, start)
        elif kind == "distance":
            joint = Distance(body, parent, end, start, **self.options(False, (0.5 * length, 1.5 * length)))
        else:
            joint = Pulley(body, parent, end, start, end + rise, start + rise, ratio=self.uniform(0.5, 2))
        self.world.add_joint(joint)

    def moving(self):
        return [body for body in self.world.bodies if body.kind == "dynamic"]

    def reverse_controls(self):
        for joint in self.world.joints:
            if getattr(joint, "motor", None) and self.random() < 0.7:
                joint.motor_speed = -joint.motor_speed

    def edit(self):
        body = self.choice(self.moving())
        choice = self.randrange(6)
        if choice == 0:
            body.mass = self.mass * self.spread(0.001, 1)
        elif choice == 1:
            left, bottom, right, top = body.bounds
            body.shapes[0].geometry = self.geometry(max(right - left, top - bottom) / self.meter)
        elif choice == 2:
            self.world.solver = SoftSolver(self.choice([2, 4, 4, 8, 16]))
        elif choice == 3 and self.world.joints:
            self.world.remove(self.choice(self.world.joints))
        elif choice == 4:
            body.velocity = self.vector(self.uniform(0, 15), 0).rotated(self.uniform(0, 7))
        else:
            self.add_debris()

    def spring_energy(self, joint):
        """In joules."""
        spring = getattr(joint, "spring", None)
        gap = joint.anchor_a.distance_to(joint.anchor_b) / self.meter
        energy = (getattr(joint, "stiffness", None) or 0) * gap**2
        if spring is None or isinstance(joint, Drag):
            stretch = 0
        elif isinstance(joint, Hinge):
            stretch = joint.angle
        elif isinstance(joint, Weld):
            stretch = math.hypot(gap, joint.a.angle - (joint.b.angle if joint.b else 0))
        elif isinstance(joint, Distance):
            stretch = gap - joint.length / self.meter
        else:
            stretch = joint.translation / self.meter
        return (energy + (spring.stiffness * stretch**2 if stretch else 0)) / 2

    def motor_power(self):
        """The most that the motors can give, in watts."""
        motors = [joint.motor for joint in self.world.joints if getattr(joint, "motor", None)]
        return sum(abs(motor.speed) * motor.max_force for motor in motors) / self.meter**2

    def audit_step(self):
        """Take a step, and return the energy that it adds beyond the motors' work and what the springs held.

        That is given as the speed that it would give all the bodies.
        """
        bodies = self.moving()

        def energy():
            heights = sum(body.mass * self.metres(body.center_of_mass).y for body in bodies)
            return self.kinetic_energy(bodies) + self.g * heights

        before = energy() + sum(map(self.spring_energy, self.world.joints))
        self.world.step()
        gain = energy() - before - self.motor_power() * self.world.dt
        return math.sqrt(2 * max(gain, 0) / sum(body.mass for body in bodies))

    def play(self, seconds):
        """Yield before each step, after whatever the player does."""
        for _ in range(round(seconds / self.world.dt)):
            if self.random() < self.world.dt:
                self.reverse_controls()
            if self.random() < self.world.dt:
                self.edit()
            yield


def worst_gain(seed, seconds=4):
    scene = Play(seed)
    return max(scene.audit_step() for _ in scene.play(seconds))
