"""Held-out error with default settings."""

from collections import deque

import numpy as np

import askwise
from benchmarks import peers
from benchmarks.harness import error, split, table


def scores(models, train, test):
    return askwise.evaluate(train, models, test=test).to_dicts()


def movielens(name):
    bias, full = scores("bias,fm", *split(name))
    (liked,) = scores("fm", *split(name, positive_from=4))
    return [name, bias["rmse"], full["rmse"], f"{full['coverage']:.1%}", liked["accuracy"], liked["auc"]]


def thinned(label, keep, train, test):
    train = train.take(np.flatnonzero(keep))
    ((_, predictions),) = deque(peers.myfm_gibbs(train, test, sweeps=300), maxlen=1)
    return [label, f"{len(train):,}", scores("fm", train, test)[0]["rmse"], error(test, predictions)]


def main():
    header = ["data", "RMSE, biases only", "RMSE", "inside the 90% interval", "accuracy, rating ≥ 4", "AUC"]
    table("MovieLens", header, [movielens(name) for name in ("ML-1M", "ML-100K", "u1")])

    exams = [
        [name, *(row["log_loss"] for row in scores("bias,fm:1,fm", *split(name)))]
        for name in ("fraction", "credential")
    ]
    table("Small exams, log loss", ["data", "rank 0", "rank 1", "default"], exams)

    train, test = split("ML-1M")
    rng = np.random.default_rng(0)
    draw, skew = rng.random(len(train)), 0.08
    for ids in train.person, train.item:
        skew = skew * rng.lognormal(-0.5, 1, len(ids.vocabulary))[ids.codes]
    kept = {f"{share:.0%} at random": draw < share for share in (0.05, 0.1, 0.2)} | {
        "long-tailed": draw < skew
    }
    rows = [thinned(label, keep, train, test) for label, keep in kept.items()]
    table("Thinned ML-1M, RMSE", ["training rows kept", "rows", "askwise", "myFM, 300 sweeps"], rows)
