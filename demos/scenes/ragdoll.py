"""A ragdoll, for the random levels and the benchmarks."""

from physics import Body, Capsule, Hinge, Motor, Vec2, World

# Each bone's parent, the heights at which it starts and ends, its radius, and the limits of its joint.
BONES = (
    (0, 1.0, 1.36, 0.09, (-0.8, 0.1)),
    (1, 1.4, 1.55, 0.075, (-0.9, 0.3)),
    *((0, 0.9, 0.62, 0.06, (-0.2, 1.3)), (3, 0.62, 0.3, 0.045, (-1.6, 0))),
    *((0, 0.9, 0.62, 0.06, (-0.2, 1.3)), (5, 0.62, 0.3, 0.045, (-1.6, 0))),
    *((1, 1.35, 1.1, 0.035, (-0.3, 2.5)), (7, 1.1, 0.85, 0.03, (0, 1.6))),
    *((1, 1.35, 1.1, 0.035, (-0.3, 2.5)), (9, 1.1, 0.85, 0.03, (0, 1.6))),
)


def add_ragdoll(world: World, feet: Vec2, velocity: tuple[float, float], layer: str) -> None:
    """It has 11 bones, with limits and friction in each joint."""
    bones: list[Body] = []
    for parent, start, end, radius, limits in ((None, 0.93, 1.0, 0.095, None), *BONES):
        shape = Capsule((0, (start - end) / 2), (0, (end - start) / 2), radius)
        bones.append(world.add_body(shape, feet + (0, (start + end) / 2), velocity=velocity, friction=0.2, layer=layer))
        if parent is not None:
            world.add_joint(Hinge(bones[parent], bones[-1], feet + (0, start), limits=limits, motor=Motor(0, 0.02)))
