"""`sample_size`: the least size from which a goal stays met."""

import math
import re
from contextlib import closing
from functools import cache
from typing import Unpack

import numpy as np
import xarray as xr

from ..display.numbers import fixed, significant
from ..engine.workers import Progress
from ..inputs.arguments import one_level
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.types import Data, Ends, Kind, Seed
from ..messages import choice, warn
from ..results.account import Account
from .assurance import refuse_past_limit
from .design import Design, Prior, one_number
from .question import GOALS, Study
from .simulation import SIMULATIONS, Experiment

_USUAL_POWER = 0.8
#: The sizes that are searched by default, where each costs a simulation.
_SIMULATED_SIZES = 4, 100_000


@takes_options
def sample_size(
    family: str | Experiment,
    truth: Data | None,
    goal: str | float,
    power: float = _USUAL_POWER,
    rope: Ends | None = None,
    prior: Prior | None = None,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    *,
    null: float | None = None,
    compare: str | None = None,
    sigma: float | None = None,
    simulations: int = SIMULATIONS,
    rng: Seed = 0,
    min_n: int | None = None,
    max_n: int | None = None,
    **options: Unpack[Options],
) -> xr.DataArray:
    """The least n from which a goal stays met: assurance(m) ≥ power for every m ≥ n.

    With counts the assurance rises in a saw-tooth, so a smaller study may meet the goal by luck
    where the next larger one fails. For a function, it is where the simulated assurance crosses.

    Parameters
    ----------
    family, truth
        As in `assurance`.
    goal : {"accept", "reject", "excludes_null"} or float
        A decision by the ROPE; an interval without the null; or the greatest mean width.
    power : float, default 0.8
        The chance of the goal. A width has none.
    rope, prior, ci_prob, ci_kind, null, compare, sigma, simulations, rng, **options
        As in `assurance`.
    min_n, max_n : int, optional
        The sizes to search: by default all that can be computed; for a function, 4 to 100,000.

    Returns
    -------
    DataArray
        One whole number, the size of each arm. Its coords hold the assurance at that size.

    Examples
    --------
    >>> import credibly as cr
    >>> int(cr.sample_size("normal", (0, 0.5), "excludes_null"))
    63
    """
    least, most = _SIMULATED_SIZES if callable(family) else (1, math.inf)
    least = least if min_n is None else int(one_number("min_n", min_n, "whole"))
    study = Design(
        family,
        truth,
        rope,
        prior,
        ci_prob,
        ci_kind,
        null,
        compare,
        sigma,
        simulations,
        rng,
        options,
    ).study(least)
    most = min(most, study.most) if max_n is None else one_number("max_n", max_n, "whole")
    refuse_past_limit(study, most, "max_n")
    if not 1 <= least <= most:
        raise ValueError(f"`min_n` must be from 1 to {most:,.0f}, got {least:,}.")
    power = one_level(power, "power")
    if isinstance(goal, str):
        goal, target = choice("`goal`", re.sub(r"[\s-]", "_", goal), GOALS), power
        _check_attainable(study, goal, power)
    else:
        goal, target = "width", one_number("goal", goal, "positive")
        if study.question.one_sided:
            raise ValueError("A one-sided interval has no finite width. Choose another `ci_kind`.")
        if power != _USUAL_POWER:
            warn("`power` is not used: a goal that is a width is met by the mean width.")
    with closing(Progress(1)) as progress:
        search = _Search(study, goal, target, progress)
        n = search.least(least, int(most))
    columns = {name: float(value) for name, value in search.figures(n).columns.items()}
    result = xr.DataArray(n, columns | study.facts, name="n")
    details = study.details | {"goal": goal, "target": target, "searched_from": least}
    details["searched_to"] = search.sure_up_to
    return Account("sample_size", details | columns | study.facts).on_variables(result)


