"""Calls on many bodies or joints at once, for programs that learn or plan.

Members may belong to any worlds. Results are numpy arrays, in the order given, with the same bits as the calls on one
member. A call that raises has changed nothing.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from physics.engine import Batch, Body, Joint

if TYPE_CHECKING:
    from numpy import bool_, float64
    from numpy.typing import ArrayLike, NDArray

__all__ = ["apply_forces", "joint_state", "scan", "set_motors", "state", "touching"]

_batch = Batch()


def state(bodies: Iterable[Body]) -> NDArray[float64]:
    """Give a row for each body, as `World.state` does: x, y, angle, and the velocity of each."""
    rows: NDArray[float64] = _batch.state(bodies)
    return rows


def joint_state(joints: Iterable[Joint]) -> NDArray[float64]:
    """Give a row for each joint: the angle, translation or length that its limits act on, and the speed of that."""
    rows: NDArray[float64] = _batch.joint_state(joints)
    return rows


def set_motors(joints: Iterable[Joint], speeds: ArrayLike, max_forces: ArrayLike | None = None) -> None:
    """Set each joint's `motor_speed` and, if they are given, its `max_motor_force`."""
    _batch.set_motors(joints, speeds, max_forces)


def apply_forces(bodies: Iterable[Body], loads: ArrayLike) -> None:
    """Apply to each body a row of `loads`: the x and y of a force at its centre of mass, and a torque."""
    _batch.apply_forces(bodies, loads)


def touching(bodies: Iterable[Body], *, layers: str | Iterable[str] | None = None) -> NDArray[bool_]:
    """Tell for each body whether it has a contact with a shape of those layers; with none given, any but a sensor."""
    flags: NDArray[bool_] = _batch.touching(bodies, layers)
    return flags


def scan(bodies: Iterable[Body], ends: ArrayLike, *, layers: str | Iterable[str] | None = None) -> NDArray[float64]:
    """Cast rays from each body's origin to `ends`, which are rows of x and y in its own frame. It does not see itself.

    Each body gets a row of fractions, as from `World.raycasts`.
    """
    fractions: NDArray[float64] = _batch.scan(bodies, ends, layers)
    return fractions
