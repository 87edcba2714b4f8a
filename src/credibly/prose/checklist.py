"""What a full report still lacks, and the call that supplies each part."""

from collections.abc import Iterator

from ..display.records import Records
from ..inputs.bambi import is_bambi_model
from .methods import Setting


def what_is_lacking(records: Records, setting: Setting, methods: str, given: set[str]) -> list[str]:
    """`methods` is the methods paragraph, and `given` names the report's further parts."""
    lacking = [f"{topic}: {remedy}" for topic, remedy in _lacking(records, setting, methods, given)]
    if not lacking:
        return [
            "Checklist: the report covers the model, priors, computation, checks, decisions, "
            "sensitivity and reproducibility."
        ]
    return ["Checklist: a full report still needs the following.", *lacking]


def _lacking(
    records: Records, setting: Setting, methods: str, given: set[str]
) -> Iterator[tuple[str, str]]:
    if "[missing: the model]" in methods:
        yield (
            "Model",
            "say what was fitted, with report(model=...), in words or as the PyMC or Bambi model.",
        )
    if "[missing: the data]" in methods:
        yield "Data", "say what was observed, with report(observations=...)."
    if "[missing: the prior]" in methods:
        yield "Priors", "state them, with report(prior=...) or report(model=model)."
    if "[missing: the algorithm]" in methods:
        yield (
            "Computation",
            'name the algorithm, as in trace.posterior.attrs["inference_method"] = "variational".',
        )
    elif any(
        f"[missing: {what}]" in methods
        for what in ("the sampler", "version", "not recorded", "not computed")
    ):
        yield (
            "Computation",
            "name the sampler and its diagnostics: pass a whole trace that has its sample_stats "
            "and the attributes inference_library and inference_library_version.",
        )
    if records.troubles or any(
        {"not converged", "few draws"} & set(notes) for notes in records.notes
    ):
        yield (
            "Computation",
            "the sampling has faults, which are noted above. Mend them, and sample again.",
        )
    model = ", model=model" if is_bambi_model(setting.model) else ""
    if "coverage" not in given:
        yield (
            "Checks",
            "show that the model predicts its data, with "
            f"report(coverage=predictive_coverage(trace, loo=True{model})).",
        )
    if "decision" not in records:
        yield (
            "Decisions",
            "say which effects are too small to matter, with report(rope=(low, high)).",
        )
    elif not setting.rope_justification:
        yield (
            "Decisions",
            "say where the ends of the ROPE come from, with report(rope_justification=...).",
        )
    if "sensitivity" not in given:
        call = f"sensitivity(trace{model}{', rope=rope' if 'decision' in records else ''})"
        yield (
            "Sensitivity",
            f"show how much is the prior, with report(sensitivity={call}).",
        )
    if not setting.reproducibility:
        yield (
            "Reproducibility",
            "give the seed, and where the code and data are, with report(reproducibility=...).",
        )
