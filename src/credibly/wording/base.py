"""How one kind of result is put into a table and into words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import xarray as xr

from ..display.records import Records, View
from ..display.row import Row
from ..display.spec import Spec, unknown_column
from ..display.styles import PAIRS
from ..measures import MEASURES
from ..measures.interval import INTERVAL
from ..results.account import Account

_SHARED = {
    "interval": INTERVAL,
    "rope": Spec("ROPE", "given_pair", sentence=lambda row: ()),
    "null": Spec("Null", "given", sentence=lambda row: ()),
    "threshold": Spec("Threshold", "given", sentence=lambda row: ()),
    "notes": Spec("Notes", "text"),
}
_PAIR_OF = {prefix: name for name, prefix in PAIRS.items()}


@dataclass(frozen=True)
class Wording:
    #: Beyond the measures of `summary`, which any kind may have.
    columns: Mapping[str, Spec] = field(default_factory=dict)
    #: The columns of a paper's table, where a result has more than a page can hold.
    usual: Callable[[Records], Sequence[str]] | None = None
    #: A row's sentences, if it has the columns that they `need`. By default, each column's own.
    paragraph: Callable[[Row], Iterable[str]] | None = None
    needs: tuple[str, ...] = ()
    #: Paragraphs on all the rows together, after theirs or, if `alone`, in their place.
    closing: Callable[[Sequence[Row]], list[str]] | None = None
    alone: bool = False
    #: Sentences under the table, after the meanings of its columns.
    footnote: Callable[[Records], list[str]] | None = None
    view: View | None = None

    def viewed(self, data: xr.Dataset, account: Account) -> xr.Dataset:
        return data if self.view is None else self.view(data, account)

    def spec(self, column: str) -> Spec:
        found = self.columns.get(column) or _SHARED.get(column) or MEASURES.get(column)
        return found or unknown_column(column)

    def available(self, records: Records) -> list[str]:
        """The result's columns, and the coords that can be shown. Two limits are one column."""
        facts = [name for name in (*_SHARED, *self.columns, "rope_lower") if name in records]
        return list(dict.fromkeys(paired(records, name) for name in records.columns + facts))

    def shown(self, records: Records) -> list[str]:
        """The columns by default. Where the user has picked some out of the result, those."""
        have = self.available(records)
        picked = set(records.account.columns) - set(records.columns) and self.view is None
        own = [paired(records, name) for name in records.columns if name not in _SHARED]
        names = self.usual(records) if self.usual and not picked else own
        names = [name for name in dict.fromkeys(names) if name in have and name != "rope"]
        return names or [name for name in dict.fromkeys(own) if name in have]

    def sentences(self, row: Row, shown: Sequence[str]) -> Iterable[str]:
        if self.paragraph and all(name in row.records for name in self.needs):
            return self.paragraph(row)
        return [*self.by_column(row, shown), *cautions(row)]

    def by_column(self, row: Row, columns: Sequence[str]) -> list[str]:
        return [text for name in columns for text in self.spec(name).sentences(row, name)]


def paired(records: Records, name: str) -> str:
    prefix, _, end = name.rpartition("_")
    both = f"{prefix}_lower" in records and f"{prefix}_upper" in records
    return _PAIR_OF[prefix] if both and prefix in _PAIR_OF and end in ("lower", "upper") else name


def explained(row: Row, skipped: Sequence[str] = ()) -> str:
    return "; ".join(
        f"{note} ({row.records.meaning(note)})" for note in row.notes if note not in skipped
    )


def cautions(row: Row) -> list[str]:
    notes = explained(row, ("constant", "one-sided prior"))
    return [f"Note: {notes}."] if notes else []


def unavailable(row: Row, what: str) -> str:
    return f"No {what} {row.name} is available: {explained(row) or 'some draws are NaN'}."
