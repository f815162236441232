"""The time to fit ML-1M."""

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
    whole, one, two = seconds(
        lambda: askwise.Factorization(threads=1).fit(frame),
        lambda: askwise.Factorization(threads=1).fit(train),
        lambda: askwise.Factorization(threads=2).fit(train),
    )
    predictions = askwise.Factorization().fit(frame).predict(test)["prediction"].to_numpy()
    rows = [["askwise, from a Polars frame", peers.error(test, predictions), f"{whole:.2f}", "1"]]
    for name, rival in rivals.items():
        elapsed, error = reach(rival(train, test), test, target)
        rows.append([name, error, f"{elapsed:.2f}", f"{elapsed / whole:.0f}"])
    table(title, ["tool", "error", "seconds", "times askwise's"], rows)
    print(f"\nFrom Responses: {one:.3f} s on one thread and {two:.3f} s on two: {one / two:.2f} times.")


def main():
    race(
        f"ML-1M ratings, to RMSE {TARGET}",
        None,
        {"SMURFF": peers.smurff_gibbs, "myFM": peers.myfm_gibbs},
        TARGET,
    )
    race("ML-1M, rating ≥ 4, log loss", 4, {"myFM, 100 sweeps": peers.myfm_gibbs}, 0)
