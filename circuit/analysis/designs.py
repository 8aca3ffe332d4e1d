"""The regressors that units are tested against: the problem-solving task's designs, or a user's trial columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.tasks.pst import TARGETS
from circuit.tasks.timing import OMISSION

PRE, POST = "pre_feedback", "post_feedback"
MODEL_VARIABLES = ("Q", "RPE", "MV")
MOST_LEVELS = 20


class Design(NamedTuple):
    """Numeric columns with a row per trial (NaN where the trial is left out), and the columns of each variable."""

    columns: pd.DataFrame
    groups: dict[str, list[str]]


def paper_design(trials: pd.DataFrame, latents: pd.DataFrame) -> Design:
    """The four Q, RPE and MV, with Q and MV as they were at the choice."""
    return _model_design(trials, latents, "")


def controlled_design(trials: pd.DataFrame, latents: pd.DataFrame, window: str = PRE) -> Design:
    """The model's variables with choice, reward and phase.

    After feedback the updated Q and MV replace those at the choice: with both, RPE is an exact sum of the others.
    """
    model = _model_design(trials, latents, "_after" if window == POST else "")
    choices = {f"choice_{target}": trials["choice"].to_numpy() == target for target in range(1, TARGETS)}
    plain = {"reward": trials["reward"].to_numpy(float), "phase": trials["phase"].eq("repetition").to_numpy(bool)}
    groups = model.groups | {"choice": list(choices), "reward": ["reward"], "phase": ["phase"]}
    return Design(model.columns.assign(**choices, **plain).astype(float), groups)


def _model_design(trials: pd.DataFrame, latents: pd.DataFrame, suffix: str) -> Design:
    groups = {"Q": [f"q{suffix}_{target}" for target in range(TARGETS)], "RPE": ["rpe"], "MV": [f"mv{suffix}"]}
    columns = latents[[name for names in groups.values() for name in names]].astype(float).reset_index(drop=True)
    columns.loc[trials["choice"].to_numpy() == OMISSION] = np.nan
    return Design(columns, groups)


def column_designs(sessions: Sequence[pd.DataFrame]) -> list[Design]:
    """Each session's trial columns as they are. A column of words becomes indicators, which are tested jointly."""
    trials = pd.concat(sessions, ignore_index=True)
    parts = {name: _numeric(trials[name]) for name in trials}
    columns = pd.concat(parts.values(), axis=1)
    groups = {name: list(part.columns) for name, part in parts.items()}
    stops = np.cumsum([len(each) for each in sessions])
    return [
        Design(columns.iloc[stop - len(each) : stop].reset_index(drop=True), groups)
        for each, stop in zip(sessions, stops, strict=True)
    ]


def _numeric(column: pd.Series) -> pd.DataFrame:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    words = column[numbers.isna() & column.notna()]
    if words.empty:
        return numbers.mask(np.isinf(numbers)).to_frame()
    levels = sorted(column.dropna().astype(str).unique())
    if numbers.notna().any() or len(levels) > MOST_LEVELS:
        raise InputError(
            f"The regressor {column.name!r} holds {words.iloc[0]!r} among {len(levels)} different values. It must hold "
            f"only numbers, or at most {MOST_LEVELS} different words. Leave missing values empty."
        )
    indicators = {f"{column.name}={level}": column.astype(str) == level for level in levels[1:] or levels}
    return pd.DataFrame(indicators).astype(float).mask(column.isna(), axis=0)
