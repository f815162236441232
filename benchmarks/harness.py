"""The data sets, the clock and the tables that all benchmarks share."""

import logging
import os
import time
from itertools import chain
from pathlib import Path
from statistics import median

import numpy as np

import askwise
from askwise.evaluation.models import split_rows

DATA = Path(os.environ.get("ASKWISE_DATA", Path(__file__).parents[2] / "shared" / "data"))
_HEADERLESS = {"columns": "person,item,response,timestamp"}
FILES = {
    "ML-1M": ("ml-1m/ratings.csv", {}),
    "ML-100K": ("ml-100k/u.data", _HEADERLESS),
    "u1": ("ml-100k/u1.base", _HEADERLESS),
    "u1 test": ("ml-100k/u1.test", _HEADERLESS),
    "depaulmovie": ("depaulmovie/ratings.txt", {}),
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


def error(test, predictions):
    """Log loss, or the RMSE of stars."""
    if test.task == "binary":
        return float(-np.log(abs(1 - test.response - predictions)).mean())
    return float(np.sqrt(np.mean((predictions.clip(1, 5) - test.response) ** 2)))


RACE = ["its error", "its seconds", "askwise's error", "seconds", "times faster"]


def race(fit, own_error, rival, measure, target=None, runs=1, repeats=5):
    """Cells under `RACE`. The rival's clock stops at the target, or else within 0.001 of where it ends."""
    own, theirs = seconds(fit, repeats=repeats), []
    for _ in range(runs):  # in turns, since the machine's speed drifts
        course = [(elapsed, measure(predictions)) for elapsed, predictions in rival()]
        enough = course[-1][1] + 0.001 if target is None else target
        elapsed, reached = next((step for step in course if step[1] <= enough), course[-1])
        theirs.append(elapsed)
        own += seconds(fit, repeats=repeats)
    slow, fast = median(theirs), median(own)
    return [reached, f"{slow:.1f}", own_error, f"{fast:.2f}", f"{slow / fast:.1f}"]


def table(title, header, rows):
    """In Markdown."""
    print(f"\n{title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join('' if cell == 'nan' else cell for cell in cells)} |", flush=True)
