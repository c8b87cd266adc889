"""Blowing things up, and cutting and carving them."""

from physics.destruction.blast import explode
from physics.destruction.carving import carve
from physics.destruction.cutting import cut

__all__ = ["carve", "cut", "explode"]
