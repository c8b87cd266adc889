"""How `copy` and `pickle` treat a world and the things in it.

A body, shape or joint is pickled as its world and its place there. So a game object that holds a world and some of its
bodies comes back holding the new world and that world's own bodies.
"""

from typing import Any

from physics.documents.describe import contents, describe, describe_body, describe_joint, describe_shape
from physics.documents.rebuild import build_body, build_joint, rebuild
from physics.documents.schema import SHAPE_DEFAULTS
from physics.engine import Archivist, Body, Joint, Shape, World


def reduce_world(world: World) -> tuple[Any, ...]:
    # Each `data` goes in the state, which is restored once the world exists: it may well refer back to its body.
    document = describe(world)
    data = [entry.pop("data", None) for entry in document["bodies"]]
    subclass = None if type(world) is World else type(world)
    return _world_from, (_Shared(document), subclass), (data, getattr(world, "__dict__", None))


class _Shared:
    """Holds a document, which `deepcopy` need not copy: it is read once and dropped."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self


def _world_from(shared: _Shared, subclass: type[World] | None) -> World:
    return rebuild(shared.document, subclass or World)[0]


def finish_world(world: World, state: tuple[list[Any], dict[str, Any] | None]) -> None:
    data, attributes = state
    for body, value in zip(contents(world), data, strict=True):
        body.data = value
    if attributes:
        vars(world).update(attributes)


def _mentioned(world: World) -> list[Shape]:
    """The shapes that the next step's events will mention, which a copy has even if they were removed."""
    return [shape for contact in Archivist(world).parted() for shape in contact[2:4]]


def reduce_body(body: Body) -> tuple[Any, ...]:
    if body.alive:
        return _body_in, (body.world, body.id)
    for index, shape in enumerate(_mentioned(body.world)):
        if shape.body is body:
            return _mentioned_body, (body.world, index)
    entry = describe_body(Archivist(body.world), body, list(body.shapes))
    return _removed_body, (body.world, _Shared(entry)), (None, {"data": entry.pop("data", None)})


def _body_in(world: World, id: int) -> Body:
    return world.body(id)


def _mentioned_body(world: World, index: int) -> Body:
    return _mentioned(world)[index].body


def _removed_body(world: World, shared: _Shared) -> Body:
    return build_body(world, shared.document, shared.document["id"])[0]


def reduce_shape(shape: Shape) -> tuple[Any, ...]:
    if shape in shape.body.shapes:
        return _shape_on, (shape.body, shape.body.shapes.index(shape))
    if shape in _mentioned(shape.body.world):
        return _mentioned_shape, (shape.body.world, _mentioned(shape.body.world).index(shape))
    return _removed_shape, (shape.body, describe_shape(shape))


def _shape_on(body: Body, index: int) -> Shape:
    return body.shapes[index]


def _mentioned_shape(world: World, index: int) -> Shape:
    return _mentioned(world)[index]


def _removed_shape(body: Body, entry: dict[str, Any]) -> Shape:
    material = {name: entry.get(name, default) for name, default in SHAPE_DEFAULTS.items()}
    return Archivist(body.world).new_shape(body, entry["geometry"], material, False)


def reduce_joint(joint: Joint) -> tuple[Any, ...]:
    if joint.alive:
        return _joint_on, (joint.a, joint.a.joints.index(joint))
    archivist = Archivist(joint.a.world)
    entry = describe_joint(archivist, joint, {joint.a: 0} | ({} if joint.b is None else {joint.b: 1}))
    return _loose_joint, (joint.a, joint.b, entry, archivist.was_added(joint))


def _joint_on(body: Body, index: int) -> Joint:
    return body.joints[index]


def _loose_joint(a: Body, b: Body | None, entry: dict[str, Any], was_added: bool) -> Joint:
    scratch = World()
    joint = build_joint(Archivist(scratch), entry, [scratch.add_body(), scratch.add_body()])
    Archivist(a.world).rejoin_removed(joint, a, b, was_added)
    return joint
