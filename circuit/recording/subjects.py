"""Check that the trials' labels tell their subjects and sessions apart."""

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.names import SESSION, TRIAL_NUMBERS, find, labels, one_spelling
from circuit.recording.values import words

OTHER_NAMES = {
    "subject": ("subject_id", "subj_id", "subj", "participant", "participant_id", "animal_id", "rat_id", "mouse_id"),
    "session": ("session_id",),
}
# Trial numbers may start again at each of these, within one session.
PARTS_OF_A_SESSION = ("problem", "block")
FEW_TRIALS, USUAL_TRIALS = 2, 20


def with_labels(trials: pd.DataFrame, own: bool, source: object, notes: list[str]) -> pd.DataFrame:
    """The trials with `subject` and `session` in one spelling each. `own` says that this package wrote them."""
    trials = trials.copy()
    for name in SESSION:
        if name not in trials and not own:
            others = (column for other in OTHER_NAMES[name] if (column := find(other, trials.columns)))
            if column := next(others, None):
                trials[name] = trials[column]
                notes.append(f"{name}: from {column}.")
        if name in trials:
            missing = trials[name].isna() | (trials[name] == "") if own else words(trials[name]).isna()
            if missing.all():
                del trials[name]
            elif missing.any():
                row = int(missing.argmax())
                cell = "" if pd.isna(trials[name][row]) else f", as {trials[name][row]!r} means a missing value"
                raise InputError(f"{source} has no {name} in trial row {row + 1}{cell}. Fill in every row.")
            else:
                trials[name] = _one_spelling(trials[name])
    if not own:
        _check_strays(trials, source, notes)
    return trials


def _one_spelling(column: pd.Series) -> pd.Series:
    rows, found = pd.factorize(column)
    names = np.array(labels(found))[rows]
    numbered = column.name == "session" and names.dtype.kind == "i"
    return pd.Series(names if numbered else one_spelling(names.astype(str).tolist()), column.index)


def _check_strays(trials: pd.DataFrame, source: object, notes: list[str]) -> None:
    """A slip in one cell makes a subject of a trial or two, or breaks into the rows of another."""
    present = [name for name in SESSION if name in trials]
    for depth, name in enumerate(present, 1):
        group = trials.groupby(present[:depth], sort=False).ngroup()
        sizes, in_blocks = group.value_counts(), group.diff().ne(0).mean() < 2 / USUAL_TRIALS
        rare = (group.map(sizes) <= FEW_TRIALS) & (group.map(sizes).median() >= USUAL_TRIALS)
        intruding = group.shift().eq(group.shift(-1)) & group.ne(group.shift()) & (in_blocks | rare)
        # A session may really be cut short, so its place in the table decides.
        if (stray := intruding | (rare & (name == "subject"))).any():
            row = int(stray.argmax())
            usual = trials[name][~stray].iloc[max(row - 1, 0)]
            raise InputError(
                f"Trial row {row + 1} of {source} has the {name} '{trials[name][row]}', among rows that have "
                f"'{usual}'. Correct the cell, or remove the row."
            )
        if rare.any():
            row = int(rare.argmax())
            notes.append(f"Session {trials[name][row]}, at trial row {row + 1}, has at most {FEW_TRIALS} trials.")


def check_trial_numbers(trials: pd.DataFrame, sessions: np.ndarray, source: object) -> None:
    """Refuse trial numbers that are used again within a session, as where several people share a table."""
    name = next((column for each in TRIAL_NUMBERS if (column := find(each, trials.columns))), None)
    if name is None or trials[name].dtype.kind not in "if":
        return
    parts = [trials[column] for each in PARTS_OF_A_SESSION if (column := find(each, trials.columns))]
    key = pd.concat([pd.Series(sessions), *parts, trials[name]], axis="columns", ignore_index=True)
    again = key.duplicated() & trials[name].notna()
    # Some rigs repeat a number when a trial is tried again.
    retried = again & key.eq(key.shift()).all(axis="columns")
    telling = [
        column
        for column in trials
        if again.any() and 4 * trials[column].nunique() <= len(trials)
        if not key.assign(candidate=trials[column])[trials[name].notna()].duplicated().any()
    ]
    if (again & ~retried).sum() > FEW_TRIALS or (telling and again.mean() > 0.4):
        single = f"--column count_in_block={name}" if name == "trial" else f"a name other than {name} for that column"
        raise InputError(
            f"In {source}, {name} starts again at trial row {again.argmax() + 1}, {several_sessions(telling)} "
            f"If it is one session, use {single}."
        )


def several_sessions(columns: list[str]) -> str:
    """The end of a refusal: what to do, given the columns that could tell the sessions apart."""
    cause = "so the table seems to hold several subjects or sessions."
    if not columns:
        return f"{cause} Add a subject or session column."
    return f"{cause} Use --column 'subject={columns[0]}' or --column 'session={columns[0]}'."
