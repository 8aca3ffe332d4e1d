"""Rewrite a Brian2 expression into one with the same meaning that a compiler can vectorise."""

import ast
import inspect
from collections import Counter
from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import Any

import numpy as np
from brian2.core.functions import DEFAULT_FUNCTIONS
from brian2.core.variables import Constant
from brian2.input.binomial import BinomialFunction

# Taken now, because a script may put a function of its own in the place of one.
BUILT_IN = dict(DEFAULT_FUNCTIONS)
# Powers and exponentials are not among these, because a float overflows where a double does not.
SMOOTH = {"log", "log1p", "log10", "sqrt", "abs", "clip", "sin", "cos", "tanh"}
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
SAME_TYPE = {*SMOOTH, "exp", "exprel", "expm1", "sinh", "cosh", "floor", "ceil"}  # a float gives a float
TUNED = {"exp", "exprel", "clip"}  # maths.h has these
MOST_COUNTS = 40  # of a binomial draw that is made by comparisons


class Width(Enum):
    """What an operand does to float32 arithmetic in C++."""

    SINGLE = auto()
    WHOLE = auto()  # an integer, which leaves it as it is
    CONSTANT = auto()  # a double that could as well be a float
    DOUBLE = auto()


Typed = tuple[ast.expr, Width]


