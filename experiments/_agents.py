"""Simulated animals and the real rats, for the experiments on model fits."""

import numpy as np
import pandas as pd

from circuit.agents.game import play
from circuit.analysis.behaviour.plan import fit_plan
from circuit.paradigms.problem_solving.task import ProblemSolvingTask
from circuit.paradigms.two_step.task import TwoStepTask
from circuit.tasks.task import as_task
from experiments._data import real_data

MOUSE = {
    "choice": {"column": "animal_response", "values": {2: "omission"}},
    "reward": {"any": ["rewarded_historyL", "rewarded_historyR"]},
}


def summarise(trials, task):
    return as_task(task).sized_for(trials).summarise(trials)


def constants(agent):
    """As a fit names them, with Q0 as its mean."""
    return dict(agent) | ({"q0": np.mean(agent.q0)} if "q0" in dict(agent) else {})


def following(model, values, task="pst"):
    """The agent that a model to fit stands for, with these values for its free parameters."""
    plan = fit_plan(as_task(task))
    free = {name: values[name] for name in plan.estimable(model, carried=False)}
    return model.agent.from_constants(plan.constants(model, {}) | free)


def rat_file(name="trials.csv"):
    return real_data("rat_two_step", name)


def monkey(model, trials, rng, **labels):
    """One session of the problem-solving task, with only the columns that a lab would have."""
    return play(ProblemSolvingTask(), model, trials, rng)[["problem", "choice", "reward"]].assign(**labels)


def rat(model, lengths, rng, task=None, **labels):
    """Two-step sessions of the given lengths."""
    sessions = [play(task or TwoStepTask(), model, n, rng).assign(session=k) for k, n in enumerate(lengths)]
    return pd.concat(sessions)[["session", "choice", "outcome", "common", "reward", "forced"]].assign(**labels)


def against_truth(intervals, truth):
    """Add each row's generating value from `truth[subject][parameter]`, and whether the interval holds it."""
    values = [truth[int(row.subject)][row.parameter] for row in intervals.itertuples()]
    rows = intervals.assign(truth=values)
    return rows.assign(covered=rows["truth"].between(rows["low"], rows["high"]))


def foragers(agents, trials, rng, task=None):
    """A subject for each agent, in a bandit."""
    sessions = (play(as_task(task or "bandit"), agent, trials, rng).assign(subject=k) for k, agent in enumerate(agents))
    return pd.concat(sessions, ignore_index=True)[["subject", "choice", "reward"]]
