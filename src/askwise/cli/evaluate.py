from pathlib import Path
from typing import Annotated, Any

from typer import Option

import askwise
from askwise.cli.options import Data, Json, Level, Seed, Threads, fits_model, read_for, reads_table
from askwise.cli.output import print_json, print_table, progress_bar
lazy from askwise.data.reading import listed
lazy from askwise.models.catalogue import make_models
lazy from askwise.report.summaries import describe_evaluation, evaluation_table

_DESCRIBED_ONCE: dict[str, Any] = dict.fromkeys(["person_features", "item_features", "kinds"])
_MODELS = "Any model or inference, such as 2pl or mcmc. Add a rank as in fm:5, or dimensions as in 2pl:3."


@reads_table
@fits_model
def evaluate(
    layout: dict[str, Any],
    settings: dict[str, Any],
    data: Data,
    models: Annotated[str, Option(metavar="A,B,C", help=_MODELS)] = "bias,fm",
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Measure on this, not on a fifth of DATA.")
    ] = None,
    level: Level = 0.9,
    seed: Seed = 0,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Measure error and interval coverage on held-out answers."""
    rank = settings["rank"]
    names = [f"fm:{rank}" if name == "fm" and rank is not None else name for name in listed(models)]
    settings["encoding"] = layout["encoding"]
    answers = read_for(make_models(names, **settings).values(), data, layout)
    held_out = test and askwise.read(test, **layout | answers.coding.for_more()._asdict() | _DESCRIBED_ONCE)
    with progress_bar("Evaluating") as progress:
        scores = askwise.evaluate(
            answers,
            names,
            test=held_out,
            level=level,
            seed=seed,
            threads=threads,
            progress=progress,
            **settings,
        )
    if json:
        print_json({"level": level, "models": scores.to_dicts()})
    else:
        print(describe_evaluation(scores, level), end="\n\n")
        print_table(evaluation_table(scores))
