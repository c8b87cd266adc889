"""A body's mass, centre and inertia. They follow from its shapes alone, so they are never saved."""

from __future__ import annotations

from typing import TYPE_CHECKING

from physics.engine.convex import Moments
from physics.engine.native import cfunc
from physics.engine.tuning import BARE_MASS, BARE_RADIUS, DYNAMIC, HUGE, STATIC
from physics.engine.vec import along, inverse, left_of, minus, world_point

if TYPE_CHECKING:
    from physics.engine.body import Body


@cfunc
def weigh(body: Body) -> None:
    meter = body._world._meter
    moments: Moments = Moments.__new__(Moments)
    if body._kind == DYNAMIC:
        for piece in body._pieces:
            if not piece.shape._sensor:
                density = piece.shape._density / (meter * meter)
                moments.add(density * piece.area, piece.centroid, density * piece.second_moment)
        if moments.amount == 0.0:
            radius = BARE_RADIUS * meter
            moments.add(BARE_MASS, (0.0, 0.0), 0.5 * BARE_MASS * radius * radius)
        if body._given_mass > 0.0:
            moments.second *= body._given_mass / moments.amount
            moments.amount = body._given_mass

    body._mass, body._inertia, body._local_center = moments.amount, moments.second, moments.center
    body._inverse_mass = inverse(body._mass)
    body._inverse_inertia = 0.0 if body._fixed_rotation else inverse(body._inertia)
    body._center = world_point(body._pose, body._local_center)
    body._lone = body._pieces[0] if len(body._pieces) == 1 and body._kind != STATIC else None
    body._swing, body._extent, body._core = 0.0, 0.0, HUGE
    for piece in body._pieces:
        piece.swing = piece.furthest_from(body._local_center)
        if body._kind != STATIC:
            body._swing = max(body._swing, piece.swing)
        if not piece.shape._sensor and body._kind == DYNAMIC:
            body._extent = max(body._extent, piece.swing + piece.radius)
            body._core = min(body._core, piece.core)


@cfunc
def reweigh(body: Body) -> None:
    """Weigh a body that has changed. If its centre moves, every point of it keeps its velocity."""
    old_center = body._center
    weigh(body)
    body._forget_last_move()
    body._velocity = along(body._velocity, left_of(minus(body._center, old_center)), body._spin)
