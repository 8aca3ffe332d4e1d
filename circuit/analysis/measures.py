"""The numbers that stand for a session when conditions or groups are compared."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from types import FunctionType

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.plan import ModelLike, fit_plan
from circuit.analysis.behaviour.session import fit_session
from circuit.analysis.nulls import find_null
from circuit.analysis.ols import OK
from circuit.analysis.units.coding import run_model
from circuit.analysis.units.design import PAPER
from circuit.analysis.units.sessions import UnitSession, prepare_sessions
from circuit.analysis.units.study import UnitStudy
from circuit.analysis.variability import BEFORE_FEEDBACK, fano_factor, noise_correlation
from circuit.analysis.windows import has_times
from circuit.errors import InputError
from circuit.recording.for_task import as_of_task
from circuit.recording.recording import Recording
from circuit.references import load
from circuit.tasks.task import as_task

FEWEST_CHOICES = 50
Measure = Callable[[Recording], float | Mapping[str, float]]
MeasureLike = str | Measure


def find_measures(measures: MeasureLike | Iterable[MeasureLike]) -> list[Measure]:
    """Functions, from themselves or from names such as "my_file.py:name"."""
    given = [measures] if isinstance(measures, str) or not isinstance(measures, Iterable) else list(measures)
    found: list = [load(each.strip()) if isinstance(each, str) and ":" in each else each for each in given]
    for name, each in zip(given, found, strict=True):
        if not isinstance(each, FunctionType):
            raise InputError(
                f"{name!r} is not a measure. Give a function of a Recording, or name one: my_file.py:name."
            )
    return found


def measure(
    recording: Recording, model: ModelLike = None, own: Sequence[Measure] = (), coding: bool = True, fit: bool = True
) -> dict[str, float]:
    """A simulation's behaviour and firing, and then the user's `own` measures.

    With `fit`, it has the estimates of `model`, or those that its task reports. With `coding`, it has what the task's
    analyses find in the units.
    """
    trials, (_, task) = recording.trials, as_of_task(recording, as_task(recording.task_class), {})
    found, enough = task.summarise(trials) | _reaction_time(recording), (trials["choice"] >= 0).sum() >= FEWEST_CHOICES
    if fit and enough:
        plan = fit_plan(task)
        if names := plan.compared(free := plan.find(model).free) or (free if model else []):
            estimates = fit_session(trials, task, model=model).estimates
            found |= {name: value for name, value in estimates.items() if name in names}
    if "manipulated" in trials and not (marked := trials["manipulated"]).all():
        for name, rows in {"manipulated": marked, "next": marked.shift(fill_value=False)}.items():
            found[f"reward_rate_{name}_minus_other_trials"] = (
                trials["reward"][rows].mean() - trials["reward"][~rows].mean()
            )
    found |= _rates(recording)
    if coding and enough and recording.spikes:
        try:
            (session,) = prepare_sessions([recording], [], None, find_null(None), 0)
        except InputError:  # the task has no analysis of this agent's units
            return with_own(found | _variability(recording), recording, own)
        found |= _coding(session)
    return with_own(found, recording, own)


def measure_session(session: UnitSession, own: Sequence[Measure] = ()) -> dict[str, float]:
    """The same for a session of an analysis, real or simulated."""
    recording, fit = session.recording, session.fit
    behaviour = fit.task.summarise(recording.trials) if fit else {}
    return with_own(behaviour | _reaction_time(recording) | _rates(recording) | _coding(session), recording, own)


def with_own(found: dict[str, float], recording: Recording, own: Sequence[Measure]) -> dict[str, float]:
    """A function's number goes under the function's name. It may also return several, by name."""
    for function in own:
        result = function(recording)
        for name, value in (
            dict(result) if isinstance(result, Mapping | pd.Series) else {function.__name__: result}
        ).items():
            if not isinstance(value, Real | np.bool_):
                raise InputError(f"The measure {name} gave {type(value).__name__}. Return a number, or a dict of them.")
            if name in (*found, "condition", "seed", "run", "status", "error", "subject", "session", "recording"):
                raise InputError(f"The name {name!r} is taken. Give your measure another.")
            found = found | {str(name): float(value)}
    return found


def _reaction_time(recording: Recording) -> dict[str, float]:
    trials = recording.trials[recording.kept]
    if not {"choice_time", "stimulus_time"} <= set(trials):
        return {}
    timeless = recording.metadata.get("config", {}).get("level") == "equations"
    return {"reaction_time": np.nan if timeless else float((trials["choice_time"] - trials["stimulus_time"]).median())}


def _rates(recording: Recording) -> dict[str, float]:
    rates = pd.Series(recording.rates()).groupby(recording.units["area"].to_numpy()).mean()
    return _by_area(rates.dropna(), "rate")


def _variability(recording: Recording) -> dict[str, float]:
    if not ({"choice", "reward"} <= set(recording.trials) and has_times(recording, BEFORE_FEEDBACK)):
        return {}
    return _by_area(fano_factor(recording), "fano_factor") | _by_area(noise_correlation(recording), "noise_correlation")


def _coding(session: UnitSession) -> dict[str, float]:
    study = UnitStudy([session], progress=False, usual=session.plan.findings)
    found = _variability(session.recording) | _shares(session)
    return found | {name: value for each in study.findings.values() for name, value in each.measures().items()}


def _shares(session: UnitSession) -> dict[str, float]:
    """The share of each area's units that is significant for a variable: in its usual window, or else on average."""
    tests, usual = [], session.plan.examples
    for key, model in session.regressions.items():
        names = [name for name in model.design.groups if not usual or usual.get(name) == key[1]]
        if key[0] != PAPER and names:
            table = (session.tested.get(key) or run_model(session, model, session.counts(*model.windows), names)).table
            areas = table["area"] if "area" in table else session.units["area"].to_numpy()[table["unit"]]
            tests.append(table.assign(area=areas)[(table["status"] == OK) & table["variable"].isin(names)])
    shares = pd.concat(tests).groupby(["variable", "area"], sort=False)["significant"].mean() if tests else {}
    return {f"{area}_{variable}_share": float(share) for (variable, area), share in shares.items()}


def _by_area(values: pd.Series, name: str) -> dict[str, float]:
    return {f"{area}_{name}": float(value) for area, value in values.items()}
