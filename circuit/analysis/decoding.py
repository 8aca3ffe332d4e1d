"""How well each area's units, together, tell the model's variables and the choice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from circuit.analysis.ridge import FOLDS, ridge_decode
from circuit.recording.recording import Recording
from circuit.tasks.pst import TARGETS

__all__ = ["decode", "ridge_decode"]

VALUES = {f"Q{target}": f"q_{target}" for target in range(TARGETS)} | {"MV": "mv"}
WINDOWS = {
    "values": ("stimulus_time", -0.5, 0.5),
    "RPE": ("feedback_time", 0.0, 0.5),
    "choice": ("choice_time", -0.5, 0.0),
}
PHASES = ("all", "search", "repetition")
ROTATIONS = 19  # an unrelated variable beats the best of 19 about once in 20
FEWEST_TRIALS = 40
COLUMNS = ["area", "phase", "variable", "measure", "score", "chance", "units", "trials", "note"]


def decode(recording: Recording, latents: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Decode each Q, MV, RPE and the choice from each area of one problem-solving session.

    Q and MV come from 0.5 s either side of `stimulus_time`, RPE from the 0.5 s after `feedback_time`, and the choice
    from the 0.5 s before `choice_time`. Folds hold whole, contiguous problems. Omissions are left out.

    Parameters
    ----------
    recording
        One session, with spike times. A variable whose time column is absent gets a note instead of a score.
    latents
        A row per trial, with `q_0` to `q_3`, `mv` and `rpe`.
    seed
        Chooses the rotations that give `chance`.

    Returns
    -------
    pandas.DataFrame
        A row per `area`, `phase` (all, search or repetition) and `variable` (Q0 to Q3, MV, RPE, choice). `score` is
        the `measure` on held-out trials: Pearson's r, or balanced accuracy for the choice. `chance` is the best score
        of 19 rotations of the variable against the counts. Where `score` is NaN, `note` says why.
    """
    recording.require("problem", "phase", "choice")
    trials, rng = recording.trials, np.random.default_rng(seed)
    choice, problem, areas = trials["choice"].to_numpy(), trials["problem"].to_numpy(), recording.units["area"]
    targets = {
        "values": {name: latents[column].to_numpy(float) for name, column in VALUES.items()},
        "RPE": {"RPE": latents["rpe"].to_numpy(float)},
        "choice": {"choice": choice},
    }
    rows = []
    for kind, (align, start, stop) in WINDOWS.items():
        timed = align in trials
        counts = recording.count(align, start, stop) if timed else np.full((len(trials), len(areas)), np.nan)
        for area in areas.unique():
            local = counts[:, (areas == area).to_numpy()]
            usable = (choice >= 0) & np.isfinite(local).any(axis=1)
            for phase in PHASES:
                keep = usable if phase == "all" else usable & (trials["phase"] == phase).to_numpy()
                labels = {"area": area, "phase": phase, "units": local.shape[1], "trials": keep.sum()}
                for row in _scores(local[keep], {k: v[keep] for k, v in targets[kind].items()}, problem[keep], rng):
                    rows.append(labels | row | ({} if timed else {"note": f"no {align} column"}))
    return pd.DataFrame(rows, columns=COLUMNS)


def _scores(
    counts: np.ndarray, variables: dict[str, np.ndarray], problem: np.ndarray, rng: np.random.Generator
) -> Iterator[dict]:
    categorical, trials = "choice" in variables, len(counts)
    measure = "balanced accuracy" if categorical else "r"
    if trials < FEWEST_TRIALS or len(set(problem)) < FOLDS:
        yield from ({"variable": name, "measure": measure, "note": "too few trials"} for name in variables)
        return
    values = np.column_stack(list(variables.values()))
    targets = (values == np.unique(values)).astype(float) if categorical else values
    shifts = np.append(0, rng.choice(np.arange(trials // 10, trials - trials // 10), ROTATIONS, replace=False))
    rotated = targets[(np.arange(trials)[:, None] + shifts) % trials]
    predicted = ridge_decode(counts, rotated.reshape(trials, -1), problem).reshape(rotated.shape)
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
