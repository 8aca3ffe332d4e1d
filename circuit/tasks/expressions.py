"""One expression of a task's rules, in a form that Python and Brian2 both read, and read alike."""

import ast
from collections.abc import Callable
from functools import reduce

FUNCTIONS = ("abs", "ceil", "exp", "floor", "int", "log", "sqrt")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


class Translator:
    """Every value is a number, and a truth is 0 or 1. `read` gives the text for a name, or for an item of a list."""

    def __init__(self, read: Callable[[ast.Name | ast.Subscript], str]) -> None:
        self._read = read

    def number(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(value=int() | float() as value):
                return repr(float(value))
            case ast.Name() | ast.Subscript(value=ast.Name()):
                return self._read(node)
            case ast.UnaryOp(op=ast.USub()):
                return f"(-{self.number(node.operand)})"
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return f"({self.number(node.left)} {_OPERATORS[type(node.op)]} {self.number(node.right)})"
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
                return f"int({self._truth(node)})"
            case ast.IfExp():
                return _either(self._truth(node.test), self.number(node.body), self.number(node.orelse))
            case ast.Call(func=ast.Name("min" | "max" as name), args=[_, _, *_], keywords=[]):
                sign = "<" if name == "min" else ">"
                return reduce(lambda a, b: _either(f"{a} {sign} {b}", a, b), map(self.number, node.args))
            case ast.Call(func=ast.Name(name), args=[argument], keywords=[]) if name in FUNCTIONS:
                return f"{name}({self.number(argument)})"
        raise ValueError(
            f"cannot use {ast.unparse(node)!r}. Rules have numbers, arithmetic, comparisons, and, or, not, "
            f"`a if test else b`, min, max, {', '.join(FUNCTIONS)}. For a random number, add a list to `draw`"
        )

    def _truth(self, node: ast.expr) -> str:
        match node:
            case ast.BoolOp():
                return f"({(' and ' if isinstance(node.op, ast.And) else ' or ').join(map(self._truth, node.values))})"
            case ast.UnaryOp(op=ast.Not()):
                return f"(not {self._truth(node.operand)})"
            case ast.Compare():
                if not all(type(each) in _COMPARISONS for each in node.ops):
                    raise ValueError(f"cannot use {ast.unparse(node)!r}. Compare with ==, !=, <, <=, > or >=")
                sides = [self.number(each) for each in (node.left, *node.comparators)]
                pairs = zip(sides, node.ops, sides[1:], strict=False)
                return f"({' and '.join(f'({a} {_COMPARISONS[type(sign)]} {b})' for a, sign, b in pairs)})"
        return f"({self.number(node)} != 0)"


def _either(test: str, first: str, second: str) -> str:
    return f"(int({test})*{first} + int(not ({test}))*{second})"
