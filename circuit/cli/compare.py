from pathlib import Path
from typing import Annotated

import typer

from circuit.cli import settings as s


def compare(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables and the report.")],
    silence: s.Silence = None,
    stimulate: s.Stimulate = None,
    scale: s.Scale = None,
    drug: s.Drug = None,
    clamp_mv: s.ClampMV = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Sessions in each condition, counted up from --seed.")] = 5,
    task: s.Task = None,
    agent: s.Agent = None,
    circuit: s.Circuit = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Also fit this model to each session.")] = None,
    measure: s.Measures = None,
    coding: Annotated[bool, typer.Option(help="Analyse the units too: coding, selectivity, gain and noise.")] = True,
    level: s.Level = None,
    trials: s.Trials = None,
    seed: s.Seed = None,
    preset: s.Preset = None,
    config: s.ConfigFile = None,
    set: s.Set = None,
) -> None:
    """Set a manipulation beside its control, with intervals over seeds."""
    options = {
        "agent": agent,
        "circuit": circuit,
        "model": model,
        "measures": measure or (),
        "coding": coding,
        "set": s.assignments(set),
        **s.interventions(silence, stimulate, scale, drug, clamp_mv),
    }

    from circuit.commands.compare import compare

    result = compare(
        seeds=seeds, task=task, level=level, trials=trials, seed=seed, preset=preset, config=config, out=out, **options
    )
    print(result)
    print(f"Report: {out / 'report.html'}")
