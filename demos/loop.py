"""The main loop that the viewer, the lesson and the games share: in a window, in a web page, or with neither."""

import asyncio
import os
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Protocol

import pygame

from physics.pygame import save_gif
from physics.values.files import replacing

SIZE = (1120, 700)
FRAME = 1 / 60  # s, with no window


class App(Protocol):
    def handle(self, event: pygame.event.Event) -> None: ...
    def update(self, elapsed: float) -> None: ...
    def draw(self, surface: pygame.Surface) -> None: ...


def tick(app: App, elapsed: float) -> bool:
    """Pass on the events and the time. False once the user has asked to quit."""
    for event in pygame.event.get():
        if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
            return False
        app.handle(event)
    app.update(elapsed)
    return True


def save_picture(surface: pygame.Surface, path: Path) -> None:
    """Left to itself, pygame writes a TGA under any name that it does not know."""
    picture = BytesIO()
    pygame.image.save(
        surface, picture, path.name if path.suffix.lower() in (".jpg", ".jpeg", ".bmp", ".tga") else "png"
    )
    with replacing(path) as file:
        file.write(picture.getvalue())


def open_display(flags: int = 0) -> pygame.Surface:
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("physics")
    return pygame.display.set_mode(SIZE, flags)


async def run_window(make_app: Callable[[], App], steps: int | None = None, screenshot: Path | None = None) -> None:
    """Run until the user quits. It is a coroutine because a browser shows a frame only while Python waits."""
    asked_for = os.environ.get("SDL_VIDEODRIVER")
    try:
        surface = open_display(pygame.RESIZABLE)
    except pygame.error as error:
        raise OSError(f"cannot open a window ({error}); try --headless") from None
    if steps is None and not asked_for and pygame.display.get_driver() in ("dummy", "offscreen"):
        raise OSError("there is no display; try --headless")
    app, clock, played = make_app(), pygame.time.Clock(), 0.0
    app.draw(surface)
    while steps is None or played < steps * FRAME:
        elapsed = clock.tick(120) / 1000
        played += elapsed
        if not tick(app, elapsed):
            break
        surface = pygame.display.get_surface() or surface
        app.draw(surface)
        pygame.display.flip()
        await asyncio.sleep(0)
    if screenshot:
        save_picture(surface, screenshot)


def run_headless(make_app: Callable[[], App], steps: int, screenshot: Path | None, record: Path | None) -> None:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    surface, app = open_display(), make_app()
    app.draw(surface)

    def frames() -> Iterator[pygame.Surface]:
        """Every third step, which makes 20 frames a second."""
        for step in range(steps + 1):
            if record and step % 3 == 0:
                app.draw(surface)
                yield surface
            if step < steps:
                tick(app, FRAME)

    if record:
        save_gif(frames(), record, fps=20, progress=steps // 3 + 1)
    else:
        list(frames())
    if screenshot:
        app.draw(surface)
        save_picture(surface, screenshot)
