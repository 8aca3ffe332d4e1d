"""The change in each measure between conditions or groups, with seeds or subjects as the cases."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from circuit.analysis.holm import holm
from circuit.analysis.nulls import ALPHA
from circuit.page.verdict import Verdict

CONTROL = "control"
LARGEST_TIE = 0.1  # a change this small, such as one omission, can be the same in a few seeds by chance
COLUMNS = ["mean", "low", "high", "against", "change", "change_low", "change_high", "p"]


def contrast(runs: pd.DataFrame, against: Mapping[str, str] | None = None, case: str = "seed") -> pd.DataFrame:
    """Each measure's mean in each condition, and its change from the control, with 95% t intervals.

    `runs` has a row for each `condition` and `case`, and a column for each measure. `against` names each condition's
    own control, if they do not all share one. `p` is the t test of the change: paired where most cases met both
    conditions, and else Welch's. `holm_p` allows for the number of measures in its condition.
    """
    wide = runs.set_index(case).dropna(axis="columns", how="all")
    each = {name: rows.drop(columns="condition").astype(float) for name, rows in wide.groupby("condition", sort=False)}
    parts = []
    for name, values in each.items():
        count, control = values.count(), (against or {}).get(str(name), CONTROL)
        part = _interval(values.mean(), values.sem(), count - 1, "mean", "").assign(condition=name, cases=count)
        if control != name and control in each:
            part = part.join(_change(values, each[control])).assign(against=control)
        parts.append(part.rename_axis("measure").assign(place=range(len(part))).reset_index())
    table = pd.concat(parts).sort_values("place", kind="stable", ignore_index=True)
    table = table.reindex(columns=["measure", "condition", "cases", *COLUMNS]).rename(columns={"cases": f"{case}s"})
    return table.assign(holm_p=table.groupby("condition")["p"].transform(holm))


def verdicts(table: pd.DataFrame) -> dict[str, Verdict]:
    """For each condition of a `contrast` that has a control, whether any measure changed."""
    return {str(name): _verdict(rows) for name, rows in table.dropna(subset="against").groupby("condition", sort=False)}


def _verdict(rows: pd.DataFrame) -> Verdict:
    if not rows["change_low"].count():
        return Verdict("Not tested", "A test needs at least two subjects or seeds on each side.")
    moved = rows[rows["holm_p"] <= ALPHA]
    if len(moved):
        changes = (f"{row.measure} {row.mean - row.change:.3g} → {row.mean:.3g}" for row in moved.itertuples())
        return Verdict("Changed", f"{'; '.join(changes)}.".replace("_", " "), "yes")
    text = f"No change reaches p ≤ 0.05 after Holm's correction for {rows['p'].count()} measures."
    if near := ", ".join(rows["measure"][rows["p"] <= ALPHA]).replace("_", " "):
        text += f" More {rows.columns[2]} would settle those that reach it alone: {near}."
    return Verdict("No clear change", text)


def _change(values: pd.DataFrame, control: pd.DataFrame) -> pd.DataFrame:
    both = values.index.intersection(control.index)
    if 2 * len(both) > len(values.index.union(control.index)):
        changes = values.loc[both] - control.loc[both]
        change, error, freedom = changes.mean(), changes.sem(), changes.count() - 1
    else:
        values, control = values.drop(both), control.drop(both)
        change, error = values.mean() - control.mean(), np.hypot(values.sem(), control.sem())
        # Welch's own degrees of freedom are too many in groups of three or four, where the smaller's are safe.
        freedom = np.minimum(values.count(), control.count()) - 1
    tied = error < 1e-12
    p = 2 * stdtr(freedom, -change.abs() / error.mask(tied))
    return _interval(change, error, freedom, "change", "change_").assign(
        p=p.mask(tied & (change.abs() > LARGEST_TIE), 0)
    )


def _interval(mean: pd.Series, error: pd.Series, freedom: pd.Series, name: str, prefix: str) -> pd.DataFrame:
    reach = error * stdtrit(freedom, 0.975)
    return pd.DataFrame({name: mean, f"{prefix}low": mean - reach, f"{prefix}high": mean + reach})
