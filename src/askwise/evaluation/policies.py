"""Policies, cross-validated on held-out people and held-out items."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from askwise.data.reading import as_responses, listed
from askwise.data.responses import Responses
from askwise.errors import InputError, check_whole
from askwise.evaluation.comparison import Comparison, summarise
from askwise.evaluation.replay import Sheet, Trace, replay
from askwise.models.contract import Model, Progress, quiet
from askwise.models.factorization import Factorization
from askwise.numerics.arrays import Ints
from askwise.numerics.threads import Map, workers
from askwise.policies.catalogue import make_policy
from askwise.policies.contract import Policy, Score

USUAL_POLICIES = {
    "binary": [
        "easiest",
        "half",
        "fisher",
        "entropy",
        "precise",
        "gentle",
        "gentle:0.7",
        "gentle:0.8",
        "gentle:0.9",
    ],
    "numeric": ["variance", "entropy", "precise"],
    "ordinal": ["variance", "entropy", "precise"],
}
MOST_QUESTIONS = 1000
_USUAL_QUESTIONS = 20
_HELD_OUT_SHARE = 0.25
_BATCH_PEOPLE, _BATCH_ANSWERS = 256, 65_536  # a batch's arrays then stay in cache


class _Test(NamedTuple):
    questions: int
    batch: int
    skips: bool

    def sheet(self, model: Model, answered: Sheet, held_out: Sheet) -> Sheet:
        """What may be asked. As in an interview, flagged items may not."""
        sheet = answered.over_bank(len(model.items), held_out) if self.skips else answered
        return sheet._replace(real=sheet.real & np.isin(sheet.items, model.askable, kind="table"))


def compare(
    data: Any,
    policies: str | Sequence[str | Score] | None = None,
    questions: int | None = None,
    *,
    model: Model | None = None,
    batch: int = 1,
    skips: bool = False,
    folds: int = 5,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = quiet,
) -> Comparison:
    """Find out how well each policy would have measured these people, question by question.

    Each fold of people is interviewed by a model fitted to the other folds, with their recorded answers.
    A quarter of each person's items are never asked, and score the predictions.

    Parameters
    ----------
    data
        `Responses`, or whatever `askwise.read` takes.
    policies
        Names such as "gentle" and "target:0.7", or functions. "random" is always run, as the yardstick.
    questions
        The length of each interview. By default 20, or half of what the median person could be asked if
        that is fewer: policies that ask everything all end alike.
    model
        Gives the settings of the fits, and is itself left as it is. By default a `Factorization`.
    batch
        How many questions are chosen together. With all of them, the test is a fixed questionnaire.
    skips
        A policy may ask any item, and wastes the question if the person never answered it.

    Examples
    --------
    >>> import askwise
    >>> comparison = askwise.compare(askwise.simulate_exam(300, 40), ["half", "gentle"], questions=10)
    >>> comparison.results["policy"].to_list()
    ['random', 'half', 'gentle']
    """
    if questions is not None:
        check_whole("The number of questions", questions, 1, MOST_QUESTIONS)
    if model is not None and model.traces:
        raise InputError(
            "Learners' answers cannot be replayed in another order. Compare policies with simulate."
        )
    check_whole("The size of a batch", batch, 1)
    check_whole("The number of folds", folds, 2, 100)
    check_whole("The seed", seed, 0)
    answers = as_responses(data, model is not None and model.takes_levels).answered()
    usual = USUAL_POLICIES[answers.task] + ["familiar"] * skips
    names = ["random", *((listed(policies) if isinstance(policies, str) else policies) or usual)]
    chosen = list({policy.name: policy for policy in map(make_policy, names)}.values())
    if (people := len(answers.person.vocabulary)) < folds:
        raise InputError(
            f"{answers.origin}: {people} people are too few for {folds} folds. Add people, or lower --folds."
        )

    test = _Test(_length(answers, questions), batch, skips)
    rng = np.random.default_rng(seed)
    fold_of = (rng.permutation(people) % folds)[answers.person.codes]
    traces, choices = list[list[Trace]](), list[Ints]()
    with workers(threads) as apply:
        for fold in range(folds):
            fitted = copy.copy(model or Factorization(seed=seed, threads=threads))
            fitted.fit(answers.take(np.flatnonzero(fold_of != fold)))
            batches = list(_batches(answers, np.flatnonzero(fold_of == fold), fitted, skips, rng))
            traces += _interview(fitted, chosen, batches, test, [seed, fold], apply)
            choices += [test.sheet(fitted, *own).real.sum(axis=1) for own in batches]
            progress((fold + 1) / folds)
    if sum(map(len, choices)) < 2:
        raise InputError(
            f"{answers.origin}: too few people have answered two items that others have answered too. "
            "Check --person and --item."
        )
    joined = [Trace(*map(np.concatenate, zip(*parts, strict=True))) for parts in zip(*traces, strict=True)]
    by_name = {policy.name: trace for policy, trace in zip(chosen, joined, strict=True)}
    return summarise(answers, by_name, np.concatenate(choices), folds, batch, skips)


def _length(answers: Responses, wanted: int | None) -> int:
    counts = np.bincount(answers.person.codes).clip(max=len(answers.item.vocabulary))
    askable = counts - _held_out(counts)
    usual = min(_USUAL_QUESTIONS, np.median(askable[askable > 0]) // 2) if askable.any() else 1
    return max(int(min(wanted or usual, askable.max())), 1)


def _held_out(counts: Ints) -> Ints:
    return np.maximum((_HELD_OUT_SHARE * counts).astype(int), 1)


def _batches(
    answers: Responses, rows: Ints, model: Model, skips: bool, rng: np.random.Generator
) -> Iterator[tuple[Sheet, Sheet]]:
    """The askable and the held-out answers among `rows`, for people with about as many of them."""
    item = model.items.find(answers.item.vocabulary.names)[answers.item.codes[rows]]
    rows, item = rows[item >= 0], item[item >= 0]
    person = answers.person.codes[rows].astype(np.int64)
    # Only first attempts count: a second one would give a held-out item away.
    kept = rng.permutation(np.unique(person * len(model.items) + item, return_index=True)[1])
    kept = kept[np.argsort(person[kept], kind="stable")]
    item, response = item[kept], answers.response[rows[kept]]
    _, starts, counts = np.unique(person[kept], return_index=True, return_counts=True)
    waiting = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= 2)]
    while len(waiting):
        width = len(model.items) if skips else counts[waiting[0]]
        batch, waiting = np.split(waiting, [np.clip(_BATCH_ANSWERS // width, 1, _BATCH_PEOPLE)])
        held = _held_out(counts[batch])
        askable = Sheet.of(item, response, starts[batch] + held, counts[batch] - held)
        yield askable, Sheet.of(item, response, starts[batch], held)


def _interview(
    model: Model,
    policies: list[Policy],
    batches: list[tuple[Sheet, Sheet]],
    test: _Test,
    seed: list[int],
    apply: Map,
) -> list[list[Trace]]:
    """The trace of each batch under each policy."""
    for policy in policies:
        policy.check(model.start())

    def run(job: tuple[int, Policy]) -> Trace:
        batch, policy = job
        askable, held_out = test.sheet(model, *batches[batch]), batches[batch][1]
        rng = np.random.default_rng([*seed, batch])  # its own, so that no policy depends on the others
        belief = model.start(len(askable.items))
        return replay(belief, policy, model.task, askable, held_out, test.questions, rng, test.batch)

    traces = iter(apply(run, itertools.product(range(len(batches)), policies)))
    return [[next(traces) for _ in policies] for _ in batches]
