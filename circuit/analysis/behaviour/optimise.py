"""Maximum likelihood inside bounds, by Fisher scoring with Levenberg–Marquardt damping."""

from collections.abc import Iterable

import numpy as np

from circuit.analysis.behaviour.likelihood import Likelihood, Point

STARTS = 8
TOLERANCE = 1e-6  # in log-likelihood
ROUGH = 1e-3
MOST_STEPS = 300
_FAINT = 5  # standard errors of an agent's weight
_TIME_SCALES = (0.02, 0.15, 0.9)
_RIDGE = 1e-6  # keeps a parameter that has no effect where it is


def maximise(likelihood: Likelihood) -> Point:
    """The best of the maxima that are reached from several starts. The same data give the same result."""
    best = search(likelihood, starting_points(likelihood, STARTS))
    # A faint agent has a maximum of either sign at each time scale, so each scale gets a start of its own.
    names = np.array(likelihood.names)
    for rate, weight in likelihood.weight_of.items():
        weights = names == weight
        if (z_scores(best)[weights] < _FAINT).any():
            restarts = [np.where(names == rate, value, best.x * ~weights) for value in _TIME_SCALES]
            best = search(likelihood, [best.x, *restarts])
    return climb(likelihood, best.x)


def search(likelihood: Likelihood, starts: Iterable[np.ndarray]) -> Point:
    """The highest of the maxima uphill of `starts`, found roughly."""
    return max((climb(likelihood, start, tolerance=ROUGH) for start in starts), key=lambda end: end.log_likelihood)


def starting_points(likelihood: Likelihood, count: int) -> np.ndarray:
    """The middle of the usual ranges, then a Latin hypercube over them."""
    first, last = np.array([(each.first_start, each.last_start) for each in likelihood.ranges]).T
    levels = np.tile(np.linspace(0, 1, count - 1)[:, None], len(first))
    shares = np.vstack([np.full(len(first), 0.5), np.random.default_rng(0).permuted(levels, axis=0)])
    return first + shares * (last - first)


def climb(likelihood: Likelihood, start: np.ndarray, hold: int | None = None, tolerance: float = TOLERANCE) -> Point:
    """The maximum uphill of `start`. The parameter at position `hold` stays as it is."""
    low, high = likelihood.low.copy(), likelihood.high.copy()
    if hold is not None:
        low[hold] = high[hold] = start[hold]
    point, damping = likelihood.at(np.clip(start, low, high)), 1e-3
    rates = np.array([each.weight is not None for each in likelihood.ranges])
    for _ in range(MOST_STEPS):
        # A rate near 0 silences its agent and traps the search, so one step may at most halve it.
        floor = np.where(rates, np.maximum(low, point.x / 2), low)
        move = _move(point, damping, floor - point.x, high - point.x)
        promised = move @ point.gradient - move @ point.information @ move / 2
        if 0 <= promised < tolerance:
            break
        trial = likelihood.at(np.clip(point.x + move, low, high)) if promised > 0 else point
        gained = trial.log_likelihood - point.log_likelihood
        if gained > 0:
            point = trial
        if gained <= abs(promised) / 4:
            damping = max(damping * 8, 1e-3)
        elif gained > promised / 2:
            damping /= 8
    return point


def _move(point: Point, damping: float, least: np.ndarray, most: np.ndarray) -> np.ndarray:
    """The damped Newton step. A parameter that would cross a bound stops there, and the others are solved again."""
    curvature = point.information.copy()
    curvature.flat[:: len(least) + 1] += damping * (curvature.diagonal() + 1) + _RIDGE
    free = np.where(point.gradient > 0, most > 0, least < 0)
    move = np.zeros(len(least))
    while free.any():
        rows = curvature[free]
        move[free] = 0
        move[free] = np.linalg.solve(rows[:, free], point.gradient[free] - rows @ move)
        crossing = (move < least) | (move > most)
        if not crossing.any():
            break
        move, free = np.minimum(np.maximum(move, least), most), free & ~crossing
    return move


def covariance(point: Point) -> np.ndarray:
    return np.linalg.inv(point.information + _RIDGE * np.eye(len(point.x)))


def z_scores(point: Point) -> np.ndarray:
    """How many standard errors each parameter lies from 0."""
    return np.abs(point.x) / np.sqrt(np.abs(covariance(point).diagonal()))
