"""Ten features of a unit's firing that depend on no task's rules, and how well they give a set of units away."""

import numpy as np
import pandas as pd

from experiments._data import real_data

TRIALS, LEAST_RATE = 300, 1.0  # as for the monkey's units, since the estimates depend on both
BIN, SHORT = 0.05, 0.0105  # s
AREAS = ("ACC", "DLPFC")


def monkey():
    return pd.read_csv(real_data("monkey_two_step", "unit_features.csv"))


def features(recording):
    """A row for each cortical unit that fires at 1 Hz or more, on the index of `recording.units`."""
    trials = recording.trials.dropna(subset=["stimulus_time", "feedback_time"]).head(TRIALS)
    edges = trials[["stimulus_time", "feedback_time"]].to_numpy().T[..., None] + BIN * np.arange(-10, 21) - 0.00025
    span, rewarded = (edges.min() - 0.5, edges.max()), (trials["reward"] > 0).to_numpy(float)
    rows = {}
    for place in np.flatnonzero(recording.units["area"].isin(AREAS)):
        train = recording.spikes[place]
        counts = np.diff(np.searchsorted(train, edges)).astype(float)
        if counts.mean() / BIN >= LEAST_RATE:
            intervals = np.diff(train[slice(*np.searchsorted(train, span))])
            rows[place] = _of_intervals(intervals) | _of_counts(*counts, rewarded)
    table = pd.DataFrame.from_dict(rows, orient="index").fillna(0)
    return table.assign(area=recording.units["area"])


def _of_intervals(intervals):
    return {
        "cv2": 2 * np.mean(np.abs(np.diff(intervals)) / (intervals[1:] + intervals[:-1])),
        "bursts": np.mean(intervals < SHORT) / (1 - np.exp(-SHORT / intervals.mean())),  # against a Poisson cell's
    }


def _of_counts(at_stimulus, at_feedback, rewarded):
    """Both are trials by bins, from 0.5 s before their event to 1 s after."""
    before, after = at_feedback[:, :10].sum(axis=1), at_feedback[:, 12:22].sum(axis=1)
    noise = at_stimulus - at_stimulus.mean(axis=0)
    with np.errstate(all="ignore"):
        by_lag = np.array([np.mean(noise[:, lag:] * noise[:, :-lag]) for lag in range(1, 11)]) / noise.var()
        return {
            "rate": (at_stimulus.mean() + at_feedback.mean()) / 2 / BIN,
            "fano": before.var() / before.mean(),
            "drift": np.corrcoef(before[:-1], before[1:])[0, 1],
            "fast_autocorrelation": by_lag[:2].mean(),
            "slow_autocorrelation": by_lag[5:].mean(),
            "stimulus_modulation": _modulation(at_stimulus),
            "feedback_modulation": _modulation(at_feedback),
            "reward_coding": abs(np.corrcoef(after, rewarded)[0, 1]),
        }


def _modulation(counts):
    """How far the mean response moves, as a share of the rate. Odd and even trials share it, but not their noise."""
    shared = np.cov(counts[0::2].mean(axis=0), counts[1::2].mean(axis=0))[0, 1]
    return np.sqrt(shared.clip(0)) / counts.mean()


def suspicion(ours, real):
    """The AUC of a cross-validated forest that tells the two apart, and its chance for each of ours to be ours."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    units = pd.concat([ours[real.columns], real])
    units["area"] = units["area"] == AREAS[0]
    synthetic = np.arange(len(units)) < len(ours)
    forest = RandomForestClassifier(200, min_samples_leaf=3, class_weight="balanced", random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    chance = cross_val_predict(forest, units, synthetic, cv=folds, method="predict_proba")[:, 1]
    return roc_auc_score(synthetic, chance), chance[synthetic]
