"""Scenes in which things come apart."""

import math

from physics import Box, Capsule, Circle, Distance, Polygon, Vec2, World, cut

from .stage import Cue, Script, floor, scene

PARTING_SPEED = 0.4  # m/s at which the pieces leave the blade


@scene((0, 4.5), 14)
def slicing(world: World) -> Script:
    """Drag the mouse from empty space right through things, and let go, to slice them."""
    floor(world)
    star = [Vec2(0, 1 if i % 2 else 2).rotated(math.pi * i / 5) for i in range(10)]
    outer, inner = ([(-half, -half), (half, -half), (half, half), (-half, half)] for half in (1.5, 0.8))
    world.add_body(Circle(1.5), (-9, 1.5), rolling_resistance=0.05)
    world.add_body(Polygon(star), (-5, 1.62))
    world.add_body(Polygon(outer, holes=[inner]), (-0.5, 1.5))
    for x in (3, 7):
        world.add_body(Box(0.8, 4), (x, 2))
    world.add_body(Box(6, 0.8, radius=0.3), (5, 4.4))
    sausage = world.add_body(Capsule((-2.5, 0), (2.5, 0), 0.6), (-4, 7))
    for x in (-6, -2):
        world.add_joint(Distance(sausage, None, (x, 7.6), (x, 10.5), limits=(None, 2.9)))

    def slice_along_stroke(cue: Cue) -> None:
        if cue.stroke and not cue.is_stroke_done:
            cue.lines.append(cue.stroke)
        elif cue.stroke:
            start, end = cue.stroke
            left = (end - start).normalized().rotated(math.pi / 2)
            for body in world.bodies:
                pieces = cut(body, start, end) if body.kind == "dynamic" else []
                if len(pieces) > 1:
                    for piece in pieces:
                        piece.velocity += left * math.copysign(PARTING_SPEED, left.dot(piece.center_of_mass - start))

    return slice_along_stroke
