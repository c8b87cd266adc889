"""Checkpoint: a simulation's state at one moment. Snapshots put one back in place, and copies into a new world.

It holds only facts. Lists, trees and colours are rebuilt from those in an order that does not depend on history.
"""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint
from physics.engine.api.shape import Shape
from physics.engine.contacts.events import EndEvent
from physics.engine.contacts.manager import ContactManager
from physics.engine.core.native import cclass, cfunc, hot
from physics.engine.core.record import Tape
from physics.engine.simulation import Registry, Simulation
from physics.engine.state.body import KINEMATIC, NO_JOINTS, STATIC, BodyState
from physics.engine.state.joint import JointState
from physics.engine.state.shape import NO_KEY, Proxy, ShapeState
from physics.engine.state.world import WorldState


@cclass
class Checkpoint:
    registry: Registry
    tape: Tape  # the marked fields of the world, the bodies, the shapes, the joints and the pairs
    paired: list[Proxy]  # two for each pair that is not blank, in the order of the tape
    end_events: list[EndEvent]
    data: list[Any]  # of each body, then of each shape, and then of each joint


@cfunc
def registry_of(simulation: Simulation) -> Registry:
    registry = simulation.registry
    if registry is None:
        registry = Registry()
        registry.bodies = list(simulation.bodies.values())
        registry.joints = list(simulation.joints.values())
        registry.filter = simulation.contacts.filter.copy()
        registry.list_shapes(simulation.handles)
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
    checkpoint.data = exchange_data(registry, None)
    checkpoint.paired = []
    transfer_members(simulation.state, registry, tape)
    for shape in registry.shapes:
        for proxy in shape.proxies:
            for pair in proxy.pairs:
                if pair.a is proxy and not pair.is_blank():
                    checkpoint.paired.append(pair.a)
                    checkpoint.paired.append(pair.b)
                    pair.transfer(tape)
    return checkpoint


@hot
def exchange_data(registry: Registry, new: list[Any] | None) -> list[Any]:
    """List the `data` of the members, in the order of `Registry.handles`. If `new` is given, they then get that."""
    old: list[Any] = []
    first_shape = len(registry.bodies)
    first_joint = first_shape + len(registry.shapes)
    for i in range(first_shape):
        body: Body = registry.handles[i]
        old.append(body._data)
        if new is not None:
            body._data = new[i]
    for i in range(first_shape, first_joint):
        shape: Shape = registry.handles[i]
        old.append(shape._data)
        if new is not None:
            shape._data = new[i]
    for i in range(first_joint, len(registry.handles)):
        joint: Joint = registry.handles[i]
        old.append(joint._data)
        if new is not None:
            joint._data = new[i]
    return old


@hot
def transfer_members(state: WorldState, registry: Registry, tape: Tape) -> None:
    state.transfer(tape)
    for body in registry.bodies:
        body.transfer(tape)
    for shape in registry.shapes:
        shape.transfer(tape)
    for joint in registry.joints:
        joint.transfer(tape)


@hot
def restore_checkpoint(simulation: Simulation, checkpoint: Checkpoint) -> list[Any]:
    """Put the simulation back as the checkpoint has it.

    Returns the `data` that it has replaced. Letting go of that can run any code, so the caller does it last.
    """
    replaced: list[Any] = [simulation.end_events, simulation.mentioned, simulation.registry]
    replaced.append(exchange_data(checkpoint.registry, checkpoint.data))
    simulation.mentioned = None
    registry = checkpoint.registry
    tape = checkpoint.tape.reader()
    contacts = simulation.contacts
    simulation.measure_bodies()
    edited = simulation.registry is not registry
    if edited:
        for i in range(len(registry.bodies)):
            revived: Body = registry.handles[i]
            if revived._left is not None:  # a shape that it does not bring back needs a handle to be freed by
                replaced.append((revived.shapes, revived._left))
                revived._left = None
        restore_members(simulation, registry)
    transfer_members(simulation.state, registry, tape)
    for body in registry.bodies:
        body.put(body.pose, body.angle)
        if body.awake and body.slot == 0:
            simulation.islands.activate(body)
        elif body.slot != 0 and not body.awake:
            simulation.islands.deactivate(body)
        if edited:
            body.compute_mass(simulation.state.meter)
            restore_proxies(contacts, body)
        simulation.place_at_rest(body)
    for joint in registry.joints:
        simulation.retune(joint)

    for shape in registry.shapes:
        for proxy in shape.proxies:
            for pair in proxy.pairs:
                if pair.a is proxy:
                    pair.clear()
                    contacts.mix(pair)
    for i in range(0, len(checkpoint.paired), 2):
        contacts.find_or_open(checkpoint.paired[i], checkpoint.paired[i + 1]).transfer(tape)
    simulation.registry = registry
    simulation.end_events = checkpoint.end_events[:]
    return replaced


@cfunc
def restore_members(simulation: Simulation, registry: Registry) -> None:
    """Remove what was added since, and bring back what was removed. Every pair is closed, to be found again."""
    contacts = simulation.contacts
    islands = simulation.islands
    for pair in simulation.all_pairs():
        contacts.close(pair)
    contacts.near = []
    contacts.active = []
    contacts.filter = registry.filter.copy()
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
        simulation.removed.append(body)
        for proxy in body.proxies:
            proxy.shape.alive = False
            simulation.removed.append(proxy.shape)
            filed.append(proxy)

    simulation.bodies = {}
    simulation.joints = {}
    simulation.body_tuple = simulation.by_layer = None
    simulation.handles.update(zip(registry.records(), registry.handles, strict=True))
    for body in registry.bodies:
        body.alive = True
        body.proxies = []
        simulation.bodies[body.id] = body
    for i in range(len(registry.shapes)):
        shape = registry.shapes[i]
        if shape.proxies is not registry.proxies[i]:
            for proxy in shape.proxies:
                if proxy.key != NO_KEY:
                    contacts.remove_proxy(proxy)
        shape.alive = True
        shape.geometry = registry.geometries[i]
        shape.proxies = registry.proxies[i]
        shape.body.proxies.extend(shape.proxies)
    for joint in registry.joints:
        joint.alive = True
        simulation.joints[joint.id] = joint
        for body in joint.bodies():
            body.add_joint(joint)
    for proxy in filed:
        if proxy.key != NO_KEY and not proxy.shape.alive:
            contacts.remove_proxy(proxy)


@cfunc
def restore_proxies(contacts: ContactManager, body: BodyState) -> None:
    for proxy in body.proxies:
        contacts.refile_proxy(proxy)
        contacts.has_kinematic |= body.kind == KINEMATIC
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
