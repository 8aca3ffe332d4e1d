import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest


@pytest.fixture
def start():
    """Starts Python programs, and ends them and their children after the test."""
    started = []

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        # A shell's background job ignores Ctrl+C, and its children would too.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(psutil.Popen([sys.executable, *map(str, arguments)], **options))
        signal.signal(signal.SIGINT, before)
        return started[-1]

    yield start
    for process in started:
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()


@pytest.fixture(scope="session")
def wait_for():
    def wait_for(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.01)
        return value

    return wait_for
