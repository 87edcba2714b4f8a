"""The probability of a claim about several parameters."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import DRAWS, MISSING, Columns
from ..engine.mapper import map_rows
from ..inputs.arguments import one_level
from ..inputs.labels import index_of, row_labels, texts
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Kind, Seed
from ..marginals.base import Marginal
from ..marginals.kinds import KINDS
from ..measures.interval import kind_for
from ..messages import listed, warn
from ..results.account import account_of
from ..results.notes import health
from .arms import unconverged
from .evaluation import Evaluator, Expressions, parsed
from .evidence import chances, change_in_odds, point_test
from .meaning import quantity_of
from .priors import joint_prior
from .syntax import Node, combined, pointing

_COLUMNS = (
    *("probability", "mcse", "odds", "median", "ci_lower", "ci_upper"),
    *("prior_probability", "bayes_factor", "bayes_factor_unrestricted"),
)
_EQUALITIES = ("==", "!=")


@takes_options
def hypothesis(
    data: Data,
    hypotheses: Expressions,
    prior: Any = None,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> xr.Dataset:
    """The probability that each claim is true, and how much the data favour it.

    The probability is the share of the joint draws in which the claim holds. **A Bayes factor above
    1 always favours the hypothesis as written, over its negation.** For an ordering it is the
    posterior odds over the prior odds. For "a == b" it is the posterior density of a − b at 0 over
    the prior density (Savage-Dickey), which is BF01: the inverse of what `bayes_factor` gives.

    Parameters
    ----------
    data
        A trace, Dataset, DataFrame, conjugate model, or dict of draws or of distributions.
    hypotheses : str, list of str or dict
        Comparisons in the language of `derive`: "a > b", "a > b > 0", "a > 0 and not b > 1". A
        dict names them. One about a whole variable, as "effect > 0" is, gives a row for each label.
        "a == b" is a point test and needs the prior, unless the two can be exactly equal.
    prior : optional
        Joint draws, or a dict of independent distributions by variable. By default, the trace's
        `prior` group or the conjugate model's prior.
    ci_prob, ci_kind
        As in `summary`, for the interval of the left side minus the right.
    rng : int or Generator, default 0
        Distributions are taken to be independent, and sampled with this seed.

    Returns
    -------
    Dataset
        Along `hypothesis`: probability; mcse, its Monte Carlo error, which allows for
        autocorrelation and weights, and is 1 / ESS where all draws agree; odds; and notes. For a
        single comparison: median, ci_lower and ci_upper of left minus right. With a prior:
        prior_probability; bayes_factor; and bayes_factor_unrestricted, the posterior over the prior
        probability, which sets an ordering against the model without it. Where under five draws
        fall on one side, bayes_factor is a bound, and the coord `bound` is "lower" or "upper".

    Examples
    --------
    >>> import numpy as np
    >>> import credibly as cr
    >>> a = np.arange(1000)
    >>> cr.hypothesis({"a": a, "b": 1000 - a}, "a > b > 100")["probability"].round(6).item()
    0.399
    """
    selection, trees = parsed(select(data, quiet=True, **options), hypotheses)
    asking = _Asking(selection, prior, one_level(ci_prob, "ci_prob"), ci_kind, rng)
    for text, tree in trees.values():
        if not tree.is_claim:
            message = "A hypothesis is a comparison, such as a > b. For a quantity, use `derive`."
            raise ValueError(pointing(message, text, len(text)))
        quantity_of(tree, asking.after.sources)
    gaps = [_gap(tree) for _, tree in trees.values() if _is_single(tree)]
    if ci_kind is None and any(_is_ratio(gap, asking.after) for gap in gaps):
        asking.kind = "eti"
    answers = [asking.answer(name, text, tree) for name, (text, tree) in trees.items()]
    if bounded := [n for n, own in zip(trees, answers, strict=True) if own.pop("scarce", False)]:
        warn(
            f"Too few draws fall on one side of {listed(bounded)}, so the Bayes factor is only a "
            "bound (see the coord `bound`), or NaN if the prior has too few there as well."
        )
    return _assembled(asking, answers)


def _is_single(tree: Node) -> bool:
    return tree.compares and len(tree.parts) == 2


def _gap(tree: Node, place: int = 0) -> Node:
    return combined("-", *tree.parts[place : place + 2])


def _is_ratio(gap: Node, evaluator: Evaluator) -> bool:
    return quantity_of(gap, evaluator.sources).ratio


def _evaluator(selection: Selection, rng: Seed) -> Evaluator:
    # A point of a grid stands for a cell, half of which lies on each side of a tie.
    even = all(
        s.treatment.on_grid and s.variable is not None and s.variable.dtype.kind == "f"
        for s in selection
    )
    return Evaluator(selection, rng, even)


class _Asking:
    def __init__(
        self, selection: Selection, prior: Any, prob: float, kind: Kind | None, rng: Seed
    ) -> None:
        self.selection, self.prob, self.kind = selection, prob, kind_for(selection, kind)
        if KINDS[self.kind].segmented:
            raise ValueError("A hypothesis has one interval. For a region, use `derive` and `hdr`.")
        self.after, self.demanded = _evaluator(selection, rng), prior is not None
        before = joint_prior(selection, prior)
        self.before = _evaluator(before, rng) if before and before.sources else None
        self.chains = self.after.joint.sizes["chain"] if self.after.joint.chains_apart else 1

    def answer(self, name: str, text: str, tree: Node) -> Columns:
        """Each column has the rows of the first chain, then those of the next."""
        after, joint, owners = self.after, self.after.joint, self.after.owners(tree, text)
        cells = row_labels("", [texts(index_of(s.dataset, dim)) for dim, s in owners.items()])
        prior = self._prior_for(tree, text)
        point = self._is_point(tree, text, prior)
        found: dict[str, Any] = {
            "hypothesis": np.tile([f"{name} {cell}".strip() for cell in cells], self.chains),
            "expression": np.tile([f"{text} {cell}".strip() for cell in cells], self.chains),
            "stuck": self._unconverged(tree, text),
        }
        if _is_single(tree):
            gap = after.draws(_gap(tree), text)
            found |= self._estimates(name, gap, quiet=not point)
        if point:
            assert prior is not None
            return found | point_test(name, text, tree, after, prior)
        found |= chances(joint, name, truth := after.draws(tree, text))
        if joint.treatment.chained and (agreed := found["probability"] % 1 == 0).any():
            slowest = np.fmax(found["mcse"], 1 / self._effective(tree, text, truth))
            found["mcse"] = np.where(agreed, slowest, found["mcse"])
        with np.errstate(divide="ignore"):
            found["odds"] = found["probability"] / (1 - found["probability"])
        if prior is not None:
            expected = chances(prior.joint, f"the prior of {name}", prior.draws(tree, text))
            found |= change_in_odds(
                found, {k: np.tile(v, self.chains) for k, v in expected.items()}
            )
            # What the prior makes certain, the data cannot support: no longer run would help.
            possible = (found["prior_probability"] > 0) | (found["probability"] > 0)
            possible &= (found["prior_probability"] < 1) | (found["probability"] < 1)
            possible &= ~np.isnan(found["prior_probability"])
            rough = (found["bound"] != "") | np.isnan(found["bayes_factor"])
            found["scarce"] = (rough & possible & (found[DRAWS] > 0)).any()
        return found

    def _prior_for(self, tree: Node, text: str) -> Evaluator | None:
        have = self.before.sources if self.before else {}
        lacking = {node.reference.variable: 0 for node in tree.references}.keys() - have.keys()
        if lacking and self.demanded:
            raise ValueError(
                f"`prior` has no {listed(lacking)} with the posterior's labels. Give joint draws, "
                'or a distribution for each variable: {"a": stats.norm(0, 1), ...}.'
            )
        for node in () if lacking else tree.references:
            name = node.reference.variable
            law, sampled = have[name].law, self.after.sources[name].sample_dims
            if sampled and law is not None and not law.discrete:
                draws, dims = self.after.draws(node, text), list(self.after.joint.sizes)
                if (draws.max(dims) == draws.min(dims)).any():
                    message = (
                        "This is constant, so it cannot have had that prior. Write its value in "
                        "its place, leave it out with `coords`, or give the prior's draws."
                    )
                    raise ValueError(pointing(message, text, node.span[0]))
        return None if lacking else self.before

    def _is_point(self, tree: Node, text: str, prior: Evaluator | None) -> bool:
        """Whether it tests an equality that has no probability of its own."""
        for node in (node for node in tree.walk() if node.compares):
            for place in (i for i, own in enumerate(node.operators) if own in _EQUALITIES):
                if any(
                    own and own.can_vanish(_gap(node, place), text) for own in (self.after, prior)
                ):
                    continue
                if node is tree and _is_single(tree) and prior is not None:
                    return True
                message = (
                    "A point test needs the prior: give `prior=`, or a trace whose prior group has "
                    "these variables. Or ask about a range, as in abs(a - b) < 0.1."
                    if node is tree and _is_single(tree)
                    else "These are never exactly equal, so this is a point test, which must stand "
                    "alone. Or ask about a range, as in abs(a - b) < 0.1."
                )
                raise ValueError(pointing(message, text, node.parts[place].span[1]))
        return False

    def _estimates(self, name: str, gap: xr.Variable, quiet: bool) -> Columns:
        def statistic(marginal: Marginal) -> Columns:
            lower, upper = KINDS[self.kind].find(marginal, self.prob).T
            return {"median": marginal.quantile([0.5])[:, 0], "ci_lower": lower, "ci_upper": upper}

        return map_rows(self.after.joint.selected({name: gap}), statistic, quiet=quiet)

    def _effective(self, tree: Node, text: str, truth: xr.Variable) -> np.ndarray:
        """The least ESS of what is compared. Draws that all agree cannot show their own."""

        def statistic(marginal: Marginal) -> Columns:
            return {"size": marginal.diagnostics().ess_tail}

        least: Any = np.nan
        for node in (node for node in tree.walk() if node.compares):
            for place in range(len(node.operators)):
                gap = self.after.draws(_gap(node, place), text).set_dims(truth.sizes)
                selected = self.after.joint.selected({text: gap})
                least = np.fmin(least, map_rows(selected, statistic, quiet=True)["size"])
        return least

    def _unconverged(self, tree: Node, text: str) -> np.ndarray:
        """Whether any parameter that an answer rests on has failed to converge."""
        sizes: dict[Hashable, int] = {"chain": self.chains}
        sizes |= {d: s.dataset.sizes[d] for d, s in self.after.owners(tree, text).items()}
        stuck = np.zeros(tuple(sizes.values()), bool)
        for variable, at in {
            str(node.reference): node.reference for node in tree.references
        }.values():
            source = self.after.sources[variable]
            if not source.from_mcmc:
                continue
            assert source.variable is not None
            left = {d: n for d, n in zip(source.dims, source.shape, strict=True) if d not in at}
            weights = self.after.joint.weight_rows(tuple(left.values()))
            rows = replace(
                source,
                dims=tuple(left),
                shape=tuple(left.values()),
                variable=source.variable.isel(at),
                treatment=replace(source.treatment, weights=weights),
            )
            flags = unconverged(self.selection.only([rows]), self.after.joint.run)
            own = xr.Variable(rows.dims, flags.reshape(rows.shape))
            stuck |= own.any([dim for dim in left if dim not in sizes]).set_dims(sizes).values
        return stuck.ravel()


def _assembled(asking: _Asking, answers: list[Columns]) -> xr.Dataset:
    def column(name: str, absent: Any = np.nan) -> np.ndarray:
        """Shape (hypotheses, chains)."""
        parts = (np.broadcast_to(own.get(name, absent), own["stuck"].shape) for own in answers)
        return np.concatenate([part.reshape(asking.chains, -1).T for part in parts])

    apart = asking.after.joint.chains_apart
    dims = ("hypothesis", "chain") if apart else ("hypothesis",)

    def variable(values: np.ndarray) -> xr.Variable:
        return xr.Variable(dims, values if apart else values[:, 0])

    checked = health(
        {name: column(name) for name in (DRAWS, MISSING)},
        asking.prob,
        {"not converged": column("stuck")},
    )
    present = [name for name in _COLUMNS if name in _COLUMNS[:6] or any(name in a for a in answers)]
    columns = {name: variable(column(name)) for name in present}
    coords: dict[str, Any] = {
        "hypothesis": column("hypothesis")[:, 0].astype(object),
        "expression": ("hypothesis", column("expression")[:, 0]),
        "n_draws": variable(checked["n_draws"]),
        "ci_prob": asking.prob,
        "null": 0.0,
    }
    if "bayes_factor" in present:
        coords["bound"] = variable(column("bound", ""))
    if apart:
        sampled = next(source for source in asking.selection if source.sample_dims)
        coords["chain"] = index_of(sampled.dataset, "chain").to_numpy()
    account = account_of(asking.selection, "hypothesis", ci_kind=asking.kind)
    account = replace(account, variables={}, run=asking.after.joint.run)
    return account.on_columns(xr.Dataset(columns | {"notes": variable(checked["notes"])}, coords))
