"""The likelihood of choices under a model, as a function of a vector of free parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from circuit.agents.agent import Agent, Range
from circuit.agents.compiled import explaining
from circuit.tasks import events

STEP = 1e-7  # of the finite differences on log-odds, which are smooth and of order 1


class Point(NamedTuple):
    x: np.ndarray
    log_likelihood: float
    gradient: np.ndarray
    information: np.ndarray


@dataclass(frozen=True, eq=False)
class Choices:
    """A run of trials. All of them teach the agent, and those where `scored` is not -1 are scored."""

    agent: type[Agent]
    inputs: tuple[np.ndarray, np.ndarray]
    record: np.ndarray  # the agent's, with its held values
    columns: np.ndarray  # the places of the free parameters among the record's numbers
    slots: np.ndarray  # where each of them is in the vector
    scored: np.ndarray

    @classmethod
    def of(
        cls, trials: pd.DataFrame, agent: type[Agent], constants: Mapping[str, Any], options: int, free: Sequence[str]
    ) -> "Choices":
        record = agent.record(constants, options)
        offsets = {name: field[1] for name, field in (record.dtype.fields or {}).items()}
        columns = np.array([offsets[name] for name in free]) // np.dtype(float).itemsize
        return cls(agent, agent.encode(trials), record, columns, np.arange(len(free)), events.scored(trials))

    def only(self, keep: np.ndarray) -> "Choices":
        return replace(self, scored=np.where(keep, self.scored, -1))

    def rows(self, start: int, stop: int) -> "Choices":
        """Whole sessions of the trials."""
        cues, seen = self.inputs
        return replace(self, inputs=(cues[start:stop], seen[start:stop]), scored=self.scored[start:stop])

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        """Rows of `values` by options after the first by trials."""
        records = self.record.view(float)[None].repeat(len(values), axis=0)
        records[:, self.columns] = values
        with explaining(self.agent):
            return self.agent.loops(self.record.dtype).log_odds(records.view(self.record.dtype)[:, 0], *self.inputs)

    def log_probabilities(self, x: np.ndarray) -> np.ndarray:
        """Trials by options."""
        log_odds = np.vstack([np.zeros(len(self.scored)), self.log_odds(x[None, self.slots])[0]])
        log_odds -= log_odds.max(axis=0)
        return (log_odds - np.log(np.exp(log_odds).sum(axis=0))).T

    def log_likelihoods(self, x: np.ndarray) -> np.ndarray:
        """Each trial's share, which is 0 where it is not scored."""
        return self.log_probabilities(x)[np.arange(len(self.scored)), self.scored] * (self.scored >= 0)

    def slopes(self, x: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The gradient of each scored trial's share: entries of `x` by those trials."""
        here, scored = self.log_likelihoods(x), self.scored >= 0
        slopes = np.zeros((len(x), scored.sum()))
        for slot in self.slots:
            moved = x + steps * (np.arange(len(x)) == slot)
            slopes[slot] = (self.log_likelihoods(moved) - here)[scored] / steps[slot]
        return slopes


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The sum over runs of trials that may share parameters. `names` says what each entry of the vector is."""

    parts: Sequence[Choices]
    names: Sequence[str]

    @cached_property
    def ranges(self) -> list[Range]:
        return [each for name in self.names if (each := self.parts[0].agent.range_of(name))]

    @cached_property
    def weight_of(self) -> dict[str, str]:
        """For each learning rate, the weight without which it means nothing."""
        return {name: each.weight for name, each in zip(self.names, self.ranges, strict=True) if each.weight}

    @cached_property
    def low(self) -> np.ndarray:
        return np.array([each.low for each in self.ranges], float)

    @cached_property
    def high(self) -> np.ndarray:
        return np.array([each.high for each in self.ranges], float)

    def steps(self, x: np.ndarray) -> np.ndarray:
        """For finite differences that stay within the bounds."""
        return np.where(x + STEP > self.high, -STEP, STEP)

    def at(self, x: np.ndarray) -> Point:
        from circuit.analysis.behaviour.softmax import score

        steps = self.steps(x)
        total, gradient, information = 0.0, np.zeros(len(x)), np.zeros((len(x), len(x)))
        for part in self.parts:
            slots = part.slots
            values = x[slots] + np.eye(len(slots) + 1, len(slots), -1) * steps[slots]
            share, slope, curvature = score(part.log_odds(values), steps[slots], part.scored)
            total += share
            gradient[slots] += slope
            information[slots[:, None], slots] += curvature
        return Point(x, total, gradient, information)
