"""libFM's methods that find one point, with its penalties and in the data's own units.

The point is a table (features + 1, D), whose last feature is the constant that bears the intercept.
"""

from collections.abc import Iterator

import numpy as np

from askwise.data.libfm import Weights, read_weights
from askwise.errors import InputError
from askwise.fm.blocks import Blocks
from askwise.fm.design import Examples, Step
from askwise.fm.groups import make_groups
from askwise.fm.likelihoods import Likelihood, slopes
from askwise.fm.prior import ABSENT, Fixed, Prior
from askwise.fm.rows import Rows
from askwise.fm.scores import point_gradient, point_scores
from askwise.fm.sgd import Descent
from askwise.fm.solve import Keep, Sums
from askwise.fm.state import State
from askwise.fm.sweep import sweep
from askwise.libfm.flags import Flags
from askwise.numerics.arrays import Floats, Ints, as_table, new_table, positions
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import Map

_LEAST_PENALTY = 1e-3  # without one, a feature with fewer rows than factors has no single best point
_RUN = 1000  # at least so many rows between two steps of sgda's penalties


def with_constant(examples: Examples) -> Examples:
    ones = Matrix.dense(np.ones((len(examples.matrix), 1), np.float32))
    return examples._replace(matrix=Matrix.beside([examples.matrix, ones]))


def first_point(flags: Flags, width: int) -> Floats:
    rank = flags.dim[2]
    theta = np.zeros((width + 1, rank + 1), np.float32)
    if not flags.load_model:
        theta[:-1, 1:] = np.random.default_rng(flags.seed).normal(0, flags.init_stdev, (width, rank))
        return theta
    intercept, biases, factors = read_weights(flags.load_model)
    dim = [int(intercept is not None), int(biases is not None), factors.shape[1]]
    if dim != [min(flags.dim[0], 1), min(flags.dim[1], 1), rank]:
        raise InputError(f"{flags.load_model}: was saved with -dim {','.join(map(str, dim))}. Give the same.")
    theta = np.zeros((max(width, len(factors)) + 1, rank + 1), np.float32)
    theta[-1, 0], theta[: len(factors), 0] = intercept or 0, 0 if biases is None else biases
    theta[: len(factors), 1:] = factors
    return theta


def as_weights(flags: Flags, theta: Floats) -> Weights:
    intercept, biases, rank = flags.dim
    return Weights(
        float(theta[-1, 0]) if intercept else None,
        theta[:-1, 0] if biases else None,
        theta[:-1, 1 : rank + 1],
    )


def _spread(flags: Flags, groups: Ints, values: list[float], name: str) -> Floats:
    """A value for each parameter, from one for all, three by term, or one and then two for each group."""
    count = int(groups.max(initial=0)) + 1
    if len(values) not in (1, 3, 1 + 2 * count):
        raise InputError(f"-{name} needs 1, 3 or, with the groups of -meta, 1 + 2 x {count} numbers.")
    first, *rest = values * 3 if len(values) == 1 else values
    biases, factors = np.broadcast_to(np.reshape(rest, (2, -1)), (2, count))[:, groups]
    return np.column_stack([np.r_[biases, first], *[np.r_[factors, 0]] * flags.dim[2]]).astype(np.float32)


def _free(flags: Flags, groups: Ints) -> Floats:
    """1 for the parameters that -dim has."""
    return _spread(flags, groups, [min(flags.dim[0], 1), min(flags.dim[1], 1), 1], "dim")


def als(
    flags: Flags, train: Examples, likelihood: Likelihood, groups: Ints, theta: Floats, apply: Map
) -> Iterator[Floats]:
    """Minimises Σ error² + Σ penalty · θ², one feature's block at a time."""
    penalty = _spread(flags, groups, [*flags.regular] or [0], "regular").clip(min=_LEAST_PENALTY)
    blocks, columns, inner = (
        Blocks.independent(theta),
        train.matrix.transposed(),
        np.arange(theta.shape[1]) + 1,
    )
    pulls = Sums(new_table(*blocks.first.shape), new_table(*blocks.second.shape))
    pulls.second[:, positions(len(inner) + 1)[inner, inner]] = np.where(
        _free(flags, groups), penalty, 1 / ABSENT
    )
    design = Rows(train, make_groups(columns, [Fixed.of(len(theta))]), apply, columns)
    state = State(blocks, [Prior.flat(design.groups[0].family, len(inner))], likelihood)
    for _ in range(flags.iter):
        sweep(design, state, Step(Keep.POINT, learn=False, earlier=pulls), apply)
        yield as_table(blocks.mean() * _free(flags, groups))


def _descent(flags: Flags, groups: Ints, theta: Floats, penalties: list[float]) -> Descent:
    rates = _spread(flags, groups, [*flags.learn_rate], "learn_rate") * _free(flags, groups)
    return Descent.of(theta, rates, _spread(flags, groups, penalties, "regular"), 0)


def sgd(
    flags: Flags, train: Examples, likelihood: Likelihood, groups: Ints, theta: Floats
) -> Iterator[Floats]:
    descent = _descent(flags, groups, theta, [*flags.regular] or [0])
    for _ in range(flags.iter):
        descent.run(train, likelihood)
        yield descent.theta


def sgda(
    flags: Flags, train: Examples, likelihood: Likelihood, groups: Ints, theta: Floats, validation: Examples
) -> Iterator[Floats]:
    """Rendle's adaptive regularisation (WSDM 2012): each group's penalties descend the validation loss."""
    descent, seen, order = _descent(flags, groups, theta, [0]), 0, np.arange(len(train.matrix))
    runs = [train.take(rows) for rows in np.array_split(order, -(-len(order) // max(_RUN, len(theta))))]
    penalties = new_table(int(groups.max(initial=0)) + 1, theta.shape[1])
    members = Matrix.one_hot(groups, len(penalties)).transposed()
    pace = 2 if flags.task == "r" else 1  # here libFM keeps the 2 in the slope of a squared error
    for epoch in range(flags.iter):
        for run in runs:
            descent.run(run, likelihood, pace)
            if not epoch:
                continue
            count = len(run.matrix)
            matrix, response, *_ = validation.take(
                np.arange(seen, seen := seen + count) % len(validation.matrix)
            )
            sums = new_table(count, theta.shape[1])
            scores = point_scores(matrix, descent.theta, sums)
            gains = point_gradient(matrix, descent.theta, sums, slopes(likelihood, response, scores))
            step = members @ (2 * pace * descent.rates**2 * gains * descent.theta)
            penalties = np.maximum(penalties - step, 0)
            descent.l2[:-1] = 2 / pace * penalties[groups]  # a step takes 2 · rate · penalty · θ from θ
        yield descent.theta
