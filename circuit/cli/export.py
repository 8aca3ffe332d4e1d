from pathlib import Path
from typing import Annotated

import typer

from circuit.cli.columns import Column, ColumnsFile, Recode, mapping


def export(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="An NWB file, a trials table or a folder of tables.")],
    out: Annotated[Path, typer.Option(help="A folder for CSV tables, or a file that ends in .nwb.")],
    columns: ColumnsFile = None,
    column: Column = None,
    recode: Recode = None,
) -> None:
    """Write a recording as plain tables or NWB, with standard column names and codes."""
    from circuit.commands.export import export

    print(f"Wrote {export(data, out, columns=mapping(columns, column, recode))}")
