"""Rules as they apply to one bank and one length of test."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from askwise.data.ids import Vocabulary
from askwise.interview.blueprint import Blueprint
from askwise.numerics.arrays import Bools, Ints


class Exposure:
    """How many interviews have begun, and how many of them were asked each item."""

    def __init__(self, cap: float) -> None:
        self.cap, self.people = cap, 0
        self._items, self.counts = Vocabulary([]), np.zeros(0, np.int64)

    def follow(self, items: Vocabulary) -> None:
        """Number the counts as this bank does."""
        if items is not self._items:
            self._items, self.counts = items, np.r_[self.counts, 0][self._items.find(items.names)]

    def spare(self) -> Bools:
        return self.counts < math.ceil(self.cap * self.people - 1e-9)


@dataclass(frozen=True)
class Restraints:
    among: int = 1
    blueprint: Blueprint | None = None
    exposure: Exposure | None = None
    fixed: bool = False  # whether the test has a length to reach
    turn: ClassVar[threading.Lock] = threading.Lock()  # from reading the exposure until it is recorded

    @property
    def simple(self) -> bool:
        return self.blueprint is None and self.exposure is None

    def restrict(
        self, asked: Ints, allowed: Bools, alike: Bools | None, contenders: Callable[[Bools], Bools]
    ) -> Bools:
        """What one person may be asked. If nothing, near-duplicates give way, and the cap if it must."""
        pools = [allowed & self.exposure.spare()] if self.exposure else []
        if not pools or self.fixed or not self.met(asked):
            pools.append(allowed)
        if alike is not None:
            pools.insert(0, pools[0] & ~alike)
        for pool in pools:
            left = self.blueprint.restrict(asked, pool, contenders) if self.blueprint else pool
            if left.any():
                break
        return left

    def record(self, items: Ints) -> None:
        if self.exposure:
            self.exposure.counts[items] += 1

    def met(self, asked: Ints) -> bool:
        return self.blueprint is None or self.blueprint.met(asked)


FREE = Restraints()
