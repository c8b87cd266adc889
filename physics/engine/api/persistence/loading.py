"""From a document to a world. Everything is checked, because it comes from a file."""

from __future__ import annotations

from os import PathLike
from reprlib import repr as brief
from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.joint import Joint, joint_kinds
from physics.engine.api.ownership import disown_removed
from physics.engine.api.persistence.saving import PLACING, cached_numbers, cached_records, touching_shapes
from physics.engine.api.shape import SHAPE_SETTINGS, entered, new_shapes, with_mass
from physics.engine.api.world import World
from physics.engine.collision.aabb import padded
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.collision.tree import ALL_LAYERS
from physics.engine.contacts.events import EndEvent
from physics.engine.contacts.manager import ContactManager
from physics.engine.core.force_fields import Attractor, Fluid, Gravity
from physics.engine.core.native import XYA, cfunc
from physics.engine.core.record import Record, public_attributes, tape_of
from physics.engine.core.settings import LiteSolver, Motor, SoftSolver, Spring
from physics.engine.core.tuning import HUGE, SLOP
from physics.engine.core.vec import norm, unit
from physics.engine.simulation import Simulation
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.contact import DROPPING, HOLDING, UNDECIDED, ContactPair
from physics.engine.state.joint import JointState
from physics.engine.state.shape import Proxy, ShapeState
from physics.engine.state.world import WorldState
from physics.values.checks import flag, in_range, not_negative, require_length, vector, vector_within
from physics.values.documents import (
    Place,
    checked_keys,
    chosen,
    each,
    geometries_in,
    ids_in,
    keywords_of,
    made,
    pick,
    recut,
    saved_pieces,
)
from physics.values.limits import HEAVIEST, LARGEST, LONGEST_STEP

UNIT_ROUNDING = 1e-12  # a saved axis this near to length 1 is kept to the bit
SECTIONS = (
    "version",
    "units_per_meter",
    "unstepped_time",
    "next_id",
    "next_joint_id",
    "bodies",
    "joints",
    "ignore",
    "mix",
    "pairs",
    "ended",
)
HIDDEN_STATE = (
    "rest_time",
    "force",
    "torque",
    "step_force",
    "step_torque",
    "pending_impulse",
    "pending_angular_impulse",
)


def load(path: str | PathLike[str]) -> World:
    """Open a world that `World.save` wrote, or that was written by hand. It runs no code from the file.

    A fault in the file raises a ValueError that names the place.
    """
    from physics.values.json_file import read

    world: World = read(path, rebuild)
    return world


def rebuild(document: Any, is_edited: Any) -> World:
    """Make the world that a document describes. One that was edited after it was saved is awake, as a new one is."""
    world = build_world(document)
    found = build_bodies(world, document)
    bodies = [body for body, _ in found]
    build_joints(world, document, bodies)
    build_filter(world, document, bodies)
    # Sleep comes after the edits above, which wake bodies.
    for (place, entry), body in zip(each(document, "bodies"), bodies, strict=True):
        with place:
            set_hidden_state(body, entry | {"awake": True, "rest_time": 0.0} if is_edited else entry)
    set_pairs(world._simulation, document, found)
    disown_removed(world._simulation)
    return world


@cfunc
def build_world(document: Any) -> World:
    """Make an empty world with the document's settings and clock."""
    settings = public_attributes(WorldState, World)
    checked_keys(document, (*settings, *SECTIONS, "cache"))
    world = World(units_per_meter=document.get("units_per_meter", 1.0))
    for name in settings:
        if name == "solver" and name in document:
            world.solver = made(document[name], name, SoftSolver, LiteSolver)
        elif name in document and name != "time" and (document[name] is not None or name in ("dt", "allow_sleep")):
            setattr(world, name, document[name])
    state = world._simulation.state
    state.time = in_range(document.get("time", 0.0), "time", 0.0, HEAVIEST)
    state.unstepped_time = in_range(document.get("unstepped_time", 0.0), "unstepped_time", 0.0, LONGEST_STEP)
    return world


@cfunc
def build_bodies(world: World, document: dict[str, Any]) -> list[Any]:
    """Add the bodies in the order of their ids. Returns each with its shapes, in the order of the document."""
    entries = list(each(document, "bodies"))
    ids, next_id = ids_in(document, "bodies", "next_id", 0)
    pieces = saved_pieces(document.get("cache"))
    found: list[Any] = [None] * len(entries)
    for id, index in sorted(ids.items()):
        place, entry = entries[index]
        with place:
            found[index] = build_body(world, entry, id, pieces.get(index, {}))
    world._simulation.state.next_id = next_id
    return found


