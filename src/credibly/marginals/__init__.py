"""One interface to a batch of one-dimensional posteriors, whatever form they come in."""
