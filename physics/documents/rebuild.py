"""From a document to a world. Everything is checked, because it may come from a file."""

from reprlib import repr as brief
from typing import Any

from physics.checks import flag, require_length, vector, whole
from physics.documents.reading import Place, chosen, each, fields, made, pick
from physics.documents.schema import (
    BODY_DEFAULTS,
    BODY_MOTION,
    BODY_STATE,
    JOINT_SETTINGS,
    JOINTS,
    LOCAL_DEFAULTS,
    SHAPE_DEFAULTS,
    VERSION,
    WORLD_SETTINGS,
)
from physics.engine import Archivist, Body, Drag, Gear, Joint, Shape, World
from physics.geometry import Box, Capsule, Chain, Circle, Polygon
from physics.grids import tiles
from physics.settings import LiteSolver, Motor, SoftSolver, Spring
from physics.values import Contact, Vec2

_SECTIONS = ("version", "time", "unstepped_time", "next_id", "bodies", "joints", "ignore", "pairs", "ended", "cache")
_ADD_BODY = dict.fromkeys([*BODY_MOTION, *BODY_DEFAULTS, "mass", "data", *SHAPE_DEFAULTS])
_BODY_KEYS = dict.fromkeys(["geometry", *_ADD_BODY, "shapes", "id", "alive", "awake", *BODY_STATE])
_SHAPE_KEYS = dict.fromkeys(["geometry", *SHAPE_DEFAULTS, "alive"])
_LARGEST_ID = 2**52


def rebuild(document: Any, kind: type[World] = World) -> tuple[World, list[tuple[Body, list[Shape]]]]:
    """The world, and its bodies and their shapes in the order of the document."""
    if isinstance(document, dict) and whole(document.get("version", 1), "version", 1, _LARGEST_ID) > VERSION:
        raise ValueError(f"version is {document['version']}, but this release reads up to {VERSION}: upgrade physics")
    fields(document, (*WORLD_SETTINGS, *_SECTIONS))
    settings = {name: document[name] for name in WORLD_SETTINGS if name in document}
    if "solver" in settings:
        settings["solver"] = made(settings["solver"], "solver", SoftSolver, LiteSolver)
    world = kind.__new__(kind)
    World.__init__(world, **settings)
    archivist = Archivist(world)

    found = _add_bodies(world, document)
    bodies = [body for body, _ in found]
    time, unstepped = document.get("time", 0.0), document.get("unstepped_time", 0.0)
    # Bodies may have been added by hand since it was saved.
    next_id = max([whole(document.get("next_id", 0), "next_id", 0, _LARGEST_ID), *(body.id + 1 for body in bodies)])
    archivist.set_clock(time, unstepped, next_id)
    for place, entry in each(document, "joints"):
        with place:
            world.add_joint(build_joint(archivist, entry, bodies))
    for place, entry in each(document, "ignore"):
        with place:
            if not isinstance(entry, list) or len(entry) != 2:
                raise ValueError(f"expected two layer names or two indices of bodies, not {brief(entry)}")
            a, b = (side if isinstance(side, str) else pick(bodies, side, "the body") for side in entry)
            world.ignore(a, b)

    # Sleep comes after the edits above, which wake bodies.
    for (place, entry), body in zip(each(document, "bodies"), bodies, strict=True):
        with place:
            archivist.set_body_state(body, BODY_MOTION | BODY_STATE | entry, flag(entry.get("awake", True), "awake"))
    _set_pairs(world, document, found)
    return world, found


def _add_bodies(world: World, document: dict[str, Any]) -> list[tuple[Body, list[Shape]]]:
    """Bodies are added in the order of their ids. Those that have none come last."""
    entries = list(each(document, "bodies"))
    ids: dict[int, int] = {}
    for index, (place, entry) in enumerate(entries):
        with place:
            if "id" in fields(entry, _BODY_KEYS):
                id = whole(entry["id"], "id", 0, _LARGEST_ID - 1)
                if ids.setdefault(id, index) != index:
                    raise ValueError(f"id {id} is also that of bodies[{ids[id]}]; leave it out to get a new one")
    spare = max([whole(document.get("next_id", 0), "next_id", 0, _LARGEST_ID), *(id + 1 for id in ids)])
    ids |= dict(enumerate((index for index, (_, entry) in enumerate(entries) if "id" not in entry), spare))

    found = {}
    for id, index in sorted(ids.items()):
        place, entry = entries[index]
        with place:
            found[index] = build_body(world, entry, id)
    return [found[index] for index in range(len(entries))]


def _geometries(entry: Any) -> list[Any]:
    found = []
    for index, item in enumerate(entry if isinstance(entry, list) else [entry]):
        name = f"geometry[{index}]" if isinstance(entry, list) else "geometry"
        geometry = made(item, name, Box, Circle, Capsule, Polygon, Chain, tiles)
        if geometry is None:
            raise ValueError(f"{name} cannot be null")
        found += geometry if isinstance(geometry, list) else [geometry]
    return found


