"""Reading a file of bounded size, and replacing one so that a failure loses nothing."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from reprlib import repr as brief
from typing import IO

CHUNK = 2**20  # bytes; asking for more at once would reserve that much memory, however small the file


def checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be text or a Path, not {brief(path)}")
    return Path(path)


def read_beyond(path: str | os.PathLike[str], limit: int) -> bytes:
    """Read the file, but stop soon after `limit` bytes."""
    content = bytearray()
    with checked_path(path).open("rb") as file:
        while len(content) <= limit and (chunk := file.read(CHUNK)):
            content += chunk
    return bytes(content)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Write a draft beside the file, and rename it. That is atomic, so the old file is whole until the new is."""
    target = checked_path(path).resolve()
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise ValueError(f"path {path} is a pipe or a device, which saving would replace: give that of a file")
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.filename not in (None, os.fspath(draft)):
            raise  # it is about some other file, which the caller has opened
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