@cfunc
def build_joints(world: World, document: dict[str, Any], bodies: list[Any]) -> None:
    state = world._simulation.state
    kinds = joint_kinds().values()
    entries = list(each(document, "joints"))
    ids, next_id = ids_in(document, "joints", "next_joint_id", 1)
    for id, index in sorted(ids.items()):
        place, entry = entries[index]
        with place:
            state.last_joint_id = id - 1
            world.add_joint(build_joint(entry, bodies, kinds))
    state.last_joint_id = next_id - 1


@cfunc
def build_filter(world: World, document: dict[str, Any], bodies: list[Any]) -> None:
    """Say what the document's `ignore` and `mix` say."""
    for place, entry in each(document, "ignore"):
        with place:
            if not isinstance(entry, list) or len(entry) != 2:
                raise ValueError(f"expected two layer names or two indices of bodies, not {brief(entry)}")
            sides = [side if isinstance(side, str) else pick(bodies, side, "the body") for side in entry]
            world.ignore(sides[0], sides[1])
    for place, entry in each(document, "mix"):
        with place:
            layers = checked_keys(entry, ("layers", "friction", "restitution"), ("layers",))["layers"]
            if not isinstance(layers, list) or len(layers) != 2:
                raise ValueError(f"layers must be two layer names, not {brief(layers)}")
            world.mix(layers[0], layers[1], friction=entry.get("friction"), restitution=entry.get("restitution"))


@cfunc
def build_body(world: World, entry: Any, id: int, pieces: dict[int, Any]) -> Any:
    """The body, and its shapes in the order of the document."""
    simulation = world._simulation
    keywords = [name for name in keywords_of(World.add_body) if name != "self"]
    checked_keys(entry, (*keywords, "shapes", "id", "alive", "awake", *HIDDEN_STATE))
    simulation.state.next_id = id
    body: Body = world.add_body(
        **{name: value for name, value in entry.items() if name in keywords and name not in ("geometry", "field")}
    )

    shapes = build_shapes(body, entry.get("geometry", []), entry, alive=True, pieces=None)
    own = shapes[:]
    for place, shape_entry in each(entry, "shapes"):
        with place:
            checked_keys(shape_entry, ("geometry", *SHAPE_SETTINGS, "data", "alive"), ("geometry",))
            alive = flag(shape_entry.get("alive", True), "alive")
            # What the body says of its shapes holds for these too, unless they say otherwise.
            more = build_shapes(body, shape_entry["geometry"], entry | shape_entry, alive, pieces.get(len(shapes)))
            for shape in more:
                simulation.handles[shape].data = shape_entry.get("data")
            shapes += more
            own += more if alive else []
    simulation.add_shapes(body._record, own)
    simulation.weigh()
    for shape in shapes:
        if shape.serial == 0:
            simulation.serial += 1
            shape.serial = simulation.serial
            simulation.removed.append(shape)
    if not flag(entry.get("alive", True), "alive"):
        simulation.remove_body(body._record)
    return body, shapes


@cfunc
def build_shapes(body: Body, geometry: Any, entry: dict[str, Any], alive: bool, pieces: Any) -> list[ShapeState]:
    """Shapes that are not on their body yet. A removed one may be a Chain, on what is now dynamic."""
    geometries = geometries_in(geometry)
    if pieces is not None:
        for item in geometries:
            recut(item, pieces)
    if "field" in entry:
        entry = entry | {"field": made(entry["field"], "field", Fluid, Gravity, Attractor)}
    return entered(new_shapes(body, with_mass(body._record.kind, geometries) if alive else geometries, entry))


@cfunc
def set_hidden_state(handle: Body, entry: dict[str, Any]) -> None:
    body = handle._record
    simulation = handle._world._simulation
    # Adding its shapes moved its centre, and so changed its velocity.
    body.velocity = vector(entry.get("velocity", (0.0, 0.0)), "velocity")
    body.rest_time = not_negative(entry.get("rest_time", 0.0), "rest_time")
    force = load_in(entry, "force", "torque")
    step_force = load_in(entry, "step_force", "step_torque")
    impulse = load_in(entry, "pending_impulse", "pending_angular_impulse")
    if body.kind == DYNAMIC:
        body.force = force
        body.step_force = step_force
        body.pending_impulse = impulse
        simulation.state.has_forces = True
    if not flag(entry.get("awake", True), "awake") and body.awake:
        if not simulation.state.allow_sleep or norm(body.velocity) != 0.0 or body.angular_velocity != 0.0:
            raise ValueError("awake can be false only for a body at rest, in a world that allows sleep")
        simulation.islands.sleep(body)


@cfunc
def load_in(entry: dict[str, Any], linear: str, angular: str) -> XYA:
    x, y = vector_within(entry.get(linear, (0.0, 0.0)), linear, HEAVIEST)
    return x, y, in_range(entry.get(angular, 0.0), angular, -HEAVIEST, HEAVIEST)


