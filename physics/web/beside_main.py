"""physics, compiled for pygbag. Keep this folder beside main.py.

In the browser, `import physics` gives the package inside this folder. On the desktop it gives the installed one.
"""

import importlib
import os
import sys

folder = os.path.dirname(os.path.abspath(__file__))
search_path = sys.path[:]
if sys.platform == "emscripten":
    sys.path.insert(0, folder)
else:
    sys.path[:] = [entry for entry in search_path if os.path.abspath(entry) != os.path.dirname(folder)]
try:
    del sys.modules["physics"]
    importlib.import_module("physics")  # which takes this module's place
finally:
    sys.path[:] = search_path
