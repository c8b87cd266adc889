"""Pictures and films of a world, with no display: for a failing test or a notebook."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from os import PathLike
from pathlib import Path

import pygame

from physics.checks import in_range, whole
from physics.engine import Events, World
from physics.pygame.drawing import BACKGROUND, draw
from physics.pygame.view import View

MOST_FRAMES = 10_000  # Pillow keeps them all in memory


def screenshot(
    world: World, path: str | PathLike[str], view: View | None = None, *, contacts: bool = False, normals: bool = False
) -> None:
    """Save a picture of the world, as a PNG if the path ends so. With no view it shows all of it, 800 × 600."""
    from PIL import Image

    surface = _picture(world, view or _fitted(world), contacts, normals)
    Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB")).save(path)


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

    `each_frame` is called with each frame's events. `progress` shows a bar. The view is as for `screenshot`.
    """
    fps = whole(fps, "fps", 1, 50)
    count = max(round(in_range(seconds, "seconds", 0.0, MOST_FRAMES / fps) * fps), 1)
    camera = view or _fitted(world)

    def frames() -> Iterator[pygame.Surface]:
        for _ in range(count):
            yield _picture(world, camera, False, False)
            events = world.advance(1 / fps, max_steps=None)
            if each_frame:
                each_frame(events)

    save_gif(frames(), path, fps=fps, progress=count if progress else None)


def save_gif(
    frames: Iterable[pygame.Surface], path: str | PathLike[str], *, fps: int = 25, progress: int | None = None
) -> None:
    """Save surfaces as a looping GIF. Give their number as `progress` to see a bar.

    A GIF counts time in hundredths of a second, so 10, 20, 25 and 50 `fps` play at the true speed.
    """
    from PIL import Image
    from tqdm import tqdm

    duration = 10 * round(100 / whole(fps, "fps", 1, 50))
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(f"path {path} is in a folder that does not exist")
    images: list[Image.Image] = []
    for frame in tqdm(frames, total=progress, disable=progress is None, unit="frame", desc="recording"):
        if len(images) == MOST_FRAMES:
            raise ValueError(f"frames holds more than the limit of {MOST_FRAMES}")
        image = Image.frombytes("RGB", frame.get_size(), pygame.image.tobytes(frame, "RGB"))
        images.append(image.quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    if not images:
        raise ValueError("frames is empty")
    content = BytesIO()
    images[0].save(content, "GIF", save_all=True, append_images=images[1:], duration=duration, loop=0)
    Path(path).write_bytes(content.getvalue())


def _fitted(world: World) -> View:
    view = View((800, 600), y_up=world.gravity.y <= 0)
    view.fit(world)
    return view


def _picture(world: World, view: View, contacts: bool, normals: bool) -> pygame.Surface:
    surface = pygame.Surface((round(view.size.x), round(view.size.y)), depth=32)
    surface.fill(BACKGROUND)
    draw(surface, world, view, contacts=contacts, normals=normals)
    return surface
