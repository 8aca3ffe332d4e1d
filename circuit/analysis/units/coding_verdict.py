"""Whether any variable is found in more units than chance would give."""

import pandas as pd

from circuit.analysis.nulls import ALPHA
from circuit.page.verdict import Verdict

# Strong drift can make the sum of these shares of one session's units significant, and enough units would tell that
# from 5%. The second is the luck of a session, which averages out over several.
BY_CHANCE, BY_LUCK = 0.07, 0.08


def coding_verdict(shares: pd.DataFrame) -> Verdict:
    """From `areas.proportions` of every variable and window."""
    if shares.empty:
        return Verdict("Not tested", "No unit has a valid test. The notes say why.")
    # One verdict stands for many shares, so it is corrected for their number. Like the others, it is two-sided at 5%.
    beyond_drift = shares["share"] > BY_CHANCE + BY_LUCK / shares["n_sessions"] ** 0.5
    above = shares[(shares["p"] <= ALPHA / 2 / len(shares)) & beyond_drift]
    if above.empty:
        return Verdict(
            "None shown", "No regressor is significant in clearly more units than chance and drift would give."
        )
    best = above.loc[above.groupby(["variable", "area"], sort=False)["share"].idxmax()]
    parts = [
        f"{variable} in "
        + " and ".join(f"{row.n_significant} of {row.n_units} {row.area} units" for row in rows.itertuples())
        for variable, rows in best.groupby("variable", sort=False)
    ]
    where = ", in the best window" if shares["window"].nunique() > 1 else ""
    return Verdict("Coding found", f"Clearly above chance{where}: {'; '.join(parts)}.", "yes")