def _check_attainable(study: Study, goal: str, power: float) -> None:
    if goal == "excludes_null" and np.isnan(study.question.null):
        raise ValueError("A single rate has no null by default. Give one, such as null=0.5.")
    if goal != "excludes_null" and np.isnan(study.question.low):
        raise ValueError(f"The goal {goal!r} needs a ROPE. Give one, such as rope=(-0.1, 0.1).")
    if goal == "accept" and (reason := study.question.never_accepts):
        raise ValueError(reason)
    ceiling = study.ceilings().get(f"p_{goal}", 1.0)
    if ceiling <= power:
        where = {"accept": "inside the ROPE", "reject": "outside the ROPE"}
        side = " on the side that this limit can show" if study.question.one_sided else ""
        raise ValueError(
            f"No n meets the goal {goal!r} with power {power:g}: its assurance has a ceiling of "
            f"{fixed(ceiling, 3)}, the chance that the truth lies "
            f"{where.get(goal, 'away from the null')}{side}. Change the goal, or "
            f"{'lower `power`' if ceiling >= 0.05 else 'check `truth`'}."
        )


class _Search:
    def __init__(self, study: Study, goal: str, target: float, progress: Progress) -> None:
        self.study, self.goal, self.target, self.progress = study, goal, target, progress
        self.figures = cache(study.figures)
        #: Set where the search ended before it was clear that the goal stays met.
        self.sure_up_to: int | None = None

    def margin(self, n: int) -> float:
        """By how much the goal is met."""
        columns = self.figures(n).columns
        if self.goal == "width":
            return self.target - columns["mean_width"]
        return columns[f"p_{self.goal}"] - self.target

    def tooth(self, n: int) -> float:
        return self.figures(n).teeth.get(self.goal, 0.0)

    def safe(self, n: int) -> bool:
        """Whether the goal would be met at the foot of a tooth too."""
        return self.margin(n) >= self.tooth(n)

    def least(self, least: int, most: int) -> int:
        """Double until the goal is safe and in no decline; then work down to the last failure."""
        high = int(np.clip(self.study.settled, least, most))
        while high < most and not (self.safe(high) and self._holding(high, max(high // 2, least))):
            high = min(2 * high, most)
        if self.margin(high) < 0:
            raise ValueError(self._out_of_reach(high))
        if high == most:
            self.sure_up_to = most
        self.progress.total = 2 * high.bit_length()
        while high > least:
            low = max(high // 2, least)
            if (failure := self._last_failure(low, high)) is not None:
                return failure + 1
            high = low
        return least

    def _holding(self, n: int, before: int) -> bool:
        """A prior can meet the goal for a while, before the data undo that."""
        errors = self.figures(n).columns.get(f"mcse_p_{self.goal}", 0.0)
        slack = self.tooth(n) + self.tooth(before) + 3 * errors + 1e-9
        return self.margin(n) + slack >= self.margin(before)

    def _last_failure(self, low: int, high: int) -> int | None:
        """The greatest size from `low` on that fails. `high` does not."""
        if self.margin(low) >= 0:
            critical = [self.figures(n).critical.get(self.goal) for n in (low, high)]
            on_one_tooth = critical[0] is not None and critical[0] == critical[1]
            if high - low == 1 or on_one_tooth or (self.safe(low) and self.safe(high)):
                return None
        elif high - low == 1:
            return low
        self.progress.computed += 1
        self.progress.total = max(self.progress.total, self.progress.computed + 1)
        self.progress.show()
        middle = (low + high) // 2
        if self.margin(middle) < 0:
            return self._last_failure(middle, high)
        return self._last_failure(middle, high) or self._last_failure(low, middle)

    def _out_of_reach(self, n: int) -> str:
        columns = self.figures(n).columns
        state = f"the mean width is still {significant(columns['mean_width'], 3)}"
        if self.goal != "width":
            state = f"the assurance of {self.goal!r} is only {fixed(columns[f'p_{self.goal}'], 3)}"
        remedy = ", or raise `max_n`" if n < self.study.most else ""
        return f"No n up to {n:,} meets the goal: there, {state}. Ask for less{remedy}."
