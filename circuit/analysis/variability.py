"""How units' spike counts vary among trials that are alike, each alone and together."""

import numpy as np
import pandas as pd

from circuit.analysis.windows import Window
from circuit.recording.recording import Recording

BEFORE_FEEDBACK = Window("feedback_time", -0.5, 0)
FEWEST_ALIKE = 3
LEAST_COUNT = 0.5  # in the window, on average


def noise(
    recording: Recording, window: Window, alike: pd.DataFrame | None = None, least: float = LEAST_COUNT
) -> tuple[pd.DataFrame, pd.Series]:
    """Counts less their mean in like trials, as trials by units, and each unit's mean count.

    Trials are alike if they agree in every column of `alike`: by default, the choice, the one before it, and whether
    that paid. Units whose mean count is under `least` are left out.
    """
    trials, counts = recording.trials, pd.DataFrame(window.count(recording))
    if alike is None:
        alike = trials[["choice"]].join(trials[["choice", "reward"]].shift().add_suffix("_before"))
    counts = counts.loc[:, counts.mean() >= least]
    kinds = counts.groupby(alike.groupby(list(alike)).ngroup().where(lambda kind: kind >= 0).to_numpy())
    sizes = kinds.transform("count")
    sizes = sizes.where(sizes >= FEWEST_ALIKE)
    return (counts - kinds.transform("mean")) * np.sqrt(sizes / (sizes - 1)), counts.where(sizes.notna()).mean()


def fano_factor(recording: Recording, window: Window = BEFORE_FEEDBACK) -> pd.Series:
    """For each area, the median over units of the variance of the count over its mean."""
    left, mean = noise(recording, window)
    return (np.square(left).mean() / mean).groupby(recording.units["area"]).median()


def noise_correlation(recording: Recording, window: Window = BEFORE_FEEDBACK) -> pd.Series:
    """For each area, the mean correlation of two units' counts among trials that are alike."""
    left, _ = noise(recording, window)
    areas = recording.units["area"][left.columns]
    return pd.Series(
        {area: mean_correlation(left[units]) for area, units in areas.groupby(areas).groups.items()}, dtype=float
    )


def mean_correlation(left: pd.DataFrame) -> float:
    """Over all pairs of columns that have means of zero, each pair on the trials that it shares."""
    scaled = left / np.sqrt(np.square(left).mean())
    held = scaled.count(axis="columns")
    pairs = (held * (held - 1)).sum()
    products = np.square(scaled.sum(axis="columns")) - np.square(scaled).sum(axis="columns")
    return float(products.sum() / pairs) if pairs else np.nan
