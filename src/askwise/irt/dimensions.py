"""Right/wrong answers in several dimensions, as a factorization in which people have no bias."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Step
from askwise.fm.likelihoods import Logit, Random
from askwise.fm.pairs import Pairs
from askwise.fm.prior import ABSENT, Family, Fixed, Members, Population, Prior
from askwise.fm.settings import Settings
from askwise.fm.solve import Sums
from askwise.fm.spectral import spectral_start
from askwise.fm.state import State, finish
from askwise.fm.update import update
from askwise.fm.variational import ascend
from askwise.irt.calibrate import Estimates, Gaussians
from askwise.irt.curves import Cumulative, Items
from askwise.numerics.arrays import Bools, Floats, Ints, new_table, positions, totals_by
from askwise.numerics.logistic import average_sigmoid
from askwise.numerics.threads import Map

_TOLERANCE = 5e-4  # the mean change of a slope in one sweep
_MOST_SWEEPS = 300
_LOOSE = 9.0, 1.0  # with a Q-matrix, the prior variances of an intercept and of a slope around 1
_CHUNK = 200_000


class Answers(NamedTuple):
    codes: list[Ints]  # of the person and the item; each occurs
    sizes: list[int]
    response: Floats
    weight: Floats | None

    def pairs(self, families: list[Family], apply: Map) -> Pairs:
        weight = None if self.weight is None else self.weight.astype(np.float32)
        response = self.response.astype(np.float32)
        return Pairs(self.codes, self.sizes, response, weight, lambda group, _: families[group], apply)


class Unbiased(Population):
    """People whose bias stays 0."""

    def learn(self, prior: Prior, members: Members, rng: Random | None) -> Prior:
        spread = float(np.diag(prior.covariance)[1:].mean())
        return _pinned(super().learn(prior, members._replace(spread=spread), rng))


def _pinned(prior: Prior) -> Prior:
    coefficients, covariance = prior.coefficients.copy(), prior.covariance.copy()
    coefficients[:, 0] = covariance[0] = covariance[:, 0] = 0
    covariance[0, 0] = ABSENT
    return Prior(coefficients, covariance)


def calibrate_several(
    answers: Answers,
    size: int,
    skills: Bools | None,
    seed: int,
    apply: Map,
    progress: Callable[[float], None],
) -> Estimates:
    """`skills` (items, size) tells which slopes are not 0. Without it, the axes are rotated by varimax."""
    ones = [np.ones((count, 1)) for count in answers.sizes]
    pairs = answers.pairs(
        [Unbiased(ones[0]), Population(ones[1]) if skills is None else Fixed(ones[1])], apply
    )
    state, step = _start(pairs, size, skills, seed, apply)
    before, sweeps = np.zeros(()), 0
    for last in ascend(pairs, state, Settings(sweeps=_MOST_SWEEPS), apply, step):
        state, sweeps = last.fit().state, sweeps + 1
        centre, covariance = state.priors[0].coefficients[0, 1:], state.priors[0].covariance[1:, 1:]
        slopes = state.blocks[pairs.groups[1].features].mean()[:, 1:]
        lengths = np.sqrt(np.einsum("jd,de,je->j", slopes, covariance, slopes))
        change, before = abs(lengths - before).mean(), lengths
        progress(min(_TOLERANCE / (change + 1e-12), 1) ** 0.3)
        if change < _TOLERANCE:
            break
    else:
        logging.getLogger(__name__).warning("The calibration had not settled. Try fewer dimensions.")

    # θ = centre + axes θ′, where θ′ has the mean 0 and variances of 1.
    if skills is None:
        axes = np.linalg.cholesky(covariance)
        axes = axes @ _varimax(slopes @ axes)
    else:
        axes, slopes = np.diag(np.sqrt(np.diag(covariance))), slopes * skills
    axes *= np.where((slopes @ axes).sum(axis=0) < 0, -1, 1)
    back, own = np.linalg.inv(axes), state.blocks[pairs.groups[0].features]
    intercepts = state.blocks[pairs.groups[1].features].mean()[:, 0] + slopes @ centre
    items = Items(Cumulative(2), np.column_stack([slopes @ axes, intercepts]), size)
    people = Gaussians((own.mean()[:, 1:] - centre) @ back.T, back @ own.covariance()[:, 1:, 1:] @ back.T)
    population = Gaussians(np.zeros(size), back @ covariance @ back.T)
    covariances, fit = _diagnose(answers, items, people, skills)
    return Estimates(items, covariances, population, people, fit, {"steps": sweeps})


def place_people(answers: Answers, items: Items, population: Gaussians, apply: Map) -> Gaussians:
    """The posteriors of new people, with the items taken as exact."""
    pairs = answers.pairs([Fixed.of(count) for count in answers.sizes], apply)
    mean = np.tile(np.r_[0, population.mean], (answers.sizes[0], 1))
    people = Blocks.of(mean, np.pad(population.covariance, (1, 0)))
    blocks = Blocks.joined([people, Blocks.independent(np.roll(items.values, 1, axis=1))])
    finish(update(pairs, blocks, Logit(), apply, only=0))
    people = blocks[pairs.groups[0].features]
    return Gaussians(people.mean()[:, 1:], people.covariance()[:, 1:, 1:])


def _start(pairs: Pairs, size: int, skills: Bools | None, seed: int, apply: Map) -> tuple[State, Step]:
    blocks, priors, likelihood = spectral_start(pairs, Logit(), size, seed, apply)
    mean, step = blocks[pairs.groups[1].features].mean(), Step()
    if skills is None:
        mean[:, -1] = 0.7  # the general factor, which the start gave to the people's biases
        items = Prior(priors[1].coefficients, np.eye(size + 1))
    else:
        mean[:, 1:] = skills / np.sqrt(skills.sum(axis=1, keepdims=True))
        items = Prior(np.r_[0.0, np.ones(size)][None], np.diag(np.repeat(_LOOSE, [1, size])))
        pins, slopes = (
            Sums(new_table(*blocks.first.shape), new_table(*blocks.second.shape)),
            np.arange(size) + 2,
        )
        pins.second[pairs.groups[1].features, positions(size + 2)[slopes, slopes]] = ~skills / ABSENT
        step = Step(earlier=pins)
    blocks[pairs.groups[1].features] = Blocks.independent(mean)
    return State(blocks, [_pinned(Prior(np.zeros((1, size + 1)), np.eye(size + 1))), items], likelihood), step


def _varimax(slopes: Floats) -> Floats:
    """Kaiser's rotation, with the strongest axis first."""
    rotation = np.eye(slopes.shape[1])
    for _ in range(100):
        turned = slopes @ rotation
        left, _, right = np.linalg.svd(slopes.T @ (turned**3 - turned * (turned**2).mean(axis=0)))
        rotation = left @ right
    return rotation[:, np.argsort(-((slopes @ rotation) ** 2).sum(axis=0))]


