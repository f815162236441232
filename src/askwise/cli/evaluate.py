from pathlib import Path
from typing import Annotated, Any

from typer import Option

import askwise
from askwise.cli.options import Data, Json, Level, Rank, Seed, Threads, reads_table
from askwise.cli.output import print_json, print_table, progress_bar


@reads_table
def evaluate(
    layout: dict[str, Any],
    data: Data,
    models: Annotated[str, Option(metavar="A,B,C", help="Among bias, fm and fm:RANK.")] = "bias,fm",
    rank: Rank = None,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Measure on this, not on a fifth of DATA.")
    ] = None,
    level: Level = 0.9,
    seed: Seed = 0,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Measure error and interval coverage on held-out answers."""
    from askwise.data.reading import listed
    from askwise.report.wording import describe_evaluation, evaluation_table

    names = [f"fm:{rank}" if name == "fm" and rank is not None else name for name in listed(models)]
    answers = askwise.read(data, **layout)
    held_out = test and askwise.read(test, **layout | answers.coding())
    with progress_bar("Evaluating") as progress:
        scores = askwise.evaluate(
            answers, names, test=held_out, level=level, seed=seed, threads=threads, progress=progress
        )
    if json:
        print_json({"level": level, "models": scores.to_dicts()})
    else:
        print(describe_evaluation(scores, level), end="\n\n")
        print_table(evaluation_table(scores))
