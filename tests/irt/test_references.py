"""Against the values of R's mirt and catR."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax

import askwise
from askwise import IRT

FITS = [(data, fit) for data in ("lsat7", "fraction") for fit in ("rasch", "2pl", "3pl_prior")]
COLUMNS = {"a": "discrimination", "b": "difficulty", "g": "guessing"} | {
    f"b{k}": f"difficulty_{k}" for k in (1, 2, 3)
}
CASES = "mixed", "all_right", "all_wrong", "one_right", "aberrant", "long"


def responses(data):
    return (
        np.array(data["responses"]) if "responses" in data else np.repeat(data["patterns"], data["counts"], 0)
    )


@pytest.mark.parametrize(("name", "fit"), [*FITS, ("science_graded", "graded")])
def test_calibrations(reference, wide, name, fit):
    saved = reference(f"{name}_mirt")
    wanted, answers = saved["fits"][fit], responses(saved["data"])
    model = IRT(fit.removesuffix("_prior"), priors=False).fit(wide(answers))
    table, summary = model.item_table(), model.summary()
    for letter, column in COLUMNS.items():
        if column in table.columns:
            np.testing.assert_allclose(table[column], wanted["traditional"][letter], atol=0.01)
            errors = np.array(wanted["traditional_se"][letter], float)
            np.testing.assert_allclose(table[f"{column}_se"].to_numpy(), errors, rtol=0.02)
    assert summary["ability_sd"] == pytest.approx(wanted["latent_variance"] ** 0.5, abs=0.01)

    patterns = np.array(wanted["eap"]["patterns"])
    scores = model.score(wide(patterns))["ability", "ability_se"].to_numpy()
    expected, likelihood = (
        np.transpose([wanted["eap"]["theta"], wanted["eap"]["sd"]]),
        summary["log_likelihood"],
    )
    if (name, fit) == ("fraction", "rasch"):
        # mirt's nodes end at ±8, only 3.4 of this population's deviations. We match the whole integral
        # instead, and give mirt's log-likelihood on its nodes.
        values = table["difficulty"].to_numpy(), summary["ability_sd"]
        assert integrate(answers, *values, 8)[0] == pytest.approx(wanted["loglik"], abs=0.01)
        assert integrate(answers, *values, 20)[0] == pytest.approx(likelihood, abs=0.01)
        expected = integrate(patterns, *values, 20)[1]
    else:
        assert likelihood == pytest.approx(wanted["loglik"], abs=0.01)
    np.testing.assert_allclose(scores, expected, atol=0.001)


def integrate(answers, difficulties, spread, reach):
    nodes = np.linspace(-reach, reach, 15 * reach + 1)
    right = expit(nodes - difficulties[:, None])
    joint = np.exp(answers @ np.log(right) + (1 - answers) @ np.log1p(-right)) * softmax(
        -((nodes / spread) ** 2) / 2
    )
    mean, square = (joint @ nodes**power / joint.sum(axis=1) for power in (1, 2))
    return np.log(joint.sum(axis=1)).sum(), np.transpose([mean, np.sqrt(square - mean**2)])


@pytest.mark.parametrize("name", ["lsat7", "fraction"])
def test_a_3pl_with_no_prior_at_all_climbs_as_high(reference, wide, name):
    saved = reference(f"{name}_mirt")
    model = IRT("3pl", priors=False, guessing_prior=None).fit(wide(responses(saved["data"])))
    assert (
        -0.01 < model.summary()["log_likelihood"] - saved["fits"]["3pl"]["loglik"] < 0.05
    )  # mirt had not converged


@pytest.mark.parametrize("kind", ["2pl", "3pl"])
@pytest.mark.parametrize("name", CASES)
def test_abilities_and_next_items(reference, kind, name):
    bank = reference("cat_catR")["banks"][kind]
    case, model = (
        bank["cases"][name],
        IRT.read_bank(pl.DataFrame(bank["items"], strict=False).with_row_index("item")),
    )
    answers = pl.DataFrame({"person": "p", "item": case["items"], "response": case["responses"]})
    for method, theirs in {"eap": "EAP", "map": "BM", "ml": "ML", "wle": "WL"}.items():
        wanted, found = case["estimates"][theirs], model.score(answers, method).row(0, named=True)
        if method == "ml" or not wanted["at_bound"]:
            assert found["ability"] == pytest.approx(wanted["theta"], abs=0.001), method
            assert found["ability_se"] == pytest.approx(wanted["se"], rel=0.002), method

    exact = case["direct_integration_not_catR"]
    choices = {"fisher": case["next_item"]["MFI"], "kl": exact["next_item"]["chang_ying_kl"]}
    choices |= {"entropy": exact["next_item"]["entropy"], "precise": exact["next_item"]["variance"]}
    for policy, item in choices.items():
        interview = askwise.Interview(model, policy)
        for answered, response in answers["item", "response"].rows():
            interview.answer(answered, response)
        assert interview.next() == (str(item), 1), policy
    forecast = interview.belief.forecast()
    np.testing.assert_allclose(forecast.fisher[0], case["fisher"], atol=2e-4)
    np.testing.assert_allclose(
        forecast.divergence(np.array([exact["delta"]]))[0], exact["chang_ying_kl"], atol=2e-4
    )
    np.testing.assert_allclose(
        exact["posterior_entropy"] - forecast.information[0], exact["expected_entropy"], atol=1e-4
    )
    variance = interview.result.standard_error**2
    np.testing.assert_allclose(variance - forecast.error_reduction[0], exact["expected_variance"], atol=2e-4)
