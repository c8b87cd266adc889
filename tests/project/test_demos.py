"""The command, the viewer, and the games played through pygame's event queue."""

import json
import random

import numpy as np
import pygame
import pytest
import shapely
from helpers import ROOT, run_python
from PIL import Image
from pytest import approx

import physics
from demos import cli, loop
from demos.artillery import FASTEST, WINDING_TIME, Artillery
from demos.cli import NAMES, main
from demos.level import CROUCHING, STANDING, TILE
from demos.pinball import Pinball
from demos.pinball_table import LAUNCH, SIZE
from demos.platformer import Platformer
from demos.sat import SatLesson
from demos.scenes import SCENES, Cue
from demos.slingshot import SLING, Slingshot
from demos.viewer import Viewer
from physics import LiteSolver, Polygon, Vec2, collide

REFERENCE = json.loads((ROOT / "tests/data/lite_scenes.json").read_text())


@pytest.fixture(autouse=True)
def surface():
    surface = loop.open_display()
    pygame.event.clear()
    return surface


def post(kind, **attributes):
    pygame.event.post(pygame.event.Event(kind, **attributes))


def tap(key):
    post(pygame.KEYDOWN, key=key)
    post(pygame.KEYUP, key=key)


def play(app, seconds, fps=60):
    for _ in range(max(round(seconds * fps), 1)):
        assert loop.tick(app, 1 / fps)


def drag(start, end):
    post(pygame.MOUSEBUTTONDOWN, pos=tuple(start), button=1)
    post(pygame.MOUSEMOTION, pos=tuple(end), rel=tuple(end - start), buttons=(1, 0, 0))


def test_the_list_and_an_unknown_name(capsys):
    main(["--list"])
    lines = capsys.readouterr().out.splitlines()
    captions = dict(line.split(maxsplit=1) for line in lines if line.startswith(" "))
    assert lines[0] == "games:" and list(captions)[:4] == list(cli.GAMES) and sorted(captions) == sorted(NAMES)
    assert list(SCENES)[:9] == list(REFERENCE)
    with pytest.raises(SystemExit):
        main(["pyramd"])
    assert ", ".join(NAMES) in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("name", [*NAMES, str(ROOT / "assets/seesaw.json"), str(ROOT / "assets/platformer.tmx")])
def test_a_screenshot_shows_each_thing_where_it_is(name, tmp_path, monkeypatch):
    """Take the things away and draw again: the picture must change wherever one of them was."""
    app = cli.open_app(name)
    monkeypatch.setattr(cli, "open_app", lambda _: app)
    main([name, "--headless", "--steps", "90", "--screenshot", str(tmp_path / "last.png")])
    if name == "sat":
        pixels = [app.middle + app.a.position, app.middle + app.b.position]
        app.a.position = app.b.position = Vec2(0, 5000)
    else:
        bodies = [body for body in app.world.bodies if body.kind == "dynamic"]
        solid = [body for body in bodies if body in app.world.query(body.center_of_mass)]
        pixels = [app.view.to_screen(body.draw_position + body.local_center.rotated(body.draw_angle)) for body in solid]
        app.world.remove(*bodies)
        monkeypatch.setattr(type(app.view), "follow", lambda *_: None)
    shown, without = pygame.image.load(tmp_path / "last.png"), pygame.Surface(loop.SIZE)
    app.draw(without)
    changed = (pygame.surfarray.array3d(shown) != pygame.surfarray.array3d(without)).any(axis=2)
    in_view = [(round(x), round(y)) for x, y in pixels if without.get_rect().inflate(-20, -20).collidepoint(x, y)]
    assert in_view
    assert [(x, y) for x, y in in_view if changed[x - 3 : x + 4, y - 3 : y + 4].mean() < 0.3] == []


def test_recording(tmp_path, capsys):
    main(["single_box", "--steps", "12", "--record", str(tmp_path / "run.gif")])
    assert "5/5" in capsys.readouterr().err
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames == 5


@pytest.mark.skipif(not physics.COMPILED, reason="the promise is for the compiled engine")
def test_importing_physics_loads_nothing_slow_that_it_can_do_without():
    code = "import sys; had = set(sys.modules); import physics; print({'json', 'pathlib'} & set(sys.modules) - had)"
    assert run_python(code) == "set()"


def test_headless_needs_neither_pygame_nor_numpy():
    code = """
import sys, demos.cli
demos.cli.main(["stack", "--headless", "--steps", "2"])
print({"pygame", "numpy"} & set(sys.modules))
"""
    assert run_python(code).endswith("set()")


