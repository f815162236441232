"""Item response models beside PyPI's mirt, on simulated answers."""

import tempfile
from functools import partial
from pathlib import Path

import mirt
import numpy as np
import polars as pl
from scipy.linalg import orthogonal_procrustes
from scipy.special import expit

import askwise
from benchmarks.commands import measure
from benchmarks.harness import seconds, table

# People, items, answers a person, dimensions, and mirt's settings.
CASES = {
    "2PL, 10,000 × 100": (10_000, 100, 100, 1, {"n_quadpts": 61}),
    "2PL, 100,000 × 1,000, 30 answers each": (100_000, 1000, 30, 1, {"n_quadpts": 61}),
    "5 dimensions, 5,000 × 60": (5000, 60, 60, 5, {"n_quadpts": 5, "n_factors": 5}),
}
FROM_A_FRAME = (
    "import askwise, numpy, polars; askwise.IRT().fit(polars.DataFrame(dict(numpy.load('sparse.npz'))))"
)


def simulate(people, items, answers, dimensions):
    """Each item measures one ability. Gives the answers and the true slopes."""
    rng = np.random.default_rng(0)
    slope, difficulty, skill = (
        rng.lognormal(0, 0.3, items),
        rng.normal(size=items),
        np.arange(items) % dimensions,
    )
    person = np.repeat(np.arange(people), answers)
    item = np.concatenate([np.sort(rng.choice(items, answers, replace=False)) for _ in range(people)])
    chance = expit(
        slope[item] * (rng.normal(size=(people, dimensions))[person, skill[item]] - difficulty[item])
    )
    frame = pl.DataFrame(
        {"person": person, "item": item, "response": (rng.random(len(item)) < chance).astype(np.int8)}
    )
    return frame, np.eye(dimensions)[skill] * slope[:, None]


def recovery(slopes, truth):
    """The RMSE of the slopes, after the best rotation."""
    slopes = slopes.reshape(truth.shape)
    return float(np.sqrt(np.mean((slopes @ orthogonal_procrustes(slopes, truth)[0] - truth) ** 2)))


def race(people, items, answers, dimensions, settings):
    frame, truth = simulate(people, items, answers, dimensions)
    matrix, found = np.full((people, items), -1, np.int8), []
    matrix[frame["person"], frame["item"]] = frame["response"]
    model = askwise.IRT(dimensions=dimensions, threads=1)

    def rival():
        found.append(mirt.fit_mirt(matrix, accelerate="squarem", compute_standard_errors=False, **settings))

    theirs, own = seconds(rival, partial(model.fit, frame), repeats=5 if people == 10_000 else 1)
    slopes = model.item_table().sort(pl.col("item").cast(int)).select(r"^discrimination(_\d)?$").to_numpy()
    errors = [recovery(values, truth) for values in (found[-1].model.parameters["discrimination"], slopes)]
    return [errors[0], f"{theirs:.1f}", errors[1], f"{own:.2f}", f"{theirs / own:.1f}"]


def main():
    header = ["data", "mirt's slope RMSE", "its seconds", "askwise's", "seconds", "times faster"]
    table("Calibration", header, ([name, *race(*case)] for name, case in CASES.items()))
    with tempfile.TemporaryDirectory() as name:
        frame, folder = simulate(100_000, 1000, 30, 1)[0], Path(name)
        frame.write_csv(folder / "sparse.csv")
        np.savez(folder / "sparse.npz", **{column.name: column.to_numpy() for column in frame})
        jobs = {
            "from a frame": ["-c", FROM_A_FRAME],
            "from CSV, as a command": "fit sparse.csv --model 2pl -o m",
        }
        rows = [measure(label, job, folder, 3) for label, job in jobs.items()]
    table("The sparse case, as a whole process", ["job", "seconds", "peak MB"], rows)
