"""Simulated animals and the real rats, for the experiments on model fits."""

import pandas as pd

from circuit.agents import pst, two_step
from circuit.tasks.pst import ProblemSolvingTask
from circuit.tasks.two_step import TwoStepTask
from experiments._data import real_data


def rat_file(name="trials.csv"):
    return real_data("rat_two_step", name)


def monkey(model, trials, rng, **labels):
    """One session of the problem-solving task, with only the columns that a lab would have."""
    return pst.play(ProblemSolvingTask(), model, trials, rng)[["problem", "choice", "reward"]].assign(**labels)


def rat(model, lengths, rng, task=None, **labels):
    """Two-step sessions of the given lengths."""
    sessions = [two_step.play(task or TwoStepTask(), model, n, rng).assign(session=k) for k, n in enumerate(lengths)]
    return pd.concat(sessions)[["session", "choice", "outcome", "common", "reward", "forced"]].assign(**labels)


def against_truth(intervals, truth):
    """Add each row's generating value from `truth[subject][parameter]`, and whether the interval holds it."""
    values = [truth[int(row.subject)][row.parameter] for row in intervals.itertuples()]
    rows = intervals.assign(truth=values)
    return rows.assign(covered=rows["truth"].between(rows["low"], rows["high"]))
