"""The names that mean something to us in a user's Dataset."""

#: Coords along the draws, which stay with them through selection and arithmetic.
GRID_WEIGHT = "grid_weight"  # The probability of each point of a grid.
DRAW_WEIGHT = "draw_weight"  # Weights that came with the draws, and always apply.
FRAME_ROW = "frame_row"  # The row of the table that each draw came from.
FRAME_LABEL = "frame_label"  # That row's label in the index of a Series or DataFrame.
DIVERGING = "diverging"
AT_MAX_DEPTH = "reached_max_treedepth"

#: The attribute that marks a result of ours, and says of what kind it is.
KIND = "credibly"

#: The group of a prediction that takes the estimates for the truth.
PLUG_IN = "plug_in_predictive"

#: Values of the attribute `inference_method` whose draws are no Markov chains.
NOT_MCMC = ("variational", "pathfinder", "laplace", "fixed_param", "nested", "importance")
