"""The immutable shapes, and the outlines and grids of tiles that they are made from."""

from physics.geometry.grids import tiles
from physics.geometry.shapes import Box, Capsule, Chain, Circle, Geometry, Polygon

__all__ = ["Box", "Capsule", "Chain", "Circle", "Geometry", "Polygon", "tiles"]
