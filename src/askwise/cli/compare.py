import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import askwise
from askwise.cli.designs import POLICIES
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
from askwise.cli.output import print_json, print_table, progress_bar
lazy from askwise.data.writing import check_output
lazy from askwise.models.catalogue import make_model
lazy from askwise.report import wording

_QUESTIONS = "The length of each interview.  [default: 20, or fewer for a small bank]"


@reads_table
@fits_model
def compare(
    layout: dict[str, Any],
    settings: dict[str, Any],
    data: Data,
    policies: Annotated[str | None, Option(metavar="A,B,C", help=f"Any of {POLICIES}")] = None,
    questions: Annotated[int | None, Option(metavar="N", help=_QUESTIONS)] = None,
    report: Annotated[Path | None, Option(metavar="OUT.html", help="Write a page with plots.")] = None,
    batch: Annotated[int, Option(metavar="K", help="Choose this many questions at a time.")] = 1,
    skips: Annotated[
        bool, Option("--skips", help="Ask any item, and waste those that went unanswered.")
    ] = False,
    folds: Annotated[int, Option(metavar="N", help="How many groups of people are held out in turn.")] = 5,
    model_name: ModelName = "fm",
    seed: Seed = 0,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Find the best way to ask, on held-out people."""
    if report:
        check_output(report, input_files(data, layout, settings))
    model = make_model(model_name, seed=seed, threads=threads, encoding=layout["encoding"], **settings)
    answers = read_for([model], data, layout)
    with progress_bar("Comparing") as progress:
        comparison = askwise.compare(
            answers,
            policies,
            questions,
            model=model,
            batch=batch,
            skips=skips,
            folds=folds,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    show(comparison, report, json)


def show(comparison: askwise.Comparison, report: Path | None, json: bool) -> None:
    if report:
        askwise.write_report(comparison, report)
    if json:
        print_json(comparison.to_dict() | ({"report": str(report)} if report else {}))
        return
    print(textwrap.fill(wording.describe_method(comparison), 100))
    for title, rows in wording.comparison_tables(comparison).items():
        print(f"\n{title}")
        print_table(rows)
    print(f"\n{textwrap.fill(wording.describe_findings(comparison), 100)}")
    if report:
        print(f"\nWrote {report}.")
