from pathlib import Path
from typing import Annotated

import typer

from circuit.cli.columns import Column, ColumnsFile, KeepTrials, KeepUnits, Recode, SamplingRate, TrialTables, mapping


def export(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="An NWB file, a Phy folder, a trials table or a folder of tables.")
    ],
    out: Annotated[Path, typer.Option(help="A folder for CSV tables, or a file that ends in .nwb.")],
    columns: ColumnsFile = None,
    column: Column = None,
    recode: Recode = None,
    trial_table: TrialTables = None,
    sampling_rate: SamplingRate = None,
    keep_units: KeepUnits = None,
    keep_trials: KeepTrials = None,
) -> None:
    """Write a recording as plain tables or NWB, with standard column names and codes."""
    from circuit.commands.export import export

    written = export(
        data,
        out,
        columns=mapping(columns, column, recode),
        trial_table=trial_table,
        sampling_rate=sampling_rate,
        keep_units=keep_units,
        keep_trials=keep_trials,
    )
    print(f"Wrote {written}")
