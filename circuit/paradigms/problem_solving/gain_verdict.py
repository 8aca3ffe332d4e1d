"""What the gain test says of DLPFC."""

import numpy as np
import pandas as pd

from circuit.analysis.gain import FALLS, FEWEST_TRIALS, SLOPE_ONLY
from circuit.analysis.gain.levels import SIGNS
from circuit.analysis.nulls import ALPHA
from circuit.page.verdict import Verdict
from circuit.page.wording import p_text, signed
from circuit.paradigms.problem_solving.prediction_mv import in_area
from circuit.paradigms.problem_solving.prediction_selectivity import AREA


def gain_verdict(table: pd.DataFrame) -> Verdict:
    """From a `gain_test` table."""
    rows = table[in_area(table, AREA)]
    if rows.empty:
        need = f"The test needs {AREA} units that were held for {FEWEST_TRIALS} trials after one or two search errors"
        return Verdict(
            "Not tested",
            f"{need}, which is about {2 * FEWEST_TRIALS + 50} trials in all. It needs four targets or more.",
        )
    row = rows.iloc[0]
    if np.isnan(row["p"]):
        return Verdict("Not tested", f"{AREA} has {row['outcome']}.")
    change, low, high = (signed(row[name], ".0%") for name in ("change", "low", "high"))
    text = f"The slope changes by {change} per unit of MV (95% interval {low} to {high}; one-sided {p_text(row['p'])})."
    if row["outcome"] == FALLS:
        shown = f"The rates fall with each error as a gain makes them, and a shift does not ({p_text(row['p_gain'])})."
        return Verdict("Supported", f"{text} {shown}", "yes")
    if row["outcome"] == SLOPE_ONLY:
        missing = next(name for name in SIGNS if row[f"p_{name}"] > ALPHA)
        rival = f"The rates do not rule out {SIGNS[missing]} ({p_text(row[f'p_{missing}'])})."
        return Verdict("Slope falls only", f"{text} That does not show a gain that MV sets. {rival}")
    return Verdict("Not shown", text)
