"""Snapshot: a world's state at one moment, to be put back in place.

It holds only facts. Lists, trees and colours are rebuilt from those in an order that owes nothing to history.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from physics.engine.body import Body
from physics.engine.contacts.events import all_pairs
from physics.engine.contacts.pairs import Pairs
from physics.engine.contacts.sleep import list_awake, unlist_awake
from physics.engine.joints.joint import Joint
from physics.engine.mass import weigh
from physics.engine.native import cclass, cfunc, final, hot
from physics.engine.piece import Piece
from physics.engine.roster import settle
from physics.engine.tape import Tape
from physics.engine.tuning import STATIC

if TYPE_CHECKING:
    from physics.engine.world import World


@final
@cclass
class Structure:
    """What is in a world. Snapshots share one until an edit outdates it, and restoring is quickest until then."""

    bodies: list[Body]
    pieces: list[Piece]  # body after body
    joints: list[Joint]
    ignored_layers: dict[str, set[str]]
    ignored_bodies: dict[int, set[int]]


@final
@cclass
class Snapshot:
    """A world's state at one moment, from `World.snapshot`, for `World.restore`. It can be restored many times."""

    _world: World
    _structure: Structure
    _tape: Tape
    _pieces: list[Piece]  # two for each pair that is not blank, in the order of the tape

    def __init__(self) -> None:
        raise TypeError("snapshots are made by world.snapshot()")

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a snapshot belongs to one world and cannot be pickled or copied: use the world itself")


@cfunc
def copy_of_sets(sets: dict[Any, set[Any]]) -> dict[Any, set[Any]]:
    return {key: set(members) for key, members in sets.items()}


@cfunc
def structure_of(world: World) -> Structure:
    structure = Structure()
    structure.bodies, structure.joints = list(world._bodies.values()), list(world._joints.values())
    structure.pieces = []
    for body in structure.bodies:
        structure.pieces.extend(body._pieces)
    structure.ignored_layers = copy_of_sets(world._ignored_layers)
    structure.ignored_bodies = copy_of_sets(world._ignored_bodies)
    return structure


@hot
def take_snapshot(world: World) -> Snapshot:
    structure = world._structure
    if structure is None:
        structure = world._structure = structure_of(world)
    snapshot: Snapshot = Snapshot.__new__(Snapshot)
    tape = Tape()
    snapshot._world, snapshot._structure, snapshot._tape, snapshot._pieces = world, structure, tape, []
    tape.make_room(100 * len(structure.bodies))  # enough for a pile
    exchange_members(world, structure, tape)
    for piece in structure.pieces:
        for pair in piece.pairs:
            if pair.a is piece and not pair.is_blank():
                snapshot._pieces.append(pair.a)
                snapshot._pieces.append(pair.b)
                pair.exchange(tape)
    return snapshot


@hot
def exchange_members(world: World, structure: Structure, tape: Tape) -> None:
    world._exchange(tape)
    for body in structure.bodies:
        body._exchange(tape)
        tape.make_room(1)
        awake = tape.truth(body._row != 0)
        if awake and body._row == 0:
            list_awake(body)
        elif body._row != 0 and not awake:
            unlist_awake(body)
    for piece in structure.pieces:
        if piece.index == 0:
            piece.shape._exchange(tape)
    for joint in structure.joints:
        joint._exchange(tape)
        if tape.reading:
            joint._tune()
            joint._link.retuned()
        joint._link.exchange(tape)


@hot
def restore_snapshot(world: World, snapshot: Snapshot) -> None:
    structure, tape = snapshot._structure, snapshot._tape.reader()
    edited = world._structure is not structure
    if edited:
        restore_members(world, structure)
    exchange_members(world, structure, tape)
    for body in structure.bodies:
        if edited:
            weigh(body)
            refile_pieces(world, body)
        settle(body)

    for piece in structure.pieces:
        for pair in piece.pairs:
            if pair.a is piece:
                pair.count, pair.touching = 0, False
                pair.undecide()
                pair.mix()
    for i in range(0, len(snapshot._pieces), 2):
        world._pairs.find_or_open(snapshot._pieces[i], snapshot._pieces[i + 1]).exchange(tape)
    world._structure = structure


@cfunc
def restore_members(world: World, structure: Structure) -> None:
    """Remove what was added since, and bring back what was removed. Every pair is closed, to be found again."""
    for pair in all_pairs(world):
        world._pairs.close(pair)
    world._pairs = Pairs()
    while world._awake:
        unlist_awake(world._awake[-1])
    joint: Joint
    for joint in world._joints.values():
        joint._alive = False

    stamp = world._new_serial()
    for piece in structure.pieces:
        piece.seen = stamp
    body: Body
    for body in world._bodies.values():
        body._alive, body._joints = False, []
        for piece in body._pieces:
            piece.shape._alive = False
            if piece.seen != stamp:
                world._broad.remove(piece)

    world._bodies, world._body_tuple, world._joints, world._links.listed = {}, None, {}, False
    for body in structure.bodies:
        body._alive, body._pieces, world._bodies[body._id] = True, [], body
    for piece in structure.pieces:
        piece.shape._alive = True
        piece.body._pieces.append(piece)
    for joint in structure.joints:
        joint._alive, world._joints[joint._serial] = True, joint
        for body in joint._bodies():
            body._joints.append(joint)
    world._ignored_layers = copy_of_sets(structure.ignored_layers)
    world._ignored_bodies = copy_of_sets(structure.ignored_bodies)


@cfunc
def refile_pieces(world: World, body: Body) -> None:
    for piece in body._pieces:
        if piece.leaf != 0 and piece.still != (body._kind == STATIC):
            world._broad.remove(piece)
        if piece.leaf == 0:
            piece.follow_body()
            world._broad.add(piece)
        elif not piece.still:
            world._broad.renew(piece)
