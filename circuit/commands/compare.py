"""`circuit.compare`: control beside manipulation, over seeds."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.behaviour.models import Model
from circuit.analysis.comparison import CONTROL, contrast, measure
from circuit.commands.parallel import simulate_each
from circuit.errors import InputError, unknown
from circuit.outputs import atomic_folder, check_writable, write_json, write_table
from circuit.report import comparison
from circuit.report.page import write_report
from circuit.simulation.config import Config, resolve

MOST_SEEDS = 1000


@dataclass(frozen=True)
class Comparison:
    """`runs` has a row per condition and seed; `table` has each measure's mean and change, with 95% intervals."""

    runs: pd.DataFrame
    table: pd.DataFrame
    configs: dict[str, Config]

    def plot(self, measure: str, ax: Axes | None = None) -> Axes:
        """One measure in each condition."""
        if measure not in set(self.table["measure"]):
            raise unknown("measure", measure, self.table["measure"].unique())
        return comparison.plot_measure(self.runs, self.table, measure, ax)

    def write(self, out: str | os.PathLike) -> None:
        """Write runs.csv, comparison.csv, conditions.json, report.html and figures/."""
        base = self.configs[CONTROL]
        lead = f"{self.runs['seed'].nunique()} seeds of {base.trials} trials: task {base.task}, {base.level} level."
        with atomic_folder(os.fspath(out)) as folder:
            write_table(self.runs, folder / "runs.csv")
            write_table(self.table, folder / "comparison.csv")
            write_json({name: each.model_dump() for name, each in self.configs.items()}, folder / "conditions.json")
            write_report(folder, "A circuit experiment", comparison.sections(self.runs, self.table), lead)


def compare(
    conditions: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    seeds: int = 5,
    model: str | Model | None = None,
    out: str | os.PathLike | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Comparison:
    """Simulate a control and one or more manipulated conditions on the same seeds, using all cores.

    Parameters
    ----------
    conditions
        For each condition's name, the arguments of `simulate` that differ from the control.
        Without it, the one condition is `settings`, and the control is `settings` without their manipulations.
    seeds
        How many seeds, counted up from `seed`.
    model
        The model that is fitted to two-step sessions.
    out
        A folder for the tables and the report.
    **settings
        As for `simulate`: `task`, `level`, `trials`, `seed`, `preset`, `config`, `set`, `silence`, `clamp_mv` and
        `manipulations`.
    """
    if not 2 <= seeds <= MOST_SEEDS:
        raise InputError(f"An interval over seeds needs 2 to {MOST_SEEDS} seeds, not {seeds}.")
    base = resolve(**settings)
    if conditions:
        if CONTROL in conditions:
            raise InputError(f"The name {CONTROL!r} is taken by the shared settings. Rename that condition.")
        configs = {CONTROL: base} | {name: resolve(config=base, **changes) for name, changes in conditions.items()}
    elif base.all_manipulations():
        freed = {"manipulations": ()} | ({"clamp_mv": None} if base.task == "pst" else {})
        name = ", ".join(each.label for each in base.all_manipulations())
        configs = {CONTROL: resolve(config=base, set=freed), name: base}
    else:
        raise InputError("There is nothing to compare with the control. Add a manipulation, such as --silence VTA.")
    if out is not None:
        check_writable(os.fspath(out), folder=True)
    places = pd.MultiIndex.from_product([configs, range(base.seed, base.seed + seeds)], names=["condition", "seed"])
    sessions = [resolve(config=configs[name], seed=int(seed)) for name, seed in places]
    measured = simulate_each(sessions, partial(measure, task=base.task, model=model), progress)
    runs = pd.DataFrame(measured, index=places).reset_index()
    result = Comparison(runs, contrast(runs), configs)
    if out is not None:
        result.write(out)
    return result
