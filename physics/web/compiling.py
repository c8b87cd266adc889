"""Compiling the engine to WebAssembly with Zig, as a side module for Emscripten's Python."""

import contextlib
import hashlib
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import pooch

from physics._build import translate
from physics._build.backend import UNIX_FLAGS, ZIG_FLAGS

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Runtime(NamedTuple):
    """A Python for the browser. Its headers come from conda-forge's build of the same version for Linux."""

    python: str
    package: str
    sha256: str

    @property
    def module_name(self) -> str:
        return f"_compiled.cpython-{self.python.replace('.', '')}-wasm32-emscripten.so"


PYODIDE = Runtime(
    "3.14", "python-3.14.2-h32b2ec7_101_cp314", "24719868a471dd94041aa9873c6f87adf3b86c07878ad4e242ac97228f9e6460"
)
PYGBAG = Runtime(
    "3.12", "python-3.12.7-hc5c86c4_0_cpython", "674be31ff152d9f0e0fe16959a45e3803a730fc4f54d87df6a9ac4e6a698c41d"
)
CONDA_FORGE = "https://conda.anaconda.org/conda-forge/linux-64"

# Zig has no headers for Emscripten. WASI's have the same sizes and calls, and no library is linked.
# Every current browser has these extensions.
TARGET_FLAGS = ["-target", "wasm32-wasi", "-mcpu=mvp+mutable_globals+sign_ext+nontrapping_fptoint+simd128"]
OBJECT_FLAGS = ["-c", "-fPIC", "-DNDEBUG", "-fno-sanitize=all", "-fno-stack-protector"]
LINK_FLAGS = [
    "--experimental-pic",
    "-shared",
    "--strip-all",
    "--import-memory",
    "--unresolved-symbols=import-dynamic",
    "--export=PyInit__compiled",
    "--export-if-defined=__wasm_apply_data_relocs",
    "--export-if-defined=__wasm_call_ctors",
]
WORD_SIZED = r"(#define (SIZEOF|ALIGNOF)_(LONG|VOID_P|SIZE_T|UINTPTR_T|PTHREAD_T)) 8"  # in pyconfig.h


def compiled_engine(runtime: Runtime) -> Path:
    """Give the module for that runtime. It is compiled once for each source, and kept in the user's cache."""
    cache = Path(os.environ.get("PHYSICS_CACHE") or pooch.os_cache("rigid2d"))
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch, contextlib.chdir(scratch):
        unit = Path("engine.pyx")
        translate.write_unit(unit)
        inputs = [Path(path).read_bytes() for path in (unit, translate.__file__, __file__)]
        tools = [metadata.version("Cython"), metadata.version("ziglang"), UNIX_FLAGS, ZIG_FLAGS]
        kept = cache / (hashlib.sha256(repr([inputs, tools]).encode()).hexdigest()[:16] + runtime.module_name)
        if not kept.exists():
            print(f"Compiling the engine for Python {runtime.python} in the browser. It takes a minute or two.")
            headers = unpack_headers(runtime, cache)
            flags = [*TARGET_FLAGS, *OBJECT_FLAGS, *UNIX_FLAGS, *ZIG_FLAGS]
            run_zig("cc", *flags, f"-I{headers}", translate.write_c(unit), "-o", "engine.o")
            run_zig("wasm-ld", *LINK_FLAGS, "engine.o", "-o", "engine.wasm")
            for older in cache.glob(f"*{runtime.module_name}"):
                older.unlink()
            Path("engine.wasm").replace(kept)
    return kept


def unpack_headers(runtime: Runtime, cache: Path) -> Path:
    """Put Python's headers under the current folder, set for a processor of 32 bits."""
    name = f"{runtime.package}.conda"
    download = pooch.retrieve(f"{CONDA_FORGE}/{name}", f"sha256:{runtime.sha256}", name, cache)
    headers = Path("include", f"python{runtime.python}")
    with zipfile.ZipFile(download) as package:
        stream = zstd.ZstdFile(package.open(f"pkg-{runtime.package}.tar.zst"))
        with tarfile.open(fileobj=stream, mode="r|") as files:
            for member in files:
                if member.name.startswith("include/") and (file := member.isfile() and files.extractfile(member)):
                    Path(member.name).parent.mkdir(parents=True, exist_ok=True)
                    Path(member.name).write_bytes(file.read())
    config = headers / "pyconfig.h"
    config.write_text(re.sub(WORD_SIZED, r"\1 4", config.read_text("utf-8")), "utf-8")
    return headers


def run_zig(*arguments: str) -> None:
    caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], os.path.abspath("zig"))
    subprocess.run([sys.executable, "-m", "ziglang", *arguments], env=os.environ | caches, check=True)