@pytest.mark.slow
@pytest.mark.parametrize("name", REFERENCE)
def test_the_nine_scenes_are_the_originals(name):
    world, _ = SCENES[name].build(solver=LiteSolver(), allow_sleep=False)
    for _ in range(120):
        world.step()
    assert world.state()[:, :3] == approx(np.array(REFERENCE[name]["runs"][0]["poses"]["120"]), abs=1e-6)


@pytest.mark.slow
def test_the_tumbler_keeps_its_boxes_and_the_car_gets_somewhere():
    tumbler, _ = SCENES["tumbler"].build()
    car, script = SCENES["car"].build()
    for _ in range(900):
        tumbler.step()
        script(cue := Cue(car.step()))
    assert all(max(map(abs, tumbler.bodies[0].to_local(box.position))) < 9.5 for box in tumbler.bodies)
    assert cue.follow.position.x > 40


def test_the_viewers_keys():
    viewer = Viewer("stack")
    for key in (pygame.K_1, pygame.K_w, pygame.K_SPACE, pygame.K_SPACE, pygame.K_RETURN):
        tap(key)
    play(viewer, 0.1)
    assert (viewer.name, len(viewer.world.bodies), viewer.world.time) == ("single_box", 3, 0)
    assert viewer.world.solver == LiteSolver(warm_starting=False)
    tap(pygame.K_PERIOD)
    play(viewer, 0.1)
    assert viewer.world.time == approx(1 / 60)
    tap(pygame.K_r)
    play(viewer, 0)
    assert len(viewer.world.bodies) == 2
    tap(pygame.K_ESCAPE)
    assert not loop.tick(viewer, 0)


@pytest.mark.parametrize("fps", [8, 144])
def test_the_viewer_keeps_real_time_and_drags_bodies(fps):
    viewer = Viewer("single_box")
    drag(viewer.view.to_screen((0, 4)), viewer.view.to_screen((3, 5)))
    play(viewer, 2, fps)
    assert (viewer.world.time, *viewer.world.bodies[1].position) == approx((2, 3, 5), abs=0.02)
    post(pygame.MOUSEBUTTONUP, pos=(0, 0), button=1)
    play(viewer, 0)
    assert not viewer.world.joints


def test_the_lessons_axes_agree_with_the_engine(surface):
    lesson = SatLesson()
    assert -max(lesson.axes().values()) == approx(collide(Polygon(lesson.a.corners), Polygon(lesson.b.corners)).depth)
    drag(lesson.middle + lesson.b.position, lesson.middle + (150, -150))
    play(lesson, 0)
    lesson.draw(surface)
    assert max(lesson.axes().values()) > 0