def _diagnose(
    answers: Answers, items: Items, people: Gaussians, skills: Bools | None
) -> tuple[Floats, dict[str, Floats]]:
    """Each item's covariance, from the cross products of its answers' mean scores; and its infit."""
    count, size = items.slopes.shape
    information, squares = np.zeros((count, size + 1, size + 1)), np.zeros((2, count))
    for start in range(0, len(answers.response), _CHUNK):
        rows = slice(start, start + _CHUNK)
        (person, item), response = (codes[rows] for codes in answers.codes), answers.response[rows]
        weight = 1.0 if answers.weight is None else answers.weight[rows]
        slopes, mean = items.slopes[item], people.mean[person]
        pull = np.einsum("rde,re->rd", people.covariance[person], slopes)
        moments = (
            np.einsum("rd,rd->r", slopes, mean) + items.rest[0, item],
            np.einsum("rd,rd->r", slopes, pull),
        )
        chance, curvature = average_sigmoid(moments[0].astype(np.float32), abs(moments[1]).astype(np.float32))
        gap, item = response - chance, item.astype(np.intp)
        scores = [*(mean.T * gap - pull.T * curvature), gap]
        for p, r in zip(*np.tril_indices(size + 1), strict=True):
            information[:, p, r] += totals_by(item, weight * scores[p] * scores[r], count)
        squares += [totals_by(item, weight * values, count) for values in (abs(gap) - curvature, curvature)]
    free = np.column_stack([np.ones((count, size), bool) if skills is None else skills, np.ones(count, bool)])
    both, prior = free[:, :, None] & free[:, None], np.diag(1 / np.repeat(_LOOSE[::-1], [size, 1]))
    information += np.tril(information, -1).mT
    return np.linalg.inv(information * both + prior) * both, {"infit": squares[0] / squares[1]}
