"""The command line's start-up, beside an import of NumPy. The target is under 3 times as long."""

import sys
from collections.abc import Iterator

import pandas as pd

from experiments.benchmarks._harness import CIRCUIT, command, race


def run() -> Iterator[pd.DataFrame]:
    contenders = {
        '`python -c "import numpy"`': lambda: command(sys.executable, "-c", "import numpy"),
        "`circuit --help`": lambda: command(CIRCUIT, "--help"),
        "`circuit simulate --trails 5`, refused": lambda: command(CIRCUIT, "simulate", "--trails", 5, status=2),
    }
    yield race("Start and exit", contenders, agree=None, repeats=15).drop(columns="target")
