"""Archivist: the state that the public interface does not show, as plain Python values, for copies and files."""

from __future__ import annotations

from reprlib import repr as brief
from typing import Any

from physics.checks import in_range, not_negative, number, require_length, vector, vector_within, whole
from physics.engine.body import Body
from physics.engine.collision.narrow import find_patch
from physics.engine.contacts.events import all_pairs
from physics.engine.contacts.filters import find_new_pairs, may_pair
from physics.engine.contacts.pair import Pair, in_order
from physics.engine.contacts.sleep import doze
from physics.engine.joints.joint import Joint
from physics.engine.native import cclass, cfunc, final
from physics.engine.piece import Piece
from physics.engine.roster import attach_shapes
from physics.engine.shape import Shape, new_shapes
from physics.engine.tape import Tape
from physics.engine.tuning import (
    DYNAMIC,
    HEAVIEST,
    HOLDING,
    HUGE,
    LARGEST,
    LONGEST_STEP,
    PASSING,
    SLOP,
    STATIC,
    UNDECIDED,
)
from physics.engine.vec import norm, unit
from physics.engine.world import World


@cfunc
def numbers_on(tape: Tape) -> list[float]:
    return [float(tape.numbers[i]) for i in range(tape.at)]


@cfunc
def tape_of(numbers: Any, count: int) -> Tape:
    require_length(numbers, "the row", count)
    tape = Tape()
    tape.make_room(count)
    for value in numbers:
        tape.real(in_range(value, "each number", -HUGE, HUGE))
    return tape.reader()


@cfunc
def pair_between(world: World, a: Piece, b: Piece) -> Pair:
    if a.body._id >= b.body._id or not (a.shape._alive and b.shape._alive and may_pair(world, a, b)):
        raise ValueError(f"{a.shape!r} and {b.shape!r} cannot touch, or are not in the order of their bodies")
    return world._pairs.find_or_open(a, b)


