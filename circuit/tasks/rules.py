"""A task's rules, read once. The equations level and the circuits' state machine both run what is read here."""

import ast
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from circuit.errors import InputError, unknown
from circuit.tasks.expressions import Translator

# What the rules can read besides the task's own names. `retry` is 1 after a trial with no choice.
GIVEN = ("choice", "trial", "retry")


@dataclass
class Rules:
    """Each expression has its variables in braces, so that its user can give them names of its own.

    Attributes
    ----------
    constants, state
        The parameters that the rules read, and the first value of each variable that lasts from trial to trial.
    lists
        What was drawn, with a list of its own for each column of a table.
    indexed
        For a list that does not have an item for each trial, the state variable that picks its item.
    before, after
        The definitions that are known before the choice, and those that follow from it.
    updates
        What then runs, in order, if a choice was made.
    needs
        The variables that each definition reads.
    """

    state: dict[str, float]
    constants: dict[str, float] = field(default_factory=dict)
    lists: dict[str, np.ndarray] = field(default_factory=dict)
    indexed: dict[str, str] = field(default_factory=dict)
    before: dict[str, str] = field(default_factory=dict)
    after: dict[str, str] = field(default_factory=dict)
    updates: list[tuple[str, str]] = field(default_factory=list)
    needs: dict[str, set[str]] = field(default_factory=dict)

    @property
    def per_trial(self) -> list[str]:
        return [name for name in self.lists if name not in self.indexed]

    @property
    def logged(self) -> list[str]:
        """The variables that are kept from each trial, as they were before its updates."""
        return [*self.state, *self.before, *self.after]

    @property
    def variables(self) -> list[str]:
        """All that the rules assign."""
        return list(dict.fromkeys([*self.logged, *(name for name, _ in self.updates)]))

    def follows_from(self, name: str, known: Collection[str]) -> bool:
        """Whether a variable can be worked out from these others, with no draw and no state."""
        if name in known or name in GIVEN or name in self.constants:
            return True
        return name in self.needs and all(self.follows_from(each, known) for each in self.needs[name])


def read_rules(
    text: str, parameters: Mapping[str, Any], state: Mapping[str, float], drawn: Mapping[str, np.ndarray]
) -> Rules:
    """An assignment to a name in `state` is an update. Any other defines its name."""
    reader = _Reader(parameters, state, drawn)
    try:
        statements = ast.parse(textwrap.dedent(text)).body
    except SyntaxError as error:
        raise InputError(f"The rules have a syntax error in {(error.text or '').strip()!r}: {error.msg}.") from None
    for statement in statements:
        try:
            reader.add(statement)
        except ValueError as error:
            raise InputError(f"In the rule {ast.unparse(statement)!r}: {str(error).removesuffix('.')}.") from None
    rules = reader.rules
    if "reward" not in rules.logged or "reward" in state:
        raise InputError("The rules must define reward, before they update any state: reward = choice == target.")
    return rules


class _Reader:
    def __init__(
        self, parameters: Mapping[str, Any], state: Mapping[str, float], drawn: Mapping[str, np.ndarray]
    ) -> None:
        names = [*GIVEN, *parameters, *state, *(name for name in drawn if name != "forced")]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"{twice[0]} has two meanings among a task's parameters, state and draws. Rename one.")
        self._parameters, self._drawn, self._translator = parameters, drawn, Translator(self._read)
        self._used: set[str] = set()
        self._by_trial: set[str] = set()
        self.rules = Rules({name: float(value) for name, value in state.items()})
        self.rules.lists |= {name: values for name, values in drawn.items() if values.ndim == 1 and name != "forced"}

    def add(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=value):
                pass
            case ast.AugAssign(target=ast.Name(name), op=operator, value=change):
                value = ast.BinOp(ast.Name(name), operator, change)
            case _:
                raise ValueError("each rule must assign one name. For a condition, write x = a if test else b")
        rules, self._used = self.rules, set()
        if name in (*GIVEN, *self._parameters, *self._drawn) or not name[0].isalpha() or not name.isascii():
            raise ValueError(f"{name} cannot be assigned. Choose another name")
        if name not in rules.state and name in rules.variables:
            raise ValueError(f"{name} is defined twice. To change it from trial to trial, list it in `state`")
        expression = self._translator.number(value)
        if name in rules.state or rules.updates:
            rules.updates.append((name, expression))
        else:
            follows = name == "reward" or self._used & {"choice", *rules.after}
            (rules.after if follows else rules.before)[name], rules.needs[name] = expression, self._used

    def _read(self, node: ast.Name | ast.Subscript) -> str:
        rules, name = self.rules, ast.unparse(node if isinstance(node, ast.Name) else node.value)
        known = [*GIVEN, *rules.variables, *rules.lists, *self._drawn.keys() - {"forced"}, *self._parameters]
        if name not in known:
            raise unknown("name", name, dict.fromkeys(known))
        values = np.asarray(self._drawn.get(name, self._parameters.get(name, 0)))
        if values.dtype.kind not in "biuf":
            raise ValueError(f"{name} is not a number")
        if values.ndim == 1 + (name in self._drawn):
            return self._item(node, name, values)
        if isinstance(node, ast.Subscript):
            self._index(name, ast.unparse(node.slice))
        elif name in self._parameters:
            rules.constants[name] = float(values)
        elif name in self._drawn:
            self._by_trial.add(name)
        if name in self._by_trial and name in rules.indexed:
            raise ValueError(f"{name} is read both for each trial and by {rules.indexed[name]}. Draw two lists")
        self._used.add(name)
        return f"{{{name}}}"

    def _item(self, node: ast.Name | ast.Subscript, name: str, values: np.ndarray) -> str:
        """Brian2 has no arrays within a cell, so each item is a variable, and a sum picks one."""
        if isinstance(node, ast.Name):
            raise ValueError(f"{name} has several values. Pick one, as in {name}[choice]")
        items = {f"{name}__{place}": item for place, item in enumerate(values.T)}
        if name in self._drawn:
            self.rules.lists |= items
        else:
            self.rules.constants |= {item: float(value) for item, value in items.items()}
        self._used |= items.keys()
        index = self._translator.number(node.slice)
        return f"({' + '.join(f'{{{item}}}*int({index} == {place})' for place, item in enumerate(items))})"

    def _index(self, name: str, index: str) -> None:
        rules = self.rules
        if name not in self._drawn or index not in rules.state or rules.indexed.setdefault(name, index) != index:
            raise ValueError("only a drawn list takes an index like that, and always the same variable of `state`")
        if any(index == updated for updated, _ in rules.updates):
            raise ValueError(f"{name}[{index}] must be read before {index} is updated")
