"""Lay one result, or several side by side, out as cells."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..display.names import Name, Naming, literal
from ..display.records import Records
from ..results.notes import MEANINGS
from .cells import Cells, Column
from .formatting import Digits, columns_of, footnote_of, key_texts

_KEY_HEADERS = {"ci_prob": "Level", "rate": "True rate"}

T = TypeVar("T")


@dataclass
class Layout:
    """Everything that was asked for. Only the rows that are shown get formatted."""

    models: dict[str, Records]
    names: Sequence[str]
    naming: Naming
    digits: Digits
    group_rows: bool
    caption: str
    label: str
    footnote: bool
    headers: Mapping[str, str]
    note: str

    def __post_init__(self) -> None:
        every = list(self.models.values())
        if any(records.keys != every[0].keys for records in every):
            raise ValueError("Results can stand side by side only if they have the same dims.")
        #: For each model, its row in each row of the table, or -1.
        self.places = np.arange(every[0].size)[None] if len(every) == 1 else _joined(every)
        self.size = self.places.shape[1]

    def cells(self, ends: int | None = None, flat: bool = False) -> Cells:
        """All rows, or only this many at each end. `flat` is for a format that has only cells."""
        places, gap = self.places, None
        if ends is not None:
            places, gap = places[:, np.r_[:ends, -ends:0]], (ends, self.size - 2 * ends)
        every = list(self.models.values())
        names = self._first(places, lambda records: records.names(self.naming))
        columns = [self._key(dim, places, names) for dim in every[0].keys]
        for (model, records), rows in zip(self.models.items(), places, strict=True):
            found = columns_of(records, self.names, rows[rows >= 0], self.digits, self.headers)
            for column in _with_troubles(found, records) if flat else found:
                own = iter(column.cells)
                cells = [next(own) if row >= 0 else "" for row in rows.tolist()]
                if column.name != "notes" or any(cells):
                    columns.append(replace(column, cells=cells, span=model))
        table = Cells(columns, self.caption, self.label, self._footnote(), gap=gap)
        noted = {note: records for records in every for notes in records.notes for note in notes}
        table.meanings = {note: noted[note].meaning(note) for note in MEANINGS if note in noted}
        if self.group_rows and not flat and "parameter" in every[0].keys:
            _group(table, names)
        return table

    def _footnote(self) -> list[str]:
        sentences = [self.note]
        for records in self.models.values() if self.footnote else ():
            sentences += footnote_of(records, self.names, self.headers)
        for model, records in self.models.items():
            where = f"Sampler warning for {model}" if model else "Sampler warning"
            sentences.append(records.warning.replace("Sampler warning", where, 1))
        return list(filter(None, dict.fromkeys(sentences)))

    def _first(self, places: np.ndarray, of: Callable[[Records], Sequence[T]]) -> list[T]:
        """Something of each row, from the first model that has the row."""
        found = [of(records) for records in self.models.values()]
        owners = (places >= 0).argmax(axis=0)
        rows = places[owners, np.arange(len(owners))]
        return [
            found[owner][row] for owner, row in zip(owners.tolist(), rows.tolist(), strict=True)
        ]

    def _key(self, dim: str, places: np.ndarray, names: list[Name]) -> Column:
        header = self.headers.get(dim, _KEY_HEADERS.get(dim) or literal(dim[:1].upper() + dim[1:]))
        if dim == "parameter":
            return Column(dim, header, [name.full for name in names], "text")
        return Column(dim, header, self._first(places, lambda own: key_texts(own, dim)), "text")


def _with_troubles(columns: list[Column], records: Records) -> list[Column]:
    """With no footnote to hold it, the sampler's warning goes in each row's notes."""
    if not records.troubles or not columns:
        return columns
    if columns[-1].name != "notes":
        columns = [*columns, Column("notes", "Notes", [""] * len(columns[0].cells), "text")]
    notes = [", ".join(filter(None, [own, *records.troubles])) for own in columns[-1].cells]
    return [*columns[:-1], replace(columns[-1], cells=notes)]


def _joined(every: list[Records]) -> np.ndarray:
    """Rows are matched by their labels, and a repeated label by its turn."""
    rows: dict[Any, list[int]] = {}
    for model, records in enumerate(every):
        seen: Counter[Any] = Counter()
        # The same variable on another scale is another row.
        names = [name.full for name in records.names(Naming())]
        keys = zip(names, *(records.key_texts(dim) for dim in records.keys), strict=True)
        for row, key in enumerate(keys):
            seen[key] += 1
            rows.setdefault((key, seen[key]), [-1] * len(every))[model] = row
    return np.array(list(rows.values())).reshape(-1, len(every)).T


def _group(cells: Cells, names: list[Name]) -> None:
    """Put each variable's name over its rows, which keep only their labels."""
    current = ""
    for row, name in enumerate(names):
        if name.heading:
            if name.heading != current:
                cells.headings[row] = name.heading
            cells.columns[0].cells[row] = name.member
            cells.indented.add(row)
        current = name.heading
