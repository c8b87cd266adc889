"""Many bodies or rays to and from a numpy array in one call."""

from __future__ import annotations

from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.engine.core.native import Buffer, cfunc, hot
from physics.engine.simulation import Simulation
from physics.values.checks import number
from physics.values.limits import LARGEST

if TYPE_CHECKING:
    from physics.engine.api.body import Body
    from physics.engine.api.queries import Queries


@hot
def state_array(bodies: list[Body]) -> Any:
    import numpy

    array = numpy.empty(6 * len(bodies))
    numbers: Buffer = array.data  # type: ignore[assignment]
    at: int = 0
    for handle in bodies:
        body = handle._record
        numbers[at] = body.pose[0]
        numbers[at + 1] = body.pose[1]
        numbers[at + 2] = body.angle
        numbers[at + 3] = body.velocity[0]
        numbers[at + 4] = body.velocity[1]
        numbers[at + 5] = body.angular_velocity
        at += 6
    return array.reshape(len(bodies), 6)


@cfunc
def checked_array(given: Any, name: str) -> Any:
    import numpy

    try:
        array = numpy.asarray(given)
    except ValueError:
        raise ValueError(f"{name} must have rows of one length, not {brief(given)}") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold numbers, not {brief(given)}")
    return array


@cfunc
def checked_numbers(array: Any, name: str, width: int) -> Any:
    """A flat copy, as doubles."""
    flat = array.astype(float, order="C").reshape(-1)
    numbers: Buffer = flat.data
    for i in range(len(flat)):
        if not abs(numbers[i]) <= LARGEST:
            number(numbers[i], f"{name}[{i // width}, {i % width}]")
    return flat


@cfunc
def apply_state(simulation: Simulation, given: Any, bodies: list[Body]) -> None:
    array = checked_array(given, "array")
    if array.shape != (len(bodies), 6) and (len(bodies) > 0 or array.size > 0):
        raise ValueError(f"array must have shape ({len(bodies)}, 6), a row for each body, not {array.shape}")
    numbers: Buffer = checked_numbers(array, "array", 6).data
    for i in range(len(bodies)):
        bodies[i]._editable()
        bodies[i]._require_movable((numbers[6 * i + 3], numbers[6 * i + 4]), numbers[6 * i + 5])
    for i in range(len(bodies)):
        simulation.teleport(bodies[i]._record, (numbers[6 * i], numbers[6 * i + 1]), numbers[6 * i + 2])
        bodies[i]._set_motion((numbers[6 * i + 3], numbers[6 * i + 4]), numbers[6 * i + 5])


@cfunc
def ray_ends(starts: Any, ends: Any) -> Any:
    """Check the starts and ends of rays, and give both as flat arrays of one length."""
    import numpy

    arrays = {"starts": checked_array(starts, "starts"), "ends": checked_array(ends, "ends")}
    for name, array in arrays.items():
        if (array.shape[-1:] != (2,) and array.shape != (0,)) or array.ndim > 2:
            raise ValueError(f"{name} must be a point or rows of x and y, but has shape {array.shape}")
    counts = {len(array) for array in arrays.values() if array.shape != (2,)} or {1}
    if len(counts) > 1:
        raise ValueError(f"starts has {len(arrays['starts'])} rows, but ends has {len(arrays['ends'])}")
    shape = counts.pop(), 2
    return [checked_numbers(numpy.broadcast_to(array.reshape(-1, 2), shape), name, 2) for name, array in arrays.items()]


@hot
def cast_rays(queries: Queries, starts: Any, ends: Any) -> Any:
    import numpy

    array = numpy.empty(len(starts) // 2)
    first: Buffer = starts.data
    last: Buffer = ends.data
    fractions: Buffer = array.data  # type: ignore[assignment]
    for i in range(len(array)):
        queries.set_segment((first[2 * i], first[2 * i + 1]), (last[2 * i], last[2 * i + 1]), 0.0)
        queries.find_first()
        fractions[i] = queries.nearest_fraction
    queries.forget()
    return array
