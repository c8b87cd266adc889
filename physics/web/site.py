"""A game as a static web site: a page that loads Pyodide, the engine's wheel and a zip of the game's files."""

import ast
import html
import json
import shutil
import zipfile
from pathlib import Path
from string import Template
from typing import TypeAlias
from urllib.parse import quote

from physics.web.folders import is_site
from physics.web.launcher import compiled_main
from physics.web.packaging import write_wheel

Menu: TypeAlias = dict[str, dict[str, str]]  # for each group, the names that main.py takes, and their captions

HERE = Path(__file__).parent
PYODIDE_URL = "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"


def build_site(
    files: dict[str, bytes], output: Path, title: str, pyodide: str | None, menu: Menu | None = None
) -> None:
    """Write the site for a game with those files. With a menu, main.py gets the choice as its argument."""
    compiled_main(files["main.py"])
    imports = {"pygame"}  # which physics.pygame needs, even if the game does not name it
    for path, source in files.items():
        if path.endswith(".py"):
            imports |= _imports(path, source)
    if output.exists() and any(output.iterdir()) and not is_site(output):
        raise ValueError(f"{output} has other files in it: choose a new or empty folder")

    wheel = write_wheel(output)
    shutil.copy(HERE / "loader.js", output)
    with zipfile.ZipFile(output / "game.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    settings = {
        "pyodide": (pyodide or PYODIDE_URL).rstrip("/") + "/",
        "wheel": wheel.name,
        "sizes": {path.name: path.stat().st_size for path in (wheel, output / "game.zip")},
        "imports": sorted(imports),
        "choices": [name for captions in (menu or {}).values() for name in captions],
    }
    page = Template((HERE / "page.html").read_text("utf-8")).substitute(
        title=html.escape(title), menu=_menu_html(menu or {}), settings=html.escape(json.dumps(settings))
    )
    (output / "index.html").write_text(page, "utf-8")
    print(f'The site is in {output}. To try it: python -m http.server --bind 127.0.0.1 --directory "{output}"')


def _imports(path: str, source: bytes) -> set[str]:
    """Name the packages that a file imports. The page loads those that Pyodide has."""
    names = set()
    for node in ast.walk(ast.parse(source, path)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            names.add(str(node.module))
    return {name.partition(".")[0] for name in names}


def _menu_html(menu: Menu) -> str:
    lines = []
    for group, captions in menu.items():
        lines.append(f"<h2>{html.escape(group)}</h2>")
        for name, caption in captions.items():
            lines.append(f'<a href="?{quote(name)}"><b>{html.escape(name)}</b> {html.escape(caption)}</a>')
    return "\n".join(lines)
