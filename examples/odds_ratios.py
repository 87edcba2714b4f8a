"""A logistic model: odds ratios and marginal means. Writes the parts that paper.tex sets.

Data: the American National Election Study of 1996, as statsmodels ships it.
"""

from pathlib import Path

import bambi as bmb
import numpy as np
import pandas as pd
from statsmodels.datasets import anes96

import credibly as cr

voters = anes96.load_pandas().data
voters["decades"] = voters["age"] / 10
voters["education"] = pd.cut(voters["educ"], [0, 3, 5, 7], labels=["school", "college", "degree"])

model = bmb.Model("vote ~ selfLR + decades + education", voters, family="bernoulli")
trace = model.fit(chains=2, cores=1, tune=500, random_seed=1, progressbar=False)

labels = {"selfLR": "Conservatism (1 to 7)", "education": "Education"}
odds = cr.regression_table(
    trace,
    model,
    exponentiate=True,
    labels=labels | {"decades": "Age (decades)"},
    caption="Odds of an expected vote for Dole, not Clinton.",
)
odds.save("table.docx")

means = cr.marginal_means(trace, model, ["selfLR", "education"])
labels |= {"p": "Probability of a vote for Dole"}
cr.save_figure(cr.plot_curve(means, x="selfLR", by="education", labels=labels), "figure.pdf")
moderates = cr.table(
    means,
    coords={"selfLR": 4},
    columns=["median", "interval"],
    ci_kind="eti",
    labels={f"p[4, {level}]": level for level in voters["education"].unique()},
    headers={"parameter": "Education", "median": "Probability"},
    caption="Votes for Dole at a conservatism of 4, averaged over the voters' ages.",
)
moderates.save("means.docx")
Path("table.tex").write_text(odds.to_latex() + moderates.to_latex(), "utf-8")
step = {"selfLR": "the odds ratio for a step of conservatism"}
text = cr.report(
    trace, model=model, var_names="selfLR", transform=np.exp, labels=step, format="latex"
)
Path("results.tex").write_text(text, "utf-8")
print(odds, moderates, sep="\n\n")
