"""Sentences and tables about a comparison, which the terminal and the page share."""

from typing import Any

import polars as pl

from askwise.errors import counted
from askwise.evaluation.comparison import Comparison
from askwise.report.summaries import Rows, decimals

_CLEAR = 2  # standard errors that make a difference more than chance


def describe_method(comparison: Comparison) -> str:
    text = (
        f"{comparison.people:,} people in {comparison.folds} folds, and {comparison.items:,} items. "
        "A quarter of each person's items were never asked, and score the predictions. A policy could ask "
    )
    if comparison.skips:
        text += "any other item, and wasted the question if that person had not answered it."
    else:
        text += f"only the rest of what that person had answered: {comparison.choice:g} items at the median."
    if comparison.batch > 1:
        text += f" Questions were chosen {comparison.batch} at a time."
    if comparison.exhausted:
        text += f" {comparison.exhausted:.0%} of people were asked all of those, and keep their last error."
    return text


def comparison_tables(comparison: Comparison) -> dict[str, Rows]:
    """By title: the error against the length, and the standing after the last question."""
    last, binary = comparison.questions, comparison.task == "binary"
    lengths = sorted({round(last * quarter / 4) for quarter in range(5)})
    digits = decimals(comparison.curves["error"][0])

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


def describe_findings(comparison: Comparison) -> str:
    random, *others = comparison.results.to_dicts()
    better = [row for row in others if row["difference"] < -_CLEAR * row["paired_standard_error"]]
    if not better and comparison.exhausted > 0.5:
        return (
            "Most people were asked everything, so the policies end alike. Compare them on fewer --questions."
        )
    if not better:
        advice = f" {_recommend(comparison)}" if comparison.task == "binary" and others else ""
        return f"At this length, no policy predicts clearly better than random.{advice}"

    best = min(better, key=lambda row: row["error"])
    text = (
        f"The lowest error comes from {best['policy']}: it needs "
        f"{counted(best['questions_to_match_random'], 'question')} "
        f"to predict as well as random does with {comparison.questions}"
    )
    if comparison.task != "binary":
        return f"{text}."
    text += f", and people fail {best['failure_rate']:.0%} of them (random: {random['failure_rate']:.0%})."
    return f"{text} {_recommend(comparison)}"


def _recommend(comparison: Comparison) -> str:
    choice, best, kindest = comparison.recommended, *comparison.frontier[[-1, 0]].to_dicts()
    text = f"Use {choice['policy']}: people fail {choice['failure_rate']:.0%} of its questions, and "
    if choice["policy"] == best["policy"]:
        text += "every kinder policy is clearly less precise."
    else:
        text += f"its error is close to that of {best['policy']}, where they fail {best['failure_rate']:.0%}."
    if kindest["policy"] != choice["policy"]:
        needed = kindest["questions_to_match_random"]
        cost = (
            f"needs {needed} to match random's {comparison.questions}"
            if needed
            else "is less precise than random"
        )
        text += (
            f" For the fewest failures, {kindest['policy']} has {kindest['failure_rate']:.0%}, and {cost}."
        )
    return text
