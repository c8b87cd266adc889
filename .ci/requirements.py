"""Print what the project and the given extras need, a line each. With `--python 3.15` first, only what that needs."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
version, extras = (sys.argv[2], sys.argv[3:]) if sys.argv[1:2] == ["--python"] else (None, sys.argv[1:])
lines = [*project["dependencies"], f"rigid2d[{','.join(extras)}]"]
for line in lines:  # which grows as we go
    requirement, _, marker = line.partition("; python_version < ")
    if line.startswith("rigid2d["):
        lines += [more for extra in line[8:-1].split(",") for more in project["optional-dependencies"][extra]]
    elif version is None:
        print(line)
    elif not marker or version < marker.strip("'"):  # pip would go by its own version
        print(requirement)
