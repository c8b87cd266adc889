"""From a .tmx or .tmj file to pytiled-parser's map.

That parser takes only a path, decodes layers of any size, and fails on some things that Tiled writes, such as an empty
layer of an infinite map. So it is given a checked and tidied copy.
"""

import base64
import json
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytiled_parser

LARGEST_FILE = 64 * 2**20  # bytes
MOST_CELLS = 4_000_000  # in all layers together
NESTED = "\ue000"  # begins a property that has members, as JSON: the parser would drop them

_DEFAULTS = {
    "map": {"infinite": "0", "nextlayerid": "0", "nextobjectid": "0", "renderorder": "", "tiledversion": ""},
    "object": {"id": "0", "x": "0", "y": "0"},
}


def read_map(path: Path) -> pytiled_parser.TiledMap:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise ValueError(f"it is larger than the limit of {LARGEST_FILE} bytes")
    try:
        tidy = _tidy_xml if path.suffix.lower() in (".tmx", ".xml") else _tidy_json
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "map")
            copy.write_text(tidy(content, path.parent.absolute()), "utf-8")
            return pytiled_parser.parse_map(copy, "utf-8-sig")
    except OSError as error:
        raise ValueError(f"cannot open {error.filename}, which it refers to: {error.strerror}") from None
    except KeyError as error:
        raise ValueError(f"{error} is missing from it or from a tileset: save it again with Tiled") from None
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # the parser checks nothing, so a damaged file can fail in any way
        raise ValueError(f"it or a tileset is damaged, or is not from Tiled: {error}") from None


def _tidy_xml(content: bytes, folder: Path) -> str:
    root = ElementTree.fromstring(content)
    if root.tag != "map":
        raise ValueError(f"it is a {root.tag}, not a map")
    grids = []
    for element in list(root.iter()):
        keys = element.attrib
        keys |= {} if "template" in keys else _DEFAULTS.get(element.tag, {}) | keys
        for pair in (("offsetx", "offsety"), ("width", "height")):
            if any(key in keys for key in pair) and "template" not in keys:
                keys |= dict.fromkeys(pair, "0") | keys
        _anchor(keys, "source" if element.tag == "tileset" else "template", folder)
        if element.tag == "imagelayer":
            element.tag = "group"
        elif element.tag == "property" and keys.get("type") == "class":
            keys["value"] = NESTED + json.dumps(_members(element))
        elif element.tag == "property" and not keys.get("value"):
            keys.pop("type", None)
        elif element.tag == "layer" and (data := element.find("data")) is not None:
            if data.find("tile") is not None or data.find("chunk/tile") is not None:
                raise ValueError(f"layer {keys.get('name')!r} is in the XML tile format: save it as CSV or Base64")
            if len(data) == 0 and not (data.text or "").strip():
                element.remove(data)
            else:
                parts = [(chunk.attrib, chunk.text) for chunk in data] or [(keys, data.text)]
                grids += [(keys.get("name"), size, text, data.get("compression")) for size, text in parts]
    _check_size(grids)
    return ElementTree.tostring(root, encoding="unicode")


def _members(owner: ElementTree.Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for member in owner.findall("properties/property"):
        kind, text = member.get("type"), member.get("value", member.text or "")
        plain = json.loads(text) if kind in ("int", "float", "bool") else text
        found[member.attrib["name"]] = _members(member) if kind == "class" else plain
    return found


def _tidy_json(content: bytes, folder: Path) -> str:
    root = json.loads(content)
    if not isinstance(root, dict) or "layers" not in root:
        raise ValueError("it is not a map: it has no layers")
    for tileset in root["tilesets"]:
        _anchor(tileset, "source", folder)
    grids = []
    for layer in _json_layers(root):
        for thing in layer.get("objects", ()):
            _anchor(thing, "template", folder)
        for owner in (layer, *layer.get("objects", ())):
            for entry in owner.get("properties", ()):
                if isinstance(entry, dict) and entry.get("value") == "":
                    entry["type"] = "string"
        if layer["type"] == "tilelayer":
            parts = layer.get("chunks", [layer])
            grids += [(layer.get("name"), part, part.get("data"), layer.get("compression")) for part in parts]
    _check_size(grids)
    return json.dumps(root)


def _json_layers(group: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for layer in group.get("layers", ()):
        yield layer
        yield from _json_layers(layer)


def _anchor(keys: dict[str, Any], name: str, folder: Path) -> None:
    """The copy is in another folder."""
    if name in keys:
        keys[name] = str(folder / keys[name].replace("\\", "/"))


def _check_size(grids: list[tuple[Any, dict[str, Any], Any, Any]]) -> None:
    """Each is a layer's name, what has its width and height, its data and its compression."""
    total = 0
    for name, size, data, compression in grids:
        cells = max(int(size["width"]), 0) * max(int(size["height"]), 0)
        total += cells
        if total > MOST_CELLS:
            raise ValueError(f"layer {name!r} takes it past the limit of {MOST_CELLS} cells")
        if compression in ("zlib", "gzip"):
            either_header = zlib.MAX_WBITS + 32
            if len(zlib.decompressobj(either_header).decompress(base64.b64decode(data), 4 * cells + 1)) != 4 * cells:
                raise ValueError(f"layer {name!r} does not hold the {cells} cells that its size says")
