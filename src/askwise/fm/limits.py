"""Sizes that are refused before anything is allocated."""

import os

from askwise.errors import InputError, check_whole
from askwise.fm.blocks import Blocks
from askwise.fm.mcmc import MOST_DRAWS
from askwise.numerics.arrays import padded

MOST_RANK = 128
_PER_COLUMN = 150  # bytes
WORKING_COPIES = 6  # the room, in blocks, that each feature takes while `Rows` are fitted


def check_size(rank: int, features: int, copies: int = 1, draws: bool = False) -> None:
    """Refuse a model that needs room for that many copies of its blocks, and perhaps for their draws."""
    check_whole("The rank", rank, 0)
    rank = int(rank)
    each = copies * Blocks.bytes_each(rank) + draws * MOST_DRAWS * 4 * padded(rank + 1)
    check_memory(
        f"Rank {rank:,} with {features:,} features",
        int(features) * each,
        "Choose a lower rank, or fewer features.",
    )
    check_whole("The rank", rank, 0, MOST_RANK)


def check_columns(count: int) -> None:
    """Even empty columns take some room."""
    check_memory(f"A matrix of {count:,} features", count * _PER_COLUMN, "Number the features with no gaps.")


def check_memory(what: str, needed: int, advice: str) -> None:
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2:
        raise InputError(
            f"{what} needs {needed / 1e9:,.1f} GB, which is over half of this machine's memory. {advice}"
        )
