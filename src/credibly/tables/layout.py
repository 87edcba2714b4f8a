"""Lay one result, or several side by side, out as cells."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from ..display.arrangement import Key, joined, sectioned
from ..display.names import Name, Naming, literal
from ..display.records import Records
from ..results.notes import MEANINGS
from .cells import Cells, Column, ExtraRow
from .formatting import Digits, columns_of, footnote_of, key_texts, plus_minus_note

_KEY_HEADERS = {"ci_prob": "Level", "rate": "True rate", "n": "n"}

T = TypeVar("T")


class Fit(NamedTuple):
    """One of the results in a table, with its names for the rows and the columns."""

    records: Records
    naming: Naming
    headers: Mapping[str, str]


@dataclass
class Layout:
    """Everything that was asked for. Only the rows that are shown get formatted."""

    fits: dict[str, Fit]
    names: Sequence[str]
    digits: Digits
    plus_minus: bool
    group_rows: bool
    #: The order of the variables, where fits stand side by side.
    variables: Sequence[Hashable]
    sections: Mapping[str, Sequence[str]]
    extra_rows: Sequence[ExtraRow]
    caption: str
    label: str
    footnote: bool
    note: str
    #: Further definitions. One for a column's header takes the place of the usual one.
    definitions: Sequence[str]
    #: These stay when the footnote is switched off.
    cautions: Sequence[str]

    def __post_init__(self) -> None:
        every = list(self.fits.values())
        self.keys = every[0].records.keys
        if any(fit.records.keys != self.keys for fit in every):
            raise ValueError("Results can stand side by side only if they have the same dims.")
        #: For each fit, its row in each row of the table, or -1.
        self.places = np.arange(every[0].records.size)[None]
        if len(every) > 1:
            self.places = joined(list(map(_row_keys, every)), self.variables)
        self.size = self.places.shape[1]
        self.section_of = np.full(self.size, "", object)
        if self.sections:
            labels = self._first(self.places, lambda fit: _texts(fit.records, "parameter"))
            variables = self._first(self.places, lambda fit: _texts(fit.records, "variable"))
            order, self.section_of[:] = sectioned(labels, variables, self.sections)
            self.places = self.places[:, order]

    def cells(self, ends: int | None = None, flat: bool = False) -> Cells:
        """All rows, or only this many at each end. `flat` is for a format that has only cells."""
        shown = slice(None) if ends is None else np.r_[:ends, -ends:0]
        places, sections = self.places[:, shown], self.section_of[shown].tolist()
        names = self._first(places, lambda fit: fit.records.names(fit.naming))
        columns = [self._key(dim, places, names) for dim in self.keys]
        if not columns and self.extra_rows:
            columns = [Column("parameter", "", [""] * len(names), "text")]
        keys = len(columns)
        for (model, (records, _, headers)), rows in zip(self.fits.items(), places, strict=True):
            own_rows = rows[rows >= 0]
            found = columns_of(records, self.names, own_rows, self.digits, headers, self.plus_minus)
            for column in _with_troubles(found, records) if flat else found:
                own = iter(column.cells)
                cells = [next(own) if row >= 0 else "" for row in rows.tolist()]
                if column.name != "notes" or any(cells):
                    columns.append(replace(column, cells=cells, span=model))
        table = Cells(columns, keys, self.caption, self.label, self._footnote(), self.extra_rows)
        table.gap = None if ends is None else (ends, self.size - 2 * ends)
        every = [fit.records for fit in self.fits.values()]
        noted = {note: records for records in every for notes in records.notes for note in notes}
        table.meanings = {note: noted[note].meaning(note) for note in MEANINGS if note in noted}
        if not flat:
            _put_headings(table, sections, names if self.group_rows else None)
        elif self.sections:
            columns.append(Column("section", "Section", sections, "text"))
        return table

    def _footnote(self) -> list[str]:
        by_fit = {}
        for model, (records, _, headers) in self.fits.items() if self.footnote else ():
            by_fit[model] = [plus_minus_note(records)] if self.plus_minus else []
            by_fit[model] += footnote_of(records, self.names, headers)
        sentences = [self.note, *attributed(by_fit)]
        ours = {own.partition(":")[0]: own for own in self.definitions}
        sentences[1:] = [ours.get(own.partition(":")[0], own) for own in sentences[1:]]
        sentences += [*(self.definitions if self.footnote else ()), *self.cautions]
        for model, fit in self.fits.items():
            where = f"Sampler warning for {model}" if model else "Sampler warning"
            sentences.append(fit.records.warning.replace("Sampler warning", where, 1))
        return list(filter(None, dict.fromkeys(sentences)))

    def _first(self, places: np.ndarray, of: Callable[[Fit], Sequence[T]]) -> list[T]:
        """Something of each row, from the first fit that has the row."""
        found = [of(fit) for fit in self.fits.values()]
        owners = (places >= 0).argmax(axis=0)
        rows = places[owners, np.arange(len(owners))]
        return [
            found[owner][row] for owner, row in zip(owners.tolist(), rows.tolist(), strict=True)
        ]

    def _key(self, dim: str, places: np.ndarray, names: list[Name]) -> Column:
        usual = _KEY_HEADERS.get(dim) or literal(dim[:1].upper() + dim[1:])
        header = next(iter(self.fits.values())).headers.get(dim, usual)
        if dim == "parameter":
            return Column(dim, header, [name.full for name in names], "text")
        texts = self._first(places, lambda fit: key_texts(fit.records, dim))
        return Column(dim, header, texts, "text")


def _texts(records: Records, name: str) -> list[str]:
    return list(map(str, records.values(name, absent="").tolist()))


def _row_keys(fit: Fit) -> list[Key]:
    # The same variable on another scale, or against another reference, is another row.
    names = fit.records.names(replace(fit.naming, labels=None, labeller=None))
    keys = (fit.records.key_texts(dim) for dim in fit.records.keys)
    return list(zip(_texts(fit.records, "variable"), (n.full for n in names), *keys, strict=True))


def attributed(by_fit: dict[str, list[str]]) -> list[str]:
    """Where the fits give one term different meanings, each says whose it is."""
    meanings: dict[str, dict[str, list[str]]] = {}
    for model, sentences in by_fit.items():
        for sentence in dict.fromkeys(sentences):
            term = sentence.partition(":")[0] if ":" in sentence else ""
            meanings.setdefault(term, {}).setdefault(sentence, []).append(model)
    found = []
    for term, versions in meanings.items():
        for sentence, models in versions.items():
            shared = len(models) == len(by_fit) or (term and len(versions) == 1)
            found.append(sentence if shared else f"({', '.join(models)}) {sentence}")
    return found


def _with_troubles(columns: list[Column], records: Records) -> list[Column]:
    """With no footnote to hold it, the sampler's warning goes in each row's notes."""
    if not records.troubles or not columns:
        return columns
    if columns[-1].name != "notes":
        columns = [*columns, Column("notes", "Notes", [""] * len(columns[0].cells), "text")]
    notes = [", ".join(filter(None, [own, *records.troubles])) for own in columns[-1].cells]
    return [*columns[:-1], replace(columns[-1], cells=notes)]


def _put_headings(cells: Cells, sections: Sequence[str], names: Sequence[Name] | None) -> None:
    """Head each section. With `names`, head each variable too, and leave its rows their labels."""
    above = ("", "")
    for row, section in enumerate(sections):
        group = names[row].heading if names else ""
        depth, headings = int(bool(section)), []
        if section and section != above[0]:
            headings.append((0, section))
        if names and group:
            headings += [(depth, group)] if (section, group) != above else []
            cells.columns[0].cells[row] = names[row].member
            depth += 1
        if headings:
            cells.headings[row] = headings
        if depth:
            cells.indents[row] = depth
        above = section, group
