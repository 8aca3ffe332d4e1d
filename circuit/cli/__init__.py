"""The command line: a thin shell over the public functions."""

import atexit
import gc
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from circuit import forks
from circuit.errors import CircuitError, InputError, explain

COMMANDS = ("run", "simulate", "compare", "fit", "analyze", "sweep", "cohort", "power", "pretrain", "inspect", "export")

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,  # halves the start-up time
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"circuit.cli.{_name}"), _name))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"circuit {version('circuit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Simulate frontal-cortex circuits, and analyse synthetic and real recordings alike."""


def main() -> None:
    """Run a command. The exit status is 0 for success, 2 for bad input and 1 otherwise."""
    interrupts = _catch_interrupts()
    gc.set_threshold(100_000)  # by default, a tenth of a command's time goes on rescanning imported modules
    atexit.register(gc.freeze)  # nor need they be scanned at exit
    forks.allowed = True
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app(prog_name="circuit")
    except BaseException as error:
        # Asked first, because a library may turn an interrupt into an error of its own, or swallow it.
        if interrupts:
            _fail("Interrupted.", 1)
        if isinstance(error, SystemExit) or os.environ.get("CIRCUIT_DEBUG"):
            raise
        hint = "" if isinstance(error, CircuitError | OSError) else "\nSet CIRCUIT_DEBUG=1 to see where this happened."
        _fail(f"Error: {explain(error)}{hint}", 2 if isinstance(error, InputError) else 1)


def _catch_interrupts() -> list[int]:
    """Make a request to stop unwind like Ctrl+C, which removes partial files and ends child processes."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)
    return received


def _fail(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
