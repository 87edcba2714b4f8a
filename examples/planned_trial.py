"""In a pilot, 12 of 40 controls and 22 of 40 treated patients recovered. Plan the trial."""

import credibly as cr

pilot = cr.beta_binomial([12, 22], [40, 40])
negligible = (-0.05, 0.05)

plan = cr.assurance("two-arm binomial", [50, 100, 200, 400, 800], pilot, rope=negligible)
print(cr.table(plan))
print(cr.report(cr.sample_size("two-arm binomial", pilot, "reject", power=0.8, rope=negligible)))
