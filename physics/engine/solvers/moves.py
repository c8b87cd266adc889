"""A body's move in a step: foreseen before the solver, read back after it, and made at last."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.contacts.sleep import time_rest
from physics.engine.native import XYA, cfunc, hot, kernel
from physics.engine.tuning import DYNAMIC, HEAVIEST, LARGEST, SINK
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
    error = SimulationError(
        f"the simulation blew up: {body!r} would pass the limit of {LARGEST:g} on speeds and coordinates. "
        "Look for a huge force or velocity, a restitution over 1, or joints that fight each other"
    )
    error.body = body
    raise error


@hot
def find_accelerations(world: World, dt: float, force_share: float, start: int) -> None:
    """From gravity and forces, for the awake bodies from `start` on."""
    for i in range(start, len(world._awake)):
        body = world._awake[i]
        push: XYA = (0.0, 0.0, 0.0)
        if body._kind == DYNAMIC:
            push = (body._gravity_scale * world._gravity[0], body._gravity_scale * world._gravity[1], 0.0)
            if world._has_forces:
                push = (
                    push[0] + body._inverse_mass * (body._force[0] * force_share + body._banked[0] / dt),
                    push[1] + body._inverse_mass * (body._force[1] * force_share + body._banked[1] / dt),
                    body._inverse_inertia * (body._force[2] * force_share + body._banked[2] / dt),
                )
        body._acceleration = push


@hot
def foresee_moves(world: World, dt: float) -> None:
    """Where each body would go if nothing stopped it. LiteSolver does not look ahead."""
    # Under n substeps a steady acceleration a adds a dt² (n + 1) / 2n to a move.
    lead = dt * (world._substeps + 1) / (2.0 * world._substeps)
    runaway: Body | None = None
    for body in world._awake:
        push = body._acceleration
        mean: XYA = (
            body._velocity[0] + lead * push[0],
            body._velocity[1] + lead * push[1],
            body._spin + lead * push[2],
        )
        if not within_limits(mean):
            runaway = body if runaway is None or body._id < runaway._id else runaway
        elif world._lite:
            body._move = (0.0, 0.0, 0.0)
        else:
            body._move = (dt * mean[0], dt * mean[1], dt * mean[2])
        world._broad.cover(body)
    if runaway is not None:
        blow_up(world, runaway)


@hot
def check_motion(world: World) -> None:
    motion = world._motion
    runaway: Body | None = None
    for body in world._awake:
        if not stays_within_limits(body, motion.velocity(body._row), motion.move(body._row)):
            runaway = body if runaway is None or body._id < runaway._id else runaway
    if runaway is not None:
        for link in world._links:
            link.forget()
        blow_up(world, runaway)


@kernel
def stays_within_limits(body: Body, velocity: XYA, move: XYA) -> bool:
    arm = abs(body._local_center[0]) + abs(body._local_center[1])
    x, y = abs(body._center[0] + move[0]) + arm, abs(body._center[1] + move[1]) + arm
    return within_limits(velocity) and within_limits((x, y, body._angle + move[2]))


@hot
def read_moves(world: World) -> list[Body]:
    """Take the solver's velocities and moves. Returns the bodies that strayed too far for their contacts to be sure."""
    motion = world._motion
    suspects: list[Body] = []
    for body in world._awake:
        velocity, move = motion.velocity(body._row), motion.move(body._row)
        strayed = (
            abs(move[0] - body._move[0]) + abs(move[1] - body._move[1]) + abs(move[2] - body._move[2]) * body._swing
        )
        if (body._suspect or strayed > SINK * body._core) and body._kind == DYNAMIC and not world._lite:
            suspects.append(body)
        body._velocity, body._spin, body._move, body._suspect = (velocity[0], velocity[1]), velocity[2], move, False
        world._broad.cover(body)
    return suspects


@hot
def make_moves(world: World, dt: float) -> None:
    for body in world._awake:
        body._last = (body._pose[0], body._pose[1], body._angle)
        body._put(body._pose_after(1.0), body._angle + body._move[2])
        body._banked = (0.0, 0.0, 0.0)
        for piece in body._pieces:
            piece.follow_body()
        if world._allow_sleep:
            time_rest(body, dt, world._meter)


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
