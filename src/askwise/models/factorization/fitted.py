"""All that a factorization has learned, and its place in a model file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np

from askwise.beliefs.gaussian import Bank
from askwise.data.attributes import Attributes
from askwise.fm.blocks import Blocks
from askwise.fm.methods import METHODS
from askwise.models.factorization.context import Circumstances
from askwise.models.factorization.features import Features
from askwise.models.factorization.outcomes import Outcome, outcome_kind, task_and_link
from askwise.models.file import Contents
from askwise.numerics.arrays import Ints

ROLES = "person", "item"


@dataclass(frozen=True)
class Fitted:
    people: Features
    items: Features
    context: Circumstances | None
    outcome: Outcome
    seen: list[Ints]  # the person and the item of each answer; empty in a file of format 1
    roles: dict[str, str]
    inference: str
    report: dict[str, float]
    missing: list[str]
    weight_unit: float
    flags: dict[str, str]

    @cached_property
    def plain_items(self) -> Blocks:
        """For when no context is given."""
        return self.context.folded_into(self.items.blocks) if self.context else self.items.blocks

    @cached_property
    def bank(self) -> Bank:
        blocks, counts, newcomer = self.plain_items, self.items.counts, self.people.newcomer
        answers = np.bincount(self.seen[1], minlength=len(counts)) if self.seen else counts
        familiarity = (answers / np.count_nonzero(self.people.counts)).clip(max=1).astype(np.float32)
        population = newcomer.mean()[0], newcomer.covariance()[0]
        weights = (counts / counts.sum()).astype(np.float32)
        return Bank(
            blocks.rank + 1, blocks.first, blocks.second, weights, self.outcome, *population, familiarity
        )

    def describing(self, attributes: Mapping[str, Attributes]) -> Fitted:
        """With the people and items that are known only by these attributes."""
        people = self.people.describing(attributes.get("person"))
        return replace(self, people=people, items=self.items.describing(attributes.get("item")))

    def contents(self) -> Contents:
        sides = dict(zip(ROLES, (self.people, self.items), strict=True))
        described = {role: side.description for role, side in sides.items()} | {"context": self.context}
        task, link = task_and_link(self.outcome)
        facts = {
            "rank": self.items.blocks.rank,
            "inference": self.inference,
            "report": self.report,
            "task": task,
            "link": link,
            "observation": asdict(self.outcome),
            "roles": self.roles,
            "missing": self.missing,
            "flags": self.flags,
            "weight_unit": self.weight_unit,
            "encodings": {name: own.encoding.state() for name, own in described.items() if own},
            "ids": {role: side.ids.names for role, side in sides.items()},
        }
        arrays = self.people.arrays("person") | self.items.arrays("item")
        seen = {
            f"seen_{role}": codes.astype(np.min_scalar_type(len(sides[role].ids)))
            for role, codes in zip(ROLES, self.seen, strict=False)
        }
        return Contents(facts, arrays | seen | (self.context.arrays() if self.context else {}))

    @classmethod
    def from_contents(cls, contents: Contents) -> Fitted:
        facts = contents.facts
        sides = [Features.from_contents(contents, role) for role in ROLES]
        state, numbers = facts["encodings"].get("context"), facts["observation"]
        if facts["inference"] not in METHODS or any(isinstance(value, str) for value in numbers.values()):
            raise ValueError("facts")
        seen = [
            contents.codes(f"seen_{role}", len(side.ids))
            for role, side in zip(ROLES, sides, strict=True)
            if "seen_person" in contents.arrays
        ]
        if len({len(codes) for codes in seen}) > 1:
            raise ValueError("seen")
        return cls(
            sides[0],
            sides[1],
            state and Circumstances.from_contents(contents, state),
            outcome_kind(facts["task"], facts["link"])(**numbers),
            seen,
            dict(facts["roles"]),
            facts["inference"],
            dict(facts["report"]),
            list(facts["missing"]),
            float(facts["weight_unit"]),
            dict(facts["flags"]),
        )
