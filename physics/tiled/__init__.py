"""Maps from the Tiled editor. The `tiled` extra adds what a few of them need: Zstandard, and the sizes of images."""

from physics.tiled.loading import load_map

__all__ = ["load_map"]
