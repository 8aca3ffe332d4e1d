"""Brian2's C++ generator, which also decides whether an object qualifies for a tuned template."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from brian2 import Synapses, TimedArray, get_device, prefs
from brian2.codegen.generators.cpp_generator import CPPCodeGenerator, c_data_type
from brian2.codegen.statements import Statement
from brian2.core.functions import Function
from brian2.core.variables import ArrayVariable
from brian2.input.binomial import BinomialFunction

from circuit.engine.expressions import BUILT_IN, Rewriter

Blocks = dict[str | None, list[Statement]]
OVER_CELLS = ("stateupdate", "threshold", "summed_variable")


@dataclass
class Tuning:
    """What a tuned template needs to know.

    Attributes
    ----------
    pure
        Whether the code calls only functions that have no state, so that its loop may be vectorised.
    draws
        For each random number, the template arguments of its `Noise`.
    stages
        For each value that gets a loop of its own, its type and its code, which follows the lines in `reads`.
    refractory_stage
        The stage that has the time for which each cell is still refractory.
    learning
        The arrays of their own that synapses write.
    last_type
        The type of the last statement: for a summed variable, of its term.
    packed
        The arrays that synapses only read, with the type of their copies.
    """

    pure: bool = False
    draws: dict[str, str] = field(default_factory=dict)
    stages: dict[str, tuple[str, str]] = field(default_factory=dict)
    reads: list[str] = field(default_factory=list)
    refractory_stage: str | None = None
    learning: list[str] = field(default_factory=list)
    last_type: str = ""
    packed: dict[str, str] = field(default_factory=dict)


def own_functions(variables: dict[str, Any]) -> list[Function]:
    """The functions whose C++ is the user's, and so could do anything."""
    return [
        each
        for each in variables.values()
        if isinstance(each, Function) and type(each) not in (TimedArray, BinomialFunction)
        if not any(each is known for known in BUILT_IN.values())
    ]


