"""The platformer's level, in pixels with y down: a Tiled map, and a bridge and a rope that hang along its lines."""

from itertools import pairwise
from pathlib import Path

from physics import Body, Box, Character, Hinge, Vec2, World
from physics.tiled import load_map

TILE = 44  # pixels, and one metre
STANDING, CROUCHING = (28, 48), (28, 30)
LEVEL = Path(__file__).parent.parent / "assets" / "platformer.tmx"


class Level:
    def __init__(self) -> None:
        self.world = world = World(gravity=(0, 30 * TILE), units_per_meter=TILE)
        self.layers = layers = load_map(world, LEVEL)
        self.homes = {mover: mover.position for mover in layers["mover"]}
        self.hero = Character(world, layers["start"][0].position, STANDING, mass=4, layer="player")
        world.ignore("player", "rope")
        for line in layers["bridge"]:
            plank, end = self.hang(line, 10, "plank", sag=26)
            world.add_joint(Hinge(plank, None, end))
        for line in layers["rope"]:
            self.hang(line, 5, "rope", sag=0)

    def hang(self, line: Body, thickness: float, layer: str, sag: float) -> tuple[Body, Vec2]:
        """Put hinged links in the place of a line, fixed at its start. Returns the last, and where it ends."""
        first, span = line.position, Vec2(*line.bounds[2:]) - line.position
        self.world.remove(line)
        count, link = round(span.length() / 30), None
        points = [first + span * (i / count) + (0, 4 * sag * i * (count - i) / count**2) for i in range(count + 1)]
        for start, end in pairwise(points):
            last, box = link, Box(start.distance_to(end), thickness)
            link = self.world.add_body(
                box, (start + end) / 2, angle=(end - start).angle(), mass=1, damping=0.3, layer=layer
            )
            self.world.add_joint(Hinge(link, last, start))
        assert link is not None
        return link, points[-1]
