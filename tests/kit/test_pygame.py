"""physics.pygame, checked on the pixels."""

import io
import math
import sys

import numpy as np
import pygame
import pytest
from helpers import ELL, busy_world
from PIL import Image, ImageSequence
from pytest import approx

import physics
from physics import Box, Capsule, Chain, Circle, Polygon, World
from physics.pygame import BodySprite, View, blit, draw, outline, record, save_gif, screenshot

RED, BLUE = (255, 0, 0), (0, 0, 255)
both_ways = pytest.mark.parametrize("y_up", [False, True])


def painted(surface):
    return pygame.surfarray.array3d(surface).max(axis=2) > 127


@both_ways
def test_the_view(y_up):
    view = View((800, 600), center=(1, 2), scale=50, y_up=y_up)
    assert view.to_screen((2, 3)) == (450, 250 if y_up else 350)
    assert view.to_world(view.to_screen((-7, 0.5))) == approx((-7, 0.5))
    point = view.to_world((100, 100))
    view.zoom(3, (100, 100))
    view.pan((10, 20))
    assert (view.scale, *view.to_screen(point)) == approx((150, 110, 120))


def test_fit_and_follow():
    world, view = World(), View((400, 400))
    world.add_body(Box(2, 2), (-9, 0))
    ball = world.add_body(Circle(1), (7, 3))
    view.fit(world)
    assert (view.scale, *view.center) == approx((20, -1, 1.5))
    view.follow(ball, (40, 40))
    assert view.center == approx((5, 1.5))


@both_ways
@pytest.mark.parametrize(
    "geometry",
    [Box(3, 1, center=(1, 0), angle=0.3), Circle(1.5, center=(1, 0)), Capsule((0, 0), (2, 1), 0.7), Polygon(ELL)],
)
def test_draw_covers_the_shape_and_no_more(y_up, geometry):
    world, surface, view = World(), pygame.Surface((200, 200)), View((200, 200), center=(0, 0), scale=20, y_up=y_up)
    world.add_body(geometry, (0.5, -1), angle=1)
    draw(surface, world, view, color=lambda shape: (255, 255, 255))
    pixels = pygame.surfarray.array3d(surface).any(axis=2)  # edges are dim
    for x, y in np.ndindex(40, 40):
        point = view.to_world((5 * x + 0.5, 5 * y + 0.5))
        if world.query(point):
            assert pixels[5 * x, 5 * y]
        elif not world.query(Circle(0.08), point):
            assert not pixels[5 * x, 5 * y]


def test_draw_is_interpolated_and_skips_what_is_off_screen():
    world, surface, seen = World(gravity=(0, 0)), pygame.Surface((200, 100)), []
    box = world.add_body(Box(10, 10), (20, 50), velocity=(6000, 0))
    world.add_body(Box(10, 10), (5000, 50))
    world.advance(1.5 / 60)
    draw(surface, world, color=seen.append)
    assert (painted(surface)[70, 50], painted(surface)[120, 50], seen) == (True, False, list(box.shapes))


@pytest.mark.parametrize("scale", [1e-6, 30, 1e8])
def test_draw_at_any_zoom(scale):
    world, surface = busy_world(), pygame.Surface((200, 200))
    world.step()
    draw(surface, world, View((200, 200), center=(1, -1), scale=scale), contacts=True, normals=True)
    assert surface.get_at((100, 100)) != (0, 0, 0, 255)


@both_ways
def test_blit_is_upright_and_turns_with_the_body(y_up):
    image = pygame.Surface((40, 20))
    image.fill(RED)
    image.fill(BLUE, (20, 0, 20, 10))  # top right
    body, view = World().add_body(position=(3, 4)), View((200, 200), center=(0, 0), scale=4, y_up=y_up)
    for body.angle in (0, 1, math.pi, -2):
        surface = pygame.Surface((200, 200))
        blit(surface, image, body, view, scale=0.5)
        blue = np.argwhere(pygame.surfarray.array_blue(surface) > 127).mean(axis=0) + 0.5
        assert tuple(blue) == approx(view.to_screen(body.to_world((5, 2.5 if y_up else -2.5))), abs=1.5)


