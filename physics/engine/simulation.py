"""Simulation: all that a world holds, and the edits that must keep several of its parts in step.

Arguments have been checked by now: nothing here refuses them.
"""

from __future__ import annotations

from typing import Any

from physics.engine.contacts.events import EndEvent, end_events_of
from physics.engine.contacts.filters import Filter, set_ignored
from physics.engine.contacts.manager import ContactManager
from physics.engine.contacts.sensors import SensorPhase
from physics.engine.core.native import XY, FloatArray, cclass, cfunc, hot, more_floats
from physics.engine.core.settings import LiteSolver, SoftSolver
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import pose_at
from physics.engine.islands.sleep import Islands
from physics.engine.solver.lite import LitePipeline
from physics.engine.solver.pipeline import Pipeline
from physics.engine.solver.soft import SoftPipeline
from physics.engine.state.body import STATIC, BodyState, new_body_state
from physics.engine.state.contact import ContactPair
from physics.engine.state.joint import JointState
from physics.engine.state.shape import Proxy, ShapeState
from physics.engine.state.world import WorldState

STAGES = ("broad_phase", "narrow_phase", "solve", "move", "events")


@cclass
class Registry:
    """What is in a world at one time. Checkpoints share one until an edit outdates it."""

    bodies: list[BodyState]
    shapes: list[ShapeState]  # body after body
    geometries: list[Any]  # of each shape
    proxies: list[list[Proxy]]
    joints: list[JointState]
    filter: Filter

    @cfunc
    def list_shapes(self) -> None:
        self.shapes = []
        for body in self.bodies:
            self.shapes.extend(body.shapes())
        self.geometries = [shape.geometry for shape in self.shapes]
        self.proxies = [shape.proxies for shape in self.shapes]


