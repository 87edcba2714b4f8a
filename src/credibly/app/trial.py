"""Without a trace: a binomial trial, whose posterior is exact."""

from typing import Any

from ..models.conjugate import beta_binomial
from .page import Page, heading, text
from .view import View


def _tidy(value: float) -> float:
    """Without the last digits of floating point, which would clutter the call that is shown."""
    value = round(float(value), 10)
    return int(value) if value.is_integer() else value


class TrialPage(Page):
    def __init__(self, rope: tuple[float, float] | None, ci_prob: float, ci_kind: str) -> None:
        super().__init__(ci_prob, ci_kind)
        ends = (0.45, 0.65) if rope is None else rope
        if isinstance(ends, dict) or len(ends) != 2 or not 0 <= ends[0] <= ends[1] <= 1:
            raise ValueError(
                f"Without a trace, the ROPE is a pair of rates such as (0.45, 0.65); got {rope!r}."
            )
        low, high = ends
        self.trials = self.slider("Trials, n", 20, 4, 300, 1, steps_a_key=5)
        self.share = self.slider("Observed share", 0.75, 0, 1, 0.01)
        self.strength = self.slider("Prior strength", 2, 1, 200, 1)
        self.centre = self.slider("ROPE centre", _tidy((low + high) / 2), 0, 1, 0.005)
        self.extent = self.slider("ROPE width", _tidy(high - low), 0, 1, 0.01)
        self.refresh()

    def controls(self) -> list[Any]:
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

    def view(self) -> View:
        trials, half = _tidy(self.trials.value), _tidy(self.strength.value / 2)
        successes = _tidy(self.share.value * trials)
        rope = tuple(_tidy(self.centre.value + side * self.extent.value) for side in (-0.5, 0.5))
        return View(
            beta_binomial(successes, trials, prior=(half, half)).posterior,
            f"data = cr.beta_binomial({successes}, {trials}, prior=({half}, {half})).posterior",
            {"rope": rope, **self.interval()},
        )
