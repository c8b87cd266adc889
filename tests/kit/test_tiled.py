"""Tiled maps. Each is written here in both formats, and the expected places follow Tiled's documentation."""

import base64
import gzip
import json
import math
import os
import random
import re
import struct
import sys
import tracemalloc
import zlib
from importlib import import_module
from itertools import product
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest
import shapely
from helpers import ROOT, run
from PIL import Image
from pytest import approx

import physics
from physics import Box, Capsule, Chain, Circle, Polygon, World
from physics.tiled import documents, load_map

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
X, Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
FULL, WEDGE, SHELF, COIN = 1, 2, 3, 4
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
STAR = [(99 * math.cos(3.1 * i), 99 * math.sin(3.1 * i)) for i in range(300)]
KINDS = {bool: "bool", int: "int", float: "float", str: "string", dict: "class", list: "list"}


def properties(**values):
    return [{"name": name} | typed(value) for name, value in values.items()]


def typed(value):
    return {"type": KINDS[type(value)], "value": list(map(typed, value)) if isinstance(value, list) else value}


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
            group.extend(property_as_xml("property", item) for item in value)
        elif key == "data":
            data.text = value if isinstance(value, str) else ",".join(map(str, value))
        elif key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{point['x']},{point['y']}" for point in value))
        elif key in ("ellipse", "point", "capsule", "blob"):
            SubElement(element, key)
        elif isinstance(value, dict):
            element.append(as_xml(key, value))
        else:
            text = (
                (str(value).lower() if key == "value" else str(int(value))) if isinstance(value, bool) else str(value)
            )
            (data if key == "compression" else element).set(key, text)
    return element


def property_as_xml(tag, entry):
    if entry["type"] == "class":
        head = {key: value for key, value in entry.items() if key != "value"}
        return as_xml(tag, head | {"properties": properties(**entry["value"])})
    if entry["type"] == "list":
        element = as_xml(tag, {key: value for key, value in entry.items() if key != "value"})
        element.extend(property_as_xml("item", item) for item in entry["value"])
        return element
    return as_xml(tag, entry)


