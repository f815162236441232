"""Other tools at their best known settings.

Each yields (seconds so far, held-out predictions so far) as its samples come in. The clock starts with
its matrices already built, and leaves out the time that predictions take where it can.
"""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import myfm
import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import ndtr
from sklearn.preprocessing import MultiLabelBinarizer, OneHotEncoder, normalize

_HERE = Path(__file__).parent
_BURN_IN = 5  # of myFM's sweeps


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
    arrays = {"train": train.response - centre, "test": test.response - centre, "sizes": sizes}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            file := Path(folder) / "run.npz",
            train_at=fitted,
            test_at=held_out,
            sweeps=[burn_in, samples],
            **arrays,
        )
        subprocess.run([_HERE.parent / ".venv-smurff/bin/python", _HERE / "smurff_run.py", file], check=True)
        with np.load(file) as result:
            yield float(result["elapsed"]), centre + result["predictions"]


class Features(NamedTuple):
    """Training rows and test rows, as myFM takes them."""

    matrices: list
    groups: list[int]  # their widths, those of the relations last
    relations: tuple = [], []


def one_hot(codes, size):
    return sparse.eye(size, format="csr")[codes]


def pair_features(train, test):
    *rows, sizes = _codes(train, test)
    return Features([sparse.hstack(list(map(one_hot, at, sizes, strict=True)), "csr") for at in rows], sizes)


def side_features(train, test, attributes, days=None):
    """In relation blocks, as myFM's authors give MovieLens. With `days`, implicit feedback too.

    `attributes` has a frame for people and one for items, whose columns after the id are labels or sets.
    """
    fitted, held_out, sizes = _codes(train, test)
    matrices, groups, relations = [None, None], [], ([], [])
    if days is not None:
        labels = OneHotEncoder(handle_unknown="ignore").fit(days[0][:, None])
        matrices = [labels.transform(own[:, None]) for own in days]
        groups.append(matrices[0].shape[1])
    for side, (role, frame) in enumerate(zip(("person", "item"), attributes, strict=True)):
        own, other = (getattr(rows, role).vocabulary.names for rows in (train, test))
        ids = pl.DataFrame({role: list(dict.fromkeys([*own, *other]))})
        frame = ids.join(frame.cast(str), role, "left", maintain_order="left").fill_null("")
        parts = [sparse.eye(sizes[side])]
        parts += [
            MultiLabelBinarizer(sparse_output=True).fit_transform(column.str.split("|"))
            for column in frame[:, 1:]
        ]
        if days is not None:
            parts.append(one_hot(fitted[side], sizes[side]).T @ one_hot(fitted[1 - side], sizes[1 - side]))
        groups += [part.shape[1] for part in parts]
        table = sparse.hstack([normalize(part.astype(float)) for part in parts], "csr")
        for blocks, codes in zip(relations, (fitted, held_out), strict=True):
            blocks.append(myfm.RelationBlock(codes[side].tolist(), table))
    return Features(matrices, groups, relations)


def myfm_fit(features, response, sweeps, rank=15, callback=lambda *_: (False, None)):
    kind = myfm.MyFMClassifier if np.isin(response, [0, 1]).all() else myfm.MyFMRegressor
    return kind(rank=rank, random_seed=0).fit(
        features.matrices[0],
        response,
        features.relations[0],
        n_iter=sweeps,
        n_kept_samples=sweeps - _BURN_IN,
        group_shapes=features.groups,
        callback=callback,
    )


def myfm_on(features, response, sweeps=100, rank=15):
    clock, began = [], time.perf_counter()

    def tick(*_):
        clock.append(time.perf_counter() - began)
        return False, None

    model, total, queries = myfm_fit(features, response, sweeps, rank, tick), 0, features.matrices[1]
    if queries is None:
        queries = sparse.csr_matrix((features.relations[1][0].mapper_size, 0))
    for count, sample in enumerate(model.predictor_.samples, 1):
        score = sample.predict_score(queries, features.relations[1])
        total = total + (ndtr(score) if isinstance(model, myfm.MyFMClassifier) else score)
        yield clock[_BURN_IN + count - 1], total / count


def myfm_gibbs(train, test, sweeps=100):
    return myfm_on(pair_features(train, test), train.response, sweeps)
