"""Whether two areas' shares differ by more than sessions do. Electrodes move, so shares vary from day to day."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from circuit.analysis.ols import OK
from circuit.analysis.subjects import nested


def between_sessions(tests: pd.DataFrame, in_first: np.ndarray) -> tuple[float, str]:
    """The p of a random-effects test with sessions as its cases, and "ok" or why there is none.

    Sessions are paired where most hold both areas. Where no subject has both, subjects are the cases instead. One
    session that holds both areas gets p = 0: it has no other to differ from, and the test within it decides. With
    enough subjects, the difference must hold across them too.
    """
    found = tests["significant"].to_numpy(float)
    subjects = tests.get("subject", tests["recording"]).to_numpy()
    apart = not set(subjects[in_first]) & set(subjects[~in_first])
    kinds = [subjects] if apart else [tests["recording"].to_numpy(), *[subjects] * nested(tests)]
    results = [_between(found, in_first, labels) for labels in kinds]
    return max(results, key=lambda result: np.nan_to_num(result[0], nan=2))


def _between(found: np.ndarray, in_first: np.ndarray, labels: np.ndarray) -> tuple[float, str]:
    cases, names = pd.factorize(labels, use_na_sentinel=False)
    if len(names) == 1:
        return 0.0, OK
    cell, shape = 2 * cases + in_first, (len(names), 2)
    sizes, hits = (np.bincount(cell, weights, 2 * len(names)).reshape(shape) for weights in (None, found))
    held, pooled = sizes > 0, (found.sum() + 0.5) / (len(found) + 1)
    shares, noise = hits / sizes.clip(1), pooled * (1 - pooled) / sizes.clip(1)
    both = held.all(1)
    if both.sum() > max(1, len(names) / 2):
        values, variances, design = np.diff(shares[both])[:, 0], noise[both].sum(1), np.ones((both.sum(), 1))
    else:
        values, variances, design = shares[held], noise[held], np.vander(np.nonzero(held)[1], 2)
    degrees = len(values) - design.shape[1]
    if degrees < 1:
        return np.nan, "each area has only one subject, or one session, of its own"
    t = _random_effects_t(values, variances, design, degrees)
    # Sessions that point against the pooled shares do not bear out their difference.
    agrees = t * (found[in_first].mean() - found[~in_first].mean()) > 0
    return float(2 * stdtr(degrees, -abs(t))) if agrees else 1.0, OK


def _random_effects_t(values: np.ndarray, variances: np.ndarray, design: np.ndarray, degrees: int) -> float:
    """For the first column: DerSimonian and Laird's weights, with Knapp and Hartung's standard error."""

    def weighted(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        inverse = np.linalg.inv((design.T * weights) @ design)
        slopes = inverse @ design.T @ (weights * values)
        return slopes, inverse, weights @ np.square(values - design @ slopes)

    _, inverse, misfit = weighted(1 / variances)
    spread = (misfit - degrees) / ((1 / variances).sum() - np.trace(inverse @ (design.T / variances**2) @ design))
    slopes, inverse, misfit = weighted(1 / (variances + max(spread, 0)))
    return slopes[0] / np.sqrt(inverse[0, 0] * max(misfit / degrees, 1e-12))
