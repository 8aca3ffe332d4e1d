"""Maximum likelihood inside bounds, by Fisher scoring with Levenberg–Marquardt damping."""

import numpy as np

from circuit.analysis.behaviour.likelihood import Likelihood, Point
from circuit.analysis.behaviour.models import RANGES

STARTS = 8
TOLERANCE = 1e-6  # in log-likelihood
ROUGH = 1e-3
MOST_STEPS = 300
_RIDGE = 1e-6  # keeps a parameter that has no effect where it is


def maximise(likelihood: Likelihood, starts: int = STARTS, tolerance: float = TOLERANCE) -> Point:
    """The best of the maxima that are reached from several starts. The same data give the same result."""
    ends = [climb(likelihood, start, tolerance=ROUGH) for start in starting_points(likelihood, starts)]
    best = max(ends, key=lambda end: end.log_likelihood)
    return climb(likelihood, best.x, tolerance=tolerance) if tolerance < ROUGH else best


def starting_points(likelihood: Likelihood, count: int) -> np.ndarray:
    """The middle of the usual ranges, then a Latin hypercube over them."""
    first, last = np.array([(RANGES[name].first_start, RANGES[name].last_start) for name in likelihood.names]).T
    levels = np.tile(np.linspace(0, 1, count - 1)[:, None], len(first))
    shares = np.vstack([np.full(len(first), 0.5), np.random.default_rng(0).permuted(levels, axis=0)])
    return first + shares * (last - first)


def climb(likelihood: Likelihood, start: np.ndarray, hold: int | None = None, tolerance: float = TOLERANCE) -> Point:
    """The maximum uphill of `start`. The parameter at position `hold` stays as it is."""
    low, high = likelihood.low.copy(), likelihood.high.copy()
    if hold is not None:
        low[hold] = high[hold] = start[hold]
    point, damping = likelihood.at(np.clip(start, low, high)), 1e-3
    for _ in range(MOST_STEPS):
        move = _move(point, damping, low - point.x, high - point.x)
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
