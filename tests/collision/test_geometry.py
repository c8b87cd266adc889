"""Vectors, geometry, tiles and mass."""

import math
import random
from itertools import combinations

import numpy as np
import pygame
import pytest
import shapely
from helpers import ELL, floor, run
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import physics
from physics import Box, Capsule, Chain, Circle, Polygon, Vec2, World, tiles


def test_vec2_is_a_tuple_with_arithmetic():
    v = Vec2(3, 4)
    assert (v + (1, 1), (1, 1) + v, v - [1, 1], (1, 1) - v, 2 * v, v / 2, -v) == (
        (4, 5),
        (4, 5),
        (2, 3),
        (-2, -3),
        (6, 8),
        (1.5, 2),
        (-3, -4),
    )
    assert (v.length(), v.normalized(), v.dot((1, 2)), v.cross((1, 2))) == (5, (0.6, 0.8), 11, 2)
    assert v.rotated(math.pi / 2) == approx((-4, 3))
    assert Vec2(0, 0).normalized() == (0, 0)
    assert (np.ones((3, 2)) - v).shape == (3, 2)


@pytest.mark.parametrize(
    "point", [(1, 2), [1, 2], pygame.Vector2(1, 2), np.array([1, 2]), np.float32([1, 2]), Vec2(1, 2)]
)
def test_any_two_numbers_are_a_point(point):
    position = World().add_body(Circle(1), point).position
    assert position == (1, 2)
    assert (type(position), type(position.x)) == (Vec2, float)


def test_our_sine_and_cosine_match_the_maths_library():
    body, chance = World().add_body(), random.Random(1)
    for angle in [i * math.pi / 4 for i in range(-16, 17)] + [chance.uniform(-1e5, 1e5) for _ in range(500)]:
        body.angle = angle
        assert body.to_world((1, 0)) == approx((math.cos(angle), math.sin(angle)), abs=5e-16)


@pytest.mark.parametrize(
    ("geometry", "area", "center", "second_moment"),
    [
        (Box(2, 3, center=(1, 1), angle=0.4), 6, (1, 1), 6 * 13 / 12),
        (Circle(2, center=(0, 3)), 4 * math.pi, (0, 3), 8 * math.pi),
        (Capsule((1, 1), (1, 1), 2), 4 * math.pi, (1, 1), 8 * math.pi),
        (Capsule((-1, 0), (1, 0), 1), 4 + math.pi, (0, 0), 8 / 3 + 1.5 * math.pi + 8 / 3),
        (Polygon(ELL), 5, (1.1, 1.1), 217 / 30),
        (Polygon(ELL[::-1]), 5, (1.1, 1.1), 217 / 30),
        (Polygon([(0, 0), (0, 0), (1, 0), (2, 0), (2, 3), (0, 3), (0, 0)]), 6, (1, 1.5), 6 * 13 / 12),
        (
            Polygon([(2e4, 2e4), (2e4 + 0.5, 2e4), (2e4 + 0.5, 2e4 + 0.5), (2e4, 2e4 + 0.5)]),
            0.25,
            (2e4 + 0.25,) * 2,
            1 / 96,
        ),
        ([Box(1, 1, center=(-1, 0)), Box(1, 1, center=(1, 0))], 2, (0, 0), 2 / 6 + 2),
    ],
)
def test_mass_centre_and_inertia(geometry, area, center, second_moment):
    body = World().add_body(geometry, density=3)
    assert (body.mass, body.inertia) == approx((3 * area, 3 * second_moment), rel=1e-9)
    assert body.center_of_mass == approx(center, abs=1e-9)
    assert body.position == (0, 0)
    assert World().add_body(geometry, mass=7).inertia == approx(7 * second_moment / area)


