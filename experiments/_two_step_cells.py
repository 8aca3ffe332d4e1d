"""Planted two-step cells: one kind for each variable, and the plain kinds that could pass for them."""

import numpy as np
import pandas as pd

from circuit.agents.game import play
from circuit.paradigms.two_step.agent import Mixture
from circuit.paradigms.two_step.task import TwoStepTask
from circuit.recording.recording import Recording
from experiments._planted import cells, drift, planted


def rat(trials: int, seed: int = 0) -> pd.DataFrame:
    """Trials of the default mixture, with the four pokes' times and the planner's values."""
    rng, task = np.random.default_rng(seed), TwoStepTask()
    times = task.times(task.durations(trials), rng.uniform(0.2, 0.6, trials), np.full(trials, True))
    return pd.concat([times, play(task, Mixture(), trials, rng)], axis=1)


def model_free_values(trials: pd.DataFrame, rate: float) -> np.ndarray:
    """Trials by choices, before each update."""
    values = np.full((len(trials) + 1, 2), 0.5)
    for trial, (choice, reward) in enumerate(zip(trials["choice"], trials["reward"], strict=True)):
        values[trial + 1] = values[trial]
        values[trial + 1, choice] += rate * (reward - values[trial, choice])
    return values[:-1]


def tunings(trials: pd.DataFrame) -> dict[str, pd.Series]:
    """Each kind's rate in Hz on each trial."""
    side, chosen = 2 * trials["choice"] - 1, (np.arange(len(trials)), trials["choice"])
    slow, fast = model_free_values(trials, 0.1), model_free_values(trials, 0.6)
    return {
        "choice_value": 12 + 12 * trials["choice_value"],
        "chosen_value": 2 + 20 * trials["chosen_value"],
        "outcome_value": 5 + 14 * trials["outcome_value"],
        "reward": 5 + 10 * trials["reward"],
        "model_free": 12 + 10 * np.diff(fast)[:, 0],
        "slow_model_free": 12 + 20 * np.diff(slow)[:, 0],
        "chosen_model_free": 3 + 16 * fast[chosen],
        "choice": 12 + 8 * side,
        "port": 4 + 14 * trials["outcome"],
        "stay": 6 + 10 * (side == side.shift()),
        "habit": 12 + 10 * side.ewm(alpha=0.1).mean().shift(fill_value=0),
        "last_port": 7 + 10 * trials["outcome"].shift(fill_value=0),
        "last_reward": 7 + 10 * trials["reward"].shift(fill_value=0),
        "untuned": 0 * side + 10,
    }


def two_step_cells(trials: pd.DataFrame, units: int = 20, seed: int = 0) -> Recording:
    """`units` drifting cells of each kind. The kind is also their area, so that each gets its own ensemble test."""
    rng, tuned = np.random.default_rng([seed, 1]), tunings(trials)
    gains = {kind: drift(len(trials), units, rng) for kind in tuned}
    rates = {(kind, kind): cells(rate, units) * gains[kind] for kind, rate in tuned.items()}
    return planted(trials, rates | {("reward", "reward"): 8 * gains["reward"]}, rates, seed)
