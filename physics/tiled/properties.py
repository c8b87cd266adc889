"""From Tiled's custom properties to keywords and `data`."""

import json
from typing import Any

from physics.engine import Attractor, Body, Fluid, Gravity, World
from physics.values.documents import keywords_of

BODY_KEYWORDS = keywords_of(World.add_body).keys() - {"self", "geometry", "position", "data", "field"}
SHAPE_KEYWORDS = keywords_of(Body.add_shape).keys() & BODY_KEYWORDS | {"field"}
UP = (0, -1)
# The properties that make a field: its class, and the argument.
FIELD_PROPERTIES: dict[str, tuple[Any, str]] = {
    f"{kind.__name__.lower()}_{name}": (kind, name)
    for kind in (Fluid, Gravity, Attractor)
    for name in keywords_of(kind)
}


def split(properties: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords, and the rest."""
    keywords = {}
    data = {}
    for name, value in properties.items():
        if name in BODY_KEYWORDS:
            keywords[name] = _argument(name, value)
        else:
            data[name] = value
    if given := [name for name in data if name in FIELD_PROPERTIES]:
        kind = FIELD_PROPERTIES[given[0]][0]
        if any(FIELD_PROPERTIES[name][0] is not kind for name in given):
            raise ValueError(f"{', '.join(given)} are of different fields, and a shape can have only one")
        arguments = {FIELD_PROPERTIES[name][1]: _argument(name, data[name]) for name in given}
        if kind is Fluid:
            arguments.setdefault("density", 0)
        if kind is Attractor and "strength" not in arguments:
            raise ValueError("attractor_radius needs an attractor_strength")
        keywords = {"sensor": True, "field": kind(**arguments)} | keywords
    return keywords, data


def _argument(name: str, value: Any) -> Any:
    """A new property is text unless its type is changed, and Tiled has no type for a vector."""
    if isinstance(value, str) and name not in ("kind", "layer"):
        try:
            numbers = json.loads(f"[{value.strip('()[] ').lower()}]")
        except (json.JSONDecodeError, RecursionError):
            raise ValueError(f"{name} must be a number such as 0.5, true, false, or x, y; not {value!r}") from None
        value = numbers[0] if len(numbers) == 1 else numbers
    if isinstance(value, dict) and value.keys() <= {"x", "y"}:
        return value.get("x", 0), value.get("y", 0)
    if name == "one_way" and isinstance(value, bool):
        return UP if value else None
    return value
