"""`circuit.compare`: control beside manipulation, over seeds."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.behaviour.plan import ModelLike, fit_plan
from circuit.analysis.comparison import CONTROL, contrast, verdicts
from circuit.analysis.measures import MeasureLike, find_measures, measure
from circuit.commands.parallel import simulate_each
from circuit.errors import InputError, unknown
from circuit.outputs import atomic_folder, check_writable, write_json, write_table
from circuit.page.document import write_report
from circuit.page.notebook import card
from circuit.page.verdict import Verdict
from circuit.report import comparison
from circuit.simulation.conditions import count_seeds, vary
from circuit.simulation.config import Config, configure, resolve, task_of
from circuit.simulation.settings import Settings

MOST_SEEDS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`runs` has a row per condition and seed; `table` has each measure's mean and change, with 95% intervals."""

    runs: pd.DataFrame
    table: pd.DataFrame
    configs: dict[str, Config]

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {each.label}. {each.text}" for name, each in self.verdicts.items())

    def _repr_html_(self) -> str:
        shown = self.table[["measure", "condition", "mean", "change", "change_low", "change_high", "holm_p"]]
        return card("A circuit experiment", tables={"Means and changes": shown}, verdicts=self.verdicts)

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """For each condition, whether any measure changed from the control."""
        return verdicts(self.table)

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
    seeds: int | Sequence[int] = 5,
    model: ModelLike = None,
    measures: MeasureLike | Iterable[MeasureLike] = (),
    coding: bool = True,
    out: str | os.PathLike | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Comparison:
    """Simulate a control and one or more manipulated conditions on the same seeds, using all cores.

    Parameters
    ----------
    conditions
        For each condition's name, the arguments of `simulate` that replace the shared ones.
        Without it, the one condition is `settings`, and the control is `settings` without their manipulations.
    seeds
        How many seeds, counted up from `seed`; or a list of them.
    model
        A model to fit to each session, whose estimates are then compared too. Two-step sessions always get one.
    measures
        Functions of your own, or names such as "my_file.py:name". Each takes a `Recording`, and returns a number or a
        dict of numbers.
    coding
        Whether to analyse each session's units, for their coding, selectivity, gain and variability.
    out
        A folder for the tables and the report.
    **settings
        As for `simulate`: `task`, `agent`, `circuit`, `level`, `trials`, `seed`, `preset`, `config`, `set`, `silence`,
        `clamp_mv`, `drug`, `manipulations`, `rewire` and `edit`.
    """
    if not 2 <= (count := seeds if isinstance(seeds, int) else len(seeds)) <= MOST_SEEDS:
        raise InputError(f"An interval over seeds needs 2 to {MOST_SEEDS} seeds, not {count}.")
    shared = Settings.of_arguments(settings, "comparison")
    arms = _arms(shared, conditions) if conditions else _with_and_without(shared)
    labelled = {f"condition {name!r}": changes for name, changes in arms.items()}
    configs = dict(zip(arms, vary(shared, [labelled]), strict=True))
    base, own = configs[CONTROL], find_measures(measures)
    fitted = None if model is None else fit_plan(base.protocol).find(model)
    if out is not None:
        inputs = [each.get("config") for each in (settings, *(conditions or {}).values())]
        check_writable(
            os.fspath(out), folder=True, inputs=inputs, writes=["runs.csv", "comparison.csv", "conditions.json"]
        )
    places = pd.MultiIndex.from_product([configs, count_seeds(seeds, shared, base.seed)], names=["condition", "seed"])
    sessions = [resolve(config=configs[name], seed=int(seed)) for name, seed in places]
    measured = simulate_each(sessions, partial(measure, model=fitted, own=own, coding=coding), progress)
    runs = pd.DataFrame(measured, index=places).reset_index()
    result = Comparison(runs, contrast(runs), configs)
    if out is not None:
        result.write(out)
    return result


def _arms(shared: Settings, conditions: Mapping[str, Mapping[str, Any]]) -> dict[str, Settings]:
    if CONTROL in conditions:
        raise InputError(f"The name {CONTROL!r} is taken by the shared settings. Rename that condition.")
    arms = {name: Settings.of_arguments(changes, "comparison") for name, changes in conditions.items()}
    for name, changes in arms.items():
        if "seed" in changes.stated() or task_of(shared + changes) != task_of(shared):
            raise InputError(f"Condition {name!r} has its own seed or task, but all share these. Set them for all.")
    return {CONTROL: Settings()} | arms


def _with_and_without(shared: Settings) -> dict[str, Settings]:
    manipulated = configure(shared)
    freed = {"manipulations": ()} | ({"clamp_mv": None} if "clamp_mv" in dict(manipulated.model) else {})
    if not (name := ", ".join(each.label for each in manipulated.all_manipulations())):
        raise InputError("There is nothing to compare with the control. Add a manipulation, such as --silence VTA.")
    return {CONTROL: Settings.read(set=freed), name: Settings()}
