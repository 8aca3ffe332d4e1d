"""Follow one subject's parameters from session to session, and forecast each session from those before it.

The parameters take a random walk, so each day shares strength with its neighbours. It is not known how far they step,
or whether they keep their direction, as they do in learning. So a filter is run for each of several walks, and these
are weighted by how well they have predicted so far.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from circuit.agents.agent import Range
from circuit.analysis.behaviour.likelihood import Choices, Likelihood, Point
from circuit.analysis.behaviour.optimise import ROUGH, climb, maximise, search, starting_points

# Standard deviations, on the scale of `Unbounded`: of a day's step, and of the belief before the first day.
STEPS = (0.01, 0.03, 0.06, 0.12, 0.25, 0.5, 1.0)
FIRST_SPREAD = 2.0
PERSISTENCE = 0.8  # the share of a trend that is left the next day
TRENDS = (1e-3, 1.0)  # how much a trend changes in a day, against the size of a step
FARTHEST = 12.0


class Unbounded:
    """The scale on which parameters step: the log-odds of a place in its range, or a signed weight as it is."""

    def __init__(self, likelihood: Likelihood) -> None:
        self._low, self._span = likelihood.low, likelihood.high - likelihood.low
        self._signed = (likelihood.low < 0) & (likelihood.high > 0)

    def of(self, values: np.ndarray) -> np.ndarray:
        return np.where(self._signed, values, logit((values - self._low) / self._span).clip(-FARTHEST, FARTHEST))

    def values(self, z: np.ndarray) -> np.ndarray:
        return np.where(self._signed, z.clip(self._low, self._low + self._span), self._low + self._span * expit(z))

    def slopes(self, z: np.ndarray) -> np.ndarray:
        return np.where(self._signed, 1, self._span * expit(z) * expit(-z))


class Belief(NamedTuple):
    """A Gaussian over the parameters on the unbounded scale, and then their trends."""

    mean: np.ndarray
    covariance: np.ndarray


@dataclass(frozen=True, eq=False)
class _Posterior(Likelihood):
    """One day's likelihood times the belief that came before it."""

    day: Likelihood
    scale: Unbounded
    mean: np.ndarray
    precision: np.ndarray

    @cached_property
    def ranges(self) -> list[Range]:
        return [
            Range(low, high, 0, 0) for low, high in zip(*map(self.scale.of, (self.day.low, self.day.high)), strict=True)
        ]

    def at(self, x: np.ndarray) -> Point:
        point, slopes, pull = self.day.at(self.scale.values(x)), self.scale.slopes(x), self.precision @ (self.mean - x)
        information = point.information * np.outer(slopes, slopes) + self.precision
        return Point(x, point.log_likelihood - (self.mean - x) @ pull / 2, point.gradient * slopes + pull, information)


class Followed(NamedTuple):
    """A row for each day. `forecast` uses only the earlier days, and the estimate and its interval use them all."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    forecast: np.ndarray
    step: float  # the likeliest size


class Walk:
    """How a belief changes overnight."""

    def __init__(self, size: int, step: float, trend: float) -> None:
        self.step, self._size, self._trend = step, size, trend
        self._move = np.kron([[1, 1], [0, PERSISTENCE]], np.eye(size))
        self._noise = np.diag(np.repeat([1, trend], size) * step) ** 2

    def first(self, mean: np.ndarray) -> Belief:
        spreads = [FIRST_SPREAD, self.step * self._trend / np.sqrt(1 - PERSISTENCE**2)]
        return Belief(np.append(mean, np.zeros(self._size)), np.diag(np.repeat(spreads, self._size)) ** 2)

    def ahead(self, belief: Belief) -> Belief:
        return Belief(self._move @ belief.mean, self._move @ belief.covariance @ self._move.T + self._noise)

    def smooth(self, filtered: list[Belief]) -> list[Belief]:
        """Let each day learn from the later ones too (Rauch, Tung and Striebel)."""
        later = [filtered[-1]]
        for belief in filtered[-2::-1]:
            ahead = self.ahead(belief)
            later.append(_revised(belief, belief.covariance @ self._move.T, ahead, later[-1]))
        return later[::-1]


def follow(days: Sequence[Likelihood], z: float) -> Followed:
    """`z` is the half-width of the intervals, in standard deviations."""
    scale, size = Unbounded(days[0]), len(days[0].names)
    first, walks = scale.of(starting_points(days[0], 2)[0]), [Walk(size, *each) for each in product(STEPS, TRENDS)]
    filters, evidence = zip(*(_filter(days, scale, walk, walk.first(first)) for walk in walks), strict=True)
    weights, pairs = softmax(np.cumsum(evidence, axis=1), axis=0), list(zip(walks, filters, strict=True))
    tomorrow = np.einsum("wd,wdp->dp", weights, [[walk.ahead(day).mean[:size] for day in each] for walk, each in pairs])
    smoothed = [walk.smooth(each) for walk, each in pairs]
    means = np.array([[belief.mean[:size] for belief in each] for each in smoothed])
    variances = np.array([[belief.covariance.diagonal()[:size] for belief in each] for each in smoothed])
    mean = np.tensordot(weights[:, -1], means, 1)
    spread = np.sqrt(np.tensordot(weights[:, -1], variances + (means - mean) ** 2, 1))
    estimate, low, high = (scale.values(mean + side * z * spread) for side in (0, -1, 1))
    forecast = scale.values(np.vstack([first, tomorrow[:-1]]))
    return Followed(estimate, low, high, forecast, walks[weights[:, -1].argmax()].step)


def _filter(
    days: Sequence[Likelihood], scale: Unbounded, walk: Walk, belief: Belief
) -> tuple[list[Belief], list[float]]:
    """The belief after each day, and the log-probability that it gave that day beforehand, by Laplace's method."""
    beliefs, evidence, size = [], [], len(days[0].names)
    for day in days:
        before = Belief(belief.mean[:size], belief.covariance[:size, :size])
        posterior = _Posterior(day.parts, day.names, day, scale, before.mean, np.linalg.inv(before.covariance))
        best = climb(posterior, before.mean, tolerance=ROUGH)
        beliefs.append(
            _revised(belief, belief.covariance[:, :size], before, Belief(best.x, np.linalg.inv(best.information)))
        )
        evidence.append(best.log_likelihood - np.linalg.slogdet(before.covariance @ best.information)[1] / 2)
        belief = walk.ahead(beliefs[-1])
    return beliefs, evidence


def _revised(belief: Belief, shared: np.ndarray, old: Belief, new: Belief) -> Belief:
    """The belief, once that about something with which it has the covariance `shared` has changed."""
    gain = shared @ np.linalg.inv(old.covariance)
    return Belief(
        belief.mean + gain @ (new.mean - old.mean),
        belief.covariance + gain @ (new.covariance - old.covariance) @ gain.T,
    )


def baselines(choices: Choices, names: Sequence[str], starts: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """For each day but the first: the best fit to the day before alone, and the best fit to all earlier days."""
    yesterday, earlier = [], list[np.ndarray]()
    for start, stop in pairwise(starts):
        yesterday.append(maximise(Likelihood([choices.rows(start, stop)], names)).x)
        pooled = Likelihood([choices.rows(0, stop)], names)
        earlier.append(climb(pooled, search(pooled, [yesterday[-1], *earlier[-1:], starting_points(pooled, 2)[0]]).x).x)
    return np.array(yesterday), np.array(earlier)
