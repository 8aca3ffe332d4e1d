"""Many runs into one folder, on local cores or a cluster. A sweep and a cohort both run so."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from circuit.commands.sweep.cluster import run_on_cluster
from circuit.commands.sweep.grid import describe
from circuit.commands.sweep.runs import SweepRun, finished, make_room
from circuit.commands.sweep.table import LOCK, TABLE, check_folder, row
from circuit.engine import toolchain
from circuit.errors import CircuitError, InputError, explain
from circuit.jobs import run_jobs
from circuit.progress import progress_bar

FAILURES_SHOWN = 5
Placed = Sequence[tuple[dict[str, Any], SweepRun]]


class SweepError(CircuitError):
    """Some runs failed. `runs` is the table of all of them."""

    runs: pd.DataFrame


@contextmanager
def claimed(
    runs: Placed, out: Path, scheduler: str | None, workers: int | None, writes: Sequence[str]
) -> Iterator[Path]:
    """Refuse what cannot be run or written, and then keep other sweeps out of the folder."""
    if workers is not None and (workers < 1 or scheduler):
        raise InputError("workers counts local processes: give 1 or more, and leave it out with a scheduler.")
    if not scheduler and any(run.config.level != "equations" for _, run in runs):
        toolchain.fingerprint()  # refuses a machine that has no compiler
    check_folder(out, writes)
    out = out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / LOCK, blocking=False).acquire()
    except Timeout:
        raise InputError(f"Another sweep is writing to {out}. Wait for it, or choose another folder.") from None
    with lock:
        yield out


def complete(
    runs: Placed, out: Path, scheduler: str | None, workers: int | None, progress: bool | None
) -> pd.DataFrame:
    """Do the runs that are not yet in `out`, and return a row for every run."""
    distinct = {run.name: run for _, run in runs}
    unfinished = [run for name, run in distinct.items() if finished(out / name) is None]
    errors: dict[str, str | None] = {
        run.name: error for run in unfinished if (error := make_room(out / run.name, run.file))
    }
    missing = [run for run in unfinished if run.name not in errors]
    if missing:
        ending = run_on_cluster(missing, out, scheduler) if scheduler else _run_locally(missing, out, workers)
        with closing(ending), progress_bar("Runs", len(distinct), progress) as update:
            update(len(distinct) - len(missing))
            for run, error in ending:
                errors[run.name] = error
                update(len(distinct) - len(unfinished) + len(errors))
    table = pd.DataFrame(row(out / run.name, place, errors.get(run.name)) for place, run in runs)
    return table.assign(error=table.pop("error"))


def raise_failures(runs: Placed, table: pd.DataFrame, out: Path) -> None:
    if failures := [
        f"  {describe(place)}: {error}" for (place, _), error in zip(runs, table["error"], strict=True) if error
    ]:
        summary = f"{len(failures)} of {len(runs)} runs failed: see {out / TABLE}. A rerun tries only those again."
        failure = SweepError("\n".join([summary, *failures[:FAILURES_SHOWN]]))
        failure.runs = table
        raise failure


def _run_locally(
    runs: list[SweepRun], out: Path, workers: int | None
) -> Generator[tuple[SweepRun, str | None], None, None]:
    """Yield each run as it ends, with why it failed or None."""
    with closing(run_jobs([partial(_perform, run, out / run.name) for run in runs], workers)) as ending:
        for place, error in ending:
            yield runs[place], error and explain(error)


def _perform(run: SweepRun, folder: Path, tell: Callable[[int], None]) -> None:
    run.perform(folder)
