"""Learn what people know or like from past answers, with honest uncertainty, and choose the next question."""

# Lazy, so that `askwise --help` does not wait for NumPy, Polars and Numba.
lazy from importlib import metadata as _metadata

lazy from askwise.data.attributes import read_attributes
lazy from askwise.data.movielens import movielens
lazy from askwise.data.reading import read
lazy from askwise.data.responses import Responses
lazy from askwise.data.slam import read_slam
lazy from askwise.errors import InputError
lazy from askwise.estimators.classifier import FMClassifier
lazy from askwise.estimators.regressor import FMRegressor
lazy from askwise.evaluation.comparison import Comparison
lazy from askwise.evaluation.exam import simulate_exam
lazy from askwise.evaluation.learners import Learners
lazy from askwise.evaluation.models import evaluate
lazy from askwise.evaluation.policies import compare
lazy from askwise.evaluation.simulation import Simulation, simulate
lazy from askwise.interview.interview import Interview
lazy from askwise.interview.rules import Rules
lazy from askwise.models.catalogue import load
lazy from askwise.models.factorization import Factorization
lazy from askwise.models.irt import IRT
lazy from askwise.models.tracing.bkt import BKT
lazy from askwise.models.tracing.dkt import DKT
lazy from askwise.models.tracing.ktm import KTM
lazy from askwise.report.beliefs import plot_beliefs, plot_ellipses
lazy from askwise.report.items import plot_items, plot_map
lazy from askwise.report.learning import plot_learning, plot_mastery
lazy from askwise.report.page import write_report
lazy from askwise.report.plots import plot_frontier

__all__ = [
    "BKT",
    "DKT",
    "IRT",
    "KTM",
    "Comparison",
    "FMClassifier",
    "FMRegressor",
    "Factorization",
    "InputError",
    "Interview",
    "Learners",
    "Responses",
    "Rules",
    "Simulation",
    "compare",
    "evaluate",
    "load",
    "movielens",
    "plot_beliefs",
    "plot_ellipses",
    "plot_frontier",
    "plot_items",
    "plot_learning",
    "plot_map",
    "plot_mastery",
    "read",
    "read_attributes",
    "read_slam",
    "simulate",
    "simulate_exam",
    "write_report",
]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'askwise' has no attribute {name!r}")
    return _metadata.version("askwise")
