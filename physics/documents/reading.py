"""Reading the parts of a document that may have been written by hand, with errors that name the place."""

import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import get_close_matches
from reprlib import repr as brief
from types import TracebackType
from typing import Any, TypeVar

from physics.checks import whole

_T = TypeVar("_T")


class Place:
    """`with Place("bodies[2]"):` makes any complaint about input a ValueError that begins with that place."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, ValueError | TypeError):
            raise ValueError(f"{self.name}: {error}") from None


def fields(entry: Any, allowed: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise TypeError(f"expected an object in braces, not {brief(entry)}")
    for key in entry:
        if key not in allowed:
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
    if entry is None or any(isinstance(kind, type) and isinstance(entry, kind) for kind in kinds):
        return entry
    with Place(name):
        kind = kinds[0] if len(kinds) == 1 else chosen(entry, kinds)
        allowed, required = _KEYWORDS.get(kind) or _KEYWORDS.setdefault(kind, _keywords(kind))
        return kind(**{key: value for key, value in fields(entry, allowed, required).items() if key != "type"})


_KEYWORDS: dict[Callable[..., Any], tuple[list[str], list[str]]] = {}


def _keywords(kind: Callable[..., Any]) -> tuple[list[str], list[str]]:
    parameters = inspect.signature(kind).parameters
    return ["type", *parameters], [name for name, found in parameters.items() if found.default is found.empty]
