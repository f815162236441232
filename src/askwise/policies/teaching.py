"""Policies that go by what a person would learn. They choose a skill, and any of its items."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np

from askwise.beliefs.contract import Forecast, History, Lessons
from askwise.errors import check_whole
from askwise.numerics.arrays import Floats, Ints
from askwise.policies.contract import Policy, chance_of

_WINDOW, _EXPLORE, _MEMORY = 3, 0.1, 0.5
_OPENS = 0.6  # the success rate on a skill that opens those that need it
_HOPE = 0.1  # the progress expected of a skill that is too new to show any
_ROUND = 10  # attempts, after which a model's hopes for a skill count for less
_READINESS = 4  # the power of the weakest prerequisite's mastery


def ordered() -> Policy:
    """Through the bank from first to last, and round again."""

    def score(forecast: Forecast, history: History) -> Floats:
        last = history[-1].item[:, None] if history else -1
        return -1.0 * forecast.items - 2.0**31 * (forecast.items <= last)

    return Policy(score)


def gain() -> Policy:
    def rank(lessons: Lessons, history: History) -> Floats:
        ready = np.minimum(lessons.curriculum.least_needed(lessons.mastery), 1) ** _READINESS
        return np.maximum(lessons.gain, 1e-3) * ready / (1 + _tries(lessons, history) / _ROUND) ** 2

    return _by_skill(rank, "gain")


def mastery(threshold: str | None = None) -> Policy:
    """The first open skill that is not mastered, but in rounds, so that nobody is stuck; then the weakest."""
    wanted = threshold and chance_of(threshold, "mastery")

    def rank(lessons: Lessons, history: History) -> Floats:
        known, curriculum, enough = lessons.mastery, lessons.curriculum, wanted or lessons.mastered_at
        rounds = _tries(lessons, history) // _ROUND
        opened = curriculum.least_needed(np.where(rounds > 1, 1, known)) >= enough
        order = rounds + np.arange(curriculum.size) / curriculum.size
        return np.where((known < enough) & opened, 1 / (1 + order), -known)

    return _by_skill(rank, "mastery")


def progress(window: str = str(_WINDOW), explore: str = str(_EXPLORE)) -> Policy:
    """ε-greedy on the success rate of a skill's last attempts, less that of as many before them.

    A fall counts as no progress, or one unlucky run would end a skill for good.
    """
    check_whole("The window of progress", size := int(window), 1, 100)

    def rank(lessons: Lessons, history: History) -> Floats:
        ((_, recent),) = deque(_course(lessons, history, size), maxlen=1)
        closed = lessons.curriculum.least_needed(_success(recent)) < _OPENS
        return np.where(_retired(recent), -1, _progress(recent)) - 2 * closed

    return _by_skill(rank, "curriculum", explore=float(explore) and chance_of(explore, "progress:3"))


def zpdes() -> Policy:
    """Draws among the open skills, in proportion to a running average of progress (Clement et al. 2015)."""

    def rank(lessons: Lessons, history: History) -> Floats:
        reward = np.full((len(lessons.items), lessons.curriculum.size), _HOPE)
        best = np.zeros_like(reward)  # the highest success rate so far: what was opened stays open
        for moved, recent in _course(lessons, history, _WINDOW):
            reward[moved] += (1 - _MEMORY) * (_progress(recent[moved]) - reward[moved])
            best[moved] = np.maximum(best[moved], _success(recent[moved]))
        weights = np.where(_retired(recent), 1e-6, reward + _HOPE / 2)
        weights[lessons.curriculum.least_needed(best) < _OPENS] = 1e-12
        return np.log(weights / np.maximum(lessons.curriculum.shares, 1e-3))  # its items share its weight

    return _by_skill(rank, "curriculum", soft=True)


def _by_skill(rank: Callable[[Lessons, History], Floats], need: str, **drawing: Any) -> Policy:
    def score(forecast: Forecast, history: History) -> Floats:
        lessons = cast(Lessons, forecast)
        return lessons.curriculum.by_item(rank(lessons, history), lessons.items)

    return Policy(score, frozenset({need}), **drawing)


def _moves(lessons: Lessons, history: History) -> Iterator[tuple[tuple[Ints, Ints], Floats]]:
    """For each answer: the people and the skills that it bears on, and the responses."""
    for item, response in history:
        skills = lessons.curriculum.skills[item]
        people, places = np.nonzero((skills >= 0) & ~np.isnan(response)[:, None])
        yield (people, skills[people, places]), response[people]


def _tries(lessons: Lessons, history: History) -> Floats:
    tries = np.zeros((len(lessons.items), lessons.curriculum.size))
    for moved, _ in _moves(lessons, history):
        tries[moved] += 1
    return tries


def _course(lessons: Lessons, history: History, window: int) -> Iterator[tuple[tuple[Ints, ...], Floats]]:
    """At the start and after each answer: the skills that it moved, and the last two windows on each."""
    recent = np.full((len(lessons.items), lessons.curriculum.size, 2 * window), np.nan)
    yield (np.zeros(0, int),) * 2, recent
    for moved, response in _moves(lessons, history):
        recent[moved] = np.column_stack([recent[moved][:, 1:], response])
        yield moved, recent


def _progress(recent: Floats) -> Floats:
    earlier, later = np.split(recent, 2, axis=-1)
    return np.nan_to_num(later.mean(axis=-1) - earlier.mean(axis=-1), nan=_HOPE).clip(min=0)


def _success(recent: Floats) -> Floats:
    return np.nan_to_num(recent[..., recent.shape[-1] // 2 :]).mean(axis=-1)


def _retired(recent: Floats) -> Floats:
    """A whole window was right, and the attempt before it."""
    return (recent[..., recent.shape[-1] // 2 - 1 :] == 1).all(axis=-1)
