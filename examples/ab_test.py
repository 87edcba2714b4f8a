"""Three checkout pages, from counts to a decision. Which should go live, and what is at stake?"""

import xarray as xr

import credibly as cr

pages = {"page": ["current", "short form", "one click"]}
visitors = xr.DataArray([5012, 4987, 5040], pages)
orders = xr.DataArray([401, 428, 489], pages)

test = cr.beta_binomial(orders, visitors)
print(cr.report(cr.best(test, margin=0.002)))

# A lift of under 2% either way would not repay the change.
lift = cr.contrast(test, reference="current", op="lift")
print(cr.table(lift, rope=(-0.02, 0.02)))
