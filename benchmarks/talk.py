"""The two tables of Vie's talk, for every inference method."""

import numpy as np
import polars as pl

import askwise
from askwise.evaluation.models import split_rows
from askwise.fm.methods import METHODS
from benchmarks.harness import DATA, answers, split, table

# As the talk reports them. Its Duolingo figures are for the whole set.
RMSE = {
    "ML-100K": {"mcmc": 0.906, "sgvb": 0.906, "mean-field": 0.907, "online": 0.912},
    "ML-1M": {"mcmc": 0.840, "sgvb": 0.854, "mean-field": 0.856, "online": 0.846},
}
ACCURACY = {
    "movie100": {},
    "ML-100K": {"mcmc": 0.717, "sgvb": 0.722, "mean-field": 0.692},
    "ML-1M": {"mcmc": 0.739, "sgvb": 0.746, "mean-field": 0.732},
    "Duolingo, a sample of 7,933 rows": {"mcmc": 0.848, "sgvb": 0.846, "mean-field": 0.842},
}


def movie100():
    """Whether each of ML-100K's 100 most active people rated each of its 100 most rated films."""
    ratings = answers("ML-100K").to_frame()
    people, items = (
        ratings[role].value_counts().sort("count", role, descending=True)[:100, :1]
        for role in ("person", "item")
    )
    cells = people.join(items, how="cross").join(ratings, ["person", "item"], "left", maintain_order="left")
    return cells.select("person", "item", response=pl.col("response").is_not_null())


def classification(name):
    if name.startswith("ML"):
        return split(name, positive_from=4)
    sample = DATA / "duolingo-sample/sample_df.csv"
    return split_rows(askwise.read(movie100() if name == "movie100" else askwise.read_slam(sample)), 0)


def rows(name, train, test, measures, talk):
    for scores in askwise.evaluate(train, list(METHODS), test=test).to_dicts():
        first, *others = (np.nan if scores[measure] is None else scores[measure] for measure in measures)
        yield [name, scores["model"], first, f"{talk.get(scores['model'], np.nan):.3f}", *others]


def main():
    table(
        "Regression",
        ["data", "inference", "RMSE", "in the talk", "inside the 90% interval"],
        (row for name, talk in RMSE.items() for row in rows(name, *split(name), ["rmse", "coverage"], talk)),
    )
    measures = ["accuracy", "auc", "average_precision", "log_loss"]
    table(
        "Classification",
        ["data", "inference", "accuracy", "in the talk", "AUC", "average precision", "log loss"],
        (row for name, talk in ACCURACY.items() for row in rows(name, *classification(name), measures, talk)),
    )
