"""The demos as a static web site. It is built as any game is, with a menu."""

from pathlib import Path

from physics.web.cli import plain_errors
from physics.web.folders import game_files

DEMOS = Path(__file__).parent
MAIN = b"""
import asyncio
import sys

from demos.cli import open_app
from demos.loop import run_window

asyncio.run(run_window(lambda: open_app(sys.argv[1])))
"""


def build_website(output: Path, menu: dict[str, dict[str, str]], pyodide: str | None) -> None:
    with plain_errors("physics-demos"):
        from physics.web.site import build_site

        files = {"main.py": MAIN}
        for folder in (DEMOS, DEMOS.parent / "assets"):
            files |= {f"{folder.name}/{name}": content for name, content in game_files(folder).items()}
        build_site(files, output, "physics demos", pyodide, menu)
