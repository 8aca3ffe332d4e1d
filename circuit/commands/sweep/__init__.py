"""`circuit.sweep`: a grid of simulations, on local cores or a Dask cluster."""

from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from circuit.commands.sweep.cluster import run_on_cluster
from circuit.commands.sweep.grid import describe, expand
from circuit.commands.sweep.runs import SweepRun, finished, make_room
from circuit.commands.sweep.table import LOCK, check_folder, row, write_runs
from circuit.engine import toolchain
from circuit.errors import CircuitError, InputError, explain
from circuit.jobs import run_jobs
from circuit.parameters import read_settings
from circuit.progress import progress_bar

FAILURES_SHOWN = 5


class SweepError(CircuitError):
    """Some runs failed. `runs` is the table of all of them."""

    runs: pd.DataFrame


def sweep(
    file: str | Path | Mapping[str, Any],
    out: str | Path,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Simulate every combination of conditions, parameters and seeds that is not yet in `out`.

    Parameters
    ----------
    file
        A TOML file, or a mapping of the same form: a simulation's settings, with any of `seeds`, `grid`,
        `conditions`, `fit` and `analyze`.
    out
        The folder for runs.csv, and for a folder per run.
    scheduler
        The address of a Dask scheduler. By default the runs are local.
    workers
        How many local runs go at once. By default, one for each core.
    progress
        Whether to show progress. By default only long sweeps do.

    Returns
    -------
    DataFrame
        runs.csv: a row per run, with its folder, its place in the sweep and its behaviour.

    Raises
    ------
    SweepError
        If a run failed, once the others have finished and runs.csv is written.
    """
    if workers is not None and (workers < 1 or scheduler):
        raise InputError("workers counts local processes: give 1 or more, and leave it out with a scheduler.")
    runs = expand(file if isinstance(file, Mapping) else read_settings(file))
    if not scheduler and any(run.config.level != "equations" for _, run in runs):
        toolchain.fingerprint()  # refuses a machine that has no compiler
    check_folder(Path(out))
    out = Path(out).resolve()
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / LOCK, blocking=False).acquire()
    except Timeout:
        raise InputError(f"Another sweep is writing to {out}. Wait for it, or choose another folder.") from None
    with lock:
        distinct = {run.name: run for _, run in runs}
        unfinished = [run for name, run in distinct.items() if finished(out / name) is None]
        errors: dict[str, str | None] = {run.name: error for run in unfinished if (error := make_room(out / run.name))}
        missing = [run for run in unfinished if run.name not in errors]
        if missing:
            ending = run_on_cluster(missing, out, scheduler) if scheduler else _run_locally(missing, out, workers)
            with closing(ending), progress_bar("Sweep", len(distinct), progress) as update:
                update(len(distinct) - len(missing))
                for run, error in ending:
                    errors[run.name] = error
                    update(len(distinct) - len(unfinished) + len(errors))
        table = write_runs(out, [row(out / run.name, place, errors.get(run.name)) for place, run in runs])
    if failures := [f"  {describe(place)}: {errors[run.name]}" for place, run in runs if errors.get(run.name)]:
        summary = f"{len(failures)} of {len(runs)} runs failed: see {out / 'runs.csv'}. A rerun tries only those again."
        failure = SweepError("\n".join([summary, *failures[:FAILURES_SHOWN]]))
        failure.runs = table
        raise failure
    return table


def _run_locally(
    runs: list[SweepRun], out: Path, workers: int | None
) -> Generator[tuple[SweepRun, str | None], None, None]:
    """Yield each run as it ends, with why it failed or None."""
    with closing(run_jobs([partial(_perform, run, out / run.name) for run in runs], workers)) as ending:
        for place, error in ending:
            yield runs[place], error and explain(error)


def _perform(run: SweepRun, folder: Path, tell: Callable[[int], None]) -> None:
    run.perform(folder)
