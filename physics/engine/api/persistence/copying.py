"""How `copy` and `pickle` treat a world and the things in it.

A world goes as an image: which members it has, and a checkpoint's tape. A body, shape or joint goes as its world and
its number there. So a game object that holds a world and some of its bodies comes back holding the new world and that
world's own bodies. Whatever is the user's, such as `data`, is set last, because it may refer back to the world.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from physics.engine.api.body import Body, new_body
from physics.engine.api.joints.joint import Joint, ends_of, joint_kinds, kind_of_joint
from physics.engine.api.ownership import disown_removed
from physics.engine.api.persistence.checkpoint import (
    Checkpoint,
    contents,
    handles_of_contents,
    restore_checkpoint,
    take_checkpoint,
)
from physics.engine.api.shape import Shape, entered, handle_of, new_shape
from physics.engine.api.snapshot import Snapshot
from physics.engine.api.world import World, new_world, record_of
from physics.engine.contacts.events import EndEvent
from physics.engine.contacts.filters import Filter
from physics.engine.core.native import cfunc
from physics.engine.core.portable import portable
from physics.engine.core.record import Record, Tape, tape_of
from physics.engine.registry import Members, new_registry, shapes_of
from physics.engine.simulation import Simulation
from physics.engine.state.body import STATIC, BodyState
from physics.engine.state.joint import JointState
from physics.engine.state.shape import ShapeState, new_proxies


class Image(NamedTuple):
    meter: Any
    serial: Any
    bodies: Any  # as from `outline_body`
    joints: Any  # as from `outline_joint`
    state: Any  # as from `packed_checkpoint`
    end_events: Any  # the serials of their shapes
    removed_tape: Any  # of the removed bodies and shapes, and the end events


@cfunc
def packed(records: list[Record]) -> Any:
    tape = Tape()
    for record in records:
        record.transfer(tape)
    return tape.written(), tape.objects


@cfunc
def unpack(records: list[Record], numbers_and_things: Any) -> None:
    tape = tape_of(numbers_and_things[0], numbers_and_things[1], cache_only=False)
    for record in records:
        record.transfer(tape)


@cfunc
def outline_body(body: BodyState, shapes: list[ShapeState]) -> Any:
    own = set(body.shapes())
    return body.id, body.alive, [(shape.serial, shape.geometry, shape in own) for shape in shapes]


@cfunc
def body_from_outline(world: World, outline: Any, shapes: dict[int, ShapeState]) -> BodyState:
    """A body that is not alive yet, and has none of its marked fields. Its shapes are added to `shapes`."""
    handle = new_body(world, STATIC, (0.0, 0.0), 0.0)
    body = handle._record
    body.id = outline[0]
    world._simulation.handles[body] = handle
    for serial, geometry, is_own in outline[2]:
        shape = shapes[serial] = entered([new_shape(handle, geometry)])[0]
        shape.serial = serial
        if is_own:
            body.proxies.extend(shape.proxies)
    return body


@cfunc
def outline_joint(joint: Joint) -> Any:
    """Describe a joint's class, id and bodies. Our own classes go by name: the other build may read the pickle."""
    kind = kind_of_joint(joint)
    own_class = type(joint)
    ids = [body.id for body in ends_of(joint)]
    return kind.__name__, (None if own_class is kind else own_class), joint._record.id, ids


@cfunc
def joint_from_outline(outline: Any, ends: list[Any], kinds: dict[str, Any]) -> Joint:
    kind = kinds[outline[0]]
    joint: Joint = kind.__new__(outline[1] or kind)
    joint._adopt(ends[0], ends[1] if len(ends) == 2 else None)
    joint._record.id = outline[2]
    return joint


@cfunc
def image_of(world: World) -> tuple[Any, Any]:
    """The image, and what is the user's."""
    simulation = world._idle()
    members = contents(simulation)
    checkpoint = take_checkpoint(simulation)
    registry = checkpoint.registry
    joints: list[Joint] = [simulation.handles[record] for record in registry.members.joints]
    image = Image(
        simulation.state.meter,
        simulation.serial,
        [outline_body(body, shapes) for body, shapes in members.items()],
        [outline_joint(joint) for joint in joints],
        packed_checkpoint(checkpoint),
        [(end_event.a.serial, end_event.b.serial) for end_event in checkpoint.end_events],
        packed(removed_among(members) + checkpoint.end_events),
    )
    states = [joint.__getstate__() for joint in joints]
    data = [handle.data for handle in handles_among(members, simulation)] + [joint._data for joint in joints]
    return tuple(image), (data, states, world.__getstate__())


@cfunc
def handles_among(members: dict[BodyState, list[ShapeState]], simulation: Simulation) -> list[Any]:
    handles = handles_of_contents(simulation)
    return [handles[record] for body, shapes in members.items() for record in [body, *shapes]]


