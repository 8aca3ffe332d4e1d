"""The log-likelihood of softmax choices, with its gradient and Fisher information, compiled."""

import math

import numpy as np
from numba import njit

LARGEST_EXPONENT = 700.0


@njit(cache=True, fastmath={"reassoc", "contract"})
def score(log_odds: np.ndarray, steps: np.ndarray, choice: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Score the choices that are not -1.

    `log_odds` is (1 + parameters) by options by trials, against option 0, which it leaves out. Its first row is at
    the point, and each other row has one parameter moved by its entry in `steps`. It is overwritten.
    """
    size, (_, options, trials) = len(steps), log_odds.shape
    total, p = _probabilities(log_odds[0], choice)
    residual = -p
    for t in range(trials):
        if choice[t] > 0:
            residual[choice[t] - 1, t] += 1
    # Sums run along trials, where the arrays are contiguous and the loops vectorise.
    gradient, information = np.zeros(size), np.zeros((size, size))
    mean, weighted = np.empty(trials), np.empty(trials)
    for i in range(size):
        slopes, scale = log_odds[i + 1], 1 / steps[i]
        mean[:] = 0
        for a in range(options):
            for t in range(trials):
                slopes[a, t] = (slopes[a, t] - log_odds[0, a, t]) * scale
                mean[t] += p[a, t] * slopes[a, t]
        for a in range(options):
            gradient[i] += _dot(residual[a], slopes[a])
            for t in range(trials):
                weighted[t] = p[a, t] * (slopes[a, t] - mean[t])
            for j in range(i + 1):
                information[i, j] += _dot(weighted, log_odds[j + 1, a])
                information[j, i] = information[i, j]
    return total, gradient, information


@njit(cache=True)
def _probabilities(log_odds: np.ndarray, choice: np.ndarray) -> tuple[float, np.ndarray]:
    """The log-likelihood, and each option's probability, which is 0 on trials that are not scored."""
    p, total, product = np.zeros(log_odds.shape), 0.0, 1.0
    for t in range(len(choice)):
        if choice[t] < 0:
            continue
        top = 0.0
        for a in range(len(p)):
            top = max(top, log_odds[a, t])
        top = top if top > LARGEST_EXPONENT / 2 else 0.0
        odds = math.exp(-top) if top else 1.0
        for a in range(len(p)):
            p[a, t] = math.exp(log_odds[a, t] - top)
            odds += p[a, t]
        for a in range(len(p)):
            p[a, t] /= odds
        total += (choice[t] > 0) * log_odds[max(choice[t] - 1, 0), t] - top
        product *= odds  # one logarithm serves many trials
        if product > 1e100:
            total, product = total - math.log(product), 1.0
    return total - math.log(product), p


@njit(cache=True, fastmath={"reassoc", "contract"})
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for t in range(len(left)):
        total += left[t] * right[t]
    return total
