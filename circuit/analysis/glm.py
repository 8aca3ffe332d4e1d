"""Poisson regression with a log link, of all units at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from circuit.errors import CircuitError, InputError

RIDGE = 1e-11  # of a unit's spike count: keeps a singular Hessian solvable, and moves no estimate that exists
CACHED_CELLS = 2**15  # rates held at one time
MOST_STEPS = 200
DEVIANCE_TOLERANCE = 0.05


class PoissonFit(NamedTuple):
    """`coefficients` and `z` have a row for the intercept, then one per regressor. All have a column per unit."""

    coefficients: np.ndarray
    z: np.ndarray
    deviance: np.ndarray


class _Data(NamedTuple):
    design: np.ndarray  # standardised, after a column of ones
    to_original: np.ndarray  # takes its coefficients to those of the caller's design
    observed: np.ndarray | None  # units by trials; None means everywhere
    moments: np.ndarray  # units by columns: all that the likelihood needs of the counts
    exposure: np.ndarray  # units by columns: the moments of a count of one on each observed trial
    saturated: np.ndarray  # each unit's highest possible log-likelihood


def poisson_glm(counts: ArrayLike, design: ArrayLike) -> PoissonFit:
    """Fit log E[count] = intercept + design · coefficients to each unit, by maximum likelihood.

    Parameters
    ----------
    counts
        Trials by units. NaN leaves that trial out for that unit.
    design
        Trials by regressors, without an intercept. NaN leaves that trial out for all units.

    Returns
    -------
    PoissonFit
        `z` is the Wald statistic, which assumes independent Poisson counts. A coefficient and its `z` are NaN where
        the data give no finite estimate: a silent unit, a constant or collinear regressor, or a condition in which
        the unit never fires. The deviance is defined in each of these cases, and is 0 for a silent unit.
    """
    data = _prepare(counts, design)
    weights, hessian, deviance = _newton(data, np.arange(data.design.shape[1]), tolerance=1e-9)
    covariance = np.linalg.inv(hessian)
    coefficients = weights @ data.to_original.T
    spread = data.to_original @ covariance
    variance = (spread * data.to_original).sum(axis=2)
    from_ridge = RIDGE * data.moments[:, :1] * (spread**2).sum(axis=2)
    coefficients[(from_ridge > 1e-3 * variance) | (data.moments[:, :1] == 0)] = np.nan
    return PoissonFit(coefficients.T, (coefficients / np.sqrt(variance)).T, deviance)


def poisson_deviances(counts: ArrayLike, design: ArrayLike, models: Sequence[ArrayLike]) -> np.ndarray:
    """Deviances, models by units. Each model is an intercept and the listed columns of `design`, on the same trials."""
    data = _prepare(counts, design)
    first, *others = (np.append(0, np.array(model, int) + 1) for model in models)
    weights, hessians, deviance = _newton(data, first, DEVIANCE_TOLERANCE)
    deviances = [deviance]
    for columns in others:
        start = None
        if np.isin(columns, first).all():  # it starts from the best that the first fit's curvature promises
            rows = hessians[:, kept := [first.tolist().index(column) for column in columns]]
            start = np.linalg.solve(rows[:, :, kept], rows @ weights[:, :, None])[:, :, 0]
        deviances.append(_newton(data, columns, DEVIANCE_TOLERANCE, start)[2])
    return np.array(deviances)


def _prepare(counts: ArrayLike, design: ArrayLike) -> _Data:
    y, x = np.asarray(counts, float), np.asarray(design, float)
    if y.ndim != 2 or x.ndim != 2 or len(y) != len(x):
        raise InputError(f"Counts {y.shape} and design {x.shape} must be tables with the same row for each trial.")
    if (y < 0).any() or np.isinf(y).any():
        raise InputError("A Poisson model needs finite counts of zero or more. Give spike counts, or use OLS.")
    complete = np.isfinite(x).all(axis=1)
    if not complete.any():
        raise InputError("No trial has a value for every regressor. Leave out the regressors that are empty.")
    y, x = y[complete], x[complete]
    missing = np.isnan(y)
    y[missing] = 0
    centre, scale = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    standard = np.column_stack([np.ones(len(x)), (x - centre) / scale])
    to_original = np.diag(np.append(1, 1 / scale))
    to_original[0, 1:] = -centre / scale
    moments = y.T @ standard
    saturated = np.einsum("tu,tu->u", y, np.log(np.maximum(y, 1e-300))) - moments[:, 0]
    observed = ~missing.T.copy() if missing.any() else None
    exposure = np.broadcast_to(standard.sum(axis=0) if observed is None else observed @ standard, moments.shape)
    return _Data(standard, to_original, observed, moments, exposure, saturated)


def _newton(
    data: _Data, columns: np.ndarray, tolerance: float, start: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights, Hessians and deviances. A unit stops once a step would lower its deviance by less than `tolerance`."""
    design, moments = data.design[:, columns], data.moments[:, columns]
    (units, size), spikes = moments.shape, moments[:, 0]
    left, right = np.triu_indices(size)
    products = design[:, left] * design[:, right]
    unpack = np.empty((size, size), int)
    unpack[left, right] = unpack[right, left] = np.arange(len(left))

    # The first step leaves the mean rate, where one Hessian serves all units.
    active, mean = np.flatnonzero(spikes > 0), np.maximum(spikes, 1e-300) / np.maximum(data.exposure[:, 0], 1)
    deviance = np.where(spikes > 0, 2 * (data.saturated - spikes * np.log(mean) + spikes), 0)
    inverse = np.linalg.pinv(design.T @ design / len(design), RIDGE, hermitian=True)
    steps = (moments - mean[:, None] * data.exposure[:, columns]) @ inverse / np.maximum(spikes, 1)[:, None]
    if start is not None:
        steps = start - np.log(mean)[:, None] * np.eye(size)[0]
    weights, hessians = steps.copy(), np.tile(np.eye(size), (units, 1, 1))
    weights[:, 0] += np.log(mean)
    for _ in range(MOST_STEPS):
        if not len(active):
            return weights, hessians, np.maximum(deviance, 0)
        hessian = _rate_sums(weights, design, products, data.observed, active)[:, unpack]
        reached = 2 * (data.saturated[active] - (moments[active] * weights[active]).sum(axis=1) + hessian[:, 0, 0])
        better = reached <= deviance[active] + 1e-9 * spikes[active]
        overshot, moving, hessian = active[~better], active[better], hessian[better]
        steps[overshot] /= 2
        weights[overshot] -= steps[overshot]

        gradient = moments[moving] - hessian[:, 0]
        hessians[moving] = hessian + RIDGE * spikes[moving, None, None] * np.eye(size)
        steps[moving] = np.linalg.solve(hessians[moving], gradient[:, :, None])[:, :, 0]
        weights[moving] += steps[moving]
        expected_fall = (gradient * steps[moving]).sum(axis=1)
        # Below the ridge, a weight that has no finite optimum only crawls.
        done = expected_fall < np.maximum(tolerance, RIDGE * spikes[moving])
        deviance[moving] = reached[better] - expected_fall * done
        active = np.union1d(overshot, moving[~done])
    raise CircuitError(f"The Poisson model did not converge for {len(active)} units. Use OLS for this recording.")


def _rate_sums(
    weights: np.ndarray, design: np.ndarray, products: np.ndarray, observed: np.ndarray | None, units: np.ndarray
) -> np.ndarray:
    """The sum over trials of each unit's rate times each product of columns: its Hessian, gradient and likelihood."""
    sums = np.empty((len(units), products.shape[1]))
    batch = max(16, CACHED_CELLS // len(design))
    for start in range(0, len(units), batch):
        some = units[start : start + batch]
        rates = weights[some] @ design.T
        np.exp(np.minimum(rates, 100, out=rates), out=rates)
        if observed is not None:
            rates *= observed[some]
        sums[start : start + batch] = rates @ products
    return sums
