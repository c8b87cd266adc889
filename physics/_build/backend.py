"""The build backend. It is setuptools', and where the system has no working compiler it asks PyPI for Zig's clang.

The flags for each compiler are here too.
"""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from platform import mac_ver, machine
from typing import Any

from setuptools import Distribution, Extension
from setuptools.build_meta import *  # noqa: F403
from setuptools.errors import CompileError

ZIG = "ziglang>=0.17,<0.18"
OLDEST_MACOS_FOR_ZIG = 13
ZIG_LINUX_PROCESSORS = ("x86_64", "i686", "aarch64", "armv7l", "ppc64le", "s390x", "riscv64")

# No fused multiply-add and no fast-math: every build must give the interpreter's bits.
# MSVC's /fp:precise fuses none from Visual Studio 2022 on.
MSVC_FLAGS = ["/O2", "/fp:precise"]
UNIX_FLAGS = ["-O3", "-g0", "-Wno-unused", "-fno-wrapv", "-ffp-contract=off", "-fno-trapping-math", "-fno-math-errno"]
# Without these GCC gives up on vectorising the solver's loops, which take twice as long. Clang ignores them.
GCC_FLAGS = [
    "--param=vect-max-version-for-alias-checks=500",
    "--param=max-inline-insns-single=600",
    "--param=max-inline-insns-auto=120",
    "--param=inline-unit-growth=100",
]
# The like for Zig, worth 3%. Another version of clang may refuse them.
ZIG_FLAGS = ["-mllvm", "-inlinehint-threshold=1000", "-mllvm", "-runtime-memory-check-threshold=500"]


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:  # type: ignore[no-redef]
    return [] if can_build() or not has_zig_wheel(sysconfig.get_platform(), mac_ver()[0], machine()) else [ZIG]


def has_zig_wheel(platform: str, macos_version: str, processor: str) -> bool:
    """Whether PyPI has Zig for this system. Asking for it where it has not would fail the whole install."""
    if platform.startswith("macosx"):
        return int(macos_version.split(".")[0] or 0) >= OLDEST_MACOS_FOR_ZIG
    return platform.startswith("win") or (platform.startswith("linux") and processor in ZIG_LINUX_PROCESSORS)


get_requires_for_build_editable = get_requires_for_build_wheel


def can_build() -> bool:
    """Whether setuptools can build a small module with the compiler that it finds."""
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        source = Path(folder, "probe.c")
        source.write_text("int PyInit_probe(void) { return 0; }\n", "utf-8")
        distribution = Distribution({"ext_modules": [Extension("probe", [str(source)])]})
        distribution.command_options["build_ext"] = dict.fromkeys(["build_lib", "build_temp"], ("probe", folder))
        try:
            distribution.run_command("build_ext")
        except Exception:  # each kind of compiler has errors of its own
            return False
    return True


def zig_command(source: str, output: str, platform: str, include: str, prefix: str, version: str) -> list[str]:
    """Make Zig's command line for a Python with that sysconfig platform, headers, base prefix and version ("314")."""
    if platform.startswith("win"):
        processor = {"win-amd64": "x86_64", "win-arm64": "aarch64", "win32": "x86"}[platform]
        linking = ["-target", f"{processor}-windows-gnu", f"-L{Path(prefix, 'libs')}", f"-lpython{version}"]
        if platform != "win32":
            linking.append("-DMS_WIN64=")  # the headers of Python 3.11 define it only for MSVC
    else:
        linking = ["-fPIC", *(["-undefined", "dynamic_lookup"] if platform.startswith("macosx") else [])]
    # Zig would otherwise build for this very processor, and a frozen game would crash on an older one.
    flags = ["-shared", "-s", "-mcpu=baseline", "-DNDEBUG", *UNIX_FLAGS, *ZIG_FLAGS]
    return [sys.executable, "-m", "ziglang", "cc", *flags, f"-I{include}", source, "-o", output, *linking]


def build_with_zig(source: str, output: Path) -> None:
    version = f"{sys.version_info.major}{sys.version_info.minor}"
    with tempfile.TemporaryDirectory() as folder:  # Zig leaves a cache, and on Windows an import library
        built = os.path.join(folder, output.name)
        include = sysconfig.get_path("include")
        command = zig_command(source, built, sysconfig.get_platform(), include, sys.base_prefix, version)
        caches = {"ZIG_GLOBAL_CACHE_DIR": folder, "ZIG_LOCAL_CACHE_DIR": folder}
        if subprocess.run(command, env=os.environ | caches).returncode != 0:
            raise CompileError("there is no C compiler, and Zig failed too")
        shutil.copy(built, output)
