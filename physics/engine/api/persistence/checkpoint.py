"""Checkpoint: a simulation's state at one moment. Snapshots put one back in place, and copies into a new world.

It holds only facts. Lists, trees and colours are rebuilt from those in an order that does not depend on history.
"""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint, ends_of
from physics.engine.api.shape import Shape
from physics.engine.contacts.events import EndEvent
from physics.engine.contacts.manager import ContactManager
from physics.engine.core.native import cclass, cfunc, hot, kernel
from physics.engine.core.record import Tape
from physics.engine.registry import Members, Registry, new_registry, shapes_of
from physics.engine.simulation import Simulation
from physics.engine.state.body import NO_JOINTS, STATIC, BodyState
from physics.engine.state.contact import ContactPair
from physics.engine.state.joint import JointState
from physics.engine.state.shape import NO_KEY, Proxy, ShapeState


@cclass
class Checkpoint:
    registry: Registry
    tape: Tape  # the marked fields of the world, its moving members and the pairs
    paired: list[Proxy]  # two for each pair that is not blank, in the order of the tape
    end_events: list[EndEvent]
    data: list[Any]  # of the moving members


@cfunc
def registry_of(simulation: Simulation) -> Registry:
    registry = simulation.registry
    if registry is None:
        bodies: list[BodyState] = list(simulation.bodies.values())
        members = Members(bodies, shapes_of(bodies), list(simulation.joints.values()), simulation.handles)
        static_ids = {body.id for body in bodies if body.kind == STATIC}
        registry = new_registry(members, static_ids, simulation.contacts.filter.copy())
        registry.scenery_tape = Tape()
        registry.scenery.transfer(registry.scenery_tape)
        registry.scenery_data = exchange_data(registry.scenery, None)
        simulation.registry = registry
    return registry


@hot
def take_checkpoint(simulation: Simulation) -> Checkpoint:
    simulation.measure_bodies()
    checkpoint = Checkpoint()
    registry = registry_of(simulation)
    tape = Tape()
    checkpoint.registry = registry
    checkpoint.tape = tape
    checkpoint.end_events = simulation.end_events[:]
    checkpoint.data = exchange_data(registry.moving, None)
    checkpoint.paired = []
    simulation.state.transfer(tape)
    registry.moving.transfer(tape)
    for shape in registry.moving.shapes:
        for proxy in shape.proxies:
            for pair in proxy.pairs:
                if is_first_mover(proxy, pair) and not pair.is_blank():
                    checkpoint.paired.append(pair.a)
                    checkpoint.paired.append(pair.b)
                    pair.transfer(tape)
    return checkpoint


@kernel
def is_first_mover(proxy: Proxy, pair: ContactPair) -> bool:
    """Whether the proxy is the first of the pair that is not static. Every pair has one."""
    return pair.a is proxy or pair.body_a.kind == STATIC


@hot
def exchange_data(members: Members, new: list[Any] | None) -> list[Any]:
    """List the `data` of the members, in the order of their handles. If `new` is given, they then get that."""
    old: list[Any] = []
    first_shape = len(members.bodies)
    first_joint = first_shape + len(members.shapes)
    for i in range(first_shape):
        body: Body = members.handles[i]
        old.append(body._data)
        if new is not None:
            body._data = new[i]
    for i in range(first_shape, first_joint):
        shape: Shape = members.handles[i]
        old.append(shape._data)
        if new is not None:
            shape._data = new[i]
    for i in range(first_joint, len(members.handles)):
        joint: Joint = members.handles[i]
        old.append(joint._data)
        if new is not None:
            joint._data = new[i]
    return old


@hot
def restore_checkpoint(simulation: Simulation, checkpoint: Checkpoint) -> list[Any]:
    """Put the simulation back as the checkpoint has it.

    Returns the `data` that it has replaced. Letting go of that can run any code, so the caller does it last.
    """
    replaced: list[Any] = [simulation.end_events, simulation.mentioned, simulation.registry]
    simulation.mentioned = None
    registry = checkpoint.registry
    tape = checkpoint.tape.reader()
    contacts = simulation.contacts
    simulation.measure_bodies()
    edited = simulation.registry is not registry
    if edited:
        replaced.append(restore_members(simulation, registry))
        replaced.append(exchange_data(registry.scenery, registry.scenery_data))
        registry.scenery.transfer(registry.scenery_tape.reader())
    replaced.append(exchange_data(registry.moving, checkpoint.data))
    simulation.state.transfer(tape)
    registry.moving.transfer(tape)
    if edited:
        replaced.append(restore_ends(simulation, registry))

    for body in registry.members.bodies if edited else registry.moving.bodies:
        body.put(body.pose, body.angle)
        if body.awake and body.slot == 0:
            simulation.islands.activate(body)
        elif body.slot != 0 and not body.awake:
            simulation.islands.deactivate(body)
        if edited:
            body.compute_mass(simulation.state.meter)
            restore_proxies(contacts, body)
        simulation.place_at_rest(body)
    for joint in registry.moving.joints:
        simulation.retune(joint)

    for shape in registry.moving.shapes:
        for proxy in shape.proxies:
            for pair in proxy.pairs:
                if is_first_mover(proxy, pair):
                    pair.clear()
                    contacts.mix(pair)
    for i in range(0, len(checkpoint.paired), 2):
        contacts.find_or_open(checkpoint.paired[i], checkpoint.paired[i + 1]).transfer(tape)
    simulation.registry = registry
    simulation.end_events = checkpoint.end_events[:]
    return replaced


