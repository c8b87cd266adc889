"""Tiled maps. Each is written here in both formats, and the expected places follow Tiled's documentation."""

import base64
import gzip
import json
import math
import struct
import zlib
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest
import zstd
from helpers import ROOT, run
from pytest import approx

import physics
from physics import Box, Chain, Circle, Polygon, World
from physics.tiled import load_map

X, Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
FULL, WEDGE, SHELF, COIN = 1, 2, 3, 4
KINDS = {bool: "bool", int: "int", float: "float", str: "string", dict: "class"}


def properties(**values):
    return [{"name": name, "type": KINDS[type(value)], "value": value} for name, value in values.items()]


def thing(x=0, y=0, width=0, height=0, **more):
    return {
        "id": 7,
        "name": "",
        "x": x,
        "y": y,
        "width": width,
        "height": height,
        "rotation": 0,
        "visible": True,
    } | more


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def layer(kind, name, **more):
    return {"type": kind, "name": name, "id": 1, "opacity": 1, "visible": True, "x": 0, "y": 0} | more


def objects(*things, name="things", **more):
    return layer("objectgroup", name, objects=list(things), draworder="index", **more)


def cells(rows):
    return {"width": len(rows[0]), "height": len(rows), "data": [gid for row in rows for gid in row]}


def grid(rows, name="ground", **more):
    return layer("tilelayer", name, **cells(rows) | more)


TILESET = {
    **{"name": "set", "tilewidth": 10, "tileheight": 10, "tilecount": 4, "columns": 4, "margin": 0, "spacing": 0},
    "tiles": [
        {"id": 1, "objectgroup": objects(thing(1, 2, polygon=points((0, 0), (6, 0), (0, 3))))},
        {"id": 2, "objectgroup": objects(thing(0, 0, 10, 4)), "properties": properties(one_way=True)},
        {
            "id": 3,
            "objectgroup": objects(thing(2, 2, 6, 6, ellipse=True)),
            "properties": properties(sensor=True, worth=5),
        },
    ],
}
TAGS = {"tilesets": "tileset", "tiles": "tile", "objects": "object", "chunks": "chunk"}


def as_xml(tag, entry):
    element = Element({"tilelayer": "layer"}.get(tag, tag))
    data = SubElement(element, "data", encoding=entry.get("encoding", "csv")) if tag == "tilelayer" else element
    for key, value in entry.items():
        if key in TAGS or key == "layers":
            (data if key == "chunks" else element).extend(as_xml(TAGS.get(key) or item["type"], item) for item in value)
        elif key == "properties":
            group = SubElement(element, key)
            for item in value:
                nested = item["type"] == "class" and {"properties": properties(**item["value"])}
                group.append(as_xml("property", {"name": item["name"], "type": "class"} | nested if nested else item))
        elif key == "data":
            data.text = value if isinstance(value, str) else ",".join(map(str, value))
        elif key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{point['x']},{point['y']}" for point in value))
        elif key in ("ellipse", "point"):
            SubElement(element, key)
        elif isinstance(value, dict):
            element.append(as_xml(key, value))
        else:
            text = (
                (str(value).lower() if key == "value" else str(int(value))) if isinstance(value, bool) else str(value)
            )
            (data if key == "compression" else element).set(key, text)
    return element


@pytest.fixture(params=["tmx", "tmj"])
def write(request, tmp_path):
    def save(name, tag, entry):
        path = tmp_path / name
        path.write_text(
            tostring(as_xml(tag, entry), "unicode") if request.param == "tmx" else json.dumps(entry), "utf-8"
        )
        return path

    def write(*layers, tileset=TILESET, **more):
        source = save(f"tile set.{request.param.replace('m', 's')}", "tileset", tileset).name
        head = {"version": "1.10", "orientation": "orthogonal", "renderorder": "right-down", "nextobjectid": 9}
        size = {"width": 4, "height": 4, "tilewidth": 10, "tileheight": 10}
        parts = {"tilesets": [{"firstgid": 1, "source": source}], "layers": list(layers)}
        return save(f"level.{request.param}", "map", head | size | parts | more)

    return write


def load(path, **keywords):
    return load_map(World((0, 100), units_per_meter=10), path, **keywords)


def corners(body):
    return {(round(x, 6), round(y, 6)) for x, y in map(body.to_world, body.shapes[0].geometry.points)}


