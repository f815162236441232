"""What a factorization has learned about its people, or about its items."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askwise.data.attributes import Attributes
from askwise.data.ids import Vocabulary
from askwise.errors import InputError
from askwise.fm.blocks import Blocks
from askwise.fm.limits import check_size
from askwise.fm.posterior import Posterior
from askwise.models.factorization.description import Description
from askwise.models.factorization.stored import posterior_arrays, read_posterior
from askwise.models.file import Contents
from askwise.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class Features:
    ids: Vocabulary
    posterior: Posterior
    counts: Floats  # the weight of each one's answers in training; 0 for those known only by attributes
    description: Description | None = None

    @property
    def blocks(self) -> Blocks:
        return self.posterior.blocks

    @cached_property
    def newcomer(self) -> Blocks:
        """One block for anyone not seen in training: the moments of the whole population."""
        return (self.blocks if self.counts.all() else self.blocks[np.flatnonzero(self.counts)]).average()

    def gather(self, codes: Ints) -> Blocks:
        """The blocks of these features, and the newcomer's for −1."""
        return self.blocks.gather(codes, self.newcomer)

    def adding(self, names: list[str], blocks: Blocks) -> Features:
        """With more ids, which have no answers."""
        return replace(
            self,
            ids=Vocabulary(self.ids.names + names),
            posterior=self.posterior._replace(blocks=Blocks.joined([self.blocks, blocks])),
            counts=np.r_[self.counts, np.zeros(len(names))],
        )

    def describing(self, attributes: Attributes | None) -> Features:
        """With those who are new among the attributes."""
        if attributes is None or not len(rows := np.flatnonzero(self.ids.find(attributes.ids.names) < 0)):
            return self
        return self.adding([attributes.ids.names[row] for row in rows], self.described(attributes, rows))

    def described(self, attributes: Attributes, rows: Ints) -> Blocks:
        """What some rows of the attributes say alone."""
        if self.description is None:
            raise InputError(
                f"{attributes.columns.origin}: the model was fitted without such features, "
                "and cannot use them. Leave them out, or fit again with them."
            )
        check_size(self.blocks.rank, len(self.ids) + len(rows), 3)
        return self.description.blocks(attributes.columns.take(rows))

    def arrays(self, role: str) -> dict[str, Floats]:
        described = self.description.arrays(role) if self.description else {}
        return posterior_arrays(self.posterior, role) | {f"{role}_counts": self.counts} | described

    @classmethod
    def from_contents(cls, contents: Contents, role: str) -> Features:
        names, state = contents.ids(role), contents.facts["encodings"].get(role)
        if not names:
            raise ValueError(role)
        return cls(
            names,
            read_posterior(contents, role, len(names)),
            contents.array(f"{role}_counts", (len(names),)),
            state and Description.from_contents(contents, role, state),
        )
