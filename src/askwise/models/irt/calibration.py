"""All that an item response model has learned, and its place in a model file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from askwise.beliefs.gaussian import Bank
from askwise.beliefs.grid import Curves
from askwise.beliefs.observations import RightWrong
from askwise.data.ids import Vocabulary
from askwise.data.values import Coding
from askwise.irt.calibrate import Estimates, Gaussians
from askwise.irt.curves import Items
from askwise.irt.grid import Grid
from askwise.models.file import Contents
from askwise.models.irt.families import FAMILIES
from askwise.numerics.arrays import Floats, as_table, pack


@dataclass(frozen=True)
class Calibration:
    family: str
    levels: Floats  # the response that each category stands for
    dimensions: list[str]  # their names; a single one has none
    people: Vocabulary
    items: Vocabulary
    counts: Floats  # of each item's answers; 0 in an imported bank
    estimates: Estimates
    flags: dict[str, str]
    coding: Coding
    roles: dict[str, str]

    @property
    def grid(self) -> Grid:
        mean, covariance = self.estimates.population
        return Grid(mean=mean.item(), spread=covariance.item() ** 0.5)

    @cached_property
    def bank(self) -> Curves | Bank:
        items, size = self.estimates.items, len(self.items)
        familiarity = (self.counts / len(self.people)).clip(max=1) if self.people else np.ones(size)
        if not self.dimensions:
            return Curves.of(items, self.levels, self.grid, familiarity)
        first = np.roll(items.values, 1, axis=1)  # the intercept, and then the slopes
        moments = as_table(first), as_table(pack(first[:, :, None] * first[:, None]))
        weights, (mean, covariance) = np.full(size, 1 / size), self.estimates.population
        return Bank(len(mean), *moments, weights, RightWrong(), mean, covariance, familiarity)

    def contents(self) -> Contents:
        items, covariances, population, people, fit, report = self.estimates
        facts = {
            "family": self.family,
            "levels": self.levels.tolist(),
            "dimensions": self.dimensions,
            "ids": {"person": self.people.names, "item": self.items.names},
            "flags": self.flags,
            "coding": self.coding._asdict(),
            "roles": self.roles,
            "report": report,
            "fit": {
                name: [None if np.isnan(value) else value for value in own.tolist()]
                for name, own in fit.items()
            },
        }
        arrays = {"item_values": items.values, "item_covariances": covariances, "item_counts": self.counts}
        for name, gaussians in ("population", population), ("person", people):
            arrays |= {f"{name}_{part}": array for part, array in gaussians._asdict().items()}
        return Contents(facts, arrays)

    @classmethod
    def from_contents(cls, contents: Contents) -> Calibration:
        facts: dict[str, Any] = contents.facts
        levels, (people, items) = np.array(facts["levels"], float), map(contents.ids, ("person", "item"))
        curve, size = FAMILIES[facts["family"]].curve(levels), len(facts["dimensions"]) or 1
        width = size + len(curve.guess(np.ones((len(levels), 1))))
        if not items or len(curve.contrasts) + 1 != len(levels) or not (np.diff(levels) > 0).all():
            raise ValueError("levels")

        def gaussians(name: str, *shape: int) -> Gaussians:
            mean = contents.array(f"{name}_mean", (*shape, size))
            return Gaussians(mean, contents.array(f"{name}_covariance", (*shape, size, size)))

        estimates = Estimates(
            Items(curve, contents.array("item_values", (len(items), width)), size),
            contents.array("item_covariances", (len(items), width, width)),
            gaussians("population"),
            gaussians("person", len(people)),
            {name: np.array(own, float).reshape(len(items)) for name, own in facts["fit"].items()},
            dict(facts["report"]),
        )
        counts, coding = contents.array("item_counts", (len(items),)), Coding(**facts["coding"]).checked()
        names, flags, roles = list(facts["dimensions"]), dict(facts["flags"]), dict(facts["roles"])
        return cls(facts["family"], levels, names, people, items, counts, estimates, flags, coding, roles)
