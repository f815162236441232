import time
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from askwise.cli.options import (
    Data,
    Json,
    ModelName,
    Seed,
    Threads,
    fits_model,
    input_files,
    read_for,
    reads_table,
)
from askwise.cli.output import print_json, progress_bar
lazy from askwise.data.writing import check_output
lazy from askwise.models.catalogue import make_model
lazy from askwise.report.summaries import describe_fit


@reads_table
@fits_model
def fit(
    layout: dict[str, Any],
    settings: dict[str, Any],
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    model_name: ModelName = "fm",
    seed: Seed = 0,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Learn a model from past answers, and save it."""
    check_output(output, input_files(data, layout, settings))
    model = make_model(model_name, seed=seed, threads=threads, encoding=layout["encoding"], **settings)
    answers = read_for([model], data, layout)
    with progress_bar("Fitting") as progress:
        began = time.perf_counter()
        summary = model.fit(answers, progress).summary() | {"seconds": time.perf_counter() - began}
    model.save(output)
    if json:
        print_json(summary | {"output": str(output)})
    else:
        print(describe_fit(summary), f"Saved {output}.", sep="\n")
