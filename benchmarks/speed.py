"""The time to fit ML-1M."""

from functools import partial

import polars as pl

import askwise
from benchmarks import peers
from benchmarks.harness import RACE, error, race, seconds, split, table

# Whether ratings are cut in two, the inference, the error to reach, the peer, and its runs.
RACES = {
    "SMURFF, 10 + 20 sweeps": (None, "variational", 0.841, peers.smurff_gibbs, 7),
    "myFM": (None, "variational", 0.841, peers.myfm_gibbs, 1),
    "myFM, 100 sweeps, log loss": (4, "variational", 0, peers.myfm_gibbs, 1),
    "SMURFF, 20 + 70 sweeps": (None, "mcmc", 0.8375, partial(peers.smurff_gibbs, burn_in=20, samples=70), 3),
    "myFM, to 0.854": (None, "sgvb", 0.854, partial(peers.myfm_gibbs, sweeps=50), 1),
}


def against(positive_from, inference, target, rival, runs):
    train, test = split("ML-1M", positive_from=positive_from)
    frame = train.to_frame().cast({"person": pl.Int64, "item": pl.Int64})
    fit = partial(askwise.Factorization(threads=1, inference=inference).fit, frame)
    own_error = error(test, fit().predict(test)["prediction"].to_numpy())
    return [inference, *race(fit, own_error, partial(rival, train, test), partial(error, test), target, runs)]


def main():
    table("ML-1M", ["peer", "inference", *RACE], ([name, *against(*own)] for name, own in RACES.items()))
    train, _ = split("ML-1M")
    one, two = seconds(*(partial(askwise.Factorization(threads=count).fit, train) for count in (1, 2)))
    print(f"\nFrom Responses: {one:.3f} s on one thread and {two:.3f} s on two: {one / two:.2f} times.")
