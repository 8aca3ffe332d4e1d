"""The stage that measures how much noise the cells share."""

import pandas as pd

from circuit.analysis.variability import noise_correlation
from circuit.network.biophysical.fitted import Fitted
from experiments._features import AREAS
from experiments.calibrate_cells.drills import played
from experiments.calibrate_cells.solver import each, fresh_seeds

TRIALS = 120


def measure(fitted: Fitted) -> pd.DataFrame:
    """The noise correlation at each weight of the shared input. The circuit reads this curve backward."""
    weights = fitted["shared weight"]

    def correlations(weight: float, seed: int) -> pd.Series:
        return noise_correlation(played(fitted | {"shared weight": [weight] * len(weights)}, seed, TRIALS, 500))

    jobs = zip(weights, fresh_seeds(len(weights)), strict=True)
    table = pd.DataFrame(each(lambda job: correlations(*job), jobs), pd.Index(weights, name="weight"))
    fitted |= {f"{area} noise correlation": table[area].cummax().round(4).tolist() for area in AREAS}
    return table
