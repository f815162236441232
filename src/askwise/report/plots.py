"""Plots of a comparison."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from askwise.errors import InputError
from askwise.evaluation.comparison import Comparison
from askwise.report.figures import BLUE, COLOURS, new_figure, plain

_MARKERS = "ov^sDPX"


def plot_error(comparison: Comparison) -> Figure:
    figure, axes = _curves(comparison, "error", f"held-out {comparison.metric}")
    axes.axhline(comparison.results["error"][0], color=COLOURS[0], linestyle=":", linewidth=1)
    return figure


def plot_difference(comparison: Comparison) -> Figure:
    label = f"{comparison.metric} minus random's"
    return _curves(comparison, "difference", label, "paired_standard_error")[0]


def plot_failures(comparison: Comparison) -> Figure:
    figure, axes = _curves(comparison, "failure_rate", "questions failed so far")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylim(bottom=0)
    return figure


def plot_frontier(comparison: Comparison) -> Figure:
    """Each policy's error against its failures. A line joins those that no other beats on both."""
    if comparison.task != "binary":
        raise InputError("Only right/wrong answers can be failed, so ratings have no frontier.")
    figure, (axes,) = new_figure()
    axes.plot(*comparison.frontier["failure_rate", "error"], color=BLUE, linewidth=1, zorder=1)
    for row, style in zip(comparison.results.to_dicts(), _styles(), strict=False):
        reach = 2 * row["paired_standard_error"]
        axes.errorbar(
            row["failure_rate"],
            row["error"],
            reach,
            label=plain(row["policy"]),
            linestyle="",
            elinewidth=0.7,
            **style,
        )
    axes.set(
        xlabel="questions failed",
        ylabel=f"held-out {comparison.metric} after {comparison.questions}",
        xlim=(0, None),
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def _styles() -> Iterator[dict[str, Any]]:
    """Random comes first, in grey."""
    return ({"color": colour, "marker": marker} for colour, marker in zip(cycle(COLOURS), cycle(_MARKERS)))


def _curves(comparison: Comparison, column: str, label: str, standard_error: str = "") -> tuple[Figure, Axes]:
    figure, (axes,) = new_figure(height=3.8)
    for name, style in zip(comparison.results["policy"], _styles(), strict=False):
        curve = comparison.curves.filter(pl.col(column).is_not_null(), policy=name)
        lengths, values = curve["questions"].to_numpy(), curve[column].to_numpy()
        axes.plot(lengths, values, label=plain(name), markersize=4, markevery=0.1, **style)
        if standard_error:
            reach = 2 * curve[standard_error].to_numpy()
            axes.fill_between(
                lengths, values - reach, values + reach, color=style["color"], alpha=0.12, linewidth=0
            )
    axes.set(xlabel="questions asked", ylabel=label, xlim=(0, comparison.questions))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    figure.legend(loc="outside right upper", frameon=False)
    return figure, axes
