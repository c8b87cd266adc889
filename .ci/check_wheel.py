"""Run the quick tests, and so the pinned hashes, on an installed wheel. Any arguments go to pytest instead."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import physics

checkout, package = Path(__file__).resolve().parent.parent, Path(physics.__file__).parent
assert physics.COMPILED, "the wheel has no compiled engine"
assert package != checkout / "physics", "this is the checkout, not the wheel"
with tempfile.TemporaryDirectory() as folder:
    # The tests expect a checkout. This one has the wheel's package in place of its own.
    for name in ("tests", "demos", "benchmarks", "assets", "docs"):
        shutil.copytree(checkout / name, Path(folder, name))
    for path in [checkout / "README.md", checkout / "pyproject.toml"]:
        shutil.copy(path, folder)
    shutil.copytree(package, Path(folder, "physics"), ignore=shutil.ignore_patterns("demos", "assets"))
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", *(sys.argv[1:] or ["-m", "not slow"])], cwd=folder)
sys.exit(done.returncode)
