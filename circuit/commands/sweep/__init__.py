"""`circuit.sweep`: a grid of simulations, on local cores or a Dask cluster."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from circuit.analysis.sweeps import effects
from circuit.commands.sweep.batch import SweepError as SweepError
from circuit.commands.sweep.batch import claimed, complete, raise_failures
from circuit.commands.sweep.grid import expand
from circuit.commands.sweep.table import TABLE
from circuit.errors import InputError
from circuit.outputs import atomic_folder, write_table
from circuit.ownership import SWEEP
from circuit.page.document import write_report
from circuit.parameters import read_settings
from circuit.recording.cohorts import PLAN
from circuit.report import sweep as report


def sweep(
    file: str | Path | Mapping[str, Any],
    out: str | Path,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Simulate every combination of conditions, parameters and seeds that is not yet in `out`.

    Parameters
    ----------
    file
        A TOML file, or a mapping of the same form: a simulation's settings, with any of `seeds`, `grid`,
        `conditions`, `measures`, `coding`, `fit` and `analyze`.
    out
        The folder for runs.csv, effects.csv, report.html, and a folder per run.
    scheduler
        The address of a Dask scheduler. By default the runs are local.
    workers
        How many local runs go at once. By default, one for each core.
    progress
        Whether to show progress. By default only long sweeps do.

    Returns
    -------
    DataFrame
        runs.csv: a row per run, with its folder, its place in the sweep and its measures.

    Raises
    ------
    SweepError
        If a run failed, once the others have finished and runs.csv is written.
    """
    runs = expand(file if isinstance(file, Mapping) else read_settings(file))
    if Path(out, PLAN).is_file():
        raise InputError(f"{out} holds a cohort. Choose another folder.")
    with claimed(runs, Path(out), scheduler, workers, ["effects.csv", "report.html"]) as folder:
        table = complete(runs, folder, scheduler, workers, progress)
        with atomic_folder(folder, kind=SWEEP) as new:
            write_table(table, new / TABLE)
            if done := int(table["status"].eq("done").sum()):
                write_table(found := effects(table), new / "effects.csv")
                lead = f"{done:,} of {len(table):,} runs are done, on {table['seed'].nunique():,} seed(s)."
                write_report(new, "A sweep", report.sections(found), lead)
    raise_failures(runs, table, folder)
    return table


def sweep_effects(runs: pd.DataFrame | str | os.PathLike) -> pd.DataFrame:
    """effects.csv: for each measure and point of a sweep, the mean and its change, with 95% intervals over seeds.

    `runs` is what `sweep` returned, or its folder. A change is from the control condition at the same place in the
    grid. Without conditions, it is from the first value of the grid's first setting.
    """
    if not isinstance(runs, pd.DataFrame) and not Path(runs, TABLE).is_file():
        raise InputError(f"{runs} has no {TABLE}. Give the folder of a sweep that has ended.")
    return effects(runs if isinstance(runs, pd.DataFrame) else pd.read_csv(Path(runs, TABLE)))


def plot_sweep(
    runs: pd.DataFrame | str | os.PathLike, measure: str, x: str | None = None, ax: Axes | None = None
) -> Axes:
    """One measure of a sweep against the setting `x`, by default the grid's first, with 95% intervals over seeds.

    The conditions, or else another setting's values, each get a line. Further settings stay at their first values.
    """
    return report.plot_effect(sweep_effects(runs), measure, x, ax)
