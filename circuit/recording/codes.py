"""From a lab's codes for choices, rewards and trial types to the standard ones."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.columns import numbers
from circuit.recording.values import TRUTH, words
from circuit.tasks.timing import OMISSION

SIDES = {"left": 0, "right": 1, "l": 0, "r": 1}
NO_CHOICE = {"omission", "omitted", "omit", "miss", "missed", "violation", "abort", "aborted", "timeout", "ignore"}
NO_CHOICE |= {"no response", "no_response", "noresponse", "no choice", "no_choice", "-1"}
FLAG_WORDS = {
    "reward": {"reward": 1, "rewarded": 1, "correct": 1, "win": 1}
    | dict.fromkeys(["unrewarded", "no reward", "no_reward", "omission", "error", "incorrect", "loss"], 0),
    "common": {"common": 1, "uncommon": 0, "rare": 0},
    "forced": {"forced": 1, "free": 0},
}
LISTED = 8  # values in a message
SLIPS = 2  # rows; a value that has no more may be a typing error


def in_use(trials: pd.DataFrame, name: str) -> int:
    """How many options a column seems to have. Rare values are slips, and an end that never pays is no option."""
    column = _without_omissions(trials[name])
    tally = column[column != OMISSION].value_counts()
    common = sorted(tally.index[tally > SLIPS], key=lambda value: (isinstance(value, str), value))
    paying = [place for place, value in enumerate(common) if not _is_idle(column == value, trials)]
    return paying[-1] - paying[0] + 1 if paying else 0


def flag(name: str, column: pd.Series, answered: pd.Series) -> pd.Series:
    """0 and 1 from words or ±1. A reward may also be an amount."""
    if column.dtype.kind not in "bif":
        meanings = TRUTH | FLAG_WORDS[name]
        if (known := words(column).isin(meanings.keys())).any() and known.sum() < words(column).count():
            _refuse_slip(words(column).rename(name))
        column = words(column).map(lambda word: meanings.get(word, word))
    values = numbers(name, column)
    seen = set(values[answered].dropna())
    if seen <= {-1, 1} or seen <= {0, 1}:
        values = values.mask(values == -1, 0.0)
    elif name != "reward":
        raise InputError(
            f"Column {name!r} holds {_listed(seen)}, but must be 1 for {name} and 0 otherwise. "
            f"Say which is which, as in --recode '{name}:{_paired(seen - {0}, '1', '0')}'."
        )
    return values.astype(np.int64) if (values % 1 == 0).all() else values


def named(name: str, column: pd.Series, meanings: Mapping[str, str]) -> pd.Series:
    """One of two standard words, from any of their spellings."""
    text, (first, second) = words(column), dict.fromkeys(meanings.values())
    if odd := set(text.dropna()) - meanings.keys():
        _refuse_slip(text.rename(name))
        raise InputError(
            f"Column {name!r} holds {_listed(odd)}, but must be {first} or {second}. "
            f"Say which is which, as in --recode '{name}:{_paired(odd, first, second)}'."
        )
    return text.map(meanings)


def options(trials: pd.DataFrame, names: list[str], count: int | None, stated: bool) -> pd.DataFrame:
    """Columns that share one coding of the options, counted from 0 and with -1 for an omission.

    `count` is the task's number of options. With `stated`, the user or the file's format vouches that numbers
    count from 0, so only a coding that cannot be so is changed.
    """
    cells = pd.DataFrame({name: _without_omissions(trials[name]) for name in names})
    seen = set(pd.concat([cells[name].dropna().astype(object) for name in names]).unique())
    if any(isinstance(value, str) for value in seen):
        code = _word_code(seen, cells.iloc[:, 0], count)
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


def _word_code(seen: set, column: pd.Series, count: int | None) -> dict:
    if seen <= SIDES.keys():
        return SIDES
    stray = len(seen) == 2 and seen & SIDES.keys()
    if count or seen & SIDES.keys():
        _refuse_slip(column)
    if len(seen) == (count or 2) and not stray and all(isinstance(value, str) for value in seen):
        return {word: number for number, word in enumerate(sorted(seen))}
    raise _unclear(column, seen, count, "which of them are options, and in what order")


def _number_code(seen: set, column: pd.Series, trials: pd.DataFrame, count: int | None, stated: bool) -> dict:
    if any(value % 1 or value < OMISSION for value in seen):
        raise _unclear(column, seen, count, "how they number the options")
    if OMISSION in seen and seen <= {-1, 0, 1} and not stated and not _is_idle(column == OMISSION, trials):
        if 0 not in seen or _is_idle(column == 0, trials):
            return {-1: 0, 1: 1}
        if column.value_counts().idxmin() != OMISSION:
            raise _unclear(column, seen, count, "whether -1 or 0 is the omission", [0])
    chosen = seen - {OMISSION}
    first = 0
    if chosen and 0 not in chosen:
        if max(chosen) == count or (count is None and not stated and {1, 2} <= chosen):
            first = 1
        elif not stated and (count or chosen == {1}):
            raise _unclear(column, seen, count, "whether they count from 0 or from 1, or are -1 and 1")
    idle = [end for end in {min(chosen), max(chosen)} if _is_idle(column == end, trials)] if len(chosen) > 2 else []
    if count and chosen and max(chosen) - first >= count:
        raise _unclear(column, seen, count, f"how they number the task's {count} options", idle)
    if idle and count is None and not stated:
        raise _unclear(column, seen, count, f"whether {idle[0]:g} is an option or an omission, as it never pays", idle)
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


def _refuse_slip(column: pd.Series) -> None:
    """A rare word that is nearly a common one is a typing error."""
    tally = column.dropna().map(_shown).value_counts()
    for word in tally.index[tally <= SLIPS]:
        if meant := get_close_matches(word, tally.index[tally >= 5 * SLIPS].tolist(), n=1, cutoff=0.7):
            raise InputError(
                f"Column {column.name!r} has {word!r} in row {column.map(_shown).eq(word).argmax() + 1}. "
                f"Correct the cell, or if it means {meant[0]!r} use --recode '{column.name}:{word}={meant[0]}'."
            )


def _unclear(column: pd.Series, seen: set, count: int | None, doubt: str, idle: Collection = ()) -> InputError:
    """The example numbers the task's count of options, and takes the rarest other values for omissions."""
    name, tally = column.name, column.value_counts()
    likeliest = sorted(seen - set(idle), key=lambda value: (value == OMISSION, -tally.get(value, 0), str(value)))
    chosen = sorted(likeliest[: count or LISTED], key=str)
    example = [f"{_shown(value)}={number}" for number, value in enumerate(chosen)]
    example += [f"{_shown(value)}=omission" for value in [*idle, *likeliest[len(chosen) :]]]
    rare = [value for value in tally.index[tally <= SLIPS] if tally.max() >= 5 * SLIPS]
    where = f" ({_shown(rare[-1])} in row {column.eq(rare[-1]).argmax() + 1})" if rare else ""
    recode = f"as in --recode '{name}:{','.join(example)}'" if len(seen) <= LISTED else "with --recode"
    return InputError(
        f"Column {name!r} holds {_listed(seen)}{where}, and the table does not show {doubt}. Give each value a number "
        f"from 0, or the word omission, {recode}. "
        f"To use the column as it is, give it another name: --column own_{name}={name}."
    )


def _paired(values: set, first: str, rest: str) -> str:
    shown = [_shown(value) for value in sorted(values, key=str)[:LISTED]]
    return ",".join(f"{value}={rest if place else first}" for place, value in enumerate(shown))


def _listed(values: set) -> str:
    shown = [_shown(value) for value in sorted(values, key=str)]
    return ", ".join(shown[:LISTED]) + (" ..." if len(shown) > LISTED else "")


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value) if str(value).isprintable() else repr(value)
