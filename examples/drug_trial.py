"""15 of 20 patients respond. Is the rate above 65%, and what of the next 20?"""

import credibly as cr

trial = cr.beta_binomial(successes=15, trials=20)

print(cr.report(trial, null=0.5, threshold=0.65, rope=(0.45, 0.65)))
print(cr.table(cr.compare_intervals(trial)))
print(cr.table(cr.predictive_spread(trial, n_new=20)))
