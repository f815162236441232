"""Tracers on held-out students, beside their peers; and teaching policies on simulated learners."""

from functools import partial

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import askwise
from askwise.evaluation.metrics import measure
from benchmarks import tracing_peers
from benchmarks.harness import DATA, race, seconds, table

POLICIES = ["random", "easiest", "ordered", "progress", "zpdes", "mastery", "gain"]


def split(name):
    if name != "algebra05":
        return [pl.read_csv(DATA / name / f"{part}.tsv", separator="\t") for part in ("train", "test")]
    whole = pl.read_csv(DATA / name / "part.tsv.gz", separator="\t")
    held = (pl.col("user_id").rank("dense") - 1) % 5 == 0
    return whole.filter(~held), whole.filter(held)


def accuracy(model, train, test):
    found = measure("binary", test["correct"].to_numpy(), model.fit(train).predict(test))
    return [found[name] for name in ("auc", "log_loss", "calibration_error")]


def accuracies():
    for name in "assist2009", "statics2011", "algebra05":
        parts = split(name)
        cases = [(tracer, parts, "") for tracer in (askwise.KTM, askwise.BKT, askwise.DKT)]
        if name == "algebra05":
            cases.insert(1, (askwise.KTM, [part.drop("timestamp") for part in parts], " without times"))
        for tracer, (train, test), note in cases:
            found = accuracy(model := tracer(threads=1), train, test)
            (taken,) = seconds(partial(model.fit, train), repeats=1)
            yield [name, tracer.__name__ + note, *found, f"{taken:.2f}"]


def races():
    def against(name, label, model, peer, target=-np.inf):
        train, test = split(name)
        own, rival = accuracy(model, train, test)[0], partial(peer, train, test)
        theirs, slow, _, fast, ratio = race(
            partial(model.fit, train), own, rival, lambda p: -roc_auc_score(test["correct"], p), target, 2, 1
        )
        return [name, label, -theirs, slow, own, fast, ratio]

    for name in "assist2009", "statics2011":
        peer = partial(tracing_peers.best_lr, q_matrix=DATA / name / "q_mat.npz")
        yield against(name, "KTM : Best-LR", askwise.KTM(threads=1), peer)
    for starts in 5, 1:
        peer = partial(tracing_peers.pybkt, starts=starts)
        yield against("assist2009", f"BKT : pyBKT, best of {starts}", askwise.BKT(threads=1), peer)
    first = askwise.DKT(threads=1, sweeps=1)
    yield against("assist2009", "DKT's first epoch : LSTM", first, tracing_peers.padded_lstm, -0.745)


def lessons():
    rng = np.random.default_rng(0)
    rates = {"skill": range(10), "prior": rng.uniform(0, 0.8, 10), "learn": rng.uniform(0.01, 0.2, 10)}
    markov = askwise.BKT.from_skills(pl.DataFrame(rates | {"forget": 0, "guess": 0.2, "slip": 0.1}))
    short, long = askwise.Learners(), askwise.Learners(skills=16, items=5)
    worlds = [("BKT", markov, 50, askwise.simulate(markov, "random", 500, 50).log, None)]
    for world, length in (short, 80), (long, 160):
        for note, told in ("", world.prerequisites), (", untold", None):
            worlds.append((f"{world.skills} skills{note}", world, length, world.practise(500, length), told))
    for name, world, length, log, told in worlds:
        for tracer in [askwise.KTM] if world is markov else [askwise.KTM, askwise.BKT]:
            model = tracer(prerequisites=told).fit(log)
            runs = [
                askwise.simulate(model, policy, 500, length, learners=world).overall for policy in POLICIES
            ]
            cells = [f"{run['gain']:.3f} ({run['failure_rate']:.0%})" for run in runs]
            yield [name, length, tracer.__name__, *cells, f"{max(run['gain_se'] for run in runs):.3f}"]


def main():
    table("Tracers", ["data", "tracer", "AUC", "log loss", "calibration error", "seconds"], accuracies())
    header = ["data", "askwise : peer", "its AUC", "its seconds", "askwise's AUC", "seconds", "times faster"]
    table("Beside peers", header, races())
    table("Teaching", ["learners", "attempts", "tracer", *POLICIES, "largest error"], lessons())
