"""Planted two-step cells: one kind for each variable, and the plain kinds that could pass for them."""

import numpy as np
import pandas as pd

from circuit.agents.two_step import Mixture, play
from circuit.recording.recording import Recording
from circuit.tasks.two_step import TwoStepTask
from experiments._planted import cells, drift, planted


def rat(trials: int, seed: int = 0) -> pd.DataFrame:
    """Trials of the default mixture, with the four pokes' times and the planner's values."""
    rng, task = np.random.default_rng(seed), TwoStepTask()
    times = task.times(task.durations(trials), rng.uniform(0.2, 0.6, trials), np.full(trials, True))
    return pd.concat([times, play(task, Mixture(), trials, rng)], axis=1)


def two_step_cells(trials: pd.DataFrame, units: int = 20, seed: int = 0) -> Recording:
    """`units` drifting cells of each kind. The kind is also their area, so that each gets its own ensemble test."""
    rng, side = np.random.default_rng(seed), 2 * trials["choice"] - 1
    habit = (side * (2 * trials["reward"] - 1)).ewm(alpha=0.6).mean().shift(fill_value=0)
    before = {
        "choice_value": 12 + 12 * trials["choice_value"],
        "chosen_value": 2 + 20 * trials["chosen_value"],
        "outcome_value": 5 + 14 * trials["outcome_value"],
        "reward": 0 * side + 8,
        "model_free": 12 + 7 * habit,
        "choice": 12 + 5 * side,
        "port": 7 + 10 * trials["outcome"],
        "last_reward": 7 + 10 * trials["reward"].shift(fill_value=0),
        "untuned": 0 * side + 10,
    }
    gains = {kind: drift(len(trials), units, rng) for kind in before}
    rates = {(kind, kind): cells(rate, units) * gains[kind] for kind, rate in before.items()}
    after = {("reward", "reward"): cells(5 + 10 * trials["reward"], units) * gains["reward"]}
    return planted(trials, rates, after, seed)
