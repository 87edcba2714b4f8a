"""One row of a result, for sentences and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..inputs.quantity import RANKS, Quantity
from .names import Naming, literal
from .numbers import RowDigits, given_pair, typeset
from .records import Records
from .styles import Style, styled
from .words import chance


@dataclass
class Row:
    records: Records
    index: int
    #: Of its parameter, as marked text.
    parameter: str
    #: What else tells it from other rows, such as "chain 2".
    part: str
    digits: RowDigits
    #: The number of the level that is read unless another is named.
    at: int = 0

    @classmethod
    def all_of(cls, records: Records, naming: Naming, at: int | None = None) -> list[Self]:
        """With `at`, the rows read that level, and take their digits from it alone."""
        digits = records.digits(np.arange(records.size), levels=None if at is None else [at])
        return [
            cls(records, index, name.full, part, own, at or 0)
            for index, (name, part, own) in enumerate(
                zip(records.names(naming), _parts(records), digits, strict=True)
            )
        ]

    @property
    def name(self) -> str:
        """Such as "mu", "mu (chain 2)" or "trials 100"."""
        if self.parameter and self.part:
            return f"{self.parameter} ({self.part})"
        return self.parameter or self.part

    @property
    def it(self) -> str:
        """The pronoun, where a sentence on the median has come before."""
        return "it" if "median" in self.records else self.name

    def value(self, column: str, at: int | None = None) -> float:
        return self.records.values(column, self.at if at is None else at)[self.index]

    def __getitem__(self, column: str) -> float:
        return float(self.value(column))

    def has(self, *columns: str) -> bool:
        return not any(np.isnan(self[column]) for column in columns)

    def text(self, column: str, at: int | None = None) -> str:
        value = self.value(column, at)
        return str(value) if isinstance(value, str) else ""

    def shown(self, column: str, style: Style = "estimate", at: int | None = None) -> str:
        """As a table prints it."""
        at = self.at if at is None else at
        (cell,) = styled(self.records, column, style, at, [self.index], [self.digits])
        return cell if style in ("text", "yes") else typeset(cell)

    def limits(self, at: int | None = None) -> Sequence[float]:
        return self.records.limits(self.at if at is None else at)[self.index].tolist()

    def interval(self, at: int | None = None) -> str:
        return self.shown("interval", "interval", at)

    @property
    def draws(self) -> float:
        return self["n_draws"] if self.has("n_draws") else np.inf

    def chance(self, column: str, percent: bool = False) -> str:
        """A probability as a sentence has it: "more than 0.999"."""
        return chance(self[column], self.draws, percent)

    @property
    def notes(self) -> list[str]:
        return self.records.notes[self.index]

    @property
    def quantity(self) -> Quantity:
        return self.records.quantity(self.text("variable"))

    @property
    def rope(self) -> tuple[float, float] | None:
        return (self["rope_lower"], self["rope_upper"]) if self.has("rope_lower") else None

    @property
    def lumpy(self) -> bool:
        """Whether single values have mass, so that an interval may hold more than its level."""
        return (
            self.digits.whole or "point mass" in self.notes or self.quantity.form in RANKS.values()
        )

    @property
    def rope_text(self) -> str:
        return typeset(given_pair(self["rope_lower"], self["rope_upper"]))


def _parts(records: Records) -> list[str]:
    columns = []
    for dim in records.keys:
        if dim not in ("parameter", "recipe", "ci_prob"):
            opening = "prior:" if dim == "prior" and "pareto_k" not in records else literal(dim)
            columns.append([f"{opening} {text}" for text in records.key_texts(dim)])
    return [", ".join(parts) for parts in zip(*columns, strict=True)] or [""] * records.size
