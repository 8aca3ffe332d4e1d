"""Analyse the units of one recording or many."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from circuit.analysis.behaviour.plan import ModelLike
from circuit.analysis.finding import FindingLike, find_findings
from circuit.analysis.measures import MeasureLike, find_measures
from circuit.analysis.nulls import find_null
from circuit.analysis.units.column_design import regressor_list
from circuit.analysis.units.sessions import prepare_sessions
from circuit.analysis.windows import chosen_window
from circuit.commands.analyze_result import Analysis
from circuit.errors import InputError
from circuit.outputs import check_writable
from circuit.recording.columns import ColumnMapping
from circuit.recording.filters import Filters
from circuit.recording.load import load_all
from circuit.recording.reading import Reading, TrialTable
from circuit.recording.sources import Source, listed
from circuit.report.coding import CodingFound
from circuit.report.groups import Groups
from circuit.report.timecourse import TimeCourses
from circuit.tasks.task import TaskLike


def analyze(
    data: Source | Iterable[Source],
    *,
    out: str | Path | None = None,
    task: TaskLike = None,
    model: ModelLike = None,
    set: Mapping[str, Any] | None = None,
    analyses: FindingLike | Iterable[FindingLike] = (),
    by: str | None = None,
    measures: MeasureLike | Iterable[MeasureLike] = (),
    regressors: str | Sequence[str] | None = None,
    align: str | None = None,
    window: tuple[float, float] | None = None,
    null: str | None = None,
    seed: int = 0,
    glm: bool = False,
    columns: ColumnMapping | None = None,
    trial_table: TrialTable = None,
    sampling_rate: float | None = None,
    keep_units: Filters = (),
    keep_trials: Filters = (),
    progress: bool | None = None,
) -> Analysis:
    """Test what each unit codes, compare the areas, and test the model's predictions.

    Parameters
    ----------
    data
        One recording or many, to pool: files, folders, a cohort's folder, or Recordings.
    out
        A folder for the tables and the report.
    task, model, set
        The task, the model that is fitted to the choices, and values to hold, as for `fit`.
    analyses
        Further `Finding` classes to work out from the units.
    by, measures
        A trial column that sorts whole sessions into groups, which are then compared with subjects as the cases; and
        measures of your own to compare, as for `compare`.
    regressors
        Trial columns to regress on, as a list or joined by commas; or a formula, such as
        "reward * C(side) + lag(reward)". By default, the task's model is fitted and its variables are used.
    align, window
        A time column, and the (start, stop) seconds around it in which spikes are counted. With regressors the
        default is the 0.5 s after `feedback_time`. Without them, each unit's preferred window is searched for.
    null
        "circular" (the default), "linear", "sessions", "resimulated" or "shuffle".
    seed
        For the null's draws and the subsamples.
    glm
        Whether the time course uses a Poisson GLM rather than least squares.
    columns, trial_table, sampling_rate, keep_units, keep_trials
        How to read the data, as for `load`. With several recordings, `trial_table` may be a list of one for each.
    progress
        Whether to show progress. By default, only for long work.

    Examples
    --------
    >>> import numpy as np, pandas as pd, circuit
    >>> rng = np.random.default_rng(0)
    >>> trials = pd.DataFrame({"reward": rng.integers(2, size=200)})
    >>> units = pd.DataFrame({"unit": ["a"], "area": ["ACC"]})
    >>> recording = circuit.Recording(trials, units, counts=rng.poisson(3 + 4 * trials))
    >>> circuit.analyze(recording, regressors="reward").units[["unit", "variable", "p"]]
      unit variable      p
    0    a   reward  0.005
    """
    sources, reading = listed(data), Reading.of(columns, trial_table, sampling_rate, keep_units, keep_trials)
    settings = regressor_list(regressors), chosen_window(align, window), find_null(null)
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give one of 0 or more.")
    if out is not None:
        check_writable(
            out,
            folder=True,
            inputs=[*sources, *reading.files],
            writes=["units.csv", "proportions.csv", "areas.csv", "summary.json"],
        )
    further, own = find_findings(analyses), find_measures(measures)
    sessions = prepare_sessions(load_all(sources, reading), *settings, seed, model, task, set)
    usual: list = [Groups, *(sessions[0].plan.findings or [CodingFound]), TimeCourses]
    result = Analysis(sessions, glm, progress, usual, further, by, own)
    if by is not None:
        _ = result.groups  # refuses a column that makes none, before any long work
    if out is not None:
        result.write(out)
    return result
