"""What the fits show: a better model, or a change between conditions."""

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.stretches import BASELINE_FIRST, BASELINE_LAST
from circuit.analysis.nulls import ALPHA
from circuit.page.verdict import Verdict


def clear_margin(degrees: float, tests: int = 1) -> float:
    """The standard errors by which an estimate must exceed zero, as one of so many `tests`."""
    from scipy.special import stdtrit

    return stdtrit(degrees, 1 - ALPHA / 2 / tests)


def comparison_totals(comparison: pd.DataFrame) -> pd.DataFrame:
    """A row per model, the fitted one first: its differences summed over fits, and its `standing` against that one."""
    rows = comparison.assign(variance=comparison["delta_cv_se"] ** 2, degrees=comparison["n_groups"] - 1)
    columns = ["log_likelihood", "delta_bic", "delta_cv", "variance", "degrees"]
    totals = rows.groupby("model", sort=False)[columns].sum(min_count=1)
    gain, error, degrees = totals["delta_cv"], np.sqrt(totals["variance"]), totals["degrees"].iloc[0]
    # Any one rival could beat the fitted model by chance, but the fitted model must beat them all to be the best.
    ahead, behind = gain > clear_margin(degrees, len(totals) - 1) * error, gain < -clear_margin(degrees) * error
    # A model can predict better only because it has fewer parameters to get wrong, which is no fault in the other.
    closer = totals["log_likelihood"] > totals["log_likelihood"].iloc[0] + 1e-3
    standing = np.select([ahead & closer, behind], ["better", "worse"], "not told apart")
    return totals[["delta_bic", "delta_cv"]].assign(delta_cv_se=error, standing=["fitted", *standing[1:]])


def comparison_verdict(comparison: pd.DataFrame) -> Verdict:
    totals = comparison_totals(comparison)
    rivals = totals.iloc[1:]
    if rivals["delta_cv"].isna().all():
        return Verdict("Too short", "There are too few trials to hold any out.")
    groups = [f"{name.capitalize()}: {', '.join(rows.index)}." for name, rows in rivals.groupby("standing")]
    text = f"Against “{totals.index[0]}” on held-out choices. {' '.join(groups)}"
    if (rivals["standing"] == "better").any():
        return Verdict("Another fits better", text, "no")
    return Verdict("Best", text, "yes") if (rivals["standing"] == "worse").all() else Verdict("Not beaten", text)


def changes_verdict(changes: pd.DataFrame) -> Verdict:
    """One subject that met the conditions one after the other cannot show that they, and not time, made the change."""
    found = changes[(changes["holm_p"] <= ALPHA) & (changes["score_p"] <= ALPHA)]
    if found.empty:
        return Verdict("None shown", "After Holm's correction, no change reaches p ≤ 0.05 in both of its tests.")
    in_one_order = found["order"].isin([BASELINE_FIRST, BASELINE_LAST])
    earned = found[~in_one_order | (found["n_subjects"] > 1)]
    listed = "; ".join(
        f"{row.parameter} changes by {row.change:.3g} in {row.condition} (p = {row.holm_p:.2g})".replace("by -", "by −")
        for row in (earned if len(earned) else found).itertuples()
    )
    text = f"After Holm's correction, {listed}."
    if earned.empty:
        return Verdict(
            "Earlier and later differ",
            f"{text} This is one subject that met one condition after the other, so a change from day to day would "
            "look the same. Alternate the conditions, or add subjects.",
        )
    order = " Every subject met the conditions in the same order, so practice could be the cause."
    return Verdict("Changed", text + order * bool(in_one_order[earned.index].all()), "yes")
