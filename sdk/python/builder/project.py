"""Reads a plugin project: `project.py DIR` prints, as JSON, all that `homeostat build` needs to know.

The same JSON is what the component loads the project from.
"""

import base64
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TOOL = "componentize-py==0.25.1"
SDK = Path(__file__).parent.parent
# It brings in http.server, which `dev` would otherwise compile in every pass.
SCRIPTS = "homeostat.metacontroller.script"
MOST_BYTES = 32 << 20
IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+import\b|import[ \t]+(\w[\w.]*))", re.MULTILINE)


class ProjectError(Exception):
    pass


def sources(root: Path) -> Iterator[Path]:
    """Its modules, without tests, hidden files and virtual environments."""
    for folder, folders, files in os.walk(root, followlinks=True):
        here = Path(folder)
        folders[:] = [
            name
            for name in folders
            if name.isidentifier()
            and name not in ("tests", "__pycache__", "node_modules")
            and not (here / name / "pyvenv.cfg").exists()
            and not here.resolve().is_relative_to((here / name).resolve())
        ]
        for name in files:
            if re.fullmatch(r"\w+\.py", name) and not re.fullmatch(r"test_.*|.*_test\.py|conftest\.py", name):
                yield here / name


def included(root: Path, patterns: list[str]) -> Iterator[Path]:
    for pattern in patterns:
        if not pattern or Path(pattern).is_absolute() or ".." in Path(pattern).parts:
            raise ProjectError(f"tool.homeostat.include: {pattern!r} is not a path within {root}")
        found = [path for path in root.glob(pattern) if path.is_file()]
        if not found:
            raise ProjectError(f"tool.homeostat.include: {pattern!r} matches no file in {root}")
        yield from found


def setting(settings: Any, path: str) -> Any:
    for key in path.split("."):
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def strings(settings: Any, path: str) -> list[str]:
    value = setting(settings, path) or []
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ProjectError(f"pyproject.toml: {path} must be a list of strings")
    return value


def describe(folder: Path) -> dict[str, Any]:
    import tomllib

    try:
        settings = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))
    except ValueError as error:
        raise ProjectError(f"pyproject.toml: {error}") from None
    name = setting(settings, "project.name")
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
        raise ProjectError("pyproject.toml: give the project a name under [project]")
    roots = [root for root in (folder, folder / "src") if {*root.glob("plugin.py"), *root.glob("plugin/__init__.py")}]
    if not roots:
        raise ProjectError("it has no plugin.py, beside pyproject.toml or in src/. A plugin's code starts there")
    paths = sorted({*sources(roots[0]), *included(roots[0], strings(settings, "tool.homeostat.include"))})
    if sum(path.stat().st_size for path in paths) > MOST_BYTES:
        raise ProjectError(f"its modules and included files exceed {MOST_BYTES >> 20} MiB. Move some out")
    files = {path.relative_to(roots[0]).as_posix(): path.read_bytes() for path in paths}

    # A pattern and not a parser, since this Python may be older than the plugin's, and an edit half done.
    found = (IMPORT.findall(text) for path, text in files.items() if path.endswith(".py"))
    imports = sorted({b"".join(groups).decode() for each in found for groups in each})
    own = {re.split(r"[/.]", path)[0] for path in files}
    foreign = [module for module in imports if module.partition(".")[0] not in own]
    at_hand = {*sys.stdlib_module_names, "homeostat"}
    libraries = [module for module in foreign if module.partition(".")[0] not in at_hand or module == SCRIPTS]
    asked = strings(settings, "project.dependencies")
    dependencies = [one for one in asked if not re.match(r"homeostat[-_]sdk(?![\w.-])", one)]
    sdk = [path.read_bytes() for path in sorted([*sources(SDK), *SDK.glob("wit/*.wit")])]
    folders = {path.name for path in roots[0].glob("[!._]*") if path.is_dir()}
    return {
        "name": name,
        "tool": TOOL,
        "dependencies": dependencies,
        "runtime": hashlib.sha256(repr([sdk, dependencies, libraries]).encode()).hexdigest()[:16],
        "imports": imports,
        "foreign": foreign,
        "libraries": libraries,
        "leftOut": sorted(folders - {path.partition("/")[0] for path in files}),
        "files": {path: base64.b64encode(contents).decode() for path, contents in files.items()},
    }


if __name__ == "__main__":
    if sys.hexversion < 0x030B0000:
        sys.exit(f"{sys.executable} is Python {sys.version.split()[0]}. Put Python 3.11 or later first on PATH")
    try:
        print(json.dumps(describe(Path(sys.argv[1]))))
    except (ProjectError, OSError) as error:
        sys.exit(str(error))
