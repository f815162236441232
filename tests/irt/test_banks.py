"""Banks as tables, out and in."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import askwise
from askwise import IRT, InputError
from askwise.data.writing import write_table
from askwise.models.irt.families import FAMILIES

SKILLS = pl.DataFrame({"item": [f"q{k}" for k in range(10)], "x": [1, 0] * 5, "SE": [0, 1] * 5})


@pytest.mark.parametrize("model", [*map(IRT, FAMILIES), IRT(dimensions=2), IRT(q_matrix=SKILLS)], ids=repr)
def test_an_exported_bank_scores_as_its_model_does(wide, two_pl, model, tmp_path):
    answers = two_pl(300, 30)[0].reshape(300, 10, 3)
    answers = (answers.sum(axis=2) - 1) / 3 if model.takes_levels else answers[..., 0]
    answers[:, 0], answers[:, 9] = answers[:, 0].clip(max=1 / 3 if model.takes_levels else 1), np.nan
    write_table(model.fit(wide(answers)).item_table(), tmp_path / "bank.csv")
    bank = askwise.load(tmp_path / "bank.csv")
    assert (bank.model, bank.flags) == (model.model, model.flags)
    np.testing.assert_allclose(bank.score(wide(answers))[:, 1:], model.score(wide(answers))[:, 1:], atol=1e-5)
    bank.save(tmp_path / "bank.askwise")
    assert askwise.load(tmp_path / "bank.askwise").item_table().equals(bank.item_table())


@pytest.mark.parametrize(
    "text",
    [
        "item,discrimination,difficulty\nx,2,0.5\ny,1,-1",
        "Bank of 2026\n\nID;A;B\nx;2;0,5\ny;1;-1",
        "item,Discrimination (a),b_param,pseudo guessing,flag\nx,2,0.5,0,no\ny,1,-1,0,0",
        "item,a1,d0,d1\nx,2,0,-1\ny,1,0,1",
        "item,slope,intercept\nx,2,-1\ny,1,1",
        ",a1,d,g,u\nx,2,-1,0,1\ny,1,1,0,1",
        "name,a,b,c,d,topic\nx,2,0.5,0,1,sums\ny,1,-1,0,1,sums",
    ],
)
def test_the_header_decides(write, text):
    model = IRT.read_bank(write(text))
    assert not model.flags
    nodes = np.linspace(-8, 8, 321)
    chances = np.average(expit([2 * (nodes - 0.5), nodes + 1]), axis=1, weights=np.exp(-(nodes**2) / 2))
    np.testing.assert_allclose(askwise.Interview(model).predict(["x", "y"]), chances, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,a,d\nx,1,1", "'d' could be a difficulty, an intercept"),
        ("item,steepness,b\nx,1.2,1", "unless it is among 'steepness'"),
        ("item,location,step1,step2\nx,1,0,1", "repeat or leave a gap"),
        ("item,a,b\nx,1,1\nMean,1,1", "a row of totals"),
        ("item,a,c\nx,1,1", "'c' could be"),
        ("item,difficulty,intercept\nx,1,1", "both difficulties and intercepts"),
        ("item,a,b,c,d\nx,1,1,0,0.9", "no upper asymptotes"),
        ("item,a,b,g\nx,1,1,-1.5", "not a logit"),
        ("item,a,b1,b2\nx,1,0,1", "says graded or partial-credit"),
        ("item,a,b1,b3,model\nx,1,0,1,graded", "leave a gap"),
        ("item,a,b1,b2,model\nx,1,1,0,graded", "row 2: the thresholds"),
        ("item,a,b\nx,1,\ny,1,1", "row 2: a parameter is empty"),
        ("item,a,b\nx,1,hard", "'hard' is not a number"),
        ("item,a,b\nx,1,1\nx,1,2", "row 3: the item 'x' has a row already"),
        ("item,a,b\nx,0.01,500", "scale of logits"),
        ("item,b,ability_sd\nx,1,0", "no population"),
    ],
)
def test_an_unclear_bank_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        IRT.read_bank(write(text))


def test_scores_leave_out_unknown_items_and_keep_every_person(caplog):
    model = IRT.read_bank(pl.DataFrame({"item": ["x"], "difficulty": [0.0]}))
    scores = model.score(
        pl.DataFrame(
            {"person": ["a", "a", "b", "c"], "item": ["x", "new", "new", "x"], "response": [1, 1, 0, None]}
        )
    )
    assert (scores["answers"].to_list(), scores["ability"].is_null().to_list()) == (
        [1, 0, 0],
        [False, True, True],
    )
    assert "left out 2 answers" in caplog.text
    with pytest.raises(InputError, match="knows none of these items"):
        model.score(pl.DataFrame({"person": ["a"], "item": ["new"], "response": [1]}))
