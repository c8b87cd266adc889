"""A level of the platformer, from a text file. It is in pixels, with y down.

#  ground     / \\  slopes     =  one-way shelf     ~  rope bridge     M---  moving platform and its track
c  crate      o    coin       P  player            F  flag
"""

import re
from dataclasses import dataclass
from pathlib import Path

from physics import Body, Box, Circle, Hinge, Polygon, Vec2, World, tiles

from .player import add_player

TILE = 44  # pixels, and one metre
LEVEL = Path(__file__).parent.parent / "assets" / "platformer.txt"
SLOPES = {"/": Polygon([(0, TILE), (TILE, TILE), (TILE, 0)]), "\\": Polygon([(0, 0), (0, TILE), (TILE, TILE)])}


@dataclass
class Ferry:
    body: Body
    left: float
    right: float


class Level:
    def __init__(self, path: Path = LEVEL) -> None:
        self.rows = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        self.world = world = World(gravity=(0, 30 * TILE), units_per_meter=TILE)
        self.ferries: list[Ferry] = []
        world.add_body(tiles(self.rows, TILE), kind="static", layer="ground")
        starts = []
        for row, text in enumerate(self.rows):
            for run in re.finditer(r"=+|~+|M-*|[^ #]", text):
                mark, corner, width = run[0][0], Vec2(run.start(), row) * TILE, len(run[0]) * TILE
                if mark == "P":
                    starts.append(corner + (TILE / 2, 0.4 * TILE))
                elif not self.add(mark, corner, width):
                    raise ValueError(
                        f"{path}, line {row + 1}, column {run.start() + 1}: {mark!r} means nothing in a level"
                    )
        if len(starts) != 1:
            raise ValueError(f"{path} must have one P for the player, not {len(starts)}")
        self.player = add_player(world, starts[0])

    def add(self, mark: str, corner: Vec2, width: int) -> bool:
        world, middle = self.world, corner + (width / 2, TILE / 2)
        if mark in SLOPES:
            world.add_body(SLOPES[mark], corner, kind="static", layer="ground")
        elif mark == "=":
            world.add_body(Box(width, 12), corner + (width / 2, 6), kind="static", one_way=(0, -1), layer="shelf")
        elif mark == "c":
            world.add_body(Box(TILE - 2, TILE - 2), middle + (0, 1), friction=0.3, layer="crate")
        elif mark == "o":
            world.add_body(Circle(12), middle, kind="static", sensor=True, layer="coin")
        elif mark == "F":
            world.add_body(Box(20, 2 * TILE), middle - (0, TILE / 2), kind="static", sensor=True, layer="flag")
        elif mark == "M":
            half = 1.25 * TILE
            body = world.add_body(Box(2 * half, 16), corner + (half, 8), kind="kinematic", layer="ferry")
            self.ferries.append(Ferry(body, corner.x + half, corner.x + width - half))
        elif mark == "~":
            self.add_bridge(corner + (0, 5), width)
        else:
            return False
        return True

    def add_bridge(self, start: Vec2, width: int) -> None:
        count = 3 * width // (2 * TILE)
        pitch, last = width / count, None
        for i in range(count):
            plank = self.world.add_body(
                Box(pitch - 3, 10), start + ((i + 0.5) * pitch, 0), mass=1, damping=1, angular_damping=30, layer="plank"
            )
            self.world.add_joint(Hinge(plank, last, start + (i * pitch, 0), stiffness=150_000, damping=300))
            last = plank
        self.world.add_joint(Hinge(plank, None, start + (width, 0)))
