"""What a cell could follow in the problem-solving task, from the model's variables to the plainest events."""

import numpy as np
from scipy.signal import lfilter

from circuit.analysis.units.design import reaction_times
from experiments._planted import behaviour, drift, slower_in_search

# The fit knows neither which of these an animal is, nor that MV's steps can differ from the published ones.
ANIMALS = ({}, {"forgetting": 0.1}, {}, {"alpha": 0.7, "shift": 0.5}, {}, {"alpha_minus": 1.0})


def animal(trials, seed, task=None):
    """A session of one of the `ANIMALS`, and the generator for its cells."""
    rng = np.random.default_rng([seed, 1])
    return slower_in_search(behaviour(trials, seed, task, **ANIMALS[seed % len(ANIMALS)]), rng), rng


def mean_counts(trials, units, rng, after=False):
    """For each kind of cell, its mean count in 500 ms before or after feedback, trials by units."""
    targets = trials["target"].max() + 1
    target, suffix = np.arange(units) % targets, "_after" * after
    chosen, value = trials[["choice"]].to_numpy() == target, trials[[f"q{suffix}_{k}" for k in target]].to_numpy()
    search, reward = (trials[["phase"]] == "search").to_numpy(), trials[["reward"]].to_numpy()
    last_error, last_chosen = 1 - np.roll(reward, 1), np.roll(chosen, 1, axis=0)
    position = trials.groupby("problem").cumcount().to_numpy()[:, None]
    new = ~trials.duplicated(["problem", "choice"])
    tried = (new.groupby(trials["problem"]).cumsum() - new).to_numpy()[:, None]
    reaction = reaction_times(trials).to_numpy()[:, None]
    kinds = {
        "Q": 2.5 + 10 * value,
        "falling with Q": 12.5 - 10 * value,
        "Q squared": 2.5 + 10 * value**2,
        "MV": 2.5 + 10 * trials[[f"mv{suffix}"]].to_numpy(),
        "RPE": 6 + 10 * trials[["rpe"]].to_numpy() * after,
        "last outcome": 4 + 3 * last_error,
        "phase": 1 + 6.5 * search,
        "phase and last outcome": 3 + 3 * search + 3 * last_error,
        "first reward": 3 + 5 * reward * search * after,
        "chance of reward": 2 + 6 * np.where(search, 1 / np.maximum(targets - position, 1), 1),
        "chance of reward, by targets left": 2 + 6 * np.where(search, 1 / np.maximum(targets - tried, 1), 1),
        "trial in problem": 3 + 2 * np.sqrt(position),
        "reaction time": 1 + 12 * reaction,
        "choice": 1 + 9 * chosen,
        "choice with a phase gain": (4 + 4 * chosen) * (1 + 0.3 * ~search),
        "choice, for as long as the decision takes": 3 + 15 * chosen * reaction,
        "rewarded choice": 3 + 5 * chosen * reward * after,
        "previous choice": 4 + 4 * last_chosen,
        "previous choice, if rewarded": 4 + 4 * last_chosen * (1 - last_error),
        "trace of past choices": 4 + 3 * lfilter([1], [1, -0.5], last_chosen, axis=0),
        "drift": 4 * drift(len(trials), units, rng, size=0.5),
    }
    return {kind: np.broadcast_to(counts, chosen.shape).clip(0) for kind, counts in kinds.items()}
