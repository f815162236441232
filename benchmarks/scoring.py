"""The time to predict and to recommend, on ML-1M."""

from functools import partial

import numpy as np

import askwise
from benchmarks import peers
from benchmarks.harness import seconds, split, table


def main():
    train, test = split("ML-1M")
    features, model = peers.pair_features(train, test), askwise.Factorization(threads=1).fit(train)
    rival = partial(peers.myfm_fit(features, train.response, 100).predict, features.matrices[1])
    estimator = askwise.FMRegressor(threads=1).fit(features.matrices[0], train.response)
    chain = askwise.Factorization(threads=1, inference="mcmc").fit(train)
    jobs = {
        "`Factorization.predict`": partial(model.predict, test.to_frame()),
        "`FMRegressor.predict` with `return_std`": partial(estimator.predict, features.matrices[1], True),
        "`Factorization.predict` after `mcmc`": partial(chain.predict, test.to_frame()),
    }
    theirs, *own = seconds(rival, *jobs.values(), repeats=3)
    rows = ([name, f"{time:.3f}", f"{theirs / time:.0f}"] for name, time in zip(jobs, own, strict=True))
    table(f"{len(test):,} rows, which take myFM {theirs:.1f} s", ["job", "seconds", "times faster"], rows)

    sizes = model.summary()["people"], model.summary()["items"]
    people, items = (np.random.default_rng(0).standard_normal((size, 16), np.float32) for size in sizes)
    jobs = {f"by `{by}`": partial(model.recommend, by=by) for by in ("mean", "lower")}
    bare, *own = seconds(lambda: np.argpartition(people @ items.T, -10, axis=1), *jobs.values(), repeats=7)
    rows = ([name, f"{time:.3f}", f"{time / bare:.2f}"] for name, time in zip(jobs, own, strict=True))
    table(
        f"Top 10, where the bare product and `argpartition` take {bare:.3f} s",
        ["job", "seconds", "ratio"],
        rows,
    )
