"""The posterior of some features, and its arrays in a model file."""

from dataclasses import dataclass

from askwise.fm.blocks import Blocks
from askwise.fm.state import Fit
from askwise.models.file import Contents
from askwise.numerics.arrays import Floats, as_table, multiplicity


@dataclass(frozen=True)
class Learned:
    blocks: Blocks
    draws: Floats | None = None  # (draws, features, D), for as many of the first features as were sampled

    @classmethod
    def of(cls, fit: Fit, features: slice) -> "Learned":
        blocks = fit.state.blocks[features]
        return cls(blocks, None if fit.draws is None else fit.draws[:, features, : blocks.rank + 1])

    def arrays(self, name: str) -> dict[str, Floats]:
        size = self.blocks.rank + 2
        return {
            f"{name}_first": self.blocks.first[:, :size],
            f"{name}_second": self.blocks.second[:, : len(multiplicity(size))],
        } | ({} if self.draws is None else {f"{name}_draws": self.draws})

    @classmethod
    def from_contents(cls, contents: Contents, name: str, size: int) -> "Learned":
        rank, count = contents.facts["rank"], contents.facts["report"].get("draws")
        first = contents.array(f"{name}_first", (size, rank + 2))
        second = contents.array(f"{name}_second", (size, (rank + 2) * (rank + 3) // 2))
        blocks = Blocks(rank, as_table(first), as_table(second))
        if not count:
            return cls(blocks)
        sampled = min(contents.arrays[f"{name}_draws"].shape[1], size)
        return cls(blocks, contents.array(f"{name}_draws", (count, sampled, rank + 1)))
