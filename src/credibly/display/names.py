"""The names of rows. Text stays text: maths stands only between marks that we set."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ..inputs.quantity import Quantity
from ..messages import spelt, unknown

Cell = Callable[[], tuple[dict[str, str], dict[str, int]]]
_PLAIN = Quantity()

#: LaTeX maths stands between two of these. `literal` takes them out of all other text.
MATH = "\x02"
_DOLLAR = "\x03"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_BETWEEN_DOLLARS = re.compile(r"(?<!\\)\$([^$]+)\$")


def literal(text: object) -> str:
    """One line of text, without control characters."""
    return _CONTROL.sub(" ", str(text))


def marked(text: object, math: bool) -> str:
    """Words that the user wrote for this output. With `math`, `$...$` is LaTeX maths."""
    parts = [literal(part) for part in str(text).split(_DOLLAR)]
    if math:
        parts = [_BETWEEN_DOLLARS.sub(rf"{MATH}\1{MATH}", p).replace(r"\$", "$") for p in parts]
    return "$".join(parts)


def runs(text: str) -> list[tuple[str, bool]]:
    """The parts of a marked text, each with whether it is maths."""
    return [(part, bool(i % 2)) for i, part in enumerate(text.split(MATH)) if part]


@lru_cache(maxsize=1024)
def math_as_unicode(latex: str) -> list[tuple[str, str]]:
    """Maths for formats without LaTeX: pieces, each with "", "_" or "^" for where it stands."""
    from pylatexenc.latex2text import LatexNodes2Text

    convert = LatexNodes2Text().latex_to_text
    parts = re.split(r"(?<!\\)([_^])(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|.)", latex)
    pieces = [(parts[0], "")]
    for place, script, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [(script, place), (rest, "")]
    return [(convert(piece).replace("-", "−"), place) for piece, place in pieces if piece]


def plain(text: str) -> str:
    """A marked text for a terminal or a spreadsheet."""
    if MATH not in text:
        return text
    return "".join(
        "".join(place + piece for piece, place in math_as_unicode(part)) if math else part
        for part, math in runs(text)
    )


class _FromData(str):
    """A label that a labeller can look up as it is, but whose dollars can never open maths."""

    def __format__(self, spec: str) -> str:
        return format(self.replace("$", _DOLLAR), spec)


class Name(NamedTuple):
    """A row's marked name; and, if it has labels, the parts that a grouped table shows."""

    full: str
    heading: str = ""
    member: str = ""


@dataclass(frozen=True)
class Naming:
    """`labels` renames variables or single rows, and `labeller` is one of ArviZ's.

    A name of the user's own stands for the scale too. Any other is wrapped in it: "exp(mu)".
    """

    labels: Mapping[str, str] | None = None
    labeller: Any = None
    math: bool = False

    def check(self, known: Iterable[object], keyword: str = "labels") -> None:
        """A misspelt key would otherwise leave a row unrenamed in silence."""
        known = dict.fromkeys(map(str, known)) if self.labels else {}
        for name in self.labels or ():
            if name not in known:
                raise unknown(f"name in {spelt(keyword)}:", name, known)

    def of_variable(self, variable: object, quantity: Quantity = _PLAIN) -> str:
        if self.labels and str(variable) in self.labels:
            return marked(self.labels[str(variable)], self.math)
        return literal(quantity.named(str(variable)))

    def of_row(self, label: str, variable: str, quantity: Quantity, cell: Cell) -> Name:
        """`cell` gives what a labeller takes: the row's labels and their positions, by dim."""
        if not label.startswith(variable):
            variable = label
        labels, brackets = self.labels or {}, label[len(variable) :]
        if label not in labels and variable not in labels and self.labeller is None:
            full = literal(quantity.named(variable, brackets))
            if not brackets:
                return Name(full)
            return Name(full, literal(quantity.named(variable)), literal(brackets[1:-1]))
        heading = labels.get(variable, _FromData(variable))
        brackets = format(_FromData(brackets))
        if self.labeller is not None:
            texts, positions = cell()
            values = {dim: _label(text) for dim, text in texts.items()}
            whole = format(self.labeller.make_label_flat(heading, values, positions))
            heading = self.labeller.make_label_flat(heading, {}, {})
            brackets = whole.removeprefix(format(heading))
            heading = heading if brackets != whole else ""
        scale = quantity if heading == variable and variable not in labels else _PLAIN
        full = labels.get(label, scale.named(format(heading), brackets))
        heading = scale.named(format(heading))
        member = full.removeprefix(heading) if label in labels else brackets
        member = member[1:-1] if member.startswith("[") and member.endswith("]") else full
        parts = (full, heading, member) if label != variable else (full,)
        return Name(*(marked(part, self.math) for part in parts))


def _label(text: str) -> int | str:
    return int(text) if re.fullmatch(r"0|-?[1-9]\d*", text) else _FromData(text)