class Rewriter:
    """Draws become names, and constants follow the float32 values that they meet, as they do in NumPy.

    Times, float64 variables, and all that is compared, rounded or raised to a power keep Brian2's arithmetic.

    Attributes
    ----------
    draws
        For each name that stands for a random number, its function: "rand" or "randn".
    stages
        For each expression that gets a loop of its own beforehand, the name that stands for it, and its type.
    has_state
        Whether a call remains that has a state, such as that of Brian2's own generator.
    """

    def __init__(
        self, variables: Mapping[str, Any], dtypes: Mapping[str, Any], precision: type, scattered: Collection[str]
    ) -> None:
        """`scattered` names the variables that are read through an index."""
        self.variables, self.dtypes, self.precision, self.scattered = variables, dtypes, precision, scattered
        self.draws: dict[str, str] = {}
        self.stages: dict[str, tuple[str, type]] = {}
        self.has_state = False

    def rewrite(self, expression: str, dtype: Any, statement: int, computed: Collection[str] | None) -> str:
        """The expression for a variable of `dtype`, after the statements that assign the names in `computed`.

        Brian2 writes a statement once for each state of its booleans. Those versions share their draws.
        With `computed` None, nothing is staged.
        """
        self._statement, self._drawn, self._computed = statement, Counter[str](), computed
        single = dtype == np.float32
        node, width = self._visit(ast.parse(expression.strip(), mode="eval").body, single)
        return ast.unparse(_call("float", node) if single and width is Width.CONSTANT else node)

    def _visit(self, node: ast.expr, smooth: bool) -> Typed:
        """`smooth` is true where a rounding error in the node stays a rounding error in a float32 result."""
        match node:
            case ast.Constant(value=value):
                return node, _constant(value) if isinstance(value, float) else Width.WHOLE
            case ast.Name(id=name):
                # In a long loop, GCC's vector read through an index waits for the whole of the turn before.
                return self._staged(node, self.dtypes[name]) if name in self.scattered else node, self._width(name)
            case ast.UnaryOp():
                node.operand, width = self._visit(node.operand, smooth and not isinstance(node.op, ast.Not))
                return node, width
            case ast.BinOp():
                return self._operation(node, smooth and isinstance(node.op, ARITHMETIC))
            case ast.BoolOp():
                node.values = [self._visit(value, False)[0] for value in node.values]
                return node, Width.SINGLE
            case ast.Compare():
                return self._comparison(node), Width.SINGLE
            case ast.Call(func=ast.Name(id=name)):
                return self._function(node, name, smooth)
        return node, Width.DOUBLE

    def _width(self, name: str) -> Width:
        variable, dtype = self.variables.get(name), np.dtype(self.dtypes.get(name, float))
        if dtype in (np.float32, bool):
            return Width.SINGLE
        if dtype.kind != "f":
            return Width.WHOLE
        if isinstance(variable, Constant):
            return _constant(variable.value)
        return Width.CONSTANT if name == "dt" else Width.DOUBLE

    def _operation(self, node: ast.BinOp, smooth: bool) -> Typed:
        (node.left, left), (node.right, right) = (self._visit(side, smooth) for side in (node.left, node.right))
        widths = {left, right}
        if smooth and widths == {Width.SINGLE, Width.CONSTANT}:
            side = "left" if left is Width.CONSTANT else "right"
            setattr(node, side, _call("float", getattr(node, side)))
            return node, Width.SINGLE
        if widths == {Width.SINGLE} or (widths <= {Width.SINGLE, Width.WHOLE} and not isinstance(node.op, ast.Pow)):
            return node, Width.SINGLE if Width.SINGLE in widths else Width.WHOLE
        return node, Width.DOUBLE

    def _comparison(self, node: ast.Compare) -> ast.expr:
        match node:
            case ast.Compare(
                left=ast.Call(func=ast.Name("timestep"), args=[ast.BinOp(now, ast.Sub(), then), dt]),
                ops=[ast.GtE()],
                comparators=[steps],
            ) if self._is_built_in("timestep"):  # refractoriness
                match steps:
                    case ast.Call(func=ast.Name("timestep")):
                        steps.func = ast.Name("_tuned_timestep")
                    case ast.Name(name) if self._width(name) is Width.WHOLE:
                        pass
                    case _:
                        steps = _call("ceil", steps)
                wait = _call("_tuned_wait", *(self._visit(each, False)[0] for each in (now, then, dt, steps)))
                return ast.Compare(self._staged(wait, self.precision), [ast.LtE()], [ast.Constant(0)])
        # A random number is never at a tie, so it may be compared in float32.
        random = self.precision == np.float32 and any(
            isinstance(side, ast.Call) and ast.unparse(side) == "rand()" for side in (node.left, *node.comparators)
        )
        node.left, *node.comparators = (self._visit(side, random)[0] for side in (node.left, *node.comparators))
        return node

    def _function(self, node: ast.Call, name: str, smooth: bool) -> Typed:
        function, built_in = self.variables.get(name), self._is_built_in(name)
        if built_in and name in ("rand", "randn"):
            return self._draw(name)
        if isinstance(function, BinomialFunction) and (drawn := self._binomial(function)):
            return drawn
        self.has_state |= not getattr(function, "stateless", True)
        parts = [self._visit(argument, smooth and built_in and name in SMOOTH) for argument in node.args]
        is_flag = name == "int" and self._is_boolean(node.args[0])
        node.args = [argument for argument, _ in parts]
        if not built_in:
            return node, Width.DOUBLE
        if name in TUNED:
            node.func = ast.Name(f"_tuned_{name}")
        single = is_flag or (name in SAME_TYPE and parts[0][1] is Width.SINGLE)
        if name in ("exp", "exprel") and (self.precision == np.float32 or not single):
            return self._staged(node, np.float32 if single else np.float64), Width.SINGLE if single else Width.DOUBLE
        return node, Width.SINGLE if single else Width.DOUBLE

    def _staged(self, node: ast.expr, dtype: type) -> ast.expr:
        """A name for the node, if it needs nothing that the loop computes. Short loops run faster than one long one."""
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        if self._computed is None or self.has_state or names & {*self._computed, *self.draws}:
            return node
        return ast.Name(self.stages.setdefault(ast.unparse(node), (f"_stage_{len(self.stages)}", dtype))[0])

    def _draw(self, function: str) -> Typed:
        self._drawn[function] += 1
        name = f"_{function}_{self._statement}_{self._drawn[function]}"
        self.draws[name] = function
        return ast.Name(name), Width.SINGLE if self.precision == np.float32 else Width.DOUBLE

    def _binomial(self, function: BinomialFunction) -> Typed | None:
        """The count of a `PoissonInput`: Brian2's normal approximation, or the number of tails that a draw is in."""
        from scipy.special import bdtrc

        held = inspect.getclosurevars(function.implementations["numpy"].get_code(None)).nonlocals
        real = "float" if self.precision == np.float32 else "double"
        if {"loc", "scale"} <= held.keys():
            draw, width = self._draw("randn")
            terms = [f"{ast.unparse(draw)}*{real}({float(held['scale'])})", f"{real}({float(held['loc'])})"]
            return ast.parse(" + ".join(terms), mode="eval").body, width
        if not {"n", "p"} <= held.keys() or not 0 <= (p := float(held["p"])) <= 1:
            return None
        tails = bdtrc(np.arange(min(int(held["n"]), MOST_COUNTS)), int(held["n"]), p)
        tails = tails[tails >= (2.0**-31 if self.precision == np.float32 else 2.0**-52)]  # the least draw
        if not 0 < len(tails) < MOST_COUNTS:
            return None
        draw, width = self._draw("rand")
        count = " + ".join(f"int32_t({ast.unparse(draw)} < {real}({tail}))" for tail in tails.tolist())
        return ast.parse(count, mode="eval").body, width

    def _is_built_in(self, name: str) -> bool:
        return name in BUILT_IN and self.variables.get(name) is BUILT_IN[name]

    def _is_boolean(self, node: ast.expr) -> bool:
        is_flag = isinstance(node, ast.Name) and np.dtype(self.dtypes.get(node.id, float)).kind == "b"
        return is_flag or isinstance(node, ast.Compare | ast.BoolOp)


def _constant(value: float) -> Width:
    """A very large or small one stays a double, lest a product leave the range of floats."""
    return Width.CONSTANT if value == 0 or 1e-15 < abs(value) < 1e15 else Width.DOUBLE


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])
