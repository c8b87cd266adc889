"""Which pieces may pair: by kind, layer, `ignore` and joints."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.contacts.events import report_parting
from physics.engine.contacts.pair import Pair
from physics.engine.contacts.sleep import disturb, rouse, wake_around
from physics.engine.native import cfunc, hot
from physics.engine.tuning import DYNAMIC, STATIC

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece
    from physics.engine.world import World


@hot
def may_pair(world: World, one: Piece, other: Piece) -> bool:
    a, b = one.body, other.body
    if a is b or (a._kind == STATIC and b._kind == STATIC):
        return False
    if a._kind != DYNAMIC and b._kind != DYNAMIC and not (one.shape._sensor or other.shape._sensor):
        return False
    if world._ignored_layers and other.shape._layer in world._ignored_layers.get(one.shape._layer, ()):
        return False
    if world._ignored_bodies and b._id in world._ignored_bodies.get(a._id, ()):
        return False
    for joint in a._joints if len(a._joints) < len(b._joints) else b._joints:
        if not joint._collide and (joint._base is a or joint._held is a) and (joint._base is b or joint._held is b):
            return False
    return True


@hot
def find_new_pairs(world: World) -> None:
    broad, nearby = world._broad, world._broad.nearby
    broad.find_nearby()
    for i in range(nearby.sift()):
        entry = 3 * nearby.met[i]
        one, other = broad.pieces[nearby.entries[entry]], broad.pieces[nearby.entries[entry + 1]]
        if may_pair(world, one, other):
            world._pairs.find_or_open(one, other)


@cfunc
def unpair(world: World, pieces: list[Piece], every: bool) -> None:
    """Close the pieces' pairs: every one, or those that are no longer allowed. Contacts among them end."""
    parted: list[Pair] = []
    for piece in pieces:
        for pair in piece.pairs[::-1]:
            if every or not may_pair(world, pair.a, pair.b):
                if pair.is_solid() or pair.touching:
                    rouse(pair.body_a)
                    rouse(pair.body_b)
                if pair.touching:
                    parted.append(pair)
                world._pairs.close(pair)
            else:
                pair.mix()
    if parted:
        report_parting(world, parted)


@cfunc
def refilter(body: Body, pieces: list[Piece]) -> None:
    """After a change in what the body's pieces may touch."""
    world = body._world
    world._restructured()
    disturb(body, pieces)
    unpair(world, pieces, False)
    for piece in pieces:
        world._broad.renew(piece)
    wake_around(body, pieces)


@cfunc
def refilter_between(a: Body, b: Body) -> None:
    """After a change in whether two bodies may touch. One of them may be a whole level: go through the other."""
    if len(a._pieces) > 0 and len(b._pieces) > 0:
        world = a._world
        pieces = a._pieces if (len(a._pieces), a._kind == STATIC) < (len(b._pieces), b._kind == STATIC) else b._pieces
        unpair(world, pieces, False)
        for piece in pieces:
            world._broad.renew(piece)
        rouse(a)
        rouse(b)


@cfunc
def set_ignored(ignored: dict[Any, set[Any]], a: Any, b: Any, on: bool) -> bool:
    """Enter or strike out the pair, both ways round. True if that is a change."""
    if (b in ignored.get(a, ())) == on:
        return False
    for one, other in ((a, b), (b, a)):
        if on:
            ignored.setdefault(one, set()).add(other)
        elif one in ignored:
            ignored[one].discard(other)
            if not ignored[one]:
                del ignored[one]
    return True


@cfunc
def ignore_layers(world: World, a: str, b: str, on: bool) -> None:
    if set_ignored(world._ignored_layers, a, b, on):
        world._restructured()
        body: Body
        for body in world._bodies.values():
            # Every pair has a body that is not static.
            pieces = [piece for piece in body._pieces if not piece.still and piece.shape._layer in (a, b)]
            if pieces:
                refilter(body, pieces)


@cfunc
def ignore_bodies(a: Body, b: Body, on: bool) -> None:
    if set_ignored(a._world._ignored_bodies, a._id, b._id, on):
        a._world._restructured()
        refilter_between(a, b)
