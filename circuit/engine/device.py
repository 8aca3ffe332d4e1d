"""Brian2's standalone device, with templates that vectorise noise, updates and thresholds and skip the spike queue."""

import re
import zlib
from pathlib import Path
from typing import Any

import brian2 as b2
import numpy as np
from brian2.devices.cpp_standalone import CPPStandaloneCodeObject
from brian2.devices.cpp_standalone.device import CPPStandaloneDevice, CPPWriter
from brian2.devices.device import all_devices

_DRAW = re.compile(r"\b_(randn?)\(_vectorisation_idx\)")
_DOUBLE = re.compile(r"(?<![\w.])(?<!double )(\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+|dt|ms|Hz)(?![\w.])")
# Arrays that start on a cache line, so that no vector straddles two.
_ALIGNED = """void *operator new[](size_t size) { return aligned_alloc(64, size / 64 * 64 + 64); }
void operator delete[](void *array) noexcept { free(array); }"""


def vectorise(lines: list[str], name: str | None = None) -> tuple[str, list[tuple[str, int]]]:
    """Keep code in float32 and, given the name of its code object, let it read its noise from arrays.

    Also returns the function and the generator's key for each of those arrays.
    """
    draws: list[tuple[str, int]] = []

    def from_array(match: re.Match[str]) -> str:
        draws.append((match[1], zlib.crc32(f"{name} {len(draws)}".encode())))
        return f"_noise{len(draws) - 1}[_idx - _first]"

    code = _DOUBLE.sub(r"float(\1)", "\n".join(lines))
    return (_DRAW.sub(from_array, code) if name else code), draws


class TunedCodeObject(CPPStandaloneCodeObject):
    templater = CPPStandaloneCodeObject.templater.derive("circuit.engine", env_globals={"vectorise": vectorise})


class TunedDevice(CPPStandaloneDevice):
    def code_object_class(self, codeobj_class: type | None = None, fallback_pref: str | None = None) -> type:
        return codeobj_class or TunedCodeObject

    def generate_makefile(self, writer: CPPWriter, *arguments: Any, **options: Any) -> None:
        """Compile two files in place of forty: most of a build is spent parsing the same headers."""
        units: dict[str, list[str]] = {
            "loop.cpp": [],
            "setup.cpp": ['#pragma GCC optimize("O1")', "#include <cstdlib>", _ALIGNED],
        }
        for k, name in enumerate(sorted(writer.source_files)):
            # Each code object's helpers have the same names, so each needs a namespace of its own.
            source = Path(writer.project_dir, name).read_text()
            if name.startswith("code_objects"):
                source = source.replace("namespace {", f"namespace unit_{k} {{", 1)
                source = source.replace("using namespace brian;", f"using namespace brian; using namespace unit_{k};")
            else:
                source = f'#include "{name}"'
            units["loop.cpp" if name.startswith(("code_objects", "network")) else "setup.cpp"].append(source)
        writer.source_files.clear()
        for name, sources in units.items():
            writer.write(name, "\n".join(sources))
        super().generate_makefile(writer, *arguments, **options)


def activate(stock: bool, flags: list[str]) -> None:
    """Select the device for this process. Stock is Brian2's own, with its own precision, flags and generator."""
    all_devices["tuned"] = TunedDevice()
    b2.set_device("cpp_standalone" if stock else "tuned", build_on_run=False)
    b2.prefs.core.stop_on_keyboard_interrupt = False  # or Ctrl+C would end a run early with status 0
    b2.device.headers += ['"hooks.h"']
    if not stock:
        b2.device.headers += ['"noise.h"']
        b2.prefs.core.default_float_dtype = np.float32
        b2.prefs.codegen.cpp.extra_compile_args_gcc = flags
