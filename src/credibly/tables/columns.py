"""Every column that a result can have: its header, how it is written, and what it means."""

from typing import NamedTuple


class Spec(NamedTuple):
    header: str
    style: str
    meaning: str = ""


#: `interval` and `rope` each stand for two columns of a result, as do the `*_interval` ones.
SPECS = {
    "mean": Spec("Mean", "estimate", "{of} mean"),
    "sd": Spec("SD", "estimate", "{of} standard deviation"),
    "median": Spec("Median", "estimate", "{of} median"),
    "mode": Spec("Mode", "estimate", "most probable value"),
    "estimate": Spec("Estimate", "estimate"),
    "se": Spec("SE", "error", "standard error"),
    "interval": Spec("{interval}", "interval"),
    "mass": Spec("Mass", "probability", "probability in each segment"),
    "pd": Spec("pd", "probability", "probability of direction, the larger of the probabilities above and below {null}"),
    "null": Spec("Null", "given"),
    "threshold": Spec("Threshold", "given"),
    "p_greater": Spec("P(> {threshold})", "probability", "{of} probability of exceeding {threshold}"),
    "probability": Spec("Probability", "probability"),
    "p_below": Spec("P(< null)", "probability"),
    "p_equal": Spec("P(= null)", "probability"),
    "p_above": Spec("P(> null)", "probability"),
    "rope": Spec("ROPE", "interval"),
    "p_below_rope": Spec("% below ROPE", "percent", "share of the whole {of} below the ROPE"),
    "p_rope": Spec("% in ROPE", "percent", "share of the whole {of} inside the ROPE"),
    "p_above_rope": Spec("% above ROPE", "percent", "share of the whole {of} above the ROPE"),
    "ci_inside": Spec("% of interval in ROPE", "percent", "share of the interval's mass inside the ROPE"),
    "decision": Spec("Decision", "text", "accept (practically equivalent) if the interval lies inside the ROPE, reject if it lies outside, else undecided"),
    "decision_changes": Spec("Depends on prior", "yes", "whether the decision, or without a ROPE whether the interval excludes the null, differs between the priors"),
    "pareto_k": Spec("Pareto k", "two", "reliability of the reweighting, which should be below 0.7"),
    "ess_bulk": Spec("ESS", "count", "{ess}"),
    "ess_tail": Spec("Tail ESS", "count", "effective sample size of the 5% and 95% quantiles"),
    "r_hat": Spec("R-hat", "r_hat", "rank-normalised split R-hat"),
    "mcse_mean": Spec("MCSE", "error", "Monte Carlo standard error of the mean"),
    "mcse_lower": Spec("MCSE lower", "error", "Monte Carlo standard error of the lower limit"),
    "mcse_upper": Spec("MCSE upper", "error", "Monte Carlo standard error of the upper limit"),
    "mcse_pd": Spec("MCSE pd", "error", "Monte Carlo standard error of pd"),
    "mcse_p_rope": Spec("MCSE ROPE", "error", "Monte Carlo standard error of the probability in the ROPE"),
    "decision_stability": Spec("Stability", "two", "chance that a rerun of this length decides the same"),
    "notes": Spec("Notes", "text"),
    "eti_interval": Spec("{level} ETI", "interval", "equal-tailed interval"),
    "eti_width": Spec("ETI width", "estimate"),
    "eti_holds_mode": Spec("Mode in ETI", "yes"),
    "hdi_interval": Spec("{level} HDI", "interval", "highest density interval"),
    "hdi_width": Spec("HDI width", "estimate"),
    "hdi_holds_mode": Spec("Mode in HDI", "yes"),
    "hdi_shorter_by": Spec("HDI shorter by (%)", "percent"),
    "plug_in_interval": Spec("Plug-in", "interval", "the interval if the parameters were known to equal their estimates"),
    "variance": Spec("Variance", "ratio", "variance of a new observation"),
    "parameter_variance": Spec("Parameters", "ratio", "the part due to uncertainty about the parameters"),
    "noise_variance": Spec("Noise", "ratio", "the part due to observation noise"),
    "parameter_share": Spec("% parameters", "percent"),
    "observed": Spec("Observed", "share", "share of the {outcomes} inside their {interval}"),
    "expected": Spec("Expected", "share", "share that the model expects, which for counts exceeds the level"),
    "n": Spec("n", "count", "number of outcomes"),
    "coverage": Spec("Coverage", "probability", "exact share of repeated experiments in which the interval covers"),
    "bayes_factor": Spec("BF10", "bayes_factor", "Bayes factor in favour of an effect; > or < marks a bound, where too few draws lie near the null"),
    "test_statistic": Spec("Statistic", "ratio", "z, t or, for the exact test, the count"),
    "p_value": Spec("p", "probability", "{p_value}"),
    "excludes_null": Spec("Excludes {null}", "yes"),
    "result": Spec("Result", "text"),
    "likelihood_ratio": Spec("LR", "ratio", "likelihood ratio of this result"),
    "true_positives": Spec("True +", "count", "expected counts, of {population} people, among those whose earlier results were the same"),
    "false_positives": Spec("False +", "count"),
    "false_negatives": Spec("False −", "count"),
    "true_negatives": Spec("True −", "count"),
}  # fmt: skip

#: The columns of a paper's table, where a result has more than a page can hold.
USUAL = {
    "summary": "median interval pd p_greater p_rope decision decision_stability ess_bulk r_hat",
    "sensitivity": "median interval pd p_greater p_rope decision pareto_k decision_changes",
    "models": "median interval decision",
    "comparison": "estimate interval excludes_null p_greater p_value",
    "compare_intervals": "eti_interval hdi_interval hdi_shorter_by eti_holds_mode hdi_holds_mode",
    "screening": "result likelihood_ratio probability true_positives false_positives false_negatives true_negatives",
}  # fmt: skip

ALIASES = {"ci": "interval", "hdi": "interval", "eti": "interval", "ess": "ess_bulk"}
KEY_HEADERS = {"ci_prob": "Level", "rate": "True rate"}
