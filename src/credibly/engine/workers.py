"""Threads, and the progress bar."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Each thread holds a block and its sorted copies; this many keep them all under 100 MB.
_MOST_BY_DEFAULT = 8
_QUIET_SECONDS = 2.0
_limit: int | None = None


def set_threads(count: int | None) -> None:
    """Use at most `count` threads. None restores the default.

    The default is the environment's CREDIBLY_NUM_THREADS, else its NUMBA_NUM_THREADS, else the
    cores that this process may use, up to eight.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.set_threads(1)
    >>> cr.set_threads(None)
    """
    global _limit
    if count is not None and (not isinstance(count, int) or count < 1):
        raise ValueError(f"The number of threads must be 1 or more, or None; got {count!r}.")
    _limit = count


def thread_count() -> int:
    from numba import config

    setting = os.environ.get("CREDIBLY_NUM_THREADS", "").strip()
    if setting and not (setting.isdecimal() and int(setting)):
        raise ValueError(f"CREDIBLY_NUM_THREADS must be 1 or more, got {setting!r}.")
    return _limit or int(setting or min(config.NUMBA_NUM_THREADS, _MOST_BY_DEFAULT))


def run_all(
    work: Callable[[T], R], items: Sequence[T], between: Callable[[], None] = lambda: None
) -> list[R]:
    """Work through the items on fresh threads, since a pool would not survive a fork.

    The calling thread works too, and calls `between` after each item; so Ctrl-C is seen at once.
    """
    pending = list(enumerate(items))[::-1]
    done: dict[int, R] = {}
    failures: list[BaseException] = []

    def drain(after: Callable[[], None] = lambda: None) -> None:
        try:
            while True:
                try:
                    place, item = pending.pop()
                except IndexError:
                    return
                done[place] = work(item)
                after()
        except BaseException as error:
            pending.clear()
            failures.append(error)

    helpers = [threading.Thread(target=drain) for _ in range(min(thread_count(), len(items)) - 1)]
    for helper in helpers:
        helper.start()
    drain(between)
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
    return [done[place] for place in range(len(items))]


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


class Progress:
    """A bar that appears after two seconds, in a terminal or a notebook only."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.computed = 0
        self._prepared = 0.0
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    def prepare(self, rows: float) -> None:
        """Count the regrouping of a file's rows, which is about half of their work."""
        self._prepared += rows
        self.show()

    def show(self) -> None:
        done = max(self.computed, (self.computed + self._prepared) / 2)
        if self._bar is None:
            if time.monotonic() < self._due or done >= self.total:
                return
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Without ipywidgets, tqdm says so and uses text.
                from tqdm.auto import tqdm
            self._bar = tqdm(
                total=self.total,
                initial=done,
                leave=False,
                disable=False if in_notebook() else None,
                bar_format="credibly {percentage:3.0f}%|{bar}| {remaining} left",
            )
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