@given(st.lists(st.integers(2, 30), min_size=4, max_size=40), st.booleans())
def test_a_concave_polygon_fills_its_outline(radii, backwards):
    outline = [Vec2(r / 10, 0).rotated(math.tau * i / len(radii)) for i, r in enumerate(radii)]
    world, figure = World(), shapely.Polygon(outline)
    body = world.add_body(Polygon(outline[::-1] if backwards else outline))
    assert len(body.shapes) == 1
    assert (body.mass, *body.center_of_mass) == approx((figure.area, figure.centroid.x, figure.centroid.y), abs=1e-9)
    for point in np.random.default_rng(0).uniform(-3, 3, (30, 2)):
        assert bool(world.query(point)) == figure.contains(shapely.Point(point))


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=8, unique=True))
def test_an_outline_is_accepted_exactly_when_it_is_simple(points):
    figure = shapely.Polygon(points)
    if figure.is_valid:
        assert World().add_body(Polygon(points)).mass == approx(figure.area)
    else:
        with pytest.raises(ValueError, match="points"):
            Polygon(points)


def test_an_l_is_two_pieces_and_its_notch_is_outside():
    world = World()
    body = world.add_body(Polygon(ELL))
    assert len(Polygon(ELL)._pieces) == 2
    assert (world.query((1.5, 1.5)), world.query((0.5, 2.5))) == ([], [body])


@given(st.lists(st.lists(st.booleans(), max_size=6), max_size=6))
def test_tiles_fill_exactly_the_solid_cells(grid):
    text = ["".join("#" if cell else "." for cell in row) for row in grid]
    assert tiles(grid, 2) == tiles(text, 2) == tiles("\r\n".join(text), 2)
    assert sum(box.width * box.height for box in tiles(grid, 2)) == 4 * sum(map(sum, grid))
    world = World()
    world.add_body(tiles(grid, 2), kind="static")
    for r, row in enumerate(grid):
        assert [bool(world.query((2 * c + 1, 2 * r + 1))) for c in range(len(row))] == row


def test_tiles_from_an_array_merge():
    assert tiles(np.ones((3, 4), bool), 1) == [Box(4, 3, center=(2, 1.5))]


SOLIDS = {
    "box": Box(1, 1),
    "circle": Circle(0.5),
    "capsule": Capsule((-0.5, 0), (0.5, 0), 0.5),
    "polygon": Polygon([(-0.7, -0.5), (0.7, -0.5), (0.3, 0.5), (-0.3, 0.5)]),
    "concave": Polygon([(-1, -0.5), (1, -0.5), (1, 0), (0.3, 0), (0.3, 0.5), (-0.3, 0.5), (-0.3, 0), (-1, 0)]),
}


@pytest.mark.parametrize("upper", SOLIDS)
@pytest.mark.parametrize("lower", [*SOLIDS, "chain"])
def test_every_kind_of_shape_rests_on_every_other(solver, upper, lower):
    world = World(solver=solver)
    world.add_body(SOLIDS.get(lower) or Chain([(-2, 0.5), (0, 0.5), (2, 0.5)]), kind="static")
    body = world.add_body(SOLIDS[upper], (0, 1.2))
    run(world, 0.7)
    assert body.position == approx((0, 1), abs=0.015)


def test_mass_follows_the_shapes():
    world = World(gravity=(0, 0))
    body = world.add_body(Box(1, 1), angular_velocity=2)
    body.add_shape(Circle(9), sensor=True)
    extra = body.add_shape(Box(1, 1, center=(2, 0)), density=3)
    assert (body.mass, body.center_of_mass, body.velocity) == (4, (1.5, 0), (0, 3))
    world.remove(extra)
    assert (body.mass, body.velocity, len(body.shapes), extra.alive) == (1, (0, 0), 2, False)
    body.mass = 5
    assert body.inertia == approx(5 / 6)
    body.mass = None
    assert body.mass == 1


def test_a_body_with_no_shape_weighs_a_kilogram_and_falls():
    world = World()
    floor(world)
    body = world.add_body()
    run(world, 1)
    assert (body.mass, body.velocity.y) == approx((1, -10))


