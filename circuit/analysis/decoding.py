"""How well each area's units, together, tell some variables."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from circuit.analysis.ridge import FOLDS, ridge_decode
from circuit.analysis.windows import Window
from circuit.recording.recording import Recording

ROTATIONS = 19  # an unrelated variable beats the best of 19 about once in 20
FEWEST_TRIALS = 40
COLUMNS = ["area", "phase", "variable", "measure", "score", "chance", "units", "trials", "note"]


def decode(
    recording: Recording,
    targets: Mapping[Window, dict[str, np.ndarray]],
    phases: Mapping[str, np.ndarray],
    groups: np.ndarray,
    seed: int = 0,
) -> pd.DataFrame:
    """Decode variables from each area of one session.

    Parameters
    ----------
    recording
        With spike times. A variable whose time column is absent gets a note instead of a score.
    targets
        For each window, the variables to decode from it. One named "choice" is a category, and has its own window.
    phases
        The sets of trials to decode within.
    groups
        A label for each trial. Folds hold whole, contiguous groups.
    seed
        Chooses the rotations that give `chance`.

    Returns
    -------
    pandas.DataFrame
        A row per `area`, `phase` and `variable`. `score` is the `measure` on held-out trials: Pearson's r, or balanced
        accuracy for the choice. `chance` is the best score of 19 rotations of the variable against the counts. Where
        `score` is NaN, `note` says why.
    """
    trials, areas, rng, rows = recording.trials, recording.units["area"], np.random.default_rng(seed), []
    for (align, start, stop), variables in targets.items():
        timed = align in trials
        counts = recording.count(align, start, stop) if timed else np.full((len(trials), len(areas)), np.nan)
        for area in areas.unique():
            local = counts[:, (areas == area).to_numpy()]
            for phase, among in phases.items():
                keep = among & np.isfinite(local).any(axis=1)
                labels = {"area": area, "phase": phase, "units": local.shape[1], "trials": keep.sum()}
                for row in _scores(local[keep], {k: v[keep] for k, v in variables.items()}, groups[keep], rng):
                    rows.append(labels | row | ({} if timed else {"note": f"no {align} column"}))
    return pd.DataFrame(rows, columns=COLUMNS)


def _scores(
    counts: np.ndarray, variables: dict[str, np.ndarray], groups: np.ndarray, rng: np.random.Generator
) -> Iterator[dict]:
    categorical, trials = "choice" in variables, len(counts)
    measure = "balanced accuracy" if categorical else "r"
    if trials < FEWEST_TRIALS or len(set(groups)) < FOLDS:
        yield from ({"variable": name, "measure": measure, "note": "too few trials"} for name in variables)
        return
    values = np.column_stack(list(variables.values()))
    targets = (values == np.unique(values)).astype(float) if categorical else values
    shifts = np.append(0, rng.choice(np.arange(trials // 10, trials - trials // 10), ROTATIONS, replace=False))
    rotated = targets[(np.arange(trials)[:, None] + shifts) % trials]
    predicted = ridge_decode(counts, rotated.reshape(trials, -1), groups).reshape(rotated.shape)
    scores = _balanced_accuracy(predicted, rotated) if categorical else _correlation(predicted, rotated)
    for name, score, spread in zip(variables, scores.T, np.ptp(values, axis=0), strict=True):
        found = {"score": score[0], "chance": score[1:].max(), "note": ""} if spread > 1e-6 else {"note": "constant"}
        yield {"variable": name, "measure": measure} | found


def _correlation(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    a, b = predicted - predicted.mean(axis=0), actual - actual.mean(axis=0)
    return (a * b).sum(axis=0) / np.maximum(np.sqrt((a**2).sum(axis=0) * (b**2).sum(axis=0)), 1e-300)


def _balanced_accuracy(predicted: np.ndarray, one_hot: np.ndarray) -> np.ndarray:
    chosen = predicted.argmax(axis=2)[:, :, None] == np.arange(one_hot.shape[2])
    return ((chosen * one_hot).sum(axis=0) / one_hot.sum(axis=0)).mean(axis=1, keepdims=True)