def test_cells_are_merged_and_take_their_layers_name(write):
    [body] = load(write(grid([[1, 0, 0, 0], [1, 1 | X, 1, 1], [1, 1, 1, 1]])), scale=2)["ground"]
    assert (body.kind, body.data, {shape.layer for shape in body.shapes}) == ("static", {}, {"ground"})
    assert {shape.geometry for shape in body.shapes} == {Box(20, 20, center=(10, 10)), Box(80, 40, center=(40, 40))}


@pytest.mark.parametrize(
    ("flips", "expected"),
    [
        (0, [(1, 2), (7, 2), (1, 5)]),
        (X, [(9, 2), (3, 2), (9, 5)]),
        (Y, [(1, 8), (7, 8), (1, 5)]),
        (X | Y, [(9, 8), (3, 8), (9, 5)]),
        (DIAGONAL, [(2, 1), (2, 7), (5, 1)]),
        (DIAGONAL | X, [(8, 1), (8, 7), (5, 1)]),  # a quarter turn clockwise
        (DIAGONAL | Y, [(2, 9), (2, 3), (5, 9)]),
        (DIAGONAL | X | Y, [(8, 9), (8, 3), (5, 9)]),
    ],
)
def test_flips(write, flips, expected):
    [body] = load(write(grid([[0, WEDGE | flips]])))["ground"]
    assert corners(body) == {(x + 10, y) for x, y in expected}


def test_a_tall_tile_stands_on_its_cell_with_its_tilesets_offset(write):
    [body] = load(write(grid([[WEDGE]]), tileset=TILESET | {"tileheight": 30, "tileoffset": {"x": 3, "y": 1}}))[
        "ground"
    ]
    assert corners(body) == {(4, -17), (10, -17), (4, -14)}


@pytest.mark.parametrize(
    ("name", "pack"), [("", bytes), ("zlib", zlib.compress), ("gzip", gzip.compress), ("zstd", zstd.compress)]
)
def test_compressed_layers(write, name, pack):
    data = base64.b64encode(pack(struct.pack("<4I", 0, 0, 0, FULL | Y))).decode()
    [body] = load(write(grid([[0, 0], [0, 0]], data=data, encoding="base64", compression=name)))["ground"]
    assert body.bounds == (10, 10, 20, 20)


def test_an_infinite_map_in_groups_with_offsets(write):
    chunks = [cells([[0, 0], [1, 1]]) | {"x": x, "y": y} for x, y in ((-2, -2), (0, -2), (10**6, 0))]
    ground, empty = (
        layer("tilelayer", name, width=2, height=2, chunks=some) for name, some in (("ground", chunks), ("empty", []))
    )
    inner = layer("group", "inner", layers=[ground | {"offsetx": 0.5, "offsety": 0}], offsetx=0, offsety=7)
    outer = layer("group", "outer", layers=[inner], offsetx=100, offsety=0, properties=properties(friction=0.25))
    path = write(outer, empty, infinite=True)
    assert {name: len(bodies) for name, bodies in load(path).items()} == {"ground": 1, "empty": 0}
    [[body]] = load(path, layers="outer").values()
    assert (body.bounds, len(body.shapes), body.shapes[0].friction) == ((80.5, -3, 10**7 + 120.5, 27), 2, 0.25)


def test_objects(write):
    line = points((0, 0), (5, 0), (5, 5))
    things = [
        thing(10, 10, 20, 4, rotation=90),
        thing(0, 0, 8, 8, ellipse=True),
        thing(0, 0, 20, 10, ellipse=True, rotation=-90),
        thing(1, 1, polygon=line, rotation=180),
        thing(1, 1, polyline=line),
        thing(3, 4, point=True, name="start", type="spawn"),
        thing(0, 50, 20, 30, gid=WEDGE | X, rotation=90),
        thing(0, 50, 20, 30, gid=FULL),
    ]
    box, disc, oval, polygon, chain, point, wedge, block = load(write(objects(*things)))["things"]
    assert (*box.bounds, box.angle) == approx((6, 10, 10, 30, math.pi / 2))
    assert (disc.position, disc.shapes[0].geometry) == ((4, 4), Circle(4))
    assert oval.bounds == approx((0, -20, 10, 0))
    assert (corners(polygon), type(polygon.shapes[0].geometry)) == ({(1, 1), (-4, 1), (-4, -4)}, Polygon)
    assert (corners(chain), type(chain.shapes[0].geometry)) == ({(1, 1), (6, 1), (6, 6)}, Chain)
    assert (point.position, point.shapes, point.data) == ((3, 4), (), {"name": "start", "class": "spawn"})
    assert corners(wedge) == {(24, 68), (24, 56), (15, 68)}  # it turns about its bottom left corner
    assert block.bounds == approx((0, 20, 20, 50))


