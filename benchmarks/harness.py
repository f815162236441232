"""The data sets, the clock and the tables that all benchmarks share."""

import logging
import os
import time
from pathlib import Path
from statistics import median

import askwise
from askwise.evaluation.models import split_rows

DATA = Path(os.environ.get("ASKWISE_DATA", Path(__file__).parents[2] / "shared" / "data"))
_HEADERLESS = {"columns": "person,item,response,timestamp"}
FILES = {
    "ML-1M": ("ml-1m/ratings.csv", {}),
    "ML-100K": ("ml-100k/u.data", _HEADERLESS),
    "u1": ("ml-100k/u1.base", _HEADERLESS),
    "u1 test": ("ml-100k/u1.test", _HEADERLESS),
    "fraction": ("fraction/data.csv", {}),
    "credential": ("credential/responses.csv", {"wide": True}),
    "Jester": ("jester/dense.csv", {"wide": True}),
}
logging.getLogger("askwise").setLevel(logging.ERROR)


def answers(name, **options):
    path, layout = FILES[name]
    return askwise.read(DATA / path, **layout, **options)


def split(name, **options):
    """Training and test answers."""
    whole = answers(name, **options)
    return (whole, answers("u1 test", **options)) if name == "u1" else split_rows(whole, 0)


def seconds(*jobs, repeats=15):
    """Each job's median wall time. They take turns, so that a slow spell of the machine hits them all."""

    def once(job):
        began = time.perf_counter()
        job()
        return time.perf_counter() - began

    rounds = [[once(job) for job in jobs] for _ in range(repeats + 1)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]  # the first round compiles


def table(title, header, rows):
    """In Markdown."""
    print(f"\n{title}\n")
    for row in header, ["---"] * len(header), *rows:
        cells = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