def test_a_sprite_follows_its_body_and_dies_with_it():
    world, group = World(gravity=(0, 0)), pygame.sprite.Group()
    body = world.add_body(Box(20, 10), (50, 60), velocity=(600, 0))
    sprite = BodySprite(body, pygame.Surface((20, 10)), group)
    world.step()
    group.update()
    assert sprite.rect == (50, 55, 20, 10)
    world.remove(body)
    group.update()
    assert not group


def odd_image(keyed):
    """A C, an island, a ring, a whisker one pixel wide, and a diagonal one."""
    image = pygame.Surface((90, 60), 0 if keyed else pygame.SRCALPHA)
    if keyed:
        image.set_colorkey((0, 0, 0))
    for area in ((0, 0, 30, 8), (0, 0, 8, 40), (0, 32, 30, 8), (50, 2, 6, 6), (3, 40, 1, 18)):
        image.fill(RED, area)
    pygame.draw.circle(image, RED, (70, 35), 15, 4)
    pygame.draw.line(image, RED, (20, 45), (32, 57))
    return image


@both_ways
@pytest.mark.parametrize("keyed", [False, True])
def test_an_outline_lines_up_with_blit(y_up, keyed):
    image, world = odd_image(keyed), World()
    polygons = outline(image, scale=0.1, y_up=y_up)
    assert len(polygons) == 4
    body, view = world.add_body(polygons, (1, 1), angle=0.7), View((260, 260), center=(1, 1), scale=20, y_up=y_up)
    surface = pygame.Surface((260, 260))
    blit(surface, image, body, view, scale=0.1)
    assert all(world.query(Circle(0.17), view.to_world(pixel + 0.5)) for pixel in np.argwhere(painted(surface))[::7])
    up = -1 if y_up else 1
    assert not world.query(body.to_world((-2.5, -1 * up)))  # inside the C
    assert world.query(body.to_world((2.5, 0.5 * up)))  # the ring's hole is filled


def test_the_outline_of_a_plain_image_is_its_rectangle_and_noise_is_no_trouble():
    [rectangle] = outline(pygame.Surface((30, 20)))
    assert set(rectangle.points) == {(-15, -10), (15, -10), (15, 10), (-15, 10)}
    noise = pygame.Surface((40, 40), pygame.SRCALPHA)
    pygame.surfarray.pixels_alpha(noise)[:] = 255 * (np.random.default_rng(1).random((40, 40)) < 0.3)
    assert World().add_body(outline(noise, tolerance=0)).mass >= pygame.mask.from_surface(noise).count()
    assert len(outline(noise, tolerance=3)) == len(outline(noise, tolerance=0))


def test_an_empty_image():
    with pytest.raises(ValueError, match="empty"):
        outline(pygame.Surface((9, 9), pygame.SRCALPHA))


def test_a_picture_and_a_film(tmp_path):
    world = World()
    world.add_body(Box(9, 1), kind="static")
    world.add_body(Circle(0.5), (0, 5))
    screenshot(world, tmp_path / "world.png")
    record(world, tmp_path / "run.gif", 0.4)
    with Image.open(tmp_path / "world.png") as picture, Image.open(tmp_path / "run.gif") as film:
        assert (picture.size, film.n_frames, film.info["duration"]) == ((800, 600), 10, 40)
        assert len(picture.getcolors(10_000)) > 10  # smooth edges
    assert world.time == approx(0.4)


def turned_sprite(image, degrees):
    """On white, with its middle on the middle of 101 × 101 pixels."""
    body, surface = (
        World(gravity=(0, 1)).add_body(position=(50.5, 50.5), angle=math.radians(degrees)),
        pygame.Surface((101, 101)),
    )
    surface.fill("white")
    blit(surface, image, body)
    return pygame.surfarray.array3d(surface)


@pytest.mark.parametrize("degrees", [10, 45, 89, 200])
def test_a_turned_sprite_has_no_dark_fringe_and_stays_in_place(degrees):
    image = pygame.Surface((41, 21), pygame.SRCALPHA)
    pygame.draw.ellipse(image, (255, 0, 0), image.get_rect())
    pixels = turned_sprite(image, degrees)
    assert pixels[..., 0].min() >= 250
    cover = 255.0 - pixels[..., 1]
    middle = [(cover.sum(axis=axis) * np.arange(101)).sum() / cover.sum() for axis in (1, 0)]
    assert middle == approx([50, 50], abs=0.6)


