"""What a factorization has learned about its people, or about its items."""

from dataclasses import dataclass

import numpy as np

from askwise.data.ids import Vocabulary
from askwise.fm.blocks import Blocks
from askwise.models.file import Contents
from askwise.numerics.arrays import Floats, Ints, as_table, multiplicity, new_table
from askwise.numerics.lazy import lazy


@dataclass(frozen=True)
class Features:
    ids: Vocabulary
    blocks: Blocks
    counts: Floats  # answers in training

    @lazy
    def newcomer(self) -> Blocks:
        """One block for anyone not seen in training: the moments of the whole population."""
        tables = self.blocks.first, self.blocks.second
        return Blocks(
            self.blocks.rank, *(as_table(table.mean(0, np.float64, keepdims=True)) for table in tables)
        )

    def gather(self, codes: Ints) -> Blocks:
        """The blocks of these features, and the newcomer's for −1."""

        def rows(table: Floats, otherwise: Floats) -> Floats:
            chosen = table.take(codes, axis=0, out=new_table(len(codes), table.shape[1]), mode="clip")
            if codes.min(initial=0) < 0:
                chosen[codes < 0] = otherwise
            return chosen

        own, new = self.blocks, self.newcomer
        return Blocks(own.rank, rows(own.first, new.first), rows(own.second, new.second))

    def arrays(self, role: str) -> dict[str, Floats]:
        size = self.blocks.rank + 2
        return {
            f"{role}_first": self.blocks.first[:, :size],
            f"{role}_second": self.blocks.second[:, : len(multiplicity(size))],
            f"{role}_counts": self.counts,
        }

    @classmethod
    def from_contents(cls, contents: Contents, role: str, rank: int) -> "Features":
        names = contents.facts["ids"][role]
        if not (isinstance(names, list) and names and all(isinstance(name, str) for name in names)):
            raise ValueError(role)
        first = contents.array(f"{role}_first", (len(names), rank + 2))
        second = contents.array(f"{role}_second", (len(names), (rank + 2) * (rank + 3) // 2))
        counts = contents.array(f"{role}_counts", (len(names),))
        return cls(Vocabulary(names), Blocks(rank, as_table(first), as_table(second)), counts)