@pytest.mark.slow
@pytest.mark.parametrize("fps", [30, 60, 144])
def test_the_platformer_can_be_won(surface, fps):
    game = Platformer()
    player, (ferry, lift) = game.hero.body, game.layers["mover"]

    def until(condition):
        while not condition():
            play(game, 0, fps)
            assert game.world.time < 70, player.position / TILE

    def go(column, jump=False):
        key, way = (pygame.K_RIGHT, 1) if column * TILE > player.position.x else (pygame.K_LEFT, -1)
        post(pygame.KEYDOWN, key=key)
        if jump:
            tap(pygame.K_SPACE)
        until(lambda: way * (player.position.x - column * TILE) > -0.6 * TILE)
        post(pygame.KEYUP, key=key)
        play(game, 0.2, fps)
        until(lambda: game.hero.on_ground)

    def climb_out():
        post(pygame.KEYDOWN, key=pygame.K_RIGHT)
        until(lambda: game.hero.wall)
        post(pygame.KEYUP, key=pygame.K_RIGHT)
        go(121.7, jump=True)

    go(37.5)
    crate = min(game.layers["crate"], key=lambda body: body.position.x)
    start = crate.position.x
    go(40.3)
    assert crate.position.x > start + 10
    go(44, jump=True)
    until(lambda: ferry.position.x < game.homes[ferry].x + 15 and ferry.velocity.x < 0)  # not as it leaves
    go(46.6, jump=player.position.y > 13 * TILE)
    assert player.ground.b is ferry
    until(lambda: ferry.position.x > game.homes[ferry].x + 230)
    go(55)
    post(pygame.KEYDOWN, key=pygame.K_RIGHT)
    until(lambda: player.position.x > 59 * TILE)
    tap(pygame.K_SPACE)
    until(lambda: game.grip)
    until(lambda: player.position.x > 65 * TILE)
    go(70, jump=True)
    go(74.5)
    until(lambda: lift.position.y > game.homes[lift].y - 15 and lift.velocity.y > 0)
    go(76.6)
    until(lambda: lift.position.y < game.homes[lift].y - 4 * TILE + 10)
    go(81.5, jump=True)
    go(85, jump=True)
    go(87)
    go(92, jump=True)
    go(95)

    go(101)
    assert game.hero.ground.layer == "ice" and player.velocity.x > 4 * TILE  # with no key held
    post(pygame.KEYDOWN, key=pygame.K_RIGHT)
    until(lambda: game.hero.wall)
    post(pygame.KEYDOWN, key=pygame.K_DOWN)
    until(lambda: player.position.x > 107 * TILE)
    post(pygame.KEYUP, key=pygame.K_DOWN)
    play(game, 0.2, fps)
    assert game.hero.size == CROUCHING
    until(lambda: player.position.x > 115 * TILE)
    post(pygame.KEYUP, key=pygame.K_RIGHT)
    play(game, 4, fps)
    pool = game.layers["pool"][0]
    draught = player.mass / pool.shapes[0].field.density * TILE**2 / STANDING[0]
    assert player.bounds[3] - pool.bounds[1] == approx(draught, abs=1)

    climb_out()
    post(pygame.KEYDOWN, key=pygame.K_RIGHT)
    until(lambda: game.hurt_at > 0)
    post(pygame.KEYUP, key=pygame.K_RIGHT)
    play(game, 0.2, fps)
    assert player.velocity.x < -5 * TILE and player.position.y < 5.5 * TILE
    play(game, 2, fps)
    climb_out()
    go(126.8, jump=True)
    game.draw(surface)
    assert game.won
    assert game.coins >= 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_pinball_is_played_to_its_end(surface, seed):
    """A player who flips when the ball is low. The ball must stay on the table, and never come to rest in play."""
    game, chance, fps = Pinball(), random.Random(seed), (30, 60, 144)[seed % 3]
    ball, struck, held = game.ball, 0, 0.0
    while game.balls_left:
        assert game.world.time < 600
        assert ball.awake or ball.position.distance_to(LAUNCH) < 1, ball.position
        assert 0 < ball.position.x < SIZE.x and 0 < ball.position.y < SIZE.y + 40
        if ball.position.distance_to(LAUNCH) < 1:
            post(pygame.KEYDOWN, key=pygame.K_SPACE)
            play(game, chance.uniform(0.1, 1.2), fps)
            post(pygame.KEYUP, key=pygame.K_SPACE)
        if game.world.time > held:
            low = ball.position.y > chance.uniform(590, 650) and ball.velocity.y > 0
            for key in (pygame.K_LEFT, pygame.K_RIGHT):
                post(pygame.KEYDOWN if low else pygame.KEYUP, key=key)
            held = game.world.time + 0.2 * low
        play(game, 0, fps)
        struck += ball.velocity.y < -800 and 400 < ball.position.y < 600 and ball.position.x < 380
    game.draw(surface)
    assert struck > 0 and game.loops > 0
    assert game.score > 1000 * game.loops


def test_the_lessons_labels_keep_clear_of_each_other():
    lesson = SatLesson()
    for lesson.b.kind, lesson.b.angle in ((kind, i / 10) for kind in range(3) for i in range(32)):
        areas = [area for _, area in lesson.labels(lesson.axes()).values()]
        assert all(len(area.collidelistall(areas)) == 1 for area in areas)


@pytest.mark.slow
def test_the_pool_table_loses_balls_only_to_its_pockets():
    world, script = SCENES["pool"].build()
    for _ in range(3600):
        script(Cue(world.step()))
        assert (abs(world.state()[:, :2]) < (1.36, 0.73)).all()
    assert sum(body.kind == "dynamic" for body in world.bodies) < 16


def shoot(game, pull):
    drag(game.view.to_screen(SLING), game.view.to_screen(SLING + pull))
    post(pygame.MOUSEBUTTONUP, pos=(0, 0), button=1)
    play(game, 5)


@pytest.mark.slow
def test_the_slingshot_can_be_won_and_undone(surface):
    game = Slingshot()
    play(game, 2)
    assert (game.score, game.gremlins) == (0, 4)
    before = game.world.state()
    shoot(game, (-2, -0.3))
    assert game.score > 0
    tap(pygame.K_u)
    play(game, 0)
    assert game.score == 0
    assert np.array_equal(game.world.state(), before)

    # Aim as a player would, by the preview, and take back any shot that gets no gremlin.
    pulls = [(-2, -rise / 10) for rise in range(0, 10)] + [(-1.2, -rise / 10) for rise in range(2, 12)]
    for pull in pulls * 2:
        if left := game.gremlins:
            shoot(game, pull)
            if game.gremlins == left:
                tap(pygame.K_u)
    game.draw(surface)
    assert game.gremlins == 0


