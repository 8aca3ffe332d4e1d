"""The parts of a formula, such as `reward`, `lag(choice, 2)` or `I(delay > 1)`, from one session's trials.

A formula is text that may come from anyone. So its parts are walked here, and Python never evaluates them.
"""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.columns import matches, numbers
from circuit.recording.recording import Recording
from circuit.tasks.task import Task
from circuit.tasks.timing import OMISSION

OPTIONS = ("choice", "target", "outcome")  # columns whose numbers are names, and not amounts
OPERATORS: dict[type, Callable] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
FUNCTIONS: dict[str, Callable[[pd.Series], pd.Series]] = {
    "center": lambda x: x - x.mean(),
    "scale": lambda x: (x - x.mean()) / x.std(),
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
_QUOTED = re.compile(r"`([^`]*)`")


def column(recording: Recording, name: str) -> pd.Series:
    """An omission is missing, but -1 is a value like any other outside the options' columns."""
    (found,) = recording.require(name)
    values = recording.trials[found].reset_index(drop=True)
    if found in ("choice", (recording.task_class or Task).option_column):
        values = values.mask(values.isin([OMISSION]))
    values.attrs["options"] = found in OPTIONS
    return values


def computed(recording: Recording, expression: str) -> pd.Series:
    """In its `attrs`, `category` is there for C(), and holds the reference level if one is given."""
    quoted: list[str] = _QUOTED.findall(expression)
    text = _QUOTED.sub(lambda found: f"_quoted_{quoted.index(found[1])}", expression)
    names = {f"_quoted_{place}": name for place, name in enumerate(quoted)}

    def amount(node: ast.expr) -> pd.Series:
        return _bare(numbers(ast.unparse(node), value(node)))

    def value(node: ast.expr) -> pd.Series:
        match node:
            case ast.Name(name):
                return column(recording, names.get(name, name))
            case ast.Constant(int() | float() as number):
                return pd.Series(float(number), range(len(recording.trials)))
            case ast.UnaryOp(ast.USub(), inner):
                return -amount(inner)
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                return OPERATORS[type(sign)](amount(left), amount(right))
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [ast.Constant(str() as word)]):
                same = matches(own := value(left), [word])
                return _bare((same == isinstance(sign, ast.Eq)).astype(float).where(own.notna()))
            case ast.Compare(left, [sign], [right]) if type(sign) in OPERATORS:
                first, second = amount(left), amount(right)
                return OPERATORS[type(sign)](first, second).astype(float).where((first + second).notna())
            case ast.Call(ast.Name("I"), [inner], []):
                return value(inner)
            case ast.Call(ast.Name(name), [inner], []) if name in FUNCTIONS:
                return FUNCTIONS[name](amount(inner))
            case ast.Call(ast.Name("lag"), [inner, *steps], []) if len(steps) < 2:
                if isinstance(back := _literal(steps[0]) if steps else 1, int) and abs(back) < len(recording.trials):
                    return value(inner).shift(back)
                raise InputError(f"In {expression}, give the lag as a whole number of trials, within a session.")
            case ast.Call(ast.Name("C"), [inner, *reference], []) if len(reference) < 2:
                levels = value(inner).copy()
                levels.attrs["category"] = _literal(reference[0]) if reference else None
                return levels
        raise ValueError

    try:
        with np.errstate(all="ignore"):
            return value(ast.parse(text, mode="eval").body)
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError):
        raise InputError(
            f"Cannot read {expression} in the formula, which is never run as code. It may have trial columns, C(x), "
            f"lag(x, 1), {', '.join(f'{name}(x)' for name in FUNCTIONS)}, and sums or comparisons inside I()."
        ) from None


def _bare(values: pd.Series) -> pd.Series:
    return pd.Series(values.to_numpy())


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Call(ast.Name("Treatment"), [inner]) | ast.Call(ast.Name("Treatment"), [], [ast.keyword(value=inner)]):
            return _literal(inner)
        case ast.Name(word):
            return word
    return ast.literal_eval(node)
