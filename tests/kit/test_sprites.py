"""The caches of turned images and of stamps: nothing shows that they are there."""

import math
import os
import sys

import numpy as np
import pygame
import pytest
from helpers import run_python
from pytest import approx

from physics import Box, Capsule, Circle, Distance, Fluid, Gravity, Pulley, Vec2, World
from physics.pygame import BodySprite, View, blit, draw

RED, BLUE, BLACK = (255, 0, 0), (0, 0, 255), (0, 0, 0)


def by_blit(image, body):
    return lambda surface: blit(surface, image, body)


def by_sprite(image, body):
    group = pygame.sprite.Group(BodySprite(body, image))
    return lambda surface: (group.update(), group.draw(surface))


def middle_of(show):
    surface = pygame.Surface((60, 60))
    show(surface)
    return tuple(surface.get_at((30, 30)))[:3]


def body_at(x, y, angle):
    return World(gravity=(0, 0)).add_body(position=(x, y), angle=angle)


IMAGES = {
    "alpha": lambda: pygame.Surface((20, 20), pygame.SRCALPHA),
    "opaque": lambda: pygame.Surface((20, 20)),
    "palette": lambda: pygame.Surface((20, 20), depth=8),
    "part of a sheet": lambda: pygame.Surface((90, 90), pygame.SRCALPHA).subsurface((30, 30, 20, 20)),
}


@pytest.mark.parametrize("way", [by_blit, by_sprite])
@pytest.mark.parametrize("kind", IMAGES)
@pytest.mark.parametrize("angle", [0, 0.7, math.pi / 2])
def test_an_image_shows_as_it_now_is(way, kind, angle):
    image = IMAGES[kind]()
    show = way(image, body_at(30, 30, angle))
    for color in (RED, BLUE, RED):
        image.fill(color)
        assert middle_of(show) == approx(color, abs=3)
    image.set_alpha(128)
    assert middle_of(show) == approx((128, 0, 0), abs=4)
    image.set_alpha(255)
    if kind in ("opaque", "palette"):
        image.set_colorkey(RED)
        assert middle_of(show) == BLACK


def test_painting_on_one_sprite_changes_no_other_and_no_later_frame():
    image = pygame.Surface((20, 20))
    image.fill(RED)
    one, other = (BodySprite(body_at(30, 30, 0.7), image) for _ in range(2))
    one.image.fill(BLUE)
    assert middle_of(pygame.sprite.Group(other).draw) == approx(RED, abs=3)
    for spoil in (
        lambda: None,
        lambda: one.image.set_alpha(9),
        lambda: one.image.set_colorkey(one.image.get_at((14, 14))),
    ):
        spoil()
        one.update()
        assert middle_of(pygame.sprite.Group(one).draw) == approx(RED, abs=3)


