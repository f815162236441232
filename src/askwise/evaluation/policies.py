"""Policies, cross-validated on held-out people and held-out items."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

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
from askwise.policies.contract import Policy

USUAL_POLICIES = {
    "binary": ["easiest", "half", "entropy", "precise", "gentle"],
    "numeric": ["variance", "entropy", "precise"],
    "ordinal": ["variance", "entropy", "precise"],
}
MOST_QUESTIONS = 1000
_USUAL_QUESTIONS = 20
_HELD_OUT_SHARE = 0.25
_BATCH_PEOPLE, _BATCH_ANSWERS = 256, 65_536  # a batch's arrays then stay in cache


def compare(
    data: Any,
    policies: str | Sequence[str] | None = None,
    questions: int | None = None,
    *,
    model: Model | None = None,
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
        Names such as "gentle" and "target:0.7". "random" is always run, as the yardstick.
    questions
        The length of each interview. By default 20, or half of what the median person could be asked if
        that is fewer: policies that ask everything all end alike.
    model
        Gives the settings of the fits, and is itself left as it is. By default a `Factorization`.

    Examples
    --------
    >>> import askwise
    >>> comparison = askwise.compare(askwise.simulate_exam(300, 40), ["half", "gentle"], questions=10)
    >>> comparison.results["policy"].to_list()
    ['random', 'half', 'gentle']
    """
    if questions is not None:
        check_whole("The number of questions", questions, 1, MOST_QUESTIONS)
    check_whole("The number of folds", folds, 2, 100)
    check_whole("The seed", seed, 0)
    answers = as_responses(data).answered()
    names = ["random", *(listed(policies) or USUAL_POLICIES[answers.task])]
    chosen = list({policy.name: policy for policy in map(make_policy, names)}.values())
    if (people := len(answers.person.vocabulary)) < folds:
        raise InputError(
            f"{answers.origin}: {people} people are too few for {folds} folds. Add people, or lower --folds."
        )

    questions = _length(answers, questions)
    rng = np.random.default_rng(seed)
    fold_of = (rng.permutation(people) % folds)[answers.person.codes]
    traces, choices = list[list[Trace]](), list[Ints]()
    with workers(threads) as apply:
        for fold in range(folds):
            fitted = copy.copy(model or Factorization(seed=seed, threads=threads))
            fitted.fit(answers.take(np.flatnonzero(fold_of != fold)))
            batches = list(_batches(answers, np.flatnonzero(fold_of == fold), fitted, rng))
            traces += _interview(fitted, chosen, batches, questions, [seed, fold], apply)
            choices += [askable.real.sum(axis=1) for askable, _ in batches]
            progress((fold + 1) / folds)
    if sum(map(len, choices)) < 2:
        raise InputError(
            f"{answers.origin}: too few people have answered two items that others have answered too. "
            "Check --person and --item."
        )
    joined = [Trace(*map(np.concatenate, zip(*parts, strict=True))) for parts in zip(*traces, strict=True)]
    by_name = {policy.name: trace for policy, trace in zip(chosen, joined, strict=True)}
    return summarise(answers, by_name, np.concatenate(choices), folds)


def _length(answers: Responses, wanted: int | None) -> int:
    counts = np.bincount(answers.person.codes).clip(max=len(answers.item.vocabulary))
    askable = counts - _held_out(counts)
    usual = min(_USUAL_QUESTIONS, np.median(askable[askable > 0]) // 2) if askable.any() else 1
    return max(int(min(wanted or usual, askable.max())), 1)


def _held_out(counts: Ints) -> Ints:
    return np.maximum((_HELD_OUT_SHARE * counts).astype(int), 1)


def _batches(
    answers: Responses, rows: Ints, model: Model, rng: np.random.Generator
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
        batch, waiting = np.split(waiting, [np.clip(_BATCH_ANSWERS // counts[waiting[0]], 1, _BATCH_PEOPLE)])
        held = _held_out(counts[batch])
        askable = Sheet.of(item, response, starts[batch] + held, counts[batch] - held)
        yield askable, Sheet.of(item, response, starts[batch], held)


def _interview(
    model: Model,
    policies: list[Policy],
    batches: list[tuple[Sheet, Sheet]],
    questions: int,
    seed: list[int],
    apply: Map,
) -> list[list[Trace]]:
    """The trace of each batch under each policy."""
    for policy in policies:
        policy.check(model.start())

    def run(job: tuple[int, Policy]) -> Trace:
        batch, policy = job
        askable, held_out = batches[batch]
        rng = np.random.default_rng(
            [*seed, batch]
        )  # its own, so that no policy's result depends on the others
        return replay(model.start(len(askable.items)), policy, model.task, askable, held_out, questions, rng)

    traces = iter(apply(run, itertools.product(range(len(batches)), policies)))
    return [[next(traces) for _ in policies] for _ in batches]
