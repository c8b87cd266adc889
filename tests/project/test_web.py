"""What the browser's build writes, with a stand-in for the compiler. The scripts in .ci run the real thing."""

import asyncio
import json
import re
import sys
import zipfile
from html import unescape

import pytest
from helpers import ROOT, run_python

from demos import cli
from physics.web import launcher, packaging
from physics.web.cli import main

GAME = "import asyncio, os.path\nfrom numpy import e\nasync def main(): await asyncio.sleep(0)\nasyncio.run(main())\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "engine.wasm").write_bytes(b"\0asm")
    monkeypatch.setattr(packaging, "compiled_engine", lambda _: tmp_path / "engine.wasm")
    monkeypatch.setattr(packaging, "metadata_text", lambda: "Name: rigid2d\nVersion: 1.2\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def settings_of(site):
    return json.loads(unescape(re.search('data-settings="(.*?)"', (site / "index.html").read_text("utf-8"))[1]))


def test_a_site_holds_the_game_and_nothing_private_or_built(folder):
    game = folder / "Tom & Jerry $1"
    left_out = {".env": "", ".git/config": "", "env/pyvenv.cfg": "", "build/web/a": "", "__pycache__/a.pyc": ""}
    write(game, {"main.py": "\ufeff" + GAME, "art/héros.png": ""} | left_out)
    main(["engine", "--output", str(game / "dist")])
    (game / "dist/physics").rename(game / "physics")
    for _ in range(2):
        main(["site", str(game), "--output", str(game / "out")])
    assert zipfile.ZipFile(game / "out/game.zip").namelist() == ["main.py", "art/héros.png"]
    assert "<title>Tom &amp; " in (game / "out/index.html").read_text("utf-8")
    settings = settings_of(game / "out")
    assert settings["imports"] == ["asyncio", "numpy", "os", "pygame"]
    names = zipfile.ZipFile(game / "out" / settings["wheel"]).namelist()
    assert {"physics/web/launcher.py", "rigid2d-1.2.dist-info/RECORD"} < set(names)
    assert [name for name in names if name.endswith((".so", ".pyd"))] == [
        "physics/engine/_compiled.cpython-314-wasm32-emscripten.so"
    ]


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"game/play.py": GAME}, ["site", "game"], "not a folder with a main.py"),
        ({"game/main.py": "while True: pass"}, ["site", "game"], "would freeze the page"),
        ({"game/main.py": GAME, "game/level.py": "def"}, ["site", "game"], "level.py, line 1"),
        ({"game/main.py": GAME, "site/index.html": "mine"}, ["site", "game"], "site has other files"),
        ({"dist/physics/mine.py": "mine"}, ["engine"], "is in the way"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(folder, files, arguments, message):
    write(folder, files)
    before = sorted(folder.rglob("*"))
    with pytest.raises(SystemExit, match=message):
        main(arguments)
    assert sorted(folder.rglob("*")) == before


def test_the_demos_site_offers_every_demo(folder):
    cli.main(["--site", "site"])
    assert sorted(settings_of(folder / "site")["choices"]) == sorted(cli.NAMES)
    assert {"demos/loop.py", "assets/platformer.tmx"} < set(zipfile.ZipFile(folder / "site/game.zip").namelist())


def test_each_frame_is_awaited_and_what_follows_the_game_comes_after_it(folder, monkeypatch):
    async def next_frame():
        sys.argv.append("frame")

    write(folder, {"main.py": GAME + "import sys\nsys.argv.append(__name__)\nsys.exit()"})
    monkeypatch.setattr(asyncio, "sleep", asyncio.sleep)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setitem(sys.modules, "__main__", type(sys)("__main__"))
    asyncio.run(launcher.launch(["level"], next_frame))
    assert sys.argv == ["main.py", "level", "frame", "__main__"]


def test_on_the_desktop_the_folder_for_pygbag_steps_aside(folder):
    main(["engine", "--output", "."])
    write(folder, {"main.py": "from physics.tiled import load_map; import physics; print(physics.__file__)"})
    code = f"import runpy, sys; sys.path[:0] = [{str(folder)!r}]; runpy.run_path('main.py')"
    assert run_python(code) == str(ROOT / "physics/__init__.py")


@pytest.mark.slow
def test_a_game_without_arrays_does_not_load_numpy():
    """pygame itself loads it in some releases, and does without if it cannot."""
    code = """
import sys
sys.modules["numpy"] = None
from demos import cli, loop
for name in ("platformer", "artillery", "slingshot", "boats"):
    loop.run_headless(lambda: cli.open_app(name), 3, None, None)
print("played")
"""
    assert run_python(code).endswith("played")
