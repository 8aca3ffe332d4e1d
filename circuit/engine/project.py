"""Arrange Brian2's C++ files so that they compile fast, and so that the program is the same for any values."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
from brian2.core.namespace import DEFAULT_UNITS
from brian2.devices.cpp_standalone.device import CPPWriter

_NUMBER = r"(?P<number>(?:- ?)?\d{1,15}(?:\.\d*)?(?:e[-+]?\d+)?)"
# Where Brian2 writes a value or a size. One that no pattern finds costs a build, and nothing else.
_VALUES = {
    "main.cpp": [
        rf"^\s*_\w*array_\w+\[\w+\] = {_NUMBER};",
        rf"^\s*_dynamic_array_\w+\.resize\({_NUMBER}\);",
        rf"^\s*brian::_random_generators\[_i\]\.seed\({_NUMBER}L \+ _i\);",
        rf"^\s*\w+\.run\({_NUMBER}, (?:NULL|report_progress),",
    ],
    "objects.cpp": [
        rf"(?:_num_\w+|var_size) = {_NUMBER};",
        rf"(?: = new \w+\[|\.resize\(|; i<){_NUMBER}[\]);]",
        rf"{_NUMBER}\*sizeof",
    ],
    "code_objects": [
        rf"^\s*const size_t _num(?:sources|targets|_group_idx) = {_NUMBER};",
        rf"^\s*const double (?P<name>\w+) = {_NUMBER};",
    ],
}
# They have a branch for each array, and only call the library. Optimising them would be a third of a build.
_LONG_AND_COLD = re.compile(r"^void (?:set_variable_by_name|_write_arrays)\(", re.MULTILINE)
_INCLUDE = re.compile(r"^#include\b.*\n", re.MULTILINE)


def arrange(writer: CPPWriter, joinable: Collection[str]) -> np.ndarray:
    """Compile two files in place of forty, since most of a build is spent parsing the same headers.

    `joinable` names the code objects that hold no C++ of the user's. Any other file is compiled as it is.
    Returns the numbers that were taken out of the source, for `inputs.h`.
    """
    folder, inputs = Path(writer.project_dir), list[float]()
    loop, setup = list[str](), list[str]()
    for name in sorted(writer.source_files):
        if name in ("main.cpp", "objects.cpp", "run.cpp"):
            source = _LONG_AND_COLD.sub(r'__attribute__((optimize("O0"))) \g<0>', (folder / name).read_text())
            setup.append(_with_inputs(source, _VALUES.get(name, []), inputs))
        elif name == "network.cpp":
            loop.append((folder / name).read_text())
        elif re.sub(r"^code_objects/(?:before_run_|after_run_)?(.*)\.cpp$", r"\1", name) in joinable:
            source = _with_inputs((folder / name).read_text(), _VALUES["code_objects"], inputs)
            # Each code object's helpers have the same names, so each needs a namespace of its own.
            own = f"unit_{len(loop)}"
            source = source.replace("namespace {", f"namespace {own} {{", 1)
            loop.append(source.replace("using namespace brian;", f"using namespace brian; using namespace {own};"))
        else:
            continue
        writer.source_files.remove(name)
        writer.header_files.add(name)
    include = '#include "brianlib/circuit_inputs.h"'
    opening = ['#pragma GCC optimize("O1")', include, '#include "brianlib/circuit_memory.h"']
    for name, parts in {"loop.cpp": [include, *loop], "setup.cpp": [*opening, *setup]}.items():
        writer.write(name, _each_include_once("\n".join(parts)))
    return np.array(inputs, float)


def _with_inputs(source: str, patterns: list[str], inputs: list[float]) -> str:
    """The source with a place in `inputs` for each number that the patterns find."""

    def replace(match: re.Match[str]) -> str:
        name, number = match.groupdict().get("name"), match["number"].replace(" ", "")
        # The compiler does better with a unit or an exponent that it can see.
        if name and (name in DEFAULT_UNITS or re.search(rf"_brian_pow\(.*, (float\()?{name}\)", source)):
            return match[0]
        inputs.append(float(number))
        value = f"{'int64_t' if number.lstrip('-').isdigit() else ''}(circuit::input({len(inputs) - 1}))"
        before, after = source[match.start() : match.start("number")], source[match.end("number") : match.end()]
        return before + value + after.removeprefix("L")

    for pattern in patterns:
        source = re.sub(pattern, replace, source, flags=re.MULTILINE)
    return source


def _each_include_once(source: str) -> str:
    """A user's header may have no guard."""
    seen = set[str]()

    def first(match: re.Match[str]) -> str:
        line = "" if match[0] in seen else match[0]
        seen.add(match[0])
        return line

    return _INCLUDE.sub(first, source)
