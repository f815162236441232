"""What the three tracers share."""

import logging
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl

from askwise.beliefs.observations import RightWrong, half_width
from askwise.beliefs.tracing import TracingBelief
from askwise.data.ids import Vocabulary
from askwise.data.practice import Practice, as_practice, refuse_copies
from askwise.data.reading import as_responses
from askwise.data.responses import Responses
from askwise.data.values import Coding
from askwise.errors import InputError, check_share, check_whole, quoted
from askwise.models.contract import Model, Progress, fitted, quiet
from askwise.models.file import Contents
from askwise.models.scores import Scores, score_table
from askwise.models.screening import NEVER_ANSWERED
from askwise.models.tracing.course import Course
from askwise.numerics.arrays import Floats
from askwise.numerics.logistic import logit, sigmoid
from askwise.numerics.threads import Map, workers
from askwise.tracing.contract import Attempts, Easiness, Tracer

_SCORING = 50_000  # what scoring a person costs, in cells of a state
_FILES = "q_matrix", "prerequisites", "threads", "encoding"  # settings that a model file does not keep


class Traced(NamedTuple):
    course: Course
    tracer: Tracer
    report: dict[str, Any]
    coding: Coding
    roles: dict[str, str]
    flags: dict[str, str]


@dataclass(eq=False)
class Tracing(Model):
    """A person is known only by their own earlier rows, so the model holds nobody's id."""

    _: KW_ONLY
    q_matrix: Any = field(default=None, repr=False)
    prerequisites: Any = field(default=None, repr=False)
    seed: int = 0
    threads: int | None = None
    encoding: str = "utf-8"
    _learned: Traced | None = field(default=None, init=False, repr=False)

    traces: ClassVar[bool] = True
    intervals: ClassVar[bool] = False

    @abstractmethod
    def _train(
        self, attempts: Attempts, items: int, skills: int, apply: Map, progress: Progress
    ) -> tuple[Tracer, dict[str, Any]]:
        """The tracer, and a few facts about its fit."""

    @abstractmethod
    def _read(self, contents: Contents, course: Course) -> Tracer: ...

    @property
    def _fitted(self) -> Traced:
        return fitted(self._learned)

    def fit(self, data: Any, progress: Progress = quiet) -> Self:
        check_whole("The seed", self.seed, 0)
        answers = _plain(as_responses(data).answered())
        answers.check_varied()
        if not np.isin(levels := np.unique(answers.response), (0, 1)).all():
            raise InputError(
                f"{answers.origin}: a tracer takes right/wrong answers, and these are "
                f"{quoted(f'{level:g}' for level in levels)}. Say where right begins, as in "
                "--positive-from 1."
            )
        refuse_copies(answers, practice := as_practice(answers))
        course = Course.learn(answers, practice, self.q_matrix, self.prerequisites, self.encoding)
        with workers(self.threads) as apply:
            sizes = course.curriculum.trained, len(course.skills)
            tracer, report = self._train(course.attempts(answers, practice), *sizes, apply, progress)
        report = {"answers": len(practice.row), "people": len(practice.starts) - 1} | report
        flags = dict.fromkeys(answers.unanswered, NEVER_ANSWERED)
        self._learned = Traced(
            course, tracer, report, answers.coding._replace(task="binary"), answers.roles, flags
        )
        return self

    def _attempts(self, answers: Responses) -> tuple[Practice, Attempts]:
        practice = as_practice(_plain(answers))
        if self.pace and np.isnan(practice.time).all():
            logging.getLogger(__name__).warning(
                f"{answers.origin}: has no times, so answers come at the usual gap."
            )
        return practice, self._fitted.course.attempts(answers, practice)

    def _in_pieces[Result](
        self, attempts: Attempts, work: Callable[[Attempts, Floats], Result], each: int = 0
    ) -> list[Result]:
        """`work` is given some people's attempts, and their states as newcomers."""
        start = self._fitted.tracer.start

        def run(people: slice) -> Result:
            return work(attempts.of_people(people), start(people.stop - people.start))

        with workers(self.threads) as apply:
            return apply(run, attempts.pieces(start(1).size + each))

    def predict(self, data: Any, level: float = 0.9) -> pl.DataFrame:
        """The chance of a right answer in each row, from that person's earlier rows in the same table.

        A row with no response is predicted, and tells nothing. Only `KTM` fills the interval.
        """
        check_share("The level", level, 0.9)
        out: Floats = np.zeros((4, 0))
        if len(answers := self._more(data)):
            practice, attempts = self._attempts(answers)
            out = np.hstack(self._in_pieces(attempts, self._fitted.tracer.run))[:, practice.attempt]
        chance, variance = (
            out[0].clip(1e-6, 1 - 1e-6),
            out[1:].sum(axis=0) if self.intervals else np.nan * out[0],
        )
        # The centre at which the chance is the mean of σ(f), by MacKay's approximation.
        centre, reach = logit(chance) * np.sqrt(1 + np.pi / 8 * variance), half_width(variance, level)
        ends = {
            "lower": np.minimum(sigmoid(centre - reach), chance),
            "upper": np.maximum(sigmoid(centre + reach), chance),
        }
        return pl.DataFrame({"prediction": chance} | ends).fill_nan(None)

    def score(self, data: Any, method: str = "eap") -> pl.DataFrame:
        """One row per person, after their last answer: the expected score, and the mastery of each skill."""
        return score_table(self._more(data), None, lambda answers: self._scores(answers, str(method).lower()))

    def _scores(self, answers: Responses, method: str) -> Scores:
        if method != "eap":
            raise InputError(f"A tracer scores people by eap, not by {method!r}.")
        course, tracer = self._fitted[:2]

        def final(attempts: Attempts, states: Floats) -> Floats:
            tracer.run(attempts, states)
            belief = TracingBelief(tracer, course.curriculum, states)
            return np.concatenate([np.array(belief.estimate())[..., None], belief.mastery()], axis=2)

        found = np.concatenate(self._in_pieces(self._attempts(answers)[1], final, _SCORING), axis=1)
        names = ["expected_score", *(f"mastery_{name}" for name in course.skills.names)]
        return dict(zip(names, np.moveaxis(found, 2, 0), strict=True))

    def mastery(self, data: Any) -> pl.DataFrame:
        """For each attempt and each of its skills, in the order of time: the `mastery` just before it.

        `row` is the attempt's place in the table, from 0, and `attempt` counts that person's on that skill.
        """
        answers, course = self._more(data), self._fitted.course
        if not len(answers):
            raise InputError(f"{answers.origin}: has no attempts.")
        practice, attempts = self._attempts(answers)
        rows, places = np.nonzero(attempts.skills >= 0)
        skill, row = attempts.skills[rows, places], practice.row[rows]
        columns = {
            "row": row,
            "person": answers.person.to_series().gather(row),
            "item": answers.item.to_series().gather(row),
        }
        columns |= {
            "skill": pl.Series([*course.skills.names, "(new)"]).gather(skill),
            "response": attempts.response[rows],
        }
        table = pl.DataFrame(columns | self._mastery(attempts), nan_to_null=True)
        return table.insert_column(
            4, table.select(attempt=pl.int_range(1, pl.len() + 1).over("person", "skill")).to_series()
        )

    def _mastery(self, attempts: Attempts) -> dict[str, Floats]:
        """Before each attempt come attempts with no response, at a usual item of each of its skills."""
        counts = (attempts.skills >= 0).sum(axis=1) + 1
        source = np.repeat(np.arange(len(counts)), counts)
        probe = np.r_[np.diff(source) == 0, False]
        _, item, key, skills, response, time = attempts.take(source)
        item[probe], key[probe], skills[probe], response[probe] = -1, 0, -1, np.nan
        skills[probe, 0] = attempts.skills[attempts.skills >= 0]
        probed = Attempts(np.r_[0, counts.cumsum()][attempts.starts], item, key, skills, response, time)
        return {"mastery": np.hstack(self._in_pieces(probed, self._fitted.tracer.run))[0, probe]}

    def _item_columns(self) -> pl.DataFrame:
        course, own = self._fitted.course, self._fitted.course.curriculum
        expected = self.start().forecast().expected[0]
        return pl.DataFrame(
            {
                "item": course.items.names,
                "skill": own.labels(course.skills.names),
                "expected": expected,
                "answers": own.counts.astype(int),
            }
        )

    def start(self, people: int = 1) -> TracingBelief:
        course, tracer = self._fitted[:2]
        return TracingBelief(tracer, course.curriculum, tracer.start(people))

    def check_response(self, response: float) -> None:
        RightWrong(self.coding.positive_from).check(response)

    @property
    def items(self) -> Vocabulary:
        return self._fitted.course.items

    @property
    def skills(self) -> Vocabulary:
        return self._fitted.course.skills

    @property
    def flags(self) -> dict[str, str]:
        return self._fitted.flags

    @property
    def coding(self) -> Coding:
        return self._fitted.coding

    @property
    def roles(self) -> dict[str, str]:
        return self._fitted.roles

    def summary(self) -> dict[str, Any]:
        course = self._fitted.course
        return {
            "task": "binary",
            "model": self.kind,
            "items": course.curriculum.trained,
            "skills": len(course.skills),
        } | self._fitted.report

    def contents(self) -> Contents:
        course, tracer, report, coding, roles, flags = self._fitted
        settings = {
            own.name: np.asarray(getattr(self, own.name)).item()
            for own in fields(self)
            if own.init and own.name not in _FILES
        }
        facts, arrays = course.contents()
        facts |= {
            "settings": settings,
            "report": report,
            "coding": coding._asdict(),
            "roles": roles,
            "flags": flags,
        }
        return Contents(facts, arrays | tracer.arrays())

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        facts, course = contents.facts, Course.from_contents(contents)
        model, coding = cls(**facts["settings"]), Coding(**facts["coding"]).checked()
        model._learned = Traced(
            course,
            model._read(contents, course),
            dict(facts["report"]),
            coding,
            dict(facts["roles"]),
            dict(facts["flags"]),
        )
        return model


def _plain(answers: Responses) -> Responses:
    if answers.context is not None or answers.attributes or answers.weight is not None:
        raise InputError("A tracer takes no context, features or weights. Leave them out, or use --model fm.")
    return answers


def read_easiness(contents: Contents, course: Course) -> Easiness:
    sizes = {"item": course.curriculum.trained, "skill": len(course.skills) + 1}
    return Easiness(*(contents.array(f"{name}_easiness", (size,)) for name, size in sizes.items()))
