"""Run a blueprint as one compiled standalone program."""

import hashlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np

from circuit.engine import cache, toolchain
from circuit.engine.blueprint import Blueprint, Values
from circuit.errors import CircuitError, unknown


@dataclass(frozen=True)
class Run:
    """A finished run. Its files last until the `execute` block ends."""

    folder: Path
    variables: dict[str, tuple[str, int, str]]

    def __getitem__(self, key: str) -> np.ndarray:
        """The final value of an "object.variable"."""
        dtype, size, file = self.variables[key]
        if (self.folder / file).stat().st_size != size * np.dtype(dtype).itemsize:
            raise CircuitError(f"The simulation could not write its results in {self.folder}. Is the disk full?")
        return np.fromfile(self.folder / file, dtype)

    @property
    def events(self) -> Path:
        """What the code streamed: pairs of label and step, as uint32."""
        return self.folder / "events"

    @property
    def seconds(self) -> float:
        """The wall time of the simulation loop alone."""
        return float((self.folder / "last_run_info.txt").read_text().split()[0])


@contextmanager
def execute(
    blueprint: Blueprint,
    values: Values,
    seed: int,
    stock: bool = False,
    on_progress: Callable[[int], None] = lambda done: None,
) -> Iterator[Run]:
    """Build the program unless it is cached, and run it. `stock` uses plain Brian2 standalone."""
    with tempfile.TemporaryDirectory(prefix="circuit-") as scratch:
        folder = Path(scratch) / "program"
        cache.fetch(_key(blueprint, stock), partial(_build, blueprint, stock), folder)
        run = Run(folder / "results", json.loads((folder / "variables.json").read_text()))
        run.folder.mkdir()
        for key, value in values.items():
            if key not in run.variables:
                raise unknown("variable", key, run.variables)
            dtype, size, _ = run.variables[key]
            np.broadcast_to(value, size).astype(dtype).tofile(folder / key)
        _launch(["./main", *(f"{key}=./{key}" for key in values)], folder, seed, on_progress)
        # Fast maths lets the compiler assume finite numbers, so the check is made here.
        if broken := [key for key in run.variables if not np.isfinite(run[key]).all()]:
            raise CircuitError(f"The simulation blew up: {', '.join(broken)} did not stay finite. Check the equations.")
        yield run


def _key(blueprint: Blueprint, stock: bool) -> str:
    digest = hashlib.sha256(f"{stock} {toolchain.fingerprint()}".encode())
    digest.update(json.dumps(asdict(blueprint), default=lambda a: hashlib.sha256(a.tobytes()).hexdigest()).encode())
    here = Path(__file__).parent
    for source in sorted([*here.glob("*.py"), *here.glob("templates/*")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:24]


def _build(blueprint: Blueprint, stock: bool, entry: Path) -> None:
    work = entry / "work"
    work.mkdir()
    log = work / "build.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-m", "circuit.engine.builder"],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=work,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # the builder ends its whole group, compilers too, when the pipe closes
        ) as builder,
    ):
        assert builder.stdin
        pickle.dump((blueprint, stock, toolchain.flags()), builder.stdin)
        builder.stdin.flush()
        if builder.wait():
            cause = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise CircuitError(f"The build failed: {cause}\nIts log is {log}")
    for name in ("main", "static_arrays", "variables.json"):
        (work / name).rename(entry / name)
    shutil.rmtree(work)


def _launch(command: list[str], folder: Path, seed: int, on_progress: Callable[[int], None]) -> None:
    complaints = []
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"CIRCUIT_SEED": str(seed)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as program:
        assert program.stdout
        try:
            for line in program.stdout:
                if line.strip().isdigit():
                    on_progress(int(line))
                else:
                    complaints.append(line.strip())
        except BaseException:
            program.kill()
            raise
    if program.returncode or complaints:
        cause = " ".join(complaints[:3]) or signal.strsignal(abs(program.returncode))
        raise CircuitError(f"The simulation stopped early: {cause}. Check the memory, and the disk that TMPDIR names.")
