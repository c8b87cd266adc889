"""The `physics-demos` command."""

from __future__ import annotations

import argparse
import asyncio
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import physics

from .files import open_file
from .scenes import SCENES, Cue

if TYPE_CHECKING:
    from .loop import App

GAMES = {
    "platformer": "Run, jump and swing through a Tiled map.",
    "artillery": "Shell the other tank, over ground that is blown away.",
    "slingshot": "Knock the gremlins out of their towers.",
    "pinball": "Keep the ball up, hit the bumpers, and shoot round the loop.",
}
LESSONS = {"sat": "Drag two shapes, and watch separating axes and clipping at work."}
APPS = (*GAMES, *LESSONS)
NAMES = (*SCENES, *APPS)


def catalogue() -> dict[str, dict[str, str]]:
    """Give the one line of each game and scene, in groups."""
    groups = {"games": GAMES, "lessons": LESSONS}
    for name, scene in SCENES.items():
        groups.setdefault(scene.group, {})[name] = scene.caption
    return groups


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="physics-demos", description="Play a game, or look at a scene, a saved world or a Tiled map."
    )
    parser.add_argument("scene", nargs="?", default="pyramid", metavar="SCENE", help="a name from --list, or a file")
    parser.add_argument("--list", action="store_true", help="list the games and scenes")
    parser.add_argument("--headless", action="store_true", help="run with no display, as fast as it goes")
    parser.add_argument(
        "--steps", type=int, metavar="N", help="stop after N sixtieths of a second (300 with no window)"
    )
    parser.add_argument("--screenshot", type=Path, metavar="FILE", help="save the last frame, as a PNG")
    parser.add_argument("--record", type=Path, metavar="FILE", help="save the run as a GIF; it needs no display")
    parser.add_argument("--site", type=Path, metavar="FOLDER", help="build all the demos as a static web site")
    parser.add_argument("--pyodide", metavar="URL", help="where that site loads Pyodide from, if not its makers' CDN")
    options = parser.parse_args(arguments)
    if options.site:
        from .website import build_website

        build_website(options.site, catalogue(), options.pyodide)
        return
    if options.list:
        for group, captions in catalogue().items():
            print(f"{group}:", *(f"  {name:<16}{caption}" for name, caption in captions.items()), sep="\n")
        return
    if options.scene not in NAMES and not os.path.isfile(options.scene):
        parser.error(f"{options.scene!r} is not a scene or a file. The scenes are: {', '.join(NAMES)}")
    if options.steps is not None and options.steps < 0:
        parser.error(f"--steps cannot be {options.steps}")
    for path in filter(None, (options.screenshot, options.record)):
        if not path.parent.is_dir():
            parser.error(f"{path} is in a folder that does not exist")
        if path.is_dir():
            parser.error(f"{path} is a folder: give the name of a file")
    try:
        run(options.scene, options.headless, options.steps, options.screenshot, options.record)
    except (ValueError, OSError, ImportError, physics.SimulationError) as error:
        sys.exit(f"physics-demos: {error}")


def run(name: str, headless: bool, steps: int | None, screenshot: Path | None, record: Path | None) -> None:
    if headless and name not in APPS and not screenshot and not record:
        run_blind(name, 300 if steps is None else steps)
        return
    if not find_spec("pygame"):
        sys.exit("physics-demos: this needs pygame. Install it with: pip install pygame-ce")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from . import loop

    if headless or record:
        loop.run_headless(lambda: open_app(name), 300 if steps is None else steps, screenshot, record)
    else:
        asyncio.run(loop.run_window(lambda: open_app(name), steps, screenshot))


def run_blind(name: str, steps: int) -> None:
    world, script = SCENES[name].build() if name in SCENES else (open_file(name), None)
    for _ in range(steps):
        events = world.step()
        if script:
            script(Cue(events))
    awake = sum(body.awake for body in world.bodies)
    print(f"{len(world.bodies)} bodies ({awake} awake) and {len(world.contacts)} contacts after {steps} steps")


def open_app(name: str) -> App:
    from .artillery import Artillery
    from .pinball import Pinball
    from .platformer import Platformer
    from .sat import SatLesson
    from .slingshot import Slingshot
    from .viewer import Viewer

    apps: dict[str, type[App]] = {
        "sat": SatLesson,
        "platformer": Platformer,
        "artillery": Artillery,
        "slingshot": Slingshot,
        "pinball": Pinball,
    }
    return apps[name]() if name in apps else Viewer(name)
