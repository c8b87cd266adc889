"""Every example in the manual runs, and every public name is documented."""

import inspect
import re
import shutil

import pytest
from helpers import ROOT, run_python

import physics
import physics.pygame

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    for page in PAGES:
        for index, code in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)):
            yield pytest.param(code, id=f"{page.stem}-{index}")


# An example with a window runs until it is closed: close it after a second.
RUNNER = """
import runpy, sys, pygame
pygame.init()
pygame.time.set_timer(pygame.QUIT, 1000)
"""


@pytest.mark.slow
@pytest.mark.parametrize("code", list(blocks("python")))
def test_an_example_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "assets", tmp_path, dirs_exist_ok=True)
    (tmp_path / "example.py").write_text(code, "utf-8")
    run_python(
        (RUNNER if "pygame.QUIT" in code else "import runpy\n") + "runpy.run_path('example.py', run_name='__main__')"
    )


@pytest.mark.parametrize("text", list(blocks("json")))
def test_a_file_example_loads(text, tmp_path):
    (tmp_path / "example.json").write_text(text, "utf-8")
    assert physics.load(tmp_path / "example.json").joints


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert [link for link in re.findall(r"\]\((?!https:)([^)#]+)", text) if not (page.parent / link).exists()] == []
    engine_paths = re.findall(r"`((?!physics|tests|demos|benchmarks)\w+/[\w/]+\.py)`", text)
    assert [path for path in engine_paths if not (ROOT / "physics/engine" / path).exists()] == []


@pytest.mark.parametrize("module", [physics, physics.batch, physics.pygame, physics.tiled])
def test_every_public_name_has_a_docstring_and_a_place_in_the_reference(module):
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    for name in module.__all__:
        thing = getattr(module, name)
        assert re.search(rf"\b{name}\b", reference)
        if inspect.isclass(thing) or inspect.isroutine(thing):
            assert inspect.getdoc(thing), name
        for owner in getattr(thing, "__mro__", ()):
            for member, value in vars(owner).items() if owner.__module__.startswith("physics") else ():
                if not member.startswith("_") and (inspect.isroutine(value) or inspect.isdatadescriptor(value)):
                    assert value.__doc__, f"{name}.{member}"
                    assert re.search(rf"\b{member}\b", reference), f"{name}.{member}"
