"""Measuring any engine's errors from the poses of its bodies alone."""

from collections.abc import Sequence
from itertools import pairwise

from physics import Body, Capsule, Chain, Distance, Geometry, Vec2, World, collide
from physics.values.limits import SMALLEST

from .peers import joints_of

BUILT_OVERLAP = 0.001  # m; bodies that are built deeper in each other than this are not judged


class Referee:
    """It puts a copy of the world in each frame's poses, and keeps the widest `gap` and the deepest `overlap`."""

    def __init__(self, world: World) -> None:
        self.world = world.copy()
        self.bodies = self.world.bodies
        self.joints = list(joints_of(self.world))
        for body in self.bodies:
            if isinstance(chain := body.shapes[0].geometry, Chain):  # as separate links, of which few are near
                for a, b in pairwise(chain.points + chain.points[:1]):
                    self.world.add_body(Capsule(a, b, SMALLEST), kind="static")
                self.world.remove(body.shapes[0])
        self.excused = {pair for pair, depth in self.overlaps().items() if depth > BUILT_OVERLAP}
        self.gap = 0.0
        self.overlap = 0.0

    def judge(self, poses: Sequence[Sequence[float]]) -> None:
        self.world.set_state([(*pose, 0, 0, 0) for pose in poses], self.bodies)
        for joint, on_a, on_b in self.joints:
            span = joint.a.to_world(on_a).distance_to(joint.b.to_world(on_b) if joint.b else Vec2(*on_b))
            self.gap = max(self.gap, abs(span - (joint.length if isinstance(joint, Distance) else 0)))
        self.overlap = max(
            [self.overlap, *(depth for pair, depth in self.overlaps().items() if pair not in self.excused)]
        )

    def overlaps(self) -> dict[tuple[Body, Body], float]:
        found = {}
        for a in self.bodies:
            if a.kind == "dynamic":
                for b in self.world.query(geometry_of(a), a.position, a.angle):
                    if (b.id < a.id or b.kind == "static") and a.shapes[0].can_touch(b.shapes[0]):
                        manifold = collide(
                            geometry_of(a), geometry_of(b), (*a.position, a.angle), (*b.position, b.angle)
                        )
                        found[a, b] = manifold.depth if manifold else 0.0
        return found


def geometry_of(body: Body) -> Geometry:
    return body.shapes[0].geometry
