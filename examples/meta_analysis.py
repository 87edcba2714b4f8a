"""A random-effects meta-analysis. Writes the parts that paper.tex sets, and a Word table.

Data: smoking and lung cancer in eight Chinese cities (Liu 1992), as statsmodels ships them.
"""

from pathlib import Path

import numpy as np
import pymc as pm
from statsmodels.datasets import china_smoking

import credibly as cr

counts = china_smoking.load_pandas().data.rename({"Nanjng": "Nanjing"})
log_odds_ratio = np.log(counts) @ [1, -1, -1, 1]
error = np.sqrt((1 / counts).sum(axis=1))

with pm.Model(coords={"city": counts.index}) as model:
    mu = pm.Normal("mu", 0, 2)
    tau = pm.HalfNormal("tau", 0.5)
    z = pm.Normal("z", dims="city")
    theta = pm.Deterministic("theta", mu + tau * z, dims="city")
    pm.Normal("y", theta, error.to_numpy(), observed=log_odds_ratio, dims="city")
    trace = pm.sample(chains=2, cores=1, target_accept=0.99, random_seed=1, progressbar=False)

labels = {"mu": "Pooled odds ratio", "theta": "Odds ratio", "tau": "SD of the log odds ratios"}
table = cr.regression_table(
    trace,
    model,
    exponentiate=["theta", "mu"],
    sections={"Cities": "theta", "All cities": ["mu", "tau"]},
    labels=labels,
    caption="Lung cancer in smokers, against non-smokers.",
)
table.save("table.tex")
table.save("table.docx")
forest = cr.plot_forest(
    trace,
    var_names=["theta", "mu"],
    transform=np.exp,
    observed=log_odds_ratio,
    se=error,
    pooled="mu",
    prediction=("mu", "tau"),
    group_rows=True,
    labels={"theta": "Cities", "mu": "Pooled"},
    xlabel="Odds ratio",
)
cr.save_figure(forest, "figure.pdf")
pooled = {"var_names": "mu", "transform": np.exp, "labels": {"mu": "the pooled odds ratio"}}
text = cr.report(trace, model=model, format="latex", **pooled)
Path("results.tex").write_text(text, "utf-8")
print(table)
