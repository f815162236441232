"""Adaptive tests on a known bank: speed beside PyPI's mirt, and the coverage of intervals."""

import numpy as np
import polars as pl
from mirt.cat import CATEngine, MaxItemsMCATStop, MaxItemsStop, MCATEngine
from mirt.models import TwoParameterLogistic

import askwise
from benchmarks.commands import simulate_ratings
from benchmarks.harness import seconds, table

LENGTH = 30


def banks(dimensions, size=1000):
    """The same items for askwise and for mirt."""
    rng = np.random.default_rng(0)
    slope, difficulty = rng.lognormal(0, 0.3, size), rng.normal(size=size)
    slopes = np.eye(dimensions)[np.arange(size) % dimensions] * slope[:, None]
    columns = {f"a{at + 1}": own for at, own in enumerate(slopes.T)} | {"intercept": -slope * difficulty}
    theirs = TwoParameterLogistic(size, n_factors=dimensions)
    theirs.set_parameters(discrimination=slopes.squeeze(), difficulty=difficulty)._is_fitted = True
    return askwise.IRT.read_bank(pl.DataFrame(columns).with_row_index("item")), theirs


def engine(bank, rule):
    if bank.n_factors > 1:
        return MCATEngine(bank, rule, MaxItemsMCATStop(LENGTH), max_items=LENGTH, n_quadpts=7, seed=0)
    return CATEngine(bank, rule, MaxItemsStop(LENGTH), max_items=LENGTH, n_quadpts=101, seed=0)


def in_batch(policy, rule, share):
    """A slow peer is timed on the first `share` of the same people."""
    (own, theirs), found = banks(1), []
    simulation = askwise.simulate(own, policy, 5000, LENGTH)
    truth = simulation.people["truth"].to_numpy()[: int(share * 5000)]
    slow, fast = seconds(
        lambda: found.append(engine(theirs, rule).run_batch_simulation(truth)),
        lambda: askwise.simulate(own, policy, 5000, LENGTH, threads=1),
        repeats=3,
    )
    error = np.sqrt(np.mean((np.array([result.theta for result in found[-1]]) - truth) ** 2))
    rates = len(truth) / slow, 5000 / fast
    return [
        policy,
        error,
        f"{rates[0]:,.0f}",
        simulation.overall["rmse"],
        f"{rates[1]:,.0f}",
        f"{rates[1] / rates[0]:.1f}",
    ]


def interview(model, policy):
    test = askwise.Interview(model, policy, questions=LENGTH)
    for step in range(LENGTH):
        test.answer(test.next().item, step % 2)


def live(dimensions, rule):
    own, theirs = banks(dimensions)
    test = engine(theirs, rule)

    def rival():
        test.reset()
        for step in range(LENGTH):
            test.select_next_item()
            test.administer_item(step % 2)

    slow, fast = (
        1000 * time / LENGTH for time in seconds(rival, lambda: interview(own, "fisher"), repeats=7)
    )
    return [dimensions, f"{slow:.2f}", f"{fast:.3f}", f"{slow / fast:.0f}"]


def large_bank(positive_from):
    """A step needs each item's mean and second moment, and two quadratic forms in its direction."""
    ratings = simulate_ratings(3_000_000, 10_000, 100_000)
    ratings = pl.concat(
        [ratings, pl.DataFrame({"person": 0, "item": range(100_000), "rating": 3}, ratings.schema)]
    )
    model = askwise.Factorization(sweeps=3).fit(askwise.read(ratings, positive_from=positive_from))
    rng = np.random.default_rng(0)
    z, second, forms = (
        rng.random(shape, np.float32) for shape in ((100_000, 16), (100_000, 153), (2, 16, 16))
    )

    def products():
        return z @ z[0], second @ second[0], [np.einsum("jd,jd->j", z @ form, z) for form in forms]

    test = askwise.Interview(model)
    bare, step = seconds(products, lambda: test.answer(test.next().item, 1), repeats=25)
    return [model.task, f"{1000 * bare:.1f}", f"{1000 * step:.1f}", f"{step / bare:.2f}"]


def main():
    header = [
        "policy",
        "mirt's ability RMSE",
        "its people a second",
        "askwise's",
        "people a second",
        "times faster",
    ]
    table("30 of 1,000 items, in batch", header, [in_batch("fisher", "MFI", 1), in_batch("kl", "KL", 0.02)])
    header = ["dimensions", "mirt's ms", "askwise's ms", "times faster"]
    table("One live step", header, [live(1, "MFI"), live(5, "D-optimality")])
    header = ["task", "ms of the bare products", "ms of a step", "ratio"]
    table("100,000 items at rank 15", header, map(large_bank, (None, 4)))
    rows = []
    for policy in "fisher", "gentle", "gentle:0.8":
        short, long = (
            askwise.simulate(banks(1)[0], policy, 20_000, length).overall for length in (5, LENGTH)
        )
        rows.append(
            [
                policy,
                f"{short['coverage']:.1%}",
                f"{long['coverage']:.1%}",
                long["rmse"],
                f"{long['failure_rate']:.1%}",
            ]
        )
    table("95% intervals", ["policy", "cover after 5", "after 30", "RMSE after 30", "failed"], rows)
