from pathlib import Path
from typing import Annotated

import typer

from circuit.cli.columns import Column, ColumnsFile, KeepTrials, KeepUnits, Recode, SamplingRate, TrialTables, mapping


def inspect(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="An NWB file, a Phy folder, a trials table or a folder of tables.")
    ],
    columns: ColumnsFile = None,
    column: Column = None,
    recode: Recode = None,
    trial_table: TrialTables = None,
    sampling_rate: SamplingRate = None,
    keep_units: KeepUnits = None,
    keep_trials: KeepTrials = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw a simulation's signals in one trial.")
    ] = None,
    trial: Annotated[int | None, typer.Option(metavar="N", help="The trial to draw, counted from 0.")] = None,
) -> None:
    """Show what a recording holds, how it will be read, and which analyses it can have."""
    from circuit.commands.inspect import inspect

    print(
        inspect(
            data,
            columns=mapping(columns, column, recode),
            trial_table=trial_table,
            sampling_rate=sampling_rate,
            keep_units=keep_units,
            keep_trials=keep_trials,
            plot=plot,
            trial=trial,
        )
    )
