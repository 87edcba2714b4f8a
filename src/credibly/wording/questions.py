"""Hypotheses, the best arm and bands."""

from .base import Wording

WORDINGS: dict[str, Wording] = {}
