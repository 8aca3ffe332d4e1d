"""Tests on many units at once. Units recorded together share trials and noise, so they are not independent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from circuit.analysis.subjects import subject_error

FEWEST_SESSIONS = 5  # to estimate the variance between sessions
NOISE_DF = 40  # draws that reuse one session's trials are worth fewer than their number


class EnsembleTest(NamedTuple):
    """The mean over units, its 95% interval, what the null expects, and the two-sided p. NaN with no units."""

    n_units: int
    mean: float
    low: float
    high: float
    expected: float
    p: float


def ensemble_test(values: np.ndarray, draws: np.ndarray, origins: pd.DataFrame | None = None) -> EnsembleTest:
    """Test the mean of one value per unit.

    The variance of the mean is that of the noise, with whatever the units share, plus that of the real differences
    between units. With enough sessions, the variance between them is used where it is larger. With enough
    subjects, the mean must also hold across them.

    Parameters
    ----------
    values
        One for each unit. Units with NaN are left out.
    draws
        Draws by units: the values under the null, each draw treating all units of a session alike.
    origins
        The `recording` and the `subject` of each unit.
    """
    kept = np.isfinite(values) & np.isfinite(draws).all(0)
    units = int(kept.sum())
    if not units:
        return EnsembleTest(0, *[np.nan] * 5)
    values, draws = values[kept], draws[:, kept].astype(float)
    excess = values - draws.mean(0)
    noise = draws.mean(1).var(ddof=1)
    between = 0.0
    if units > 1:
        between = max(excess.var(ddof=1) - (draws - draws.mean(0)).var(1, ddof=1).mean(), 0) / units
    variance = max(noise + between, 1e-30)
    df = variance**2 / max(noise**2 / NOISE_DF + between**2 / max(units - 1, 1), 1e-61)
    errors: list[tuple[float, float]] = []
    if origins is not None:
        errors.append(subject_error(excess, 1, origins[kept]))
        clustered, count = session_variance((excess - excess.mean()) / units, origins["recording"].to_numpy()[kept])
        if clustered > variance:
            variance, df = clustered, count - 1
    errors.append((np.sqrt(variance), df))
    mean, reach, p = values.mean(), widest(errors), 2 * weakest(abs(excess.mean()), errors)
    return EnsembleTest(units, *map(float, (mean, mean - reach, mean + reach, draws.mean(), p)))


def widest(errors: Sequence[tuple[float, float]]) -> float:
    """The reach of a 95% interval, by the least favourable of some standard errors and their degrees of freedom."""
    return max(stdtrit(freedom, 0.975) * error for error, freedom in errors)


def weakest(size: float, errors: Sequence[tuple[float, float]]) -> float:
    """The one-sided p that an estimate is above 0, by the least favourable of them. An error of 0 is passed over."""
    return max(stdtr(freedom, -size / error) for error, freedom in errors if error)


def session_variance(influence: np.ndarray, sessions: np.ndarray) -> tuple[float, int]:
    """The cluster-robust variance of a sum over units, or zero with too few sessions, and the number of sessions."""
    sums = pd.Series(influence).groupby(sessions).sum().to_numpy()
    count = len(sums)
    return (float(sums @ sums) * count / (count - 1) if count >= FEWEST_SESSIONS else 0.0), count


def side_by_side(draws: Sequence[np.ndarray]) -> np.ndarray:
    """Several sessions' draws as one array of draws by units. A session with fewer draws repeats them."""
    most = max(len(each) for each in draws)
    return np.hstack([np.resize(each, (most, each.shape[1])) for each in draws])
