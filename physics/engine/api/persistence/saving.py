"""From a world to a document: dicts and lists with the keys of docs/file-format.md.

Geometry, solvers, motors, springs, fields and `data` stay the objects that they are.
"""

from __future__ import annotations

from operator import itemgetter
from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint, kind_of_joint
from physics.engine.api.persistence.checkpoint import contents, handles_of_contents
from physics.engine.api.shape import SHAPE_SETTINGS
from physics.engine.api.world import World
from physics.engine.core.native import cfunc
from physics.engine.core.record import Record, Tape, public_attributes
from physics.engine.core.vec import origin_of
from physics.engine.simulation import Simulation
from physics.engine.state.body import STATIC, BodyState
from physics.engine.state.contact import HOLDING, UNDECIDED, in_order
from physics.engine.state.shape import ShapeState
from physics.engine.state.world import WorldState
from physics.values.documents import keywords_of
from physics.values.geometry import Polygon

# The arguments that place a joint. A saved one has "local" in their stead.
PLACING = ("anchor", "anchor_a", "anchor_b", "axis")


@cfunc
def changed(thing: Any, blank: Any, names: list[str]) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names if getattr(thing, name) != getattr(blank, name)}


@cfunc
def describe(world: World, blank: Body) -> dict[str, Any]:
    """Make the world's document. `blank` is a body of another world, with one shape and every default."""
    simulation = world._idle()
    simulation.measure_bodies()
    members = contents(simulation)
    handles = handles_of_contents(simulation)
    filter = simulation.contacts.filter
    index_of = {body: index for index, body in enumerate(members)}
    places = {shape: [index_of[body], index] for body in members for index, shape in enumerate(members[body])}
    layers = sorted([[a, b] for a, others in filter.layers.items() for b in others if a <= b])
    ids = sorted([[one, other] for one, others in filter.bodies.items() for other in others if one < other])
    mixes = sorted([(key, mix) for key, mix in filter.mixes.items() if key[0] <= key[1]], key=itemgetter(0))
    document: dict[str, Any] = {
        "units_per_meter": simulation.state.meter,
        **{name: getattr(World, name).__get__(world) for name in public_attributes(WorldState, World)},
        "unstepped_time": simulation.state.unstepped_time,
        "next_id": simulation.state.next_id,
        "next_joint_id": simulation.state.last_joint_id + 1,
        "bodies": [describe_body(body, shapes, handles, blank) for body, shapes in members.items()],
        "joints": [describe_joint(handles[joint], index_of) for joint in simulation.joints.values()],
        "ignore": layers + [[index_of[simulation.bodies[id]] for id in pair] for pair in ids],
        "mix": [{"layers": key, "friction": mix[0], "restitution": mix[1]} for key, mix in mixes],
        "pairs": [
            {"a": places[a], "b": places[b], "touching": touching} | ({"one_way": side} if side else {})
            for (a, b), (touching, side) in touching_shapes(simulation).items()
        ],
        "ended": [
            {"a": places[end_event.a], "b": places[end_event.b], "normal": end_event.normal, "point": end_event.point}
            for end_event in simulation.end_events
        ],
        "cache": describe_cache(simulation, places),
    }
    return document


@cfunc
def describe_body(body: BodyState, shapes: list[ShapeState], handles: dict[Any, Any], blank: Body) -> dict[str, Any]:
    entry = {"id": body.id, "position": origin_of(body.pose), "angle": body.angle}
    entry |= {"velocity": body.velocity, "angular_velocity": body.angular_velocity}
    entry |= changed(handles[body], blank, public_attributes(BodyState, Body))
    hidden = {
        "mass": body.given_mass,
        "inertia": body.given_inertia,
        "rest_time": body.rest_time if body.awake else 0.0,
        "force": (body.force[0], body.force[1]),
        "torque": body.force[2],
        "step_force": (body.step_force[0], body.step_force[1]),
        "step_torque": body.step_force[2],
        "pending_impulse": (body.pending_impulse[0], body.pending_impulse[1]),
        "pending_angular_impulse": body.pending_impulse[2],
    }
    entry |= {name: value for name, value in hidden.items() if value not in (0.0, (0.0, 0.0))}
    document: dict[str, Any] = entry
    if not body.alive:
        document["alive"] = False
    elif not body.awake and body.kind != STATIC and body.enabled:
        document["awake"] = False
    if body.given_center is not None:
        document["local_center"] = body.given_center
    if handles[body].data is not None:
        document["data"] = handles[body].data
    own = set(body.shapes())
    plain = blank.shapes[0]
    document["shapes"] = [
        {"geometry": shape.geometry}
        | changed(handles[shape], plain, SHAPE_SETTINGS)
        | ({} if handles[shape].data is None else {"data": handles[shape].data})
        | ({} if shape in own else {"alive": False})
        for shape in shapes
    ]
    return document


@cfunc
def describe_joint(handle: Joint, index_of: dict[BodyState, int]) -> dict[str, Any]:
    joint = handle._record
    kind = kind_of_joint(handle)
    entry: dict[str, Any] = {"id": joint.id, "type": kind.__name__}
    for name in keywords_of(kind):
        if name in ("a", "body"):
            entry[name] = index_of[joint.bodies()[0]]
        elif name == "b":
            entry[name] = None if joint.to_world else index_of[joint.held]
        elif name not in PLACING and name != "angle":
            entry[name] = getattr(kind, name).__get__(handle)
    entry["local"] = {
        "anchor_a": joint.held_anchor if joint.to_world else joint.base_anchor,
        "anchor_b": joint.base_anchor if joint.to_world else joint.held_anchor,
        "angle": joint.reference_angle,
    }
    if "axis" in keywords_of(kind):
        entry["local"]["axis"] = joint.axis
    return entry


@cfunc
def touching_shapes(simulation: Simulation) -> dict[Any, list[Any]]:
    """Tell for each pair of shapes whether it touches, and what it has decided about a one-way shape."""
    found: dict[Any, list[Any]] = {}
    for pair in in_order(simulation.all_pairs()):
        if pair.touching or pair.side != UNDECIDED:
            entry = found.setdefault((pair.a.shape, pair.b.shape), [False, None])
            entry[0] = entry[0] or bool(pair.touching)
            if pair.side != UNDECIDED and entry[1] != "passing":
                entry[1] = "holding" if pair.side == HOLDING else "passing"
    return found


@cfunc
def cached_records(simulation: Simulation) -> list[Record]:
    return [simulation.state, *simulation.bodies.values(), *simulation.joints.values()]


@cfunc
def cached_numbers(record: Record) -> list[float]:
    tape = Tape()
    tape.cache_only = True
    record.transfer(tape)
    return tape.written()


@cfunc
def describe_cache(simulation: Simulation, places: dict[ShapeState, list[int]]) -> dict[str, Any]:
    pairs = [
        [*places[pair.a.shape], pair.a.index, *places[pair.b.shape], pair.b.index, cached_numbers(pair)]
        for pair in in_order(simulation.all_pairs())
        if not pair.is_blank()
    ]
    # Another release might cut a concave polygon differently.
    shape: ShapeState
    pieces = []
    for shape in places:
        if isinstance(shape.geometry, Polygon) and len(shape.proxies) > 1:
            numbers = {point: index for index, point in enumerate(shape.geometry._corners())}
            pieces.append([*places[shape], [[numbers[point] for point in piece] for piece in shape.geometry._pieces]])
    return {
        "pieces": pieces,
        "records": [cached_numbers(record) for record in cached_records(simulation)],
        "pairs": pairs,
    }
