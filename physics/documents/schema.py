"""The keys of a document, with their defaults. docs/file-format.md describes them."""

from typing import Any

from physics.engine import Distance, Drag, Gear, Hinge, Joint, Slider, Weld, Wheel

VERSION = 1

WORLD_SETTINGS = ("gravity", "solver", "dt", "units_per_meter", "allow_sleep", "bounce_threshold")

# In the order of the keywords of Body.add_shape.
SHAPE_DEFAULTS: dict[str, Any] = {
    "density": 1.0,
    "friction": 0.6,
    "restitution": 0.0,
    "sensor": False,
    "layer": "default",
    "one_way": None,
    "surface_velocity": (0.0, 0.0),
}
BODY_MOTION: dict[str, Any] = {"position": (0.0, 0.0), "angle": 0.0, "velocity": (0.0, 0.0), "angular_velocity": 0.0}
BODY_DEFAULTS: dict[str, Any] = {
    "kind": "dynamic",
    "fixed_rotation": False,
    "gravity_scale": 1.0,
    "damping": 0.0,
    "angular_damping": 0.0,
}
BODY_STATE: dict[str, Any] = {
    "mass": None,
    "rest_time": 0.0,
    "force": (0.0, 0.0),
    "torque": 0.0,
    "pending_impulse": (0.0, 0.0),
    "pending_angular_impulse": 0.0,
}

# For each kind of joint: the arguments that place it, which "local" stands in for, and its settings.
_DRIVEN = ("limits", "motor", "spring")
JOINTS: dict[type[Joint], tuple[tuple[str, ...], tuple[str, ...]]] = {
    Hinge: (("anchor",), (*_DRIVEN, "stiffness", "damping")),
    Slider: (("anchor", "axis"), _DRIVEN),
    Wheel: (("anchor", "axis"), _DRIVEN),
    Distance: (("anchor_a", "anchor_b"), ("length", "limits", "spring")),
    Weld: (("anchor",), ("spring",)),
    Gear: ((), ("ratio",)),
    Drag: (("anchor",), ("max_force",)),
}
JOINT_SETTINGS = ("collide", "break_force")
LOCAL_DEFAULTS: dict[str, Any] = {"anchor_a": (0.0, 0.0), "anchor_b": (0.0, 0.0), "axis": (0.0, 0.0), "angle": 0.0}
