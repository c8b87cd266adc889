"""Ghost contacts: sliding over the seams of terrain without snagging.

          .-------.
          | mover |-->
    ------'-------'.------        The next tile offers its side, or its corner, as a contact.
       tile        | next tile    But the mover is held above the first tile's surface, and none of
                                  the next tile rises above that: the contact is a ghost.

This needs no knowledge of how the terrain was made, so it serves separate boxes, `tiles` and chains alike.
"""

from __future__ import annotations

from physics.engine.collision.narrow_phase import add_tip
from physics.engine.native import XY, cclass, hot, kernel
from physics.engine.state.body import DYNAMIC
from physics.engine.state.contact import ContactPair, in_order
from physics.engine.state.shape import Proxy
from physics.engine.tuning import FLUSH, HUGE, LANDING_SPEED, LANES, NEAR_NORMAL, SAME_NORMAL, SLOP
from physics.engine.vec import along, dot, minus, opposite, scaled


@cclass
class Surface:
    """The plane on which a piece of terrain holds the mover."""

    terrain: Proxy
    up: XY  # toward the mover
    level: float
    depth: float  # how far the mover has sunk into it

    @kernel
    def rise_of(self, proxy: Proxy) -> float:
        return proxy.support_max(self.up) + proxy.radius - self.level

    @kernel
    def covers(self, other: Surface, meter: float) -> bool:
        """Whether the other's terrain lies under this plane. If each lies under the other's, the flatter wins."""
        rise = self.rise_of(other.terrain)
        return rise <= FLUSH * meter and rise < other.rise_of(self.terrain)

    @kernel
    def buries(self, pair: ContactPair, other: Surface, meter: float) -> bool:
        """Whether the other's terrain is met only at or under this plane, as at the foot of a ramp."""
        for i in range(pair.count):
            height = dot(pair.point(i), self.up) - 0.5 * pair.gap[i] * dot(other.up, self.up) - self.level
            if height > FLUSH * meter:
                return False
        return other.terrain.radius == 0.0


@hot
def on_seams(terrain_pairs: list[ContactPair]) -> list[Proxy]:
    """The movers that meet more than one piece of terrain."""
    movers: list[Proxy] = []
    for pair in terrain_pairs:
        mover = pair.a if pair.body_a.kind == DYNAMIC else pair.b
        met: int = 0
        for other in mover.pairs:
            if other.terrain and other.is_solid():
                met += 1
                if met == 2:
                    if other is pair:
                        movers.append(mover)
                    break
    return movers


@hot
def remove_ghosts(mover: Proxy, meter: float) -> None:
    pairs = in_order([pair for pair in mover.pairs if pair.terrain and pair.is_solid()])
    surfaces: list[Surface] = [surface_of(pair, mover) for pair in pairs]
    note_landing(pairs, surfaces, mover, meter)

    # Of parallel surfaces only the highest matters, which keeps this quick for a long body on many tiles.
    distinct: list[int] = []
    for i in range(len(pairs)):
        for k in range(len(distinct)):
            if are_parallel(surfaces[i], surfaces[distinct[k]]):
                if surfaces[i].level > surfaces[distinct[k]].level:
                    distinct[k] = i
                break
        else:
            distinct.append(i)
    if len(distinct) < 2:
        return

    # A ghost must not hide anything itself.
    real: list[Surface] = []
    for i in distinct:
        for k in distinct:
            if k != i and (
                surfaces[k].covers(surfaces[i], meter) or is_foot(pairs[i], surfaces[i], surfaces[k], meter)
            ):
                break
        else:
            real.append(surfaces[i])

    for i in range(len(pairs)):
        for floor in real:
            if not are_parallel(floor, surfaces[i]) and mend(pairs[i], mover, surfaces[i], floor, meter):
                break


@hot
def note_landing(pairs: list[ContactPair], surfaces: list[Surface], mover: Proxy, meter: float) -> None:
    """A landing on one floor is solved exactly. One on several pieces needs more passes, or it would end in a hop."""
    landing = False
    for i in range(len(pairs)):
        pair, velocity = pairs[i], minus(mover.body.velocity, surfaces[i].terrain.body.velocity)
        # Also just after it, while the solver unlearns the blow.
        before = pair.speed if pair.touching else 0.0
        landing = landing or max(before, -dot(velocity, surfaces[i].up)) > LANDING_SPEED * meter
    for pair in pairs:
        pair.landing = landing and len(pairs) <= LANES  # more would not fit one batch


@hot
def surface_of(pair: ContactPair, mover: Proxy) -> Surface:
    surface: Surface = Surface.__new__(Surface)
    surface.terrain = pair.a if pair.b is mover else pair.b
    surface.up = pair.normal if pair.b is mover else opposite(pair.normal)
    surface.level = surface.terrain.support_max(surface.up) + surface.terrain.radius
    surface.depth = max(0.0, -pair.separation)
    return surface


@kernel
def are_parallel(one: Surface, other: Surface) -> bool:
    return dot(one.up, other.up) > 1.0 - SAME_NORMAL


@kernel
def is_foot(pair: ContactPair, surface: Surface, floor: Surface, meter: float) -> bool:
    """Whether the contact is with a buried corner, and not with a face that rises from the floor."""
    terrain = surface.terrain
    if not floor.buries(pair, surface, meter) or floor.rise_of(terrain) <= FLUSH * meter:
        return False
    for face in range(terrain.count):
        if dot(terrain.normal(face), surface.up) > 1.0 - SAME_NORMAL and rises(terrain, face, floor, meter):
            return False
    return True


@kernel
def rises(terrain: Proxy, face: int, floor: Surface, meter: float) -> bool:
    top = max(dot(terrain.corner(face), floor.up), dot(terrain.corner(terrain.after(face)), floor.up))
    return top - floor.level > FLUSH * meter


@kernel
def mend(pair: ContactPair, mover: Proxy, surface: Surface, floor: Surface, meter: float) -> bool:
    """Put right a contact that the floor shows to be false. True if it was."""
    sign = 1.0 if pair.b is mover else -1.0
    if floor.covers(surface, meter):
        if dot(floor.up, surface.up) > NEAR_NORMAL:
            # It may be bearing weight: turn it, about the centre of a round mover.
            pair.normal, pair.recycle_budget = scaled(floor.up, sign), 0.0
            for i in range(pair.count):
                pair.x[i], pair.y[i] = along(
                    pair.point(i), minus(surface.up, floor.up), mover.radius + 0.5 * pair.gap[i]
                )
        else:
            pair.count = 0
        return True
    if not is_foot(pair, surface, floor, meter):
        return False

    # Meet the face that rises from the floor instead of its corner.
    terrain, gap = surface.terrain, -HUGE
    up: XY = (0.0, 0.0)
    for face in range(terrain.count):
        normal = terrain.normal(face)
        separation = mover.support_min(normal) - mover.radius - dot(terrain.corner(face), normal)
        if separation > gap and rises(terrain, face, floor, meter):
            gap, up = separation, normal
    if gap < -floor.depth - SLOP * meter:
        return False
    pair.count, pair.toi, pair.normal = 0, 0.0, scaled(up, sign)
    add_tip(pair, mover, up, gap)
    pair.normal_force[1] = pair.tangent_force[1] = 0.0
    return True
