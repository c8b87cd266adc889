"""Which version of the format a document needs. Each version only adds to the last, so none needs a migration."""

from typing import Any

FORMAT_VERSION = 3

_WORLD_KEYS = {"hit_threshold", "mix"}
_BODY_KEYS = {"inertia", "local_center", "floor_friction", "step_force", "step_torque"}
_SHAPE_KEYS = {"data", "rolling_resistance"}


def version_of(document: dict[str, Any]) -> int:
    """The oldest that can hold it."""
    shapes = [shape for body in document["bodies"] for shape in body["shapes"]]
    if (
        "next_joint_id" in document
        or any("field" in shape for shape in shapes)
        or any(is_newer_joint_key(joint["type"], key) for joint in document["joints"] for key in joint)
    ):
        return 3
    is_new = (
        not _WORLD_KEYS.isdisjoint(document)
        or any(not _BODY_KEYS.isdisjoint(body) for body in document["bodies"])
        or any(not _SHAPE_KEYS.isdisjoint(shape) or getattr(shape["geometry"], "holes", ()) for shape in shapes)
        or any(map(_is_new_joint, document["joints"]))
    )
    return 2 if is_new else 1


def is_newer_joint_key(kind: str, key: str) -> bool:
    """Whether it came with version 3."""
    return key in ("break_torque", "data") or (kind, key) == ("Distance", "motor")


def _is_new_joint(joint: dict[str, Any]) -> bool:
    by_stiffness = joint.get("spring") is not None and joint["spring"].hertz is None
    return joint["type"] == "Pulley" or "rest" in joint or None in (joint.get("limits") or ()) or by_stiffness
