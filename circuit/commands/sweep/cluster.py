"""Runs on Dask workers. Results come back through Dask, so the workers need not share the client's disk."""

import logging
import pickle
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from circuit.commands.sweep.runs import SweepRun
from circuit.errors import CircuitError, InputError, explain
from circuit.outputs import atomic_folder
from circuit.own_code import pack
from circuit.ownership import MANIFEST, SWEEP

CONNECT_SECONDS = 10


def run_on_cluster(
    runs: list[SweepRun], out: Path, scheduler: str
) -> Generator[tuple[SweepRun, str | None], None, None]:
    """Yield each run as it ends, with why it failed or None."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('A scheduler needs Dask. In the project\'s folder: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler}: {error}. Use the address that `dask scheduler` printed."
        ) from None

    def perform(run: bytes) -> dict[str, bytes]:
        # A local function travels whole. A worker that lacks circuit could not even read a task that named one of ours.
        from circuit.commands.sweep.cluster import _perform

        return _perform(run)

    with _without_tracebacks(), client:
        if not client.nthreads():
            print(f"Waiting for workers. Start some with: dask worker {scheduler}", file=sys.stderr)
        by_name = {run.name: run for run in runs}
        # Under its own name, a run that a killed client left in progress is taken over and not started again.
        ending = as_completed(
            [client.submit(perform, pack(run), key=run.name) for run in runs], loop=client.loop, raise_errors=False
        )
        for future in ending:
            if future.cancelled():
                raise CircuitError(f"Lost the scheduler at {scheduler}. Run the sweep again to resume it.")
            try:
                files = future.result()
            except KilledWorker:
                yield by_name[future.key], "Every worker that took it was killed, or ran out of memory."
            except ImportError as error:
                raise InputError(
                    f"A Dask worker cannot import circuit ({error}). Install circuit for the Python of every worker, "
                    "restart them, and run the sweep again to resume it."
                ) from None
            except Exception as error:
                yield by_name[future.key], explain(error)
            else:
                yield by_name[future.key], _store(files, out / future.key)
            future.release()


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs a long one when it loses the scheduler, which is reported here in a line."""

    def has_none(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(has_none)
    try:
        yield
    finally:
        logger.removeFilter(has_none)


def _perform(run: bytes) -> dict[str, bytes]:
    with TemporaryDirectory(prefix="circuit-") as temporary:
        folder = Path(temporary, "run")
        pickle.loads(run).perform(folder)
        files = [file for file in folder.rglob("*") if file.is_file() and file != folder / MANIFEST]
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _store(files: dict[str, bytes], folder: Path) -> str | None:
    """Returns why the run's folder was refused, or None."""
    try:
        with atomic_folder(folder, kind=SWEEP) as temporary:
            for name, content in files.items():
                (temporary / name).parent.mkdir(parents=True, exist_ok=True)
                (temporary / name).write_bytes(content)
    except InputError as error:
        return str(error)
    return None
