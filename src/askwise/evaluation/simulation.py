"""Simulated people take a test, so that its design can be judged against the truth."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askwise.beliefs.contract import Answers, Estimate, Imagined
from askwise.errors import InputError, check_whole
from askwise.evaluation.learners import Learners
from askwise.evaluation.policies import MOST_QUESTIONS
from askwise.interview.design import Design, find_items
from askwise.interview.rules import Rules
from askwise.interview.stopping import EXHAUSTED, GOING, REASONS, Stopping
from askwise.models.contract import Model, Progress, quiet
from askwise.numerics.arrays import Floats
from askwise.numerics.threads import workers
from askwise.policies.contract import Score

MOST_PEOPLE = 1_000_000
_USUAL_QUESTIONS = 20
_BANDS = 10
_CELLS, _BATCH = 1 << 18, 512  # scores, and people, that are held at once


@dataclass(frozen=True, eq=False)
class Simulation:
    """The result of `askwise.simulate`.

    Attributes
    ----------
    measure
        What was estimated: "ability", or "expected score".
    overall
        The `bias` and the `rmse` of the estimates; the `coverage` of their intervals; the mean `questions`;
        the `failure_rate`; the highest `exposure` of any item; and with a pass mark, the share
        `misclassified`. For a tracer, the first three give way to the true final `knowledge`, and its `gain`
        with the standard error `gain_se`.
    bands
        The same for each tenth of the people, by their `truth`.
    people
        One row per person: the final `truth` and its `gain`, the `estimate` and its
        `standard_error`, `questions`, `failures` and why it `ended`.
    items
        One row per item, with its `exposure`: the share of people who were asked it.
    log
        Every question, as in `Interview.log`.
    """

    policy: str
    measure: str
    level: float
    overall: dict[str, Any]
    bands: pl.DataFrame
    people: pl.DataFrame
    items: pl.DataFrame
    log: pl.DataFrame

    def to_dict(self) -> dict[str, Any]:
        """As JSON values, without the rows of people and of the log."""
        ended = dict(self.people["ended"].value_counts().sort("ended").rows())
        facts = {"policy": self.policy, "measure": self.measure, "level": self.level, **self.overall}
        return facts | {
            "ended": ended,
            "unused_items": int((self.items["exposure"] == 0).sum()),
            "bands": self.bands.to_dicts(),
        }


def simulate(
    model: Model,
    policy: str | Score | None = None,
    people: int = 1000,
    questions: int | None = None,
    *,
    items: Iterable[object] | None = None,
    rules: Rules | None = None,
    precision: float | None = None,
    pass_mark: float | None = None,
    level: float = 0.95,
    learners: Learners | Model | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = quiet,
) -> Simulation:
    """Interview people who are drawn from the model's population, and who answer as the model says.

    The options are those of `Interview`. By default the test has 20 questions, or at most 1,000 if it can
    stop on `precision` or a `pass_mark`. The same seed gives every policy the same people.

    A tracer may instead teach `learners`: `askwise.Learners`, or people drawn from another tracer.

    Examples
    --------
    >>> import askwise
    >>> model = askwise.IRT().fit(askwise.simulate_exam(people=300, items=30, seed=0))
    >>> 0.92 < askwise.simulate(model, "fisher", questions=10).overall["coverage"] < 0.98
    True
    """
    check_whole("The number of people", people, 1, MOST_PEOPLE)
    check_whole("The seed", seed, 0)
    if questions is not None:
        check_whole("The number of questions", questions, 1, MOST_QUESTIONS)
    elif precision is None and pass_mark is None:
        questions = _USUAL_QUESTIONS
    stopping = Stopping(questions, precision, pass_mark, level)
    design = Design.of(model, policy, items, rules.afresh() if isinstance(rules, Rules) else rules, stopping)
    imagine = _world(model, learners)
    size = int(np.clip(_CELLS // len(model.items), 1, _BATCH))

    def run(first: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        count, (own, luck) = min(size, people - first), np.random.default_rng([seed, first]).spawn(2)
        result = _interview(design, first, imagine(count, own), luck)
        progress(first / people)
        return result

    # An exposure cap makes each interview depend on those before it.
    with workers(1 if design.restraints.exposure else threads) as apply:
        rows, log = map(pl.concat, zip(*apply(run, range(0, people, size)), strict=True))
    result, cap = _summarise(model, design, rows, log), design.restraints.exposure
    if cap and result.overall["exposure"] > cap.cap + 1 / people:
        logging.getLogger(__name__).warning(
            "The cap on exposure gave way to the length or the quotas. Add items."
        )
    return result


def _world(model: Model, learners: Learners | Model | None) -> Callable[[int, np.random.Generator], Imagined]:
    """What draws people, who answer items by the model's numbers."""
    if learners is None:
        return lambda count, rng: model.start(count).imagine(rng)
    if not (model.traces and (isinstance(learners, Learners) or getattr(learners, "traces", False))):
        raise InputError(
            "Learners are an askwise.Learners or a fitted tracer, and need a tracer to teach them."
        )
    codes = find_items(learners.bank if isinstance(learners, Learners) else learners.items, model.items.names)

    def imagine(count: int, rng: np.random.Generator) -> Imagined:
        drawn = (
            learners.imagine(count, rng)
            if isinstance(learners, Learners)
            else learners.start(count).imagine(rng)
        )
        return Imagined(drawn.value, lambda items, asked: drawn.respond(codes[items], asked))

    return imagine


