"""The names that the rest of the package may take from the engine."""

from physics.engine.archivist import Archivist
from physics.engine.body import Body
from physics.engine.collision.queries import collide
from physics.engine.contacts.events import Events
from physics.engine.joints.distance import Distance
from physics.engine.joints.drag import Drag
from physics.engine.joints.gear import Gear
from physics.engine.joints.hinge import Hinge
from physics.engine.joints.joint import Joint
from physics.engine.joints.slider import Slider
from physics.engine.joints.weld import Weld
from physics.engine.joints.wheel import Wheel
from physics.engine.shape import Shape
from physics.engine.snapshot import Snapshot
from physics.engine.world import World

__all__ = [
    "Archivist",
    "Body",
    "Distance",
    "Drag",
    "Events",
    "Gear",
    "Hinge",
    "Joint",
    "Shape",
    "Slider",
    "Snapshot",
    "Weld",
    "Wheel",
    "World",
    "collide",
]
