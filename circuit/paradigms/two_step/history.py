"""The regression of a choice on the last trials, which tells planning from habit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from circuit.tasks import events

LAGS = 5
KINDS = ("CR", "CO", "UR", "UO")  # common or uncommon transition, then reward or omission
INDEX_SIGNS = {"model_based": (1, -1, -1, 1), "model_free": (1, -1, 1, -1)}
NEWTON_STEPS = 25


def history_design(trials: pd.DataFrame, lags: int = LAGS, across_sessions: bool = False) -> pd.DataFrame:
    """Columns `CR_1` to `UO_<lags>`: +1 where that kind of trial followed a right choice, -1 a left one, else 0.

    There is a row for each completed trial. Lags skip violations, and restart each session unless `across_sessions`.
    """
    choice = trials["choice"].to_numpy()
    made = np.flatnonzero(choice >= 0)
    kind = 2 * ~trials["common"].to_numpy() + (trials["reward"].to_numpy() == 0)
    session = np.zeros(len(trials)) if across_sessions else np.cumsum(events.starts(trials))
    earlier = np.searchsorted(made, np.arange(len(trials)))
    design = np.zeros((len(trials), len(KINDS), lags))
    for lag in range(lags):
        rows = np.flatnonzero(earlier > lag)
        source = made[earlier[rows] - 1 - lag]
        design[rows, kind[source], lag] = (2 * choice[source] - 1) * (session[source] == session[rows])
    names = [f"{each}_{lag + 1}" for each in KINDS for lag in range(lags)]
    return pd.DataFrame(design.reshape(len(trials), len(names)), index=trials.index, columns=names)


def index_weights(lags: int = LAGS) -> dict[str, np.ndarray]:
    """For `model_based` and `model_free`, the weights that turn the design's coefficients into the index."""
    return {name: np.repeat(np.array(signs, float), lags) for name, signs in INDEX_SIGNS.items()}


@dataclass(frozen=True)
class History:
    """A fitted history regression.

    Attributes
    ----------
    weights
        `kind`, `lag`, `weight` and its standard error `se`.
    indices
        `model_based`, `model_free` and their `difference`, each with its `_se`.
    status
        "ok", or why the numbers are NaN: "perfect separation" or "too few trials".
    """

    weights: pd.DataFrame
    indices: dict[str, float]
    status: str


def history_regression(trials: pd.DataFrame, all_trials: bool = False, lags: int = LAGS) -> History:
    """Regress "chose right" on its history, in one animal's completed trials.

    By default free choices are scored, and history restarts each session. With `all_trials`, the convention of
    Miller's code, forced choices are scored too and history runs across sessions.
    """
    choice = events.scored(trials.drop(columns="forced", errors="ignore") if all_trials else trials)
    design = history_design(trials, lags, all_trials).to_numpy()[choice >= 0]
    beta, covariance, status = logistic(np.column_stack([design, np.ones(len(design))]), choice[choice >= 0])
    beta, covariance = beta[:-1], covariance[:-1, :-1]
    indices: dict[str, float] = {}
    contrasts = index_weights(lags)
    for name, signs in (contrasts | {"difference": contrasts["model_based"] - contrasts["model_free"]}).items():
        indices |= {name: float(signs @ beta), f"{name}_se": float(np.sqrt(signs @ covariance @ signs))}
    weights = pd.DataFrame({"kind": np.repeat(KINDS, lags), "lag": np.tile(np.arange(lags) + 1, len(KINDS))})
    return History(weights.assign(weight=beta, se=np.sqrt(covariance.diagonal())), indices, status)


def logistic(design: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, str]:
    size = design.shape[1]
    missing = np.full(size, np.nan), np.full((size, size), np.nan)
    if np.linalg.matrix_rank(design.T @ design) < size:
        return *missing, "too few trials"
    beta = np.zeros(size)
    for _ in range(NEWTON_STEPS):
        p = (1 + np.tanh(design @ beta / 2)) / 2
        information = (design.T * (p * (1 - p))) @ design
        if np.linalg.cond(information) > 1e12:
            break
        move = np.linalg.solve(information, design.T @ (y - p))
        beta += move
        if np.abs(move).max() < 1e-7:
            return beta, np.linalg.inv(information), "ok"
    # Where some direction predicts choices without fault, no maximum exists and Newton's steps never shrink.
    return *missing, "perfect separation"
