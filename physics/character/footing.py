"""Footing: pushing off a dynamic ground, which is pushed back as hard.

How hard it may push depends on what holds the ground, and that cannot be seen. A plank may be loose, and shoot away,
or be part of a bridge, and bear anything. So it feels its way, as an impulse solver does. Each push is what the ground
bore of the last one without moving, plus what would be right if nothing held the ground at all.
"""

from __future__ import annotations

import math

from physics.character.senses import Hit, Senses, is_character
from physics.engine import Body

STILL = 1e-4  # m/s; it does not push for a smaller change of speed, which lets its ground fall asleep


def recoils(body: Body) -> bool:
    """Another character does not: it keeps its own footing."""
    return body.kind == "dynamic" and not is_character(body)


class Footing(Senses):
    def push_off(self, ground: Hit, shortfall: float, change: float, holding: float) -> None:
        """Push along the surface, over the next step. All three are speeds along it.

        It is `shortfall` short of the speed that it wants against the ground, and may make up `change` of that now.
        Gravity will take `holding` from it.
        """
        memory = self.memory
        under = ground.shape.body
        mine = self.body.mass
        along, up = ground.normal_up, -ground.normal_along
        theirs = self.mass_under(ground, along, up)
        ground_speed = self.carry * along + self.lift * up
        wanted = mine * (change + holding)
        way = math.copysign(1.0, wanted)
        last = way * memory.get("push", 0.0)
        is_same = under.id == memory.get("under") or (memory.get("is_jointed") and under.joints)
        borne = 0.0
        if is_same and last > 0.0:
            borne = min(max(last + theirs * way * (ground_speed - memory["ground_speed"]), 0.0), last)
        push = way * min(abs(wanted), borne + abs(shortfall + holding) * mine * theirs / (mine + theirs))
        memory.update(push=push, under=under.id, is_jointed=bool(under.joints), ground_speed=ground_speed)
        if abs(push) > mine * STILL * self.meter:
            self.body.apply_impulse(self.vector(push * along, push * up), gradual=True)
            under.apply_impulse(self.vector(-push * along, -push * up), ground.point, gradual=True)

    def mass_under(self, ground: Hit, along: float, up: float) -> float:
        """Give the effective mass of a dynamic ground by itself, for a push along that unit vector at its feet."""
        under = ground.shape.body
        lever = (ground.point - under.center_of_mass).cross(self.vector(along, up))
        return 1 / (1 / under.mass + (0.0 if under.fixed_rotation else lever * lever / under.inertia))
