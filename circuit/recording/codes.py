"""From a lab's codes for choices, rewards and trial types to the standard ones."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.cells import TRUTH, words
from circuit.recording.columns import numbers
from circuit.tasks.pst import TARGETS
from circuit.tasks.timing import OMISSION

OPTIONS = {"pst": TARGETS, "two-step": 2}
SIDES = {"left": 0, "right": 1, "l": 0, "r": 1}
NO_CHOICE = {"omission", "omitted", "omit", "miss", "missed", "violation", "abort", "aborted", "timeout", "ignore"}
NO_CHOICE |= {"no response", "no_response", "noresponse", "no choice", "no_choice", "-1"}
FLAG_WORDS = {
    "reward": {"reward": 1, "rewarded": 1, "correct": 1, "win": 1}
    | dict.fromkeys(["unrewarded", "no reward", "no_reward", "omission", "error", "incorrect", "loss"], 0),
    "common": {"common": 1, "uncommon": 0, "rare": 0},
    "forced": {"forced": 1, "free": 0},
}
PHASES = {"search": "search", "sea": "search", "repetition": "repetition", "repeat": "repetition", "rep": "repetition"}


def task_of(trials: pd.DataFrame) -> str | None:
    """The task that a table's columns show."""
    if "problem" in trials or ("phase" in trials and words(trials["phase"].drop_duplicates()).eq("search").any()):
        return "pst"
    if "common" in trials:
        return "two-step"
    if {"choice", "outcome", "reward"} <= set(trials):
        # Many labs call hit or miss the outcome. A port pays only sometimes.
        ports = trials.groupby("outcome", observed=True)["reward"].nunique()
        return "two-step" if len(ports) <= 3 and (ports > 1).sum() == 2 else None
    return None


def flag(name: str, column: pd.Series, answered: pd.Series) -> pd.Series:
    """0 and 1 from words or ±1. A reward may also be an amount."""
    if column.dtype.kind not in "bif":
        meanings = TRUTH | FLAG_WORDS[name]
        column = words(column).map(lambda word: meanings.get(word, word))
    values = numbers(name, column)
    seen = set(values[answered].dropna())
    if seen <= {-1, 1} or seen <= {0, 1}:
        values = values.mask(values == -1, 0.0)
    elif name != "reward":
        raise InputError(
            f"Column {name!r} holds {_listed(seen)}, but must be 1 for {name} and 0 otherwise. "
            f"Say which is which, as in --recode {name}:{min(seen):g}=1,{max(seen):g}=0."
        )
    return values.astype(np.int64) if (values % 1 == 0).all() else values


def phase(column: pd.Series) -> pd.Series:
    text = words(column)
    if odd := set(text.dropna()) - PHASES.keys():
        raise InputError(
            f"Column 'phase' holds {_listed(odd)}, but must be search or repetition. "
            f"Say which is which, as in --recode phase:{min(odd)}=search,{max(odd)}=repetition."
        )
    return text.map(PHASES)


def options(trials: pd.DataFrame, names: list[str], count: int | None, stated: bool) -> pd.DataFrame:
    """Columns that share one coding of the options, counted from 0 and with -1 for an omission.

    `count` is the task's number of options. With `stated`, the user or the file's format vouches that numbers
    count from 0, so only a coding that cannot be so is changed.
    """
    cells = pd.DataFrame({name: _without_omissions(trials[name]) for name in names})
    seen = set(pd.concat([cells[name].dropna().astype(object) for name in names]).unique())
    if any(isinstance(value, str) for value in seen):
        code = _word_code(seen, names[0], count)
    else:
        code = _number_code(seen, cells.iloc[:, 0], trials, count, stated)
    return pd.DataFrame({name: cells[name].map(code).fillna(OMISSION).astype(np.int64) for name in names})


def _without_omissions(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "bif":
        return column.astype(float)
    text = words(column)
    text = text.mask(text.isin(NO_CHOICE))
    number = pd.to_numeric(text, errors="coerce").astype(float)
    return number if number.count() == text.count() else text.astype(object).mask(number.notna(), number)


def _word_code(seen: set, name: str, count: int | None) -> dict:
    if seen <= SIDES.keys():
        return SIDES
    stray = len(seen) == 2 and seen & SIDES.keys()
    if len(seen) == (count or 2) and not stray and all(isinstance(value, str) for value in seen):
        return {word: number for number, word in enumerate(sorted(seen))}
    raise _unclear(name, seen, "which of them are options, and in what order")


def _number_code(seen: set, column: pd.Series, trials: pd.DataFrame, count: int | None, stated: bool) -> dict:
    name = str(column.name)
    if any(value % 1 or value < OMISSION for value in seen):
        raise _unclear(name, seen, "how they number the options")
    if OMISSION in seen and seen <= {-1, 0, 1} and not stated and not _is_idle(column == OMISSION, trials):
        if 0 not in seen or _is_idle(column == 0, trials):
            return {-1: 0, 1: 1}
        if column.value_counts().idxmin() != OMISSION:
            raise _unclear(name, seen, "whether -1 or 0 is the omission")
    chosen = seen - {OMISSION}
    first = 0
    if chosen and 0 not in chosen:
        if max(chosen) == count or (count is None and not stated and {1, 2} <= chosen):
            first = 1
        elif not stated and (count or chosen == {1}):
            raise _unclear(name, seen, "whether they count from 0 or from 1, or are -1 and 1")
    idle = [end for end in {min(chosen), max(chosen)} if _is_idle(column == end, trials)] if len(chosen) > 2 else []
    if count and chosen and max(chosen) - first >= count:
        raise _unclear(name, seen, f"how they number the task's {count} options", idle)
    if idle and count is None and not stated:
        raise _unclear(name, seen, f"whether {idle[0]:g} is an option or an omission, as it never pays", idle)
    return {value: value - first for value in chosen}


def _is_idle(rows: pd.Series, trials: pd.DataFrame) -> bool:
    """Whether those trials look like omissions: they alone lack a time of choice or feedback, or never pay."""
    if not rows.any():
        return False
    for name in ("choice_time", "feedback_time"):
        if name in trials and trials.loc[rows, name].isna().all() and (rows.all() or trials[name].notna().any()):
            return True
    if "reward" not in trials or trials["reward"].dtype.kind not in "bif":
        return False
    paid = trials["reward"] > 0
    return bool((rows.all() or paid.any()) and not paid[rows].any())


def _unclear(name: str, seen: set, doubt: str, idle: Collection[object] = ()) -> InputError:
    chosen = sorted((value for value in seen if value not in idle), key=str)
    example = [f"{_shown(value)}={number}" for number, value in enumerate(chosen[:4])]
    example += [f"{_shown(value)}=omission" for value in idle]
    return InputError(
        f"Column {name!r} holds {_listed(seen)}, and the table does not show {doubt}. Give each value a number "
        f"from 0, or the word omission, as in --recode '{name}:{','.join(example)}'. "
        f"To use the column as it is, give it another name: --column own_{name}={name}."
    )


def _listed(values: set) -> str:
    shown = [_shown(value) for value in sorted(values, key=str)]
    return ", ".join(shown[:8]) + (" ..." if len(shown) > 8 else "")


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
