"""Closed-form models, conjugate and classical, and posteriors on a grid."""
