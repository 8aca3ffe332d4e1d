"""A user's classes and functions: telling one version of them from another, and sending them to other processes."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np
from pydantic import BaseModel

# What these define is known by its name alone.
LIBRARIES = {"brian2", "matplotlib", "numba", "numpy", "pandas", "pydantic", "scipy", *sys.stdlib_module_names}


def fingerprint(*things: object) -> str:
    """Changes with the code of these classes and functions, and with all that this code reads."""
    return sha256(repr([_describe(each) for each in reached(*things)]).encode()).hexdigest()[:24]


def reached(*things: object) -> Iterator[object]:
    """These things, and each function, class, module and value that they use, once."""
    seen: dict[int, object] = {}

    def visit(thing: object) -> Iterator[object]:
        if isinstance(thing, str | int | float) or id(thing) not in seen:
            seen[id(thing)] = thing
            yield thing
            for part in _parts(thing):
                yield from visit(part)

    return (each for thing in things for each in visit(thing))


def pack(thing: object) -> bytes:
    """A pickle that holds the user's code itself, so that its reader needs no copy of their files."""
    import cloudpickle

    names = {each.__module__ for each in reached(thing) if isinstance(each, type | FunctionType) and _is_users(each)}
    names -= cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if name in sys.modules and not _is_installed(sys.modules[name])]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(thing)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def package_of(thing: object) -> str:
    return (thing.__name__ if isinstance(thing, ModuleType) else str(thing.__module__)).partition(".")[0]


def _is_users(thing: object) -> bool:
    return package_of(thing) not in {"circuit", *LIBRARIES}


def _is_installed(module: ModuleType) -> bool:
    return bool({"site-packages", "dist-packages"} & set(Path(getattr(module, "__file__", None) or "").parts))


def _parts(thing: object) -> list[object]:
    match thing:
        case FunctionType() if package_of(thing) not in LIBRARIES:
            names = (name for code in _codes(thing.__code__) for name in code.co_names)
            read = [thing.__globals__[name] for name in names if name in thing.__globals__]
            held = [cell.cell_contents for cell in thing.__closure__ or ()]
            return [*read, *held, thing.__defaults__, thing.__kwdefaults__]
        case type() if _is_users(thing):
            own = [(name, each) for name, each in sorted(vars(thing).items()) if not name.startswith(("__", "_abc"))]
            return [*thing.__bases__, *(each for each in own if not each[0].startswith("model_"))]
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case property():
            return [thing.fget]
        case classmethod() | staticmethod():
            return [thing.__func__]
        case BaseModel():
            return [type(thing), *thing]
        case _ if is_dataclass(thing) and not isinstance(thing, type):
            return [(each.name, getattr(thing, each.name)) for each in fields(thing)]
        case Mapping():
            return list(thing.items())
        case list() | tuple():
            return list(thing)
    # A function that numba has compiled, or that a decorator has wrapped.
    return [vars(thing).get(name) for name in ("py_func", "__wrapped__")] if hasattr(thing, "__dict__") else []


def _describe(thing: object) -> object:
    match thing:
        case FunctionType() if package_of(thing) not in LIBRARIES:
            return [
                (code.co_code, code.co_names, [_describe(each) for each in code.co_consts])
                for code in _codes(thing.__code__)
            ]
        case ModuleType() if _is_users(thing) and getattr(thing, "__file__", None):
            return Path(str(thing.__file__)).read_bytes()
        case np.ndarray():
            return thing.dtype, thing.shape, sha256(thing.tobytes()).digest()
        case set() | frozenset():
            return sorted(map(repr, thing))
        case str() | bytes() | int() | float() | np.generic() | None:
            return thing
        case tuple():
            return [_describe(each) for each in thing if not isinstance(each, FunctionType)]
    return getattr(thing, "__qualname__", None) or getattr(thing, "__name__", type(thing).__name__)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)