def solid_area(*bodies):
    rings = (shape.outline() for body in bodies for shape in body.shapes)
    return sum(shapely.Polygon(outer, holes).area for outer, *holes in rings)


def fire(game, miss, fps):
    """Aim at 60° with the keys, and hold Space for the speed that lands that many pixels beyond the other tank."""
    tank = game.player
    key = pygame.K_UP if tank.elevation < 1.05 else pygame.K_DOWN
    post(pygame.KEYDOWN, key=key)
    while (tank.elevation < 1.05) == (key == pygame.K_UP):
        play(game, 0, fps)
    post(pygame.KEYUP, key=key)
    post(pygame.KEYDOWN, key=pygame.K_SPACE)
    play(game, tank.speed_to_reach(game.rival.body.position + (miss, 0)) / FASTEST * WINDING_TIME, fps)
    post(pygame.KEYUP, key=pygame.K_SPACE)
    play(game, 0, fps)
    while not (game.is_over or game.may_fire(tank)):
        play(game, 0, fps)
        assert game.world.time < 300


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "fps"), [(1, 30), (2, 60), (3, 144)])
@pytest.mark.parametrize("miss", [0, -330])
def test_artillery_is_won_by_good_aim_and_lost_by_bad(surface, seed, fps, miss):
    game = Artillery(seed)
    play(game, 1, fps)
    area, start = solid_area(game.ground), game.player.body.position
    post(pygame.KEYDOWN, key=pygame.K_RIGHT)
    play(game, 0.5, fps)
    post(pygame.KEYUP, key=pygame.K_RIGHT)
    assert game.player.body.position.x > start.x + 10
    while not game.is_over:
        fire(game, miss, fps)
    game.draw(surface)
    assert (game.player.health > 0) == (miss == 0)
    assert solid_area(game.ground) < area - 200  # a burst on top of a tank bites out the least: 240
    tap(pygame.K_r)
    play(game, 0, fps)
    assert not game.is_over


@pytest.mark.slow
def test_the_mouse_slices_what_its_stroke_goes_through():
    viewer = Viewer("slicing")
    play(viewer, 1)
    loose = [body for body in viewer.world.bodies if body.kind == "dynamic"]
    area, crossed = solid_area(*loose), {hit.body for hit in viewer.world.raycast_all((-12, 1.4), (12, 1.4))}
    drag(viewer.view.to_screen((-12, 1.4)), viewer.view.to_screen((12, 1.4)))
    play(viewer, 0.1)
    assert viewer.cue.lines and len(viewer.world.bodies) == len(loose) + 1
    post(pygame.MOUSEBUTTONUP, pos=tuple(viewer.view.to_screen((12, 1.4))), button=1)
    play(viewer, 2)
    pieces = viewer.world.bodies[1:]
    assert len(pieces) >= len(loose) + len(crossed) > len(loose) + 3 and not viewer.cue.lines
    assert solid_area(*pieces) == approx(area, rel=1e-3)


def test_a_screenshot_is_a_png_whatever_its_name_and_a_folder_is_refused(tmp_path, capsys):
    main(["single_box", "--headless", "--steps", "1", "--screenshot", str(tmp_path / "shot")])
    assert (tmp_path / "shot").read_bytes()[:4] == b"\x89PNG"
    with pytest.raises(SystemExit):
        main(["single_box", "--headless", "--screenshot", str(tmp_path)])
    assert "is a folder" in capsys.readouterr().err


def steered(name, key, seconds):
    viewer = cli.open_app(name)
    play(viewer, 2)
    before = [body.position for body in viewer.world.bodies]
    post(pygame.KEYDOWN, key=key)
    play(viewer, seconds)
    return viewer.world, before


@pytest.mark.slow
def test_the_boat_is_driven_and_keeps_its_cargo():
    world, before = steered("boats", pygame.K_RIGHT, 2)
    boat, *cargo = world.bodies[3:8]
    assert boat.position.x > before[3].x + 1.5 and abs(boat.angle) < 0.2
    assert all(boat.to_local(crate.position).y > 0.7 for crate in cargo)


@pytest.mark.slow
def test_the_walker_goes_round_its_planet_and_no_jump_takes_it_away():
    app = cli.open_app("planets")
    home, *_, moon, _, walker = app.world.bodies
    app.held = {pygame.K_RIGHT, pygame.K_UP}
    places = [(app.update(1 / 60), walker.position - home.position)[1] for _ in range(900)]
    assert 8 < max(place.length() for place in places) < 13
    assert len({(place.x > 0, place.y > 0) for place in places}) == 4
    assert moon.position.distance_to(home.position) == approx(12.5, rel=0.01)
