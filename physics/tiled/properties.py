"""From Tiled's custom properties to keywords and `data`."""

from typing import Any

from physics.engine import Attractor, Body, Fluid, Gravity, World
from physics.values.documents import keywords_of
from physics.values.vec2 import Vec2

BODY_KEYWORDS = keywords_of(World.add_body).keys() - {"self", "geometry", "position", "data", "field"}
SHAPE_KEYWORDS = keywords_of(Body.add_shape).keys() & BODY_KEYWORDS | {"field"}
UP = Vec2(0, -1)
WORDS = {"true": True, "false": False, "null": None, "none": None}
WEIGHTS = {"mass", "density"}  # two ways to say one thing
# The properties that make a field: its class, and the argument.
FIELD_PROPERTIES: dict[str, tuple[Any, str]] = {
    f"{kind.__name__.lower()}_{name}": (kind, name)
    for kind in (Fluid, Gravity, Attractor)
    for name in keywords_of(kind)
}


def inherited(*levels: dict[str, Any]) -> dict[str, Any]:
    """Pass properties down through the levels. The lowest wins, and its mass or density wins over either."""
    found: dict[str, Any] = {}
    for level in levels:
        # A keyword that is left empty, as a new member of a class is, says nothing.
        level = {name: value for name, value in level.items() if value != "" or name not in BODY_KEYWORDS}
        if level.keys() & WEIGHTS:
            found = {name: value for name, value in found.items() if name not in WEIGHTS}
        found |= level
    return found


def labels(name: str, class_name: str) -> dict[str, Any]:
    """Give a name and a class as properties, if there are any."""
    return {key: value for key, value in (("name", name), ("class", class_name)) if value}


def split(properties: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Sort the properties into keywords and the rest."""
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


def shape_keywords(keywords: dict[str, Any], angle: float) -> dict[str, Any]:
    """Pick those that a shape takes. On a body at that angle, `one_way=true` is still solid from above."""
    found = {name: value for name, value in keywords.items() if name in SHAPE_KEYWORDS}
    if isinstance(found.get("one_way"), bool):
        found["one_way"] = UP.rotated(-angle) if found["one_way"] else None
    return found


def _argument(name: str, value: Any) -> Any:
    """Read a keyword's value. A new property is text unless its type is changed, and Tiled has no type for a vector."""
    if isinstance(value, str) and name not in ("kind", "layer"):
        text = value.strip().strip("()[] ").lower()
        try:
            items = [WORDS[text]] if text in WORDS else [float(item) for item in text.split(",")]
        except ValueError:
            raise ValueError(f"{name} must be a number such as 0.5, true, false, or x, y; not {value!r}") from None
        return items[0] if len(items) == 1 else items
    if isinstance(value, dict) and value.keys() <= {"x", "y"}:
        return value.get("x", 0), value.get("y", 0)
    return value
