"""`circuit.cohort`: several animals, with several sessions each."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from circuit.analysis.measures import MeasureLike, find_measures
from circuit.commands.sweep.batch import claimed, complete, raise_failures
from circuit.commands.sweep.grid import MOST_RUNS
from circuit.commands.sweep.runs import SweepRun, software
from circuit.commands.sweep.table import TABLE
from circuit.errors import InputError
from circuit.outputs import atomic_folder, check_writable, safe_name, write_json, write_table
from circuit.own_code import fingerprint
from circuit.ownership import COHORT, SWEEP
from circuit.parameters import Parameters
from circuit.recording.cohorts import PLAN, read_plan
from circuit.recording.recording import Recording
from circuit.simulation.animals import animal, session_of, varying
from circuit.simulation.config import Config, configure
from circuit.simulation.settings import Settings

TRUTH = "weights,dopamine,rates"


class _Design(Parameters):
    subjects: int = Field(ge=1, le=MOST_RUNS)
    sessions: int = Field(ge=1, le=MOST_RUNS)
    spread: float = Field(ge=0, le=1)
    group: str = Field(max_length=40)


@dataclass(frozen=True)
class CohortRun(SweepRun):
    labels: tuple[tuple[str, Any], ...] = ()

    @property
    def name(self) -> str:
        labels = dict(self.labels)
        return safe_name(f"{labels['subject']}_session-{labels['session']:0>2}")

    @property
    def file(self) -> str:
        return f"{self.name}.nwb"

    def simulate(self) -> Recording:
        recording = super().simulate()
        return replace(recording, trials=recording.trials.assign(**dict(self.labels)), name=self.name)


def cohort(
    subjects: int,
    sessions: int,
    out: str | os.PathLike,
    *,
    spread: float = 0.15,
    vary: str | Sequence[str] | None = None,
    group: str | None = None,
    measures: MeasureLike | Iterable[MeasureLike] = (),
    scheduler: str | None = None,
    workers: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Simulate the sessions of several animals that are not yet in `out`. `analyze` and `fit` take that folder.

    An animal keeps its wiring and its parameters. Each of its sessions has new trials, and samples new cells.

    Parameters
    ----------
    subjects, sessions
        How many animals, and how many sessions for each. A later call may add more of either.
    out
        The folder for runs.csv, and for a folder per session with its NWB file.
    spread, vary
        The standard deviation between animals of a parameter, as a share of its value; and the parameters that differ.
        By default those are all of the agent's that act and are not at a bound.
    group
        A label for the trials' `group` column, by which `analyze` can compare two cohorts.
    measures
        Your own functions of a recording, for runs.csv, as for `compare`.
    scheduler, workers, progress
        As for `sweep`.
    **settings
        As for `simulate`. `seed` chooses the animals. A circuit records its weights, dopamine and rates by default.

    Returns
    -------
    DataFrame
        runs.csv: a row per session, with its `file`, its animal's true parameters, and its behaviour and rates.

    Raises
    ------
    SweepError
        If a session failed, once the others have finished.
    """
    design = _Design.parse(
        {"subjects": subjects, "sessions": sessions, "spread": spread, "group": (group or "").strip()}
    )
    if design.subjects * design.sessions > MOST_RUNS:
        raise InputError(f"That makes {design.subjects * design.sessions:,} sessions, and the limit is {MOST_RUNS:,}.")
    config, own = _config(settings), find_measures(measures)
    names = [name.strip() for name in vary.split(",") if name.strip()] if isinstance(vary, str) else vary
    if names and not design.spread:
        raise InputError("vary would do nothing: spread is 0. Raise spread, or leave vary out.")
    ranges = varying(config, names) if design.spread else {}
    template = CohortRun(config, None, None, software(), fingerprint(*config.code, own), own, coding=False)
    runs = []
    for number in range(1, design.subjects + 1):
        subject = animal(config, number, ranges, design.spread)
        truth = {f"true_{name}": _shown(getattr(subject.model, name)) for name in ranges}
        for session in range(1, design.sessions + 1):
            labels: dict[str, Any] = {"subject": f"seed{config.seed}-animal{number:02}", "session": session}
            labels |= {"session": f"{design.group}-{session:02}", "group": design.group} if design.group else {}
            run = replace(
                template, config=session_of(subject, number, session, design.group), labels=(*labels.items(),)
            )
            runs.append((labels | {"file": f"{run.name}/{run.file}", **truth, "seed": run.config.seed}, run))
    made_with = template.record | {"spread": design.spread, "vary": list(ranges), "group": design.group}
    _check_same_cohort(Path(out), made_with)
    with claimed(runs, Path(out), scheduler, workers, []) as folder:
        with atomic_folder(folder, kind=COHORT) as new:
            write_json({"made_with": made_with, "files": [place["file"] for place, _ in runs]}, new / PLAN)
        table = complete(runs, folder, scheduler, workers, progress)
        with atomic_folder(folder, kind=SWEEP) as new:
            write_table(table, new / TABLE)
    raise_failures([({"session": run.name}, run) for _, run in runs], table, folder)
    return table


def _config(arguments: dict[str, Any]) -> Config:
    asked = Settings.of_arguments(arguments, "cohort")
    if taken := sorted(asked.stated() & {"wiring_seed", "placement"}):
        raise InputError(f"A cohort sets {taken[0]} itself, from seed. Leave it out.")
    is_circuit = str(asked.values().get("level")).strip().lower() != "equations"
    return configure(asked, {"record": TRUTH} if is_circuit else None)


def _check_same_cohort(out: Path, made_with: dict[str, Any]) -> None:
    check_writable(out, folder=True, writes=[PLAN], kind=COHORT)
    plan = read_plan(out)
    if (out / TABLE).exists() if plan is None else plan.get("made_with") != made_with:
        raise InputError(
            f"{out} holds runs that were made with other settings, or by another version. Choose another folder."
        )


def _shown(value: float | tuple[float, ...]) -> object:
    """One number stands for several equal ones."""
    return value if isinstance(value, float) else value[0] if len(set(value)) == 1 else str(list(value))
