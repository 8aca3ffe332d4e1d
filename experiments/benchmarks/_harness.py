'''Races contenders on the same work.

A benchmark is one file in this folder. Its docstring says what is timed, and its `run()` yields a table per race:

    """Permutation tests of 800 units, beside nilearn."""

    def run():
        from nilearn.mass_univariate import permuted_ols  # peers are optional, so import them here

        counts, design = ...  # set-up is not timed
        yield race(
            "800 units × 600 trials",
            {"circuit": lambda: ours(counts, design), "nilearn": lambda: theirs(counts, design)},
            agree=lambda ours, theirs: np.allclose(ours, theirs),
            targets={"nilearn": 5},
        )

`run()` may yield any other DataFrame too; neighbours with the same columns are joined. A contender that must leave
something out, such as a build, returns `Timed(seconds, result)`. `command(...)` runs a whole program.
The benchmark starts pinned to one core, with one BLAS thread, and `with cores(2):` widens that.
'''

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import pandas as pd

from circuit.page.tables import format_number

PINNABLE = hasattr(os, "sched_setaffinity")  # macOS cannot pin
ALL_CORES = sorted(os.sched_getaffinity(0) if PINNABLE else range(os.cpu_count() or 1))
CIRCUIT = Path(sys.executable).with_name("circuit")


class Timed(NamedTuple):
    """What a contender returns when it times itself."""

    seconds: float
    result: Any


class Disagreement(Exception):
    """Two contenders did not do the same work, so their times say nothing."""


def race(
    work: str,
    contenders: Mapping[str, Callable[[], Any]],
    *,
    agree: Callable[[Any, Any], Any] | None,
    targets: Mapping[str, float] | None = None,
    repeats: int = 5,
    warm_up: bool = True,
) -> pd.DataFrame:
    """Run the contenders in turn, `repeats` times over, and give each one's wall time as a multiple of the first's.

    Parameters
    ----------
    work
        What all of them do.
    contenders
        Functions by name. The first is the product.
    agree
        Takes the first contender's result and another's, and is true if they agree. None where there is no result.
    targets
        For each contender that has one, the least ratio that is wanted.
    repeats
        The timed rounds. Ratios are taken within a round, which cancels the machine's drift.
    warm_up
        Whether an untimed round comes first, to fill caches and compile.
    """
    first, *others = contenders
    rounds = []
    for _ in range(warm_up + repeats):
        runs = {name: timed(contender) for name, contender in contenders.items()}
        for name in others:
            if agree and not agree(runs[first].result, runs[name].result):
                raise Disagreement(f"{work}: {first} gave {runs[first].result}, and {name} gave {runs[name].result}")
        rounds.append({name: run.seconds for name, run in runs.items()})
    seconds = pd.DataFrame(rounds[warm_up:])
    rows = []
    for name in contenders:
        ratios, target = (seconds[name] / seconds[first]).tolist(), (targets or {}).get(name)
        rows.append(
            {
                "work": work if name == first else "",
                "contender": name,
                "seconds": spread(seconds[name].tolist()),
                "time ÷ first's": "1" if name == first else spread(ratios),
                "target": f"≥ {target:g}: {'met' if median(ratios) >= target else 'missed'}" if target else "",
            }
        )
    return pd.DataFrame(rows)


def timed(contender: Callable[[], Any]) -> Timed:
    start = time.perf_counter()
    result = contender()
    return result if isinstance(result, Timed) else Timed(time.perf_counter() - start, result)


def spread(values: list[float]) -> str:
    """The median, with the least and the greatest."""
    middle, least, greatest = (format_number(pick(values)) for pick in (median, min, max))
    return f"{middle} ({least}–{greatest})" if len(values) > 1 else middle


def command(*arguments: object, status: int = 0) -> str:
    """Run a program, such as `command(CIRCUIT, "--help")`, check its exit status, and return what it printed."""
    done = subprocess.run([str(each) for each in arguments], capture_output=True, text=True)
    if done.returncode != status:
        raise RuntimeError(f"{done.args} exited with status {done.returncode}:\n{done.stderr}")
    return done.stdout


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, on `count` cores."""
    if not PINNABLE:
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, ALL_CORES[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def hardware() -> str:
    listing = Path("/proc/cpuinfo")
    text = listing.read_text() if listing.exists() else ""
    names = [line.partition(":")[2].strip() for line in text.splitlines() if line.startswith("model name")]
    vectors = [name for flag, name in {" avx512f": "AVX-512", " avx2": "AVX2"}.items() if flag in text]
    parts = [names[0] if names else platform.machine(), *vectors[:1], f"{len(ALL_CORES)} cores", platform.system()]
    return ", ".join([*parts, f"Python {platform.python_version()}"])