def build_body(world: World, entry: dict[str, Any], id: int) -> tuple[Body, list[Shape]]:
    alive = flag(entry.get("alive", True), "alive")
    home = world if alive else World(units_per_meter=world.units_per_meter)
    archivist = Archivist(home)
    archivist.use_id(id)
    keywords = {name: value for name, value in entry.items() if name in _ADD_BODY}
    body = home.add_body(_geometries(entry.get("geometry", [])), **keywords)
    shapes, attached = list(body.shapes), []
    for place, shape_entry in each(entry, "shapes"):
        with place:
            fields(shape_entry, _SHAPE_KEYS, ("geometry",))
            shape_alive = flag(shape_entry.get("alive", True), "alive")
            # What the body says of its shapes holds for these too, unless they say otherwise.
            material = {name: shape_entry.get(name, entry.get(name, value)) for name, value in SHAPE_DEFAULTS.items()}
            for geometry in _geometries(shape_entry["geometry"]):
                shapes.append(archivist.new_shape(body, geometry, material, shape_alive))
                attached += shapes[-1:] if shape_alive else []
    if attached:
        archivist.attach(body, attached)
    if not alive:
        home.remove(body)
        Archivist(world).adopt_removed(body, id)
    return body, shapes


def build_joint(archivist: Archivist, entry: Any, bodies: list[Body]) -> Joint:
    kind = chosen(entry, JOINTS)
    placing, settings = next(keys for known, keys in JOINTS.items() if known is kind)
    ends = ("body",) if kind is Drag else ("a", "b")
    required = (ends[0], *(() if "local" in entry else placing), *(("ratio",) if kind is Gear else ()))
    extras = ("local", "target") if kind is Drag else ("local",)
    fields(entry, ("type", *ends, *placing, *settings, *JOINT_SETTINGS, *extras), required)

    keywords = {name: entry[name] for name in (*placing, *settings, *JOINT_SETTINGS) if name in entry}
    for name, value_kind in (("motor", Motor), ("spring", Spring)):
        if name in keywords:
            keywords[name] = made(keywords[name], name, value_kind)
    for name in ends:
        keywords[name] = None if name == "b" and entry.get("b") is None else pick(bodies, entry[name], name)
    if "local" in entry:
        if any(name in entry for name in placing):
            raise ValueError(f"give either local or {' and '.join(placing)}, not both")
        if "length" in settings and entry.get("length") is None:
            raise ValueError("a joint with local anchors needs its length")
        keywords |= dict.fromkeys(placing, (1.0, 0.0))  # until the local ones are set

    joint = kind(**keywords)
    if "local" in entry:
        with Place("local"):
            frame = fields(entry["local"], LOCAL_DEFAULTS, ("axis",) if "axis" in placing else ())
            archivist.set_joint_frame(joint, **(LOCAL_DEFAULTS | frame))
    if isinstance(joint, Drag) and "target" in entry:
        joint.target = entry["target"]
    return joint


def _set_pairs(world: World, document: dict[str, Any], found: list[tuple[Body, list[Shape]]]) -> None:
    archivist = Archivist(world)

    def shape_at(place: Any, name: str) -> Shape:
        require_length(place, name, 2)
        return pick(pick(found, place[0], f"{name}'s body")[1], place[1], f"{name}'s shape")

    for place, entry in each(document, "ended"):
        with place:
            fields(entry, ("a", "b", "normal", "point"), ("a", "b", "normal", "point"))
            a, b = shape_at(entry["a"], "a"), shape_at(entry["b"], "b")
            normal, point = Vec2(*vector(entry["normal"], "normal")), Vec2(*vector(entry["point"], "point"))
            archivist.parted().append(Contact(a.body, b.body, a, b, normal, (), point, 0.0, 0.0))

    listed = {}
    for place, entry in each(document, "pairs"):
        with place:
            fields(entry, ("a", "b", "touching", "one_way"), ("a", "b"))
            if entry.get("one_way") not in (None, "holding", "passing"):
                raise ValueError(f"one_way must be 'holding', 'passing' or null, not {brief(entry['one_way'])}")
            a, b = sorted((shape_at(entry["a"], "a"), shape_at(entry["b"], "b")), key=lambda shape: shape.body.id)
            listed[a, b] = [flag(entry.get("touching", True), "touching"), entry.get("one_way")]

    cache = document.get("cache")
    if cache is None:
        with Place("pairs"):
            if listed:
                archivist.set_touching(listed)
        return
    with Place("cache"):
        fields(cache, ("checksum", "lag", "bodies", "joints", "pairs"), ("lag", "bodies", "joints", "pairs"))
        archivist.set_lag(cache["lag"])
        for index, (place, row) in enumerate(each(cache, "bodies")):
            with place:
                archivist.set_body_cache(pick(world.bodies, index, "the row's place"), row)
        joints = world.joints
        for index, (place, row) in enumerate(each(cache, "joints")):
            with place:
                archivist.set_joint_cache(pick(joints, index, "the row's place"), row)
        for place, row in each(cache, "pairs"):
            with place:
                if not isinstance(row, list) or len(row) < 6:
                    raise ValueError(f"this is not the row of a pair: {brief(row)}")
                archivist.set_pair_cache(shape_at(row[:2], "a"), row[2], shape_at(row[3:5], "b"), row[5], row[6:])
        if archivist.touching() != listed:
            raise ValueError("its pairs are not those that the world lists; it is safe to delete the whole cache")
