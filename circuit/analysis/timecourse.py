"""Sliding-window regression: when in the trial each variable explains firing that the others do not."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from circuit.analysis.glm import poisson_deviances
from circuit.analysis.ols import RANK_TOLERANCE, shared_trials, standardise
from circuit.analysis.permutation import FEWEST_SPARE_TRIALS
from circuit.errors import InputError, unknown
from circuit.recording.recording import Recording

MEASURES = {"ols": "unique variance", "poisson": "CPD"}


def time_course(
    recording: Recording,
    design: pd.DataFrame,
    groups: Mapping[str, Sequence[str]],
    align: str,
    span: tuple[float, float],
    model: str = "ols",
    *,
    width: float = 0.2,
    step: float = 0.1,
) -> pd.DataFrame:
    """What each variable explains alone, for each unit and each window around an event.

    Parameters
    ----------
    recording
        One session, with spike times.
    design
        Numeric columns, a row per trial, with no intercept. Trials with a NaN are left out.
    groups
        The columns of each variable. Columns in no group are controls.
    align, span
        The time column, and the first and last second around it that windows may cover.
    model
        "ols" gives the variance that is lost without the variable, as a percentage of the counts' variance. "poisson"
        gives the coefficient of partial determination, 100 (D_reduced − D_full) / D_reduced, on a GLM's deviances.
    width, step
        The length of a window and the time between windows, in seconds. `width` is a whole number of steps.

    Returns
    -------
    pandas.DataFrame
        A row per `unit` (with its `area`), `time` (the window's middle) and `variable`, with `align` and `measure`.
        `explained` is the percentage, and `chance` is the same with the design rotated by half the session. A unit has
        no row for a window in which its count never varies, or in which it was observed on too few trials.
    """
    if model not in MEASURES:
        raise unknown("model", model, MEASURES)
    if not 0 < step <= width <= span[1] - span[0] + 1e-9 or not np.isclose(width / step, round(width / step)):
        raise InputError(f"A window ({width} s) must be a whole number of steps ({step} s) and fit in the span {span}.")
    steps, joined = int((span[1] - span[0]) / step + 1e-9), round(width / step)
    values = design.to_numpy(float)
    complete = np.isfinite(values).all(axis=1)
    bins, values = recording.binned(align, span[0] + step * np.arange(steps + 1)), values[complete]
    times = np.round(span[0] + width / 2 + step * np.arange(steps - joined + 1), 9)
    counts = sum(bins[complete, first : first + len(times)] for first in range(joined))
    counts = np.reshape(counts, (len(values), len(times) * bins.shape[2]))

    kept = np.flatnonzero(informative(counts, values.shape[1] + FEWEST_SPARE_TRIALS))
    shares = np.empty((2, len(groups), len(kept)))
    if len(kept):
        counts = counts if len(kept) == counts.shape[1] else counts[:, kept]
        reduced = [np.flatnonzero(~design.columns.isin(columns)) for columns in groups.values()]
        for index, regressors in enumerate((values, np.roll(values, len(values) // 2, axis=0))):
            shares[index] = (_unique_variance if model == "ols" else _cpd)(counts, regressors, reduced)
    window, unit = np.unravel_index(np.tile(kept, len(groups)), (len(times), bins.shape[2]))
    return (
        recording.units.iloc[unit][["unit", "area"]]
        .reset_index(drop=True)
        .assign(align=align, time=times[window], variable=np.repeat(list(groups), len(kept)), measure=MEASURES[model])
        .assign(explained=100 * shares[0].ravel().clip(0), chance=100 * shares[1].ravel().clip(0))
    )


def by_area(table: pd.DataFrame) -> pd.DataFrame:
    """The mean over units of one or more concatenated `time_course` tables, with its `sem` and count of `units`."""
    grouped = table.groupby(["area", "align", "measure", "variable", "time"], sort=False)
    means = grouped.agg(explained=("explained", "mean"), sem=("explained", "sem"), chance=("chance", "mean"))
    return means.assign(units=grouped.size()).reset_index()


def informative(counts: np.ndarray, fewest: int) -> np.ndarray:
    """Whether each column of counts varies, and was observed on at least `fewest` trials."""
    varies = np.fmax.reduce(counts, initial=-np.inf) > np.fmin.reduce(counts, initial=np.inf)
    return varies & (np.isfinite(counts).sum(axis=0) >= fewest)


def _cpd(counts: np.ndarray, design: np.ndarray, reduced: list[np.ndarray]) -> np.ndarray:
    full, *without = poisson_deviances(counts, design, [np.arange(design.shape[1]), *reduced])
    return (np.array(without) - full) / np.maximum(without, 1e-6)


def _unique_variance(counts: np.ndarray, design: np.ndarray, reduced: list[np.ndarray]) -> np.ndarray:
    shares, models = np.empty((len(reduced), counts.shape[1])), [np.arange(design.shape[1]), *reduced]
    for trials, columns in shared_trials(np.isfinite(counts)):
        own = counts if (len(trials), len(columns)) == counts.shape else counts[np.ix_(trials, columns)]
        regressors = standardise(design[trials])
        gram, moments = regressors.T @ regressors, regressors.T @ own
        total = np.einsum("tu,tu->u", own, own) - own.sum(axis=0) ** 2 / len(own)
        full, *without = (_fitted(gram[np.ix_(kept, kept)], moments[kept]) for kept in models)
        shares[:, columns] = (full - np.array(without)) / total
    return shares


def _fitted(gram: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """The sum of squares that a model explains."""
    return (np.linalg.pinv(gram, RANK_TOLERANCE**2, hermitian=True) @ moments * moments).sum(axis=0)