@pytest.mark.parametrize("scale", [1, 0.1, 1 / 3])
def test_outlines_on_a_grid_keep_their_area(scale):
    chance, tried = random.Random(1), 0
    for _ in range(4000 if physics.COMPILED else 300):
        cells = {(chance.randint(-6, 6), chance.randint(-4, 4)) for _ in range(chance.randint(4, 14))}
        ring = sorted(cells, key=lambda cell: math.atan2(cell[1] - 0.01, cell[0] - 0.003))
        if len(ring) > 2 and (oracle := shapely.Polygon(ring)).is_valid:
            try:
                polygon = Polygon([(x * scale, y * scale) for x, y in ring])
            except ValueError as error:
                assert "cross or touch" in str(error)  # rounding can bend a line of points onto another
                continue
            assert World().add_body(polygon).mass == approx(oracle.area * scale**2)
            tried += 1
    assert tried > 200


def test_an_outline_with_points_in_line_keeps_its_area_and_a_sliver_is_refused():
    points = [(x * 0.1, y * 0.1) for x, y in [(3, 2), (4, 1), (6, 0), (5, 0), (-1, -3), (-2, -4)]]
    assert World().add_body(Polygon(points)).mass == approx(0.1)
    with pytest.raises(ValueError, match="enclose an area"):
        Polygon([(0, 0), (100, 0), (100, 1e-9)])


def test_numpy_float32_does_not_cost_a_vector_its_precision():
    v, two = Vec2(0.1, 1e9 + 1), np.float32(2)
    assert (v * two, v / two, v + np.float32([2, 2]), v.dot(np.float32([2, 2]))) == (
        v * 2,
        v / 2,
        v + (2, 2),
        v.dot((2, 2)),
    )


def random_rings(chance):
    """An outline and holes. Those on a small grid are full of touches, crossings and points in line."""
    if chance.random() < 0.3:
        cells = shapely.union_all(
            [shapely.box(x, y, x + 1, y + 1) for x in range(7) for y in range(7) if chance.random() < 0.7]
        )
        island = max(getattr(cells, "geoms", [cells]), key=lambda part: part.area)
        turn = chance.choice([0, 1, math.pi / 4])
        return [
            [Vec2(*point).rotated(turn) for point in ring.coords[:-1]] for ring in (island.exterior, *island.interiors)
        ]
    if chance.random() < 0.5:
        angles = sorted(chance.uniform(0, math.tau) for _ in range(chance.randint(3, 40)))
        outer = [Vec2(chance.uniform(2, 9), 0).rotated(angle) + (3, 3) for angle in angles]
    else:
        outer = [(chance.randint(0, 5), chance.randint(0, 5)) for _ in range(chance.randint(3, 8))]
    return [outer] + [
        [(chance.randint(0, 6), chance.randint(0, 6)) for _ in range(3)] for _ in range(chance.randint(0, 2))
    ]


@pytest.mark.parametrize("seed", range(8))
def test_outlines_are_refused_or_filled_as_shapely_says(seed):
    chance, filled = random.Random(seed), 0
    for _ in range(400):
        outer, *holes = rings = random_rings(chance)
        expected = shapely.Polygon(outer, holes)
        if not expected.is_valid or any(a.intersects(b) for a, b in combinations(map(shapely.LinearRing, rings), 2)):
            with pytest.raises(ValueError):
                Polygon(outer, holes=holes)
            continue
        pieces = [shapely.Polygon(piece) for piece in Polygon(outer, holes=holes)._pieces]
        assert sum(piece.area for piece in pieces) == approx(expected.area)
        assert all(piece.convex_hull.area == approx(piece.area) for piece in pieces)
        assert shapely.union_all(pieces, grid_size=1e-10).symmetric_difference(expected).area < 1e-7
        filled += 1
    assert filled > 60


def test_a_landscape_is_not_cut_into_a_fan():
    """Each piece of a fan would lie near every body on the hills."""
    hills = [(x / 10, math.sin(x / 30) + 0.3 * math.sin(x / 4)) for x in range(2000)]
    pieces = Polygon([*hills, (200, -9), (0, -9)])._pieces
    assert (
        sum(max(point.x for point in piece) - min(point.x for point in piece) > 30 for piece in pieces)
        < len(pieces) / 10
    )
