"""Telling a game's own files from those that builds have left among them."""

import os
from pathlib import Path

BUILD_FOLDERS = ("__pycache__", "build", "dist")


def is_site(folder: Path) -> bool:
    return (folder / "game.zip").is_file() and (folder / "loader.js").is_file()


def is_pygbag_folder(folder: Path) -> bool:
    return (folder / "physics/web/beside_main.py").is_file() and (folder / "__init__.py").is_file()


def game_files(game: Path) -> dict[str, bytes]:
    """Read what a player needs: not hidden files, virtual environments, or what a build has made."""
    files = {}
    for folder, subfolders, names in os.walk(game, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if _is_part_of_game(Path(folder, name)))
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if path.is_file():
                files[path.relative_to(game).as_posix()] = path.read_bytes()
    return files


def _is_part_of_game(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in BUILD_FOLDERS or (folder / "pyvenv.cfg").exists():
        return False
    is_loop = folder.parent.resolve().is_relative_to(folder.resolve())
    return not (is_loop or is_site(folder) or is_pygbag_folder(folder))