@cfunc
def removed_among(members: dict[BodyState, list[ShapeState]]) -> list[Record]:
    removed: list[Record] = []
    body: BodyState
    shape: ShapeState
    for body in members:
        if not body.alive:
            removed.append(body)
        for shape in members[body]:
            if not shape.alive:
                removed.append(shape)
    return removed


@portable
def world_from_image(fields: Any, subclass: Any) -> World:
    image = Image(*fields)
    world = new_world(subclass or World, fields[0])
    simulation = world._simulation
    shapes: dict[int, ShapeState] = {}
    bodies: list[BodyState] = [body_from_outline(world, outline, shapes) for outline in image.bodies]
    live: list[BodyState] = [bodies[i] for i in range(len(bodies)) if image.bodies[i][1]]
    handles = {body.id: simulation.handles[body] for body in live}
    kinds = joint_kinds()
    joints: list[JointState] = []
    for outline in image.joints:
        joint = joint_from_outline(outline, [handles[id] for id in outline[3]], kinds)
        simulation.handles[joint._record] = joint
        joints.append(joint._record)
    checkpoint = unpacked_checkpoint(Members(live, shapes_of(live), joints, simulation.handles), {}, image.state)
    checkpoint.end_events = [
        EndEvent().filled(shapes[a], shapes[b], (0.0, 0.0), (0.0, 0.0), simulation.handles) for a, b in image.end_events
    ]
    restore_checkpoint(simulation, checkpoint)
    simulation.serial = image.serial

    unpack(removed_among(contents(simulation)) + checkpoint.end_events, image.removed_tape)
    for body in bodies[len(live) :]:
        body.compute_mass(image.meter)
    simulation.removed += removed_among(contents(simulation))
    disown_removed(simulation)
    return world


@cfunc
def packed_checkpoint(checkpoint: Checkpoint) -> Any:
    """Give as plain values all of a checkpoint but its members, their `data` and its end events."""
    registry = checkpoint.registry
    return (
        (registry.filter.layers, registry.filter.bodies, registry.filter.mixes),
        {body.id for body in registry.scenery.bodies},
        [ids_of(ends) for ends in registry.ends],
        (registry.scenery_tape.written(), registry.scenery_tape.objects),
        (checkpoint.tape.written(), checkpoint.tape.objects),
        [(proxy.shape.serial, proxy.index) for proxy in checkpoint.paired],
    )


@cfunc
def ids_of(bodies: list[BodyState]) -> list[int]:
    return [body.id for body in bodies]


@cfunc
def unpacked_checkpoint(members: Members, geometries: dict[int, Any], state: Any) -> Checkpoint:
    """The reverse. `geometries` has, by the index of the shape, those that have been replaced since."""
    filter, static_ids, ends, scenery_tape, tape, paired = state
    registry = new_registry(members, static_ids, Filter(*filter))
    by_id = {body.id: body for body in members.bodies}
    registry.ends = [[by_id[id] for id in ids] for ids in ends]
    for index, geometry in geometries.items():
        registry.geometries[index] = geometry
        registry.proxies[index] = new_proxies(members.shapes[index], geometry)
    registry.scenery_tape = tape_of(scenery_tape[0], scenery_tape[1], cache_only=False)
    registry.scenery_data = [None] * len(registry.scenery.handles)
    proxies = {members.shapes[i].serial: registry.proxies[i] for i in range(len(members.shapes))}
    checkpoint = Checkpoint()
    checkpoint.registry = registry
    checkpoint.data = [None] * len(registry.moving.handles)
    checkpoint.tape = tape_of(tape[0], tape[1], cache_only=False)
    checkpoint.paired = [proxies[serial][index] for serial, index in paired]
    return checkpoint


@cfunc
def reduce_snapshot(snapshot: Snapshot) -> tuple[Any, ...]:
    """A snapshot goes as its world and its members, whether or not they are still in that, and its state."""
    checkpoint = snapshot._checkpoint
    registry = checkpoint.registry
    shapes = registry.members.shapes
    geometries = {i: registry.geometries[i] for i in range(len(shapes)) if shapes[i].proxies is not registry.proxies[i]}
    ended = [(event.handle_a, event.handle_b, event.point, event.normal) for event in checkpoint.end_events]
    arguments = snapshot._world, registry.members.handles, geometries, packed_checkpoint(checkpoint), ended
    return snapshot_from, arguments, (registry.scenery_data, checkpoint.data)


@portable
def snapshot_from(world: World, handles: list[Any], geometries: Any, state: Any, ended: Any) -> Snapshot:
    by_record = {record_of(handle): handle for handle in [*handles, *[end for event in ended for end in event[:2]]]}
    records = [record_of(handle) for handle in handles]
    bodies = [record for record in records if isinstance(record, BodyState)]
    shapes = [record for record in records if isinstance(record, ShapeState)]
    members = Members(bodies, shapes, records[len(bodies) + len(shapes) :], by_record)
    snapshot: Snapshot = Snapshot.__new__(Snapshot)
    snapshot._world = world
    snapshot._checkpoint = unpacked_checkpoint(members, geometries, state)
    snapshot._checkpoint.end_events = [
        EndEvent().filled(record_of(a), record_of(b), point, normal, by_record) for a, b, point, normal in ended
    ]
    return snapshot


