"""The words for each kind of result. A measure of `summary` brings its own."""

from importlib import import_module

from ..display.records import Records
from ..inputs.types import Result
from .base import Wording

#: The files that hold `WORDINGS`, by the kind that a result's account names.
_FILES = (
    "summaries",
    "intervals",
    "probabilities",
    "curves",
    "prediction",
    "classical",
    "questions",
    "planning",
)
WORDINGS: dict[str, Wording] = {
    kind: wording
    for file in _FILES
    for kind, wording in import_module(f".{file}", __name__).WORDINGS.items()
}
_PLAIN = Wording()


def wording_of(records: Records) -> Wording:
    return WORDINGS.get(records.kind, _PLAIN)


def read(result: Result) -> Records:
    return Records(
        result, lambda data, account: WORDINGS.get(account.kind, _PLAIN).viewed(data, account)
    )
