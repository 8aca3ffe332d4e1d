"""The task as an animal met it, for the fitted model to play."""

import numpy as np
import pandas as pd

from circuit.agents.two_step import transitions
from circuit.analysis.behaviour.trials import problem_numbers
from circuit.tasks.pst import ProblemSolvingTask
from circuit.tasks.two_step import TwoStepTask


def observed_task(trials: pd.DataFrame, task: str) -> ProblemSolvingTask | TwoStepTask:
    """The settings that completed trials show. The others, such as the ports' odds of reward, are the defaults."""
    if task == "two-step":
        crossed, common = transitions(trials)
        forced = trials["forced"][trials["choice"] >= 0].mean()
        return TwoStepTask.parse({"crossed": crossed, "common": max(common, 0.501), "forced": forced})
    problems = trials.groupby(problem_numbers(trials)).agg(rewards=("reward", "sum"), target=("target", "max"))
    whole = problems.iloc[:-1].query("rewards > 1")  # the last may have been cut off
    if len(whole) < 2:
        return ProblemSolvingTask.parse({})
    lengths, counts = np.unique(whole["rewards"] - 1, return_counts=True)
    moves = float(np.mean(np.diff(whole["target"]) != 0))
    return ProblemSolvingTask.parse(
        {"repetitions": lengths.tolist(), "repetition_odds": counts.tolist(), "target_moves": moves}
    )
