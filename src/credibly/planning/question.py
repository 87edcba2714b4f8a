"""What a study is asked, and the chance of each answer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from ..marginals.kinds import KINDS

Details: TypeAlias = dict[str, str | float | None]
COLUMNS = ("p_accept", "p_reject", "p_undecided", "p_excludes_null", "mean_width")
GOALS = ("accept", "reject", "excludes_null")
#: Which limit, lower (0) or upper (1), is held against each of a question's `marks`.
LIMITS = np.array([0, 0, 1, 1, 0, 1])
#: The marks on which each goal depends.
MARKS_OF = {"accept": [0, 3], "reject": [1, 2], "excludes_null": [4, 5]}


@dataclass(frozen=True)
class Question:
    """The ROPE and the null are NaN where there is none."""

    low: float
    high: float
    null: float
    prob: float
    kind: str

    @property
    def marks(self) -> np.ndarray:
        """Where an answer changes as the interval moves up: once a limit is at least the mark."""
        past_high, past_null = np.nextafter([self.high, self.null], np.inf)
        return np.array([self.low, past_high, self.low, past_high, past_null, self.null])

    @property
    def one_sided(self) -> bool:
        return KINDS[self.kind].one_sided

    @property
    def never_accepts(self) -> str:
        """Why no study can accept, if that is so."""
        if not np.isfinite({"upper": self.low, "lower": self.high}.get(self.kind, np.inf)):
            return ""
        rope = f"(-np.inf, {self.high:g})" if self.kind == "upper" else f"({self.low:g}, np.inf)"
        return (
            "A one-sided interval has an infinite end, so only a ROPE that is open on that side "
            f"can hold it. Give rope={rope}."
        )

    def with_open_ends(self, short: np.ndarray) -> np.ndarray:
        """The chances of falling short, put right for a limit that is infinite."""
        if not self.one_sided:
            return short
        if self.kind == "upper":
            return np.where(LIMITS == 0, self.marks > -np.inf, short)
        return np.where(LIMITS == 1, self.marks == np.inf, short)

    def chances(self, short: np.ndarray, whole: np.ndarray | float = 1.0) -> dict[str, float]:
        """The rule of `measures.rope`, from the chance that each limit falls short of its mark.

        `short` has the marks first. Any further axis holds disjoint events, of chance `whole`.
        """
        accept = np.maximum(short[3] - short[0], 0).sum()
        reject = (whole - short[1] + short[2]).sum()
        excludes = (whole - short[4] + short[5]).sum()
        if np.isnan(self.low):
            accept = reject = np.nan
        found = {
            "p_accept": accept,
            "p_reject": reject,
            "p_undecided": 1 - accept - reject,
            "p_excludes_null": np.nan if np.isnan(self.null) else excludes,
        }
        return {name: float(np.clip(value, 0, 1)) for name, value in found.items()}


@dataclass(frozen=True)
class Figures:
    """What a study of one size will find."""

    columns: Mapping[str, float]
    #: For each goal, the height of the saw-tooth near this size.
    teeth: Mapping[str, float] = field(default_factory=dict)
    #: For each goal, the counts at which a one-arm study's answer changes.
    critical: Mapping[str, tuple[int, ...]] = field(default_factory=dict)


class Study(ABC):
    question: Question
    #: What the result's account says of the design.
    details: Details
    #: The greatest size that can be worked out.
    most: int
    #: The size from which the prior no longer steers the answer.
    settled = 32.0
    whole_sizes = True

    @abstractmethod
    def figures(self, n: float) -> Figures: ...

    @property
    def facts(self) -> dict[str, float]:
        """The coords that say what was asked."""
        asked = self.question
        facts = {"rope_lower": asked.low, "rope_upper": asked.high, "null": asked.null}
        return {"ci_prob": asked.prob} | {name: v for name, v in facts.items() if not np.isnan(v)}

    def ceilings(self) -> Mapping[str, float]:
        """The chances in an endless study, where they are known."""
        return {}
