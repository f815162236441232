"""Side information: what it gains, what noise costs, and the time that it takes."""

from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

import askwise
from askwise.data.movielens_files import read_items, read_people
from askwise.evaluation.models import split_rows
from benchmarks import peers
from benchmarks.harness import DATA, RACE, answers, error, race, split, table


def attributes(release):
    folder = DATA / f"ml-{release}"
    people, items = read_people(folder, release), read_items(folder, release).drop("title")
    return {"person_features": people, "item_features": items}


def rmse(train, test, **settings):
    return askwise.evaluate(train, "fm", test=test, **settings)["rmse"][0]


def with_noise(name, columns):
    """Labels of 2 to 1,000 values, and numbers, for each row, each person and each item."""
    rng, frame = np.random.default_rng(0), answers(name).to_frame().select("person", "item", "response")

    def noisy(frame):
        sizes = np.geomspace(2, 1000, columns - 1).astype(int)
        labels = {
            f"labels {size}": np.char.add("c", rng.integers(size, size=len(frame)).astype(str))
            for size in sizes
        }
        return frame.hstack(pl.DataFrame(labels | {"number": rng.normal(size=len(frame))}))

    sides = {
        f"{role}_features": noisy(frame.select(role).unique(maintain_order=True))
        for role in ("person", "item")
    }
    frame = noisy(frame)
    return split_rows(askwise.read(frame, context=frame.columns[3:], **sides), 0)


def gains():
    described = attributes("100k")
    dated = described | {"context": "timestamp"}
    yield "u1", "none", rmse(*split("u1"))
    yield "u1", "attributes", rmse(*split("u1", **described))
    yield "u1", "attributes, dates, implicit", rmse(*split("u1", **dated), implicit=True)
    yield "u1", "the same, ordinal", rmse(*split("u1", **dated, task="ordinal"), implicit=True)
    yield "ML-1M", "attributes, implicit", rmse(*split("ML-1M", **attributes("1m")), implicit=True)
    for inference in "variational", "mcmc":
        for context in None, "Time,Location,Companion":
            rows = split("depaulmovie", context=context)
            yield f"depaulmovie, {inference}", context or "none", rmse(*rows, inference=inference)
    for name in "ML-100K", "depaulmovie":
        yield name, "none", rmse(*split(name))
        yield name, "15 columns of noise", rmse(*with_noise(name, 5))


def race_on_movielens(name, release, everything, sweeps=None):
    described = attributes(release)
    train, test = split(name, **described, context="timestamp" if everything else None)
    people, items = described.values()
    banded = people.with_columns(pl.col("age") // 5), items.with_columns(pl.col("year") // 5)
    days = (
        [rows.extras["time"].cast(int).to_numpy() // 86400 for rows in (train, test)] if everything else None
    )
    rival = partial(peers.myfm_on, peers.side_features(train, test, banded, days), train.response, 300, 10)
    fit = partial(askwise.Factorization(threads=1, implicit=everything, sweeps=sweeps).fit, train)
    return race(fit, error(test, fit().predict(test)["prediction"].to_numpy()), rival, partial(error, test))


def categorical_table(rows=100_000, columns=20, rank=4):
    """A factorization machine of one-hot columns of 3 to 1,000 values, with noise of standard deviation 1."""
    rng, sizes = np.random.default_rng(1), np.geomspace(3, 1000, columns).astype(int)
    codes = [rng.choice(size, rows, p=rng.dirichlet(np.full(size, 2))) for size in sizes]
    x = sparse.hstack(list(map(peers.one_hot, codes, sizes, strict=True)), "csr")
    biases, factors = rng.normal(0, 0.3, x.shape[1]), rng.normal(0, 0.2, (x.shape[1], rank))
    y = x @ biases + ((x @ factors) ** 2 - x @ factors**2).sum(axis=1) / 2 + rng.normal(size=rows)
    cut = int(0.8 * rows)
    return peers.Features([x[:cut], x[cut:]], sizes.tolist()), y[:cut], y[cut:]


def race_on_categories():
    features, y, held_out = categorical_table()

    def measure(predictions):
        return float(np.sqrt(np.mean((predictions - held_out) ** 2)))

    fit = partial(askwise.FMRegressor(threads=1).fit, features.matrices[0], y)
    rival = partial(peers.myfm_on, features, y, 300)
    return race(fit, measure(fit().predict(features.matrices[1])), rival, measure)


def main():
    table("Side information", ["data", "side information", "RMSE"], gains())
    races = {
        "u1, attributes": partial(race_on_movielens, "u1", "100k", False),
        "u1, attributes, dates, implicit": partial(race_on_movielens, "u1", "100k", True),
        "the same, stopped after 6 sweeps": partial(race_on_movielens, "u1", "100k", True, 6),
        "ML-1M, attributes": partial(race_on_movielens, "ML-1M", "1m", False),
        "20 categorical columns": race_on_categories,
    }
    table("Against myFM, 300 sweeps", ["data", *RACE], ([name, *run()] for name, run in races.items()))
