"""The `credibly` command. Nothing heavy is imported until the arguments have been parsed."""

import atexit
import gc
import logging
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from ..messages import OPTIONS
from .parser import parse

#: What a shell reports for a command that a signal ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141
#: The option for each keyword that the library's messages name.
_OPTIONS = {
    "ci_prob": "--prob",
    "ci_kind": "--ci-kind",
    "rope": "--rope",
    "null": "--null",
    "threshold": "--threshold",
    "coords": "--coord",
    "var_names": "--var",
    "circular": "--circular",
    "labels": "--rename",
    "label": "--label",
    "figsize": "--size",
    "columns": "--columns",
    "digits": "--digits",
    "skipna": "--skipna",
    "extra": "--extra",
    "mc_error": "--mc-error",
    "diagnostics": "--no-diagnostics",
    "burn_in": "--burn-in",
    "weights": "--weights",
    "log_weights": "--log-weights",
    "chain": "--chain",
    "draw": "--draw",
    "dims": "--dims",
    "log_likelihood": "--log-likelihood",
    "log_prior": "--log-prior",
    "posterior_predictive": "--posterior-predictive",
    "predictions": "--predictions",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = parse(sys.argv[1:] if argv is None else argv)
    if argv is None:
        # The process is ours. Sweeping the imported modules for garbage costs a quarter of a run.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    spelling = OPTIONS.set(_OPTIONS)
    try:
        from . import commands

        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            getattr(commands, options.command)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        logging.getLogger("asyncio").disabled = True  # It would list Zarr's unfinished reads.
        _say("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return _PIPE_CLOSED
    except Exception as error:
        if options.traceback:
            raise
        expected = isinstance(error, ValueError | TypeError | OSError | ImportError)
        _say(f"error: {error}" if expected else f"error: {error!r}. --traceback shows where.")
        return 1
    finally:
        OPTIONS.reset(spelling)
    return 0


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    _say(f"warning: {message}")


def _say(message: str) -> None:
    print("credibly:", re.sub(r"\s*\n\s*", " ", message), file=sys.stderr)


def _drop_output() -> None:
    """Python flushes stdout again on exit, and would complain of the closed pipe."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
