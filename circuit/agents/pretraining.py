"""Learning to learn: an agent tunes its own parameters from reward alone (after Schweighofer and Doya 2003).

It plays each block of trials with its parameters jittered. If the block paid more than usual, it moves them toward
the jitter, and otherwise away.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit, logit

from circuit.agents.agent import Agent
from circuit.agents.game import Game
from circuit.errors import InputError
from circuit.parameters import Parameters
from circuit.tasks.task import Task

FARTHEST = 4.0  # in log-odds. Nearer a limit than 2%, a jitter would change nothing, and a parameter could not return

Limits = Mapping[str, tuple[float, float]]


class Tuner(Parameters):
    """Steps are in the log-odds of a parameter's place between its limits."""

    block: int = Field(30, ge=1, description="trials that are played with one jitter")
    jitter: float = Field(0.5, gt=0, le=3, description="standard deviation of the jitter")
    meta_rate: float = Field(0.5, ge=0, le=10, description="step per unit of unexpected reward rate, in jitters")
    baseline_rate: float = Field(0.1, gt=0, le=1, description="share of the usual reward rate that each block replaces")


def naive_values(agent: type[Agent]) -> Mapping[str, tuple[float, float, float]]:
    """The first, lowest and highest value of each parameter that can be tuned."""
    if agent.naive:
        return agent.naive
    names = agent.fitted or [name for name, field in agent.model_fields.items() if field.annotation is float]
    ranges = {name: each for name in names if (each := agent.range_of(name))}
    return {name: (agent.model_fields[name].default, each.low, each.high) for name, each in ranges.items()}


def train(
    task: Task, agent: Agent, limits: Limits, tuner: Tuner, days: int, trials: int, rng: np.random.Generator
) -> Iterator[tuple[dict[str, float], pd.DataFrame]]:
    """Each day's parameters, as their mean over its blocks without the jitter, and its trials. `agent` is the first."""
    low, high = np.array(list(limits.values()), float).T
    first = np.array([getattr(agent, name) for name in limits], float)
    for name, value, least, most in zip(limits, first, low, high, strict=True):
        if not least <= value <= most:
            raise InputError(f"{name} is tuned from {least:g} to {most:g}, so it cannot start at {value:g}.")
    place, usual = logit((first - low) / (high - low)).clip(-FARTHEST, FARTHEST), np.nan
    sizes = np.diff([*range(0, trials, tuner.block), trials])
    for _ in range(days):
        game, places = Game(task, agent, trials, rng), []
        for size, jitter in zip(sizes, rng.standard_normal((len(sizes), len(place))), strict=True):
            places.append(place)
            played = low + (high - low) * expit(place + tuner.jitter * jitter)
            rate = game.advance(size, dict(zip(limits, played, strict=True)))
            surprise = 0.0 if np.isnan(usual) else (rate - usual) * size / sizes[0]
            place = (place + tuner.meta_rate * surprise * jitter).clip(-FARTHEST, FARTHEST)
            usual = rate if np.isnan(usual) else usual + tuner.baseline_rate * surprise
        values = np.average(low + (high - low) * expit(places), axis=0, weights=sizes)
        yield dict(zip(limits, values.tolist(), strict=True)), game.table()
