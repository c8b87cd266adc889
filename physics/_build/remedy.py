"""The command that gives this installation a compiled engine, for the warning that it has none."""

import json
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata, util
from pathlib import Path
from typing import Any


def remedy(package: str) -> str:
    """Give the shell command that rebuilds the engine. `package` is the folder of physics."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    commands = [join([*_reinstall(), *_source(package)])]
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        if shutil.which("apt-get"):
            commands.insert(0, f"sudo apt-get install python{sysconfig.get_python_version()}-dev")
        elif shutil.which("dnf"):
            commands.insert(0, f"sudo dnf install python{sysconfig.get_python_version()}-devel")
        else:
            return f"{commands[0]} (after installing this Python's C headers, which are missing)"
    return " && ".join(commands)


def _reinstall() -> list[str]:
    if util.find_spec("pip") is not None or sys.flags.no_site:  # -S hides it
        return [sys.executable, "-m", "pip", "install", "--force-reinstall", "--no-deps", "--no-cache-dir"]
    # An environment that uv has made has no pip.
    return ["uv", "pip", "install", "--python", sys.executable, "--reinstall", "--no-deps", "--no-cache"]


def _source(package: str) -> list[str]:
    """Find where it was installed from. pip keeps a record of that (PEP 610)."""
    if (Path(package).parent / "pyproject.toml").exists():
        return ["-e", str(Path(package).parent)]
    records = [found.read_text("direct_url.json") for found in metadata.distributions(name="rigid2d")]
    origin: dict[str, Any] = json.loads(records[0]) if records and records[0] else {"url": "rigid2d"}
    vcs = origin.get("vcs_info")
    return [f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]]
