from pathlib import Path
from typing import Annotated

import typer

from circuit.cli import settings as s
from circuit.cli.columns import Column, ColumnsFile, KeepTrials, KeepUnits, Recode, SamplingRate, TrialTables, mapping


def fit(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="NWB files, trials tables or folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables and the report.")],
    task: s.TaskOfData = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="PST: partial-biases (default), full, constant-beta, no-forgetting, no-reset, partial-reset or "
            "win-stay-lose-shift. "
            "Two-step: any of mb (or mb1), mf, csus, persev and bias, joined by +; by default all five. "
            "Bandit: q-learning (default), with any of +two-rates, +forgetting, +stickiness and +bias; or "
            "meta-learning, with +steps or +forgetting. Or an agent of your own, as my_file.py:Name.",
        ),
    ] = None,
    set: s.Held = None,
    compare: Annotated[bool, typer.Option(help="Compare with the task's other models.")] = True,
    biases: Annotated[bool, typer.Option(help="PST: take spatial biases from the previous session.")] = True,
    condition: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Fit each parameter's change between its values.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The condition that changes are measured from.")
    ] = None,
    across_days: Annotated[
        bool, typer.Option("--across-days", help="Follow the parameters over sessions, and forecast each session.")
    ] = False,
    analysis: s.Analyses = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Two-step: for the fitted model's simulated rats.")] = 0,
    columns: ColumnsFile = None,
    column: Column = None,
    recode: Recode = None,
    trial_table: TrialTables = None,
    sampling_rate: SamplingRate = None,
    keep_units: KeepUnits = None,
    keep_trials: KeepTrials = None,
) -> None:
    """Fit a model to choices, and compare it with others."""
    from circuit.commands.fit import fit

    result = fit(
        data,
        out=out,
        task=task,
        model=model,
        set=s.assignments(set),
        compare=compare,
        biases=biases,
        condition=condition,
        baseline=baseline,
        across_days=across_days,
        analyses=analysis or (),
        seed=seed,
        columns=mapping(columns, column, recode),
        trial_table=trial_table,
        sampling_rate=sampling_rate,
        keep_units=keep_units,
        keep_trials=keep_trials,
    )
    shown = result.estimates.drop(columns="model")
    print(shown.to_string(index=False, float_format="{:.3f}".format, na_rep="", max_rows=20))
    flagged = (result.fits["warnings"] != "").sum()
    if flagged:
        print(f"In {flagged} of {len(shown)} fits, a parameter is on a bound or unconstrained: see fits.csv.")
    for verdict in result.verdicts.values():
        print(f"{verdict.label}. {verdict.text}")
    print(f"Report: {out / 'report.html'}")