@pytest.mark.parametrize("quarters", [1, 2, 3, -1, 5])
def test_a_sprite_at_a_right_angle_is_exact(quarters):
    image = pygame.surfarray.make_surface(np.random.default_rng(1).integers(0, 255, (41, 21, 3)))
    assert np.array_equal(turned_sprite(image, 90 * quarters), np.rot90(turned_sprite(image, 0), quarters))


def test_an_outline_heeds_both_alpha_and_a_colour_key():
    image = pygame.Surface((40, 40), pygame.SRCALPHA)
    image.fill("red", (10, 10, 20, 10))
    image.fill("magenta", (10, 20, 20, 10))
    image.set_colorkey("magenta")
    assert World().add_body(outline(image)).mass == approx(200)


@pytest.mark.parametrize(("fps", "count", "still"), [(30, 90, False), (40, 80, False), (7, 21, False), (1, 1400, True)])
def test_a_gif_plays_at_the_true_speed(fps, count, still, tmp_path):
    def frames():
        for i in range(count):
            surface = pygame.Surface((100, 8))
            surface.fill("red", (0 if still else i, 2, 3, 3))
            yield surface

    save_gif(frames(), tmp_path / "film.gif", fps=fps)
    with Image.open(tmp_path / "film.gif") as film:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(film)) == 1000 * count / fps
        film.seek(film.n_frames - 1)
        reds = np.flatnonzero(np.array(film.convert("RGB"))[3, :, 0] > 200).tolist()
    assert reds == [i + (0 if still else count - 1) for i in range(3)]


def test_a_screenshot_goes_to_a_file_object_or_any_name_as_a_png(tmp_path):
    world, file = World(), io.BytesIO()
    screenshot(world, file)
    screenshot(world, tmp_path / "shot")
    assert file.getvalue()[:4] == (tmp_path / "shot").read_bytes()[:4] == b"\x89PNG"


@pytest.mark.parametrize(("module", "package"), [("PIL", "pillow"), ("tqdm", "tqdm")])
def test_a_missing_package_says_what_to_install(module, package, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"pip install {package}"):
        record(World(), tmp_path / "film.gif", 0.1, progress=True)


def test_only_the_links_of_a_chain_that_are_in_view_are_drawn(monkeypatch):
    world, drawn = World(gravity=(0, 1)), []
    world.add_body(Chain([(10 * i, 50) for i in range(2000)]), kind="static")
    monkeypatch.setattr("physics.pygame.drawing.line", lambda surface, start, *_: drawn.append(start.real))
    draw(pygame.Surface((95, 95)), world)
    assert drawn == approx(range(0, 100, 10))


def test_outlines_with_holes_and_islands_in_them():
    image = pygame.Surface((60, 40), pygame.SRCALPHA)
    for inset, alpha in ((0, 255), (4, 0), (8, 255), (14, 0), (17, 255)):
        image.fill((0, 0, 0, alpha), image.get_rect().inflate(-2 * inset, -2 * inset))
    image.fill((0, 0, 0, 0), (1, 1, 2, 2))
    assert [len(polygon.holes) for polygon in outline(image)] == [0]
    polygons = outline(image, holes=True)
    assert [len(polygon.holes) for polygon in polygons] == [2, 1, 0]
    assert World().add_body(polygons).mass == pytest.approx(pygame.mask.from_surface(image).count())


def test_a_hole_is_drawn_empty_and_a_new_geometry_is_drawn():
    world, surface = World((0, 0)), pygame.Surface((60, 60))
    shape = world.add_body(Box(50, 50), (30, 30)).shapes[0]
    draw(surface, world)
    filled = surface.get_at((30, 30))
    shape.geometry = Polygon([(-25, -25), (25, -25), (25, 25), (-25, 25)], holes=[[(-9, -9), (9, -9), (0, 12)]])
    surface.fill("black")
    draw(surface, world)
    assert (surface.get_at((30, 30)), surface.get_at((10, 30))) == ((0, 0, 0, 255), filled)


def test_a_world_shows_as_a_picture_in_a_notebook():
    world = World()
    world.add_body(Box(1, 1))
    picture = pygame.image.load(io.BytesIO(world._repr_png_()), "png")
    assert picture.get_at((400, 300)) != picture.get_at((1, 1))


