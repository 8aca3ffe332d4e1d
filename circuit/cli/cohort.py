from pathlib import Path
from typing import Annotated

import typer

from circuit.cli import settings as s


def cohort(
    subjects: Annotated[int, typer.Option(metavar="N", help="Animals, each with its own wiring and parameters.")],
    sessions: Annotated[int, typer.Option(metavar="M", help="Sessions of each animal, each with new cells.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the sessions. Those there are kept.")],
    spread: Annotated[float, typer.Option(metavar="X", help="How far animals' parameters differ, as a share.")] = 0.15,
    vary: Annotated[str | None, typer.Option(metavar="A,B", help="The parameters that differ. [default: all]")] = None,
    group: Annotated[str | None, typer.Option(metavar="NAME", help="A label, for `analyze --by group`.")] = None,
    task: s.Task = None,
    agent: s.Agent = None,
    circuit: s.Circuit = None,
    level: s.Level = None,
    trials: s.Trials = None,
    seed: s.Seed = None,
    preset: s.Preset = None,
    config: s.ConfigFile = None,
    set: s.Set = None,
    silence: s.Silence = None,
    stimulate: s.Stimulate = None,
    scale: s.Scale = None,
    drug: s.Drug = None,
    clamp_mv: s.ClampMV = None,
    record: s.Record = None,
    record_cells: s.RecordCells = None,
    record_trials: s.RecordTrials = None,
    measure: s.Measures = None,
    scheduler: s.Scheduler = None,
    workers: s.Workers = None,
) -> None:
    """Simulate several animals, with several sessions each."""
    options = {
        **{"task": task, "agent": agent, "circuit": circuit, "level": level, "trials": trials, "seed": seed},
        **{"preset": preset, "config": config, "set": s.assignments(set)},
        **{"record": record, "record_cells": record_cells, "record_trials": record_trials},
        **{"spread": spread, "vary": vary, "group": group, "measures": measure or ()},
        **s.interventions(silence, stimulate, scale, drug, clamp_mv),
    }

    from circuit.commands.cohort import cohort

    runs = cohort(subjects, sessions, out, scheduler=scheduler, workers=workers, progress=True, **options)
    print(f"{len(runs)} sessions are done: {out / 'runs.csv'}")
