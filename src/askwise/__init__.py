"""Learn what people know or like from past answers, with honest uncertainty, and choose the next question."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Imported on first use, so that `askwise --help` does not wait for NumPy, Polars and Numba.
_HOMES = {
    "Comparison": "evaluation.comparison",
    "FMClassifier": "estimators.classifier",
    "FMRegressor": "estimators.regressor",
    "Factorization": "models.factorization",
    "IRT": "models.irt",
    "InputError": "errors",
    "Interview": "interview.interview",
    "Responses": "data.responses",
    "Rules": "interview.rules",
    "Simulation": "evaluation.simulation",
    "compare": "evaluation.policies",
    "evaluate": "evaluation.models",
    "load": "models.catalogue",
    "movielens": "data.movielens",
    "plot_beliefs": "report.beliefs",
    "plot_ellipses": "report.beliefs",
    "plot_frontier": "report.plots",
    "plot_items": "report.items",
    "plot_map": "report.items",
    "read": "data.reading",
    "read_attributes": "data.attributes",
    "read_slam": "data.slam",
    "simulate": "evaluation.simulation",
    "simulate_exam": "evaluation.exam",
    "write_report": "report.page",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from askwise.data.attributes import read_attributes as read_attributes
    from askwise.data.movielens import movielens as movielens
    from askwise.data.reading import read as read
    from askwise.data.responses import Responses as Responses
    from askwise.data.slam import read_slam as read_slam
    from askwise.errors import InputError as InputError
    from askwise.estimators.classifier import FMClassifier as FMClassifier
    from askwise.estimators.regressor import FMRegressor as FMRegressor
    from askwise.evaluation.comparison import Comparison as Comparison
    from askwise.evaluation.exam import simulate_exam as simulate_exam
    from askwise.evaluation.models import evaluate as evaluate
    from askwise.evaluation.policies import compare as compare
    from askwise.evaluation.simulation import Simulation as Simulation
    from askwise.evaluation.simulation import simulate as simulate
    from askwise.interview.interview import Interview as Interview
    from askwise.interview.rules import Rules as Rules
    from askwise.models.catalogue import load as load
    from askwise.models.factorization import Factorization as Factorization
    from askwise.models.irt import IRT as IRT
    from askwise.report.beliefs import plot_beliefs as plot_beliefs
    from askwise.report.beliefs import plot_ellipses as plot_ellipses
    from askwise.report.items import plot_items as plot_items
    from askwise.report.items import plot_map as plot_map
    from askwise.report.page import write_report as write_report
    from askwise.report.plots import plot_frontier as plot_frontier


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("askwise")
    if name not in _HOMES:
        raise AttributeError(f"module 'askwise' has no attribute {name!r}")
    return getattr(import_module(f"askwise.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
