"""Arithmetic on columns. simpleeval evaluates it; `eval` never does."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.data.names import NameIndex
from ensemblr.errors import InputError, listed, unknown
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Equations

LONGEST = 2000
FUNCTIONS = {
    name: getattr(np, name)
    for name in ("sqrt", "exp", "log", "log10", "log2", "abs", "sin", "cos", "tan", "tanh", "cbrt")
} | {"ln": np.log, "min": np.minimum, "max": np.maximum}
OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.float_power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_ARITHMETIC = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, *OPERATORS)


@dataclass(frozen=True)
class Expression:
    """`columns` gives the column that each word of `text` stands for. A name with spaces or signs
    is typed in `backticks`."""

    text: str
    columns: dict[str, str]

    @classmethod
    def read(cls, text: str, names: NameIndex, flag: str) -> Self:
        if len(text) > LONGEST:
            raise InputError(f"an expression has at most {LONGEST:,} characters.")
        tree, typed = _parse(text)
        called = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        words = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and id(n) not in called]
        expression = cls(text, {word: names.one(typed.get(word, word), flag) for word in words})
        expression.evaluate(lambda _: np.ones(1), 1)  # a function with too many arguments
        return expression

    def evaluate(self, values_of: Callable[[str], Floats], rows: int) -> Floats:
        """NaN where a cell is empty, or outside a function's domain."""
        import simpleeval

        evaluator = simpleeval.SimpleEval(
            OPERATORS, _one_way(FUNCTIONS), lambda node: values_of(self.columns[node.id])
        )
        try:
            with np.errstate(all="ignore"):
                values = evaluator.eval(self.text, previously_parsed=self._tree) + np.zeros(rows)
        except (TypeError, OverflowError, RecursionError) as error:
            raise InputError(str(error)) from error
        return np.where(np.abs(values) < 1e150, values, np.nan)

    @cached_property
    def _tree(self) -> ast.expr:
        return _parse(self.text)[0]


def equations(given: Equations, flag: str, example: str) -> Iterator[tuple[str, str]]:
    """Names and expressions, from `name=expression` strings or a mapping."""
    texts = map("=".join, given.items()) if isinstance(given, Mapping) else as_strings(given)
    for text in texts:
        name, _, expression = map(str.strip, text.partition("="))
        if not (name and expression):
            raise InputError(
                f"--{flag} takes NAME=EXPRESSION, such as \"{example}\"; got '{text[:60]}'."
            )
        yield name, expression


def _parse(text: str) -> tuple[ast.expr, dict[str, str]]:
    """The tree, and the name in backticks that each stand-in word replaces."""
    typed: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        typed[word := f"_column{len(typed)}"] = match[1]
        return word

    python = re.sub("`([^`]*)`", stand_in, text).replace("^", "**").replace("−", "-")
    try:
        tree = ast.parse(python.strip(), mode="eval")
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        raise InputError(f"'{text[:60]}' is not an arithmetic expression.") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value = float(node.value)  # type: ignore[arg-type]
        elif not isinstance(node, _ARITHMETIC):
            raise InputError(f"only numbers, columns, + - * / ** and {listed(FUNCTIONS, 20)} work.")
        elif isinstance(node, ast.Call) and ast.unparse(node.func) not in FUNCTIONS:
            raise unknown("function", ast.unparse(node.func), FUNCTIONS)
    return tree.body, typed


def _one_way(functions: Mapping[str, Any]) -> dict[str, Any]:
    """With `out` taken, a surplus argument is an error. NumPy would write the result into it."""
    return {name: partial(function, out=None) for name, function in functions.items()}
