"""The build refuses its own traps, and falling back to the interpreter is never silent."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from Cython.Compiler.Main import compile as cython_compile
from helpers import ROOT, run_python

import physics
from physics._build import backend, translate


@pytest.mark.parametrize("fault", ["missing", "stale"])
def test_an_unusable_compiled_engine_gives_one_warning(fault, tmp_path):
    if fault == "stale" and not physics.COMPILED:
        pytest.skip("there is no compiled engine to outdate")
    shutil.copytree(ROOT / "physics", tmp_path / "physics", ignore=shutil.ignore_patterns("__pycache__"))
    for built in (tmp_path / "physics/engine").glob("_compiled*") if fault == "missing" else ():
        built.unlink()
    with (tmp_path / "physics/engine/core/tuning.py").open("a") as tuning:
        tuning.write("GRAVITY = 3.0\n")

    # With -S, an editable install of the checkout cannot supply the module.
    command = [sys.executable, "-S", "-c", "import physics; print(physics.COMPILED, physics.World().gravity.y)"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PHYSICS", "PYTHON"))}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "False -3.0\n"
    assert done.stderr.count("RuntimeWarning") == 1
    assert "400 times" in done.stderr
    assert (subprocess.list2cmdline if os.name == "nt" else shlex.join)([sys.executable, "-m", "pip"]) in done.stderr
    assert ("older than its source" in done.stderr) == (fault == "stale")


def unit_of(**modules):
    tuning = (ROOT / "physics/engine/core/tuning.py").read_text("utf-8")
    return translate.unit_text({"physics.engine.core.tuning": tuning, **modules})


DEFINITIONS = ["def twin(): pass", "class twin: pass", "twin = 1", "twin: int = 1", "a, twin = 1, 2", "import twin"]


@pytest.mark.parametrize("first", DEFINITIONS[:5])
@pytest.mark.parametrize("second", [*DEFINITIONS, "from math import pi as twin"])
def test_the_build_refuses_a_name_that_is_defined_twice(first, second):
    for modules in ({"one": first, "other": second}, {"one": f"{first}\n{second}"}):
        with pytest.raises(SystemExit, match="is defined in both one and"):
            unit_of(**modules)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decorator", "statement", "refused"),
    [
        ("hot", "return 1 / 60", True),
        ("kernel", "return n / LANES", True),
        ("hot", "n /= 2; return n", True),
        ("hot", "return 0.5 * (len(items) / n)", True),
        ("hot", "return n // 2 + 1.0 / n", False),
        ("cfunc", "return n / 2", False),
    ],
)
def test_the_build_refuses_integer_division_in_unchecked_code(decorator, statement, refused, tmp_path, capsys):
    source = f"@{decorator}\ndef share(n: int, items: list) -> float:\n    {statement}"
    (tmp_path / "unit.pyx").write_text(unit_of(one=source), "utf-8")
    with translate.rules_of_unchecked_code():
        result = cython_compile(str(tmp_path / "unit.pyx"), compiler_directives=translate.DIRECTIVES)
    assert (result.num_errors > 0, "between two integers" in capsys.readouterr().err) == (refused, refused)


@pytest.mark.skipif(sys.platform == "win32", reason="there setuptools looks for MSVC, whatever CC says")
@pytest.mark.parametrize(("script", "asks"), [("exit 0", False), ("exit 1", True), (None, True)])
def test_zig_is_asked_for_only_if_the_compiler_is_missing_or_broken(script, asks, tmp_path, monkeypatch):
    if script:
        (tmp_path / "cc").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "cc").chmod(0o755)
    for name in ("CC", "LDSHARED"):
        monkeypatch.setenv(name, f"'{tmp_path / 'cc'}'")
    code = "from physics._build import backend as b\n"
    code += "print(b.get_requires_for_build_wheel(), b.get_requires_for_build_editable())"
    assert run_python(code).count("ziglang") == 2 * asks


@pytest.mark.parametrize(
    ("platform", "wanted", "unwanted"),
    [
        ("linux-x86_64", ["-fPIC"], "-target"),
        ("macosx-14.0-arm64", ["-fPIC", "dynamic_lookup"], "-target"),
        ("win-amd64", ["x86_64-windows-gnu", "-lpython314", f"-L{Path('Zoë s/libs')}"], "-fPIC"),
    ],
)
def test_zigs_command_line(platform, wanted, unwanted):
    command = backend.zig_command("a b.c", "é.so", platform, "Zoë s/include", "Zoë s", "314")
    assert {"-mcpu=baseline", "-ffp-contract=off", "a b.c", "é.so", "-IZoë s/include", *wanted} <= set(command)
    assert unwanted not in command


def test_every_tuple_that_the_engine_makes_has_the_hash_of_its_items():
    world = physics.World()
    world.add_body(physics.Box(9, 1), kind="static")
    body = world.add_body(physics.Circle(1), (1, 1.5))
    [contact] = world.step().began
    ray, near = world.raycast((1, 9), (1, 0)), world.nearest((1, 9), 20)
    made = [
        body.position,
        body.bounds,
        contact,
        contact.points,
        contact.points[0],
        ray,
        ray.point,
        near,
        world.contacts,
    ]
    assert [hash(each) for each in made] == [hash((*each,)) for each in made]
    assert world.add_body(position=(1, 2)).position in {(1, 2)}


def test_the_remedy_uses_uv_where_there_is_no_pip(monkeypatch):
    from physics._build import remedy

    monkeypatch.setattr(remedy.util, "find_spec", lambda name: None)
    assert "uv pip install --python" in remedy.remedy(str(Path(physics.__file__).parent))


@pytest.mark.parametrize(
    ("system", "has_wheel"),
    [
        (("macosx-10.9-universal2", "12.7.1", "arm64"), False),
        (("macosx-10.9-universal2", "13.0", "x86_64"), True),
        (("linux-x86_64", "", "x86_64"), True),
        (("linux-armv6l", "", "armv6l"), False),
        (("freebsd-14.0-amd64", "", "amd64"), False),
    ],
)
def test_zig_is_asked_for_only_where_it_has_a_wheel(system, has_wheel):
    assert backend.has_zig_wheel(*system) == has_wheel


def test_help_shows_the_defaults():
    from inspect import signature

    class Level(physics.World):
        def __init__(self, name):
            super().__init__()

    found = signature(physics.World).parameters
    assert (found["solver"].default, found["dt"].default) == (physics.SoftSolver(), 1 / 60)
    assert list(signature(Level).parameters) == ["name"]
