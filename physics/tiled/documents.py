"""Tiled's files, in either format, as the dicts and lists of its JSON format. Numbers may still be text."""

import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from physics.values.files import read_beyond
from physics.values.json_file import parsed

MAX_BYTES = 64 * 2**20  # in a map and all the files that it refers to; a template counts for each use

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_LISTS = {("map", "tileset"): "tilesets", ("tileset", "tile"): "tiles", ("objectgroup", "object"): "objects"}


class Documents:
    """Reads files, within one limit for all of them."""

    def __init__(self) -> None:
        self.bytes_left = MAX_BYTES

    def spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise ValueError(f"it takes the map past the limit of {MAX_BYTES} bytes, with its tilesets and templates")

    def read(self, path: Path, kind: str) -> dict[str, Any]:
        """Read a file of that kind: "map", "tileset", "template" or "project"."""
        content = read_beyond(path, self.bytes_left)
        self.spend(len(content))
        ascii_part = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # of UTF-16 too
        if not ascii_part:
            raise ValueError("it is empty")
        try:
            if not ascii_part.startswith(b"<"):
                document = parsed(content)
            elif b"<!ENTITY" in ascii_part:
                raise ValueError("it defines XML entities, which Tiled does not write")
            else:
                root = ElementTree.fromstring(content)
                document = _entry(root) | {"type": root.tag}
        except (ElementTree.ParseError, json.JSONDecodeError, UnicodeError, LookupError) as error:
            raise ValueError(f"it is damaged, or is not from Tiled: {error}") from None
        if not isinstance(document, dict) or document.get("type", kind) != kind:
            raise ValueError(f"it is not a {kind}")
        return document


def _entry(element: Element) -> dict[str, Any]:
    entry: dict[str, Any] = dict(element.attrib)
    for child in element:
        if child.tag == "properties":
            entry["properties"] = [_property(item) for item in child]
        elif child.tag in _LAYERS and element.tag in ("map", "group"):
            entry.setdefault("layers", []).append(_entry(child) | {"type": _LAYERS[child.tag]})
        elif key := _LISTS.get((element.tag, child.tag)):
            entry.setdefault(key, []).append(_entry(child))
        elif child.tag == "data" and element.tag == "layer":
            chunks = [chunk.attrib | _cells(chunk, child) for chunk in child.findall("chunk")]
            entry |= child.attrib | ({"chunks": chunks} if chunks else _cells(child, child))
        elif child.tag == "image":
            entry |= {"image": child.get("source", "")} | {f"image{key}": value for key, value in child.items()}
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            entry[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
        else:
            entry[child.tag] = _entry(child) or True
    return entry


def _cells(holder: Element, data: Element) -> dict[str, Any]:
    return {"data": (holder.text or "").strip() if data.get("encoding") else [tile.get("gid", 0) for tile in holder]}


def _property(element: Element) -> dict[str, Any]:
    """A property, or an item of a list."""
    kind = element.get("type", "string")
    value: Any = element.get("value", element.text or "")
    if kind == "class":
        value = {member["name"]: member["value"] for member in map(_property, element.findall("properties/property"))}
    elif kind == "list":
        value = [_property(item) for item in element.findall("item")]
    elif kind == "bool":
        value = value.strip().lower() in ("true", "1")
    elif kind in ("int", "object", "float"):
        try:
            value = int(value) if kind != "float" and value.lstrip("-").isdecimal() else float(value or 0)
        except ValueError:
            raise ValueError(f"the property {element.get('name')!r} must be a number, not {value[:40]!r}") from None
    return {"name": element.get("name", ""), "type": kind, "propertytype": element.get("propertytype"), "value": value}
