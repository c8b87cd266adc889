"""The names that the rest of the package, and pickles, may take from the engine."""

from physics.engine.api.batch import Batch
from physics.engine.api.body import Body
from physics.engine.api.errors import SimulationError
from physics.engine.api.events import Events, events_from
from physics.engine.api.joints.distance import Distance
from physics.engine.api.joints.drag import Drag
from physics.engine.api.joints.gear import Gear
from physics.engine.api.joints.hinge import Hinge
from physics.engine.api.joints.joint import Joint
from physics.engine.api.joints.pulley import Pulley
from physics.engine.api.joints.rail import Slider, Wheel
from physics.engine.api.joints.weld import Weld
from physics.engine.api.persistence.copying import (
    find_member,
    finish_world,
    loose_joint,
    removed_body,
    removed_shape,
    snapshot_from,
    world_from_image,
)
from physics.engine.api.persistence.loading import load
from physics.engine.api.queries import collide
from physics.engine.api.results import Contact, ContactPoint, Contacts, Nearest, RayHit
from physics.engine.api.shape import Shape
from physics.engine.api.snapshot import Snapshot
from physics.engine.api.world import World
from physics.engine.core.force_fields import Attractor, Fluid, Gravity
from physics.engine.core.settings import LiteSolver, Motor, SoftSolver, Spring

__all__ = [
    "Attractor",
    "Batch",
    "Body",
    "Contact",
    "ContactPoint",
    "Contacts",
    "Distance",
    "Drag",
    "Events",
    "Fluid",
    "Gear",
    "Gravity",
    "Hinge",
    "Joint",
    "LiteSolver",
    "Motor",
    "Nearest",
    "Pulley",
    "RayHit",
    "Shape",
    "SimulationError",
    "Slider",
    "Snapshot",
    "SoftSolver",
    "Spring",
    "Weld",
    "Wheel",
    "World",
    "collide",
    "events_from",
    "find_member",
    "finish_world",
    "load",
    "loose_joint",
    "removed_body",
    "removed_shape",
    "snapshot_from",
    "world_from_image",
]
