"""Soft constraints: making a constraint act as a damped spring, whatever its mass (Catto 2011)."""

from __future__ import annotations

from physics.engine.core.native import XY, kernel
from physics.engine.core.tuning import TAU
from physics.engine.core.vec import clamp

EXPLICIT_SPRING = 0.25  # rad of swing in a substep, up to which an iterated spring keeps its energy: 9.5 Hz by default


@kernel
def softness(hertz: float, damping_ratio: float, h: float) -> XY:
    """The bias rate, in 1/s, and the scale of the impulse, by implicit Euler."""
    omega = TAU * hertz
    lag = 2.0 * damping_ratio + h * omega
    stiffness = h * omega * lag
    return omega / lag, stiffness / (1.0 + stiffness)


@kernel
def implicit_share(turn: float) -> float:
    """Give how far into the substep a spring that swings by that much in one takes its force."""
    return clamp(turn / EXPLICIT_SPRING - 1.0, 0.0, 1.0)
