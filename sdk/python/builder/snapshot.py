"""Runs componentize-py: `snapshot.py whole|runtime WORK TOOL LIBRARIES [BASES]` writes WORK/component.wasm.

WORK holds `project.json`, from project.py. A `whole` component has the project loaded. A `runtime` has
everything else, and loads the project from its standard input in each pass. BASES is a folder that is kept
between builds, for layers.py.
"""

import hashlib
import importlib
import json
import os
import shutil
import sys
from pathlib import Path

# Python runs isolated here, and so would not import from this folder, but would leave bytecode in it.
sys.path.append(str(Path(__file__).parent))
sys.dont_write_bytecode = True

import layers  # noqa: E402
import prelude  # noqa: E402

SDK = Path(__file__).parent.parent
ENTRY = """
from homeostat_guest import snapshot
from homeostat_guest.exports import Actions, Admission, Conversion, Reconciler
snapshot.prepare(whole={whole}, modules={modules})
"""


def main(mode: str, work: Path, tool: str, libraries: str, bases: str | None = None) -> None:
    app, no_packages = work / "app", work / "environment"
    litter = shutil.ignore_patterns("__pycache__", "testing")
    shutil.copytree(SDK / "guest", app / "homeostat_guest", ignore=litter)
    shutil.copytree(SDK / "homeostat", app / "homeostat", ignore=litter)
    shutil.copy(work / "project.json", app)
    modules = json.loads((work / "project.json").read_bytes())["foreign" if mode == "whole" else "libraries"]
    (app / "homeostat_entry.py").write_text(ENTRY.format(whole=mode == "whole", modules=modules), encoding="utf-8")
    (app / "homeostat_prelude.abi3.so").write_bytes(prelude.library())

    # Otherwise it lets the plugin import whatever happens to be installed on this machine.
    (no_packages / "lib" / "site-packages").mkdir(parents=True)
    os.environ["VIRTUAL_ENV"] = str(no_packages)
    os.environ["RUST_LIB_BACKTRACE"] = "0"
    sys.path.insert(0, tool)
    sys.argv = ["componentize-py", "--quiet", "--wit-path", str(SDK / "wit"), "--world", "plugin-with-actions"]
    sys.argv += ["componentize", "homeostat_entry", "-p", str(app), "-p", libraries, "-o", str(work / "component.wasm")]
    try:
        importlib.import_module("componentize_py").script()
    except AssertionError as error:
        report = app / "failure.txt"
        sys.exit(report.read_text(encoding="utf-8") if report.exists() else str(error))
    if mode == "whole" and bases:
        kept = Path(bases, hashlib.sha256(repr(modules).encode()).hexdigest()[:16])
        base, component = layers.choose_base(kept, (app / "base.bin").read_bytes()), work / "component.wasm"
        component.write_bytes(layers.over(base, component.read_bytes()))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:6])
