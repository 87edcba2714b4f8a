"""From any input to labelled results, through one mapper that knows no statistic."""
