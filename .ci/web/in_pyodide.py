"""The quick tests, inside Pyodide. A test is skipped at the point where it needs what the runtime lacks."""

import builtins
import concurrent.futures
import subprocess
import sys
import threading
from importlib.util import find_spec

import pytest

import physics

NATIVE_ONLY = ["tests/project", "tests/kit/test_pygame.py", "tests/kit/test_sprites.py"]
MISSING = [name for name in ("numpy", "shapely", "pygame", "PIL") if not find_spec(name)]
real_import = builtins.__import__


class StandIn:
    """What a test file gets for a missing package, so that its other tests can run."""

    def __init__(self, package):
        self.package = package

    def __getattr__(self, name):
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        return self if name in ("Image", "compress") else skip(self.package)  # those are taken as a file is imported

    def __call__(self, *_):
        skip(self.package)


class SkippingFinder:
    """For the engine's own late import of numpy."""

    def find_spec(self, name, *_):
        return skip(name) if name in MISSING else None


class Fixtures:
    @pytest.fixture
    def capfd(self, capsys):
        """Pyodide 0.27 cannot capture file descriptors."""
        return capsys


def skip(what):
    pytest.skip(f"no {what}", allow_module_level=True)


def lenient_import(name, *more, **keywords):
    return StandIn(name) if name in MISSING else real_import(name, *more, **keywords)


def run_tests(arguments):
    assert physics.COMPILED
    print(f"Python {sys.version.split()[0]} on {sys.platform}, with {physics.__file__}")
    builtins.__import__ = lenient_import
    sys.modules["backports.zstd"] = StandIn("backports.zstd")
    sys.meta_path.append(SkippingFinder())
    subprocess.Popen.__init__ = concurrent.futures.ProcessPoolExecutor = lambda *_, **__: skip("processes")
    threading.Thread.start = lambda _: skip("threads")
    options = ["-q", "-m", "not slow", "--capture=sys", "-p", "no:faulthandler", "-p", "no:cacheprovider"]
    return int(pytest.main([*options, *(f"--ignore={path}" for path in NATIVE_ONLY), *arguments], [Fixtures()]))
