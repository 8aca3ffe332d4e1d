"""The share of each area's units that a variable is found in, and the comparison of areas."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betainc, chdtrc, ndtr, ndtri

from circuit.analysis.area_sessions import between_sessions
from circuit.analysis.classic import fisher_p
from circuit.analysis.ensemble import session_variance, weakest, widest
from circuit.analysis.nulls import ALPHA
from circuit.analysis.ols import OK
from circuit.analysis.subjects import subject_error

SMALLEST_EXPECTED = 5  # below this count in a cell, χ² is no guide


def chi_square_p(statistic: float, df: int = 1) -> float:
    """The upper tail of the χ² distribution."""
    return float(chdtrc(df, statistic))


def proportions(tests: pd.DataFrame, draws: np.ndarray) -> pd.DataFrame:
    """For one variable in one window, a row per area: the significant share of the tested units.

    The 95% interval (Wilson's) and `p`, for a share above chance, count units that covary as fewer. With
    enough subjects, they allow for the differences between those too.

    Parameters
    ----------
    tests
        A row per unit, with `area`, `recording`, `status`, `significant`, `p_fdr` and `p_shuffle`.
    draws
        The null's statistics, draws by those units.
    """
    rows = []
    for area, units in _tested_by_area(tests).items():
        own, size = tests.iloc[units], len(units)
        share, weights = own["significant"].mean(), np.full(size, 1 / size)
        effective = size / max(_design_effect(draws[:, units], weights, share), _session_effect(own))
        pull = 1.96**2 / effective
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        across = widest([subject_error(own["significant"].to_numpy(float), 1, own)])
        rows.append(
            {
                "area": area,
                "n_units": size,
                "n_significant": own["significant"].sum(),
                "share": share,
                "low": min((share + pull / 2 - reach) / (1 + pull), max(share - across, 0)),
                "high": max((share + pull / 2 + reach) / (1 + pull), min(share + across, 1)),
                "p": above_chance(own, draws[:, units]),
                "share_fdr": (own["p_fdr"] <= ALPHA).mean(),
                "share_shuffle": (own["p_shuffle"] <= ALPHA).mean(),
                "n_sessions": own["recording"].nunique(),
            }
        )
    columns = ["area", "n_units", "n_significant", "share", "low", "high", "p", "share_fdr", "share_shuffle"]
    return pd.DataFrame(rows, columns=[*columns, "n_sessions"])


def above_chance(tests: pd.DataFrame, draws: np.ndarray) -> float:
    """The p that so many of these units are significant by chance, counting units that covary as fewer."""
    size, share = len(tests), tests["significant"].mean()
    if not share > 0:
        return 1.0
    effective = size / max(_design_effect(draws, np.full(size, 1 / size), ALPHA), _session_effect(tests))
    binomial = betainc(share * effective, (1 - share) * effective + 1, ALPHA)
    error, freedom = subject_error(tests["significant"].to_numpy(float), 1, tests)
    across = weakest(share - ALPHA, [(error, freedom)]) if error else 0
    return float(max(binomial, _lucky_together(tests["significant"].sum(), draws), across))


def _lucky_together(found: int, draws: np.ndarray) -> float:
    """The chance of so many significant units if what they share is one source of noise.

    Such noise now and then carries most units over the line at once, which a binomial's tail does not allow for.
    """
    size = draws.shape[1]
    covariance = draws.sum(1).var() / max(draws.var(0).sum(), 1e-30) - 1
    shared = np.sqrt(np.clip(covariance / max(size - 1, 1), 0, 0.999))  # t² correlates as the square of t does
    source, line = np.linspace(-7, 7, 281), ndtri(ALPHA / 2)
    passes = sum(ndtr((line + side * np.sqrt(shared) * source) / np.sqrt(1 - shared)) for side in (-1, 1))
    return np.average(betainc(found, size - found + 1, np.minimum(passes, 1)), weights=np.exp(-(source**2) / 2))


def compare_areas(tests: pd.DataFrame, draws: np.ndarray) -> pd.DataFrame:
    """For one variable in one window, a row per pair of areas. The arguments are those of `proportions`.

    `chi_square` is Pearson's, and `p_independent` its tail. `p` divides χ² by the design effect of units recorded
    together. It is never below the p of the test between sessions, nor below Fisher's exact p where a count is small.
    Where `status` is not "ok", there are too few sessions for a test, and `p` is NaN.
    """
    rows = []
    for (first, ours), (second, theirs) in combinations(_tested_by_area(tests).items(), 2):
        units, sizes = np.append(ours, theirs), np.array([len(ours), len(theirs)])
        found = np.array([tests["significant"].iloc[each].sum() for each in (ours, theirs)])
        shares, pooled = found / sizes, found.sum() / sizes.sum()
        statistic = np.diff(shares)[0] ** 2 / (pooled * (1 - pooled) * (1 / sizes).sum()) if 0 < pooled < 1 else 0.0
        weights, own = np.repeat([1, -1] / sizes, sizes), tests.iloc[units]
        effect = _design_effect(draws[:, units], weights, pooled)
        p = chi_square_p(statistic / effect)
        if min(pooled, 1 - pooled) * sizes.min() < SMALLEST_EXPECTED:
            p = max(p, fisher_p(found, sizes))
        between, status = between_sessions(own, weights > 0)
        tested = (np.maximum(p, between), own["recording"].nunique(), status)
        rows.append((first, second, *shares, statistic, chi_square_p(statistic), effect, *tested))
    columns = ["area", "other_area", "share", "other_share", "chi_square", "p_independent", "design_effect", "p"]
    return pd.DataFrame(rows, columns=[*columns, "n_sessions", "status"])


def _tested_by_area(tests: pd.DataFrame) -> dict[str, np.ndarray]:
    tested = np.flatnonzero(tests["status"] == OK)
    return {str(area): tested[rows] for area, rows in tests.iloc[tested].groupby("area").indices.items()}


def _design_effect(draws: np.ndarray, weights: np.ndarray, share: float) -> float:
    """How many times the binomial variance a weighted count has, through the noise that units share. At least 1."""
    if not 0 < share < 1:
        return 1.0
    passes = draws > np.quantile(draws, 1 - share, axis=0)
    return max((passes @ weights).var() / max(passes.var(0) @ weights**2, 1e-30), 1.0)


def _session_effect(tests: pd.DataFrame) -> float:
    """The same for one share, through the differences between sessions. 0 with too few sessions to tell."""
    influence = (tests["significant"] - tests["significant"].mean()).to_numpy(float)
    return session_variance(influence, tests["recording"].to_numpy())[0] / max(influence @ influence, 1e-30)
