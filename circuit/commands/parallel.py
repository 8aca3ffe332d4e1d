"""Several simulations at once."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from circuit.commands.simulate import simulate
from circuit.jobs import run_jobs
from circuit.progress import progress_bar
from circuit.recording.recording import Recording
from circuit.simulation.config import Config

T = TypeVar("T")
QUICK = 2_000_000  # trials of the equations, which take less time than workers take to start


def simulate_each(configs: Sequence[Config], keep: Callable[[Recording], T], progress: bool | None = None) -> list[T]:
    """What `keep` takes from each simulation, in the process that ran it. The first failure ends the others."""
    jobs, total = [partial(_one, config, keep) for config in configs], sum(config.trials for config in configs)
    if total < QUICK and all(config.level == "equations" for config in configs):
        return [job(lambda done: None) for job in jobs]
    results = {}
    with progress_bar("Simulating trials", total, progress) as update, closing(run_jobs(jobs, update=update)) as ending:
        for place, result in ending:
            if isinstance(result, BaseException):
                raise result
            results[place] = result
    return [results[place] for place in range(len(jobs))]


def _one(config: Config, keep: Callable[[Recording], T], tell: Callable[[int], None]) -> T:
    recording = simulate(config=config, progress=tell)
    tell(config.trials)
    return keep(recording)
