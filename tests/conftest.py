import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import settings

import askwise

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """Public data sets, which may not be redistributed and so lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def reference(shared):
    return lambda name: json.loads((shared.parent / "reference" / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def practice():
    """120 people's 30 attempts, at uneven times. Every third item also needs a second skill."""
    log = askwise.Learners(skills=4, items=6).practise(people=120, questions=30)
    gaps = np.random.default_rng(0).lognormal(5, 2, len(log)).round() + 1
    second = pl.when(pl.col("item").str.slice(1).cast(int) % 3 == 0).then(pl.lit("|Area (circle)"))
    return log.with_columns(pl.col("skill") + second.otherwise(pl.lit("")), timestamp=1.6e9 + gaps.cumsum())


@pytest.fixture(scope="session")
def exam():
    return askwise.simulate_exam(people=400, items=30, seed=1)


@pytest.fixture(scope="session")
def ratings():
    """Half of a 300 × 60 table of rank 2, with noise of standard deviation 0.5, and the noiseless `truth`."""
    rng = np.random.default_rng(0)
    truth = 3 + rng.normal(0, 0.5, (300, 1)) + rng.normal(0, 0.5, 60)
    truth += rng.normal(0, 0.8, (300, 2)) @ rng.normal(0, 0.8, (2, 60))
    person, item = np.nonzero(rng.random(truth.shape) < 0.5)
    response = truth[person, item] + rng.normal(0, 0.5, len(item))
    frame = pl.DataFrame({"person": person, "item": item, "response": response, "truth": truth[person, item]})
    return frame.sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="session")
def exam_model(exam):
    return askwise.Factorization().fit(exam)


@pytest.fixture(scope="session")
def ratings_model(ratings):
    return askwise.Factorization().fit(ratings)


@pytest.fixture
def write(tmp_path):
    def write(text, name="answers.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def content():
    """A 2PL bank of 300 items, with what each is about."""
    rng = np.random.default_rng(0)
    columns = {
        "item": [f"q{k}" for k in range(300)],
        "a": rng.lognormal(0, 0.3, 300),
        "b": rng.normal(0, 1.5, 300),
    }
    return pl.DataFrame(columns | {"area": rng.choice(list("xyz"), 300), "topic": rng.integers(60, size=300)})


@pytest.fixture(scope="session")
def bank(content):
    return askwise.IRT.read_bank(content)
