"""Published equations, scored as baselines. simpleeval evaluates them; `eval` never does."""

import ast
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import simpleeval

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Table
from ensemblr.errors import InputError, listed, unknown

LONGEST_FORMULA = 2000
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
class Formula:
    """Columns go by name; one with spaces or signs in its name goes in `backticks`."""

    name: str
    expression: str

    def predict(self, table: Table, rows: Ints, target: str) -> Floats:
        columns: dict[str, str] = {}

        def stand_in(match: re.Match[str]) -> str:
            columns[word := f"_column{len(columns)}"] = match[1]
            return word

        def column(node: ast.Name) -> Floats:
            name = table.names.one(columns.get(node.id, node.id), "formula")
            if name == target or table.columns[name].kind != "number":
                raise InputError(f"{name} is {'the target' if name == target else 'not numeric'}.")
            table.check(name, rows)
            return table.columns[name].values[rows]

        try:
            text = (
                re.sub("`([^`]*)`", stand_in, self.expression).replace("^", "**").replace("−", "-")
            )
            tree = _parse(text.strip())
            evaluator = simpleeval.SimpleEval(OPERATORS, _one_way(FUNCTIONS), column)
            with np.errstate(all="ignore"):
                values = evaluator.eval(text, previously_parsed=tree) + np.zeros(len(rows))
        except (InputError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(f"--formula {self.name}: {error}") from error
        if not (finite := np.abs(values) < 1e150).all():
            raise InputError(
                f"--formula {self.name} has no finite value in {table.name}, "
                f"{table.rows_named(rows[~finite])}: a cell is empty or out of its domain."
            )
        return np.asarray(values, np.float64)


def read_formulas(
    given: str | Sequence[str] | Mapping[str, str] | None, taken: Iterable[str]
) -> list[Formula]:
    """From `name=expression` strings, or a mapping. `taken` are the other rows' names."""
    if isinstance(given, Mapping):
        given = [f"{name}={expression}" for name, expression in given.items()]
    formulas, names = [], set(taken)
    for text in [given] if isinstance(given, str) else given or []:
        match = re.fullmatch(r"\s*(\w[\w-]*)\s*=(.+)", text, re.DOTALL)
        if not match or len(text) > LONGEST_FORMULA:
            raise InputError(
                f"--formula takes NAME=EXPRESSION of at most {LONGEST_FORMULA:,} characters, "
                f"such as 'dulong=0.338*C+1.44*(H-O/8)'; got '{text[:60]}'."
            )
        if match[1] in names or re.fullmatch(r"ens\d+", match[1]):
            raise InputError(f"--formula {match[1]}: another row of the table has that name.")
        names.add(match[1])
        formulas.append(Formula(match[1], match[2].strip()))
    return formulas


def _parse(text: str) -> ast.expr:
    try:
        tree = ast.parse(text, mode="eval")
    except (SyntaxError, ValueError, MemoryError) as error:
        raise InputError(f"'{text[:60]}' is not an arithmetic expression.") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value = float(node.value)  # type: ignore[arg-type]
        elif not isinstance(node, _ARITHMETIC):
            raise InputError(f"only numbers, columns, + - * / ** and {listed(FUNCTIONS, 20)} work.")
        elif isinstance(node, ast.Call) and ast.unparse(node.func) not in FUNCTIONS:
            raise unknown("function", ast.unparse(node.func), FUNCTIONS)
    return tree.body


def _one_way(functions: Mapping[str, Any]) -> dict[str, Any]:
    """With `out` taken, a surplus argument is an error. NumPy would write the result into it."""
    return {name: partial(function, out=None) for name, function in functions.items()}
