"""Imports run one way."""

import ast
import re
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "circuit"
# What each part may import, besides itself and the modules at the top of the package.
ORDER = ["page", "tasks", "agents", "recording", "analysis", "report"]
SIMULATING = {"page", "tasks", "agents", "engine"}
MAY_IMPORT = {part: set(ORDER[:place]) for place, part in enumerate(ORDER)} | {
    "engine": set(),
    "network": SIMULATING,
    "simulation": {*SIMULATING, "network", "recording"},
    "paradigms": {*ORDER, "network"},
    "commands": {*ORDER, "engine", "network", "simulation", "paradigms"},
    "cli": {"commands", "recording", "simulation"},
}


def imported_parts(file):
    package = ".".join(file.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        for top, _, rest in (name.partition(".") for name in names):
            part = rest.partition(".")[0]
            if top == "circuit" and not (PACKAGE / f"{part}.py").exists():
                yield part if part in MAY_IMPORT else "commands"  # the public names are the commands


def test_every_part_has_its_place():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_part_imports_only_what_comes_before_it(part):
    found = {(file.name, other) for file in (PACKAGE / part).rglob("*.py") for other in imported_parts(file)}
    assert {(file, other) for file, other in found if other not in {part, *MAY_IMPORT[part]}} == set()


def test_shared_modules_import_no_part():
    found = [(file.name, part) for file in PACKAGE.glob("[!_]*.py") for part in imported_parts(file)]
    assert found == [("device.py", "engine")]  # the engine's public name


def test_no_paradigm_imports_another():
    for file in PACKAGE.glob("paradigms/*/**/*.py"):
        own = file.relative_to(PACKAGE).parts[1]
        assert set(re.findall(r"circuit\.paradigms\.(\w+)", file.read_text(encoding="utf-8"))) <= {own}, file


def nodes(kind):
    for file in PACKAGE.rglob("*.py"):
        yield from (
            (file, node) for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))) if isinstance(node, kind)
        )


def test_no_code_asks_which_task_it_has():
    def names_a_task(node):
        return any(
            isinstance(each, ast.Constant) and each.value in ("pst", "two-step", "bandit") for each in ast.walk(node)
        )

    assert [
        (file.name, node.lineno) for file, node in nodes(ast.Compare) if names_a_task(node) and file.name != "stored.py"
    ] == []  # which migrates old files


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
