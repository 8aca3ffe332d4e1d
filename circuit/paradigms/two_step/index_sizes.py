"""Whether a unit's model-based index is larger in size than its model-free index, allowing for the noise in each."""

from typing import NamedTuple

import numpy as np

from circuit.analysis.nulls import circular_shifts
from circuit.analysis.ols import basis, residual, shared_trials
from circuit.analysis.permutation import NOISE_DRAWS


class Sizes(NamedTuple):
    """For each unit, the first index squared less the second squared, and draws by units of the noise in that."""

    difference: np.ndarray
    draws: np.ndarray


def index_sizes(rates: np.ndarray, design: np.ndarray, tested: np.ndarray, seed: int) -> Sizes:
    """Compare the coefficients of the design's first two columns, in the units that are `tested`.

    Squares drop the sign, which is only the unit's preferred side. Noise adds its variance to a square, and more of it
    to one index than to the other, so that variance is taken off. It is measured by shifting the regression's weights
    against the residuals, which keeps the drift and the noise that units share.
    """
    usable = np.isfinite(design).all(1)
    rates, design = rates[usable], design[usable]
    difference, draws = np.full(rates.shape[1], np.nan), np.zeros((NOISE_DRAWS, rates.shape[1]))
    for trials, units in shared_trials(~np.isnan(rates) & tested):
        if not len(trials):
            continue
        others = basis(design[trials, 2:])
        own, left = residual(design[trials, :2], others), residual(rates[np.ix_(trials, units)], others)
        weights = np.linalg.pinv(own)
        indices = weights @ left
        left = (left - own @ indices) * np.sqrt(len(trials) / (len(trials) - others.shape[1] - 2))
        shifts = np.resize(circular_shifts(len(trials), NOISE_DRAWS, np.random.default_rng(seed)), NOISE_DRAWS)
        noise = weights[:, (np.arange(len(trials)) + shifts[:, None]) % len(trials)] @ left
        variance = np.square(noise).mean(1)
        squares = np.square(indices) - variance
        signal = np.sign(indices) * np.sqrt(squares.clip(0))
        errors = 2 * signal[:, None] * noise + np.square(noise)
        errors -= errors.mean(1, keepdims=True)
        difference[units], draws[:, units] = squares[0] - squares[1], errors[0] - errors[1]
    return Sizes(difference, draws)
