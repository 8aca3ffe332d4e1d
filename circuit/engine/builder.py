"""The child process that builds a program, so that the caller's own Brian2 state is never touched."""

import json
import os
import pickle
import shutil
import signal
import sys
import threading
import traceback
from pathlib import Path

import brian2 as b2
import numpy as np

from circuit.engine.assemble import assemble
from circuit.engine.blueprint import Blueprint
from circuit.engine.device import activate


def build(blueprint: Blueprint, stock: bool, flags: list[str]) -> None:
    """Compile `main` in the working directory, and list its variables in `variables.json`."""
    activate(stock, flags)
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = [f"-j{os.cpu_count()}"]
    for header in (Path(__file__).parent / "templates").glob("*.h"):
        shutil.copy(header, ".")
    network = assemble(blueprint)
    b2.device.insert_code("main", "brian::_random_generators[0].seed(circuit::seed());")
    network.run(blueprint.duration * b2.second, namespace={})
    b2.device.insert_code("main", "circuit::events().flush();")
    b2.device.build(directory=".", run=False)
    variables = {
        f"{variable.owner.name}.{variable.name}": (
            np.dtype(variable.dtype).str,
            1 if variable.scalar else len(network[variable.owner.name]),
            b2.device.get_array_filename(variable),
        )
        for name in blueprint.objects
        for variable in network[name].variables.values()
        if variable in b2.device.arrays and not variable.read_only and variable.owner.name == name
        if not variable.name.startswith("_")
    }
    Path("variables.json").write_text(json.dumps(variables))


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns only once the parent has closed the pipe or died
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    request = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        build(*request)
    except Exception as error:
        traceback.print_exc()
        sys.exit(" ".join(str(error.__cause__ or error).split()))  # the parent quotes the last line
