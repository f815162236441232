"""Designs and starting points for rows with more than a person and an item."""

from collections.abc import Sequence

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.groups import make_groups
from askwise.fm.pairs import Pairs
from askwise.fm.prior import Context, Prior
from askwise.fm.rows import Rows
from askwise.fm.settings import Settings
from askwise.fm.state import State, finish
from askwise.fm.variational import variational
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import Map

_HEAD_START = 5  # sweeps without the context, which cost far less
_SHARE = 0.3


def widened(pairs: Pairs, parts: Sequence[Matrix], apply: Map) -> Rows:
    """The pairs, with each part of their context as one more group."""
    examples = pairs.examples._replace(matrix=Matrix.beside([pairs.examples.matrix, *parts]))
    families = [group.family for group in pairs.groups] + [Context.of(part.width) for part in parts]
    columns = examples.matrix.transposed()
    return Rows(examples, make_groups(columns, families), apply, columns)


def with_context(
    pairs: Pairs, state: State, parts: Sequence[Matrix], seed: int, apply: Map
) -> tuple[Rows, State]:
    state = finish(variational(pairs, state, Settings(sweeps=_HEAD_START), apply)).state
    rows, size = widened(pairs, parts, apply), state.blocks.rank + 1
    covariance = _SHARE * state.likelihood.spread * np.eye(size)
    priors = state.priors + [Prior.centred(group.family, covariance) for group in rows.groups[2:]]
    context = Blocks.zeros(sum(part.width for part in parts), size - 1)
    return rows, State(Blocks.joined([state.blocks, context]), priors, state.likelihood)
