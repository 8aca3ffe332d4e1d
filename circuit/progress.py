"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG_INTERVAL = 10.0  # seconds between lines, where standard error is a file or a notebook


@contextmanager
def progress_bar(description: str, total: float, show: bool | None = None) -> Iterator[Callable[[float], None]]:
    """Yield `update(completed)`.

    A terminal gets a bar. A log or a notebook gets a line every ten seconds, so quick work prints nothing there
    unless `show` is True. With `show` False nothing is printed.
    """
    if show is False:
        yield lambda completed: None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(description), total=total)
            yield lambda completed: bar.update(task, completed=completed)
    else:
        due = time.monotonic() + (0 if show else LOG_INTERVAL)

        def log(completed: float) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + LOG_INTERVAL
                print(f"{description}: {completed:g} of {total:g}", file=sys.stderr, flush=True)

        yield log
