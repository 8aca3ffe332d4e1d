"""Libraries that are heavy, and so are installed only by those who need them."""

from importlib import import_module
from types import ModuleType

from circuit.errors import InputError


def optional(library: str, purpose: str) -> ModuleType:
    try:
        return import_module(library)
    except ImportError:
        package = library.partition(".")[0]
        raise InputError(f"{purpose} needs {package}. Install it: pip install {package}.") from None
