"""Sleeping and waking by islands: groups of dynamic bodies that touch or are joined.

Islands are found when needed and never stored. A sleeping body is in no list that a step goes through.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.native import Ints, cfunc, hot, kernel
from physics.engine.tuning import DYNAMIC, KINEMATIC, ROW, SLEEP_SPEED, SLEEP_TIME, STATIC
from physics.engine.vec import norm, overlaps

if TYPE_CHECKING:
    from physics.engine.body import Body
    from physics.engine.piece import Piece
    from physics.engine.world import World


@hot
def list_awake(body: Body) -> None:
    world = body._world
    world._awake.append(body)
    body._row = ROW * len(world._awake)
    world._broad.set_awake(body, True)
    if len(body._joints) > 0:
        world._links.listed = False
    for piece in body._pieces:
        for pair in piece.pairs:
            world._pairs.enlist(pair)


@hot
def unlist_awake(body: Body) -> None:
    world = body._world
    last = world._awake.pop()
    if last is not body:
        world._awake[body._row // ROW - 1], last._row = last, body._row
    body._row, body._suspect = 0, False
    world._broad.set_awake(body, False)
    body._move = body._moved = body._acceleration = (0.0, 0.0, 0.0)
    if len(body._joints) > 0:
        world._links.listed = False


@hot
def neighbours(body: Body) -> list[Body]:
    found: list[Body] = [joint._other(body) for joint in body._joints]
    for piece in body._pieces:
        for pair in piece.pairs:
            if pair.is_solid():
                found.append(pair.other_than(body))
    return found


@hot
def wake(body: Body) -> None:
    """Wake a sleeping body and its island."""
    if body._row != 0 or body._kind == STATIC:
        return
    awake = body._world._awake
    done = len(awake)
    list_awake(body)
    while done < len(awake):
        awake[done]._rest = 0.0
        for other in neighbours(awake[done]):
            if other._row == 0 and other._kind == DYNAMIC:
                list_awake(other)
        done += 1


@hot
def rouse(body: Body) -> None:
    """Something has changed for the body: wake it, and start its wait for sleep again."""
    body._rest = 0.0
    if body._row == 0:
        wake(body)


@cfunc
def disturb(body: Body, pieces: list[Piece]) -> None:
    """Rouse the body, and whatever these pieces of it touch."""
    rouse(body)
    for piece in pieces:
        for pair in piece.pairs:
            if not pair.is_blank():
                rouse(pair.other_than(body))


@cfunc
def wake_around(body: Body, pieces: list[Piece]) -> None:
    """A static body is never awake to find its new neighbours, so they must be woken to find it."""
    if body._kind == STATIC:
        tree = body._world._broad.moving
        for piece in pieces:
            for i in range(tree.search(piece.reach)):
                other = body._world._broad.pieces[tree.found[i]]
                if other.body._row == 0 and overlaps(piece.reach, other.reach):
                    wake(other.body)


@hot
def doze(body: Body) -> None:
    unlist_awake(body)
    body._velocity, body._spin, body._rest = (0.0, 0.0), 0.0, 0.0
    body._force = body._banked = (0.0, 0.0, 0.0)
    body._forget_last_move()
    body._world._broad.cover(body)


@cfunc
def send_to_sleep(body: Body) -> None:
    """Put the body and its island to sleep now."""
    waiting: list[Body] = [body]
    while waiting:
        sleeper = waiting.pop()
        if sleeper._row != 0:
            doze(sleeper)
            if sleeper._kind == DYNAMIC:
                waiting.extend([other for other in neighbours(sleeper) if other._kind == DYNAMIC])


@kernel
def time_rest(body: Body, dt: float, meter: float) -> None:
    """Count how long the body has been slow, by its velocity and by how far overlap has pushed it."""
    if body._kind == KINEMATIC:
        still = body._velocity[0] == 0.0 and body._velocity[1] == 0.0 and body._spin == 0.0
        body._rest = SLEEP_TIME if still else 0.0
        return
    travel = norm((body._move[0], body._move[1])) + abs(body._move[2]) * body._extent
    speed = max(norm(body._velocity) + abs(body._spin) * body._extent, 0.5 * travel / dt)
    forced = body._force[0] != 0.0 or body._force[1] != 0.0 or body._force[2] != 0.0
    unheld = body._colours == 0 and len(body._joints) == 0
    falling = unheld and (body._acceleration[0] != 0.0 or body._acceleration[1] != 0.0)
    body._rest = 0.0 if speed > SLEEP_SPEED * meter or forced or falling else body._rest + dt


@kernel
def island_of(leaders: Ints, member: int) -> int:
    at = member
    while leaders[at] != at:
        leaders[at] = leaders[leaders[at]]
        at = leaders[at]
    return at


@kernel
def link_islands(leaders: Ints, a: Body, b: Body, driven: bool) -> None:
    """Island 0 is all that must stay awake. Other bodies join no islands, but keep awake what they move."""
    if a._kind == DYNAMIC and b._kind == DYNAMIC:
        unite(leaders, a._row // ROW, b._row // ROW)
    if driven or (a._kind == KINEMATIC and a._rest == 0.0 and a._row != 0):
        unite(leaders, 0, b._row // ROW if b._kind == DYNAMIC else 0)
    if driven or (b._kind == KINEMATIC and b._rest == 0.0 and b._row != 0):
        unite(leaders, 0, a._row // ROW if a._kind == DYNAMIC else 0)


@kernel
def unite(leaders: Ints, one: int, other: int) -> None:
    first, second = island_of(leaders, one), island_of(leaders, other)
    leaders[max(first, second)] = min(first, second)


@hot
def let_islands_sleep(world: World) -> None:
    """Put to sleep each island whose bodies have all rested long enough."""
    awake, leaders = world._awake, world._motion.leaders
    count = len(awake)
    drowsy = False
    leaders[0] = 0
    for i in range(count):
        rested = awake[i]._rest >= SLEEP_TIME
        leaders[i + 1] = i + 1 if rested else 0
        drowsy = drowsy or rested
    if not drowsy:
        return
    for pair in world._pairs.live:
        if pair.is_solid():
            link_islands(leaders, pair.body_a, pair.body_b, pair.belt)
    for link in world._links.all:
        link_islands(leaders, link.joint._base, link.joint._held, link.is_driven())
    # From the end, because the last of the list takes the place of each that leaves it.
    for i in range(count, 0, -1):
        if island_of(leaders, i) != 0:
            doze(awake[i - 1])
