"""The warning and the errors that every layer raises."""

import difflib
import sys
import warnings
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from pathlib import Path
from types import FrameType, MappingProxyType

_PACKAGE = str(Path(__file__).parent)
#: The option that stands for each keyword, while the command line runs.
OPTIONS: ContextVar[Mapping[str, str]] = ContextVar("options", default=MappingProxyType({}))


class CrediblyWarning(UserWarning):
    """Something that a reader of the result must know."""


class UnknownNameError(KeyError, ValueError):
    """A variable, label, group or option that does not exist."""

    def __str__(self) -> str:
        # KeyError would print the message in quotes.
        return str(self.args[0])


def warn(message: str) -> None:
    """Warn at the line of the user's code that called us."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, CrediblyWarning, stacklevel=level)


def spelt(keyword: str, example: str | None = None) -> str:
    """A keyword as the user would write it: in Python, or as an option of the command line."""
    options = OPTIONS.get()
    if keyword not in options:
        return f"`{keyword}`" if example is None else f"{keyword}={example}"
    if example in (None, "True"):
        return options[keyword]
    return f"{options[keyword]} {str(example).strip('[]')}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(what: str, name: object, known: Iterable[object]) -> UnknownNameError:
    """The error for a misspelt name, with the nearest one that exists."""
    by_folded = {str(option).casefold(): str(option) for option in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    choices = f" Choose from {listed(by_folded.values(), 12)}." if by_folded else ""
    return UnknownNameError(f"Unknown {what} {str(name)!r}.{hint}{choices}")


def choice(what: str, value: object, options: Iterable[str]) -> str:
    """One of a few lower-case words, given in any letter case."""
    options = tuple(options)
    if str(value).lower() not in options:
        raise unknown(what, value, options)
    return str(value).lower()
