"""Which files make up the compiled unit, and a fingerprint of them. The build reads this too."""

import zlib
from pathlib import Path

_OUTSIDE_THE_UNIT = {"__init__.py", "native.py", "sources.py", "tuning.py"}


def unit_files(package: Path) -> list[Path]:
    modules = sorted((package / "engine").rglob("[a-z]*.py"))
    return [package / "checks.py", *(path for path in modules if path.name not in _OUTSIDE_THE_UNIT)]


def fingerprint(package: Path) -> int:
    files = [*unit_files(package), package / "engine/tuning.py", package / "engine/native.pyx"]
    return zlib.crc32(b"".join(path.read_bytes() for path in files))
