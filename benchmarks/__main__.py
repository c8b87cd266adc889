"""Print the tables of docs/performance.md: python -m benchmarks [PART...]"""

import argparse
import gc
import sys
from pathlib import Path

import physics

from .accuracy import accuracy
from .cliffs import cliffs
from .compare import calls, levels, steps
from .costs import costs
from .features import features
from .frames import frames
from .growth import growth
from .learning import learning

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument(
    "parts",
    nargs="*",
    metavar="PART",
    help="levels, accuracy, steps, learning, calls, features, costs, cliffs, growth or frames",
)
parser.add_argument("--charts", type=Path, metavar="FOLDER", help="draw the charts there")
options = parser.parse_args()
parts = {
    "levels": levels,
    "accuracy": lambda: accuracy(options.charts),
    "steps": lambda: steps(options.charts),
    "learning": learning,
    "calls": calls,
    "features": features,
    "costs": costs,
    "cliffs": cliffs,
    "growth": growth,
    "frames": frames,
}
if unknown := set(options.parts) - set(parts):
    parser.error(f"there is no part called {', '.join(unknown)}")
if not physics.COMPILED:
    sys.exit("These figures are for the compiled engine.")
for name in options.parts or parts:
    gc.collect()
    gc.freeze()  # or each part would pay to collect among what the earlier ones have imported
    parts[name]()
    gc.unfreeze()
