"""Plots of a bank."""

from collections.abc import Iterable

import numpy as np
from matplotlib.figure import Figure

from askwise.beliefs.grid import GridBelief
from askwise.errors import InputError
from askwise.interview.design import find_items
from askwise.models.contract import Model
from askwise.numerics.arrays import Floats, Ints
from askwise.report.figures import BLUE, COLOURS, new_figure, plain

_MOST_CURVES, _MOST_LABELS = 300, 25


def plot_items(model: Model, items: Iterable[object] | None = None) -> Figure:
    """Each item's curve and information, and their total. For item response models in one dimension."""
    if not isinstance(belief := model.start(), GridBelief):
        raise InputError("Item curves need an item response model in one dimension. Try plot_map.")
    codes = _chosen(model, items)
    bank, (_, mean, spread, _) = belief.bank.items.take(codes), belief.bank.grid
    abilities = mean + max(spread, 1) * np.linspace(-4, 4, 121)
    curves, information = (
        np.tensordot(belief.bank.levels, bank.shares(abilities), 1),
        bank.information(abilities),
    )
    figure, (left, middle, right) = new_figure(3, 11, 3.8)
    few = len(codes) < len(COLOURS)
    for at in range(0, len(codes), -(-len(codes) // _MOST_CURVES)):
        style = {
            "color": COLOURS[at + 1] if few else BLUE,
            "alpha": 1 if few else max(0.1, 2 * len(codes) ** -0.5),
        }
        left.plot(abilities, curves[at], label=plain(model.items.names[codes[at]]), **style)  # type: ignore[arg-type]
        middle.plot(abilities, information[at], **style)  # type: ignore[arg-type]
    right.plot(abilities, information.sum(axis=0), color=BLUE)
    response = "chance of a right answer" if model.task == "binary" else "expected response"
    for axes, label in (
        (left, response),
        (middle, "information of each item"),
        (right, "information of them all"),
    ):
        axes.set(xlabel="ability", ylabel=label)
    right.set_ylim(bottom=0)
    if few:
        left.legend(frameon=False)
    return figure


def plot_map(model: Model, items: Iterable[object] | None = None) -> Figure:
    """The items on the two axes that best tell them apart. The most answered ones are named."""
    belief, codes = model.start(), _chosen(model, items)
    if belief.places is None:
        raise InputError("A tracer has no map of its items. Try plot_learning.")
    places, familiarity = belief.places[codes], belief.forecast(codes[None]).familiarity[0]
    figure, (axes,) = new_figure(height=6)
    if flat := places.shape[1] == 2:
        points, labels = places, ("score of an average person", "how far scores vary between people")
    else:
        points, labels = _principal(places[:, 1:], familiarity), ("first axis", "second axis")
    sizes = 6 + 40 * familiarity / familiarity.max()
    dots = axes.scatter(
        points[:, 0],
        points[:, 1],
        s=sizes,
        c=belief.forecast(codes[None]).expected[0],
        alpha=0.7,
        linewidths=0,
        rasterized=len(codes) > 5000,
    )
    figure.colorbar(dots, label="expected response of a newcomer", shrink=0.7)
    for at in np.argsort(-familiarity, kind="stable")[:_MOST_LABELS]:
        axes.annotate(
            plain(model.items.names[codes[at]]), points[at], xytext=(3, 3), textcoords="offset points", size=8
        )
    axes.set(xlabel=labels[0], ylabel=labels[1], aspect="auto" if flat else "equal")
    return figure


def _chosen(model: Model, items: Iterable[object] | None) -> Ints:
    codes = np.arange(len(model.items)) if items is None else find_items(model.items, items)
    if not len(codes):
        raise InputError("A plot needs at least one item.")
    return codes


def _principal(points: Floats, weights: Floats) -> Floats:
    centred = points - np.average(points, axis=0, weights=weights + 1e-9)
    return centred @ np.linalg.eigh(centred.T * weights @ centred)[1][:, :-3:-1]
