"""The class that users hold."""

import os
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from askwise.beliefs.contract import Belief
from askwise.beliefs.graded import check_level
from askwise.beliefs.observations import RightWrong
from askwise.data.ids import Vocabulary
from askwise.data.reading import Names, as_pairs, as_responses
from askwise.data.responses import Responses
from askwise.data.values import Coding
from askwise.errors import InputError, check_share, check_whole
from askwise.models.contract import Model, Progress, fitted, quiet
from askwise.models.file import Contents, is_table, read_model
from askwise.models.irt.calibration import Calibration
from askwise.models.irt.families import FAMILIES, family_name
from askwise.models.irt.importing import import_bank
from askwise.models.irt.predicting import predict
from askwise.models.irt.scoring import score
from askwise.models.irt.table import item_columns
from askwise.models.irt.training import Recipe, train
from askwise.models.scores import Scores
from askwise.numerics.threads import workers


@dataclass(eq=False)
class IRT(Model):
    """An item response model, calibrated by marginal likelihood.

    Parameters
    ----------
    model
        "rasch", "2pl", "3pl", "graded", "partial-credit" or "generalized-partial-credit".
    dimensions
        For the 2pl: that many abilities, on axes that the answers decide.
    q_matrix
        For the 2pl: a file or a frame with a row for each item, and a column of 0 and 1 for each skill.
    priors
        Weak ones keep odd items finite. Without them, the estimates are those of maximum likelihood.
    guessing_prior
        For the 3pl: the mean and the standard deviation of the logit of guessing, or None.
    anchors
        An earlier `IRT`, its file, or a table of its items. They keep their values, and set the scale.
    seed
        Only several dimensions have a random start.
    threads
        All cores by default.
    encoding
        Of the Q-matrix and the table of anchors.

    Examples
    --------
    >>> import askwise
    >>> model = askwise.IRT("2pl").fit(askwise.simulate_exam(people=300, items=30, seed=0))
    >>> model.item_table().columns[:5]
    ['item', 'discrimination', 'discrimination_se', 'difficulty', 'difficulty_se']
    """

    kind = "irt"

    model: str = "2pl"
    _: KW_ONLY
    dimensions: int | None = None
    q_matrix: Any = field(default=None, repr=False)
    priors: bool = True
    guessing_prior: Names = (-1.5, 0.5)
    anchors: Any = field(default=None, repr=False)
    seed: int = 0
    threads: int | None = None
    encoding: str = "utf-8"
    _learned: Calibration | None = field(default=None, init=False, repr=False)

    @property
    def _fitted(self) -> Calibration:
        return fitted(self._learned)

    @classmethod
    def read_bank(cls, source: Any, model: str | None = None, encoding: str = "utf-8") -> Self:
        """From a file or a frame of items, such as `item_table` gives. Its headers decide the kind."""
        return cls._holding(import_bank(source, model, encoding))

    @classmethod
    def _holding(cls, learned: Calibration, **settings: Any) -> Self:
        model = cls(learned.family, dimensions=len(learned.dimensions) or None, **settings)
        model._learned = learned
        return model

    @property
    def takes_levels(self) -> bool:
        return not FAMILIES[family_name(self.model)].binary

    def fit(self, data: Any, progress: Progress = quiet) -> Self:
        check_whole("The seed", self.seed, 0)
        family, answers = family_name(self.model), as_responses(data, self.takes_levels).answered()
        recipe = Recipe(
            family,
            self.dimensions,
            self.q_matrix,
            self.priors,
            self.guessing_prior,
            self._anchors(family),
            self.seed,
            self.encoding,
        )
        with workers(self.threads) as apply:
            self._learned = train(answers, recipe, apply, progress)
        return self

    def _anchors(self, family: str) -> Calibration | None:
        if (anchors := self.anchors) is None:
            return None
        if isinstance(anchors, Model):
            if not isinstance(anchors, IRT):
                raise InputError("The anchors must come from an item response model.")
            return anchors._fitted
        if isinstance(anchors, str | os.PathLike) and not is_table(anchors):
            return read_model(anchors, {self.kind: Calibration.from_contents}, "an item response model")
        return import_bank(anchors, None, self.encoding, family)

    def predict(self, data: Any, level: float = 0.9) -> pl.DataFrame:
        """As `Factorization.predict`. The interval for a chance includes the errors of the item's values."""
        check_share("The level", level, 0.9)
        with workers(self.threads) as apply:
            return predict(self._fitted, as_pairs(data, self.roles), level, apply)

    def _scores(self, answers: Responses, method: str) -> Scores:
        with workers(self.threads) as apply:
            return score(self._fitted, answers, method, apply)

    def _item_columns(self) -> pl.DataFrame:
        return item_columns(self._fitted)

    def start(self, people: int = 1) -> Belief:
        return self._fitted.bank.start(people)

    def check_response(self, response: float) -> None:
        if self._fitted.coding.task != "binary":
            check_level(response, self._fitted.levels.tolist())
        elif response not in (0, 1):
            RightWrong(self.coding.positive_from).check(response)

    @property
    def items(self) -> Vocabulary:
        return self._fitted.items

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
        learned = self._fitted
        facts: dict[str, Any] = {
            "task": self.task,
            "answers": round(learned.counts.sum()),
            "people": len(learned.people),
            "items": len(learned.items),
            "model": learned.family,
            "flagged": len(learned.flags),
        }
        if learned.dimensions:
            facts |= {
                "dimensions": learned.dimensions,
                "correlations": learned.estimates.population.covariance.tolist(),
            }
        else:
            facts |= {"ability_mean": learned.grid.mean, "ability_sd": learned.grid.spread}
        return facts | learned.estimates.report

    def contents(self) -> Contents:
        facts, arrays = self._fitted.contents()
        settings = {
            name: np.asarray(getattr(self, name)).tolist() for name in ("priors", "guessing_prior", "seed")
        }
        return Contents({"settings": settings} | facts, arrays)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        return cls._holding(Calibration.from_contents(contents), **contents.facts["settings"])
