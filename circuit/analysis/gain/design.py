"""The regressors of the gain test: what the animal knew of each target, read from its choices and rewards alone.

An untried target has the same value before and after the first reward, and so has a failed one. MV does not. So the
step in firing between the two is a slope on Q that can be compared across MV at the same two points of a tuning curve.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import helmert

# With no error there is no failed target. After the most, two must be untried, or the untried one is the choice.
ERRORS = (1, 2)
# How a target stands: untried or failed after so many search errors, or found.
STANDINGS = ("untried 0", "untried 1", "untried 2", "failed 1", "failed 2", "found")
TRACE = 5  # earlier choices whose traces are held fixed
GROWING = (1, 2, 3)  # rewards after which the found target's value is still growing
FEWEST_TARGETS = max(ERRORS) + 2


class GainDesign(NamedTuple):
    """The positions of the usable trials, and arrays with a row for each."""

    rows: np.ndarray
    repetition: np.ndarray
    slope: np.ndarray  # +1 for an untried target against a failed one
    slope_by_mv: np.ndarray
    states: np.ndarray  # fixed when the slope is measured
    history: np.ndarray  # also fixed when its change is measured
    choice: np.ndarray


class Known(NamedTuple):
    """What the animal knew at each choice. The first four are trials by targets."""

    chosen: np.ndarray
    failed: np.ndarray
    rewards: np.ndarray
    previous_target: np.ndarray
    errors: np.ndarray
    usable: np.ndarray  # a choice was made, and the problem has had no lapse


def known(trials: pd.DataFrame, targets: int) -> Known:
    choice, problem = trials["choice"].to_numpy(), trials["problem"].to_numpy()
    run = np.cumsum(np.append(False, problem[1:] != problem[:-1]))
    chosen = choice[:, None] == np.arange(targets)
    paid = (trials["reward"] > 0).to_numpy()[:, None]
    failures, rewards = _so_far(chosen & ~paid, run), _so_far(chosen & paid, run)
    late_errors = _so_far(chosen & ~paid & (rewards.sum(axis=1, keepdims=True) > 0), run)
    usable = (failures <= 1).all(axis=1) & ~late_errors.any(axis=1) & (choice >= 0)
    usable &= ~((failures > 0) & (rewards > 0)).any(
        axis=1
    )  # where reward is uncertain, the found target may have failed
    previous = np.roll(rewards[np.flatnonzero(np.diff(run, append=-1))] > 0, 1, axis=0)[run] & (run > 0)[:, None]
    return Known(chosen, failures > 0, rewards, previous, failures.sum(axis=1), usable)


def standings(trials: pd.DataFrame, targets: int) -> np.ndarray:
    """`STANDINGS` by targets by trials. In search, the last problem's target has none: the animal may avoid it."""
    _, failed, rewards, previous_target, errors, usable = known(trials, targets)
    searching = ~rewards.any(axis=1, keepdims=True) & ~previous_target
    after = [searching & (errors == count)[:, None] for count in (0, *ERRORS)]
    return (
        np.array([*(each & ~failed for each in after), *(each & failed for each in after[1:]), rewards > 0]).mT & usable
    )


def gain_design(trials: pd.DataFrame, mv: np.ndarray, targets: int) -> GainDesign:
    """The trials that follow one or two search errors, up to a problem's first lapse, and their regressors."""
    chosen, failed, rewards, previous_target, errors, usable = known(trials, targets)
    found, repetition = rewards > 0, rewards.sum(axis=1) > 0
    rows = np.flatnonzero(np.isin(errors, ERRORS) & usable & np.isfinite(mv))
    by_errors = [(errors == count)[:, None] for count in ERRORS]
    states = np.hstack([count & phase[:, None] for count in by_errors for phase in (~repetition, repetition)])
    # One MV for each state, so that an error in the fitted values cannot carry the identity of a target.
    state_mv = states @ (states[rows].T @ mv[rows] / np.maximum(states[rows].sum(axis=0), 1))
    slope = -1.0 * failed[rows] @ helmert(targets).T  # what all targets share is already in the mean of each state
    earlier = [np.roll(chosen, lag, axis=0) for lag in range(1, TRACE + 1)]
    history = [
        *(failed & count for count in by_errors),
        *earlier,
        *(failed & each for each in earlier[: max(ERRORS)]),
        *(previous_target & state[:, None] for state in states.T),
        previous_target & failed,
        previous_target & found,
    ]
    found_target = [*(found & count for count in by_errors), *(rewards == count for count in GROWING)]
    return GainDesign(
        rows=rows,
        repetition=repetition[rows],
        slope=slope,
        slope_by_mv=slope * state_mv[rows, None],
        states=np.hstack([states, *found_target])[rows],
        history=np.hstack(history)[rows],
        choice=np.hstack([chosen & state[:, None] for state in states.T])[rows],
    )


def _so_far(events: np.ndarray, run: np.ndarray) -> np.ndarray:
    """How often each event has happened on the earlier trials of the same problem."""
    return pd.DataFrame(events.astype(int)).groupby(run).cumsum().to_numpy() - events
