"""What the user wants: the aims of --maximise and --minimise, and the limits of --require."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import TypeAlias

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.data.expressions import Expression
from ensemblr.data.names import NameIndex
from ensemblr.display.phrases import option, shown
from ensemblr.errors import InputError
from ensemblr.options.deciding import GoalOptions
from ensemblr.options.declaring import as_strings

# Inputs and outputs by name, with a value for each setting.
Values: TypeAlias = Mapping[str, Floats]

MOST_AIMS = 3
ROUNDED = 0.005  # recorded values meet an equation if they are this close, as 3 × 33.3 is to 100
_SIGNS = {"==": "=", "≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}


@dataclass(frozen=True)
class Quantity:
    """A column, a number, or arithmetic on them."""

    text: str
    expression: Expression

    @classmethod
    def sum_of(cls, *names: str) -> "Quantity":
        words = {f"x{at}": name for at, name in enumerate(names)}
        return cls(" + ".join(names), Expression("+".join(words), words))

    @classmethod
    def number(cls, value: float) -> "Quantity":
        return cls(f"{value:g}", Expression(repr(float(value)), {}))

    @property
    def names(self) -> list[str]:
        return list(self.expression.columns.values())

    def __call__(self, values: Values) -> Floats:
        return self.expression.evaluate(values.__getitem__, len(next(iter(values.values()))))


@dataclass(frozen=True)
class Aim:
    quantity: Quantity
    sign: int  # 1 to maximise, −1 to minimise

    @property
    def name(self) -> str:
        return self.quantity.text

    @property
    def text(self) -> str:
        return f"{'highest' if self.sign > 0 else 'lowest'} {self.name}"

    def cost(self, values: Values) -> Floats:
        return -self.sign * self.quantity(values)


@dataclass(frozen=True)
class Requirement:
    """The outputs in `cautious` must meet it at both ends of their intervals."""

    text: str
    left: Quantity
    sign: str
    right: Quantity
    cautious: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [*self.left.names, *self.right.names]

    def excess(self, values: Values) -> Floats:
        """How far it is on the wrong side."""
        return (self.left(values) - self.right(values)) * (-1 if ">" in self.sign else 1)

    def breach(self, values: Values, tolerance: float = 1e-9) -> Floats:
        """0 where it is met, and NaN where a value is missing. `tolerance` is an equation's."""
        found = []
        for ends in product(("lower", "upper"), repeat=len(self.cautious)):
            moved = {n: values[end_key(e, n)] for e, n in zip(ends, self.cautious, strict=True)}
            excess = self.excess(corner := {**values, **moved})
            size = np.abs(self.left(corner)) + 1e-100
            if self.sign == "=":
                found.append(np.abs(excess) - tolerance * size)
            else:  # 0.1 + 0.2 is at most 0.3, and is not above it
                found.append(excess + 1e-12 * size * (-1 if "=" in self.sign else 1))
        return np.asarray(np.maximum(np.max(found, axis=0), 0))


def end_key(end: str, output: str) -> str:
    """Where `Values` keep an end of an interval. No column can have such a name."""
    return f"\0{end} {output}"


def read_aims(options: GoalOptions, names: NameIndex, labels: Collection[str]) -> list[Aim]:
    """`labels` are the columns that hold no numbers."""
    asked = [
        ("maximise", 1, [*as_strings(options.maximise), *as_strings(options.maximize)]),
        ("minimise", -1, [*as_strings(options.minimise), *as_strings(options.minimize)]),
    ]
    aims = [
        Aim(_quantity(part, names, labels, flag), sign)
        for flag, sign, texts in asked
        for text in texts
        for part in ([text] if names.matches(text) else _parts(text, names))
    ]
    if not aims:
        raise InputError("Say what to aim for, with --maximise NAME or --minimise NAME.")
    if len(aims) > MOST_AIMS:
        raise InputError(
            f"There are {len(aims)} aims, and the limit is {MOST_AIMS}. Turn the others into "
            'limits, such as --require "impurity<=1".'
        )
    for at, aim in enumerate(aims):
        if aim.name in [each.name for each in aims[:at]]:
            raise InputError(f"{shown(aim.name)} is given twice as an aim.")
    return aims


def read_requirements(
    given: object, names: NameIndex, labels: Collection[str]
) -> list[Requirement]:
    """`1<=x<=2` gives two."""
    found = []
    for text in (part for each in as_strings(given) for part in _parts(each, names)):
        signs = list(_outside_brackets("[<>=]=|=[<>]|[<>=≤≥]", text))
        if not signs or "!=" in text:
            raise InputError(
                f"{option('require', text)} is not a limit. Write it with <=, >= or =, in quotes: "
                '--require "impurity<=1". To choose among categories, use --vary or --fix.'
            )
        typed = _between(signs, text)
        sides = [_quantity(side, names, labels, "require") for side in typed]
        for at, (left, right) in enumerate(pairwise(sides)):
            sign = _SIGNS.get(signs[at][0], signs[at][0])
            if not (left.names or right.names):
                raise InputError(f"{option('require', text)} compares two numbers.")
            found.append(Requirement(f"{left.text} {sign} {right.text}", left, sign, right))
    return found


def refuse_exact_outputs(requirements: Sequence[Requirement], outputs: Collection[str]) -> None:
    for each in requirements:
        if each.sign == "=" and (predicted := [name for name in each.names if name in outputs]):
            raise InputError(
                f"--require {each.text}: {shown(predicted[0])} is predicted, so it cannot be set "
                'exactly. Give it a range, as in --require "79<=yield<=81".'
            )


def _quantity(text: str, names: NameIndex, labels: Collection[str], flag: str) -> Quantity:
    text = text[1:-1] if re.fullmatch("`[^`]*`", text) else text
    if names.matches(text) and not re.fullmatch(r"[\d.]+" if flag == "require" else "", text):
        found = Quantity.sum_of(names.one(text, flag))
    else:
        try:
            found = Quantity(text, Expression.read(text, names, flag))
        except InputError as error:
            if text.isidentifier():
                raise
            advice = "Write numbers without units, and names in full or in `backticks`."
            raise InputError(f"--{flag} {shown(text)}: {error} {advice}") from error
    if not found.names and flag != "require":
        raise names.unknown(text, flag)
    if worded := [name for name in found.names if name in labels]:
        raise InputError(
            f"--{flag} is for numbers, and {shown(worded[0])} holds classes, text or dates. To "
            'choose among an input\'s categories, use --fix feed=straw or --vary "feed=straw|wood".'
        )
    return found


def _parts(text: str, names: NameIndex) -> list[str]:
    """Cut at commas, after a name that is typed in full has been given the backticks it needs."""
    awkward = [n for n in names.names if n in text and not re.fullmatch(r"[\w.]*", n)]
    if awkward:
        either = "|".join(map(re.escape, sorted(awkward, key=len, reverse=True)))
        text = re.sub(rf"`([^`]*)`|(?<!\w)({either})(?!\w)", r"`\1\2`", text)
    return list(filter(None, _between(list(_outside_brackets(r",|\sand\s", text)), text)))


def _outside_brackets(pattern: str, text: str) -> Iterator[re.Match[str]]:
    plain = re.sub("`[^`]*`", lambda name: "_" * len(name[0]), text)
    for match in re.finditer(pattern, plain):
        if plain.count("(", 0, match.start()) == plain.count(")", 0, match.start()):
            yield match


def _between(matches: Sequence[re.Match[str]], text: str) -> list[str]:
    cuts = [0, *(end for match in matches for end in match.span()), len(text)]
    return [text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
