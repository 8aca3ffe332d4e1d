"""The analysis report: which sections it has, in what order, and what it says was left out."""

from dataclasses import replace
from functools import partial

from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.ols import CONSTANT, OK, SILENT
from circuit.analysis.subjects import subject_note
from circuit.analysis.units.design import PAPER
from circuit.analysis.units.study import UnitStudy
from circuit.page.document import Maker, Section
from circuit.recording.signal_plots import watched_trials
from circuit.report import activity, coding, examples, inside
from circuit.report.behaviour import session_section


def title(study: UnitStudy) -> str:
    names = [session.recording.name for session in study.sessions]
    return f"Units of {names[0]}" if len(names) == 1 else f"Units of {len(names)} sessions"


def lead(study: UnitStudy) -> list[str]:
    """What was analysed, and then the notes."""
    areas = study.units.drop_duplicates(["recording", "unit"])["area"].value_counts().sort_index()
    units = ", ".join(f"{count} {area}" for area, count in areas.items())
    fit = study.sessions[0].fit
    source = f"the fitted model of the {fit.task.called}" if fit else ", ".join(study.units["variable"].unique())
    return [f"{units} units on {study.trials['analysed'].sum():,} trials, tested against {source}.", *notes(study)]


def notes(study: UnitStudy) -> list[str]:
    """Whatever was left out or could not be tested, and why."""
    trials, tests, found = study.trials, study.units[study.units["design"] != PAPER], _read_notes(study)
    reasons = {"aborted": "were omitted or aborted, with a missing time", "missing_regressor": "lack a regressor"}
    for column, reason in reasons.items():
        if count := trials[column].sum():
            found.append(f"{count:,} of {trials['trials'].sum():,} trials {reason}, and are left out.")
    partial = tests["n_trials"] < tests["recording"].map(trials.set_index("recording")["analysed"])
    if count := len(tests[partial].drop_duplicates(["recording", "unit"])):
        found.append(f"{count} unit(s) were not observed throughout. Each is analysed on its own trials.")
    for status, rows in tests[tests["status"] != OK].groupby("status"):
        variables = "" if status == SILENT else f" of {', '.join(rows['variable'].unique())}"
        count = len(rows.drop_duplicates(["recording", "unit"]))
        found.append(f"No valid test{variables} in {count} unit(s): {status}.")
        if status == CONSTANT and partial[rows.index].any():
            found[-1] += " It has one value where the window was recorded. Choose a --window that every trial covers."
    if study.task is None and (crossed := [name for name in tests["variable"].unique() if ":" in name]):
        found.append(
            f"With {crossed[0]} in the model, each of its parts is tested where the other is 0, or at its first level. "
            "For the average effect of a number, put center() around the other."
        )
    found += study.plan.notes(study.sessions) + subject_note(trials)
    if not study.sessions[0].null.robust:
        found.append("Shuffling takes slow drift for coding, so these p values are too low for slow regressors.")
    return found


def _read_notes(study: UnitStudy) -> list[str]:
    """What reading the files had to assume. The sessions of one file share its notes, which are given once."""
    sources: dict[str, list[str]] = {}
    for session in study.sessions:
        for note in session.recording.notes:
            sources.setdefault(note, []).append(session.recording.name)
    whole = len(study.sessions)
    return [note if len(names) == whole else f"{', '.join(names)}: {note}" for note, names in sources.items()]


def sections(study: UnitStudy) -> list[Maker]:
    """The results are computed now, and the sections are made when they are called."""
    study.work_ahead()
    first, null, found = study.sessions[0], study.sessions[0].null, study.findings.values()
    judged = [each for each in found if not each.detail and each.verdict()]
    parts: list[Maker] = [each.section for each in judged]
    if first.fit:
        parts.append(partial(_behaviour, study, first.fit))
    if study.timed:
        shown = study.timed[0]
        parts.append(partial(activity.section, shown.recording, [*shown.regressions.values()][-1].windows[0].align))
    if len(watched_trials(first.recording)):
        parts.append(partial(inside.section, first.recording))
    parts += [each.section for each in found if not each.detail and each not in judged]
    parts.append(partial(examples.section, study.sessions, study.units))
    details: list[Maker] = [each.section for each in found if each.detail]
    details.append(partial(coding.power_section, study.units, study.proportions, null))
    details += [partial(coding.areas_section, study.areas)] if len(study.areas) else []
    details.append(partial(_sessions, study))
    return parts + [partial(_collapsed, make) for make in details]


def _collapsed(make: Maker) -> Section:
    return replace(make(), collapsed=True)


def _behaviour(study: UnitStudy, fit: SessionFit) -> Section:
    section = session_section(fit)
    text = [*section.text, *study.plan.remarks(fit)]
    if len(study.sessions) > 1:
        text.insert(0, f"This is {study.sessions[0].recording.name}. The last section lists every session's fit.")
    return replace(section, text=text)


def _sessions(study: UnitStudy) -> Section:
    first = study.sessions[0]
    text = f"The null is {first.null.name!r}, with seed {first.seed}."
    return Section("Sessions and settings", text, tables={"Sessions": study.trials.rename(columns=_spaced)})


def _spaced(name: str) -> str:
    return name.replace("_", " ")
