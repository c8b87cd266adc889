"""A 2-D rigid-body engine. Start with `World`."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from physics.character import Character
from physics.destruction import carve, cut, explode
from physics.engine import (
    COMPILED,
    Attractor,
    Body,
    Contact,
    ContactPoint,
    Contacts,
    Distance,
    Drag,
    Events,
    Fluid,
    Gear,
    Gravity,
    Hinge,
    Joint,
    LiteSolver,
    Motor,
    Nearest,
    Pulley,
    RayHit,
    Shape,
    SimulationError,
    Slider,
    Snapshot,
    SoftSolver,
    Spring,
    Weld,
    Wheel,
    World,
    collide,
    load,
)
from physics.values.geometry import Box, Capsule, Chain, Circle, Geometry, Polygon
from physics.values.grids import tiles
from physics.values.vec2 import Manifold, Vec2

__all__ = [
    "COMPILED",
    "Attractor",
    "Body",
    "Box",
    "Capsule",
    "Chain",
    "Character",
    "Circle",
    "Contact",
    "ContactPoint",
    "Contacts",
    "Distance",
    "Drag",
    "Events",
    "Fluid",
    "Gear",
    "Geometry",
    "Gravity",
    "Hinge",
    "Joint",
    "LiteSolver",
    "Manifold",
    "Motor",
    "Nearest",
    "Polygon",
    "Pulley",
    "RayHit",
    "Shape",
    "SimulationError",
    "Slider",
    "Snapshot",
    "SoftSolver",
    "Spring",
    "Vec2",
    "Weld",
    "Wheel",
    "World",
    "carve",
    "collide",
    "cut",
    "explode",
    "load",
    "tiles",
]

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import `physics.batch` and `physics.tiled` when they are first used. The second is slow to load."""
        if name in ("batch", "tiled"):
            return _import_module(f"physics.{name}")
        raise AttributeError(f"module 'physics' has no attribute {name!r}")
