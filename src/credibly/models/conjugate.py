"""What conjugate models share: their prior, posterior and predictive are exact distributions."""

import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping
from typing import Any, ClassVar

import numpy as np
import xarray as xr

from ..display.numbers import as_given, typeset
from ..inputs.containers import ExactModel, Labelled
from ..inputs.labels import index_of, row_labels, subset, texts
from ..inputs.reserved import PLUG_IN
from .validation import swept

_MOST_DESCRIBED = 30
#: The default priors, which are no distributions.
_IMPROPER = (
    (r"mu ~ Normal\(.*, sd ∞\)", "flat on mu"),
    (
        r"variance ~ InvGamma\(−0.5, 0\), .* / 0\)",
        "the reference prior, proportional to 1 / variance",
    ),
)


def labelled_law(name: str, family: Callable[..., Any], *parameters: xr.DataArray) -> Labelled:
    arrays = xr.broadcast(*parameters)
    return Labelled(family(*(array.values[()] for array in arrays)), arrays[0].rename(name))


def in_group(group: str, law: Labelled, **more: str) -> Labelled:
    """Say which distribution it is, so that no table calls it the posterior."""
    return Labelled(law.distribution, law.like.assign_attrs(group=group, **more))


def _by_row(words: list[str], rows: list[str]) -> str:
    if len(set(words)) == 1:
        return words[0]
    named = [f"{own} for {row}" for own, row in zip(words, rows, strict=True)]
    rest = len(named) - _MOST_DESCRIBED
    return "; ".join(named[:_MOST_DESCRIBED] + ([f"and {rest:,} more"] if rest > 0 else []))


def _new(n_new: Any, rule: str = "whole") -> xr.DataArray:
    return swept(n_new=(n_new, rule))[0]


class Conjugate(ExactModel):
    """Pass it to any call in place of a trace, or take its distributions.

    `prior` and `posterior` are distributions, or dicts of them where there are two parameters.
    """

    #: The size of the new sample that `predictive()` speaks of by default.
    usual_size: Any = 1
    words: ClassVar[tuple[str, str, str]]
    parameter: ClassVar[str] = "rate"
    #: What a prediction is of: for a new sample of size 1, and of any other.
    predicts: ClassVar[tuple[str, str]] = "a new observation", "the mean of {} new observations"

    @property
    @abstractmethod
    def prior(self) -> Any: ...

    @property
    @abstractmethod
    def posterior(self) -> Any: ...

    @abstractmethod
    def _predictive(self, n_new: Any) -> Labelled: ...

    @abstractmethod
    def _plug_in(self, n_new: Any) -> Labelled: ...

    def predictive(self, n_new: Any = None) -> Labelled:
        """The exact posterior predictive of a new sample's count, or of its mean."""
        return in_group(
            "posterior_predictive", self._predictive(n_new), subject=self._subject(n_new)
        )

    def plug_in(self, n_new: Any = None) -> Labelled:
        """The same if the classical estimate were the truth, which is too narrow."""
        return in_group(PLUG_IN, self._plug_in(n_new), subject=self._subject(n_new))

    def _subject(self, n_new: Any) -> str:
        sizes = np.unique(self._size(n_new, "non-negative"))
        if sizes.tolist() == [1]:
            return self.predicts[0]
        return self.predicts[1].format(as_given(sizes[0]) if len(sizes) == 1 else "each row's")

    @abstractmethod
    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        """The part of the predictive variance that knowing the parameters would leave."""

    @abstractmethod
    def classical(self, **keywords: Any) -> xr.Dataset:
        """The classical analysis of the same data. Takes `null`, `prob` and `alternative`."""

    def described(self, coords: Mapping[Hashable, Any] | None = None) -> tuple[str, str, str]:
        """The likelihood, the prior and the data, in words, for the rows that `coords` keeps."""
        first = next(iter(vars(self).values()))
        numbers = first.copy(data=np.arange(first.size).reshape(first.shape))
        kept = subset(numbers.to_dataset(name=" "), coords or {})[" "]
        rows = row_labels("", [texts(index_of(kept, dim)) for dim in kept.dims])
        values = {name: own.values.ravel()[kept.values.ravel()] for name, own in vars(self).items()}
        each = [{name: as_given(own[i]) for name, own in values.items()} for i in range(len(rows))]
        model, prior, data = (
            _by_row(
                [self._worded(words, own) for own in each], [self.parameter + row for row in rows]
            )
            for words in self.words
        )
        return model, prior, data

    def _worded(self, words: str, values: dict[str, str]) -> str:
        text = words.format_map({name: typeset(value) for name, value in values.items()})
        text = next((plain for improper, plain in _IMPROPER if re.fullmatch(improper, text)), text)
        return re.sub(r"(?<![\d.])1 (success|trial)(es|s)", r"1 \1", text)

    @property
    def proper(self) -> bool:
        return True

    def groups(self) -> dict[str, Any]:
        groups = {"posterior": self.posterior, "posterior_predictive": self.predictive()}
        return groups | ({"prior": self.prior} if self.proper else {})

    def _size(self, n_new: Any, rule: str = "whole") -> xr.DataArray:
        return _new(self.usual_size if n_new is None else n_new, rule)

    def _need_proper(self) -> None:
        if not self.proper:
            raise ValueError("This prior is flat, so it is no distribution. Give a proper `prior`.")