@final
@cclass
class Archivist:
    """Reads a world, or writes to one that is being built. It checks all that it is given."""

    world: World

    def __init__(self, world: World) -> None:
        self.world = world
        self.world._require_idle()

    def clock(self) -> dict[str, Any]:
        return {"time": self.world._time, "unstepped_time": self.world._leftover, "next_id": self.world._next_id}

    def set_clock(self, time: Any, unstepped_time: Any, next_id: Any) -> None:
        self.world._time = in_range(time, "time", 0.0, HEAVIEST)
        self.world._leftover = in_range(unstepped_time, "unstepped_time", 0.0, LONGEST_STEP)
        self.world._next_id = whole(next_id, "next_id", self.world._next_id, 2**53)

    def use_id(self, id: int) -> None:
        self.world._next_id = id

    def ignored(self) -> tuple[list[Any], list[Any]]:
        """The ignored pairs of layers, and of body ids."""
        layers = [[a, b] for a, others in self.world._ignored_layers.items() for b in others if a <= b]
        ids = [[one, other] for one, others in self.world._ignored_bodies.items() for other in others if one < other]
        return sorted(layers), sorted(ids)

    def parted(self) -> list[Any]:
        return self.world._parted

    def body_state(self, given: Body) -> dict[str, Any]:
        body: Body = given
        return {
            "mass": body._given_mass or None,
            "rest_time": body._rest if body._row != 0 else 0.0,
            "force": (body._force[0], body._force[1]),
            "torque": body._force[2],
            "pending_impulse": (body._banked[0], body._banked[1]),
            "pending_angular_impulse": body._banked[2],
        }

    def set_body_state(self, given: Body, state: dict[str, Any], awake: bool) -> None:
        body: Body = given
        body._velocity = vector(state["velocity"], "velocity")
        spin = number(state["angular_velocity"], "angular_velocity")
        body._spin = 0.0 if body._fixed_rotation and spin != 0.0 else spin
        body._rest = not_negative(state["rest_time"], "rest_time")
        force = vector_within(state["force"], "force", HEAVIEST)
        torque = in_range(state["torque"], "torque", -HEAVIEST, HEAVIEST)
        impulse = vector_within(state["pending_impulse"], "pending_impulse", HEAVIEST)
        twist = in_range(state["pending_angular_impulse"], "pending_angular_impulse", -HEAVIEST, HEAVIEST)
        if body._kind == DYNAMIC:
            body._force, body._banked = (force[0], force[1], torque), (impulse[0], impulse[1], twist)
            self.world._has_forces = True
        if not awake and body._row != 0:
            if not self.world._allow_sleep or norm(body._velocity) != 0.0 or body._spin != 0.0:
                raise ValueError("awake can be false only for a body at rest, in a world that allows sleep")
            doze(body)

    def new_shape(self, given: Body, geometry: Any, keywords: dict[str, Any], alive: bool) -> Shape:
        """A shape that is not on its body yet. A removed one may be a Chain, on what is now dynamic."""
        body: Body = given
        kind, values = body._kind, list(keywords.values())
        body._kind = kind if alive else STATIC
        try:
            return new_shapes(
                body, [geometry], values[0], values[1], values[2], values[3], values[4], values[5], values[6]
            )[0]
        finally:
            body._kind = kind

    def attach(self, body: Body, shapes: list[Shape]) -> None:
        attach_shapes(body, shapes)

    def adopt_removed(self, given: Body, id: int) -> None:
        """Take over a body that was removed from a scratch world."""
        body: Body = given
        body._world, body._id = self.world, id

    def joint_frame(self, given: Joint) -> dict[str, Any]:
        joint: Joint = given
        to_world = joint._base is self.world._frame
        return {
            "anchor_a": joint._held_anchor if to_world else joint._base_anchor,
            "anchor_b": joint._base_anchor if to_world else joint._held_anchor,
            "axis": joint._axis,
            "angle": joint._built_angle,
        }

    def set_joint_frame(self, given: Joint, anchor_a: Any, anchor_b: Any, axis: Any, angle: Any) -> None:
        joint: Joint = given
        on_a, on_b = vector_within(anchor_a, "anchor_a", 4 * LARGEST), vector_within(anchor_b, "anchor_b", 4 * LARGEST)
        to_world = joint._base is joint._held._world._frame
        joint._base_anchor, joint._held_anchor = (on_b if to_world else on_a), (on_a if to_world else on_b)
        joint._built_angle, way = in_range(angle, "angle", -HEAVIEST, HEAVIEST), vector(axis, "axis")
        if norm(joint._axis) > 0.0:
            joint._axis = way if abs(norm(way) - 1.0) < 1e-12 else unit(way)

    def rejoin_removed(self, given: Joint, a: Body, b: Body | None, added: bool) -> None:
        """Move a joint, made between scratch bodies, to these. If it was ever added, it has been removed."""
        joint: Joint = given
        joint._base, joint._held = (self.world._frame if b is None else a), (a if b is None else b)
        joint._serial = self.world._new_serial() if added else 0

    def was_added(self, given: Joint) -> bool:
        joint: Joint = given
        return joint._serial != 0

    def touching(self) -> dict[tuple[Shape, Shape], list[Any]]:
        """For each pair of shapes, whether it touches and what it has decided about a one-way shape."""
        found: dict[tuple[Shape, Shape], list[Any]] = {}
        for pair in in_order([pair for pair in all_pairs(self.world) if pair.touching or pair.side != UNDECIDED]):
            entry = found.setdefault((pair.a.shape, pair.b.shape), [False, None])
            entry[0] = entry[0] or bool(pair.touching)
            if pair.side != UNDECIDED and entry[1] != "passing":
                entry[1] = "passing" if pair.side == PASSING else "holding"
        return found

    def set_touching(self, listed: dict[tuple[Shape, Shape], list[Any]]) -> None:
        """Work out which pieces are meant, for a world that has no cache."""
        world = self.world
        find_new_pairs(world)
        placed = set()
        for pair in all_pairs(world):
            key = pair.a.shape, pair.b.shape
            if key in listed:
                find_patch(world._pairs.patch, pair.a, pair.b, SLOP * world._meter, 0.0)
                if world._pairs.patch.count > 0:
                    placed.add(key)
                    self.mark(pair, listed[key])
        a: Shape
        b: Shape
        for a, b in listed:
            if (a, b) not in placed:
                self.mark(pair_between(world, a._pieces[0], b._pieces[0]), listed[a, b])

    @cfunc
    def mark(self, pair: Pair, entry: list[Any]) -> None:
        patch = self.world._pairs.patch
        find_patch(patch, pair.a, pair.b, HUGE, 0.0)
        pair.adopt(patch)
        pair.touching, pair.life, pair.speed = entry[0], 0.0, 0.0
        pair.side = PASSING if entry[1] == "passing" else HOLDING if entry[1] == "holding" else UNDECIDED
        for i in range(2):
            pair.end_gap[i], pair.normal_impulse[i], pair.tangent_impulse[i] = pair.gap[i], 0.0, 0.0
        if not pair.touching:
            pair.count = 0

    def cache(self, places: dict[Shape, Any]) -> dict[str, Any]:
        """`places` gives each shape's body and place on it."""
        pairs, joints = [], []
        for pair in in_order([pair for pair in all_pairs(self.world) if not pair.is_blank()]):
            tape = Tape()
            pair.exchange(tape)
            pairs.append([*places[pair.a.shape], pair.a.index, *places[pair.b.shape], pair.b.index, *numbers_on(tape)])
        joint: Joint
        for joint in self.world._joints.values():
            tape = Tape()
            joint._link.exchange(tape)
            joints.append(numbers_on(tape))
        body: Body
        moves = []
        for body in self.world._bodies.values():
            moves.append(body._last if body._row != 0 else None)
        return {"lag": self.world._lag, "bodies": moves, "joints": joints, "pairs": pairs}

    def set_lag(self, lag: Any) -> None:
        self.world._lag = in_range(lag, "lag", 0.0, 1.0)

    def set_body_cache(self, given: Body, row: Any) -> None:
        body: Body = given
        if row is not None:
            last = tape_of(row, 3).xya((0.0, 0.0, 0.0))
            if body._row != 0:
                body._last = last

    def set_joint_cache(self, given: Joint, row: Any) -> None:
        joint: Joint = given
        joint._link.exchange(tape_of(row, 5 + 4 * len(joint._link.all_rows)))

    def set_pair_cache(self, shape_a: Shape, index_a: Any, shape_b: Shape, index_b: Any, row: list[Any]) -> None:
        a: Shape = shape_a
        b: Shape = shape_b
        piece_a = a._pieces[whole(index_a, "the piece", 0, len(a._pieces) - 1)]
        piece_b = b._pieces[whole(index_b, "the piece", 0, len(b._pieces) - 1)]
        if len(row) < 2 or row[0] not in (0, 1, 2) or row[1] not in (UNDECIDED, HOLDING, PASSING):
            raise ValueError(f"this is not the row of a pair: {brief(row)}")
        pair_between(self.world, piece_a, piece_b).exchange(tape_of(row, 7 + 9 * max(int(row[0]), 1)))
