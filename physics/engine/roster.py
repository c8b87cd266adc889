"""Putting bodies, shapes and joints into a world, moving them by hand, and taking them out.

Arguments have been checked by now: nothing here fails half way.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.filters import refilter, refilter_between, set_ignored, unpair
from physics.engine.contacts.sleep import disturb, list_awake, rouse, unlist_awake, wake_around
from physics.engine.mass import reweigh
from physics.engine.native import XY, cfunc
from physics.engine.tuning import STATIC
from physics.engine.vec import pose_at

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.joints.joint import Joint
    from physics.engine.piece import Piece
    from physics.engine.shape import Shape


@cfunc
def attach_body(body: Body, shapes: list[Shape]) -> None:
    world = body._world
    body._id, body._alive = world._next_id, True
    world._next_id += 1
    world._bodies[body._id] = body
    world._body_tuple = None
    if body._kind != STATIC:
        list_awake(body)
    attach_shapes(body, shapes)


@cfunc
def attach_shapes(body: Body, shapes: list[Shape]) -> None:
    world = body._world
    world._restructured()
    for shape in shapes:
        shape._serial, shape._alive = world._new_serial(), True
        world._has_sensors |= shape._sensor
        for piece in shape._pieces:
            body._pieces.append(piece)
            piece.follow_body()
            world._broad.add(piece)
        wake_around(body, shape._pieces)
    if body._kind != STATIC:
        reweigh(body)
    rouse(body)


@cfunc
def attach_joint(joint: Joint) -> None:
    world = joint._held._world
    joint._serial, joint._alive = world._new_serial(), True
    world._joints[joint._serial] = joint
    for body in joint._bodies():
        body._joints.append(joint)
    rejoin(joint)


@cfunc
def rejoin(joint: Joint) -> None:
    """After a joint came or went, or changed whether its bodies collide."""
    world = joint._held._world
    world._restructured()
    world._links.listed = False
    rouse(joint._base)
    rouse(joint._held)
    refilter_between(joint._base, joint._held)


@cfunc
def detach_joint(joint: Joint) -> None:
    joint._alive = False
    del joint._held._world._joints[joint._serial]
    for body in joint._bodies():
        body._joints.remove(joint)
    rejoin(joint)


@cfunc
def detach_pieces(body: Body, pieces: list[Piece]) -> None:
    body._world._restructured()
    disturb(body, pieces)
    unpair(body._world, pieces, True)
    for piece in pieces:
        piece.shape._alive = False
        body._world._broad.remove(piece)


@cfunc
def detach_shape(shape: Shape) -> None:
    body = shape._body
    detach_pieces(body, shape._pieces)
    low: int = 0
    high: int = len(body._pieces)
    while low < high:  # a level may have tens of thousands of shapes on one body
        middle = (low + high) // 2
        if body._pieces[middle].shape._serial < shape._serial:
            low = middle + 1
        else:
            high = middle
    del body._pieces[low : low + len(shape._pieces)]
    if body._kind != STATIC:
        reweigh(body)


@cfunc
def detach_body(body: Body) -> None:
    world = body._world
    for joint in body._joints[:]:
        detach_joint(joint)
    detach_pieces(body, body._pieces)
    if body._row != 0:
        unlist_awake(body)
    for other in list(world._ignored_bodies.get(body._id, ())):
        set_ignored(world._ignored_bodies, body._id, other, False)
    body._alive = False
    del world._bodies[body._id]
    world._body_tuple = None


@cfunc
def teleport(body: Body, origin: XY, angle: float) -> None:
    if origin[0] == body._pose[0] and origin[1] == body._pose[1] and angle == body._angle:
        return
    disturb(body, body._pieces)
    for joint in body._joints:
        rouse(joint._other(body))
    body._put(pose_at(origin, angle), angle)
    body._forget_last_move()
    settle(body)
    wake_around(body, body._pieces)


@cfunc
def settle(body: Body) -> None:
    """Bring the pieces and the broad phase up to date with a pose that no step gave."""
    body._move = (0.0, 0.0, 0.0)
    for piece in body._pieces:
        piece.follow_body()
    body._world._broad.cover(body)


@cfunc
def change_kind(body: Body, kind: int) -> None:
    world = body._world
    disturb(body, body._pieces)
    body._kind = kind
    reweigh(body)
    body._force = body._banked = body._acceleration = body._move = (0.0, 0.0, 0.0)
    if kind == STATIC:
        body._velocity, body._spin = (0.0, 0.0), 0.0
        unlist_awake(body)
    for piece in body._pieces:
        world._broad.remove(piece)
        world._broad.add(piece)
    refilter(body, body._pieces)
    for joint in body._joints:
        rouse(joint._other(body))
    world._links.listed = False
