"""Without a trace: a binomial trial, whose posterior is exact."""

import panel as pn

from ..inputs.types import Kind
from ..models.conjugate_rates import beta_binomial
from .page import Page, heading, text
from .slider import share
from .view import View

_MOST_TRIALS = 1e9


def _tidy(value: float) -> float:
    """Without the last digits of floating point, which would clutter the call that is shown."""
    value = float(f"{value:.12g}")
    return int(value) if value.is_integer() else value


def _trials(value: float) -> float:
    if not (1 <= value <= _MOST_TRIALS and value.is_integer()):
        raise ValueError(f"Type a whole number from 1 to {_MOST_TRIALS:.0f}.")
    return value


def _strength(value: float) -> float:
    if not 0 < value <= _MOST_TRIALS:
        raise ValueError(f"Type a number above 0, up to {_MOST_TRIALS:.0f}.")
    return value


class TrialPage(Page):
    def __init__(
        self, rope: tuple[float, float] | None, ci_prob: float, ci_kind: Kind | None
    ) -> None:
        super().__init__(ci_prob, ci_kind)
        ends = (0.45, 0.65) if rope is None else rope
        if isinstance(ends, dict) or len(ends) != 2 or not 0 <= ends[0] <= ends[1] <= 1:
            raise ValueError(
                f"Without a trace, the ROPE is a pair of rates such as (0.45, 0.65); got {rope!r}."
            )
        centre, width = _tidy(sum(ends) / 2), _tidy(ends[1] - ends[0])
        self.trials = self.slider("n", "Trials, n", _trials, 20, 4, 300, 1, steps_a_key=5)
        self.share = self.slider("share", "Observed share", share, 0.75, 0, 1, 0.01)
        self.strength = self.slider("strength", "Prior strength", _strength, 2, 1, 200, 1)
        self.centre = self.slider("centre", "ROPE centre", share, centre, 0, 1, 0.005)
        self.extent = self.slider("width", "ROPE width", share, width, 0, 1, 0.01)
        self.refresh()

    def controls(self) -> list[pn.viewable.Viewable]:
        return [
            heading("A binomial trial"),
            self.trials,
            self.share,
            self.strength,
            text("The prior is worth this many trials, half of them successes. 2 is flat."),
            heading("ROPE"),
            self.centre,
            self.extent,
        ]

    def recall(self) -> None:
        super().recall()
        self.recall_kind("hdi")

    def view(self) -> View:
        trials, half = _tidy(self.trials.number), _tidy(self.strength.number / 2)
        successes = _tidy(self.share.number * trials)
        rope = tuple(_tidy(self.centre.number + side * self.extent.number) for side in (-0.5, 0.5))
        return View(
            beta_binomial(successes, trials, prior=(half, half)).posterior,
            f"data = cr.beta_binomial({successes}, {trials}, prior=({half}, {half})).posterior",
            {"rope": rope, **self.interval()},
        )
