"""Simulation: all that a world holds, and the edits that must keep several of its parts in step.

Arguments have been checked by now: nothing here refuses them.
"""

from __future__ import annotations

from typing import Any

from physics.engine.collision.broad_phase import layer_bit
from physics.engine.contacts.events import EndEvent, end_events_of
from physics.engine.contacts.filters import set_ignored
from physics.engine.contacts.manager import ContactManager
from physics.engine.contacts.sensors import SensorPhase
from physics.engine.core.native import XY, XYA, cclass, cfunc, hot
from physics.engine.core.settings import LiteSolver, SoftSolver
from physics.engine.core.stopwatch import Stopwatch
from physics.engine.core.tuning import SPECULATIVE
from physics.engine.core.vec import mul_add, mul_add3, norm, origin_of, pose_at
from physics.engine.islands.jumps import Jumps
from physics.engine.islands.sleep import Islands
from physics.engine.registry import Registry
from physics.engine.solver.lite import LitePipeline
from physics.engine.solver.pipeline import Pipeline
from physics.engine.solver.sinking import release_lifts
from physics.engine.solver.soft import SoftPipeline
from physics.engine.state.body import (
    DYNAMIC,
    KINEMATIC,
    NOT_KNOWN,
    STATIC,
    BodyState,
    bounded_load,
    id_of,
    new_body_state,
)
from physics.engine.state.contact import DROPPING, HOLDING, UNDECIDED, ContactPair
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import DragState
from physics.engine.state.layer_index import LayerIndex
from physics.engine.state.owner import Owner, owner_of
from physics.engine.state.shape import Proxy, ShapeState
from physics.engine.state.world import WorldState

MOST_NUMBERS_FOR_QUERIES = 30  # of layers; the other half is kept for `ignore`
FEW_PROXIES = 32  # weighing a body of this many takes about as long as the rest of an edit


