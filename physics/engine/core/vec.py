"""Arithmetic on vectors and poses. Inside a step they are plain tuples, which compile to C structs."""

from __future__ import annotations

from physics.engine.core.native import XY, XYA, Floats, Pose, kernel, sqrt
from physics.engine.core.tuning import TINY, TINY_SQUARED


@kernel
def plus(a: XY, b: XY) -> XY:
    return a[0] + b[0], a[1] + b[1]


@kernel
def minus(a: XY, b: XY) -> XY:
    return a[0] - b[0], a[1] - b[1]


@kernel
def scaled(v: XY, factor: float) -> XY:
    return v[0] * factor, v[1] * factor


@kernel
def opposite(v: XY) -> XY:
    return -v[0], -v[1]


@kernel
def mul_add(start: XY, direction: XY, distance: float) -> XY:
    return start[0] + direction[0] * distance, start[1] + direction[1] * distance


@kernel
def dot(a: XY, b: XY) -> float:
    return a[0] * b[0] + a[1] * b[1]


@kernel
def cross(a: XY, b: XY) -> float:
    return a[0] * b[1] - a[1] * b[0]


@kernel
def left_of(v: XY) -> XY:
    """A quarter turn from +x toward +y. Spin times this is the velocity at the end of the arm v."""
    return -v[1], v[0]


@kernel
def right_of(v: XY) -> XY:
    return v[1], -v[0]


@kernel
def norm(v: XY) -> float:
    return sqrt(dot(v, v))


@kernel
def unit(v: XY) -> XY:
    """The direction of v, or +x if it has none."""
    size = norm(v)
    if size < TINY:
        return 1.0, 0.0
    return v[0] / size, v[1] / size


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


@kernel
def inverse(value: float) -> float:
    """1 / value, or 0 for nothing: what cannot move has no inverse mass."""
    return 1.0 / value if value > TINY_SQUARED else 0.0


@kernel
def closest_on_segment(start: XY, end: XY, point: XY) -> XY:
    span = minus(end, start)
    return mul_add(start, span, clamp(dot(minus(point, start), span) * inverse(dot(span, span)), 0.0, 1.0))


@kernel
def nearest_whole(value: float) -> float:
    # From 1.5 × 2⁵² up, doubles have no room for a fraction.
    return (value + 6755399441055744.0) - 6755399441055744.0


@kernel
def rotation_of(angle: float) -> XY:
    """Cosine and sine. They are our own so that results do not depend on the platform's maths library."""
    quarters = nearest_whole(angle * 0.6366197723675814)
    # π/2 in two parts, the first short enough to multiply exactly (Cody and Waite's reduction).
    x = (angle - quarters * 1.5707963267341256) - quarters * 6.077100506506192e-11
    q = x * x  # what is left is at most π/4, for which these Taylor series are exact to rounding
    sin = 1.0 / 362880.0 + q * (-1.0 / 39916800.0 + q * (1.0 / 6227020800.0 - q * (1.0 / 1307674368000.0)))
    sin = x + x * q * (-1.0 / 6.0 + q * (1.0 / 120.0 + q * (-1.0 / 5040.0 + q * sin)))
    cos = -1.0 / 3628800.0 + q * (1.0 / 479001600.0 + q * (-1.0 / 87178291200.0 + q * (1.0 / 20922789888000.0)))
    cos = 1.0 + q * (-0.5 + q * (1.0 / 24.0 + q * (-1.0 / 720.0 + q * (1.0 / 40320.0 + q * cos))))
    quadrant = quarters - 4.0 * nearest_whole(0.25 * quarters)  # -2 to 2
    # Turn on by that many quarters. Their cosine and sine are worked out, not chosen, so that this vectorises.
    quarter_cos, quarter_sin = 1.0 - abs(quadrant), quadrant * (2.0 - abs(quadrant))
    return cos * quarter_cos - sin * quarter_sin, sin * quarter_cos + cos * quarter_sin


@kernel
def rotate(v: XY, turn: XY) -> XY:
    """Rotate v by the angle whose cosine and sine are given."""
    return turn[0] * v[0] - turn[1] * v[1], turn[1] * v[0] + turn[0] * v[1]


@kernel
def pose_at(origin: XY, angle: float) -> Pose:
    turn = rotation_of(angle)
    return origin[0], origin[1], turn[0], turn[1]


@kernel
def origin_of(pose: Pose) -> XY:
    return pose[0], pose[1]


@kernel
def world_vector(pose: Pose, v: XY) -> XY:
    """A direction, from the pose's frame to the world's."""
    return rotate(v, (pose[2], pose[3]))


@kernel
def local_vector(pose: Pose, v: XY) -> XY:
    return rotate(v, (pose[2], -pose[3]))


@kernel
def world_point(pose: Pose, point: XY) -> XY:
    return plus(origin_of(pose), world_vector(pose, point))


@kernel
def local_point(pose: Pose, point: XY) -> XY:
    return local_vector(pose, minus(point, origin_of(pose)))


@kernel
def is_zero(v: XYA) -> bool:
    return v[0] == 0.0 and v[1] == 0.0 and v[2] == 0.0


@kernel
def dot3(a: XYA, b: XYA) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def scaled3(v: XYA, factor: float) -> XYA:
    return v[0] * factor, v[1] * factor, v[2] * factor


@kernel
def mul_add3(start: XYA, direction: XYA, distance: float) -> XYA:
    return start[0] + direction[0] * distance, start[1] + direction[1] * distance, start[2] + direction[2] * distance


@kernel
def mul_elementwise(a: XYA, b: XYA) -> XYA:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel
def triple(numbers: Floats, i: int) -> XYA:
    return numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]


@kernel
def set_triple(numbers: Floats, i: int, value: XYA) -> None:
    numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2] = value


@kernel
def add_to_triple(numbers: Floats, i: int, value: XYA, factor: float) -> None:
    set_triple(numbers, i, mul_add3(triple(numbers, i), value, factor))


@kernel
def pack_two(first: int, second: int) -> int:
    """Two indices as one number, which takes half the memory."""
    return first << 31 | second


@kernel
def first_of(both: int) -> int:
    return both >> 31


@kernel
def second_of(both: int) -> int:
    return both & 0x7FFFFFFF


@kernel
def minmod(a: float, b: float) -> float:
    """Give whichever is nearer to 0, or 0 if their signs differ."""
    return clamp(a, min(b, 0.0), max(b, 0.0))
