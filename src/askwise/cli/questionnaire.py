from typing import Any

lazy import polars as pl

import askwise
from askwise.cli.designs import Policy, design_files, designs_test, keywords
from askwise.cli.options import Json, ModelFile, Output, Seed
from askwise.cli.output import check_destination, deliver
from askwise.errors import counted


@designs_test
def questionnaire(
    design: dict[str, Any],
    model_file: ModelFile,
    policy: Policy = None,
    output: Output = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Choose ten fixed opening questions, or --questions. For ratings, the default policy is familiar."""
    check_destination(output, design_files(model_file, design), json)
    size = design["questions"] = 10 if design["questions"] is None else design["questions"]
    model, options = askwise.load(model_file, design["encoding"]), keywords(design)
    policy = policy or (None if model.task == "binary" else "familiar")
    batch = askwise.Interview(model, policy, seed=seed, **options).batch(size)
    rows = pl.DataFrame({"item": [question.item for question in batch]})
    deliver(rows, output, counted(len(rows), "question"), json)