@cclass
class Simulation:
    state: WorldState
    frame: BodyState  # what a joint to the world is fixed to
    bodies: dict[int, BodyState]  # by id, oldest first
    joints: dict[int, JointState]  # by id
    serial: int  # the last that was given to a shape
    end_events: list[EndEvent]  # contacts that edits have ended, for the next step to report

    contacts: ContactManager
    sensors: SensorPhase
    islands: Islands
    any_breakable: bool  # whether any joint has had a break force or torque
    breaking: list[JointState]  # scratch
    solver: Pipeline
    solver_settings: Any  # that the solver was made for

    busy: bool
    is_corrupt: bool  # by running out of memory half way through a change
    unmeasured: list[BodyState]  # that have gained shapes, and whose radii `measure_bodies` has yet to find
    registry: Registry | None
    handles: Any  # the public bodies as a tuple, or None
    clock: FloatArray  # when each stage of the last step began

    def __init__(self, meter: float) -> None:
        self.state = WorldState()
        self.state.meter, self.state.solver = meter, SoftSolver()
        self.frame, self.bodies, self.joints, self.end_events = (
            new_body_state(STATIC, (0.0, 0.0), 0.0, meter),
            {},
            {},
            [],
        )
        self.contacts, self.sensors = ContactManager(meter), SensorPhase(meter)
        self.islands, self.unmeasured, self.breaking = Islands(self.contacts), [], []
        self.clock = more_floats(self.clock, len(STAGES) + 1)
        for i in range(len(STAGES) + 1):
            self.clock[i] = 0.0

    @hot
    def current_pipeline(self) -> Pipeline:
        if self.solver_settings is not self.state.solver:
            kind = LitePipeline if isinstance(self.state.solver, LiteSolver) else SoftPipeline
            self.solver, self.solver_settings = kind(self.state, self.islands), self.state.solver
        return self.solver

    @cfunc
    def add_body(self, body: BodyState, shapes: list[ShapeState]) -> None:
        body.id, body.alive = self.state.next_id, True
        self.state.next_id += 1
        self.bodies[body.id], self.handles = body, None
        if body.kind != STATIC:
            self.islands.activate(body)
        self.add_shapes(body, shapes)

    @cfunc
    def add_shapes(self, body: BodyState, shapes: list[ShapeState]) -> None:
        self.registry, first = None, len(body.proxies)
        for shape in shapes:
            self.serial += 1
            shape.serial, shape.alive = self.serial, True
            body.replace_proxies(len(body.proxies), 0, shape.proxies)
            for proxy in shape.proxies:
                self.contacts.add_proxy(proxy)
            self.islands.wake_around(body, shape.proxies)
        if first == 0 or body.kind == STATIC:
            self.update_mass(body)
            return
        # Shapes may be added one at a time by the thousand, so work over all of them is deferred to the next step.
        body.add_mass(first, self.state.meter)
        if not body.is_unmeasured:
            body.is_unmeasured = True
            self.unmeasured.append(body)
        self.islands.disturb(body)

    @hot
    def measure_bodies(self) -> None:
        for body in self.unmeasured:
            body.is_unmeasured = False
            body.measure_radii()
            body.stop_recycling()
        del self.unmeasured[:]

    @cfunc
    def add_joint(self, joint: JointState) -> None:
        self.state.last_joint_id += 1
        joint.id, joint.alive = self.state.last_joint_id, True
        self.joints[joint.id] = joint
        for body in joint.bodies():
            body.add_joint(joint)
        self.rejoin(joint)

    @cfunc
    def remove_body(self, body: BodyState) -> None:
        for joint in body.joints[::-1]:
            self.remove_joint(joint)
        self.remove_proxies(body, body.proxies)
        if body.awake:
            self.islands.deactivate(body)
        for other in list(self.contacts.filter.bodies.get(body.id, ())):
            set_ignored(self.contacts.filter.bodies, body.id, other, False)
        body.alive, self.handles = False, None
        del self.bodies[body.id]

    @cfunc
    def remove_shape(self, shape: ShapeState) -> None:
        body, first = shape.body, shape.body.find_shape(shape.serial)
        self.remove_proxies(body, shape.proxies)
        body.replace_proxies(first, len(shape.proxies), [])
        self.update_mass(body)

    @cfunc
    def reshape(self, shape: ShapeState, geometry: Any, proxies: list[Proxy]) -> None:
        body, old, first = shape.body, shape.proxies, shape.body.find_shape(shape.serial)
        self.islands.disturb_touching(body, old)
        body.replace_proxies(first, len(old), proxies)
        shape.geometry, shape.proxies = geometry, proxies
        self.contacts.replace_proxies(old, proxies)
        self.update_mass(body)
        self.islands.wake_around(body, proxies)

    @cfunc
    def remove_proxies(self, body: BodyState, proxies: list[Proxy]) -> None:
        self.registry = None
        self.islands.disturb_touching(body, proxies)
        self.close_pairs(proxies, True)
        for proxy in proxies:
            proxy.shape.alive = False
            self.contacts.remove_proxy(proxy)

    @cfunc
    def remove_joint(self, joint: JointState) -> None:
        joint.alive = False
        del self.joints[joint.id]
        for body in joint.bodies():
            del body.joints[body.find_joint(joint.id)]
        self.rejoin(joint)

    @cfunc
    def rejoin(self, joint: JointState) -> None:
        """After a joint came or went, or changed whether its bodies collide."""
        self.registry = None
        self.islands.mechanisms.note_joint(joint)
        self.retune(joint)
        self.islands.disturb(joint.base)
        self.islands.disturb(joint.held)
        self.refilter_between(joint.base, joint.held)

    @cfunc
    def retune(self, joint: JointState) -> None:
        """After a change to a joint's settings."""
        if joint.retune():
            self.islands.mechanisms.note_joint(joint)
        self.islands.drives.note(joint)
        self.any_breakable |= joint.break_force != HUGE or joint.break_torque != HUGE

    @cfunc
    def update_mass(self, body: BodyState) -> None:
        self.registry = None
        if body.kind != STATIC:
            body.update_mass(self.state.meter)
        self.islands.disturb(body)

    @cfunc
    def teleport(self, body: BodyState, origin: XY, angle: float) -> None:
        if origin[0] == body.pose[0] and origin[1] == body.pose[1] and angle == body.angle:
            return
        self.islands.disturb_touching(body, body.proxies)
        for joint in body.joints:
            self.islands.disturb(joint.other_than(body))
        body.put(pose_at(origin, angle), angle)
        body.forget_last_move()
        self.place_at_rest(body)
        self.islands.wake_around(body, body.proxies)

    @hot
    def place_at_rest(self, body: BodyState) -> None:
        """Bring the proxies up to date with a pose that no step gave."""
        body.move = (0.0, 0.0, 0.0)
        body.place_proxies(body.pose)
        self.contacts.sweep_aabbs(body)

    @cfunc
    def change_kind(self, body: BodyState, kind: int) -> None:
        self.islands.disturb_touching(body, body.proxies)
        body.kind = kind
        body.update_mass(self.state.meter)
        body.drop_forces()
        body.acceleration = body.move = (0.0, 0.0, 0.0)
        if kind == STATIC:
            body.velocity, body.angular_velocity = (0.0, 0.0), 0.0
            self.islands.deactivate(body)
        for proxy in body.proxies:
            self.contacts.remove_proxy(proxy)
            self.contacts.add_proxy(proxy)
        self.refilter(body, body.proxies)
        for joint in body.joints:
            self.islands.disturb(joint.other_than(body))
        self.islands.mechanisms.note_body(body)

    @cfunc
    def disturb_all(self) -> None:
        for body in self.bodies.values():
            self.islands.disturb(body)

    @cfunc
    def close_pairs(self, proxies: list[Proxy], every: bool) -> None:
        """Close the proxies' pairs: every one, or those that are no longer allowed. Contacts among them end."""
        ended: list[ContactPair] = []
        for proxy in proxies:
            for pair in proxy.pairs[::-1]:
                if every or not self.contacts.filter.allows(pair.a, pair.b):
                    if pair.is_solid() or pair.touching:
                        self.islands.disturb(pair.body_a)
                        self.islands.disturb(pair.body_b)
                    if pair.touching:
                        ended.append(pair)
                    self.contacts.close(pair)
                else:
                    self.contacts.mix(pair)
            if not every:
                self.contacts.broad_phase.renew(proxy.key)
        if ended:
            self.end_events.extend(end_events_of(ended))

    @cfunc
    def refilter(self, body: BodyState, proxies: list[Proxy]) -> None:
        """After a change in what these proxies of the body may touch."""
        self.registry = None
        self.islands.disturb_touching(body, proxies)
        for proxy in proxies:
            self.contacts.refile_proxy(proxy)
        self.close_pairs(proxies, False)
        self.islands.wake_around(body, proxies)

    @cfunc
    def refilter_between(self, a: BodyState, b: BodyState) -> None:
        """After a change in whether two bodies may touch. One of them may be a whole level: go through the other."""
        if len(a.proxies) > 0 and len(b.proxies) > 0:
            smaller = a if (len(a.proxies), a.kind == STATIC) < (len(b.proxies), b.kind == STATIC) else b
            self.close_pairs(smaller.proxies, False)
            self.islands.disturb(a)
            self.islands.disturb(b)

    @cfunc
    def ignore_layers(self, a: str, b: str, on: bool) -> None:
        if set_ignored(self.contacts.filter.layers, a, b, on):
            self.registry = None
            self.contacts.filter.number_layers()
            body: BodyState
            for body in self.bodies.values():
                proxies = [proxy for proxy in body.proxies if proxy.shape.layer in (a, b)]
                for proxy in proxies:
                    self.contacts.refile_proxy(proxy)
                if proxies and body.kind != STATIC:  # every pair has such a body
                    self.refilter(body, proxies)

    @cfunc
    def ignore_bodies(self, a: BodyState, b: BodyState, on: bool) -> None:
        if set_ignored(self.contacts.filter.bodies, a.id, b.id, on):
            self.registry = None
            self.refilter_between(a, b)

    @cfunc
    def mix_layers(self, a: str, b: str, friction: Any, restitution: Any) -> None:
        if self.contacts.filter.set_mix(a, b, friction, restitution):
            self.registry = None
            for pair in self.contacts.all_pairs():
                if (pair.a.shape.layer, pair.b.shape.layer) in ((a, b), (b, a)):
                    self.contacts.mix(pair)
                    if not pair.is_blank():
                        self.islands.disturb(pair.body_a)
                        self.islands.disturb(pair.body_b)
