"""The change in each parameter between conditions, within subjects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.behaviour.stretches import degrees
from circuit.analysis.behaviour.subject_contrast import SubjectContrast
from circuit.analysis.behaviour.trials import label
from circuit.analysis.holm import holm
from circuit.errors import InputError, unknown
from circuit.tasks import events

CONTROL_NAMES = ("control", "baseline", "saline", "vehicle", "sham", "off", "none", "false", "0")
MOST_CONDITIONS = 20


def _levels(trials: pd.DataFrame, column: str) -> np.ndarray:
    """Each scored trial's condition as text, and "" for the other trials."""
    codes, values = pd.factorize(trials[column])
    names = [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in values]
    return np.array([*names, ""])[np.where(events.scored(trials) >= 0, codes, -1)]


def usual_baseline(levels: Sequence[str]) -> str:
    """The one with a control's name, or else the first."""
    return [*(level for name in CONTROL_NAMES for level in levels if level.casefold() == name), *levels][0]


def plan_contrasts(fits: Sequence[SessionFit], column: str, baseline: object = None) -> tuple[str, list[str]]:
    """The baseline, and the conditions that some subject met as well as it."""
    met: dict[object, dict[str, None]] = {}
    for fit in fits:
        found = filter(None, pd.unique(_levels(fit.trials, column)))
        met.setdefault(label(fit.trials, "subject"), {}).update(dict.fromkeys(map(str, found)))
    levels = list({level: None for each in met.values() for level in each})
    if not 2 <= len(levels) <= MOST_CONDITIONS:
        raise InputError(f"{column!r} has {len(levels)} values. Choose a column with 2 to {MOST_CONDITIONS}.")
    base = usual_baseline(levels) if baseline is None else str(baseline)
    if base not in levels:
        raise unknown("baseline", base, levels)
    paired = [level for level in levels if level != base and any({base, level} <= set(each) for each in met.values())]
    if not paired:
        raise InputError(
            f"No subject has both {base!r} and another value of {column!r}, so no change within subjects can be "
            "fitted. Give an animal the same 'subject' in all its files."
        )
    return base, paired


def subject_changes(fits: Sequence[SessionFit], column: str, baseline: object = None) -> pd.DataFrame:
    """A row per subject, condition and parameter: its value in the baseline and the condition, and the `change`.

    `p` is a likelihood-ratio test within the subject. It and `se` allow for the variation between its `n_stretches`
    of trials in one condition. Both are NaN for a learning rate that the two conditions share, because its agent has
    no clear weight in one of them. `score` is the z of a score test, and `order` says which condition came first.
    """
    base, levels = plan_contrasts(fits, column, baseline)
    subjects: dict[object, list[tuple[SessionFit, np.ndarray]]] = {}
    for fit in fits:
        # A first session carries nothing over, and so would differ from the rest whatever its condition.
        subjects.setdefault(label(fit.trials, "subject"), []).append(
            (replace(fit, carried={}), _levels(fit.trials, column))
        )
    return pd.DataFrame(
        {"subject": subject, "baseline": base, "condition": level} | row
        for level in levels
        for subject, sessions in subjects.items()
        if all(any(name in found for _, found in sessions) for name in (base, level))
        for row in SubjectContrast(sessions, base, level).rows()
    )


def mean_changes(changes: pd.DataFrame) -> pd.DataFrame:
    """A row per condition and parameter: the mean change over subjects, its 95% interval and a paired t test.

    Where only one subject has the change, its own likelihood-ratio test stands in. `holm_p` allows for all rows.
    `score_p` tests the subjects' scores in the same way, with the same correction.
    """
    keys = ["baseline", "condition", "parameter"]
    table = pd.DataFrame(
        dict(zip(keys, key, strict=True)) | _test(rows.dropna(subset="change"))
        for key, rows in changes.groupby(keys, sort=False)
    )
    return table.assign(score_p=holm(table["score_p"]), holm_p=holm(table["p"]))[
        [*keys, "n_subjects", "in_baseline", "change", "low", "high", "p", "holm_p", "score_p", "test", "order"]
    ]


def _test(rows: pd.DataFrame) -> dict[str, Any]:
    from scipy.special import ndtr, stdtrit

    count, change = len(rows), rows["change"].mean()
    if count > 1:
        tests = {"p": _t_test(rows["change"]), "score_p": _t_test(rows["score"]), "test": "paired t"}
        margin = stdtrit(count - 1, 0.975) * rows["change"].sem()
    else:
        name = "likelihood ratio" if count else "not measurable"
        tests = {"p": rows["p"].mean(), "score_p": 2 * ndtr(-abs(rows["score"].mean())), "test": name}
        margin = stdtrit(degrees(rows["n_stretches"].mean()), 0.975) * rows["se"].mean()
    order = "mixed" if rows["order"].nunique() > 1 else "".join(rows["order"].unique())
    interval = {"change": change, "low": change - margin, "high": change + margin}
    return {"n_subjects": count, "in_baseline": rows["in_baseline"].mean(), "order": order} | interval | tests


def _t_test(values: pd.Series) -> float:
    from scipy.special import stdtr

    mean, error = values.mean(), values.sem()
    return 2 * stdtr(len(values) - 1, -abs(mean) / error) if error else float(not mean)
