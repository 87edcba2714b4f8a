"""Warn once a call about missing draws and too few draws."""

from collections.abc import Hashable

import numpy as np

from ..messages import listed, spelt, warn


def caution(draws_by_name: list[tuple[Hashable, np.ndarray]], enough: int) -> None:
    """A row that rests on no draws had NaN among them."""
    if names := [name for name, draws in draws_by_name if (draws == 0).any()]:
        warn(
            f"NaN among the draws of {listed(names)}: those results are NaN. "
            f"Pass {spelt('skipna', 'True')} to use the other draws, if there are any."
        )
    few = {name: draws[(draws > 0) & (draws < enough)] for name, draws in draws_by_name}
    if few := {name: draws.min() for name, draws in few.items() if len(draws)}:
        warn(
            f"Too few draws of {listed(few)}: the result rests on {min(few.values()):.0f}, and "
            f"needs {enough} or more to be trusted. Sample for longer."
        )
