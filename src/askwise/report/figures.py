"""What all plots share. They use no pyplot, and so no global state."""

import os
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from askwise.data.writing import replacing
from askwise.errors import InputError

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#666666", "#E69F00", "#D55E00", "#CC79A7", "#0072B2", "#009E73", "#56B4E9", "#000000"]
BLUE = COLOURS[4]
_FORMATS = "png", "svg", "pdf"


def new_figure(panels: int = 1, width: float = 7.5, height: float = 4.2) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = list(figure.subplots(1, panels, squeeze=False)[0])
    for own in axes:
        own.spines[["top", "right"]].set_visible(False)
        own.grid(alpha=0.2)
    return figure, axes


def plain(label: str) -> str:
    """An id that Matplotlib will neither take for mathematics nor hide from a legend."""
    return (
        (label if len(label) <= 24 else label[:21] + "...")
        .replace("$", r"\$")
        .replace("_", " _", label[:1] == "_")
    )


def image_format(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf.")
    return suffix


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=image_format(path), dpi=150)
