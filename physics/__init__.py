"""A 2-D rigid-body engine. Start with `World`."""

from physics.engine import (
    COMPILED,
    Body,
    Distance,
    Drag,
    Events,
    Gear,
    Hinge,
    Joint,
    Shape,
    Slider,
    Snapshot,
    Weld,
    Wheel,
    World,
    collide,
)
from physics.errors import SimulationError
from physics.geometry import Box, Capsule, Chain, Circle, Geometry, Polygon
from physics.grids import tiles
from physics.loading import load
from physics.settings import LiteSolver, Motor, SoftSolver, Spring
from physics.values import Contact, ContactPoint, Contacts, Manifold, RayHit, Vec2

__all__ = [
    "COMPILED",
    "Body",
    "Box",
    "Capsule",
    "Chain",
    "Circle",
    "Contact",
    "ContactPoint",
    "Contacts",
    "Distance",
    "Drag",
    "Events",
    "Gear",
    "Geometry",
    "Hinge",
    "Joint",
    "LiteSolver",
    "Manifold",
    "Motor",
    "Polygon",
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
    "collide",
    "load",
    "tiles",
]
