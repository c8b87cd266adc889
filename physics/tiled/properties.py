"""From Tiled's custom properties to keywords and `data`."""

import json
from typing import Any

from physics.engine import Body, World
from physics.engine.persistence.reading import keywords_of

BODY_KEYWORDS = keywords_of(World.add_body).keys() - {"self", "geometry", "position", "data"}
SHAPE_KEYWORDS = keywords_of(Body.add_shape).keys() & BODY_KEYWORDS
UP = (0, -1)


def split(properties: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords, and the rest."""
    keywords, data = {}, {}
    for name, value in properties.items():
        if name in BODY_KEYWORDS:
            keywords[name] = _argument(name, value)
        else:
            data[name] = value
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
