"""The whole `circuit analyze` command on problem-solving recordings, from the NWB file to the report.

Ten times the trials, or the units, should take at most twelve times as long.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments._planted import behaviour, model_cells
from experiments.benchmarks._harness import CIRCUIT, command, race

SIZES = [(600, 120), (6000, 120), (600, 1200), (1000, 552)]
KINDS = 6  # of planted cell


def run():
    with TemporaryDirectory() as folder:
        contenders = {}
        for trials, units in SIZES:
            file = model_cells(behaviour(trials), units // KINDS).save(Path(folder, f"{trials}-{units}.nwb"))
            work = partial(command, CIRCUIT, "analyze", file, "--out", file.with_suffix(""))
            contenders[f"{trials:,} trials × {units:,} units"] = work
        yield race("circuit analyze", contenders, agree=None, repeats=1, warm_up=False)
