"""What a user may set about an inference method. None leaves the choice to the method."""

from typing import NamedTuple

import numpy as np

from askwise.numerics.arrays import Ints

_BATCHES, _LARGEST_BATCH = 10, 100_000


class Settings(NamedTuple):
    seed: int = 0
    sweeps: int | None = None
    batch_size: int | None = None
    samples: int | None = None
    learning_rate: float | None = None
    l2: float | None = None
    iterate: str | None = None

    @classmethod
    def of(cls, owner: object, seed: int) -> Settings:
        """From an owner's attributes of the same names."""
        return cls(seed, *(getattr(owner, name) for name in cls._fields[1:]))

    def passes(self, rows: int, least: int, most: int, visits: float) -> int:
        """The sweeps: by default enough to visit that many rows, so that small data gets more."""
        return self.sweeps or int(np.clip(visits / rows, least, most))

    def batches(self, rows: int, rng: np.random.Generator) -> list[Ints]:
        """The rows, dealt at random into batches of nearly one size."""
        size = self.batch_size or min(max(rows // _BATCHES, 1), _LARGEST_BATCH)
        return [np.sort(batch) for batch in np.array_split(rng.permutation(rows), -(-rows // size))]
