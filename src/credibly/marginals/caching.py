"""A cached property that lets threads work at once."""

import functools
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    def cached_property(function: Callable[..., Any]) -> Any:
        """Python 3.11 holds one lock for all instances, so blocks would be sorted in turns."""
        found = functools.cached_property(function)
        found.lock = nullcontext()
        return found


__all__ = ["cached_property"]
