"""A knowledge tracing machine: a factorization of the item, its skills and summaries of the history."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Examples
from askwise.fm.groups import make_groups
from askwise.fm.likelihoods import Logit
from askwise.fm.prior import Context, Family, Fixed, Population, trend
from askwise.fm.rows import Rows
from askwise.fm.settings import Settings
from askwise.fm.start import Terms, random_start
from askwise.fm.state import finish
from askwise.fm.variances import gaussian_scores
from askwise.fm.variational import variational
from askwise.numerics.arrays import Floats
from askwise.numerics.logistic import average_sigmoid
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import Map, serially
from askwise.tracing.contract import Attempts, Easiness, Outlook
from askwise.tracing.history import features, new_states
from askwise.tracing.summaries import SUMMARIES, Summaries

_POPULATION = 300  # items that a full covariance needs
_WARM_UP, _TOLERANCE = 2, 1e-3  # shorter than usual: with so few factors, more sweeps predict no better
_PIECE = 2048  # attempts whose products stay in the cache


@dataclass(frozen=True)
class Machine:
    easiness: Easiness
    gap: float  # the usual seconds between attempts; 0 if training had no times
    summaries: Summaries
    blocks: Blocks  # the items, a new item, the skills, a new skill, the summaries and a constant

    uncertain: ClassVar[bool] = True
    mastered_at: ClassVar[float] = 0.8

    def start(self, people: int) -> Floats:
        return new_states(people, len(self.easiness.skills) - 1, bool(self.gap))

    def run(self, attempts: Attempts, states: Floats) -> Outlook:
        history, variances = features(attempts, self.easiness.of(attempts), self.gap, states)
        matrix, used = _rows(attempts, self.summaries.of(history), self.easiness).compact()
        mean, doubt = gaussian_scores(matrix, self.blocks.gather(used), serially)
        return Outlook(average_sigmoid(mean, doubt)[0].astype(float), variances[0], variances[1], doubt)

    def knowledge(self, states: Floats) -> None:
        return None

    def arrays(self) -> dict[str, Floats]:
        return self.easiness.arrays() | self.summaries._asdict() | {"gap": np.array([self.gap])}


def fit_machine(
    attempts: Attempts,
    items: int,
    skills: int,
    rank: int,
    seed: int,
    apply: Map,
    progress: Callable[[float], None],
) -> tuple[Machine, dict[str, float]]:
    (easiness, own), gap = Easiness.learn(attempts, items, skills), _usual_gap(attempts)
    size = new_states(1, skills, bool(gap)).size

    def describe(people: slice) -> Floats:
        some, rows = attempts.of_people(people), slice(*attempts.starts[[people.start, people.stop]])
        return features(some, own[rows], gap, new_states(len(some.starts) - 1, skills, bool(gap)))[0]

    history = np.concatenate(apply(describe, attempts.pieces(size)))
    summaries = Summaries.learn(history, own, attempts.response)
    dense = np.concatenate(apply(summaries.of, np.array_split(history, len(history) // _PIECE + 1)))
    del history  # the largest array of the fit
    examples = Examples.of(_rows(attempts, dense, easiness), attempts.response)
    columns = examples.matrix.transposed()
    counts = np.r_[columns.counts()[:items], 1.0]
    families: list[Family] = [Population(trend(counts)) if items >= _POPULATION else Context.of(items + 1)]
    families += [Context.of(skills + 1), Context.of(SUMMARIES), Fixed.of(1)]
    design = Rows(examples, make_groups(columns, families), apply, columns)
    start = random_start(design, Logit(), Terms(rank), seed, apply, _WARM_UP)
    fit = finish(variational(design, start, Settings(seed), apply, tolerance=_TOLERANCE), progress)
    fit.state.blocks[items : items + 1] = fit.state.blocks[:items].average()
    return Machine(easiness, gap, summaries, fit.state.blocks), fit.report


def _usual_gap(attempts: Attempts) -> float:
    gaps = np.diff(attempts.time)[np.diff(attempts.person) == 0]
    return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 0.0


def _rows(attempts: Attempts, summaries: Floats, easiness: Easiness) -> Matrix:
    items, skills, present = len(easiness.items) + 1, len(easiness.skills), attempts.skills >= 0
    counts, dense = present.sum(axis=1), np.column_stack([summaries, np.ones(len(summaries), np.float32)])
    index = np.tile(np.arange(SUMMARIES + 1, dtype=np.int32), len(dense))
    return Matrix.beside(
        [
            Matrix.one_hot(attempts.item % items, items),
            Matrix.of(counts, attempts.skills[present], np.repeat(counts**-0.5, counts), skills),
            Matrix.of(np.full(len(dense), SUMMARIES + 1), index, dense.ravel(), SUMMARIES + 1),
        ]
    )
