"""The names of columns and of units."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

import pandas as pd

from circuit.errors import InputError

EVENTS = ("stimulus_time", "choice_time", "transition_time", "feedback_time")
TIMES = ("start_time", *EVENTS, "stop_time")
SESSION = ("subject", "session")
CODES = ("choice", "reward", "problem", "target", "phase", "outcome", "common", "forced")
STANDARD = {
    "trials": (*TIMES, *SESSION, *CODES, "trial"),
    "units": ("unit", "area"),
    "spikes": ("unit", "time"),
    "observed": ("unit", "start_time", "stop_time"),
    "counts": (),
    "clusters": ("cluster_id", "group"),
}
# Where each probe numbers its units from the start, these columns tell the units apart.
PLACES = ("area", "probe", "shank", "tetrode", *SESSION)
TRIAL_NUMBERS = ("trial", "trial_id", "trial_index", "trial_number", "trial_num", "trial_no")
AREA_COLUMNS = ("area", "brain_area", "brain_region", "region", "location")
UNKNOWN_AREA = "unknown"


def described(units: pd.DataFrame) -> pd.DataFrame:
    """What else is known of the units, such as the sorter's measures. A simulation's ground truth is left out."""
    hidden = (*STANDARD["units"], "population")
    return units[[name for name in units if name not in hidden and not str(name).startswith("true_")]]


def plain(name: object) -> str:
    """A header in lower case with underscores: "Feedback Time (s)" is feedback_time."""
    text = re.sub(r"\s*[(\[](s|sec|secs|seconds)[)\]]$", "", str(name).strip().lower())
    return re.sub(r"\W+", "_", text).strip("_") or text


def find(name: object, columns: Iterable[str]) -> str | None:
    """The column of that name, or else the only one that differs in case, spaces and underscores alone."""
    columns = list(columns)
    if name in columns:
        return str(name)
    alike = [column for column in columns if _squashed(column) == _squashed(name)]
    return alike[0] if len(alike) == 1 else None


@lru_cache(maxsize=4096, typed=True)
def _squashed(name: object) -> str:
    return plain(name).replace("_", "")


def standardise(frame: pd.DataFrame, table: str, source: object) -> pd.DataFrame:
    """Give the standard columns their standard spelling."""
    names = [find(name, STANDARD[table]) or str(name) for name in frame.columns]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{source} has {count} columns named {name!r}. Rename or remove all but one.")
    return frame.set_axis(names, axis="columns")


def labels(values: Iterable[object]) -> list[int] | list[str]:
    """Ids as whole numbers if that loses nothing, else as text: 3 and 3.0 are one id, but 1.1 and 1.10 are two."""
    texts = [_whole(str(value).strip()) for value in values]
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", text) for text in texts):
        return [int(text) for text in texts]
    return texts


def _whole(text: str) -> str:
    if re.fullmatch(r"\d+[.,]0+|\d([.,]\d+)?[eE]\+\d\d?", text) and (number := float(text.replace(",", "."))) % 1 == 0:
        return str(int(number))
    return text


def one_spelling(names: Iterable[str]) -> list[str]:
    """Names that differ only in case, in how an accent is stored or by a final dot take the commonest spelling."""
    names = list(names)
    keys = {name: normalize("NFKC", name).casefold().rstrip(".") for name, _ in Counter(names).most_common()}
    spelling = {key: normalize("NFC", name) for name, key in reversed(keys.items())}
    return [spelling[keys[name]] for name in names]


def distinct(names: Iterable[object]) -> list:
    """The names, with #2, #3 ... after each repeat."""
    names = list(names)
    if len(set(names)) == len(names):
        return names
    given, result = {str(name) for name in names}, dict[str, None]()
    for name in map(str, names):
        candidate, copy = name, 1
        while candidate in result or (copy > 1 and candidate in given):
            copy += 1
            candidate = f"{name}#{copy}"
        result[candidate] = None
    return list(result)
