"""The public statistics, each stated once against the marginal interface."""
