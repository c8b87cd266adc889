"""Draw the manual's pictures with the engine. From the checkout: python -m docs.images.figures"""

import os
from collections.abc import Iterator
from pathlib import Path

import pygame

from demos import loop
from demos.art import arrow
from demos.artillery import Artillery
from demos.pinball import Pinball
from demos.platformer import Platformer
from demos.sat import SatLesson
from demos.scenes.crowds import add_pyramid
from demos.scenes.stage import floor
from demos.slingshot import SLING, Slingshot
from demos.text import INK, NIGHT
from demos.viewer import Viewer
from physics import Vec2, World
from physics.pygame import View, draw, save_gif

IMAGES = Path(__file__).parent
os.environ["SDL_VIDEODRIVER"] = "dummy"
screen = loop.open_display()


def keep(name: str, width: int) -> None:
    pygame.image.save(pygame.transform.smoothscale(screen, (width, width * 5 // 8)), IMAGES / name)


def film(app: loop.App, frames: int) -> Iterator[pygame.Surface]:
    for _ in range(frames):
        for _ in range(3):
            app.update(loop.FRAME)
        app.draw(screen)
        yield screen


def viewer(name: str) -> Viewer:
    app = Viewer(name)
    app.help = False
    return app


def reel() -> Iterator[pygame.Surface]:
    yield from film(viewer("shapes"), 50)
    yield from film(viewer("ragdolls"), 45)
    pyramid = viewer("pyramid")
    pyramid.chance.seed(5)
    yield from film(pyramid, 20)
    pyramid.press(pygame.K_SPACE)
    yield from film(pyramid, 35)

    game = Slingshot()
    for frame in range(10):
        game.pull = Vec2(-2, -0.45) * (frame + 1) / 10
        yield from film(game, 1)
    game.handle(pygame.event.Event(pygame.MOUSEBUTTONUP, pos=game.view.to_screen(SLING), button=1))
    yield from film(game, 21)
    keep("slingshot.png", 400)
    yield from film(game, 25)

    battle = Artillery(seed=2)
    for target in ((420, 430), (520, 330)):
        while not battle.may_fire(battle.player):
            battle.update(loop.FRAME)
        battle.player.elevation = 1.0
        battle.fire(battle.player, battle.player.speed_to_reach(Vec2(*target)))
    yield from film(battle, 32)
    keep("artillery.png", 400)
    yield from film(battle, 18)

    walker = Platformer()
    walker.held.add(pygame.K_RIGHT)
    list(film(walker, 66))
    yield from film(walker, 12)
    keep("platformer.png", 400)

    table = Pinball()
    for kind in (pygame.KEYDOWN, pygame.KEYUP):
        table.handle(pygame.event.Event(kind, key=pygame.K_SPACE))
    yield from film(table, 36)
    keep("pinball.png", 400)


lesson = SatLesson()
lesson.draw(screen)
keep("clipping.png", 800)
lesson.b.position += 35, -45
lesson.draw(screen)
keep("apart.png", 800)

world, view = World(), View(loop.SIZE, center=(0, 1.9), scale=135, y_up=True)
floor(world)
add_pyramid(world, 4)
for _ in range(25):
    world.step()
screen.fill(NIGHT)
draw(screen, world, view, contacts=True, color=lambda shape: (84, 112, 160) if shape.body.mass else None)
for contact in world.contacts:
    for point in contact.points:
        if point.normal_impulse > 0.01:
            tip = point.position + contact.normal * (0.1 + 2.5 * point.normal_impulse)
            arrow(screen, view.to_screen(point.position), view.to_screen(tip), INK)
keep("impulses.png", 640)

save_gif((pygame.transform.smoothscale(frame, (560, 350)) for frame in reel()), IMAGES / "demos.gif", fps=20)
