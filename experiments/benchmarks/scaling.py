"""The whole command `circuit simulate --level spiking`, with ten times the trials, recorded units or cells.

Memory is the peak resident size of the command or of the simulator that it starts, whichever is larger.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from experiments.benchmarks._harness import CIRCUIT, race

PAIRS = {
    "Ten times the trials (at most 12)": {"100 trials": ["--trials=100"], "1,000 trials": ["--trials=1000"]},
    "Ten times the units (at most 12)": {
        "330 units": ["--trials=100", "--set=units=150", "--set=vta_units=30"],
        "3,300 units": ["--trials=100", "--set=units=1500", "--set=vta_units=300"],
    },
    "Ten times the cells (at most 20)": {"scale 1": ["--trials=40"], "scale 10": ["--trials=40", "--set=scale=10"]},
}


def run():
    peaks = {}
    with tempfile.TemporaryDirectory() as folder:

        def simulate(name, options):
            arguments = [CIRCUIT, "simulate", "--out", Path(folder, "session.nwb"), *options]
            child = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            assert status == 0, arguments
            peaks[name] = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

        for work, sizes in PAIRS.items():
            for name, options in sizes.items():
                simulate(name, [*options, "--trials=1"])
            contenders = {name: lambda pair=(name, options): simulate(*pair) for name, options in sizes.items()}
            yield race(work, contenders, agree=None, repeats=2, warm_up=False)
    yield pd.Series(peaks, name="peak memory, MB").round().rename_axis("run").reset_index()
