"""A fit of any sparse matrix, from its layout to its result."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from askwise.errors import InputError
from askwise.fm.blocks import Blocks
from askwise.fm.design import Design, Examples
from askwise.fm.groups import make_groups
from askwise.fm.layout import Layout
from askwise.fm.likelihoods import Likelihood
from askwise.fm.limits import WORKING_COPIES, check_columns, check_size
from askwise.fm.machine import Machine
from askwise.fm.merging import merged
from askwise.fm.methods import choose_method
from askwise.fm.pairs import Pairs
from askwise.fm.posterior import Posterior
from askwise.fm.prior import Context, Family, Fixed, Population, trend
from askwise.fm.rows import Rows
from askwise.fm.scores import point_scores
from askwise.fm.settings import Settings
from askwise.fm.spectral import spectral_start
from askwise.fm.start import Terms, random_start
from askwise.fm.state import Fit, Pass
from askwise.numerics.arrays import Floats, Ints, as_table, totals_by
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import Map

_POPULATION = 300  # features that a field needs for a full covariance to be learned


class Plan(NamedTuple):
    terms: Terms
    inference: str
    settings: Settings
    groups: Ints | None = None  # a label for each column


class Problem:
    def __init__(self, examples: Examples, plan: Plan, apply: Map) -> None:
        self._plan, self._apply, self._method = plan, apply, choose_method(plan.inference, plan.settings)
        check_columns(examples.matrix.width)
        if not examples.matrix.values.any():
            raise InputError("Every feature is 0 in every row, so there is nothing to learn from them.")
        examples, self._whole = merged(examples), plan.terms.intercept and plan.terms.biases
        self.layout = Layout.learn(examples.matrix, examples.weight, plan.groups, self._whole)
        self.check_size()
        self.examples = examples._replace(
            matrix=self.layout.encode(examples.matrix, self.layout.constant + 1)
        )

    def check_size(self, machines: int = 1) -> None:
        check_size(
            self._plan.terms.rank, machines * (self.layout.constant + 1), WORKING_COPIES, self._method.draws
        )

    def passes(self, likelihood: Likelihood) -> Iterator[Pass]:
        if not (self._whole and self.layout.fields.tolist() == [True, True]):
            return self.passes_on_rows(self.examples, likelihood)
        matrix, response, weight, _ = self.examples
        sizes, (rank, seed) = self.layout.sizes.tolist(), (self._plan.terms.rank, self._plan.settings.seed)
        one, other = matrix.index[::3], matrix.index[1::3]  # and then the constant, which pairs do without
        codes = np.minimum(one, other), np.maximum(one, other) - np.int32(sizes[0])
        weights = None if (weight == 1).all() else weight
        pairs = Pairs(
            codes,
            sizes,
            response,
            weights,
            lambda g, sides: Population(trend(sides[g].totals())),
            self._apply,
        )
        start = spectral_start(pairs, likelihood, rank, seed, self._apply)
        return self._method.run(pairs, start, self._plan.settings, self._apply)

    def machine(self, fit: Fit) -> Machine:
        layout, (blocks, priors, likelihood), draws = self.layout, fit.state, fit.draws
        spares = [
            blocks[span].average() if field else Blocks.of(np.zeros((1, blocks.rank + 1)), prior.covariance)
            for span, field, prior in zip(layout.spans, layout.fields, priors, strict=False)
        ]
        absent = layout.constant + 1 - len(blocks)
        blocks = Blocks.joined([blocks, Blocks.zeros(absent, blocks.rank), *spares])
        if draws is not None:
            draws = np.pad(draws[:, :, : blocks.rank + 1], [(0, 0), (0, absent), (0, 0)])
        return Machine(layout, Posterior(blocks, draws), likelihood, fit.report)

    def scores(self, matrix: Matrix, point: Floats) -> Floats:
        """Of rows that `encode` gave, at the point of one pass."""
        absent = np.zeros((self.layout.constant + 1 - len(point), point.shape[1]))
        return point_scores(matrix, as_table(np.concatenate([point, absent, self.layout.spares(point)])))

    def encode(self, matrix: Matrix) -> Matrix:
        return self.layout.encode(matrix, self.layout.constant + 1 + len(self.layout.sizes))

    def passes_on_rows(self, examples: Examples, likelihood: Likelihood, code: int = 0) -> Iterator[Pass]:
        columns, terms = examples.matrix.transposed(), self._plan.terms
        counts = totals_by(examples.matrix.index, examples.weight[examples.matrix.rows()], len(columns))
        families: list[Family] = [
            Population(trend(counts[span]))
            if field and size >= _POPULATION and self._whole
            else Context.of(size, terms.biases)
            for span, size, field in zip(
                self.layout.spans, self.layout.sizes, self.layout.fields, strict=True
            )
        ]
        design: Design = Rows(examples, make_groups(columns, [*families, Fixed.of(1)]), self._apply, columns)
        settings = self._plan.settings._replace(seed=self._plan.settings.seed + code)
        start = random_start(design, likelihood, terms, settings.seed, self._apply)
        return self._method.run(design, start, settings, self._apply)
