"""Immutable settings: the two solvers, and the motors and springs of joints."""

from dataclasses import dataclass

from physics.checks import flag, in_range, not_negative, number, positive, whole
from physics.engine.tuning import HEAVIEST, MOST_PASSES


def _store(settings: object, **values: object) -> None:
    for name, value in values.items():
        object.__setattr__(settings, name, value)


@dataclass(frozen=True)
class SoftSolver:
    """The default solver: soft constraints, speculative contacts and continuous collision.

    More `substeps` make stacks and chains stiffer, and cost time in proportion.
    """

    substeps: int = 4

    def __post_init__(self) -> None:
        _store(self, substeps=whole(self.substeps, "substeps", 1, MOST_PASSES))


@dataclass(frozen=True)
class LiteSolver:
    """Box2D-Lite's sequential impulses, with its three switches. Fast bodies can tunnel, and seams can snag."""

    iterations: int = 10
    accumulate_impulses: bool = True
    warm_starting: bool = True
    position_correction: bool = True

    def __post_init__(self) -> None:
        _store(
            self,
            iterations=whole(self.iterations, "iterations", 1, MOST_PASSES),
            accumulate_impulses=flag(self.accumulate_impulses, "accumulate_impulses"),
            warm_starting=flag(self.warm_starting, "warm_starting"),
            position_correction=flag(self.position_correction, "position_correction"),
        )


@dataclass(frozen=True)
class Motor:
    """Drives a joint at `speed`, in units/s or rad/s, with at most `max_force` (a torque, on an angle).

    A `max_force` of None is no limit. Speed 0 makes a brake.
    """

    speed: float
    max_force: float | None

    def __post_init__(self) -> None:
        limit = None if self.max_force is None else in_range(self.max_force, "max_force", 0.0, HEAVIEST)
        _store(self, speed=number(self.speed, "speed"), max_force=limit)


@dataclass(frozen=True)
class Spring:
    """Pulls a joint back to rest at `hertz` cycles a second, whatever the masses.

    A `damping_ratio` of 0 swings for ever; 1 comes to rest soonest without overshooting.
    """

    hertz: float
    damping_ratio: float = 1.0

    def __post_init__(self) -> None:
        ratio = not_negative(self.damping_ratio, "damping_ratio")
        _store(self, hertz=positive(self.hertz, "hertz"), damping_ratio=ratio)
