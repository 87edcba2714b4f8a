"""The fits behind a forest: their rows, and what only their draws can give."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from ..display.names import Naming
from ..inputs.containers import names_in, unpack
from ..inputs.labels import variable_of
from ..inputs.options import Options
from ..inputs.select import choose_names, select
from ..inputs.source import Selection
from ..inputs.types import Data, Transform
from ..messages import spelt, unknown
from ..results.account import is_result
from ..stats.density import density_of
from ..stats.fits import keywords_for_each, summarise_each, summarised
from .entries import Entry, entries_of
from .estimates import Estimate, curves_of, estimates_of
from .studies import NEW_STUDY, new_study

MOST_ROWS = 1000
Prediction = str | Sequence[str] | None


def with_overall(
    fits: Mapping[str, Data], options: Options, pooled: Sequence[str], prediction: Prediction
) -> Options:
    """The options that select the pooled estimates and the prediction too."""
    named = [*pooled, prediction] if isinstance(prediction, str) else list(pooled)
    if not named:
        return {}
    parts = [part for fit in fits.values() for part in unpack(fit, options.get("group"))[0]]
    known = list(dict.fromkeys(names_in(parts)))
    chosen = choose_names(known, options.get("var_names"), options.get("filter_vars"))[0]
    if pooled and options.get("var_names") is None:
        whole = Options(group=options.get("group"), dim=options.get("dim"))
        sources = [source for fit in fits.values() for source in select(fit, quiet=True, **whole)]
        chosen = [source.name for source in sources if set(source.dims) - {"chain"}]
    for name in named:
        if (variable := variable_of(name, known)) is None:
            raise unknown("variable in `pooled` or `prediction`:", name, known)
        chosen = [*chosen, variable]
    return Options(var_names=list(dict.fromkeys(chosen)), filter_vars=None)


class Fits:
    """`entries` holds each fit's lines, by its name. A lone fit has the name ""."""

    def __init__(self, fits: Mapping[str, Data], keywords: dict[str, Any], naming: Naming) -> None:
        self._fits, self._keywords, self._naming = fits, keywords, naming
        if list(fits) == [""]:
            found = {"": summarised(fits[""], **keywords)}
        else:
            found = summarise_each(fits, **keywords)
        if any("median" not in getattr(own, "data_vars", ()) for own in found.values()):
            raise TypeError(
                "Of ready results, a forest takes those of `summary` and `sensitivity`."
            )
        count = sum(own["median"].size for own in found.values())
        if not 0 < count <= MOST_ROWS:
            raise ValueError(
                f"This forest would have {count:,} rows, and it can have 1 to {MOST_ROWS:,}. "
                f"Select with {spelt('var_names')} or {spelt('coords')}, or filter the result of "
                "`summary` and pass that."
            )
        rows = {name: estimates_of(own, naming) for name, own in found.items()}
        self.entries = {name: entries_of(own, naming) for name, own in rows.items() if own}
        if len({own[0].interval_name for own in rows.values() if own}) > 1:
            raise ValueError(
                "The summaries have different intervals. Make them with the same ones."
            )

    @property
    def rows(self) -> list[Estimate]:
        return [entry.row for own in self.entries.values() for entry in own if entry.row]

    def _options(self, name: str, keyword: str) -> Options:
        if is_result(self._fits[name]):
            raise TypeError(f"`{keyword}` needs the draws, and this is a finished result.")
        own = self._keywords if name == "" else keywords_for_each(self._fits, self._keywords)[name]
        return cast(Options, {k: v for k, v in own.items() if k in Options.__annotations__})

    def selection(self, name: str, keyword: str) -> Selection:
        return select(self._fits[name], quiet=True, **self._options(name, keyword))

    def set_apart(self, pooled: Sequence[str], prediction: Prediction) -> None:
        """Give the pooled estimates and the prediction their roles, and check all names."""
        every = [entry for own in self.entries.values() for entry in own]
        known = [name for entry in every for name in entry.names]
        named = [prediction] if isinstance(prediction, str) else []
        Naming(dict.fromkeys(pooled, "")).check(known, "pooled")
        Naming(dict.fromkeys(named, "")).check(known, "prediction")
        for entry in every:
            if set(entry.names) & set(pooled):
                entry.role, entry.grouped = "pooled", ("", "")
            elif set(entry.names) & set(named):
                entry.role = "prediction"
        if prediction is not None and not named:
            known += self._add_new_studies(prediction)
        self._naming.check(known)

    def _add_new_studies(self, names: Sequence[str]) -> list[str]:
        if not isinstance(names, list | tuple) or len(names) != 2:
            raise TypeError('`prediction` names a variable, or a mean and an sd: ("mu", "tau").')
        able = {
            name: set(names) <= set(names_in(unpack(fit, self._keywords.get("group"))[0]))
            for name, fit in self._fits.items()
        }
        added: list[Entry] = []
        for name, own in self.entries.items():
            if able[name] or not any(able.values()):  # Then `select` names what is missing.
                like = next((e for e in own if e.names[0] == names[0]), own[0]).row
                assert like is not None
                found = new_study(self._fits[name], names, like, self._options(name, "prediction"))
                (row,) = estimates_of(found, self._naming)
                # Each draw of the fit is used many times, which would mislead the notes.
                row.shows_notes, label = False, self._naming.of_variable(NEW_STUDY)
                added.append(Entry(label, "prediction", row, (NEW_STUDY, NEW_STUDY)))
                own.append(added[-1])
        return list(added[0].names)

    def add_shapes(self, log: bool) -> None:
        for name, entries in self.entries.items():
            selection, options = self.selection(name, "density"), self._options(name, "density")
            if log:
                logs: dict[Hashable, Transform] = {
                    own.name: _then_log(own.treatment.transform) for own in selection
                }
                options |= Options(transform=logs)  # type: ignore[typeddict-item]
                selection = select(self._fits[name], quiet=True, **options)
            first = self.rows[0]
            shapes = curves_of(density_of(selection, first.probs[0], first.kind, quiet=True))
            for entry, shape in zip(entries, shapes, strict=False):
                if log:
                    shape |= {"x": np.exp(shape["x"]), "value": np.exp(shape["value"])}
                    shape["bar_step"] = 0.0
                entry.shape = shape if entry.role == "interval" else None


def _then_log(transform: Transform | None) -> Transform:
    return np.log if transform is None else lambda values: np.log(transform(values))
