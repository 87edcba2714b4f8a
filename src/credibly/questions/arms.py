"""What the questions share: which rows are compared, and what must be said of their draws."""

from collections.abc import Hashable

import numpy as np

from ..engine.cautions import caution
from ..engine.evaluate import DRAWS, MISSING, Columns
from ..engine.joint import Joint
from ..engine.mapper import least_draws, map_rows
from ..engine.together import Together, label_dims
from ..inputs.containers import ExactModel
from ..inputs.labels import as_names
from ..inputs.run import Run
from ..inputs.source import Selection
from ..inputs.types import Names, Seed
from ..marginals.base import Marginal
from ..measures.diagnostics import not_converged
from ..messages import listed, unknown
from ..results.notes import health

#: The marginals of `normal_inverse_gamma`, which a dict of them no longer shows to be dependent.
_MEAN_AND_VARIANCE = {"mu", "variance"}


def along(selection: Selection, over: Names) -> Selection:
    """The variables that have all these dims."""
    dims = {dim: 0 for source in selection for dim in label_dims(source)}
    for dim in as_names(over):
        if dim not in dims:
            raise unknown("dim in `over`:", dim, dims)
    kept = [source for source in selection if set(as_names(over)) <= set(source.dims)]
    if not kept:
        raise ValueError(f"No variable has all of the dims {listed(as_names(over))}.")
    return selection.only(kept)


def arms_of(selection: Selection, over: Hashable | None) -> tuple[Selection, Hashable | None]:
    """The variables to compare and the dim of the arms; None where each variable is an arm."""
    dims = list({dim: 0 for source in selection for dim in label_dims(source)})
    if over is None and len(dims) > 1:
        raise ValueError(f"Say with `over` which dim holds the arms: {listed(dims)}.")
    if over is None and not dims:
        if len(selection.sources) < 2:
            raise ValueError("There is one parameter, and a comparison needs two.")
        if len({(source.quantity.scale, source.quantity.period) for source in selection}) > 1:
            raise ValueError("These variables are on different scales. Transform them all alike.")
        refuse_dependent(selection)
        return selection, None
    over = dims[0] if over is None else over
    if isinstance(over, list):
        raise ValueError("`over` is one dim here. Join several first, with `.stack`.")
    selection = along(selection, [over])
    if any(source.dataset.sizes[over] < 2 for source in selection):
        raise ValueError(f"{over!r} has one label, and a comparison needs two.")
    return selection, over


def groups_in(selection: Selection, over: list[Hashable], rng: Seed = 0) -> list[Together]:
    """One for each variable; or, with no dims, one for them all."""
    if not over:
        return [Together(Joint(selection, rng), selection.sources)]
    return [Together(Joint(selection.only([s]), rng), [s], over) for s in selection]


def refuse_dependent(selection: Selection) -> None:
    """Distributions are combined as independent ones, and one model's parameters need not be."""
    laws = [source.name for source in selection if not source.sample_dims]
    if len(laws) > 1 and (isinstance(selection.trace, ExactModel) or {*laws} >= _MEAN_AND_VARIANCE):
        raise ValueError(
            f"The marginals {listed(laws)} of one model are not independent, so they cannot be "
            "combined. Ask about one of them, with `var_names`, or pass joint draws."
        )


def refuse_angles(selection: Selection, lacking: str) -> None:
    if angles := [source.name for source in selection if source.quantity.period]:
        raise ValueError(f"{str(angles[0])!r} is an angle, and angles have no {lacking}.")


def unconverged(selection: Selection, run: Run | None) -> np.ndarray:
    """Whether the chains of each row have failed to converge."""
    stuck = np.zeros(selection.size, bool)
    chained = [source for source in selection if source.from_mcmc]
    if not chained or run is None or not run.chained:
        return stuck

    def statistic(marginal: Marginal) -> Columns:
        return {"r_hat": marginal.r_hat()}

    own = selection.only(chained)
    r_hat = np.asarray(map_rows(own, statistic, quiet=True)["r_hat"])
    stuck[np.r_[tuple(source.rows for source in chained)]] = not_converged(own, run, r_hat)
    return stuck


def doubts(groups: list[Together], stuck: np.ndarray) -> dict[str, np.ndarray]:
    """An answer about several parameters rests on the draws of them all."""
    doubtful = np.zeros_like(stuck)
    for group in groups:
        doubtful[group.rows] = stuck[group.rows].any(axis=2, keepdims=True)
    return {"not converged": stuck, "others not converged": doubtful & ~stuck}


class Support:
    """The draws that the joint answer of each row rests on, under the one rule for missing ones."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.draws, self.missing = np.full(selection.size, np.inf), np.zeros(selection.size)

    def count(
        self, group: Together, rows: np.ndarray, weights: np.ndarray, absent: np.ndarray
    ) -> np.ndarray:
        """Record the draws of `rows` (cells, members), and give the cells that have an answer.

        `weights` holds their sum and their sum of squares, over the draws that are whole.
        """
        treatment = group.joint.treatment
        answered = (weights[0] > 0) & (treatment.skipna | ~absent)
        with np.errstate(all="ignore"):
            effective = np.inf if treatment.on_grid else weights[0] ** 2 / weights[1]
        self.draws[rows] = np.where(answered, effective, 0)[:, None]
        self.missing[rows] = absent[:, None]
        return answered

    def facts(self, raised: dict[str, np.ndarray], enough: int = least_draws()) -> Columns:
        """The rows' `n_draws` and `notes`. It warns of missing draws and of too few."""
        caution([(source.name, self.draws[source.rows]) for source in self.selection], enough)
        return health({DRAWS: self.draws, MISSING: self.missing}, raised=raised)
