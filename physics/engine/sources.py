"""Which files make up the compiled unit, and a fingerprint of them. The build reads this too.

It runs at every import, so it does without pathlib, which is slow to load.
"""

import os
import zlib

_OUTSIDE_THE_UNIT = {"marks.py", "native.py", "sources.py"}


def unit_files(package: str) -> list[str]:
    found = [os.path.join(package, "values", name) for name in ("limits.py", "checks.py")]
    for folder, subfolders, names in os.walk(os.path.join(package, "engine")):
        subfolders[:] = sorted(name for name in subfolders if name[0].isalpha())
        modules = (name for name in sorted(names) if name[0].isalpha() and name.endswith(".py"))
        found += [os.path.join(folder, name) for name in modules if name not in _OUTSIDE_THE_UNIT]
    return found


def has_sources(package: str) -> bool:
    needed = ("values/checks.py", "values/limits.py", "engine/core/marks.py", "engine/core/native.pyx")
    return all(os.path.exists(os.path.join(package, name)) for name in needed)


def fingerprint(package: str) -> int:
    checksum = 0
    dialect = [os.path.join(package, "engine", "core", name) for name in ("marks.py", "native.pyx")]
    for path in unit_files(package) + dialect:
        with open(path, "rb", buffering=0) as file:
            checksum = zlib.crc32(file.read(), checksum)
    return checksum
