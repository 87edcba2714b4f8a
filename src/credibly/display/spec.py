"""How a column is presented: its header, its digits, its footnote and its sentence."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..marginals.kinds import KINDS
from . import numbers
from .names import literal
from .records import CROSSABLE_NULL, Records
from .row import Row
from .styles import PAIRS, Style

_GENERAL_SENTENCE = "For {name}, {header} is {value}."


class Blanks:
    """What the blanks in a header, a meaning or a sentence stand for.

    {of} is "posterior" or "prior"; {level} and {interval} are "95%" and "95% HDI"; {null} and
    {threshold} are their values. Any other is a detail of the result's account.
    """

    def __init__(self, records: Records, at: int = 0, in_full: bool = False, **more: str) -> None:
        self.records, self.at, self.in_full, self.more = records, at, in_full, more

    def __getitem__(self, name: str) -> str:
        records = self.records
        if name in self.more:
            return self.more[name]
        if name in ("null", "threshold", CROSSABLE_NULL):
            text = records.in_words(
                name if name in (*records.data.coords, CROSSABLE_NULL) else "null"
            )
            name = name.removeprefix("crossable ")
            if " for " in text and self.in_full:
                return f"the {name} ({text})"
            return text if text not in ("", "none") and " for " not in text else f"the {name}"
        if name == "level":
            several = "ci_prob" in records.keys or not records.levels
            return "" if several else numbers.level(records.levels[self.at])
        if name == "interval":
            return records.interval_name(self.at)
        if name == "stretch":  # What has limits, which a one-sided limit does not.
            kind = KINDS.get(records.details.get("ci_kind", ""))
            if kind is None or not kind.one_sided:
                return self["interval"]
            return f"{self['level']} {kind.noun}".strip()
        value: Any = records.of if name == "of" else records.details[name]
        return literal(value) if isinstance(value, str) else numbers.as_given(value)


@dataclass(frozen=True)
class Spec:
    header: str
    style: Style = "estimate"
    #: The footnote's words after the header, or a function that gives whole sentences.
    meaning: str | Callable[[Records], list[str]] = ""
    #: May also have the blanks {name} and {value}. A function gives any number of sentences.
    sentence: str | Callable[[Row], Iterable[str]] = _GENERAL_SENTENCE

    def heading(self, records: Records, at: int = 0) -> str:
        return re.sub(
            r"\bthe (?=null|threshold)", "", self.header.format_map(Blanks(records, at))
        ).strip()

    def footnote(self, records: Records, header: str | None = None) -> list[str]:
        if callable(self.meaning):
            found = self.meaning(records)
            return [f"{header}:{own.partition(':')[2]}" for own in found] if header else found
        meaning = self.meaning.format_map(Blanks(records, in_full=True))
        return [f"{header or self.heading(records)}: {meaning}."] if meaning else []

    def sentences(self, row: Row, column: str) -> Iterable[str]:
        if callable(self.sentence):
            return self.sentence(row)
        records, found = row.records, []
        for at in levels_of(records, column):
            value = row.shown(column, self.style, at)
            value = value.replace(">", "more than ").replace("<", "less than ")
            value += "%" if self.style == "percent" and value else ""
            name = row.name or "this result"
            header = self.heading(records, at) if "{header}" in self.sentence else ""
            blanks = Blanks(records, at, name=name, value=value, header=header)
            found += [self.sentence.format_map(blanks)] if value else []
        return found


def levels_of(records: Records, column: str) -> range:
    """The numbers of the levels at which a column has values of its own."""
    stored = f"{PAIRS[column]}_lower" if column in PAIRS else column
    return range(len(records.levels) if records.by_level(stored) else 1)


def unknown_column(name: str) -> Spec:
    """For a column that the user added, whose scale we cannot know."""
    return Spec(literal(name).replace("{", "{{").replace("}", "}}"), "ratio")
