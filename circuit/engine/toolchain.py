"""The compiler, its flags and the processor: all that a built program depends on besides its source."""

import os
import platform
import shlex
import shutil
import subprocess
from importlib.metadata import version

from circuit.errors import InputError


def flags() -> list[str]:
    """The tuned engine's flags. `CIRCUIT_CXXFLAGS` come last, so they win."""
    wide = ["-mprefer-vector-width=512"] if platform.machine() == "x86_64" else []
    own = shlex.split(os.environ.get("CIRCUIT_CXXFLAGS", ""))
    return ["-w", "-std=c++17", "-O3", "-ffast-math", "-march=native", *wide, *own]


def fingerprint() -> str:
    """Changes whenever a cached program might no longer be what a fresh build gives."""
    compiler = shlex.split(os.environ.get("CXX", "g++"))
    for tool in (compiler[0], "make"):
        if not shutil.which(tool):
            raise InputError(
                f"The rate and spiking levels need a C++ compiler and make, and {tool!r} was not found. "
                "Install them (Debian or Ubuntu: apt install g++ make; macOS: xcode-select --install) or set CXX. "
                "The equations level and all analyses work without them."
            )
    # The predefined macros name the compiler's version and each instruction set of this processor.
    probe = subprocess.run(
        [*compiler, *flags(), "-dM", "-E", "-x", "c++", os.devnull], capture_output=True, text=True, check=False
    )
    if probe.returncode:
        raise InputError(
            f"The C++ compiler {compiler[0]!r} does not work. Check CXX and CIRCUIT_CXXFLAGS.\n{probe.stderr}"
        )
    return "\n".join([version("brian2"), platform.platform(), *flags(), *sorted(probe.stdout.splitlines())])