def _interview(
    design: Design, first: int, truth: Imagined, luck: np.random.Generator
) -> tuple[pl.DataFrame, pl.DataFrame]:
    count = len(before := truth.value())
    sitting, ended, chances = design.begin(count), np.full(count, GOING), list[Floats]()
    stopping = design.stopping._replace(questions=design.stopping.questions or MOST_QUESTIONS)
    while True:
        ended = np.where(ended, ended, stopping.reasons(sitting))
        if ended.all():
            break
        if ended.any():
            sitting = sitting._replace(allowed=sitting.allowed & (ended == GOING)[:, None])
        asked = sitting.ask(design.policy, luck)
        ended[(asked.probability == 0) & (ended == GOING)] = EXHAUSTED
        sitting = sitting.answer(Answers(asked.item, truth.respond(asked.item, ended == GOING)))
        chances.append(asked.probability)
    item, response = (np.array(values).T for values in zip(*sitting.history, strict=True))
    given, estimate = ~np.isnan(response), sitting.belief.estimate()
    person, step = np.nonzero(given)
    rows = {"person": first + 1 + np.arange(count), "truth": (after := truth.value()), "gain": after - before}
    rows |= {
        "estimate": estimate.value,
        "standard_error": estimate.error,
        "questions": given.sum(axis=1),
        "failures": (response == 0).sum(axis=1),
    }
    log = {"person": first + 1 + person, "item": item[given], "response": response[given], "step": step}
    return (
        pl.DataFrame(rows | {"ended": pl.Series(list(REASONS)).gather(ended)}),
        pl.DataFrame(log | {"probability": np.array(chances).T[given]}),
    )


def _summarise(model: Model, design: Design, rows: pl.DataFrame, log: pl.DataFrame) -> Simulation:
    if model.task != "binary":
        rows = rows.with_columns(failures=pl.lit(None, pl.Int64))
    truth, estimate, (_, _, mark, level) = pl.col("truth"), pl.col("estimate"), design.stopping
    lower, upper = design.stopping.interval(Estimate(*rows["estimate", "standard_error"].to_numpy().T))
    gain, error = pl.col("gain"), estimate - truth
    learning = {"knowledge": truth.mean(), "gain": gain.mean(), "gain_se": gain.std() / pl.len().sqrt()}
    measuring = {
        "bias": error.mean(),
        "rmse": error.pow(2).mean().sqrt(),
        "coverage": pl.col("covered").mean(),
    }
    measures = {
        "people": pl.len(),
        "truth": truth.mean(),
        **(learning if model.traces else measuring),
        "questions": pl.col("questions").mean(),
        "failure_rate": pl.col("failures").mean() / pl.col("questions").mean(),
    } | ({} if mark is None else {"misclassified": ((estimate >= mark) != (truth >= mark)).mean()})
    band = rows["truth"].to_numpy().argsort().argsort() * min(_BANDS, len(rows)) // len(rows)
    marked = rows.with_columns(band=band, covered=rows["truth"].is_between(lower, upper))
    item, seen = log["item"].to_numpy(), log.unique(["person", "item"]) if model.traces else log
    size, sizes = len(model.items), np.bincount(band)
    uses = np.bincount(
        band[seen["person"].to_numpy() - 1] * size + seen["item"].to_numpy(), minlength=len(sizes) * size
    ).reshape(-1, size)
    bands = (
        marked.group_by("band")
        .agg(**measures)
        .sort("band")
        .drop("band")
        .with_columns(exposure=uses.max(axis=1) / sizes)
    )
    exposure, names = uses.sum(axis=0) / len(rows), pl.Series(model.items.names)
    overall = marked.select(**measures).drop("truth").row(0, named=True) | {"exposure": float(exposure.max())}
    items = pl.DataFrame({"item": names, "exposure": exposure})
    log = log.with_columns(item=names.gather(item))
    return Simulation(design.policy.name, design.newcomer.measure, level, overall, bands, rows, items, log)
