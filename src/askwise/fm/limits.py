"""Sizes that are refused before anything is allocated."""

import os

from askwise.errors import InputError, check_whole
from askwise.fm.blocks import Blocks
from askwise.fm.mcmc import MOST_DRAWS
from askwise.numerics.arrays import padded

MOST_RANK = 128
WORKING_COPIES = 6  # the room, in blocks, that each feature takes while `Rows` are fitted


def check_size(rank: int, features: int, copies: int = 1, draws: bool = False) -> None:
    """Refuse a model that needs room for that many copies of its blocks, and perhaps for their draws."""
    check_whole("The rank", rank, 0)
    rank = int(rank)
    needed = int(features) * (copies * Blocks.bytes_each(rank) + draws * MOST_DRAWS * 4 * padded(rank + 1))
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2:
        raise InputError(
            f"Rank {rank:,} needs {needed / 1e9:,.1f} GB for {features:,} features, "
            "which is over half of this machine's memory. Choose a lower rank, or fewer features."
        )
    check_whole("The rank", rank, 0, MOST_RANK)
