"""What every inference method starts from and hands back."""

from typing import NamedTuple

from askwise.fm.blocks import Blocks
from askwise.fm.likelihoods import Likelihood
from askwise.fm.prior import Prior


class State(NamedTuple):
    blocks: list[Blocks]  # by group
    priors: list[Prior]  # by group
    likelihood: Likelihood
