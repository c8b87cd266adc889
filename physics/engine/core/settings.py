"""Immutable settings: the two solvers, and the motors and springs of joints."""

from __future__ import annotations

from physics.engine.core.portable import portable
from physics.values.checks import flag, in_range, not_negative, number, positive, whole
from physics.values.frozen import Frozen
from physics.values.limits import HEAVIEST, MAX_PASSES


@portable
class SoftSolver(Frozen):
    """The default solver: soft constraints, speculative contacts and continuous collision.

    More `substeps` make large piles and nets stiffer, and cost more time. They are counted for each 1/60 s of a step
    that is longer than that.
    """

    substeps: int

    def __init__(self, substeps: int = 4) -> None:
        vars(self).update(substeps=whole(substeps, "substeps", 1, MAX_PASSES))


@portable
class LiteSolver(Frozen):
    """Box2D-Lite's sequential impulses, with its three switches. Fast bodies can tunnel, and seams can snag."""

    iterations: int
    accumulate_impulses: bool
    warm_starting: bool
    position_correction: bool

    def __init__(
        self,
        iterations: int = 10,
        accumulate_impulses: bool = True,
        warm_starting: bool = True,
        position_correction: bool = True,
    ) -> None:
        vars(self).update(
            iterations=whole(iterations, "iterations", 1, MAX_PASSES),
            accumulate_impulses=flag(accumulate_impulses, "accumulate_impulses"),
            warm_starting=flag(warm_starting, "warm_starting"),
            position_correction=flag(position_correction, "position_correction"),
        )


@portable
class Motor(Frozen):
    """Drives a joint at `speed`, in units/s or rad/s, with at most `max_force` (a torque, on an angle).

    A `max_force` of None is no limit. Speed 0 makes a brake.
    """

    speed: float
    max_force: float | None

    def __init__(self, speed: float, max_force: float | None) -> None:
        fields = self.__dict__
        fields["speed"] = number(speed, "speed")
        fields["max_force"] = None if max_force is None else in_range(max_force, "max_force", 0.0, HEAVIEST)


@portable
class Spring(Frozen):
    """Pulls a joint back to rest. Give it in one of two ways; the attributes of the other are None.

    `Spring(hertz, damping_ratio=1)` swings that many times a second, whatever the masses. A `damping_ratio` of 0 swings
    for ever, and 1 comes to rest soonest without overshooting.

    `Spring(stiffness=k, damping=0)` is in N/m and N·s/m, or on an angle in N·m/rad and N·m·s/rad, in a world of any
    units.
    """

    hertz: float | None = None
    damping_ratio: float | None = None
    stiffness: float | None = None
    damping: float | None = None

    def __init__(
        self,
        hertz: float | None = None,
        damping_ratio: float | None = None,
        *,
        stiffness: float | None = None,
        damping: float | None = None,
    ) -> None:
        if stiffness is None and damping is None:
            ratio = 1.0 if damping_ratio is None else not_negative(damping_ratio, "damping_ratio")
            vars(self).update(hertz=positive(hertz, "hertz"), damping_ratio=ratio)
        elif hertz is None and damping_ratio is None:
            drag = 0.0 if damping is None else in_range(damping, "damping", 0.0, HEAVIEST)
            vars(self).update(stiffness=in_range(stiffness, "stiffness", 0.0, HEAVIEST), damping=drag)
        else:
            raise ValueError("give a spring hertz and damping_ratio, or stiffness and damping, but not some of each")