@cclass
class Simulation:
    state: WorldState
    world_body: BodyState  # what a joint to the world is fixed to
    bodies: dict[int, BodyState]  # by id, oldest first
    joints: dict[int, JointState]  # by id
    holes: int  # that removals have left in those two
    serial: int  # the last that was given to a shape
    end_events: list[EndEvent]  # contacts that edits have ended, for the next step to report
    mentioned: Any  # the public shapes of those by serial, or None until a copy asks
    removed: list[Any]  # records whose handles are let go as the public call ends
    layer_index: LayerIndex | None  # None until `ignore`, `mix` or a query asks for it

    contacts: ContactManager
    sensors: SensorPhase
    jumps: Jumps
    islands: Islands
    any_breakable: bool  # whether any joint has had a break force or torque
    breaking: list[JointState]  # scratch
    jumped: list[JointState]  # scratch
    pipeline: Pipeline
    solver_settings: Any  # that the pipeline was made for
    is_stepping: bool
    is_corrupt: bool  # by running out of memory half way through a change
    unmeasured: list[BodyState]  # that have gained shapes, and whose radii `measure_bodies` has yet to find
    unweighed: BodyState | None  # one of many shapes that has been edited, and whose mass `weigh` has yet to find
    registry: Registry | None
    handles: dict[Any, Any]  # the public Body, Shape or Joint of each record: see api/ownership.py
    body_tuple: Any  # the public bodies, or None
    owner: Owner  # of the `world_body`
    stopwatch: Stopwatch

    def __init__(self, meter: float) -> None:
        self.state = WorldState()
        self.state.meter = meter
        self.state.solver = SoftSolver()
        self.world_body = new_body_state(STATIC, (0.0, 0.0), 0.0, meter)
        self.bodies = {}
        self.joints = {}
        self.end_events = []
        self.removed = []
        self.handles = {}
        self.owner = owner_of(self.world_body, None)
        self.contacts = ContactManager(meter)
        self.sensors = SensorPhase(self.contacts)
        self.islands = Islands(self.contacts)
        self.jumps = Jumps(self.state, self.islands)
        self.unmeasured = []
        self.breaking = []
        self.jumped = []
        self.stopwatch = Stopwatch()

    @hot
    def current_pipeline(self) -> Pipeline:
        if self.solver_settings is not self.state.solver:
            kind = LitePipeline if isinstance(self.state.solver, LiteSolver) else SoftPipeline
            self.pipeline = kind(self.state, self.islands)
            self.solver_settings = self.state.solver
        return self.pipeline

    @cfunc
    def add_body(self, body: BodyState, shapes: list[ShapeState]) -> None:
        body.id = self.state.next_id
        body.alive = True
        self.state.next_id += 1
        self.bodies[body.id] = body
        self.body_tuple = None
        if body.kind != STATIC and body.enabled:
            self.islands.activate(body)
        self.add_shapes(body, shapes)

    @cfunc
    def add_shapes(self, body: BodyState, shapes: list[ShapeState]) -> None:
        self.registry = None
        first = len(body.proxies)
        for shape in shapes:
            self.serial += 1
            shape.serial = self.serial
            shape.alive = True
            if self.layer_index is not None:
                self.layer_index.add(shape)
            body.replace_proxies(len(body.proxies), 0, shape.proxies)
            for proxy in shape.proxies:
                self.contacts.add_proxy(proxy)
            self.islands.wake_around(body, shape.proxies)
        if first == 0 or body.kind == STATIC or body is self.unweighed:
            self.update_mass(body)
            return
        # Shapes may be added one at a time by the thousand, so work over all of them is deferred to the next step.
        body.add_mass(first, self.state.meter, self.state.lag)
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
        joint.id = self.state.last_joint_id
        joint.alive = True
        self.joints[joint.id] = joint
        joint.attach()
        self.rejoin(joint)

    @cfunc
    def remove_body(self, body: BodyState) -> None:
        for joint in body.all_joints()[::-1]:
            self.remove_joint(joint)
        self.remove_proxies(body, body.proxies)
        if body.awake:
            self.islands.deactivate(body)
        for other in list(self.contacts.filter.bodies.get(body.id, ())):
            set_ignored(self.contacts.filter.bodies, body.id, other, on=False)
        if body.is_unmeasured:
            self.measure_bodies()
        body.alive = False
        self.removed.append(body)
        self.body_tuple = None
        del self.bodies[body.id]
        self.compact()

    @cfunc
    def remove_shape(self, shape: ShapeState) -> None:
        body = shape.body
        first = shape.body.find_shape(shape.serial)
        self.remove_proxies(body, shape.proxies)
        body.replace_proxies(first, len(shape.proxies), [])
        self.removed.append(shape)
        self.update_mass(body)

    @cfunc
    def reshape(self, shape: ShapeState, geometry: Any, proxies: list[Proxy]) -> None:
        body = shape.body
        old = shape.proxies
        first = shape.body.find_shape(shape.serial)
        self.islands.disturb_touching(body, old)
        body.replace_proxies(first, len(old), proxies)
        shape.geometry = geometry
        shape.proxies = proxies
        self.contacts.replace_proxies(old, proxies)
        self.update_mass(body)
        self.islands.wake_around(body, proxies)

    @cfunc
    def remove_proxies(self, body: BodyState, proxies: list[Proxy]) -> None:
        self.registry = None
        self.islands.disturb_touching(body, proxies)
        for proxy in proxies:
            release_lifts(proxy.pairs)
        self.close_pairs(proxies, every=True)
        for proxy in proxies:
            proxy.shape.alive = False
            if self.layer_index is not None and proxy.index == 0:
                self.layer_index.remove(proxy.shape)
            self.contacts.remove_proxy(proxy)

    @cfunc
    def remove_joint(self, joint: JointState) -> None:
        joint.alive = False
        self.removed.append(joint)
        del self.joints[joint.id]
        self.compact()
        joint.detach()
        self.rejoin(joint)

    @cfunc
    def compact(self) -> None:
        """Count a removal. Going through a dict takes time for all that it has held, so copy them now and then."""
        self.holes += 1
        if self.holes > 4 * (len(self.bodies) + len(self.joints)):
            self.bodies = dict(self.bodies.items())
            self.joints = dict(self.joints.items())
            self.holes = 0

    @cfunc
    def rejoin(self, joint: JointState) -> None:
        """Take in a joint that has come or gone, or has changed whether its bodies collide."""
        self.registry = None
        self.islands.mechanisms.note_joint(joint)
        self.retune(joint)
        self.disturb_joined(joint)
        self.refilter_between(joint.base, joint.held)

    @cfunc
    def reattach(self, joint: JointState, base: BodyState, held: BodyState) -> None:
        """Take in a joint that is to hold other bodies in the same frames, or of which one is enabled or disabled."""
        self.islands.mechanisms.note_joint(joint)
        joint.detach()
        self.disturb_joined(joint)
        self.refilter_between(joint.base, joint.held)
        joint.base = base
        joint.held = held
        joint.attach()
        joint.forget_forces()
        joint.forget_springs()
        joint.base_has_jumped = False
        joint.held_has_jumped = False
        for body in joint.bodies():
            body.joint_acceleration = (0.0, 0.0, 0.0)
        self.rejoin(joint)

    @cfunc
    def set_enabled(self, body: BodyState, enabled: bool) -> None:
        self.islands.disturb_touching(body, body.proxies)
        body.enabled = enabled
        body.drop_forces()
        body.forget_last_move()
        body.added_mass = NOT_KNOWN
        if body.awake:
            self.islands.deactivate(body)
        for joint in body.all_joints():
            self.reattach(joint, joint.base, joint.held)
        self.place_at_rest(body)
        self.refilter(body, body.proxies)

    @cfunc
    def retune(self, joint: JointState) -> None:
        """Take in a change to a joint's settings."""
        if joint.retune():
            self.islands.mechanisms.note_joint(joint)
        self.islands.drives.note(joint)
        self.any_breakable |= joint.is_breakable()

    @hot
    def set_motor_speed(self, joint: JointState, speed: float) -> None:
        joint.motor_axis.motor_speed = speed
        if joint.alive:
            self.islands.drives.note(joint)
            self.disturb_joined(joint)

    @hot
    def disturb_joined(self, joint: JointState) -> None:
        self.islands.disturb(joint.base)
        self.islands.disturb(joint.held)

    @cfunc
    def update_mass(self, body: BodyState) -> None:
        self.registry = None
        if body is not self.unweighed and body.kind != STATIC:
            self.weigh()
            self.unweighed = body
        if len(body.proxies) <= FEW_PROXIES:
            self.weigh()
        self.islands.disturb(body)

    @cfunc
    def weigh(self) -> None:
        """Find the mass of the body whose shapes have been edited, once for any number of such edits in a row."""
        if self.unweighed is not None:
            self.unweighed.update_mass(self.state.meter, self.state.lag)
            self.unweighed = None

    @cfunc
    def update_given_mass(self, body: BodyState) -> None:
        """Take in a new mass, inertia or centre. One that is not dynamic only keeps them for when it is."""
        self.registry = None
        if body.kind == DYNAMIC:
            self.update_mass(body)

    @cfunc
    def teleport(self, body: BodyState, origin: XY, angle: float) -> None:
        if origin[0] == body.pose[0] and origin[1] == body.pose[1] and angle == body.angle:
            return
        self.islands.disturb_touching(body, body.proxies)
        for proxy in body.proxies:
            release_lifts(proxy.pairs)
        for joint in body.joints:
            self.islands.disturb(joint.other_than(body))
            joint.forget_springs()
            joint.base_has_jumped |= joint.base is body
            joint.held_has_jumped |= joint.held is body
            self.islands.drives.note(joint)
        if body.kind == KINEMATIC and body.enabled:
            self.jumps.note(body, (origin[0] - body.pose[0], origin[1] - body.pose[1], angle - body.angle))
        body.added_mass = NOT_KNOWN
        body.put(pose_at(origin, angle), angle)
        body.forget_last_move()
        self.place_at_rest(body)
        self.islands.wake_around(body, body.proxies)

    @hot
    def bring_along(self) -> None:
        """Teleport each dynamic body that a joint has been left far open by, because only its other body was moved.

        A correction would have to drag it through all that lies between.
        """
        waiting = self.jumped
        for joint in self.islands.drives.retuned:
            if joint.alive and not joint.is_idle and (joint.base_has_jumped or joint.held_has_jumped):
                waiting.append(joint)
        if len(waiting) == 0:
            return
        waiting.sort(key=id_of)
        for joint in waiting:  # which grows as we go
            left = joint.held if joint.base_has_jumped else joint.base
            if joint.base_has_jumped == joint.held_has_jumped or left.kind != DYNAMIC or isinstance(joint, DragState):
                continue
            gap = joint.misplacement()
            if norm(gap) > joint.base.extent + joint.held.extent + SPECULATIVE * self.state.meter:
                self.teleport(left, mul_add(origin_of(left.pose), gap, -1.0 if left is joint.held else 1.0), left.angle)
                waiting.extend(left.joints)
        for joint in waiting:
            joint.base_has_jumped = joint.held_has_jumped = False
        del waiting[:]

    @hot
    def set_motion(self, body: BodyState, velocity: XY, spin: float) -> None:
        if velocity[0] != body.velocity[0] or velocity[1] != body.velocity[1] or spin != body.angular_velocity:
            body.velocity = velocity
            body.angular_velocity = spin
            self.islands.disturb(body)

    @hot
    def set_force(self, body: BodyState, force: XYA) -> None:
        body.force = force
        self.state.has_forces = True
        self.islands.disturb(body)

    @cfunc
    def add_pending_impulse(self, body: BodyState, impulse: XYA) -> None:
        body.pending_impulse = bounded_load(mul_add3(body.pending_impulse, impulse, 1.0))
        self.state.has_forces = True
        self.islands.disturb(body)

    @cfunc
    def drop_through(self, body: BodyState) -> None:
        """Let the body pass through the one-way shapes that hold it now."""
        self.islands.disturb(body)
        for proxy in body.proxies:
            for pair in proxy.pairs:
                if pair.side == HOLDING and pair.proxy_opposite(body).shape.is_one_way():
                    pair.side = DROPPING
                    pair.count = 0

    @cfunc
    def resurface(self, shape: ShapeState) -> None:
        """Pass a change of the shape's material on to its contacts, and wake what it touches."""
        for proxy in shape.proxies:
            for pair in proxy.pairs:
                self.contacts.mix(pair)
        self.islands.disturb_touching(shape.body, shape.proxies)

    @cfunc
    def set_one_way(self, shape: ShapeState, one_way: XY) -> None:
        shape.one_way = one_way
        if shape.alive:
            for proxy in shape.proxies:
                for pair in proxy.pairs:
                    pair.side = UNDECIDED
            self.resurface(shape)

    @cfunc
    def set_sensor(self, shape: ShapeState, sensor: bool) -> None:
        if shape.alive:
            self.resurface(shape)  # while its contacts are still of the old kind
        shape.sensor = sensor
        self.contacts.has_sensors |= sensor
        if shape.alive:
            self.update_mass(shape.body)
            self.refilter(shape.body, shape.proxies)

    @cfunc
    def set_field(self, shape: ShapeState, field: Any) -> None:
        shape.field = field
        if shape.alive:
            self.resurface(shape)
            self.contacts.has_fields = True
            self.islands.wake_around(shape.body, shape.proxies)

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
        body.update_mass(self.state.meter, self.state.lag)
        body.drop_forces()
        body.jump_velocity = (0.0, 0.0, 0.0)
        body.acceleration = body.move = (0.0, 0.0, 0.0)
        if kind == STATIC:
            body.velocity = (0.0, 0.0)
            body.angular_velocity = 0.0
            if body.awake:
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
    def change_solver(self, solver: Any) -> None:
        """Take other settings. Stiffer contacts sink less. The rest is overlap, to be undone with no speed."""
        kept = stiffness_of(self.state.solver) / stiffness_of(solver) if isinstance(solver, SoftSolver) else 1.0
        self.state.solver = solver
        self.disturb_all()
        for pair in self.all_pairs():
            if pair.is_solid() and kept < 1.0:
                pair.ignored_overlap += (1.0 - kept) * max(-pair.least_end_gap() - pair.ignored_overlap, 0.0)
                pair.recycle_budget = 0.0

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
            self.end_events.extend(end_events_of(ended, self.handles))
            self.mentioned = None

    @cfunc
    def refilter(self, body: BodyState, proxies: list[Proxy]) -> None:
        """Take in a change to what these proxies of the body may touch."""
        self.registry = None
        self.islands.disturb_touching(body, proxies)
        for proxy in proxies:
            self.contacts.refile_proxy(proxy)
        self.close_pairs(proxies, every=False)
        self.islands.wake_around(body, proxies)

    @cfunc
    def refilter_between(self, a: BodyState, b: BodyState) -> None:
        """Take in a change to whether two bodies may touch. One may be a whole level, so go through the other."""
        if len(a.proxies) > 0 and len(b.proxies) > 0:
            self.close_pairs((a if has_fewer_pairs(a, b) else b).proxies, every=False)
            self.islands.disturb(a)
            self.islands.disturb(b)

    @cfunc
    def ignore_layers(self, a: str, b: str, on: bool) -> None:
        filter = self.contacts.filter
        if not set_ignored(filter.layers, a, b, on):
            return
        self.registry = None
        unnumbered = {a, b} - filter.numbers.keys()
        filter.number_layers([a, b])
        self.refile_layers(unnumbered & filter.numbers.keys())
        shapes = self.layers().shapes_in({self.layers().rarer(a, b)})
        if not on and STATIC in [shape.body.kind for shape in shapes]:
            shapes = self.layers().shapes_in({a, b})  # only what moves searches for new pairs
        for shape in shapes:
            if on:
                self.close_pairs(shape.proxies, every=False)
            elif shape.body.kind != STATIC:
                self.refilter(shape.body, shape.proxies)

    @cfunc
    def bits_of_layers(self, layers: set[str]) -> int:
        """Give the bits by which the trees know these layers. One that a query names gets its own, if it can."""
        filter = self.contacts.filter
        bits: int = 0
        for layer in layers:
            if filter.number_of(layer) == 0 and len(filter.numbers) < MOST_NUMBERS_FOR_QUERIES:
                filter.give_number(layer)
                self.refile_layers({layer})
            bits |= layer_bit(filter.number_of(layer))
        return bits

    @cfunc
    def refile_layers(self, layers: set[str]) -> None:
        for shape in self.layers().shapes_in(layers):
            for proxy in shape.proxies:
                self.contacts.refile_proxy(proxy)

    @hot
    def note_edit(self, body: BodyState) -> None:
        """Take in that a body or one of its shapes is about to change. The registry has a record of the static ones."""
        if body.kind == STATIC:
            self.registry = None

    @cfunc
    def ignore_bodies(self, a: BodyState, b: BodyState, on: bool) -> None:
        if set_ignored(self.contacts.filter.bodies, a.id, b.id, on):
            self.registry = None
            self.refilter_between(a, b)

    @cfunc
    def mix_layers(self, a: str, b: str, friction: Any, restitution: Any) -> None:
        if self.contacts.filter.set_mix(a, b, friction, restitution):
            self.registry = None
            for shape in self.layers().shapes_in({self.layers().rarer(a, b)}):
                for proxy in shape.proxies:
                    for pair in proxy.pairs:
                        if {pair.a.shape.layer, pair.b.shape.layer} == {a, b}:
                            self.contacts.mix(pair)
                            if not pair.is_blank():
                                self.islands.disturb(pair.body_a)
                                self.islands.disturb(pair.body_b)

    @cfunc
    def set_layer(self, shape: ShapeState, layer: str) -> None:
        if shape.alive and self.layer_index is not None:
            self.layer_index.remove(shape)
        shape.layer = layer
        if shape.alive and self.layer_index is not None:
            self.layer_index.add(shape)
        if shape.alive:
            self.refilter(shape.body, shape.proxies)

    @cfunc
    def layers(self) -> LayerIndex:
        if self.layer_index is None:
            self.layer_index = LayerIndex(self.bodies.values())
        return self.layer_index

    @cfunc
    def all_pairs(self) -> list[ContactPair]:
        pairs: list[ContactPair] = []
        body: BodyState
        for body in self.bodies.values():
            for proxy in body.proxies:
                for pair in proxy.pairs:
                    if pair.a is proxy:
                        pairs.append(pair)
        return pairs

    @cfunc
    def abandon_step(self) -> None:
        """Forget all that a refused step had found. Its pipeline goes whole, so that no list of it is missed."""
        self.solver_settings = None
        self.sensors = SensorPhase(self.contacts)
        del self.islands.drives.started[:]
        for body in self.islands.awake:
            body.clear_scratch()
            self.place_at_rest(body)
            for joint in body.joints:
                joint.clear_scratch()
        for pair in self.contacts.active:
            pair.clear_scratch()


@cfunc
def has_fewer_pairs(a: BodyState, b: BodyState) -> bool:
    """Whether it is the quicker to go through, by its proxies and their pairs. Neither is counted beyond the other."""
    in_a: int = 0
    in_b: int = 0
    cost_a: int = 0
    cost_b: int = 0
    while True:
        if cost_a <= cost_b:
            if in_a == len(a.proxies):
                return True
            cost_a += 1 + len(a.proxies[in_a].pairs)
            in_a += 1
        else:
            if in_b == len(b.proxies):
                return False
            cost_b += 1 + len(b.proxies[in_b].pairs)
            in_b += 1


@cfunc
def stiffness_of(solver: Any) -> float:
    """Give how stiff a solver's contacts are, in proportion. LiteSolver's overlap is no spring at all."""
    return float(solver.substeps**2) if isinstance(solver, SoftSolver) else 0.0
