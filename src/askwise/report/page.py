"""A comparison as one web page, which loads nothing from elsewhere."""

import base64
import io
import os
from pathlib import Path

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from askwise.data.writing import check_not_table, replacing
from askwise.evaluation.comparison import Comparison
from askwise.report import plots, wording


def write_report(comparison: Comparison, path: str | os.PathLike[str]) -> None:
    """Write the page. It names the data's file, but no folder, person or item."""
    check_not_table(Path(path))
    figures = {
        "Error against test length. The dotted line is where random ends.": plots.plot_error(comparison),
        "Difference from random, with two paired standard errors on each side.": plots.plot_difference(
            comparison
        ),
    }
    if comparison.task == "binary":
        frontier = "Precision against failure. The line joins the policies that no other beats on both."
        figures = {frontier: plots.plot_frontier(comparison)} | figures
        figures["The share of questions that people failed."] = plots.plot_failures(comparison)
    template = Environment(loader=PackageLoader("askwise", "report"), autoescape=True).get_template(
        "page.html"
    )
    page = template.render(
        origin=Path(comparison.origin).name,
        findings=wording.describe_findings(comparison),
        method=wording.describe_method(comparison),
        tables=wording.comparison_tables(comparison),
        figures={caption: _embedded(figure) for caption, figure in figures.items()},
    )
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _embedded(figure: Figure) -> str:
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
