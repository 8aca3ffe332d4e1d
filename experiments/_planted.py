"""Poisson cells with known tuning, on behaviour from the equations: the ground truth that analyses are scored on."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from circuit.agents.game import play
from circuit.agents.pst import ValueModel
from circuit.paradigms.problem_solving.task import ProblemSolvingTask
from circuit.recording.recording import Recording

SEEN = "_time$|^(subject|session|problem|target|phase|choice|reward|outcome|common|forced)$"


def behaviour(trials: int, seed: int = 0, task: ProblemSolvingTask | None = None, **model: float) -> pd.DataFrame:
    """Problem-solving trials with their times and the model's variables. Keywords set the model's parameters."""
    rng = np.random.default_rng(seed)
    played = play(task or ProblemSolvingTask(), ValueModel.parse(model), trials, rng)
    return timed(played, rng.uniform(0.2, 0.6, trials))


def timed(trials: pd.DataFrame, reaction: np.ndarray) -> pd.DataFrame:
    """The trials, with the times that these reaction times give."""
    task = ProblemSolvingTask()
    times = task.times(task.durations(len(trials)), reaction, np.full(len(trials), True))
    return pd.concat([times, trials.drop(columns=times.columns, errors="ignore")], axis=1)


def slower_in_search(trials: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The trials with reaction times like the circuit's: about 0.4 s in search and 0.2 s in repetition."""
    return timed(trials, np.where(trials["phase"] == "search", 0.4, 0.2) * rng.lognormal(0, 0.25, len(trials)))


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
    edges = [trials["start_time"], trials["feedback_time"].fillna(trials["stop_time"]), trials["stop_time"]]
    periods = {key: [rates, (after or {}).get(key, rates)] for key, rates in before.items()}
    return planted_between(trials, edges, periods, seed, name)


def planted_between(
    trials: pd.DataFrame,
    edges: Sequence[pd.Series],
    rates: Mapping[tuple[str, str], Sequence[np.ndarray]],
    seed: int = 0,
    name: str = "planted",
) -> Recording:
    """As `planted`, with a rate for each period between successive `edges`, which hold a time for each trial."""
    rng = np.random.default_rng(seed)
    starts, lengths = np.ravel(edges[:-1]), np.diff(edges, axis=0).ravel()
    spikes, units = [], []
    for key, periods in rates.items():
        for rate in np.vstack(periods).T:
            period = np.repeat(np.arange(len(starts)), rng.poisson(np.maximum(rate, 0) * lengths))
            spikes.append(np.sort(starts[period] + lengths[period] * rng.random(len(period))))
            units.append((len(units), *key))
    table = pd.DataFrame(units, columns=["unit", "area", "population"])
    return Recording(trials.filter(regex=SEEN), table, tuple(spikes), name=name)


def counted(trials: pd.DataFrame, counts: Mapping[str, np.ndarray], area: str) -> Recording:
    """A recording of each population's counts, trials by units, whose trials keep none of the model's variables."""
    populations = np.repeat(list(counts), [each.shape[1] for each in counts.values()])
    units = pd.DataFrame({"unit": range(len(populations)), "area": area, "population": populations})
    return Recording(trials.filter(regex=SEEN), units, counts=np.hstack(list(counts.values())).astype(float))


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
