"""How much a subject's parameters vary between stretches of trials in one condition: between days, or blocks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.likelihood import Likelihood, Point
from circuit.tasks import events

BASELINE_FIRST, BASELINE_LAST, ALTERNATING = "baseline first", "baseline last", "alternating"


def stretches(trials: pd.DataFrame, levels: np.ndarray) -> np.ndarray:
    """Each trial's stretch. A new one starts with a session, or where the condition changes; "" is no condition."""
    return np.cumsum(
        events.starts(trials.assign(stretch=pd.Series(levels, trials.index).mask(levels == "")), "stretch")
    )


def order_of(levels: np.ndarray, base: str, level: str) -> str:
    """The order in which a subject met two conditions."""
    in_baseline = levels[np.isin(levels, [base, level])] == base
    return ALTERNATING if np.diff(in_baseline).sum() > 1 else BASELINE_FIRST if in_baseline[0] else BASELINE_LAST


def degrees(n_stretches: float) -> float:
    """With one stretch in each condition no variation between stretches is estimated, and the test is the plain χ²."""
    return n_stretches - 2 if n_stretches > 2 else np.inf


def dispersions(
    likelihood: Likelihood, best: Point, runs: Sequence[np.ndarray], pulls: np.ndarray
) -> tuple[int, np.ndarray]:
    """The count of stretches, and for each change how many times the likelihood's own variance it has. At least 1.

    Parameters
    ----------
    runs
        For each of the likelihood's parts, the stretch of each scored trial.
    pulls
        Changes by parameters: how far a unit of gradient moves each change.
    """
    sums, squares, in_baseline = [], [], []
    for part, run in zip(likelihood.parts, runs, strict=True):
        influence = pulls @ part.slopes(best.x, likelihood.steps(best.x))
        starts = np.unique(run, return_index=True)[1]
        sums.append(np.add.reduceat(influence, starts, axis=1))
        squares.append(np.add.reduceat(np.square(influence), starts, axis=1))
        in_baseline += [part.slots.max() < len(pulls)] * len(starts)
    if len(in_baseline) <= 2:
        return len(in_baseline), np.ones(len(pulls))
    total, variance, pearson = np.hstack(sums), np.hstack(squares) + 1e-300, np.zeros(len(pulls))
    for own in (np.array(in_baseline), ~np.array(in_baseline)):
        # At a bound the gradient is not zero, and what a condition's stretches have in common is no variation.
        common = total[:, own].sum(1) ** 2 / (variance[:, own].sum(1) + 1e-300)
        pearson += (total[:, own] ** 2 / variance[:, own]).sum(1) - common
    return len(in_baseline), np.maximum(pearson / (len(in_baseline) - 2), 1)
