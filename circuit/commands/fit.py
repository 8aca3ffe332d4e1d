"""Fit a model to choices."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from circuit.agents.agent import Agent
from circuit.analysis.behaviour.conditions import plan_contrasts
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.plan import FitPlan, ModelLike, fit_plan
from circuit.analysis.behaviour.session import fit_session, fit_sessions
from circuit.analysis.behaviour.trials import by_subject, label
from circuit.analysis.finding import FindingLike, find_findings
from circuit.analysis.task_of_data import split_settings, task_for
from circuit.commands.fit_result import Fit
from circuit.errors import InputError
from circuit.outputs import check_writable
from circuit.recording.columns import ColumnMapping
from circuit.recording.filters import Filters
from circuit.recording.for_task import as_of_task
from circuit.recording.load import load_all
from circuit.recording.names import find
from circuit.recording.reading import Reading, TrialTable
from circuit.recording.recording import Recording
from circuit.recording.sources import Source, listed
from circuit.report.across_days import AcrossDays
from circuit.tasks import events
from circuit.tasks.task import Task, TaskLike


def fit(
    data: Source | Iterable[Source],
    *,
    out: str | Path | None = None,
    task: TaskLike = None,
    model: ModelLike = None,
    set: Mapping[str, Any] | None = None,
    compare: bool | ModelLike | Iterable[ModelLike] = True,
    biases: bool = True,
    condition: str | None = None,
    baseline: object = None,
    across_days: bool = False,
    analyses: FindingLike | Iterable[FindingLike] = (),
    seed: int = 0,
    columns: ColumnMapping | None = None,
    trial_table: TrialTable = None,
    sampling_rate: float | None = None,
    keep_units: Filters = (),
    keep_trials: Filters = (),
    progress: bool | None = None,
) -> Fit:
    """Fit a model by maximum likelihood: to each session in the problem-solving task, and else to each subject.

    Each result is computed when it is first used, so `fit(recording).parameters()` pays for no intervals,
    comparison or report.

    Parameters
    ----------
    data
        One recording or many: files, folders, DataFrames of trials or Recordings.
    out
        A folder for the tables and the report.
    task
        "pst", "two-step", "bandit", or a `Task` of your own. By default, the one that the data or the model shows.
    model
        A name such as "full", "mb+persev" or "q-learning+stickiness"; an `Agent` of your own; or a `Model`.
    set
        Parameters of the model to hold at given values, and any of the task's, such as `targets`.
    compare
        The models to compare with: True for the task's usual ones, False for none.
    biases
        In the PST, whether Q0 follows the first choices of the subject's previous session, or is equal.
    condition
        A trial column, such as control or muscimol. Each parameter's change is fitted within subjects.
    baseline
        The condition that changes are measured from. By default one named like "control", or else the first.
    across_days
        Whether to follow each subject's parameters from session to session, and forecast each from the earlier ones.
    analyses
        Further `Finding` classes to work out from the fits.
    seed
        For the fitted two-step model's simulated behaviour. The fits use no random numbers.
    columns, trial_table, sampling_rate, keep_units, keep_trials
        How to read the data, as for `load`. With several recordings, `trial_table` may be a list of one for each.
    progress
        Whether to show progress. By default, only for long work.

    Examples
    --------
    >>> import circuit
    >>> recording = circuit.simulate("two-step", "equations", trials=3000, seed=1)
    >>> 2.7 < circuit.fit(recording).parameters()["beta_mb"] < 3.7
    True
    """
    sources, reading = listed(data), Reading.of(columns, trial_table, sampling_rate, keep_units, keep_trials)
    if out is not None:
        check_writable(
            out, folder=True, inputs=[*sources, *reading.files], writes=["fits.csv", "latents.csv", "behaviour.csv"]
        )
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give one of 0 or more.")
    if baseline is not None and condition is None:
        raise InputError("A baseline needs a condition. Name the column that holds it.")
    findings = [*find_findings([AcrossDays] * across_days), *find_findings(analyses)]
    recordings = load_all(sources, reading)
    kind = task_for(recordings, task, model)
    plan, (own, given) = fit_plan(kind), split_settings(kind, set or {})
    if not (biases or plan.carries):
        raise InputError(
            f"--no-biases would do nothing in the {kind.called}. To fit it with no side bias, use --set bias=0."
        )
    definition = plan.find(model).holding(given)
    notes = [f"{recording.name}: {note}" for recording in recordings for note in recording.notes]
    notes += [
        f"Trials are chosen by {each.column}, which depends on the choice. That can bias the fit."
        for each in reading.keep_trials
        if find(each.column, ("choice", "reward", "outcome"))
    ]
    tables, tasks = _tables([as_of_task(recording, kind, own) for recording in recordings], plan, condition)
    usable = [place for place, trials in enumerate(tables) if (events.scored(trials) >= 0).any()]
    if usable:
        notes += [_left_out(trials) for place, trials in enumerate(tables) if place not in usable]
        tables, tasks = [tables[place] for place in usable], [tasks[place] for place in usable]
    if biases:
        sessions = fit_sessions(tables, tasks, definition)
    else:
        sessions = [fit_session(trials, each, model=definition) for trials, each in zip(tables, tasks, strict=True)]
    if isinstance(compare, bool | None):
        others = plan.rivals(definition, given, any(each.carried for each in sessions)) if compare else []
    else:
        others = [
            plan.find(each) for each in ([compare] if isinstance(compare, str | Model | type | Agent) else compare)
        ]
    for each in others:
        sessions[0].plan.constants(each, {})
    if condition is not None:
        plan_contrasts(sessions, condition, baseline)
    result = Fit(sessions, others, condition, baseline, seed, notes, progress, findings, sources)
    if across_days:
        AcrossDays.check(result)
    if out is not None:
        result.write(out)
    return result


def _tables(
    recordings: list[tuple[Recording, Task]], plan: FitPlan, condition: str | None
) -> tuple[list[pd.DataFrame], list[Task]]:
    """The completed trials of each fit, subject by subject and in order of session, and the task of each."""
    tables, tasks, seen = [], [], set()
    for recording, task in recordings:
        extra = {condition: recording.require(condition)[0]} if condition else {}
        for session in recording.sessions():
            trials = session.trials.assign(**{name: session.trials[found] for name, found in extra.items()})
            if (label(trials, "subject"), label(trials, "session")) in seen:  # two files are never one session
                trials = trials.assign(session=f"{label(trials, 'session')} ({recording.name})")
            seen.add((label(trials, "subject"), label(trials, "session")))
            tables.append(trials)
            tasks.append(task)
    subjects = list(by_subject(tables).values())
    fits = [[place] for places in subjects for place in places] if plan.per_session else subjects
    largest = [max((tasks[place] for place in places), key=lambda task: task.options) for places in fits]
    joined = [pd.concat([tables[place] for place in places], ignore_index=True) for places in fits]
    return [task.complete(trials) for task, trials in zip(largest, joined, strict=True)], largest


def _left_out(trials: pd.DataFrame) -> str:
    lacking = "free choice" if events.kept(trials).any() else "kept trial"
    return f"Subject {label(trials, 'subject')}, session {label(trials, 'session')}, has no {lacking} and is left out."
