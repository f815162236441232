"""Sizes that are refused before anything is allocated."""

import os

from askwise.errors import InputError, check_whole
from askwise.fm.blocks import Blocks

MOST_RANK = 128


def check_size(rank: int, features: int) -> None:
    check_whole("The rank", rank, 0, MOST_RANK)
    needed = features * Blocks.bytes_each(int(rank))
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2:
        raise InputError(
            f"Rank {rank} needs {needed / 1e9:,.1f} GB for {features:,} people and items, "
            "which is over half of this machine's memory. Choose a lower rank."
        )
