"""Plots of people who learn."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from askwise.data.ids import Vocabulary
from askwise.errors import InputError, quoted
from askwise.models.contract import Model
from askwise.models.tracing.base import Tracing
from askwise.report.figures import BLUE, COLOURS, plain

_PANELS, _COLUMNS = 9, 3
_LEAST_PEOPLE, _MOST_ATTEMPTS = 10, 30


def plot_learning(model: Model, data: Any, skills: Iterable[object] | None = None) -> Figure:
    """Learning curves: the success rate at each attempt on a skill, beside the tracer's predictions.

    People who master a skill often stop practising it, which flattens its curve.
    """
    if (table := _attempts(model, data).drop_nulls("response")).is_empty():
        raise InputError("Learning curves need responses, and the table has none.")
    table = table.with_columns(model.predict(data)["prediction"].gather(table["row"]))
    figure, panels = _panels(table, skills, "success rate")
    for axes, own in panels:
        curve = own.group_by("attempt").agg(pl.col("response", "prediction").mean(), pl.len()).sort("attempt")
        attempt, rate, predicted, count = (
            curve.filter(pl.col("len") >= pl.col("len").max().clip(upper_bound=_LEAST_PEOPLE))[
                :_MOST_ATTEMPTS
            ]
            .to_numpy()
            .T
        )
        reach = 2 * np.sqrt(predicted * (1 - predicted) / count)
        axes.errorbar(
            attempt, rate, reach, color=COLOURS[0], marker=".", linestyle="", elinewidth=0.6, label="observed"
        )
        axes.plot(attempt, predicted, color=BLUE, label="predicted")
    figure.legend(
        *panels[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False
    )
    return figure


def plot_mastery(model: Model, data: Any, person: object, skills: Iterable[object] | None = None) -> Figure:
    """One person's mastery before each attempt, with their right answers above and their wrong ones below."""
    table = _attempts(model, data)
    figure, panels = _panels(table.filter(person=_named(table["person"], person)[0]), skills, "mastery")
    for axes, own in panels:
        axes.plot(own["attempt"], own["mastery"], color=BLUE, marker=".", label="from earlier answers")
        if "smoothed" in own.columns:
            axes.plot(own["attempt"], own["smoothed"], color=BLUE, linestyle=":", label="from all answers")
        axes.plot(
            own["attempt"], own["response"], color=COLOURS[2], marker="|", linestyle="", label="response"
        )
    figure.legend(
        *panels[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    return figure


def _attempts(model: Model, data: Any) -> pl.DataFrame:
    if not isinstance(model, Tracing):
        raise InputError("This plot needs a model of people who learn, such as KTM.")
    return model.mastery(data)


def _named(column: pl.Series, wanted: object) -> list[str]:
    known, names = Vocabulary(column.unique(maintain_order=True).to_list()), Vocabulary.of(wanted).names
    if not names or (codes := known.find(names)).min() < 0:
        raise InputError(
            f"The table lacks some of {quoted(names)}. Each {column.name} is like {known.examples()}."
        )
    return [known.names[code] for code in codes]


def _panels(
    table: pl.DataFrame, skills: Iterable[object] | None, label: str
) -> tuple[Figure, list[tuple[Axes, pl.DataFrame]]]:
    """One for each skill; by default for the most practised."""
    usual = table["skill"].value_counts().sort("count", "skill", descending=[True, False])["skill"][:_PANELS]
    names = usual.to_list() if skills is None else _named(table["skill"], skills)
    rows, columns = -(-len(names) // _COLUMNS), min(len(names), _COLUMNS)
    figure, panels = Figure(figsize=(3.2 * columns + 0.6, 2.2 * rows + 0.8), layout="constrained"), []
    for at, name in enumerate(names):
        axes = figure.add_subplot(rows, columns, at + 1, ylim=(-0.04, 1.04))
        axes.set_title(plain(name), size=10)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.spines[["top", "right"]].set_visible(False)
        panels.append((axes, table.filter(skill=name)))
    figure.supxlabel("attempt on the skill", size=10)
    figure.supylabel(label, size=10)
    return figure, panels