class TunedGenerator(CPPCodeGenerator):
    tuning: Tuning | None = None

    def translate_statement_sequence(self, scalar: Blocks, vector: Blocks) -> tuple[dict, dict, dict]:
        statements = [statement for block in vector.values() for statement in block]
        everything = [*(statement for block in scalar.values() for statement in block), *statements]
        self._written = [self.variables[name] for name in self.array_read_write(everything)[1]]
        get_device().note_writes(self._written)
        if self.template_name == "synapses" or (self.template_name in OVER_CELLS and self._independent(statements)):
            dtypes = {name: each.dtype for name, each in self.variables.items() if hasattr(each, "dtype")}
            dtypes |= {statement.var: statement.dtype for statement in everything if statement.op == ":="}
            scattered = [name for name in self.array_read_write(statements)[0] if self._is_scattered(name)]
            self._rewriter = Rewriter(self.variables, dtypes, prefs.core.default_float_dtype, scattered)
            self._places = {id(statement): place for place, statement in enumerate(statements)}
            self._assigned = [statement.var for statement in statements]
            self.tuning = Tuning(pure=not own_functions(self.variables))
        scalar_code, vector_code, keywords = super().translate_statement_sequence(scalar, vector)
        if self.tuning:
            real = c_data_type(prefs.core.default_float_dtype)
            self.tuning.draws = {
                name: f"{real}, circuit::{kind.title()}" for name, kind in self._rewriter.draws.items()
            }
            self.tuning.pure &= not self._rewriter.has_state
            for expression, (name, dtype) in self._rewriter.stages.items():
                self.tuning.stages[name] = c_data_type(dtype), super().translate_expression(expression)
            self.tuning.last_type = c_data_type(statements[-1].dtype) if statements else real
            vector_code[None] = self._without_refractory_bytes(vector_code[None])
        return scalar_code, vector_code, keywords | {"tuning": self.tuning}

    def translate_statement(self, statement: Statement) -> str:
        self._statement = statement
        return super().translate_statement(statement)

    def translate_expression(self, expression: str) -> str:
        if self.tuning and (place := self._places.get(id(self._statement))) is not None:
            can_stage = self.template_name in OVER_CELLS and self.tuning.pure
            computed = self._assigned[:place] if can_stage else None
            expression = self._rewriter.rewrite(expression, self._rewriter.dtypes[self._statement.var], place, computed)
        return super().translate_expression(expression)

    def translate_to_statements(self, statements: list[Statement], conditions: dict[str, str]) -> list[str]:
        """A synapse cannot foresee whether its target is refractory, so it selects its result and does not branch."""
        lines = []
        for each in statements:
            is_plain = np.dtype(each.dtype).kind == "f" and not re.search(r"[(%]|//", str(each.expr))
            if self.template_name == "synapses" and each.var in conditions and is_plain:
                selected = f"{each.var} = circuit::select({conditions[each.var]}, {each.var}, _before);"
                lines += [f"{{ const auto _before = {each.var};", self.translate_statement(each), f"{selected} }}"]
            else:
                lines += super().translate_to_statements([each], conditions)
        return lines

    def translate_to_read_arrays(self, read: set[str], write: set[str], indices: set[str]) -> list[str]:
        lines = super().translate_to_read_arrays(read, write, indices)
        for place, name in enumerate([*sorted(indices), *sorted(read)]):
            if self.tuning and self.variable_indices[name] == "_idx" and (value := self._quick_read(name)):
                lines[place] = f"{lines[place].partition('=')[0]}= {value};"
        if self.tuning:  # the vector code comes last
            own = [self.variables[name] for name in sorted(write) if self.variable_indices[name] == "_idx"]
            self.tuning.reads, self.tuning.learning = lines, [self.get_array_name(each) for each in own]
        return lines

    def _without_refractory_bytes(self, lines: list[str]) -> list[str]:
        """Leave `not_refractory` to the stage that decides it: a byte among floats makes vectors four times as long."""
        assert self.tuning
        flag = "not_refractory"
        if self._assigned[:1] != [flag] or flag in self._assigned[1:] or self.variable_indices[flag] != "_idx":
            return lines
        if not (test := re.search(rf"^{flag} = (_stage_\d+) <= 0;$", "\n".join(lines), re.MULTILINE)):
            return lines
        self.tuning.refractory_stage = test[1]
        in_memory = (f"char {flag}", *self.translate_to_write_arrays({flag}))
        return [f"const bool {line}" if line == test[0] else line for line in lines if not line.startswith(in_memory)]

    def _quick_read(self, name: str) -> str | None:
        assert self.tuning
        variable, device = self.variables[name], get_device()
        if (start := self._counts_from(name)) is not None:
            return f"_idx + {start}"
        is_own = self.template_name == "synapses" and not variable.scalar and variable.owner.name == self.owner.name
        if not is_own or any(variable is each for each in self._written):
            return None
        array = device.get_array_name(variable)
        group = {"_synaptic_pre": self.owner.source, "_synaptic_post": self.owner.target}.get(variable.name)
        is_short = group is not None and not isinstance(group, Synapses) and group.stop <= 2**16
        self.tuning.packed[array] = "uint16_t" if is_short else c_data_type(variable.dtype)
        device.packed.add(variable)
        return f"_steady{array} ? _packed{array}[_place] : _ptr{array}[_idx]"

    def _counts_from(self, name: str) -> int | None:
        """The first value of an index that counts up, as that of a subgroup does."""
        variable = self.variables[name]
        starts = (start for each, _, start in get_device().arange_arrays if each is variable)
        return next(starts, None) if variable.read_only and variable.constant else None

    def _independent(self, statements: list[Statement]) -> bool:
        """Whether each turn of the loop has to itself all the elements that it writes."""
        read, write, indices, _ = self.arrays_helper(statements)
        if self.template_name == "threshold":
            write = write | ({"not_refractory", "lastspike"} & self.variables.keys())
        if self.template_name == "summed_variable":
            sums = {updater.target_var for updater in self.owner.summed_updaters.values()}
            return not any(self.variables[name] in sums for name in read | indices)
        ways = defaultdict(set)
        for name in read | write | indices:
            if isinstance(self.variables[name], ArrayVariable):
                ways[self.variables[name]].add(self.variable_indices[name])
        return all(len(ways[self.variables[name]]) == 1 and self._is_own(self.variable_indices[name]) for name in write)

    def _is_scattered(self, name: str) -> bool:
        """Whether each turn of the loop reads this number from another group, at a place of its own."""
        index, is_float = self.variable_indices[name], np.dtype(self.variables[name].dtype).kind == "f"
        return is_float and index != "0" and not self._is_own(index)

    def _is_own(self, index: str) -> bool:
        if index in ("_idx", "0"):
            return index == "_idx"
        return self.variable_indices[index] == "_idx" and self._counts_from(index) is not None
