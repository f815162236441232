"""Sentences and tables that the terminal and the page share."""

import math
from typing import TYPE_CHECKING, Any

import polars as pl

from askwise.errors import counted

if TYPE_CHECKING:
    from askwise.evaluation.comparison import Comparison

Rows = list[list[str]]
"""A table of texts, with its header first."""

_CLEAR = 2  # standard errors that make a difference more than chance
_HEADINGS = {"rmse": "RMSE", "mae": "MAE", "auc": "AUC", "width": "interval width"}


def describe_fit(summary: dict[str, Any]) -> str:
    kind = "right/wrong" if summary["task"] == "binary" else summary["task"]
    noise = f" The noise has a standard deviation of {summary['noise']:.3g}." if "noise" in summary else ""
    chain = ""
    if "r_hat" in summary:
        chain = (
            f"\nKept {summary['draws']} draws, worth {summary['effective_draws']:.0f} independent ones. "
            f"R-hat is {summary['r_hat']:.2f}; under 1.1 is good."
        )
    return (
        f"Fitted {summary['answers']:,} {kind} answers of {counted(summary['people'], 'person', 'people')} "
        f"to {counted(summary['items'], 'item')}.\n"
        f"Rank {summary['rank']}, {counted(summary['sweeps'], 'sweep')}, {summary['seconds']:.2f} s."
        f"{noise}{chain}"
    )


def describe_evaluation(scores: pl.DataFrame, level: float) -> str:
    text = f"Measured on {counted(scores['rows'][0], 'held-out answer')}."
    if "coverage" in scores.columns:
        return f"{text} Coverage is the share inside their {100 * level:g}% intervals."
    return f"{text} Calibration error is the mean gap between predicted and actual rates."


def evaluation_table(scores: pl.DataFrame) -> Rows:
    def cell(name: str, value: float | None) -> str:
        if value is None:
            return "-"
        return f"{value:.1%}" if name in ("coverage", "accuracy") else f"{value:.{_decimals(value)}f}"

    measures = scores.drop("model", "rows").columns
    header = ["model", *(_HEADINGS.get(name, name.replace("_", " ")) for name in measures)]
    return [
        header,
        *([row["model"], *(cell(name, row[name]) for name in measures)] for row in scores.to_dicts()),
    ]


def describe_method(comparison: "Comparison") -> str:
    text = (
        f"{comparison.people:,} people in {comparison.folds} folds, and {comparison.items:,} items. "
        "A quarter of each person's items were never asked, and score the predictions. A policy could ask "
        f"only the rest of what that person had answered: {comparison.choice:g} items for the median person."
    )
    if comparison.exhausted:
        text += f" {comparison.exhausted:.0%} of people were asked all of those, and keep their last error."
    return text


def comparison_tables(comparison: "Comparison") -> dict[str, Rows]:
    """By title: the error against the length, and the standing after the last question."""
    last, binary = comparison.questions, comparison.task == "binary"
    lengths = sorted({round(last * quarter / 4) for quarter in range(5)})
    digits = _decimals(comparison.curves["error"][0])

    def gap(row: dict[str, Any]) -> str:
        if row["policy"] == "random":
            return ""
        return f"{row['difference']:+.{digits}f} ± {row['paired_standard_error']:.{digits}f}"

    errors, gaps = ([["questions", *map(str, columns)]] for columns in (lengths, lengths[1:]))
    standing = [["policy", comparison.metric, *["failed"] * binary, "questions to match random"]]
    for result in comparison.results.to_dicts():
        name, needed = result["policy"], result["questions_to_match_random"]
        curve = comparison.curves.filter(pl.col("questions").is_in(lengths), policy=name).to_dicts()
        errors.append([name, *(f"{row['error']:.{digits}f}" for row in curve)])
        gaps += [[name, *map(gap, curve[1:])]] * (name != "random")
        failed = [f"{result['failure_rate']:.0%}"] if binary else []
        standing.append([name, errors[-1][-1], *failed, f"over {last}" if needed is None else str(needed)])
    tables = {
        f"Held-out {comparison.metric} (lower is better)": errors,
        "Difference from random ± paired standard error": gaps,
        f"After {counted(last, 'question')}": standing,
    }
    return {title: rows for title, rows in tables.items() if len(rows) > 1}


def describe_findings(comparison: "Comparison") -> str:
    random, *others = comparison.results.to_dicts()
    better = [row for row in others if row["difference"] < -_CLEAR * row["paired_standard_error"]]
    if not better and comparison.exhausted > 0.5:
        return (
            "Most people were asked everything, so the policies end alike. Compare them on fewer --questions."
        )
    if not better:
        return "At this length, no policy predicts clearly better than random."

    def failing(row: dict[str, Any]) -> str:
        return f"people fail {row['failure_rate']:.0%} of its questions"

    best = min(better, key=lambda row: row["error"])
    text = (
        f"The lowest error comes from {best['policy']}: it needs "
        f"{counted(best['questions_to_match_random'], 'question')} "
        f"to predict as well as random does with {comparison.questions}"
    )
    if comparison.task != "binary":
        return f"{text}."
    text += f", and {failing(best)} (random: {random['failure_rate']:.0%})."
    kindest = min(better, key=lambda row: row["failure_rate"])
    if kindest is not best:
        text += (
            f" Of those that clearly beat random, {kindest['policy']} is the kindest: "
            f"it needs {kindest['questions_to_match_random']}, and {failing(kindest)}."
        )
    return text


def _decimals(value: float) -> int:
    """Four decimals near 1, and as many digits on any other scale."""
    return 4 if value <= 0 else max(3 - math.floor(math.log10(value)), 0)
