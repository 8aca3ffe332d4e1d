"""Share work among the cores, where its inputs cost too much to send to a fresh process."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import IO, TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")
FEWEST_TO_SHARE = 4  # items; a process is worth starting for half as many
TICKETS = 256

# The command line sets this. A user's own program may hold files or threads that do not survive a fork.
allowed = False
_sharing = threading.Lock()  # held while every core has its share, so that a share is not dealt out again


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def forked_map(
    work: Callable[[T], R], items: Sequence[T], update: Callable[[float], None] = lambda done: None
) -> list[R]:
    """`work` on each item, by this process or whichever copy of it is free. Only its results come back from those.

    `update` is told about how many items are done.
    """
    safe = allowed and not _sharing.locked() and sys.platform == "linux" and threading.active_count() == 1
    hands, results = min(cores(), 2 * len(items) // FEWEST_TO_SHARE) if safe else 1, dict[int, R]()
    if hands > 1:
        with _sharing, threadpool_limits(cores() // hands), ExitStack() as ending:
            queue, size = _tickets(ending), -(-len(items) // TICKETS)

            def play(tell: Callable[[float], None] = lambda done: None) -> dict[int, R]:
                own = {}
                while ticket := os.read(queue, 1):
                    for index in range(len(items))[ticket[0] * size :][:size]:
                        own[index] = work(items[index])
                        tell(index + 1)
                return own

            replies = [_fork(play, ending) for _ in range(1, hands)]
            with suppress(Exception):  # met again below, in order, so that which error is raised is not left to chance
                results |= play(update)
                for reply in replies:
                    with suppress(EOFError, pickle.UnpicklingError):
                        results |= pickle.load(reply)
    for index, item in enumerate(items):
        if index not in results:
            results[index] = work(item)
            update(len(results))
    return [results[index] for index in range(len(items))]


def keep(holders: Sequence[object], *names: str) -> None:
    """Work out those of these cached properties that each object has, on all cores."""
    wanted = [(each, [name for name in names if hasattr(type(each), name)]) for each in holders]
    unfinished = [(each, own) for each, own in wanted if not vars(each).keys() >= set(own)]
    found = forked_map(lambda pair: {name: getattr(pair[0], name) for name in pair[1]}, unfinished)
    for (holder, _), values in zip(unfinished, found, strict=True):
        vars(holder).update(values)


def _tickets(ending: ExitStack) -> int:
    """A pipe that holds a byte for each share of the work. Each byte reaches one reader."""
    reading, writing = os.pipe()
    ending.callback(os.close, reading)
    with open(writing, "wb") as pipe:
        pipe.write(bytes(range(TICKETS)))
    return reading


def _fork(play: Callable[[], object], ending: ExitStack) -> IO[bytes]:
    reading, writing = os.pipe()
    reply = ending.enter_context(open(reading, "rb"))  # noqa: SIM115
    with open(writing, "wb") as pipe, suppress(OSError):
        if (child := os.fork()) == 0:
            try:
                reply.close()  # or a copy whose parent was killed would wait for ever
                pickle.dump(play(), pipe)
                pipe.flush()
            finally:
                os._exit(0)
        ending.callback(_end, child)
    return reply


def _end(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
