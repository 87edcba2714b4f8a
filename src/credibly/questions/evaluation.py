"""The draws of an expression."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from ..engine.joint import Joint, Place
from ..engine.together import label_dims
from ..inputs.labels import index_of, subset
from ..inputs.source import Selection, Source
from ..inputs.types import Seed
from ..messages import listed, unknown
from .arms import refuse_dependent
from .meaning import quantity_of
from .operations import COMPARISONS, FUNCTIONS, OPERATORS, PREFIXES, REDUCTIONS, Operation
from .references import Vocabulary
from .syntax import Node, parse, pointing

MOST_BYTES = 4 << 30

Expressions = str | Iterable[str] | Mapping[str, str]


def parsed(
    selection: Selection, expressions: Expressions
) -> tuple[Selection, dict[str, tuple[str, Node]]]:
    """The variables that are named; and, under the name of each expression, its text and tree."""
    if isinstance(expressions, Mapping):
        names, texts = list(map(str, expressions)), list(expressions.values())
    else:
        several = isinstance(expressions, Iterable) and not isinstance(expressions, str)
        names, texts = [], list(expressions) if several else [expressions]
    if not texts:
        raise ValueError('Give at least one expression, such as "a > b".')
    vocabulary = Vocabulary(selection)
    trees = [parse(text, vocabulary) for text in texts]
    used: dict[Hashable, list[Mapping[Hashable, int]]] = {}
    for node in (node for tree in trees for node in tree.references):
        used.setdefault(node.reference.variable, []).append(node.reference.at)
    selection = selection.only(_narrowed(s, used[s.name]) for s in selection if s.name in used)
    refuse_dependent(selection)
    vocabulary = Vocabulary(selection)
    if any(not source.sample_dims for source in selection):
        trees = [parse(text, vocabulary) for text in texts]
    texts = [_on_scale(*pair, vocabulary) for pair in zip(texts, trees, strict=True)]
    return selection, dict(zip(names or texts, zip(texts, trees, strict=True), strict=True))


def _narrowed(source: Source, places: list[Mapping[Hashable, int]]) -> Source:
    """A distribution is sampled only for the labels that are named."""
    if source.sample_dims:
        return source
    kept = {
        dim: np.isin(np.arange(size), [at[dim] for at in places])
        for dim, size in zip(source.dims, source.shape, strict=True)
        if all(dim in at for at in places)
    }
    dataset = subset(source.dataset, kept)
    rows = dataset.variables[source.name]
    return replace(source, dataset=dataset, variable=rows, shape=rows.shape)


def _on_scale(text: str, tree: Node, vocabulary: Vocabulary) -> str:
    """Under a `transform`, "a - b" is "exp(a) - exp(b)"."""
    for node in sorted(tree.references, key=lambda node: node.span, reverse=True):
        start, stop = node.span
        name, bracket, labels = text[start:stop].partition("[")
        named = vocabulary.sources[node.reference.variable].quantity.named(name, bracket + labels)
        text = text[:start] + named + text[stop:]
    return text.strip()


class Evaluator:
    """With `even_ties`, an inequality between equal values is half true, as on a grid."""

    def __init__(self, selection: Selection, rng: Seed, even_ties: bool = False) -> None:
        self.joint, self._even_ties = Joint(selection, rng), even_ties
        self.sources = {source.name: source for source in selection}

    def owners(self, node: Node, text: str) -> dict[Hashable, Source]:
        """The dims that are left besides the draws', each with a variable that has its labels."""
        if node.kind == "reference":
            source = self.sources[node.reference.variable]
            return {dim: source for dim in label_dims(source) if dim not in node.reference.at}
        found: dict[Hashable, Source] = {}
        for part in node.parts:
            for dim, source in self.owners(part, text).items():
                first = found.setdefault(dim, source)
                if not index_of(first.dataset, dim).equals(index_of(source.dataset, dim)):
                    raise ValueError(
                        f"{listed([first.name, source.name])} have different labels along "
                        f"{dim!r}. Give them the same, in the same order."
                    )
        if node.kind not in REDUCTIONS or len(node.parts) > 1:
            return found
        if not found:
            raise ValueError(
                f"{node.kind} runs over the labels of a variable, or across several arguments, "
                f"and in {text!r} it has neither. For the mean of the draws, use `summary`."
            )
        if node.over is not None and node.over not in found:
            raise unknown("dim in `over`:", node.over, found)
        return {dim: s for dim, s in found.items() if node.over not in (None, dim)}

    def _width(self, node: Node, text: str) -> int:
        return math.prod(s.dataset.sizes[dim] for dim, s in self.owners(node, text).items())

    def draws(self, tree: Node, text: str, lazy: bool = False) -> xr.Variable:
        """Files are read a stretch at a time. With `lazy`, dask's draws stay dask's."""
        joint = self.joint
        sizes = joint.sizes | {d: s.dataset.sizes[d] for d, s in self.owners(tree, text).items()}
        widest = max(self._width(node, text) for node in tree.walk())
        for part in (p for n in tree.walk() if n.references for p in n.parts if not p.references):
            if not np.isfinite(self._value(part, {}).values):
                raise ValueError(pointing("This is no finite number.", text, part.span[0]))
        variables = (self.sources[node.reference.variable].variable for node in tree.references)
        if lazy and any(own is not None and own.chunks for own in variables):
            return self._value(tree, {}).transpose(*sizes)
        if 8 * math.prod(sizes.values()) > MOST_BYTES or widest * joint.count > 8 * MOST_BYTES:
            raise ValueError(
                f"{text!r} has {widest:,} values for each draw, and the limit is "
                f"{MOST_BYTES >> 30} GiB in all. Keep fewer labels with `coords`."
            )
        result = np.empty(tuple(sizes.values()))
        for at, _ in joint.stretches(2 * widest):
            found = self._value(tree, at)
            result[tuple(at.values())] = found.transpose(*sizes, missing_dims="ignore").values
        return xr.Variable(tuple(sizes), result)

    def can_vanish(self, gap: Node, text: str) -> bool:
        """Whether a difference can be exactly 0: it is so in some draws, or is a whole number."""
        values = self.draws(gap, text).values
        values = values[~np.isnan(values)]
        # Rounding, as to float32, makes a few draws equal by chance.
        often = (values == 0).sum() > max(1, len(values) / 200)
        return not self._even_ties and bool(often or (values == values.round()).all())

    def _value(self, node: Node, at: Place) -> xr.Variable:
        if node.kind == "number":
            return xr.Variable((), node.value)
        if node.kind == "reference":
            source = self.sources[node.reference.variable]
            return self.joint.values(source, {**at, **node.reference.at}).astype(float, copy=False)
        parts = (self._value(part, at) for part in node.parts)
        if node.kind in REDUCTIONS:
            return self._reduced(node, list(parts))
        found = next(parts)
        if node.kind != "chain":
            return _applied((FUNCTIONS | PREFIXES)[node.kind], found)
        if node.compares:
            left, found = found, xr.Variable((), 1.0)
            for operator, right in zip(node.operators, parts, strict=True):
                left, found = right, found * _applied(self._comparison(operator), left, right)
            return found
        for operator, right in zip(node.operators, parts, strict=True):
            found = _applied(OPERATORS[operator], found, right)
        if period := quantity_of(node, self.sources).period:
            return (found + period / 2) % period - period / 2
        return found

    def _comparison(self, operator: str) -> Operation:
        def compare(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            truth = COMPARISONS[operator](left, right)
            if self._even_ties:
                tied = np.isclose(left, right, rtol=1e-12, atol=0)
                truth = np.where(tied, 0.5, truth)
            return np.where(np.isnan(left) | np.isnan(right), np.nan, truth)

        return compare

    def _reduced(self, node: Node, parts: list[xr.Variable]) -> xr.Variable:
        reduce = REDUCTIONS[node.kind]
        if len(parts) > 1:
            return _applied(lambda *own: reduce(np.broadcast_arrays(*own), axis=0), *parts)
        (part,) = parts
        dims = [node.over] if node.over else [d for d in part.dims if d not in self.joint.sizes]
        axes = tuple(range(-len(dims), 0))
        return _applied(lambda values: reduce(values, axis=axes), part, core=dims)


def _applied(
    operation: Operation, *arguments: xr.Variable, core: list[Hashable] | None = None
) -> xr.Variable:
    def quietly(*values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(operation(*values), float)

    return xr.apply_ufunc(
        quietly,
        *arguments,
        input_core_dims=None if core is None else [core],
        dask="parallelized",
        output_dtypes=[float],
        dask_gufunc_kwargs={"allow_rechunk": True},
        keep_attrs=False,
    )
