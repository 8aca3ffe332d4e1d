"""Poisson cells with known tuning, on behaviour from the equations: the ground truth that analyses are scored on."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from circuit.agents.pst import ValueModel, play
from circuit.recording.recording import Recording
from circuit.tasks.pst import ProblemSolvingTask


def behaviour(trials: int, seed: int = 0, **model: float) -> pd.DataFrame:
    """Problem-solving trials with their times and the model's variables. Keywords set the model's parameters."""
    rng, task = np.random.default_rng(seed), ProblemSolvingTask()
    played = play(task, ValueModel.parse(model), trials, rng)
    times = task.times(task.durations(trials), rng.uniform(0.2, 0.6, trials), np.full(trials, True))
    return pd.concat([times, played], axis=1)


def drift(trials: int, units: int, rng: np.random.Generator, size: float = 0.3, memory: float = 50) -> np.ndarray:
    """Gains around one, trials by units, whose logarithm has SD `size` and forgets over `memory` trials."""
    keep = np.exp(-1 / memory)
    steps = rng.standard_normal((trials, units))
    steps[1:] *= np.sqrt(1 - keep**2)
    return np.exp(size * lfilter([1], [1, -keep], steps, axis=0) - size**2 / 2)


def cells(rate: pd.Series | np.ndarray, units: int) -> np.ndarray:
    """One rate for each trial, as trials by that many units."""
    return np.tile(np.asarray(rate, float)[:, None], units)


def planted(
    trials: pd.DataFrame,
    before: Mapping[tuple[str, str], np.ndarray],
    after: Mapping[tuple[str, str], np.ndarray] | None = None,
    seed: int = 0,
    name: str = "planted",
) -> Recording:
    """A recording of Poisson cells, whose trials keep none of the model's variables.

    Parameters
    ----------
    before
        For each (area, population), rates in Hz, trials by units, from the start of a trial to its feedback.
    after
        The rates from the feedback to the end of the trial, for the populations in which they differ.
    """
    rng = np.random.default_rng(seed)
    start, stop = trials["start_time"].to_numpy(), trials["stop_time"].to_numpy()
    feedback = trials["feedback_time"].fillna(trials["stop_time"]).to_numpy()
    starts, lengths = np.append(start, feedback), np.append(feedback - start, stop - feedback)
    spikes, units = [], []
    for key, rates in before.items():
        for rate in np.vstack([rates, (after or {}).get(key, rates)]).T:
            period = np.repeat(np.arange(len(starts)), rng.poisson(np.maximum(rate, 0) * lengths))
            spikes.append(np.sort(starts[period] + lengths[period] * rng.random(len(period))))
            units.append((len(units), *key))
    seen = trials.filter(regex="_time$|^(subject|session|problem|target|phase|choice|reward|outcome|common|forced)$")
    return Recording(seen, pd.DataFrame(units, columns=["unit", "area", "population"]), tuple(spikes), name=name)


def model_cells(trials: pd.DataFrame, units: int = 20, seed: int = 0) -> Recording:
    """`units` cells of each kind that the model predicts and of each kind that passes for one, in ACC and DLPFC."""
    rng = np.random.default_rng(seed)
    target = np.arange(units) % 4
    values, updated = (trials[[f"{name}_{each}" for each in target]].to_numpy() for name in ("q", "q_after"))
    before = {
        ("ACC", "mv"): cells(5 + 40 * trials["mv"], units),
        ("ACC", "rpe"): np.full((len(trials), units), 20.0),
        ("ACC", "phase"): cells(5 + 10 * (trials["phase"] == "search"), units),
        ("ACC", "drift"): 10 * drift(len(trials), units, rng),
        ("DLPFC", "value"): 5 + 20 * values,
        ("DLPFC", "choice"): 5 + 10.0 * (trials[["choice"]].to_numpy() == target),
    }
    after = {
        ("ACC", "mv"): cells(5 + 40 * trials["mv_after"], units),
        ("ACC", "rpe"): cells(20 + 20 * trials["rpe"].fillna(0), units),
        ("DLPFC", "value"): 5 + 20 * updated,
    }
    return planted(trials, before, after, seed)
