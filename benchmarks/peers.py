"""Other tools at their best known settings.

Each yields (seconds so far, held-out predictions so far) as its samples come in. The clock starts with
its matrices already built, and leaves out the time that predictions take where it can.
"""

import time

import myfm
import numpy as np
import smurff
from scipy import sparse
from scipy.special import ndtr


def _codes(train, test):
    """The people and the items of both sets, numbered alike, and how many there are of each."""
    codes, sizes = [], []
    for own, other in (train.person, test.person), (train.item, test.item):
        found = own.vocabulary.find(other.vocabulary.names)
        found[found < 0] = len(own.vocabulary) + np.arange(np.count_nonzero(found < 0))
        codes.append((own.codes, found[other.codes]))
        sizes.append(max(len(own.vocabulary), int(found.max()) + 1))
    return *zip(*codes, strict=True), sizes


def smurff_gibbs(train, test, burn_in=10, samples=20):
    fitted, held_out, sizes = _codes(train, test)
    centre = train.response.mean()
    matrices = [
        sparse.coo_matrix((rows.response - centre, at), shape=sizes)
        for rows, at in ((train, fitted), (test, held_out))
    ]
    began = time.perf_counter()
    session = smurff.TrainSession(
        priors=["normal", "normal"],
        num_latent=16,
        burnin=burn_in,
        nsamples=samples,
        num_threads=1,
        seed=0,
        verbose=0,
    )
    session.addTrainAndTest(*matrices, smurff.FixedNoise(1.5))
    session.init()
    while session.step():
        pass
    elapsed = time.perf_counter() - began
    predictions = {tuple(cell.coords): cell.pred_avg for cell in session.getTestPredictions()}
    yield elapsed, centre + np.array([predictions[cell] for cell in zip(*held_out, strict=True)])


def myfm_gibbs(train, test, sweeps=100, burn_in=5):
    fitted, held_out, sizes = _codes(train, test)
    one_hot = [sparse.eye(size, format="csr") for size in sizes]
    features, queries = (
        sparse.hstack([eye[codes] for eye, codes in zip(one_hot, at, strict=True)], "csr")
        for at in (fitted, held_out)
    )
    binary, clock = train.task == "binary", []
    model = (myfm.MyFMClassifier if binary else myfm.MyFMRegressor)(rank=15, random_seed=0)

    def tick(*_):
        clock.append(time.perf_counter() - began)
        return False, None

    began = time.perf_counter()
    model.fit(
        features,
        train.response,
        n_iter=sweeps,
        n_kept_samples=sweeps - burn_in,
        group_shapes=sizes,
        callback=tick,
    )
    total = 0
    for count, sample in enumerate(model.predictor_.samples, 1):
        score = sample.predict_score(queries, [])
        total = total + (ndtr(score) if binary else score)
        yield clock[burn_in + count - 1], total / count


def error(test, predictions):
    if test.task == "binary":
        return float(-np.log(abs(1 - test.response - predictions)).mean())
    return float(np.sqrt(np.mean((predictions.clip(1, 5) - test.response) ** 2)))
