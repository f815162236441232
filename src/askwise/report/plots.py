"""Plots of a comparison. They use no pyplot, and so no global state."""

from itertools import cycle

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from askwise.evaluation.comparison import Comparison

# Okabe and Ito's palette, which colour-blind readers can tell apart. Random comes first, in grey.
_COLOURS = ["#666666", "#E69F00", "#D55E00", "#CC79A7", "#0072B2", "#009E73", "#56B4E9", "#000000"]
_MARKERS = "ov^sDPX"


def plot_error(comparison: Comparison) -> Figure:
    figure, axes = _curves(comparison, "error", f"held-out {comparison.metric}")
    axes.axhline(comparison.results["error"][0], color=_COLOURS[0], linestyle=":", linewidth=1)
    return figure


def plot_difference(comparison: Comparison) -> Figure:
    return _curves(comparison, "difference", f"{comparison.metric} minus random's", "paired_standard_error")[
        0
    ]


def plot_failures(comparison: Comparison) -> Figure:
    figure, axes = _curves(comparison, "failure_rate", "questions failed so far")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylim(bottom=0)
    return figure


def _curves(comparison: Comparison, column: str, label: str, standard_error: str = "") -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7.5, 3.8))
    axes = figure.add_axes((0.11, 0.13, 0.71, 0.84))
    for name, colour, marker in zip(comparison.results["policy"], cycle(_COLOURS), cycle(_MARKERS)):
        curve = comparison.curves.filter(pl.col(column).is_not_null(), policy=name)
        lengths, values = curve["questions"].to_numpy(), curve[column].to_numpy()
        axes.plot(lengths, values, label=name, color=colour, marker=marker, markersize=4, markevery=0.1)
        if standard_error:
            reach = 2 * curve[standard_error].to_numpy()
            axes.fill_between(lengths, values - reach, values + reach, color=colour, alpha=0.12, linewidth=0)
    axes.set(xlabel="questions asked", ylabel=label, xlim=(0, comparison.questions))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure, axes
