"""The variables and rows that an expression names. Brackets hold labels, never positions."""

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from ..engine.together import label_dims
from ..inputs.labels import index_of, texts, variable_of
from ..inputs.quantity import EVENT
from ..inputs.source import Selection, Source
from ..messages import listed, unknown

_LONGEST_LABELS = 500
_QUOTED = re.compile(r"""(["'`])(.*)\1""", re.DOTALL)
_MOST_COMMAS = 12


class Reference(NamedTuple):
    variable: Hashable
    #: The position along each dim that was given a label.
    at: Mapping[Hashable, int]


class Vocabulary:
    def __init__(self, selection: Selection) -> None:
        self.known = dict.fromkeys(selection.known)
        self.sources = {source.name: source for source in selection}
        self._positions = cache(self._positions_by_label)

    def is_flag(self, name: Hashable) -> bool:
        return self.sources[name].quantity.form == EVENT

    def read(self, name: str, text: str, place: int) -> tuple[Reference, int]:
        """What `name` and any brackets at `place` stand for, and where they end."""
        if not text.startswith("[", place):
            source = self._source(name)
            if name != source.name:  # A whole row in backticks.
                return self._row(source, name[len(str(source.name)) + 1 :].removesuffix("]")), place
            return Reference(name, {}), place
        # A label may hold brackets itself, as "(0, 10]" does, so the data say where it ends.
        window = text[place : place + _LONGEST_LABELS]
        ends = [end + 1 for end, character in enumerate(window) if character == "]"]
        if not ends:
            raise ValueError(f"The bracket after {name!r} is never closed.")
        for end in reversed(ends):
            if name + window[:end] in self.known:
                return Reference(self._source(name + window[:end]).name, {}), place + end
        source = self._source(name if name in self.known else name + window[: ends[0]])
        end = next((e for e in reversed(ends) if self._readings(source, window[1 : e - 1])), 0)
        end = end or ends[0]
        return self._row(source, window[1 : end - 1]), place + end

    def _source(self, label: str) -> Source:
        if (name := variable_of(label, self.known)) is None:
            bare = label.partition("[")[0]
            raise unknown(
                "variable", label if "[" in "".join(map(str, self.known)) else bare, self.known
            )
        if name not in self.sources:
            raise ValueError(
                f"{str(name)!r} holds no draws of numbers, or `var_names` left it out."
            )
        return self.sources[name]

    def _positions_by_label(self, name: Hashable, dim: Hashable) -> dict[str | float, list[int]]:
        index, found = index_of(self.sources[name].dataset, dim), {}  # type: ignore[var-annotated]
        for position, text in enumerate(texts(index)):
            found.setdefault(float(text) if index.dtype.kind == "f" else text, []).append(position)
        return found

    def _find(self, source: Source, dim: Hashable, label: str) -> list[int]:
        positions = self._positions(source.name, dim)
        quoted = _QUOTED.fullmatch(label.strip())
        spellings: list[str | float] = [label.strip(), label, *([quoted[2]] if quoted else [])]
        with suppress(ValueError):
            spellings.append(float(quoted[2] if quoted else label))
        return next((positions[own] for own in spellings if own in positions), [])

    def _readings(self, source: Source, labels: str) -> list[dict[Hashable, int]]:
        """Each way to give the labels to the leading dims. A label may hold commas."""
        dims = label_dims(source)

        def read(pieces: list[str], axis: int) -> Iterator[dict[Hashable, int]]:
            if not pieces:
                yield {}
            for count in range(1, min(len(pieces), _MOST_COMMAS) + 1) if axis < len(dims) else ():
                label = ",".join(pieces[:count])
                found = [{dims[axis]: at} for at in self._find(source, dims[axis], label)]
                for own in found[:2] or ([{}] if label.strip() == ":" else []):
                    yield from (own | rest for rest in read(pieces[count:], axis + 1))

        readings = list(read(labels.split(","), 0))
        return [own for own in readings if len(own) == len(dims)] or readings

    def _row(self, source: Source, labels: str) -> Reference:
        name, row = str(source.name), f"{source.name}[{labels.strip()}]"
        if not (dims := label_dims(source)):
            raise ValueError(f"{name!r} is a single parameter, and has no labels.")
        readings = self._readings(source, labels)
        if len(readings) > 1:
            raise ValueError(
                f"{row} could be several rows. Give each label of {listed(dims)} once."
            )
        if not readings:
            # This raises with the nearest row, unless `coords` left the row out.
            assert not np.size(source.rows_named(row, "the expression"))
            raise ValueError(f"`coords` left out {row}.")
        return Reference(source.name, readings[0])