@cfunc
def restore_members(simulation: Simulation, registry: Registry) -> list[Any]:
    """Remove what was added since, and bring back what was removed. Every pair is closed, to be found again.

    Returns what the caller must let go of last.
    """
    members = registry.members
    replaced: list[Any] = []
    for i in range(len(members.bodies)):
        revived: Body = members.handles[i]
        if revived._left is not None:  # a shape that it does not bring back needs a handle to be freed by
            replaced.append((revived.shapes, revived._left))
            revived._left = None
    filed = retire_members(simulation)
    contacts = simulation.contacts
    contacts.filter = registry.filter.copy()
    simulation.bodies = {}
    simulation.joints = {}
    simulation.body_tuple = None
    simulation.layer_index = None
    simulation.handles.update(zip(members.records(), members.handles, strict=True))
    for body in members.bodies:
        body.alive = True
        body.proxies = []
        simulation.bodies[body.id] = body
    for i in range(len(members.shapes)):
        shape = members.shapes[i]
        if shape.proxies is not registry.proxies[i]:
            for proxy in shape.proxies:
                if proxy.key != NO_KEY:
                    contacts.remove_proxy(proxy)
        shape.alive = True
        shape.geometry = registry.geometries[i]
        shape.proxies = registry.proxies[i]
        shape.body.proxies.extend(shape.proxies)
    for joint in members.joints:
        joint.alive = True
        simulation.joints[joint.id] = joint
    for proxy in filed:
        if proxy.key != NO_KEY and not proxy.shape.alive:
            contacts.remove_proxy(proxy)
    return replaced


@cfunc
def retire_members(simulation: Simulation) -> list[Proxy]:
    """Close every pair, and mark every member as removed. Returns their proxies, which stay in the trees for now."""
    contacts = simulation.contacts
    islands = simulation.islands
    for pair in simulation.all_pairs():
        contacts.close(pair)
    contacts.near = []
    contacts.active = []
    while islands.awake:
        islands.deactivate(islands.awake[-1])
    filed: list[Proxy] = []
    joint: JointState
    for joint in simulation.joints.values():
        joint.alive = False
        simulation.removed.append(joint)
        islands.mechanisms.note_joint(joint)
    body: BodyState
    for body in simulation.bodies.values():
        body.alive = False
        body.joints = NO_JOINTS
        body.idle_joints = NO_JOINTS
        simulation.removed.append(body)
        for proxy in body.proxies:
            proxy.shape.alive = False
            simulation.removed.append(proxy.shape)
            filed.append(proxy)
    return filed


@cfunc
def restore_ends(simulation: Simulation, registry: Registry) -> list[Any]:
    """Put each joint back on its bodies, once it is known which are enabled. Returns the bodies that it was on."""
    replaced: list[Any] = []
    for i in range(len(registry.ends)):
        joint: Joint = simulation.handles[registry.members.joints[i]]
        ends = registry.ends[i]
        replaced.append(ends_of(joint))
        joint._set_ends(simulation.handles[ends[0]], simulation.handles[ends[1]] if len(ends) == 2 else None)
        joint._record.attach()
    return replaced


@cfunc
def restore_proxies(contacts: ContactManager, body: BodyState) -> None:
    for proxy in body.proxies:
        contacts.refile_proxy(proxy)
        contacts.note_features(proxy)
        if body.kind != STATIC:
            contacts.broad_phase.renew(proxy.key)


@cfunc
def contents(simulation: Simulation) -> dict[BodyState, list[ShapeState]]:
    """What a copy or a file holds: the bodies and shapes, then removed ones that the next events will mention."""
    body: BodyState
    found = {}
    for body in simulation.bodies.values():
        found[body] = dict.fromkeys(body.shapes())
    for end_event in simulation.end_events:
        for shape in [end_event.a, end_event.b]:
            if shape.body not in found:
                found[shape.body] = dict.fromkeys(shape.body.shapes())
            found[shape.body][shape] = None
    return {key: list(shapes) for key, shapes in found.items()}


@cfunc
def handles_of_contents(simulation: Simulation) -> dict[Any, Any]:
    """Give the handle of each record in `contents`, and of each joint."""
    found = dict(simulation.handles)
    record: ShapeState
    for end_event in simulation.end_events:
        for record, shape in [(end_event.a, end_event.handle_a), (end_event.b, end_event.handle_b)]:
            found[record] = shape
            if record.body not in found:
                found[record.body] = shape.body
                found.update(zip(record.body.shapes(), shape.body.shapes, strict=True))
    return found
