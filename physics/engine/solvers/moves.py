"""A body's move in a step: foreseen before the solver, and checked and made after it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.sleep import time_rest
from physics.engine.native import XYA, cfunc, hot, kernel, prefetch, prefetch_floats, prefetch_object
from physics.engine.tuning import (
    AHEAD,
    BODY_BYTES,
    DYNAMIC,
    HEAVIEST,
    HUGE,
    LARGEST,
    MOST_TURN,
    PIECE_BYTES,
    ROW,
    SINK,
    SPECULATIVE,
)
from physics.engine.vec import clamp
from physics.errors import SimulationError

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.world import World


@kernel
def within_limits(numbers: XYA) -> bool:
    """False for NaN too."""
    return abs(numbers[0]) <= LARGEST and abs(numbers[1]) <= LARGEST and abs(numbers[2]) <= LARGEST


@cfunc
def blow_up(world: World, body: Body) -> None:
    for other in world._awake:
        other._suspect = False
        other._forget_last_move()
    error = SimulationError(
        f"the simulation blew up: {body!r} would pass the limit of {LARGEST:g} on speeds and coordinates. "
        "Look for a huge force or velocity, a restitution over 1, or joints that fight each other"
    )
    error.body = body
    raise error


@kernel
def acceleration_of(body: Body, world: World, dt: float, force_share: float) -> XYA:
    if body._kind != DYNAMIC:
        return 0.0, 0.0, 0.0
    x, y = body._gravity_scale * world._gravity[0], body._gravity_scale * world._gravity[1]
    if not world._has_forces:
        return x, y, 0.0
    return (
        x + body._inverse_mass * (body._force[0] * force_share + body._banked[0] / dt),
        y + body._inverse_mass * (body._force[1] * force_share + body._banked[1] / dt),
        body._inverse_inertia * (body._force[2] * force_share + body._banked[2] / dt),
    )


@hot
def foresee_moves(world: World, dt: float, force_share: float) -> None:
    """Start the awake bodies on a step, and find where each would go if nothing stopped it."""
    motion, awake = world._motion, world._awake
    motion.begin(dt / world._substeps, HUGE if world._lite else MOST_TURN)
    motion.make_room(len(awake))
    # Under n substeps a steady acceleration a adds a dt² (n + 1) / 2n to a move. LiteSolver does not look ahead.
    lead, ahead = dt * (world._substeps + 1) / (2.0 * world._substeps), (0.0 if world._lite else dt)
    runaway: Body | None = None
    for i in range(len(awake)):
        prefetch_bodies(awake, i)
        body = awake[i]
        push = body._acceleration = acceleration_of(body, world, dt, force_share)
        motion.load(body)
        x, y = body._center
        body._moved = (x - body._last[0], y - body._last[1], body._angle - body._last[2])
        body._last = (x, y, body._angle)
        vx, vy, spin = (
            body._velocity[0] + lead * push[0],
            body._velocity[1] + lead * push[1],
            body._spin + lead * push[2],
        )
        if within_limits((vx, vy, spin)):
            body._move = (ahead * vx, ahead * vy, ahead * spin)
            world._broad.cover(body)
        elif runaway is None or body._id < runaway._id:
            runaway = body
        motion.furthest = max(motion.furthest, abs(x), abs(y), abs(body._angle))
        motion.longest_arm = max(motion.longest_arm, abs(body._local_center[0]) + abs(body._local_center[1]))
    if runaway is not None:
        blow_up(world, runaway)


@hot
def start_woken(world: World, dt: float, force_share: float) -> None:
    """Start the bodies that a touch has woken in this step. They were foreseen to stay still."""
    motion, awake = world._motion, world._awake
    started = motion.end // ROW - 1
    motion.make_room(len(awake))
    for i in range(started, len(awake)):
        awake[i]._acceleration = acceleration_of(awake[i], world, dt, force_share)
        motion.load(awake[i])
        motion.furthest = HUGE


@hot
def check_motion(world: World) -> None:
    motion = world._motion
    if motion.largest() + motion.furthest + motion.longest_arm <= LARGEST:
        return
    runaway: Body | None = None
    for body in world._awake:
        move, arm = motion.move(body._row), abs(body._local_center[0]) + abs(body._local_center[1])
        x, y = abs(body._center[0] + move[0]) + arm, abs(body._center[1] + move[1]) + arm
        if not (within_limits(motion.velocity(body._row)) and within_limits((x, y, body._angle + move[2]))):
            runaway = body if runaway is None or body._id < runaway._id else runaway
    if runaway is not None:
        world._links.forget()
        blow_up(world, runaway)


@hot
def make_moves(world: World, dt: float) -> list[Body]:
    """Take the solver's velocities and moves. Returns the bodies that strayed too far for their contacts to be sure."""
    motion, awake = world._motion, world._awake
    suspects: list[Body] = []
    for i in range(len(awake)):
        prefetch_bodies(awake, i)
        body = awake[i]
        velocity, move, foreseen = motion.velocity(body._row), motion.move(body._row), body._move
        strayed = abs(move[0] - foreseen[0]) + abs(move[1] - foreseen[1]) + abs(move[2] - foreseen[2]) * body._swing
        if (body._suspect or strayed > SINK * body._core) and body._kind == DYNAMIC and not world._lite:
            suspects.append(body)
        body._velocity, body._spin, body._move, body._suspect = (velocity[0], velocity[1]), velocity[2], move, False
        if strayed > 0.5 * SPECULATIVE * world._meter:  # or else the reach has room for it
            world._broad.cover(body)
        make_move(body)
        if world._has_forces:
            body._banked = (0.0, 0.0, 0.0)
        if world._allow_sleep:
            time_rest(body, dt, world._meter)
    return suspects


@kernel
def make_move(body: Body) -> None:
    body._put(body._pose_after(1.0), body._last[2] + body._move[2])
    if body._lone is not None:
        body._lone.follow_body()
    else:
        for piece in body._pieces:
            piece.follow_body()


@kernel
def prefetch_bodies(bodies: list[Body], i: int) -> None:
    """Waiting for memory is most of the time of a large world. Each level of objects is asked for in good time."""
    prefetch(bodies, i + AHEAD, BODY_BYTES)
    if i + AHEAD // 2 < len(bodies):
        soon = bodies[i + AHEAD // 2]
        prefetch_object(soon._lone, PIECE_BYTES)
        piece = bodies[i + AHEAD // 4]._lone
        if piece is not None:
            prefetch_floats(piece.numbers, 64 * min(piece.count, 4))


@hot
def spend_forces(world: World, seconds: float) -> None:
    """Clear the forces. What they deliver in the given time, which no step has covered yet, waits for the next."""
    if world._has_forces:
        world._has_forces = False
        for body in world._awake:
            body._banked = (
                clamp(body._banked[0] + body._force[0] * seconds, -HEAVIEST, HEAVIEST),
                clamp(body._banked[1] + body._force[1] * seconds, -HEAVIEST, HEAVIEST),
                clamp(body._banked[2] + body._force[2] * seconds, -HEAVIEST, HEAVIEST),
            )
            body._force = (0.0, 0.0, 0.0)
            if body._banked[0] != 0.0 or body._banked[1] != 0.0 or body._banked[2] != 0.0:
                world._has_forces = True
