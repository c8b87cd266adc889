"""Soft constraints: making a constraint act as a damped spring, whatever its mass (Catto 2011)."""

from __future__ import annotations

from physics.engine.core.native import XY, kernel
from physics.engine.core.tuning import EXPLICIT_SPRING, TAU
from physics.engine.core.vec import clamp


@kernel
def softness(hertz: float, damping_ratio: float, h: float) -> XY:
    """The bias rate, in 1/s, and the scale of the impulse, by implicit Euler."""
    omega = TAU * hertz
    lag = 2.0 * damping_ratio + h * omega
    stiffness = h * omega * lag
    return omega / lag, stiffness / (1.0 + stiffness)


@kernel
def spring_terms(omega: float, drag: float, h: float) -> XY:
    """For a spring that is meant to swing, impulse / mass = -pull × stretch - damping × speed. Returns the two.

    `omega` is √(k / m) and `drag` is c / m. Taking the force at the start of the substep keeps energy, but is stable
    only for a slow spring. So a faster one takes it further ahead, up to the end of the substep, which is implicit
    Euler.
    """
    turn = omega * h  # rad of its swing in a substep
    return turn * omega, h * drag + lookahead(turn) * turn * turn


@kernel
def lookahead(turn: float) -> float:
    """The share of a substep."""
    return clamp(turn / EXPLICIT_SPRING - 1.0, 0.0, 1.0)
