from pathlib import Path
from typing import Annotated

from typer import Option

from askwise.cli.options import Encoding, Json, ModelFile, Output
from askwise.cli.output import check_destination, check_plot, deliver
from askwise.errors import counted
lazy from askwise.models.catalogue import load
lazy from askwise.report.figures import save_figure
lazy from askwise.report.items import plot_items, plot_map


def items(
    model_file: ModelFile,
    output: Output = None,
    plot: Annotated[
        Path | None, Option(metavar="OUT.png", help="Draw the items' curves, or a map of several dimensions.")
    ] = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
) -> None:
    """List each item's parameters, standard errors and flag."""
    check_destination(output, [model_file], json)
    check_plot(plot, [model_file, *filter(None, [output])])
    model = load(model_file, encoding)
    table = model.item_table()
    if plot:
        save_figure((plot_items if model.start().measure == "ability" else plot_map)(model), plot)
    deliver(table, output, f"{counted(len(table), 'item')}, {len(model.flags):,} of them flagged,", json)