def colors_in(surface, area=None):
    part = surface.subsurface(area or surface.get_rect())
    return set(map(tuple, pygame.surfarray.array3d(part).reshape(-1, 3).tolist()))


@pytest.mark.parametrize("color", ["tomato", "#102030", (1, 2, 3, 255), pygame.Color(9, 99, 199), [7, 7, 7]])
def test_a_given_colour_is_used_exactly_also_on_a_sleeper(color):
    world, surface = World((0, 0)), pygame.Surface((60, 60))
    world.add_body(Box(30, 30, radius=5), (30, 30)).awake = False
    draw(surface, world, color=lambda _: color)
    assert colors_in(surface, (22, 22, 16, 16)) == {tuple(pygame.Color(color))[:3]}


@pytest.mark.parametrize("count", [9, 49])
@pytest.mark.parametrize("geometry", [Box(7, 11), Circle(5.3), Box(40, 30, radius=9), Capsule((0, 0), (9, 0), 4)])
def test_with_no_edges_a_shape_is_one_colour_and_covers_its_area(geometry, count):
    world, surface = World((0, 0)), pygame.Surface((460, 460))
    bodies = [world.add_body(geometry, (40 + 61.13 * (i % 7), 40 + 61.29 * (i // 7)), angle=i) for i in range(count)]
    draw(surface, world, color=lambda _: "red", edges=False)
    assert colors_in(surface) == {(0, 0, 0), (255, 0, 0)}
    assert pygame.surfarray.array_red(surface).sum() / 255 == approx(count * bodies[0].mass, rel=0.04)


@pytest.mark.parametrize(
    "keywords", [{}, {"color": lambda _: "sienna"}, {"edges": False}], ids=["usual", "given", "flat"]
)
@pytest.mark.parametrize("angle", [0, 0.2])
@pytest.mark.parametrize("scale", [3.3, 17.7, 31.1])
def test_carved_ground_is_drawn_with_no_seams(keywords, angle, scale):
    world, surface = World(), pygame.Surface((240, 240))
    ground = world.add_body(Box(200, 200), (0.3, 0.1), angle=angle, kind="static")
    for place in ((50, 60), (0, 45), (3, 1.5)):
        physics.carve(ground, Circle(0.5), place)
    view = View((240, 240), center=(1.3, 0.7), scale=scale, y_up=True)
    draw(surface, world, view, **keywords)
    pygame.draw.circle(surface, surface.get_at((5, 200)), view.to_screen((3, 1.5)), 0.5 * scale + 4)
    assert len(colors_in(surface)) == 1


def test_a_disabled_body_and_its_joints_are_not_drawn():
    world, surface = World((0, 0)), pygame.Surface((60, 60))
    body = world.add_body(Box(30, 30), (30, 30))
    world.add_joint(physics.Hinge(body, None, (20, 20)))
    body.enabled = False
    draw(surface, world)
    assert colors_in(surface) == {(0, 0, 0)}


def test_a_film_with_no_view_frames_the_whole_motion_and_runs_the_world_once(tmp_path):
    world, calls = World(), []
    ball = world.add_body(Circle(0.5), velocity=(9, 6))
    twin = world.copy()

    def push(_):
        calls.append(world.time)
        ball.velocity += (1, 0)

    record(world, tmp_path / "film.gif", 2, fps=10, each_frame=push)
    with Image.open(tmp_path / "film.gif") as film:
        assert [len(frame.convert("RGB").getcolors(2**24)) > 1 for frame in ImageSequence.Iterator(film)] == [True] * 20
    for _ in range(20):
        twin.advance(0.1, max_steps=None)
        twin.bodies[0].velocity += (1, 0)
    assert len(calls) == 20 and world.state().tolist() == twin.state().tolist()


@pytest.mark.parametrize("y_up", [False, True])
def test_a_view_follows_a_point_and_shows_nothing_beyond_its_bounds(y_up):
    view = View((400, 300), scale=2, y_up=y_up, bounds=(0, 0, 1000, 100))
    for target, center in (((5, 90), (100, 50)), ((500, -7), (500, 50)), ((990, 0), (900, 50))):
        view.follow(target)
        assert view.center == center
    with pytest.raises(ValueError, match="bounds"):
        view.bounds = (5, 0, 1, 1)
