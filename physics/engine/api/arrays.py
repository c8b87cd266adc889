"""Many bodies or rays to and from a numpy array in one call."""

from __future__ import annotations

from importlib import import_module
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from physics.engine.core.native import XY, Buffer, cfunc, hot
from physics.engine.simulation import Simulation
from physics.values.checks import in_range
from physics.values.limits import LARGEST

if TYPE_CHECKING:
    from physics.engine.api.body import Body
    from physics.engine.api.queries import Queries


LOADED: list[Any] = []


@cfunc
def loaded_numpy() -> Any:
    """Import numpy when it is first needed, since that is slow. An import statement would cost as much as two rays."""
    if len(LOADED) == 0:
        LOADED.append(import_module("numpy"))
    return LOADED[0]


@cfunc
def new_array(count: int) -> Any:
    return loaded_numpy().empty(count)


@hot
def state_array(bodies: list[Body]) -> Any:
    array = new_array(6 * len(bodies))
    numbers: Buffer = array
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
    try:
        array = loaded_numpy().asarray(given)
    except ValueError:
        raise ValueError(f"{name} must have rows of one length, not {brief(given)}") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold numbers, not {brief(given)}")
    return array


@cfunc
def checked_table(given: Any, name: str, shape: Any, low: float, high: float) -> Any:
    """Give the numbers of an array of that shape, as flat doubles."""
    array = checked_array(given, name)
    if array.shape != shape and (shape[0] > 0 or array.size > 0):
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    flat = flattened(array)
    require_in_range(flat, name, array, low, high)
    return flat


@cfunc
def flattened(array: Any) -> Any:
    """Give a view of the array as flat doubles. Its items are Python's floats, and not numpy's."""
    flat = loaded_numpy().ascontiguousarray(array, "d").ravel()
    return (flat if flat.flags.behaved else flat.copy()).data  # a buffer must be aligned, and writable


@hot
def require_in_range(numbers: Buffer, name: str, array: Any, low: float, high: float) -> None:
    for i in range(len(numbers)):
        if not low <= numbers[i] <= high:
            index = loaded_numpy().unravel_index(i, array.shape)
            in_range(numbers[i], f"{name}[{', '.join(map(str, index))}]", low, high)


@cfunc
def apply_state(simulation: Simulation, given: Any, bodies: list[Body]) -> None:
    array = checked_array(given, "array")
    numbers: Buffer = checked_table(array, "array", (len(bodies), 6), -LARGEST, LARGEST)
    for i in range(len(bodies)):
        bodies[i]._editable()
        bodies[i]._require_movable((numbers[6 * i + 3], numbers[6 * i + 4]), numbers[6 * i + 5])
    for i in range(len(bodies)):
        simulation.teleport(bodies[i]._record, (numbers[6 * i], numbers[6 * i + 1]), numbers[6 * i + 2])
        bodies[i]._set_motion((numbers[6 * i + 3], numbers[6 * i + 4]), numbers[6 * i + 5])


@cfunc
def checked_points(array: Any, name: str) -> Any:
    shape = array.shape
    if len(shape) > 2 or (shape[-1:] != (2,) and shape != (0,)):
        raise ValueError(f"{name} must be a point or rows of x and y, but has shape {shape}")
    return flattened(array)


@cfunc
def cast_rays(queries: Queries, starts: Any, ends: Any) -> Any:
    """Cast a ray for each row of two arrays, of which either may be one point for all."""
    first: Buffer = checked_points(starts, "starts")
    last: Buffer = checked_points(ends, "ends")
    require_in_range(first, "starts", starts, -LARGEST, LARGEST)
    require_in_range(last, "ends", ends, -LARGEST, LARGEST)
    first_stride: int = 0 if len(first) == 2 and starts.ndim == 1 else 2
    last_stride: int = 0 if len(last) == 2 and ends.ndim == 1 else 2
    if first_stride > 0 and last_stride > 0 and len(first) != len(last):
        raise ValueError(f"starts has {len(starts)} rows, but ends has {len(ends)}")
    count: int = (len(first) if first_stride > 0 else len(last)) // 2
    array = new_array(count)
    fractions: Buffer = array
    for i in range(count):
        start: XY = (first[first_stride * i], first[first_stride * i + 1])
        end: XY = (last[last_stride * i], last[last_stride * i + 1])
        fractions[i] = queries.first_fraction(start, end, is_new_start=i == 0 or first_stride > 0)
    queries.forget()
    return array
