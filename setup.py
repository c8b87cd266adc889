"""Compile the engine. translate.py turns its source into one Cython unit."""

import os
import runpy
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

TRANSLATE = runpy.run_path("translate.py")
UNIT = Path("build/unit/engine.pyx")

# No fused multiply-add and no fast-math: every build must give the interpreter's bits.
# MSVC's /fp:precise fuses none from Visual Studio 2022 on.
MSVC_FLAGS = ["/O2", "/fp:precise"]
UNIX_FLAGS = [
    "-O3",
    "-g0",
    "-Wno-unused",
    "-fno-wrapv",
    "-ffp-contract=off",
    "-fno-trapping-math",
    "-fno-math-errno",
]
# Without this GCC gives up on the solver's loops, which take twice as long. Clang ignores it.
UNIX_FLAGS += ["--param=vect-max-version-for-alias-checks=500"]
UNIX_FLAGS += [
    "--param=max-inline-insns-single=600",
    "--param=max-inline-insns-auto=120",
    "--param=inline-unit-growth=100",
]


class BuildWithFlags(build_ext):
    def build_extension(self, ext: Extension) -> None:
        ext.extra_compile_args = MSVC_FLAGS if self.compiler.compiler_type == "msvc" else UNIX_FLAGS
        super().build_extension(ext)


TRANSLATE["write_unit"](UNIT)
with TRANSLATE["rules_of_unchecked_code"]():
    [extension] = cythonize(
        Extension("physics.engine._compiled", [UNIT.as_posix()]), compiler_directives=TRANSLATE["DIRECTIVES"]
    )
# With no C compiler the install goes on, and the engine runs interpreted. A wheel for others must not be built so.
extension.optional = os.environ.get("PHYSICS_REQUIRE_COMPILED", "0") in ("", "0")
setup(ext_modules=[extension], cmdclass={"build_ext": BuildWithFlags})
