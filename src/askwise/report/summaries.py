"""Sentences and tables about a fit, an evaluation, an interview and a simulation."""

import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from askwise.errors import counted
lazy from askwise.evaluation.simulation import Simulation
lazy from askwise.interview.interview import Result
lazy from askwise.interview.stopping import REASONS

Rows = list[list[str]]
"""A table of texts, with its header first."""

_HEADINGS = {
    "rmse": "RMSE",
    "mae": "MAE",
    "auc": "AUC",
    "width": "interval width",
    "failure_rate": "failed",
    "gain_se": "±",
}
_FORMS = {
    "knowledge": ".3f",
    "gain": "+.3f",
    "gain_se": ".3f",
    "bias": "+.3f",
    "rmse": ".3f",
    "coverage": ".1%",
}
_FORMS |= {"questions": ".1f", "failure_rate": ".0%", "exposure": ".0%", "misclassified": ".1%"}
_FACTS = {
    "noise": " The noise has a standard deviation of {noise:.3g}.",
    "log_likelihood": " The log-likelihood is {log_likelihood:.2f}.",
    "ability_sd_se": "\nAbilities have the mean {ability_mean:.2f} and the standard deviation "
    "{ability_sd:.2f}.",
    "skills": "\nIt traces {skills:,} skills.",
    "r_hat": "\nKept {draws} draws, worth {effective_draws:.0f} independent ones. "
    "R-hat is {r_hat:.2f}; under 1.1 is good.",
}


def describe_fit(summary: dict[str, Any]) -> str:
    kind = "right/wrong" if summary["task"] == "binary" else summary["task"]
    if "model" in summary:
        how = f"Model {summary['model']}, {counted(summary['steps'], 'step')}"
    else:
        how = f"Rank {summary['rank']}, {counted(summary['sweeps'], 'sweep')}"
    text = (
        f"Fitted {summary['answers']:,} {kind} answers of {counted(summary['people'], 'person', 'people')} "
        f"to {counted(summary['items'], 'item')}.\n{how}, {summary['seconds']:.2f} s."
    )
    return text + "".join(sentence.format(**summary) for key, sentence in _FACTS.items() if summary.get(key))


def describe_evaluation(scores: pl.DataFrame, level: float) -> str:
    text = f"Measured on {counted(scores['rows'][0], 'held-out answer')}."
    if "auc_se" in scores.columns:
        text += " They are from people not seen in training, and ± is a standard error."
    if "coverage" in scores.columns:
        return f"{text} Coverage is the share inside their {100 * level:g}% intervals."
    return f"{text} Calibration error is the mean gap between predicted and actual rates."


def evaluation_table(scores: pl.DataFrame) -> Rows:
    def cell(name: str, value: float | None) -> str:
        if value is None:
            return "-"
        return f"{value:.1%}" if name in ("coverage", "accuracy") else f"{value:.{decimals(value)}f}"

    def with_error(row: dict[str, Any], name: str) -> str:
        error = row.get(f"{name}_se")
        return cell(name, row[name]) + ("" if error is None else f" ± {error:.4f}")

    measures = [name for name in scores.drop("model", "rows").columns if not name.endswith("_se")]
    header = ["model", *(_HEADINGS.get(name, name.replace("_", " ")) for name in measures)]
    return [
        header,
        *([row["model"], *(with_error(row, name) for name in measures)] for row in scores.to_dicts()),
    ]


def describe_result(result: Result, questions: int) -> str:
    after = f"after {counted(questions, 'question')}"
    text = (
        f"The interview ended {after}: {REASONS[result.ended]}."
        if result.ended
        else f"The interview stopped {after}."
    )
    text += f"\nThe {result.measure} is {result.value:.2f}"
    if result.standard_error is not None:
        text += f" ± {result.standard_error:.2f}, probably between {result.lower:.2f} and {result.upper:.2f}"
    if result.passed is not None:
        text += f". That is {'at or above' if result.passed else 'below'} the pass mark"
        text += "" if result.ended == "decision" else ", though not clearly"
    return f"{text}."


def describe_simulation(simulation: Simulation) -> str:
    facts = simulation.to_dict()
    text = f"{counted(facts['people'], 'person was', 'people were')} simulated. "
    if "gain" in facts:
        return text + "Knowledge is their true mean chance on the bank at the end, and gain how far it rose."
    endings = ", ".join(
        f"{count / facts['people']:.0%} by {reason}" for reason, count in facts["ended"].items()
    )
    return text + (
        f"Coverage is that of {100 * simulation.level:g}% intervals, and exposure that of the most "
        "asked item. "
        f"Under {simulation.policy}, {counted(facts['unused_items'], 'item')} of "
        f"{len(simulation.items):,} went "
        f"unasked, and tests ended {endings.replace('by exhausted', 'with no item left')}."
    )


def simulation_table(simulations: Sequence[Simulation]) -> Rows:
    """One policy by the true measure, or several side by side."""
    first, *others = simulations
    heading, rows = "policy", [(own.policy, own.overall) for own in simulations]
    if not others:
        heading, bands = f"true {first.measure}", first.bands.to_dicts()
        rows = [*((f"{band['truth']:.2f}", band) for band in bands), ("everyone", first.overall)]
    forms = {name: form for name, form in _FORMS.items() if first.overall.get(name) is not None}
    header = [heading, *(_HEADINGS.get(name, name) for name in forms)]
    return [
        header,
        *([label, *(format(row[name] or 0, form) for name, form in forms.items())] for label, row in rows),
    ]


def decimals(value: float) -> int:
    """Four decimals near 1, and as many digits on any other scale."""
    return 4 if value <= 0 else max(3 - math.floor(math.log10(value)), 0)
