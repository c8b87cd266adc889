"""Pictures and films of a world, with no display: for a failing test or a notebook."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO

import pygame

from physics.engine import Events, World
from physics.pygame.drawing import BACKGROUND, draw
from physics.pygame.gifs import MAX_FRAMES, image_of, save_gif
from physics.pygame.view import MARGIN, View, bounds_in
from physics.values.checks import in_range, whole
from physics.values.files import replacing
from physics.values.regions import bounds_of


def screenshot(
    world: World,
    path: str | PathLike[str] | IO[bytes],
    view: View | None = None,
    *,
    contacts: bool = False,
    normals: bool = False,
) -> None:
    """Save a picture of the world to a path or a binary file: a PNG, unless the path's ending names another format.

    With no view it shows all of the world, 800 × 600.
    """
    image = image_of(_picture(world, view or _fitted(world), contacts, normals))
    from PIL import Image

    if isinstance(path, str | PathLike):
        with replacing(path) as file:
            image.save(file, Image.registered_extensions().get(Path(path).suffix.lower(), "PNG"))
    else:
        image.save(path, "PNG")


def record(
    world: World,
    path: str | PathLike[str],
    seconds: float,
    view: View | None = None,
    *,
    fps: int = 25,
    each_frame: Callable[[Events], object] | None = None,
    progress: bool = False,
) -> None:
    """Run the world on for `seconds`, and save that as a GIF. Pass `world.copy()` to leave yours as it is.

    `each_frame` is called with each frame's events. `progress` shows a bar. With no view it frames the whole motion,
    and keeps a snapshot of each frame until that is known.
    """
    fps = whole(fps, "fps", 1, 50)
    count = max(round(in_range(seconds, "seconds", 0.0, MAX_FRAMES / fps) * fps), 1)

    def moments() -> Iterator[None]:
        for _ in range(count):
            yield
            events = world.advance(1 / fps, max_steps=None)
            if each_frame:
                each_frame(events)

    frames = _whole_motion(world, moments()) if view is None else (_picture(world, view) for _ in moments())
    with closing(frames):
        save_gif(frames, path, fps=fps, progress=count if progress else None)


def _whole_motion(world: World, moments: Iterator[None]) -> Generator[pygame.Surface, None, None]:
    """Go through the moments, and then draw each in a view that holds them all. The world ends as they left it."""
    view = _fitted(world)
    snapshots = []
    corners = []
    for _ in moments:
        snapshots.append(world.snapshot())
        if boxes := bounds_in(world):
            corners.append(bounds_of(corner for box in boxes for corner in (box[:2], box[2:])))
    view._show(corners, MARGIN)
    end = world.snapshot()
    try:
        for snapshot in snapshots:
            world.restore(snapshot)
            yield _picture(world, view)
    finally:
        world.restore(end)


def png_of(world: World) -> bytes:
    file = BytesIO()
    pygame.image.save(_picture(world, _fitted(world)), file, "png")
    return file.getvalue()


def _fitted(world: World) -> View:
    view = View((800, 600), y_up=world.gravity.y <= 0)
    view.fit(world)
    return view


def _picture(world: World, view: View, contacts: bool = False, normals: bool = False) -> pygame.Surface:
    surface = pygame.Surface((round(view.size.x), round(view.size.y)), depth=32)
    surface.fill(BACKGROUND)
    draw(surface, world, view, contacts=contacts, normals=normals)
    return surface