@portable
def finish_world(world: World, users: Any) -> None:
    twin: World = world
    data, joint_states, state = users
    handles = handles_among(contents(twin._simulation), twin._simulation)
    for handle, value in zip(handles, data, strict=False):
        handle.data = value
    joint: Joint
    joints = [twin._simulation.handles[record] for record in twin._simulation.joints.values()]
    for joint, value, joint_state in zip(joints, data[len(handles) :], joint_states, strict=True):
        joint._data = value
        finish_handle(joint, joint_state)
    finish_handle(world, state)


@cfunc
def finish_handle(handle: Any, state: Any) -> None:
    if state is not None:
        handle.__setstate__(state)


@cfunc
def reduce_world(world: World) -> tuple[Any, ...]:
    image, users = image_of(world)
    return world_from_image, (image, None if type(world) is World else type(world)), users, None, None, finish_world


@cfunc
def copy_world(world: World, memo: Any) -> Any:
    """Copy a world through its image. With a memo, what is the user's is copied deeply."""
    image, users = image_of(world)
    twin = world_from_image(image, type(world))
    if memo is not None:
        from copy import deepcopy

        memo[id(world)] = twin
        users = deepcopy(users, memo)
    finish_world(twin, users)
    return twin


@cfunc
def copy_member(member: Any, memo: Any) -> Any:
    """Copy a body, shape or joint deeply. Copying its world may already do so, if some `data` there refers to it."""
    from copy import deepcopy

    make, arguments, *state = member.__reduce__()
    arguments = deepcopy(arguments, memo)
    if id(member) not in memo:
        memo[id(member)] = make(*arguments)
        finish_handle(memo[id(member)], deepcopy(state[0], memo) if state else None)
    return memo[id(member)]


@cfunc
def mentioned_shapes(simulation: Simulation) -> Any:
    """Index the shapes that the next events will mention, by serial and by body. A copy has them, even if removed."""
    if simulation.mentioned is None:
        found = {}
        for end_event in simulation.end_events:
            found[end_event.a.serial] = end_event.handle_a
            found[end_event.b.serial] = end_event.handle_b
        simulation.mentioned = found | {shape.body: shape for shape in found.values()}
    return simulation.mentioned


@cfunc
def reduce_body(body: Body) -> tuple[Any, ...]:
    record = body._record
    world = body._world
    if record.alive:
        return find_member, (world, "body", record.id)
    if body in mentioned_shapes(world._simulation):
        return getattr, (mentioned_shapes(world._simulation)[body], "body")
    shapes = record.shapes()
    outline = outline_body(record, shapes)
    data = [body._data, *[shape.data for shape in body.shapes]]
    return removed_body, (world, outline, packed([record, *shapes])), data


@cfunc
def reduce_shape(shape: Shape) -> tuple[Any, ...]:
    record = shape._record
    body = shape._body
    if not record.alive and record.serial in mentioned_shapes(body._world._simulation):
        return find_member, (body._world, "mentioned", record.serial)
    if record.body.has_shape(record):
        return find_member, (body, "shape", record.body.find_shape(record.serial))
    return removed_shape, (body, record.serial, record.geometry, packed([record])), [shape._data]


@cfunc
def reduce_joint(handle: Joint) -> tuple[Any, ...]:
    joint = handle._record
    if joint.alive:
        return find_member, (handle._world, "joint", joint.id)
    return loose_joint, (outline_joint(handle), ends_of(handle), packed([joint]), handle._data), handle.__getstate__()


@portable
def find_member(owner: Any, what: str, number: int) -> Any:
    if what == "shape":
        body: Body = owner
        return handle_of(body, body._record.proxies[number].shape)
    world: World = owner
    if what == "body":
        return world._simulation.handles[world._simulation.bodies[number]]
    if what == "joint":
        return world._simulation.handles[world._simulation.joints[number]]
    return mentioned_shapes(world._simulation)[number]


@portable
def removed_body(owner: World, outline: Any, fields: Any) -> Any:
    world: World = owner
    shapes: dict[int, ShapeState] = {}
    body = body_from_outline(world, outline, shapes)
    unpack([body, *shapes.values()], fields)
    body.compute_mass(world._simulation.state.meter)
    handle = world._simulation.handles[body]
    world._simulation.removed.append(body)
    disown_removed(world._simulation)
    return handle


@portable
def removed_shape(body: Body, serial: int, geometry: Any, fields: Any) -> Shape:
    shape = new_shape(body, geometry)
    shape._record.serial = serial
    unpack([shape._record], fields)
    return shape


@portable
def loose_joint(outline: Any, ends: list[Any], fields: Any, data: Any) -> Any:
    """One that has not been added yet, or has been removed."""
    joint = joint_from_outline(outline, ends, joint_kinds())
    unpack([joint._record], fields)
    joint._data = data
    return joint
