"""From a world to a document. Geometry, solvers, motors, springs and `data` stay the objects that they are."""

from typing import Any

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
from physics.engine import Archivist, Body, Drag, Joint, Shape, World


def contents(world: World) -> dict[Body, list[Shape]]:
    """The bodies and shapes of a document: the world's own, then removed ones that its next events will mention."""
    found = {body: list(body.shapes) for body in world.bodies}
    removed = {shape: None for contact in Archivist(world).parted() for shape in contact[2:4] if not shape.alive}
    for shape in removed:
        found.setdefault(shape.body, list(shape.body.shapes))
    known = {shape for body in {shape.body for shape in removed} for shape in found[body]}
    for shape in removed:
        if shape not in known:
            found[shape.body].append(shape)
    return found


def describe(world: World) -> dict[str, Any]:
    archivist, bodies = Archivist(world), contents(world)
    index_of = {body: index for index, body in enumerate(bodies)}
    places = {shape: [index_of[body], index] for body in bodies for index, shape in enumerate(bodies[body])}
    layers, ids = archivist.ignored()
    return {
        "version": VERSION,
        **{name: getattr(world, name) for name in WORLD_SETTINGS},
        **archivist.clock(),
        "bodies": [describe_body(archivist, body, shapes) for body, shapes in bodies.items()],
        "joints": [describe_joint(archivist, joint, index_of) for joint in world.joints],
        "ignore": layers + [[index_of[world.body(id)] for id in pair] for pair in ids],
        "pairs": [
            {"a": places[a], "b": places[b], "touching": touching} | ({"one_way": side} if side else {})
            for (a, b), (touching, side) in archivist.touching().items()
        ],
        "ended": [
            {
                "a": places[contact.shape_a],
                "b": places[contact.shape_b],
                "normal": contact.normal,
                "point": contact.point,
            }
            for contact in archivist.parted()
        ],
        "cache": archivist.cache(places),
    }


def _changed(thing: object, defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, default in defaults.items() if (value := getattr(thing, name)) != default}


def describe_shape(shape: Shape) -> dict[str, Any]:
    return {"geometry": shape.geometry, **_changed(shape, SHAPE_DEFAULTS)}


def describe_body(archivist: Archivist, body: Body, shapes: list[Shape]) -> dict[str, Any]:
    own = set(body.shapes)
    entry = {"id": body.id, **_changed(body, BODY_DEFAULTS), **{name: getattr(body, name) for name in BODY_MOTION}}
    entry |= {name: value for name, value in archivist.body_state(body).items() if value != BODY_STATE[name]}
    if not body.alive:
        entry["alive"] = False
    elif not body.awake and body.kind != "static":
        entry["awake"] = False
    if body.data is not None:
        entry["data"] = body.data
    entry["shapes"] = [describe_shape(shape) | ({} if shape in own else {"alive": False}) for shape in shapes]
    return entry


def describe_joint(archivist: Archivist, joint: Joint, index_of: dict[Body, int]) -> dict[str, Any]:
    kind = next(kind for kind in JOINTS if isinstance(joint, kind))
    entry: dict[str, Any] = {"type": kind.__name__}
    if kind is Drag:
        entry["body"] = index_of[joint.a]
    else:
        entry |= {"a": index_of[joint.a], "b": None if joint.b is None else index_of[joint.b]}
    entry |= {name: getattr(joint, name) for name in (*JOINTS[kind][1], *JOINT_SETTINGS)}
    frame = archivist.joint_frame(joint)
    entry["local"] = {name: value for name, value in frame.items() if name != "axis" or value != LOCAL_DEFAULTS[name]}
    return entry
