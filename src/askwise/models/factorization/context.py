"""What a factorization has learned about the context of its answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from askwise.data.encoding import Encoding
from askwise.data.responses import Responses
from askwise.fm.blocks import Blocks
from askwise.fm.posterior import Posterior
from askwise.fm.scores import point_scores
from askwise.models.factorization.stored import posterior_arrays, read_posterior
from askwise.models.file import Contents
from askwise.numerics.arrays import Floats, as_table, new_table
from askwise.numerics.matrix import Matrix


@dataclass(frozen=True)
class Circumstances:
    encoding: Encoding
    posterior: Posterior
    usual: Floats  # (D,): over the training rows, the mean score of the context alone, and its mean factors

    @classmethod
    def of(
        cls, encoding: Encoding, posterior: Posterior, matrix: Matrix, weight: Floats | None
    ) -> Circumstances:
        size = posterior.blocks.rank + 1
        sums = new_table(len(matrix), size)
        sums[:, 0] = point_scores(matrix, as_table(posterior.blocks.mean()), sums)
        weight = np.ones(len(matrix)) if weight is None else weight
        return cls(encoding, posterior, np.einsum("r,rd->d", weight, sums[:, :size]) / weight.sum())

    def parts(self, rows: Responses) -> list[Matrix]:
        assert rows.context is not None
        return [part.matrix for part in self.encoding.encode(rows.context)]

    def folded_into(self, items: Blocks) -> Blocks:
        """Items that score with a person alone as they do on average over the contexts in training."""
        change = np.eye(len(self.usual))
        change[0, 1:] = self.usual[1:]
        return Blocks.of(items.mean() @ change.T + self.usual, change @ items.covariance() @ change.T)

    def arrays(self) -> dict[str, Floats]:
        return posterior_arrays(self.posterior, "context") | {"context_usual": self.usual}

    @classmethod
    def from_contents(cls, contents: Contents, state: Any) -> Circumstances:
        encoding = Encoding.from_state(state)
        posterior = read_posterior(contents, "context", sum(encoding.widths))
        return cls(encoding, posterior, contents.array("context_usual", (posterior.blocks.rank + 1,)))