def test_properties_are_keywords_or_data(write, tmp_path):
    own = properties(
        kind="dynamic", mass=3, friction="0.2", velocity="1, -2", one_way={"x": 1.0}, größe="groß", loot={"gold": 2}
    )
    path = write(
        objects(thing(0, 0, 4, 4, properties=own), properties=properties(restitution=0.5, friction=0.9)),
        grid([[SHELF, SHELF, FULL, COIN, COIN]]),
    )
    found = load(path)
    [crate], shape = found["things"], found["things"][0].shapes[0]
    assert (crate.kind, crate.mass, crate.velocity, crate.data) == (
        "dynamic",
        3,
        (1, -2),
        {"größe": "groß", "loot": {"gold": 2}},
    )
    assert (shape.friction, shape.restitution, shape.one_way) == (0.2, 0.5, (1, 0))
    summary = {
        (body.bounds, len(body.shapes), body.shapes[0].one_way, body.shapes[0].sensor, body.data.get("worth"))
        for body in found["ground"]
    }
    assert summary == {
        ((0, 0, 20, 4), 1, (0, -1), False, None),
        ((20, 0, 30, 10), 1, None, False, None),
        ((32, 2, 38, 8), 1, None, True, 5),
        ((42, 2, 48, 8), 1, None, True, 5),
    }
    crate.world.save(tmp_path / "world.json")
    assert physics.load(tmp_path / "world.json").body(crate.id).data == crate.data


def test_a_box_slides_over_tiles_of_different_bodies(write):
    world = load(write(grid([[FULL, SHELF] * 8])))["ground"][0].world
    box = world.add_body(Box(8, 8), (5, -4), velocity=(100, 0), friction=0)
    run(world, 1.4)
    assert (*box.velocity, box.angle) == approx((100, 0, 0), abs=0.01)


@pytest.mark.parametrize(
    ("faulty", "more", "keywords", "message"),
    [
        ([], {"orientation": "isometric"}, {}, "orientation is isometric"),
        ([], {"tilesets": [{"firstgid": 1, "source": "lost.tsx"}]}, {}, "cannot open .*lost.tsx"),
        ([], {}, {"layers": ["Ground"]}, "no layer 'Ground'; its layers are 'ground'"),
        ([grid([[0, 0], [0, 9]], "b")], {}, {}, "layer 'b', column 1, row 1: tile 9 is in no tileset"),
        ([grid([[1, 1]], "b", height=2)], {}, {}, "layer 'b' does not hold"),
        ([objects(thing(0, 0, 1, 1, properties=properties(friction=-1)))], {}, {}, "'things', object 7: friction"),
        ([objects(thing(0, 0, 1, 1, properties=properties(sensor="yes")))], {}, {}, "object 7: sensor must be"),
        ([objects(thing(polygon=points((0, 0), (4, 4), (4, 0), (0, 5))))], {}, {}, "object 7: points must not cross"),
        ([grid([[1]], "b", width=10**5, height=10**5)], {}, {}, "layer 'b' takes it past the limit"),
    ],
)
def test_a_fault_is_named_and_adds_nothing(write, faulty, more, keywords, message):
    world = World()
    with pytest.raises(ValueError, match=rf"level\.tm.: .*{message}"):
        load_map(world, write(grid([[1]]), *faulty, **more), **keywords)
    assert world.add_body().id == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_map_as_windows_saves_it_and_one_that_is_cut_off(write, encoding):
    path = write(grid([[1]], "étage"))
    text = path.read_text("utf-8")
    path.write_bytes(f"{text}\r\n".encode(encoding))
    assert list(load(path)) == ["étage"]
    path.write_text(text[:-20], "utf-8")
    with pytest.raises(ValueError, match="line 1"):
        load(path)


def test_a_template_in_a_group(tmp_path):
    text = (ROOT / "assets/platformer.tmx").read_text("utf-8")
    (tmp_path / "wall.tx").write_text('<template><object width="8" height="6"/></template>')
    wall = '<object id="9" template="wall.tx" x="1" y="2"/>'
    group = f'<group name="g"><objectgroup name="walls">{wall}</objectgroup></group>'
    (tmp_path / "level.tmx").write_text(text.replace("</map>", f"{group}</map>"), "utf-8")
    assert load(tmp_path / "level.tmx", layers="walls")["walls"][0].bounds == (1, 2, 9, 8)
