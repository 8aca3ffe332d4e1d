"""Measures of a session, and their change between conditions that share seeds."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.session import fit_session
from circuit.analysis.behaviour.summary import summarise
from circuit.recording.recording import Recording

CONTROL = "control"
FEWEST_CHOICES = 50


def measure(recording: Recording, task: str, model: str | Model | None = None) -> dict[str, float]:
    """Behaviour, each area's mean rate and, for the two-step task, the fitted weights."""
    trials = recording.trials
    found = summarise(trials, task)
    found["reaction_time"] = float((trials["choice_time"] - trials["stimulus_time"]).median())
    if task == "two-step" and (trials["choice"] >= 0).sum() >= FEWEST_CHOICES:
        estimates = fit_session(trials, task, model=model).estimates
        found |= {name: value for name, value in estimates.items() if name.startswith("beta")}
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
    """Each measure's mean in each condition, and its change from the same seeds' control, with 95% t intervals."""
    wide = runs.set_index(["condition", "seed"])
    rows = []
    for name in wide.columns:
        for condition in runs["condition"].unique():
            values = wide.loc[condition, name]
            row = {"measure": name, "condition": condition, "seeds": values.count(), **_interval(values, "mean", "")}
            if condition != CONTROL:
                row |= _interval(values - wide.loc[CONTROL, name], "change", "change_")
            rows.append(row)
    return pd.DataFrame(rows)


def _interval(values: pd.Series, name: str, prefix: str) -> dict[str, float]:
    mean, reach = values.mean(), values.sem() * stdtrit(values.count() - 1, 0.975)
    return {name: mean, f"{prefix}low": mean - reach, f"{prefix}high": mean + reach}
