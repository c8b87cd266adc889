"""Maps from the Tiled editor. It needs the `tiled` extra."""

from importlib.util import find_spec

if not find_spec("pytiled_parser"):
    raise ModuleNotFoundError('physics.tiled needs a parser. Install it with: pip install "pytiled-parser[zstd]"')

from physics.tiled.loading import load_map

__all__ = ["load_map"]
