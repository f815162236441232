"""What their attributes say of people, or of items, who have no answers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from askwise.data.attributes import Attributes
from askwise.data.columns import Columns
from askwise.data.encoding import Encoding
from askwise.data.ids import Vocabulary
from askwise.fm.blocks import Blocks
from askwise.models.file import Contents
from askwise.numerics.arrays import Floats
from askwise.numerics.matrix import Matrix


class Encoded(NamedTuple):
    """The attributes of the ids in training."""

    encoding: Encoding
    parts: list[Matrix]  # with an empty row for an id that has no attributes

    @classmethod
    def of(cls, attributes: Attributes | None, ids: Vocabulary) -> Encoded | None:
        if attributes is None or not (found := (rows := attributes.ids.find(ids.names)) >= 0).any():
            return None
        encoding = Encoding.learn(columns := attributes.columns.take(rows[found]))
        parts = [part.matrix.scattered(found) for part in encoding.encode(columns)]
        return cls(encoding, parts) if parts else None


@dataclass(frozen=True)
class Description:
    """With the attributes x, θ ~ N(centre + x @ coefficients, covariance)."""

    encoding: Encoding
    coefficients: Floats  # (attributes, D)
    centre: Floats
    covariance: Floats

    @classmethod
    def of(cls, encoded: Encoded, coefficients: Floats, blocks: Blocks) -> Description:
        """What the attributes leave unexplained is drawn from the population, whatever else explained it."""
        x, mean = Matrix.beside(encoded.parts), blocks.mean()
        residual = mean - x @ coefficients
        doubt = blocks.average().covariance()[0] - _covariance(mean)
        return cls(encoded.encoding, coefficients, residual.mean(axis=0), _covariance(residual) + doubt)

    def blocks(self, columns: Columns) -> Blocks:
        x = Matrix.beside([part.matrix for part in self.encoding.encode(columns)])
        return Blocks.of(self.centre + x @ self.coefficients, self.covariance)

    def arrays(self, role: str) -> dict[str, Floats]:
        return {f"{role}_{name}": getattr(self, name) for name in ("coefficients", "centre", "covariance")}

    @classmethod
    def from_contents(cls, contents: Contents, role: str, state: Any) -> Description:
        encoding, size = Encoding.from_state(state), contents.facts["rank"] + 1
        shapes = {"coefficients": (sum(encoding.widths), size), "centre": (size,), "covariance": (size, size)}
        return cls(encoding, *(contents.array(f"{role}_{name}", shape) for name, shape in shapes.items()))


def _covariance(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)
    return np.einsum("ki,kj->ij", centred, centred) / len(rows)
