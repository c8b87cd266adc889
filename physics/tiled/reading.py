"""From Tiled's documents to checked values, with its defaults for what it leaves out and its templates filled in."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from physics.tiled.cells import decoded
from physics.tiled.classes import Classes
from physics.tiled.documents import Documents
from physics.tiled.figures import Figure, figures_of
from physics.tiled.properties import inherited
from physics.tiled.tilesets import NUMBER, Thing, TileEntry, Tileset, Tilesets
from physics.values.checks import number
from physics.values.documents import Place

MAX_CELLS = 4_000_000  # in all layers together

Entry: TypeAlias = dict[str, Any]
_KINDS = ("ellipse", "capsule", "point", "polygon", "polyline", "text")
_OTHER_KEYS = ("visible", "properties", "propertytypes")  # those of an object that may be true, a list or a dict


class Chunk(NamedTuple):
    """A rectangle of a tile layer."""

    column: int
    row: int
    width: int
    cells: Sequence[int]  # row by row


class Layer(NamedTuple):
    names: list[str]  # of its groups, and last its own
    offset: complex  # with theirs, as are its properties
    properties: dict[str, Any]
    chunks: list[Chunk] | None  # of a tile layer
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
        reader.read_project(path.parent)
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
        self.classes = Classes(self.documents)
        self.cells = 0
        self.files: dict[tuple[Path, str], Any] = {}
        self.paths: dict[tuple[Path, str], Path] = {}

    def read_project(self, folder: Path) -> None:
        """Learn the classes of the nearest project, in the folder or above it."""
        folder = folder.resolve()
        projects = (path for place in (folder, *folder.parents) for path in sorted(place.glob("[!.]*.tiled-project")))
        if project := next(filter(Path.is_file, projects), None):
            with _place(str(project)):
                self.classes.learn(self.document(project, "project"))

    def document(self, path: Path, kind: str) -> Entry:
        """Read a file that the map depends on."""
        try:
            if not path.is_file():
                raise ValueError("it is not a file")
            return self.documents.read(path, kind)
        except OSError as error:
            raise ValueError(f"cannot open it: {error.strerror}") from None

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
                root = self.document(path, kind)
                if kind == "tileset":
                    self.files[path, kind] = self.tileset(root, path.parent)
                else:
                    thing = {} if root["object"] is True else root["object"]
                    tilesets = self.tilesets([root["tileset"]] if "tileset" in root else [], path.parent)
                    self.files[path, kind] = thing, self.classes.properties(thing), tilesets, len(repr(thing))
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
        listed = entry.get("tiles", [])
        if isinstance(listed, dict):  # as before Tiled 1.2
            own = entry.get("tileproperties", {})
            listed = [listed.get(id, {}) | {"id": id, "properties": own.get(id, {})} for id in listed | own]
        offset = entry.get("tileoffset", {})
        return Tileset(
            name=str(entry.get("name", "")),
            size=_pair(entry, "tilewidth", "tileheight"),
            saved_count=_number(entry, "tilecount"),
            sheet=_image_of(entry, folder),
            saved_sheet_size=_pair(entry, "imagewidth", "imageheight"),
            margin=_number(entry, "margin"),
            spacing=_number(entry, "spacing"),
            offset=0j if offset is True else _pair(offset, "x", "y"),
            alignment=str(entry.get("objectalignment", "unspecified")).replace("unspecified", "bottomleft"),
            fills_cell=entry.get("tilerendersize") == "grid",
            keeps_aspect=entry.get("fillmode") == "preserve-aspect-fit",
            properties=inherited(self.classes.members(entry.get("class")), self.classes.properties(entry)),
            tiles={int(tile["id"]): self.tile(tile, folder) for tile in listed},
        )

    def tile(self, entry: Entry, folder: Path) -> TileEntry:
        with _place(f"tile {entry['id']}"):
            group = {} if entry.get("objectgroup", True) is True else entry["objectgroup"]
            return TileEntry(
                things=[self.thing(thing, Tilesets({}), folder) for thing in group.get("objects", ())],
                class_name=_class_of(entry),
                members=self.classes.members(_class_of(entry)),
                properties=inherited(self.classes.properties(group), self.classes.properties(entry)),
                image=_image_of(entry, folder),
                crop=_pair(entry, "width", "height"),
                saved_size=_pair(entry, "imagewidth", "imageheight"),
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
                    inherited(
                        outer.properties, self.classes.members(entry.get("class")), self.classes.properties(entry)
                    ),
                    list(self.chunks(entry)) if entry["type"] == "tilelayer" else None,
                    None if objects is None else [self.thing(thing, tilesets, folder) for thing in objects],
                )
            yield layer
            yield from self.layers(entry, layer, tilesets, folder)

    def chunks(self, layer: Entry) -> Iterator[Chunk]:
        for chunk in layer.get("chunks", [layer | {"x": 0, "y": 0}]):
            if chunk.get("data"):
                width, height = (max(int(_number(chunk, side)), 0) for side in ("width", "height"))
                self.cells += width * height
                if self.cells > MAX_CELLS:
                    raise ValueError(f"it takes the map past the limit of {MAX_CELLS} cells")
                cells = decoded(chunk["data"], layer.get("encoding"), layer.get("compression"), width * height)
                if len(cells) != width * height or len(cells) == 0:
                    raise ValueError(f"it does not hold the {width} × {height} cells that its size says")
                corner = _pair(layer, "x", "y") + _pair(chunk, "x", "y")
                yield Chunk(int(corner.real), int(corner.imag), width, cells)

    def thing(self, entry: Entry, tilesets: Tilesets, folder: Path) -> Thing:
        with _place(f"object {entry.get('id', 0)}"):
            properties = self.classes.properties(entry)
            if "template" in entry:
                template, its_properties, its_tilesets, length = self.external(folder, entry["template"], "template")
                self.documents.spend(length)
                own = {
                    key: value for key, value in entry.items() if value or key not in ("name", "type", "class", "gid")
                }
                replaced = _KINDS if own.keys() & _KINDS else ()
                entry = {key: value for key, value in template.items() if key not in replaced} | own
                properties = inherited(its_properties, properties)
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
                id=int(_number(entry, "id")),
                kind=kind,
                name=str(entry.get("name", "")),
                class_name=_class_of(entry),
                position=_pair(entry, "x", "y"),
                size=0j if kind.startswith("poly") else size,
                angle=math.radians(_number(entry, "rotation")),
                figures=figures,
                tile=(tilesets, gid) if gid & NUMBER else None,
                members=self.classes.members(_class_of(entry)),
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


def _image_of(entry: Entry, folder: Path) -> Path | None:
    return folder / entry["image"].replace("\\", "/") if "image" in entry else None
