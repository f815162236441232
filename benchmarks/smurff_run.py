"""SMURFF has no build for Python 3.15, so it runs in an environment of its own: python smurff_run.py FILE."""

import sys
import time

import numpy as np
import smurff
from scipy import sparse

given = np.load(sys.argv[1])
matrices = [
    sparse.coo_matrix((given[name], given[f"{name}_at"]), shape=given["sizes"]) for name in ("train", "test")
]
burn_in, samples = given["sweeps"].tolist()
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
np.savez(sys.argv[1], elapsed=elapsed, predictions=[predictions[tuple(cell)] for cell in given["test_at"].T])
