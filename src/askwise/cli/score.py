from typing import Annotated, Any, Literal

from typer import Option

from askwise.cli.options import Data, Json, ModelFile, Output, Threads, input_files, reads_table
from askwise.cli.output import check_destination, deliver
from askwise.errors import counted
lazy from askwise.data.reading import read_like
lazy from askwise.models.catalogue import load


@reads_table
def score(
    layout: dict[str, Any],
    model_file: ModelFile,
    data: Data,
    output: Output = None,
    method: Annotated[
        Literal["eap", "map", "ml", "wle"], Option(case_sensitive=False, help="How an ability is estimated.")
    ] = "eap",
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Estimate each person's ability and expected score, with standard errors."""
    check_destination(output, [model_file, *input_files(data, layout)], json)
    model = load(model_file, layout["encoding"])
    model.threads = threads
    result = model.score(read_like(data, layout, model.roles, model.context, model.coding), method)
    deliver(result, output, f"the scores of {counted(len(result), 'person', 'people')}", json)
