"""A player for platform games. It climbs slopes, stands still on them, rides platforms, and does not cling to walls.

It walks by moving its skin, like a tank's track, so friction does the rest relative to whatever it stands on.
"""

from physics import Body, Capsule, World

SPEED, JUMP, AIR_CONTROL, GRIP = 6.5, 13.0, 8.0, 6.0  # m/s, m/s, 1/s, and a coefficient of friction


def add_player(world: World, position: tuple[float, float]) -> Body:
    meter = world.units_per_meter
    capsule = Capsule((0, -0.2 * meter), (0, 0.2 * meter), 0.35 * meter)
    return world.add_body(capsule, position, mass=4, fixed_rotation=True, layer="player")


def control(player: Body, direction: float, jump: bool) -> bool:
    """Call this once a frame, with a direction from -1 to 1. True if the player jumped."""
    world, feet, ground = player.world, player.shapes[0], player.ground
    speed = direction * SPEED * world.units_per_meter
    jumps = jump and ground is not None
    feet.surface_velocity = -speed, 0
    feet.friction = GRIP if ground and not jumps else 0  # with none in the air, it slides down walls
    if jumps:
        player.velocity = player.velocity.x, -JUMP * world.units_per_meter * world.gravity.normalized().y
    elif ground is None:
        player.apply_force((player.mass * AIR_CONTROL * (speed - player.velocity.x), 0))
    return jumps
