"""The one reader: any result as rows and columns, which tables, prose and figures are made from."""

import itertools
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..inputs.labels import index_of, row_labels, texts
from ..inputs.quantity import Quantity
from ..inputs.reserved import PLUG_IN
from ..inputs.types import Result
from ..marginals.kinds import KINDS
from ..results.account import Account, Entry, read_account
from ..results.flatten import flattened
from ..results.notes import MEANINGS, STEADIER
from .names import Name, Naming, literal
from .numbers import MARKS, RowDigits, as_given, even_out, given_pair, interval_name, level, typeset

View = Callable[[xr.Dataset, Account], xr.Dataset]
#: A row whose `shown` is false in a view is left out.
SHOWN = "shown"
#: More different ROPEs or nulls than this go in a column, not in the footnote.
_MOST_IN_WORDS = 3
#: For `in_words`: the null of the rows that have a pd.
CROSSABLE_NULL = "crossable null"
_NO_ENTRY = Entry()
_GROUPS = {"predictions": "posterior predictive", PLUG_IN: "plug-in predictive"}
#: A row that was selected by one of these is still named by it.
_KEYS = ("parameter", "approach", "recipe", "prior", "chain")
_OF_DIRECTION = ("pd", "p_two_sided", "mcse_pd")


class Records:
    """A result with its dims flattened into rows. Levels and segments stay within a row."""

    def __init__(self, result: Result, view: View | None = None) -> None:
        result = result.compute() if result.chunks else result
        data, self.account = flattened(result, read_account(result))
        self.kind, self.details = self.account.kind, self.account.details
        data = data if view is None else view(data, self.account)
        across = ("segment", "ci_prob") if {"ci_lower", "ci_upper"} <= set(data) else ()
        used = dict.fromkeys(dim for name in data.data_vars for dim in data.variables[name].dims)
        scalar = [name for name in _KEYS if name in data.coords]
        if scalar := [name for name in scalar if name not in data.dims]:
            data = data.expand_dims(scalar)
        #: The dims that tell rows apart.
        self.keys = sorted(
            (str(dim) for dim in dict.fromkeys([*used, *scalar]) if dim not in across),
            key=lambda dim: dim != "parameter",
        )
        shape = [data.sizes[dim] for dim in self.keys]
        self.size = int(np.prod(shape))
        places = np.indices(shape).reshape(len(shape), self.size)
        self._places = dict(zip(self.keys, places, strict=True))
        self.data = data
        self.levels: list[float] = np.ravel(data.variables.get("ci_prob", [])).tolist()
        if "ci_kind" in self.details and self.kind != "density" and not self.levels:
            raise ValueError("This result has lost its level, the coord `ci_prob`. Do not drop it.")
        self.columns = [str(name) for name in data.data_vars]
        self._read: dict[tuple[str, int], np.ndarray] = {}
        self._in_words: dict[str, str] = {}
        if SHOWN in self:
            places = places[:, self.values(SHOWN)]
            self._places = dict(zip(self.keys, places, strict=True))
            self.size, self._read = places.shape[1], {}

    def __contains__(self, name: str) -> bool:
        return name in self.data.variables

    def by_level(self, name: str) -> bool:
        return "ci_prob" in self.data.variables[name].dims and "ci_prob" not in self.keys

    def values(self, name: str, at: int = 0, absent: Any = np.nan) -> np.ndarray:
        """One value for each row, at the level numbered `at`; with segments, a row of them."""
        if name not in self:
            return np.broadcast_to(absent, self.size)
        if (name, at) not in self._read:
            variable = self.data.variables[name]
            if self.by_level(name):
                variable = variable.isel(ci_prob=at)
            keys = [dim for dim in self.keys if dim in variable.dims]
            values = variable.transpose(*keys, ...).values
            if keys:
                values = values[tuple(self._places[dim] for dim in keys)]
            else:
                values = np.broadcast_to(values, (self.size, *values.shape))
            self._read[name, at] = (
                np.where(self.one_sided, np.nan, values) if name in _OF_DIRECTION else values
            )
        return self._read[name, at]

    def limits(self, at: int = 0, prefix: str = "ci") -> np.ndarray:
        """For each row: lower, upper, lower, upper, ..."""
        if (prefix, ~at) not in self._read:
            ends = np.stack([self.values(f"{prefix}_{end}", at) for end in ("lower", "upper")], -1)
            self._read[prefix, ~at] = ends.reshape(self.size, -1 if self.size else 2)
        return self._read[prefix, ~at]

    @cached_property
    def notes(self) -> list[list[str]]:
        split = {text: text.split(", ") if text else [] for text in set(self._note_texts)}
        return [split[text] for text in self._note_texts]

    @cached_property
    def _note_texts(self) -> list[str]:
        return [t if isinstance(t, str) else "" for t in self.values("notes", absent="").tolist()]

    def meaning(self, note: str) -> str:
        steadier = STEADIER if self.details.get("ci_kind") == "hdi" else ""
        return MEANINGS[note].format(of=self.of, steadier=steadier)

    @cached_property
    def one_sided(self) -> np.ndarray:
        """The rows whose null cannot be crossed. Their pd is no finding, and reads as NaN."""
        fixed = self.values("median") == self.values("null")
        fixed &= np.array(["constant" in notes for notes in self.notes], bool)
        noted = fixed | np.array(["one-sided prior" in notes for notes in self.notes], bool)
        return noted | (self.values("null_in_support", absent=1) == 0)

    @cached_property
    def troubles(self) -> list[str]:
        """What went wrong in sampling. No output may leave these out."""
        by_fit = self.details.get("troubles")
        run = self.account.run
        return [literal(by_fit)] if by_fit else run.troubles if run else []

    @property
    def warning(self) -> str:
        return f"Sampler warning: {'; '.join(self.troubles)}." if self.troubles else ""

    def key_texts(self, dim: str) -> list[str]:
        index = index_of(self.data, dim)
        names = [level(p) for p in index] if dim == "ci_prob" else texts(index)
        if dim == "prior" and "pareto_k" in self:
            names = ["as fitted" if power == 1 else f"power {power:g}" for power in index]
        names = list(map(literal, names))
        return [names[place] for place in self._places[dim].tolist()]

    def quantity(self, variable: str) -> Quantity:
        return self.account.variables.get(variable, _NO_ENTRY).quantity

    @cached_property
    def _parameters(self) -> list[tuple[str, str]]:
        """The label and the variable of each parameter."""
        if "parameter" not in self.keys:
            return []
        labels = list(map(str, self.data["parameter"].values.tolist()))
        variables = self.data.variables.get("variable")
        owners = labels if variables is None else np.broadcast_to(variables, len(labels)).tolist()
        return list(zip(labels, owners, strict=True))

    @property
    def known_names(self) -> list[str]:
        return [name for pair in self._parameters for name in reversed(pair)]

    @cached_property
    def cells(self) -> dict[str, tuple[dict[str, str], dict[str, int]]]:
        """For the label of each row, its labels by dim, and their positions in the input."""
        found = {}
        for name, entry in self.account.variables.items():
            cells = itertools.product(*map(enumerate, entry.labels))
            for label, cell in zip(row_labels(name, entry.labels), cells, strict=True):
                by_dim = dict(zip(entry.dims, cell, strict=False))
                found[label] = (
                    {dim: text for dim, (_, text) in by_dim.items()},
                    {dim: place for dim, (place, _) in by_dim.items()},
                )
        return found

    def names(self, naming: Naming) -> list[Name]:
        """The name of each row's parameter, on its scale."""

        def name(label: str, variable: str) -> Name:
            quantity = self.quantity(variable)
            return naming.of_row(label, variable, quantity, lambda: self.cells.get(label, ({}, {})))

        names = [name(*pair) for pair in self._parameters]
        if not names:
            return [Name("")] * self.size
        return [names[place] for place in self._places["parameter"].tolist()]

    @property
    def of(self) -> str:
        """The distribution that the figures describe."""
        group = self.details.get("group", "posterior")
        if group == "posterior" and self.kind == "predictive_interval":  # Of bare draws.
            group = "posterior_predictive"
        return _GROUPS.get(group) or literal(group).replace("_", " ")

    @property
    def conditions(self) -> str:
        if self.details.get("group") == PLUG_IN:
            return "the model with its classical estimates taken as true"
        return (
            "the model and prior but no data"
            if self.of.startswith("prior")
            else "the model and prior"
        )

    def subject(self, variable: str) -> str:
        """What a prediction of this variable is of; "" for a parameter."""
        n_new = self.details.get("n_new", 1)
        if subject := self.quantity(variable).subject:
            return subject
        if "predictive" not in self.kind + self.of:
            return ""
        return "a new observation" if n_new == 1 else f"the mean of {n_new} new observations"

    def interval_name(self, at: int = 0) -> str:
        kind = self.details.get("ci_kind")
        if not self.levels or "ci_prob" in self.keys:
            return KINDS[kind].short if kind in KINDS else "interval"
        if kind in KINDS and self.kind != "comparison":
            return interval_name(self.levels[at], kind)
        return f"{level(self.levels[at])} {'CI' if kind == 'confidence' else 'interval'}"

    def in_words(self, name: str) -> str:
        if name not in self._in_words:
            self._in_words[name] = self._worded(name)
        return self._in_words[name]

    def _worded(self, name: str) -> str:
        """A null, threshold or ROPE, as "0" or "0 for mu; 1 for ratio"; "" if that is too long."""
        ignored = self.one_sided & (name == CROSSABLE_NULL)
        name = "null" if name == CROSSABLE_NULL else name
        if (f"{name}_lower" if name == "rope" else name) not in self:
            return ""
        values = self.limits(0, "rope") if name == "rope" else self.values(name)[:, None]
        given = ~np.isnan(values[:, 0]) & ~ignored
        distinct, which = np.unique(values[given], axis=0, return_inverse=True)
        if len(distinct) > _MOST_IN_WORDS or (len(distinct) > 1 and "variable" not in self):
            return ""
        write: Callable[..., str] = given_pair if name == "rope" else as_given
        found = [typeset(write(*row)) for row in distinct.tolist()]
        if len(found) <= 1:
            return found[0] if found else "none"
        variables = self.values("variable")[given]
        owners = [list(dict.fromkeys(variables[which.ravel() == i])) for i in range(len(found))]
        if sum(map(len, owners)) > min(len(set(variables)), 8):
            return ""
        shown = (", ".join(self.quantity(v).named(v) for v in own) for own in owners)
        return "; ".join(f"{t} for {literal(own)}" for t, own in zip(found, shown, strict=True))

    @property
    def centre(self) -> str:
        """The column that holds the point estimate, if any."""
        return next((n for n in ("median", "estimate", "mode", "mean") if n in self), "")

    def digits(
        self,
        rows: np.ndarray,
        decimals: list[int | None] | None = None,
        levels: Sequence[int] | None = None,
    ) -> list[RowDigits]:
        """The digits of these rows, from their intervals at the `levels`; by default at all."""
        count = len(self.levels) if "ci_lower" in self and "ci_prob" not in self.keys else 1
        every = [self.limits(at) for at in levels or range(max(count, 1))]
        if "hdi_lower" in self:
            every = [self.limits(0, "hdi")]
        marks = np.stack([self.values(name) for name in MARKS], axis=1)
        columns = (self.values(self.centre), np.hstack(every), marks, self.values("sd"))
        fixed = decimals or [None] * len(rows)
        found = [
            RowDigits(middle, limits, marks, own, sd)
            for (middle, limits, marks, sd), own in zip(
                zip(*(column[rows].tolist() for column in columns), strict=True), fixed, strict=True
            )
        ]
        even_out(zip(self.values("variable", absent="")[rows].tolist(), found, strict=True))
        return found
