import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Option
lazy import polars as pl

import askwise
from askwise.cli.designs import POLICIES, design_files, designs_test, keywords
from askwise.cli.options import Json, ModelFile, Seed, Threads
from askwise.cli.output import print_json, print_table, progress_bar
lazy from askwise.data.writing import check_output, write_table
lazy from askwise.models.contract import share_of
lazy from askwise.report.summaries import describe_simulation, simulation_table

_LEARNERS = "Whom a tracer teaches: its own people (own), those of another tracer's file, or made-up ones."
_TEACHING = ["random", "easiest", "ordered", "progress", "zpdes", "mastery", "gain"]


@designs_test
def simulate(
    design: dict[str, Any],
    model_file: ModelFile,
    policies: Annotated[
        list[str] | None, Option("--policy", "--policies", metavar="A,B", help=f"One or more of {POLICIES}")
    ] = None,
    people: Annotated[int, Option(metavar="N", help="How many are simulated.")] = 1000,
    learners: Annotated[str, Option(metavar="own|made-up|MODEL", help=_LEARNERS)] = "own",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="LOG.csv", help="Write every question and answer.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Give a test or a course to simulated people, and measure how it goes."""
    if output:
        check_output(output, [*design_files(model_file, design), Path(learners)])
    model: Any = askwise.load(model_file, design["encoding"])
    options: dict[str, Any] = keywords(design) | {"seed": seed, "threads": threads}
    if learners != "own":
        options["learners"] = askwise.Learners(model) if learners == "made-up" else askwise.load(learners)
    names = ",".join(policies).split(",") if policies else _TEACHING if model.traces else [""]
    with progress_bar("Simulating") as progress:
        results = [
            askwise.simulate(model, name, people, progress=share_of(progress, at, len(names)), **options)
            for at, name in enumerate(names)
        ]
    if output:
        logs = [
            own.log.with_columns(person=pl.col("person") + at * people, policy=pl.lit(own.policy))
            for at, own in enumerate(results)
        ]
        write_table(pl.concat(logs), output)
    if json:
        print_json({"policies": [own.to_dict() for own in results]} if results[1:] else results[0].to_dict())
        return
    print(textwrap.fill(describe_simulation(results[0]), 100), end="\n\n")
    print_table(simulation_table(results))
