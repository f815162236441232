import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import askwise
from askwise.cli.designs import Policy, design_files, designs_test, keywords
from askwise.cli.options import Json, ModelFile, Seed, Threads
from askwise.cli.output import print_json, print_table, progress_bar
lazy from askwise.data.writing import check_output, write_table
lazy from askwise.report.summaries import describe_simulation, simulation_table


@designs_test
def simulate(
    design: dict[str, Any],
    model_file: ModelFile,
    policy: Policy = None,
    people: Annotated[int, Option(metavar="N", help="How many are simulated.")] = 1000,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="LOG.csv", help="Write every question and answer.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Give a test to simulated people, and measure its bias, error, length, failures and exposure."""
    if output:
        check_output(output, design_files(model_file, design))
    model, options = askwise.load(model_file, design["encoding"]), keywords(design)
    with progress_bar("Simulating") as progress:
        result = askwise.simulate(
            model, policy, people, seed=seed, threads=threads, progress=progress, **options
        )
    if output:
        write_table(result.log, output)
    if json:
        print_json(result.to_dict())
        return
    print(textwrap.fill(describe_simulation(result), 100), end="\n\n")
    print_table(simulation_table(result))
