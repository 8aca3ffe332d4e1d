"""The share of each area's units that a variable is found in, and the comparison of areas."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betainc, chdtrc, fdtrc

from circuit.analysis.ensemble import session_variance
from circuit.analysis.nulls import ALPHA
from circuit.analysis.ols import OK

SMALLEST_EXPECTED = 5  # below this count in a cell, χ² is no guide


def chi_square_p(statistic: float, df: int = 1) -> float:
    """The upper tail of the χ² distribution."""
    return float(chdtrc(df, statistic))


def proportions(tests: pd.DataFrame, draws: np.ndarray) -> pd.DataFrame:
    """For one variable in one window, a row per area: the significant share of the tested units.

    The 95% interval (Wilson's) and `p`, for a share above chance, count units that covary as fewer.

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
        effective = size / _design_effect(own, draws[:, units], weights, share, np.full(size, share))[0]
        pull = 1.96**2 / effective
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        rows.append(
            {
                "area": area,
                "n_units": size,
                "n_significant": own["significant"].sum(),
                "share": share,
                "low": (share + pull / 2 - reach) / (1 + pull),
                "high": (share + pull / 2 + reach) / (1 + pull),
                "p": above_chance(own, draws[:, units]),
                "share_fdr": (own["p_fdr"] <= ALPHA).mean(),
                "share_shuffle": (own["p_shuffle"] <= ALPHA).mean(),
            }
        )
    columns = ["area", "n_units", "n_significant", "share", "low", "high", "p", "share_fdr", "share_shuffle"]
    return pd.DataFrame(rows, columns=columns)


def above_chance(tests: pd.DataFrame, draws: np.ndarray) -> float:
    """The binomial p that so many of these units are significant by chance, counting units that covary as fewer."""
    size, share = len(tests), tests["significant"].mean()
    if not share > 0:
        return 1.0
    effective = size / _design_effect(tests, draws, np.full(size, 1 / size), ALPHA, np.full(size, share))[0]
    return float(betainc(share * effective, (1 - share) * effective + 1, ALPHA))


def compare_areas(tests: pd.DataFrame, draws: np.ndarray) -> pd.DataFrame:
    """For one variable in one window, a row per pair of areas. The arguments are those of `proportions`.

    `chi_square` is Pearson's, and `p_independent` its tail. `p` divides χ² by the design effect of units recorded
    together, and is never below Fisher's exact p where a count is small.
    """
    rows = []
    for (first, ours), (second, theirs) in combinations(_tested_by_area(tests).items(), 2):
        units, sizes = np.append(ours, theirs), np.array([len(ours), len(theirs)])
        found = np.array([tests["significant"].iloc[each].sum() for each in (ours, theirs)])
        shares, pooled = found / sizes, found.sum() / sizes.sum()
        statistic = np.diff(shares)[0] ** 2 / (pooled * (1 - pooled) * (1 / sizes).sum()) if 0 < pooled < 1 else 0.0
        weights, means = np.repeat([1, -1] / sizes, sizes), np.repeat(shares, sizes)
        effect, df = _design_effect(tests.iloc[units], draws[:, units], weights, pooled, means)
        p = float(fdtrc(1, df, statistic / effect)) if df else chi_square_p(statistic / effect)
        if min(pooled, 1 - pooled) * sizes.min() < SMALLEST_EXPECTED:
            from scipy.stats import fisher_exact

            p = max(p, fisher_exact([found, sizes - found]).pvalue)
        rows.append((first, second, *shares, statistic, chi_square_p(statistic), effect, p))
    columns = ["area", "other_area", "share", "other_share", "chi_square", "p_independent", "design_effect", "p"]
    return pd.DataFrame(rows, columns=columns)


def _tested_by_area(tests: pd.DataFrame) -> dict[str, np.ndarray]:
    tested = np.flatnonzero(tests["status"] == OK)
    return {str(area): tested[rows] for area, rows in tests.iloc[tested].groupby("area").indices.items()}


def _design_effect(
    tests: pd.DataFrame, draws: np.ndarray, weights: np.ndarray, share: float, means: np.ndarray
) -> tuple[float, int]:
    """How many times the binomial variance a weighted count has, and its degrees of freedom if sessions decide it."""
    if not 0 < share < 1:
        return 1.0, 0
    passes = draws > np.quantile(draws, 1 - share, axis=0)
    within = (passes @ weights).var() / max(passes.var(0) @ weights**2, 1e-30)
    influence = weights * (tests["significant"].to_numpy() - means)
    clustered, sessions = session_variance(influence, tests["recording"].to_numpy())
    between = clustered / max(influence @ influence, 1e-30)
    return (between, sessions - 1) if between > max(within, 1) else (max(within, 1.0), 0)
