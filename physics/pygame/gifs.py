"""Writing a GIF a frame at a time, so that a long one takes no more memory than a short one."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING

import pygame

from physics.values.checks import whole
from physics.values.files import replacing

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_FRAMES = 10_000
LONGEST_FRAME = 65_535  # hundredths of a second, which is how a GIF counts time


def require(module: str, package: str) -> None:
    if not find_spec(module):
        raise ModuleNotFoundError(f"this needs {package}. Install it with: pip install {package}", name=module)


def image_of(surface: pygame.Surface) -> Image:
    require("PIL", "pillow")
    from PIL import Image

    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


def save_gif(
    frames: Iterable[pygame.Surface], path: str | PathLike[str], *, fps: int = 25, progress: int | None = None
) -> None:
    """Save surfaces of one size as a looping GIF. Give their number as `progress` to see a bar."""
    fps = whole(fps, "fps", 1, 50)
    require("PIL", "pillow")
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(f"path {path} is in a folder that does not exist")
    if Path(path).is_dir():
        raise IsADirectoryError(f"path {path} is a folder")
    if progress is not None:
        require("tqdm", "tqdm")
        from tqdm import tqdm

        frames = tqdm(frames, total=progress, unit="frame", desc="recording")
    with replacing(path) as file:
        _write_frames(frames, fps, file)


def _write_frames(frames: Iterable[pygame.Surface], fps: int, file: IO[bytes]) -> None:
    """Write the frames. Each holds only the area that changed, and waits until it is known how long it stays."""
    from PIL import ImageChops

    shown: Image | None = None
    area = (0, 0, 0, 0)
    start = 0
    end = 0
    for index, frame in enumerate(frames):
        if index == MAX_FRAMES:
            raise ValueError(f"frames holds more than the limit of {MAX_FRAMES}")
        image = image_of(frame)
        if shown is None:
            area = (0, 0, *image.size)
        elif image.size != shown.size:
            raise ValueError(
                f"frames must be of one size, but frame {index} is {image.size} and the first {shown.size}"
            )
        elif (changed := ImageChops.difference(image, shown).getbbox()) or end - start > LONGEST_FRAME - 100:
            _write_frame(shown, area, end - start, file)
            area = changed or (0, 0, 1, 1)
            start = end
        # Rounding the time so far, not each frame's, keeps the speed true at any rate.
        shown = image
        end = round(100 * (index + 1) / fps)
    if shown is None:
        raise ValueError("frames is empty")
    _write_frame(shown, area, end - start, file)
    file.write(b";")


def _write_frame(image: Image, area: tuple[int, int, int, int], hundredths: int, file: IO[bytes]) -> None:
    from PIL import GifImagePlugin, Image

    part = image.crop(area).quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    if file.tell() == 0:
        file.writelines(GifImagePlugin.getheader(part.copy(), info={"loop": 0})[0])
    file.writelines(GifImagePlugin.getdata(part, area[:2], duration=10 * hundredths, include_color_table=True))
