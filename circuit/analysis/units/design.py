"""What units are regressed on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circuit.analysis.windows import Window

# A design that holds plain events fixed; a published one, given beside it for comparison alone; and the user's own.
CONTROLLED, PAPER, COLUMNS = "controlled", "paper", "regressors"
# A rate that drifts is slow, and so is a value. So slow waves, and the slow part of each value, are held fixed.
DRIFT, CYCLES, SLOW_RATE = "drift", (1, 2, 3, 4), 0.25


class Design(NamedTuple):
    """Numeric columns with a row per trial (NaN where the trial is left out), and the columns of each variable."""

    columns: pd.DataFrame
    groups: dict[str, list[str]]


class WindowedDesign(NamedTuple):
    """One regression: a design, the windows to search, and the design of each session that the null borrows."""

    design: Design
    windows: tuple[Window, ...]
    others: list[pd.DataFrame]


def reaction_times(trials: pd.DataFrame) -> pd.Series:
    """Seconds from the stimulus to the choice, or NaN where the trials lack either time."""
    times = trials.reindex(columns=["stimulus_time", "choice_time"]).apply(pd.to_numeric, errors="coerce")
    return times["choice_time"].astype(float) - times["stimulus_time"].astype(float)


def traces(series: list[np.ndarray], rate: float) -> np.ndarray:
    """Trials by series: a running mean of the earlier trials, which starts at 0 and stays as it is through a NaN."""
    past = pd.DataFrame(np.vstack([np.zeros(len(series)), np.column_stack(series)]))
    return past.ewm(alpha=rate, adjust=False, ignore_na=True).mean().to_numpy()[:-1]


def slow_waves(trials: int) -> dict[str, np.ndarray]:
    turns = np.linspace(0, 2 * np.pi, trials, endpoint=False)
    return {f"{DRIFT}_{wave.__name__}_{k}": wave(k * turns) for k in CYCLES for wave in (np.sin, np.cos)}
