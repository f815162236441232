"""Learning from more rows once the earlier ones are gone: each feature's posterior becomes its prior."""

from collections.abc import Iterator

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Design, Step
from askwise.fm.likelihoods import Likelihood
from askwise.fm.prior import Prior
from askwise.fm.settings import Settings
from askwise.fm.solve import Sums
from askwise.fm.state import Pass, State
from askwise.fm.variational import ascend
from askwise.numerics.arrays import as_table, pack
from askwise.numerics.threads import Map

_ROUNDING = 1e-6  # float32 moments resolve no smaller variance


def update(
    design: Design, blocks: Blocks, likelihood: Likelihood, apply: Map, only: int | None = None
) -> Iterator[Pass]:
    """Move `blocks` in place, or `only` one group of them. The likelihood stays as it is."""
    mean = blocks.mean()
    variances, axes = np.linalg.eigh(blocks.covariance())
    precision = axes / np.maximum(variances, _ROUNDING)[:, None] @ axes.mT
    first = np.pad(np.einsum("kij,kj->ki", precision, mean), [(0, 0), (1, 0)])
    second = pack(np.pad(precision, [(0, 0), (1, 0), (1, 0)]))
    priors = [Prior.flat(group.family, blocks.rank + 1) for group in design.groups]
    step = Step(learn=False, earlier=Sums(as_table(first), as_table(second)), only=only)
    return ascend(design, State(blocks, priors, likelihood), Settings(), apply, step)
