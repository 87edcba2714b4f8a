"""Panels of nested bands or bars along x, by group, with points over them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from arviz_base.labels import BaseLabeller

from ..display.names import Naming, literal, marked
from ..display.numbers import brief
from ..inputs.labels import index_of, texts
from .collection import Groups
from .facets import Facets, node_name
from .limits import Limits
from .observations import Observations
from .scene import (
    ALERT,
    INK,
    MAIN,
    MUTED,
    Area,
    Axis,
    Caption,
    Key,
    Line,
    Panel,
    Points,
    padded,
    strokes,
)
from .spread import Ruler, Spread, places_among

ROLES = ("band", "median", "outcome")
WIDE = 34.0
_BAND_ALPHA, _CROWD, _MOST_COLORS = 0.22, 80, 10
#: Rows at one x make one band; or each has a bar, beside the others of its category.
Form = Literal["pointwise", "simultaneous", "bars"]
#: Groups' points are set side by side once this share would be hidden.
_HIDDEN = 0.1


def grouping(spreads: Sequence[Spread]) -> tuple[pd.Index, Groups | None]:
    """The labels of the groups; and their colours, if they are few enough to tell apart."""
    every = [spread.by for spread in spreads if spread.by is not None]
    if not every:
        return pd.Index([""]), None
    labels = every[0].values.append([own.values for own in every[1:]]).unique()
    labels = labels.sort_values() if labels.dtype.kind in "biufM" else labels
    if len(labels) > _MOST_COLORS:
        return labels, None
    colors = [f"C{i}" for i in range(len(labels))]
    return labels, Groups(node_name(every[0].name), np.asarray(labels), colors)


@dataclass
class Bands:
    """The panels of one variable."""

    spread: Spread
    limits: Limits
    form: Form
    labels: pd.Index
    colored: bool
    #: Whether rows that differ share an x anywhere.
    pools: bool = False

    def __post_init__(self) -> None:
        spread, self.ruler = self.spread, Ruler(self.spread.x)
        self.codes = np.zeros(spread.source.size, int)
        if spread.by is not None:
            self.codes = places_among(self.labels, spread.by.values)
        self.at, self.reach = self._places()
        self.panels = [self._panel(rows) for rows in spread.rows]

    def color(self, code: int) -> str:
        return f"C{code}" if self.colored else MAIN

    def _dodged(self, at: np.ndarray, codes: np.ndarray) -> np.ndarray:
        if self.ruler.categories is None or self.form == "bars":
            return at
        return self._side_by_side(at, codes, 0.8 / len(self.labels))

    def _side_by_side(self, at: np.ndarray, codes: np.ndarray, step: float) -> np.ndarray:
        """The groups stand `step` apart, centred on `at`. What has no group stays there."""
        return at + np.where(codes < 0, 0, step * (codes - (len(self.labels) - 1) / 2))

    def _places(self) -> tuple[np.ndarray, float]:
        """Of each row; and half the width of a bar."""
        at = self.ruler.places(self.spread.x.values)
        if self.ruler.categories is None:
            steps = np.diff(np.unique(at))
            step = float(np.median(steps)) if len(steps) else 1.0
            return at, step * (0.3 if len(steps) < _CROWD else 0.5)
        if self.form != "bars":
            return self._dodged(at, self.codes), 0.3 / max(len(self.labels), 2)
        # The observations of one category stand side by side, alike in every panel.
        rows = self.spread.rows
        codes = at[rows[0]].astype(int)
        counts, places = np.bincount(codes), pd.Series(codes).groupby(codes).cumcount().to_numpy()
        at[rows] += 0.8 * (places - (counts[codes] - 1) / 2) / counts.max()
        return at, 0.3 / counts.max()

    def _panel(self, rows: np.ndarray) -> Panel:
        panel = Panel("", Axis((0, 1)), Axis((0, 1)), WIDE, 9.0)
        pooled = too_few = False
        for code in np.unique(self.codes[rows]).tolist():
            own = rows[self.codes[rows] == code]
            own = own[np.argsort(self.at[own], kind="stable")]
            at, starts = np.unique(self.at[own], return_index=True)
            sets = np.split(own, starts[1:])
            pooled |= not all(map(self.limits.alike, sets))
            if self.form == "simultaneous":
                table, few = self.limits.simultaneous(sets)
                too_few |= few
            else:
                table = self.limits.pooled(sets)
            panel.marks += self._marks(at, table, self.color(code))
        if pooled:
            self.pools = True
            how = "share one band" if self.form == "simultaneous" else "are pooled"
            panel.captions.append(Caption(f"rows with the same {literal(self.ruler.name)} {how}"))
        if too_few:
            panel.captions.append(Caption("too few draws to trust the band", ALERT, True))
        panel.captions += self.limits.doubts(rows)
        # No group's band may hide another's median.
        panel.marks.sort(key=lambda mark: mark.role != "band")
        return panel

    def _marks(self, at: np.ndarray, table: np.ndarray, color: str) -> Iterator[Area | Line]:
        known, count = ~np.isnan(table[:, -1]), len(self.limits.probs)
        # A band would run across an x that has no interval.
        joined = self.form != "bars" and self.ruler.categories is None
        joined &= bool(known.all()) and len(at) > 1
        at, table, reach = at[known], table[known], self.reach
        for low, high in zip(table[:, :count].T, table[:, count:-1].T, strict=True):
            x = at
            if not joined:
                x = (at[:, None] + [-reach, -reach, reach, reach]).ravel()
                low, high = low.repeat(4), np.stack([low, high, high, low], axis=1).ravel()
            yield Area("band", x, low, high, color, _alpha(self.labels))
        median = table[:, -1]
        if not joined:
            at, median = strokes(at - reach, at + reach), strokes(median, median)
        yield Line("median", at, median, color, 0.14)

    def add_points(
        self, panel: Panel, role: str, at: np.ndarray, y: np.ndarray, codes: np.ndarray
    ) -> None:
        size = point_size(len(at))
        at = self._apart(at, y, codes) if self.colored else at
        for code in np.unique(codes).tolist():
            color = INK if role == "outcome" else MUTED
            if self.colored:
                color = MUTED if code < 0 else self.color(code)
            own = codes == code
            panel.marks.append(
                Points(role, at[own], y[own], color, "circle", role == "history", size)
            )

    def _apart(self, at: np.ndarray, y: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Where one group's points would hide another's, as counts at a few doses do."""
        distinct = pd.DataFrame({"at": at, "y": y, "code": codes}).drop_duplicates()
        places, count = np.unique(at), len(self.labels)
        if len(places) < 2 or distinct.duplicated(["at", "y"]).mean() < _HIDDEN:
            return at
        step = min(np.diff(places).min() * 0.6 / count, np.ptp(places) / 60)
        return self._side_by_side(at, codes, step)

    def add_observations(self, role: str, seen: Observations) -> None:
        """Each goes to the panel and the group that its labels name."""
        spread, source = self.spread, self.spread.source
        codes = np.full(len(seen.y), -1)
        wanted = ~np.isnan(seen.y) & ~seen.columns[spread.x.name].isna()
        if spread.by is not None and spread.by.name in seen.columns:
            labels = seen.columns[spread.by.name]
            codes = places_among(self.labels, labels)
            if spread.by.name in source.whole.coords:  # Groups that `coords` has left out.
                every = pd.Index(source.whole[spread.by.name].values.ravel()).unique()
                wanted &= (codes >= 0) | (places_among(every, labels) < 0)
        at = self._dodged(self.ruler.places(seen.columns[spread.x.name]), codes)
        shown = np.zeros(len(at), bool)
        for i, panel in enumerate(self.panels):
            own = wanted & np.isfinite(at) & np.isfinite(seen.y)
            for dim, place in spread.cell(i).items():
                if str(dim) in seen.columns:
                    label = index_of(source.dataset, dim)[[place]]
                    own &= places_among(label, seen.columns[str(dim)]) == 0
            self.add_points(panel, role, at[own], seen.y[own], codes[own])
            shown |= own
        if lost := int((wanted & ~shown).sum()):
            text = f"{lost:,} of {wanted.sum():,} observations belong to no panel here"
            self.panels[0].captions.append(Caption(text, MUTED))

    def finish(
        self, facets: Facets, naming: Naming, labeller: BaseLabeller | None, y_label: str
    ) -> list[Panel]:
        """Give the panels their names, and axes that hold all their marks."""
        spread, source = self.spread, self.spread.source
        if spread.by is not None and spread.by.name not in source.dims:
            facets.attach(source, spread.by.name, spread.by.compact)
        places = [self.at, *(m.x for p in self.panels for m in p.marks if isinstance(m, Points))]
        reach = self.reach if self.form == "bars" or np.ptp(self.at) == 0 else 0.0
        x = self.ruler.axis(list(map(np.ravel, places)), reach, naming.of_variable(spread.x.name))
        own = facets.of(source, spread.dims, y_label)
        for i, (panel, facet) in enumerate(zip(self.panels, own, strict=True)):
            cell = spread.cell(i)
            words = {d: _short(index_of(source.dataset, d))[place] for d, place in cell.items()}
            panel.title = ", ".join(label_text(dim, text) for dim, text in words.items())
            if labeller is not None and cell:
                panel.title = marked(labeller.sel_to_str(words, cell), naming.math)
            panel.name = f"{source.name}[{', '.join(words.values())}]" if cell else str(source.name)
            panel.facet, panel.x, panel.y = facet, x, _upright_axis(panel, y_label)
            panel.width = WIDE if len(np.unique(self.at)) > 3 else 16.0
        return self.panels


