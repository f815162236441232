"""The time to fit ML-1M."""

from statistics import median

import polars as pl

import askwise
from benchmarks import peers
from benchmarks.harness import seconds, split, table

TARGET = 0.841


def reach(run, test, target):
    """When a peer first has this error, or else where it ends."""
    for elapsed, predictions in run:  # noqa: B007
        if (error := peers.error(test, predictions)) <= target:
            break
    return elapsed, error


def race(title, positive_from, rivals, target):
    train, test = split("ML-1M", positive_from=positive_from)
    frame = train.to_frame().cast({"person": pl.Int64, "item": pl.Int64})

    def fit(data=frame, threads=1):
        return askwise.Factorization(threads=threads).fit(data)

    own_error, rows = peers.error(test, fit().predict(test)["prediction"].to_numpy()), []
    for name, (rival, runs) in rivals.items():
        own, theirs = seconds(fit, repeats=5), []
        for _ in range(runs):  # in turns, since the machine's speed drifts
            elapsed, error = reach(rival(train, test), test, target)
            theirs.append(elapsed)
            own += seconds(fit, repeats=5)
        slow, fast = median(theirs), median(own)
        rows.append([name, error, f"{slow:.1f}", own_error, f"{fast:.2f}", f"{slow / fast:.0f}"])
    table(title, ["peer", "its error", "its seconds", "askwise's error", "seconds", "times faster"], rows)
    one, two = seconds(lambda: fit(train, 1), lambda: fit(train, 2))
    print(f"\nFrom Responses: {one:.3f} s on one thread and {two:.3f} s on two: {one / two:.2f} times.")


def main():
    rivals = {"SMURFF": (peers.smurff_gibbs, 7), "myFM": (peers.myfm_gibbs, 1)}
    race(f"ML-1M ratings, to RMSE {TARGET}", None, rivals, TARGET)
    race("ML-1M, rating ≥ 4, log loss", 4, {"myFM, 100 sweeps": (peers.myfm_gibbs, 1)}, 0)
