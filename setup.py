"""Compile the engine. translate.py turns its source into one Cython unit, and compilers.py picks what builds that."""

import hashlib
import os
import runpy
import shutil
from pathlib import Path

import Cython
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

TRANSLATE, COMPILERS = runpy.run_path("translate.py"), runpy.run_path("compilers.py")
UNIT = Path("build/unit/engine.pyx")
# If no compiler works the install goes on, and the engine runs interpreted. A wheel for others must not be built so.
IS_OPTIONAL = os.environ.get("PHYSICS_REQUIRE_COMPILED", "0") in ("", "0")


class BuildEngine(build_ext):
    def build_extension(self, ext: Extension) -> None:
        """The result is kept in build/, so that installing the same source again takes no time."""
        TRANSLATE["write_unit"](UNIT)
        output, has_compiler = Path(self.get_ext_fullpath(ext.name)), COMPILERS["can_build"]()
        inputs = [Path(name).read_bytes() for name in (UNIT, "translate.py", "compilers.py")]
        tools = [Cython.__version__, has_compiler, self.plat_name, *map(os.environ.get, ("CC", "CFLAGS", "LDFLAGS"))]
        kept = UNIT.with_name(hashlib.sha256(repr([inputs, tools]).encode()).hexdigest()[:16] + output.name)
        output.parent.mkdir(parents=True, exist_ok=True)
        if kept.exists():
            shutil.copy(kept, output)
            return
        with TRANSLATE["rules_of_unchecked_code"]():
            [unit] = cythonize(
                Extension(ext.name, [UNIT.as_posix()]), compiler_directives=TRANSLATE["DIRECTIVES"], force=True
            )
        if has_compiler:
            is_msvc = self.compiler.compiler_type == "msvc"
            ext.sources = unit.sources
            ext.extra_compile_args = (
                COMPILERS["MSVC_FLAGS"] if is_msvc else COMPILERS["UNIX_FLAGS"] + COMPILERS["GCC_FLAGS"]
            )
            super().build_extension(ext)
        else:
            COMPILERS["build_with_zig"](unit.sources[0], output)
        for older in UNIT.parent.glob(f"*{output.name}"):
            older.unlink()
        Path(shutil.copy(output, UNIT.with_suffix(".tmp"))).replace(kept)


setup(
    ext_modules=[Extension("physics.engine._compiled", [], optional=IS_OPTIONAL)], cmdclass={"build_ext": BuildEngine}
)
