"""FieldState: a Fluid, Gravity or Attractor as plain numbers, which a step can read quickly."""

from __future__ import annotations

from typing import Any

from physics.engine.core.force_fields import Attractor, Fluid
from physics.engine.core.native import XY, cclass, cfunc
from physics.engine.core.tuning import HUGE

FLUID = 0
GRAVITY_ZONE = 1
ATTRACTOR = 2


@cclass
class FieldState:
    source: Any  # the public value
    kind: int
    density: float  # kg/unit²
    drag: float
    flow: XY
    acceleration: XY
    strength: float
    radius: float  # or HUGE


@cfunc
def new_field_state(source: Any, meter: float) -> FieldState:
    field: FieldState = FieldState.__new__(FieldState)
    field.source = source
    if isinstance(source, Fluid):
        field.kind, field.density, field.drag = FLUID, source.density / (meter * meter), source.drag
        field.flow = (source.flow[0], source.flow[1])
    elif isinstance(source, Attractor):
        field.kind, field.strength, field.radius = ATTRACTOR, source.strength, source.radius or HUGE
    else:
        field.kind, field.acceleration = GRAVITY_ZONE, (source.acceleration[0], source.acceleration[1])
    return field
