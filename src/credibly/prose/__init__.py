"""Sentences that claim no more than a result licenses."""