def _alpha(labels: pd.Index) -> float:
    return _BAND_ALPHA if len(labels) <= _MOST_COLORS else _BAND_ALPHA / 3


def point_size(count: int) -> float:
    return float(np.clip(3.5 / max(count, 1) ** 0.5, 0.04, 0.42))


def _short(labels: pd.Index) -> list[str]:
    """A computed value, such as a predictor's mean, gets four digits if they tell it apart."""
    if labels.dtype.kind == "f":
        found = [brief(value, 4) if len(str(value)) > 7 else brief(value, 7) for value in labels]
        if len(set(found)) == labels.nunique():
            return found
    return texts(labels)


def label_text(name: object, text: str) -> str:
    """A number alone would not say what it is."""
    plain = text.lstrip("-").replace(".", "", 1).isdigit() or text in ("True", "False")
    return literal(f"{name} {text}" if plain else text)


def _upright_axis(panel: Panel, label: str) -> Axis:
    """Also cuts infinite limits at the frame."""
    bands = [mark for mark in panel.marks if isinstance(mark, Area)]
    ends = np.concatenate([np.ravel(end) for band in bands for end in (band.bottom, band.top)])
    others = [np.ravel(mark.y) for mark in panel.marks if not isinstance(mark, Area)]
    limits = padded(np.concatenate([ends, *others]))
    for band in bands:
        band.bottom, band.top = np.clip(band.bottom, *limits), np.clip(band.top, *limits)
    return Axis(limits, "whole" if (ends == ends.round()).all() else "numbers", label)


