"""Name groups, as in `python -m experiments.impostors two_step`, to measure those again and keep the other rows."""

import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pkgutil import iter_modules

import pandas as pd

from circuit.forks import cores
from experiments import impostors
from experiments._results import RESULTS, write_results

GROUPS = [module.name for module in iter_modules(impostors.__path__) if not module.name.startswith("_")]
TEXT = [
    "An impostor is the simplest thing that could earn a verdict or a label without being what it names. Each row "
    "plants one impostor, or the true case, in independent data sets, and runs the default analysis on each.",
    "`earned` is the percentage of data sets that got the verdict, or of planted units that got the label. "
    "`standard_error` comes from the spread between data sets. An impostor should stay at or under 7%. The "
    "`bandit significant` rows are no verdict or label, and miss that: they show why a label needs p ≤ 0.025.",
]


def measure(group):
    rows = []
    with ProcessPoolExecutor(cores()) as pool:
        for trial in import_module(f"{impostors.__name__}.{group}").TRIALS:
            for earned in pool.map(trial.run, range(trial.seeds)):
                rows += [(group, *claim, 100.0 * share) for claim, share in earned.items()]
    keys = ["group", *impostors.Claim._fields]
    shares = pd.DataFrame(rows, columns=[*keys, "share"]).groupby(keys, sort=False)["share"]
    return shares.agg(data_sets="count", earned="mean", standard_error="sem").reset_index()


def main(groups):
    tables = [measure(group) for group in groups]
    if (kept := RESULTS / "impostors" / "impostors.csv").exists():
        tables.append(pd.read_csv(kept).query("group in @GROUPS and group not in @groups"))
    table = pd.concat(tables).sort_values("group", kind="stable", ignore_index=True)
    write_results("impostors", "Impostors", TEXT, {"impostors": ("How often each is earned, in percent", table)})


if __name__ == "__main__":
    main(sys.argv[1:] or GROUPS)