@cfunc
def build_joint(entry: Any, bodies: list[Any], kinds: Any) -> Joint:
    kind = chosen(entry, kinds)
    names = keywords_of(kind)
    placing = [name for name in names if name in PLACING]
    required = [name for name in names if names[name] and name != "b" and not ("local" in entry and name in placing)]
    checked_keys(entry, ("type", "id", *names, "local", *(["target"] if hasattr(kind, "target") else [])), required)

    keywords = {name: entry.get(name) for name in names if name in entry or name == "b"}
    for name, value in keywords.items():
        if name in ("motor", "spring"):
            keywords[name] = made(value, name, Motor if name == "motor" else Spring)
        elif name in ("a", "body") or (name == "b" and value is not None):
            keywords[name] = pick(bodies, value, name)
    if "local" in entry:
        if entry.keys() & {*placing, "angle"}:
            raise ValueError(f"give either local or {' and '.join(entry.keys() & {*placing, 'angle'})}, not both")
        if "length" in names and entry.get("length") is None:
            raise ValueError("a joint with local anchors needs its length")
        keywords |= dict.fromkeys(placing, (1.0, 0.0))  # until the local ones are set

    joint: Joint = kind(**keywords)
    if "local" in entry:
        with Place("local"):
            allowed = ("anchor_a", "anchor_b", "axis", "angle")
            set_local_frame(joint._record, checked_keys(entry["local"], allowed, {"axis"} & set(placing)))
    if "target" in entry:
        joint.target = entry["target"]  # type: ignore[attr-defined]
    return joint


@cfunc
def set_local_frame(joint: JointState, local: dict[str, Any]) -> None:
    on_a = vector_within(local.get("anchor_a", (0.0, 0.0)), "anchor_a", 4 * LARGEST)
    on_b = vector_within(local.get("anchor_b", (0.0, 0.0)), "anchor_b", 4 * LARGEST)
    joint.base_anchor, joint.held_anchor = (on_b if joint.to_world else on_a), (on_a if joint.to_world else on_b)
    joint.reference_angle = in_range(local.get("angle", 0.0), "angle", -HEAVIEST, HEAVIEST)
    axis = vector(local.get("axis", (0.0, 0.0)), "axis")
    if norm(joint.axis) > 0.0:
        joint.axis = axis if abs(norm(axis) - 1.0) < UNIT_ROUNDING else unit(axis)


@cfunc
def shape_at(found: list[Any], place: Any, name: str) -> ShapeState:
    require_length(place, name, 2)
    shape: ShapeState = pick(pick(found, place[0], f"{name}'s body")[1], place[1], f"{name}'s shape")
    return shape


@cfunc
def set_pairs(simulation: Simulation, document: dict[str, Any], found: list[Any]) -> None:
    for place, entry in each(document, "ended"):
        with place:
            checked_keys(entry, ("a", "b", "normal", "point"), ("a", "b", "normal", "point"))
            a, b = shape_at(found, entry["a"], "a"), shape_at(found, entry["b"], "b")
            normal = vector(entry["normal"], "normal")
            point = vector(entry["point"], "point")
            simulation.end_events.append(EndEvent().filled(a, b, point, normal, simulation.handles))

    listed = {}
    for place, entry in each(document, "pairs"):
        with place:
            checked_keys(entry, ("a", "b", "touching", "one_way"), ("a", "b"))
            if entry.get("one_way") not in (None, "holding", "passing"):
                raise ValueError(f"one_way must be 'holding', 'passing' or null, not {brief(entry['one_way'])}")
            a, b = shape_at(found, entry["a"], "a"), shape_at(found, entry["b"], "b")
            key = (a, b) if a.body.id <= b.body.id else (b, a)
            listed[key] = [bool(flag(entry.get("touching", True), "touching")), entry.get("one_way")]

    if document.get("cache") is not None:
        with Place("cache"):
            set_cache(simulation, document["cache"], found)
            if touching_shapes(simulation) != listed:
                raise ValueError("its pairs are not those that the world lists; it is safe to delete the whole cache")
    elif listed:
        with Place("pairs"):
            set_touching(simulation, listed)


@cfunc
def pair_between(contacts: ContactManager, a: Proxy, b: Proxy) -> ContactPair:
    if a.body.id >= b.body.id or not (a.shape.alive and b.shape.alive and contacts.filter.allows(a, b)):
        raise ValueError(f"bodies {a.body.id} and {b.body.id} cannot touch, or are in the wrong order")
    return contacts.find_or_open(a, b)