def sized(panels: list[Panel], col_wrap: int | None) -> int | None:
    """A few wide panels stand one above the other. Returns the number of columns."""
    if col_wrap is None and len(panels) <= 3 and panels[0].width == WIDE:
        col_wrap = 1
    for panel, below in zip(panels, [*panels[1:], None], strict=True):
        if col_wrap != 1 and len(panels) > 1:
            panel.width, panel.height = 19.0, 8.0
        elif len(panels) == 1:
            panel.height = 15.0
        elif below is not None and below.x is panel.x:
            panel.x = replace(panel.x, label="")
    return col_wrap


def band_keys(
    median: str, names: Sequence[str], labels: pd.Index, groups: Groups | None, naming: Naming
) -> list[Key]:
    """`names` are those of the bands, the widest first."""
    keys: list[Key] = []
    if groups is not None:
        name = naming.of_variable(groups.name)
        for text, color in zip(_short(labels), groups.colors, strict=True):
            keys.append((Line("median", [], [], color, 0.3), f"{name}: {literal(text)}"))
    color = MAIN if groups is None else MUTED
    keys.append((Line("median", [], [], color, 0.14), median))
    for i, name in reversed(list(enumerate(names))):
        # Each band lies on top of all wider ones.
        keys.append((Area("band", [], [], [], color, 1 - (1 - _alpha(labels)) ** (i + 1)), name))
    return keys