def save(path, tag, entry):
    """In the format that its suffix says."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(tostring(as_xml(tag, entry), "unicode") if path.suffix[-1] == "x" else json.dumps(entry), "utf-8")
    return path


@pytest.fixture(params=["tmx", "tmj"])
def write(request, tmp_path):
    def write(*layers, tileset=TILESET, **more):
        source = save(tmp_path / f"tile set.{request.param.replace('m', 's')}", "tileset", tileset).name
        head = {"version": "1.10", "orientation": "orthogonal", "renderorder": "right-down", "nextobjectid": 9}
        size = {"width": 4, "height": 4, "tilewidth": 10, "tileheight": 10}
        parts = {"tilesets": [{"firstgid": 1, "source": source}], "layers": list(layers)}
        return save(tmp_path / f"level.{request.param}", "map", head | size | parts | more)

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


@pytest.mark.parametrize(("name", "pack"), PACKERS.items())
def test_compressed_layers(write, name, pack):
    bomb = base64.b64encode(
        pack(bytes(16)) + pack(bytes(10**6)) * 50 if name != "zlib" else pack(bytes(10**7))
    ).decode()
    with pytest.raises(ValueError, match="does not hold the 2 × 2 cells"):
        load(write(grid([[0, 0], [0, 0]], data=bomb[: 10**6], encoding="base64", compression=name)))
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
    assert (point.position, point.shapes, point.data) == ((3, 4), (), {"id": 7, "name": "start", "class": "spawn"})
    assert (wedge.data, block.data) == ({"id": 7, "gid": WEDGE | X}, {"id": 7, "gid": FULL})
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
        {"id": 7, "größe": "groß", "loot": {"gold": 2}},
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
        ([grid([[1, 1]], "b", height=2)], {}, {}, "layer 'b': it does not hold"),
        ([objects(thing(0, 0, 1, 1, properties=properties(friction=-1)))], {}, {}, "'things', object 7: friction"),
        ([objects(thing(0, 0, 1, 1, properties=properties(sensor="yes")))], {}, {}, "object 7: sensor must be"),
        ([objects(thing(polygon=points(*STAR)))], {}, {}, "object 7: .* limit of 10000 points and crossings"),
        ([objects(thing(properties=properties(mass=1, density=1)))], {}, {}, "object 7: .*mass.*density"),
        ([objects(thing(0, 0, 4, 4, blob=True))], {}, {}, "object 7: it is a blob"),
        ([grid([[COIN] * 400] * 251, "b")], {}, {}, "layer 'b', column 0, row 0: .* limit of 100000 bodies"),
        ([grid([[WEDGE] * 1000] * 501, "b")], {}, {}, "layer 'b', column 0, row 0: .* limit of 500000 shapes"),
        ([grid([[1]], "b", width=10**5, height=10**5)], {}, {}, "layer 'b': it takes the map past the limit"),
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


def test_capsules(write):
    stretched = TILESET | {"tiles": [{"id": 0, "objectgroup": objects(thing(0, 0, 10, 4, capsule=True))}]}
    things = thing(0, 0, 40, 10, capsule=True), thing(0, 0, 10, 40, capsule=True), thing(0, 10, 30, 10, gid=FULL | Y)
    lying, standing, wide = load(write(objects(*things), tileset=stretched))["things"]
    assert (lying.shapes[0].geometry, standing.shapes[0].geometry) == (
        Capsule((-15, 0), (15, 0), 5),
        Capsule((0, -15), (0, 15), 5),
    )
    wide.kind = "dynamic"
    assert (*wide.bounds, wide.mass * 100) == approx((0, 6, 30, 10, 3 * (6 * 4 + math.pi * 4)), rel=0.005, abs=1e-9)


@pytest.mark.parametrize("rotation", [0, 33])
@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(0, 0), (8, 0), (8, 8), (16, 8), (16, 16), (8, 16), (8, 8), (0, 8)], 128),  # a pinch
        ([(0, 0), (9, 0), (9, 9), (0, 9), (0, 0), (3, 3), (3, 6), (6, 6), (6, 3), (3, 3)], 72),  # a keyhole
        ([(0, 0), (8, 0), (8, 8), (4, 0), (0, 8)], 32),  # a corner on an edge
        ([(0, 0), (8, 0), (12, 0), (8, 0), (8, 8), (0, 8)], 64),  # a spike
    ],
)
def test_an_outline_may_touch_itself(write, outline, area, rotation):
    tiles = [{"id": 0, "objectgroup": objects(thing(polygon=points(*outline), rotation=rotation))}]
    [body] = load(write(grid([[FULL]], properties=properties(kind="dynamic")), tileset=TILESET | {"tiles": tiles}))[
        "ground"
    ]
    assert body.mass * 100 == approx(area)


@pytest.mark.parametrize("on_grid", [False, True])
def test_an_outline_that_crosses_itself_is_filled_by_the_even_odd_rule(on_grid, tmp_path):
    for seed in range(int(os.environ.get("SEEDS", "40"))):
        chance = random.Random(seed)
        pick = chance.randint if on_grid else chance.uniform
        outline = [(pick(0, 5), pick(0, 5)) for _ in range(chance.randint(4, 16))]
        head = {"orientation": "orthogonal", "layers": [objects(thing(polygon=points(*outline)))]}
        [body] = load(save(tmp_path / "m.tmj", "map", head))["things"]
        rings = [shape.outline() for shape in body.shapes if isinstance(shape.geometry, Polygon)]
        found = [shapely.Polygon(outer, holes) for outer, *holes in rings]
        expected = shapely.Polygon()
        for i in range(2, len(outline)):  # a point is inside if it is in an odd number of a fan's triangles
            if (triangle := shapely.Polygon([outline[0], outline[i - 1], outline[i]])).area:
                expected = expected.symmetric_difference(triangle, grid_size=1e-9).buffer(0)
        assert sum(each.area for each in found) == approx(expected.area, abs=1e-3), seed
        assert sum(each.difference(expected, grid_size=1e-9).area for each in found) < 1e-3, seed


@pytest.mark.parametrize("kind", ["polyline", "polygon"])
@pytest.mark.parametrize("xs", [(0, 8, 0), (0, 8, 8, 0), (0, 8, 0, 8, 0), (0, 8, 4), (0, 4, 8, 0)])
def test_a_line_may_double_back(write, kind, xs):
    [line] = load(write(objects(thing(**{kind: points(*((x, 0) for x in xs))}))))["things"]
    ball = line.world.add_body(Circle(1), (6, -5))
    run(line.world, 1)
    assert ball.position == approx((6, -1), abs=0.05)


def test_a_bare_tile_lies_where_it_is_drawn(write):
    wide = TILESET | {"tilewidth": 30, "tileoffset": {"x": 1, "y": 2}}
    found = load(write(grid([[FULL, X]], x=2), grid([[FULL | DIAGONAL]], "turned"), tileset=wide))
    assert (found["ground"][0].bounds, found["turned"][0].bounds) == ((21, 2, 51, 12), (1, -18, 11, 12))


def test_a_tile_is_fitted_to_its_cell_before_it_is_turned(write):
    fitted = TILESET | {"tilerendersize": "grid"}
    [body] = load(write(grid([[SHELF | DIAGONAL]]), tileset=fitted, tilewidth=30))["ground"]
    assert body.bounds == (0, -20, 4, 10)


@pytest.mark.parametrize("rotation", [0, 90, 180, 200])
def test_one_way_is_solid_from_above_however_it_is_turned(write, rotation):
    own = thing(0, 0, 4, 4, rotation=rotation, properties=properties(one_way=True))
    for body in load(write(objects(own, thing(gid=SHELF | Y, rotation=rotation))))["things"]:
        assert body.shapes[0].one_way.rotated(body.angle) == approx((0, -1))


@pytest.mark.parametrize(
    ("of_layer", "own", "mass"), [({"density": 2}, {"mass": "3."}, 3), ({"mass": 9}, {"density": ".5"}, 2)]
)
def test_the_lowest_mass_or_density_wins(write, of_layer, own, mass):
    crate = thing(0, 0, 20, 20, properties=properties(velocity=" (+3, -.5) ", friction="", **own))
    [body] = load(write(objects(crate, properties=properties(kind="dynamic", friction=0.1, **of_layer))))["things"]
    assert (body.mass, body.velocity, body.shapes[0].friction) == (approx(mass), (3, -0.5), 0.1)


def test_the_members_of_a_class_come_from_the_nearest_project(write, tmp_path):
    def project(folder, **classes):
        kinds = [{"name": name, "type": "class", "members": members} for name, members in classes.items()]
        (folder / "game.tiled-project").write_text(json.dumps({"propertyTypes": kinds}))

    loot = {"name": "loot", "type": "class", "propertyType": "Loot", "value": {"gold": 2}}
    project(tmp_path, Ice=[*properties(friction=0.02, cold=1), loot], Loot=properties(gold=1, key=False))
    changed = {"name": "loot", "type": "class", "propertytype": "Loot", "value": {"key": True}}
    spikes = thing(0, 0, 4, 4, name="spikes", type="Ice")
    tiles = [{"id": 0, "type": "Ice", "properties": properties(cold=2)}, {"id": 1, "objectgroup": objects(spikes)}]
    things = objects(thing(0, 0, 4, 4, type="Ice", properties=[changed]), thing(gid=1), thing(gid=2))
    path = write(things, grid([[1]]), grid([[3]], "rink", **{"class": "Ice"}), tileset=TILESET | {"tiles": tiles})
    (tmp_path / "maps").mkdir()
    for file in list(tmp_path.glob("*.t[ms][xj]")):
        file.rename(tmp_path / "maps" / file.name)
    path = tmp_path / "maps" / path.name
    plain, of_tile, spiked, cell, rink = bodies = load(path)["things"][0].world.bodies
    assert [body.shapes[0].friction for body in bodies] == [0.02] * 5
    assert [body.data["cold"] for body in (plain, of_tile, cell, rink)] == [1, 2, 2, 1]
    assert (plain.data["loot"], rink.data["loot"]) == ({"gold": 1, "key": True}, {"gold": 2, "key": False})
    assert {"name": "spikes", "class": "Ice"}.items() < spiked.shapes[0].data.items()

    project(path.parent, Ice=[loot | {"propertyType": "Ice"}])
    with pytest.raises(ValueError, match="damaged"):
        load(path)
    (path.parent / "game.tiled-project").write_text("{")
    with pytest.raises(ValueError, match=r"game\.tiled-project: it is damaged"):
        load(path)


def test_sizes_come_from_the_images_and_not_from_what_was_saved(write, tmp_path):
    Image.new("L", (20, 30)).save(tmp_path / "grown.png")
    saved = {"image": "grown.png", "imagewidth": 20, "imageheight": 20}
    save(tmp_path / "sheet.tsj", "tileset", TILESET | saved)
    save(tmp_path / "props.tsj", "tileset", {"tiles": [saved | {"id": 0}, saved | {"id": 1, "image": "lost.png"}]})
    tilesets = [{"firstgid": 1, "source": "sheet.tsj"}, {"firstgid": 50, "source": "props.tsj"}]
    things = objects(*(thing(gid=gid) for gid in (6, 50, 51)))
    assert [body.bounds[1] for body in load(write(things, tilesets=tilesets))["things"]] == [-10, -30, -20]
    with pytest.raises(ValueError, match="tile 7 is in no tileset"):
        load(write(grid([[7]]), tilesets=tilesets))


def test_properties_of_every_type(write):
    special = {"color": "#80ff0001", "file": "../a b.png", "object": 12}
    listed = [{"name": kind, "type": kind, "value": value} for kind, value in special.items()]
    plain = {"loot": [3, "key", [True], {"gold": 1.5}], "chest": {"holds": [1, 2], "lid": {"open": False}}}
    tile = {"id": 0, "properties": [*listed, {"name": "unset", "type": "color", "value": ""}, *properties(**plain)]}
    [body] = load(write(grid([[FULL]]), tileset=TILESET | {"tiles": [tile]}))["ground"]
    assert body.data == plain | special | {"color": [255, 0, 1, 128], "unset": ""}


@pytest.mark.parametrize("suffix", ["tx", "tj"])
@pytest.mark.parametrize(
    ("template", "instance", "bounds"),
    [
        ({"width": 20, "height": 10}, {}, (0, 0, 20, 10)),
        ({"width": 20, "height": 10}, {"width": 60, "height": 30}, (0, 0, 60, 30)),
        ({"polygon": points((0, 0), (1, 0), (0, 1))}, {"polyline": points((0, 0), (5, 7))}, (0, 0, 5, 7)),
        ({"gid": 10 + WEDGE}, {}, (1, -8, 7, -5)),
        ({"gid": 10 + WEDGE}, {"gid": WEDGE | X}, (3, -8, 9, -5)),
    ],
)
def test_an_instance_wins_over_its_template(write, tmp_path, suffix, template, instance, bounds, monkeypatch):
    save(tmp_path / "its own.tsj", "tileset", TILESET)
    template = template | {"name": "chest", "properties": properties(gold=1, lid=True)}
    tileset = {"firstgid": 11, "source": "../its own.tsj"}
    save(tmp_path / f"sub/t.{suffix}", "template", {"tileset": tileset, "object": template})
    instance = instance | {"id": 1, "template": f"sub/t.{suffix}", "properties": properties(gold=2)}
    opened, read = [], documents.Documents.read
    monkeypatch.setattr(documents.Documents, "read", lambda *given: opened.append(given[1]) or read(*given))
    tilesets = [TILESET | {"firstgid": 1}, {"firstgid": 21, "source": "its own.tsj"}]
    bodies = load(write(objects(instance, instance), tilesets=tilesets))["things"]
    data = {"id": 1, "name": "chest", "gold": 2, "lid": True}
    if "gid" in template:
        data["gid"] = instance.get("gid", 20 + WEDGE)  # as the map numbers it
    assert [(body.bounds, body.data) for body in bodies] == [(bounds, data)] * 2
    assert len(opened) == len(set(opened)) == 3


def test_what_a_tileset_leaves_out(write, tmp_path):
    Image.new("L", (6, 25)).save(tmp_path / "post.png")
    path = write(grid([[1, 50]]), tileset={"tilewidth": 10, "tileheight": 10})
    assert load(path)["ground"][0].bounds == (0, 0, 20, 10)
    save(tmp_path / "posts.tsj", "tileset", {"tiles": [{"id": 0, "image": "post.png"}]})
    path = write(objects(thing(gid=1)), tilesets=[{"firstgid": 1, "source": "posts.tsj"}])
    assert load(path)["things"][0].bounds == (0, -25, 6, 0)


def test_the_limit_on_bytes_covers_a_tileset(write, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 5000)
    with pytest.raises(ValueError, match=r"tile set\.ts.: .* limit of 5000 bytes"):
        load(write(grid([[1]]), tileset=TILESET | {"name": "x" * 5000}))


def test_a_solid_layer_of_unlike_tiles_is_one_box_and_takes_little_memory(write):
    cells = struct.pack("<2I", FULL, FULL | X) * (1000**2 // 2)
    data = base64.b64encode(zlib.compress(cells)).decode()
    path = write(grid([[0]], width=1000, height=1000, data=data, encoding="base64", compression="zlib"))
    tracemalloc.start()
    try:
        [body] = load(path)["ground"]
        assert tracemalloc.get_traced_memory()[1] < 40 * 1000**2
    finally:
        tracemalloc.stop()
    assert [shape.geometry for shape in body.shapes] == [Box(10**4, 10**4, center=(5000, 5000))]


def random_map(chance):
    """A function that writes one map, with its tileset embedded or in a file, and its cells in any encoding."""

    def anything():
        outline = points(*((9 * math.cos(i) + chance.random(), 9 * math.sin(i)) for i in range(chance.randint(3, 6))))
        kinds = [{}, {"ellipse": True}, {"capsule": True}, {"point": True}, {"polygon": outline}, {"polyline": outline}]
        own = properties(**chance.choice([{}, {"friction": 0.25}, {"loot": [1, {"é": "<&>"}], "n": 3}]))
        sizes = (chance.uniform(1, 20) for _ in range(4))
        return thing(*sizes, rotation=chance.choice([0, 90, 12.5]), properties=own, **chance.choice(kinds))

    def gid():
        return chance.randint(1, 4) | chance.choice([0, 0, X, Y, DIAGONAL])

    tiles = [{"id": id, "objectgroup": objects(anything(), anything())} for id in (1, 2)]
    tileset = TILESET | {"tiles": [*tiles, TILESET["tiles"][2]]}
    rows = [[gid() * (chance.random() < 0.7) for _ in range(5)] for _ in range(4)]
    things = objects(*(anything() for _ in range(4)), thing(3, 4, 20, 15, gid=gid()), offsetx=chance.random())

    def write(path, source, compression):
        data = base64.b64encode(PACKERS[compression or ""](struct.pack("<20I", *cells(rows)["data"]))).decode()
        packed = {} if compression is None else {"data": data, "encoding": "base64", "compression": compression}
        own = {"source": save(path.with_name(source), "tileset", tileset).name} if source else tileset
        layers = [layer("group", "all", layers=[grid(rows, **packed), things])]
        head = {"orientation": "orthogonal", "tilewidth": 10, "tileheight": 10}
        return save(path, "map", head | {"tilesets": [own | {"firstgid": 1}], "layers": layers})

    return write


@pytest.mark.parametrize("seed", range(6))
def test_every_way_of_saving_a_map_gives_the_same_world(seed, tmp_path):
    write, worlds = random_map(random.Random(seed)), set()
    for name, source, compression in product(["m.tmx", "m.tmj"], [None, "a.tsx", "a.tsj"], [None, *PACKERS]):
        bodies = load(write(tmp_path / name, source, compression))["things"][0].world.bodies
        shapes = [
            (shape.geometry, shape.friction, shape.sensor, shape.data) for body in bodies for shape in body.shapes
        ]
        worlds.add(repr([shapes, [(body.position, body.angle, body.data) for body in bodies]]))
    assert len(worlds) == 1 and len(shapes) > 10


JUNK = ["", "0", "-1", "1e99", "1e-30", "nan", "4294967296", "x", "[]", "{}", "null", "true", ".", "m.tmx", "\\u0000"]
JUNK += [
    "template",
    "source",
    "gid",
    "data",
    "chunks",
    "polygon",
    "objectgroup",
    "properties",
    "list",
    "class",
    "color",
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "8"))))
def test_a_damaged_map_loads_or_raises_a_value_error_and_prints_nothing(seed, tmp_path, capfd):
    chance, refused = random.Random(seed), 0
    write = random_map(chance)
    for _ in range(40):
        source = chance.choice(["a.tsx", "a.tsj"])
        path = write(tmp_path / chance.choice(["m.tmx", "m.tmj"]), source, chance.choice([None, *PACKERS]))
        victim = chance.choice([path, path, path.with_name(source)])
        pieces = re.split(r"([-.\w+/]+)", victim.read_text("utf-8"))
        for _ in range(chance.randint(1, 3)):
            pieces[chance.randrange(1, len(pieces), 2)] = chance.choice(JUNK + chance.sample(pieces[1::2], 9))
        victim.write_text("".join(pieces), "utf-8")
        world = World()
        try:
            load_map(world, path)
        except ValueError as error:
            refused += 1
            assert str(error).startswith(str(path)) and world.bodies == ()
    assert 0 < refused < 40 and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("content", [b"", b"\r\n", b"\xef\xbb\xbf"])
def test_an_empty_file_is_called_so(content, tmp_path):
    (tmp_path / "m.tmx").write_bytes(content)
    with pytest.raises(ValueError, match=r"m\.tmx.*it is empty"):
        load_map(World(), tmp_path / "m.tmx")


def test_properties_make_fields(tmp_path):
    kinds = [
        {"fluid_density": "1000", "fluid_flow": "3, 0"},
        {"gravity_acceleration": "0, -90"},
        {"attractor_strength": "9", "attractor_radius": "4"},
        {"field": "of wheat"},
    ]
    objects = [
        {"id": i, "width": 9, "height": 9, "properties": [{"name": n, "value": v} for n, v in given.items()]}
        for i, given in enumerate(kinds, 1)
    ]
    layers = [{"type": "objectgroup", "name": "zones", "objects": objects}]
    (tmp_path / "map.tmj").write_text(
        json.dumps({"orientation": "orthogonal", "tilewidth": 16, "tileheight": 16, "layers": layers})
    )
    shapes = [body.shapes[0] for body in load_map(World(), tmp_path / "map.tmj")["zones"]]
    assert [(shape.sensor, shape.field) for shape in shapes] == [
        (True, physics.Fluid(1000, flow=(3, 0))),
        (True, physics.Gravity((0, -90))),
        (True, physics.Attractor(9, radius=4)),
        (False, None),
    ]
