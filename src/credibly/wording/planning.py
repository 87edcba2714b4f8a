"""The assurance and the size of a study."""

from .base import Wording

WORDINGS: dict[str, Wording] = {}
