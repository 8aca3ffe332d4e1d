"""The errors that users see."""

import errno
import os
from collections.abc import Iterable
from difflib import get_close_matches


class CircuitError(Exception):
    """A failure with a message meant for the user. The command line exits with status 1."""


class InputError(CircuitError, ValueError):
    """Bad input. The message names the cause and the remedy, and the command line exits with status 2."""


def unknown(kind: str, name: object, allowed: Iterable[object]) -> InputError:
    """The error for a name that is not among the allowed ones."""
    names = [str(each) for each in allowed]
    close = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def explain(error: BaseException) -> str:
    """Any error as a message for the user."""
    if isinstance(error, CircuitError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer trials or units, or a larger machine."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"Cannot finish writing: {os.strerror(error.errno)}. Free some space, or choose another output path."
    return f"{type(error).__name__}: {error}"
