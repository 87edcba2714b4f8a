"""Lay one result, or several side by side, out as cells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..display.names import literal, row_names
from ..display.records import Records
from ..stats.notes import MEANINGS
from .cells import Cells, Column
from .columns import KEY_HEADERS
from .formatting import columns_of, footnote_of, key_texts


@dataclass
class Layout:
    """Everything that was asked for. Only the rows that are shown get formatted."""

    models: dict[str, Records]
    names: Sequence[str]
    naming: Mapping[str, Any]
    digits: int | Mapping[str, int] | None
    group_rows: bool
    caption: str
    label: str
    footnote: bool

    def __post_init__(self) -> None:
        every = list(self.models.values())
        if any(records.keys != every[0].keys for records in every):
            raise ValueError("Results can stand side by side only if they have the same dims.")
        #: For each model, its row in each row of the table, or -1.
        self.places = np.arange(every[0].size)[None] if len(every) == 1 else _joined(every)
        self.size = self.places.shape[1]

    def cells(self, ends: int | None = None) -> Cells:
        """All rows, or only this many at each end."""
        places, gap = self.places, None
        if ends is not None:
            places, gap = places[:, np.r_[:ends, -ends:0]], (ends, self.size - 2 * ends)
        every = list(self.models.values())
        columns = [self._key(dim, places) for dim in every[0].keys]
        footnote: list[str] = []
        for (model, records), rows in zip(self.models.items(), places, strict=True):
            for column in columns_of(records, self.names, rows[rows >= 0], self.digits):
                own = iter(column.cells)
                cells = [next(own) if row >= 0 else "" for row in rows.tolist()]
                if column.name != "notes" or any(cells):
                    columns.append(replace(column, cells=cells, span=model))
            footnote += footnote_of(records, self.names) if self.footnote else []
        noted = {
            n
            for r in every
            for notes in set(r.values("notes", absent=""))
            for n in str(notes).split(", ")
        }
        cells_ = Cells(columns, self.caption, self.label, list(dict.fromkeys(footnote)), gap=gap)
        cells_.meanings = {note: meaning for note, meaning in MEANINGS.items() if note in noted}
        if self.group_rows and "parameter" in every[0].keys:
            _group(cells_, self._first(places, lambda records: records.values("variable").tolist()))
        return cells_

    def _first(self, places: np.ndarray, texts_of: Any) -> list[str]:
        """Each row's text, from the first model that has the row."""
        texts = [texts_of(records) for records in self.models.values()]
        owners = (places >= 0).argmax(axis=0)
        rows = places[owners, np.arange(len(owners))]
        return [
            texts[owner][row] for owner, row in zip(owners.tolist(), rows.tolist(), strict=True)
        ]

    def _key(self, dim: str, places: np.ndarray) -> Column:
        def texts_of(records: Records) -> list[str]:
            if dim == "parameter":
                return records.spread(row_names(records.data, **self.naming))
            return key_texts(records, dim)

        header = KEY_HEADERS.get(dim) or literal(dim[:1].upper() + dim[1:])
        return Column(dim, header, self._first(places, texts_of), "text")


def _joined(every: list[Records]) -> np.ndarray:
    """Rows are matched by their labels, and a repeated label by its turn."""
    rows: dict[Any, list[int]] = {}
    for model, records in enumerate(every):
        seen: Counter[Any] = Counter()
        keys = list(zip(*(records.key_texts(dim) for dim in records.keys), strict=True)) or [()]
        for row, key in enumerate(keys):
            seen[key] += 1
            rows.setdefault((key, seen[key]), [-1] * len(every))[model] = row
    return np.array(list(rows.values())).reshape(-1, len(every)).T


def _group(cells: Cells, variables: list[str]) -> None:
    """Put each variable's name over its rows, which keep only their labels."""
    names, current = cells.columns[0].cells, None
    for row, (name, variable) in enumerate(zip(names, variables, strict=True)):
        # The name may have been changed, but its labels still stand between its outer brackets.
        skip = len(variable) if name.startswith(f"{variable}[") else 0
        start = name.find("[", skip)
        if start > 0 and name.endswith("]"):
            if current != variable:
                cells.headings[row], current = name[:start], variable
            names[row] = name[start + 1 : -1]
            cells.indented.add(row)
        elif current == variable:
            cells.indented.add(row)
