"""26 of 40 seeds germinate. Is the rate above one half, and does it depend on whom you ask?"""

import credibly as cr

priors = {"flat": (1, 1), "mild": (2, 2), "sceptical": (4, 16)}
lots = {name: cr.beta_binomial(26, 40, prior) for name, prior in priors.items()}

print(cr.table(cr.sensitivity(lots, null=0.5, ci_kind="eti")))
print(cr.report(cr.compare(lots["mild"], ci_kind="eti", alternative="greater")))
print(cr.table(cr.long_run_coverage(40, [0.5, 0.65], "wald")))
cr.save_figure(cr.plot_comparison(lots, ci_kind="eti"), "seed_lot.png")
