from typing import Annotated, Literal

from typer import Option

from askwise.cli.options import Json, Level, ModelFile, Output, Threads
from askwise.cli.output import check_destination, deliver
from askwise.errors import InputError, counted
lazy from askwise.models.catalogue import load
lazy from askwise.models.factorization import Factorization


def recommend(
    model_file: ModelFile,
    output: Output = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many items each person gets.")] = 10,
    by: Annotated[
        Literal["mean", "lower", "upper"], Option(help="The prediction, or a bound of its interval.")
    ] = "mean",
    people: Annotated[list[str] | None, Option(metavar="A,B,C", help="[default: everyone]")] = None,
    seen: Annotated[bool, Option("--seen", help="Include items that the person has answered.")] = False,
    level: Level = 0.9,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """List the best new items for each person."""
    check_destination(output, [model_file], json)
    if not isinstance(model := load(model_file), Factorization):
        raise InputError(f"{model_file}: only a factorization can recommend. Fit one with --model fm.")
    model.threads = threads
    result = model.recommend(",".join(people).split(",") if people else None, top, by, level, seen)
    deliver(result, output, counted(len(result), "recommendation"), json, level)
