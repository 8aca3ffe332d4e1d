"""The marks that MV's mechanism leaves on a recording: how late search, where MV is high, differs from early search.

Each is a contrast within the session, from choices, times and spikes alone. So a real recording can be given the same.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from circuit.analysis.gain import DELAY
from circuit.analysis.gain.design import FEWEST_TARGETS, known
from circuit.analysis.variability import mean_correlation
from circuit.errors import InputError
from circuit.recording.recording import Recording

MARKS = {
    "reaction_time": "log ratio of the mean reaction times",
    "reaction_spread": "log ratio of their standard deviations",
    "repeats": "share of choices that repeat an error",
    "rate": "log ratio of the tuned units' rates",
    "slope": "change of their step from a failed target to an untried one, as a share of their tuning in repetition",
    "fano_factor": "log ratio of their Fano factors",
    "noise_correlation": "change of the mean noise correlation",
}
FEWEST = 5  # trials in each state


def signer(recording: Recording) -> Callable[[np.ndarray], dict[str, float]]:
    """A function that gives the `MARKS` from the units at some positions, in the second before the stimulus.

    Late search follows two errors or more. It is set against a problem's first trial, or for the slope its second.
    """
    recording.require("problem", "choice", "reward", "stimulus_time", "choice_time")
    trials = recording.trials
    if (targets := int(trials["choice"].max()) + 1) < FEWEST_TARGETS:
        raise InputError(f"Mechanisms are told apart in late search, which needs {FEWEST_TARGETS} targets or more.")
    state, counts = known(trials, targets), DELAY.count(recording)
    made = (trials["choice"] >= 0).to_numpy() & np.isfinite(counts).all(axis=1)
    found, searching = state.rewards > 0, made & ~state.rewards.any(axis=1)
    first, second, late = (searching & each for each in (state.errors == 0, state.errors == 1, state.errors >= 2))
    repeating = made & found.any(axis=1)
    if min(each.sum() for each in (first, second, late, repeating)) < FEWEST:
        return lambda units: dict.fromkeys(MARKS, np.nan)
    reaction = (trials["choice_time"] - trials["stimulus_time"]).to_numpy()
    behaviour = {
        "reaction_time": np.log(reaction[late].mean() / reaction[first].mean()),
        "reaction_spread": np.log(reaction[late].std(ddof=1) / reaction[first].std(ddof=1)),
        "repeats": (state.chosen & state.failed)[late].any(axis=1).mean(),
    }

    # Repetition gives each unit's tuning, so that nothing in search is selected on.
    tuning, left = _explained(counts[repeating], found[repeating])
    tuning -= tuning.mean(axis=0)
    noise = np.maximum(left.var(axis=0), 0.1)
    weight = np.maximum(np.square(tuning).sum(axis=0) / noise - targets * (targets - 1) / repeating.sum(), 1e-9)
    noises, means = {}, {}
    for name, rows in {"first": first, "late": late}.items():
        _, noises[name] = _explained(counts[rows], np.column_stack([np.ones(rows.sum()), state.failed[rows]]))
        means[name] = counts[rows].mean(axis=0)

    def step(rows: np.ndarray, units: np.ndarray) -> float:
        expected = -1.0 * state.failed[rows] @ tuning[:, units]
        expected -= expected.mean(axis=0)
        return float((expected * counts[np.ix_(rows, units)] / noise[units]).sum() / (expected**2 / noise[units]).sum())

    def marks(units: np.ndarray) -> dict[str, float]:
        share = weight[units] / np.maximum(means["first"][units], 1)
        rate = {name: share @ each[units] for name, each in means.items()}
        fano = {name: share @ np.square(noises[name][:, units]).mean(axis=0) / rate[name] for name in rate}
        together = {name: mean_correlation(pd.DataFrame(each[:, units])) for name, each in noises.items()}
        return behaviour | {
            "rate": np.log(rate["late"] / rate["first"]),
            "slope": step(late, units) - step(second, units),
            "fano_factor": np.log(fano["late"] / fano["first"]),
            "noise_correlation": together["late"] - together["first"],
        }

    return marks


def _explained(counts: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and the residuals scaled so that their mean square has no bias."""
    coefficients, _, rank, _ = np.linalg.lstsq(columns.astype(float), counts)
    return coefficients, (counts - columns @ coefficients) * np.sqrt(len(counts) / max(len(counts) - rank, 1))
