"""The `physics-web` command."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import CalledProcessError

from physics.web.folders import game_files


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="physics-web", description="Build a game, or the engine, for the browser.")
    commands = parser.add_subparsers(dest="command", required=True)
    site = commands.add_parser("site", help="make a game into a static web site")
    site.add_argument("game", type=Path, metavar="GAME", help="the folder that holds its main.py")
    site.add_argument("--output", type=Path, default=Path("site"), metavar="FOLDER", help="where it goes (site)")
    site.add_argument("--pyodide", metavar="URL", help="where it loads Pyodide from, if not its makers' CDN")
    engine = commands.add_parser("engine", help="make a wheel for Pyodide, and a folder for pygbag")
    engine.add_argument("--output", type=Path, default=Path("dist"), metavar="FOLDER", help="where they go (dist)")
    options = parser.parse_args(arguments)
    with plain_errors("physics-web"):
        from physics.web.packaging import write_pygbag_folder, write_wheel
        from physics.web.site import build_site

        if options.command == "engine":
            print(f"For pygbag, put this folder beside main.py: {write_pygbag_folder(options.output)}")
            print(f"For Pyodide: {write_wheel(options.output)}")
        elif not (options.game / "main.py").is_file():
            raise ValueError(f"{options.game} is not a folder with a main.py")
        else:
            build_site(game_files(options.game), options.output, options.game.resolve().name, options.pyodide)


@contextmanager
def plain_errors(program: str) -> Iterator[None]:
    """End with a message, and no traceback, on a fault that the user can mend."""
    try:
        yield
    except ImportError as error:
        sys.exit(f'{program}: {error}. In the clone of physics, run: pip install ".[web]"')
    except (ValueError, OSError, SyntaxError, CalledProcessError) as error:
        sys.exit(f"{program}: {error}")