@pytest.mark.parametrize("way", [by_blit, by_sprite])
@pytest.mark.parametrize("length", [16, 100, 380])
def test_the_rim_is_true_to_a_pixel(way, length):
    image, body = pygame.Surface((length, 6), pygame.SRCALPHA), body_at(200.3, 199.6, 0)
    image.fill(RED, (length - 6, 0, 6, 6))
    show = way(image, body)
    for body.angle in np.linspace(-7, 7, 41):
        surface = pygame.Surface((400, 400))
        show(surface)
        red = pygame.surfarray.array_red(surface)
        seen = [np.average(np.arange(400) + 0.5, weights=red.sum(axis=axis)) for axis in (1, 0)]
        assert seen == approx(body.to_world((length / 2 - 3, 0)), abs=1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_cache_is_bounded():
    """Unbounded, these would take over 500 MiB."""
    run_python(f"""
import pygame, physics, physics.pygame
def size(): return int(open("/proc/self/statm").read().split()[1]) * {os.sysconf("SC_PAGE_SIZE")} / 2**20
surface, body = pygame.Surface((10, 10)), physics.World(gravity=(0, 0)).add_body()
before, images = size(), [pygame.Surface((200, 200)) for _ in range(3)]
for step in range(800):
    body.angle = step / 130
    for image in images:
        physics.pygame.blit(surface, image, body)
assert size() - before < 130, size() - before
""")


@pytest.mark.parametrize("geometry", [Box(20, 12), Circle(9), Capsule((-6, 0), (6, 0), 5)])
def test_a_crowd_covers_its_shapes_and_no_more(geometry):
    world, surface = World(gravity=(0, 0)), pygame.Surface((330, 330))
    for i in range(64):
        world.add_body(geometry, (25.3 + 40.07 * (i % 8), 24.8 + 40.11 * (i // 8)), angle=i)
    draw(surface, world, color=lambda _: RED)
    red = pygame.surfarray.array_red(surface)
    for x, y in np.random.default_rng(1).integers(0, 330, (3000, 2)).tolist():
        if not world.nearest((x + 0.5, y + 0.5), 1.5):
            assert red[x, y] < 8  # pygame's smooth lines end in a faint speck
        elif all(world.query((x + 0.5 + dx, y + 0.5 + dy)) for dx in (-1.5, 1.5) for dy in (-1.5, 1.5)):
            assert red[x, y] > 100


def chequered(kind):
    image = pygame.Surface((1600, 900), **kind)
    for x in range(16):
        for y in range(9):
            image.fill(RED if (x + y) % 2 else BLUE, (100 * x, 100 * y, 100, 100))
    return image


@pytest.mark.parametrize("way", ["blit", "sprite"])
@pytest.mark.parametrize("kind", [{}, {"flags": pygame.SRCALPHA}, {"depth": 8}], ids=["opaque", "alpha", "palette"])
@pytest.mark.parametrize(("zoom", "angle"), [(1, 0), (0.3, 0), (2.5, 0), (40, 0), (1, 0.6), (3, -2)])
def test_a_large_picture_shows_where_it_is_and_as_it_now_is(way, kind, zoom, angle):
    image, body, surface = chequered(kind), body_at(70, -30, angle), pygame.Surface((320, 200))
    view = View((320, 200), center=body.to_world((700, 50)), scale=zoom)
    group = pygame.sprite.Group(BodySprite(body, image, view=view))
    for _ in range(2):
        surface.fill(BLACK)
        blit(surface, image, body, view) if way == "blit" else (group.update(), group.draw(surface))
        for pixel in np.random.default_rng(1).integers(0, (320, 200), (200, 2)).tolist():
            x, y = body.to_local(view.to_world(Vec2(0.5, 0.5) + pixel)) + (800, 450)
            if min(abs(math.remainder(x, 100)), abs(math.remainder(y, 100))) > 1.5 + 2 / zoom:
                wanted = image.get_at((int(x), int(y)))[:3] if 0 < x < 1600 and 0 < y < 900 else BLACK
                assert surface.get_at(pixel)[:3] == approx(wanted, abs=6)
        image.fill(RED)
    assert max(group.sprites()[0].image.get_size()) < 800 or (zoom, angle) == (1, 0)


def test_one_line_brings_sprites_back_after_a_restore():
    body, sprites = body_at(30, 30, 0), pygame.sprite.Group()
    world, body.data = body.world, BodySprite(body, IMAGES["opaque"](), sprites)
    snapshot = world.snapshot()
    world.remove(body)
    sprites.update()
    assert not sprites
    world.restore(snapshot)
    sprites.add(body.data for body in world.bodies if body.data)
    sprites.update()
    assert sprites.sprites() == [body.data]


def test_a_joint_that_only_crosses_the_view_is_drawn():
    world, surface = World((0, 0)), pygame.Surface((60, 60))
    a, b, c, d = (world.add_body(position=place) for place in [(-500, 10), (500, 10), (-500, 900), (500, 900)])
    world.add_joint(Distance(a, b, a.position, b.position))
    world.add_joint(Pulley(c, d, c.position, d.position, (-500, 40), (500, 40)))
    draw(surface, world)
    red = pygame.surfarray.array_red(surface)
    assert red[30, 8:12].any() and red[30, 38:42].any() and not red[30, 20:30].any()


def test_fields_are_drawn_under_what_is_in_them():
    world, surface = World((0, 0)), pygame.Surface((400, 200))
    world.add_body(Box(20, 20), (100, 100))
    world.add_body(Box(180, 180), (100, 100), kind="static", sensor=True, field=Fluid(1))
    world.add_body(Box(180, 180), (300, 100), kind="static", sensor=True, field=Gravity((0, 1)))
    draw(surface, world)
    water, crate = surface.get_at((50, 50)), surface.get_at((100, 100))
    assert water.b > water.r and crate.r > crate.b
    assert 0 < pygame.surfarray.array_blue(surface)[220:380, 20:180].astype(bool).mean() < 0.1  # arrows


def painted(size, show):
    surface = pygame.Surface(size)
    show(surface)
    return pygame.surfarray.array3d(surface)


def patchwork(side):
    image = pygame.Surface((side, side))
    for x in range(4):
        for y in range(4):
            image.fill([RED, BLUE, (0, 255, 0)][(x * x + y) % 3], (x * side // 4, y * side // 4, side // 4, side // 4))
    return image


@pytest.mark.parametrize(("side", "zoom"), [(8, 5), (40, 0.6), (1200, 1.5)])
@pytest.mark.parametrize("angle", [0, 0.6, math.pi / 2])
def test_pixel_art_gets_no_new_colours(side, zoom, angle):
    view, body = View((90, 90), center=(0, 0), scale=zoom, smooth=False), body_at(0.3, 0.2, angle)
    sprites = pygame.sprite.Group(BodySprite(body, patchwork(side), view=view))
    for show in (sprites.draw, lambda surface: blit(surface, patchwork(side), body, view)):
        found = set(map(tuple, painted((90, 90), show).reshape(-1, 3).tolist()))
        assert len(found) > 1 and found <= {RED, BLUE, (0, 255, 0), BLACK}


@pytest.mark.parametrize("side", [24, 1200])
@pytest.mark.parametrize("angle", [0, 0.6, math.pi / 2])
def test_flip_mirrors_before_turning_at_a_body_or_a_pose(side, angle):
    image, body, view = patchwork(side), body_at(50, 40, angle), View((400, 400))
    sprite = BodySprite(body, image, view=view)
    sprite.flip = True
    sprite.update()
    expected = painted((400, 400), lambda surface: blit(surface, pygame.transform.flip(image, True, False), body))
    for show in (pygame.sprite.Group(sprite).draw, lambda surface: blit(surface, image, (50, 40, angle), flip=True)):
        assert (painted((400, 400), show) != expected).any(axis=2).mean() < (0.001 if side > 100 else 1e-9)


@pytest.mark.parametrize("angle", [0, 0.5, math.pi / 2, math.pi])
@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("side", [40, 1100])
def test_the_colour_key_of_an_image_with_alpha_stays_clear(angle, scale, flip, side):
    image = pygame.Surface((side, side), pygame.SRCALPHA)
    image.fill(BLUE)
    image.fill(RED, (side // 2 - 5, side // 2 - 5, 10, 10))
    image.set_colorkey(BLUE)
    body = body_at(50, 50, angle)
    group = pygame.sprite.Group(BodySprite(body, image, view=View((99, 99)), scale=scale, flip=flip))
    for show in (group.draw, lambda surface: blit(surface, image, body, scale=scale, flip=flip)):
        pixels = painted((99, 99), show)
        assert pixels[50, 50, 0] > 250 and pixels[..., 2].max() == 0
