"""pyBKT's C++ build needs an environment of its own: python pybkt_run.py FILE."""

import sys
import time

import numpy as np
import pandas as pd
from pyBKT.fit import E_step  # noqa: F401  only the C++ build has it
from pyBKT.models import Model

given = np.load(sys.argv[1])
train, test = (
    pd.DataFrame(given[name], columns=["user_id", "skill_name", "correct"])
    .astype({"skill_name": str})
    .reset_index(names="order_id")
    for name in ("train", "test")
)
model = Model(seed=0, num_fits=int(given["starts"]), parallel=False)
began = time.perf_counter()
model.fit(data=train, forgets=True)
elapsed = time.perf_counter() - began
predictions = model.predict(data=test).sort_values("order_id")["correct_predictions"]
np.savez(sys.argv[1], elapsed=elapsed, predictions=predictions)
