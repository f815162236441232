"""Online variational inference (OVBFM): each batch's sums are rescaled and blended into running ones."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from askwise.fm.design import Design, Examples, Group, Piece, Step
from askwise.fm.likelihoods import Random
from askwise.fm.rows import Rows
from askwise.fm.settings import Settings
from askwise.fm.solve import Sums
from askwise.fm.state import Fit, Pass, State
from askwise.fm.sweep import sweep
from askwise.numerics.arrays import Floats, new_table
from askwise.numerics.threads import Map

_EPOCHS = 4, 15, 2e6  # see `Settings.passes`
_FIRST_RATE = 2.0
_DECAY = 0.5


class Blended(Rows):
    """Rows whose sums join those of other rows: `running` becomes keep · running + gain · their own."""

    def __init__(
        self, examples: Examples, groups: list[Group], apply: Map, running: Sums, keep: Floats, gain: Floats
    ) -> None:
        super().__init__(examples, groups, apply)
        self._running, self._keep, self._gain = running, keep[:, None], gain[:, None]

    def sums(self, group: int, piece: Piece, state: State, rng: Random | None) -> Sums:
        features, sums = self._numbers(group, piece), super().sums(group, piece, state, rng)
        for own, running in zip(sums, self._running, strict=True):
            own *= self._gain[features]
            own += self._keep[features] * running[features]
            running[features] = own
        return sums


def online(design: Design, state: State, settings: Settings, apply: Map) -> Iterator[Pass]:
    examples, rng = design.examples, np.random.default_rng(settings.seed)
    epochs = settings.passes(len(examples.matrix), *_EPOCHS)
    batches = [(rows, examples.take(rows)) for rows in settings.batches(len(examples.matrix), rng)]
    counts = np.bincount(examples.matrix.index, minlength=len(state.blocks)).clip(min=1)
    running = Sums(new_table(*state.blocks.first.shape), new_table(*state.blocks.second.shape))
    mass = np.zeros(len(counts))
    for epoch in range(epochs):
        for rows, some in batches:
            share = np.bincount(some.matrix.index, minlength=len(counts)) / counts
            rate = np.minimum(share * _FIRST_RATE / (1 + epoch) ** _DECAY, 1)
            mass = (1 - rate) * mass + rate
            rate /= np.maximum(mass, 1e-9)  # the first batches have nothing to blend with
            weights = (1 - rate).astype(np.float32), (rate / np.maximum(share, 1e-9)).astype(np.float32)
            batch = Blended(some.follow(examples, rows), design.groups, apply, running, *weights)
            state, _ = sweep(batch, state, Step(learn=epoch > 0), apply)
        yield Pass((epoch + 1) / epochs, state.blocks.mean, partial(Fit, state, {"sweeps": epoch + 1}))
