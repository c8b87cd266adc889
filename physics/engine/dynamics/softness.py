"""Soft constraints: making a constraint act as a damped spring, whatever its mass (Catto 2011)."""

from __future__ import annotations

from physics.engine.native import XY, kernel


@kernel
def softness(hertz: float, damping_ratio: float, h: float, lookahead: float) -> XY:
    """The bias rate, in 1/s, and the scale of the impulse.

    The spring's force is taken `lookahead` of the way through the substep: 1 is implicit Euler, which is always
    stable but loses energy.
    """
    omega = 6.283185307179586 * hertz
    lag = 2.0 * damping_ratio + lookahead * h * omega
    stiffness = h * omega * lag
    return omega / lag, stiffness / (1.0 + stiffness)


@kernel
def spring_softness(hertz: float, damping_ratio: float, h: float) -> XY:
    """For a spring that is meant to swing: look ahead only as far as stability needs."""
    return softness(hertz, damping_ratio, h, min(1.0, 6.283185307179586 * hertz * h))
