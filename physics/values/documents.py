"""Reading the parts of a document that may have been written by hand, with errors that name the place."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from reprlib import repr as brief
from types import TracebackType
from typing import Any, TypeVar, get_args

from physics.values.checks import whole
from physics.values.geometry import Geometry, Polygon
from physics.values.grids import tiles
from physics.values.limits import LARGEST_ID
from physics.values.outlines import checked_pieces

_T = TypeVar("_T")


class Place:
    """Makes any complaint about input a ValueError that begins with a place, as in `with Place("bodies[2]"):`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, ValueError | TypeError):
            raise ValueError(f"{self.name}: {error}") from None


def checked_keys(entry: Any, allowed: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise TypeError(f"expected an object in braces, not {brief(entry)}")
    for key in entry:
        if key not in allowed:
            from difflib import get_close_matches

            likely = get_close_matches(key[:100], list(allowed), 1)
            hint = f"did you mean {likely[0]!r}?" if likely else f"the keys here are {', '.join(allowed)}"
            raise ValueError(f"unknown key {brief(key)}; {hint}")
    for key in required:
        if key not in entry:
            raise ValueError(f"the key {key!r} is missing")
    return entry


def each(entry: dict[str, Any], key: str) -> Iterator[tuple[Place, Any]]:
    """The items of a list that may be left out, each with its place."""
    items = entry.get(key, [])
    if not isinstance(items, list):
        raise ValueError(f"{key} must be a list, not {brief(items)}")
    return ((Place(f"{key}[{index}]"), item) for index, item in enumerate(items))


def pick(items: Sequence[_T], index: Any, name: str) -> _T:
    if not items:
        raise ValueError(f"{name} is {brief(index)}, an index into an empty list")
    return items[whole(index, f"{name}, an index,", 0, len(items) - 1)]


def chosen(entry: Any, kinds: Collection[Callable[..., _T]]) -> Callable[..., _T]:
    """The kind that an entry's "type" names."""
    names = {kind.__name__: kind for kind in kinds}
    name = entry.get("type") if isinstance(entry, dict) else None
    if not isinstance(name, str) or name not in names:
        raise ValueError(f'expected an object whose "type" is one of {", ".join(names)}, not {brief(entry)}')
    return names[name]


def made(entry: Any, name: str, *kinds: Callable[..., Any]) -> Any:
    """The value that an entry's keywords make. Where there are several kinds, its "type" says which."""
    if entry is None:
        return None
    with Place(name):
        kind = kinds[0] if len(kinds) == 1 else chosen(entry, kinds)
        keywords = keywords_of(kind)
        checked_keys(entry, ["type", *keywords], [name for name, required in keywords.items() if required])
        return kind(**{key: value for key, value in entry.items() if key != "type"})


@cache
def keywords_of(function: Callable[..., Any]) -> dict[str, bool]:
    """List a function's arguments, each with whether it is required."""
    from inspect import signature  # which is slow to import

    return {name: found.default is found.empty for name, found in signature(function).parameters.items()}


def geometries_in(entry: Any) -> list[Any]:
    found = []
    for index, item in enumerate(entry if isinstance(entry, list) else [entry]):
        name = f"geometry[{index}]" if isinstance(entry, list) else "geometry"
        geometry = made(item, name, *get_args(Geometry), tiles)
        if geometry is None:
            raise ValueError(f"{name} cannot be null")
        found += geometry if isinstance(geometry, list) else [geometry]
    return found


def ids_in(document: dict[str, Any], section: str, next_key: str, first: int) -> tuple[dict[int, int], int]:
    """The index of the body or joint with each id, and the next id. One that has none gets a new one."""
    ids: dict[int, int] = {}
    unnamed = []
    for index, (place, entry) in enumerate(each(document, section)):
        with place:
            if not isinstance(entry, dict) or "id" not in entry:
                unnamed.append(index)
            elif ids.setdefault(id := whole(entry["id"], "id", first, LARGEST_ID - 1), index) != index:
                raise ValueError(f"id {id} is also that of {section}[{ids[id]}]; leave it out to get a new one")
    spare = max([whole(document.get(next_key, first), next_key, first, LARGEST_ID), *(id + 1 for id in ids)])
    return ids | dict(enumerate(unnamed, spare)), spare + len(unnamed)


def saved_pieces(cache: Any) -> dict[int, dict[int, Any]]:
    """How each concave polygon was cut, by the index of its body and then of its shape."""
    found: dict[int, dict[int, Any]] = {}
    with Place("cache"):
        for place, row in each(cache if isinstance(cache, dict) else {}, "pieces"):
            with place:
                body, shape, pieces = row
                found.setdefault(body, {})[shape] = pieces
    return found


def recut(polygon: Any, pieces: Any) -> None:
    """Give a polygon that has just been made the pieces that it was saved with."""
    with Place("its pieces in the cache"):
        if not isinstance(polygon, Polygon) or not all(pieces):
            raise ValueError(f"they are not those of {brief(polygon)}; it is safe to delete the whole cache")
        corners = polygon._corners()
        outlines = tuple(tuple(pick(corners, index, "a corner") for index in piece) for piece in pieces)
        vars(polygon)["_pieces"] = checked_pieces(polygon.points, polygon.holes, outlines)
