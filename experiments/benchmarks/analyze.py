"""Whole commands on problem-solving recordings, from the NWB file to the report or the tables, beside release 0.1.0.

The release is taken from the repository's history. It writes the input files, so that both can read them. Its
controlled design has fewer controls and one variable fewer. The command shares its work among the cores, so each race
is run on two cores, and the first also on one.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.benchmarks._harness import command, cores, race

RELEASE = "96264df"
ROOT = Path(__file__).parents[2]
PLANT = """
from experiments._planted import behaviour, model_cells
model_cells(behaviour(600), 20).save("small.nwb")
model_cells(behaviour(1000), 167).save("large.nwb")
for seed in range(50):
    model_cells(behaviour(400, seed), 4, seed).save(f"session{seed}.nwb")
"""
SMALL = "`analyze`, 120 units × 600 trials"
WORK = {
    SMALL: ["analyze", "small.nwb"],
    "`analyze`, 1,002 units × 1,000 trials": ["analyze", "large.nwb"],
    "`analyze`, 50 sessions of 24 units × 400 trials": ["analyze", *(f"session{seed}.nwb" for seed in range(50))],
    "`export` to tables, 120 units × 600 trials": ["export", "small.nwb"],
}


def run():
    with TemporaryDirectory() as folder:
        release = Path(folder, "release")
        command("git", "clone", "--quiet", "--no-checkout", ROOT, release)
        command("git", "-C", release, "checkout", "--quiet", RELEASE)

        def python(source, count, *arguments):
            threads = {f"{library}_NUM_THREADS": str(count) for library in ("OMP", "OPENBLAS", "MKL")}
            environment = os.environ | threads | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}
            with cores(count):
                subprocess.run(
                    [sys.executable, *arguments], cwd=folder, env=environment, check=True, capture_output=True
                )

        def circuit(source, count, arguments):
            with TemporaryDirectory(dir=folder) as out:
                python(source, count, "-m", "circuit", *arguments, "--out", Path(out, "out"))

        python(release, 1, "-c", PLANT)
        for source in (ROOT, release):
            circuit(source, 1, WORK[SMALL])  # compiles, and leaves the bytecode that an install has
        for work, count in [*((work, 2) for work in WORK), (SMALL, 1)]:
            sources = {"circuit": ROOT, "0.1.0": release}
            yield race(
                work + ", one core" * (count == 1),
                {name: partial(circuit, source, count, WORK[work]) for name, source in sources.items()},
                agree=None,
                targets={"0.1.0": 2},
                repeats=3 if count == 2 and work in list(WORK)[:2] else 1,
                warm_up=False,
            )
