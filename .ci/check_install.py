"""Check an installed copy of the package. Run it with that environment's Python, from outside the checkout."""

import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

import physics

assert physics.COMPILED, "the build fell back to the interpreter"
package = Path(physics.__file__).parent
assert all((package / name).exists() for name in ("py.typed", "web/page.html", "web/loader.js"))
top_level = {path.parts[0] for path in files("rigid2d") or ()}
assert {name for name in top_level if not name.endswith(".dist-info")} <= {"physics", ".."}, top_level

with tempfile.TemporaryDirectory() as folder:
    for name in ("pyramid", "sat", "platformer", "artillery", "slingshot", "pinball", package / "assets/seesaw.json"):
        picture = Path(folder, Path(name).stem + ".png")
        command = Path(sys.executable).with_name("physics-demos")
        subprocess.run([command, name, "--headless", "--steps", "30", "--screenshot", picture], check=True)
        assert picture.stat().st_size > 1000
print("the installed package works")
