"""Check that an installed wheel is compiled and gives the pinned hashes. It needs nothing but the wheel."""

import sys
from pathlib import Path

import physics

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from helpers import PINNED_HASHES, ROOT, busy_world, digest, future

assert physics.COMPILED, "the wheel has no compiled engine"
assert Path(physics.__file__).parent != ROOT / "physics", "this is the checkout, not the wheel"
for solver, pinned in PINNED_HASHES.items():
    found = digest(future(busy_world(solver), 150))
    assert found == pinned, f"{solver} gives {found}, not {pinned}"
print("the wheel gives the pinned hashes")
