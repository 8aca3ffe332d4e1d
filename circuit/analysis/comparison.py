"""Measures of a session, and their change between conditions that share seeds."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from circuit.analysis.behaviour.plan import ModelLike, fit_plan
from circuit.analysis.behaviour.session import fit_session
from circuit.analysis.holm import holm
from circuit.analysis.nulls import ALPHA
from circuit.page.verdict import Verdict
from circuit.recording.for_task import as_of_task
from circuit.recording.recording import Recording
from circuit.tasks.task import as_task

CONTROL = "control"
FEWEST_CHOICES = 50
LARGEST_TIE = 0.1  # a change this small, such as one omission, can be the same in a few seeds by chance


def measure(recording: Recording, model: ModelLike = None) -> dict[str, float]:
    """A simulation's behaviour, each area's mean rate, and the estimates of `model` or those that its task reports."""
    trials, (_, task) = recording.trials, as_of_task(recording, as_task(recording.task_class), {})
    found = task.summarise(trials)
    found["reaction_time"] = float((trials["choice_time"] - trials["stimulus_time"]).median())
    plan = fit_plan(task)
    names = plan.compared(free := plan.find(model).free) or (free if model else [])
    if names and (trials["choice"] >= 0).sum() >= FEWEST_CHOICES:
        found |= {
            name: value for name, value in fit_session(trials, task, model=model).estimates.items() if name in names
        }
    if "manipulated" in trials and not (marked := trials["manipulated"]).all():
        for name, rows in {"manipulated": marked, "next": marked.shift(fill_value=False)}.items():
            found[f"reward_rate_{name}_minus_other_trials"] = (
                trials["reward"][rows].mean() - trials["reward"][~rows].mean()
            )
    if recording.spikes:
        held = [np.ptp(each) for each in recording.observed] if recording.observed else trials["stop_time"].max()
        rates = pd.Series([len(train) for train in recording.spikes]) / held
        found |= {f"{area}_rate": rate for area, rate in rates.groupby(recording.units["area"]).mean().items()}
    return found


def contrast(runs: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean in each condition, and its change from the same seeds' control, with 95% t intervals.

    `p` is the paired t test of the change, and `holm_p` allows for the number of measures in its condition.
    """
    wide = runs.set_index(["condition", "seed"])
    rows = []
    for name in wide.columns:
        for condition in runs["condition"].unique():
            values = wide.loc[condition, name]
            row = {"measure": name, "condition": condition, "seeds": values.count(), **_interval(values, "mean", "")}
            if condition != CONTROL:
                changes = values - wide.loc[CONTROL, name]
                row |= _interval(changes, "change", "change_") | {"p": _paired_p(changes)}
            rows.append(row)
    table = pd.DataFrame(rows)
    return table.assign(holm_p=table.groupby("condition")["p"].transform(holm))


def verdicts(table: pd.DataFrame) -> dict[str, Verdict]:
    """For each manipulated condition of a `contrast`, whether any measure changed."""
    manipulated = table[table["condition"] != CONTROL].groupby("condition", sort=False)
    return {str(name): _verdict(rows) for name, rows in manipulated}


def _verdict(rows: pd.DataFrame) -> Verdict:
    moved = rows[rows["holm_p"] <= ALPHA]
    if len(moved):
        changes = (f"{row.measure} {row.mean - row.change:.3g} → {row.mean:.3g}" for row in moved.itertuples())
        return Verdict("Changed", f"{'; '.join(changes)}.".replace("_", " "), "yes")
    text = f"No change reaches p ≤ 0.05 after Holm's correction for {rows['p'].count()} measures."
    if near := ", ".join(rows["measure"][rows["p"] <= ALPHA]).replace("_", " "):
        text += f" More seeds would settle those that reach it alone: {near}."
    return Verdict("No clear change", text)


def _paired_p(changes: pd.Series) -> float:
    size, error = abs(changes.mean()), changes.sem()
    if error < 1e-12:
        return 0.0 if size > LARGEST_TIE else np.nan
    return 2 * stdtr(changes.count() - 1, -size / error)


def _interval(values: pd.Series, name: str, prefix: str) -> dict[str, float]:
    mean, reach = values.mean(), values.sem() * stdtrit(values.count() - 1, 0.975)
    return {name: mean, f"{prefix}low": mean - reach, f"{prefix}high": mean + reach}
