"""Milliseconds for a step and for a whole frame of some demos. It runs both in the page and outside it."""

import json
from statistics import median
from time import perf_counter

import pygame

from demos import loop
from demos.cli import open_app

NAMES = ("pyramid", "ragdolls", "tumbler", "ball_pit", "platformer", "artillery")


def time_of(name, surface):
    app = open_app(name)
    app.world.allow_sleep = False
    steps, frames = [], []
    for _ in range(180):
        start = perf_counter()
        app.update(loop.FRAME)
        app.draw(surface)
        pygame.display.flip()
        frames.append(perf_counter() - start)
    for _ in range(5):
        start = perf_counter()  # a page's clock is coarse, so it times many steps at once
        for _ in range(200):
            app.world.step()
        steps.append((perf_counter() - start) / 200)
    return {"step": 1000 * median(steps), "frame": 1000 * median(frames)}


def timings():
    surface = pygame.display.get_surface() or loop.open_display()
    return json.dumps({name: time_of(name, surface) for name in NAMES})


if __name__ == "__main__":
    print(timings())
