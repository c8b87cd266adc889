"""The package with its engine compiled for the browser: as a wheel for Pyodide, and as a folder for pygbag."""

import email
import shutil
from importlib import metadata
from pathlib import Path

from wheel.wheelfile import WheelFile

from physics.web.compiling import PYGBAG, PYODIDE, Runtime, compiled_engine
from physics.web.folders import is_pygbag_folder

PACKAGE = Path(__file__).parent.parent
PYODIDE_TAG = "cp314-cp314-pyemscripten_2026_0_wasm32"
LEFT_OUT = ("demos", "assets")  # of an installed package


def package_files(runtime: Runtime) -> dict[str, bytes]:
    """Give the content of each file, by its path from the package's parent."""
    files = {f"physics/engine/{runtime.module_name}": compiled_engine(runtime).read_bytes()}
    for path in sorted(PACKAGE.rglob("*.py")):
        if path.relative_to(PACKAGE).parts[0] not in LEFT_OUT:
            files[f"physics/{path.relative_to(PACKAGE).as_posix()}"] = path.read_bytes()
    return files


def metadata_text() -> str:
    """Give the installed package's description of itself. An editable install may keep it under an older name."""
    installed = metadata.distribution("rigid2d")
    return installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""


def write_wheel(folder: Path) -> Path:
    description = metadata_text()
    name = f"rigid2d-{email.message_from_string(description)['Version']}"
    files = package_files(PYODIDE)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{PYODIDE_TAG}.whl"
    with WheelFile(path, "w") as wheel:
        for file, content in files.items():
            wheel.writestr(file, content)
        wheel.writestr(f"{name}.dist-info/METADATA", description)
        wheel.writestr(f"{name}.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {PYODIDE_TAG}\n")
    return path


def write_pygbag_folder(folder: Path) -> Path:
    """The package itself is one level down, under an `__init__` that lets the game run on the desktop too."""
    target = folder / "physics"
    if target.exists() and not is_pygbag_folder(target):
        raise ValueError(f"{target} is in the way, and this command did not make it")
    files = package_files(PYGBAG) | {"__init__.py": (PACKAGE / "web/beside_main.py").read_bytes()}
    shutil.rmtree(target, ignore_errors=True)
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
    return target
