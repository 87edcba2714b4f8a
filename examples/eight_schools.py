"""Summarise a trace that ArviZ ships."""

from arviz_base import load_arviz_data

import credibly as cr

trace = load_arviz_data("non_centered_eight")
print(cr.table(trace, var_names=["mu", "tau", "theta"], rope={"mu": (-1, 1), "theta": (-1, 1)}))
