// usage: node run_tests.js PYODIDE_PACKAGE FOLDER [ARGUMENTS FOR PYTEST]

import { resolve } from "node:path";

const [runtime, folder, ...pytestArguments] = process.argv.slice(2);
const { loadPyodide } = await import(runtime);
const pyodide = await loadPyodide({ env: { HOME: "/work/game", PYTHONPATH: "/work/packages" } });
pyodide.mountNodeFS("/mounted", resolve(folder));
pyodide.runPython(`
import shutil
shutil.copytree("/mounted", "/work", dirs_exist_ok=True)
__import__("importlib").invalidate_caches()
`);
process.exitCode = pyodide.pyimport("in_pyodide").run_tests(pyodide.toPy(pytestArguments));
