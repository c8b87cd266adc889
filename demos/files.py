"""The files that the demos can show."""

import physics
from physics import World
from physics.tiled import load_map

MAP_METER = 32  # pixels; a map does not say, and this is a common size of tile


def open_file(path: str) -> World:
    """Open a saved world, or a Tiled map under the usual gravity."""
    if not path.lower().endswith((".tmx", ".tmj")):
        return physics.load(path)
    world = World(gravity=(0, 10 * MAP_METER), units_per_meter=MAP_METER)
    load_map(world, path)
    return world
