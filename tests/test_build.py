"""Falling back to the interpreter is never silent."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

import physics


@pytest.mark.parametrize("fault", ["missing", "stale"])
def test_an_unusable_compiled_engine_gives_one_warning(fault, tmp_path):
    if fault == "stale" and not physics.COMPILED:
        pytest.skip("there is no compiled engine to outdate")
    shutil.copytree(ROOT / "physics", tmp_path / "physics", ignore=shutil.ignore_patterns("__pycache__"))
    for built in (tmp_path / "physics/engine").glob("_compiled*") if fault == "missing" else ():
        built.unlink()
    with (tmp_path / "physics/engine/tuning.py").open("a") as tuning:
        tuning.write("GRAVITY = 3.0\n")

    # With -S, an editable install of the checkout cannot supply the module.
    command = [sys.executable, "-S", "-c", "import physics; print(physics.COMPILED, physics.World().gravity.y)"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PHYSICS", "PYTHON"))}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "False -3.0\n"
    assert done.stderr.count("RuntimeWarning") == 1
    assert "pip install" in done.stderr
    assert ("older than its source" in done.stderr) == (fault == "stale")
