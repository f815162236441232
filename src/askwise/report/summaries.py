"""Sentences and tables about a fit, an evaluation, an interview and a simulation."""

import math
from typing import Any

import polars as pl

from askwise.errors import counted
lazy from askwise.evaluation.simulation import Simulation
lazy from askwise.interview.interview import Result
lazy from askwise.interview.stopping import REASONS

Rows = list[list[str]]
"""A table of texts, with its header first."""

_HEADINGS = {"rmse": "RMSE", "mae": "MAE", "auc": "AUC", "width": "interval width", "failure_rate": "failed"}
_FACTS = {
    "noise": " The noise has a standard deviation of {noise:.3g}.",
    "log_likelihood": " The log-likelihood is {log_likelihood:.2f}.",
    "ability_sd_se": "\nAbilities have the mean {ability_mean:.2f} and the standard deviation "
    "{ability_sd:.2f}.",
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
    if "coverage" in scores.columns:
        return f"{text} Coverage is the share inside their {100 * level:g}% intervals."
    return f"{text} Calibration error is the mean gap between predicted and actual rates."


def evaluation_table(scores: pl.DataFrame) -> Rows:
    def cell(name: str, value: float | None) -> str:
        if value is None:
            return "-"
        return f"{value:.1%}" if name in ("coverage", "accuracy") else f"{value:.{decimals(value)}f}"

    measures = scores.drop("model", "rows").columns
    header = ["model", *(_HEADINGS.get(name, name.replace("_", " ")) for name in measures)]
    return [
        header,
        *([row["model"], *(cell(name, row[name]) for name in measures)] for row in scores.to_dicts()),
    ]


def describe_result(result: Result, questions: int) -> str:
    ending = (
        f"ended after {counted(questions, 'question')}: {REASONS[result.ended]}"
        if result.ended
        else f"stopped after {counted(questions, 'question')}"
    )
    verdict = (
        ""
        if result.passed is None
        else f" That is {'at or above' if result.passed else 'below'} the pass mark"
    )
    if verdict:
        verdict += "." if result.ended == "decision" else ", though not clearly."
    return (
        f"The interview {ending}.\nThe {result.measure} is {result.value:.2f} ± {result.standard_error:.2f}, "
        f"probably between {result.lower:.2f} and {result.upper:.2f}.{verdict}"
    )


def describe_simulation(simulation: Simulation) -> str:
    facts = simulation.to_dict()
    endings = ", ".join(
        f"{count / facts['people']:.0%} by {reason}" for reason, count in facts["ended"].items()
    )
    return (
        f"{counted(facts['people'], 'simulated person', 'simulated people')} answered as the model says, "
        "under "
        f"{simulation.policy}. Coverage is that of {100 * simulation.level:g}% intervals, and exposure "
        "that of "
        f"the most asked item. {counted(facts['unused_items'], 'item')} of {len(simulation.items):,} "
        "went unasked. "
        f"Tests ended {endings.replace('by exhausted', 'with no item left')}."
    )


def simulation_table(simulation: Simulation) -> Rows:
    forms = {
        "bias": "+.3f",
        "rmse": ".3f",
        "coverage": ".1%",
        "questions": ".1f",
        "failure_rate": ".0%",
        "exposure": ".0%",
        "misclassified": ".1%",
    }
    forms = {name: form for name, form in forms.items() if simulation.overall.get(name) is not None}
    rows = [(f"{band['truth']:.2f}", band) for band in simulation.bands.to_dicts()] + [
        ("everyone", simulation.overall)
    ]
    header = [f"true {simulation.measure}", *(_HEADINGS.get(name, name) for name in forms)]
    return [
        header,
        *([label, *(format(row[name], form) for name, form in forms.items())] for label, row in rows),
    ]


def decimals(value: float) -> int:
    """Four decimals near 1, and as many digits on any other scale."""
    return 4 if value <= 0 else max(3 - math.floor(math.log10(value)), 0)