@cfunc
def set_touching(simulation: Simulation, listed: dict[Any, list[Any]]) -> None:
    """Work out which proxies are meant, for a world that has no cache. End the contacts that an edit has undone."""
    contacts = simulation.contacts
    manifold = ContactManifold()
    a: ShapeState
    b: ShapeState
    for (a, b), entry in listed.items():
        if a.body is b.body or not (a.alive and b.alive):
            raise ValueError(f"bodies {a.body.id} and {b.body.id} cannot touch")
        if not contacts.filter.allows(a.proxies[0], b.proxies[0]):
            end_listed_contact(simulation, a, b, was_touching=entry[0])
            continue
        near = meeting_parts(contacts, a, b)
        for one, other in near or [(a.proxies[0], b.proxies[0])]:
            start_cold(contacts.find_or_open(one, other), manifold, entry)
        if not near:  # the next step will end it, unless the two are only a fast step's move apart
            simulation.islands.disturb(a.body)
            simulation.islands.disturb(b.body)
    for a, b in listed:
        for shape in [a, b]:
            if a.field is None and b.field is None and is_unsupported(shape.body, simulation.state):
                simulation.islands.disturb(shape.body)  # what it lay on has been made a sensor


@cfunc
def is_unsupported(body: BodyState, world: WorldState) -> bool:
    """Whether it is a sleeper that nothing holds against its weight."""
    if body.awake or body.kind != DYNAMIC or norm(world.gravity) * body.gravity_scale == 0.0 or len(body.joints) > 0:
        return False
    for proxy in body.proxies:
        for pair in proxy.pairs:
            if pair.is_solid() or pair.proxy_opposite(body).shape.field is not None:
                return False
    return True


@cfunc
def meeting_parts(contacts: ContactManager, a: ShapeState, b: ShapeState) -> list[Any]:
    """List the pairs of proxies by which two shapes touch."""
    if len(a.proxies) > len(b.proxies):
        return meeting_parts(contacts, b, a)
    manifold = ContactManifold()
    found = []
    for one in a.proxies:
        around = padded(one.aabb, SLOP * contacts.meter)
        for other in b.proxies if len(b.proxies) == 1 else contacts.proxies_near(around, a.body.id, ALL_LAYERS):
            if other.shape is b:
                find_manifold(manifold, one, other, SLOP * contacts.meter, 0.0)
                if manifold.count > 0:
                    found.append((one, other))
    return found


@cfunc
def end_listed_contact(simulation: Simulation, a: ShapeState, b: ShapeState, was_touching: bool) -> None:
    """End a contact between shapes that may no longer touch."""
    simulation.islands.disturb(a.body)
    simulation.islands.disturb(b.body)
    if was_touching:
        manifold = ContactManifold()
        find_manifold(manifold, a.proxies[0], b.proxies[0], HUGE, 0.0)
        simulation.end_events.append(EndEvent().filled(a, b, manifold.point(0), manifold.normal, simulation.handles))


@cfunc
def start_cold(pair: ContactPair, manifold: ContactManifold, entry: list[Any]) -> None:
    find_manifold(manifold, pair.a, pair.b, HUGE, 0.0)
    pair.adopt(manifold)
    pair.touching = entry[0]
    pair.recycle_budget = 0.0
    pair.speed = 0.0
    pair.side = DROPPING if entry[1] == "passing" else HOLDING if entry[1] == "holding" else UNDECIDED
    for i in range(2):
        pair.end_gap[i] = pair.gap[i]
        pair.normal_impulse[i] = 0.0
        pair.tangent_impulse[i] = 0.0
    if not pair.touching:
        pair.count = 0


@cfunc
def set_cache(simulation: Simulation, cache: Any, found: list[Any]) -> None:
    checked_keys(cache, ("checksum", "pieces", "records", "pairs"), ("records", "pairs"))
    for (place, row), record in zip(each(cache, "records"), cached_records(simulation), strict=True):
        with place:
            read_cached(record, row)
    for place, row in each(cache, "pairs"):
        with place:
            if not isinstance(row, list) or len(row) != 7:
                raise ValueError(f"this is not the row of a pair: {brief(row)}")
            a = pick(shape_at(found, row[:2], "a").proxies, row[2], "a's part")
            b = pick(shape_at(found, row[3:5], "b").proxies, row[5], "b's part")
            pair = pair_between(simulation.contacts, a, b)
            read_cached(pair, row[6])
            if pair.count not in (0, 1, 2) or not UNDECIDED <= pair.side <= DROPPING:
                raise ValueError(f"this is not the row of a pair: {brief(row)}")


@cfunc
def read_cached(record: Record, row: Any) -> None:
    require_length(row, "the row", len(cached_numbers(record)))
    record.transfer(tape_of([in_range(value, "each number", -HUGE, HUGE) for value in row], [], cache_only=True))
