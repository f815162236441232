import io

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import IRT, InputError, Interview


def interviewed(model):
    interview = Interview(model, questions=4)
    while question := interview.next():
        interview.answer(question.item, 1)
    return interview


def test_item_curves_pass_through_their_difficulties_and_keep_ids_as_text():
    figure = askwise.plot_items(
        IRT.read_bank(pl.DataFrame({"item": [r"$\bad$", "_b"], "a": 2.0, "b": [-1.0, 1.0]}))
    )
    figure.savefig(io.BytesIO())
    curves, information = figure.axes[0].lines, figure.axes[1].lines[0].get_ydata()
    assert [np.interp(0.5, *line.get_data()[::-1]) for line in curves] == pytest.approx([-1, 1], abs=0.01)
    assert (information.max(), len(figure.axes[0].get_legend().texts)) == (pytest.approx(1, abs=0.01), 2)


def test_the_belief_narrows(bank):
    interview = interviewed(bank)
    course, densities = askwise.plot_beliefs(interview).axes
    assert course.lines[0].get_ydata()[-1] == interview.result.value
    assert [np.trapezoid(*line.get_data()[::-1]) for line in densities.lines] == pytest.approx(
        [1] * 5, abs=0.002
    )


def test_the_posteriors_ellipse_is_smaller_than_the_priors(exam, ratings_model, bank):
    for model in IRT(dimensions=2).fit(exam), ratings_model:
        lines = {
            line.get_label(): line.get_xydata()
            for line in askwise.plot_ellipses(interviewed(model)).axes[0].lines
        }
        assert np.ptp(lines["prior"], axis=0) == pytest.approx([4.9, 4.9], abs=0.01)
        assert np.linalg.det(np.cov(lines["posterior"].T)) < 0.7 * np.linalg.det(np.cov(lines["prior"].T))
    with pytest.raises(InputError, match="two dimensions"):
        askwise.plot_ellipses(interviewed(bank))


def test_a_map_puts_the_items_of_one_topic_together(exam):
    points = askwise.plot_map(IRT(dimensions=3).fit(exam)).axes[0].collections[0].get_offsets()
    gaps, topic = np.linalg.norm(points[:, None] - points, axis=2), np.arange(30) % 3
    assert gaps[topic[:, None] == topic].mean() < 0.7 * gaps.mean()


def test_learning_curves_and_mastery(practice):
    model = askwise.BKT().fit(practice)
    (axes,) = askwise.plot_learning(model, practice, ["s2"]).axes
    first = practice.filter(pl.col("skill").str.contains("s2")).unique("person", keep="first")
    assert axes.lines[0].get_ydata()[0] == pytest.approx(first["correct"].mean())
    (axes,) = askwise.plot_mastery(model, practice, "p1", ["Area (circle)"]).axes
    wanted = model.mastery(practice).filter(person="p1", skill="Area (circle)")
    assert [list(line.get_ydata()) for line in axes.lines] == [
        wanted[name].to_list() for name in ("mastery", "smoothed", "response")
    ]
    with pytest.raises(askwise.InputError, match="nobody"):
        askwise.plot_mastery(model, practice, "nobody")
