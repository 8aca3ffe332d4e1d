from pathlib import Path
from typing import Annotated

import typer

from circuit.cli import settings as s


def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="Settings, with seeds, [grid] and [conditions].")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the runs. Those already there are kept.")],
    scheduler: s.Scheduler = None,
    workers: s.Workers = None,
) -> None:
    """Simulate a grid of parameters, manipulations and seeds."""
    from circuit.commands.sweep import sweep

    runs = sweep(file, out, scheduler=scheduler, workers=workers, progress=True)
    print(f"{len(runs)} runs are done: {out / 'runs.csv'}")
    print(f"Report: {out / 'report.html'}")
