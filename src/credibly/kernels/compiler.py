"""How kernels are compiled: cached, free of the GIL, and announced once a process."""

import gc
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event

#: Numba's cache sees a change in a kernel's own file, but not in those that it uses. After an
#: upgrade it would run old machine code, so the cached names carry a hash of all the files.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


class _Watcher(event.Listener):
    """Numba sends this event only when the cache has no answer, and under its compiler's lock."""

    def __init__(self) -> None:
        self.announced = False
        self.paused_for: Any = None

    def on_start(self, event: Any) -> None:
        # Every library's compiling comes by here, and PyTensor's functions have no module.
        if not str(event.data["dispatcher"].py_func.__module__).startswith(__package__):
            return
        if not self.announced:
            self.announced = True
            print("credibly: compiling some kernels on their first use.", file=sys.stderr)
        if gc.isenabled():  # Compiling sets off its passes over all that is imported.
            gc.disable()
            self.paused_for = event.data

    def on_end(self, event: Any) -> None:
        if event.data is self.paused_for:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _Watcher())


def kernel(
    *signatures: Any, sums: bool = False, inner: bool = False, allocates: bool = False
) -> Callable[[Callable[..., Any]], Any]:
    """Compile a loop. `sums` lets additions be reordered, and keeps NaN and inf as they are.

    Only other kernels may call an `inner` one, and only one that `allocates` may make arrays.
    What a kernel does without, it need not compile.
    """

    def compiled(function: Callable[..., Any]) -> Any:
        function.__qualname__ = f"{function.__name__}_{_SOURCES:08x}"
        options: dict[str, Any] = {
            "nogil": True,
            "error_model": "numpy",
            "no_cfunc_wrapper": True,
            "no_cpython_wrapper": inner,
            "no_rewrites": not allocates,
            "_nrt": allocates,
            "fastmath": {"reassoc", "contract"} if sums else False,
        }
        jit: Any = numba.njit
        try:
            return jit(list(signatures) or None, cache=not inner, **options)(function)
        except RuntimeError:  # No folder is writable, not even the user's cache.
            return jit(list(signatures) or None, **options)(function)

    return compiled


@cache
def kernel_for_draws(function: Callable[..., Any], dtype: np.dtype, *others: Any) -> Any:
    """One kernel serves every layout of its first argument, and compiles when its type is met."""
    draws = numba.types.Array(numba.from_dtype(dtype), 2, "A", readonly=True)
    return kernel((draws, *others))(function)
