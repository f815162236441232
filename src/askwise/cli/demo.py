import logging
from pathlib import Path
from typing import Annotated

from typer import Option

import askwise
from askwise.cli.compare import show
from askwise.cli.options import Json, Seed, Threads
from askwise.cli.output import progress_bar
from askwise.errors import InputError
lazy from askwise.data.writing import write_table


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where its files go.")] = Path(
        "askwise-demo"
    ),
    seed: Seed = 0,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Simulate an exam, fit it, compare policies and write a report."""
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{output}: cannot be made: {error.strerror}. Name another folder with -o."
        ) from None
    exam = askwise.simulate_exam(seed=seed)
    # Names that no file of the user's is likely to have, since -o may be their own folder.
    answers, model, report = (output / f"simulated-exam.{suffix}" for suffix in ("csv", "askwise", "html"))
    write_table(exam.to_frame().cast({"response": int}), answers)
    askwise.Factorization(seed=seed, threads=threads).fit(exam).save(model)
    logging.getLogger(__name__).info(f"Wrote the simulated answers to {answers}, and their model to {model}.")
    with progress_bar("Comparing") as progress:
        comparison = askwise.compare(exam, seed=seed, threads=threads, progress=progress)
    if not json:
        print("This exam is simulated: no real person took it.\n")
    show(comparison, report, json)
