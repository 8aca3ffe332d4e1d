"""An agent's three methods, compiled into the loops that play it and follow it."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

from circuit.caches import own_cache
from circuit.errors import InputError
from circuit.outputs import atomic_file
from circuit.own_code import LIBRARIES, fingerprint, package_of

_LOOPS = Path(__file__).with_name("loops.py")


def loops(functions: Sequence[Callable], options: int, layout: str) -> ModuleType:
    """`loops.py` around `start`, `choose`, `learn`, and the task's two steps if it is to play.

    numba's cache knows a function by its file and does not see what it calls, so each set of functions gets a file.
    """
    source = _LOOPS.read_bytes()
    name = f"circuit_loops_{fingerprint(Path(__file__).read_bytes(), source, *functions, options, layout)}"
    if name in sys.modules:
        return sys.modules[name]
    file = own_cache("agents") / f"{name}.py"
    if not file.is_file() or file.read_bytes() != source:
        with atomic_file(file) as temporary:
            temporary.write_bytes(source)
    spec = spec_from_file_location(name, file)
    assert spec and spec.loader
    module = module_from_spec(spec)
    compiled = [_compiled(each, name, {}) for each in functions]
    vars(module)["_parts"] = {"options": options, "functions": [*compiled, None, None][:5]}
    spec.loader.exec_module(module)
    return sys.modules.setdefault(name, module)  # only now, since another thread may be looking for it


@contextmanager
def explaining(agent: type) -> Iterator[None]:
    """A fault in a user's method becomes a message that gives its line."""
    try:
        yield
    except IndexError as error:
        raise InputError(
            f"{agent.__name__} uses an index past the end of an array. Check it against the options."
        ) from error
    except Exception as error:
        if package_of(type(error)) != "numba" and not isinstance(error, KeyError):  # numba's, for a missing field
            raise
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        causes = [line.strip() for line in text.splitlines() if re.search(r"Field '|Untyped|Unknown attr|Use of", line)]
        causes += [f"It reads {error}, which is not there."] * isinstance(error, KeyError)
        place = re.search(r'File "(?!.*circuit_loops_)(.*)", line (\d+)', text)
        raise InputError(
            f"{agent.__name__} cannot be compiled{f' ({place[1]}, line {place[2]})' if place else ''}. "
            f"{causes[0].split(' with fields')[0] if causes else ''}\n"
            "Its start, choose and learn can use numbers, NumPy, math and plain functions. `self` has the parameters "
            "and `variables`. In choose, `trial` has the `cues`; in learn, also choice, reward and the `outcomes`."
        ) from error


def _compiled(thing: Any, home: str, made: dict[Callable, Any]) -> Any:
    """A function and the functions that it calls, as members of `home`: numba's cache imports each one's module, and
    another process may lack the user's. Anything else stays as it is."""
    from numba import njit

    function = getattr(thing, "py_func", thing)
    if not isinstance(function, FunctionType) or package_of(function) in LIBRARIES:
        return thing
    if function not in made:
        space = {**function.__globals__, "__name__": home}
        cells = tuple(CellType(_compiled(each.cell_contents, home, made)) for each in function.__closure__ or ())
        copy = FunctionType(function.__code__, space, None, function.__defaults__, cells)
        options: dict[str, Any] = {"error_model": "numpy", "forceinline": True, "no_cpython_wrapper": True}
        made[function] = njit(copy, boundscheck=package_of(function) != "circuit", **options)
        space |= {name: _compiled(space[name], home, made) for name in function.__code__.co_names if name in space}
    return made[function]
