"""From Tiled's documents to checked values, with its defaults for what it leaves out and its templates filled in."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeAlias

from physics.tiled.cells import Grid, decoded
from physics.tiled.documents import Documents
from physics.tiled.figures import Figure, figures_of
from physics.tiled.tilesets import Thing, TileEntry, Tileset, Tilesets
from physics.values.checks import number
from physics.values.documents import Place

MAX_CELLS = 4_000_000  # in all layers together

Entry: TypeAlias = dict[str, Any]
_KINDS = ("ellipse", "capsule", "point", "polygon", "polyline", "text")
_OTHER_KEYS = ("visible", "properties", "propertytypes")  # those of an object that may be true, a list or a dict


class Layer(NamedTuple):
    names: list[str]  # of its groups, and last its own
    offset: complex  # with theirs, as are its properties
    properties: dict[str, Any]
    chunks: list[tuple[int, int, Grid]] | None  # of a tile layer: each with its first column and row
    things: list[Thing] | None  # of an object layer


class Map(NamedTuple):
    cell: complex
    tilesets: Tilesets
    layers: list[Layer]


def read_map(path: Path) -> Map:
    reader = _Reader()
    with _place(str(path)):
        root = reader.documents.read(path, "map")
        if root.get("orientation") != "orthogonal":
            raise ValueError(f"its orientation is {root.get('orientation')}, and only orthogonal maps are supported")
        tilesets = reader.tilesets(root.get("tilesets", ()), path.parent)
        layers = list(reader.layers(root, Layer([], 0j, {}, None, None), tilesets, path.parent))
        return Map(_pair(root, "tilewidth", "tileheight"), tilesets, layers)


@contextmanager
def _place(name: str) -> Iterator[None]:
    """A part that is not of the form that Tiled writes fails as it is first used."""
    with Place(name):
        try:
            yield
        except (AttributeError, LookupError, OverflowError, RecursionError) as error:
            raise ValueError(f"it is damaged, or is not from Tiled: {error!r}") from None


class _Reader:
    def __init__(self) -> None:
        self.documents = Documents()
        self.cells = 0
        self.files: dict[tuple[Path, str], Any] = {}
        self.paths: dict[tuple[Path, str], Path] = {}

    def external(self, folder: Path, source: str, kind: str) -> Any:
        """A Tileset, or for a template its object, properties, tilesets and size. Each file is read once."""
        if (folder, source) not in self.paths:
            path = folder / source.replace("\\", "/")
            try:
                self.paths[folder, source] = path.resolve(strict=True)
            except (OSError, RuntimeError) as error:
                raise ValueError(
                    f"cannot open {path}, which it refers to: {getattr(error, 'strerror', error)}"
                ) from None
        path = self.paths[folder, source]
        if (path, kind) not in self.files:
            with _place(source):
                try:
                    if not path.is_file():
                        raise ValueError("it is not a file")
                    root = self.documents.read(path, kind)
                except OSError as error:
                    raise ValueError(f"cannot open it: {error.strerror}") from None
                if kind == "tileset":
                    self.files[path, kind] = self.tileset(root, path.parent)
                else:
                    thing = {} if root["object"] is True else root["object"]
                    tilesets = self.tilesets([root["tileset"]] if "tileset" in root else [], path.parent)
                    self.files[path, kind] = thing, _properties(thing), tilesets, len(repr(thing))
        return self.files[path, kind]

    def tilesets(self, entries: Any, folder: Path) -> Tilesets:
        found = {}
        for entry in entries:
            if entry.get("source", "").startswith((":/", "qrc:")):  # built into Tiled, for its automapping rules
                tileset = self.tileset({"tilewidth": 32, "tileheight": 32}, folder)
            elif "source" in entry:
                tileset = self.external(folder, entry["source"], "tileset")
            else:
                with _place(f"tileset {entry.get('name', '')!r}"):
                    tileset = self.tileset(entry, folder)
            found[int(entry.get("firstgid", 1))] = tileset
        return Tilesets(found)

    def tileset(self, entry: Entry, folder: Path) -> Tileset:
        size = _pair(entry, "tilewidth", "tileheight")
        listed = entry.get("tiles", [])
        tiles = {}
        if isinstance(listed, dict):  # as before Tiled 1.2
            own = entry.get("tileproperties", {})
            listed = [listed.get(id, {}) | {"id": id, "properties": own.get(id, {})} for id in listed | own]
        for tile in listed:
            with _place(f"tile {tile['id']}"):
                group = tile.get("objectgroup", {})
                things = [
                    self.thing(thing, Tilesets({}), folder)
                    for thing in ({} if group is True else group).get("objects", ())
                ]
                own_size = _pair(tile, "width", "height") or _pair(tile, "imagewidth", "imageheight")
                image = folder / tile["image"].replace("\\", "/") if "image" in tile else None
                tiles[int(tile["id"])] = TileEntry(things, _properties(tile), _class_of(tile), image, own_size)
        count = _number(entry, "tilecount") or math.inf
        image_size = _pair(entry, "imagewidth", "imageheight")
        margin = _number(entry, "margin")
        spacing = _number(entry, "spacing")
        if count == math.inf and image_size and min(size.real, size.imag) + spacing > 0:
            spans = (image_size.real, size.real), (image_size.imag, size.imag)
            count = math.prod((whole - margin + spacing) // (side + spacing) for whole, side in spans)
        offset = entry.get("tileoffset", {})
        return Tileset(
            name=str(entry.get("name", "")),
            size=size,
            count=count,
            offset=0j if offset is True else _pair(offset, "x", "y"),
            alignment=str(entry.get("objectalignment", "unspecified")).replace("unspecified", "bottomleft"),
            fills_cell=entry.get("tilerendersize") == "grid",
            keeps_aspect=entry.get("fillmode") == "preserve-aspect-fit",
            properties=_properties(entry),
            tiles=tiles,
        )

    def layers(self, group: Entry, outer: Layer, tilesets: Tilesets, folder: Path) -> Iterator[Layer]:
        """Yield each layer, with the names, offsets and properties of its groups added to its own."""
        for entry in group.get("layers", ()):
            name = str(entry.get("name", ""))
            with _place(f"layer {name!r}"):
                self.documents.spend(10 * (len(outer.properties) + len(outer.names)))  # as if each were written out
                objects = entry.get("objects", ()) if entry["type"] == "objectgroup" else None
                layer = Layer(
                    [*outer.names, name],
                    outer.offset + _pair(entry, "offsetx", "offsety"),
                    outer.properties | _properties(entry),
                    list(self.chunks(entry)) if entry["type"] == "tilelayer" else None,
                    None if objects is None else [self.thing(thing, tilesets, folder) for thing in objects],
                )
            yield layer
            yield from self.layers(entry, layer, tilesets, folder)

    def chunks(self, layer: Entry) -> Iterator[tuple[int, int, Grid]]:
        for chunk in layer.get("chunks", [layer | {"x": 0, "y": 0}]):
            if chunk.get("data"):
                width, height = (max(int(_number(chunk, side)), 0) for side in ("width", "height"))
                self.cells += width * height
                if self.cells > MAX_CELLS:
                    raise ValueError(f"it takes the map past the limit of {MAX_CELLS} cells")
                cells = decoded(chunk["data"], layer.get("encoding"), layer.get("compression"), width * height)
                if len(cells) != width * height or len(cells) == 0:
                    raise ValueError(f"it does not hold the {width} × {height} cells that its size says")
                yield int(_number(chunk, "x")), int(_number(chunk, "y")), cells.reshape(height, width)

    def thing(self, entry: Entry, tilesets: Tilesets, folder: Path) -> Thing:
        with _place(f"object {entry.get('id', 0)}"):
            properties = _properties(entry)
            if "template" in entry:
                template, inherited, its_tilesets, length = self.external(folder, entry["template"], "template")
                self.documents.spend(length)
                own = {
                    key: value for key, value in entry.items() if value or key not in ("name", "type", "class", "gid")
                }
                replaced = _KINDS if own.keys() & _KINDS else ()
                entry = {key: value for key, value in template.items() if key not in replaced} | own
                properties = inherited | properties
                tilesets = tilesets if "gid" in own else its_tilesets
            for key, value in entry.items():
                if (value is True or isinstance(value, list | dict)) and key not in _KINDS + _OTHER_KEYS:
                    raise ValueError(f"it is a {key}, which is a kind of object that this release does not know")
            kind = next((kind for kind in _KINDS if entry.get(kind, False) is not False), "box")
            size = _pair(entry, "width", "height")
            gid = int(_number(entry, "gid"))
            outline = entry[kind] if kind.startswith("poly") else ()
            figures: list[Figure] = figures_of(kind, size, tuple(_pair(point, "x", "y") for point in outline))
            return Thing(
                id=entry.get("id", 0),
                kind=kind,
                name=str(entry.get("name", "")),
                class_name=_class_of(entry),
                position=_pair(entry, "x", "y"),
                size=0j if kind.startswith("poly") else size,
                angle=math.radians(_number(entry, "rotation")),
                figures=figures,
                tile=(tilesets, gid) if gid else None,
                properties=properties,
            )


def _number(entry: Entry, key: str) -> float:
    value = entry.get(key, 0)
    try:
        return number(float(value or 0) if isinstance(value, str) else value, key)
    except ValueError:
        raise ValueError(f"{key} must be a number, and not a huge one, but is {value!r:.40}") from None


def _pair(entry: Entry, x: str, y: str) -> complex:
    return complex(_number(entry, x), _number(entry, y))


def _class_of(entry: Entry) -> str:
    return str(entry.get("class") or entry.get("type") or "")


def _properties(owner: Entry) -> dict[str, Any]:
    listed = owner.get("properties", ())
    if isinstance(listed, dict):  # as before Tiled 1.2
        types = owner.get("propertytypes", {})
        listed = [{"name": name, "type": types.get(name), "value": value} for name, value in listed.items()]
    return {str(entry["name"]): _value(entry) for entry in listed}


def _value(entry: Entry) -> Any:
    """Read a property or an item of a list. The members of a class have no type, so a colour among them is text."""
    kind = entry.get("type")
    value = entry.get("value", "")
    if isinstance(value, dict):
        return {name: _value({"value": member}) for name, member in value.items()}
    if isinstance(value, list):
        return [_value(item if isinstance(item, dict) and "value" in item else {"value": item}) for item in value]
    if kind == "color" and value:
        alpha, red, green, blue = bytes.fromhex(value.removeprefix("#").rjust(8, "f"))
        return [red, green, blue, alpha]
    if kind == "file" and value:
        return PurePosixPath(value).as_posix()
    return round(value or 0) if kind in ("int", "object") else float(value or 0) if kind == "float" else value
