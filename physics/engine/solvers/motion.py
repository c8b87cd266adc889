"""Motion: the awake bodies' numbers in flat arrays, which both solvers and all joints work on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.native import (
    XY,
    XYA,
    Floats,
    Ints,
    Store,
    cclass,
    final,
    floats_in,
    hot,
    ints_in,
    kernel,
    new_store,
    resize,
)
from physics.engine.tuning import DYNAMIC, HUGE, ROW
from physics.engine.vec import clamp

if TYPE_CHECKING:
    from physics.engine.body import Body


@final
@cclass
class Motion:
    """Each body has a row of six numbers in each array. Row 0 stands for everything that is not moving."""

    state: Floats  # velocity x, y and spin; move so far x, y and angle
    drive: Floats  # what a substep adds to the velocities; what damping keeps, linear and angular; top spin
    pushed: Floats  # what the contacts' present impulses add to its velocities
    leaders: Ints  # one for each row, for finding islands
    stores: list[Store]
    capacity: int
    end: int  # of the rows in use

    h: float  # s, the length of a substep
    rate: float  # 1 / h
    top_spin: float  # rad/s
    furthest: float  # bounds on the bodies' coordinates and angles,
    longest_arm: float  # and on the way from their origins to their centres
    joint_rate: float  # 1/s: the share of a joint's error that is undone in a second
    joint_scale: float  # how much of its full impulse a joint gives; under 1 is soft

    def __init__(self) -> None:
        self.stores = [new_store(0), new_store(0), new_store(0), new_store(0)]

    @hot
    def begin(self, h: float, most_turn: float) -> None:
        self.h, self.rate, self.top_spin, self.furthest, self.longest_arm = h, 1.0 / h, most_turn / h, 0.0, 0.0

    @hot
    def make_room(self, bodies: int) -> None:
        self.end = ROW * (bodies + 1)
        if self.end > self.capacity:
            self.capacity = self.end + self.end // 4
            for i in range(4):
                resize(self.stores[i], self.capacity if i < 3 else self.capacity // ROW + 1)
            self.state, self.drive = floats_in(self.stores[0]), floats_in(self.stores[1])
            self.pushed, self.leaders = floats_in(self.stores[2]), ints_in(self.stores[3])
        self.start_row(0, (0.0, 0.0, 0.0))

    @kernel
    def load(self, body: Body) -> None:
        row, drive, h, dynamic = body._row, self.drive, self.h, body._kind == DYNAMIC
        self.start_row(row, (body._velocity[0], body._velocity[1], body._spin))
        drive[row], drive[row + 1] = h * body._acceleration[0], h * body._acceleration[1]
        drive[row + 2] = h * body._acceleration[2]
        drive[row + 3] = decay(h * body._damping) if dynamic else 1.0
        drive[row + 4] = decay(h * body._angular_damping) if dynamic else 1.0
        drive[row + 5] = self.top_spin if dynamic and body._swing > 0.0 else HUGE
        body._colours = 0

    @kernel
    def largest(self) -> float:
        """A bound on every velocity and move. It is NaN if any of them is."""
        state, total = self.state, 0.0
        for row in range(ROW, self.end, ROW):
            velocity = abs(state[row]) + abs(state[row + 1]) + abs(state[row + 2])
            total += velocity + (abs(state[row + 3]) + abs(state[row + 4]) + abs(state[row + 5]))
        return total

    @kernel
    def start_row(self, row: int, velocity: XYA) -> None:
        self.set_velocity(row, velocity)
        self.pushed[row] = self.pushed[row + 1] = self.pushed[row + 2] = 0.0
        self.state[row + 3] = self.state[row + 4] = self.state[row + 5] = 0.0

    @kernel
    def velocity(self, row: int) -> XYA:
        return self.state[row], self.state[row + 1], self.state[row + 2]

    @kernel
    def set_velocity(self, row: int, velocity: XYA) -> None:
        self.state[row], self.state[row + 1], self.state[row + 2] = velocity

    @kernel
    def move(self, row: int) -> XYA:
        return self.state[row + 3], self.state[row + 4], self.state[row + 5]

    @kernel
    def nudge(self, row: int, way: XY, linear: float, angular: float) -> None:
        self.state[row] += way[0] * linear
        self.state[row + 1] += way[1] * linear
        self.state[row + 2] += angular

    @kernel
    def accelerate(self) -> None:
        """Apply damping, gravity and forces, and warm start the contacts.

        Contacts keep their directions and levers through a step. So applying their impulses again only adds again all
        that they have done to each body, which takes no pass over them.
        """
        state, drive, pushed = self.state, self.drive, self.pushed
        for row in range(ROW, self.end, ROW):
            x, y, spin = self.velocity(row)
            x, y = x * drive[row + 3] + drive[row], y * drive[row + 3] + drive[row + 1]
            spin = clamp(spin * drive[row + 4] + drive[row + 2], -drive[row + 5], drive[row + 5])
            state[row], state[row + 1], state[row + 2] = x + pushed[row], y + pushed[row + 1], spin + pushed[row + 2]

    @kernel
    def tally(self, sign: float) -> None:
        """Called with -1 before a pass over the contacts and with 1 after it, this notes what the pass did."""
        state, pushed = self.state, self.pushed
        for row in range(ROW, self.end, ROW):
            x, y, spin = state[row], state[row + 1], state[row + 2]
            x, y, spin = pushed[row] + sign * x, pushed[row + 1] + sign * y, pushed[row + 2] + sign * spin
            pushed[row], pushed[row + 1], pushed[row + 2] = x, y, spin

    @kernel
    def integrate(self) -> None:
        state, h = self.state, self.h
        for row in range(ROW, self.end, ROW):
            state[row + 3] += h * state[row]
            state[row + 4] += h * state[row + 1]
            state[row + 5] += h * state[row + 2]


@kernel
def decay(x: float) -> float:
    """Close to exp(-x), and between 0 and 1 however large x is."""
    return 1.0 if x == 0.0 else 1.0 / (1.0 + x + 0.5 * x * x)


@kernel
def softness(hertz: float, damping_ratio: float, h: float, lookahead: float) -> XY:
    """The rate and scale that make a constraint act as a damped spring, whatever its mass (Catto's soft constraints).

    The spring's force is taken `lookahead` of the way through the substep: 1 is implicit Euler, which is always
    stable but loses energy.
    """
    omega = 6.283185307179586 * hertz
    lag = 2.0 * damping_ratio + lookahead * h * omega
    grip = h * omega * lag
    return omega / lag, grip / (1.0 + grip)


@kernel
def spring_softness(hertz: float, damping_ratio: float, h: float) -> XY:
    """For a spring that is meant to swing: look ahead only as far as stability needs."""
    return softness(hertz, damping_ratio, h, min(1.0, 6.283185307179586 * hertz * h))
