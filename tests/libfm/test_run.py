"""`askwise libfm`, as a script that was written for libFM would call it."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from askwise.cli.main import run
from askwise.data.libfm import read_weights

FILES = "-train train -test test -out out"
METHODS = {
    "mcmc": "-iter 30",
    "als": "-iter 15 -regular 0,1,2",
    "sgd": "-iter 60 -regular 0,0.01,0.02 -learn_rate 0.03",
    "sgda": "-iter 60 -learn_rate 0.02 -validation validation",
}


@pytest.fixture
def libfm(capfd, tmp_path, monkeypatch, ratings):
    """Runs beside the files `train`, `validation`, `test` and `meta`. Targets above 0 are the better half."""
    monkeypatch.chdir(tmp_path)
    lines = [f"{y - 3:.4f} {person}:1 {300 + item}:1\n" for person, item, y, _ in ratings.rows()]
    for name, own in {"train": lines[:7000], "validation": lines[7000:8000], "test": lines[8000:]}.items():
        Path(name).write_text("".join(own))
    Path("meta").write_text("0\n" * 300 + "1\n" * 60)

    def libfm(line):
        with pytest.raises(SystemExit) as ended:
            run(["libfm", *line.split()])
        return ended.value.code, *capfd.readouterr()

    return libfm


@pytest.mark.parametrize("method", METHODS)
def test_regression(libfm, ratings, method):
    status, printed, _ = libfm(
        f"-task r {FILES} -dim 1,1,3 -method {method} {METHODS[method]} -meta meta -rlog log"
    )
    out, test = np.loadtxt("out") + 3, ratings[8000:]
    assert status == 0
    assert np.std(out - test["truth"].to_numpy()) < 0.32
    rmse = np.mean((out - test["response"].to_numpy()) ** 2) ** 0.5
    errors = re.findall(r"^#Iter= *\d+\tTrain=[\d.]+\tTest=([\d.]+)$", printed, re.MULTILINE)
    assert len(errors) == int(METHODS[method].split()[1])
    assert float(errors[-1]) == pytest.approx(rmse, abs=1e-3)
    np.testing.assert_allclose(pl.read_csv("log", separator="\t")["rmse"], np.array(errors, float), rtol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_classification_writes_probabilities(libfm, ratings, method):
    assert libfm(f"-task c {FILES} -dim '1,1,3' -method {method} {METHODS[method]}")[0] == 0
    out = np.loadtxt("out")
    assert 0 <= out.min() < out.max() <= 1
    assert np.mean((out > 0.5) == (ratings[8000:]["truth"].to_numpy() > 3)) > 0.85


def test_als_with_no_factors_is_ridge_regression(libfm, ratings):
    libfm(f"-task r {FILES} -dim 1,1,0 -method als -iter 100 -meta meta -regular 500,3,40,0,0")
    x = np.c_[np.ones(len(ratings)), np.eye(300)[ratings["person"]], np.eye(60)[ratings["item"]]]
    penalty, y = np.diag(np.repeat([500, 3, 40], [1, 300, 60])), ratings["response"].to_numpy() - 3
    weights = np.linalg.solve(x[:7000].T @ x[:7000] + penalty, x[:7000].T @ y[:7000])
    np.testing.assert_allclose(np.loadtxt("out"), x[8000:] @ weights, atol=1e-3)


def test_one_step_of_sgd_by_hand(libfm):
    Path("train").write_text("2 0:1 1:2\n")
    flags = "-task r -train train -test train -dim 1,1,2 -method sgd -iter 1 -regular 0,0.5,0.25"
    libfm(f"{flags} -learn_rate 0 -init_stdev 0.5 -save_model start")
    libfm(f"{flags} -learn_rate 0.1 -load_model start -save_model end")
    (v0, v1), (intercept, biases, factors) = read_weights("start").factors, read_weights("end")
    miss = 2 - 2 * v0 @ v1
    np.testing.assert_allclose([intercept, *biases], 0.1 * miss * np.array([1, 1, 2]), rtol=1e-4)
    np.testing.assert_allclose(
        factors, [0.975 * v0 + 0.2 * miss * v1, 0.975 * v1 + 0.2 * miss * v0], rtol=1e-4
    )


@pytest.mark.parametrize("dim", ["1,1,3", "0,1,3", "0,0,3"])
def test_a_saved_model_predicts_the_same(libfm, dim):
    libfm(f"-task r {FILES} -dim {dim} -method als -iter 3 -regular 1 -save_model model")
    assert (
        libfm(f"-task r -train train -test test -out again -dim {dim} -method als -iter 0 -load_model model")[
            0
        ]
        == 0
    )
    np.testing.assert_allclose(np.loadtxt("again"), np.loadtxt("out"), atol=1e-3)
    assert (read_weights("model").intercept is None) == dim.startswith("0")


def test_the_seed_decides(libfm):
    def predictions(seed):
        libfm(f"-task r {FILES} -iter 3 -seed {seed}")
        return Path("out").read_text()

    assert predictions(1) == predictions(1) != predictions(2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-relation users", "does not support -relation"),
        ("-cache_size 10", "does not support -cache_size"),
        ("-rank 3", "no flag '-rank'"),
        ("-dim 8", "three numbers"),
        ("-iter many", "-iter takes whole numbers"),
        ("-method sgd", "needs -learn_rate"),
        ("-method sgda -learn_rate 0.1", "-validation"),
        ("-save_model model", "is for als, sgd and sgda"),
        ("-method als -regular 1,2", "needs 1, 3 or"),
        ("-method sgd -learn_rate 10", "diverged"),
        ("-dim 1,1,1000000", r"needs [\d,.]+ GB"),
        ("-rlog train", "train"),
    ],
)
def test_what_cannot_be_done_is_named_and_writes_nothing(libfm, flags, message):
    status, _, error = libfm(f"-task r {FILES} {flags}")
    assert (status, Path("out").exists()) == (2, False)
    assert re.search(message, error)


@pytest.mark.parametrize(("line", "message"), [("1 3:x", "line 2"), ("1 2000000000:1", r"needs [\d,.]+ GB")])
@pytest.mark.parametrize("method", ["mcmc", "als"])
def test_a_bad_line_is_named(libfm, line, message, method):
    Path("train").write_text(f"0 1:1\n{line}\n")
    status, _, error = libfm(f"-task r {FILES} -method {method}")
    assert status == 2
    assert re.search(message, error)
