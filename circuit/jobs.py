"""Jobs in worker processes, on all local cores.

loky needs no main guard in the user's script. Each worker is an executor of its own, so that a crash costs one job.
"""

import os
import pickle
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any

import numpy as np

from circuit.errors import CircuitError
from circuit.forks import cores
from circuit.own_code import pack
from circuit.scratch import scratch_folder

GRACE = 2.0  # seconds that a worker has to remove its partial files
POLL = 0.1
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

Job = Callable[[Callable[[int], None]], Any]  # it is given a function, to tell how much of it is done


def run_jobs(
    jobs: Sequence[Job], workers: int | None = None, update: Callable[[float], None] = lambda done: None
) -> Generator[tuple[int, Any], None, None]:
    """Yield each job's place as it ends, with its result or its exception. `update` is told the sum of what is done.

    Closing the generator ends the workers and the programs that they started. So does the death of this process.
    """
    from loky import BrokenProcessPool, ProcessPoolExecutor

    waiting, running, idle = list(enumerate(jobs))[::-1], dict[Future, tuple[int, Any]](), list[Any]()
    with scratch_folder(Path(tempfile.gettempdir())) as scratch:
        # Workers write their progress to this file, and stop when it is gone.
        board = np.memmap(file := scratch / "progress", np.int64, "w+", shape=max(len(jobs), 1))
        try:
            while waiting or running:
                while waiting and len(running) < (workers or cores()):
                    options = {"initializer": _start, "initargs": (os.getpid(), file), "env": _ONE_THREAD}
                    (place, job), worker = waiting.pop(), idle.pop() if idle else ProcessPoolExecutor(1, **options)
                    running[worker.submit(_perform, _packed(job), file, place)] = place, worker
                ended = wait(running, POLL, FIRST_COMPLETED).done
                update(int(board.sum()))
                for future in ended:
                    (place, worker), error = running.pop(future), future.exception()
                    if isinstance(error, BrokenProcessPool):
                        worker.shutdown()
                        error = CircuitError("Its process was killed, or ran out of memory.")
                    else:
                        idle.append(worker)
                    yield place, error or future.result()
        finally:
            if running:
                file.unlink()
            for worker in (*idle, *(worker for _, worker in running.values())):
                worker.shutdown()


def _packed(job: Job) -> bytes:
    try:
        return pack(job)
    except (pickle.PicklingError, TypeError) as error:
        raise CircuitError(f"Runs go to other processes, and this one cannot be sent there: {error}.") from None


def _start(parent: int, board: Path) -> None:
    os.setsid()  # the parent decides what Ctrl+C means, and a worker can end all that it started

    def watch() -> None:
        while os.getppid() == parent and board.exists():
            time.sleep(POLL)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        time.sleep(GRACE)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def _perform(job: bytes, board: Path, place: int) -> Any:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        done = np.memmap(board, np.int64, "r+")
        return pickle.loads(job)(lambda count: done.__setitem__(place, count))
    except KeyboardInterrupt:
        os.killpg(0, signal.SIGKILL)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
