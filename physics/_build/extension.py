"""The setuptools commands that compile the engine, which pyproject.toml names."""

import hashlib
import os
import runpy
import shutil
from pathlib import Path

import Cython
from setuptools import Extension
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext

# These are run and not imported, since importing them would import the package that is being built.
HERE = Path(__file__).parent
TRANSLATE = runpy.run_path(str(HERE / "translate.py"))
BACKEND = runpy.run_path(str(HERE / "backend.py"))

UNIT = Path("build/unit/engine.pyx")


class BuildAfresh(build):
    def run(self) -> None:
        """Empty build/lib first. Setuptools would install the files of an earlier version that it finds there."""
        shutil.rmtree(Path(self.build_lib, "physics"), ignore_errors=True)
        super().run()


class BuildEngine(build_ext):
    def finalize_options(self) -> None:
        """Let the install go on if no compiler works. A wheel for others must not be built so."""
        super().finalize_options()
        for extension in self.extensions:
            extension.optional = os.environ.get("PHYSICS_REQUIRE_COMPILED", "0") in ("", "0")

    def build_extension(self, ext: Extension) -> None:
        """Compile the engine, unless build/ has the result for the same source and tools."""
        TRANSLATE["write_unit"](UNIT)
        output = Path(self.get_ext_fullpath(ext.name))
        output.parent.mkdir(parents=True, exist_ok=True)
        has_compiler = BACKEND["can_build"]()
        inputs = [path.read_bytes() for path in (UNIT, HERE / "translate.py", HERE / "backend.py")]
        tools = [Cython.__version__, has_compiler, self.plat_name, *map(os.environ.get, ("CC", "CFLAGS", "LDFLAGS"))]
        kept = UNIT.with_name(hashlib.sha256(repr([inputs, tools]).encode()).hexdigest()[:16] + output.name)
        if kept.exists():
            shutil.copy(kept, output)
            return

        source = TRANSLATE["write_c"](UNIT)
        if has_compiler:
            ext.sources = [source]
            if self.compiler.compiler_type == "msvc":
                ext.extra_compile_args = BACKEND["MSVC_FLAGS"]
            else:
                ext.extra_compile_args = BACKEND["UNIX_FLAGS"] + BACKEND["GCC_FLAGS"]
            super().build_extension(ext)
        else:
            BACKEND["build_with_zig"](source, output)

        for older in UNIT.parent.glob(f"*{output.name}"):
            older.unlink()
        Path(shutil.copy(output, UNIT.with_suffix(".tmp"))).replace(kept)
