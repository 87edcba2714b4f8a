"""From a PyMC model to a table, a figure and prose, written to the current folder."""

from pathlib import Path

import numpy as np
import pymc as pm

import credibly as cr

# Simulated: responders in the control and the treated arm at four sites.
sites = ["Boston", "São Paulo", "Leeds", "Ōsaka"]
patients = np.array([[400], [2500], [120], [60]])
responders = np.array([[122, 181], [760, 768], [33, 49], [19, 21]])

with pm.Model(coords={"site": sites, "arm": ["control", "treated"]}) as model:
    baseline = pm.Normal("baseline", 0, 1.5, dims="site")
    effect = pm.Normal("effect", 0, 0.5, dims="site")
    log_odds = baseline[:, None] + effect[:, None] * np.array([0, 1])
    pm.Binomial("y", patients, logit_p=log_odds, observed=responders, dims=("site", "arm"))
    trace = pm.sample(chains=4, random_seed=1, progressbar=False)

asked = {"var_names": "effect", "rope": (-0.18, 0.18)}
table = cr.table(trace, caption="Treatment effect by site (log odds ratio).", **asked)
table.save("effects.tex")
cr.save_figure(cr.plot_forest(trace, **asked), "effects.png")
Path("results.md").write_text(cr.report(trace, model=model, format="markdown", **asked), "utf-8")
print(table)
