"""Each yields its seconds so far, and its predictions for the test rows. Only fitting is timed."""

import subprocess
import tempfile
import time
from itertools import batched
from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn.utils.rnn import pad_sequence

_HERE = Path(__file__).parent


def best_lr(train, test, q_matrix):
    """The item, its skills, and log counts of tries and wins by item, by skill and in all."""
    rows, needs = pl.concat([train, test]).with_row_index(), sparse.load_npz(q_matrix).tocsr()
    row, skill = needs[rows["item_id"].to_numpy()].nonzero()
    pairs = rows[row].with_columns(skill=skill)

    def counts(table, *keys):
        before = pl.int_range(pl.len()).alias("tries"), pl.col("correct").cum_sum() - pl.col("correct")
        return np.log1p(table.select(count.over("user_id", *keys) for count in before).to_numpy())

    by_skill = [np.ones(len(row)), *counts(pairs, "skill").T]
    blocks = [sparse.eye(needs.shape[0], format="csr")[rows["item_id"].to_numpy()]]
    blocks += [sparse.csr_array((values, (row, skill)), (len(rows), needs.shape[1])) for values in by_skill]
    features = sparse.hstack([*blocks, counts(rows), counts(rows, "item_id")], format="csr")
    fitted, began = features[: len(train)], time.perf_counter()
    model = LogisticRegression(solver="newton-cg").fit(fitted, train["correct"])
    yield time.perf_counter() - began, model.predict_proba(features[len(train) :])[:, 1]


def pybkt(train, test, starts):
    columns = "user_id", "skill_id", "correct"
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder) / "run.npz", train=train[columns], test=test[columns], starts=starts)
        subprocess.run([_HERE.parent / ".venv-pybkt/bin/python", _HERE / "pybkt_run.py", file], check=True)
        with np.load(file) as result:
            yield float(result["elapsed"]), result["predictions"]


def padded_lstm(train, test, units=100, epochs=10, batch=32, longest=100, rate=0.01):
    """Skills in and out. Training cuts long sequences, and pads batches of about one length."""
    torch.manual_seed(0)
    skills = max(train["skill_id"].max(), test["skill_id"].max()) + 1
    layers = nn.ModuleList(
        [nn.Embedding(2 * skills + 1, units), nn.LSTM(units, units), nn.Linear(units, skills)]
    )
    optimiser = torch.optim.Adam(layers.parameters(), rate)
    layers[0].weight.data *= 0.1

    def sequences(table):
        people = table.partition_by("user_id")
        return [torch.tensor(own["skill_id", "correct"].to_numpy()) for own in people]

    def logits(some):
        skill, correct = pad_sequence(some, padding_value=-1).unbind(-1)
        real, skill = skill >= 0, skill.clamp(min=0)
        before = nn.functional.pad(1 + 2 * skill + correct, (0, 0, 1, 0))[:-1]
        hidden = nn.functional.dropout(layers[1](layers[0](before))[0], 0.3, torch.is_grad_enabled())
        out = layers[2](hidden).gather(2, skill[..., None])[..., 0]
        return out.T[real.T], correct.T[real.T].float()

    pieces, held_out = [piece for own in sequences(train) for piece in own.split(longest)], sequences(test)
    batches, elapsed = list(batched(sorted(pieces, key=len), batch, strict=False)), 0
    rng = np.random.default_rng(0)
    for _ in range(epochs):
        began = time.perf_counter()
        for chosen in rng.permutation(len(batches)):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(*logits(batches[chosen])).backward()
            optimiser.step()
        optimiser.param_groups[0]["lr"] *= 0.75
        elapsed += time.perf_counter() - began
        with torch.no_grad():
            yield elapsed, torch.cat([logits([own])[0] for own in held_out]).sigmoid().numpy()
