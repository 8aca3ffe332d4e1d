"""An ensemble's units and its test, as a strip of dots."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes


def strip(ax: Axes, place: float, values: pd.Series, test: pd.Series, colour: str) -> None:
    """A dot for each unit, and beside them the mean of an `ensemble_test` with its interval."""
    jitter = np.random.default_rng(0).uniform(-0.25, 0.1, len(values))
    ax.plot(place + jitter, values, "o", color=colour, markersize=3, alpha=0.5, markeredgewidth=0)
    ax.plot([place + 0.22] * 2, [test["low"], test["high"]], color="black", linewidth=1.3)
    ax.plot(place + 0.22, test["mean"], "o", color="black", markersize=4)
