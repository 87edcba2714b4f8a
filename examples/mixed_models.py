"""Nested mixed models side by side. Writes the parts that paper.tex sets, and a Word table.

Data: Grunfeld's investment data for 11 US firms, 1935 to 1954, as statsmodels ships them.
"""

from pathlib import Path

import bambi as bmb
import numpy as np
from statsmodels.datasets import grunfeld

import credibly as cr

firms = grunfeld.load_pandas().data
firms[["invest", "value", "capital"]] = np.log(firms[["invest", "value", "capital"]])

models = {
    "Value": bmb.Model("invest ~ value + (1|firm)", firms, noncentered=False),
    "Value and capital": bmb.Model("invest ~ value + capital + (1|firm)", firms, noncentered=False),
}
fits = {}
for name, model in models.items():
    fits[name] = model.fit(1500, chains=2, cores=1, tune=500, random_seed=1, progressbar=False)
    model.compute_log_likelihood(fits[name])

labels = {"value": "Log market value", "capital": "Log capital stock"}
table = cr.regression_table(fits, models, labels=labels, caption="Log gross investment.")
table.save("table.tex")
table.save("table.docx")
forest = cr.plot_forest(fits, var_names=list(labels), labels=labels, xlabel="Slope")
cr.save_figure(forest, "figure.pdf")
slopes = {variable: f"the slope of {label.lower()}" for variable, label in labels.items()}
text = cr.report(fits[name], model=model, var_names=list(slopes), labels=slopes, format="latex")
Path("results.tex").write_text(text, "utf-8")
print(table)
