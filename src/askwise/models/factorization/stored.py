"""A posterior's arrays in a model file."""

from askwise.fm.blocks import Blocks
from askwise.fm.posterior import Posterior
from askwise.models.file import Contents
from askwise.numerics.arrays import Floats, as_table, multiplicity


def posterior_arrays(posterior: Posterior, name: str) -> dict[str, Floats]:
    blocks, draws = posterior
    return {
        f"{name}_first": blocks.first[:, : blocks.rank + 2],
        f"{name}_second": blocks.second[:, : len(multiplicity(blocks.rank + 2))],
    } | ({} if draws is None else {f"{name}_draws": draws})


def read_posterior(contents: Contents, name: str, size: int) -> Posterior:
    rank, count = contents.facts["rank"], contents.facts["report"].get("draws")
    first = contents.array(f"{name}_first", (size, rank + 2))
    second = contents.array(f"{name}_second", (size, (rank + 2) * (rank + 3) // 2))
    blocks = Blocks(rank, as_table(first), as_table(second))
    if not count:
        return Posterior(blocks)
    sampled = min(max(contents.arrays[f"{name}_draws"].shape[1], 1), size)
    return Posterior(blocks, contents.array(f"{name}_draws", (count, sampled, rank + 1)))
