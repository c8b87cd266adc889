"""All bodies to and from a numpy array in one call."""

from __future__ import annotations

from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.checks import number
from physics.engine.native import Buffer, cfunc, hot
from physics.engine.simulation import Simulation
from physics.limits import LARGEST

if TYPE_CHECKING:
    from physics.engine.api.body import Body


@hot
def state_array(bodies: list[Body]) -> Any:
    import numpy

    array = numpy.empty(6 * len(bodies))
    numbers: Buffer = array.data  # type: ignore[assignment]
    at: int = 0
    for handle in bodies:
        body = handle._record
        numbers[at], numbers[at + 1], numbers[at + 2] = body.pose[0], body.pose[1], body.angle
        numbers[at + 3], numbers[at + 4], numbers[at + 5] = body.velocity[0], body.velocity[1], body.angular_velocity
        at += 6
    return array.reshape(len(bodies), 6)


@cfunc
def apply_state(simulation: Simulation, given: Any, bodies: list[Body]) -> None:
    import numpy

    try:
        array = numpy.asarray(given)
    except ValueError:
        raise ValueError(f"array must have rows of one length, not {brief(given)}") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"array must hold numbers, not {brief(given)}")
    if array.shape != (len(bodies), 6) and (len(bodies) > 0 or array.size > 0):
        raise ValueError(f"array must have shape ({len(bodies)}, 6), a row for each body, not {array.shape}")
    numbers: Buffer = array.astype(float, order="C").reshape(-1).data  # type: ignore[assignment]

    for i in range(6 * len(bodies)):
        if not abs(numbers[i]) <= LARGEST:
            number(numbers[i], f"array[{i // 6}, {i % 6}]")
    for i in range(len(bodies)):
        bodies[i]._editable()
        bodies[i]._require_movable((numbers[6 * i + 3], numbers[6 * i + 4]), numbers[6 * i + 5])
    for i in range(len(bodies)):
        simulation.teleport(bodies[i]._record, (numbers[6 * i], numbers[6 * i + 1]), numbers[6 * i + 2])
        bodies[i]._set_motion((numbers[6 * i + 3], numbers[6 * i + 4]), numbers[6 * i + 5])
