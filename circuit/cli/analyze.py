from pathlib import Path
from typing import Annotated

import typer

from circuit.cli import settings as s
from circuit.cli.columns import Column, ColumnsFile, KeepTrials, KeepUnits, Recode, SamplingRate, TrialTables, mapping


def analyze(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="NWB files, Phy folders, folders of tables, or cohorts.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables and the report.")],
    task: s.TaskOfData = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model that is fitted to the choices, as for `circuit fit`.")
    ] = None,
    set: s.Held = None,
    analysis: s.Analyses = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Compare groups of sessions, with subjects as the cases.")
    ] = None,
    measure: s.Measures = None,
    regressors: Annotated[
        str | None,
        typer.Option(
            metavar="FORMULA",
            help="Trial columns to use instead of the task's fitted model: a,b,c, or a formula such as "
            "'reward * C(side) + lag(reward)'.",
        ),
    ] = None,
    align: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The time column that the window is around: feedback_time.")
    ] = None,
    window: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="START STOP", help="In seconds. With --regressors, 0 0.5; else each unit's preferred one."
        ),
    ] = None,
    null: Annotated[
        str | None, typer.Option(metavar="NAME", help="circular (default), linear, sessions, resimulated or shuffle.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="For the null's draws and the subsamples.")] = 0,
    glm: Annotated[bool, typer.Option("--glm", help="Use a Poisson GLM for the time course.")] = False,
    columns: ColumnsFile = None,
    column: Column = None,
    recode: Recode = None,
    trial_table: TrialTables = None,
    sampling_rate: SamplingRate = None,
    keep_units: KeepUnits = None,
    keep_trials: KeepTrials = None,
) -> None:
    """Test what each unit codes, and the model's predictions."""
    from circuit.commands.analyze import analyze

    summary = analyze(
        data,
        out=out,
        task=task,
        model=model,
        set=s.assignments(set),
        analyses=analysis or (),
        by=by,
        measures=measure or (),
        regressors=regressors,
        align=align,
        window=window,
        null=null,
        seed=seed,
        glm=glm,
        columns=mapping(columns, column, recode),
        trial_table=trial_table,
        sampling_rate=sampling_rate,
        keep_units=keep_units,
        keep_trials=keep_trials,
    ).summary
    for note in summary["notes"]:
        print(note)
    for name, verdict in summary["verdicts"].items():
        print(f"{name.replace('_', ' ').capitalize()}: {verdict['label'].lower()}. {verdict['text']}")
    print(f"Report: {out / 'report.html'}")
