"""Saved worlds: documents as JSON files."""

from __future__ import annotations

import json
import math
import os
import re
import zlib
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from reprlib import repr as brief
from typing import Any

from physics.values.checks import whole
from physics.values.documents import Place, keywords_of
from physics.values.files import checked_path, read_beyond, replacing
from physics.values.frozen import Frozen
from physics.values.limits import LARGEST_ID

FORMAT_VERSION = 4  # each version has only added keys to the last, so none needs a migration
LARGEST_FILE = 256 * 2**20  # bytes
DEEPEST_DATA = 64  # lists and objects, one inside another
DEEPEST_DOCUMENT = 2 * DEEPEST_DATA
CACHE_LAYOUT = 11  # raise it when a Cached field comes, goes or changes its meaning: older caches are then discarded


def write(document: dict[str, Any], path: str | os.PathLike[str]) -> None:
    checked_path(path)
    for entry in document["bodies"]:
        for index, owner in enumerate([entry, *entry["shapes"]], -1):
            name = f"the data of {f'shape {index} of ' if index >= 0 else ''}body {entry['id']}"
            try:
                _check_data(owner.get("data"), name)
            except (TypeError, ValueError):
                if entry.get("alive", True) and owner.get("alive", True):
                    raise
                del owner["data"]  # what has been removed is listed only for the next events
    for entry in document["joints"]:
        _check_data(entry.get("data"), f"the data of joint {entry['id']}")
    document = {"version": FORMAT_VERSION, **document}
    document["cache"] = {"checksum": _checksum(document), **document["cache"]}
    content = (_layout(document, "") + "\n").encode(errors="backslashreplace")  # a lone surrogate, as JSON escapes it
    if len(content) > LARGEST_FILE:
        raise ValueError(f"this world takes {len(content)} bytes, and the limit for a file is {LARGEST_FILE}")
    with replacing(path) as file:
        file.write(content)


def read(path: str | os.PathLike[str], build: Callable[[Any, bool], Any]) -> Any:
    """What `build` makes of the file's document, and of whether that has been edited since it was saved."""
    content = read_beyond(path, LARGEST_FILE)
    with Place(os.fspath(path)):
        if len(content) > LARGEST_FILE:
            raise ValueError(f"it is larger than the limit of {LARGEST_FILE} bytes")
        try:
            return _built(parsed(content, object_pairs_hook=_without_repeats), build)
        except json.JSONDecodeError as error:
            cut_off = "; is it cut off?" if not error.doc.rstrip().endswith("}") else ""
            raise ValueError(
                f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}{cut_off}"
            ) from None
        except UnicodeDecodeError as error:
            raise ValueError(f"byte {error.start} is not {error.encoding} text; save the file as UTF-8") from None


def parsed(content: bytes, **options: Any) -> Any:
    """Parse JSON, unless it is nested very deeply. In a browser that would overflow the stack, and end Python."""
    text = content.decode(json.detect_encoding(content), "surrogatepass")
    brackets = re.sub(r'(?:[^][{}"]++|"(?:[^"\\]++|\\.)*+"?)++', "", text)
    steps = {"[": 1, "{": 1, "]": -1, "}": -1}
    if max(accumulate(map(steps.__getitem__, brackets)), default=0) > DEEPEST_DOCUMENT:
        raise ValueError(f"lists and objects are nested too deeply; the limit is {DEEPEST_DATA}")
    return json.loads(text, **options)


def _built(document: Any, build: Callable[[Any, bool], Any]) -> Any:
    if isinstance(document, dict) and whole(document.get("version", 1), "version", 1, LARGEST_ID) > FORMAT_VERSION:
        version = document["version"]
        raise ValueError(f"version is {version}, but this release reads up to {FORMAT_VERSION}: upgrade rigid2d")
    is_edited = False
    if isinstance(document, dict) and isinstance(document.get("cache"), dict):
        checksum = document["cache"].get("checksum")
        if checksum != _checksum(document):
            # The file has been edited since, or is from another release: the cache no longer belongs to it.
            is_edited = all(checksum != _checksum(document, layout) for layout in range(CACHE_LAYOUT - 1, 0, -1))
            del document["cache"]
    world = build(document, is_edited)
    for index, entry in enumerate(document.get("bodies", [])):
        _check_data(entry.get("data"), f"bodies[{index}]: data")
        for number, shape in enumerate(entry.get("shapes", [])):
            _check_data(shape.get("data"), f"bodies[{index}]: shapes[{number}]: data")
    for index, entry in enumerate(document.get("joints", [])):
        _check_data(entry.get("data"), f"joints[{index}]: data")
    return world


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in pairs:
        if key in entry:
            raise ValueError(f"the key {brief(key)} comes twice in the object {brief(entry)}")
        entry[key] = value
    return entry


def _check_data(value: Any, name: str, depth: int = 0) -> None:
    if isinstance(value, list | tuple | dict):
        if depth == DEEPEST_DATA:
            raise ValueError(f"{name[:100]} contains itself, or is nested deeper than the limit of {DEEPEST_DATA}")
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(value, dict) and not isinstance(key, str):
                raise TypeError(f"{name} has the key {brief(key)}, but JSON's keys must be text")
            _check_data(item, f"{name}[{key!r}]", depth + 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{name} is {value}, which JSON cannot hold")
    elif not isinstance(value, str | int | float | None):
        raise TypeError(f"{name} is a {type(value).__name__}, which JSON cannot hold: {brief(value)}")


def _keywords(value: Frozen) -> dict[str, Any]:
    """A geometry, solver, motor, spring or field, as JSON."""
    kind = next(kind for kind in type(value).__mro__ if Frozen in kind.__bases__)
    return {"type": kind.__name__} | {name: item for name, item in value._keywords().items() if name in _names_of(kind)}


@cache
def _names_of(kind: type) -> list[str]:
    """List the arguments of one of our own classes. A subclass may keep more, which `load` would not know."""
    return list(keywords_of(kind))


def _checksum(document: dict[str, Any], layout: int = CACHE_LAYOUT) -> int:
    """Sum up all but the cache, in a way that does not depend on how an editor spaces the file or orders its keys."""
    text = json.dumps([layout, document | {"cache": None}], default=_keywords, sort_keys=True)
    return zlib.crc32(text.encode())


def _layout(value: Any, indent: str) -> str:
    """JSON with a line for each setting, body, joint and pair."""
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f'{inner}"{key}": {_layout(item, inner)}' for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    encode = json.JSONEncoder(default=_keywords, ensure_ascii=False).encode
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(inner + encode(item) for item in value) + f"\n{indent}]"
    return encode(value)
