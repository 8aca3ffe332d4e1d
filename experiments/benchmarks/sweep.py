"""`circuit sweep` of 8 spiking runs of 200 trials: the whole command, with the circuit already built."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import circuit
from experiments.benchmarks._harness import CIRCUIT, command, cores, race

SWEEP = 'level = "spiking"\ntrials = 200\nseeds = 8\n'


def run() -> Iterator[pd.DataFrame]:
    circuit.simulate(level="spiking", trials=1)
    contenders = {"two cores": partial(sweep, 2), "one core": partial(sweep, 1)}
    yield race("8 runs", contenders, agree=str.__eq__, targets={"one core": 1.8}, repeats=3, warm_up=False)


def sweep(count: int) -> str:
    with TemporaryDirectory() as folder, cores(count):
        Path(folder, "sweep.toml").write_text(SWEEP)
        command(CIRCUIT, "sweep", Path(folder, "sweep.toml"), "--out", folder, "--workers", count)
        return Path(folder, "runs.csv").read_text()
