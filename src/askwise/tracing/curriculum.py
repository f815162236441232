"""The bank of a tracer: each item's skills, and what each skill builds on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askwise.numerics.arrays import Floats, Ints, evenly, totals_by
from askwise.tracing.contract import Attempts, mean_over

_SCORED = 512  # items that stand for a larger bank in the expected score


@dataclass(frozen=True)
class Curriculum:
    size: int  # the number of skills
    skills: Ints  # (items, most), padded with −1
    keys: Floats  # as in `Attempts`
    counts: Floats  # of each item's attempts in training. Those that have any come first
    familiarity: Floats
    prerequisites: Ints  # (pairs, 2): a skill, and one that it needs

    @cached_property
    def trained(self) -> int:
        return int(np.count_nonzero(self.counts))

    @cached_property
    def scored(self) -> Ints:
        """An even spread of the items that have attempts, by skill."""
        return evenly(self.skills[: self.trained or None, 0].argsort(kind="stable"), _SCORED)

    @cached_property
    def shares(self) -> Floats:
        """Of the bank, for each skill."""
        own = self.skills[self.scored]
        return totals_by(own[own >= 0], None, self.size) / np.count_nonzero(own >= 0)

    def labels(self, names: list[str]) -> list[str]:
        """Each item's skills, as a table's cell holds them."""
        return ["|".join(names[code] for code in row if code >= 0) for row in self.skills.tolist()]

    def attempts(self, items: Ints, response: Floats | None = None, time: float = np.nan) -> Attempts:
        """From a row of items for each person."""
        item = items.ravel()
        response = np.full(len(item), np.nan) if response is None else response.ravel().astype(float)
        known = np.where(item < self.trained, item, -1).astype(np.int32)
        starts = np.arange(len(items) + 1) * items.shape[1]
        return Attempts(starts, known, self.keys[item], self.skills[item], response, np.full(len(item), time))

    def usual(self, skills: Ints, response: float = np.nan, time: float = np.nan) -> Attempts:
        """At no item in particular, from a row of skills for each person."""
        count, starts = skills.size, np.arange(len(skills) + 1) * skills.shape[1]
        numbers = (np.full(count, value, float) for value in (response, time))
        return Attempts(
            starts,
            np.full(count, -1, np.int32),
            np.zeros(count),
            skills.reshape(-1, 1).astype(np.int32),
            *numbers,
        )

    def by_item(self, values: Floats, items: Ints) -> Floats:
        """The mean over each item's skills, from a row of values for each person."""
        return np.take_along_axis(mean_over(self.skills, values), items, axis=1)

    def least_needed(self, values: Floats) -> Floats:
        """For each skill, the lowest value among its prerequisites; infinite if it has none."""
        out = np.full(values.shape, np.inf)
        np.minimum.at(out.T, self.prerequisites[:, 0], values.T[self.prerequisites[:, 1]])
        return out
